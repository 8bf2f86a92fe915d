"""What a display shows of a run."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf

from avbench_async.engine.jobs import JobSource
from avbench_async.engine.progress import Progress
from avbench_async.runner.feed import CaseFeed


@dataclass(frozen=True)
class ProgressRow:
    """A row shows one model or one scorer."""

    name: str
    done: int  # with those of earlier sessions
    total: int | None  # None in a settling run
    progress: Progress
    score: float | None
    is_racing: bool | None


@dataclass(frozen=True)
class Snapshot:
    rows: list[ProgressRow] = field(default_factory=list)
    left_s: float | None = None  # of the whole run
    is_upper_bound: bool = False  # whether `left_s` comes from the deadline


def take_snapshot(
    feed: CaseFeed, progress: Mapping[JobSource, Progress], began: float, deadline: float | None
) -> Snapshot:
    """Describe a session that began asking at the Unix time `began`."""
    rows = [_row(feed, source, each) for source, each in progress.items()]
    left_s = None if feed.rule else _left_s(rows, time.time() - began)
    if deadline and (most_s := max(deadline - time.time(), 0)) < (left_s or inf):
        return Snapshot(rows, most_s, is_upper_bound=True)
    return Snapshot(rows, left_s)


def _row(feed: CaseFeed, source: JobSource, progress: Progress) -> ProgressRow:
    is_model = not source.scorer
    return ProgressRow(
        name=source.name,
        done=feed.passed_over[source] + progress.done,
        total=None if feed.rule else feed.planned // (len(feed.models) if is_model else 1),
        progress=progress,
        score=feed.scores.score(source.name),
        is_racing=source.name in feed.models if feed.rule and is_model else None,
    )


def _left_s(rows: list[ProgressRow], spent_s: float) -> float | None:
    """Estimate the time left, if each row keeps its speed and they overlap as they have so far."""
    asked = sum(row.progress.asked for row in rows)
    busy_s = sum(row.progress.busy_s for row in rows)
    if not (asked and busy_s):
        return None
    left_s = 0.0
    for row in rows:
        each_s = row.progress.busy_s / row.progress.asked if row.progress.asked else busy_s / asked
        left_s += max((row.total or 0) - row.done, 0) * each_s
    return left_s * min(spent_s / busy_s, 1.0)
