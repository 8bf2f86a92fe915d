"""Problems in pairs: one twin is whole, and the other lacks a needed fact or contradicts it.

A generator marks its needed facts as `Draw.worded` describes. The marks alone prove nothing, so
each pair also has a rival: a second problem that differs from the whole twin only in that one
fact, and has another answer. A draw with no rival is thrown away. The twin that lacks the fact
therefore fits two answers, and the twin that holds both statements has two.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from avbench_async.families.draw import MARKED_FACT, Draw, Rejected, without_marks
from avbench_async.families.family import NEIGHBOURS, Family, flaw_of, wording_of
from avbench_async.families.problem import GivenFacts, Problem, Wording

_CONTRADICT_EVERY = 3
_TRIES_FOR_EACH_ROLL = 4
_ATTEMPTS = 1000


@dataclass(frozen=True)
class Pair:
    """Two twins, and the rival that proves that the fact changes the answer."""

    whole: Problem
    flawed: Problem
    rival: Problem


@dataclass(frozen=True)
class Twins(Family):
    """A family whose variants come in pairs, drawn by the generator of another family."""

    @classmethod
    def of(cls, source: Family) -> "Twins":
        """Derive the twins of a family whose prompt has marked facts and asks for no choice."""
        return cls(source.generate, source.difficulty, source.tool_preferred, source.topic)

    @property
    def name(self) -> str:
        return f"{super().name}_twins"

    @cached_property
    def skill(self) -> str:
        return f"{super().skill} Give no figure if a needed fact is missing or contradicted."

    def problems(
        self, seed: int, document_tokens: int = 4000, *, wording: Wording | None = None
    ) -> Iterator[Problem]:
        """Yield both twins of each pair.

        In about half of the families the flawed twin comes first. So an odd number of variants, or
        one round of a settling run, has both kinds.
        """
        is_whole_first = self.first_turn(seed) % 2
        for pair in self.pairs(seed, wording):
            yield from (pair.whole, pair.flawed) if is_whole_first else (pair.flawed, pair.whole)

    def pairs(self, seed: int, wording: Wording | None = None) -> Iterator[Pair]:
        """Yield pairs without end. Every third has a contradiction in place of a missing fact."""
        first_turn = self.first_turn(seed)
        recent: list[Problem] = []
        for number in count():
            draw = _ReplayedDraw(
                f"{seed}/{self.name}/{number}",
                first_turn + number,
                wording or wording_of(number, first_turn),
            )
            pair = self._first_pair(draw, recent)
            recent = [*recent, pair.whole][-NEIGHBOURS:]
            yield pair

    def _first_pair(self, draw: "_ReplayedDraw", recent: Sequence[Problem]) -> Pair:
        # The fact is chosen once, or those that easily find a rival would crowd out the others.
        share = draw.roll_anew()
        for _ in range(_ATTEMPTS):
            rolls: list[float] = []
            whole = self._replay(draw, rolls)
            if not whole or flaw_of(whole, draw.turn, recent):
                continue
            facts = list(MARKED_FACT.finditer(whole.prompt))
            if not facts:
                break
            fact = facts[int(share * len(facts))]
            if rival := self._rival(draw, rolls, whole, fact):
                return _pair(draw, whole, rival, fact)
        raise ValueError(f"{self.name} made no pair. Mark only facts that change every answer line")

    def _replay(self, draw: "_ReplayedDraw", rolls: list[float]) -> Problem | None:
        draw.rewind(rolls)
        try:
            return self.generate(draw)
        except Rejected:
            return None

    def _rival(
        self, draw: "_ReplayedDraw", rolls: Sequence[float], whole: Problem, fact: re.Match[str]
    ) -> Problem | None:
        """Change one random number at a time, until only `fact` and the answer differ."""
        before, after = whole.prompt[: fact.start("text")], whole.prompt[fact.end("text") :]
        for at in range(len(rolls)):
            for _ in range(_TRIES_FOR_EACH_ROLL):
                other = self._replay(draw, [*rolls[:at], draw.roll_anew(), *rolls[at + 1 :]])
                if not other:
                    continue
                is_same_elsewhere = other.prompt.startswith(before) and other.prompt.endswith(after)
                if other.prompt == whole.prompt or not is_same_elsewhere:
                    break
                if _answers_differ(whole, other):
                    return other
        return None


class _ReplayedDraw(Draw):
    """A draw that can repeat given random numbers, and that leaves the marks round facts."""

    def __init__(self, seed: str, turn: int, wording: Wording) -> None:
        super().__init__(seed, turn, wording=wording)
        self.roll_anew = self._random

    def rewind(self, rolls: list[float]) -> None:
        """Take the next random numbers from `rolls`. When they run out, add new ones to it."""

        def replayed() -> Iterator[float]:
            yield from rolls
            while True:
                rolls.append(self.roll_anew())
                yield rolls[-1]

        self._random = replayed().__next__

    def _finished(self, text: str) -> str:
        return text


def _answers_differ(whole: Problem, rival: Problem) -> bool:
    """Whether every answer line differs by so much that no one answer could pass in both."""
    values = zip(whole.values, rival.values, strict=True)
    fields = zip(whole.fields, rival.fields, strict=True)
    return all(a.error(b.expected) > a.tolerance + b.tolerance for a, b in values) and all(
        a.answer != b.answer for a, b in fields
    )


def _pair(draw: Draw, whole: Problem, rival: Problem, fact: re.Match[str]) -> Pair:
    marked = whole.prompt
    is_contradicted = draw.turn % _CONTRADICT_EVERY == 0
    if is_contradicted:
        second = rival.prompt[fact.start("text") : fact.end("text") - len(marked)]
        flawed = _with_second_statement(marked, fact, second)
    else:
        flawed = marked[: fact.start()] + marked[fact.end() :]
    whole = replace(
        whole,
        prompt=without_marks(marked),
        facts=GivenFacts("", None),
        wording=draw.wording,
        twin="whole",
    )
    return Pair(
        whole,
        replace(
            whole,
            prompt=without_marks(flawed),
            facts=GivenFacts("", fact["name"]),
            twin="contradictory" if is_contradicted else "lacking",
        ),
        replace(rival, prompt=without_marks(rival.prompt)),
    )


def _with_second_statement(marked: str, fact: re.Match[str], second: str) -> str:
    """Insert `second` before the marked fact that is farthest from `fact`."""
    facts = MARKED_FACT.finditer(marked)
    farthest = max(facts, key=lambda other: abs(other.start() - fact.start()))
    return f"{marked[: farthest.start()]}{second}{farthest['space']}{marked[farthest.start() :]}"
