"""Scores while a run goes on, graded from its journal as the reports will grade them."""

from collections import Counter
from collections.abc import Iterable

from avbench_async.case import Case
from avbench_async.engine.session import Session
from avbench_async.results.result import Grader, status_of
from avbench_async.results.reviews import Review
from avbench_async.store.journal import Journal
from avbench_async.store.reviews import answer_id
from avbench_async.store.run import Outcome, OutcomeReader


class Scoreboard:
    """Each model's running mean. Make a new one when a model's weights change."""

    def __init__(self, session: Session, journal: Journal, reviews: Iterable[Review]) -> None:
        self._plan = plan = session.plan()
        self._models = {answers.name: answers for answers in session.answers}
        self._images = session.images
        self._reader = OutcomeReader(plan, journal)
        self._grader = Grader(plan.scorers, plan.pass_threshold)
        self._reviews = {(each.model, each.case_id, each.repeat): each for each in reviews}
        self._totals = dict.fromkeys(self._models, 0.0)
        self._counts: Counter[str] = Counter()

    def outcomes(self, model: str, case: Case) -> list[Outcome]:
        asked, case = self._models[model].model, self._images.named(case)
        return [self._reader.outcome(asked, case, n) for n in range(self._plan.repeats)]

    def is_finished(self, outcome: Outcome) -> bool:
        """Whether nothing is left to ask for it."""
        if outcome.record and outcome.record["status"] == "skipped":
            return self._models[outcome.model.name].keeps_skip(outcome.record, outcome.case)
        return status_of(outcome, self._plan.scorers) == "answered"

    def add(self, outcomes: list[Outcome]) -> float | None:
        """Count one model's outcomes of one case. Returns their mean score, if they have one."""
        scores = [score for score in map(self._score, outcomes) if score is not None]
        name = outcomes[0].model.name
        self._totals[name] += sum(scores)
        self._counts[name] += len(scores)
        return sum(scores) / len(scores) if scores else None

    def score(self, model: str) -> float | None:
        return self._totals[model] / self._counts[model] if self._counts[model] else None

    def _score(self, outcome: Outcome) -> float | None:
        if not (result := self._grader.result(outcome)) or result["answer"] is None:
            return None
        review = self._reviews.get((result["model"], result["case_id"], result["repeat"]))
        if review and review.answer_id == answer_id(outcome.case, result["answer"]):
            return review.score
        return result["score"]
