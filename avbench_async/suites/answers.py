"""Reading a file of ready-made answers, and matching its rows to cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from avbench_async.case import Case
from avbench_async.config import CaseSource
from avbench_async.errors import UsageError
from avbench_async.suites.closing import ANSWER_LINE
from avbench_async.suites.files.columns import field_of, plain
from avbench_async.suites.files.mapping import ColumnMapping
from avbench_async.suites.files.problems import RowProblems
from avbench_async.suites.files.source import SpoiltCell, as_text, quoted
from avbench_async.suites.load import locate, read_table
from avbench_async.text import well_formed

_CLOSING = ANSWER_LINE.strip().casefold()
_COLUMNS = "needs a column `answer`, and a column `id` or `question`."


@dataclass
class AnswerRows:
    """The answers of one file, by the id of their case."""

    answers: dict[str, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)  # the rows that match no case, in words


def read_answers(name: str, base: Path, cases: Sequence[Case]) -> AnswerRows:
    """Match each row by its id or, if it has none, by its question."""
    ids = {case.id for case in cases}
    by_question: dict[str, dict[str, None]] = {}
    for case in cases:
        for text in (case.question, case.prompt):
            by_question.setdefault(_folded(text), {})[case.id] = None
    found, problems = AnswerRows(), RowProblems()
    for place, case_id, question, answer in _rows(name, base, problems):
        # An unknown id is kept, since a settling run may yet draw its case.
        matches = [case_id] if case_id else list(by_question.get(_folded(question), ()))
        if not ids.intersection(matches):
            found.unmatched.append(f"{place} ({quoted(case_id or question)})")
        if len(matches) > 1:
            problems.add(place, "several cases ask this question. Add a column `id`.")
        elif matches and found.answers.setdefault(matches[0], answer) != answer:
            problems.add(place, f"an earlier row answers {quoted(matches[0])} too. Keep one.")
    if problems:
        raise UsageError(*problems.lines())
    if ids.isdisjoint(found.answers):
        raise UsageError(
            f"no row matches a case. The ids look like {quoted(cases[0].id)}; "
            "`avbench cases` writes them all, with their questions."
        )
    return found


def _rows(name: str, base: Path, problems: RowProblems) -> Iterator[tuple[str, str, str, str]]:
    """Yield the place, the id, the question and the answer of each row."""
    mapping = ColumnMapping(CaseSource(file=name, reference=["answer"]))
    try:
        rows = read_table(locate(name, base), mapping).rows
    except UsageError as error:
        is_about_header = str(error).startswith(("has no column", "has no header", "has no cases"))
        raise (UsageError(_COLUMNS) if is_about_header else error) from None
    for place, cells in rows:
        if isinstance(cells, str):
            problems.add(place, cells)
            continue
        named = {
            "answer" if plain(key) == "answer" else field_of(key): cell
            for key, cell in reversed(cells.items())
        }
        if "answer" not in named or not {"id", "prompt"} & named.keys():
            raise UsageError(f"{place}: it {_COLUMNS}")
        values = [named.get(key) for key in ("id", "prompt", "answer")]
        if spoilt := [value.problem for value in values if isinstance(value, SpoiltCell)]:
            problems.add(place, *spoilt)
            continue
        case_id, question, answer = ("" if v is None else well_formed(as_text(v)) for v in values)
        yield place, case_id.strip(), question, answer


def _folded(question: str) -> str:
    return " ".join(question.casefold().split()).removesuffix(_CLOSING).strip()
