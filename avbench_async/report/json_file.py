"""results.json, written a result a line, with the summary after the results."""

from array import array
from collections.abc import Iterator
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

    def add(self, place: int, result: Result | None) -> None:
        """Take every planned result, in the order of their cases. `None` is one not yet asked."""
        while place >= len(self._case_starts):
            self._case_starts.append(self._size)
        if result:
            self._size += self._file.write(b"%b%b\n" % (self._separator, orjson.dumps(result)))
            self._separator = b","

    def finish(self, summary: Summary) -> None:
        self._case_starts.append(self._size)
        members = orjson.dumps(figures(summary), option=orjson.OPT_INDENT_2).removeprefix(b"{")
        self._file.write(b"]," + members + b"\n")
        self._file.flush()

    def has_results(self, place: int) -> bool:
        starts = self._case_starts
        return place + 1 < len(starts) and starts[place] < starts[place + 1]

    def open_for_reading(self) -> BinaryIO:
        return Path(self._file.name).open("rb")

    def read_case(self, reader: BinaryIO, place: int) -> Iterator[bytes]:
        """The JSON of each result of the case at `place`, from a `reader` opened after `finish`."""
        position = reader.seek(self._case_starts[place])
        while position < self._case_starts[place + 1]:
            line = reader.readline()
            position += len(line)
            yield line[1:-1]
