"""Checks that wait for the end of a file, since all its rows show what "1,250" or "2" means."""

from dataclasses import dataclass
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from avbench_async.case import Case
from avbench_async.errors import UsageError
from avbench_async.quantities.numerals import Notation
from avbench_async.suites.files.answer_key import Readings, Way, choice_checks, shared_ways, way_of
from avbench_async.suites.files.fields import fill_in
from avbench_async.suites.files.problems import RowProblems
from avbench_async.suites.files.reference import Expectation, with_truth_values
from avbench_async.suites.files.reference_text import NotCheckable
from avbench_async.suites.files.source import ShownNumber, as_text

USE_A_JUDGE = 'add "judge" to `scorers` so that a model grades it'
_WAYS: dict[Way, str] = {
    "letter": "by its letter",
    "text": "by its text",
    "marks": "by its mark",
    0: "by its index from 0",
    1: "by its index from 1",
}


class WrittenKey(NamedTuple):
    """A key as the file has it, for `check` to show beside its reading."""

    written: str
    way: str = ""  # how it names its option, if the question has options


@dataclass(slots=True)
class PendingReference:
    """The reference of a question that has no options."""

    place: str
    at: int | None  # the index of its case, unless the row has other errors
    expectation: Expectation


@dataclass(slots=True)
class PendingKey:
    """The key of a question that has options."""

    place: str
    at: int | None
    written: object
    readings: Readings
    option_count: int


def derive_checks(
    references: list[PendingReference],
    cases: list[Case],
    problems: RowProblems,
    *,
    semicolons: bool,
    needs_checks: bool,
) -> dict[int, WrittenKey]:
    """Give each of `cases` the checks that its reference stands for, or add to `problems`.

    Returns the keys by the indexes of their cases.
    """
    expectations = with_truth_values([pending.expectation for pending in references])
    cells = (cell for one in expectations for cell in (one.reference, one.tolerance))
    typed = (cell for cell in cells if not isinstance(cell, ShownNumber))
    notation = Notation(typed, semicolons=semicolons)
    for pending, expectation in zip(references, expectations, strict=True):
        try:
            checks = expectation.checks(notation)
        except NotCheckable as error:
            if needs_checks:
                problems.add(pending.place, f"{error} Or {USE_A_JUDGE}.")
        except UsageError as error:
            problems.add(pending.place, *error.problems)
        else:
            if pending.at is not None:
                fill_in(cases[pending.at], "checks", checks)
    return {
        each.at: WrittenKey(as_text(each.expectation.reference))
        for each in references
        if each.at is not None
    }


def resolve_keys(keys: list[PendingKey], cases: list[Case]) -> dict[int, WrittenKey]:
    """Give each of `cases` the check of its key. Raises `UsageError` if the keys are unclear.

    Returns the keys by the indexes of their cases.
    """
    written = {}
    ways = shared_ways([(key.place, key.readings) for key in keys])
    for key in keys:
        if key.at is not None:
            way = way_of(key.readings, ways)
            case, right = cases[key.at], key.readings[way]
            written[key.at] = WrittenKey(
                as_text("marked" if key.written is None else key.written), _WAYS[way]
            )
            # A judge gets the options' texts, which stay true when the options move.
            texts = "; ".join(case.choices[at] for at in right) if case.choices else None
            checks = choice_checks(LETTERS[: key.option_count], right)
            fill_in(case, "checks", checks)
            fill_in(case, "reference", texts or case.reference)
    return written
