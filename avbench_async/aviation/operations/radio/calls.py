"""What a call allows, what it says, and which call to make."""

from collections.abc import Callable

from avbench_async.aviation import slips
from avbench_async.aviation.phrases import numbered
from avbench_async.aviation.physics import compass
from avbench_async.aviation.radio import call_signs, spoken, spoken_hundreds, squawk
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, choice_for_each

_BEHIND = '"{own}, behind the landing {traffic}, line up and wait runway {runway}, behind." '
_TAKEOFF = '"{own}, runway {runway}, cleared for takeoff."'
# What each situation allows, if the stop bar is off.
_AUTHORITIES = {
    "HOLD": (
        '"{own}, after departure climb straight ahead to {altitude} feet."',
        '"{own}, cleared to {place}, runway {runway}, climb to {altitude} feet, squawk {code}."',
        '"{own}, be ready for immediate departure."',
        _BEHIND + "That aircraft is on short final.",
        _TAKEOFF + ' Then: "{own}, hold position, cancel takeoff, I say again, cancel takeoff."',
        _TAKEOFF.replace("{own}", "{similar}"),
        '"{own}, expect to cross runway {runway} after the landing {traffic}." It has gone past.',
    ),
    "LINE UP": (
        '"{own}, line up and wait runway {runway}."',
        '"{own}, line up and wait runway {runway}. After departure climb to {altitude} feet."',
        _BEHIND + "That aircraft has landed and rolled past.",
    ),
    "TAKE OFF": (
        _TAKEOFF,
        '"{own}, hold position." Then: ' + _TAKEOFF,
        '"{similar}, hold position." Then: ' + _TAKEOFF,
    ),
    "CROSS": (
        '"{own}, cross runway {runway}, report vacated."',
        '"{own}, hold short of runway {runway}." Then: "{own}, cross runway {runway}."',
    ),
}
_MOVES = ("LINE UP", "TAKE OFF", "CROSS")
# For each right answer, the moves that it does not allow.
_NOT_ALLOWED = {"HOLD": _MOVES, "LINE UP": _MOVES, "TAKE OFF": ("CROSS",), "CROSS": _MOVES}


@family("medium", tags=["knowledge"])
def runway_authority(draw: Draw) -> Problem:
    """Say what each aircraft at a holding point may do now."""
    lines, answers = [], draw.sample([*_AUTHORITIES] * 3, 6)
    for own, allowed in zip(call_signs(draw, 6), answers, strict=True):
        lit = allowed == "HOLD" and draw.chance(0.3)
        calls = draw.pick(_AUTHORITIES[draw.pick(_MOVES) if lit else allowed]).format(
            own=own,
            similar=own[:-1] + str((int(own[-1]) + draw.integer(1, 9)) % 10),
            runway=f"{draw.integer(1, 36):02d}",
            traffic=draw.pick(("Airbus", "Boeing", "Cessna")),
            altitude=draw.integer(3000, 6000, 1000),
            place=draw.places(1)[0],
            code=squawk(draw),
        )
        lines.append(f"{own} hears: {calls} The stop bar ahead is {'lit' if lit else 'off'}.")
    question = draw.worded(
        "What is the most that each may do now? HOLD means that it must stay at the holding point.",
        "State the furthest action that each aircraft is now authorised to take. HOLD denotes "
        "remaining at the holding point.",
        "whats the most each of them can do right now? HOLD = stay at the holding point",
    )
    return Problem(
        "Each aircraft waits at a runway holding point, at a different aerodrome under ICAO "
        "rules. It has no earlier clearance for the runway, and reads back what is meant for "
        f"it.\n\n{numbered(lines)}\n\n{question}",
        "Only a clearance for this aircraft to line up, cross or take off lets it enter the "
        "runway, once any condition is met. It never passes a lit stop bar.",
        fields=choice_for_each("Aircraft", list(_AUTHORITIES), answers, unsafe=_NOT_ALLOWED),
        convention='Only "cleared for takeoff" allows a takeoff. A route clearance, "after '
        'departure" and "expect" allow no entry to a runway. A conditional clearance applies once '
        "its condition is met. A lit stop bar is never crossed, even with a clearance.",
    )


