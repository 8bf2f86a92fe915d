"""Exact methods that find a best plan. None depends on the clock."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from math import inf
from typing import Any, TypeVar

from avbench_async.families.draw import Rejected

State = TypeVar("State", bound=Hashable)
Move = TypeVar("Move")


def cheapest_moves(
    start: State, steps: int, moves: Callable[[int, State], Iterable[tuple[Move, State, int]]]
) -> tuple[int, list[Move]]:
    """The least cost of `steps` moves, and those moves, by dynamic programming.

    `moves(step, state)` gives each legal move, the state after it and its cost. The draw is
    rejected if no plan is legal.
    """
    layer: dict[State, tuple[int, Any]] = {start: (0, None)}
    for step in range(steps):
        following: dict[State, tuple[int, Any]] = {}
        for state, (cost, trail) in layer.items():
            for move, after, price in moves(step, state):
                known = following.get(after)
                if known is None or cost + price < known[0]:
                    following[after] = (cost + price, (move, trail))
        layer = following
    if not layer:
        raise Rejected
    cost, trail = min(layer.values(), key=lambda each: each[0])
    return cost, unwound(trail)


def unwound(trail: Any) -> list[Any]:
    """The moves of a nest of (last move, earlier moves), first to last."""
    moves = []
    while trail:
        move, trail = trail
        moves.append(move)
    return moves[::-1]


def cheapest_assignment(costs: Sequence[dict[int, int]]) -> tuple[int, list[int]]:
    """A different column for each row at the least cost, by the Hungarian method.

    `costs[row]` has the cost of each column that the row may take.
    """
    row_of: dict[int, int] = {}
    column_of: dict[int, int] = {}
    prices = {column: 0.0 for row in costs for column in row}
    for new in range(len(costs)):
        column, came_from = _path_to_free_column(new, costs, row_of, prices)
        row = None
        while row != new:
            row = row_of[column] = came_from[column]
            column_of[row], column = column, column_of.get(row, column)
    columns = [column_of[row] for row in range(len(costs))]
    return sum(row[column] for row, column in zip(costs, columns, strict=True)), columns


def _path_to_free_column(
    row: int, costs: Sequence[dict[int, int]], row_of: dict[int, int], prices: dict[int, float]
) -> tuple[int, dict[int, int]]:
    """Dijkstra's search from `row`. It updates `prices`, so that no step has a negative cost."""
    reached: dict[int, float] = {}
    settled: dict[int, float] = {}
    came_from: dict[int, int] = {}
    offset = 0.0
    while True:
        for column, cost in costs[row].items():
            distance = offset + cost - prices[column]
            if column not in settled and distance < reached.get(column, inf):
                reached[column], came_from[column] = distance, row
        if not reached:
            raise Rejected
        column = min(reached, key=reached.__getitem__)
        distance = settled[column] = reached.pop(column)
        if column not in row_of:
            break
        row = row_of[column]
        offset = distance - costs[row][column] + prices[column]
    for other, length in settled.items():
        prices[other] += length - distance
    return column, came_from
