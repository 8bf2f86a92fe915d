"""A question and what a right answer holds.

These are slotted dataclasses because a suite may hold hundreds of thousands of them. Reading
them through `CASE` validates them; building them directly does not.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, TypeAdapter, with_config

Mode = Literal["text", "image", "qa"]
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


@_strict
@dataclass(frozen=True, slots=True)
class ChoiceCheck:
    """One of `options` must be chosen: `answer`."""

    options: tuple[str, ...]
    answer: str


@_strict
@dataclass(frozen=True, slots=True)
class Checks:
    """Every expectation of a case. A term given as a tuple is a list of alternatives."""

    numbers: tuple[NumberCheck, ...] = ()
    terms: tuple[str | tuple[str, ...], ...] = ()
    choice: ChoiceCheck | None = None

    def __bool__(self) -> bool:
        return bool(self.numbers or self.terms or self.choice)


@_strict
@dataclass(frozen=True, slots=True)
class Case:
    """One question. In a `Suite`, `image` is a key of `Suite.images`."""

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


@dataclass(frozen=True, slots=True)
class Suite:
    """Cases and their images, each a file or its bytes, under the name from `image_name`."""

    cases: list[Case]
    images: Mapping[str, Path | bytes] = field(default_factory=dict)


CASE = TypeAdapter(Case)


def image_name(content: bytes, extension: str) -> str:
    """Name an image by its content, so that a changed picture is a changed question."""
    return f"{sha256(content).hexdigest()[:32]}.{extension}"
