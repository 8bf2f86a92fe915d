"""What `check` finds out: whether every model answers, and what `run` would ask."""

from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from avbench_async.engine.jobs import JobSource
from avbench_async.engine.stored import StoredRecords
from avbench_async.engine.trials import try_models
from avbench_async.errors import UsageError
from avbench_async.runner import notices
from avbench_async.runner.counts import Counts
from avbench_async.runner.estimate import estimate
from avbench_async.runner.feed import open_feed
from avbench_async.runner.folder import narrowed_from
from avbench_async.runner.reuse import has_no_digest
from avbench_async.runner.session import Session
from avbench_async.runner.spec import RunSpec
from avbench_async.store.journal import Journal


@dataclass(frozen=True)
class Preview:
    """A preview says what `run` would do."""

    sources: list[JobSource]
    counts: Counts
    estimate: str | None
    reuse_hint: str


async def preview(
    spec: RunSpec, folder: Path | None, notify: Callable[[str], None], *, reuse: bool
) -> Preview:
    """Check every endpoint and model, and count what `run` would ask. Nothing is written."""
    session = Session(spec, folder, Path, notify, reuse=reuse)  # it asks for no folder to write in
    for line in notices.about_settings(spec, narrowed_from(spec, session.earlier_plan, folder)):
        notify(line)
    async with AsyncExitStack() as stack:
        journal = stack.enter_context(Journal(folder))
        stack.enter_context(closing(session.earlier_runs))
        before = await open_feed(session, StoredRecords(journal))
        finished = [source for source in session.sources if source not in before.unfinished]
        replicas, changed = await session.connect(session.sources, journal, stack, wait=False)
        for source, how in changed.items():
            notify(notices.changed_model(source.name, how, is_finished=source in finished))
        cases = spec.suite.cases
        trials = await try_models(replicas, session.sources, cases, spec.origin, notify, "check")
        if problems := notices.warn_of_models(session):
            raise UsageError(*(f"{spec.origin}: {problem}" for problem in problems))
        for source in filter(has_no_digest, session.sources if session.reuses else ()):
            notify(f"{source.name} has no digest, so it reuses only if a sample is answered alike.")
        stored = StoredRecords(journal, session.earlier_runs.find if session.reuses else None)
        counts = Counts(session, stored).add(cases)
        for source in finished:
            counts.kept[source], counts.missing[source] = before.counts.kept[source], 0
        time = estimate(spec, counts.missing, replicas, trials)
        return Preview(session.sources, counts, time, "" if folder else notices.reuse_hint(session))
