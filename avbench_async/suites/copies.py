"""Copies of one question. They are one piece of evidence, so they share a group."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain

from avbench_async.case import Case
from avbench_async.suites.closing import ANSWER_LINE
from avbench_async.suites.files.fields import fill_in
from avbench_async.suites.files.source import folded


def group_copies(cases: Iterable[Case]) -> None:
    """Set `group` on each of the newly read `cases` that has a copy among them.

    Copies may differ in letter case, spacing and the order of their options.
    """
    firsts: dict[int, Case] = {}
    suspects: dict[int, list[Case]] = {}
    for case in cases:
        mark = hash(_folded(case.prompt))  # only a hash is kept, since most prompts have no copy
        if (first := firsts.setdefault(mark, case)) is not case:
            suspects.setdefault(mark, [first]).append(case)
    alike = defaultdict(list)
    for case in chain(*suspects.values()):
        alike[_seen(case)].append(case)
    for copies in alike.values():
        if len(copies) > 1:
            group = next(filter(None, (c.cluster for c in copies)), f"copies of {copies[0].id}")
            for case in copies:
                fill_in(case, "group", group)


def _seen(case: Case) -> Hashable:
    options = frozenset(map(_folded, case.choices))
    return _folded(case.prompt), _folded(case.context or ""), options, case.messages, case.image


def _folded(text: str) -> str:
    return folded(text.removesuffix(ANSWER_LINE)).rstrip("?.: ")
