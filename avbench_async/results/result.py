"""A result: what the journal holds for one request, graded, as a row of results.json."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from avbench_async.case import Mode
from avbench_async.errors import UsageError
from avbench_async.record import Record
from avbench_async.results.rules import RULES
from avbench_async.scoring.checklist import suits_checklist
from avbench_async.scoring.score import CheckOutcome, ReadBy, Score
from avbench_async.scoring.scorer import Answer
from avbench_async.store.plan import PlannedScorer
from avbench_async.store.run import Outcome

# `ungraded` lacks the score that counts. `unrated` has it, and lacks a later scorer's.
Status = Literal["pending", "error", "skipped", "ungraded", "unrated", "answered"]

NOT_ASKED: Record = {"status": "error", "cause": "pending", "error": "not asked yet"}
# So that a mean such as (0.6 + 0.7 + 0.8) / 3 meets a threshold of 0.7.
_SLACK = 1e-9
_COPIED = frozenset(
    (
        *("reasoning", "exchange", "attempts", "cause", "error", "reused_from"),
        *("spoiled", "cut_by", "forced", "provider"),
    )
)
_EPISODE_KEYS = ("tool_calls", "wrong_step", "state")


class Timing(TypedDict):
    latency_s: float | None
    first_token_s: float | None
    generation_s: float | None
    load_s: float | None


class Result(TypedDict):
    """A plain dict, since a run has up to a million. docs/reports.md explains the keys."""

    model: str
    case_id: str
    category: str
    mode: Mode
    repeat: int
    status: Status  # never "pending". An unrated result is "answered", with the key `unrated`
    prompt: str
    answer: str | None
    truncated: bool
    score: float | None
    passed: bool | None
    scores: dict[str, float | None]
    checks: Sequence[CheckOutcome]
    read_by: ReadBy | None
    unsafe: bool
    endpoint: str | None
    timing: Timing
    input_tokens: int | None
    output_tokens: int | None
    reasoning: NotRequired[str]
    exchange: NotRequired[list[dict[str, Any]]]
    attempts: NotRequired[int]
    cause: NotRequired[str | None]
    error: NotRequired[str | None]
    reused_from: NotRequired[str]
    spoiled: NotRequired[str]
    cut_by: NotRequired[str]
    forced: NotRequired[bool]
    provider: NotRequired[str]
    declined: NotRequired[bool]  # as in `Score`, and only if true
    invented: NotRequired[bool]
    reasons: NotRequired[dict[str, str]]  # by scorer
    unrated: NotRequired[dict[str, str]]  # by scorer, why it gave no score
    episode: NotRequired[dict[str, Any]]
    review: NotRequired[dict[str, Any]]  # if a person overruled the score


def ranking_scorer(outcome: Outcome, scorers: Sequence[PlannedScorer]) -> PlannedScorer | None:
    """The scorer whose score counts for an answer: the first that applies to its case."""
    for scorer in scorers:
        if scorer.name in outcome.scores if scorer.method else outcome.case.checks:
            return scorer
    return None


def status_of(outcome: Outcome, scorers: Sequence[PlannedScorer]) -> Status:
    """The status of a request. Every report and command uses this one."""
    if outcome.record is None:
        return "pending"
    if outcome.record["status"] != "answered":
        return outcome.record["status"]
    if (first := ranking_scorer(outcome, scorers)) is None:
        return "ungraded"
    status: Status = "answered"
    for name, record in outcome.scores.items():
        if (record or NOT_ASKED)["status"] != "answered":
            if name == first.name:
                return "ungraded"
            status = "unrated"
    return status


class Grader:
    """Applies the rules, and takes the other scorers' scores from the journal."""

    def __init__(self, scorers: Sequence[PlannedScorer], pass_threshold: float) -> None:
        for scorer in scorers:
            if not scorer.method and scorer.name not in RULES:
                raise UsageError(
                    f"The run uses the scorer {scorer.name!r}, which this version does not have. "
                    "Upgrade avbench_async."
                )
        self._scorers = scorers
        self._rules = [(s.name, RULES[s.name]) for s in scorers if not s.method]
        self._no_scores = dict.fromkeys(scorer.name for scorer in scorers)
        self._pass_marks = {
            s.name: (pass_threshold if s.pass_mark is None else s.pass_mark) - _SLACK
            for s in scorers
        }

    def passes(self, scorer: str, score: float) -> bool:
        """Whether `score` reaches the pass mark of the scorer with that name."""
        return score >= self._pass_marks[scorer]

    def result(self, outcome: Outcome) -> Result | None:
        """`None` if the request has not been made yet."""
        case, record = outcome.case, outcome.record
        if record is None:
            return None
        status = status_of(outcome, self._scorers)
        result: Result = {
            "model": outcome.model.name,
            "case_id": case.id,
            "category": case.category,
            "mode": case.mode,
            "repeat": outcome.repeat,
            "status": "answered" if status == "unrated" else status,
            "prompt": outcome.model.question(case),
            "answer": record.get("answer"),
            "truncated": record.get("truncated", False),
            "score": None,
            "passed": None,
            "scores": self._no_scores.copy(),
            "checks": [],
            "read_by": None,
            "unsafe": False,
            "endpoint": record.get("endpoint"),
            "timing": {
                "latency_s": record.get("latency_s"),
                "first_token_s": record.get("first_token_s"),
                "generation_s": record.get("generation_s"),
                "load_s": record.get("load_s"),
            },
            "input_tokens": record.get("input_tokens"),
            "output_tokens": record.get("output_tokens"),
        }
        if not _COPIED.isdisjoint(record):
            for key in filter(_COPIED.__contains__, record):
                result[key] = record[key]  # type: ignore[literal-required]
        if result.get("cut_by") == "room":
            result["status"], result["cause"] = "ungraded", "room"
            result["error"] = "the answer was cut off when it had used all the room there is"
        elif record["status"] == "answered":
            self._grade(result, outcome, record)
        return result

    def _grade(self, result: Result, outcome: Outcome, record: Record) -> None:
        case, first = outcome.case, ranking_scorer(outcome, self._scorers)
        episode: Any = record.get("episode")
        if episode:
            result["episode"] = {key: episode[key] for key in _EPISODE_KEYS}
            graded = Score(episode["score"], checks=episode["checks"], unsafe=episode["unsafe"])
        if case.checks:
            answer = Answer(case, record["answer"], result["truncated"])
            for name, rule in self._rules:
                if name != "checklist" or suits_checklist(case):
                    _add_score(result, name, graded if episode else rule.score(answer))
                elif first and first.name == name:  # The case would have no score without it.
                    _add_score(result, name, graded if episode else RULES["final"].score(answer))
        for name, stored in outcome.scores.items():
            scored = stored or NOT_ASKED
            if scored["status"] == "answered":
                _add_score(result, name, Score(scored["score"], scored.get("reason", "")))
                continue
            result.setdefault("unrated", {})[name] = scored.get("error", "")
            if first and name == first.name:
                result["cause"], result["error"] = scored.get("cause"), scored.get("error")
        if first and (score := result["scores"][first.name]) is not None:
            result["score"], result["passed"] = score, self.passes(first.name, score)


