"""The figures of one model in a run."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from avbench_async.analysis.episodes import Episodes
from avbench_async.analysis.incidents import Incident, IncidentKind
from avbench_async.analysis.index import FACETS, CaseIndex
from avbench_async.analysis.intervals import Estimate, Interval
from avbench_async.analysis.letters import FavouredLetter
from avbench_async.analysis.ranking import Standing
from avbench_async.analysis.skills import SizeLimit, Skill, size_limits, weakest_skills
from avbench_async.analysis.speed import Speed
from avbench_async.analysis.tally import ModelTally


@dataclass(frozen=True, kw_only=True)
class Figure(Estimate):
    """A score, its denominator, and the counts of what it leaves out.

    `planned` is `answered` plus the next five. A `spoiled`, `truncated` or `empty` answer is also
    in one of those.
    """

    planned: int
    errors: int
    skipped: int
    ungraded: int
    pending: int
    unfinished: int
    spoiled: int
    truncated: int
    empty: int


@dataclass(frozen=True, slots=True)
class Mistake:
    """A named wrong method: used in `count` of the `chances` results whose case names it."""

    name: str
    count: int
    chances: int


@dataclass(frozen=True, kw_only=True)
class ModelSummary(Figure):
    """One model. Without a scored result, its scores and its rank are `None`."""

    name: str
    cases: int  # how many it was planned. A settling run gives a dropped model fewer
    pass_rate: float | None
    rank: int | None
    rank_range: tuple[int, int] | None
    shared_score: float | None  # on the cases that every ranked model has a score for
    by_scorer: dict[str, Estimate]  # empty if there is only one
    unrated: int
    disagreements: int
    unsafe: int
    unsafe_chances: int  # the results that commit to an answer where a wrong one can be unsafe
    unsafe_ci: Interval | None
    unsafe_on_suite_ci: Interval | None
    declined: int
    wrong_when_answering: float | None  # the share that failed, of the results not declined
    invented: float | None  # of the twins that cannot be answered, the share that it answered
    refused: float | None  # of the whole twins, the share that it declined
    reviewed: int
    unreviewed_score: float | None  # the score as the scorers gave it
    reused: int
    thinking: int  # answers that came with reasoning
    empty_at_token_cap: int
    replicas: dict[str, tuple[int, int]]  # by endpoint, the results that passed and all scored
    dropped_settings: list[str]  # default settings that its server refused
    read_by: dict[str, int]
    input_tokens: int
    output_tokens: int
    tokens_per_pass: float | None  # all its output tokens, over the results that passed
    seconds_per_pass: float | None
    memory_mb: int | None  # as its server said while it was loaded
    gpu_share: float | None  # the share of that on the GPU
    varied: dict[str, Any]  # its value of each key of `[vary]`
    speed: Speed
    breakdown: dict[str, dict[str, Figure]]  # by facet, then by its value
    weakest: list[Skill]
    sizes: dict[str, SizeLimit]  # by family
    favoured_letter: FavouredLetter | None
    episodes: Episodes | None
    mistakes: list[Mistake]
    problems: list[Incident]

    @property
    def missing(self) -> int:
        """The results that another session would ask for."""
        return self.errors + self.ungraded + self.pending + self.unrated


def summarise_model(
    tally: ModelTally, index: CaseIndex, shared: Sequence[int], standing: Standing | None
) -> ModelSummary:
    """Gather one model's figures. `shared` has the cases that every ranked model has scored."""
    scores, incidents = tally.grades.score, tally.incidents
    whole = _figure(tally.cases * tally.repeats, scores.estimate(), incidents.totals)
    passed, unsafe = round(sum(tally.grades.pass_rate.totals)), tally.grades.unsafe.estimate()
    answers, twins = whole.answered - tally.declined, tally.twins
    replicas = {name: passes for name, passes in tally.by_replica.items() if name}
    breakdown = {facet: _break_down(tally, index, facet) for facet in FACETS}
    return ModelSummary(
        **vars(whole),
        name=tally.model.name,
        cases=tally.cases,
        pass_rate=tally.grades.pass_rate.estimate().score,
        rank=standing.rank if standing else None,
        rank_range=standing.rank_range if standing else None,
        shared_score=scores.estimate(shared).score if standing else None,
        by_scorer={name: each.estimate() for name, each in tally.by_scorer.items()},
        unrated=incidents.totals["unrated"],
        disagreements=tally.disputed,
        unsafe=round(sum(tally.grades.unsafe.totals)),
        unsafe_chances=unsafe.answered,
        unsafe_ci=unsafe.ci,
        unsafe_on_suite_ci=unsafe.on_suite_ci,
        declined=tally.declined,
        wrong_when_answering=_ratio(max(answers - passed, 0), answers),
        invented=_ratio(twins[False, True], twins[False, True] + twins[False, False]),
        refused=_ratio(twins[True, True], twins[True, True] + twins[True, False]),
        reviewed=len(tally.reviews),
        unreviewed_score=_without_reviews(tally) if tally.reviews else whole.score,
        reused=tally.reused,
        thinking=tally.thinking,
        empty_at_token_cap=tally.empty_at_token_cap,
        replicas={name: (n[True], n.total()) for name, n in sorted(replicas.items())},
        dropped_settings=sorted(tally.dropped),
        read_by=tally.read_by,
        input_tokens=tally.tokens.input,
        output_tokens=tally.tokens.output,
        tokens_per_pass=_ratio(tally.tokens.output, passed) or None,
        seconds_per_pass=_ratio(tally.speed.total_s, passed) or None,
        memory_mb=tally.speed.memory_mb,
        gpu_share=tally.speed.gpu_share,
        varied=tally.model.varied,
        speed=tally.speed.speed(),
        breakdown=breakdown,
        weakest=weakest_skills(breakdown, whole.score or 0),
        sizes=size_limits(tally.by_size),
        favoured_letter=tally.letters.favoured(),
        episodes=tally.episodes.episodes(),
        mistakes=[
            Mistake(name, count, sum(scores.counts[p] for p in _own(tally, index.mistakes[name])))
            for name, count in sorted(tally.mistakes.items(), key=lambda m: (-m[1], m[0]))
        ],
        problems=incidents.by_cause(),
    )


def _ratio(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def _own(tally: ModelTally, places: Sequence[int]) -> Sequence[int]:
    """Keep the places of the cases that the model is planned."""
    return places[: bisect_left(places, tally.cases)]


def _without_reviews(tally: ModelTally) -> float | None:
    scores = tally.grades.score.first(tally.cases)
    for place, before, after in tally.reviews:
        scores.totals[place] += (before or 0) - after
        scores.counts[place] -= before is None
    score = scores.estimate().score
    return score and round(score, 12) + 0.0


def _break_down(tally: ModelTally, index: CaseIndex, facet: str) -> dict[str, Figure]:
    incidents, figures = tally.incidents.by_value(facet), {}
    for value, places in index.groups[facet].items():
        own, counts = _own(tally, places), incidents.get(value, Counter())
        figures[value] = _figure(len(own) * tally.repeats, tally.grades.score.estimate(own), counts)
    return figures


def _figure(planned: int, found: Estimate, incidents: Counter[IncidentKind]) -> Figure:
    return Figure(
        **vars(found),
        planned=planned,
        errors=incidents["errors"],
        skipped=incidents["skipped"],
        ungraded=incidents["ungraded"],
        pending=incidents["pending"],
        unfinished=incidents["unfinished"],
        spoiled=incidents["spoiled"],
        truncated=incidents["truncated"],
        empty=incidents["empty"],
    )
