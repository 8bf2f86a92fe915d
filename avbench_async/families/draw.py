"""The randomness that a family draws its scenario from."""

import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

from avbench_async.families.problem import GivenFacts, Wording

T = TypeVar("T")

# A needed fact in a prompt, such as "[[fuel flow: It burns 9 gal/h.]]", and the space after it.
MARKED_FACT = re.compile(r"\[\[(?P<name>[\w' -]+): (?P<text>[^]]+)\]\](?P<space>\s?)")
_CLEAN_EVERY = 5
_STEMS = (
    *("Brannow", "Corvel", "Dunmarl", "Elvask", "Farrowen", "Gildrin", "Halvorn", "Istrel"),
    *("Jorvane", "Kelmuir", "Lorrack", "Marrowby", "Norvash", "Orlisk", "Pellwick", "Quarnley"),
    *("Rundholt", "Selvorn", "Tarnwick", "Ulvermoor", "Varrick", "Wendrith", "Yarnholt", "Zelmar"),
)


class Rejected(Exception):
    """This draw makes a poor problem, so another is taken."""


class Draw:
    """A seeded source of values. `turn` goes up by one from each variant to the next.

    Everything is built on `Random.random`, the one method whose sequence Python keeps the same
    from version to version.
    """

    def __init__(
        self,
        seed: str,
        turn: int,
        *,
        size: int = 0,
        document_tokens: int = 4000,
        wording: Wording = "plain",
    ) -> None:
        self._random = Random(seed).random
        self.turn = turn
        self.size = size  # in a family with `sizes`, the one for this variant
        self.document_tokens = document_tokens  # about how long a long document should be
        self.wording = wording
        self.is_worded = False  # whether the generator has called `worded`

    @property
    def is_clean(self) -> bool:
        """Whether this variant of an error-spotting family has no error. One in five has none."""
        return self.turn % _CLEAN_EVERY == 0

    def integer(self, low: int, high: int, step: int = 1) -> int:
        """One of `low`, `low + step`, ... up to and including `high`."""
        numbers = range(low, high + 1, step)
        return numbers[int(self._random() * len(numbers))]

    def decimal(self, low: float, high: float, step: float = 0.1) -> float:
        """As `integer`, with a fractional step. The result prints without a tail of digits."""
        return round(low + step * self.integer(0, round((high - low) / step)), 10)

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self._random() * len(items))]

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """`count` different items, in random order."""
        random = self._random
        return sorted(items, key=lambda _: random())[:count]

    def integers(self, count: int, low: int, high: int, step: int = 1) -> list[int]:
        """`count` different results of `integer`. Quicker than `sample` for a wide range."""
        if count > len(range(low, high + 1, step)):
            raise ValueError(f"there are not {count} different numbers from {low} to {high}")
        drawn: dict[int, None] = {}
        while len(drawn) < count:
            drawn[self.integer(low, high, step)] = None
        return list(drawn)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.sample(items, len(items))

    def chance(self, share: float) -> bool:
        """True in this share of draws."""
        return self._random() < share

    def sign(self) -> int:
        return self.pick((-1, 1))

    def places(self, count: int) -> list[str]:
        """Different fictional place names."""
        return self.sample(_STEMS, count)

    def worded(self, plain: str, formal: str, hurried: str) -> str:
        """Return the text in this variant's wording. All three must give the same facts.

        `formal` is as an exam or a form would put it, and `hurried` as a person would type it in a
        hurry. A generator may call this for the whole prompt, or for each part that varies.

        `[[name: statement]]` marks a needed fact, which a twin of the problem may lose. The marks
        are not sent.
        """
        self.is_worded = True
        return self._finished({"plain": plain, "formal": formal, "hurried": hurried}[self.wording])

    def _finished(self, text: str) -> str:
        return without_marks(text)

    def require(self, condition: bool) -> None:
        """Start again with new values unless `condition` holds."""
        if not condition:
            raise Rejected

    def withhold(self, sentences: Mapping[str, str], *, every: int = 3) -> GivenFacts:
        """Join needed facts, each under a short name. One variant in `every` loses one of them.

        The solver must then decline, so each fact must be impossible to work out, or to assume by
        convention, from the rest of the prompt.
        """
        names = tuple(sentences)
        cycle, place = divmod(self.turn, every)
        missing = names[cycle % len(names)] if place == 0 else None
        text = " ".join(sentence for name, sentence in sentences.items() if name != missing)
        return GivenFacts(text, missing)


def without_marks(text: str) -> str:
    """Return `text` with each marked fact as its plain statement."""
    if "[[" not in text:
        return text
    return MARKED_FACT.sub(lambda fact: fact["text"] + fact["space"], text)
