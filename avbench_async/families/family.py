"""A family of problems, and the rules by which its draws are kept or thrown away."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import getdoc
from itertools import count, permutations
from typing import Literal, get_args
from zlib import crc32

from avbench_async.families.draw import Draw, Rejected
from avbench_async.families.problem import Problem, Value, Wording

Difficulty = Literal["easy", "medium", "hard"]
# What a family tests besides calculation. docs/family-list.md explains each.
Tag = Literal["knowledge", "long", "errors", "pressure", "twins"]
Generator = Callable[[Draw], Problem]

WORDINGS: tuple[Wording, ...] = get_args(Wording)
_ATTEMPTS = 5000
# A variant's answer differs from those of this many variants before it.
NEIGHBOURS = 3
_PATIENCE = 100
_REPEATED = "the answer was that of a recent variant"
_NUMBER = re.compile(r"[0-9][0-9]*(?:,[0-9]{3})*(?:\.[0-9]+)?")


@dataclass(frozen=True)
class Family:
    """A generator of problems that test one skill."""

    generate: Generator
    difficulty: Difficulty
    tool_preferred: bool
    topic: str | None = None
    sizes: tuple[int, ...] = ()
    tags: tuple[Tag, ...] = ()

    @property
    def name(self) -> str:
        return self.generate.__name__

    @cached_property
    def skill(self) -> str:
        """The first paragraph of the generator's docstring."""
        return " ".join((getdoc(self.generate) or "").split("\n\n")[0].split())

    def problems(
        self, seed: int, document_tokens: int = 4000, *, wording: Wording | None = None
    ) -> Iterator[Problem]:
        """Yield variants without end. None depends on another family or on a later variant.

        The wordings take turns, unless one is given.
        """
        first_turn = self.first_turn(seed)
        recent: list[Problem] = []
        for variant in count():
            draw = Draw(
                f"{seed}/{self.name}/{variant}",
                first_turn + variant,
                size=self.size_of(variant) or 0,
                document_tokens=document_tokens,
                wording=wording or wording_of(variant, first_turn),
            )
            problem = self._first_sound(draw, recent)
            problem.wording = draw.wording if draw.is_worded else None
            recent = [*recent, problem][-NEIGHBOURS:]
            yield problem

    def first_turn(self, seed: int) -> int:
        """Return `Draw.turn` for the first variant. It differs from family to family."""
        return crc32(f"{seed}/{self.name}".encode())

    def size_of(self, variant: int) -> int | None:
        """The size of a variant, counted from 0. The sizes take turns."""
        return self.sizes[variant % len(self.sizes)] if self.sizes else None

    def _first_sound(self, draw: Draw, recent: Sequence[Problem]) -> Problem:
        reasons: Counter[str] = Counter()
        for _ in range(_ATTEMPTS):
            try:
                problem = self.generate(draw)
            except Rejected:
                reasons["draw.require() failed"] += 1
                continue
            if not isinstance(problem, Problem):
                raise ValueError(f"{self.name} returned {problem!r:.40}. Return a Problem")
            # A family with very few answers can differ only from the variant before.
            neighbours = recent if reasons[_REPEATED] < _PATIENCE else recent[-1:]
            if not (reason := flaw_of(problem, draw.turn, neighbours)):
                return problem
            reasons[reason] += 1
        raise ValueError(
            f"{self.name} made no usable problem in {_ATTEMPTS:,} draws: "
            + "; ".join(f"in {times:,}, {reason}" for reason, times in reasons.most_common())
        )


def wording_of(variant: int, first_turn: int) -> Wording:
    """Return the wording of a variant, counted from 0. Each three variants have every wording.

    The order shifts from one three to the next. Otherwise a wording would always meet the same
    option of a choice of three, and so give the answer away. For the same reason, the first wording
    does not follow from the first option.
    """
    cycle, place = divmod(variant, len(WORDINGS))
    return WORDINGS[(first_turn // len(WORDINGS) + cycle + place) % len(WORDINGS)]


def family(
    difficulty: Difficulty,
    *,
    tool_preferred: bool = False,
    topic: str | None = None,
    sizes: Iterable[int] = (),
    tags: Iterable[Tag] = (),
) -> Callable[[Generator], Family]:
    """Make a function a family. Its docstring names the skill.

    `topic` is by default the name of its module. `sizes` gives it a size dial: see `Draw.size`.
    """
    if difficulty not in get_args(Difficulty):
        raise ValueError('write @family("easy"), @family("medium") or @family("hard")')
    return lambda generate: Family(generate, difficulty, tool_preferred, topic, (*sizes,), (*tags,))


def flaw_of(problem: Problem, turn: int, neighbours: Iterable[Problem]) -> str | None:
    """Return the reason to throw a draw away, or None to keep it."""
    # Options take turns at being right, so that a constant choice gets no more than its share.
    if choice := problem.choice:
        due = turn % len(choice.options)
        if choice.answer != choice.options[due]:
            return f"option {due + 1} was not the right one (each must be reachable)"
    if _has_harmless_mistake(problem):
        return "a named mistake gave the right answer"
    computed = [value for value in problem.values if not value.copied]
    if computed and _stands_in(problem.prompt, computed):
        return "the answer stood in the prompt (to test reading, give the Value copied=True)"
    if any(a.unit == b.unit and a.admits(b.value) for a, b in permutations(computed, 2)):
        return "two values were equal, so they could be swapped"
    return _REPEATED if any(_shares_answer(problem, other) for other in neighbours) else None


def _has_harmless_mistake(problem: Problem) -> bool:
    checks = [field.check for field in problem.fields if field.mistakes]
    return any(check.answer in (check.mistakes or {}).values() for check in checks) or any(
        value.admits(wrong) for value in problem.values for wrong in value.mistakes.values()
    )


def _stands_in(prompt: str, values: Iterable[Value]) -> bool:
    given = {float(number.replace(",", "")) for number in _NUMBER.findall(prompt)}
    for value in values:
        size, reach = abs(value.expected), value.tolerance + 3 * value.rounding
        near = given if value.modulo else [each for each in given if abs(each - size) <= reach]
        if any(value.admits(each) or (not value.modulo and value.admits(-each)) for each in near):
            return True
    return False


def _shares_answer(problem: Problem, other: Problem) -> bool:
    """A lone choice, an empty set and a plan may repeat: there are too few, or too many."""
    for ours, theirs in zip(problem.values, other.values, strict=False):
        if not (ours.admits(theirs.value) or theirs.admits(ours.value)):
            return False
    answers = [field.check.answer for field in problem.fields]
    if not problem.values and not any(answers):
        return False
    return answers == [field.check.answer for field in other.fields]
