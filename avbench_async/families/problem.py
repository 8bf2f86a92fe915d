"""What a family returns: a scenario, its solution and the values to check."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from math import ceil, floor, isclose, isfinite
from typing import TYPE_CHECKING, Literal

from avbench_async.case import (
    ChoiceCheck,
    FieldAnswer,
    FieldCheck,
    FieldDanger,
    FieldKind,
    PlanCheck,
    Side,
    Turn,
    Twin,
)
from avbench_async.environments import Environment
from avbench_async.scoring.kinds import FIELD_KINDS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Painter = Callable[["Axes"], None]
Wording = Literal["plain", "formal", "hurried"]


@dataclass(frozen=True)
class Value:
    """A number to be given to `decimals` places, and accepted within `tolerance`.

    With no tolerance the value must be exact, and the instruction says nothing about rounding.

    `mistakes` maps each classic wrong method, as a phrase in the past tense such as "forgot the
    reserve", to the value that it gives. Leave out one that makes no difference to this draw.

    `unsafe` is the side on which an error is dangerous, and `hazards` are dangerous ranges. An
    error within `slip` is only wrong; unset, that is 1% of the value or twice the tolerance.

    `rounded` asks for a minimum to be rounded up, or a maximum down. `copied` allows a value that
    stands in the prompt, to test reading.
    """

    name: str
    value: float
    unit: str | None
    _: KW_ONLY
    tolerance: float = 0
    decimals: int = 0
    modulo: float | None = None
    mistakes: Mapping[str, float] = field(default_factory=dict)
    unsafe: Side | None = None
    slip: float | None = None
    hazards: Sequence[tuple[float, float]] = ()
    rounded: Literal["up", "down"] | None = None
    copied: bool = False

    def __post_init__(self) -> None:
        if not (hasattr(self.value, "__float__") and isfinite(self.value)):
            raise ValueError(f"{self.name}: the value is {self.value!r}. Give a finite number")
        if self.decimals not in range(-3, 5):
            raise ValueError(f"{self.name}: decimals is {self.decimals!r}. Give -3 to 4")
        if self.rounded not in (None, "up", "down"):
            raise ValueError(f'{self.name}: rounded is {self.rounded!r}. Give "up" or "down"')
        if self.tolerance < self.rounding and not self.rounded and not self._is_round:
            raise ValueError(
                f"{self.name}: the tolerance is too tight for the rounding asked for. With "
                f"decimals={self.decimals}, give a tolerance of at least {self.rounding:g}"
            )

    @property
    def _is_round(self) -> bool:
        return isclose(self.value, round(self.value, self.decimals), abs_tol=1e-9)

    @property
    def expected(self) -> float:
        """The value to check. One that is `rounded` up or down is checked after that rounding."""
        if not self.rounded or self._is_round:
            return self.value
        scale = 10.0**self.decimals
        return (ceil if self.rounded == "up" else floor)(self.value * scale) / scale

    @property
    def rounding(self) -> float:
        """The most that rounding as asked can move a value."""
        return 0.5 * 10.0**-self.decimals

    def error(self, other: float) -> float:
        """How far `other` is from the value; for a heading, the short way round."""
        gap = abs(other - self.expected)
        return min(gap % self.modulo, -gap % self.modulo) if self.modulo else gap

    def admits(self, other: float) -> bool:
        """Whether `other` could pass, before or after rounding."""
        if self.rounded:
            return self.error(replace(self, value=other).expected) <= self.tolerance
        return self.error(other) <= self.tolerance + self.rounding


def differing(right: float, mistakes: Mapping[str, float]) -> dict[str, float]:
    """The mistakes that change this draw's result, for a family where some often do not."""
    return {method: wrong for method, wrong in mistakes.items() if not isclose(wrong, right)}


def direction(
    name: str, degrees: float, *, tolerance: float, mistakes: Mapping[str, float]
) -> Value:
    """A heading, course or bearing, which wraps round at north."""
    wrapped = {method: wrong % 360 for method, wrong in mistakes.items()}
    return Value(name, degrees % 360, "deg", tolerance=tolerance, modulo=360, mistakes=wrapped)


def _require_among(name: str, labels: Iterable[object], options: Sequence[str]) -> None:
    for label in labels:
        if label not in options:
            raise ValueError(f"{name}: the answer {label!r} is not among the options {options!r}")


@dataclass(frozen=True)
class Choice:
    """One of `options`. Variants take turns at each, so every position must be reachable."""

    name: str
    options: tuple[str, ...]
    answer: str
    unsafe: tuple[str, ...] = ()  # the options that are dangerous when they are wrong
    needs_numbers: bool = False  # whether it earns its mark only if every value is right too

    def __post_init__(self) -> None:
        _require_among(self.name, [self.answer], self.options)

    @property
    def check(self) -> ChoiceCheck:
        return ChoiceCheck(
            tuple(self.options), self.answer, tuple(self.unsafe) or None, self.needs_numbers
        )


