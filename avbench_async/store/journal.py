"""journal.jsonl: every outcome, appended as it arrives. The last line for a key wins.

A line is a `Record`, or an event: `start` opens each session of a run, `stop` ends one that was
not killed, and `complete` follows once the reports are written and nothing is missing. `void`
says that all earlier records of one model or scorer are stale.
"""

import io
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from heapq import nlargest
from pathlib import Path
from typing import Any, Literal, Self

import orjson
from pydantic import TypeAdapter

from avbench_async.record import Record
from avbench_async.store.files import own_file
from avbench_async.store.plan import FORMAT

JOURNAL_FILE = "journal.jsonl"
_OVERWRITTEN = f"another program has changed {JOURNAL_FILE}, so answers may be missing"
_RECORD = TypeAdapter(Record).validator
_READ_BYTES = 2048  # records are read in no order, so a larger buffer is filled in vain
_END_OF_TIME = 2e11  # a later Unix time has no date
_COMPLETE = b'{"event":"complete"}\n'


def is_complete(folder: Path) -> bool:
    """Say whether the run's last session left nothing to do."""
    if not (path := folder / JOURNAL_FILE).is_file():
        return False
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(_COMPLETE), 0))
        return file.read() == _COMPLETE


def mark_complete(folder: Path) -> None:
    with (folder / JOURNAL_FILE).open("ab") as file:
        file.write(_COMPLETE)


def first_time(folder: Path) -> float:
    """Return the Unix time of the journal's first line, or 0 if that cannot be read."""
    with (
        suppress(OSError, ValueError, LookupError, TypeError),
        own_file(folder, JOURNAL_FILE).open("rb") as file,
    ):
        return _time_of(orjson.loads(file.readline()))
    return 0.0


def _time_of(entry: Mapping[str, Any]) -> float:
    if not 0 <= entry["at"] < _END_OF_TIME:
        raise ValueError("no clock gives this time")
    return float(entry["at"])


def owner_of(model: str | None, scorer: str | None) -> str:
    """Name who gave a record: its scorer if it is a score, and otherwise its model."""
    return f"scorer {scorer}" if scorer else f"model {model}"


def _read_record(line: bytes) -> Record:
    """Parse a line that may come from anywhere. Raises `ValueError` unless it is a whole record."""
    record: Record = _RECORD.validate_json(line)
    if (
        record["status"] == "answered"
        and ("score" if "scorer" in record else "answer") not in record
    ):
        raise ValueError("the record has no answer")
    return record


def read_records(folder: Path) -> Iterator[Record]:
    """Yield every record in the order written, even those that a later one replaces."""
    with own_file(folder, JOURNAL_FILE).open("rb") as file:
        for line in file:
            with suppress(ValueError):
                yield _read_record(line)


