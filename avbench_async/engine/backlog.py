"""The queue of one job source, which all replicas of its model share."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from avbench_async.engine.jobs import Job, JobSource
from avbench_async.engine.progress import Progress
from avbench_async.engine.stored import StoredRecords
from avbench_async.errors import RequestError
from avbench_async.record import Record
from avbench_async.store.journal import JournalWriter

_MADE_TOGETHER = 32  # which costs half as much as making each job between two requests


def failure_record(error: RequestError, *, is_score: bool = False) -> Record:
    is_skip = error.cause == "unsupported" and not is_score
    return {
        "status": "skipped" if is_skip else "error",
        "cause": error.cause,
        "error": error.message,
    }


class Backlog:
    """A backlog hands out the jobs that have no stored record, and journals their outcomes.

    Each job's record, stored or new, is passed to `on_record`. A job that comes back goes last. A
    doubted job, to which a replica gave an empty reply or a refusal, goes first to another one.
    """

    def __init__(
        self,
        source: JobSource,
        journal: JournalWriter,
        stored: StoredRecords,
        on_record: Callable[[JobSource, Job, Record], None],
    ) -> None:
        self.source = source
        self.name = source.name
        self.progress = Progress()
        self.turn = 0  # that of its next job
        self.taken = 0  # the jobs that are out with a worker
        self._journal = journal
        self._stored = stored
        self._on_record = on_record
        self._fresh: deque[Iterator[Job]] = deque()
        self._ready: deque[Job] = deque()  # made and looked up
        self._returned: deque[Job] = deque()
        self._doubted: dict[frozenset[str], deque[Job]] = {}  # by the replicas that failed them
        self._first_turn: dict[str, int] = {}  # by model; the jobs of earlier turns are dropped
        self._first_sound_turn = 0  # the jobs of earlier turns may have void outcomes
        self._unconfirmed: list[str] = []

    def add(self, jobs: Iterable[Job]) -> None:
        """Queue `jobs`. They are made, and looked up, a few at a time as they are needed."""
        self._fresh.append(iter(jobs))

    def drop(self, model: str, turn: int) -> None:
        """Forget a model's jobs from before `turn`. One that is out is still journalled."""
        self._first_turn[model] = turn
        if not self.source.scorer and model == self.name:
            self._fresh.clear()
        self._ready = deque(filter(self._is_wanted, self._ready))
        self._returned = deque(filter(self._is_wanted, self._returned))
        kept = {by: deque(filter(self._is_wanted, jobs)) for by, jobs in self._doubted.items()}
        self._doubted = {by: jobs for by, jobs in kept.items() if jobs}

    def _is_wanted(self, job: Job) -> bool:
        return job.turn >= self._first_turn.get(job.label, 0)

    def has_job(self) -> bool:
        """Say whether there is a job that any replica may take."""
        while not self._ready and self._fresh:
            self._look_up_more()
        return bool(self._ready or self._returned)

    def _look_up_more(self) -> None:
        if not (jobs := list(islice(self._fresh[0], _MADE_TOGETHER))):
            self._fresh.popleft()
        for job in filter(self._is_wanted, jobs):
            if record := self._stored.find(self.source, job):
                self._on_record(self.source, job, record)
            else:
                self._ready.append(job)
                self.turn = job.turn

    def has_doubted(self, replica: str) -> bool:
        """Say whether there is a doubted job that this replica has not tried."""
        return bool(self._doubted) and any(replica not in failed for failed in self._doubted)

    @property
    def is_empty(self) -> bool:
        """Whether every job that was added has its outcome."""
        return not (self.taken or self._doubted or self.has_job())

    def take(self, replica: str = "") -> Job | None:
        """Take the next job for that replica, if there is one. Then `finish` it or `put_back`."""
        if self._doubted and (job := self.take_doubted(lambda failed: replica not in failed)):
            return job
        if not (self._ready or self.has_job()):
            return None
        job = (self._ready or self._returned).popleft()
        if job.rated:
            job.answer = self._journal.read_back(job.rated.key)
        self._count_taken(1)
        return job

    def take_doubted(self, is_wanted: Callable[[frozenset[str]], bool]) -> Job | None:
        """Take a doubted job. `is_wanted` chooses it by the names of the replicas that failed."""
        failed = next(filter(is_wanted, self._doubted), None)
        if failed is None:
            return None
        job = self._doubted[failed].popleft()
        if not self._doubted[failed]:
            del self._doubted[failed]
        self._count_taken(1)
        return job

    def _count_taken(self, change: int) -> None:
        if not (self.taken and self.taken + change):
            self.progress.set_busy(change > 0)
        self.taken += change

    def put_back(self, job: Job) -> None:
        self._count_taken(-1)
        if not self._is_wanted(job):
            return
        if job.doubted:
            self._doubted.setdefault(frozenset(job.doubted), deque()).append(job)
        else:
            self._returned.append(job)

    def finish(self, job: Job, record: Record) -> None:
        """Journal the outcome of a job, unless the model has changed since the job was made."""
        self._count_taken(-1)
        if job.turn < self._first_sound_turn:
            return
        record["key"], record["model"] = job.key, job.label
        record["case"], record["repeat"] = job.case.id, job.repeat
        if job.attempts > 1:
            record["attempts"] = job.attempts
        if self.source.scorer:
            record["scorer"] = self.source.scorer
        self._journal.append(record)
        self.progress.add(record)
        if record["status"] != "error":
            self._unconfirmed.append(job.key)
        if self._is_wanted(job):
            self._on_record(self.source, job, record)

    @property
    def unconfirmed(self) -> int:
        """The number of outcomes since the model's weights were last seen to be unchanged."""
        return len(self._unconfirmed)

    def confirm(self, count: int) -> None:
        """Note that the oldest `count` unconfirmed outcomes came from the planned weights."""
        del self._unconfirmed[:count]

    def take_unconfirmed(self) -> list[str]:
        """Return the keys of the outcomes that other weights may have given, and forget them."""
        keys, self._unconfirmed = self._unconfirmed, []
        return keys

    def void(self, keys: Iterable[str], reason: RequestError, turn: int) -> None:
        """Turn the outcomes of `keys` into errors, and journal none of a job from before `turn`."""
        for key in keys:
            self._journal.append({**failure_record(reason), "key": key})
        self._first_sound_turn = turn
