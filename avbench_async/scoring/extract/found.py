"""What a reader finds in a reply, and how firmly the reply says it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from avbench_async.quantities.lexer import Quantity
from avbench_async.scoring.score import ReadBy

# Firmness. A firmer value outranks a less firm one, wherever each stands.
WRONG_KIND, ASIDE, PLAIN, STATED, NAMED, ANNOUNCED = range(1, 7)
_MOST_GUESSES = 100


class ReadingRule(NamedTuple):
    """Why a value or an option was taken as the answer. Results record the `name`."""

    name: str
    firmness: int


ANSWER_LINE = ReadingRule("answer line", ANNOUNCED)


@dataclass(slots=True)
class Claim:
    """A value given for a number check. Several quantities make it a range or a hedge."""

    quantities: list[Quantity]
    text: str
    rule: str
    firmness: int
    working: bool = False  # the result of a step, which later steps may use
    tentative: bool = False  # an alternative to what came before: `or maybe 2350`
    words: frozenset[str] = frozenset()  # the stems of its clause

    def beside(self, other: "Claim") -> "Claim":
        """This claim and an alternative to it, as one hedge."""
        return replace(
            self,
            quantities=(self.quantities + other.quantities)[:_MOST_GUESSES],
            text=self.text if self.text == other.text else f"{self.text} or {other.text}"[:200],
            firmness=max(self.firmness, other.firmness),
            working=False,
        )


@dataclass(slots=True)
class Labels:
    """What is given for a choice or a field. For a choice, a code or a time, two are a hedge."""

    items: list[str]
    text: str
    rule: str
    firmness: int


@dataclass(slots=True)
class Found:
    """What a reply gives for each check, in the order of `Asked`. None where it gives nothing."""

    numbers: list[Claim | None]
    fields: list[Labels | None]
    choice: Labels | None = None
    sentences: list[str] | None = None  # those in which a term counts
    terms_rule: str = ANSWER_LINE.name
    read_by: ReadBy = "format"
