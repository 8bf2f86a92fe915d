"""Counting the requests that are stored, and those that are still to make."""

from collections import Counter
from collections.abc import Iterable, Sequence

from avbench_async.case import Case
from avbench_async.engine.answers import Answers
from avbench_async.engine.jobs import Job, JobSource
from avbench_async.engine.stored import StoredRecords
from avbench_async.runner.session import Session
from avbench_async.store.run import Outcome
from avbench_async.text import counted


class Counts:
    """`kept` and `missing` count requests by job source. A case that a model skips has none."""

    def __init__(self, session: Session, stored: StoredRecords) -> None:
        self.kept: Counter[JobSource] = Counter()
        self.missing: Counter[JobSource] = Counter()
        self._session = session
        self._stored = stored

    def look_up(self, answers: Answers, job: Job) -> tuple[Outcome, list[Job]]:
        """Count an answer and its ratings. Returns what is stored, and the jobs still to do."""
        record = self._stored.find(answers, job)
        outcome, missing = Outcome(answers.model, job.case, job.repeat, record, {}), []
        if not record:
            self._add_unasked(answers, 1)
            return outcome, [job]
        self.kept[answers] += not job.skip
        for scores in self._session.scorers:
            if rating := scores.job_for(job, record):
                outcome.scores[scores.scorer] = found = self._stored.find(scores, rating)
                (self.kept if found else self.missing)[scores] += 1
                if not found:
                    missing.append(rating)
        return outcome, missing

    def add(self, cases: Sequence[Case]) -> "Counts":
        """Count the requests of every model for `cases`."""
        for answers in self._session.answers:
            if self._stored.is_empty:
                asked = len(cases) - sum(map(bool, map(answers.model.skip_of, cases)))
                self._add_unasked(answers, asked * answers.repeats)
            else:
                for job in answers.jobs(cases):
                    self.look_up(answers, job)
        return self

    def _add_unasked(self, answers: Answers, requests: int) -> None:
        for source in (answers, *self._session.scorers):
            self.missing[source] += requests

    def in_words(self, sources: Iterable[JobSource]) -> str:
        """Say how many requests of `sources` are to ask, and how many are reused."""
        pairs = [(self.missing[source], self.kept[source]) for source in sources]
        missing, kept = map(sum, zip(*pairs, strict=True))
        return f"{counted(missing, 'request')} to ask, {kept:,} reused"
