"""The cases of a plain run, and the order in which they go out."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from zlib import crc32

import anyio

from avbench_async.case import Case, Chart, Variants
from avbench_async.engine.images import RunImages
from avbench_async.runner.spec import RunSpec

_FIRST_CASES = 500  # that go out while later variants are being drawn


class WholeSuite:
    """This is the suite in the order of asking. It grows once, if variants are left to draw."""

    def __init__(self, spec: RunSpec, images: RunImages) -> None:
        self._spec = spec
        self._images = images
        self._stored = spec.suite.cases
        self.has_more = bool(spec.later_variants and spec.suite.families)
        ordered = list(self._stored) if spec.overrides.in_order else fair_order(self._stored)
        self._cases = ordered[:_FIRST_CASES] if self.has_more else ordered

    def __len__(self) -> int:
        return len(self._cases)

    def __getitem__(self, place: int) -> Case:
        return self._cases[place]

    async def draw(self) -> None:
        """Draw all the later variants. Raises `UsageError` if a user's family fails."""
        later: dict[str | None, list[Case]] = {}
        for name, variants in self._spec.suite.families.items():
            drawn = await anyio.to_thread.run_sync(self._later, variants, abandon_on_cancel=True)
            later[name] = self._images.with_charts(drawn)
        # In the plan, each family's variants stand together.
        last = {case.family: case for case in self._stored}
        self._stored = [
            each
            for case in self._stored
            for each in (case, *(later.get(case.family, ()) if last[case.family] is case else ()))
        ]
        first = {case.id for case in self._cases}
        self._cases += fair_order([case for case in self._stored if case.id not in first])
        self.has_more = False

    def _later(self, variants: Variants) -> list[tuple[Case, Chart | None]]:
        wanted = self._spec.later_variants
        return list(islice(variants(), wanted.start, wanted.stop))

    def to_store(self, count: int) -> Sequence[Case]:
        """Return the cases for the plan file. A plain run plans them all, whatever `count` is."""
        return self._stored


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
