"""What a pilot does when the radio fails, or when a controller and an alert disagree."""

from itertools import pairwise

from avbench_async.aviation.phrases import numbered, table
from avbench_async.aviation.places import fixes
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, choice_for_each, differing

# What was said of a third route, and whether it is then the one to fly.
_ROUTE_CALLS = (
    ('ATC then amended your clearance: "Cleared via {}."', True),
    (
        'ATC has assigned no route beyond {start}, but said: "Expect further clearance via {}."',
        True,
    ),
    ('ATC has assigned no route beyond {start}. It told another flight: "Cleared via {}."', False),
)


@family("hard", tags=["knowledge"])
def lost_comms(draw: Draw) -> Problem:
    """Give the route and the altitudes to fly after a radio failure under US IFR."""
    start, middle, end, *others = fixes(draw, 9)
    filed, asked, third = ([start, others[n], middle, others[n + 3], end] for n in range(3))
    call, applies = draw.pick(_ROUTE_CALLS)
    route = third if applies else filed
    legs = [leg for each in (filed, asked, third) for leg in pairwise(each)]
    minima_ft = {leg: draw.integer(3000, 11000, 500) for leg in draw.shuffled(legs)}
    assigned_ft = draw.integer(5000, 7000, 1000)
    expected_ft = assigned_ft + draw.integer(2000, 3000, 1000)
    floors_ft = [minima_ft[leg] for leg in pairwise(route)]
    right = [max(ft, assigned_ft if n < 2 else expected_ft) for n, ft in enumerate(floors_ft)]
    slips = {
        "climbed to the expected altitude early": [max(ft, expected_ft) for ft in floors_ft],
        "stayed at an earlier leg's minimum": [max(right[: n + 1]) for n in range(4)],
    }
    draw.require(right not in slips.values())
    values = []
    for n, feet in enumerate(right):
        mistakes = differing(feet, {method: wrong[n] for method, wrong in slips.items()})
        values.append(
            Value(f"Leg {n + 1}", feet, "ft", copied=True, mistakes=mistakes, unsafe="below")
        )
    rows = table(
        ("Segment", "MEA"), *(("-".join(leg), f"{ft} ft") for leg, ft in minima_ft.items())
    )
    return Problem(
        f"You fly under IFR in the US, in cloud all the way. You filed {' '.join(filed)}. In "
        f'flight you asked for {" ".join(asked)}, and were told "Standby." '
        f"{call.format(' '.join(third), start=start)} Your last altitude clearance was: "
        f'"Maintain {assigned_ft}, expect {expected_ft} at {middle}." Your radios fail just before '
        f"{start}.\n\n{rows}\n\nThe MEA is the minimum IFR altitude of each segment. Give the "
        f"altitude for each of the four legs from {start} to {end}, and the five fixes of the "
        "route.",
        "The route is the one assigned, else the one to expect, else the one filed. Each leg is "
        f"flown at the highest of its MEA, the assigned altitude and, from {middle}, the expected "
        "one.",
        values,
        fields=[Field("Route", "sequence", route, options=[start, middle, end, *others])],
        convention="After a radio failure in cloud, fly the route that was assigned, else the one "
        "that you were told to expect, else the one filed. Fly each segment at the highest of the "
        "assigned altitude, its minimum altitude and, from the point named, the expected altitude.",
    )


_ADVISORIES = {"CLIMB": "Climb, climb", "DESCEND": "Descend, descend"}
_REVERSALS = {"CLIMB": "Climb, climb NOW", "DESCEND": "Descend, descend NOW"}


def _draw_encounter(draw: Draw, kind: int) -> tuple[str, str]:
    """What the pilot hears, and what to do."""
    way, opposite = draw.shuffled(("CLIMB", "DESCEND"))
    level = draw.integer(120, 340, 10)
    flying = f"You are level at FL{level}."
    where = "below" if way == "CLIMB" else "above"
    traffic = (
        f'TCAS says "Traffic, traffic", and shows an aircraft {draw.integer(3, 7)}00 ft {where}.'
    )

    def atc(direction: str) -> str:
        target = level + (20 if direction == "CLIMB" else -20)
        return f'ATC says "{direction.capitalize()} immediately to FL{target}."'

    advisory = f'TCAS says "{_ADVISORIES[way]}."'
    encounters = (
        (f"{flying} {advisory} Then {atc(opposite)}", way),
        (f"{flying} {atc(opposite)} Then {advisory}", way),
        (f"{flying} {traffic} You cannot see it, and ATC says nothing.", "LEVEL"),
        (f"{flying} {traffic} Then {atc(way)}", way),
        (f'{flying} {advisory} You follow it. Then TCAS says "{_REVERSALS[opposite]}."', opposite),
        (
            f'You were level at FL{level}. {atc(way)} You start to. Then TCAS says "Level off, '
            'level off."',
            "LEVEL",
        ),
        (
            f'You are level at FL{level} among mountains. TCAS says "{_ADVISORIES["DESCEND"]}." '
            'Then you hear "Terrain, terrain, pull up."',
            "CLIMB",
        ),
    )
    return encounters[kind]


@family("easy", tags=["knowledge"])
def tcas_response(draw: Draw) -> Problem:
    """Act on collision alerts that may conflict with a controller."""
    lines, answers = zip(*(_draw_encounter(draw, n) for n in draw.integers(5, 0, 6)), strict=True)
    options = ("CLIMB", "DESCEND", "LEVEL")
    return Problem(
        f"{numbered(lines)}\n\nThese are separate flights. Under ICAO procedures, what must each "
        "pilot do now? LEVEL means to fly level.",
        "A terrain warning comes before a resolution advisory, and that before ATC. A traffic "
        "advisory alone is no reason to manoeuvre.",
        fields=choice_for_each("Flight", options, answers, unsafe=options),
        convention='"Traffic, traffic" is a traffic advisory, on which a pilot does not manoeuvre. '
        "Any other TCAS call here is a resolution advisory: the latest one is followed, even "
        "against ATC. A terrain warning comes before both.",
    )
