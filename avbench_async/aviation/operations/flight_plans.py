"""The ICAO flight plan."""

from typing import NamedTuple

from avbench_async.aviation.phrases import clock, hhmm
from avbench_async.aviation.physics import KM_PER_NM, M_PER_FT
from avbench_async.aviation.places import fixes, some_day, stations
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Choice, Field, Problem, Value, differing


class _Item(NamedTuple):
    """A fact of the flight in words, and its entry in the plan, right and wrong."""

    fact: str
    right: str
    wrong: str


def _identity(draw: Draw) -> _Item:
    letters = stations(draw, 1)[0]
    a, b, c = draw.integers(3, 1, 9)
    right = f"{letters[:3]}{a}{b}{c}"
    return _Item(f"The flight's identification is {right}.", right, f"{letters[:3]}{a}{c}{b}")


def _aircraft(draw: Draw, rules: str) -> _Item:
    """The mass today is on the other side of a limit, or the maximum mass is just below it."""
    limit_kg, lighter, heavier = (136_000, "M", "H") if rules == "I" else (7000, "L", "M")
    side = draw.sign()
    maximum_kg = limit_kg + side * draw.integer(2, 6) * limit_kg // 100
    right, wrong = (lighter, heavier)[::-side]
    return _Item(
        f"Its maximum certificated takeoff mass is {maximum_kg:,} kg, and today it weighs "
        f"{limit_kg * draw.integer(85, 92) // 100:,} kg.",
        f"ZZZZ/{right}",
        f"ZZZZ/{wrong}",
    )


def _route(draw: Draw, rules: str) -> _Item:
    first, second = fixes(draw, 2)
    knots, level = draw.integer(380, 470, 10), draw.integer(300, 400, 10)
    cruise = f"cruises under IFR at {knots} kt TAS and FL{level}"
    fact, form = {
        "I": (f"It {cruise} all the way.", f"{{}} DCT {first} DCT {second} DCT"),
        "Y": (
            f"It starts under IFR and {cruise}. At {second} it changes to 220 kt, 4,500 ft and "
            "VFR.",
            f"{{}} DCT {first} DCT {second}/N0220A045 VFR DCT",
        ),
        "Z": (
            f"It starts under VFR at 220 kt and 4,500 ft. From {first} it {cruise}.",
            f"N0220A045 DCT {first}/{{}} IFR DCT {second} DCT",
        ),
    }[rules]
    wrong = draw.pick((f"K0{knots}F{level}", f"N0{knots}F{level - 20}", f"N0{knots}A{level}"))
    fact = f"It flies direct to {first}, {second} and the destination. {fact}"
    return _Item(fact, form.format(f"N0{knots}F{level}"), form.format(wrong))


def _draw_items(draw: Draw) -> dict[str, _Item]:
    rules, day, model = draw.pick("IYZ"), some_day(draw), draw.places(1)[0].upper()
    origin, destination, alternate = stations(draw, 3)
    off_blocks, zone_h = draw.integer(480, 900, 5), draw.sign() * draw.integer(1, 5)
    minutes = draw.integer(65, 175, 5)
    kind, letter = draw.pick((("non-scheduled air transport", "N"), ("general aviation", "G")))
    wrong_rules = {"I": "V", "Y": "Z", "Z": "Y"}[rules]
    return {
        "7": _identity(draw),
        "8": _Item(f"The type of flight is {kind}.", rules + letter, wrong_rules + letter),
        "18": _Item(
            f"It flies on {day.day} {day:%B %Y}. The aeroplane is a {model}, a type that has no "
            "ICAO designator.",
            f"DOF/{day:%y%m%d} TYP/{model}",
            f"DOF/{day:%y%m%d}",
        ),
        "9": _aircraft(draw, rules),
        "10": _Item(
            "It has standard equipment, DME, RVSM approval, and a Mode S transponder with "
            "identification and altitude.",
            "SDW/S",
            draw.pick(("SD/S", "SDW/C")),
        ),
        "13": _Item(
            f"It is off blocks at {origin} at {clock(off_blocks + 60 * zone_h)} local time "
            f"(UTC{zone_h:+}).",
            origin + hhmm(off_blocks),
            origin + hhmm(off_blocks + 60 * zone_h),
        ),
        "15": _route(draw, rules),
        "16": _Item(
            f"It needs {minutes} minutes from takeoff to {destination}. The alternate is "
            f"{alternate}.",
            f"{destination}{hhmm(minutes)} {alternate}",
            f"{destination}{minutes:04d} {alternate}",
        ),
    }


