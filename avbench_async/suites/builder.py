"""Files and drawn cases become one suite, or one list of all that is wrong."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from avbench_async.case import Case, Suite
from avbench_async.errors import UsageError
from avbench_async.garbage import collector_paused
from avbench_async.suites.closing import close_questions
from avbench_async.suites.copies import group_copies
from avbench_async.suites.files.ignored import Holding
from avbench_async.suites.files.mapping import ColumnMapping
from avbench_async.suites.files.order import balance_letters
from avbench_async.suites.files.pending import WrittenKey
from avbench_async.suites.files.problems import RowProblems
from avbench_async.suites.files.reader import FileReader
from avbench_async.suites.files.registry import Registry
from avbench_async.suites.files.source import TOO_DEEP, Source
from avbench_async.text import counted


@dataclass(frozen=True, slots=True)
class LoadedFile:
    """What one entry of `cases` gave."""

    name: str
    cases: list[Case]
    ignored: Mapping[str, Holding] = field(default_factory=dict)  # by column
    notices: Sequence[str] = ()  # what was done to its cases that the user should know
    keys: Mapping[int, WrittenKey] = field(default_factory=dict)  # by the index of the case
    is_shuffled_unasked: bool = False  # whether its options were moved, with no `shuffle` set


@dataclass(frozen=True, slots=True)
class LoadedCases:
    """A suite, and what else is known of its files."""

    suite: Suite
    files: Sequence[LoadedFile] = ()
    rows: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by case id, if kept


class SuiteBuilder:
    """Collects cases and errors. `finish` returns the cases or raises the errors."""

    def __init__(
        self, *, needs_checks: bool, keeps_rows: bool = False, answer_line: bool | None = None
    ) -> None:
        """`answer_line` is as in `load_cases`."""
        self._answer_line = answer_line
        self._needs_checks = needs_checks
        self._registry = Registry(keeps_rows=keeps_rows)
        self._files: list[LoadedFile] = []
        self._read: list[Case] = []  # the cases that are not drawn
        self._drawn: list[Suite] = []
        self._problems: list[str] = []

    @contextmanager
    def collecting(self, name: str) -> Iterator[None]:
        """Keep the errors of the file `name` for `finish`, and go on."""
        try:
            yield
        except UsageError as error:
            self._problems += [f"{name}: {problem}" for problem in error.problems]
        except RecursionError:
            self._problems.append(f"{name}: {TOO_DEEP}")
        except MemoryError:
            self._problems.append(f"{name}: does not fit into this computer's memory. Split it.")
        except OSError as error:
            self._problems += [f"{name}: cannot be read ({error}). Close it elsewhere, or copy it."]

    def add_rows(self, source: Source, mapping: ColumnMapping) -> None:
        name = mapping.source.file
        reader = FileReader(source, mapping, self._registry, needs_checks=self._needs_checks)
        with self.collecting(name), collector_paused():
            cases = reader.read()
            # A user's scorer is given the row's own key, which a new order would make wrong.
            shuffles = mapping.source.shuffle
            if shuffles is None and self._registry.keeps_rows:
                shuffles = False
            written = list(cases)
            notices = list(balance_letters(cases, reader.keys, shuffles))
            is_shuffled = shuffles is None and cases != written
            if reader.skipped:
                notices.append(f"left out {counted(reader.skipped, 'question')} with no picture.")
            if self._answer_line is not None:
                close_questions(cases, reader.keys, self._answer_line)
            self._files.append(
                LoadedFile(name, cases, reader.ignored.holdings, notices, reader.keys, is_shuffled)
            )
            self._read += cases

    def add_drawn(self, name: str, draw: Callable[[], Suite]) -> None:
        """Add generated cases. An error of `draw` names its file itself."""
        try:
            suite = draw()
        except UsageError as error:
            self._problems += error.problems
            return
        clashes = RowProblems()
        for number, case in enumerate(suite.cases, 1):
            clashes.add(f"case {number}", *self._registry.claim(case.id, name, f"case {number}"))
            self._registry.category(case.category)
        self._problems += [f"{name}: {line}" for line in clashes.lines()]
        self._files.append(LoadedFile(name, suite.cases))
        self._drawn.append(suite)

    def finish(self) -> LoadedCases:
        if self._problems:
            raise UsageError(*self._problems)
        group_copies(self._read)
        charts = {name: chart for each in self._drawn for name, chart in each.images.items()}
        suite = Suite(
            [case for file in self._files for case in file.cases],
            {**self._registry.images.by_name, **charts},
            {name: variants for each in self._drawn for name, variants in each.families.items()},
        )
        return LoadedCases(suite, self._files, self._registry.rows)
