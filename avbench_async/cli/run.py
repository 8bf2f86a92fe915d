"""`avbench run`."""

import math
import sys
import time
from pathlib import Path
from typing import Any

import click

from avbench_async.cli.flags import junit_option, run_options
from avbench_async.garbage import collector_paused, seldom_collected
from avbench_async.text import read_duration


@click.command()
@run_options
@click.option("--wait", is_flag=True, help="Wait for endpoints that are down at the start.")
@click.option("--for", "span", metavar="TIME", help="End by then, such as 8h, 90m or 30s.")
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Exit 3 if any model scores below X.",
)
@junit_option
def run(
    wait: bool, span: str | None, fail_under: float | None, junit: Path | None, **flags: Any
) -> None:
    """Ask the models, grade their answers and write the reports.

    BENCH is a settings file, by default bench.toml. If its newest run is unfinished, that run
    is continued. --mode, --category, --cases and --model may each be given several times.

    \b
    Examples:
      avbench run bench.toml
      avbench run bench.toml --settle --for 8h
      avbench run bench.toml --reuse
      avbench run --provider ollama --model gemma4:latest --mode qa
    """
    began = time.time()
    with collector_paused():
        from avbench_async.cli.options import RunOptions
        from avbench_async.cli.running import run_and_report

    if fail_under is not None and math.isnan(fail_under):  # which passes click's range
        raise click.BadParameter("should be from 0 to 1.", param_hint="--fail-under")
    try:
        deadline = None if span is None else began + read_duration(span)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--for") from None
    with seldom_collected():
        code = run_and_report(RunOptions(**flags), fail_under, junit, wait=wait, deadline=deadline)
    sys.exit(code)
