"""The rows of one file become cases, or a list of what is wrong with them."""

import re
from itertools import chain
from string import digits
from typing import Any

from avbench_async.case import Case
from avbench_async.errors import UsageError, suggest
from avbench_async.suites.files.advice import mapping_advice
from avbench_async.suites.files.answer_key import read_key
from avbench_async.suites.files.fields import fill_in, plain_case, read_case
from avbench_async.suites.files.ignored import IgnoredColumns
from avbench_async.suites.files.images import image_of
from avbench_async.suites.files.mapping import ColumnMapping, Columns, find_keys
from avbench_async.suites.files.messages import split_messages
from avbench_async.suites.files.options import StoredOptions, listed_letters, read_options
from avbench_async.suites.files.pending import (
    USE_A_JUDGE,
    PendingKey,
    PendingReference,
    WrittenKey,
    derive_checks,
    resolve_keys,
)
from avbench_async.suites.files.pictures import missing_picture
from avbench_async.suites.files.problems import RowProblems
from avbench_async.suites.files.reference import Expectation
from avbench_async.suites.files.registry import Registry
from avbench_async.suites.files.source import SAMPLE_ROWS, Source, quoted

_NO_REFERENCE = (
    "has no reference and no checks, so no answer could be graded. "
    f"Give the expected number or term under `reference`, or {USE_A_JUDGE}."
)
_MAPPING_MAY_HELP = re.compile("has no reference|should be text|names none")
_SHORT_TEXT = 20  # a context up to this length may be in the question by chance
_SHEET = re.compile(r"sheet .(.*)., row")
_ONE_LETTER = re.compile(r"\(?[A-Za-z]\)?")


