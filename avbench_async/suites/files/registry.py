"""What the files of one suite share: ids, categories and images."""

import re
from collections import Counter
from hashlib import sha256
from typing import Any

from avbench_async.case import Case
from avbench_async.suites.files.images import Images
from avbench_async.suites.files.source import ShownNumber

_ROW_NUMBER = re.compile(r"[Qq#]?[ -]?\d+\.?")


class Registry:
    """With `keeps_rows`, `rows` has each case's cells as they were written, by its id."""

    def __init__(self, *, keeps_rows: bool) -> None:
        self.images = Images()
        self.rows: dict[str, dict[str, Any]] = {}
        self.keeps_rows = keeps_rows
        self._first_uses: dict[str, tuple[str, str]] = {}
        self._numberers: dict[str, str] = {}  # the first table that used each row number as an id
        self._content_counts: Counter[str] = Counter()
        self._categories: dict[str, str] = {}

    def category(self, name: str) -> str:
        """A category as it was first spelt, so that "weather" and "Weather" are one."""
        return self._categories.setdefault(name.strip().casefold(), name.strip())

    def own_id(self, case_id: str, table: str) -> str:
        """Return the id, after the name of its `table` if another table numbers its rows alike."""
        if _ROW_NUMBER.fullmatch(case_id) and self._numberers.setdefault(case_id, table) != table:
            return f"{table}:{case_id}"
        return case_id

    def claim(self, case_id: str, file: str, place: str) -> list[str]:
        """Reserve an id. Returns the error if another case has it."""
        if first := self._first_uses.get(case_id):
            used = ", ".join(first)
            return [
                f"duplicate id {case_id!r}, first used in {used}. Give each case its own, "
                "or map `id = []` in `cases` to have ids made from the questions."
            ]
        self._first_uses[case_id] = (file, place)
        return []

    def content_id(self, case: Case) -> str:
        """An id from what the model sees. Stored answers are found by it, so it must not change."""
        seen = [case.prompt, case.image or ""]
        if case.context or case.choices or case.messages:
            seen += [case.context or "", *case.choices, *(turn.content for turn in case.messages)]
        digest = sha256("\0".join(seen).encode()).hexdigest()[:12]
        while True:
            self._content_counts[digest] += 1
            count = self._content_counts[digest]
            case_id = f"q-{digest}" if count == 1 else f"q-{digest}-{count}"
            if case_id not in self._first_uses:
                self._first_uses[case_id] = ("a row without an id", "which was given this one")
                return case_id

    def keep_row(self, case_id: str, cells: dict[str, Any]) -> None:
        if self.keeps_rows:
            self.rows[case_id] = {key: _for_scorers(cell) for key, cell in cells.items()}


def _for_scorers(cell: object) -> object:
    """Give a formatted number as a number, but for a percentage or a code such as 090."""
    if not isinstance(cell, ShownNumber):
        return cell
    return str(cell) if re.search(r"%$|^0\d", cell) else cell.stored
