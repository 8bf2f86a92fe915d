"""`avbench history`."""

from pathlib import Path

import click

from avbench_async.cli.status import default_results
from avbench_async.errors import UsageError


@click.command()
@click.argument("results", metavar="[RESULTS]", required=False, type=click.Path(path_type=Path))
def history(results: Path | None) -> None:
    """Write history.html and history.json: every model run so far, and its scores over time.

    RESULTS is a folder of runs. By default it is the results folder of bench.toml.

    \b
    Example:
      avbench history
    """
    from avbench_async.analysis.history import read_history
    from avbench_async.cli.screen import Screen
    from avbench_async.report.history import falls, leaderboard, write_history
    from avbench_async.report.terminal import show_table
    from avbench_async.store.folders import every_run

    results = results or default_results()
    found = read_history(every_run(results))
    if not found.models:
        raise UsageError(
            f"{results} holds no run with a score. Name the folder that holds the runs.",
            *found.unread,
        )
    write_history(results, found)
    screen = Screen()
    for reason in found.unread:
        screen.say(f"Left out: {reason}")
    show_table(screen.console, leaderboard(found).without("On all its cases", "Last run"))
    for fall in falls(found):
        screen.say(fall)
    screen.say(f"History: {results / 'history.html'}")
