"""How many cases may be out at once: enough to keep servers busy, and few enough to end on time."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from math import ceil, inf

import anyio

from avbench_async.engine.jobs import JobSource
from avbench_async.engine.replicas import Replica
from avbench_async.engine.scheduler import Scheduler
from avbench_async.runner.feed import CaseFeed

# A stream adds about a request for each slot at a time, and keeps this many such parts queued.
_QUEUED_PARTS = 8
_MEASURED_A_SLOT = 16  # the answers over which a stream's speed is measured
# The slots empty at the end of a batch. With this many requests for each, that loses about 2%.
_BATCH_A_SLOT = 30
# Early batches are smaller, so that an early decision ends the run early.
_FIRST_BATCH_A_SLOT, _EARLY_GROWTH = 8, 0.15
# A settling batch is this share of all before it, which limits what is asked after a decision.
_GROWTH = 0.05
_MOST_LOADING = 0.04
# With a deadline, a batch is at most this many times all before it, which measured its speed.
_TIMED_GROWTH = 7
_FILL = 0.8  # of the time that is left
_LAST_SHARE = 0.02  # of the whole time; no batch starts in it
# The reports take a fixed time, and for each result a multiple of the time that grading it takes.
REPORTS_S, _TIMES_GRADING = 0.7, 2
_UNASKED_SHARE = 1 / 8  # what a result that is not asked costs them, beside one that is
_LOOK_EVERY_S = 1.0


class Window:
    """The window says how many cases to add next, and how few must be left before that.

    Where a server takes models in turn, cases go out in batches, so `refill_mark` is 0 and each
    model is loaded once a batch. Otherwise they stream. Either way, near the deadline no case goes
    out that every model could not finish, so all models end with the same cases.
    """

    def __init__(
        self,
        feed: CaseFeed,
        scheduler: Scheduler,
        replicas: Sequence[Replica],
        deadline: float | None,
    ) -> None:
        """`deadline` is the Unix time by which the reports must be written."""
        self.refill_mark = inf
        self._feed = feed
        self._scheduler = scheduler
        self._progress = scheduler.progress
        self._replicas = replicas
        self._slots = sum(r.concurrency for r in replicas if r.sources[0].model) or 1
        self._repeats = feed.repeats
        self._deadline = deadline
        self._whole_s = self.left_s()
        loaded: Counter[object] = Counter()
        for replica in replicas:
            loaded[replica.ollama or replica] += replica.client.swaps_models * len(replica.sources)
        self._is_batched = max(loaded.values(), default=0) > 1
        self._measured = self._totals()  # when the speed was last measured
        self._first_asked = self._measured[0]
        self._request_s: float | None = None  # the time that the run takes for each answer
        self._load_s = 0.0  # the time that a batch spends on loading models

    def room(self) -> int | None:
        """Return how many cases to add now: None for all, and 0 if the time is up."""
        if not (self._feed.rule or self._deadline):
            return None
        self._measure()
        a_case = max(len(self._feed.models), 1) * self._repeats
        if self._is_batched:
            self.refill_mark = 0
            return ceil(self._batch_requests(a_case) / a_case)
        part, fitting = self._part(), self._fitting_requests()
        if fitting is None:
            self.refill_mark = part * self._repeats
            return part if self.left_s() > 0 else 0
        self.refill_mark = int(min(_QUEUED_PARTS * part, fitting / a_case / 2) * self._repeats)
        if fitting < max(2 * self._slots, a_case):
            return 0
        return int(
            max(min(part, fitting / a_case - self._scheduler.open_results / self._repeats), 1)
        )

    def _part(self) -> int:
        """Return the number of cases that gives every slot of every server a request."""
        models = self._feed.models
        slots: Counter[JobSource] = Counter()  # a model's replicas share its queue, so they add up
        for replica in self._replicas:
            asked = [each for each in replica.sources if each.scorer or each.name in models]
            a_case = sum(len(models) if each.scorer else 1 for each in asked) * self._repeats
            slots.update({each: ceil(replica.concurrency / max(a_case, 1)) for each in asked})
        return max(slots.values(), default=1)

    def _batch_requests(self, a_case: int) -> float:
        requests, slots, results = inf, self._slots, self._feed.planned
        if self._feed.rule:
            for_loads = self._load_s / _MOST_LOADING / self._request_s if self._request_s else 0
            early = max(_FIRST_BATCH_A_SLOT * slots, _EARLY_GROWTH * results)
            requests = max(min(early, _BATCH_A_SLOT * slots), _GROWTH * results, for_loads)
        if not self._deadline:
            return requests
        least, left_s = slots * a_case // self._repeats, self.left_s()
        if (fitting := self._fitting_requests()) is None:
            return least if left_s > 0 else 0
        is_late = left_s < _LAST_SHARE * self._whole_s or _FILL * left_s < 4 * self._load_s
        if is_late or fitting < least:
            return 0
        asked = self._measured[0] - self._first_asked
        return min(requests, fitting, _TIMED_GROWTH * max(asked, least))

    def _fitting_requests(self) -> float | None:
        """Return how many requests fit into the time left, or None if the speed is not known."""
        if not self._deadline:
            return inf
        return self._request_s and (_FILL * self.left_s() - self._load_s) / self._request_s

    def _totals(self) -> tuple[int, float, float]:
        """Return the answers asked so far, the time spent on requests, and the clock."""
        progress = self._progress
        asked = sum(each.asked for source, each in progress.items() if not source.scorer)
        return asked, sum(each.busy_s for each in progress.values()), time.monotonic()

    def _measure(self) -> None:
        now = self._totals()
        answers, busy_s, wall_s = (new - old for new, old in zip(now, self._measured, strict=True))
        enough = min(self._measured[0] - self._first_asked, _MEASURED_A_SLOT * self._slots)
        if not answers or (answers < enough and not self._is_batched):
            return
        seconds = min(busy_s, wall_s)  # an outage says nothing of the speed
        if self._is_batched:
            load_s = sum(each.take_load_s() for each in self._progress.values())
            self._load_s = min(load_s, 0.95 * seconds)
        self._request_s, self._measured = max(seconds - self._load_s, 1e-6) / answers, now

    def left_s(self) -> float:
        """Return the time that is left for asking, with a reserve kept for the reports."""
        if not self._deadline:
            return inf
        feed = self._feed
        done = sum(
            feed.counts.kept[source] + progress.asked
            for source, progress in self._progress.items()
            if not source.scorer
        )
        results = done + max(feed.planned - done, 0) * _UNASKED_SHARE
        reserve_s = REPORTS_S + _TIMES_GRADING * feed.scores.grading_s * results
        return self._deadline - reserve_s - time.time()

    @asynccontextmanager
    async def until_deadline(self) -> AsyncIterator[None]:
        """Cancel the block when no time is left."""

        async def watch() -> None:
            # One long timer would not do, since it stops while the computer sleeps.
            while (left_s := self.left_s()) > 0:  # noqa: ASYNC110
                await anyio.sleep(min(left_s, _LOOK_EVERY_S))
            tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            if self._deadline and not self._feed.is_empty:
                tasks.start_soon(watch)
            yield
            tasks.cancel_scope.cancel()
