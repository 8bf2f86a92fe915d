"""Rows from any number of sources become one suite, or one list of all that is wrong."""

from collections import Counter
from dataclasses import replace
from hashlib import sha256
from typing import Any

from avbench_async.case import Case, Suite
from avbench_async.errors import UsageError
from avbench_async.suites.columns import Columns, match_columns
from avbench_async.suites.fields import read_case
from avbench_async.suites.images import Images
from avbench_async.suites.numerals import Notation
from avbench_async.suites.reference import Expectation, NotCheckable
from avbench_async.suites.source import Source, quoted

MOST_PROBLEMS = 1000
_JUDGE = 'add "judge" to `scorers` so that a model grades it'


class SuiteBuilder:
    """Collects cases and mistakes; `finish` gives the one or raises the other."""

    def __init__(self, *, needs_checks: bool) -> None:
        self._needs_checks = needs_checks
        self._cases: list[Case] = []
        self._images = Images()
        self._problems: list[str] = []
        self._origins: dict[str, tuple[str, str]] = {}  # where each id was first used
        self._contents: Counter[str] = Counter()

    def add_suite(self, name: str, suite: Suite) -> None:
        """Add cases that are valid as they stand."""
        for number, case in enumerate(suite.cases, 1):
            self._claim(case.id, name, f"case {number}")
        self._cases += suite.cases
        self._images.by_name.update(suite.images)

    def add(self, source: Source) -> None:
        before = len(self._cases), len(self._problems)
        # References wait for the end of the file, which as a whole shows what "1,250" means.
        waiting: list[tuple[str, int | None, Expectation]] = []
        named: set[str] = set()
        try:
            for place, cells in source.rows:
                if len(self._problems) - before[1] >= MOST_PROBLEMS:
                    raise UsageError(f"was read no further than {place}: mend the rest first.")
                if isinstance(cells, str):
                    self._problems.append(f"{source.name}: {place}: {cells}")
                    continue
                columns = match_columns(tuple(cells), extra_keys=source.extra_keys)
                if pending := self._add_row(source, place, cells, columns, named):
                    waiting.append(pending)
        except UsageError as error:
            self.refuse(source.name, error)
        self._derive_checks(source, waiting)
        if (len(self._cases), len(self._problems)) == before:
            self._problems.append(f"{source.name}: has no cases. Add at least one question.")

    def refuse(self, where: str, error: UsageError) -> None:
        self._problems += [f"{where}: {problem}" for problem in error.problems]

    def finish(self) -> Suite:
        if self._problems:
            raise UsageError(*self._problems)
        return Suite(self._cases, self._images.by_name)

    def _add_row(
        self, source: Source, place: str, cells: dict[str, Any], columns: Columns, named: set[str]
    ) -> tuple[str, int | None, Expectation] | None:
        """Add a row's case. If its checks are to come from its reference, return what waits."""
        fields = {field: cells[key] for field, key in columns.keys.items()}
        if columns.problems:
            # A table's columns are named once, not on each of its rows.
            fresh = [problem for problem in columns.problems if problem not in named]
            named.update(fresh if source.extra_keys else ())
            self.refuse(_where(source, place, fields), UsageError(*fresh))
        reference, tolerance = fields.get("reference"), fields.pop("tolerance", None)
        unit = fields.pop("unit", None)
        case, problems = read_case(fields)
        image = self._add_image(fields, source, problems)
        if fields.get("id"):
            self._claim(fields["id"], source.name, place)
        expectation = None
        if fields.get("checks"):
            if tolerance is not None or unit is not None:
                problems.append('"tolerance" and "unit" go inside each of checks.numbers.')
        elif fields.get("reference"):
            expectation = Expectation.of(reference, tolerance, unit, fields.get("prompt"), cells)
        elif self._needs_checks and not problems and not columns.problems:
            problems.append(
                "has no reference and no checks, so no answer could be graded. "
                f"Give the expected number or term, or {_JUDGE}."
            )
        if problems:
            self.refuse(_where(source, place, fields), UsageError(*problems))
        if case:
            if image or not case.id:
                case = replace(case, id=case.id or self._content_id(case, image), image=image)
            self._cases.append(case)
        at = len(self._cases) - 1 if case else None
        return (_where(source, place, fields), at, expectation) if expectation else None

    def _add_image(self, fields: dict[str, Any], source: Source, problems: list[str]) -> str | None:
        try:
            return self._images.add(fields["image"], source.folder) if "image" in fields else None
        except UsageError as error:
            problems.append(f"image: {error}")
            return None

    def _claim(self, case_id: str, name: str, place: str) -> None:
        if first := self._origins.get(case_id):
            self._problems.append(
                f"{name}: {place}: duplicate id {case_id!r}, first used in {first[0]}, "
                f"{first[1]}. Give each case its own."
            )
        else:
            self._origins[case_id] = (name, place)

    def _content_id(self, case: Case, image: str | None) -> str:
        """An id from what the model sees. Stored answers are found by it, so it must not change."""
        digest = sha256(f"{case.prompt}\0{image or ''}".encode()).hexdigest()[:12]
        while True:
            self._contents[digest] += 1
            count = self._contents[digest]
            case_id = f"q-{digest}" if count == 1 else f"q-{digest}-{count}"
            if case_id not in self._origins:
                self._origins[case_id] = ("a row without an id", "as its derived id")
                return case_id

    def _derive_checks(
        self, source: Source, waiting: list[tuple[str, int | None, Expectation]]
    ) -> None:
        cells = (cell for _, _, one in waiting for cell in (one.reference, one.tolerance))
        notation = Notation(cells, semicolons=source.semicolons)
        for where, at, expectation in waiting:
            try:
                checks = expectation.checks(notation)
            except NotCheckable as error:
                if self._needs_checks:
                    self._problems.append(f"{where}: {error} Or {_JUDGE}.")
            except UsageError as error:
                self.refuse(where, error)
            else:
                if at is not None:
                    self._cases[at] = replace(self._cases[at], checks=checks)


def _where(source: Source, place: str, fields: dict[str, Any]) -> str:
    case_id = fields.get("id")
    return f"{source.name}: {place}" + (f" (id {quoted(case_id)})" if case_id else "")
