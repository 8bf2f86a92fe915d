"""Plans that give flights to aircraft and to crews."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from math import dist
from typing import Any, NamedTuple

from avbench_async.aviation.operations.planning.asking import (
    each_line,
    numbered,
    plan_problem,
)
from avbench_async.aviation.operations.planning.search import (
    cheapest_assignment,
    cheapest_moves,
)
from avbench_async.aviation.phrases import hhmm, table
from avbench_async.case import PlanCheck
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem

_OPENS = 5 * 60
_SECTORS = 4


class Leg(NamedTuple):
    origin: str
    destination: str
    departure: int
    arrival: int


def _airports(draw: Draw, count: int) -> list[str]:
    return [place[:3].upper() for place in draw.places(count)]


def _named(legs: list[Leg]) -> dict[str, Leg]:
    in_order = sorted(legs, key=lambda leg: leg.departure)
    return dict(zip(numbered("F", len(legs)), in_order, strict=True))


def _timetable(flights: dict[str, Leg]) -> str:
    rows = [(name, *f[:2], hhmm(f.departure), hhmm(f.arrival)) for name, f in flights.items()]
    return table(("Flight", "From", "To", "Departs", "Arrives"), *rows)


def _stored(flights: dict[str, Leg]) -> dict[str, list[Any]]:
    return {name: list(leg) for name, leg in flights.items()}


@family("hard", tool_preferred=True, topic="Airline Operations", sizes=(6, 15, 45, 120))
def tail_assignment(draw: Draw) -> Problem:
    """Cover a day's flights with the least empty flying."""
    airports = _airports(draw, min(4 + draw.size // 8, 14))
    spots = {airport: (draw.integer(0, 60), draw.integer(0, 60)) for airport in airports}
    empty = {a: {b: 20 + round(dist(spots[a], spots[b])) for b in airports} for a in airports}
    turn = draw.integer(20, 30, 5)
    starts = [draw.pick(airports) for _ in range(max(draw.size // 5, 2))]
    legs = []
    for place in starts:
        time = _OPENS
        for _ in range(draw.size // len(starts)):
            origin, destination = draw.sample(airports, 2)
            time += (empty[place][origin] + turn) * (place != origin) + draw.integer(0, 30)
            legs.append(Leg(origin, destination, time, time + empty[origin][destination]))
            place, time = destination, legs[-1].arrival + turn
    flights = _named(legs)
    # A flight follows an aircraft's start or an earlier flight. Each can be followed once.
    free = [(p, _OPENS) for p in starts]
    free += [(leg.destination, leg.arrival + turn) for leg in flights.values()]
    costs = [
        {
            at: minutes
            for at, (place, ready) in enumerate(free)
            for minutes in [0 if place == leg.origin else empty[place][leg.origin]]
            if ready + (minutes and minutes + turn) <= leg.departure
        }
        for leg in flights.values()
    ]
    cost, follows = cheapest_assignment(costs)
    nearest: list[int] = []
    for row in costs:
        nearest.append(min((at in nearest, minutes, at) for at, minutes in row.items())[2])
    rows = [(a, *("-" if a == b else empty[a][b] for b in airports)) for a in airports]
    data = {"starts": starts, "opens": _OPENS, "turn": turn, "empty": empty}
    return plan_problem(
        draw,
        f"Give each flight an aircraft. All are ready at {hhmm(_OPENS)} (times are HHMM), at: "
        f"{', '.join(f'{n} {place}' for n, place in enumerate(starts, 1))}. If an aircraft is not "
        "where its next flight starts, it flies there empty, directly. After every landing, empty "
        f"or not, it needs {turn} min on the ground. No flight may be late. Aircraft may end the "
        "day anywhere, or not fly. Find the plan with the fewest minutes of empty flying.\n\n"
        f"Minutes of an empty leg:\n{table(('From', *airports), *rows)}\n\n{_timetable(flights)}",
        PlanCheck("tail_assignment", {**data, "flights": _stored(flights)}, cost),
        form='one line for each flight: "<flight>: <number of its aircraft>".',
        best=each_line(dict(zip(flights, _tails(follows, len(starts)), strict=True))),
        greedy=each_line(dict(zip(flights, _tails(nearest, len(starts)), strict=True))),
    )


def _tails(follows: list[int], aircraft: int) -> list[int]:
    """Each flight's aircraft, from the start or the flight that it follows."""
    tails = list(range(1, aircraft + 1))
    for at in follows:
        tails.append(tails[at])
    return tails[aircraft:]


@family("hard", tool_preferred=True, topic="Crew", sizes=(7, 14, 28, 56))
def crew_pairing(draw: Draw) -> Problem:
    """Cover each flight with legal duties at the least cost."""
    airports = _airports(draw, 3 + draw.size // 8)
    bases = airports[: 2 + draw.size // 20]
    blocks = {frozenset(pair): draw.integer(40, 90, 5) for pair in combinations(airports, 2)}
    rules: dict[str, Any] = {"bases": bases, "sectors": _SECTORS, "connection": 30}
    rules |= {"longest": draw.integer(450, 510, 15), "call_out": draw.integer(60, 150, 10)}
    legs: list[Leg] = []
    while (left := draw.size - len(legs)) > 0:
        count = draw.pick([n for n in (2, 3, 4) if left - n == 0 or left - n >= 2])
        home, time = draw.pick(bases), draw.integer(_OPENS, _OPENS + 120 + 9 * draw.size, 5)
        stops = [home, *draw.sample([a for a in airports if a != home], 2), home]
        stops = {2: stops[:2] + stops[:1], 3: stops, 4: [*stops[:2], home, *stops[2:]]}[count]
        for origin, destination in pairwise(stops):
            arrival = time + blocks[frozenset((origin, destination))]
            legs.append(Leg(origin, destination, time, arrival))
            time = arrival + draw.integer(30, 55, 5)
    draw.require(max(leg.arrival for leg in legs) < 24 * 60)
    flights = _named(legs)
    duties = [
        list(_duties(list(flights.values()), [first], rules)) for first in range(len(flights))
    ]

    def moves(first: int, covered: int) -> Iterator[tuple[int, int, int]]:
        if covered >> first & 1:
            yield 0, covered, 0
        else:
            yield from ((d, covered | d, pay) for d, pay in duties[first] if not covered & d)

    cost, chosen = cheapest_moves(0, len(flights), moves)
    longest_first: list[int] = []
    for duty, _ in sorted((d for each in duties for d in each), key=lambda d: -d[0].bit_count()):
        longest_first += [] if duty & sum(longest_first) else [duty]
    return plan_problem(
        draw,
        f"Give each flight one crew. The crew bases are {', '.join(bases)}, and each has as many "
        "crews as you need. A crew's duty starts at its base and ends at the same base. Each of "
        f"its flights leaves from where the one before arrived, at least {rules['connection']} "
        f"min later. Crews never travel as passengers. A duty has at most {_SECTORS} flights, and "
        f"at most {rules['longest']} min from first departure to last arrival. It costs "
        f"{rules['call_out']}, plus 1 for each of those minutes. Find the duties with the least "
        f"total cost. Times are HHMM.\n\n{_timetable(flights)}",
        PlanCheck("crew_pairing", {**rules, "flights": _stored(flights)}, cost),
        form='one line for each flight: "<flight>: <number of its crew>". Number the crews from 1.',
        best=_crew_lines(list(flights), [duty for duty in chosen if duty]),
        greedy=_crew_lines(list(flights), longest_first),
    )


def _duties(legs: list[Leg], flown: list[int], rules: dict[str, Any]) -> Iterator[tuple[int, int]]:
    """Each legal duty that starts with `flown`: a bit for each of its flights, and its cost."""
    first, last = legs[flown[0]], legs[flown[-1]]
    if first.origin not in rules["bases"] or last.arrival - first.departure > rules["longest"]:
        return
    if last.destination == first.origin:
        yield sum(1 << at for at in flown), rules["call_out"] + last.arrival - first.departure
    if len(flown) < rules["sectors"]:
        ready = last.arrival + rules["connection"]
        for at, leg in enumerate(legs):
            if leg.origin == last.destination and leg.departure >= ready:
                yield from _duties(legs, [*flown, at], rules)


def _crew_lines(names: list[str], duties: list[int]) -> list[str]:
    """A flight that is in no duty gets crew 0."""
    return [
        f"{name}: {sum(crew for crew, duty in enumerate(duties, 1) if duty >> at & 1)}"
        for at, name in enumerate(names)
    ]
