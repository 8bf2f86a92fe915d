"""Running totals over a stream of results, which keep a few numbers for each and no text."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count, islice

from avbench_async.analysis.copies import ReplyHashes
from avbench_async.analysis.episodes import EpisodeTally
from avbench_async.analysis.incidents import LONGEST_EXAMPLE, IncidentKind, IncidentTally
from avbench_async.analysis.index import CaseIndex
from avbench_async.analysis.letters import LetterTally
from avbench_async.analysis.scores import CaseScores, Grades, cost_of, marks_of
from avbench_async.analysis.speed import SpeedTally, Tokens
from avbench_async.case import Case
from avbench_async.record import Record
from avbench_async.results.reader import ResultReader
from avbench_async.results.result import (
    NOT_ASKED,
    Grader,
    Result,
    describe_check,
    scorers_disagree,
)
from avbench_async.results.reviews import Reviews
from avbench_async.store.plan import PlannedModel
from avbench_async.store.run import Outcome, StoredRun

# Bits that say what happened to a case, under any model. DISPUTED is between the two rules.
PASSED, FAILED, TROUBLED, DISPUTED, JUDGE_DISPUTED, UNSAFE, REVIEWED, CUT_OR_EMPTY = (
    1 << bit for bit in range(8)
)
_NEVER_PASSED = bytes(mark & (PASSED | FAILED) == FAILED for mark in range(256))

_MOST_DISAGREEMENTS = 20
_BATCH = 64


@dataclass(frozen=True, slots=True)
class Disagreement:
    """An answer that `final` and `checklist` score differently."""

    model: str
    case_id: str
    repeat: int
    final: float
    checklist: float
    reason: str  # one check, as the first of the two scorers saw it


class RunTally:
    """A tally for each model, and a byte of marks for each case."""

    def __init__(self, run: StoredRun) -> None:
        scorers = run.plan.scorers
        self.marks = bytearray(len(run.cases))
        self.index = CaseIndex(run.cases, run.plan)
        self.repeats = run.plan.repeats
        self.prefer = run.plan.settle.prefer if run.plan.settle else "score"
        self.scorers = [scorer.name for scorer in scorers]
        # Judges are measured against `final`, or against the other rule if it is the only one.
        rules = [scorer.name for scorer in scorers if not scorer.method]
        self.rule = "final" if "final" in rules else next(iter(rules), "")
        # By judge, the number of answers with each (the judge passed it, the rule passed it).
        self.judged: dict[str, Counter[tuple[bool, bool]]] = {
            scorer.name: Counter() for scorer in scorers if scorer.judge and self.rule
        }
        self._passes = Grader(scorers, run.plan.pass_threshold).passes
        self.models = [ModelTally(model, run.case_count(model), self) for model in run.plan.models]

    def add_all(
        self, run: StoredRun, reviews: Reviews
    ) -> Iterator[list[tuple[int, Result | None]]]:
        """Grade and count every planned result. Yields them in batches, with their cases' places.

        Each step takes a batch in turn, which is a quarter quicker than one result at a time.
        """
        reader = ResultReader(run.plan, run, reviews.in_force)
        slots = (
            (place, case, own, repeat)
            for place, case in enumerate(run.cases)
            for own in self.models
            if place < own.cases
            for repeat in range(run.plan.repeats)
        )
        while batch := list(islice(slots, _BATCH)):
            outcomes = [reader.outcome(own.model, case, repeat) for _, case, own, repeat in batch]
            graded = list(map(reader.grade, outcomes))
            for (place, _, own, _), outcome, result in zip(batch, outcomes, graded, strict=True):
                own.add(place, outcome, result)
            yield [(slot[0], result) for slot, result in zip(batch, graded, strict=True)]

    def regrade(self, place: int, case: Case, results: list[list[Result | None]]) -> None:
        """Replace the scores of one case with those of `results`: each model's, by repeat.

        The ranking and the verdict follow. Counts of mistakes and incidents stay as they were.
        """
        self.marks[place] &= ~(PASSED | FAILED)
        for own, repeats in zip(self.models, results, strict=True):
            own.reviews = [review for review in own.reviews if review[0] != place]
            for scores in own.grades.measures if repeats else ():
                scores.clear(place)
            for result in repeats:
                if not result:
                    own.grades.add_unasked(place, case)
                    continue
                own.grades.add(place, marks_of(case, result))
                if (score := result["score"]) is not None:
                    self.marks[place] |= PASSED if result["passed"] else FAILED
                    if "review" in result:
                        own.reviews.append((place, result["review"]["original"], score))

    def add_judged(self, place: int, result: Result) -> None:
        for judge, by_judge, by_rule in self._judged_passes(result):
            self.judged[judge][by_judge, by_rule] += 1
            if by_judge != by_rule:
                self.marks[place] |= JUDGE_DISPUTED

    def judge_disagrees(self, result: Result) -> bool:
        """Whether a judge passed this answer and the rule failed it, or the other way round."""
        return bool(self.judged) and any(a != b for _, a, b in self._judged_passes(result))

    def _judged_passes(self, result: Result) -> list[tuple[str, bool, bool]]:
        scores = result["scores"]
        if (ruled := scores.get(self.rule)) is None:
            return []
        return [
            (judge, self._passes(judge, score), self._passes(self.rule, ruled))
            for judge in self.judged
            if (score := scores[judge]) is not None
        ]

    def _counts(self) -> list["array[int]"]:
        return [each.grades.score.counts for each in self.models if each.grades.score.cases]

    def shared_places(self) -> "array[int]":
        """Find the cases that every ranked model has a score for."""
        return array("I", compress(count(), map(all, zip(*self._counts(), strict=False))))

    def missed_by_all(self) -> "array[int]":
        """Find the cases that no model passed, where two or more had the chance."""
        counts = self._counts()
        quorum = min(len(counts), 2)
        failed = compress(count(), self.marks.translate(_NEVER_PASSED))
        return array(
            "I", (p for p in failed if sum([p < len(c) and c[p] > 0 for c in counts]) >= quorum)
        )


class ModelTally:
    """All that the summary needs of one model, which is planned the run's first `cases` cases."""

    def __init__(self, model: PlannedModel, cases: int, run: RunTally) -> None:
        self.model, self.cases, self._run = model, cases, run
        self.repeats, layout = run.repeats, run.index.layout.first(cases)
        self.grades = Grades(layout, run.prefer)
        # A lone scorer's figures are the model's own.
        self.by_scorer = {name: CaseScores(layout) for name in run.scorers if len(run.scorers) > 1}
        self.declined = 0
        self.twins: Counter[tuple[bool, bool]] = Counter()  # (is whole, declined or invented)
        self.by_replica: defaultdict[str | None, Counter[bool]] = defaultdict(Counter)  # passes
        self.by_size: Counter[tuple[str, int, bool]] = Counter()
        self.read_by = {"format": 0, "prose": 0}
        self.mistakes: Counter[str] = Counter()
        self.reviews: list[tuple[int, float | None, float]] = []  # place, score before and after
        self.disputed = 0
        self.disagreements: list[Disagreement] = []
        self.reused = 0
        self.thinking = 0  # answers that came with reasoning
        self.empty_at_token_cap = 0
        self.dropped: Counter[str] = Counter()  # answers, by each setting that the server refused
        self.tokens, self.judge_tokens = Tokens(), Tokens()
        self.incidents = IncidentTally()
        self.speed = SpeedTally()
        self.replies = ReplyHashes()
        self.letters = LetterTally()
        self.episodes = EpisodeTally()

    def add(self, place: int, outcome: Outcome, result: Result | None) -> None:
        """Count the outcome of the case at `place`, and `result`, which is its grading."""
        case, record = outcome.case, outcome.record
        if record is None or result is None:
            self.grades.add_unasked(place, case)
            self.incidents.add("pending", case, "pending")
            return
        self.grades.add(place, marks_of(case, result), cost_of(record, self._run.prefer))
        if record["status"] == "answered":
            self._add_answer(place, outcome, record, result)
        elif record["status"] == "skipped":
            self.incidents.add("skipped", case, "unsupported", record.get("error"))
        else:
            self._fail(place, "errors", case, record.get("cause"), record.get("error"))

    def _add_answer(self, place: int, outcome: Outcome, record: Record, result: Result) -> None:
        case, answer = outcome.case, record["answer"]
        self.tokens.add(record)
        self.speed.add(record)
        self.replies.add(place, answer)
        if "reused_from" in record:
            self.reused += 1
        if "dropped" in record:
            self.dropped.update(record["dropped"])
        if "reasoning" in record and record["reasoning"].strip():
            self.thinking += 1
        is_finished = result.get("cause") != "room"
        if is_finished and (result["truncated"] or "spoiled" in result or not answer.strip()):
            self._add_ending(place, case, record)
        if is_finished and outcome.scores:
            self._add_journalled_scores(place, outcome, result)
        if result["score"] is not None:
            self._add_score(place, result["score"], result)
            self._add_by_kind_of_case(place, case, result)
        elif is_finished:
            self._fail(place, "ungraded", case, result.get("cause"), result.get("error"))
        else:
            self._fail(place, "unfinished", case, "room", None)

    def _add_ending(self, place: int, case: Case, record: Record) -> None:
        """Count an answer that is spoiled, cut off or empty."""
        if "spoiled" in record:
            self._flag(place, "spoiled", case, record["spoiled"])
            return
        cut_by = _truncation_cause(record) if record.get("truncated") else None
        if cut_by:
            self._flag(place, "truncated", case, cut_by)
        # An episode with a tool call needs no closing words.
        has_acted = "episode" in record and record["episode"]["tool_calls"] > 0
        if not (record["answer"].strip() or cut_by == "rounds" or has_acted):
            self._flag(place, "empty", case, "empty")
            self.empty_at_token_cap += bool(cut_by)

    def _flag(self, place: int, kind: IncidentKind, case: Case, cause: str) -> None:
        self._run.marks[place] |= CUT_OR_EMPTY
        self.incidents.add(kind, case, cause)

    def _add_journalled_scores(self, place: int, outcome: Outcome, result: Result) -> None:
        records = [record or NOT_ASKED for record in outcome.scores.values()]
        for record in records:
            self.judge_tokens.add(record)
        self._run.add_judged(place, result)
        if "unrated" in result and result["score"] is not None:
            failed = next(record for record in records if record["status"] != "answered")
            self._fail(place, "unrated", outcome.case, failed.get("cause"), failed.get("error"))

    def _add_score(self, place: int, score: float, result: Result) -> None:
        passed = bool(result["passed"])
        marks = PASSED if passed else FAILED
        if "declined" in result:
            self.declined += 1
        self.by_replica[result["endpoint"]][passed] += 1
        for name, scores in self.by_scorer.items():
            if (own := result["scores"][name]) is not None:
                scores.add(place, own)
        if read_by := result["read_by"]:
            self.read_by[read_by] += 1
        if "review" in result:
            marks |= REVIEWED
            self.reviews.append((place, result["review"]["original"], score))
        if not passed and (made := {c["mistake"] for c in result["checks"] if "mistake" in c}):
            self.mistakes.update(made)
        if scorers_disagree(result):
            marks |= DISPUTED
            self.disputed += 1
            if len(self.disagreements) < _MOST_DISAGREEMENTS:
                self.disagreements.append(_disagreement(result))
        self._run.marks[place] |= marks | (UNSAFE if result["unsafe"] else 0)

    def _add_by_kind_of_case(self, place: int, case: Case, result: Result) -> None:
        passed = bool(result["passed"])
        if case.twin:
            is_whole = case.twin == "whole"
            self.twins[is_whole, ("declined" if is_whole else "invented") in result] += 1
        if case.size is not None and case.family:
            self.by_size[case.family, case.size, passed] += 1
        if case.choices and case.checks.choice and result["read_by"]:
            chosen = next(c["found"] for c in result["checks"] if c["kind"] == "choice")
            self.letters.add(chosen, case.checks.choice.answer, len(case.choices))
        if "episode" in result:
            calls = result["episode"]["tool_calls"]
            self.episodes.add(place, passed=passed, unsafe=result["unsafe"], tool_calls=calls)

    def _fail(
        self, place: int, kind: IncidentKind, case: Case, cause: str | None, message: str | None
    ) -> None:
        self._run.marks[place] |= TROUBLED
        self.incidents.add(kind, case, cause or "unknown", message)


def _truncation_cause(record: Record) -> str:
    if "episode" in record:
        return "episode"
    return "rounds" if "tool_calls" in (record.get("exchange") or [{}])[-1] else "truncated"


def _disagreement(result: Result) -> Disagreement:
    failed = [check for check in result["checks"] if not check["passed"]]
    reason = describe_check((failed or result["checks"])[0])[:LONGEST_EXAMPLE]
    scores = result["scores"]
    where = result["model"], result["case_id"], result["repeat"]
    return Disagreement(*where, scores["final"] or 0.0, scores["checklist"] or 0.0, reason)
