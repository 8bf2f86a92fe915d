"""`avbench status`."""

from pathlib import Path

import click

from avbench_async.errors import UsageError


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def status(folder: Path | None) -> None:
    """Show the progress of a run, live or stopped.

    DIR is a run folder, or a folder of runs, of which the newest is shown. By default it is the
    results folder of bench.toml.

    \b
    Example:
      avbench status
    """
    from avbench_async.cli.screen import Screen
    from avbench_async.report.status import describe_run

    screen = Screen()
    for line in describe_run(find_run(folder)):
        screen.say(line)


def default_results() -> Path:
    """Find the results folder of the bench.toml in the current folder, or else `results`."""
    from avbench_async.config.load import load_config

    bench = Path("bench.toml")
    return Path(load_config(bench).results if bench.exists() else "results").expanduser()


def find_run(folder: Path | None) -> Path:
    """Find the run that `folder` is, or else the newest one in it."""
    from avbench_async.store.folders import newest_run
    from avbench_async.store.plan import PLAN_FILE

    folder = folder or default_results()
    found = folder if (folder / PLAN_FILE).exists() else newest_run(folder)
    if found is None:
        raise UsageError(f"{folder} holds no run. Name a run folder: avbench status DIR")
    return found