def _add_score(result: Result, scorer: str, score: Score) -> None:
    result["scores"][scorer] = score.score
    if score.checks and not result["checks"]:
        result["checks"] = score.checks
    if score.read_by:
        result["read_by"] = score.read_by
    if score.unsafe:
        result["unsafe"] = True
    if score.declined:
        result["declined"] = True
    if score.invented:
        result["invented"] = True
    if score.reason:
        result.setdefault("reasons", {})[scorer] = score.reason


def is_committed(result: Result) -> bool:
    """Whether a result has a score, and gave an answer that could be safe or unsafe."""
    if result["score"] is None or result["passed"] or result["unsafe"]:
        return result["score"] is not None
    if "episode" in result:
        return bool(result["episode"]["tool_calls"])
    return "declined" not in result and any(check["found"] for check in result["checks"])


def describe_check(check: CheckOutcome) -> str:
    """What was expected, what was read and why it failed, on one line."""
    read = f"expected {check['expected']}; read {check['found'] or 'nothing'}"
    if check["passed"]:
        return f"pass: {read}"
    return "; ".join(filter(None, (f"fail: {read}", check.get("reason"), check.get("mistake"))))


def scorers_disagree(result: Result) -> bool:
    """Whether `final` and `checklist` both graded this answer, and differently."""
    final, checklist = result["scores"].get("final"), result["scores"].get("checklist")
    return final != checklist and final is not None and checklist is not None
