"""Where cases come from: case files, files of families and rows from Python."""

from avbench_async.suites.builder import LoadedCases
from avbench_async.suites.export import export_suite
from avbench_async.suites.load import load_cases, load_rows

__all__ = ["LoadedCases", "export_suite", "load_cases", "load_rows"]
