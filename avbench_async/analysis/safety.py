"""Unsafe answers: those that are wrong on the side that a case marks as dangerous."""

from collections.abc import Mapping

from avbench_async.analysis.ranking import compare_pairs
from avbench_async.analysis.scores import CaseScores, Families


def safer_rivals(leader: str, unsafe: Mapping[str, CaseScores], families: Families) -> list[str]:
    """The models with clearly fewer unsafe answers than `leader`, on the cases that both answered.

    In `unsafe`, an unsafe answer counts 1 and any other 0.
    """
    pairs = [(leader, name) for name, found in unsafe.items() if name != leader and found.cases]
    tests = compare_pairs(unsafe, families, pairs)
    return [test.b for test in tests if test.separated and test.lead_of(leader) > 0]
