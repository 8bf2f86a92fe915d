"""The cases of a settling run, in rounds that all have the same mix of skills."""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from math import ceil

import anyio

from avbench_async.case import Case, Chart
from avbench_async.engine.images import RunImages
from avbench_async.runner.spec import RunSpec
from avbench_async.store.cases import CaseList

_LEAST_FIXED = 40


class Rounds:
    """A round has a new variant of each family, and the next of the fixed cases.

    Fixed cases come in a random order that is the same each time, and each comes once.
    """

    def __init__(self, spec: RunSpec, images: RunImages, notify: Callable[[str], None]) -> None:
        self.ends: list[int] = []  # the number of cases at the end of each round
        self._cases = CaseList()
        self._episodes: dict[int, Case] = {}  # by place; a `CaseList` keeps no environment
        self._images = images
        self._notify = notify
        # With --limit, the user has chosen the cases.
        families = {} if spec.plan.filters.limit else spec.suite.families
        self._variants = [variants() for variants in families.values()]
        fixed = (case for case in spec.suite.cases if case.family not in families)
        self._fixed = sorted(fixed, key=_place)
        self._share = max(_LEAST_FIXED, len(families))
        if families:  # Keep the proportion that the settings give, while the fixed cases last.
            self._share = min(self._share, ceil(len(self._fixed) / spec.config.families.variants))

    def __len__(self) -> int:
        return len(self._cases)

    def __getitem__(self, place: int) -> Case:
        return self._episodes.get(place) or self._cases[place]

    @property
    def has_more(self) -> bool:
        return bool(self._variants or self._fixed)

    async def draw(self) -> None:
        """Add a round, if there is one."""
        try:
            drawn = await anyio.to_thread.run_sync(self._next_variants)
        except ValueError as error:
            self._notify(f"No more variants can be drawn: {error}")
            self._variants, drawn = [], []
        cases = self._images.with_charts(drawn) + self._fixed[: self._share]
        del self._fixed[: self._share]
        for case in sorted(cases, key=_place):
            if case.episode:
                self._episodes[len(self._cases)] = case
            self._cases.append(case)
        if cases:
            self.ends.append(len(self._cases))

    def _next_variants(self) -> list[tuple[Case, Chart | None]]:
        return [next(variants) for variants in self._variants]

    def places(self, number: int) -> range:
        """Return the places of the cases of a round. Rounds are counted from 0."""
        return range(self.ends[number - 1] if number else 0, self.ends[number])

    def forget(self, place: int, case: Case) -> None:
        """Free what only the asking of a finished case needed."""
        self._episodes.pop(place, None)
        self._images.forget(case)

    def to_store(self, count: int) -> Iterator[Case | bytes]:
        """Yield the first `count` cases, for the plan file."""
        return self._cases.unparsed(count)


def _place(case: Case) -> bytes:
    return blake2b(case.id.encode(), digest_size=8).digest()
