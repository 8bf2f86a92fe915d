"""Timing out requests whose server has fallen silent."""

import asyncio
from time import monotonic

_CHECKS_A_TIMEOUT = 10


class Silence:
    """One timer for all requests to a server, where aiohttp would reset one for every token.

    A request runs inside `asyncio.timeout(None)`, and keeps that alarm's time in `heard_at`.
    """

    def __init__(self, timeout_s: float) -> None:
        self.heard_at: dict[asyncio.Timeout, float] = {}
        self._timeout_s = timeout_s
        self._is_checking = False

    def listen(self, alarm: asyncio.Timeout) -> None:
        self.heard_at[alarm] = monotonic()
        if not self._is_checking:
            self._check()

    def _check(self) -> None:
        loop, longest_ago = asyncio.get_running_loop(), monotonic() - self._timeout_s
        for alarm, heard_at in self.heard_at.items():
            if heard_at < longest_ago and not alarm.expired():
                alarm.reschedule(loop.time())
        self._is_checking = bool(self.heard_at)
        if self._is_checking:
            loop.call_later(self._timeout_s / _CHECKS_A_TIMEOUT, self._check)
