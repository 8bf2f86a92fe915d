"""Flying with defects: the minimum equipment list and the configuration deviation list."""

from dataclasses import replace
from datetime import timedelta

from avbench_async.aviation import slips
from avbench_async.aviation.operations import mel
from avbench_async.aviation.operations.times import dated
from avbench_async.aviation.phrases import table
from avbench_async.aviation.places import some_day
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, decision, differing

# For each of `mel.CONDITIONS`, the words for a flight without it and with it.
_FLIGHT = {
    "night": ("It lands three hours before sunset.", "It lands two hours after dark."),
    "icing": ("No icing is known or forecast.", "Moderate icing is forecast in the climb."),
    "storms": ("No thunderstorms are forecast.", "Thunderstorms are forecast on the route."),
    "water": ("The route is all over land.", "The route passes 180 NM from the nearest land."),
    "wet": ("All runways are dry.", "The landing runway is wet."),
}
_INTERVAL_DAYS = {"B": 3, "C": 10, "D": 120}
# Parts of which an airliner has several. Losing a small one may cost no performance.
_SMALL_PARTS = ("static wick", "vortex generator", "drain hole cover", "jack point plug")
_PANELS = (
    *("flap track fairing", "gear door seal", "slat seal", "pylon access panel"),
    *("aileron hinge cover", "wheel hub cap", "spoiler seal", "flap seal"),
)


