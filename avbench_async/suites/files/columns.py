"""Which field of a case a column's header, or a JSON key, stands for by its usual name."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import fields
from difflib import get_close_matches
from functools import lru_cache
from itertools import takewhile
from string import ascii_lowercase

from avbench_async.case import Case
from avbench_async.errors import suggest
from avbench_async.suites.files.source import quoted

_SIGNED_TOLERANCE = ("{} tolerance", "tolerance {}", "tolerance ({})")
# Each field's spellings, best first. "No." and "#" are not ids: people renumber them.
_SPELLINGS = {
    "id": ["case id", "question id", "qid"],
    "prompt": ["content", "question", "questions", "question text", "input", "query"],
    "reference": [
        *("answer", "answers", "correct answer", "right answer", "reference answer", "expected"),
        *("expected answer", "expected output", "expected value", "ground truth"),
        *("target", "solution"),
    ],
    "tolerance": [
        *("tolerances", "tol", "±", "+/-", "abs tolerance", "absolute tolerance", "abs tol"),
        *(form.format(sign) for sign in ("±", "+/-") for form in _SIGNED_TOLERANCE),
    ],
    "unit": ["units", "answer unit", "answer units", "unit of measure", "uom"],
    "category": ["categories", "topic", "subject"],
    "mode": [],
    "checks": [],
    "image": ["images", "image path", "image file", "picture"],
    "rubric": [],
    "tool_preferred": [],
    "family": [],
    "difficulty": [],
}
# Names from public question banks. A header that only resembles one of them is the user's own.
_EXACT_SPELLINGS = {
    "prompt": ["problem", "stem", "question stem"],
    "reference": ["ideal", "answer key"],
    "choices": ["choices", "options", "answer choices", "answer options"],
    "context": ["context", "passage", "body"],
    "messages": ["messages"],
}
# Words that often head a column of something else, so they count only when nothing better does.
_LOOSE = {
    *("input", "query", "problem", "stem", "questionstem"),
    *("target", "solution", "ideal", "answerkey"),
}
# Beside options, and only there, these name the right one.
_KEYS = (
    *("correctoption", "correctchoice", "correctletter", "correctindex", "correctanswerindex"),
    *("correctanswers", "answerindex", "answeridx", "correct", "key", "gold", "label", "cop"),
)
# Fields that only a JSON case with `checks` has. In a table these are the user's own columns.
_JSON_ONLY = {field.name for field in fields(Case)} - {*_SPELLINGS, *_EXACT_SPELLINGS, "episode"}
_OPTION_COLUMN = re.compile(
    r"(option|opt|op|choice|answer|ans|alternative|ending|(?!\d))\(?([a-z]|\d\d?)\)?"
)
_NOT_MISSPELT = {"model", "models", "made", "more", "move", "contact", "tool", "total"}

# Quiz templates put an instruction in a header: "Question - max 120 characters".
_HEADER_NOTE = re.compile(
    r"\(s\)|(?:\s[-–—]\s|\s?\(|\n)\s?"
    r"(?:max|up to|at (?:least|most)|choose|select|one or more|optional|required)\b.*",
    re.IGNORECASE | re.DOTALL,
)
OPTION_WORDS = re.compile(r"option|choice|distractor|incorrect|wrong|alternative", re.IGNORECASE)
# Such a column holds other spellings of the right answer, which must never be sent as options.
ALIAS_WORDS = re.compile(r"alias|synonym|accept|variant|spelling|normali[sz]ed|also", re.IGNORECASE)

Keys = dict[str, tuple[str, ...]]  # for each field, the keys that hold it


@lru_cache(maxsize=1024, typed=True)
def plain(header: Hashable) -> str:
    """Return a header without its letter case, spaces, punctuation and instructions."""
    header = re.sub(r"(?i)(?<=question)\s*#", " number", _HEADER_NOTE.sub("", str(header)))
    return re.sub(r"[\s_\-.:*?#'\"\ufeff\u200b]+", "", header).casefold()


_USUAL = {plain(word): field for field, words in _SPELLINGS.items() for word in [field, *words]}
_FIELDS = _USUAL | {plain(w): field for field, words in _EXACT_SPELLINGS.items() for w in words}
_RANKS = {word: rank for rank, word in enumerate(_FIELDS)}


def field_of(header: Hashable) -> str | None:
    return _FIELDS.get(plain(header))


def misspelt_field(header: Hashable) -> str | None:
    """The known header of which this one is probably a misspelling."""
    word = plain(header)
    if word in _NOT_MISSPELT or len(word) < 4 or _OPTION_COLUMN.fullmatch(word):
        return None
    # Such as "Tolerance (%)": ignoring it, or what it adds, would change scores.
    if "tolerance" in word or word.startswith("tol("):
        return "tolerance"
    if word.startswith("answer("):
        return "answer"
    alike = [known for known in _USUAL if known[0] == word[0] and abs(len(known) - len(word)) < 2]
    return next(iter(get_close_matches(word, alike, n=1, cutoff=0.75)), None)


def match_columns(keys: Iterable[str], given: Keys, *, strict: bool) -> tuple[Keys, list[str]]:
    """The keys of each field, and what is wrong with them. The fields in `given` are settled.

    With `strict`, every unknown key is an error. Without it, only a misspelling is.
    """
    free = [key for key in keys if not any(key in taken for taken in given.values())]
    chosen, problems = dict(given), []
    known = [key for key in free if field_of(key) not in (None, *given)]
    for key in sorted(known, key=lambda key: (plain(key) in _LOOSE, _RANKS[plain(key)])):
        field = _FIELDS[plain(key)]
        (first,) = chosen.setdefault(field, (key,))
        if first != key and (strict or _both_count(field, first, key)):
            problems.append(f"{first!r} and {key!r} both mean {field!r}. Rename or remove one.")
    unknown = [key for key in free if not field_of(key)]
    if strict:
        chosen |= {key: (key,) for key in unknown if key in _JSON_ONLY}
        return chosen, problems + [_unknown_key(key) for key in unknown if key not in chosen]
    if "choices" not in chosen and (options := _option_columns(unknown)):
        chosen["choices"] = options
    if chosen.get("choices") and "reference" not in given:
        chosen |= _key_column(unknown, chosen.get("reference"))
    return chosen, problems + _misspellings(unknown, chosen)


def _both_count(field: str, first: str, second: str) -> bool:
    """Whether taking the wrong one of two columns would change what is asked or expected."""
    if plain(first) == plain(second):
        return True
    matters = field in {"prompt", "reference", "tolerance", "unit", "choices", "context"}
    return matters and plain(second) not in _LOOSE


def _option_columns(keys: list[str]) -> tuple[str, ...]:
    """Keys such as A, B, C or choice0, choice1, in that order."""
    series: dict[str, dict[str, str]] = {}
    for key in keys:
        if found := _OPTION_COLUMN.fullmatch(plain(key)):
            series.setdefault(found[1], {})[found[2]] = key
    numbers = [str(number) for number in range(len(ascii_lowercase) + 1)]
    for members in series.values():
        for order in (list(ascii_lowercase), numbers, numbers[1:]):
            if len(found_keys := tuple(takewhile(bool, map(members.get, order)))) > 1:
                return tuple(map(str, found_keys))
    return ()


def _key_column(keys: list[str], usual: tuple[str, ...] | None) -> Keys:
    """The column that names the right option, unless one with a usual name does."""
    if usual and plain(usual[0]) not in ("solution", "ideal"):
        return {}
    named = (key for word in _KEYS for key in keys if plain(key) == word)
    return {"reference": (key,)} if (key := next(named, None)) else {}


def _misspellings(unknown: Iterable[str], chosen: Keys) -> list[str]:
    return [
        f"unknown column {quoted(key)}. Did you mean {meant!r}? "
        "If it is a column of your own, give it a less similar name."
        for key in unknown
        if (meant := misspelt_field(key)) and _FIELDS[meant] not in chosen
    ]


def _unknown_key(key: str) -> str:
    if plain(key) in {"numbers", "terms", "choice", "fields", "plan"}:
        return f'unknown key {key!r}. It belongs inside "checks".'
    if meant := misspelt_field(key):
        return f"unknown key {quoted(key)}. Did you mean {meant!r}?"
    return f"unknown key {quoted(key)}. {suggest(key, _SPELLINGS | _EXACT_SPELLINGS)}"