class Journal:
    """A `Journal` finds records by key, and holds only their offsets in memory.

    A line that is torn, by a kill or a power cut, is passed over as if never written, and so is
    one that is not a record. A run that has no folder yet has an empty journal.
    """

    def __init__(self, folder: Path | None) -> None:
        # Each key's offset. Numbers as keys take half the memory of their hex form.
        self._offsets: dict[int, int] = {}
        self.size = 0  # in bytes
        self._ends_whole = True
        self._void_before: dict[str, int] = {}  # by owner, the offset of its first sound record
        self.servers: dict[str, str] = {}  # by owner, its server when a session last began
        self.sessions: list[tuple[float, float]] = []  # the Unix times of each start and end
        path = folder and own_file(folder, JOURNAL_FILE)
        self._reader = path.open("rb", _READ_BYTES) if path and path.exists() else io.BytesIO()
        self._scan()

    def _scan(self) -> None:
        line = b"\n"
        starts: list[float] = []
        ends: list[float] = []
        for line in self._reader:
            # A power cut can leave zeros in front of the lines that did reach the disk.
            whole = line[line.rfind(b"\0") + 1 :]
            self.size += len(line)
            try:
                entry = orjson.loads(whole)
                if "key" in entry:
                    self._note(entry, self.size - len(whole))
                elif entry["event"] == "start":
                    starts.append(_time_of(entry))
                    ends.append(starts[-1])
                    self.servers |= {owner: str(s) for owner, s in entry.get("servers", {}).items()}
                elif entry["event"] == "void":
                    self._void_before[entry["owner"]] = self.size
                ends[-1] = _time_of(entry)
            except (ValueError, LookupError, TypeError, AttributeError):
                continue
        self._ends_whole = line.endswith(b"\n")
        self.sessions = list(zip(starts, ends, strict=True))

    def _note(self, record: Record, offset: int) -> None:
        self._offsets[int(record["key"], 16)] = offset

    @property
    def duration_s(self) -> float:
        """The time spent running, over all sessions."""
        return sum(max(end - start, 0.0) for start, end in self.sessions)

    @property
    def is_empty(self) -> bool:
        return not self._offsets

    def get(self, key: str) -> Record | None:
        offset = self._offsets.get(int(key, 16))
        if offset is None:
            return None
        self._reader.seek(offset)
        try:
            record = _read_record(self._reader.readline())
        except ValueError:
            return None
        if self._void_before:
            owner = owner_of(record.get("model"), record.get("scorer"))
            if offset < self._void_before.get(owner, 0):
                return None
        return record if record.get("key") == key else None  # another program may have written here

    def void(self, owner: str) -> None:
        """Find none of the records that `owner` has given so far. Only a writer stores that."""
        self._void_before[owner] = self.size

    def newest(self, count: int) -> list[Record]:
        """Return the answers and errors among the last records written, the newest first."""
        keys = nlargest(count, self._offsets, key=self._offsets.__getitem__)
        records = filter(None, (self.get(f"{key:032x}") for key in keys))
        return [record for record in records if "scorer" not in record]

    def close(self) -> None:
        """Free the file and the index."""
        self._reader.close()
        self._offsets = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class JournalWriter(Journal):
    """This is a run's one writer. Whoever opens it must hold the run folder's lock."""

    def __init__(self, folder: Path) -> None:
        self._file = own_file(folder, JOURNAL_FILE).open("ab", buffering=0)
        super().__init__(folder)

    def mark(self, event: Literal["start", "stop", "void"], **details: object) -> None:
        self._write({"event": event, "format": FORMAT, "at": time.time(), **details})

    def void(self, owner: str) -> None:
        self.mark("void", owner=owner)
        super().void(owner)

    def append(self, record: Record) -> None:
        """Hand `record` to the operating system, so that it outlives this process."""
        record["at"] = time.time()
        self._note(record, self._write(record))

    def read_back(self, key: str) -> Record:
        """Return a record that is known to be in the journal. Raises `OSError` if it has gone."""
        if record := self.get(key):
            return record
        raise OSError(_OVERWRITTEN)

    def _write(self, entry: Mapping[str, Any]) -> int:
        """Append one line and return its offset."""
        if not self._ends_whole:
            self.size += self._file.write(b"\n")
        line, offset = orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE), self.size
        self._ends_whole = False
        while line:  # on a nearly full disk a write is short, and the next one raises
            written = self._file.write(line)
            self.size += written
            line = line[written:]
        self._ends_whole = True
        return offset

    def is_in(self, folder: Path) -> bool:
        """Say whether the journal of `folder` is still the file that is open here."""
        try:
            return os.path.samestat((folder / JOURNAL_FILE).stat(), os.fstat(self._file.fileno()))
        except (FileNotFoundError, NotADirectoryError):
            return False

    def check_size(self) -> None:
        """Raise `OSError` if another program has written over the open file."""
        if os.fstat(self._file.fileno()).st_size != self.size:
            self._ends_whole = False
            raise OSError(_OVERWRITTEN)

    def move_to(self, folder: Path) -> None:
        """Copy the open file, even if it was deleted, to a new `folder`, and write there."""
        path = folder / JOURNAL_FILE
        with path.open("xb") as copy:
            self._reader.seek(0)
            shutil.copyfileobj(self._reader, copy)
        with path.open("ab") as moved:  # `sync` may be using the old number in a thread
            os.dup2(moved.fileno(), self._file.fileno(), inheritable=False)
        self._reader.close()
        self._reader = path.open("rb", _READ_BYTES)

    def sync(self) -> None:
        """Force what is written on to the disk. This blocks, so call it from a thread."""
        os.fsync(self._file.fileno())

    def close(self) -> None:
        super().close()
        self._file.close()
