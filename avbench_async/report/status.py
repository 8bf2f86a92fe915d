"""What `status` says of a run."""

import time
from collections.abc import Iterator
from math import inf
from pathlib import Path

from avbench_async.analysis.summary import Summary, summarise_run
from avbench_async.report.verdict import verdict
from avbench_async.report.wording import percent, span
from avbench_async.store.folders import REPORT_FILES, is_live
from avbench_async.store.run import StoredRun
from avbench_async.text import counted, duration


def describe_run(folder: Path) -> Iterator[str]:
    live = is_live(folder)
    with StoredRun(folder) as run:
        summary, sessions = summarise_run(run), run.sessions
    spent = duration(summary.duration_s)
    if live:
        quiet = (
            f", last heard from {duration(time.time() - sessions[-1][1])} ago" if sessions else ""
        )
        yield f"{folder} is running: {spent} so far{quiet}. {time_left(summary)}".rstrip()
    elif not summary.complete:
        yield f"{folder} is stopped and partial, after {spent}. The same command carries on."
    elif all((folder / name).exists() for name in REPORT_FILES):
        yield f"{folder} is complete, after {spent}."
    else:
        yield f"{folder} has all its answers, but no reports. Run: avbench report {folder}"
    for model in summary.models:
        counts = {
            kind: getattr(model, kind)
            for kind in ("skipped", "ungraded", "unfinished", "unrated", "pending")
        }
        figures = [
            f"{model.answered + model.ungraded:,} of {model.planned:,} answered",
            counted(model.errors, "error"),
            *(f"{count:,} {kind}" for kind, count in counts.items() if count),
            *(
                []
                if model.score is None
                else [f"score {percent(model.score)} ({span(model.on_suite_ci)})"]
            ),
        ]
        yield f"  {model.name}: {', '.join(figures)}"
    if settled := summary.settled:
        racing = [model.name for model in summary.models if model.name not in settled.dropped]
        yield (
            verdict(summary).headline
            if settled.is_finished
            else f"In the race: {', '.join(racing)}."
        )


def time_left(summary: Summary) -> str:
    asked = sum(model.answered + model.errors - model.reused for model in summary.models)
    left = (
        summary.settled.more_answers if summary.settled else sum(m.pending for m in summary.models)
    )
    left_s = left * summary.duration_s / asked if left and asked > 0 else None
    if (deadline := summary.plan.deadline) and deadline - time.time() < (left_s or inf):
        return f"At most {duration(max(deadline - time.time(), 0))} left."
    return f"About {duration(left_s)} left." if left_s else ""
