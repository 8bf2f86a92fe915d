"""What a run has to do: its session and schedule, set against what earlier sessions did."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from avbench_async.engine.jobs import JobCount, JobSource
from avbench_async.engine.session import Session
from avbench_async.engine.spec import RunSpec
from avbench_async.errors import UsageError
from avbench_async.results.reviews import Review, reviews_in
from avbench_async.runner import notices
from avbench_async.runner.batch_size import TimeLimit
from avbench_async.runner.folder import RunFolder
from avbench_async.runner.schedule import Schedule, WholeSuite
from avbench_async.runner.scoreboard import Scoreboard
from avbench_async.store.folders import every_run
from avbench_async.store.journal import Journal
from avbench_async.store.plan import PLAN_FILE, Plan, read_plan, read_raw_cases, write_plan
from avbench_async.text import counted


@dataclass(frozen=True, kw_only=True)
class Manner:
    """The flags that change how a run is carried out, and not what it asks."""

    fresh: bool = False
    reuse: bool = False
    wait: bool = False
    limit: TimeLimit | None = None


class Work:
    """It holds the cases, so a run lets go of it before the reports read their own."""

    def __init__(
        self, spec: RunSpec, folder: RunFolder, manner: Manner, notify: Callable[[str], None]
    ) -> None:
        self.spec = spec
        self._notify = notify
        path = folder.path
        earlier = read_plan(path) if path and (path / PLAN_FILE).exists() else None
        reuse = manner.reuse or bool(earlier and earlier.reuse)
        self.lenders = _readable_runs(spec.results, path, notify) if reuse else []
        self.reviews: list[Review] = reviews_in(self.lenders)
        self._stored = {
            "reuse": reuse,
            "deadline": manner.limit and manner.limit.deadline,
            "narrowed_from": _narrowed_from(spec, earlier, path) if earlier and path else None,
        }
        if before := self._stored["narrowed_from"]:
            notify(
                f"This run has {before:,} cases, and these flags keep {len(spec.suite.cases):,}. "
                "The reports will cover only those. The other answers are kept."
            )
        for line in notices.about_settings(spec):
            notify(line)
        self.session = Session(spec, earlier, folder.checked, notify)
        self.session.images.learn_from([*self.lenders, *filter(None, [path])], spec.suite.cases)
        self.scoreboard = Scoreboard(self.session, Journal(None), ())
        self.schedule: Schedule
        if spec.plan.settle:
            from avbench_async.runner.settling import Settling  # it imports numpy

            self.schedule = Settling(spec, self.session, notify)
        else:
            self.schedule = WholeSuite(spec, self.session)

    async def start(self, journal: Journal) -> None:
        """Set the schedule against `journal`, with what is known of the models now."""
        self.scoreboard = Scoreboard(self.session, journal, self.reviews)
        await self.schedule.start(journal, self.scoreboard)

    def select_planned(self) -> None:
        """Select the planned cases. Until a settling run has any, those are the suite's."""
        planned, least = self.schedule.planned, self.spec.suite.cases
        if not self.schedule.is_over and not any(planned.values()):
            planned = dict.fromkeys(planned, least)
        self.session.select(planned)

    def counts(self, journal: Journal) -> dict[JobSource, JobCount]:
        self.select_planned()
        return self.session.counts(journal)

    def unfinished(self, journal: Journal) -> list[JobSource]:
        if not self.schedule.is_over:
            return self.session.sources
        return [source for source, count in self.counts(journal).items() if count.missing]

    def warn_of_models(self) -> list[str]:
        """Say what may go wrong with a model, and return a line for each that would do nothing."""
        models, cases = [answers.model for answers in self.session.answers], self.spec.suite.cases
        for line in notices.small_contexts(models, cases):
            self._notify(line)
        for line in notices.assumed_weights(models if self.lenders else []):
            self._notify(line)
        return list(notices.skips_everything(models, cases))

    def what_is_asked(self, journal: Journal) -> str:
        counts = self.counts(journal).values()
        if self.schedule.is_over:
            return tally(counts)
        kept = sum(count.kept for count in counts)
        return f"asking in rounds until the result is settled, {kept:,} reused"

    def save(self, folder: Path) -> None:
        """Put today's plan, cases and images into the run folder."""
        self.session.images.save()
        plan = self.session.plan().model_copy(update=self._stored)
        write_plan(folder, *self.schedule.to_save(plan))


def tally(counts: Collection[JobCount]) -> str:
    """What is asked and what is reused, in words."""
    missing, kept = sum(count.missing for count in counts), sum(count.kept for count in counts)
    return f"{counted(missing, 'request')} to ask, {kept:,} reused"


def _readable_runs(results: Path, own: Path | None, notify: Callable[[str], None]) -> list[Path]:
    folders = []
    for folder in reversed(every_run(results)):
        if own and folder.samefile(own):
            continue
        try:
            read_plan(folder)
        except UsageError:
            notify(f"{folder} cannot be read, so nothing is reused from it.")
        else:
            folders.append(folder)
    return folders


def _narrowed_from(spec: RunSpec, earlier: Plan, folder: Path) -> int | None:
    """How many cases the run had, if today's flags keep fewer than that."""
    today, before = spec.plan, earlier.narrowed_from or 0
    has_filter = any(today.filters.model_dump().values())
    if (has_filter and today.filters != earlier.filters) or (earlier.settle and not today.settle):
        with suppress(UsageError):
            before = max(before, len(read_raw_cases(folder)))
    is_narrow = has_filter or not today.settle
    return before if is_narrow and before > len(spec.suite.cases) else None
