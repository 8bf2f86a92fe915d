"""Guessing a file's column mapping. There is no guess unless its names and rows bear one out."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from avbench_async.config import CaseSource
from avbench_async.errors import UsageError
from avbench_async.suites.files.answer_key import read_key
from avbench_async.suites.files.columns import ALIAS_WORDS, OPTION_WORDS, match_columns
from avbench_async.suites.files.options import OptionColumns, marks_right_options, read_options
from avbench_async.suites.files.source import as_text, word_count

_QUESTION_WORDS = re.compile(r"question|stem|prompt|query|instruction|^(?:q|front|term)$", re.I)
# Best first. A "solution" may be a worked one, and a "label" may be a topic.
_KEY_WORDS = [
    re.compile(words, re.IGNORECASE)
    for words in (
        r"(?<!in)correct|right|gold|\bkey\b|[a-z_]key$",
        r"answer|^(?:a|ans|back|definition)$",
        r"label|target|solution|out(?:put)?$|response|completion",
    )
]
_NOT_THE_KEY = re.compile(r"explan|reason|rationale|type|start|source|wrong|incorrect|id$", re.I)
_PASSAGE_WORDS = re.compile(r"article|story|paragraph|passage|scenario|document|extract", re.I)
_REMARK_WORDS = re.compile(
    r"exp|reason|rationale|solution|source|note|comment|title|descr|ref", re.I
)
_LEAST_PASSAGE_WORDS = 8
_DISTRACTOR_WORDS = re.compile(r"distractor|incorrect|wrong", re.IGNORECASE)
_ONE_LETTER = re.compile(r"\(?[A-Za-z]\)?")
_ANY_SOURCE = CaseSource(file="any")

Columns = dict[str, list[Any]]  # the cells of the rows, by column
Guess = dict[str, list[str]]  # the columns of each field


def guess_mapping(rows: list[dict[str, Any]]) -> Guess | None:
    """Guess the columns of each field from a file's first rows. None if any is in doubt."""
    flat = list(map(leaves, rows))
    columns = {key: [row.get(key) for row in flat] for key in flat[0]}
    usual, _ = match_columns(columns, {}, strict=False)
    guess = {field: list(keys) for field, keys in usual.items() if field in CaseSource.model_fields}
    if "reference" in guess and _holds_options(columns[guess["reference"][0]][0]):
        del guess["reference"]
    taken = {key for keys in guess.values() for key in keys}
    free = {key: cells for key, cells in columns.items() if key not in taken}
    if not (content := usual["prompt"][0] if "prompt" in usual else _question_column(free)):
        return None
    parts = [key for key in _texts(free) if key == content or key.lower() == "instruction"]
    guess = {"content": parts or [content], **guess}
    if "context" not in guess and (passage := _only(filter(_PASSAGE_WORDS.search, _texts(free)))):
        guess["context"] = [passage]
    if not (answer := _answer_columns(columns, _without(free, guess), guess, content)):
        return None
    guess |= answer
    # A column of sentences that is left over may be a passage that the questions need.
    left = _without(free, guess)
    return None if any(_may_be_needed(key, left[key]) for key in _texts(left)) else guess


def _answer_columns(columns: Columns, free: Columns, guess: Guess, content: str) -> Guess | None:
    """Guess the columns of the key and of any options."""
    if marked := _only(key for key, cells in free.items() if all(map(marks_right_options, cells))):
        return {"choices": [marked], "reference": []}
    if not (reference := guess["reference"][0] if "reference" in guess else _key_column(free)):
        return None
    free.pop(reference, None)
    if options := guess.get("choices") or _option_columns(columns, free, content, reference):
        return {"choices": options, "reference": [reference]}
    keys = [as_text(cell).strip() for cell in columns[reference]]
    may_be_keys = all(_ONE_LETTER.fullmatch(key) or len(key) == 1 for key in keys)
    if may_be_keys and (len(free) > 1 or any(_holds_options(c[0]) for c in free.values())):
        return None
    aliases = [key for key in free if ALIAS_WORDS.search(key) and _has_each(free[key], keys)]
    return {"reference": aliases[:1] or [reference]}


def _without(columns: Columns, guess: Guess) -> Columns:
    taken = {key for keys in guess.values() for key in keys}
    return {key: cells for key, cells in columns.items() if key not in taken}


def _may_be_needed(key: str, cells: list[Any]) -> bool:
    is_long = _most(cells, lambda cell: word_count(str(cell)) >= _LEAST_PASSAGE_WORDS)
    return is_long and not _REMARK_WORDS.search(key)


