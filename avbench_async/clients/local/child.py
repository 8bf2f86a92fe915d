"""A module of this package, run in a process that cannot outlive ours.

The job goes down in the environment, which other users cannot read as they can a command line.
Reports come back as lines of JSON.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
import orjson

from avbench_async.text import printable

_JOB = "AVBENCH_CHILD_JOB"
_TETHER = Path(__file__).with_name("tether.py")
_LOG_TAIL_BYTES = 16_384

Report = Callable[..., None]


class Child:
    """The parent's end. Standard error goes to a private log unless `on_terminal`."""

    def __init__(self, module: str, job: dict[str, Any], *, on_terminal: bool = False) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `stop`)
        command = [sys.executable, "-P", "-m", f"{__package__}.{module}"]
        # Not asyncio's subprocesses, which a notebook's event loop lacks on Windows.
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", _TETHER, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if on_terminal else self._log,
            env=os.environ
            | {
                _JOB: orjson.dumps(job).decode(),
                "PYTHONPATH": os.pathsep.join(sys.path),
                "HF_HUB_DISABLE_TELEMETRY": "1",
                "HF_HUB_VERBOSITY": "error",
            },
            # Ctrl-C is for the parent, which may want the answers that are on their way.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def receive(self) -> dict[str, Any] | None:
        """The next report, or `None` if the process has ended."""
        assert self._process.stdout
        line = await anyio.to_thread.run_sync(self._process.stdout.readline, abandon_on_cancel=True)
        return orjson.loads(line) if line else None

    def last_words(self) -> list[str]:
        """The end of the log of a process that has ended, or else its exit status."""
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        text = self._log.read().decode("utf-8", "replace").strip()
        lines = text.splitlines() or [f"it ended with status {self._process.wait()}"]
        return [printable(line) for line in lines]

    async def stop(self) -> None:
        """End the process and wait for that, even in a cancelled task."""
        assert self._process.stdin and self._process.stdout
        self._process.stdin.close()
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(self._process.wait)
        self._process.stdout.close()
        self._log.close()


def accept_job() -> tuple[dict[str, Any], Report]:
    """The child's end: its job, and a function that sends its keywords to the parent."""
    reports = os.dup(sys.stdout.fileno())
    # Whatever a library prints belongs in the log.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def report(**fields: object) -> None:
        os.write(reports, orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE))

    return orjson.loads(os.environ.pop(_JOB)), report
