"""`avbench view`."""

from contextlib import suppress
from pathlib import Path

import click

from avbench_async.cli.status import default_results

_LOWER_PRIORITY_BY = 10


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one."
)
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
def view(folder: Path | None, port: int, no_open: bool) -> None:
    """Read every answer of a run in a browser, review answers, or watch a live run.

    DIR is a run folder, the name of one, or a folder of runs. By default it is the results folder
    of bench.toml. Only this machine can connect, and only with the address that is printed.

    \b
    Example:
      avbench view
    """
    import os
    import signal

    import anyio

    from avbench_async.store.folders import every_run, is_live

    if not folder or (not folder.exists() and (default_results() / folder).exists()):
        folder = default_results() / (folder or "")
    if hasattr(os, "nice") and folder.is_dir() and any(map(is_live, [folder, *every_run(folder)])):
        os.nice(_LOWER_PRIORITY_BY)  # so that the live run and its models go first
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` switches it off
    with suppress(KeyboardInterrupt):
        anyio.run(_serve, folder, port, not no_open)


async def _serve(folder: Path, port: int, opens_browser: bool) -> None:
    import webbrowser
    from threading import Thread

    import anyio

    from avbench_async.report.viewer.server import serving

    async with serving(folder, port) as address:
        click.echo(f"Open {address}")
        click.echo("A review is saved at once; `avbench report DIR` puts it in the report files.")
        click.echo("Press Ctrl+C to stop.")
        if opens_browser:  # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await anyio.sleep_forever()
