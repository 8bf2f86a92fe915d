"""The `families` suite: aviation problems drawn afresh from a seed."""

from avbench_async.suites.families.suite import draw_suite

__all__ = ["draw_suite"]
