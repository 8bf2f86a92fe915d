"""The work of `run`. It is apart from the command so that `--help` need not import it."""

import errno
import gc
import signal
import sys
from pathlib import Path
from types import FrameType

import anyio

from avbench_async.analysis.summary import Summary
from avbench_async.cli import exits
from avbench_async.cli.options import RunOptions
from avbench_async.cli.screen import Screen
from avbench_async.errors import ungrouped
from avbench_async.report.terminal import show_summary
from avbench_async.runner.run import Run, is_finished

_NO_ROOM = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG})
_OPEN_FILES = 10_240  # the most that macOS grants
_CARRY_ON = "The same command carries on from here."


def run_and_report(
    options: RunOptions,
    fail_under: float | None,
    junit: Path | None,
    *,
    wait: bool,
    deadline: float | None,
) -> int:
    """Run, report, and return the exit status."""
    _stop_gently_on_signals()
    screen = Screen()
    _allow_many_connections()
    with _open_run(options, screen, wait=wait, deadline=deadline) as run:
        stopped = _ask(run, screen)
        if not run.has_begun:
            return stopped
        _finish_unless_asked_twice(screen)
        try:
            summary = run.report()
        except OSError as error:
            screen.say(f"The reports are not all written: {_disk_trouble(error)}")
            return stopped or exits.MISSING_RESULTS
    show_summary(screen.console, summary)
    screen.say(f"Report: {run.folder and run.folder / 'report.html'}")
    below = _below_gate(summary, fail_under)
    if junit:
        from avbench_async.report.junit import run_cases, write_junit

        cases = run_cases(
            summary,
            fail_under,
            below,
            is_done=is_finished(summary) or "met" in summary.meets.values(),
        )
        write_junit(junit, summary.plan.name, list(cases))
    if below and not stopped:
        screen.say(f"Below --fail-under {fail_under:g}: {', '.join(below)}")
        return exits.BELOW_GATE
    if (outcomes := set(summary.meets.values())) and not stopped:
        if "met" in outcomes:
            return 0
        return exits.MISSING_RESULTS if "open" in outcomes else exits.BELOW_GATE
    return stopped or (0 if is_finished(summary) else exits.MISSING_RESULTS)


def _open_run(options: RunOptions, screen: Screen, *, wait: bool, deadline: float | None) -> Run:
    spec, folder = options.resolve()
    gc.freeze()  # the collector need never walk the cases
    fresh, reuse = options.fresh, options.reuse
    return Run(spec, folder, screen.say, fresh=fresh, reuse=reuse, wait=wait, deadline=deadline)


def _ask(run: Run, screen: Screen) -> int:
    """Ask all that is missing. Returns an exit status if something stopped it, else 0."""

    async def watched() -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(screen.follow, run.progress)
            await run.ask()
            tasks.cancel_scope.cancel()

    try:
        with ungrouped():
            anyio.run(watched)
    except KeyboardInterrupt:
        screen.say(f"Interrupted. {_CARRY_ON}")
        return exits.INTERRUPTED
    except OSError as error:
        if not (run.has_begun or error.errno in _NO_ROOM):
            raise
        screen.say(f"Stopped: {_disk_trouble(error)}")
        return exits.MISSING_RESULTS
    return 0


def _disk_trouble(error: OSError) -> str:
    if error.errno in _NO_ROOM:
        return f"the disk is full ({error.strerror}). The answers are kept. Make room. {_CARRY_ON}"
    return f"{error}. If another program holds that file open, close it. {_CARRY_ON}"


def _below_gate(summary: Summary, gate: float | None) -> list[str]:
    if gate is None:
        return []
    # A model with no score cannot clear a gate, but errors are reported as what they are.
    return [
        model.name
        for model in summary.models
        if (summary.complete if model.score is None else model.score < gate - 1e-9)
    ]


def _stop_gently_on_signals() -> None:
    """Treat a request to end as Ctrl-C, which asyncio turns into an orderly cancellation."""

    def as_interrupt(number: int, frame: FrameType | None) -> None:
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, as_interrupt)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, as_interrupt)


def _finish_unless_asked_twice(screen: Screen) -> None:
    def put_off(number: int, frame: FrameType | None) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        screen.say("Writing the reports first. Interrupt again to leave without them.")

    signal.signal(signal.SIGINT, put_off)


def _allow_many_connections() -> None:
    """Each request in flight is an open file, of which some systems allow 256 unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
