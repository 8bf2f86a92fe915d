"""What a run gives back to a Python program."""

import csv
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avbench_async.analysis.summary import Summary
from avbench_async.api.catalog import PromptCatalog
from avbench_async.errors import require_extra
from avbench_async.report.advice import explain
from avbench_async.report.cautions import find_cautions
from avbench_async.report.csv_file import as_cell
from avbench_async.report.verdict import verdict
from avbench_async.store.plan import Plan

if TYPE_CHECKING:
    import pandas

_METRICS = ["score", "pass_rate"]


class BenchmarkResults:
    """The outcome of a run. Everything by client is in the order that the clients were given."""

    def __init__(
        self, summary: Summary, plan: Plan, folder: Path, read_rows: Callable[[], Iterable[Any]]
    ) -> None:
        self.complete = summary.complete
        self.folder: Path | None = folder
        self.errors = {model.name: model.errors for model in summary.models}
        self.ungraded = {model.name: model.ungraded for model in summary.models}
        self.models: list[dict[str, Any]] = [
            asdict(model) | {"problems": list(map(asdict, explain(model, plan)))}
            for model in summary.models
        ]
        self.comparisons: list[dict[str, Any]] = [asdict(pair) for pair in summary.comparisons]
        self.verdict = str(verdict(summary))
        self.recommended = summary.verdict.recommended
        self.cautions: list[dict[str, Any]] = list(map(asdict, find_cautions(summary)))
        self.settled: dict[str, Any] | None = asdict(summary.settled) if summary.settled else None
        self._prompts = {model.name: model.prompt for model in plan.models}
        self._metrics = {m["name"]: {key: m[key] for key in _METRICS} for m in self.models}
        self._read_rows = read_rows

    def __repr__(self) -> str:
        return f"<BenchmarkResults {'complete' if self.complete else 'partial'}: {self._metrics}>"

    @cached_property
    def metrics(self) -> "pandas.DataFrame":
        """`score` and `pass_rate` by client. One that has no scored row has NaN, never 0."""
        require_extra("pandas", "pandas")
        import pandas

        return pandas.DataFrame.from_dict(self._metrics, orient="index", dtype=float)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each client and row, as in results.json."""
        return list(self._read_rows())

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        with Path(path).open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["model", *_METRICS])
            table.writerows([as_cell(name), *row.values()] for name, row in self._metrics.items())

    def to_json(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(json.dumps(self._metrics, indent=2) + "\n", encoding="utf-8")

    def to_catalog(self, catalog: PromptCatalog, prompt_name: str) -> None:
        """Store the next version of `prompt_name` for each client, all or none."""
        catalog._store(prompt_name, [(n, self._prompts[n], m) for n, m in self._metrics.items()])
