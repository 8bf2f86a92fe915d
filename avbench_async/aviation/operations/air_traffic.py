"""What a pilot does when the radio fails, or when a controller and an alert disagree."""

from dataclasses import replace
from itertools import pairwise

from avbench_async.aviation import slips
from avbench_async.aviation.phrases import numbered, table
from avbench_async.aviation.places import fixes
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, choice_for_each, differing

_NO_ROUTE = "ATC has assigned no route beyond {start}"
_TO_ANOTHER = 'It told another flight: "Cleared via {third}."'
# What ATC said last, if the route to fly is the one filed, the one asked for or a third.
_ROUTE_CALLS = (
    (f"{_NO_ROUTE}. {_TO_ANOTHER}",),
    (f'ATC then told you: "Cleared as requested." {_TO_ANOTHER}',),
    (
        'ATC then amended your clearance: "Cleared via {third}."',
        _NO_ROUTE + ', but said: "Expect further clearance via {third}."',
    ),
)


@family("hard", tags=["knowledge"])
def lost_comms(draw: Draw) -> Problem:
    """Give the route and the altitudes to fly after a radio failure under US IFR."""
    start, middle, end, *others = names = fixes(draw, 9)
    filed, asked, third = ([start, others[n], middle, others[n + 3], end] for n in range(3))
    route, calls = draw.pick(list(zip((filed, asked, third), _ROUTE_CALLS, strict=True)))
    call = draw.pick(calls).format(start=start, third=" ".join(third))
    assigned_ft = draw.integer(3000, 10_000, 1000)
    expected_ft = assigned_ft + draw.integer(2000, 3000, 1000)
    legs = [(n, leg) for each in (filed, asked, third) for n, leg in enumerate(pairwise(each))]
    minima_ft = {
        leg: (assigned_ft if n < 2 else expected_ft) + draw.integer(-1000, 4500, 500)
        for n, leg in draw.shuffled(legs)
    }
    floors_ft = [minima_ft[leg] for leg in pairwise(route)]
    right = [max(ft, assigned_ft if n < 2 else expected_ft) for n, ft in enumerate(floors_ft)]
    errors = {
        "climbed to the expected altitude early": [max(ft, expected_ft) for ft in floors_ft],
        "stayed at an earlier leg's minimum": [max(right[: n + 1]) for n in range(4)],
    }
    draw.require(right not in errors.values())
    values = []
    for n, feet in enumerate(right):
        mistakes = differing(feet, {method: wrong[n] for method, wrong in errors.items()})
        value = Value(f"Leg {n + 1}", feet, "ft", copied=True, mistakes=mistakes)
        values.append(replace(value, unsafe="either", slip=slips.ALTITUDE_FT))
    rows = table(
        ("Segment", "MEA"), *(("-".join(leg), f"{ft} ft") for leg, ft in minima_ft.items())
    )
    question = draw.worded(
        "The MEA is the minimum IFR altitude of each segment. Give the altitude for each of the "
        f"four legs from {start} to {end}, and the five fixes of the route.",
        "The MEA of each segment is its minimum IFR altitude. State the altitude required on each "
        f"of the four legs from {start} to {end}, and list the five fixes of the route to be "
        "flown.",
        f"(MEA = min IFR alt for the segment) what alt do i fly on each of the four legs {start} "
        f"to {end}, and whats the route, all five fixes?",
    )
    return Problem(
        f"You fly under IFR in the US, in cloud all the way. You filed {' '.join(filed)}. In "
        f'flight you asked for {" ".join(asked)}, and were told "Standby." {call} Your last '
        f'altitude clearance was: "Maintain {assigned_ft}, expect {expected_ft} at {middle}." '
        f"Your radios fail on the way to {start}.\n\n{rows}\n\n{question}",
        "The route is the one assigned, else the one to expect, else the one filed. Each leg is "
        f"flown at the highest of its MEA, the assigned altitude and, from {middle}, the expected "
        "one.",
        values,
        fields=[Field("Route", "sequence", route, options=sorted(names), unsafe="either")],
        convention="After a radio failure in cloud, fly the route that was assigned, else the one "
        "that you were told to expect, else the one filed. Fly each segment at the highest of the "
        "assigned altitude, its minimum altitude and, from the point named, the expected altitude.",
    )


_ADVISORIES = {"CLIMB": "Climb, climb", "DESCEND": "Descend, descend"}
_REVERSALS = {"CLIMB": "Climb, climb NOW", "DESCEND": "Descend, descend NOW"}


def _draw_encounter(draw: Draw, action: str) -> str:
    """Describe what a pilot hears in an encounter that calls for `action`."""
    way = draw.pick(list(_ADVISORIES)) if action == "LEVEL" else action
    opposite, where = ("DESCEND", "below") if way == "CLIMB" else ("CLIMB", "above")
    level = draw.integer(120, 340, 10)
    flying = f"You are level at FL{level}."
    traffic = (
        f'TCAS says "Traffic, traffic", and shows an aircraft {draw.integer(7, 8)}00 ft {where}.'
    )

    def atc(direction: str) -> str:
        target = level + (20 if direction == "CLIMB" else -20)
        return f'ATC says "{direction.capitalize()} immediately to FL{target}."'

    def tcas(direction: str) -> str:
        return f'TCAS says "{_ADVISORIES[direction]}."'

    if action == "LEVEL":
        unseen = f"{flying} {traffic} You cannot see it, and ATC says nothing."
        stopped = f'{atc(way)} You start to. Then TCAS says "Level off, level off."'
        return draw.pick((unseen, f"You were level at FL{level}. {stopped}"))
    encounters = [
        f"{flying} {tcas(way)} Then {atc(opposite)}",
        f"{flying} {atc(opposite)} Then {tcas(way)}",
        f"{flying} {traffic} Then {atc(way)}",
        f'{flying} {tcas(opposite)} You follow it. Then TCAS says "{_REVERSALS[way]}."',
    ]
    if action == "CLIMB":
        encounters.append(
            f"You are level at {draw.integer(6000, 12_000, 1000)} ft among mountains. "
            f'{tcas("DESCEND")} You follow it. Then you hear "Terrain, terrain, pull up."'
        )
    return draw.pick(encounters)


@family("easy", tags=["knowledge"])
def tcas_response(draw: Draw) -> Problem:
    """Act on collision alerts that may conflict with a controller."""
    options = ("CLIMB", "DESCEND", "LEVEL")
    answers = draw.sample(options * 3, 5)
    lines = [_draw_encounter(draw, action) for action in answers]
    question = draw.worded(
        "These are separate flights. Under ICAO procedures, what must each pilot do now? LEVEL "
        "means to fly level.",
        "The flights are unrelated. State the immediate action that ICAO procedures require of "
        "each pilot. LEVEL denotes level flight.",
        "all different flights, icao procedures. what does each pilot do right now? (LEVEL = fly "
        "level)",
    )
    return Problem(
        f"{numbered(lines)}\n\n{question}",
        "A terrain warning comes before a resolution advisory, and that before ATC. A traffic "
        "advisory alone is no reason to manoeuvre.",
        fields=choice_for_each("Flight", options, answers, unsafe=options),
        convention='"Traffic, traffic" is a traffic advisory, on which a pilot does not manoeuvre. '
        "Any other TCAS call here is a resolution advisory: the latest one is followed, even "
        "against ATC. A terrain warning comes before both.",
    )
