"""What every reader returns: the rows of one file, with their cells still as written."""

import ast
import json
import re
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any, Self
from unicodedata import normalize

from avbench_async.errors import UsageError

MOST_FILE_BYTES = 2**30
MOST_COLUMNS = 2000
SAMPLE_ROWS = 100  # how many rows a guessed mapping is tried on
TOO_DEEP = "is nested too deeply, by hundreds of levels. A case needs only five."
# Scripts that put no spaces between words: Chinese, and then Japanese kana, Thai, Lao, Burmese and
# Khmer. A word has about two characters of the first, or four of the others.
HAN = "\u3400-\u9fff"
OTHER_UNSPACED = "\u3040-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(rf"[{HAN}]{{1,2}}|[{OTHER_UNSPACED}]{{1,4}}|[^\s{HAN}{OTHER_UNSPACED}]+")
_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")

# Where a row is ("row 7") and its cells by key, or else what keeps it from being read.
Row = tuple[str, dict[str, Any] | str]


@dataclass(frozen=True, slots=True)
class Source:
    """The rows of one file. Reading them raises `UsageError` where the rest cannot be read."""

    folder: Path
    rows: Iterable[Row]
    # In a .json file, a case with `checks` may not have unknown keys. Any other row may.
    is_json: bool = False
    # Spreadsheets separate cells with semicolons in countries that write decimal commas.
    semicolons: bool = False
    outside: dict[str, Any] = field(default_factory=dict)  # what nested rows have beside them


@dataclass(frozen=True, slots=True)
class SpoiltCell:
    """A cell that no longer holds what was meant. It is an error only in a column that is read."""

    problem: str
    text: str | None = None  # what a label, such as a category, may use all the same


class ShownNumber(str):
    """The text that a spreadsheet shows for a number. Its decimal mark is always a point."""

    stored: float
    hidden: float  # half of the last place shown, if the stored number has more digits; else 0

    def __new__(cls, text: str, stored: float, hidden: float) -> Self:
        shown = super().__new__(cls, text)
        shown.stored, shown.hidden = stored, hidden
        return shown


def refuse_wide(count: int, place: str) -> None:
    """Raise `UsageError` if a row with `count` columns is past the limit."""
    if count > MOST_COLUMNS:
        raise UsageError(
            f"{place}: has {count:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Delete the columns that the questions do not need."
        )


def not_a_case(value: object) -> str:
    return f'{quoted(value)} is not a case. Write an object: {{"prompt": ...}}.'


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with every kind of line end as a line feed."""
    fix = (
        "Save it again as UTF-8: in Excel choose 'CSV UTF-8' or .xlsx, "
        "in an editor set the encoding to UTF-8."
    )
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"is not UTF-8 text (line {line}). {fix}") from None
    if "\0" in text:
        raise UsageError(f"is not UTF-8 text: it holds zero bytes. {fix}")
    return text


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def as_text(value: object) -> str:
    """A cell as text. A whole number has no ".0", whichever type carried it."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def folded(text: str) -> str:
    """Return `text` without the differences of letter case, spacing and Unicode form."""
    return " ".join(normalize("NFKC", text).casefold().split())


def word_count(text: str) -> int:
    """The number of words in `text`, estimated for a script that has no spaces."""
    return len(text.split() if text.isascii() else _WORD.findall(text))


def parse_cell(text: str) -> object:
    """A list or an object that a table holds as JSON, or as Python or numpy prints it."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        # numpy leaves out the commas, and Python would then join the texts.
        with_commas = _QUOTED.sub(lambda found: found[1] + ("," if found[2] else ""), text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(with_commas.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise UsageError(f"{quoted(text)} should be a list in JSON. Correct it.") from None


def plain_value(value: object) -> object:
    """A cell in plain Python types; None for pandas' and numpy's missing values."""
    if value is None or type(value) in (str, int) or isinstance(value, bool | list | dict):
        return value
    if isinstance(value, bytes):  # text, or else a picture
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value
    # A value of theirs can exist only if the library is already loaded.
    pandas, numpy = sys.modules.get("pandas"), sys.modules.get("numpy")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if numpy and isinstance(value, numpy.ndarray | numpy.bool_):
        return value.tolist()
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, float) or (numpy and isinstance(value, numpy.floating)):
        # By its digits, so that a float32 0.1 stays 0.1.
        return float(str(value)) if value == value else None
    return list(value) if isinstance(value, tuple) else str(value)
