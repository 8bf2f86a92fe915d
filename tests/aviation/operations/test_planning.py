"""Each planning family, solved from its text by another method than the generator's."""

from functools import cache
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp

from avbench_async.aviation import catalogue
from avbench_async.aviation.operations.planning import (
    air_traffic,
    airline,
    dispatch,
    maintenance,
)
from avbench_async.aviation.plans import PLAN_RULES
from avbench_async.scoring.kinds.plan import plan_cost
from tests.aviation.solving import Reply, drawn, find, find_all, solves

DIALS = [each for topic in catalogue("operations").values() for each in topic if each.sizes]


def minutes(hhmm):
    return 60 * (hhmm // 100) + hhmm % 100


def lines(pairs):
    return Reply("\n".join(f"{label}: {value}" for label, value in pairs))


def cheapest(costs, rules):
    """The keys of `costs` to choose. A rule is (coefficients by key, least sum, greatest sum)."""
    keys = list(costs)
    matrix = [[row.get(key, 0) for key in keys] for row, _, _ in rules]
    limits = LinearConstraint(matrix, [rule[1] for rule in rules], [rule[2] for rule in rules])
    found = milp(
        [costs[key] for key in keys],
        constraints=limits,
        integrality=np.ones(len(keys)),
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return [key for key, chosen in zip(keys, found.x, strict=True) if chosen > 0.5]


def count(keys, least, most):
    return dict.fromkeys(keys, 1), least, most


def timetable(text):
    rows = find_all(text, r"^(F\d+) \| (\w+) \| (\w+) \| # \| #$")
    return [(*row[:3], minutes(row[3]), minutes(row[4])) for row in rows]


@pytest.mark.parametrize("family", DIALS, ids=lambda family: family.name)
def test_at_every_size_the_stored_cost_is_that_of_the_reference(family):
    for _, case in drawn(family, len(family.sizes)):
        plan = case.checks.plan
        assert plan_cost(plan, case.reference, PLAN_RULES) == plan.cost


@solves(air_traffic.landing_sequence, variants=2)
def test_landing_sequence(text):
    gaps = {row[0]: row[1:] for row in find_all(text, r"^([HML]) \| # \| # \| #")}
    aircraft = find_all(text, r"^(A\d+) \| (\w) \| # \| #")
    shift = find(text, "more than # places")

    @cache
    def best(left, leader, time):
        place, plans = len(aircraft) - len(left), [(np.inf if left else 0, ())]
        for at in (at for at in left if abs(at - place) <= shift and min(left) >= place - shift):
            name, wake, earliest, rate = aircraft[at]
            lands = max(earliest, time + gaps[leader]["HML".index(wake)] if leader else 0)
            cost, rest = best(left - {at}, wake, lands)
            plans.append((cost + rate * (lands - earliest), (name, *rest)))
        return min(plans)

    return lines([("Order", ", ".join(best(frozenset(range(len(aircraft))), None, 0)[1]))])


@solves(air_traffic.level_assignment, variants=3)
def test_level_assignment(text):
    costs, rules = {}, []
    for name, track, wanted, rate, crosses in find_all(text, r"^(F\d+) \| # \| # \| # \| (.+)"):
        levels = (310, 330, 350, 370) if track < 180 else (320, 340, 360, 380)
        costs |= {(name, level): rate * abs(level - wanted) for level in levels}
        rules.append(count(product([name], levels), 1, 1))
        rules += [count([(name, fl), (o, fl)], 0, 1) for o in crosses.split() for fl in levels]
    return lines(cheapest(costs, rules))


@solves(air_traffic.slot_swaps, variants=4)
def test_slot_swaps(text):
    slots = find(text, "Slots: (.+)").split()
    times = np.array([minutes(int(slot)) for slot in slots])
    flights = find_all(text, r"^(F\d+) \| # \| # \| # \| #")
    costs = [
        np.where(times < minutes(ready), np.inf, rate * times + fine * (times > minutes(until)))
        for _, ready, rate, until, fine in flights
    ]
    chosen = linear_sum_assignment(costs)[1]
    return lines((flight[0], slots[at]) for flight, at in zip(flights, chosen, strict=True))


@solves(dispatch.airway_route, variants=2)
def test_airway_route(text):
    start, leaves, end, latest = find(text, r"leaves (\w+) at exactly # and must reach (\w+) by #")
    closed = {fix: (minutes(a), minutes(b)) for fix, a, b in find_all(text, r"(\w+) CLSD #-#")}
    ways = {fix: find_all(rest, r"(\w+) #/#") for fix, rest in find_all(text, r"^(\w{3}): (.+)")}

    def routes(route, time, cost):
        if route[-1] == end and time <= minutes(latest):
            yield cost, route
        for fix, takes, charge in ways.get(route[-1], ()):
            if fix not in closed or not closed[fix][0] <= time + takes <= closed[fix][1]:
                yield from routes([*route, fix], time + takes, cost + charge)

    return lines([("Route", ", ".join(min(routes([start], minutes(leaves), 0))[1]))])


@solves(dispatch.fuel_tankering, variants=2)
def test_fuel_tankering(text):
    first, tanks = find(text, "starts with # kg of fuel, and its tanks hold #")
    step, reserve = find(text, "each full # kg"), find(text, "at least # kg")
    legs = find_all(text, r"^\d+ \| # \| # \| # \| #")

    @cache
    def best(leg, fuel):
        if leg == len(legs):
            return 0, ()
        price, fee, burn, most = legs[leg]
        plans = [(np.inf, ())]
        for bought in range(0, tanks - fuel + 1, 100):
            left = fuel + bought - burn - (fuel + bought) // step * 100
            if reserve <= left <= most:
                cost, rest = best(leg + 1, left)
                plans.append((cost + bought / 100 * price + fee * bool(bought), (bought, *rest)))
        return min(plans)

    return lines((f"Leg {n}", kg) for n, kg in enumerate(best(0, first)[1], 1))


@solves(dispatch.hold_loading, variants=2)
def test_hold_loading(text):
    items = {name: rest for name, *rest in find_all(text, r"^(S\d+) \| # \| # \| #")}
    forward, aft = find(text, "takes # kg and the aft hold #")
    keys = list(product(items, ("Forward", "Aft")))
    rules = [count([(name, "Forward"), (name, "Aft")], 0, 1) for name in items]
    rules += [
        ({(n, "Forward"): items[n][0] for n in items}, 0, forward),
        ({(n, "Aft"): items[n][0] for n in items}, 0, aft),
        ({key: items[key[0]][1] for key in keys}, 0, find(text, "together take #")),
        ({(n, h): items[n][0] * (1 if h == "Aft" else -1) for n, h in keys}, *find(text, "# to #")),
    ]
    load = cheapest({key: -items[key[0]][2] for key in keys}, rules)
    return lines(
        (hold, ", ".join(n for n, h in load if h == hold) or "NONE") for hold in ("Forward", "Aft")
    )


@solves(airline.tail_assignment, variants=4)
def test_tail_assignment(text):
    airports = find(text, r"^From \| (.+)").split(" | ")
    empty = {a: row.split(" | ") for a, row in find_all(text, r"^([A-Z]{3}) \| (.+)")}
    turn, flights = find(text, "needs # min"), timetable(text)
    starts = find_all(find(text, r", at: (.+?)\."), r"# (\w+)")
    free = [(place, minutes(find(text, "ready at #"))) for _, place in starts]
    free += [(to, arrives + turn) for _, _, to, _, arrives in flights]
    costs = np.full((len(flights), len(free)), np.inf)
    for (row, flight), (column, (place, ready)) in product(enumerate(flights), enumerate(free)):
        ferry = 0 if place == flight[1] else int(empty[place][airports.index(flight[1])])
        if ready + ferry + turn * bool(ferry) <= flight[3]:
            costs[row, column] = ferry
    tails = [number for number, _ in starts]
    for column in linear_sum_assignment(costs)[1]:
        tails.append(tails[column])
    return lines(zip((flight[0] for flight in flights), tails[len(starts) :], strict=True))


@solves(airline.crew_pairing, variants=3)
def test_crew_pairing(text):
    bases, flights = find(text, "bases are (.+), and each").split(", "), timetable(text)
    most, longest = find(text, "at most # flights, and at most # min")
    gap, call_out = find(text, "at least # min"), find(text, "It costs #")
    costs = {
        duty: call_out + duty[-1][4] - duty[0][3]
        for length in range(2, most + 1)
        for duty in combinations(flights, length)
        if duty[0][1] == duty[-1][2] in bases
        and duty[-1][4] - duty[0][3] <= longest
        and all(a[2] == b[1] and a[4] + gap <= b[3] for a, b in pairwise(duty))
    }
    duties = cheapest(costs, [count((d for d in costs if f in d), 1, 1) for f in flights])
    return lines((flight[0], crew) for crew, duty in enumerate(duties, 1) for flight in duty)


@solves(maintenance.hangar_schedule, variants=2)
def test_hangar_schedule(text):
    staff = find(text, "# mechanics, # electricians, # inspectors")
    tasks = {n: rest for n, *rest in find_all(text, r"^(T\d+) \| # \| # \| # \| # \| (.+) \| (.+)")}
    # No schedule is shorter than the mechanics' work shared evenly.
    end = -(-sum(task[0] * task[1] for task in tasks.values()) // staff[0])

    def search(starts, hour):
        """Start tasks in order of time, with no mechanic idle."""
        running = [tasks[n] for n, start in starts.items() if start + tasks[n][0] > hour]
        free = [staff[at] - sum(task[at + 1] for task in running) for at in range(3)]
        if min(free) < 0 or {"ON", "OFF"} <= {task[5] for task in running}:
            return None
        if len(starts) == len(tasks):
            return starts
        if not free[0]:
            return search(starts, hour + 1)
        for name, task in tasks.items():
            waits = task[4] != "-" and starts.get(task[4], end) + tasks[task[4]][0] > hour
            fits = name not in starts and not waits and hour + task[0] <= end
            if fits and (found := search({**starts, name: hour}, hour)):
                return found
        return None

    return lines(search({}, 0).items())


@solves(maintenance.fewest_repairs, variants=3)
def test_fewest_repairs(text):
    rows = find_all(text, r"^(D\d+) \| # \| (.+)")
    rules = [
        count([name, *proviso.split(" or ")], 1, 3)
        for name, _, provisos in rows
        for proviso in provisos.split("; ")
        if proviso != "-"
    ]
    return lines([("Repair", ", ".join(cheapest({row[0]: row[1] for row in rows}, rules)))])
