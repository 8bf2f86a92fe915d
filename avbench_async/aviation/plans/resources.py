"""The rules and costs of plans for aircraft, crews, slots and maintenance.

Times are minutes after midnight. `flights[name]` is [origin, destination, departure, arrival],
unless a function says otherwise.
"""

from itertools import pairwise

from avbench_async.scoring.extract.plan import WrittenPlan, require_whole
from avbench_async.scoring.kinds.plan import Data, require


def tail_assignment(data: Data, plan: WrittenPlan) -> int:
    """`starts` has each aircraft's airport. `empty[a][b]` is the minutes of an empty leg."""
    cost = 0
    for number, names in _grouped(data, plan).items():
        require_whole(1 <= number <= len(data["starts"]), f"there is no aircraft {number}")
        place, ready = data["starts"][number - 1], data["opens"]
        for name in names:
            origin, destination, departure, arrival = data["flights"][name]
            if place != origin:
                cost += data["empty"][place][origin]
                ready += data["empty"][place][origin] + data["turn"]
            require(ready <= departure, f"aircraft {number} is not ready for {name}")
            place, ready = destination, arrival + data["turn"]
    return cost


def crew_pairing(data: Data, plan: WrittenPlan) -> int:
    """A duty is paid from its first departure to its last arrival, plus `call_out`."""
    cost = 0
    for number, names in _grouped(data, plan).items():
        legs = [data["flights"][name] for name in names]
        for name, (before, after) in zip(names[1:], pairwise(legs), strict=True):
            connects = before[1] == after[0] and before[3] + data["connection"] <= after[2]
            require(connects, f"crew {number} cannot connect to {name}")
        home, minutes = legs[0][0], legs[-1][3] - legs[0][2]
        require(home in data["bases"], f"crew {number} does not start at a base")
        require(legs[-1][1] == home, f"crew {number} does not end at its base")
        require(len(legs) <= data["sectors"], f"crew {number} has too many flights")
        require(minutes <= data["longest"], f"the duty of crew {number} is too long")
        cost += data["call_out"] + minutes
    return cost


def _grouped(data: Data, plan: WrittenPlan) -> dict[int, list[str]]:
    """The flights that have each number, in order of departure."""
    groups: dict[int, list[str]] = {}
    for name in sorted(data["flights"], key=lambda name: data["flights"][name][2]):
        groups.setdefault(plan.number(name), []).append(name)
    return groups


def slot_swaps(data: Data, plan: WrittenPlan) -> int:
    """`flights[name]` is [ready, cost of a minute, last minute for connections, their cost]."""
    slots = {name: plan.number(name) for name in data["flights"]}
    free = {100 * (minute // 60) + minute % 60: minute for minute in data["slots"]}
    cost = 0
    for name, (ready, rate, connections_until, penalty) in data["flights"].items():
        require(slots[name] in free, f"{name}: {slots[name]:04d} is not a free slot")
        time = free.pop(slots[name])
        require(time >= ready, f"{name} is not ready for its slot")
        cost += rate * (time - ready) + (penalty if time > connections_until else 0)
    return cost


def hangar_schedule(data: Data, plan: WrittenPlan) -> int:
    """`tasks[name]` is [hours, people of each trade, earlier tasks, "ON", "OFF" or "-"]."""
    tasks = data["tasks"]
    starts = {name: plan.number(name) for name in tasks}
    ends = {name: starts[name] + tasks[name][0] for name in tasks}
    for name, start in starts.items():
        for earlier in tasks[name][2]:
            require(ends[earlier] <= start, f"{name} starts before {earlier} ends")
        running = [tasks[other] for other in tasks if starts[other] <= start < ends[other]]
        for at, (trade, people) in enumerate(data["trades"]):
            needed = sum(task[1][at] for task in running)
            require(needed <= people, f"hour {start} needs {needed} {trade}")
        powers = {task[3] for task in running}
        require(not {"ON", "OFF"} <= powers, f"hour {start} needs the power both on and off")
    return int(max(ends.values()))


def fewest_repairs(data: Data, plan: WrittenPlan) -> int:
    """`costs[name]` is a repair's cost. Of each list in `clashes`, one must be repaired."""
    repaired = set(plan.names("Repair", data["costs"]))
    for clash in data["clashes"]:
        require(not repaired.isdisjoint(clash), f"{' with '.join(clash)} may not stay open")
    return sum(data["costs"][name] for name in repaired)