def _spoken_celsius(degrees: int) -> str:
    return f"{'minus ' if degrees < 0 else ''}{spoken(abs(degrees))}"


@family("easy", tags=["knowledge"])
def spoken_to_data(draw: Draw) -> Problem:
    """Turn a spoken ATIS, with its corrections, into data."""
    number, sides = draw.integer(1, 36), draw.shuffled(("left", "right"))
    landing, departure = (f"{spoken(f'{number:02d}')} {side}" for side in sides)
    air_c, speed_kt = draw.integer(-9, 9), draw.integer(6, 19)
    gust_kt, dew_point_c = speed_kt + draw.integer(10, 15), air_c - draw.integer(1, 3)
    pairs = {
        "Visibility": draw.integers(2, 1200, 4800, 100),
        "Ceiling": draw.integers(2, 900, 2900, 100),
        "QNH": draw.integers(2, 985, 1032),
    }
    forms: dict[str, Callable[[int], str]] = {
        "Visibility": lambda m: f"visibility {spoken_hundreds(m)} metres",
        "Ceiling": lambda ft: f"broken {spoken_hundreds(ft)} feet",
        "QNH": lambda hpa: f"QNH {spoken(hpa)}",
    }
    at_once, at_the_end = corrected = draw.sample(list(pairs), 2)
    said = {name: forms[name](pair[name not in corrected]) for name, pair in pairs.items()}
    corrections = {name: f"correction, {forms[name](pairs[name][1])}" for name in corrected}
    said[at_once] += f", {corrections[at_once]}"
    parts = (
        f"{draw.places(1)[0]} information {spoken(draw.pick('ABCDEFGHKLMN'))}",
        *draw.shuffled((f"landing runway {landing}", f"departure runway {departure}")),
        f"transition level {spoken(draw.integer(50, 90, 10))}",
        f"wind {spoken(compass(10 * number + 20))} degrees {spoken(speed_kt)} knots gusting "
        f"{spoken(gust_kt)} knots",
        f"{said['Visibility']} in {'snow' if air_c < 2 else 'rain'}",
        f"cloud few {spoken_hundreds(draw.integer(300, 700, 100))} feet, {said['Ceiling']}",
        f"temperature {_spoken_celsius(air_c)}, dew point {_spoken_celsius(dew_point_c)}",
        said["QNH"],
        corrections[at_the_end],
    )

    def value(name: str, unit: str, slip: float | None = None) -> Value:
        first, right = pairs[name]
        mistakes = {"kept the value before the correction": first} if name in corrected else {}
        return Value(name, right, unit, mistakes=mistakes, unsafe="above", slip=slip)

    runway, other = (f"{number:02d}{side[0].upper()}" for side in sides)
    mistakes = {"took the departure runway": other}
    hint = "two digits and L or R"
    question = draw.worded(
        "You are arriving. Write these items of the ATIS in digits.",
        "Transcribe the following items of this ATIS into digits, for an arriving flight.",
        "we're inbound, missed half of that. give me these in digits",
    )
    return Problem(
        f'"{". ".join(part[0].upper() + part[1:] for part in parts)}."\n\n{question}',
        "A correction replaces the earlier value of its item. The ceiling is the broken layer.",
        [
            value("Visibility", "m"),
            value("Ceiling", "ft", slips.ALTITUDE_FT),
            Value("Dew point", dew_point_c, "°C"),
            value("QNH", "hPa", slips.QNH_HPA),
        ],
        fields=[Field("Runway", "code", runway, unsafe="either", mistakes=mistakes, hint=hint)],
        convention='On the radio, digits are spoken one by one and "niner" is 9. What follows '
        '"correction" replaces the earlier value of that item. The ceiling is the lowest broken '
        "or overcast layer.",
    )


