"""The scorer behind a user's own function of a row."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any
from uuid import uuid4

import anyio

from avbench_async.case import Case
from avbench_async.errors import RequestError, UsageError, suggest
from avbench_async.own_code import call, failed_line, load_module
from avbench_async.scoring.score import Score
from avbench_async.scoring.scorer import Answer, checked_score, no_score

_MOST_AT_ONCE = 64
_LONGEST_S = 600  # for one row, so that a stuck scorer does not hold up the rest
Rows = Mapping[str, Mapping[str, Any]]  # the user's columns, by case id


class Row(dict[str, Any]):
    """A row of the data with its `output`. Read it as `row.output` or `row["output"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"the row has no {name!r}; it has: {', '.join(self)}") from None


class FunctionScorer:
    """A `Scorer` for a function, or an object with `score(row)`. Make one for each run.

    Stored scores are reused while `version` stays the same. Without one, every run scores again.
    """

    def __init__(self, scorer: Any, rows: Rows, version: str | None = None) -> None:
        self._score: Callable[[Row], Any] = getattr(scorer, "score", scorer)
        self._rows = rows
        # Sync scorers are seldom written for threads, so they get one row at a time.
        self.is_sync = not inspect.iscoroutinefunction(self._score)
        self._turns = anyio.Semaphore(1 if self.is_sync else _MOST_AT_ONCE)
        self.method = f"{getattr(scorer, '__name__', type(scorer).__name__)} {version or uuid4()}"

    async def score(self, answer: Answer) -> Score:
        case = answer.case
        given = self._rows.get(case.id, {})
        columns = {"id": case.id, "category": case.category, "rubric": case.rubric, **given}
        reference = given.get("reference", case.reference) if case.reference else None
        row = Row(columns, content=case.question, output=answer.text, reference=reference)
        if answer.state is not None:
            row["state"] = answer.state
        try:
            async with self._turns:
                with anyio.move_on_after(_LONGEST_S):
                    return checked_score(await call(self._score, row))
            raise RequestError("verdict", f"the scorer did not return within {_LONGEST_S} s")
        except (Exception, SystemExit) as error:
            raise self._located(error) from None

    def _located(self, error: BaseException) -> RequestError:
        """The error, with the function's file and the line that failed."""
        failure = no_score(error)
        if code := getattr(self._score, "__code__", None):
            line = failed_line(error, code.co_filename) or code.co_firstlineno
            place = f"{Path(code.co_filename).name}, line {line}"
            return RequestError(failure.cause, f"{failure.message} ({place})")
        return failure


def with_columns(case: Case, rows: Rows) -> Case:
    """Return `case` with a hash of its row, so that an edit of any column makes its score again."""
    if not (row := rows.get(case.id)):
        return case
    cells = repr(sorted(row.items())).encode(errors="backslashreplace")
    return replace(case, columns=blake2b(cells, digest_size=8).hexdigest())


def load_function(path: Path, name: str) -> Any:
    """The function of a row, or the object with `score(row)`, called `name` in a Python file."""
    members = vars(load_module(path))
    if name not in members:
        functions = [key for key, member in members.items() if inspect.isfunction(member)]
        raise UsageError(f"has no function {name!r}. {suggest(name, functions)}")
    function = getattr(members[name], "score", members[name])
    try:
        inspect.signature(function).bind(Row())
    except (TypeError, ValueError):
        code = getattr(function, "__code__", None)
        place = f"line {code.co_firstlineno}: " if code else ""
        raise UsageError(f"{place}{name} should be a function of one argument, the row.") from None
    return members[name]
