"""Plans for a route, for buying fuel and for loading freight."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from avbench_async.aviation.operations.planning.asking import (
    listed,
    numbered,
    plan_problem,
)
from avbench_async.aviation.operations.planning.search import cheapest_moves
from avbench_async.aviation.phrases import hhmm, table
from avbench_async.case import PlanCheck
from avbench_async.families.draw import Draw, Rejected
from avbench_async.families.family import family
from avbench_async.families.problem import Problem

_FIXES = ["".join(name) for name in product("BDGKLMPRSTV", "AEIOU", "BKLMNRS")]
Segments = dict[str, dict[str, list[int]]]


@family("hard", tool_preferred=True, topic="Dispatch", sizes=(10, 22, 58, 152))
def airway_route(draw: Draw) -> Problem:
    """Find the cheapest route that is on time and avoids timed closures."""
    start, end, *fixes = draw.sample(_FIXES, draw.size)
    width = round(len(fixes) ** 0.36)
    layers = [[start], *(fixes[at : at + width] for at in range(0, len(fixes), width)), [end]]
    segments: Segments = {}
    departure = draw.integer(360, 720, 5)
    closed = {}
    for depth, layer in enumerate(layers[:-1]):
        for fix in layer:
            segments[fix] = {}
            for there in draw.sample(layers[depth + 1], 3 if depth else width):
                minutes = draw.integer(4, 16)
                segments[fix][there] = [minutes, 75 - 4 * minutes + draw.integer(0, 12)]
            if depth and draw.chance(0.3):
                opens = departure + 10 * depth + draw.integer(-8, 4)
                closed[fix] = [opens, opens + draw.integer(4, 10)]
    latest = departure + 10 * (len(layers) - 1) + draw.integer(-2, 2)
    data = {"start": start, "end": end, "departure": departure, "latest": latest}
    cost, route = _best_route(segments, closed, (start, departure), latest, len(layers) - 1)
    _, heedless = _best_route(segments, {}, (start, departure), latest, len(layers) - 1)
    airways = [
        f"{fix}: {', '.join(f'{there} {m}/{charge}' for there, (m, charge) in ways.items())}"
        for fix, ways in segments.items()
    ]
    notices = [f"{fix} CLSD {hhmm(a)}-{hhmm(b)}" for fix, (a, b) in sorted(closed.items())]
    return plan_problem(
        draw,
        f"A flight leaves {start} at exactly {hhmm(departure)} and must reach {end} by "
        f"{hhmm(latest)} (times are HHMM). It cannot hold or change speed. It may not reach a fix "
        "while the fix is closed, first and last minute included. Find the route with the least "
        "total charge.\n\nOne-way airways from each fix, as: next fix minutes/charge\n"
        + "\n".join([*airways, "", "Notices:", *notices]),
        PlanCheck("airway_route", {**data, "segments": segments, "closed": closed}, cost),
        form='"Route: <every fix from first to last, separated by commas>".',
        best=[listed("Route", [start, *route])],
        greedy=[listed("Route", [start, *heedless])],
    )


def _best_route(
    segments: Segments, closed: dict[str, list[int]], start: tuple[str, int], latest: int, legs: int
) -> tuple[int, list[str]]:
    quickest: dict[str, int] = {}  # the fewest minutes from each fix to the end
    for fix, ways in reversed(segments.items()):
        quickest[fix] = min(minutes + quickest.get(to, 0) for to, (minutes, _) in ways.items())

    def moves(_: int, state: tuple[str, int]) -> Iterator[tuple[str, tuple[str, int], int]]:
        for there, (minutes, charge) in segments[state[0]].items():
            time = state[1] + minutes
            first, last = closed.get(there, (0, 0))
            if time + quickest.get(there, 0) <= latest and not first <= time <= last:
                yield there, (there, time), charge

    return cheapest_moves(start, legs, moves)


@family("hard", tool_preferred=True, topic="Dispatch", sizes=(3, 8, 24, 70))
def fuel_tankering(draw: Draw) -> Problem:
    """Buy fuel along a rotation at the least cost."""
    tanks, reserve = draw.integer(6500, 7500, 100), draw.integer(900, 1300, 100)
    carriage = draw.integer(1700, 2300, 100)
    legs = [
        [
            draw.integer(70, 99),
            draw.integer(0, 300, 10),
            draw.integer(700, 2200, 100),
            draw.integer(3000, 5500, 100),
        ]
        for _ in range(draw.size)
    ]

    def moves(leg: int, fuel: int) -> Iterator[tuple[int, int, int]]:
        price, fee, burn, most = legs[leg]
        for takeoff in range(max(fuel, reserve + burn), min(tanks, most + burn + 400) + 1, 100):
            if reserve <= (left := takeoff - burn - 100 * (takeoff // carriage)) <= most:
                yield takeoff - fuel, left, (takeoff - fuel) // 100 * price + fee * (takeoff > fuel)

    cost, uplifts = cheapest_moves(reserve, len(legs), moves)
    least = [next(moves(leg, reserve))[0] for leg in range(len(legs))]
    heading = ("Leg", "Price of 100 kg", "Fee", "Basic burn (kg)", "Most fuel at landing (kg)")
    data = {"legs": legs, "tanks": tanks, "reserve": reserve, "carriage": carriage}
    return plan_problem(
        draw,
        f"An aircraft flies these legs in order. It starts with {reserve} kg of fuel, and its "
        f"tanks hold {tanks} kg. Before each leg you may buy fuel in steps of 100 kg at that "
        "leg's price, and if you buy any you also pay its fee. A leg burns its basic burn, plus "
        f"100 kg for each full {carriage} kg on board at takeoff. Each leg must land with at "
        f"least {reserve} kg, and no more than its limit. Fuel left at the end has no value. Find "
        "the purchases with the least total cost.\n\n"
        + table(heading, *([number, *leg] for number, leg in enumerate(legs, 1))),
        PlanCheck("fuel_tankering", data, cost),
        form='one line for each leg: "Leg <number>: <fuel bought before it, or 0> kg".',
        best=[f"Leg {number}: {kg} kg" for number, kg in enumerate(uplifts, 1)],
        greedy=[f"Leg {number}: {kg} kg" for number, kg in enumerate(least, 1)],
    )


@family("hard", tool_preferred=True, topic="Loading", sizes=(5, 10, 24, 60))
def hold_loading(draw: Draw) -> Problem:
    """Load freight for the most revenue within mass, volume and trim."""
    items = {}
    for name in numbered("S", draw.size):
        mass, volume = draw.integer(3, 14), draw.integer(1, 9)
        items[name] = [100 * mass, volume, 40 * mass + 45 * volume + draw.integer(0, 60)]
    share = min(2 * draw.size + 4, 52)
    limits = {hold: 100 * (share + draw.integer(-3, 3)) for hold in ("Forward", "Aft")}
    volume = share + draw.integer(0, 8)
    low = draw.integer(100, 400, 100)
    data: dict[str, Any] = {"items": items, "limits": limits, "volume": volume}
    data["trim"] = [low, low + 200]
    cost, holds = _best_load(data)
    _, untrimmed = _best_load({**data, "trim": [-9999, 9999]}) if draw.size < 20 else (0, [[], []])
    return plan_problem(
        draw,
        f"Choose shipments for a flight to {draw.places(1)[0]}, and a hold for each. None can be "
        f"split. The forward hold takes {limits['Forward']} kg and the aft hold {limits['Aft']} "
        f"kg. Both together take {volume} m³. For trim, the aft load must be {low} to "
        f"{low + 200} kg heavier than the forward load. Find the load that leaves the least "
        "revenue behind.\n\n"
        + table(
            ("Shipment", "Mass (kg)", "Volume (m³)", "Revenue"),
            *([name, *item] for name, item in items.items()),
        ),
        PlanCheck("hold_loading", data, cost),
        form="these lines:\nForward: <shipments separated by commas, or NONE>\n"
        "Aft: <shipments separated by commas, or NONE>",
        best=[*map(listed, limits, holds)],
        greedy=[*map(listed, limits, untrimmed)],
    )


def _best_load(data: dict[str, Any]) -> tuple[int, list[list[str]]]:
    """`best[forward, aft, volume]` is the most revenue with exactly those masses, in 100 kg."""
    import numpy as np  # slow to import, and most commands do not need it

    items = [(name, mass // 100, *rest) for name, (mass, *rest) in data["items"].items()]
    shape = (*(limit // 100 + 1 for limit in data["limits"].values()), data["volume"] + 1)
    best = np.full(shape, np.iinfo(np.int16).min, np.int16)
    best[0, 0] = 0
    history = []
    for _, mass, volume, revenue in items:
        history.append(before := best)
        best = before.copy()
        gain = before[:, :, :-volume] + revenue
        np.maximum(best[mass:, :, volume:], gain[:-mass], out=best[mass:, :, volume:])
        np.maximum(best[:, mass:, volume:], gain[:, :-mass], out=best[:, mass:, volume:])
    low, high = data["trim"]
    most, forward, aft = max(
        (int(best[f, a, -1]), f, a)
        for f, a in product(range(shape[0]), range(shape[1]))
        if low <= 100 * (a - f) <= high
    )
    if most <= 0:
        raise Rejected
    holds: list[list[str]] = [[], []]
    left, room = most, data["volume"]
    for (name, mass, volume, revenue), before in zip(items[::-1], history[::-1], strict=True):
        if before[forward, aft, room] == left:
            continue
        left, room = left - revenue, room - volume
        in_front = forward >= mass and before[forward - mass, aft, room] == left
        forward, aft = (forward - mass, aft) if in_front else (forward, aft - mass)
        holds[0 if in_front else 1].insert(0, name)
    return sum(item[3] for item in items) - most, holds