class FileReader:
    """Reads one source. With `needs_checks`, a case that no rule can grade is an error."""

    def __init__(
        self, source: Source, mapping: ColumnMapping, registry: Registry, *, needs_checks: bool
    ) -> None:
        self._source, self._mapping, self._registry = source, mapping, registry
        self._needs_checks = needs_checks
        self._cases: list[Case] = []
        self._problems = RowProblems()
        self._references: list[PendingReference] = []
        self._keys: list[PendingKey] = []
        self._first_rows: list[dict[str, Any]] = []
        self._columns: dict[int, Columns] = {}  # each way in which rows were read
        self._needs_mapping = False
        self.ignored = IgnoredColumns()
        self.skipped = 0  # questions left out for a missing picture
        # By the index of its case, each key that became checks. Written-out checks have none.
        self.keys: dict[int, WrittenKey] = {}

    def read(self) -> list[Case]:
        """The cases. One `UsageError` holds all that is wrong."""
        of_file: list[str] = []
        is_strict = self._source.is_json and self._mapping.is_empty
        try:
            for place, cells in self._source.rows:
                if isinstance(cells, str):
                    self._problems.add(place, cells)
                elif not (is_strict and self._add_plain_row(place, cells)):
                    self._add_row(place, cells)
        except UsageError as error:
            of_file += error.problems
        self.ignored.note(self._source.outside, self._source.outside)
        self._refuse_unmapped()
        self.keys = derive_checks(
            self._references,
            self._cases,
            self._problems,
            semicolons=self._source.semicolons,
            needs_checks=self._needs_checks,
        )
        try:
            self.keys |= resolve_keys(self._keys, self._cases)
        except UsageError as error:
            of_file += error.problems
        if problems := self._problems.lines() + of_file:
            if self._needs_mapping and not self._cases:
                problems[-1] += f" {self._advice()}"
            raise UsageError(*problems)
        if not self._cases:
            raise UsageError("has no cases. Add at least one question.")
        return self._cases

    def _add_plain_row(self, place: str, row: dict[str, Any]) -> bool:
        """Add a JSON case that is written as it is stored. Say whether `row` was one."""
        if not (case := plain_case(row)):
            return False
        fill_in(case, "category", self._registry.category(case.category))
        if problems := self._claim_id(case, case.id, place):
            self._problems.add(f"{place} (id {quoted(case.id)})", *problems)
        else:
            self._registry.keep_row(case.id, row)
            self._cases.append(case)
        return True

    def _claim_id(self, case: Case | None, written: str, place: str) -> list[str]:
        file = self._mapping.source.file
        sheet = _SHEET.match(place)
        case_id = self._registry.own_id(written, f"{file}/{sheet[1]}" if sheet else file)
        if case and case_id != written:
            fill_in(case, "id", case_id)
        return self._registry.claim(case_id, file, place)

    def _add_row(self, place: str, written: dict[str, Any]) -> None:
        if len(self._first_rows) < SAMPLE_ROWS:
            self._first_rows.append(written)
        cells = self._mapping.flat(written)
        strict = self._source.is_json and self._mapping.is_empty and "checks" in cells
        columns = self._mapping.columns(cells, strict=strict)
        fields = columns.fields(cells)
        where = f"{place} (id {quoted(str(fields['id']))})" if fields.get("id") else place
        # A table's column is named once, not on each of its rows.
        if strict or id(columns) not in self._columns:
            self._columns[id(columns)] = columns
            self._problems.add(where, *columns.problems)
        if columns.problems and not strict:
            self._needs_mapping = True
            return
        if columns.ignored:
            self.ignored.note(columns.ignored, cells)
        try:
            options = self._read_question(fields, columns)
        except UsageError as error:
            self._needs_mapping = not strict
            self._problems.add(where, *error.problems)
            return
        if not fields.get("checks") and self._lacks_picture(where, fields, cells, columns):
            return
        key = fields.get("reference")
        tolerance, unit = fields.pop("tolerance", None), fields.pop("unit", None)
        case, problems = self._read_case(fields, place)
        if fields.get("checks"):
            if tolerance or unit:
                problems.append("with `checks`, tolerance and unit go inside checks.numbers.")
        elif options and ("reference" in fields or options.marked):
            problems += self._hold_key(where, case, key if "reference" in fields else None, options)
        elif "reference" in fields:
            expectation = Expectation.of(key, tolerance, unit, fields.get("prompt", ""))
            self._references.append(PendingReference(where, self._index(case), expectation))
        elif self._needs_checks and not problems and not columns.problems:
            problems.append(_NO_REFERENCE)
        if problems:
            self._needs_mapping |= not strict and any(map(_MAPPING_MAY_HELP.search, problems))
            self._problems.add(where, *problems)
        elif case:
            self._registry.keep_row(case.id, written)
            self._cases.append(case)

    def _read_question(self, fields: dict[str, Any], columns: Columns) -> StoredOptions | None:
        """Put the messages and the options of a row into the form that a case holds."""
        if "messages" in fields or "system" in fields or type(fields.get("prompt")) is list:
            split_messages(fields)
        if "image" in fields:
            fields["image"] = image_of(fields["image"])
        prompt, context = fields.get("prompt"), fields.get("context")
        if isinstance(context, str) and len(context) > _SHORT_TEXT and context in str(prompt):
            del fields["context"]
        if not (options := read_options(fields.pop("choices", None))):
            return None
        # Where the right option has a column of its own, it would always have the same letter.
        if set(columns.keys.get("reference", ())) & set(columns.keys["choices"]):
            options = options.shuffled(str(prompt))
        if not _lists_them(str(fields.get("prompt")), options):
            fields["choices"] = options.texts
        return options

    def _lacks_picture(
        self, where: str, fields: dict[str, Any], cells: dict[str, Any], columns: Columns
    ) -> bool:
        """Skip or refuse a question that names a picture and has none. Say whether it was one."""
        source = self._mapping.source
        if fields.get("image") or source.image == []:
            return False
        if not (problem := missing_picture(fields, cells, columns.ignored)):
            return False
        if source.skip_missing_images:
            self.skipped += 1
        else:
            self._problems.add(where, problem)
        return True

    def _read_case(self, fields: dict[str, Any], place: str) -> tuple[Case | None, list[str]]:
        registry = self._registry
        if isinstance(category := fields.get("category"), str):
            fields["category"] = registry.category(category)
        content = fields["image"] if isinstance(fields.get("image"), bytes) else None
        if content:
            fields["image"] = "in the file"
        case, problems = read_case(fields)
        if "id" in fields:
            problems += self._claim_id(case, fields["id"], place)
        if "image" in fields:
            try:
                image = registry.images.add(content or fields["image"], self._source.folder)
            except UsageError as error:
                return None, [*problems, f"image: {error}"]
            if case:
                fill_in(case, "image", image)
        if case and not case.id:
            fill_in(case, "id", registry.content_id(case))
        return (None if problems else case), problems

    def _index(self, case: Case | None) -> int | None:
        return len(self._cases) if case else None

    def _hold_key(
        self, where: str, case: Case | None, key: object, options: StoredOptions
    ) -> list[str]:
        source = self._mapping.source
        if find_keys(source.reference or (), source.choices or ()):
            source = source.model_copy(update={"reference_is": "text"})
        try:
            readings = read_key(key, options, source)
        except UsageError as error:
            return list(error.problems)
        self._keys.append(PendingKey(where, self._index(case), key, readings, len(options.texts)))
        return []

    def _refuse_unmapped(self) -> None:
        """Raise one error, in place of the rows' own, if the file lacks a mapping that fits."""
        ways = self._columns.values()
        if not ways:
            return
        keys = dict.fromkeys(
            key for each in ways for key in chain(*each.keys.values(), each.ignored)
        )
        for name in chain(*self._mapping.names.values()):
            if not find_keys([name], keys):
                raise UsageError(
                    f"no row has {name!r}, which its mapping names. {suggest(name, keys)}"
                )
        if any(each.problems for each in ways):
            return
        found = {field for each in ways for field in each.keys}
        if not (self._cases or found & {"prompt", "messages"}):
            raise UsageError(f"no column has a usual name for questions. {self._advice()}")
        if self._mapping.source.choices is None and self.ignored.may_be_options:
            self._look_for_lost_options()

    def _look_for_lost_options(self) -> None:
        """Act on references that look like keys to options which the model would not see."""
        keys = [
            str(pending.expectation.reference).strip()
            for pending in self._references
            if pending.at is not None and not self._cases[pending.at].image
            if len(str(pending.expectation.reference)) <= len("(A)")
            if not listed_letters(pending.expectation.prompt)
        ]
        if sum(map(bool, map(_ONE_LETTER.fullmatch, keys))) * 2 > len(self._cases):
            raise UsageError(
                "its references are letters, and the model would see no options to choose from. "
                f"If there are none, map `choices = []`. {self._advice()}"
            )
        if keys and sum(key in tuple(digits) for key in keys) == len(self._cases):
            self.ignored.take_for_options()

    def _advice(self) -> str:
        return mapping_advice(self._mapping.source, self._first_rows)


def _lists_them(prompt: str, options: StoredOptions) -> bool:
    """Whether the question has the lettered options in it already."""
    is_lettered = len(listed_letters(prompt)) >= len(options.texts)
    return is_lettered and all(text in prompt for text in options.texts)