def decision(go: bool) -> Choice:
    """Ask for GO or NO-GO. It earns no mark unless the values that decide it are right."""
    return Choice(
        "Decision", ("GO", "NO-GO"), "GO" if go else "NO-GO", unsafe=("GO",), needs_numbers=True
    )


@dataclass(frozen=True)
class Field:
    """An answer line that is not a number. `FieldCheck` explains the kinds and `unsafe`.

    `hint` replaces the words between the angle brackets of the instruction. A draw is thrown away
    if one of `mistakes` gives the right answer.
    """

    name: str
    kind: FieldKind
    answer: str | Sequence[str]
    _: KW_ONLY
    options: Sequence[str] = ()
    unsafe: FieldDanger | None = None
    hazards: Sequence[tuple[str, str]] = ()
    mistakes: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    hint: str | None = None
    needs_numbers: bool = False  # as for a `Choice`

    def __post_init__(self) -> None:
        if self.kind not in FIELD_KINDS:
            kinds = tuple(FIELD_KINDS)
            raise ValueError(f"{self.name}: the kind is {self.kind!r}. Give one of {kinds}")
        is_list = FIELD_KINDS[self.kind].is_list
        if isinstance(self.answer, str) == is_list:
            form = "a list of labels" if is_list else "a string"
            raise ValueError(f"{self.name}: the answer is {self.answer!r}. Give {form}")
        if self.options or self.kind == "choice":
            _require_among(self.name, self.answer if is_list else [self.answer], self.options)

    @property
    def check(self) -> FieldCheck:
        mistakes = {method: self._stored(wrong) for method, wrong in self.mistakes.items()}
        options = tuple(self.options) or None
        answer = self._stored(self.answer)
        hazards = tuple(self.hazards) or None
        return FieldCheck(
            self.name,
            self.kind,
            answer,
            options,
            self.unsafe,
            mistakes or None,
            hazards,
            self.needs_numbers,
        )

    def _stored(self, answer: str | Sequence[str]) -> FieldAnswer:
        if isinstance(answer, str):
            return answer
        return tuple(sorted(answer) if self.kind == "set" else answer)


def choice_for_each(
    name: str,
    options: Sequence[str],
    answers: Iterable[str],
    *,
    unsafe: tuple[str, ...] | Mapping[str, tuple[str, ...]] = (),
) -> list[Field]:
    """Ask the same choice for several numbered situations: "Aircraft 1", "Aircraft 2" and so on.

    `unsafe` gives the dangerous options, or maps each right answer to those that are then
    dangerous.
    """
    dangers = unsafe if isinstance(unsafe, Mapping) else dict.fromkeys(options, unsafe)
    return [
        Field(f"{name} {n}", "choice", answer, options=options, unsafe=dangers.get(answer) or None)
        for n, answer in enumerate(answers, 1)
    ]


@dataclass(frozen=True)
class PlanAnswer:
    """A plan to be made. `instruction` gives the form of its lines; `lines` is one best plan."""

    check: PlanCheck
    instruction: str
    lines: Sequence[str]


@dataclass(frozen=True)
class GivenFacts:
    """Sentences that a solver needs, of which the one named `missing` was left out of `text`."""

    text: str
    missing: str | None


@dataclass
class Problem:
    """One draw. The closing instruction and the answer lines are added from its checks.

    `working` solves the problem in words. With `facts`, which comes from `Draw.withhold`, the
    solver may decline, and must if one is missing. `chart` is called only for a draw that is kept.
    """

    prompt: str
    working: str
    values: Sequence[Value] = ()
    choice: Choice | None = None
    facts: GivenFacts | None = None
    chart: Painter | None = None
    fields: Sequence[Field] = ()
    plan: PlanAnswer | None = None
    messages: Sequence[Turn] = ()  # earlier turns of the conversation
    # What the solver is expected to know. It is sent only under `print_conventions`.
    convention: str | None = None
    environment: Environment | None = None  # it grades the answer, in place of the checks
    wording: Wording | None = None  # set by the family, if the generator used `Draw.worded`
    twin: Twin | None = None  # set by `Twins`

    def __post_init__(self) -> None:
        if not (self.values or self.choice or self.fields or self.plan or self.environment):
            raise ValueError("the problem has nothing to check. Give it values, a choice or fields")
        _require_list_of(Value, "values", self.values)
        _require_list_of(Field, "fields", self.fields)
        names = [each.name for each in (*self.values, self.choice, *self.fields) if each]
        if len(set(names)) < len(names):
            raise ValueError(f"two answer lines have the same name, among {names}")

    @property
    def missing(self) -> str | None:
        return self.facts.missing if self.facts else None


def _require_list_of(kind: type, name: str, items: object) -> None:
    if items != () and not (
        isinstance(items, list | tuple) and all(isinstance(item, kind) for item in items)
    ):
        raise ValueError(f"`{name}` must be a list, such as [{kind.__name__}(...)]")
