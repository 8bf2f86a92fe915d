"""The scores of an earlier run, read quickly enough for a history of many."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from avbench_async.analysis.summary import start_time
from avbench_async.results.reader import read_results
from avbench_async.store.journal import JOURNAL_FILE, Journal
from avbench_async.store.plan import PLAN_FILE, Plan, read_plan, read_raw_cases
from avbench_async.store.reviews import REVIEWS_FILE
from avbench_async.text import well_formed

# A case's number, the repeat, the score, and the folder in which the answer was first asked.
PastScore = tuple[int, int, float, str]
_ASKED = ("id", "prompt", "context", "choices", "messages")


class CaseNumbers:
    """Gives a case the same number in every run that asks it and expects the same."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self.families: list[str | None] = []  # by number

    def of(self, stored: dict[str, Any]) -> int:
        checks = stored["checks"]
        asked = [stored.get(key) or None for key in _ASKED]
        expected = [n["value"] for n in checks["numbers"]], (checks["choice"] or {}).get("answer")
        answers = [each["answer"] for each in checks.get("fields", ())]
        identity = hash(orjson.dumps([asked, expected, answers]))
        if identity not in self._numbers:
            self._numbers[identity] = len(self.families)
            self.families.append(stored["family"])
        return self._numbers[identity]


@dataclass(frozen=True)
class PastRun:
    folder: str  # its name
    started: str | None
    plan: Plan
    scores: dict[str, list[PastScore]] = field(default_factory=dict)  # by model


def read_past_run(folder: Path, numbers: CaseNumbers) -> PastRun:
    """Raises `UsageError` if the run cannot be read."""
    plan, name = read_plan(folder), well_formed(folder.name)
    by_id = {stored["id"]: numbers.of(stored) for stored in read_raw_cases(folder)}
    rows: Iterable[Any]
    if report := _current_report(folder):
        started, rows = report["started"], report["results"]
    else:
        with Journal(folder) as journal:
            started, rows = start_time(journal), read_results(folder)
    run = PastRun(name, started, plan, {model.name: [] for model in plan.models})
    for row in rows:
        if (score := row["score"]) is not None:
            found = by_id[row["case_id"]], row["repeat"], score, row.get("reused_from", name)
            run.scores[row["model"]].append(found)
    return run


def _current_report(folder: Path) -> dict[str, Any] | None:
    """results.json, if it is newer than what it was made from, and has today's grades."""
    with suppress(OSError, ValueError):
        path = folder / "results.json"
        inputs = [folder / PLAN_FILE, folder / REVIEWS_FILE]
        if any(each.exists() and each.stat().st_mtime > path.stat().st_mtime for each in inputs):
            return None
        # A session deletes the reports as it starts, so only the line `complete` can be later.
        is_live_copy = (folder / JOURNAL_FILE).stat().st_mtime > path.stat().st_mtime
        report: dict[str, Any] = orjson.loads(path.read_bytes())
        is_behind = is_live_copy and report.get("status") != "complete"
        lost_reviews = report.get("reviews") and not (folder / REVIEWS_FILE).exists()
        if "cautions" in report and not (is_behind or lost_reviews):
            return report
    return None
