"""Looking up what is already stored for a job, so that nothing is asked twice."""

from collections.abc import Callable

from avbench_async.engine.jobs import Job, JobSource
from avbench_async.record import Record
from avbench_async.store.journal import Journal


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
