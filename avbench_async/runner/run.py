"""One command's run from end to end: find what is missing, ask for it, write the reports."""

import gc
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import anyio

from avbench_async.analysis.summary import Summary
from avbench_async.engine.jobs import JobCount, JobSource
from avbench_async.engine.session import Connection
from avbench_async.engine.spec import RunSpec
from avbench_async.engine.trials import try_models
from avbench_async.errors import UsageError
from avbench_async.report import write_reports
from avbench_async.results.reviews import copy_reviews, pin_reviews
from avbench_async.runner.batches import BatchLoop, Parts
from avbench_async.runner.estimate import estimate
from avbench_async.runner.folder import RunFolder
from avbench_async.runner.progress import Snapshot
from avbench_async.runner.reuse import EarlierRuns
from avbench_async.runner.work import Manner, Work
from avbench_async.store.folders import newest_run, remove_reports
from avbench_async.store.journal import Journal, mark_complete
from avbench_async.store.plan import PLAN_FILE
from avbench_async.text import counted

_ASKED_AGAIN = "{} has other weights now, so its answers are not reused."
_KEPT = "{} has other weights now. It has finished, so the run keeps its answers; see --reuse."


@dataclass(frozen=True)
class Preview:
    """What `run` would do."""

    counts: dict[JobSource, JobCount]
    estimate: str | None


class Run:
    """Continues the run in `folder`, or starts one. `ask` needs a `with`, which holds the lock."""

    def __init__(
        self, spec: RunSpec, folder: Path | None, manner: Manner, notify: Callable[[str], None]
    ) -> None:
        self.has_begun = False  # whether there is anything new to report
        self._manner = manner
        self._notify = notify
        self._folder = RunFolder(spec, folder, self._save, notify)
        self._work: Work | None = Work(spec, self._folder, manner, notify)
        self._loop: BatchLoop | None = None

    def __enter__(self) -> Self:
        self._folder.open()
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.close()

    @property
    def folder(self) -> Path | None:
        return self._folder.path

    def progress(self) -> Snapshot:
        return self._loop.snapshot() if self._loop else Snapshot()

    async def preview(self) -> Preview:
        """Check every endpoint and model, and count what `ask` would do. Writes nothing."""
        work = self._work
        assert work
        spec, session = work.spec, work.session
        async with AsyncExitStack() as stack:
            journal = stack.enter_context(Journal(self.folder))
            await work.start(journal)
            finished = {s: n for s, n in work.counts(journal).items() if not n.missing}
            connection = await session.connect(session.sources, stack, wait=False)
            for source in connection.changed:
                self._notify((_KEPT if source in finished else _ASKED_AGAIN).format(source.name))
            trials = await try_models(
                connection.replicas, session.sources, spec.origin, self._notify, command="check"
            )
            if problems := work.warn_of_models():
                raise UsageError(*(f"{spec.origin}: {problem}" for problem in problems))
            earlier = stack.enter_context(EarlierRuns(work.lenders))
            counts = work.counts(journal)
            for source, count in counts.items():
                found = sum(1 for _ in earlier.find(source, journal))
                counts[source] = JobCount(count.kept + found, count.missing - found)
            counts |= finished
            requests = {source: count.missing for source, count in counts.items()}
            return Preview(counts, estimate(spec, requests, connection.replicas, trials))

    async def ask(self) -> None:
        """Ask all that is missing. Whatever stops it, the answers so far are in the journal."""
        work, folder = self._work, self._folder
        assert work
        async with AsyncExitStack() as stack:
            connection = await self._connect(work, stack)
            is_new = folder.journal is None
            hint = self.reuse_hint() if is_new else ""
            if is_new:
                folder.create(is_fresh=self._manner.fresh)
            journal = folder.journal
            assert journal
            journal.mark("start")
            stack.callback(self._end_session)
            earlier = stack.enter_context(EarlierRuns(work.lenders))
            work.select_planned()
            earlier.copy(work.session.sources, journal)
            if is_new or connection.changed:
                await work.start(journal)
            if not is_new:
                self._save()
            # If this session is killed, no report of an earlier plan may pass for its result.
            remove_reports(folder.checked())
            self.has_begun = True
            asks = work.what_is_asked(journal)
            self._notify(
                f"{'Starting' if is_new else 'Continuing'} {folder.path}: {asks}. {hint}".strip()
            )
            parts = Parts(
                session=work.session,
                schedule=work.schedule,
                connection=connection,
                journal=journal,
                earlier=earlier,
                reviews=work.reviews,
                retry=work.spec.config.retry,
                limit=self._manner.limit,
                save=self._save,
                notify=self._notify,
            )
            self._loop = BatchLoop(parts, work.scoreboard)
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(folder.watch)
                if connection.sources and not await self._loop.run():
                    self._notify("The time is up.")
                tasks.cancel_scope.cancel()

    async def _connect(self, work: Work, stack: AsyncExitStack) -> Connection:
        """Reach the servers of the models that have cases left, and try each of those models."""
        session, wait = work.session, self._manner.wait
        if self.folder and (self.folder / PLAN_FILE).exists():
            with suppress(UsageError):  # a damaged case is written again
                work.reviews += pin_reviews(self.folder)
        journal = self._folder.journal or Journal(None)
        await work.start(journal)
        sources = work.unfinished(journal)
        if finished := [source for source in session.sources if source not in sources]:
            await session.look_at([] if journal.is_empty else finished)
            await work.start(journal)
            sources = work.unfinished(journal)
        connection = await session.connect(sources, stack, wait=wait)
        for source in connection.changed:
            self._notify(_ASKED_AGAIN.format(source.name))
        origin, limit = work.spec.origin, self._manner.limit
        with anyio.move_on_after(limit.left_s(0) if limit else None):
            await try_models(
                connection.replicas, sources, origin, self._notify, command="run", wait=wait
            )
        for problem in work.warn_of_models():
            self._notify(problem)
        return connection

    def _save(self) -> None:
        assert self._work
        self._work.save(self._folder.checked())

    def _end_session(self) -> None:
        journal, work = self._folder.journal, self._work
        assert journal and work
        with suppress(OSError):  # a full disk may be the very thing that stopped it
            folder = self._folder.checked()
            if self.has_begun and (work.spec.plan.settle or not (folder / PLAN_FILE).exists()):
                self._save()
            journal.mark("stop")
            journal.sync()

    def reuse_hint(self) -> str:
        """For a new run: a word on the answers that the latest run of its name could lend."""
        work = self._work
        assert work
        try:
            latest = newest_run(work.spec.results, work.spec.plan.name)
        except UsageError:  # a run that cannot be read is no reason not to start another
            return ""
        if not latest or work.lenders:
            return ""
        with Journal(latest) as journal:
            kept = sum(n.kept for source, n in work.counts(journal).items() if not source.scorer)
        return f"`--reuse` would take {counted(kept, 'answer')} from {latest.name}." if kept else ""

    def report(self) -> Summary:
        """Write the reports, once `ask` has begun and has ended in any way. It ends the run."""
        assert self._work and self._folder.journal
        folder, lenders = self._folder.checked(), self._work.lenders
        # The reports read their own copy of the cases, so this one makes room for it.
        self._work = self._loop = None
        self._folder.journal.close()
        gc.collect()
        copy_reviews(lenders, folder)
        summary = write_reports(folder)
        if summary.complete:
            mark_complete(folder)
        return summary
