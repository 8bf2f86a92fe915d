"""The loop above the engine: ask a batch, take in its outcomes, and decide what comes next."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING

import anyio

from avbench_async.config import Retry
from avbench_async.engine.backlog import Backlog
from avbench_async.engine.scheduler import Scheduler
from avbench_async.engine.session import Connection, Session
from avbench_async.results.reviews import Review
from avbench_async.runner.batch_size import BatchSize, TimeLimit
from avbench_async.runner.progress import Snapshot, Tracker
from avbench_async.runner.reuse import EarlierRuns
from avbench_async.runner.schedule import Batch, Schedule
from avbench_async.runner.scoreboard import Scoreboard
from avbench_async.store.journal import JournalWriter

if TYPE_CHECKING:
    from avbench_async.runner.settling import Settling

_FEED_EVERY_S = 0.025
# A settling run's plan grows. It is saved again after this long, and after 50 times its last cost.
_LEAST_SAVE_GAP_S, _SAVE_GAP_FACTOR = 2.0, 50


@dataclass(frozen=True, kw_only=True)
class Parts:
    """What the loop works with."""

    session: Session
    schedule: Schedule
    connection: Connection
    journal: JournalWriter
    earlier: EarlierRuns
    reviews: Sequence[Review]
    retry: Retry
    limit: TimeLimit | None
    save: Callable[[], None]
    notify: Callable[[str], None]


class BatchLoop:
    """Runs a schedule that has been started with `scoreboard`."""

    def __init__(self, parts: Parts, scoreboard: Scoreboard) -> None:
        self._parts = parts
        self._is_settling = parts.schedule.racing is not None
        self._size = BatchSize(parts.connection, parts.limit, is_settling=self._is_settling)
        self._scoreboard = scoreboard
        self._tracker = self._new_tracker()
        self._save_at = 0.0

    def _new_tracker(self) -> Tracker:
        parts = self._parts
        parts.session.select(parts.schedule.planned)
        counts = {source: source.count(parts.journal) for source in parts.connection.sources}
        return Tracker(counts, is_settling=self._is_settling)

    async def run(self) -> bool:
        """Ask until nothing is left. Returns False if the time ran out first."""
        parts, schedule = self._parts, self._parts.schedule
        has_scorer = any(source.scorer for source in parts.session.sources)
        # Batches let a server finish one model before the next, and scorers follow the answers.
        needs_batches = self._size.swaps or has_scorer or parts.earlier
        race = None if needs_batches else schedule.as_race()
        while (size := self._size.next(self._results())) != 0:
            if not (
                batch := await (race.top_up(self._window()) if race else schedule.next_batch(size))
            ):
                return True
            weights = parts.session.weights()
            with anyio.move_on_after(self._left_s()) as cut:
                await self._ask(batch, race)
            if parts.session.weights() != weights and size is not None:
                await self._start_again()
            elif race:
                race.drop_unfinished(self._window())
                return race.is_over
            elif not cut.cancelled_caught:
                schedule.finish_batch()
            if cut.cancelled_caught:
                return False
        return False

    async def _start_again(self) -> None:
        """The answers of earlier batches came from weights that have been replaced."""
        parts = self._parts
        self._scoreboard = Scoreboard(parts.session, parts.journal, parts.reviews)
        await parts.schedule.start(parts.journal, self._scoreboard)
        self._tracker = self._new_tracker()

    def _results(self) -> int:
        """How many results the reports would hold. One that is not asked yet costs far less."""
        return sum(row.done + (row.total or 0) // 8 for row in self._tracker.rows().values())

    def _left_s(self) -> float:
        return self._parts.limit.left_s(self._results()) if self._parts.limit else inf

    def _window(self) -> int:
        return self._size.window(self._results())

    async def _ask(self, batch: Batch, race: "Settling | None") -> None:
        """Ask `batch`. With a `race`, go on adding cases to it until the race is over."""
        parts, began = self._parts, time.monotonic()
        self._save_now_and_then()
        parts.session.select(batch)
        if self._is_settling:
            parts.earlier.copy(parts.session.sources, parts.journal)
        sources = parts.connection.sources
        for source in parts.session.sources:
            source.is_finished = source not in sources
        for answers in parts.session.answers:
            answers.expects_more = race is not None
        backlogs = [Backlog(source, parts.journal) for source in sources]
        self._tracker.start_batch(backlogs)
        replicas = parts.connection.replicas
        scheduler = Scheduler(backlogs, replicas, parts.retry, parts.notify, parts.save)
        async with anyio.create_task_group() as tasks:
            if race:
                tasks.start_soon(scheduler.run)
                await self._feed(race, scheduler, backlogs)
            else:
                if watched := parts.schedule.as_race():
                    tasks.start_soon(self._stop_when_over, watched, tasks.cancel_scope)
                await scheduler.run()
            tasks.cancel_scope.cancel()
        asked = sum(b.progress.done for b in backlogs if not b.source.scorer)
        self._size.add([b.progress for b in backlogs], asked, time.monotonic() - began)

    async def _feed(self, race: "Settling", scheduler: Scheduler, backlogs: list[Backlog]) -> None:
        """Add cases as others finish, so that no slot waits for the end of a round."""
        session, since = self._parts.session, time.time()
        weights = session.weights()
        while self._left_s() > 0 and session.weights() == weights:
            race.advance(since)
            if race.is_over:
                return
            batch = await race.top_up(self._window())
            if not (batch or any(backlog.has_job() for backlog in backlogs)):  # a slow answer
                batch = await race.next_batch(self._window() // 2)
            if batch:
                for answers in session.answers:
                    answers.cases += batch.get(answers.name, ())
                scheduler.wake()
                self._save_now_and_then()
                await race.prepare()
            await anyio.sleep(_FEED_EVERY_S)

    async def _stop_when_over(self, race: "Settling", batch: anyio.CancelScope) -> None:
        """The rest of a batch is not needed once the race is decided."""
        since = time.time()
        await race.prepare()
        while race.racing:
            await anyio.sleep(_FEED_EVERY_S)
            race.advance(since)
        batch.cancel()

    def _save_now_and_then(self) -> None:
        if self._is_settling and (began := time.monotonic()) >= self._save_at:
            self._parts.save()
            cost_s = time.monotonic() - began
            self._save_at = began + max(_LEAST_SAVE_GAP_S, _SAVE_GAP_FACTOR * cost_s)

    def snapshot(self) -> Snapshot:
        schedule, limit = self._parts.schedule, self._parts.limit
        schedule.update_scores()
        rows, racing = self._tracker.rows(), schedule.racing
        for name in rows.keys() & {answers.name for answers in self._parts.session.answers}:
            is_racing = None if racing is None else name in racing
            rows[name] = replace(
                rows[name], score=self._scoreboard.score(name), is_racing=is_racing
            )
        left_s = self._tracker.left_s()
        if limit and (most_s := max(limit.deadline - time.time(), 0)) < (left_s or inf):
            return Snapshot(list(rows.values()), most_s, is_upper_bound=True)
        return Snapshot(list(rows.values()), left_s)
