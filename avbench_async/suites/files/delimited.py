"""CSV and TSV files, with whichever separator their header uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from avbench_async.errors import UsageError
from avbench_async.quantities.units import find_unit
from avbench_async.suites.files.grid import (
    HEADER_WITHIN_ROWS,
    Cells,
    find_header,
    header_strength,
    no_header,
    rows_under,
    tidy_cell,
)
from avbench_async.suites.files.mapping import ColumnMapping
from avbench_async.suites.files.quizzes import (
    NOT_A_TABLE,
    aiken_rows,
    is_aiken,
    refuse_gift,
    without_anki_lines,
)
from avbench_async.suites.files.source import (
    MOST_FILE_BYTES,
    Source,
    quoted,
    read_text,
    refuse_wide,
)

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}(?: ?[^\W\d]\D*)?", re.ASCII)
_LINE = re.compile(r".*\n|.+")


def read_delimited(path: Path, mapping: ColumnMapping) -> Source:
    text = without_anki_lines(read_text(path))
    is_plain_text = path.suffix.lower() not in (".csv", ".tsv")
    csv.field_size_limit(max(csv.field_size_limit(), MOST_FILE_BYTES))
    if declared := _DECLARATION.match(text):
        text, separators = text[declared.end() :], declared[1]
    else:
        separators = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    tops = {mark: _top(text, mark) for mark in separators}
    separator = max(tops, key=lambda mark: _likeness(tops[mark], mapping))
    top = tops[separator]
    for number, cells in enumerate(top, 1):
        refuse_wide(len(cells), f"row {number}")
    found = find_header(top, mapping)
    # A line of a quiz may look like a header. A table that holds such lines has them in quotes.
    if is_plain_text and not (found and len(found[1]) > 1 and '"' in text) and is_aiken(text):
        return Source(path.parent, aiken_rows(text))
    if not found:
        widths = [len(cells) for cells in top if any(cells)]
        if is_plain_text and widths:
            refuse_gift(text)
            if 2 * widths.count(1) > len(widths):
                raise UsageError(NOT_A_TABLE)
        raise no_header(top, mapping)
    above, header = found
    body = _body(text, separator, top, above, header, mapping)
    rows = rows_under(header, f"row {above}", body, mapping)
    return Source(path.parent, rows, semicolons=separator == ";")


def _likeness(top: list[Cells], mapping: ColumnMapping) -> tuple[int, int]:
    """How much these rows, split at one separator, look like a table."""
    strength, width = max(((header_strength(c, mapping), len(c)) for c in top), default=(0, 0))
    if strength and not mapping.source.header:
        return strength, width
    widths = Counter(len(cells) for cells in top if len(cells) > 1)
    return 0, max(widths.values(), default=0)


def _records(text: str, separator: str, *, strict: bool) -> Iterator[Cells]:
    if '" ' in text:  # the csv module accepts spaces before a quoted cell, but not after it
        mark = re.escape(separator)
        text = re.sub(rf'(?<![^{mark}\n]) *+("(?:[^"]++|"")*+") *', r"\1", text)
    lines = (line[0] for line in _LINE.finditer(text))
    for record in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
        yield [tidy_cell(cell) for cell in record]


def _top(text: str, separator: str) -> list[Cells]:
    # A mebibyte holds any header, and bounds the cost of trying a wrong separator.
    return list(islice(_records(text[: 2**20], separator, strict=False), HEADER_WITHIN_ROWS))


def _body(
    text: str, separator: str, top: list[Cells], above: int, header: Cells, mapping: ColumnMapping
) -> Iterator[tuple[str, Cells | str]]:
    """The rows below the first `above`."""
    field_of = mapping.field_of
    # Some programs end every row but the header with a separator.
    width = max(len(header), min((len(cells) for cells in top[above:] if any(cells)), default=0))
    last_is_filled = field_of(header[-1]) in {"prompt", "reference"}
    after_reference = {
        at: field_of(name)
        for at, (before, name) in enumerate(pairwise(header), 1)
        if field_of(before) == "reference"
    }
    number = 0
    try:
        for number, cells in enumerate(_records(text, separator, strict=True), 1):
            if number <= above:
                continue
            refuse_wide(len(cells), f"row {number}")
            # Even an empty cell too many may have been pushed out by a stray separator.
            if any(cells[len(header) :]) or (
                len(cells) > width and any(cells) and not last_is_filled
            ):
                yield f"row {number}", _too_wide(cells, header, separator)
            elif separator == "," and (split := _split_number(cells, after_reference)):
                yield f"row {number}", split
            else:
                yield f"row {number}", cells
    except csv.Error:
        raise UsageError(
            f"row {number + 1}: a quote that opens a cell is not closed at its end. Put the whole "
            'cell in quotes, and write each quote inside it twice: "Say ""Mayday"" three times".'
        ) from None


def _split_number(cells: Cells, columns: dict[int, str | None]) -> str | None:
    """The error in an unquoted `1,250 lb` whose second half has filled one of `columns`."""
    for at, column in columns.items():
        if at >= len(cells) or not _THOUSANDS.fullmatch(f"{cells[at - 1]},{cells[at]}"):
            continue
        whole, rest = str(cells[at - 1]), str(cells[at])
        if column == "tolerance":
            is_odd = rest[0] == "0" or int(rest[:3]) > abs(int(whole))
        else:
            is_odd = column in ("unit", "category") or bool(not column and find_unit(rest[3:]))
        if is_odd:
            return (
                f"{quoted(whole)} and {quoted(rest)} look like one number, split at its comma. "
                f"Put quotes round it; or if they are two cells, write the first as {whole}.0."
            )
    return None


def _too_wide(cells: Cells, header: Cells, separator: str) -> str:
    return (
        f"has {len(cells)} cells, and the header has {len(header)}; it ends with "
        f"{quoted(cells[-3:])}. Put quotes round a cell that holds {separator!r}, "
        "or add the missing column to the header."
    )
