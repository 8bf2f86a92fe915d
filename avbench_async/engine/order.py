"""The order in which cases go out."""

from collections import Counter
from collections.abc import Sequence
from zlib import crc32

from avbench_async.case import Case


def fair_order(cases: Sequence[Case]) -> list[Case]:
    """Shuffle repeatably, so that every first part holds each topic in its true proportion.

    Within a topic, each family gets one variant in before any gets a second.
    """
    drawn: Counter[tuple[str, str]] = Counter()
    rounds: dict[str, list[list[Case]]] = {}
    for case in sorted(cases, key=lambda case: crc32(case.id.encode())):
        turn = 0
        if case.family:
            turn = drawn[case.category, case.family]
            drawn[case.category, case.family] += 1
        topic = rounds.setdefault(case.category, [])
        if turn == len(topic):
            topic.append([])
        topic[turn].append(case)
    ordered: list[Case] = []
    places: list[float] = []
    for topic in rounds.values():
        members = [case for turn in topic for case in turn]
        ordered += members
        places += [(n + 0.5) / len(members) for n in range(len(members))]
    return [ordered[n] for n in sorted(range(len(ordered)), key=places.__getitem__)]
