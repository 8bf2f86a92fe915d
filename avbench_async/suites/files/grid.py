"""Cells under a header, as CSV files and worksheets hold them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from avbench_async.errors import UsageError
from avbench_async.suites.files.advice import as_entry, mapping_advice
from avbench_async.suites.files.guess import guess_header
from avbench_async.suites.files.mapping import ColumnMapping
from avbench_async.suites.files.quizzes import NO_HEADER_HINT
from avbench_async.suites.files.source import MOST_COLUMNS, Row, as_text, quoted

HEADER_WITHIN_ROWS = 100
_LONGEST_HEADER = 39
_SPELL_CHECKED = 50  # columns, while looking for the header. The check is slow
_TOTAL = re.compile(r"(?:grand )?total:?|sum:?", re.IGNORECASE)
Cells = Sequence[object]


def tidy_cell(text: str) -> str | None:
    """A cell's text without the spaces round it, or None if nothing else is there."""
    if "\r" in text:
        text = re.sub(r"\r\n?", "\n", text)
    return text.strip().strip("\ufeff\u200b") or None


def header_strength(cells: Cells, mapping: ColumnMapping) -> int:
    """How many fields a row names; 0 unless it can be a header."""
    fields = {
        mapping.field_of(cell, or_misspelt=at < _SPELL_CHECKED and len(cell) <= _LONGEST_HEADER)
        for at, cell in enumerate(cells[:MOST_COLUMNS])
        if isinstance(cell, str)
    }
    fields.discard(None)
    asks = fields & {"prompt", "messages"}
    return (
        len(fields) if asks or ("reference" in fields and (len(fields) > 1 or mapping.names)) else 0
    )


def find_header(top: Sequence[Cells], mapping: ColumnMapping) -> tuple[int, Cells] | None:
    """The number of rows down to a table's header, and the header. Titles may stand above it."""
    if header := mapping.source.header:
        return 0, header
    strengths = [header_strength(cells, mapping) for cells in top]
    if not any(strengths):
        return None
    at = strengths.index(max(strengths))
    return at + 1, top[at]


def no_header(top: Sequence[Cells], mapping: ColumnMapping) -> UsageError:
    """Build the error for a table in which `find_header` finds none."""
    widths = [sum(cell is not None for cell in cells) for cells in top]
    if not any(widths):
        return UsageError("has no cases.")
    # Titles have one cell. The first wider row may be a question, and so must not be passed over.
    start = next((at for at, width in enumerate(widths) if width > 1), widths.index(max(widths)))
    header, *body = rows = [cells for cells in top[start:] if any(cells)]
    names = _names(header)
    if body and not any(map(_is_content, header)):
        advice = mapping_advice(
            mapping.source, [dict(zip_longest(names, cells[: len(names)])) for cells in body]
        )
        wanted = " or ".join(map(repr, mapping.names.get("prompt", ["content", "question"])))
        return UsageError(f"has no column called {wanted}. {NO_HEADER_HINT} {advice}")
    said = (
        f"has no header that names the questions; it starts with {quoted(names)}. {NO_HEADER_HINT}"
    )
    if not any(widths[:start]) and (guess := guess_header(rows)):
        said += f" Check this guess:\n{as_entry(mapping.source, header=guess)}"
    return UsageError(said)


def _is_content(cell: object) -> bool:
    """Say whether a cell reads as a question or an answer, and not as the name of a column."""
    text = as_text(cell)
    return len(text) > _LONGEST_HEADER or text.endswith(("?", "？")) or text[0].isdigit()


def rows_under(
    header: Cells, place: str, body: Iterable[tuple[str, Cells | str]], mapping: ColumnMapping
) -> Iterator[Row]:
    """Key each row's cells by the header at `place`. Empty rows and totals are left out."""
    if twice := [name for name in header if mapping.field_of(name) and header.count(name) > 1]:
        raise UsageError(f"{place}: the column {twice[0]!r} is there twice. Rename or remove one.")
    names = _names(header)
    fields = [mapping.field_of(name, or_misspelt=True) for name in names]
    prompt_at = fields.index("prompt") if "prompt" in fields else 0
    read = [at for at, field in enumerate(fields) if field] or range(len(names))
    for where, cells in body:
        if isinstance(cells, str):
            yield where, cells
            continue
        padded = [*cells, *[None] * (len(names) - len(cells))]
        # A header comes again where tables were joined.
        filled = [padded[at] for at in read if padded[at] not in (None, header[at])]
        if filled and not _TOTAL.fullmatch(str(padded[prompt_at] or filled[0])):
            keys = (
                names
                if len(padded) == len(names)
                else _names([*header, *[None] * (len(cells) - len(header))])
            )
            yield where, dict(zip(keys, padded, strict=False))


def _names(header: Cells) -> list[str]:
    """A name for each column. One that has none of its own is called "column 3"."""
    firsts = {cell: at for at, cell in reversed(list(enumerate(header)))}
    return [
        f"column {at + 1}" if cell is None or firsts[cell] < at else as_text(cell)
        for at, cell in enumerate(header)
    ]
