"""The command line. Commands import the engine only when they run, so that `--help` is quick."""

from avbench_async.cli.group import main

__all__ = ["main"]
