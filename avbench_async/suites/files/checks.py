"""A case's written `checks`: their shorter forms, and those that would pass or fail everything."""

import re
from collections.abc import Iterator
from string import ascii_uppercase as LETTERS
from typing import Any

import orjson

from avbench_async.case import Case, Checks, FieldCheck
from avbench_async.scoring.kinds import FIELD_KINDS
from avbench_async.suites.files.source import as_text, quoted

_BLANK = re.compile(r"[\s.,;?_\u200b-\u200d\u2060\ufeff-]*")


def tidy_checks(checks: object, problems: list[str]) -> object:
    """`checks` in the one form that a case holds. What is left odd, validation will name."""
    if isinstance(checks, str):  # a table's cell
        try:
            checks = orjson.loads(checks)
        except orjson.JSONDecodeError:
            problems.append(f'checks: {quoted(checks)} is not JSON. Write {{"terms": ["stall"]}}.')
            return {}
    if not isinstance(checks, dict):
        return {} if checks == [] else checks
    tidied = {}
    for key, value in checks.items():
        if key in _TIDIERS and (value is None or value == []):
            continue
        tidied[key] = _TIDIERS[key](value, problems) if key in _TIDIERS else value
    return tidied


def unfair_checks(checks: Checks) -> list[str]:
    """The well-formed checks that no answer, or every answer, would pass."""
    problems = []
    for at, number in enumerate(checks.numbers):
        if number.modulo and number.tolerance * 2 >= number.modulo:
            problems.append(
                f"checks.numbers[{at}].tolerance: {number.tolerance:g} covers the whole circle of "
                f"{number.modulo:g}, so every answer would pass. Make it smaller."
            )
    if choice := checks.choice:
        options = {option.casefold() for option in choice.options}
        if "" in options or len(options) < max(2, len(choice.options)):
            problems.append("checks.choice.options: give two or more, none blank or repeated.")
        elif choice.answer not in choice.options:
            problems.append(
                f"checks.choice.answer: {quoted(choice.answer)} is not an option. "
                f"Use one of: {', '.join(choice.options)}."
            )
    for at, field in enumerate(checks.fields):
        problems += [f"checks.fields[{at}].{problem}" for problem in _field_problems(field)]
    return problems


def has_lettered_check(case: Case) -> bool:
    """Whether the case's one check asks for the letters of its `choices`."""
    checks = case.checks
    lettered = [checks.choice] if checks.choice else checks.fields
    letters = tuple(LETTERS[: len(case.choices)])
    return [check.options for check in lettered] == [letters] and not checks.numbers + checks.terms


def _field_problems(field: FieldCheck) -> Iterator[str]:
    is_list = FIELD_KINDS[field.kind].is_list
    labels = (field.answer,) if isinstance(field.answer, str) else field.answer
    if not field.name.strip():
        yield "name: is blank. Give the label of the answer line."
    if is_list == isinstance(field.answer, str):
        yield f"answer: should be {'a list' if is_list else 'text'} for a {field.kind}."
    elif not all(map(str.strip, labels)):
        yield "answer: is blank. Fill it in."
    elif fault := FIELD_KINDS[field.kind].fault(field):
        yield fault
    elif field.options and (odd := [label for label in labels if label not in field.options]):
        yield f"answer: {quoted(odd[0])} is not an option. Use one of: {', '.join(field.options)}."


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _numbers(numbers: object, problems: list[str]) -> list[object]:
    return [_number(number, at, problems) for at, number in enumerate(_listed(numbers))]


def _number(number: object, at: int, problems: list[str]) -> object:
    if not isinstance(number, dict):
        number = {"value": number}
    tidied = {}
    for key, value in number.items():
        if isinstance(value, bool):
            problems.append(f"checks.numbers[{at}].{key}: should not be true or false.")
        elif key == "mistakes":
            value = _mistakes(value)
        elif key != "value" and (value is None or value == ""):
            continue
        tidied[key] = value
    return tidied


def _mistakes(mistakes: object) -> object:
    if isinstance(mistakes, list) and all(
        isinstance(one, dict) and one.keys() == {"name", "value"} for one in mistakes
    ):
        return {str(one["name"]): one["value"] for one in mistakes} or None
    return mistakes


def _terms(terms: object, problems: list[str]) -> list[object]:
    tidied: list[object] = []
    for at, term in enumerate(_listed(terms)):
        words = [_word(word) for word in _listed(term)]
        if not words:
            problems.append(f"checks.terms[{at}]: has no alternatives. Add one, or remove it.")
        elif not all(isinstance(word, str) for word in words):
            problems.append(
                f"checks.terms[{at}]: should be text or a list of alternatives, not {quoted(term)}."
            )
        elif any(_BLANK.fullmatch(str(word)) for word in words):
            problems.append(
                f"checks.terms[{at}]: is blank, so any answer would match. Fill it in or drop it."
            )
        else:
            tidied.append(words if isinstance(term, list | tuple) else words[0])
    return tidied


def _word(word: object) -> object:
    """A term or option such as 7700 is text, even when written without quotes."""
    return as_text(word) if type(word) in (int, float) and word == word else word


def _choice(choice: object, problems: list[str]) -> object:
    if not (isinstance(choice, dict) and isinstance(choice.get("options"), list | tuple)):
        return choice
    options = [_option(option) for option in choice["options"]]
    if "answer" not in choice:
        return choice | {"options": options}
    answer = _option(choice["answer"])
    alike = (option for option in options if str(option).casefold() == str(answer).casefold())
    return choice | {"options": options, "answer": next(alike, answer)}


def _option(option: object) -> object:
    return option.strip() if isinstance(option, str) else _word(option)


def _fields(fields: object, problems: list[str]) -> list[object]:
    return [_field(each) if isinstance(each, dict) else each for each in _listed(fields)]


def _field(field: dict[str, Any]) -> dict[str, Any]:
    labels = {key: field[key] for key in ("answer", "options") if key in field}
    return field | {
        key: list(map(_option, value)) if isinstance(value, list) else _option(value)
        for key, value in labels.items()
    }


_TIDIERS = {"numbers": _numbers, "terms": _terms, "choice": _choice, "fields": _fields}
