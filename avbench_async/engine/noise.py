"""Telling a model that spoils its answers from a server that has gone bad."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from avbench_async.engine.backlog import Backlog
from avbench_async.engine.jobs import Job
from avbench_async.engine.lane import Lane
from avbench_async.record import Record

_FIRST_IN_A_ROW = 3
_MOST_OUTAGES = 5  # a server that keeps going bad and recovering is then given up


@dataclass
class _Suspects:
    """These are the latest spoiled or empty answers that one replica has given one model."""

    keys: deque[tuple[int, str]] = field(default_factory=deque)  # each with `sound` at its time
    sound: int = 0  # the other answers
    in_a_row: int = 0
    next_trial: int = _FIRST_IN_A_ROW
    outages: int = 0


class NoiseGuard:
    """The guard repeats the trial after several spoiled or empty answers in a row, or a last one.

    If the trial is spoiled or empty too, the fault is the server's. The lane is then parked, and
    `on_noise` gets the keys of the answers that are to be asked again.
    """

    def __init__(self, on_noise: Callable[[Backlog, list[str]], None]) -> None:
        self._on_noise = on_noise
        self._suspects: dict[tuple[Lane, Backlog], _Suspects] = {}

    def is_trial_due(self, lane: Lane, backlog: Backlog, job: Job, record: Record) -> bool:
        """Count an outcome, and say whether `try_server` is due before it is journalled."""
        if job.rated or record["status"] != "answered":
            return False
        if "spoiled" not in record and (record["answer"].strip() or "exchange" in record):
            if self._suspects and (suspects := self._suspects.get((lane, backlog))):
                _count_sound(suspects, lane.replica.concurrency)
            return False
        suspects = self._suspects.setdefault((lane, backlog), _Suspects())
        suspects.keys.append((suspects.sound, job.key))
        suspects.in_a_row += 1
        if suspects.in_a_row >= suspects.next_trial:
            suspects.next_trial *= 2  # so a model that is merely bad costs few trials
        elif backlog.has_job():
            return False
        return lane.replica.can_be_probed

    async def try_server(self, lane: Lane, backlog: Backlog) -> None:
        suspects = self._suspects[lane, backlog]
        error = await lane.send_trial(backlog)
        if not error or error.cause == "busy" or not suspects.keys:
            return
        keys = [key for _, key in suspects.keys]
        suspects.keys.clear()
        suspects.in_a_row, suspects.next_trial = 0, _FIRST_IN_A_ROW
        suspects.outages += 1
        if suspects.outages < _MOST_OUTAGES:
            lane.park(error, gone_bad=backlog)
        else:
            lane.set_aside(backlog, error)
        self._on_noise(backlog, keys)


def _count_sound(suspects: _Suspects, concurrency: int) -> None:
    """Clear the answers after which the server has given a sound one to a later request."""
    suspects.sound += 1
    suspects.in_a_row, suspects.next_trial = 0, _FIRST_IN_A_ROW
    while suspects.keys and suspects.sound - suspects.keys[0][0] >= concurrency:
        suspects.keys.popleft()
