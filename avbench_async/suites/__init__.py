"""Where cases come from: the built-in suites, users' files and rows from Python."""

from avbench_async.suites.export import export_suite
from avbench_async.suites.load import load_suite, suite_from_rows

__all__ = ["export_suite", "load_suite", "suite_from_rows"]
