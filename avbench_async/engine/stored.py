"""Looking up what is already stored for a job, so that nothing is asked twice."""

from collections.abc import Callable, Sequence

from avbench_async.engine.answers import Answers
from avbench_async.engine.jobs import Job, JobSource
from avbench_async.engine.scores import Scores
from avbench_async.record import Record
from avbench_async.store.journal import Journal
from avbench_async.store.run import Outcome

Missing = list[tuple[JobSource, Job]]


class StoredRecords:
    """`StoredRecords` finds records in a run's journal, and then in the runs that it reuses."""

    def __init__(
        self, journal: Journal, reuse: Callable[[JobSource, Job], Record | None] | None = None
    ) -> None:
        self.journal = journal
        self._reuse = reuse

    @property
    def is_empty(self) -> bool:
        return self.journal.is_empty and not self._reuse

    def find(self, source: JobSource, job: Job) -> Record | None:
        """Return the record that makes `job` needless, or None if the job has to be done."""
        if job.skip:
            return job.skip
        record = self.journal.get(job.key)
        if record and source.keeps(record, job.case):
            return record
        return self._reuse(source, job) if self._reuse else None

    def look_up(
        self, answers: Answers, job: Job, scorers: Sequence[Scores]
    ) -> tuple[Outcome, Missing]:
        """Return what is stored of an answer and its ratings, and the jobs that are still to do."""
        outcome = Outcome(answers.model, job.case, job.repeat, self.find(answers, job), {})
        if not outcome.record:
            return outcome, [(answers, job)]
        missing: Missing = []
        for scores in scorers:
            if rating := scores.job_for(job, outcome.record):
                outcome.scores[scores.scorer] = found = self.find(scores, rating)
                if not found:
                    missing.append((scores, rating))
        return outcome, missing
