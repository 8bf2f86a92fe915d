"""Making sure that all of a model's answers come from the same weights and the same server."""

from collections.abc import Callable, Collection, Sequence

import anyio

from avbench_async.engine.backlog import Backlog
from avbench_async.engine.lane import Lane
from avbench_async.engine.replicas import merged
from avbench_async.errors import RequestError, UsageError
from avbench_async.record import ModelInfo, is_other_server
from avbench_async.store.journal import Journal

_CONFIRM_EVERY_S = 15.0
_IDENTITY = ("digest", "server", "vision", "tools")
_DESCRIBE_S = 10.0
_LAST_CONFIRM_S = 1.5


class DigestGuard:
    """The guard reads digests from the servers, and calls `on_change` if a model has changed.

    `on_change` gets what is known of the model now, and the keys of the answers that are void.
    """

    def __init__(
        self,
        lanes: Sequence[Lane],
        journal: Journal,
        notify: Callable[[str], None],
        on_change: Callable[[Backlog, ModelInfo, list[str]], None],
    ) -> None:
        self._lanes = lanes
        self._journal = journal
        self._notify = notify
        self._on_change = on_change
        self._confirming = anyio.Lock()

    async def watch(self, backlogs: Collection[Backlog]) -> None:
        """Confirm the weights every 15 s, and once more when this task is cancelled."""
        try:
            while True:
                await anyio.sleep(_CONFIRM_EVERY_S)
                await self.confirm(backlogs)
        except anyio.get_cancelled_exc_class():
            # A partial report must not mix two sets of weights either.
            with anyio.move_on_after(_LAST_CONFIRM_S, shield=True):
                await self.confirm(backlogs)
            raise

    async def confirm(self, backlogs: Collection[Backlog]) -> None:
        """Confirm that the latest answers of each backlog came from the planned weights."""
        async with self._confirming, anyio.create_task_group() as tasks:
            for backlog in backlogs:
                if backlog.unconfirmed:
                    tasks.start_soon(self._confirm, backlog)

    async def _confirm(self, backlog: Backlog) -> None:
        answers, planned, is_sure = backlog.unconfirmed, backlog.source.model, True
        for lane in self._lanes_of(backlog) if planned else ():
            if lane.outage and not lane.is_rate_limited:
                is_sure = False
                continue
            try:
                with anyio.fail_after(_DESCRIBE_S):
                    await self._check(lane, backlog)
            except (RequestError, UsageError, TimeoutError):
                is_sure = False  # the requests themselves will show what is wrong
        if is_sure and backlog.source.model is planned:
            backlog.confirm(answers)

    async def check_lane(self, lane: Lane) -> RequestError | None:
        """Check each model of a server that has come back. Returns its error, if it fails again."""
        for backlog in list(lane.backlogs):
            if backlog.is_empty and backlog.name in lane.replica.info:
                continue
            try:
                await self._check(lane, backlog)
            except UsageError as error:
                lane.set_aside(backlog, RequestError("model", str(error)))
            except RequestError as error:
                return error
        return None

    def _lanes_of(self, backlog: Backlog) -> list[Lane]:
        return [lane for lane in self._lanes if backlog in lane.backlogs]

    async def _check(self, lane: Lane, backlog: Backlog) -> None:
        source, name = backlog.source, backlog.name
        assert source.model
        had_served = name in lane.replica.info
        await lane.replica.describe(source)
        known = [each.replica.info.get(name) for each in self._lanes_of(backlog)]
        if not any(known):
            return
        planned, now = source.model.facts, merged([info for info in known if info])
        if now is None:
            lane.set_aside(backlog, RequestError("model", "its weights differ from its replicas'"))
            if had_served:
                self._on_change(backlog, planned, backlog.take_unconfirmed())
            return
        # A server that swaps models says less of one that is not loaded, which is no change.
        news = {key: getattr(now, key) for key in _IDENTITY}
        news = {k: v for k, v in news.items() if v not in (None, getattr(planned, k))}
        if not news:
            return
        is_everywhere = all(known) and not any(backlog in x.set_aside_for for x in self._lanes)
        if is_other_server(planned.server, now.server, all_answer=is_everywhere):
            self._notify(f"{name} is on {now.server} now, so all its cases are asked again.")
            self._journal.void(source.owner)
        elif planned.digest and "digest" in news:
            self._notify(f"{name} has other weights now, so all its cases are asked again.")
        kept = {key: getattr(planned, key) for key in _IDENTITY if key not in news}
        void = backlog.take_unconfirmed() if "digest" in news else []
        self._on_change(backlog, now.model_copy(update=kept), void)
