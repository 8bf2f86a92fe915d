"""The two kinds of error: bad input from the user, and a request that brought no answer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Literal

_MOST_LISTED = 50

Cause = Literal[
    "unreachable",  # nothing accepts connections at the address
    "busy",  # the server asks for less load
    "timeout",  # the server fell silent
    "server",  # a 5xx, a dropped connection, garbage or a broken stream
    "model",  # the model is missing or cannot load
    "context",  # the prompt does not fit the context
    "denied",  # the key or the address is refused
    "refused",  # any other permanent refusal
    "unsupported",  # the model takes no images, or no tools
    "unparsed",  # the server left a tool call as text
    "oversize",  # the reply passed the size limit
    "verdict",  # a scorer raised, or a judge's reply held no score
    "tool",  # the sandbox or the machine failed during a tool call
    "environment",  # the code of an episode's environment raised
    "chart",  # the code that draws a case's chart raised
    "function",  # a contestant's function raised, hung or returned no text
    "no_row",  # a file of answers has no row for the case
]
_TRANSIENT = frozenset({"unreachable", "busy", "timeout", "server"})


class UsageError(ValueError):
    """Problems in the user's input. Each names the file, the key and the fix."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        lines = list(self.problems[:_MOST_LISTED])
        if more := len(self.problems) - len(lines):
            lines.append(f"... and {more:,} more.")
        return "\n".join(lines)


class RequestError(Exception):
    """A request that brought no usable answer. It is recorded, and never scored."""

    def __init__(self, cause: Cause, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(cause, message, retry_after_s)
        self.cause = cause
        self.message = message
        self.retry_after_s = retry_after_s

    @property
    def transient(self) -> bool:
        """Whether the same request may succeed later."""
        return self.cause in _TRANSIENT

    @property
    def is_worth_retrying(self) -> bool:
        """A model that failed to load once may load next time, and a tool may work next time."""
        return self.transient or self.cause in ("model", "tool")

    @property
    def may_be_the_server(self) -> bool:
        """Whether every other request to that server may fail in the same way."""
        return self.transient or self.cause in ("model", "denied")

    def __str__(self) -> str:
        return self.message


@contextmanager
def ungrouped() -> Iterator[None]:
    """Raise an error that is meant for the user alone, and not in a task's exception group."""
    try:
        yield
    except BaseExceptionGroup as group:
        first, bugs = group.split((UsageError, OSError, KeyboardInterrupt))
        if bugs or not first:
            raise
        error: BaseException = first
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from None


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the known word nearest to `word`, or else lists them."""
    spellings = {name.casefold(): name for name in known}
    if close := get_close_matches(word.casefold(), spellings, n=1):
        return f"Did you mean {spellings[close[0]]!r}?"
    names = list(spellings.values())
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
    return f"Use one of: {listed}." if names else "There are none."


def require_extra(extra: str, *modules: str) -> None:
    """Give the install command unless all of an extra's `modules` are installed."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise UsageError(
            f"This needs {', '.join(missing)}, from the extra avbench_async[{extra}]. "
            f'In a clone of the project, run: pip install ".[{extra}]"'
        )
