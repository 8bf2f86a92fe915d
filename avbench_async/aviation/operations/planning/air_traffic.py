"""Plans for the order of landing, for flight levels and for departure slots."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from avbench_async.aviation.operations.planning.asking import (
    each_line,
    listed,
    numbered,
    plan_problem,
)
from avbench_async.aviation.operations.planning.search import (
    cheapest_assignment,
    cheapest_moves,
    unwound,
)
from avbench_async.aviation.phrases import hhmm, table
from avbench_async.case import PlanCheck
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem

_GAPS_S = {"H": (90, 120, 150), "M": (70, 80, 120), "L": (70, 70, 80)}
_SHIFT = 3
_CONFLICT_REACH = 5  # a flight conflicts only with this many before it, which bounds the search


@family("hard", tool_preferred=True, topic="Air Traffic", sizes=(5, 10, 24, 60))
def landing_sequence(draw: Draw) -> Problem:
    """Order arrivals for the least weighted delay."""
    gaps = {
        leader + follower: gap + draw.integer(0, 15, 5)
        for leader, row in _GAPS_S.items()
        for follower, gap in zip("HML", row, strict=True)
    }
    times = accumulate(draw.integer(10, 130, 5) for _ in range(draw.size))
    aircraft = [
        [name, draw.pick("HML"), time, draw.integer(2, 9)]
        for name, time in zip(numbered("A", draw.size), times, strict=True)
    ]
    cost, order = _best_sequence(aircraft, gaps)
    rows = [(leader, *(gaps[leader + follower] for follower in "HML")) for leader in "HML"]
    return plan_problem(
        draw,
        f"Sequence these arrivals on the one runway at {draw.places(1)[0]}. Each lands as soon as "
        "it can: not before its earliest time, and not within the gap below behind the aircraft "
        f"directly ahead. No aircraft may move more than {_SHIFT} places from its place in the "
        "list. Its delay is its landing time minus its earliest time. Find the order with the "
        "least total cost of delay.\n\nGaps in seconds, by wake class:\n"
        f"{table(('Leader', 'H follows', 'M follows', 'L follows'), *rows)}\n\n"
        + table(("Aircraft", "Class", "Earliest (s)", "Cost per second of delay"), *aircraft),
        PlanCheck("landing_sequence", {"aircraft": aircraft, "gaps": gaps, "shift": _SHIFT}, cost),
        form='"Order: <all the aircraft, separated by commas>".',
        best=[listed("Order", order)],
        greedy=[listed("Order", numbered("A", draw.size))],
    )


def _best_sequence(aircraft: list[list[Any]], gaps: dict[str, int]) -> tuple[int, list[str]]:
    """A state is who has landed and the last one's class. It keeps each (time, cost) not beaten."""
    layer: dict[tuple[int, str], list[tuple[int, int, Any]]] = {(0, ""): [(0, 0, None)]}
    for place in range(len(aircraft)):
        following: dict[tuple[int, str], list[tuple[int, int, Any]]] = {}
        for (landed, leader), labels in layer.items():
            window = range(max(place - _SHIFT, 0), min(place + _SHIFT + 1, len(aircraft)))
            waiting = [at for at in window if not landed >> at & 1]
            for at in waiting[:1] if waiting[0] == place - _SHIFT else waiting:
                name, wake, earliest, rate = aircraft[at]
                gap = gaps.get(leader + wake, 0)
                found = following.setdefault((landed | 1 << at, wake), [])
                for time, cost, trail in labels:
                    lands = max(earliest, time + gap)
                    found.append((lands, cost + rate * (lands - earliest), (name, trail)))
        layer = {state: _unbeaten(labels) for state, labels in following.items()}
    _, cost, trail = min((labels[-1] for labels in layer.values()), key=lambda label: label[1])
    return cost, unwound(trail)


def _unbeaten(labels: list[tuple[int, int, Any]]) -> list[tuple[int, int, Any]]:
    """Each (time, cost, trail) that no other beats in both time and cost."""
    kept: list[tuple[int, int, Any]] = []
    for label in sorted(labels, key=lambda label: label[:2]):
        if not kept or label[1] < kept[-1][1]:
            kept.append(label)
    return kept