@family("hard", tags=["knowledge", "errors"])
def flight_plan_audit(draw: Draw) -> Problem:
    """Compare an ICAO flight plan with the flight that is described."""
    items = _draw_items(draw)
    numbers = sorted(items, key=int)
    faults = [] if draw.is_clean else draw.sample(numbers, draw.integer(1, 2))
    plan = "\n".join(
        f"Item {n}: {items[n].wrong if n in faults else items[n].right}" for n in numbers
    )
    hint = "item numbers separated by commas, or NONE"
    question = draw.worded(
        "Which items are wrong for this flight? There may be none. A required entry that is "
        "missing counts against the item in which it belongs. Ignore entries that would need "
        "facts that are not given.",
        "Identify each item, if any, that is incorrect for this flight. The omission of a "
        "required entry is an error in the item to which it belongs. Disregard entries that "
        "depend on facts not stated.",
        "about to file this, any items wrong? might be none. if something required is left out, "
        "blame the item it should be in. skip anything youd need more info for",
    )
    return Problem(
        f"{' '.join(item.fact for item in items.values())}\n\nICAO flight plan\n{plan}\n\n"
        f"{question}",
        " ".join(f"Item {n} should be {items[n].right}." for n in faults) or "Every item agrees.",
        fields=[Field("Wrong items", "set", faults, options=numbers, unsafe="missing", hint=hint)],
        convention="Item 8 is I (IFR), V (VFR), Y (IFR first) or Z (VFR first), then N "
        "(non-scheduled) or G (general aviation). In item 9, ZZZZ needs TYP/ in item 18, and the "
        "maximum mass gives L (to 7,000 kg), M, or H (from 136,000 kg). In item 10, S is standard "
        "equipment, D is DME and W is RVSM; after the stroke, S is Mode S and C is Mode C. Item 13 "
        "is in UTC. In item 15, N is knots, K km/h, F a flight level and A an altitude in hundreds "
        "of feet. Item 16 gives hours and minutes.",
    )


class _Cruise(NamedTuple):
    code: str
    speed_kt: float | None  # None for a Mach number
    level_ft: float
    rules: str


def _draw_cruise(draw: Draw, kind: str) -> _Cruise:
    if kind == "metric":
        kmh, tens_m = draw.integer(600, 850, 10), draw.pick((690, 750, 810, 890, 950, 1010, 1130))
        return _Cruise(f"K0{kmh}S{tens_m:04d}", kmh / KM_PER_NM, 10 * tens_m / M_PER_FT, "IFR")
    if kind == "visual":
        knots, hundreds = draw.integer(170, 240, 5), draw.integer(35, 95, 10)
        return _Cruise(f"N0{knots}A{hundreds:03d}", knots, 100 * hundreds, "VFR")
    knots, level = draw.integer(330, 460, 5), draw.integer(210, 390, 10)
    if kind == "mach":
        return _Cruise(f"M0{draw.integer(70, 82)}F{level}", None, 100 * level, "IFR")
    return _Cruise(f"N0{knots}F{level}", knots, 100 * level, "IFR")


@family("medium", tags=["knowledge"])
def flight_plan_route(draw: Draw) -> Problem:
    """Read the level, the speed and the flight rules on legs of an item 15."""
    names = fixes(draw, 9)
    kinds = draw.shuffled(("metric", "mach", "knots"))
    kinds.insert(draw.integer(2, 3), "visual")
    changes = sorted(draw.integers(3, 1, 7))
    cruise, *later = (_draw_cruise(draw, kind) for kind in kinds)
    words, legs = [cruise.code], []
    for n, name in enumerate(names):
        words.append("DCT" if cruise.rules == "VFR" or not n else f"L{draw.integer(10, 990)}")
        if n in changes:
            before, cruise = cruise, later.pop(0)
            name += f"/{cruise.code}{'' if cruise.rules == before.rules else ' ' + cruise.rules}"
        words.append(name)
        legs.append(cruise)
    at_level, at_speed, at_rules = (draw.pick(changes) - draw.integer(0, 1) for _ in range(3))
    level_ft, speed_kt = legs[at_level].level_ft, legs[at_speed].speed_kt or 0
    draw.require(speed_kt > 0 and at_level != at_speed)
    early = differing(level_ft, {"applied a change one fix early": legs[at_level + 1].level_ft})

    def leg(n: int) -> str:
        return f"from {names[n]} to {names[n + 1]}"

    question = draw.worded(
        f"What cruising level is planned {leg(at_level)}, in feet? What true airspeed is planned "
        f"{leg(at_speed)}, to the nearest knot? Which flight rules apply {leg(at_rules)}? Take a "
        f"change as made at once at its fix. Use 1 ft = {M_PER_FT} m and 1 kt = {KM_PER_NM} km/h.",
        f"State the planned cruising level {leg(at_level)} in feet, the planned true airspeed "
        f"{leg(at_speed)} to the nearest knot, and the flight rules {leg(at_rules)}. Assume that "
        f"each change is made instantly at its fix. 1 ft = {M_PER_FT} m; 1 kt = {KM_PER_NM} km/h.",
        f"need the level {leg(at_level)} in ft, TAS {leg(at_speed)} to the nearest kt, and which "
        f"rules {leg(at_rules)}. changes happen right at the fix. 1 ft = {M_PER_FT} m, 1 kt = "
        f"{KM_PER_NM} km/h",
    )
    return Problem(
        "Item 15 of an ICAO flight plan, for a flight that starts under IFR:\n"
        f"{' '.join(words)}\n\n{question}",
        f"A change holds from its fix onward. The level comes from {legs[at_level].code}, and the "
        f"speed from {legs[at_speed].code}.",
        [
            Value("Level", level_ft, "ft", tolerance=60, decimals=-2, mistakes=early),
            Value("Speed", speed_kt, "kt", tolerance=1, copied=True),
        ],
        Choice("Rules", ("IFR", "VFR"), legs[at_rules].rules),
        convention="In item 15, a speed is N (knots), K (km/h) or M (Mach in hundredths). A level "
        "is F or A (hundreds of feet) or S (tens of metres). A speed, a level, VFR or IFR written "
        "after a fix holds from that fix onward.",
    )
