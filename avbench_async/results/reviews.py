"""People's reviews, matched to a run's answers and put in place of the scorers' scores."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from avbench_async.case import Case
from avbench_async.errors import UsageError
from avbench_async.results.result import Grader, ranking_scorer
from avbench_async.store.plan import PlannedModel
from avbench_async.store.review_table import ReviewRow
from avbench_async.store.reviews import (
    answer_id,
    read_reviews,
    review_files,
    save_reviews,
    short_hash,
    text_id,
)
from avbench_async.store.run import StoredRun

WITHDRAWN = "withdrawn"  # as a score, it takes back the earlier reviews of an answer
_WORDS = dict.fromkeys(("right", "correct", "pass", "true", "yes"), 1.0) | dict.fromkeys(
    ("wrong", "incorrect", "fail", "false", "no"), 0.0
)
_NUMBER = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)\s*(%?)", re.ASCII)
_Named = TypeVar("_Named")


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

    def __init__(self, run: StoredRun, case_ids: Sequence[str] | None = None) -> None:
        """Giving the ids of the run's cases, in order, saves a pass over the cases."""
        self._run, self._stored = run, read_reviews(run.folder)
        self._by_answer: dict[tuple[str, str, int], Review] = {}
        self.unused: list[UnusedReview] = []
        self.file_error = " ".join(self._stored.errors) or None
        # The `marked_at` of each row that the folder has taken in, even if it was deleted since.
        self.known_marks = sorted(set(self._stored.pins.seen.values()) - {""})
        self._pins = dict(self._stored.pins.pins)
        rows = self._stored.rows + self._stored.waiting
        named = {row.case_id.casefold() for row in rows}
        ids = (case_ids or (case.id for case in run.cases)) if rows else ()
        self._places = {each: at for at, each in enumerate(ids) if each.casefold() in named}
        self._models = {model.name: model for model in run.plan.models}
        self._grader = Grader(run.plan.scorers, run.plan.pass_threshold)
        last = {row.subject: row for row in rows}
        # A later row wins, and a row for one repeat wins over a row for all.
        for row in sorted(rows, key=lambda row: bool(row.repeat)):
            try:
                self._add(row)
            except UsageError as error:
                if not row.answer_id or (last[row.subject] is row and not self._is_dormant(row)):
                    self.unused.append(UnusedReview(**vars(row), reason=str(error)))
        self.unused.sort(key=lambda row: row.row)

    @property
    def in_force(self) -> list[Review]:
        return list(self._by_answer.values())

    def save(self) -> None:
        """Copy new rows to reviews.csv, and store which answer each row was first read with."""
        if not self._stored.is_saved or self._pins != self._stored.pins.pins:
            save_reviews(self._run.folder, self._pins)

    def _is_dormant(self, row: ReviewRow) -> bool:
        """Whether a row is withdrawn, or came with a reused answer that is outside the plan."""
        is_planned = row.model in self._models and row.case_id in self._places
        return row.score == WITHDRAWN or (self._run.plan.reuse and not is_planned)

    def _add(self, row: ReviewRow) -> None:
        if row.fault:
            raise UsageError(row.fault)
        model = _match("model", row.model, self._models)
        case = self._run.cases[_match("case", row.case_id, self._places)]
        score = None if row.score.casefold() == WITHDRAWN else _read_score(row.score)
        found = [self._review(row, score, model, case, repeat) for repeat in self._repeats(row)]
        if all(found):
            raise UsageError(f"for {model.name} on {case.id}, {found[0]}")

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
        self, row: ReviewRow, score: float | None, model: PlannedModel, case: Case, repeat: int
    ) -> str | None:
        """Apply a row to one answer. If the row does not hold for that answer, say why."""
        outcome = self._run.outcome(model, case, repeat)
        result = self._grader.result(outcome)
        if not result or result["answer"] is None:
            return "there is no answer to review"
        today, where = answer_id(outcome.case, result), (model.name, case.id, repeat)
        key = short_hash(*where, score, row.reviewer, " ".join(row.note.split()))
        named = row.answer_id.casefold() or self._pins.setdefault(key, today)
        if named != today and named == text_id(outcome.case, result["answer"]):
            named = self._pins.setdefault(short_hash(*where, named), today)
        if named != today:
            return "the answer or its question has been replaced since the review"
        if score is None:
            self._by_answer.pop(where, None)
            return None
        scorer = ranking_scorer(outcome, self._run.plan.scorers) or self._run.plan.scorers[0]
        grade = score, result["score"], self._grader.passes(scorer.name, score)
        self._by_answer[where] = Review(*where, *grade, row.reviewer, row.note, today)
        return None


def _match(noun: str, typed: str, named: Mapping[str, _Named]) -> _Named:
    """Find what is named `typed`, or else the only one whose name differs in letter case alone."""
    if typed in named:
        return named[typed]
    alike = [name for name in named if name.casefold() == typed.casefold()]
    if len(alike) != 1:
        raise UsageError(f"the run has no {noun} {typed!r:.80}")
    return named[alike[0]]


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
    if not review_files(folder):
        return []
    with StoredRun(folder) as run:
        reviews = Reviews(run)
        reviews.save()
        return reviews.in_force


def reviews_in(folders: Iterable[Path]) -> list[Review]:
    """The reviews in force in these runs, those of the oldest first. Nothing is written."""
    found = []
    for folder in sorted(filter(review_files, folders)):
        with StoredRun(folder) as run:
            found += Reviews(run).in_force
    return found


def as_row(review: Review) -> ReviewRow:
    """Turn a review back into a row of reviews.csv."""
    cells = {k: str(v) for k, v in asdict(review).items() if k not in ("original", "passed")}
    return ReviewRow(row=0, **cells)
