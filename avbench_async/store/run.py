"""A stored run, read as one outcome for each model, case and repeat of its plan."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from avbench_async.case import Case
from avbench_async.record import Record
from avbench_async.store.images import read_stored_image
from avbench_async.store.journal import Journal
from avbench_async.store.keys import AnswerKeys, ScoreKeys
from avbench_async.store.plan import Plan, PlannedModel, read_plan_and_cases

_UNSEEN = "the judge sees no image, and the case has no reference"


@dataclass(slots=True)
class Outcome:
    """What the journal holds for one planned request."""

    model: PlannedModel
    case: Case
    repeat: int
    record: Record | None  # None while it has not been asked
    # For an answer: by name, each journalled scorer that takes its case, and its record if any.
    scores: dict[str, Record | None]


class OutcomeReader:
    """Finds in `journal` the outcomes of the requests of `plan`."""

    def __init__(self, plan: Plan, journal: Journal) -> None:
        self._plan = plan
        self._journal = journal
        self._answer_keys = {model.name: AnswerKeys(model) for model in plan.models}
        self._score_keys = [(s, ScoreKeys(s)) for s in plan.scorers if s.method]

    def outcome(self, model: PlannedModel, case: Case, repeat: int) -> Outcome:
        case = case.at_repeat(repeat)
        if skip := model.skip_of(case):
            return Outcome(model, case, repeat, skip, {})
        key = self._answer_keys[model.name](case, repeat)
        record = self._journal.get(key)
        scores = {}
        if record and record["status"] == "answered":
            for scorer, keys in self._score_keys:
                if scorer.takes(case):
                    stored = self._journal.get(keys(case, key, record))
                    scores[scorer.name] = scorer.score_unasked(record["answer"]) or stored
                elif scorer.is_blind_to(case):  # The rating that a release stored still shows.
                    stored = self._journal.get(keys(case, key, record))
                    if stored and stored["status"] == "answered":
                        scores[scorer.name] = stored
            if case.image and not scores and self._plan.only_blind_judges(case):
                record = {**record, "status": "skipped", "cause": "unsupported", "error": _UNSEEN}
        return Outcome(model, case, repeat, record, scores)


class StoredRun(Journal):
    """A run folder, opened for reading. It needs no lock, so the run may be live."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plan, self.cases = read_plan_and_cases(folder)
        super().__init__(folder)
        self.outcome = OutcomeReader(self.plan, self).outcome

    def image(self, name: str) -> bytes | None:
        """Return the image of a case, or None if it is damaged or no model needed it drawn."""
        return read_stored_image(self.folder, name)

    def case_count(self, model: PlannedModel) -> int:
        """How many of the first cases `model` is asked."""
        return len(self.cases) if model.case_count is None else model.case_count

    def outcomes(self) -> Iterator[Outcome]:
        """Every outcome, one at a time: by model, then case, then repeat."""
        for model in self.plan.models:
            for case in islice(self.cases, self.case_count(model)):
                for repeat in range(self.plan.repeats):
                    yield self.outcome(model, case, repeat)
