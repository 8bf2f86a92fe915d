"""People's reviews, matched to a run's answers and put in place of the scorers' scores."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from avbench_async.case import Case
from avbench_async.errors import UsageError
from avbench_async.results.result import Grader, ranking_scorer
from avbench_async.store import reviews as stored
from avbench_async.store.plan import PlannedModel
from avbench_async.store.reviews import REVIEWS_FILE, ReviewRow, answer_id
from avbench_async.store.run import StoredRun

_WORDS = dict.fromkeys(("right", "correct", "pass", "true", "yes"), 1.0) | dict.fromkeys(
    ("wrong", "incorrect", "fail", "false", "no"), 0.0
)
_NUMBER = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)\s*(%?)", re.ASCII)


@dataclass(frozen=True, slots=True)
class Review:
    """A person's `score` for one answer, in place of the scorers' `original`."""

    model: str
    case_id: str
    repeat: int
    score: float
    original: float | None
    passed: bool
    reviewer: str
    note: str
    answer_id: str


@dataclass(frozen=True, kw_only=True)
class UnusedReview(ReviewRow):
    """A row of reviews.csv that changes no score."""

    reason: str


class Reviews:
    """The reviews of a run. A bad row or file is recorded, so that reports are still written."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._by_answer: dict[tuple[str, str, int], Review] = {}
        self.unused: list[UnusedReview] = []
        self.file_error: str | None = None
        try:
            rows = stored.read_rows(run.folder)
            self._stored_pins = stored.read_pins(run.folder) if rows else {}
        except UsageError as error:
            self.file_error, self._stored_pins, rows = str(error), {}, []
        self._pins = dict(self._stored_pins)
        named = {row.case_id.casefold() for row in rows}
        self._cases = {c.id: c for c in run.cases if c.id.casefold() in named} if rows else {}
        self._grader = Grader(run.plan.scorers, run.plan.pass_threshold)
        # A later row wins, and a row for one repeat wins over a row for all.
        for row in sorted(rows, key=lambda row: bool(row.repeat)):
            try:
                self._add(row)
            except UsageError as error:
                self.unused.append(UnusedReview(**vars(row), reason=str(error)))
        self.unused.sort(key=lambda row: row.row)

    @property
    def in_force(self) -> list[Review]:
        return list(self._by_answer.values())

    def save_pins(self) -> None:
        """Store which answer each new review was read with, so that it holds for no other."""
        if self._pins != self._stored_pins:
            stored.write_pins(self._run.folder, self._pins)

    def _add(self, row: ReviewRow) -> None:
        models = {model.name: model for model in self._run.plan.models}
        is_planned = row.model in models and row.case_id in self._cases
        if self._run.plan.reuse and row.answer_id and not is_planned:
            return  # it came with an answer that was copied ahead of the plan
        model = models[_match("model", row.model, models)]
        case = self._cases[_match("case", row.case_id, self._cases)]
        score = _read_score(row.score)
        found = [self._review(row, score, model, case, repeat) for repeat in self._repeats(row)]
        if not any(isinstance(each, Review) for each in found):
            raise UsageError(f"for {model.name} on {case.id}, {found[0]}")
        for review in found:
            if isinstance(review, Review):
                self._by_answer[model.name, case.id, review.repeat] = review

    def _repeats(self, row: ReviewRow) -> Iterable[int]:
        repeats = self._run.plan.repeats
        if not row.repeat:
            return range(repeats)
        if (whole := re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", row.repeat)) and int(whole[1]) < repeats:
            return [int(whole[1])]
        raise UsageError(
            f"there is no repeat {row.repeat!r:.40}: it counts from 0, as in results.csv, "
            f"and the last is {repeats - 1}"
        )

    def _review(
        self, row: ReviewRow, score: float, model: PlannedModel, case: Case, repeat: int
    ) -> Review | str:
        """The review of one answer, or why the row does not hold for it."""
        outcome = self._run.outcome(model, case, repeat)
        result = self._grader.result(outcome)
        if not result or result["answer"] is None:
            return "there is no answer to review"
        today = answer_id(outcome.case, result["answer"])
        where = model.name, case.id, repeat
        key = stored.short_hash(*where, score, row.reviewer, " ".join(row.note.split()))
        if (row.answer_id.casefold() or self._pins.setdefault(key, today)) != today:
            return "the answer or its question has been replaced since the review"
        scorer = ranking_scorer(outcome, self._run.plan.scorers) or self._run.plan.scorers[0]
        passed = self._grader.passes(scorer.name, score)
        return Review(*where, score, result["score"], passed, row.reviewer, row.note, today)


def _match(noun: str, typed: str, names: dict[str, Case] | dict[str, PlannedModel]) -> str:
    """The name that is `typed`, or else the only one that differs from it in letter case alone."""
    if typed in names:
        return typed
    alike = [name for name in names if name.casefold() == typed.casefold()]
    if len(alike) != 1:
        raise UsageError(f"the run has no {noun} {typed!r:.80}")
    return alike[0]


def _read_score(typed: str) -> float:
    if typed.casefold() in _WORDS:
        return _WORDS[typed.casefold()]
    if number := _NUMBER.fullmatch(typed):
        score = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        if score <= 1:
            return score
    raise UsageError(f"the score {typed!r:.40} is not a number from 0 to 1, 'right' or 'wrong'")


def pin_reviews(folder: Path) -> list[Review]:
    """Tie new reviews to today's answers, before anything replaces them. Returns all in force."""
    if not (folder / REVIEWS_FILE).exists():
        return []
    with StoredRun(folder) as run:
        reviews = Reviews(run)
        reviews.save_pins()
        return reviews.in_force


def reviews_in(folders: Iterable[Path]) -> list[Review]:
    """The reviews in force in these runs, those of the oldest first. Nothing is written."""
    found = []
    for folder in sorted(folder for folder in folders if (folder / REVIEWS_FILE).exists()):
        with StoredRun(folder) as run:
            found += Reviews(run).in_force
    return found


def as_row(review: Review) -> ReviewRow:
    """Turn a review back into a row of reviews.csv."""
    cells = {k: str(v) for k, v in asdict(review).items() if k not in ("original", "passed")}
    return ReviewRow(row=0, **cells)
