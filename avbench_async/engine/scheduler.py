"""The scheduler, which asks models and scorers for a whole session and pushes each outcome."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import anyio

from avbench_async.case import Case
from avbench_async.config import Retry
from avbench_async.engine.answers import Answers
from avbench_async.engine.backlog import Backlog, failure_record
from avbench_async.engine.digests import DigestGuard
from avbench_async.engine.health import HealthMonitor
from avbench_async.engine.jobs import Job, JobSource
from avbench_async.engine.lane import Lane, Wakeup
from avbench_async.engine.noise import NoiseGuard
from avbench_async.engine.progress import Progress
from avbench_async.engine.replicas import Replica
from avbench_async.engine.retries import RetryHandler
from avbench_async.engine.scores import Scores
from avbench_async.engine.second_tries import SecondTries
from avbench_async.engine.stored import StoredRecords
from avbench_async.errors import RequestError
from avbench_async.record import ModelInfo, Record
from avbench_async.store.journal import JournalWriter
from avbench_async.store.run import Outcome

_CHANGED = RequestError("model", "the model changed at about the time of this answer")
_NOISE = RequestError("server", "the server spoiled every reply at the time, a trial too")
_NOT_CONNECTED = RequestError("server", "its server was not needed when this session began")


class Scheduler:
    """Fixed workers on every replica take the jobs of the cases that `add` brings.

    `on_outcome` gets each answer once it has all of its ratings, whether it was asked or stored.
    `on_void` is called when outcomes that were pushed no longer hold, because a model has changed
    or its server went bad. Every queued job is dropped then, and the cases must be added again.
    With `in_order`, scorers wait for the last answer, and then rate model after model.
    """

    def __init__(
        self,
        answers: Sequence[Answers],
        scorers: Sequence[Scores],
        replicas: Sequence[Replica],
        journal: JournalWriter,
        stored: StoredRecords,
        *,
        retry: Retry,
        in_order: bool,
        notify: Callable[[str], None],
        on_outcome: Callable[[Outcome], None],
        on_void: Callable[[], None],
    ) -> None:
        self._answers = {each.name: each for each in answers}
        self._scorers = scorers
        self._journal = journal
        self._retry = retry
        self._notify = notify
        self._on_outcome = on_outcome
        self._on_void = on_void
        self._backlogs = {
            source: Backlog(source, journal, stored, self._take_record)
            for source in (*answers, *scorers)
        }
        self._wakeup = Wakeup()  # for workers
        self._fewer = Wakeup()  # for `until_at_most`
        self._lanes: list[Lane] = []
        for replica in replicas:
            served = [b for b in self._backlogs.values() if replica.serves(b.source)]
            self._lanes.append(Lane(replica, served, self._lanes, self._wakeup, notify))
        self._digests = DigestGuard(self._lanes, journal, notify, self._change_weights)
        self._noise = NoiseGuard(partial(self._start_again, reason=_NOISE))
        self._second_tries = {
            backlog: SecondTries(backlog, lanes, self._wakeup, notify)
            for backlog in self._backlogs.values()
            if len(lanes := [lane for lane in self._lanes if backlog in lane.backlogs]) > 1
        }
        self._turn = 0
        self._open = dict.fromkeys(self._answers, 0)  # by model, the outcomes still to push
        self._mark = 0.0
        self._held: list[tuple[Scores, Job]] | None = [] if in_order else None

    @property
    def progress(self) -> dict[JobSource, Progress]:
        return {source: backlog.progress for source, backlog in self._backlogs.items()}

    @property
    def open_results(self) -> int:
        """The number of outcomes still to come from the model that is furthest behind."""
        return max(self._open.values())

    def add(self, cases: Sequence[Case], models: Iterable[str]) -> None:
        """Queue `cases` for the models with these names."""
        for name in models:
            answers = self._answers[name]
            self._backlogs[answers].add(answers.jobs(cases, self._turn))
            self._open[name] += len(cases) * answers.repeats
        self._turn += 1
        for lane in self._lanes:
            lane.put_loaded_first()
        self._wakeup.wake()

    def drop(self, model: str) -> None:
        """Ask nothing more of what is queued for a model, and push no more of its outcomes."""
        for backlog in self._backlogs.values():
            backlog.drop(model, self._turn)
        if self._held:
            self._held = [each for each in self._held if each[1].label != model]
        self._open[model] = 0
        self._fewer.wake()

    async def until_at_most(self, mark: float) -> None:
        """Wait until no model has more than `mark` outcomes to come.

        With none to come, the weights that gave the latest answers are confirmed too.
        """
        self._mark = mark
        while self.open_results > mark:
            await self._fewer.wait()
        if not mark:
            await self._digests.confirm(self._backlogs.values())

    async def until_idle(self) -> None:
        """Wait for the dropped jobs that are still out, so that none is asked a second time."""
        while any(backlog.taken for backlog in self._backlogs.values()):
            await self._wakeup.wait()

    async def run(self) -> None:
        """Work until cancelled."""
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._digests.watch, self._backlogs.values())
            tasks.start_soon(self._finish_left_over)
            for lane in self._lanes:
                health = HealthMonitor(lane, self._digests, self._retry, self._wakeup, self._notify)
                tasks.start_soon(health.run)
                for _ in range(lane.replica.concurrency):
                    tasks.start_soon(self._work, lane)

    async def _work(self, lane: Lane) -> None:
        while True:
            taken = lane.take()
            if taken is None:
                await self._wakeup.wait()
                continue
            backlog, job = taken
            second_tries = self._second_tries.get(backlog)
            record: Record | None
            try:
                if second_tries:
                    second_tries.check_able(lane, job)
                record = await backlog.source.perform(job, lane.client)
            except RequestError as error:
                record = await RetryHandler(lane, backlog, job, self._retry).after(error)
            else:
                lane.count_answer()
            if record and self._noise.is_trial_due(lane, backlog, job, record):
                await self._noise.try_server(lane, backlog)
            lane.release()
            if record and backlog.source.model:
                lane.replica.sign(record)
            if record is None or (second_tries and not second_tries.accepts(lane, job, record)):
                backlog.put_back(job)
                self._wakeup.wake()
                await anyio.lowlevel.checkpoint()  # the refusal may have needed no request
                continue
            backlog.finish(job, record)
            if not backlog.has_job() and (lane.is_idle or backlog.is_empty):
                self._wakeup.wake()

    def _take_record(self, source: JobSource, job: Job, record: Record) -> None:
        """Queue the ratings of a finished job, or push its outcome if it lacks none."""
        self._backlogs[source].progress.done += 1
        if asked := job.rated:
            assert asked.scores and source.scorer
            asked.scores[source.scorer] = record
            if all(asked.scores.values()):
                self._push(asked, job.answer or self._journal.read_back(asked.key))
            return
        ratings = [(s, rating) for s in self._scorers if (rating := s.job_for(job, record))]
        if not ratings:
            self._push(job, record)
            return
        job.conversation, job.scores = None, {scores.scorer: None for scores, _ in ratings}
        if self._held is None:
            self._queue_ratings(ratings)
        else:
            self._held += ratings

    def _queue_ratings(self, ratings: Iterable[tuple[Scores, Job]]) -> None:
        for scores, rating in ratings:
            self._backlogs[scores].add([rating])
        self._wakeup.wake()

    def _push(self, job: Job, record: Record) -> None:
        self._open[job.label] -= 1
        if self._open[job.label] <= self._mark:
            self._fewer.wake()
        model = self._answers[job.label].model
        self._on_outcome(Outcome(model, job.case, job.repeat, record, job.scores or {}))

    def _change_weights(self, backlog: Backlog, facts: ModelInfo, void: list[str]) -> None:
        backlog.source.adopt(facts)
        self._start_again(backlog, void, _CHANGED)

    def _start_again(self, backlog: Backlog, void: list[str], reason: RequestError) -> None:
        for name in self._answers:
            self.drop(name)
        for progress in self.progress.values():
            progress.done = 0
        backlog.void(void, reason, self._turn)
        self._on_void()

    async def _finish_left_over(self) -> None:
        """Do what no worker does: look up stored records, and end jobs that no lane will take."""
        while True:
            changed = self._wakeup.next()
            for backlog in self._backlogs.values():
                backlog.has_job()
                while left := next(self._left_over(backlog), None):
                    backlog.finish(*left)
                    await anyio.lowlevel.checkpoint()
            if self._held and all(self._backlogs[a].is_empty for a in self._answers.values()):
                self._queue_ratings(sorted(self._held, key=self._given_order))
                self._held = []
            await changed.wait()

    def _given_order(self, held: tuple[Scores, Job]) -> tuple[int, int, int]:
        asked = held[1].rated
        assert asked
        return list(self._answers).index(asked.label), asked.turn, asked.number

    def _left_over(self, backlog: Backlog) -> Iterator[tuple[Job, Record]]:
        """Take the jobs that no lane will do, each with its outcome."""
        if second_tries := self._second_tries.get(backlog):
            yield from second_tries.finished()
        if not any(backlog in lane.backlogs for lane in self._lanes) and (job := backlog.take()):
            reasons = (lane.set_aside_for.get(backlog) for lane in self._lanes)
            yield job, failure_record(next(filter(None, reasons), _NOT_CONNECTED))
