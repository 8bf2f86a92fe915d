"""reviews.csv, in which people overrule scores, and the record of which answer each row is for."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from hashlib import blake2b
from pathlib import Path

import orjson
from pydantic import BaseModel, ValidationError

from avbench_async.case import Case
from avbench_async.errors import UsageError
from avbench_async.store.files import replacing

REVIEWS_FILE = "reviews.csv"
PINS_FILE = "reviews.pins.json"
FORMAT = 1
_NEEDED = ("model", "case_id", "score")
_HEADER_WITHIN_ROWS = 20
# The ' that keeps a spreadsheet from taking a cell for a formula.
_TEXT_MARK = re.compile(r"^'(?=\s*[-+=@－＋＝＠])")
_FORMULA = re.compile(r"^(?=[-+=@－＋＝＠])")


@dataclass(frozen=True, kw_only=True)
class ReviewRow:
    """The cells of one row, as typed."""

    row: int  # as a spreadsheet numbers it
    model: str = ""
    case_id: str = ""
    repeat: str = ""
    score: str = ""
    reviewer: str = ""
    note: str = ""
    answer_id: str = ""


_COLUMNS = [field.name for field in fields(ReviewRow)][1:]


class _PinsFile(BaseModel):
    format: int
    pins: dict[str, str]


def answer_id(case: Case, answer: str) -> str:
    """Names this answer to this question. The first letter keeps it text in a spreadsheet."""
    return "a" + short_hash(case.question, case.image, answer, *case.messages)


def short_hash(*parts: object) -> str:
    return blake2b(orjson.dumps(parts), digest_size=8).hexdigest()


def read_rows(folder: Path) -> list[ReviewRow]:
    """The rows that are not empty. Raises `UsageError` if the file cannot be read as a table."""
    try:
        text = (folder / REVIEWS_FILE).read_text(encoding="utf-8-sig")
        return list(_rows(text)) if text.strip() else []
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        reason = "is not UTF-8 text. In Excel, save it as 'CSV UTF-8'"
    except OSError as error:
        reason = f"cannot be opened: {error.strerror}"
    raise UsageError(f"{REVIEWS_FILE} {reason}.")


def _rows(text: str) -> Iterator[ReviewRow]:
    separator, at, header = _find_header(text)
    table = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(table, 1):
            if number <= at:
                continue
            if any(cell.strip() for cell in cells[len(header) :]):
                raise UsageError(
                    f"{REVIEWS_FILE}, row {number}, has more cells than the header. Put quotes "
                    f"round a cell that holds {separator!r}."
                )
            named = zip(header, cells, strict=False)
            kept = {k: _TEXT_MARK.sub("", cell.strip()) for k, cell in named if k in _COLUMNS}
            if any(kept.values()):
                yield ReviewRow(row=number, **kept)
    except csv.Error as error:
        raise UsageError(
            f"{REVIEWS_FILE}, row {number + 1}, cannot be read ({error}). Check its quotes."
        ) from None


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The separator, the header's row number, and its columns' names."""
    for separator in ",;\t|":
        top = csv.reader(io.StringIO(text[:20_000]), delimiter=separator, skipinitialspace=True)
        for number, cells in zip(range(1, _HEADER_WITHIN_ROWS + 1), top, strict=False):
            names = [re.sub(r"[\s_-]+", "_", cell.strip().casefold()) for cell in cells]
            if not set(names).issuperset(_NEEDED):
                continue
            if twice := [name for name in _COLUMNS if names.count(name) > 1]:
                raise UsageError(f"{REVIEWS_FILE} has two columns named {twice[0]}. Keep one.")
            return separator, number, names
    raise UsageError(f"{REVIEWS_FILE} needs a header with the columns model, case_id and score.")


def append_row(folder: Path, row: ReviewRow) -> None:
    """Add a row to reviews.csv, with the separator and the columns that the file has."""
    path, separator, columns = folder / REVIEWS_FILE, ",", _COLUMNS
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    with suppress(UsageError):  # the reports say what is wrong with the file
        separator, _, columns = _find_header(text)
    with path.open("a", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, delimiter=separator)
        if not text.strip():
            table.writerow(columns)
        elif not text.endswith("\n"):
            table.writerow([])
        table.writerow(_FORMULA.sub("'", getattr(row, c)) if c in _COLUMNS else "" for c in columns)


def read_pins(folder: Path) -> dict[str, str]:
    """By the hash of a review, the `answer_id` of the answer that it was first read with."""
    try:
        stored = _PinsFile.model_validate_json((folder / PINS_FILE).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError:
        raise UsageError(
            f"{PINS_FILE} is damaged. If you delete it, each review holds for today's answer."
        ) from None
    if stored.format > FORMAT:
        raise UsageError(f"{PINS_FILE} has format {stored.format}. Upgrade avbench_async.")
    return stored.pins


def write_pins(folder: Path, pins: dict[str, str]) -> None:
    with replacing(folder / PINS_FILE) as file:
        file.write(_PinsFile(format=FORMAT, pins=pins).model_dump_json(indent=1).encode() + b"\n")
