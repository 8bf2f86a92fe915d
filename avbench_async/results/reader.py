"""The one reader of graded results, for stored runs and for live journals."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from avbench_async.case import Case
from avbench_async.results.result import Grader, Result
from avbench_async.results.reviews import Review, Reviews
from avbench_async.store.journal import Journal
from avbench_async.store.keys import stands
from avbench_async.store.plan import Plan, PlannedModel
from avbench_async.store.reviews import answer_id
from avbench_async.store.run import Outcome, OutcomeReader, StoredRun


class ResultReader:
    """Grades the answers in a journal, and puts people's reviews in place of their scores.

    A review counts only for the very answer that it names. Make a new reader when the plan
    changes, since a model's weights and settings are part of its answers' keys.
    """

    def __init__(self, plan: Plan, journal: Journal, reviews: Iterable[Review]) -> None:
        self._stored = OutcomeReader(plan, journal).outcome
        self._keeps_all = plan.format <= 2  # such a run is reported as it was
        self._grader = Grader(plan.scorers, plan.pass_threshold)
        self._reviews = {(r.model, r.case_id, r.repeat, r.answer_id): r for r in reviews}
        self._reviewed_cases = {case_id for _, case_id, _, _ in self._reviews}

    def outcome(self, model: PlannedModel, case: Case, repeat: int) -> Outcome:
        """Look one request up. An answer that is due to be asked again counts as not asked."""
        outcome = self._stored(model, case, repeat)
        record = outcome.record
        if record and "answer" in record and not (self._keeps_all or stands(record, model)):
            outcome.record, outcome.scores = None, {}
        return outcome

    def result(self, model: PlannedModel, case: Case, repeat: int) -> Result | None:
        """Read and grade one request. Returns None if it has not been made yet."""
        return self.grade(self.outcome(model, case, repeat))

    def grade(self, outcome: Outcome) -> Result | None:
        """Grade an outcome that is already in hand. Returns None if it has no record."""
        result = self._grader.result(outcome)
        if result and result["case_id"] in self._reviewed_cases and result["answer"] is not None:
            answer = answer_id(outcome.case, result)
            key = result["model"], result["case_id"], result["repeat"], answer
            if review := self._reviews.get(key):
                result["review"] = asdict(review)
                result["status"] = "answered"
                result["score"], result["passed"] = review.score, review.passed
                result["unsafe"] = result["unsafe"] and not review.passed
        return result


def read_results(folder: Path) -> Iterator[Result]:
    """Yield the rows of results.json, as the journal and the reviews stand now."""
    with StoredRun(folder) as run:
        reader = ResultReader(run.plan, run, Reviews(run).in_force)
        for place, case in enumerate(run.cases):
            for model in run.plan.models:
                for repeat in range(run.plan.repeats if place < run.case_count(model) else 0):
                    if result := reader.result(model, case, repeat):
                        yield result
