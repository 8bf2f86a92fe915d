"""Long manuals: following references, comparing issues and walking checklists."""

from datetime import date, timedelta
from itertools import product
from typing import NamedTuple

from avbench_async.aviation import slips
from avbench_async.aviation.operations.times import dated
from avbench_async.aviation.places import some_day
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value

# Each limit's unit, and the range of its values.
_LIMITS = {
    "crosswind for takeoff": ("kt", 10, 28, 1),
    "crosswind for landing": ("kt", 10, 28, 1),
    "tailwind for takeoff": ("kt", 3, 15, 1),
    "tailwind for landing": ("kt", 3, 15, 1),
    "taxi speed": ("kt", 8, 30, 1),
    "fuel imbalance": ("kg", 200, 900, 20),
    "takeoff mass": ("kg", 52_000, 68_000, 100),
    "landing mass": ("kg", 44_000, 51_000, 100),
}
_CASES = (
    *("on a wet runway", "on a narrow runway", "on compacted snow", "in low visibility"),
    *("with one reverser locked", "on a training flight"),
)
_PLANNERS = ("the captain", "the first officer", "the dispatcher")
_OPERATORS = ("the captain", "the first officer", "the engineer")
_LOADERS = ("the captain", "the load controller", "the ramp agent")
# A duty, whether its figure is a minimum, its unit, and who might have it. Figures are multiples of
# 30 min or 500 kg.
_DUTIES = (
    ("file the flight plan {} before departure", True, "min", _PLANNERS),
    ("order de-icing {} before departure", True, "min", _PLANNERS),
    ("warm the cabin for {} in frost", True, "min", _OPERATORS),
    ("let the brakes cool for {} after a rejected takeoff", True, "min", _OPERATORS),
    ("report a bird strike {} after landing", False, "min", _OPERATORS),
    ("run the APU for {} on the stand", False, "min", _OPERATORS),
    ("check the tyres {} before departure", False, "min", _OPERATORS),
    ("plan {} of extra fuel in fog", True, "kg", _PLANNERS),
    ("keep {} of ballast aboard for a ferry flight", True, "kg", _LOADERS),
    ("accept {} of late freight", False, "kg", _LOADERS),
    ("allow {} of mail in the aft hold", False, "kg", _LOADERS),
    ("leave {} of fuel aboard overnight", False, "kg", _OPERATORS),
)
_ALERTS = (
    *("OIL PRESS LOW", "OIL TEMP HIGH", "OIL FILTER", "FUEL PRESS LOW", "FUEL FILTER"),
    *("VIB HIGH", "EGT HIGH", "BLEED LEAK", "BLEED FAULT", "GEN FAULT", "GEN DRIVE", "STALL"),
)
_GAUGES = {
    "oil pressure": ("psi", 20, 80),
    "oil temperature": ("°C", 80, 160),
    "EGT": ("°C", 500, 900),
    "fuel pressure": ("psi", 10, 60),
    "N2": ("%", 60, 98),
}
_ACTIONS = (
    *("Thrust lever: reduce", "Bleed: off", "Generator: off", "Ignition: on", "Boost pump: on"),
    *("Anti-ice: off", "Fuel heat: on", "Oil cooler: open", "Autothrottle: off", "Timer: start"),
)
_STEPS = 8


class LimitSection(NamedTuple):
    """A section that gives a limit with a modification, and another without it."""

    section: int
    modification: str
    values: list[int]


