"""What follows a failed request: another attempt, an error, or a return to the queue.

A failure counts against a case only while its endpoint is otherwise well. Failures in a row,
or a case's last, are therefore checked against a probe; if that fails too, it is an outage.
"""

import random
from collections.abc import Callable

import anyio
from tenacity import (
    AsyncRetrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from avbench_async.clients import Request
from avbench_async.config import Retry
from avbench_async.engine.backlog import Backlog, failure_record
from avbench_async.engine.lane import Lane
from avbench_async.engine.work import Job
from avbench_async.errors import RequestError
from avbench_async.record import Record

_BACKOFF = wait_exponential(multiplier=0.25, max=30) + wait_random(0, 0.25)
# A case that was in flight at this many outages is taken to cause them.
_MOST_OUTAGES = 5
_LONGEST_RETRY_AFTER_S = 3600.0


class _NotTheCase(Exception):
    """The endpoint is at fault, so the job goes back to its queue at no cost."""


def may_pass(error: BaseException) -> bool:
    """Whether asking again can help. A model that failed to load once may load next time."""
    return isinstance(error, RequestError) and (error.transient or error.cause == "model")


async def heed_retry_after(error: RequestError) -> None:
    await anyio.sleep(min(error.retry_after_s or 0.0, _LONGEST_RETRY_AFTER_S))


async def probe(lane: Lane, backlog: Backlog) -> RequestError | None:
    """Ask for one token, and return what shows that the server is unwell, if anything does.

    It is a chat request, because a server may list its models and still answer nothing.
    """
    model = backlog.work.model
    assert model  # other work has no server
    brief = model.generation.model_copy(update={"max_tokens": 1})
    sent_at = anyio.current_time()
    try:
        await lane.client.chat(
            Request(model.model, [{"role": "user", "content": "Say OK."}], brief)
        )
    except RequestError as error:
        if may_pass(error):
            return error
    lane.probed_at, lane.failures_in_a_row = sent_at, 0
    return None


class Mending:
    """The rest of one job's attempts on one lane."""

    def __init__(
        self, lane: Lane, backlog: Backlog, job: Job, retry: Retry, ring: Callable[[], None]
    ) -> None:
        self._lane, self._backlog, self._job = lane, backlog, job
        self._attempts = retry.attempts
        self._ring = ring

    async def after(self, first: RequestError) -> Record | None:
        """The job's outcome, or None if it should go back to its queue.

        tenacity is entered only here, since it would cost every request a tenth of a millisecond.
        """
        attempts = AsyncRetrying(
            retry=retry_if_exception(may_pass),
            stop=stop_after_attempt(self._attempts),
            wait=_BACKOFF,
            sleep=anyio.sleep,
            reraise=True,
        )
        record = None
        try:
            async for attempt in attempts:
                with attempt:
                    record = await self._attempt(attempt.retry_state.attempt_number, first)
        except _NotTheCase:
            self._job.attempts += 1
        except RequestError as error:
            return failure_record(error, is_verdict=bool(self._backlog.work.scorer))
        return record

    async def _attempt(self, number: int, first: RequestError) -> Record:
        lane = self._lane
        try:
            if number == 1:
                raise first
            if self._is_closed():
                raise _NotTheCase
            self._job.attempts += 1
            record = await self._backlog.work.perform(self._job, lane.client)
        except RequestError as error:
            if may_pass(error):
                await self._weigh(error, is_last=number == self._attempts)
            raise
        lane.succeeded()
        return record

    def _is_closed(self) -> bool:
        return bool(self._lane.outage) or self._backlog not in self._lane.backlogs

    async def _weigh(self, error: RequestError, *, is_last: bool) -> None:
        """Return if `error` counts against the case."""
        lane, failed_at = self._lane, anyio.current_time()
        others = lane.in_flight - 1
        if others and error.cause in ("busy", "timeout"):
            lane.limit.lower(others)
            if error.cause == "busy":
                await self._rest(error)
                raise _NotTheCase
        lane.failures_in_a_row += 1
        await heed_retry_after(error)
        if not lane.replica.can_be_probed:
            return
        if error.cause == "unreachable":
            lane.park(error)
            raise _NotTheCase
        if is_last or lane.failures_in_a_row > 1:
            async with lane.probing:
                is_open_question = not self._is_closed() and lane.probed_at < failed_at
                if is_open_question and (unwell := await probe(lane, self._backlog)):
                    lane.park(unwell)
                is_closed = self._is_closed()
            if is_closed:
                self._blame_outage(error)

    def _blame_outage(self, error: RequestError) -> None:
        self._job.outages += error.cause != "busy"
        if self._job.outages < max(_MOST_OUTAGES, self._attempts):
            raise _NotTheCase
        raise RequestError(
            "refused", f"the server failed each time it was given this case: {error}"
        )

    async def _rest(self, error: RequestError) -> None:
        self._lane.resting += 1
        self._ring()
        try:
            await heed_retry_after(error)
            await anyio.sleep(random.uniform(0.1, 0.4))
        finally:
            self._lane.resting -= 1
