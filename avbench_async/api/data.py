"""The `data` of a `Benchmark`: rows, or the names of suites and files."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from avbench_async.aviation import SUITES
from avbench_async.config import CaseSource, Families
from avbench_async.config.load import parse
from avbench_async.errors import UsageError
from avbench_async.suites import LoadedCases, load_cases, load_rows
from avbench_async.suites.files.advice import ROWS_IN_PYTHON


def load_data(
    data: Any, columns: dict[str, Any], families: Families, *, needs_checks: bool
) -> tuple[list[CaseSource], LoadedCases]:
    """Where the cases come from, and the cases with their rows. Paths start from here."""

    def source(file: str) -> CaseSource:
        return parse(CaseSource, {**columns, "file": file}, "Benchmark columns")

    items = _items(data)
    if items and all(map(_is_name, items)):
        sources = [source(os.fspath(item)) for item in items]
    elif all(isinstance(item, Mapping) for item in items):
        loaded = load_rows(
            items, origin=ROWS_IN_PYTHON, needs_checks=needs_checks, columns=source(ROWS_IN_PYTHON)
        )
        if not {"rows", "skip_missing_images"} & columns.keys():  # then each item is one case
            rows = {case.id: row for case, row in zip(loaded.suite.cases, items, strict=True)}
            loaded = replace(loaded, rows=rows)
        return [CaseSource(file="data")], loaded
    else:
        raise UsageError(
            "Benchmark: data should be a DataFrame or a list of dicts with `content`, "
            "or else a suite's name or a path."
        )
    return sources, load_cases(
        sources,
        Path.cwd(),
        families,
        SUITES,
        needs_checks=needs_checks,
        keeps_rows=not needs_checks,
    )


def _is_name(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def _items(data: Any) -> list[Any]:
    if hasattr(data, "columns"):
        return list(data.to_dict("records"))
    if isinstance(data, Mapping):
        return [None]  # neither rows nor names
    return list(data) if isinstance(data, Iterable) and not _is_name(data) else [data]
