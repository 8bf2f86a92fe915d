"""Plans for a hangar check and for repairs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from avbench_async.aviation.operations.planning.asking import (
    each_line,
    listed,
    numbered,
    plan_problem,
)
from avbench_async.aviation.operations.planning.search import cheapest_moves
from avbench_async.aviation.phrases import table
from avbench_async.case import PlanCheck
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem

_TRADES = ("mechanics", "electricians", "inspectors")
_PROVISO_REACH = 10  # a proviso names only defects this near, which bounds the search


class Task(NamedTuple):
    start: int
    hours: int
    people: list[int]


@family("hard", tool_preferred=True, topic="Maintenance", sizes=(6, 12, 24, 60))
def hangar_schedule(draw: Draw) -> Problem:
    """Finish a hangar check soonest, with limited trades."""
    staff = [draw.integer(3, 5) for _ in _TRADES]
    planned = _full_schedule(draw, staff)
    names = draw.shuffled(numbered("T", draw.size))
    power = {hour: ("ON", "OFF")[hour // 12 % 2] for hour in range(9 * draw.size)}
    tasks: dict[str, list[Any]] = {}
    for name, task in zip(names, planned, strict=True):
        done = [n for n, t in zip(names, planned, strict=True) if t.start + t.hours <= task.start]
        steady = power[task.start] == power[task.start + task.hours - 1] and draw.chance(0.4)
        earlier = draw.sample(done[-10:], draw.integer(0, 1))
        tasks[name] = [task.hours, task.people, earlier, power[task.start] if steady else "-"]
    tasks = {name: tasks[name] for name in numbered("T", draw.size)}
    starts = {name: planned[names.index(name)].start for name in tasks}
    rows = [(n, t[0], *t[1], " ".join(t[2]) or "-", t[3]) for n, t in tasks.items()]
    heading = ("Task", "Hours", *map(str.title, _TRADES), "After", "Power")
    trades = [[trade, people] for trade, people in zip(_TRADES, staff, strict=True)]
    finish = max(task.start + task.hours for task in planned)
    return plan_problem(
        draw,
        f"Schedule a hangar check. You have {', '.join(f'{n} {trade}' for trade, n in trades)}, "
        "at all hours. A task starts on a whole hour, from hour 0, and keeps the people shown "
        'until it ends, with no break. It starts only when the task under "After" has ended. A '
        "task that needs the power ON cannot overlap one that needs it OFF. Find a schedule that "
        f"ends the whole check soonest.\n\n{table(heading, *rows)}",
        PlanCheck("hangar_schedule", {"tasks": tasks, "trades": trades}, finish),
        form='one line for each task: "<task>: <hour at which it starts>".',
        best=each_line(starts),
        greedy=each_line({name: _earliest(name, tasks) for name in tasks}),
    )


def _full_schedule(draw: Draw, staff: list[int]) -> list[Task]:
    """Tasks that keep every mechanic busy from first to last, so no schedule is shorter."""
    tasks: list[Task] = []
    hour = 0
    while len(tasks) < draw.size:
        running = [task for task in tasks if task.start + task.hours > hour]
        free = [n - sum(task.people[at] for task in running) for at, n in enumerate(staff)]
        if not free[0]:
            hour = min(task.start + task.hours for task in running)
            continue
        people = [min(n, draw.integer(1, 3)) for n in free]
        tasks.append(Task(hour, draw.integer(2, 9), people))
    # Cut the last tasks short, to end together.
    last = [task for task in tasks if task.start + task.hours > hour]
    draw.require(sum(task.people[0] for task in last) == staff[0])
    end = min(task.start + task.hours for task in last)
    return [task._replace(hours=min(task.hours, end - task.start)) for task in tasks]


def _earliest(name: str, tasks: dict[str, list[Any]]) -> int:
    """The start that the order of the tasks alone would allow."""
    return max((_earliest(each, tasks) + tasks[each][0] for each in tasks[name][2]), default=0)


@family("hard", tool_preferred=True, topic="MEL", sizes=(6, 14, 40, 120))
def fewest_repairs(draw: Draw) -> Problem:
    """Choose the cheapest repairs that leave every proviso met."""
    names = draw.shuffled(numbered("D", draw.size))
    costs = {name: draw.integer(20, 60) for name in numbered("D", draw.size)}
    # For each defect, the groups of earlier ones that may not all stay open with it.
    groups: list[list[list[int]]] = []
    for at in range(draw.size):
        near = draw.sample(range(max(at - _PROVISO_REACH, 0), at), 4)
        groups.append([group for group in (near[:1], near[1:2], near[2:]) if group])

    masks = [[sum(1 << at - 1 - other for other in g) for g in gs] for at, gs in enumerate(groups)]

    def moves(at: int, still_open: int) -> Iterator[tuple[bool, int, int]]:
        after = still_open << 1 & (1 << _PROVISO_REACH) - 1
        yield True, after, costs[names[at]]
        if all(still_open & mask != mask for mask in masks[at]):
            yield False, after | 1, 0

    cost, repairs = cheapest_moves(0, draw.size, moves)
    clashes = [[names[at], *(names[o] for o in g)] for at, gs in enumerate(groups) for g in gs]
    provisos: dict[str, list[str]] = {name: [] for name in costs}
    for clash in clashes:
        owner, *others = draw.shuffled(clash)
        provisos[owner].append(" or ".join(others))
    cheapest: set[str] = set()
    for clash in clashes:
        cheapest |= {min(clash, key=costs.__getitem__)} if cheapest.isdisjoint(clash) else set()
    repaired = {name for name, repair in zip(names, repairs, strict=True) if repair}
    rows = [(name, costs[name], "; ".join(provisos[name]) or "-") for name in costs]
    task = draw.worded(
        "An aircraft has these open defects. The MEL lets a defect stay open only if all its "
        "provisos are met. Provisos are separated by semicolons. Each names a defect that must be "
        'repaired or, with "or", two of which at least one must be repaired. The provisos of a '
        "repaired defect do not apply. Find the cheapest repairs that make the aircraft legal.",
        "The table lists the open defects of an aircraft. Under the MEL, a defect may be deferred "
        "only if every one of its provisos, which are separated by semicolons, is satisfied. A "
        'proviso names a defect that must be repaired or, with "or", two of which at least one '
        "must be repaired. Provisos of repaired defects do not apply. Determine the least costly "
        "repairs that permit dispatch.",
        "open defects below. one can only stay open if all its provisos are met (split by "
        'semicolons). a proviso = that defect has to be fixed, with "or" at least one of the two. '
        "once a defect is fixed its own provisos go away. cheapest set of repairs to get it legal?",
    )
    return plan_problem(
        draw,
        f"{task}\n\n{table(('Defect', 'Cost of repair', 'Provisos'), *rows)}",
        PlanCheck("fewest_repairs", {"costs": costs, "clashes": clashes}, cost),
        form='"Repair: <defects separated by commas>".',
        best=[listed("Repair", [name for name in costs if name in repaired])],
        greedy=[listed("Repair", sorted(cheapest))],
    )
