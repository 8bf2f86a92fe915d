"""The index of a run's results: a few numbers and one line of text for each, in a zip file.

The viewer filters and searches it. The reports of a large run leave one in the run folder, so that
the viewer can open before it has graded the run. It holds only data, and can be deleted.
"""

import io
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from math import nan
from typing import IO, Any
from zipfile import ZipFile

import orjson
from pydantic import TypeAdapter

from avbench_async.analysis.summary import Summary
from avbench_async.analysis.tally import RunTally
from avbench_async.report.filters import OUTCOMES, outcomes_of
from avbench_async.results.result import Result
from avbench_async.store.run import StoredRun
from avbench_async.version import VERSION

INDEX_FILE = ".index.zip"
FORMAT = 1
# The bit of each outcome, and of a result that has an answer.
BITS = {name: 1 << place for place, name in enumerate((*OUTCOMES, "answer"))}
# A value for each result, in the order of their cases. A missing score is NaN.
COLUMNS = {"place": "I", "model": "H", "repeat": "I", "bits": "I", "score": "d"}


def bits_of(result: Result, judge_disagrees: bool) -> int:
    return _bits(result["answer"] is not None, *outcomes_of(result, judge_disagrees))


@cache
def _bits(has_answer: bool, *outcomes: str) -> int:
    return sum(BITS[name] for name in outcomes) + has_answer * BITS["answer"]


def searchable(*texts: str | None) -> bytes:
    """Join texts into one line in lower case. A phrase to search for is treated alike."""
    return "\t".join(filter(None, texts)).lower().replace("\n", "\t").encode()


def _stamp(run: StoredRun) -> list[Any]:
    """Say what an index was made from. A session's end is the time of its last record."""
    return [FORMAT, VERSION, list(BITS), len(run.cases), [list(each) for each in run.sessions]]


class IndexWriter:
    """Takes a run's results case by case. The text has a line for a case, then one for each."""

    def __init__(self, file: IO[bytes], run: StoredRun, tally: RunTally) -> None:
        self._run, self._tally = run, tally
        self._open = ExitStack()
        self._zip = self._open.enter_context(ZipFile(file, "w"))
        self._text = self._open.enter_context(self._zip.open("text", "w", force_zip64=True))
        self._models = {model.name: number for number, model in enumerate(run.plan.models)}
        self._columns: dict[str, array[Any]] = {k: array(code) for k, code in COLUMNS.items()}
        self._ids: list[str] = []
        self._mistakes: defaultdict[str, list[int]] = defaultdict(list)  # the rows with each

    def add(self, batch: list[tuple[int, Result | None]]) -> None:
        """Add results with their cases' places. None is one that has not been asked."""
        places, models, repeats, bits, scores = self._columns.values()
        lines: list[bytes] = []
        for place, result in batch:
            if place >= len(self._ids):
                lines += self._case_lines(place + 1)
            if not result:
                continue
            made = [check["mistake"] for check in result["checks"] if "mistake" in check]
            for mistake in made:
                self._mistakes[mistake].append(len(places))
            reasons = result["reasons"].values() if "reasons" in result else ()
            lines.append(searchable(result["answer"], result.get("error"), *reasons, *made))
            places.append(place)
            models.append(self._models[result["model"]])
            repeats.append(result["repeat"])
            bits.append(bits_of(result, self._tally.judge_disagrees(result)))
            scores.append(nan if result["score"] is None else result["score"])
        self._text.write(b"\n".join([*lines, b""]))

    def _case_lines(self, end: int) -> Iterator[bytes]:
        for case in map(self._run.cases.__getitem__, range(len(self._ids), end)):
            self._ids.append(case.id)
            yield searchable(case.id, case.question, case.reference, case.rubric, case.family)

    def finish(self, summary: Summary) -> None:
        self._text.close()
        for name, column in self._columns.items():
            self._zip.writestr(name, column.tobytes())
        head = {
            "stamp": _stamp(self._run),
            "ids": self._ids,
            "facets": self._tally.index.groups,
            "mistakes": self._mistakes,
            "missed": self._tally.missed_by_all(),
        }
        self._zip.writestr("head.json", orjson.dumps(head, default=list))
        self._zip.writestr("summary.json", orjson.dumps(summary, default=_dump_model))

    def close(self) -> None:
        self._open.close()


def _dump_model(model: Any) -> Any:
    return model.model_dump(mode="json")


class Index:
    """An index that is open for reading. It closes `file` when it is closed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._zip = file, ZipFile(file)
        head = orjson.loads(self._zip.read("head.json"))
        self._stamp = head["stamp"]
        self.ids: list[str] = head["ids"]  # of the cases, by place
        self.facets: dict[str, dict[str, list[int]]] = head["facets"]  # places, by field and value
        self.mistakes: dict[str, list[int]] = head["mistakes"]
        self.missed: list[int] = head["missed"]
        self.columns = {name: bytearray(self._zip.read(name)) for name in COLUMNS}

    def summary_of(self, run: StoredRun) -> Summary | None:
        """Read the stored summary. Returns None if the run has gone on, or the code has changed."""
        if self._stamp != _stamp(run):
            return None
        summary = TypeAdapter(Summary).validate_json(self._zip.read("summary.json"))
        return summary if summary.plan == run.plan else None

    @contextmanager
    def lines(self) -> Iterator[IO[bytes]]:
        with self._zip.open("text") as text:
            yield io.BufferedReader(text, 1 << 20)  # type: ignore[type-var]

    def close(self) -> None:
        self._file.close()
