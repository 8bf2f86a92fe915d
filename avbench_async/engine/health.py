"""Parked lanes: waiting for their servers, and giving up on them."""

from collections import Counter
from collections.abc import Callable
from itertools import count

import anyio

from avbench_async.config import Retry
from avbench_async.engine.backlog import Backlog
from avbench_async.engine.digests import DigestGuard
from avbench_async.engine.lane import Lane, Wakeup
from avbench_async.engine.limits import LONGEST_RATE_LIMIT_S
from avbench_async.errors import RequestError
from avbench_async.text import duration

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.2, 4.0
_LEAST_PROBE_S = 5.0
# After this many probes for one model, the lane's other models take turns: it may be the
# model that fails, and not the server.
_PROBES_FOR_ONE = 3
_MOST_REFUSALS = 2


class HealthMonitor:
    """The monitor reopens one lane after each outage, or sets its models aside."""

    def __init__(
        self,
        lane: Lane,
        digests: DigestGuard,
        retry: Retry,
        wakeup: Wakeup,
        notify: Callable[[str], None],
    ) -> None:
        self._lane = lane
        self._digests = digests
        self._outage_s = retry.outage
        self._wakeup = wakeup
        self._notify = notify

    async def run(self) -> None:
        """Watch the lane until cancelled."""
        lane = self._lane
        while True:
            while not (lane.outage and lane.waiting()):
                await self._wakeup.wait()
            if pause_s := lane.rate_limit_pause_s(min(LONGEST_RATE_LIMIT_S, self._outage_s)):
                # The next case is the test: a probe would use the one request that is allowed.
                await anyio.sleep(pause_s)
            else:
                await self._probe_until_over(lane.outage)
            lane.reopen()

    async def _probe_until_over(self, error: RequestError) -> None:
        """Return when the server answers, or when a model has been set aside."""
        lane = self._lane
        deadline = lane.outage_deadline(self._outage_s)
        # A proxy may answer 404 in the middle of an outage, which is then still one.
        lasting = ("model", "denied") if error.cause == "denied" else ("model",)
        refusals: Counter[Backlog] = Counter()
        failed: dict[Backlog, RequestError] = {}
        for turn in count():
            with anyio.CancelScope(deadline=deadline):
                pause_s = min(_FIRST_PAUSE_S * 1.5 ** min(turn, 20), _LONGEST_PAUSE_S)
                await anyio.sleep(max(pause_s, error.retry_after_s or 0.0))
            # With nothing waiting just now, other replicas hold the jobs, and may return them.
            choices = lane.waiting() or [b for b in lane.backlogs if not b.is_empty]
            if not choices:
                return
            others_turn = 0 if error.cause == "unreachable" else max(turn - _PROBES_FOR_ONE + 1, 0)
            backlog = choices[others_turn % len(choices)]
            with anyio.CancelScope(deadline=max(deadline, anyio.current_time() + _LEAST_PROBE_S)):
                fault = await lane.probe(backlog) or await self._digests.check_lane(lane)
                if fault is None:
                    self._notify(f"{lane.replica.name} answers.")
                    if backlog is not choices[0] and await lane.probe(choices[0]):
                        lane.put_first(backlog)
                    return
                error = fault
            failed[backlog] = error
            refusals[backlog] += error.cause in lasting
            if refusals[backlog] == _MOST_REFUSALS:
                lane.set_aside(backlog, error)
                return
            if anyio.current_time() >= deadline:
                break
        lost = dict.fromkeys(lane.backlogs, error) if error.cause == "unreachable" else failed
        for backlog, last in lost.items():
            message = f"{last}, and no better after {duration(self._outage_s)}"
            lane.set_aside(backlog, RequestError(last.cause, message))
