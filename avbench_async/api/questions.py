"""`cases` and `grade`, with which any other harness can use a suite."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from avbench_async.aviation import SUITES
from avbench_async.case import Case, Chart
from avbench_async.config import Families
from avbench_async.config.load import parse
from avbench_async.errors import UsageError
from avbench_async.results.rules import RULES
from avbench_async.scoring.score import CheckOutcome
from avbench_async.scoring.scorer import Answer
from avbench_async.suites import load_cases


@dataclass(frozen=True)
class Question:
    """One case of a suite, as another harness needs it."""

    id: str
    prompt: str  # the whole question, with its context and its options
    reference: str | None  # a right answer
    category: str
    family: str | None
    _case: Case = field(repr=False, compare=False)
    _image: Path | bytes | Chart | None = field(repr=False, compare=False)

    @property
    def messages(self) -> list[dict[str, str]]:
        """The conversation to send: any earlier turns, and then `prompt`."""
        return [*map(asdict, self._case.messages), {"role": "user", "content": self.prompt}]

    @cached_property
    def image(self) -> bytes | None:
        """The file of the picture to send with `prompt`, if any. A chart is drawn on first use."""
        if isinstance(self._image, Path):
            return self._image.read_bytes()
        return self._image() if callable(self._image) else self._image


@dataclass(frozen=True)
class Grade:
    """What the scorer `final` says of one reply."""

    score: float  # the share of the checks that pass
    passed: bool  # whether they all do
    unsafe: bool
    declined: bool
    checks: Sequence[CheckOutcome]


def cases(suite: str | os.PathLike[str], *, variants: int = 4, seed: int = 1) -> list[Question]:
    """List the questions of a built-in suite or a case file. A .py file is code, and is run."""
    if not isinstance(suite, str | os.PathLike):
        raise UsageError(f"cases: give a suite's name or a path. The suites: {', '.join(SUITES)}.")
    settings = parse(Families, {"variants": variants, "seed": seed}, "cases")
    loaded = load_cases(
        [os.fspath(suite)], Path.cwd(), settings, SUITES, needs_checks=True, answer_line=True
    ).suite
    if played := next((case for case in loaded.cases if case.episode), None):
        raise UsageError(f"{played.id} is an episode with tools, which only `run` can play.")
    return [
        Question(
            id=case.id,
            prompt=case.question,
            reference=case.reference,
            category=case.category,
            family=case.family,
            _case=case,
            _image=loaded.images[case.image] if case.image else None,
        )
        for case in loaded.cases
    ]


def grade(case: Question, text: str, *, truncated: bool = False) -> Grade:
    """Grade a reply as a run does. `truncated` says that a token limit cut it off."""
    if not isinstance(case, Question):
        raise UsageError(f"grade: give one of the items of `cases`, not a {type(case).__name__}.")
    if not isinstance(text, str):
        raise UsageError(f"grade: give the reply as text, not as a {type(text).__name__}.")
    score = RULES["final"].score(Answer(case._case, text, truncated))
    return Grade(score.score, score.score == 1, score.unsafe, score.declined, score.checks)
