"""Questions that stand inside other data, such as several under each passage."""

from collections.abc import Iterable, Iterator
from typing import Any

from avbench_async.suites.files.columns import plain
from avbench_async.suites.files.mapping import ColumnMapping, find_keys
from avbench_async.suites.files.source import MOST_COLUMNS, SAMPLE_ROWS, Row, not_a_case

# What a row takes from its parents by a usual name. A parent's `id` or `input` is not the row's.
_INHERITED = frozenset({"context", "category", "image", "difficulty"})

Cells = dict[str, Any]


class NestedRows:
    """The rows at the path that a mapping's `rows` gives. Each sees its parents' keys."""

    def __init__(self, mapping: ColumnMapping) -> None:
        self._mapping = mapping
        self._mapped = {
            plain(part)
            for names in mapping.names.values()
            for name in names
            for part in (name, name.partition(".")[0])
        }
        self.unused: Cells = {}  # the parents' keys that no row takes, each with its first value
        self.first_parent: Cells = {}
        self.count = 0

    def under(self, parents: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows under each of `parents`, numbered through the file."""
        for place, parent in parents:
            if isinstance(parent, str):
                yield place, parent
                continue
            self.first_parent = self.first_parent or parent
            for row in self._descend(parent, (self._mapping.source.rows or "").split("."), {}):
                self.count += 1
                yield f"case {self.count}", row

    def _descend(self, node: object, steps: list[str], above: Cells) -> Iterator[Cells | str]:
        if not steps:
            if isinstance(node, list | dict):
                for row in node.values() if isinstance(node, dict) else node:
                    yield row | (above | row) if isinstance(row, dict) else not_a_case(row)
        elif isinstance(node, list) and steps[0].isdecimal():
            for member in node[int(steps[0]) :][:1]:
                yield from self._descend(member, steps[1:], above)
        elif isinstance(node, list):
            for member in node:
                yield from self._descend(member, steps, above)
        elif isinstance(node, dict):
            for count in range(len(steps), 0, -1):  # a key may have dots in it
                for key in find_keys([".".join(steps[:count])], node):
                    beside = {name: value for name, value in node.items() if name != key}
                    yield from self._descend(node[key], steps[count:], above | self._taken(beside))
                    return

    def _taken(self, cells: Cells) -> Cells:
        taken = {}
        for key, value in cells.items():
            if plain(key) in self._mapped or self._mapping.field_of(key) in _INHERITED:
                taken[key] = value
            else:
                self.unused.setdefault(key, value)
        return taken


def lists_of_objects(cells: Cells, depth: int = 6) -> Iterator[tuple[str, list[Cells]]]:
    """Yield the path of each list of objects in `cells`, with its first objects.

    They have their parents' keys too. Only the first object of a list is searched for more lists.
    """
    if not depth or len(cells) > MOST_COLUMNS:
        return
    beside = {name: each for name, each in cells.items() if not isinstance(each, list | dict)}
    for key, value in cells.items():
        members = value[:SAMPLE_ROWS] if isinstance(value, list) else []
        objects = [each for each in members if isinstance(each, dict)]
        if objects:
            yield key, [row | (beside | row) for row in objects]
        for inner in objects[:1] or ([value] if isinstance(value, dict) else []):
            for path, rows in lists_of_objects(inner, depth - 1):
                yield f"{key}.{path}", [row | (beside | row) for row in rows]
