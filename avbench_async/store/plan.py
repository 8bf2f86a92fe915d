"""plan.jsonl: what a run asks and how it is scored. One line of `Plan`, then a case a line.

Both parts share a file so that one atomic replacement updates them together.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zlib import crc32

import orjson
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

from avbench_async.case import CASE, Case
from avbench_async.config import Families, Filters, Generation, Settle
from avbench_async.config.texts import Example
from avbench_async.errors import UsageError
from avbench_async.record import ModelInfo, Record
from avbench_async.store.cases import CaseList, case_line
from avbench_async.store.files import own_file, replacing
from avbench_async.store.images import read_chart_names, with_chart

FORMAT = 3  # earlier formats have fewer keys, and are read as they are
PLAN_FILE = "plan.jsonl"
MAX_PLANNED_REQUESTS = 10_000_000


class PlannedModel(BaseModel, frozen=True):
    """A model under its label, with everything but the case that shapes its answers."""

    name: str
    model: str
    provider: str
    endpoints: list[str]
    generation: Generation = Generation()
    system: str | None = None
    prompt: str = "{content}"
    examples: list[Example] = []
    varied: dict[str, Any] = {}  # its value of each key of `[vary]`
    varied_from: str | None = None  # the label of the model of which it is a set-up
    tools: list[dict[str, Any]] = []  # name, description and parameters, as the model sees them
    # Anything else that changes its answers, such as the code of an agent's tools.
    scaffold: str | None = None
    vision: bool | None = None  # the user's setting, which overrides what the server says
    facts: ModelInfo = ModelInfo()
    # Set if the server holds other weights now than those that gave the stored answers.
    digest_now: str | None = None
    case_count: NonNegativeInt | None = (
        None  # in a settling run, it is asked only this many first cases
    )

    @property
    def is_served(self) -> bool:
        """Whether it is a model, and not a function or a file of answers."""
        return self.provider not in ("function", "answers")

    def question(self, case: Case) -> str:
        """The user message that this model gets for `case`."""
        return self.prompt.replace("{content}", case.question)

    def cannot_take(self, case: Case) -> str | None:
        """Why `case` is skipped without being asked, if it is."""
        if case.image and (self.facts.vision if self.vision is None else self.vision) is False:
            return "the model takes no images"
        if (self.tools or case.episode) and self.facts.tools is False:
            return "the model takes no tools"
        return None

    def skip_of(self, case: Case) -> Record | None:
        """Return the outcome of a case that this model is not asked, or None if it is asked."""
        if not (case.image or case.episode or self.tools) or not (why := self.cannot_take(case)):
            return None
        return {"status": "skipped", "cause": "unsupported", "error": why}


class PlannedScorer(BaseModel, frozen=True):
    """A scorer. With no `method` it is a rule that the reports apply to the stored answers.

    With one, its scores are in the journal, and hold while `method` and `judge` stay the same.
    """

    name: str
    method: str | None = None
    judge: PlannedModel | None = None
    pass_mark: float | None = None  # in place of the run's `pass_threshold`
    sample: float = 1.0  # the share that it scores of the cases that have checks
    sees_rubric: bool = False
    sees_columns: bool = False  # whether it can read all of a case's row

    def takes(self, case: Case) -> bool:
        """Whether a scorer with a `method` is asked about `case`."""
        if (self.judge and case.episode) or self.is_blind_to(case):
            return False
        return self.sample >= 1 or not case.checks or crc32(case.id.encode()) < self.sample * 2**32

    def is_blind_to(self, case: Case) -> bool:
        """Whether it is a judge, which sees no image, and the case has an image and no key."""
        has_key = case.reference or (self.sees_rubric and case.rubric)
        return bool(case.image and self.judge and not has_key)

    def score_unasked(self, answer: str) -> Record | None:
        """Give the score that needs no request: a judge is not asked about an empty answer."""
        if self.judge and not answer.strip():
            return {"status": "answered", "score": 0.0, "reason": "The answer is empty."}
        return None


# The cases whose field of this name has this value. None is all cases.
Scope = tuple[str, str] | None


class Limit(BaseModel, frozen=True):
    """One limit of a `[[require]]` table: the least pass rate, or the most unsafe answers."""

    category: str | None = None
    family: str | None = None
    measure: Literal["pass_rate", "unsafe"]
    limit: float

    @property
    def scope(self) -> Scope:
        if self.family:
            return "family", self.family
        return ("category", self.category) if self.category else None

    def covers(self, case: Case) -> bool:
        return not self.scope or getattr(case, self.scope[0]) == self.scope[1]


class Plan(BaseModel, frozen=True):
    """A run, without its cases. It holds no address and no key."""

    format: int = FORMAT
    name: str
    models: Annotated[list[PlannedModel], Field(min_length=1)]
    scorers: Annotated[list[PlannedScorer], Field(min_length=1)]
    repeats: PositiveInt = 1
    pass_threshold: float = 1.0
    measure: Literal["score", "pass_rate"] | None = None  # which ranks, if the user chose
    filters: Filters = Filters()
    sources: list[str] = []  # the suites and case files, as the user named them
    families: Families | None = None
    settle: Settle | None = None
    # In a settling run: the number of cases at the end of each finished round.
    round_ends: list[PositiveInt] = []
    has_more_cases: bool = False  # whether the run has cases that are not drawn yet
    # In a settling run that has both: how many variants and fixed cases a plain run would ask.
    mix: tuple[int, int] | None = None
    topic_mixes: dict[str, tuple[int, int]] = {}  # likewise, for each topic that has both
    baseline: str | None = None
    topics: list[str] = []  # those in which each model is compared with the baseline
    limits: list[Limit] = []
    narrowed_from: int | None = None  # its cases before it was resumed with a narrower filter
    reuse: bool = False  # whether answers are copied from earlier runs
    deadline: float | None = None  # the Unix time by which the latest session ends
    versions: dict[str, str] = {}

    @model_validator(mode="after")
    def _has_models_to_compare(self) -> Self:
        names = [model.name for model in self.models]
        compares = self.baseline or self.topics or self.goal == "enough"
        if compares and (len(names) < 2 or self.baseline not in (*names, None)):
            raise ValueError("its question needs other models")
        return self

    @property
    def goal(self) -> str:
        """The goal of a settling run, or the question that a plain run answers."""
        return self.settle.goal if self.settle else "require" if self.limits else "best"

    @property
    def ranks_by(self) -> Literal["score", "pass_rate"]:
        return self.measure or "score"

    @property
    def has_question(self) -> bool:
        """Whether the verdict needs claims besides those about pairs of models."""
        return bool(self.baseline or self.limits or self.goal == "enough")

    @property
    def asks_required_only(self) -> bool:
        """Whether the run leaves out the cases that no requirement covers."""
        is_scoped = all(limit.scope for limit in self.limits)
        return bool(self.settle and self.goal == "require" and is_scoped and not self.baseline)

    def mix_in(self, scope: Scope) -> tuple[int, int] | None:
        if not scope:
            return self.mix
        return self.topic_mixes.get(scope[1]) if scope[0] == "category" else None

    def only_blind_judges(self, case: Case) -> bool:
        """Whether no scorer can score `case`, because each that could cannot see its image."""
        able = [scorer for scorer in self.scorers if scorer.method or case.checks]
        return bool(able) and all(scorer.is_blind_to(case) for scorer in able)


def refuse_oversize(planned: int, origin: str) -> None:
    """Raise `UsageError` if a run has more requests than the limit."""
    if planned > MAX_PLANNED_REQUESTS:
        raise UsageError(
            f"{origin}: cases times models times repeats is {planned:,} requests, and the limit is "
            f"{MAX_PLANNED_REQUESTS:,}. Lower `repeats`, or split the run."
        )


def write_plan(folder: Path, plan: Plan, cases: Iterable[Case | bytes]) -> None:
    """Replace the plan of a run. A case may be given as its line of the file."""
    with replacing(folder / PLAN_FILE) as file:
        file.write(plan.model_dump_json().encode() + b"\n")
        file.writelines(case if isinstance(case, bytes) else case_line(case) for case in cases)


def read_plan(folder: Path) -> Plan:
    """The plan of the run in `folder`, without its cases."""
    path = _plan_path(folder)
    with path.open("rb") as file:
        return _parse_head(path, file.readline())


def read_plan_and_cases(folder: Path) -> tuple[Plan, CaseList]:
    path = _plan_path(folder)
    with path.open("rb") as file:
        plan = _parse_head(path, file.readline())
        charts, cases = read_chart_names(folder), CaseList()
        try:
            for line in file:
                case = CASE.validator.validate_json(line)
                drawn = with_chart(case, charts) if case.image else case
                cases.append(drawn, line if drawn is case else None)
        except ValidationError:
            raise _damaged(path) from None
    if max(plan.round_ends + [model.case_count or 0 for model in plan.models]) > len(cases):
        raise _damaged(path)
    # A settling run stops at the limit, with at most its last batch beyond it.
    asked = sum(
        len(cases) if model.case_count is None else model.case_count // 2 for model in plan.models
    )
    refuse_oversize(asked * plan.repeats, str(path))
    return plan, cases


def case_lines(folder: Path) -> Iterator[bytes]:
    """Yield the line of each case of a run, unread."""
    with _plan_path(folder).open("rb") as file:
        yield from islice(file, 1, None)


def _plan_path(folder: Path) -> Path:
    if not own_file(folder, PLAN_FILE).exists():
        raise UsageError(f"{folder} is not a run folder: it has no {PLAN_FILE}.")
    return folder / PLAN_FILE


def _parse_head(path: Path, line: bytes) -> Plan:
    try:
        head = orjson.loads(line)
        if head["format"] > FORMAT:
            raise UsageError(
                f"{path} has format {head['format']}, and this version reads up to {FORMAT}. "
                "Upgrade avbench_async."
            )
        return Plan.model_validate(head)
    except UsageError:
        raise
    except (ValueError, LookupError, TypeError):
        raise _damaged(path) from None


def _damaged(path: Path) -> UsageError:
    return UsageError(
        f"{path} is damaged. Delete it and write it again, keeping the answers, with: "
        f"avbench run bench.toml --resume {path.parent}"
    )
