"""`--reuse`: copying into a run the answers, scores and reviews that earlier runs hold."""

from collections.abc import Callable, Sequence
from pathlib import Path

from avbench_async.engine.jobs import Job, JobSource
from avbench_async.errors import UsageError
from avbench_async.record import Record, is_other_server
from avbench_async.results.reviews import as_row, reviews_in
from avbench_async.store.files import own_file
from avbench_async.store.folders import every_run
from avbench_async.store.journal import JOURNAL_FILE, Journal, JournalWriter, owner_of
from avbench_async.store.plan import Plan, PlannedModel, read_plan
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
            own_file(folder, JOURNAL_FILE)
        except UsageError:
            notify(f"{folder} cannot be read, so nothing is reused from it.")
        else:
            folders.append(folder)
    return folders


def models_by_owner(plan: Plan) -> dict[str, PlannedModel]:
    """Return the models and judges of a plan, under the names that the journal gives them."""
    judges = {owner_of(None, each.name): each.judge for each in plan.scorers if each.judge}
    return judges | {owner_of(model.name, None): model for model in plan.models}


def has_no_digest(source: JobSource) -> bool:
    """Say whether a model could have other weights with no sign of it. Size and path are none."""
    if not (model := source.model):
        return False
    is_hash = model.provider != "openai" or (model.facts.server or "").startswith("Ollama")
    return not (model.facts.digest and is_hash)


class EarlierRuns:
    """Earlier runs are only read. They give a record only if what produced it is still the same.

    A key covers the question, the settings and the digest. The server's version is compared here.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        """Where several hold an answer, the first of `folders` gives it."""
        self.folders = folders
        self.reviews = reviews_in(folders)
        self._reviews = {(r.model, r.case_id, r.repeat, r.answer_id): r for r in self.reviews}
        self._journals: dict[Path, Journal] = {}
        self._trusted: dict[JobSource, list[Path]] = {}

    def trust(self, source: JobSource, folder: Path | None) -> None:
        """While `source` has no digest, reuse its records from `folder` alone, or from none."""
        self._trusted[source] = [folder] if folder else []

    def find(self, source: JobSource, job: Job) -> Record | None:
        """Return an earlier run's answer or score for `job`, if there is one that still stands."""
        is_limited = source in self._trusted and has_no_digest(source)
        for folder in self._trusted[source] if is_limited else self.folders:
            if record := self.find_in(folder, source, job):
                record.setdefault("reused_from", well_formed(folder.name))
                record.setdefault("asked_at", record.get("at", 0.0))
                return record
        return None

    def find_in(self, folder: Path, source: JobSource, job: Job) -> Record | None:
        journal = self._journals.get(folder) or self._open(folder)
        record = journal.get(job.key)
        if not (record and record["status"] == "answered" and source.keeps(record, job.case)):
            return None
        today = source.model.facts.server if source.model else None
        return None if is_other_server(journal.servers.get(source.owner), today) else record

    def _open(self, folder: Path) -> Journal:
        journal = self._journals[folder] = Journal(folder)
        for owner, model in models_by_owner(read_plan(folder)).items():
            if model.facts.server:  # the plan also knows of a change during the last session
                journal.servers[owner] = model.facts.server
        return journal

    def copy(
        self, journal: JournalWriter, folder: Callable[[], Path], source: JobSource, job: Job
    ) -> Record | None:
        """Copy what `find` gives into a run. A review goes first, so that no stop can lose it."""
        if record := self.find(source, job):
            if self._reviews and not source.scorer:
                reviewed = job.label, job.case.id, job.repeat, answer_id(job.case, record)
                if review := self._reviews.get(reviewed):
                    append_row(folder(), as_row(review))
            journal.append(record)
        return record

    def close(self) -> None:
        for journal in self._journals.values():
            journal.close()
