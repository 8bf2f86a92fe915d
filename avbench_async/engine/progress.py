"""The counts and times of the requests that one job source has made in a session."""

import time
from dataclasses import dataclass
from math import inf

from avbench_async.record import Record

_LEAST_LOAD_S = 0.5  # a smaller difference between waits is noise


@dataclass(slots=True)
class Progress:
    """All counts but `done` are of the jobs that were carried out, and not found stored."""

    done: int = 0  # the jobs that have their outcome, since the weights last changed
    asked: int = 0
    errors: int = 0
    output_tokens: int = 0
    _busy_s: float = 0.0
    _busy_since: float | None = None
    _longest_wait_s: float = 0.0  # for a first token, with any loading of the model
    _shortest_wait_s: float = inf

    def add(self, record: Record) -> None:
        self.asked += 1
        if record["status"] == "error":
            self.errors += 1
            return
        self.output_tokens += record.get("output_tokens", 0)
        wait_s = record.get("first_token_s", 0) + record.get("load_s", 0)
        if wait_s > self._longest_wait_s:
            self._longest_wait_s = wait_s
        if wait_s < self._shortest_wait_s:
            self._shortest_wait_s = wait_s

    def set_busy(self, is_busy: bool) -> None:
        """Start or stop the clock of the time in which at least one request is out."""
        self._busy_s, self._busy_since = self.busy_s, time.monotonic() if is_busy else None

    @property
    def busy_s(self) -> float:
        since = self._busy_since
        return self._busy_s + (0.0 if since is None else time.monotonic() - since)

    def take_load_s(self) -> float:
        """Estimate how long the model took to load since the last call. Most servers do not say."""
        spread_s = self._longest_wait_s - self._shortest_wait_s
        self._longest_wait_s, self._shortest_wait_s = 0.0, inf
        return spread_s if spread_s >= _LEAST_LOAD_S else 0.0