@family("hard", tags=["long"])
def manual_lookup(draw: Draw) -> Problem:
    """Follow a manual's references and bulletins to the limit for one aircraft today."""
    gaps = ("section on the subject", "section referred to", "modification status")
    facts = draw.withhold(dict.fromkeys(gaps, ""), every=5)
    today, serial = some_day(draw).date(), draw.integer(101, 899, 2)
    count = draw.document_tokens // 175
    models = [f"Petrel {100 + 10 * n}" for n in range(count // 24 + 2)]
    subjects = draw.sample(list(product(_LIMITS, _CASES, models)), count)
    status = {f"M{number}": draw.chance(0.5) for number in sorted(draw.integers(6, 10, 99))}
    numbers = draw.integers(3 * count, 100, 999 + 3 * count)
    sections, bulletins = {}, []
    for name, case, model in subjects:  # the last is the one asked about
        unit, low, high, step = _LIMITS[name]
        values, split = draw.integers(6, low, high, step), draw.integer(200, 800, 10)
        head = numbers.pop()
        limits = [
            LimitSection(numbers.pop(), draw.pick(list(status)), values[n : n + 2]) for n in (0, 2)
        ]
        sections[head] = (
            f"Maximum {name} {case}, {model}. Serials below {split}: see S{limits[0].section}. "
            f"Others: see S{limits[1].section}."
        )
        for number, modification, (after, before) in limits:
            sections[number] = f"With {modification}: {after} {unit}. Without: {before} {unit}."
        limit, in_force = limits[serial > split], draw.chance(0.4)
        bulletins.append(_bulletin(draw, today, in_force, limit.section, f"{values[4]} {unit}"))
    fitted = status[limit.modification]
    value = values[4] if in_force else limit.values[not fitted]
    draw.require(not (facts.missing and in_force))
    if facts.missing == "modification status":
        del status[limit.modification]
    elif facts.missing:
        del sections[head if facts.missing == gaps[0] else limit.section]
    mistakes = {
        "missed a bulletin": limit.values[not fitted],
        "used a bulletin that is not in force": values[4],
        "took the wrong modification status": limit.values[fitted],
    }
    mistakes = {method: wrong for method, wrong in mistakes.items() if wrong != value}
    slip = slips.MASS_KG if unit == "kg" else None
    record = [f"{each} {'fitted' if on else 'not fitted'}" for each, on in status.items()]
    return Problem(
        "This is all that you have of a manual. A bulletin counts only between its dates.\n\n"
        + "\n".join(f"S{number}. {words}" for number, words in sorted(sections.items()))
        + "\n\nBulletins\n"
        + "\n".join(draw.shuffled(bulletins))
        + f"\n\nToday is {dated(today)}. The aircraft is a {model}, serial {serial}. Its record "
        f"of modifications shows only this: {', '.join(record)}. The "
        f"status of any other is unknown. What is its maximum {name} {case}?",
        f"S{head} leads to S{limit.section}. The bulletin on that section is "
        f"{'in force' if in_force else f'not in force, so {limit.modification} decides'}.",
        [Value("Limit", value, unit, mistakes=mistakes, unsafe="above", slip=slip, copied=True)],
        facts=facts,
    )


def _bulletin(draw: Draw, today: date, in_force: bool, section: int, value: str) -> str:
    ago = (
        draw.integer(3, 50)
        if in_force
        else draw.pick((draw.integer(63, 120), -draw.integer(3, 30)))
    )
    start = today - timedelta(ago)
    period = f"{dated(start)} to {dated(start + timedelta(60))}"
    return f"{period}: every limit in S{section} becomes {value}."


class Rule(NamedTuple):
    """The meaning of a paragraph."""

    place: str
    role: str
    verb: str
    duty: str
    is_minimum: bool
    figure: int
    unit: str


@family("hard", tags=["long", "errors"])
def revision_changes(draw: Draw) -> Problem:
    """Find the changes of meaning between two issues of a manual."""
    topics = draw.sample(list(product(draw.places(24), _DUTIES)), draw.document_tokens // 64)
    old, other_roles = {}, {}
    for number, (place, (duty, is_minimum, unit, roles)) in enumerate(topics, 1):
        figure = draw.integer(1, 6) * (30 if unit == "min" else 500)
        verb = draw.pick(("shall", "shall", "should"))
        role, other_role = draw.sample(roles, 2)
        old[f"S{number}"] = Rule(place, role, verb, duty, is_minimum, figure, unit)
        other_roles[f"S{number}"] = other_role
    new, changes = dict(old), {}
    for label in draw.sample(list(old), 0 if draw.is_clean else draw.integer(2, 4)):
        rule = old[label]
        step = 30 if rule.unit == "min" else 500
        edits = {
            "who acts": rule._replace(role=other_roles[label]),
            "the obligation": rule._replace(verb="should" if rule.verb == "shall" else "shall"),
            "the figure": rule._replace(figure=rule.figure + step),
            "the side of the limit": rule._replace(is_minimum=not rule.is_minimum),
        }
        changes[label], new[label] = draw.pick(list(edits.items()))
    question = draw.worded(
        "In which sections, if any, has the meaning changed?",
        "Identify every section, if any, whose meaning differs between the issues.",
        "did anything actually change apart from wording? which sections",
    )
    return Problem(
        'In this manual "shall" is an order and "should" is advice. Issue 2 is reworded and '
        "reordered, but keeps the section numbers.\n\nIssue 1\n"
        + "\n".join(f"{label}. {_worded(draw, rule)}" for label, rule in old.items())
        + "\n\nIssue 2\n"
        + "\n".join(f"{label}. {_worded(draw, new[label])}" for label in draw.shuffled(list(new)))
        + f"\n\n{question}",
        " ".join(f"{s} changes {what}." for s, what in changes.items()) or "Only the words differ.",
        fields=[Field("Sections", "set", list(changes), options=list(old), unsafe="missing")],
    )


def _worded(draw: Draw, rule: Rule) -> str:
    larger = f"{rule.figure / 60:g} h" if rule.unit == "min" else f"{rule.figure / 1000:g} t"
    amount = draw.pick((f"{rule.figure} {rule.unit}", larger))
    bounds = ("at least", "no less than") if rule.is_minimum else ("at most", "no more than")
    clause = f"{rule.role} {rule.verb} {rule.duty.format(f'{draw.pick(bounds)} {amount}')}"
    return draw.pick((f"At {rule.place}, {clause}.", f"T{clause[1:]}, when at {rule.place}."))


@family("hard", tags=["long"])
def checklist_branch(draw: Draw) -> Problem:
    """Walk a non-normal checklist through its conditions and jumps."""
    alerts = draw.sample(_ALERTS, draw.document_tokens // 300)
    readings = {
        (engine, gauge): draw.integer(low + 1, high - 1, 2)
        for engine in (1, 2)
        for gauge, (_, low, high) in _GAUGES.items()
    }
    titles = [(engine, alert) for alert in alerts for engine in (1, 2)]
    firsts = [10 * n + 1 for n in draw.integers(len(titles), 10, 99)]
    texts, follows = {}, {}
    for at, ((engine, _), first) in enumerate(zip(titles, firsts, strict=True)):
        end = first + _STEPS - 1
        # Jumps lead only to later checklists of the same engine, so that no walk is endless.
        later = list(zip(titles, firsts, strict=True))[at + 2 :: 2]
        for step, action in zip(range(first, end), draw.shuffled(_ACTIONS), strict=False):
            texts[step], follows[step] = action, step + 1
            if step < end - 1 and draw.chance(0.4):
                target = draw.integer(step + 2, end)
                where = f"K{target}"
                if later and draw.chance(0.5):
                    (_, alert), target = draw.pick(later)
                    where = f"checklist ENG {engine} {alert}"
                condition, holds = _condition(draw, engine, readings)
                texts[step] = f"If {condition}, go to {where}"
                follows[step] = target if holds else step + 1
        texts[end] = "End"
    start = draw.integer(0, min(len(titles) - 3, 5))
    walk = [firsts[start]]
    while walk[-1] in follows:
        walk.append(follows[walk[-1]])
    done = [f"K{step}" for step in walk if texts[step] in _ACTIONS]
    draw.require(len(done) >= 5 and walk[0] // 10 != walk[-1] // 10)
    lists = [
        "\n".join([f"ENG {e} {alert}", *(f"K{n} {texts[n]}" for n in range(first, first + _STEPS))])
        for first, (e, alert) in sorted(zip(firsts, titles, strict=True))
    ]
    labels = [f"K{step}" for step in sorted(texts)]
    gauges = [
        f"Engine {e}: {', '.join(f'{g} {readings[e, g]} {_GAUGES[g][0]}' for g in _GAUGES)}."
        for e in (1, 2)
    ]
    question = draw.worded(
        f"The readings stay the same. The alert is ENG {titles[start][0]} {titles[start][1]}. "
        'Which steps do you carry out? Leave out the "If" and "End" steps.',
        f"Assume constant readings. For the alert ENG {titles[start][0]} {titles[start][1]}, list "
        'in order the steps to be performed, omitting "If" and "End" steps.',
        f"got ENG {titles[start][0]} {titles[start][1]}, readings arent changing. which steps do "
        'we do, in order? skip the "If" and "End" ones',
    )
    return Problem(
        'Do the steps of a checklist in order, until "End". Never return after a jump. A '
        "condition is about the engine in the checklist's title.\n\n"
        + "\n\n".join([*lists, "\n".join(gauges)])
        + f"\n{question}",
        f"The walk passes {', '.join(f'K{step}' for step in walk)}.",
        fields=[Field("Steps", "sequence", done, options=labels, unsafe="either")],
    )


def _condition(draw: Draw, engine: int, readings: dict[tuple[int, str], int]) -> tuple[str, bool]:
    """Words, and whether they hold. Readings are odd and limits even, so they are never equal."""
    gauge, (unit, low, high) = draw.pick(list(_GAUGES.items()))
    limit, side = draw.integer(low, high, 2), draw.pick(("above", "below"))
    return f"{gauge} is {side} {limit} {unit}", (readings[engine, gauge] > limit) == (
        side == "above"
    )
