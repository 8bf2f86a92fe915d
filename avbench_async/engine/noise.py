"""Telling a model that spoils its answers from a server that has gone bad."""

from collections.abc import Callable
from dataclasses import dataclass, field

from avbench_async.engine.backlog import Backlog
from avbench_async.engine.jobs import Job
from avbench_async.engine.lane import Lane
from avbench_async.record import Record

_FIRST_IN_A_ROW = 3
_MOST_OUTAGES = 5  # a server that keeps going bad and recovering is then given up


@dataclass
class _Streak:
    """A streak is the spoiled or empty answers that one replica has given one model in a row."""

    keys: list[str] = field(default_factory=list)
    next_trial: int = _FIRST_IN_A_ROW


class NoiseGuard:
    """The guard sends the trial again after several spoiled or empty answers in a row.

    If the trial is spoiled or empty too, the fault is the server's. The lane is then parked, and
    `on_noise` gets the keys of the answers that are to be asked again.
    """

    def __init__(self, on_noise: Callable[[Backlog, list[str]], None]) -> None:
        self._on_noise = on_noise
        self._streaks: dict[tuple[Lane, Backlog], _Streak] = {}
        self._outages: dict[tuple[Lane, Backlog], int] = {}

    def is_trial_due(self, lane: Lane, backlog: Backlog, job: Job, record: Record) -> bool:
        """Count an outcome, and say whether `try_server` is due before it is journalled."""
        if job.rated or record["status"] != "answered":
            return False
        if "spoiled" not in record and (record["answer"].strip() or "exchange" in record):
            if self._streaks:
                self._streaks.pop((lane, backlog), None)
            return False
        streak = self._streaks.setdefault((lane, backlog), _Streak())
        streak.keys.append(job.key)
        if len(streak.keys) < streak.next_trial or not lane.replica.can_be_probed:
            return False
        streak.next_trial *= 2  # so a model that is merely bad costs few trials
        return True

    async def try_server(self, lane: Lane, backlog: Backlog) -> None:
        streak = self._streaks[lane, backlog]
        error = await lane.send_trial(backlog)
        if not error or error.cause == "busy" or not streak.keys:
            return
        self._streaks.pop((lane, backlog), None)
        self._outages[lane, backlog] = outages = self._outages.get((lane, backlog), 0) + 1
        if outages < _MOST_OUTAGES:
            lane.park(error, gone_bad=backlog)
        else:
            lane.set_aside(backlog, error)
        keys, streak.keys = streak.keys, []
        self._on_noise(backlog, keys)