_FUEL = (
    "You are committed to the nearest aerodrome, and expect to land there with {fuel} kg. Final "
    "reserve is {reserve} kg, and any change to your clearance may cost 150 kg."
)
_SITUATIONS = {
    "MAYDAY": (
        "An engine is on fire, and both extinguishers have failed to put it out.",
        "Your only engine has stopped over the sea, and will not start again.",
        "Ice is building, and you cannot hold your height above the mountains at full power.",
        _FUEL.replace("{fuel}", "{below}"),
    ),
    "PAN PAN": (
        "A passenger is ill but stable. You want priority, but need no immediate assistance.",
        "Your only engine runs a little rough. You can hold your height and are in no imminent "
        "danger, but want priority for a precautionary landing.",
        "One of your two generators has failed, and the other carries the load. You are in no "
        "imminent danger, but want priority to return.",
    ),
    "MINIMUM FUEL": (_FUEL.replace("{fuel}", "{above}"),),
    "ROUTINE": (
        "A galley oven will not heat, and you want your company to be told.",
        "You meet light turbulence, and would like a smoother level for the cabin service.",
        "You expect to land with {plenty} kg, with two alternates in reach. Final reserve is "
        "{reserve} kg. You would like a shorter route.",
    ),
}
_MESSAGE_PARTS = ("CALLSIGN", "NATURE", "INTENTION", "POSITION", "LEVEL", "HEADING")


def _draw_situation(draw: Draw, template: str) -> str:
    reserve_kg, margin_kg = draw.integer(900, 1600, 10), draw.integer(30, 110, 10)
    below, above = reserve_kg - margin_kg, reserve_kg + margin_kg
    return template.format(reserve=reserve_kg, below=below, above=above, plenty=3 * reserve_kg)


@family("medium", tags=["knowledge", "errors"])
def emergency_call(draw: Draw) -> Problem:
    """Choose distress, urgency or neither, and find what a draft distress call lacks."""
    calls = draw.sample([*_SITUATIONS] * 2, 4)
    situations = [_draw_situation(draw, draw.pick(_SITUATIONS[call])) for call in calls]
    draw.require(len(set(situations)) == len(situations))
    station, place = draw.places(2)
    parts = (
        call_signs(draw, 1)[0],
        draw.pick(("engine fire", "smoke in the cockpit", "both engines failed")),
        draw.pick(("will land at the nearest airfield", "will make a forced landing")),
        f"{draw.integer(5, 40)} miles {draw.pick(('north', 'east', 'south', 'west'))} of {place}",
        f"passing {draw.integer(3000, 9000, 500)} feet",
        f"heading {compass(draw.integer(10, 360, 10))}",
    )
    missing = [] if draw.is_clean else draw.sample(_MESSAGE_PARTS, draw.integer(1, 2))
    said = [part for name, part in zip(_MESSAGE_PARTS, parts, strict=True) if name not in missing]
    labels = (*_MESSAGE_PARTS, "SQUAWK", "WEATHER")
    kinds = tuple(_SITUATIONS)
    less_urgent = {kind: kinds[at + 1 :] for at, kind in enumerate(kinds)}
    fields = choice_for_each("Call", kinds, calls, unsafe=less_urgent)
    return Problem(
        "Under ICAO rules, which kind of call fits each of these situations?\n"
        f"{numbered(situations)}\n\n"
        f'Another pilot drafts this call: "MAYDAY MAYDAY MAYDAY, {station} Approach, '
        f'{", ".join(said)}." Which of the parts that ICAO lists for a distress message does it '
        f"lack? There may be none. Use these labels: {', '.join(labels)}.",
        "Landing below final reserve is distress. If only a change of clearance would cause that, "
        "the call is MINIMUM FUEL.",
        fields=[*fields, Field("Lacks", "set", missing, options=labels, unsafe="missing")],
        convention="MAYDAY is for serious or imminent danger that needs immediate assistance, and "
        "for a landing below final reserve. PAN PAN is for a matter of safety that does not need "
        "it. MINIMUM FUEL says that any change of clearance may lead to a landing below final "
        "reserve. A distress message gives the station, the call sign, the nature of the distress, "
        "the intention, and the position, level and heading.",
    )
