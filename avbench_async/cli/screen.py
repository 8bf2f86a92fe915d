"""What the terminal shows during a run: a live table, or plain lines when it is not a terminal."""

import os
import sys
from collections.abc import Callable
from typing import IO, Any, cast

import anyio
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from avbench_async.runner.progress import ProgressRow, Snapshot
from avbench_async.text import counted, duration, printable

_REDRAW_S = 0.5
# Plain lines come often at first, then seldom enough for a night's log to stay readable.
_FIRST_LINE_S, _LONGEST_GAP_S = 5.0, 120.0


class _Output:
    """Standard output, which drops what it cannot write: a run outlives its terminal or reader."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stdout, name)

    def write(self, text: str) -> int:
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return len(text)

    def flush(self) -> None:
        """`write` has done it."""


class Screen:
    """Standard output. Nothing that it is given is read as markup or as an escape code."""

    def __init__(self) -> None:
        output = cast(IO[str], _Output())
        self.console = Console(file=output, markup=False, highlight=False, emoji=False)

    def say(self, line: str) -> None:
        self.console.print(printable(line), soft_wrap=True)

    async def follow(self, progress: Callable[[], Snapshot]) -> None:
        """Show `progress` until cancelled."""
        if self.console.is_interactive:
            await self._draw(progress)
        else:
            await self._log(progress)

    async def _draw(self, progress: Callable[[], Snapshot]) -> None:
        # Until the run begins, a download may be drawing its own bar.
        while not progress().rows:  # noqa: ASYNC110
            await anyio.sleep(_REDRAW_S / 5)
        with Live(
            console=self.console, auto_refresh=False, transient=True, redirect_stdout=False
        ) as live:
            while True:
                snapshot = progress()
                live.update(Group(_table(snapshot.rows), Text(_time_left(snapshot))), refresh=True)
                await anyio.sleep(_REDRAW_S)

    async def _log(self, progress: Callable[[], Snapshot]) -> None:
        gap_s = _FIRST_LINE_S
        shown: dict[str, int] = {}
        while True:
            await anyio.sleep(gap_s)
            snapshot = progress()
            gap_s = min(gap_s * 1.5, _LONGEST_GAP_S)
            moved = [row for row in snapshot.rows if row.progress.asked != shown.get(row.name, 0)]
            for row in moved:
                shown[row.name] = row.progress.asked
                self.say(f"{row.name}: {', '.join(filter(None, _figures(row)))}")
            if moved and snapshot.left_s:
                self.say(_time_left(snapshot))


def _table(rows: list[ProgressRow]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, max_width=28)
    table.add_column(max_width=16)
    for _ in range(5):
        table.add_column(justify="right", no_wrap=True)
    for row in rows:
        count, score, errors, speed, state = _figures(row)
        table.add_row(
            Text(printable(row.name)),
            "" if row.total is None else ProgressBar(row.total, row.done),
            count,
            score,
            Text(errors, style="red" if row.progress.errors else ""),
            speed,
            state,
        )
    return table


def _figures(row: ProgressRow) -> tuple[str, str, str, str, str]:
    """Its count, score so far, errors, speed and place in the race."""
    tokens, busy_s = row.progress.output_tokens, row.progress.busy_s
    return (
        counted(row.done, "result")
        if row.total is None
        else f"{min(row.done, row.total):,}/{row.total:,}",
        "" if row.score is None else f"score {row.score:.0%}",
        counted(row.progress.errors, "error"),
        f"{tokens / busy_s:,.0f} tokens/s" if tokens and busy_s else "",
        {None: "", True: "in the race", False: "dropped"}[row.is_racing],
    )


def _time_left(snapshot: Snapshot) -> str:
    if snapshot.left_s is None:
        return ""
    return f"{'At most' if snapshot.is_upper_bound else 'About'} {duration(snapshot.left_s)} left."
