"""Read the topic files of `knowledge`, and make a case of each question."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from avbench_async.case import Case, Checks, ChoiceCheck, NumberCheck, Suite

_INSTRUCTION = 'End with a line that starts with "Answer:" and gives your result.'
# The model never sees these. The grader needs them to tell `red` from `red or green`.
_OPTIONS = {
    "colours": ("red", "green", "blue", "white", "black", "yellow", "amber", "orange", "purple"),
    "directions": ("north", "east", "south", "west"),
    "letters": tuple("ABCDEFG"),
}


class _Question(BaseModel, frozen=True, extra="forbid"):
    question: str
    difficulty: Literal["easy", "medium", "hard"]
    source: str
    checked: bool  # whether the key was compared with the text of `source`


class NumberQuestion(_Question, frozen=True):
    """A question whose answer is a number. Another unit of the same kind is converted."""

    value: float
    unit: str | None = None
    tolerance: float = 0.0
    unsafe: Literal["below", "above", "either"] | None = None

    @property
    def answer(self) -> str:
        return f"FL{self.value:g}" if self.unit == "FL" else f"{self.value:g} {self.unit or ''}"

    def checks(self) -> Checks:
        check = NumberCheck(self.value, self.tolerance, unit=self.unit, unsafe=self.unsafe)
        return Checks(numbers=(check,))


class TermQuestion(_Question, frozen=True):
    """A question whose answer is a term. `also` holds its other names."""

    answer: str
    also: tuple[str, ...] = ()

    def checks(self) -> Checks:
        return Checks(terms=((self.answer, *self.also),))


class OptionQuestion(_Question, frozen=True):
    """A question whose answer is one of a closed set, such as the colours."""

    answer: str
    among: str

    def checks(self) -> Checks:
        # A reply may repeat the `white` of "Which color alternates with white?"
        words = self.question.split()
        options = tuple(option for option in _OPTIONS[self.among] if option not in words)
        return Checks(choice=ChoiceCheck(options, self.answer))


class Topic(BaseModel, frozen=True):
    """One topic file: its title, and its questions by name."""

    title: str
    questions: dict[str, NumberQuestion | TermQuestion | OptionQuestion]


def read_topics() -> list[Topic]:
    """Read every topic file, in the order of their names."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths)
    return [Topic(title=tables.pop("topic"), questions=tables) for tables in files]


def knowledge_suite() -> Suite:
    """Make a case of every question."""
    return Suite(
        [
            Case(
                id=f"know-{name.replace('_', '-')}",
                prompt=f"{each.question}\n\n{_INSTRUCTION}",
                category=topic.title,
                mode="qa",
                checks=each.checks(),
                reference=f"Answer: {each.answer}".rstrip(),
                difficulty=each.difficulty,
                source=each.source,
            )
            for topic in read_topics()
            for name, each in topic.questions.items()
        ]
    )
