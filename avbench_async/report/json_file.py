"""results.json, written a result a line, with the summary after the results."""

from array import array
from collections.abc import Iterator
from itertools import compress, count
from operator import lt
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from avbench_async.analysis.summary import Summary
from avbench_async.report.advice import explain
from avbench_async.report.cautions import find_cautions
from avbench_async.report.verdict import verdict
from avbench_async.report.wording import NOTICE
from avbench_async.results.result import Result

FORMAT = 1
_READ_BYTES = 2048  # the cases are read in no order, so a larger buffer is filled in vain


def figures(summary: Summary) -> dict[str, Any]:
    """Gather all that results.json holds after the results."""
    found, plan = summary.verdict, summary.plan
    head = {
        "status": "complete" if summary.complete else "partial",
        "notice": NOTICE,
        "verdict": str(verdict(summary)),
        "recommended": found.recommended,
        "less_safe_than": found.safer.get(found.models[0], []) if found.models else [],
        "cautions": find_cautions(summary),
        "sittings": summary.sessions,  # its name in format 1
        "models": [vars(model) | {"problems": explain(model, plan)} for model in summary.models],
    }
    rest = vars(summary) | {"plan": plan.model_dump(mode="json")}
    return head | {k: v for k, v in rest.items() if k not in (*head, "complete", "sessions")}


class JsonFile:
    """Remembers where each case's results are, so that none need be kept in memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = file.write(b'{"format": %d, "results": [\n' % FORMAT)
        self._case_starts = array("Q")
        self._separator = b" "

    def add(self, batch: list[tuple[int, Result | None]]) -> None:
        """Take every planned result with its case's place, in order. None is one not yet asked."""
        starts, size, lines = self._case_starts, self._size, []
        for place, result in batch:
            while place >= len(starts):
                starts.append(size)
            if result:
                lines.append(b"%b%b\n" % (self._separator, orjson.dumps(result)))
                size += len(lines[-1])
                self._separator = b","
        self._size += self._file.write(b"".join(lines))

    def finish(self, summary: Summary) -> None:
        self._case_starts.append(self._size)
        members = orjson.dumps(figures(summary), option=orjson.OPT_INDENT_2).removeprefix(b"{")
        self._file.write(b"]," + members + b"\n")
        self._file.flush()

    def places(self) -> Iterator[int]:
        """Yield the place of each case that has a result."""
        return compress(count(), map(lt, self._case_starts, self._case_starts[1:]))

    def open_for_reading(self) -> BinaryIO:
        return Path(self._file.name).open("rb", buffering=_READ_BYTES)

    def read_case(self, reader: BinaryIO, place: int) -> Iterator[Result]:
        """Yield the results of the case at `place`, from a `reader` opened after `finish`."""
        position = reader.seek(self._case_starts[place])
        while position < self._case_starts[place + 1]:
            line = reader.readline()
            position += len(line)
            yield orjson.loads(line[1:])
