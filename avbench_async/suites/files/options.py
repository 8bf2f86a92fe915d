"""The options of a multiple-choice question, from the shapes in which banks store them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from string import ascii_uppercase as LETTERS
from typing import Any

from avbench_async.errors import UsageError
from avbench_async.suites.files.columns import plain
from avbench_async.suites.files.referring import names_all_others, names_letters
from avbench_async.suites.files.source import SpoiltCell, as_text, parse_cell, quoted

_TEXT_KEYS = ("text", "content", "option", "answer", "choice")
_LABEL_KEYS = ("label", "letter", "key", "id")
_MARK_KEYS = ("correct", "iscorrect", "right")
_LISTED_LETTER = re.compile(r"(?<![^\s(\[*])([A-Za-z])[).:\]]")
_LETTERED = re.compile(r"(?:^|[,;]?\s+)\(?([A-Za-z]) ?[).:]\s+")
_LEADING_LETTER = re.compile(r"\(?([A-Za-z])(?:\) ?|[.:] )\s*(.+)", re.DOTALL)


class OptionColumns(dict[str, Any]):
    """Options that each have a column, by its header."""


@dataclass(frozen=True, slots=True)
class StoredOptions:
    """Options in the order in which they are sent."""

    texts: tuple[str, ...]
    labels: tuple[str, ...] = ()  # the file's own names for them, if it has any
    marked: tuple[int, ...] = ()  # the positions of those that the file marks as right

    def shuffled(self, seed: str) -> "StoredOptions":
        """Order the options by `seed` and their texts, with any that name the others last."""
        if names_letters(self.texts):
            return StoredOptions(self.texts)
        texts = [text for text in self.texts if not names_all_others(text)]
        moved = [texts[at] for at in shuffled_order(texts, seed)]
        return StoredOptions((*moved, *filter(names_all_others, self.texts)))


def read_options(cell: object) -> StoredOptions | None:
    """The options in a cell or in `OptionColumns`; None if there are none."""
    if isinstance(cell, str):
        cell = _split(cell.strip())
    if cell is None:
        return None
    options = _shape(cell)
    texts = list(options.texts)
    while texts and not texts[-1]:
        texts.pop()
    if not texts:
        return None
    if "" in texts:
        raise UsageError(f"choices: option {LETTERS[texts.index('') % 26]} is empty. Fill it in.")
    if not 2 <= len(texts) <= len(LETTERS):
        raise UsageError(f"choices: {quoted(texts)} should be 2 to {len(LETTERS)} options.")
    return replace(options, texts=_without_letters(texts), labels=options.labels[: len(texts)])


def marks_right_options(cell: object) -> bool:
    """Say whether `cell` is like `[{"text": "Vx", "correct": true}]` or `{"Vx": 1, "Vy": 0}`."""
    if isinstance(cell, dict):
        return len(cell) > 1 and _are_marks(cell) and 1 in cell.values()
    return isinstance(cell, list) and any(
        isinstance(each, dict) and _member(each, _MARK_KEYS) is True for each in cell
    )


def listed_letters(text: str) -> str:
    """The letters from A on that `text` lists options under, as in "A) ... B) ..."."""
    listed = {letter.upper() for letter in _LISTED_LETTER.findall(text)}
    count = next((at for at, letter in enumerate(LETTERS) if letter not in listed), len(LETTERS))
    return LETTERS[:count] if count > 1 else ""


def shuffled_order(texts: Sequence[str], seed: str) -> list[int]:
    """Return the positions of `texts` in an order that depends only on `seed` and the texts."""
    return sorted(
        range(len(texts)), key=lambda at: sha256(ascii((seed, texts[at])).encode()).digest()
    )


def _split(text: str) -> object:
    """A list or an object that was saved as text, or options that were typed into one cell."""
    if text.startswith(("[", "{")) and text.endswith(("]", "}")):
        return parse_cell(text)
    first, *parts = _LETTERED.split(text)
    letters = "".join(parts[::2]).upper()
    if not first and len(letters) > 1 and LETTERS.startswith(letters):
        return parts[1::2]
    for separator in "\n|;":
        if separator in text:
            return [part for part in text.split(separator) if part.strip()]
    if not text:
        return None
    raise UsageError(
        f"choices: {quoted(text)} is not a list of options. Put each on a line or in a column "
        "of its own. If the column holds something else, map `choices = []`."
    )


def _shape(cell: object) -> StoredOptions:
    if isinstance(cell, OptionColumns) and any(isinstance(one, list) for one in cell.values()):
        cell = [each for one in cell.values() for each in (one if isinstance(one, list) else [one])]
    if isinstance(cell, dict) and isinstance(texts := _member(cell, _TEXT_KEYS), list):
        labels = _member(cell, _LABEL_KEYS)  # Hugging Face stores a list for each key
        return _labelled(texts, labels if isinstance(labels, list) else [])
    if isinstance(cell, dict):
        if not isinstance(cell, OptionColumns) and _are_marks(cell):
            return StoredOptions(tuple(map(_text, cell)), marked=_positions(list(cell.values())))
        return _labelled(list(cell.values()), list(cell))
    if not isinstance(cell, list | tuple):
        raise UsageError(f"choices: {quoted(cell)} is not a list of options.")
    if not all(isinstance(each, dict) and _member(each, _TEXT_KEYS) is not None for each in cell):
        return _labelled(list(cell), [])
    texts, labels, marks = (
        [_member(each, keys) for each in cell] for keys in (_TEXT_KEYS, _LABEL_KEYS, _MARK_KEYS)
    )
    if marked := _positions(marks):
        return StoredOptions(tuple(map(_text, texts)), marked=marked)
    return _labelled(texts, labels)


def _labelled(texts: list[Any], labels: list[Any]) -> StoredOptions:
    if len(labels) != len(texts) or None in labels:
        return StoredOptions(tuple(map(_text, texts)))
    pairs = list(zip(map(_text, labels), map(_text, texts), strict=True))
    if all(len(label) == 1 for label, _ in pairs):  # an object's keys may come in any order
        pairs.sort()
    return StoredOptions(tuple(text for _, text in pairs), tuple(label for label, _ in pairs))


def _are_marks(cell: dict[Any, Any]) -> bool:
    """Whether `cell` is like `{"Rudder": 0, "Aileron": 1}`."""
    return all(mark in (0, 1) for mark in cell.values()) and any(len(str(key)) > 1 for key in cell)


def _positions(marks: list[Any]) -> tuple[int, ...]:
    return tuple(at for at, mark in enumerate(marks) if mark == 1)


def _member(members: dict[Any, Any], names: tuple[str, ...]) -> Any:
    by_name = {plain(key): value for key, value in members.items()}
    return next((by_name[name] for name in names if name in by_name), None)


def _text(option: object) -> str:
    if isinstance(option, SpoiltCell):
        raise UsageError(f"choices: an option {option.problem}")
    if not isinstance(option, str | int | float | None):
        raise UsageError(f"choices: the option {quoted(option)} should be text.")
    return "" if option is None or option != option else as_text(option).strip()


def _without_letters(texts: list[str]) -> tuple[str, ...]:
    """Options that start with "A) ", "B) " and so on lose that, since they are lettered again."""
    found = [each for each in map(_LEADING_LETTER.fullmatch, texts) if each]
    if "".join(each[1] for each in found).upper() == LETTERS[: len(texts)]:
        return tuple(each[2] for each in found)
    return tuple(texts)
