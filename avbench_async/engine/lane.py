"""One replica as the scheduler sees it. Only `Lane` changes its limit, pace and outage."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter

import anyio

from avbench_async.clients.chat import one_token
from avbench_async.clients.trial import send_trial
from avbench_async.engine.backlog import Backlog
from avbench_async.engine.jobs import Job
from avbench_async.engine.limits import Limit, Pace
from avbench_async.engine.replicas import Replica
from avbench_async.engine.trust import Trust
from avbench_async.errors import RequestError
from avbench_async.text import duration


class Wakeup:
    """A wakeup wakes every task that waits for something to change."""

    def __init__(self) -> None:
        self._event = anyio.Event()

    def wake(self) -> None:
        self._event.set()
        self._event = anyio.Event()

    def next(self) -> anyio.Event:
        """Return the event that the next `wake` sets, so that a busy task cannot miss it."""
        return self._event

    async def wait(self) -> None:
        await self._event.wait()


class Lane:
    """A lane chooses the jobs of one replica, and holds what the session has learnt of it.

    It finishes the jobs of one model before it takes those of the next. If its server can hold
    several models at once, it also finishes the jobs of one turn before those of the next.
    """

    def __init__(
        self,
        replica: Replica,
        backlogs: Sequence[Backlog],
        lanes: Sequence["Lane"],
        wakeup: Wakeup,
        notify: Callable[[str], None],
    ) -> None:
        """`backlogs` are those that the replica serves. `lanes` lists all lanes, this one too."""
        self.replica = replica
        self.client = replica.client
        self.backlogs = list(backlogs)
        self.outage = replica.down  # while it is set, the lane is parked
        self.set_aside_for: dict[Backlog, RequestError] = {}
        self.trust: dict[Backlog, Trust] = {}  # for the backlogs that have several replicas
        self.failures_in_a_row = 0
        self._lanes = lanes
        self._wakeup = wakeup
        self._notify = notify
        self._limit = Limit(replica.concurrency, replica.concurrency)
        self._pace = Pace()
        self._deadline: float | None = None  # when to stop waiting for the outage to end
        self._current: Backlog | None = None
        self._loaded: object = None  # the model that it was last asked for
        self._held = 0  # jobs taken and not yet released
        self._resting = 0  # those of them that wait after a refusal, and so fill no slot
        self._failing: set[str] = set()  # the keys that have failed here since the last answer
        self._gone_bad: set[Backlog] = set()
        self._probing = anyio.Lock()
        self._probed_at = 0.0  # when the last probe that succeeded was sent

    def put_loaded_first(self) -> None:
        """Order the backlogs so that each model is loaded once, and the judge last."""
        order = [self._loaded, *map(_load, self.backlogs)]
        self.backlogs.sort(key=lambda b: (bool(b.source.scorer), order.index(_load(b))))

    @property
    def is_idle(self) -> bool:
        return not self._held

    @property
    def in_flight(self) -> int:
        return self._held - self._resting

    def is_open_for(self, backlog: Backlog) -> bool:
        return not self.outage and backlog in self.backlogs

    def waiting(self) -> list[Backlog]:
        """Return the backlogs that have a job for this lane."""
        return [b for b in self.backlogs if b.has_job() or b.has_doubted(self.replica.name)]

    def take(self) -> tuple[Backlog, Job] | None:
        """Take the job to do now, if there is one. Call `release` when it is done."""
        name, backlogs = self.replica.name, self.backlogs
        if self.outage or self._held - self._resting >= self._limit.now:
            return None
        if len(backlogs) > 1 and not self.client.swaps_models:
            backlogs = sorted(self.waiting(), key=attrgetter("turn"))
        for backlog in backlogs:
            is_second_try = backlog.has_doubted(name)
            if not (is_second_try or backlog.has_job()):
                continue
            trust = self.trust.get(backlog)
            if trust and trust.rest and not is_second_try and any(self._others_open_for(backlog)):
                continue
            if (backlog is not self._current or not self._held) and self._would_swap(backlog):
                return None
            if backlog is not self._current:
                self._current, self._loaded = backlog, _load(backlog)
                self._wakeup.wake()
            if trust and trust.is_faulty and not (is_second_try or trust.rest):
                trust.begin_rest()
            if job := backlog.take(name):
                self._held += 1
                return backlog, job
        return None

    def release(self) -> None:
        self._held -= 1

    def _others_open_for(self, backlog: Backlog) -> Iterator["Lane"]:
        return (lane for lane in self._lanes if lane is not self and lane.is_open_for(backlog))

    def _would_swap(self, backlog: Backlog) -> bool:
        """Say whether the server is busy with another model, which `backlog` would push out."""
        if not self.client.swaps_models:
            return False
        address, wanted = self.replica.ollama, _load(backlog)
        return any(
            lane._held and lane._loaded != wanted
            for lane in self._lanes
            if lane is self or (address and lane.replica.ollama == address)
        )

    def count_answer(self) -> None:
        if self._failing:
            self.failures_in_a_row = 0
            self._failing.clear()
        if self._pace.refused_at is not None:
            self._pace.count_answer()
        if self._limit.count_answer():
            self._wakeup.wake()

    def count_failure(self, job: Job) -> None:
        self.failures_in_a_row += 1
        self._failing.add(job.key)

    def fails_alone(self, backlog: Backlog) -> bool:
        """Say whether one case after another fails here, while another replica is well."""
        return len(self._failing) > 1 and any(
            len(lane._failing) <= 1 for lane in self._others_open_for(backlog)
        )

    def lower_limit(self, to: int) -> None:
        self._limit.lower(to)

    @contextmanager
    def resting(self) -> Iterator[None]:
        """Free the slot of a job that waits."""
        self._resting += 1
        self._wakeup.wake()
        try:
            yield
        finally:
            self._resting -= 1

    @property
    def is_rate_limited(self) -> bool:
        """Whether the server has refused every request, as too many, since its last answer."""
        return self._pace.refused_at is not None

    def rate_limit_pause_s(self, longest_wait_s: float) -> float | None:
        """Return how long to stay parked, or None if the outage is more than a rate limit."""
        error, pace = self.outage, self._pace
        if not error or error.cause != "busy" or error is self.replica.down:
            return None
        is_first = pace.is_new
        pause_s = pace.next_pause_s(anyio.current_time(), error.retry_after_s or 0, longest_wait_s)
        if pause_s and is_first:
            self._notify(f"{self.replica.name}: {error}. Slowing down; no case loses an attempt.")
        return pause_s

    async def probe(self, backlog: Backlog) -> RequestError | None:
        """Ask for one token, and return the error if it shows a fault of the server.

        It is a chat request, because a server may list its models and still answer nothing.
        """
        model = backlog.source.model
        assert model  # other jobs have no server
        sent_at = anyio.current_time()
        try:
            if backlog in self._gone_bad and (noise := await self.send_trial(backlog)):
                return noise
            self._gone_bad.discard(backlog)
            await self.client.chat(one_token(model.model, model.generation))
        except RequestError as error:
            if error.may_be_the_server:
                return error
        self._probed_at, self.failures_in_a_row = sent_at, 0
        if self.is_rate_limited:
            self._pace.count_answer()
        return None

    async def send_trial(self, backlog: Backlog) -> RequestError | None:
        """Ask the trial, and return an error if that fails, is spoiled or is empty."""
        model = backlog.source.model
        assert model  # other jobs have no server
        try:
            trial = await send_trial(self.client, model.model, model.generation, model.system)
        except RequestError as error:
            return error if error.may_be_the_server else None
        if trial.is_spoiled or trial.is_empty:
            words = f"every reply of {backlog.name} is spoiled or empty, a trial too. Restart it"
            return RequestError("server", words)
        return None

    async def park_if_down(self, backlog: Backlog, since: float) -> None:
        """Probe the server, unless a probe that was sent after `since` has succeeded."""
        async with self._probing:
            is_unknown = self.is_open_for(backlog) and self._probed_at < since
            if is_unknown and (error := await self.probe(backlog)):
                self.park(error)

    def park(self, error: RequestError, *, gone_bad: Backlog | None = None) -> None:
        """Take no job until the server is well. A model that has `gone_bad` must pass the trial."""
        if gone_bad:
            self._gone_bad.add(gone_bad)
        if not self.outage:
            self.outage = error
            self._wakeup.wake()

    def outage_deadline(self, longest_s: float) -> float:
        """Return when to give up on this outage. The time runs from the first call in it."""
        if self._deadline is None:
            self._deadline = (self._pace.refused_at or anyio.current_time()) + longest_s
            if self.outage and self.outage.transient:
                self._notify(
                    f"{self.replica.name}: {self.outage}. Trying it for up to "
                    f"{duration(longest_s)}; no case loses an attempt."
                )
        return self._deadline

    def reopen(self) -> None:
        if self._deadline is not None:
            self._pace.refused_at = None
        # One request at first: if a case brought the server down, it takes no other with it.
        self._limit.start_slowly()
        self.outage, self._deadline, self.failures_in_a_row = None, None, 0
        self._wakeup.wake()

    def put_first(self, backlog: Backlog) -> None:
        self.backlogs.sort(key=lambda other: other is not backlog)

    def set_aside(self, backlog: Backlog, error: RequestError) -> None:
        """Take no more jobs of this model in this session."""
        if backlog not in self.backlogs:
            return
        self.backlogs = [other for other in self.backlogs if other is not backlog]
        self.set_aside_for[backlog] = error
        if not backlog.is_empty:
            self._notify(f"{backlog.name} is set aside on {self.replica.name}: {error}")
        self._wakeup.wake()


def _load(backlog: Backlog) -> object:
    """Name what a server loads for `backlog`. Ollama loads again for another context size too."""
    model = backlog.source.model
    return model and (model.model, model.generation.context)
