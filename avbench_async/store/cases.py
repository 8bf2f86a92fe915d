"""A list of cases whose memory does not grow with their text."""

import tempfile
import weakref
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO, overload

from avbench_async.case import CASE, Case

_MOST_HELD_BYTES = 20_000_000  # as JSON with every field. Parsed, they take two to three times that
_DEFAULTS_BYTES = 500  # what the fields that a line leaves out would add to it
_UNSTORED = {"episode": {"_environment"}}


def case_line(case: Case) -> bytes:
    """Write a case for the plan file. A field that has its default is left out."""
    line = CASE.serializer.to_json(case, exclude_defaults=True, exclude=_UNSTORED, warnings=False)
    return line + b"\n"


class CaseList(Sequence[Case]):
    """The first cases are held in memory. The rest are in a temporary file, and parsed on use.

    A case that comes from the file has lost its episode's environment, as one in a plan has.
    """

    def __init__(self) -> None:
        self._held: list[Case] = []
        self._held_bytes = 0
        self._offsets = array("q", [0])  # of each line in the file, and of the file's end
        self._latest: tuple[int, Case] | None = None  # a case is used for several models in a row

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def append(self, case: Case, line: bytes | None = None) -> None:
        """Add `case`. Giving its `line` of JSON saves the work of making one."""
        line = line or case_line(case)
        if self._held_bytes < _MOST_HELD_BYTES:
            self._held.append(case)
            self._held_bytes += len(line) + _DEFAULTS_BYTES
            return
        self._file.seek(self._offsets[-1])
        self._offsets.append(self._offsets[-1] + self._file.write(line))

    def __len__(self) -> int:
        return len(self._held) + len(self._offsets) - 1

    @overload
    def __getitem__(self, place: int) -> Case: ...

    @overload
    def __getitem__(self, place: slice) -> list[Case]: ...

    def __getitem__(self, place: int | slice) -> Case | list[Case]:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        if 0 <= place < len(self._held) or len(self._offsets) == 1:
            return self._held[place]
        place = range(len(self))[place]
        if not self._latest or self._latest[0] != place:
            stored = self._stored(place)
            self._latest = (
                place,
                CASE.validator.validate_json(stored) if isinstance(stored, bytes) else stored,
            )
        return self._latest[1]

    def __iter__(self) -> Iterator[Case]:
        yield from self._held
        yield from map(self.__getitem__, range(len(self._held), len(self)))

    def unparsed(self, count: int) -> Iterator[Case | bytes]:
        """Yield the first `count` cases, and those that are in the file as their lines."""
        return map(self._stored, range(count))

    def _stored(self, place: int) -> Case | bytes:
        if (line := place - len(self._held)) < 0:
            return self._held[place]
        self._file.seek(self._offsets[line])
        return self._file.read(self._offsets[line + 1] - self._offsets[line])
