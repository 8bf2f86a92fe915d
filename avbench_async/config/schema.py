"""The tables of bench.toml."""

import os
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from avbench_async.config.base import (
    Count,
    Name,
    Names,
    Seed,
    Settings,
    Share,
    listed,
    lower,
)
from avbench_async.config.models import Endpoint, Generation, Model
from avbench_async.config.texts import Examples, Text, Wrapper

BUILT_IN_SCORERS = ("final", "checklist", "judge", "deepeval")


def _folder(path: str) -> str:
    if "\0" in path or os.path.expanduser(path).startswith("~"):  # noqa: PTH111 (Path's raises)
        raise ValueError("should be the path of a folder")
    return path


def _file_name(name: str) -> str:
    if not name:  # `Name` would also refuse a file name that is not UTF-8
        raise ValueError("should name a suite or a file")
    return name


def _scorer_name(name: str) -> str:
    if name.strip().lower() in BUILT_IN_SCORERS:
        return name.strip().lower()
    if not re.fullmatch(r".+\.py:\w+", name):
        known = ", ".join(map(repr, BUILT_IN_SCORERS))
        raise ValueError(f"should be {known} or a function such as 'my_scorers.py:is_short'")
    return name


def _as_table(source: object) -> object:
    return {"file": source} if isinstance(source, str) else source


def _as_list(sources: object) -> object:
    return [sources] if isinstance(sources, str | dict) else sources


def _rate(share: float) -> float:
    if share in (0, 1):
        raise ValueError("no sample can show a rate of exactly 0 or 1, so use 0.001 or 0.999")
    if not 0 < share < 1:
        raise ValueError("should be a share between 0 and 1, such as 0.95")
    return share


Goal = Literal["best", "ranking", "enough", "require"]
Preference = Literal["score", "memory", "time", "listed"]
Rate = Annotated[float, AfterValidator(_rate)]
ScorerName = Annotated[str, AfterValidator(_scorer_name)]
Columns = Annotated[list[Name], BeforeValidator(listed)]
Column = Annotated[Columns, Field(max_length=1)]


class CaseSource(Settings, frozen=True):
    """An entry of `cases`: a suite or a file, with the column mapping if it has one.

    Each key from `content` on names the columns that hold that field. `[]` means none.
    """

    file: Annotated[str, AfterValidator(_file_name)]
    rows: Name | None = None  # the path to the questions inside nested data
    header: Names | None = None  # the column names of a table that has none
    first_index: Annotated[int, Field(ge=0, le=1)] | None = None
    reference_is: Literal["letter", "text"] | None = None
    shuffle: bool | None = None  # unset, options are shuffled if the keys favour one letter
    skip_missing_images: bool | None = None
    content: Names | None = None
    context: Columns | None = None
    choices: Columns | None = None
    messages: Column | None = None
    system: Column | None = None
    reference: Column | None = None
    tolerance: Column | None = None
    unit: Column | None = None
    checks: Column | None = None
    id: Column | None = None
    category: Column | None = None
    image: Column | None = None
    rubric: Column | None = None
    family: Column | None = None
    difficulty: Column | None = None

    @classmethod
    def of(cls, source: "str | CaseSource") -> "CaseSource":
        return cls(file=source) if isinstance(source, str) else source


class Families(Settings, frozen=True):
    """How the generated suites are drawn."""

    variants: Annotated[int, Field(ge=1, le=1000)] = 4
    seed: Seed = 1
    document_tokens: Annotated[int, Field(ge=1000, le=200_000)] = 4000
    print_conventions: bool = False


class Settle(Settings, frozen=True):
    """Ask in rounds until the result is known."""

    margin: Annotated[float, Field(gt=0, lt=1)] = 0.03
    goal: Annotated[Goal, BeforeValidator(lower)] = "best"
    prefer: Annotated[Preference, BeforeValidator(lower)] = "score"  # among the models that will do


class Requirement(Settings, frozen=True):
    """What a model must meet to be recommended: in a topic, in a family, or in all cases."""

    category: Name | None = None
    family: Name | None = None
    pass_rate: Rate | None = None  # at least
    unsafe: Rate | None = None  # at most

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.pass_rate is None and self.unsafe is None:
            raise ValueError("give it a `pass_rate` or an `unsafe` limit")
        if self.category and self.family:
            raise ValueError("give it a `category` or a `family`, and not both")
        return self


class Retry(Settings, frozen=True):
    """How long to keep trying."""

    attempts: Count = 5
    outage: Annotated[float, Field(ge=0)] = 1800.0


class Judge(Settings, frozen=True):
    """The model that rates answers, for the scorers `judge` and `deepeval`."""

    model: Name
    endpoint: Names
    criteria: Name = "Correct and concise."
    sample: Share = 1.0  # the share that it rates of the cases that the rules can grade
    rubric: bool = False  # whether it sees each case's rubric
    generation: Generation = Generation()


class DeepEval(Settings, frozen=True):
    """Which of DeepEval's metrics the scorer `deepeval` averages."""

    metrics: Names = ["GEval"]


class Python(Settings, frozen=True):
    """The Python tool."""

    sandbox: Literal["monty", "bubblewrap"] = "monty"
    rounds: Annotated[int, Field(ge=1, le=100)] = 6


class Cluster(Settings, frozen=True):
    """A Dask cluster whose workers reach the model servers."""

    scheduler: Name


class Config(Settings, frozen=True):
    """A whole bench.toml."""

    name: Name = "bench"
    cases: Annotated[
        list[Annotated[CaseSource, BeforeValidator(_as_table)]],
        BeforeValidator(_as_list),
        Field(min_length=1),
    ] = Field(default_factory=lambda: [CaseSource(file="core")])
    scorers: Annotated[list[ScorerName], BeforeValidator(listed), Field(min_length=1)] = [
        "final",
        "checklist",
    ]
    repeats: Count = 1
    rotate_choices: bool = False
    answer_line: bool = True  # whether a table's questions end by asking for an `Answer:` line
    measure: Annotated[Literal["score", "pass_rate"], BeforeValidator(lower)] | None = None
    pass_threshold: Share = 1.0
    pass_thresholds: dict[str, Share] = {}  # by scorer, in place of `pass_threshold`
    prompt: Wrapper = "{content}"
    system: Text | None = None
    examples: Examples = []
    results: Annotated[Name, AfterValidator(_folder)] = "results"
    generation: Generation = Generation()
    families: Families = Families()
    baseline: Name | None = None  # the label of the model that the others are compared with
    require: Annotated[list[Requirement], BeforeValidator(_as_list), Field(max_length=100)] = []
    settle: Settle | None = None
    retry: Retry = Retry()
    vary: dict[str, list[JsonValue]] = {}  # `validate` puts the set-ups that it makes in `models`
    endpoints: dict[str, Endpoint] = {}
    models: Annotated[list[Model], Field(min_length=1)]
    judge: Judge | None = None
    deepeval: DeepEval = DeepEval()
    python: Python = Python()
    cluster: Cluster | None = None


class Filters(Settings, frozen=True):
    """AvBench's ways to run part of a suite."""

    modes: list[str] = []
    categories: list[str] = []
    limit: Count | None = None
    seed: int | None = None