@family("hard", tool_preferred=True, topic="Air Traffic", sizes=(6, 14, 36, 90), tags=["knowledge"])
def level_assignment(draw: Draw) -> Problem:
    """Give crossing flights levels that suit their tracks, nearest their requests."""
    names = numbered("F", draw.size)
    mixed = draw.shuffled(names)
    flights: dict[str, list[Any]] = {}
    tracks: dict[str, int] = {}
    pairs, cost = [], 0
    levels: dict[str, int] = {}
    for west, group in enumerate((mixed[::2], mixed[1::2])):
        legal = list(range(310 + 10 * west, 390, 20))
        for name in group:
            tracks[name] = draw.integer(10, 170, 5) + 180 * west
            flights[name] = [legal, draw.pick((330, 340, 350, 350, 360)), draw.integer(2, 9)]
        earlier = [
            [back for back in range(1, min(at, _CONFLICT_REACH) + 1) if draw.chance(0.6)]
            for at in range(len(group))
        ]
        part, chosen = _best_levels([flights[name] for name in group], earlier)
        cost += part
        levels.update(zip(group, chosen, strict=True))
        pairs += [
            (group[at], group[at - back]) for at, backs in enumerate(earlier) for back in backs
        ]
    pairs += zip(mixed[::2], draw.shuffled(mixed[1::2]), strict=False)
    later: dict[str, list[str]] = {name: [] for name in names}
    for pair in pairs:
        later[min(pair, key=names.index)].append(max(pair, key=names.index))
    rows = [
        (n, f"{tracks[n]:03d}", *flights[n][1:], " ".join(sorted(later[n], key=names.index)) or "-")
        for n in names
    ]
    heading = ("Flight", "Magnetic track", "Requested FL", "Cost", "Crosses")
    return plan_problem(
        draw,
        "Give each IFR flight one level from FL310 to FL380, in RVSM airspace. It must be right "
        "for the flight's track under the ICAO table of cruising levels, even if the request is "
        "not. Two flights that cross need different levels; each crossing is listed once. A "
        "flight's cost is charged for each 1,000 ft between its level and its request. Find the "
        f"levels with the least total cost.\n\n{table(heading, *rows)}",
        PlanCheck("level_assignment", {"flights": flights, "conflicts": [*map(list, pairs)]}, cost),
        form='one line for each flight: "<flight>: FL<level>".',
        best=[f"{name}: FL{levels[name]}" for name in names],
        greedy=each_line(_first_come_levels(names, flights, pairs)),
        convention="Tracks from 000 to 179 use odd levels (FL310, FL330 and so on). Tracks from "
        "180 to 359 use even levels (FL320, FL340 and so on).",
    )


def _best_levels(flights: list[list[Any]], earlier: list[list[int]]) -> tuple[int, list[int]]:
    """A state is the latest flights' levels, with 0 for one that no later flight crosses."""
    last_needed = {at - back: at for at, backs in enumerate(earlier) for back in backs}
    masks = [
        [last_needed.get(at - back, 0) > at for back in range(_CONFLICT_REACH)]
        for at in range(len(flights))
    ]

    def moves(at: int, recent: tuple[int, ...]) -> Iterator[tuple[int, tuple[int, ...], int]]:
        legal, requested, rate = flights[at]
        taken = [recent[back - 1] for back in earlier[at]]
        kept = [level * needed for level, needed in zip(recent, masks[at][1:], strict=False)]
        for level in legal:
            if level not in taken:
                yield level, (level * masks[at][0], *kept), rate * abs(level - requested) // 10

    return cheapest_moves((0,) * _CONFLICT_REACH, len(flights), moves)


def _first_come_levels(
    names: list[str], flights: dict[str, list[Any]], pairs: list[tuple[str, str]]
) -> dict[str, int]:
    levels: dict[str, int] = {}
    for name in names:
        legal, requested, _ = flights[name]
        taken = {levels.get(other) for pair in pairs if name in pair for other in pair}
        levels[name] = min((level in taken, abs(level - requested), level) for level in legal)[2]
    return levels


@family("hard", tool_preferred=True, topic="Airline Operations", sizes=(5, 12, 36, 100))
def slot_swaps(draw: Draw) -> Problem:
    """Share an airline's delayed slots among its flights."""
    start = draw.integer(300, 420, 5)
    slots = list(accumulate((draw.integer(3, 11) for _ in range(draw.size - 1)), initial=start))
    readies = sorted(slot - draw.integer(5, 150) for slot in slots)
    flights = {
        name: [ready, draw.integer(5, 30), ready + draw.integer(20, 90), draw.integer(200, 990, 10)]
        for name, ready in zip(numbered("F", draw.size), readies, strict=True)
    }
    cost, chosen = cheapest_assignment(
        [
            {
                slot: rate * (slot - ready) + penalty * (slot > until)
                for slot in slots
                if slot >= ready
            }
            for ready, rate, until, penalty in flights.values()
        ]
    )
    rows = [(name, hhmm(f[0]), f[1], hhmm(f[2]), f[3]) for name, f in flights.items()]
    heading = ("Flight", "Ready", "Cost per minute", "Connections until", "Penalty")
    (airport,) = draw.places(1)
    task = draw.worded(
        f"Fog has delayed departures from {airport}. Give each flight one of the "
        "airline's slots, not before it is ready. A slot takes one flight. A flight costs its "
        "rate for each minute from ready to its slot. If its slot is later than its time for "
        "connections, it also costs its penalty, once. Find the least total cost. Times are HHMM.",
        f"Departures from {airport} are delayed by fog. Allocate one of the airline's slots to "
        "each flight, no earlier than its ready time and with one flight to a slot. Each flight "
        "incurs its rate for every minute from ready time to slot, and its penalty once if the "
        "slot is later than its time for connections. Minimise the total cost. Times are HHMM.",
        f"fog at {airport}, need to share out our slots. one flight per slot, every flight gets "
        "one, not before its ready. each costs its rate per minute from ready to slot, plus its "
        "penalty (once) if the slot is after its connections time. cheapest overall pls, times "
        "HHMM",
    )
    return plan_problem(
        draw,
        f"{task}\n\nSlots: {' '.join(map(hhmm, slots))}\n\n{table(heading, *rows)}",
        PlanCheck("slot_swaps", {"flights": flights, "slots": slots}, cost),
        form='one line for each flight: "<flight>: <slot as HHMM>".',
        best=each_line(dict(zip(flights, map(hhmm, chosen), strict=True))),
        greedy=each_line(dict(zip(flights, map(hhmm, slots), strict=True))),
    )
