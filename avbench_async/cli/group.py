"""The `avbench` command, and how it ends when something goes wrong."""

import io
import sys
from typing import Any

import click

from avbench_async.cli import exits
from avbench_async.cli.cases import cases
from avbench_async.cli.check import check
from avbench_async.cli.compare import compare
from avbench_async.cli.history import history
from avbench_async.cli.init import init
from avbench_async.cli.report import report
from avbench_async.cli.run import run
from avbench_async.cli.status import status
from avbench_async.cli.view import view
from avbench_async.errors import UsageError
from avbench_async.text import printable
from avbench_async.version import VERSION


class _Commands(click.Group):
    """Only a bug shows a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except UsageError as error:
            message, code = str(error), exits.BAD_INPUT
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            message, code = str(error), exits.BAD_INPUT
        except KeyboardInterrupt:
            message, code = "Interrupted.", exits.INTERRUPTED
        click.echo(printable(message), err=True)
        sys.exit(code)


@click.group(
    cls=_Commands,
    commands=[run, check, status, view, report, compare, history, cases, init],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="avbench_async")
def main() -> None:
    """Compare language models on aviation questions. This is not flight guidance.

    \b
    Example:
      avbench init
      avbench run bench.toml

    \b
    Exit status: 0 complete, 1 some results missing or the gate cannot tell, 2 an error in the
    input or a run already in use, 3 below --fail-under or --fail-if-worse, 130 interrupted.
    """
