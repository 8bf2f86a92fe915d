"""What the terminal shows during a run: a live table, or plain lines when it is not a terminal."""

import os
import sys
import time
from collections.abc import Callable

import anyio
from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from avbench_async.engine.backlog import Progress
from avbench_async.text import counted, duration, printable

_REDRAW_S = 0.5
# Plain lines come often at first, then seldom enough for a night's log to stay readable.
_FIRST_LINE_S, _LONGEST_GAP_S = 5.0, 120.0


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Go on in silence: a night should not end because its reader has."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class Screen:
    """Standard output. Nothing that it is given is read as markup or as an escape code."""

    def __init__(self) -> None:
        self.console = _Console(markup=False, highlight=False, emoji=False)

    def say(self, line: str) -> None:
        self.console.print(printable(line), soft_wrap=True)

    async def follow(self, progress: Callable[[], list[Progress]]) -> None:
        """Show `progress` until cancelled."""
        if self.console.is_interactive:
            await self._draw(progress)
        else:
            await self._log(progress)

    async def _draw(self, progress: Callable[[], list[Progress]]) -> None:
        # Until the run begins, a download may be drawing its own bar.
        while not progress():  # noqa: ASYNC110
            await anyio.sleep(_REDRAW_S / 5)
        with Live(console=self.console, auto_refresh=False, transient=True) as live:
            while True:
                live.update(_table(progress()), refresh=True)
                await anyio.sleep(_REDRAW_S)

    async def _log(self, progress: Callable[[], list[Progress]]) -> None:
        gap_s = _FIRST_LINE_S
        shown: dict[str, int] = {}
        while True:
            await anyio.sleep(gap_s)
            gap_s = min(gap_s * 1.5, _LONGEST_GAP_S)
            for each in progress():
                if each.done != shown.get(each.name, 0):
                    shown[each.name] = each.done
                    self.say(f"{each.name}: {', '.join(filter(None, _figures(each)))}")


def _table(progress: list[Progress]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, max_width=28)
    table.add_column(max_width=20)
    for _ in range(4):
        table.add_column(justify="right", no_wrap=True)
    for each in progress:
        count, errors, speed, left = _figures(each)
        table.add_row(
            Text(printable(each.name)),
            ProgressBar(each.total, each.kept + each.done),
            count,
            Text(errors, style="red" if each.errors else ""),
            speed,
            left,
        )
    return table


def _figures(each: Progress) -> tuple[str, str, str, str]:
    """Its count, errors, speed and time left."""
    remaining = each.total - each.kept - each.done
    speed, left = "", "waiting" if each.began is None else ""
    if each.began is not None and each.latest is not None:
        elapsed_s = max((time.time() if remaining else each.latest) - each.began, 1e-3)
        speed = f"{each.output_tokens / elapsed_s:,.0f} tokens/s" if each.output_tokens else ""
        left = f"{duration(remaining * elapsed_s / each.done)} left" if remaining else "done"
    return f"{each.kept + each.done:,}/{each.total:,}", counted(each.errors, "error"), speed, left
