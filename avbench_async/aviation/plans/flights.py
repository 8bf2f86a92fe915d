"""The rules and costs of plans for how flights are flown. Times are minutes after midnight."""

from itertools import pairwise

from avbench_async.scoring.extract.plan import WrittenPlan, require_whole
from avbench_async.scoring.kinds.plan import Data, require


def landing_sequence(data: Data, plan: WrittenPlan) -> int:
    """`aircraft` is a list of [name, wake class, earliest second, cost of a second's delay]."""
    aircraft = {name: (place, *rest) for place, (name, *rest) in enumerate(data["aircraft"])}
    order = plan.names("Order", aircraft)
    require_whole(len(order) == len(aircraft), "not every aircraft lands")
    cost, time, leader = 0, 0, None
    for place, name in enumerate(order):
        listed, wake, earliest, rate = aircraft[name]
        moved = abs(place - listed)
        require(moved <= data["shift"], f"{name} moves {moved} places")
        time = max(earliest, time + data["gaps"][leader + wake]) if leader else earliest
        cost, leader = cost + rate * (time - earliest), wake
    return cost


def airway_route(data: Data, plan: WrittenPlan) -> int:
    """`segments[a][b]` is [minutes, charge]. `closed[fix]` is [first minute, last minute]."""
    segments = data["segments"]
    route = plan.names("Route", {*segments, data["end"]}, joiner="DCT")
    ends = [data["start"], data["end"]]
    require_whole(route[:1] + route[-1:] == ends, "the route has the wrong ends")
    cost, time = 0, data["departure"]
    for here, there in pairwise(route):
        require(there in segments.get(here, ()), f"no airway leads from {here} to {there}")
        minutes, charge = segments[here][there]
        cost, time = cost + charge, time + minutes
        if closed := data["closed"].get(there):
            require(not closed[0] <= time <= closed[1], f"{there} is closed when it is reached")
    require(time <= data["latest"], f"the flight arrives {time - data['latest']} minutes late")
    return cost


def fuel_tankering(data: Data, plan: WrittenPlan) -> int:
    """`legs` is a list of [price of 100 kg, fee, basic burn, most at landing], in kg."""
    cost, fuel = 0, data["reserve"]
    for number, (price, fee, burn, most_at_landing) in enumerate(data["legs"], 1):
        bought = plan.number(f"Leg {number}")
        require_whole(bought % 100 == 0, f"leg {number}: fuel is sold in steps of 100 kg")
        fuel += bought
        require(fuel <= data["tanks"], f"leg {number}: the tanks overflow")
        fuel -= burn + 100 * (fuel // data["carriage"])
        require(fuel >= data["reserve"], f"leg {number} lands with less than the reserve")
        require(fuel <= most_at_landing, f"leg {number} lands too heavy")
        cost += price * bought // 100 + (fee if bought else 0)
    return cost


def hold_loading(data: Data, plan: WrittenPlan) -> int:
    """`items[name]` is [mass, volume, revenue]. The cost is the revenue left behind."""
    items = data["items"]
    holds = {hold: plan.names(hold, items) for hold in ("Forward", "Aft")}
    loaded = [name for names in holds.values() for name in names]
    require_whole(len(set(loaded)) == len(loaded), "a shipment is in both holds")
    mass = {hold: sum(items[name][0] for name in names) for hold, names in holds.items()}
    for hold, limit in data["limits"].items():
        require(mass[hold] <= limit, f"the {hold.lower()} hold is overloaded")
    require(sum(items[name][1] for name in loaded) <= data["volume"], "the volume is too great")
    require(data["trim"][0] <= mass["Aft"] - mass["Forward"] <= data["trim"][1], "out of trim")
    return sum(revenue for name, (_, _, revenue) in items.items() if name not in loaded)


def level_assignment(data: Data, plan: WrittenPlan) -> int:
    """`flights[name]` is [legal levels, requested level, cost of 1,000 ft from it]."""
    levels = {name: _flight_level(plan.number(name)) for name in data["flights"]}
    cost = 0
    for name, (legal, requested, rate) in data["flights"].items():
        require(levels[name] in legal, f"{name} may not fly at FL{levels[name]}")
        cost += rate * abs(levels[name] - requested) // 10
    for one, other in data["conflicts"]:
        require(levels[one] != levels[other], f"{one} and {other} meet at one level")
    return cost


def _flight_level(number: int) -> int:
    """A level may be written in feet: 35,000 is FL350."""
    return number // 100 if number >= 1000 and number % 100 == 0 else number
