"""From the names in `cases`, or from rows in Python, to one validated suite."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avbench_async.case import Suite
from avbench_async.config import CaseSource, Families
from avbench_async.errors import UsageError
from avbench_async.suites.builder import LoadedCases, SuiteBuilder
from avbench_async.suites.files.advice import rows_advice
from avbench_async.suites.files.columns import field_of
from avbench_async.suites.files.delimited import read_delimited
from avbench_async.suites.files.json_files import read_json, read_jsonl
from avbench_async.suites.files.mapping import ColumnMapping
from avbench_async.suites.files.nested import NestedRows
from avbench_async.suites.files.parquet import read_parquet
from avbench_async.suites.files.quizzes import OTHER_FORMATS
from avbench_async.suites.files.source import MOST_FILE_BYTES, Row, Source, plain_value, quoted

if TYPE_CHECKING:
    from avbench_async.families.family import Family


def _read_workbook(path: Path, mapping: ColumnMapping) -> Source:
    from avbench_async.suites.files.workbook import read_workbook

    return read_workbook(path, mapping)


_GRID_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".aiken", ".md"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm"], _read_workbook),
}
_TABLE_READERS = {
    **_GRID_READERS,
    **dict.fromkeys([".jsonl", ".ndjson"], read_jsonl),
    ".parquet": read_parquet,
}
TABLE_SUFFIXES = frozenset(_TABLE_READERS)


@dataclass(frozen=True)
class FixedSuite:
    """A built-in suite whose cases come from a function, and depend on no seed."""

    make: Callable[[], Suite]


# By name, each built-in suite's case file, its fixed cases, or a function that lists its families.
BuiltIns = Mapping[str, Path | FixedSuite | Callable[[], list["Family"]]]


def load_cases(
    sources: Sequence[str | CaseSource],
    base: Path,
    settings: Families,
    built_ins: BuiltIns,
    *,
    needs_checks: bool,
    keeps_rows: bool = False,
    answer_line: bool | None = None,
    before_drawing: Callable[[int], None] = lambda count: None,
) -> LoadedCases:
    """Load the cases of built-in suites and of files relative to `base`, in that list's order.

    With `needs_checks`, a case that no rule can grade is an error. One `UsageError` holds the
    errors of every file. `before_drawing` is told how many cases are about to be drawn.
    `answer_line` is the setting of bench.toml; with None, no question gets a new closing line.
    """
    builder = SuiteBuilder(
        needs_checks=needs_checks, keeps_rows=keeps_rows, answer_line=answer_line
    )
    found = list(_find_sources(map(CaseSource.of, sources), base, built_ins, builder))
    before_drawing(settings.variants * sum(len(families) for _, _, families in found))
    for source, path, families in found:
        name = source.file
        if families:
            builder.add_drawn(name, partial(_draw, name, families, settings, name in built_ins))
        elif isinstance(built_in := built_ins.get(name), FixedSuite):
            builder.add_drawn(name, built_in.make)
        else:
            mapping = ColumnMapping(source)
            with builder.collecting(name):
                _refuse_missing(path, built_ins)
                builder.add_rows(_read_file(path, mapping), mapping)
    return builder.finish()


def _find_sources(
    sources: Iterable[CaseSource], base: Path, built_ins: BuiltIns, builder: SuiteBuilder
) -> Iterator[tuple[CaseSource, Path, list["Family"]]]:
    """Yield each source with its path, and with its families if it is drawn from them."""
    seen: set[tuple[Path, str | None]] = set()
    owners: dict[str, str] = {}
    for source in sources:
        name = source.file
        with builder.collecting(name):
            built_in = built_ins.get(name)
            path = built_in if isinstance(built_in, Path) else locate(name, base)
            if (path, source.rows) in seen:
                raise UsageError("is listed twice in `cases`. Keep one.")
            seen.add((path, source.rows))
            families = built_in() if callable(built_in) else _own_families(path)
            if (families or isinstance(built_in, FixedSuite)) and source != CaseSource(file=name):
                raise UsageError("has no columns to map. List it by its name alone.")
            for family in families:
                if (owner := owners.setdefault(family.name, name)) != name:
                    raise UsageError(f"{owner} has a family {family.name!r} too. Rename one.")
            yield source, path, families


def _own_families(path: Path) -> list["Family"]:
    if path.suffix == ".py" and path.is_file():
        from avbench_async.suites.own_families import load_families

        return load_families(path)
    return []


def _draw(name: str, families: list["Family"], settings: Families, is_built_in: bool) -> Suite:
    from avbench_async.families.suite import draw_suite
    from avbench_async.suites.own_families import draw_own

    return draw_suite(families, settings) if is_built_in else draw_own(families, name, settings)


def load_rows(
    rows: Iterable[Mapping[str, object]],
    *,
    origin: str,
    needs_checks: bool,
    columns: CaseSource | None = None,
) -> LoadedCases:
    """One case for each of `rows`, which messages call `origin` and count from 0."""
    builder = SuiteBuilder(needs_checks=needs_checks, keeps_rows=not needs_checks)
    mapping = ColumnMapping(columns or CaseSource(file=origin))
    numbered = ((f"row {at}", _python_cells(row, mapping)) for at, row in enumerate(rows))
    builder.add_rows(_with_nested_rows(Source(Path.cwd(), numbered), mapping), mapping)
    return builder.finish()


def locate(name: str, base: Path) -> Path:
    """The file that a user named, relative to `base`."""
    try:
        return (base / Path(name.replace("\\", "/")).expanduser()).resolve()
    except (RuntimeError, ValueError) as error:
        raise UsageError(f"is not a usable path ({error}).") from None


def _refuse_missing(path: Path, built_ins: BuiltIns) -> None:
    if path.is_dir():
        raise UsageError("is a folder. List the case files in it, one by one.")
    if not path.is_file():
        beside = [file.name for file in path.parent.glob("*.*")]
        close = get_close_matches(path.name, [*built_ins, *beside], n=1, cutoff=0.7)
        usual = f"Name a case file, or one of the suites {', '.join(built_ins)}."
        fix = f"Did you mean {close[0]!r}?" if close else usual
        raise UsageError(f"there is no such file ({path}). {fix}")


def read_table(path: Path, mapping: ColumnMapping) -> Source:
    """Read the rows of a file that holds no cases, in any of the formats of a case file."""
    if not path.is_file():
        raise UsageError(f"there is no such file ({path}).")
    return _read_file(path, mapping)


def _read_file(path: Path, mapping: ColumnMapping) -> Source:
    suffix = (Path(mapping.source.file).suffix or path.suffix).lower()
    if suffix in OTHER_FORMATS:
        raise UsageError(f"{suffix} files cannot be read. {OTHER_FORMATS[suffix]}")
    if (size := path.stat().st_size) > MOST_FILE_BYTES:
        raise UsageError(
            f"has {size / 2**20:,.0f} MB, and the limit is {MOST_FILE_BYTES // 2**20:,} MB. "
            "Split it."
        )
    if mapping.source.rows and suffix in _GRID_READERS:
        raise UsageError("`rows` names a list in nested data, and this is a table. Remove it.")
    if mapping.source.header and suffix not in _GRID_READERS:
        raise UsageError("`header` is for a CSV file or a workbook. Remove it.")
    return _with_nested_rows(_TABLE_READERS.get(suffix, read_json)(path, mapping), mapping)


def _with_nested_rows(source: Source, mapping: ColumnMapping) -> Source:
    """Replace the rows of `source` by those under them, if the mapping has `rows`."""
    if not mapping.source.rows:
        return source
    nested = NestedRows(mapping)

    def rows() -> Iterator[Row]:
        yield from nested.under(source.rows)
        if nested.first_parent and not nested.count:
            advice = rows_advice(mapping.source, nested.first_parent) or "Remove `rows`."
            raise UsageError(f"has no list under {mapping.source.rows!r}. {advice}")

    return replace(source, rows=rows(), outside=nested.unused)


def _python_cells(row: object, mapping: ColumnMapping) -> dict[str, Any] | str:
    if not isinstance(row, Mapping):
        return f"{quoted(row)} is not a row. Give a dict with 'content'."
    # The two documented names win over columns that merely mean the same.
    usual = () if mapping.names else ("content", "reference")
    exact = {field_of(key): key for key in usual if key in row}
    return {
        str(key): plain_value(value)
        for key, value in row.items()
        if exact.get(field_of(key), key) == key
    }
