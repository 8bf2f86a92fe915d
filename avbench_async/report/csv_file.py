"""results.csv: a row for each result, safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import BinaryIO

from avbench_async.results.result import Result, describe_check

_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\u200b\ufeff]*[-+=@－＋＝＠]")
# Excel spills a cell of over 32,767 UTF-16 units into the next row, where it could be a formula.
_LONGEST_CELL = 32_000
_CUT = " [cut: the rest is in results.json]"


def as_cell(text: str | None) -> str | None:
    """`text` as a cell that no spreadsheet takes for a formula."""
    if not text:
        return text
    if (
        len(text) > _LONGEST_CELL // 2
        and len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL
    ):
        text = units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + _CUT
    return text if text[0].isalnum() or not _FORMULA.match(text) else f"'{text}"


_name_as_cell = lru_cache(as_cell)


class CsvFile:
    """UTF-8 with a byte order mark, without which Excel guesses another encoding."""

    def __init__(self, file: BinaryIO, scorers: Sequence[str]) -> None:
        self._file = file
        header = [
            *("model", "case_id", "category", "mode", "repeat", "status", "score", "passed"),
            *(f"score_{name}" for name in scorers),
            *("truncated", "prompt", "answer", "checks", "reasons", "reasoning", "cause"),
            *("error", "latency_s", "first_token_s", "input_tokens", "output_tokens"),
            *("read_by", "unsafe", "endpoint", "unreviewed_score", "reviewer", "review_note"),
        ]
        file.write("\ufeff".encode())
        self._write([header])

    def add(self, results: Iterable[Result]) -> None:
        self._write(list(map(_row, results)))

    def _write(self, rows: Iterable[Iterable[object]]) -> None:
        csv.writer(text := io.StringIO()).writerows(rows)
        self._file.write(text.getvalue().encode())


def _row(result: Result) -> tuple[object, ...]:
    timing, reasons = result["timing"], result.get("reasons")
    reasoning, error = result.get("reasoning"), result.get("error")
    review = result.get("review")
    return (
        _name_as_cell(result["model"]),
        as_cell(result["case_id"]),
        _name_as_cell(result["category"]),
        result["mode"],
        result["repeat"],
        result["status"],
        result["score"],
        result["passed"],
        *result["scores"].values(),
        result["truncated"],
        as_cell(result["prompt"]),
        as_cell(result["answer"]),
        as_cell("\n".join(map(describe_check, result["checks"]))),
        reasons and as_cell("\n".join(map(": ".join, reasons.items()))),
        reasoning and as_cell(reasoning),
        result.get("cause"),
        error and as_cell(error),
        timing["latency_s"],
        timing["first_token_s"],
        result["input_tokens"],
        result["output_tokens"],
        result["read_by"],
        result["unsafe"],
        _name_as_cell(result["endpoint"]),
        review["original"] if review else result["score"],
        review and as_cell(review["reviewer"]),
        review and as_cell(review["note"]),
    )
