"""`--reuse`: copying into a run the answers, scores and reviews that earlier runs hold."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from avbench_async.engine.jobs import Job, JobSource
from avbench_async.errors import UsageError
from avbench_async.record import Record
from avbench_async.results.reviews import as_row, reviews_in
from avbench_async.store.folders import every_run
from avbench_async.store.journal import Journal, JournalWriter
from avbench_async.store.plan import read_plan
from avbench_async.store.reviews import answer_id, append_row
from avbench_async.text import well_formed


def reusable_runs(results: Path, own: Path | None, notify: Callable[[str], None]) -> list[Path]:
    """List the other runs in `results` that can be read, newest first."""
    folders = []
    for folder in reversed(every_run(results)):
        if own and folder.samefile(own):
            continue
        try:
            read_plan(folder)
        except UsageError:
            notify(f"{folder} cannot be read, so nothing is reused from it.")
        else:
            folders.append(folder)
    return folders


class EarlierRuns:
    """Earlier runs are only read. A key covers question, settings and weights, so none is stale."""

    def __init__(self, folders: Sequence[Path]) -> None:
        """Where several hold an answer, the first of `folders` gives it."""
        self.folders = folders
        self.reviews = reviews_in(folders)
        self._reviews = {(r.model, r.case_id, r.repeat, r.answer_id): r for r in self.reviews}

    @cached_property
    def _journals(self) -> dict[Path, Journal]:
        return {folder: Journal(folder) for folder in self.folders}

    def find(self, source: JobSource, job: Job) -> Record | None:
        """Return an earlier run's answer or score for `job`, if there is one that still stands."""
        for folder, journal in self._journals.items():
            record = journal.get(job.key)
            if record and record["status"] == "answered" and source.keeps(record, job.case):
                record.setdefault("reused_from", well_formed(folder.name))
                record.setdefault("asked_at", record["at"])
                return record
        return None

    def copy(
        self, journal: JournalWriter, folder: Callable[[], Path], source: JobSource, job: Job
    ) -> Record | None:
        """Copy what `find` gives into a run. A review goes first, so that no stop can lose it."""
        if record := self.find(source, job):
            if self._reviews and not source.scorer:
                reviewed = job.label, job.case.id, job.repeat, answer_id(job.case, record["answer"])
                if review := self._reviews.get(reviewed):
                    append_row(folder(), as_row(review))
            journal.append(record)
        return record

    def close(self) -> None:
        for journal in vars(self).pop("_journals", {}).values():
            journal.close()
