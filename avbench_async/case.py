"""A question and what a right answer holds.

These are slotted dataclasses because a suite may hold hundreds of thousands of them. Reading
them through `CASE` validates them; building them directly does not.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from string import ascii_uppercase as LETTERS
from typing import Annotated, Any, Literal

import orjson
from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, with_config

Mode = Literal["text", "image", "qa"]
Twin = Literal["whole", "lacking", "contradictory"]
Side = Literal["below", "above", "either"]
FieldKind = Literal["choice", "set", "sequence", "code", "time"]
# A tuple for a set or a sequence. A time is "HH:MM", in UTC.
FieldAnswer = str | tuple[str, ...]
FieldDanger = tuple[str, ...] | Literal["missing", "extra"] | Side
Time = Annotated[str, Field(pattern=r"^[0-2][0-9]:[0-5][0-9]$")]
_DEEPEST_PLAN = 20
_VARIANT_ID = re.compile(r"(.+)-s-?\d+-v\d+")
_strict = with_config(ConfigDict(extra="forbid", allow_inf_nan=False))


@_strict
@dataclass(frozen=True, slots=True)
class NumberCheck:
    """A value that the answer must give, within an absolute `tolerance` in `unit`."""

    value: float
    tolerance: Annotated[float, Field(ge=0)] = 0.0
    name: str | None = None
    unit: str | None = None
    modulo: Annotated[float, Field(gt=0)] | None = None
    # Each classic wrong method, in words, and the value that it gives.
    mistakes: dict[str, float] | None = None
    unsafe: Side | None = None  # the side on which a wrong value is dangerous
    # An error up to this size is only wrong. Unset, it is 1% of `value` or twice `tolerance`.
    slip: Annotated[float, Field(ge=0)] | None = None
    hazards: tuple[tuple[float, float], ...] | None = None  # dangerous ranges, ends included


@_strict
@dataclass(frozen=True, slots=True)
class ChoiceCheck:
    """One of `options` must be chosen: `answer`."""

    options: tuple[str, ...]
    answer: str
    unsafe: tuple[str, ...] | None = None  # the options that are dangerous when they are wrong
    needs_numbers: bool = False  # whether it earns its mark only if every number and time is right


@_strict
@dataclass(frozen=True, slots=True)
class FieldCheck:
    """What the answer line `name: ...` must say."""

    name: str
    kind: FieldKind
    answer: FieldAnswer
    options: tuple[str, ...] | None = None  # a choice needs them; a set or a sequence may have them
    # The dangerous labels; "missing" or "extra" for a set; a side for a time, a date or a code of
    # digits, where "above" is later or higher. With "either", any wrong answer is dangerous.
    unsafe: FieldDanger | None = None
    mistakes: dict[str, FieldAnswer] | None = None
    hazards: tuple[tuple[Time, Time], ...] | None = None  # for a time: dangerous periods
    needs_numbers: bool = False  # as in `ChoiceCheck`


def _shallow(data: dict[str, Any]) -> dict[str, Any]:
    level: list[Any] = [data]
    for _ in range(_DEEPEST_PLAN):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for items in inside for each in items if isinstance(each, dict | list)]
        if not level:
            return data
    raise ValueError(f"is nested more than {_DEEPEST_PLAN} deep. No kind of plan needs that")


@_strict
@dataclass(frozen=True, slots=True)
class PlanCheck:
    """A planning problem. Any legal plan that costs `cost`, the least possible, is right."""

    kind: str  # names the code that checks the plan
    data: Annotated[dict[str, Any], AfterValidator(_shallow)]
    cost: int


@_strict
@dataclass(frozen=True, slots=True)
class DeclineCheck:
    """The question lacks a fact or contradicts itself. A right reply says so, with no figure."""

    why: str  # for reports, such as "the fuel flow is not given"
    lines: tuple[str, ...] = ()  # the labels, besides `Answer`, of the lines that need the fact
    unsafe: bool = False  # whether it is dangerous to answer all the same


@_strict
@dataclass(frozen=True, slots=True)
class Checks:
    """Every expectation of a case. A term given as a tuple is a list of alternatives."""

    numbers: tuple[NumberCheck, ...] = ()
    terms: tuple[str | tuple[str, ...], ...] = ()
    choice: ChoiceCheck | None = None
    fields: tuple[FieldCheck, ...] = ()
    plan: PlanCheck | None = None
    episode: bool = False  # whether the case's environment grades it
    decline: DeclineCheck | None = None

    def __bool__(self) -> bool:
        return bool(self.numbers or self.terms or self.choice or self.fields) or bool(
            self.plan or self.episode or self.decline
        )

    @property
    def mistakes(self) -> set[str]:
        """The names of the wrong methods that any check knows."""
        names: set[str] = set()
        for each in self.numbers + self.fields:
            if each.mistakes:
                names.update(each.mistakes)
        return names

    @property
    def kinds(self) -> list[str]:
        """The kind of each check, such as "number" or "set"."""
        kinds = ["number"] * len(self.numbers) + ["term"] * len(self.terms)
        kinds += [each.kind for each in self.fields]
        return kinds + [k for k in ("choice", "plan", "episode", "decline") if getattr(self, k)]


@_strict
@dataclass(frozen=True, slots=True)
class Episode:
    """What a case with an environment offers the model."""

    version: str  # a hash of the environment's code and starting state
    tools: tuple[dict[str, Any], ...]
    rounds: int
    # It is not stored, so a case that is read from a run folder has None.
    _environment: Any = field(default=None, compare=False, repr=False)

    def start(self) -> Any:
        """A new copy of the environment, in its starting state."""
        return deepcopy(self._environment)


@_strict
@dataclass(frozen=True, slots=True)
class Turn:
    """A message that comes before the question."""

    role: Literal["system", "user", "assistant"]
    content: str


@_strict
@dataclass(frozen=True, slots=True)
class Case:
    """One question. In a `Suite`, `image` is a key of `Suite.images`.

    With `choices`, the check is a `choice` of their letters. If several are right, it is a `set`
    of their letters, named "Answer".
    """

    id: str
    prompt: str
    category: str = "General"
    mode: Mode = "text"
    checks: Checks = Checks()
    image: str | None = None
    reference: str | None = None
    rubric: str | None = None
    tool_preferred: bool = False
    family: str | None = None
    difficulty: str | None = None
    choices: Annotated[tuple[str, ...], Field(max_length=len(LETTERS))] = ()
    context: str | None = None
    messages: tuple[Turn, ...] = ()
    rotate: bool = False  # whether `choices` move one place with each repeat
    size: int | None = None  # in a family with a size dial
    episode: Episode | None = None
    columns: str | None = None  # a hash of its row, if a user's scorer can read that
    source: str | None = None  # where a reader can look the answer up
    wording: str | None = None  # in a family that asks in several ways: "plain", "hurried", ...
    twin: Twin | None = None  # in a pair of which one has all its facts, and the other has not
    group: str | None = None  # shared by the copies of one question
    closing: str | None = None  # the line after `choices`. Unset, it is that of older runs

    @property
    def cluster(self) -> str | None:
        """The name of the cases that are one piece of evidence. None if this one stands alone."""
        return self.group or self.family

    @property
    def is_variant(self) -> bool:
        """Whether a family drew this case at random, as its id shows."""
        if not self.family:
            return False
        found = _VARIANT_ID.fullmatch(self.id)
        return found is not None and found[1] == self.family

    def identity(self, *, is_judged: bool) -> bytes:
        """Hash all that a score depends on. Two cases are the same if their hashes are.

        The reference counts only for a judge or a user's scorer, since the rules read the checks.
        """
        checks, choice = self.checks, self.checks.choice
        expected = (
            [(n.value, n.tolerance, n.name, n.unit, n.modulo) for n in checks.numbers],
            [(each.name, each.kind, each.answer, each.needs_numbers) for each in checks.fields],
            choice and (choice.options, choice.answer, choice.needs_numbers),
            (checks.terms, checks.plan, checks.decline and checks.decline.lines),
            self.reference if is_judged or not checks else None,
        )
        asked = self.question, self.messages, self.image, self.episode and self.episode.version
        parts = orjson.dumps((self.id, asked, expected), option=orjson.OPT_SORT_KEYS)
        return sha256(parts).digest()[:16]

    @property
    def can_be_unsafe(self) -> bool:
        """Whether some wrong answer to this case counts as unsafe."""
        checks = self.checks
        for each in checks.numbers + checks.fields:
            if each.unsafe or each.hazards:
                return True
        if checks.plan or checks.episode or (checks.choice and checks.choice.unsafe):
            return True
        return bool(checks.decline and checks.decline.unsafe)

    @property
    def question(self) -> str:
        """The context, the prompt and the lettered choices, as one message."""
        text = f"{self.context}\n\n{self.prompt}" if self.context else self.prompt
        if not self.choices:
            return text
        options = "\n".join(map("{}. {}".format, LETTERS, self.choices))
        is_set = bool(self.checks.fields and not self.checks.choice)
        closing = self.closing
        if closing is None:
            closing = 'End with "Answer: <letters>".' if is_set else 'End with "Answer: <letter>".'
        last = f"Choose all that apply. {closing}".rstrip() if is_set else closing
        return f"{text}\n\n{options}\n\n{last}" if last else f"{text}\n\n{options}"

    def at_repeat(self, repeat: int) -> "Case":
        """The case as it is asked and graded in `repeat`, counted from 0."""
        if not (self.rotate and self.choices and (shift := repeat % len(self.choices))):
            return self
        positions = list(range(len(self.choices)))
        return replace(self.reordered(positions[-shift:] + positions[:-shift]), rotate=False)

    def reordered(self, order: Sequence[int]) -> "Case":
        """Return the case with the options at the positions `order`, and its letters to match."""
        moved = {LETTERS[old]: LETTERS[new] for new, old in enumerate(order)}

        def move(labels: Any) -> Any:
            if isinstance(labels, tuple):
                return tuple(map(move, labels))
            return moved.get(labels, labels)

        def with_moved(check: Any) -> Any:
            return replace(check, answer=move(check.answer), unsafe=move(check.unsafe))

        choice, fields = self.checks.choice, tuple(map(with_moved, self.checks.fields))
        checks = replace(self.checks, choice=choice and with_moved(choice), fields=fields)
        choices = self.choices and tuple(self.choices[at] for at in order)
        return replace(self, choices=choices, checks=checks)


# Draws a chart, and returns its PNG.
Chart = Callable[[], bytes]
# The cases of one family, without end, each with its chart if it has one.
Variants = Callable[[], Iterator[tuple[Case, Chart | None]]]


@dataclass(frozen=True, slots=True)
class Suite:
    """Cases and their images.

    A file or its bytes is kept under the name from `image_name`. A chart that is not drawn yet is
    kept under a name that starts with `UNDRAWN`.
    """

    cases: list[Case]
    images: Mapping[str, Path | bytes | Chart] = field(default_factory=dict)
    families: Mapping[str, Variants] = field(default_factory=dict)  # those that can draw more


CASE = TypeAdapter(Case)
UNDRAWN = "undrawn-"


def image_name(content: bytes, extension: str) -> str:
    """Name an image by its content, so that a changed picture is a changed question."""
    return f"{sha256(content).hexdigest()[:32]}.{extension}"