@family("hard", topic="MEL", tags=["knowledge", "long"])
def mel_dispatch(draw: Draw) -> Problem:
    """Decide a flight with several open defects, from a minimum equipment list."""
    items = mel.draw_mel(draw, min(draw.document_tokens // 40, 80))
    level, conditions = draw.integer(220, 320, 10), draw.sample(list(_FLIGHT), 2)
    defects = _defects(draw, items, level, conditions)
    reasons = mel.refusals(items, defects, level, conditions)
    labels = {name: f"D{number}" for number, name in enumerate(defects, 1)}
    limit = min(items[n].highest_level or 999 for n in defects if n in items)
    draw.require(limit < 999)
    blocks = Field("Blocking", "set", [labels[n] for n in reasons], options=[*labels.values()])
    working = [f"{labels[name]} {reason}." for name, reason in reasons.items()]
    question = draw.worded(
        "May the flight go under the MEL? Give the lowest level limit in the entries of the open "
        "defects, and each defect that blocks the flight. Where a proviso is not met, name only "
        "the defect whose entry has that proviso.",
        "Determine whether the MEL permits dispatch. State the lowest level limit in the entries "
        "of the open defects, and list every defect that prevents dispatch. Attribute an unmet "
        "proviso only to the defect whose entry contains it.",
        "can it go on the MEL? also need the lowest level limit in those defects' entries, and "
        "every defect that stops it. if a proviso isnt met just name the defect that has the "
        "proviso",
    )
    return Problem(
        f"This is the whole MEL of an airliner.\n\n{mel.written(items)}\n\n"
        f"A flight to {draw.places(1)[0]} is planned at FL{level}, and the plan cannot change. "
        f"{' '.join(words[key in conditions] for key, words in _FLIGHT.items())} Every deferral "
        "would be within its repair interval. The open defects are:\n"
        + "\n".join(f"{labels[name]}: {name}, {n} inoperative" for name, n in defects.items())
        + f"\n\n{question}",
        f"{' '.join(working) or 'Each defect has relief.'} The lowest level limit is {limit}.",
        [Value("Flight level limit", limit, "FL", copied=True, unsafe="above")],
        decision(not reasons),
        fields=[replace(blocks, unsafe="missing", needs_numbers=True)],
        convention="Equipment that airworthiness needs, and that the MEL does not list, must be "
        "operative. At least the number under Required must be operative.",
    )


def _defects(
    draw: Draw, items: dict[str, mel.Item], level: int, conditions: list[str]
) -> dict[str, int]:
    """Six defects that have relief together and, in every second variant, one or two changes."""
    defects: dict[str, int] = {}
    for name in draw.shuffled(list(items)):
        more = {**defects, name: draw.integer(1, items[name].installed - items[name].required)}
        if len(defects) < 6 and not mel.refusals(items, more, level, conditions):
            defects = more
    for _ in range(draw.turn % 2 * draw.integer(1, 2)):
        listed = [items[name] for name in defects if name in items]
        needed = {item.needs for item in listed}
        barred = mel.refusals(items, dict.fromkeys(items, 1), level, ())
        changes = (
            [(name, 1) for name in mel.UNLISTED],
            [(item.name, item.installed - item.required + 1) for item in listed if item.required],
            [(name, 1) for name, item in items.items() if item.number in needed],
            [(name, 1) for name, item in items.items() if item.barred in conditions],
            [(name, 1) for name, why in barred.items() if why.endswith("level")],
        )
        defects.update([draw.pick(draw.pick([change for change in changes if change]))])
    return dict(draw.shuffled(list(defects.items()))[:7])


@family("medium", topic="MEL", tags=["knowledge"])
def mel_expiry(draw: Draw) -> Problem:
    """Put deferred defects in the order in which their repair intervals end."""
    today = some_day(draw).date()
    entries, last_days = [], {}
    soonest = draw.integer(0, 4)
    lefts = sorted(draw.integers(4, soonest, soonest + 4))
    # Category B has at most 2 days left, so a second C stands in for it when all have more.
    categories = draw.shuffled("ACD")
    categories.insert(draw.integer(0, sum(left < 3 for left in lefts[1:])), "BC"[lefts[0] > 2])
    defects = draw.shuffled(list(zip(categories, lefts, strict=True)))
    for number, (category, left) in enumerate(defects, 1):
        days = _INTERVAL_DAYS.get(category) or left + draw.integer(4, 8)
        last_days[f"D{number}"] = last_day = today + timedelta(left)
        found = last_day - timedelta(days)
        entry = f"D{number}: category {category}, found and entered on {dated(found)}."
        if category == "A":
            entry += f" Its MEL entry allows {days} calendar days."
        if draw.chance(0.5):
            copied = found + timedelta(draw.integer(1, days - left))
            entry += f" Not yet repaired, and entered again on a new log page on {dated(copied)}."
        entries.append(entry)
    order = sorted(last_days, key=last_days.__getitem__)
    first = last_days[order[0]]
    mistakes = {"counted the day of discovery": str(first - timedelta(1))}
    question = draw.worded(
        "Put the defects in the order in which they run out, soonest first. What is the last day "
        "on which the aircraft may fly with none repaired?",
        "Rank the defects by the end of their repair intervals, earliest first. State the last "
        "day on which the aircraft may be operated if none is rectified.",
        "which runs out first, then next etc? and whats the last day we can fly it if nothing "
        "gets fixed",
    )
    return Problem(
        f"Today is {dated(today)}. An aircraft has these deferred defects, under the FAA's "
        "standard MEL repair categories. All dates are UTC, and nothing has been extended.\n"
        + "\n".join(entries)
        + f"\n{question}",
        "The last days are: " + ", ".join(f"{d} {dated(last_days[d])}" for d in order) + ".",
        fields=[
            Field("Order", "sequence", order, options=list(last_days)),
            Field(
                "Last day", "code", str(first), unsafe="above", mistakes=mistakes, hint="YYYY-MM-DD"
            ),
        ],
        convention="Category B allows 3 calendar days, C 10 and D 120. In every category the day "
        "of discovery is not counted.",
    )


@family("medium", topic="MEL")
def cdl_penalties(draw: Draw) -> Problem:
    """Combine missing panels under the preamble of a configuration deviation list."""
    parts = draw.sample(_SMALL_PARTS, 3) + draw.sample(_PANELS, 6)
    penalties = {part: draw.integer(60, 400, 10) * (at > 2) for at, part in enumerate(parts)}
    allowed = {part: draw.integer(2, 4) for part in parts}
    bans = dict(zip(parts[3:6], draw.shuffled(parts[6:]), strict=True))
    missing = {p: draw.integer(1, 3) for p in draw.sample(parts[:3], 2) + draw.sample(parts[3:], 3)}
    free, each_kg = draw.integer(2, 3), draw.integer(30, 70, 5)
    small_kg = each_kg * max(sum(n for p, n in missing.items() if not penalties[p]) - free, 0)
    penalty_kg = small_kg + sum(penalties[part] * n for part, n in missing.items())
    performance_kg = draw.integer(58_000, 72_000, 50)
    structural_kg = performance_kg + draw.integer(-600, 900, 100)
    limit_kg = min(performance_kg - penalty_kg, structural_kg)
    planned_kg = limit_kg + draw.integer(-300, 100, 10)
    faults = [f"too many of the {p} are missing" for p, n in missing.items() if n > allowed[p]]
    faults += [f"the {a} and {b} are both missing" for a, b in bans.items() if {a, b} <= {*missing}]
    faults += ["the aircraft is too heavy"] * (planned_kg > limit_kg)
    mistakes = {
        "took each penalty once": performance_kg - small_kg - sum(penalties[p] for p in missing),
        "ignored the negligible parts": limit_kg + small_kg,
    }
    limit = Value("Limit", limit_kg, "kg", mistakes=differing(limit_kg, mistakes))
    rows = [(p, allowed[p], penalties[p] or "negligible", bans.get(p, "-")) for p in sorted(parts)]
    heading = ("Part", "Most that may be missing", "Penalty (kg)", "Not if also missing")
    question = draw.worded(
        f"With nothing missing, performance limits the takeoff mass to {performance_kg:,} kg. The "
        f"structural limit is {structural_kg:,} kg. The planned mass is {planned_kg:,} kg. Give "
        "the mass limit after the penalties for all the missing parts, whether or not the list "
        "allows them. May the aircraft go as planned?",
        f"Performance-limited takeoff mass, aircraft complete: {performance_kg:,} kg. Structural "
        f"limit: {structural_kg:,} kg. Planned mass: {planned_kg:,} kg. Calculate the mass limit "
        "after the penalties for every missing part, whether permitted or not, and state whether "
        "the aircraft may depart as planned.",
        f"perf limit with nothing missing is {performance_kg} kg, structural {structural_kg} kg, "
        f"we're planned at {planned_kg} kg. whats the limit after penalties for all those parts "
        "(count them even if not allowed) and are we ok to go?",
    )
    return Problem(
        "Configuration deviation list. A penalty is for each missing part, and penalties add "
        "up. They lower the performance-limited takeoff mass, but not the structural limit. The "
        f"first {free} missing parts marked negligible have no penalty; each further one has "
        f"{each_kg} kg.\n{table(heading, *rows)}\n\nMissing: "
        f"{', '.join(f'{n} x {part}' for part, n in draw.shuffled(list(missing.items())))}. "
        f"{question}",
        f"The penalties total {penalty_kg} kg, so the limit is {limit_kg:,} kg. "
        f"{(' and '.join(faults) or 'every condition is met').capitalize()}.",
        [replace(limit, unsafe="above", slip=slips.MASS_KG)],
        decision(not faults),
    )
