"""Excel workbooks: every visible sheet that has a header. Import this late; openpyxl is slow."""

import warnings
import zipfile
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from avbench_async.errors import UsageError
from avbench_async.suites.files.cell_format import shown_number
from avbench_async.suites.files.columns import field_of
from avbench_async.suites.files.grid import (
    HEADER_WITHIN_ROWS,
    find_header,
    no_header,
    rows_under,
    tidy_cell,
)
from avbench_async.suites.files.mapping import ColumnMapping
from avbench_async.suites.files.source import MOST_FILE_BYTES, Row, Source, SpoiltCell, refuse_wide

# Real sheets shrink to about a tenth; only past this size does the ratio matter.
_MOST_RATIO = 100
_ANY_RATIO_BYTES = 4 * 2**20
_MOST_ROWS = 1_048_576
_MOST_CELLS = 20_000_000  # of one sheet, up to the last filled one of each row
_FORMULA = object()
_NEVER_CALCULATED = SpoiltCell(
    "is a formula with no stored value. Open the workbook in Excel or LibreOffice and save it."
)

Sheet = dict[int, list[object]]  # the rows that hold anything, by their numbers
Sheets = dict[str, Sheet]


def read_workbook(path: Path, mapping: ColumnMapping) -> Source:
    try:
        _check_unpacked_size(path)
        sheets = _read_sheets(path, calculated=False)
        if any(_FORMULA in cells for rows in sheets.values() for cells in rows.values()):
            _fill_in_formulas(sheets, _read_sheets(path, calculated=True))
    except (UsageError, PermissionError):
        raise
    except Exception as error:  # openpyxl has no one class for a damaged file
        raise UsageError(
            f"cannot be read as an Excel workbook ({error}). "
            "Save it again as .xlsx, without a password."
        ) from None
    return Source(path.parent, _rows(sheets, mapping))


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > min(MOST_FILE_BYTES, max(_ANY_RATIO_BYTES, _MOST_RATIO * path.stat().st_size)):
        raise UsageError(
            f"unpacks to {size / 2**20:,.0f} MB. The limit is {MOST_FILE_BYTES // 2**20:,} MB "
            f"and {_MOST_RATIO} times the file's size. Save the sheet as 'CSV UTF-8'."
        )


def _read_sheets(path: Path, *, calculated: bool) -> Sheets:
    # openpyxl warns of styles and extensions that it drops, and none of them is read here.
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        book: Any = openpyxl.load_workbook(file, read_only=True, data_only=calculated)
        with closing(book):
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _read_sheet(sheet, calculated) for sheet in visible}


def _read_sheet(sheet: Any, calculated: bool) -> Sheet:
    """Read the filled cells with openpyxl's parser. Its `iter_rows` makes every empty one too."""
    book, rows, count = sheet.parent, {}, 0
    with sheet._get_source() as xml:
        parser = WorkSheetParser(
            xml,
            sheet._shared_strings,
            calculated,
            book.epoch,
            book._date_formats,
            book._timedelta_formats,
        )
        for number, cells in parser.parse():
            place = f"sheet {sheet.title!r}, row {number:,}"
            if not 0 < number <= _MOST_ROWS:
                raise UsageError(
                    f"{place}: is past Excel's limit of {_MOST_ROWS:,} rows. Delete it."
                )
            values = {cell["column"]: _value(ReadOnlyCell(sheet, **cell)) for cell in cells}
            if calculated:  # A formula that gave empty text is typed "str".
                values |= {c["column"]: "" for c in cells if c["data_type"] == "str"}
            if filled := {at: value for at, value in values.items() if value is not None}:
                refuse_wide(max(filled), place)
                if (count := count + max(filled)) > _MOST_CELLS:
                    raise UsageError(
                        f"{place}: is past the limit of {_MOST_CELLS:,} cells. Split it."
                    )
                rows[number] = [filled.get(at) for at in range(1, max(filled) + 1)]
    rows = dict(sorted(rows.items()))
    _fill_merged_cells(rows, parser.merged_cells.mergeCell if parser.merged_cells else ())
    return rows


def _fill_merged_cells(rows: Sheet, merges: Iterable[Any]) -> None:
    """Give a cell that spans rows, such as one category beside ten questions, to each of them."""
    numbers, bottoms = list(rows), dict[int, int]()
    for merge in sorted(merges, key=lambda merge: merge.min_row):
        at, first = merge.min_col - 1, rows.get(merge.min_row, [])
        if at >= len(first) or field_of(first[at]) or merge.min_row <= bottoms.get(at, 0):
            continue
        bottoms[at] = merge.max_row
        for number in numbers[bisect(numbers, merge.min_row) : bisect(numbers, merge.max_row)]:
            cells = rows[number]
            cells += [None] * (at + 1 - len(cells))
            cells[at] = first[at]


def _fill_in_formulas(sheets: Sheets, calculated: Sheets) -> None:
    for title, rows in sheets.items():
        for number, cells in rows.items():
            values = dict(enumerate(calculated[title].get(number, ())))
            for at, cell in enumerate(cells):
                if cell is _FORMULA:
                    value = _NEVER_CALCULATED if values.get(at) is None else values[at]
                    cells[at] = None if value == "" else value


def _value(cell: Any) -> object:
    """Return a cell as its author sees it."""
    value = cell.value
    if value is None:
        return None
    if cell.data_type == "f":
        return _FORMULA
    if cell.data_type == "e":
        return SpoiltCell(f"holds the error {value}. Correct the cell.")
    if isinstance(value, str):
        return tidy_cell(unescape(value))
    if isinstance(value, date | time | timedelta):
        return _moment(value)
    if isinstance(value, bool):
        return value
    return shown_number(value, cell.number_format or "")


def _moment(value: date | time | timedelta) -> str | SpoiltCell:
    if isinstance(value, date):
        shown = str(value).removesuffix(" 00:00:00")
        return SpoiltCell(
            f"is the date {shown}; Excel makes dates of entries such as 1/2 and 3-4. "
            "Format the cell as Text and type it again.",
            shown,
        )
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
    clock = f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    return f"-{clock}" if value < timedelta() else clock


def _rows(sheets: Sheets, mapping: ColumnMapping) -> Iterator[Row]:
    tops = {
        title: [rows.get(number, []) for number in range(1, HEADER_WITHIN_ROWS + 1)]
        for title, rows in sheets.items()
    }
    headers = {title: find_header(top, mapping) for title, top in tops.items()}
    if not any(headers.values()):
        fullest = max(sheets, key=lambda title: len(sheets[title]), default="")
        raise no_header(tops.get(fullest, []), mapping)
    for title, found in headers.items():
        if found:
            (above, header), sheet = found, f"sheet {title!r}, " if len(sheets) > 1 else ""
            body = ((f"{sheet}row {n}", cells) for n, cells in sheets[title].items() if n > above)
            yield from rows_under(header, f"{sheet}row {above}", body, mapping)
