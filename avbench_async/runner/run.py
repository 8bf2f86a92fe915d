"""One command's run, from end to end: open its folder, connect, ask, and write the reports."""

import gc
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Self

import anyio

from avbench_async.analysis.summary import Summary
from avbench_async.engine.replicas import Replica
from avbench_async.engine.scheduler import Scheduler
from avbench_async.engine.stored import StoredRecords
from avbench_async.engine.trials import try_models
from avbench_async.report import write_reports
from avbench_async.runner import notices
from avbench_async.runner.awake import keep_awake
from avbench_async.runner.feed import CaseFeed, open_feed
from avbench_async.runner.folder import RunFolder, narrowed_from
from avbench_async.runner.progress import Snapshot, take_snapshot
from avbench_async.runner.session import Session
from avbench_async.runner.spec import RunSpec
from avbench_async.runner.spot_check import spot_check
from avbench_async.runner.window import REPORTS_S, Window
from avbench_async.store.folders import remove_reports
from avbench_async.store.journal import Journal, JournalWriter, is_complete, mark_complete
from avbench_async.store.plan import PLAN_FILE, Plan, write_plan
from avbench_async.store.run import Outcome


class Run:
    """A `Run` continues the run in `folder`, or starts one. Its `with` block holds the lock."""

    _feed: CaseFeed

    def __init__(
        self,
        spec: RunSpec,
        folder: Path | None,
        notify: Callable[[str], None],
        *,
        fresh: bool = False,
        reuse: bool = False,
        wait: bool = False,
        deadline: float | None = None,
    ) -> None:
        """`deadline` is the Unix time by which the reports must be written."""
        self.has_begun = False  # whether there is anything new to report
        self._notify = notify
        self._fresh, self._wait, self._deadline = fresh, wait, deadline
        self._folder = RunFolder(spec, folder, self._save, notify)
        self._session = Session(spec, folder, self._folder.checked, notify, reuse=reuse)
        self._narrowed_from = narrowed_from(spec, self._session.earlier_plan, folder)
        for line in notices.about_settings(spec, self._narrowed_from):
            notify(line)
        self._scheduler: Scheduler | None = None
        self._saved: tuple[Path, Plan] | None = None
        self._began = time.time()

    def __enter__(self) -> Self:
        self._folder.open()
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.close()

    @property
    def folder(self) -> Path | None:
        return self._folder.path

    def progress(self) -> Snapshot:
        if not self._scheduler:
            return Snapshot()
        return take_snapshot(self._feed, self._scheduler.progress, self._began, self._deadline)

    async def ask(self) -> None:
        """Ask all that is missing. Whatever stops it, the answers so far are in the journal."""
        async with AsyncExitStack() as stack:
            replicas = await self._connect(stack)
            scheduler = await self._begin(replicas, stack)
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._folder.watch)
                tasks.start_soon(keep_awake)
                tasks.start_soon(scheduler.run)
                if not await self._ask_cases(scheduler, replicas):
                    self._notify("The time is up.")
                tasks.cancel_scope.cancel()

    async def _ask_cases(self, scheduler: Scheduler, replicas: list[Replica]) -> bool:
        """Ask until the feed is empty, and return True. Returns False if the time ran out first."""
        while True:
            feed = self._feed
            window = Window(feed, scheduler, replicas, self._deadline)
            async with window.until_deadline():
                while (cases := await feed.take(window.room())) and feed.is_current:
                    scheduler.add(cases, feed.models)
                    self._folder.save_if_due()
                    await scheduler.until_at_most(window.refill_mark)
                await scheduler.until_at_most(0)
                if feed.rule and feed.is_empty:  # reviews made meanwhile may open the race again
                    self._save()
                    self._session.read_reviews(self._folder.checked())
                if feed.is_current:
                    return feed.is_empty
                await scheduler.until_idle()
            if (left_s := window.left_s()) > 0:
                with anyio.move_on_after(left_s):
                    self._feed = await open_feed(self._session, feed.stored, feed)
            if self._feed is feed:
                return False

    async def _connect(self, stack: AsyncExitStack) -> list[Replica]:
        """Reach the servers of the models that have cases left, and try each of those models."""
        session, stored = self._session, StoredRecords(self._folder.journal or Journal(None))
        if self.folder and session.earlier_plan:
            session.read_reviews(self.folder)
        if self.folder and is_complete(self.folder):
            session.void_own_clients(stored.journal)
        self._feed = feed = await open_feed(session, stored)
        if not stored.is_empty:
            await session.look_at([s for s in session.sources if s not in feed.unfinished])
            self._feed = feed = await open_feed(session, stored, feed)
        sources = feed.unfinished
        replicas, changed = await session.connect(sources, stored.journal, stack, wait=self._wait)
        for source, how in changed.items():
            self._notify(notices.changed_model(source.name, how, is_finished=False))
        cases, origin = session.spec.suite.cases, session.spec.origin
        with anyio.move_on_after(self._left_s()):
            await try_models(replicas, sources, cases, origin, self._notify, "run", wait=self._wait)
        for problem in notices.warn_of_models(session):
            self._notify(problem)
        return replicas

    async def _begin(self, replicas: list[Replica], stack: AsyncExitStack) -> Scheduler:
        """Start this session in the run folder, and return its scheduler."""
        session, folder, stored = self._session, self._folder, self._feed.stored
        is_new = folder.journal is None
        hint = notices.reuse_hint(session) if is_new else ""
        journal = folder.journal or folder.create(is_fresh=self._fresh)
        journal.mark("start", servers=session.servers())
        stack.callback(self._end, journal)
        if is_new or session.reuses:
            earlier = stack.enter_context(closing(session.earlier_runs))
            copy = partial(earlier.copy, journal, folder.checked) if earlier.folders else None
            stored = StoredRecords(journal, copy)
            with anyio.move_on_after(self._left_s()):
                await spot_check(session, replicas)
        self._feed = await open_feed(session, stored, self._feed)
        self._save()
        # If this session is killed, no report of an earlier plan may pass for its result.
        remove_reports(folder.checked())
        self.has_begun, self._began = True, time.time()
        asks = notices.what_is_asked(session, self._feed)
        self._notify(f"{'Starting' if is_new else 'Continuing'} {folder.path}: {asks}.{hint}")
        self._scheduler = Scheduler(
            session.answers,
            session.scorers,
            replicas,
            journal,
            stored,
            retry=session.spec.config.retry,
            in_order=session.spec.overrides.in_order,
            notify=self._notify,
            on_outcome=self._take_outcome,
            on_void=self._outdate_feed,
        )
        return self._scheduler

    def _left_s(self) -> float | None:
        return self._deadline and self._deadline - REPORTS_S - time.time()

    def _take_outcome(self, outcome: Outcome) -> None:
        assert self._scheduler
        for name, reason in self._feed.add(outcome):
            self._scheduler.drop(name)
            if reason:
                self._notify(reason)

    def _outdate_feed(self) -> None:
        self._session.changes += 1
        self._save()

    def _save(self) -> None:
        """Put today's plan, cases and images into the run folder, unless they are there."""
        folder = self._folder.checked()
        self._session.images.save()
        today = {"deadline": self._deadline, "narrowed_from": self._narrowed_from}
        plan, cases = self._feed.to_store(self._session.plan().model_copy(update=today))
        if (folder, plan) != self._saved or not (folder / PLAN_FILE).exists():
            write_plan(folder, plan, cases)
            self._saved = folder, plan

    def _end(self, journal: JournalWriter) -> None:
        with suppress(OSError):  # a full disk may be the very thing that stopped the run
            if self.has_begun:
                self._save()
            journal.mark("stop")
            journal.sync()

    def report(self) -> Summary:
        """Write the reports, once `ask` has begun and has ended in any way. It ends the run."""
        assert self._folder.journal
        folder = self._folder.checked()
        # The reports read their own copy of the cases, so this one makes room for it.
        del self._session, self._feed
        self._scheduler = None
        self._folder.journal.close()
        gc.collect()
        summary = write_reports(folder)
        if is_finished(summary):
            mark_complete(folder)
        return summary


def is_finished(summary: Summary) -> bool:
    """Say whether a run has done its work, so that the same command starts a new one."""
    return summary.complete or bool(summary.settled and summary.settled.is_finished)
