"""Copies of one question. They are one piece of evidence, so they share a group."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from avbench_async.case import Case
from avbench_async.suites.closing import ANSWER_LINE


def group_copies(files: list[list[Case]]) -> None:
    """Set `group` on each case that has a copy in any of `files`.

    Copies may differ in letter case, spacing and the order of their options.
    """
    first_places: dict[int, tuple[list[Case], int]] = {}
    suspects: dict[int, list[tuple[list[Case], int]]] = {}
    for cases in files:
        for at, case in enumerate(cases):
            # Only a hash is kept of each prompt, since most have no copy.
            mark, place = hash(_folded(case.prompt)), (cases, at)
            if (first := first_places.setdefault(mark, place)) is not place:
                suspects.setdefault(mark, [first]).append(place)
    alike = defaultdict(list)
    for places in suspects.values():
        for cases, at in places:
            alike[_seen(cases[at])].append((cases, at))
    for places in alike.values():
        if len(places) > 1:
            copies = [cases[at] for cases, at in places]
            group = next(filter(None, (c.cluster for c in copies)), f"copies of {copies[0].id}")
            for cases, at in places:
                cases[at] = replace(cases[at], group=group)


def _seen(case: Case) -> Hashable:
    options = frozenset(map(_folded, case.choices))
    return _folded(case.prompt), _folded(case.context or ""), options, case.messages, case.image


def _folded(text: str) -> str:
    return "".join(text.removesuffix(ANSWER_LINE).casefold().split()).rstrip("?.:")