def guess_header(rows: Sequence[Sequence[object]]) -> list[str] | None:
    """Guess names for a table with none: a question and its answer, with any options between."""
    width = len(rows[0])
    if not 2 <= width <= 28 or width == 3 or any(len(row) != width for row in rows):
        return None
    if width == 2:
        return ["question", "answer"] if _asks([row[0] for row in rows]) else None
    letters = [chr(ord("A") + at) for at in range(width - 2)]
    is_keyed = all(str(row[-1]).upper() in letters and " " in str(row[0]) for row in rows)
    return ["question", *letters, "answer"] if is_keyed else None


def leaves(row: dict[str, Any]) -> dict[str, Any]:
    """Spell out the nested objects of `row` as names with dots. Options stay together."""
    found: dict[str, Any] = {}
    for key, value in row.items():
        if key.lower() == "answers" and _is_answer_spans(value):
            found[f"{key}.text"] = [each["text"] for each in value]
        elif isinstance(value, dict) and not _holds_options(value) and key != "target_scores":
            found |= leaves({f"{key}.{name}": each for name, each in value.items()})
        else:
            found[key] = value
    return found


def _is_answer_spans(value: object) -> bool:
    """Say whether `value` lists the places in a passage that answer a question, as SQuAD does."""
    return isinstance(value, list) and all(
        isinstance(each, dict) and {"text", "answer_start"} <= each.keys() for each in value
    )


def _holds_options(value: object) -> bool:
    if isinstance(value, dict):
        return {"text", "label"} <= value.keys() or all(len(str(key)) == 1 for key in value)
    return isinstance(value, list) and len(value) > 1


def _only(keys: Iterable[str]) -> str | None:
    found = list(keys)
    return found[0] if len(found) == 1 else None


def _texts(columns: Columns) -> list[str]:
    return [key for key, cells in columns.items() if _most(cells, lambda c: isinstance(c, str))]


def _most(cells: list[Any], holds: Callable[[Any], object]) -> bool:
    return 2 * sum(bool(holds(cell)) for cell in cells) > len(cells)


def _asks(cells: list[Any]) -> bool:
    return _most(cells, lambda cell: isinstance(cell, str) and re.search("[?？؟]", cell))


def _question_column(free: Columns) -> str | None:
    texts = _texts(free)
    named = [
        key
        for key in texts
        if _QUESTION_WORDS.search(key) and not re.search(r"(?i)id$|type|number|source", key)
    ]
    asking = [key for key in texts if _asks(free[key])]
    return _only(set(named) & set(asking)) or _only(asking) or (None if asking else _only(named))


def _key_column(free: Columns) -> str | None:
    # Of `Answer.Value` and `Answer.NormalizedValue`, and of `answers.text`, take the plain one.
    single = [
        key
        for key, cells in free.items()
        if not (_NOT_THE_KEY.search(key) or ALIAS_WORDS.search(key))
        if key.lower() == "answers.text" or not isinstance(cells[0], list | dict)
    ]
    for words in _KEY_WORDS:
        if named := list(filter(words.search, single)):
            return _only(named) or _only(key for key in named if re.search(r"(?i)\.value$", key))
    lettered = (key for key in single if all(_ONE_LETTER.fullmatch(str(c)) for c in free[key]))
    return _only(lettered) or (_only(single) if len(free) == 1 else None)


def _option_columns(columns: Columns, free: Columns, content: str, reference: str) -> list[str]:
    """Find the columns whose cells each row's key names one of. Empty if there are none."""
    if distractors := list(filter(_DISTRACTOR_WORDS.search, free)):
        return [reference, *distractors]
    order = list(columns)
    between = [key for key in order[order.index(content) : order.index(reference)] if key in free]
    lists = [[key] for key in free if _holds_options(free[key][0]) and not ALIAS_WORDS.search(key)]
    for keys in [*lists, *([between] if len(between) > 1 else [])]:
        ways = _ways_to_read(columns, keys, reference)
        # A list that holds the key's text may be other spellings of it, and a small number may
        # be an answer. A name, or enough rows, must say that they are options.
        is_named = bool(OPTION_WORDS.search(keys[0]) or _KEY_WORDS[0].search(reference))
        if "letter" in ways or (ways and is_named) or (ways & {0, 1} and len(free[keys[0]]) > 4):
            return keys
    return []


def _ways_to_read(columns: Columns, keys: list[str], reference: str) -> set[object]:
    """Return the ways in which every row's key names one of its options in the columns `keys`."""
    ways: set[object] = {"letter", "text", 0, 1}
    for at, key in enumerate(columns[reference]):
        cells = OptionColumns({name: columns[name][at] for name in keys})
        try:
            options = read_options(cells if len(keys) > 1 else cells[keys[0]])
            ways &= set(read_key(key, options, _ANY_SOURCE)) if options and key != "" else set()
        except UsageError:
            return set()
    return ways


def _has_each(lists: list[Any], keys: list[str]) -> bool:
    return all(
        isinstance(each, list) and key in each for each, key in zip(lists, keys, strict=True)
    )
