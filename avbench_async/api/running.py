"""Running a bench from Python."""

import logging
import os
import time
import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from anyio.from_thread import start_blocking_portal

from avbench_async.api.results import BenchmarkResults
from avbench_async.config import Filters, Settle
from avbench_async.config.load import load_config
from avbench_async.errors import UsageError, ungrouped
from avbench_async.results.reader import read_results
from avbench_async.runner.folder import choose_folder
from avbench_async.runner.run import Run
from avbench_async.runner.spec import RunSpec, spec_from_config
from avbench_async.text import read_duration

_log = logging.getLogger("avbench_async")


def run(
    path: str | os.PathLike[str] = "bench.toml",
    *,
    fresh: bool = False,
    resume: str | os.PathLike[str] | None = None,
    wait: bool = False,
    reuse: bool = False,
    settle: bool = False,
    time_limit: str | float | None = None,
) -> BenchmarkResults:
    """Run a bench.toml as `avbench run` does, in a script or inside a running event loop.

    `time_limit` is `--for`: seconds, or text such as "8h".
    """
    flags: dict[str, Any] = {"fresh": fresh, "resume": resume, "wait": wait, "reuse": reuse}
    return blocking(partial(run_async, path, **flags, settle=settle, time_limit=time_limit))


async def run_async(
    path: str | os.PathLike[str] = "bench.toml",
    *,
    fresh: bool = False,
    resume: str | os.PathLike[str] | None = None,
    wait: bool = False,
    reuse: bool = False,
    settle: bool = False,
    time_limit: str | float | None = None,
) -> BenchmarkResults:
    """`run`, for `await`."""
    deadline = deadline_of(time_limit)
    file = Path(path)
    config = load_config(file)
    if settle and not config.settle:
        config = config.model_copy(update={"settle": Settle()})
    load = partial(spec_from_config, config, str(file), file.parent, Filters())
    spec = await anyio.to_thread.run_sync(load)
    folder = choose_folder(spec, fresh=fresh, resume=resume, reuse=reuse)
    return await complete(spec, folder, deadline, fresh=fresh, reuse=reuse, wait=wait)


def deadline_of(time_limit: str | float | None) -> float | None:
    """Return the Unix time at which a limit that starts now ends."""
    if time_limit is None:
        return None
    try:
        typed = time_limit if isinstance(time_limit, str) else f"{time_limit:f}s"
        return time.time() + read_duration(typed)
    except ValueError as error:
        raise UsageError(f"time_limit: {error}") from None


async def complete(
    spec: RunSpec,
    folder: Path | None,
    deadline: float | None,
    *,
    holds_rows: bool = False,
    **flags: bool,
) -> BenchmarkResults:
    """Ask and report. With `holds_rows`, the results no longer need the folder."""
    with Run(spec, folder, _log.info, deadline=deadline, **flags) as run, ungrouped():
        try:
            await run.ask()
        except BaseException:
            if run.has_begun:
                with suppress(OSError):
                    run.report()
            raise
        summary = await anyio.to_thread.run_sync(run.report)
    assert run.folder
    rows = partial(read_results, run.folder)
    held = await anyio.to_thread.run_sync(lambda: list(rows())) if holds_rows else None
    results = BenchmarkResults(summary, spec.plan, run.folder, rows if held is None else held.copy)
    if any(model.errors or model.ungraded or model.unrated for model in summary.models):
        warnings.warn(
            f"Scores leave out rows with no result: errors {results.errors}, "
            f"ungraded {results.ungraded}. `results.rows` has the causes.",
            stacklevel=1,
        )
    return results


def blocking(start: Callable[[], Awaitable[BenchmarkResults]]) -> BenchmarkResults:
    """Run on an event loop in another thread, since this one may have a loop already."""
    with start_blocking_portal() as portal:  # an interrupt here cancels the run there
        return portal.call(start)
