"""One session of a run: its models and scorers as job sources, and their servers."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import anyio

from avbench_async.clients.contestants import NoServer
from avbench_async.engine.answers import Answers
from avbench_async.engine.images import RunImages
from avbench_async.engine.jobs import JobSource
from avbench_async.engine.replicas import Replica
from avbench_async.engine.scores import Scores
from avbench_async.errors import UsageError
from avbench_async.record import ModelInfo, is_other_server
from avbench_async.results.reviews import pin_reviews
from avbench_async.runner.connect import connect, places
from avbench_async.runner.reuse import EarlierRuns, models_by_owner, reusable_runs
from avbench_async.runner.spec import RunSpec
from avbench_async.store.journal import Journal
from avbench_async.store.plan import PLAN_FILE, Plan, PlannedModel, read_plan

_SCORERS_AT_ONCE = 8
_LOOK_S = 5.0


class Session:
    """A session holds the models and scorers of one command, with what is known of each model.

    Until a model's server has been asked, it goes by what the earlier plan says of the model.
    """

    def __init__(
        self,
        spec: RunSpec,
        continued: Path | None,
        folder: Callable[[], Path],
        notify: Callable[[str], None],
        *,
        reuse: bool,
    ) -> None:
        """`continued` is the run that is carried on, if any. `folder` gives the one to write in."""
        self.spec = spec
        self.notify = notify
        self.changes = 0  # how often outcomes have become void, or have been reviewed
        earlier = read_plan(continued) if continued and (continued / PLAN_FILE).exists() else None
        self.earlier_plan = earlier
        self.reuses = reuse or bool(earlier and earlier.reuse)
        others = reusable_runs(spec.results, continued, notify) if self.reuses else []
        self.earlier_runs = EarlierRuns(others)
        self.reviews = self.earlier_runs.reviews
        self._digests_now: dict[JobSource, str] = {}
        self.images = RunImages(spec.suite.images, folder)
        self.images.learn_from([*filter(None, [continued]), *others])
        plan = spec.plan
        self.answers = [
            Answers(m, plan.repeats, spec.toolboxes.get(m.name), self.images, places(spec, m))
            for m in plan.models
        ]
        self.scorers = [Scores(s, spec.scorers_by_name[s.name]) for s in plan.scorers if s.method]
        self.sources: list[JobSource] = [*self.answers, *self.scorers]
        if earlier:
            self._inherit(earlier)

    def _inherit(self, earlier: Plan) -> None:
        known = models_by_owner(earlier)
        for source in self.sources:
            before = known.get(source.owner)
            # Only a file of answers has a digest by now, and it is today's.
            model = source.model
            if model and not model.facts.digest and before and before.model == model.model:
                source.adopt(before.facts)
                if before.digest_now:
                    self._digests_now[source] = before.digest_now

    def read_reviews(self, folder: Path) -> None:
        """Take in the reviews that `folder` holds now. A new one outdates the feed."""
        with suppress(UsageError):  # a damaged case is written again
            before, self.reviews = self.reviews, [*self.earlier_runs.reviews, *pin_reviews(folder)]
            self.changes += set(before) != set(self.reviews)

    def servers(self) -> dict[str, str]:
        """Return the version of each model's server, as the journal keeps it."""
        facts = {source.owner: source.model.facts for source in self.sources if source.model}
        return {owner: each.server for owner, each in facts.items() if each.server}

    def plan(self) -> Plan:
        """Return the plan, with what the servers have said of its models."""

        def marked(model: PlannedModel, source: JobSource) -> PlannedModel:
            return model.model_copy(update={"digest_now": self._digests_now.get(source)})

        scorers = {
            s.scorer: s.planned.model_copy(update={"judge": s.model and marked(s.model, s)})
            for s in self.scorers
        }
        today = {
            "models": [marked(answers.model, answers) for answers in self.answers],
            "scorers": [scorers.get(s.name, s) for s in self.spec.plan.scorers],
            "reuse": self.reuses,
        }
        return self.spec.plan.model_copy(update=today)

    async def connect(
        self, sources: list[JobSource], journal: Journal, stack: AsyncExitStack, *, wait: bool
    ) -> tuple[list[Replica], dict[JobSource, str]]:
        """Open the servers of `sources` until `stack` closes, and void what a new version outdates.

        Returns those servers, and for each source that has changed since the earlier plan, how.
        """
        before = {source: source.model.facts for source in sources if source.model}
        replicas = await connect(self.spec, sources, stack, self.notify, wait=wait)
        replicas += [
            Replica(s.name, s.name, NoServer(), _SCORERS_AT_ONCE, can_be_probed=False, sources=[s])
            for s in sources
            if not s.model
        ]
        if self.spec.python and any(source.name in self.spec.toolboxes for source in sources):
            await stack.enter_async_context(self.spec.python.opened())
        changed = {}
        for source, known in before.items():
            assert source.model
            now, was = source.model.facts, known.server or journal.servers.get(source.owner)
            all_answer = not any(each.down for each in replicas if each.serves(source))
            if is_other_server(was, now.server, all_answer=all_answer):
                journal.void(source.owner)
                self.changes += 1
                changed[source] = f"is on {now.server} now, and was on {was}"
            elif known.digest and now.digest != known.digest:
                changed[source] = "has other weights now"
            if source in changed:
                self._digests_now.pop(source, None)
            elif now is not known:
                self._note_weights(source, known, now)
        return replicas, changed

    def void_own_clients(self, journal: Journal) -> None:
        """Void the answers of the user's own clients, since nothing shows that they still hold."""
        for source in self.sources:
            if source.model and self.spec.overrides.clients.keys() & source.model.endpoints:
                journal.void(source.owner)

    async def look_at(self, finished: Sequence[JobSource]) -> None:
        """See whether finished models have changed. A silent server is passed over."""
        with anyio.move_on_after(_LOOK_S):
            async with anyio.create_task_group() as tasks:
                for source in filter(self._is_cheap_to_ask, finished):
                    tasks.start_soon(self._look_at, source)

    def _is_cheap_to_ask(self, source: JobSource) -> bool:
        """Say whether asking about its model needs no cluster, download or user's client."""
        if not source.model:
            return False
        endpoints = [self.spec.config.endpoints.get(name) for name in source.model.endpoints]
        is_on_disk = (self.spec.base / source.model.model).exists
        return all(
            e and not e.workers and (e.provider != "local" or is_on_disk()) for e in endpoints
        )

    async def _look_at(self, source: JobSource) -> None:
        assert source.model
        known = source.model.facts
        try:
            with suppress(UsageError, OSError):
                async with AsyncExitStack() as stack:
                    await connect(self.spec, [source], stack, lambda _: None, wait=True)
        finally:
            now = source.model.facts
            if now is not known and not self._note_weights(source, known, now):
                abilities = now.model_dump(include={"vision", "tools", "penalties"})
                known = known.model_copy(update=abilities)
            source.adopt(known)

    def _note_weights(self, source: JobSource, known: ModelInfo, now: ModelInfo) -> bool:
        """Record and return whether the weights or the server differ from those of the answers."""
        self._digests_now.pop(source, None)
        for old, new in ((known.digest, now.digest), (known.files, now.files)):
            if old and new and old != new:
                self._digests_now[source] = new
                return True
        if is_other_server(known.server, now.server, all_answer=False):
            self._digests_now[source] = now.server or ""
        return source in self._digests_now
