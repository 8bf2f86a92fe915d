"""Which options a bank's key names. It may be a letter, an option's text or an index.

A key such as 2 can be read in several ways, so a file's keys are read together.
"""

import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase as LETTERS
from typing import Literal

from avbench_async.case import Checks, ChoiceCheck, FieldCheck
from avbench_async.config import CaseSource
from avbench_async.errors import UsageError
from avbench_async.quantities.numerals import plain_typing
from avbench_async.suites.files.columns import plain
from avbench_async.suites.files.options import StoredOptions
from avbench_async.suites.files.source import as_text, folded, quoted

# A number is the index of the first option.
Way = Literal["letter", "text", "marks", 0, 1]
# The positions of the options that a key names, for each way in which it can be read.
Readings = dict[Way, tuple[int, ...]]

_FIRST_INDEXES: tuple[Literal[0, 1], ...] = (0, 1)
_LETTER = re.compile(
    r"(?:(?:the )?answer(?: is|:)? |option |choice )?\(?([a-z])(?:[).:]|[).:] (.+)| [-–] (.+))?",
    re.IGNORECASE | re.DOTALL,
)
_SAME_TRUTH = {"true": "yes", "false": "no", "yes": "true", "no": "false"}
_GAP = re.compile(r"\s*(?:[,;|/&+\n]\s*(?:and\s)?|\sand\s)\s*")


def choice_checks(letters: str, positions: Sequence[int]) -> Checks:
    """The check of a question with the options `letters`, of which `positions` are right."""
    right = tuple(letters[at] for at in sorted(positions))
    if len(right) == 1:
        return Checks(choice=ChoiceCheck(tuple(letters), right[0]))
    return Checks(fields=(FieldCheck("Answer", "set", right, tuple(letters)),))


def read_key(key: object, options: StoredOptions, source: CaseSource) -> Readings:
    """Every reading of `key` that `source` allows. Raises `UsageError` if it has none."""
    count = len(options.texts)
    if key is None:
        return {"marks": options.marked}
    if isinstance(key, list) and len(key) == count > 2 and set(map(str, key)) == {"0", "1"}:
        return {"marks": tuple(at for at, mark in enumerate(key) if int(mark))}
    names = _names(options, source)
    for parts in _splits(key, options):
        readings: Readings = {}
        for way, positions in names.items():
            found = [positions.get(part, positions.get(_folded(part), -1)) for part in parts]
            if found and -1 not in found:
                readings[way] = tuple(sorted(set(found)))
        if source.first_index in readings:
            return {way: each for way, each in readings.items() if way == source.first_index}
        if readings:
            return readings
    raise UsageError(
        f"reference: {quoted(key)} names none of the options, A to {LETTERS[count - 1]}. "
        "Give the right one's letter or text. If these are not options, map `choices = []`."
    )


def shared_ways(keys: Sequence[tuple[str, Readings]]) -> set[Way]:
    """The ways in which a file's keys may be read. Each key comes with its row.

    Raises `UsageError` where the file does not prove which way is meant.
    """
    ways = _common([readings for _, readings in keys])
    indexes = [(row, readings) for row, readings in keys if readings.keys() & {0, 1}]
    ways = ways or _common([readings for _, readings in indexes])
    if indexes and not ways:
        rows = [next(row for row, each in indexes if way not in each) for way in _FIRST_INDEXES]
        raise UsageError(
            f"its keys count neither all from 0 (see {rows[0]}) nor all from 1 "
            f"(see {rows[1]}). Correct them, or give letters."
        )
    for row, readings in keys:
        if len({readings[way] for way in ways & readings.keys() or readings}) > 1:
            raise _ambiguous(row, ways & readings.keys() or set(readings))
    return ways


def way_of(readings: Readings, ways: set[Way]) -> Way:
    """Return the way in which one key is read, given the file's `shared_ways`."""
    return next((way for way in readings if way in ways), next(iter(readings)))


def _common(keys: list[Readings]) -> set[Way]:
    return set.intersection(*map(set, keys)) if keys else set()


def _ambiguous(row: str, ways: set[Way]) -> UsageError:
    """Build the error for keys with two readings. It offers no guess, since either may be wrong."""
    if not ways & {0, 1}:
        return UsageError(
            f"{row}: the key is one option's letter and another's text. Say which in `cases`: give "
            'the file as a table with reference_is = "letter" or reference_is = "text".'
        )
    as_texts = ' If the keys are the options\' texts, write reference_is = "text" instead.'
    return UsageError(
        f"its keys are numbers, and nothing in it proves how they count the options (see {row}). "
        "Give it in `cases` as { file = ..., first_index = 0 } if the first option is 0, "
        f"or with first_index = 1 if it is 1.{as_texts if 'text' in ways else ''}"
    )


def _names(options: StoredOptions, source: CaseSource) -> dict[Way, dict[str, int]]:
    """For each way of reading a key, the position that each name stands for."""

    def table(names: Sequence[str]) -> dict[str, int]:
        pairs = list(zip(names, range(len(options.texts)), strict=False))[::-1]
        return {_folded(name): at for name, at in pairs} | dict(pairs)

    own = table([*map(plain, options.labels)]) | table(options.labels)
    has_letters = any(len(label) == 1 and label.isalpha() for label in options.labels)
    names: dict[Way, dict[str, int]] = {
        "letter": own if has_letters else table(LETTERS) | own,
        "text": table(options.texts),
    }
    if source.reference_is:
        return {source.reference_is: names[source.reference_is]}
    has_numbers = any(label.isdecimal() for label in options.labels)
    for first in _FIRST_INDEXES:
        if first == source.first_index or (source.first_index is None and not has_numbers):
            names[first] = table([str(first + at) for at in range(len(options.texts))])
    return names


def _splits(key: object, options: StoredOptions) -> Iterator[list[str]]:
    """The key as one name, and then as several."""
    if isinstance(key, list):
        yield [as_text(each).strip() for each in key]
        return
    text = as_text(key).strip()
    yield [text]
    yield [re.sub(r"\.0+$", "", text)]
    yield [_SAME_TRUTH.get(text.casefold(), text)]
    yield [plain(text)] if text[:1].isalpha() else []
    yield [part.strip("()'\"") for part in _GAP.split(text.strip("[]."))]
    if letter := _LETTER.fullmatch(text):
        wording = _folded(letter[2] or letter[3] or "")
        named = [LETTERS[at] for at, each in enumerate(options.texts) if _folded(each) == wording]
        if not named or letter[1].upper() in named:
            yield [letter[1]]
    yield text.split()
    if text.isupper() and list(text) == sorted(set(text)):
        yield list(text)


def _folded(text: str) -> str:
    return folded(plain_typing(text)).removesuffix(".")
