"""reviews.csv, in which people overrule scores, and the record of which answer each row is for.

Rows are only ever added, under one lock, and a later row wins. Other files named `reviews*.csv`,
such as those that report.html saves, bring rows that are copied to reviews.csv once.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from avbench_async.case import Case
from avbench_async.errors import UsageError
from avbench_async.store.files import own_file, replacing
from avbench_async.store.review_table import COLUMNS, ReviewRow, ReviewTable

REVIEWS_FILE = "reviews.csv"
PINS_FILE = "reviews.pins.json"
FORMAT = 2  # format 1 has no `seen`
# Takes new rows while reviews.csv cannot, because it is damaged or a spreadsheet has locked it.
_WAITING_FILE = "reviews-waiting.csv"
_LOCK_FILE = ".reviews.lock"


class Pins(BaseModel):
    """reviews.pins.json: what is remembered of the rows."""

    format: int = FORMAT
    # By the hash of a review, the `answer_id` of the answer that it was first read with.
    pins: dict[str, str] = {}
    # The `marked_at` of each row that has been in reviews.csv, by its id. None is copied in again.
    seen: dict[str, str] = {}


@dataclass
class StoredReviews:
    """What a run folder holds. `rows` are those of reviews.csv, and `waiting` are to be added."""

    rows: list[ReviewRow] = field(default_factory=list)
    waiting: list[ReviewRow] = field(default_factory=list)
    pins: Pins = field(default_factory=Pins)  # in which all those rows are seen
    is_saved: bool = True  # whether the pins on disk are the same
    errors: list[str] = field(default_factory=list)  # one for each file that cannot be read


def answer_id(case: Case, answered: Mapping[str, Any]) -> str:
    """Name the answer of a record or result. The first letter keeps it text in a spreadsheet."""
    if not case.episode:
        return text_id(case, answered["answer"])
    turns = [
        (turn.get("content"), [(c["name"], c["arguments"]) for c in turn.get("tool_calls", ())])
        for turn in answered.get("exchange", ())
    ]
    return "e" + short_hash(text_id(case, answered["answer"]), turns)


def text_id(case: Case, answer: str) -> str:
    """Name an answer by its text alone, as format 1 did for an episode too."""
    return "a" + short_hash(case.question, case.image, answer, *case.messages)


def short_hash(*parts: object) -> str:
    return blake2b(orjson.dumps(parts), digest_size=8).hexdigest()


def review_files(folder: Path) -> list[Path]:
    """List reviews.csv, if there is one, and then the files that bring rows to it."""
    own = [path for path in [folder / REVIEWS_FILE] if path.exists()]
    found = sorted(folder.glob("[Rr]eviews*.[Cc][Ss][Vv]"), key=lambda path: path.stem)
    # Some systems take Reviews.csv for reviews.csv.
    return own + [path for path in found if path.exists() and not any(map(path.samefile, own))]


def read_reviews(folder: Path) -> StoredReviews:
    """Read every review of a run. Nothing is written, and no lock is needed."""
    try:
        # The pins are written last and read first, so a row that is being copied is never missed.
        stored = StoredReviews(pins=_read_pins(folder))
    except UsageError as error:
        return StoredReviews(errors=[str(error)])
    seen, brought = stored.pins.seen, []
    count, last_row = len(seen), 1
    for path in review_files(folder):
        try:
            table = ReviewTable.read(path)
        except UsageError as error:
            stored.errors.append(str(error))
            continue
        rows = table.rows()
        if path.name == REVIEWS_FILE:
            stored.rows, last_row = rows, len(table.lines)
            seen.update((_row_id(row), row.marked_at) for row in rows)
            continue
        stored.errors += [f"{path.name}, row {row.row}: {row.fault}." for row in rows if row.fault]
        brought += [row for row in rows if not row.fault]
    latest = {row.subject: row.marked_at for row in stored.rows}
    for row in sorted(brought, key=lambda row: row.marked_at):
        if _row_id(row) not in seen and not "" < row.marked_at < latest.get(row.subject, ""):
            last_row += 1
            stored.waiting.append(replace(row, row=last_row))
        seen[_row_id(row)] = row.marked_at
    stored.is_saved = len(seen) == count
    return stored


def _row_id(row: ReviewRow) -> str:
    return short_hash(*(getattr(row, column) for column in COLUMNS))


def save_reviews(folder: Path, pins: Mapping[str, str]) -> None:
    """Copy the waiting rows to reviews.csv, and add `pins` to those that are stored."""
    with suppress(UsageError), FileLock(own_file(folder, _LOCK_FILE)):  # a caution names a bad file
        _copy_waiting(folder, pins)


def _copy_waiting(folder: Path, pins: Mapping[str, str]) -> None:
    on_disk, stored = _read_pins(folder), read_reviews(folder)
    kept = Pins(pins={**pins, **on_disk.pins}, seen=on_disk.seen)
    try:
        if stored.waiting:
            _add(folder / REVIEWS_FILE, stored.waiting)
        kept.seen = stored.pins.seen
    finally:
        with replacing(folder / PINS_FILE) as file:
            file.write(kept.model_dump_json(indent=1).encode() + b"\n")


def append_row(folder: Path, row: ReviewRow) -> None:
    """Store a row after all others. It is on the disk when this returns."""
    with FileLock(own_file(folder, _LOCK_FILE)):
        try:
            if review_files(folder) not in ([], [folder / REVIEWS_FILE]):
                _copy_waiting(folder, {})
            _add(folder / REVIEWS_FILE, [row])
        except UsageError:
            _add(folder / _WAITING_FILE, [row])


def _add(path: Path, rows: Sequence[ReviewRow]) -> None:
    content = ReviewTable.read(path).with_rows(rows).encode("utf-8-sig")
    try:
        with replacing(path) as file:
            file.write(content)
    except PermissionError as error:
        raise UsageError(f"{path.name} cannot be written: {error.strerror}.") from None


def _read_pins(folder: Path) -> Pins:
    try:
        stored = Pins.model_validate_json(own_file(folder, PINS_FILE).read_bytes())
    except FileNotFoundError:
        return Pins()
    except ValidationError:
        raise UsageError(
            f"{PINS_FILE} is damaged. If you delete it, each review holds for today's answer."
        ) from None
    if stored.format > FORMAT:
        raise UsageError(f"{PINS_FILE} has format {stored.format}. Upgrade avbench_async.")
    return stored
