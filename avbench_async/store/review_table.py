"""One CSV file of reviews, as a person or a page saved it."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path

from avbench_async.errors import UsageError
from avbench_async.store.files import own_file

_NEEDED = ("model", "case_id", "score")
_HEADER_WITHIN_ROWS = 20
# The ' that keeps a spreadsheet from taking a cell for a formula.
_TEXT_MARK = re.compile(r"^'(?=\s*[-+=@－＋＝＠])")
_FORMULA = re.compile(r"^(?=\s*[-+=@－＋＝＠])")


@dataclass(frozen=True, kw_only=True)
class ReviewRow:
    """The cells of one row, as typed."""

    row: int = 0  # as a spreadsheet numbers it
    fault: str = ""  # why its cells cannot be trusted
    model: str = ""
    case_id: str = ""
    repeat: str = ""
    score: str = ""
    reviewer: str = ""
    note: str = ""
    answer_id: str = ""
    marked_at: str = ""  # in ISO 8601 and UTC, if a page made the row

    @property
    def subject(self) -> tuple[str, str, str, str]:
        """The cells that say which answer is reviewed."""
        return self.model, self.case_id, self.repeat, self.answer_id


COLUMNS = [each.name for each in fields(ReviewRow)][2:]


@dataclass(frozen=True)
class ReviewTable:
    """Every cell of a file, so that rows can be added to it with nothing else changed."""

    name: str
    separator: str
    header_at: int  # the header's place in `lines`
    lines: list[list[str]]

    @classmethod
    def read(cls, path: Path) -> "ReviewTable":
        """Read a file, which may be missing. Raises `UsageError` if it is not such a table."""
        text = _read_text(path)
        if not text.strip():
            return cls(path.name, ",", 0, [COLUMNS])
        separator, header_at = _find_header(path.name, text)
        reader = csv.reader(
            io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True
        )
        lines: list[list[str]] = []
        try:
            lines.extend(reader)
        except csv.Error as error:
            raise UsageError(
                f"{path.name}, row {len(lines) + 1}, cannot be read ({error}). Check its quotes."
            ) from None
        return cls(path.name, separator, header_at, lines)

    @property
    def _header(self) -> list[str]:
        return _column_names(self.lines[self.header_at])

    def rows(self) -> list[ReviewRow]:
        """List the rows that are not empty."""
        header, rows = self._header, []
        for number, cells in enumerate(self.lines[self.header_at + 1 :], self.header_at + 2):
            named = zip(header, cells, strict=False)
            kept = {k: _TEXT_MARK.sub("", cell.strip()) for k, cell in named if k in COLUMNS}
            if any(cell.strip() for cell in cells[len(header) :]):
                kept["fault"] = (
                    "it has more cells than the header. Put quotes round a cell that holds "
                    f"{self.separator!r}"
                )
            if any(kept.values()):
                rows.append(ReviewRow(row=number, **kept))
        return rows

    def with_rows(self, rows: Iterable[ReviewRow]) -> str:
        """Write the table with `rows` at its end, and with each column that it lacks."""
        header, at = self._header, self.header_at
        added = [column for column in COLUMNS if column not in header]
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator)
        writer.writerows([*self.lines[:at], self.lines[at] + added])
        # A row with too many cells must not spill into the new columns.
        width, blanks = len(header), [""] * len(added)
        writer.writerows(c and c[:width] + blanks + c[width:] for c in self.lines[at + 1 :])
        for row in rows:
            cells = (getattr(row, name) if name in COLUMNS else "" for name in header + added)
            writer.writerow(_FORMULA.sub("'", cell) for cell in cells)
        return text.getvalue()


def _read_text(path: Path) -> str:
    try:
        return own_file(path.parent, path.name).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        reason = "is not UTF-8 text. In Excel, save it as 'CSV UTF-8'"
    except OSError as error:
        reason = f"cannot be opened: {error.strerror}"
    raise UsageError(f"{path.name} {reason}.")


def _column_names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s_-]+", "_", cell.strip().casefold()) for cell in cells]


def _find_header(name: str, text: str) -> tuple[str, int]:
    """Find the separator, and how many rows come before the header."""
    for separator in ",;\t|":
        top = csv.reader(io.StringIO(text[:20_000]), delimiter=separator, skipinitialspace=True)
        for place, cells in zip(range(_HEADER_WITHIN_ROWS), top, strict=False):
            names = _column_names(cells)
            if not set(names).issuperset(_NEEDED):
                continue
            if twice := [column for column in COLUMNS if names.count(column) > 1]:
                raise UsageError(f"{name} has two columns named {twice[0]}. Keep one.")
            return separator, place
    raise UsageError(f"{name} needs a header with the columns model, case_id and score.")
