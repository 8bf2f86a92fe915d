"""One row's fields, from the forms that people write to a validated case."""

import sys
from datetime import date, time
from math import isfinite
from typing import Any, TypeGuard

import orjson
from pydantic import ValidationError

from avbench_async.case import CASE, Case
from avbench_async.suites.files.checks import has_lettered_check, tidy_checks, unfair_checks
from avbench_async.suites.files.source import TOO_DEEP, SpoiltCell, as_text, quoted
from avbench_async.validation import explain

_VERBATIM = frozenset({"prompt", "context", "reference", "rubric"})
_NOT_TEXT = frozenset({"checks", "tool_preferred", "choices", "messages", "size", "rotate"})
_NEEDED_KEYS = frozenset({"id", "prompt", "checks"})
_PLAIN_KEYS = _NEEDED_KEYS | {"category", "mode", "reference", "rubric", "source"}


def read_case(fields: dict[str, Any]) -> tuple[Case | None, list[str]]:
    """The case, if it can be built, and all that is wrong with it. Its id is "" if it has none.

    `fields` is left tidied: blank ones removed, and the others in the types that a case holds.
    """
    problems: list[str] = []
    for key, value in list(fields.items()):
        if type(value) is not str and key not in _NOT_TEXT:
            fields[key] = value = _text(key, value, problems)
        if type(value) is str and (stripped := value.strip()) != value:
            fields[key] = value = value if stripped and key in _VERBATIM else stripped
        if value is None or value == "":
            del fields[key]
    if "prompt" not in fields and not any(problem.startswith("prompt") for problem in problems):
        problems.append("has no question. Fill in `prompt` (or `content`), or remove the case.")
    _tidy_labels(fields, problems)
    if "checks" in fields:
        fields["checks"] = tidy_checks(fields["checks"], problems)
    case = _validate({"id": "", "prompt": ""} | fields, problems)
    if case and case.checks:
        problems += unfair_checks(case.checks)
        if case.checks.episode:
            problems.append("checks.episode: only a family in a .py file can make an episode.")
        if case.choices and not has_lettered_check(case):
            problems.append("with `choices`, give the right option as `reference`, not `checks`.")
    return (None if problems else case), problems


def plain_case(row: dict[str, Any]) -> Case | None:
    """Build the case of a JSON row that needs no tidying. It is quicker than `read_case`.

    Returns None for any other row, and for a row with an error.
    """
    if not _NEEDED_KEYS <= row.keys() <= _PLAIN_KEYS or row.get("mode") == "image":
        return None
    for key, value in row.items():
        if key != "checks" and not (type(value) is str and value and value.strip() == value):
            return None
    problems: list[str] = []
    case = _validate(row | {"checks": tidy_checks(row["checks"], problems)}, problems)
    if problems or not case or not case.checks or case.checks.episode or unfair_checks(case.checks):
        return None
    return case


def fill_in(case: Case, name: str, value: object) -> None:
    """Set a field of a case that is still being read. `replace` would copy all of its fields."""
    object.__setattr__(case, name, value)


def _text(key: str, value: object, problems: list[str]) -> str | None:
    if isinstance(value, SpoiltCell):
        if key != "reference" and value.text:
            return value.text
        problems.append(f"{key}: {value.problem}")
    elif isinstance(value, float) and not isfinite(value):
        if key == "reference" and value == value:
            problems.append(f"reference: {value} is not a number that an answer can match.")
    elif isinstance(value, str | int | float | date | time):
        return as_text(value)
    elif value == []:
        return None
    elif key == "rubric" and isinstance(value, list):
        return "\n".join(map(str, value))
    elif key == "context" and _is_list_of_texts(value):
        return "\n\n".join(map(as_text, value))
    elif key == "reference" and _is_list_of_texts(value):
        return " or ".join(map(as_text, value))
    elif isinstance(value, bytes):
        problems.append(f"{key}: holds bytes that are not UTF-8 text. Save the column as text.")
    elif value is not None:
        problems.append(f"{key}: should be text, not {quoted(value)}.")
    return None


def _is_list_of_texts(value: object) -> TypeGuard[list[object]]:
    return isinstance(value, list) and all(isinstance(one, str | int | float) for one in value)


def _tidy_labels(fields: dict[str, Any], problems: list[str]) -> None:
    fields["mode"] = fields.get("mode", "image" if "image" in fields else "text").lower()
    if fields["mode"] == "image" and "image" not in fields:
        problems.append("mode is 'image', and there is no image. Give its path, or use 'text'.")
    # Thousands of cases share each of these.
    for key in ("family", "difficulty"):
        if key in fields:
            fields[key] = sys.intern(fields[key])


def _validate(fields: dict[str, Any], problems: list[str]) -> Case | None:
    try:
        case: Case = CASE.validator.validate_python(fields)
    except ValidationError as error:
        problems += explain(error, Case)
        return None
    # The dict is ten times quicker to try, but also fails on an integer past 64 bits.
    if _storing_problem(fields) and (problem := _storing_problem(case)):
        problems.append(problem)
    return case


def _storing_problem(value: object) -> str | None:
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        if "Recursion" in str(error):
            return TOO_DEEP
        if "Integer" in str(error):
            return "holds a whole number of more than 19 digits. Shorten it, or write it as text."
        return r"holds half of a character (a lone surrogate, such as \ud83d). Retype or remove it."
    return None
