"""The verdict of a run, as data. report/verdict.py puts it into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from avbench_async.analysis.claims import Mean
from avbench_async.analysis.contest import Contest, Ending
from avbench_async.analysis.model_summary import ModelSummary
from avbench_async.analysis.shortlist import Shortlist, Status

NEAR_ZERO = 0.1
# A model is offered for its speed only within this of the leader's score.
_CLOSE = 0.1
_CLEARLY_QUICKER = 1.25
_LEAST_GAIN_S = 0.02

# Why the best model is not recommended.
Doubt = Literal["near_zero", "pass_rate", "few_cases", "requirement", "lost_topic"]


@dataclass(frozen=True, kw_only=True)
class Choice:
    """How a model was chosen among those that will do, for the goal "enough" or "require"."""

    outcome: Literal["enough", "none", "open"]
    statuses: dict[str, Status]  # of every model, in the order of preference
    ahead: list[str]  # the models that are preferred to the first fit one


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Which model to use, and the claims behind that. Lists of models are best first."""

    # "alone" and "unscored" have nothing to compare. "enough" and "none" come with a `choice`.
    outcome: Ending | Literal["alone", "unscored", "enough", "none"]
    choice: Choice | None = None
    models: list[str] = field(default_factory=list)  # the best, the level, or those still open
    margin: float = 0.0  # the gap that does not matter
    beaten: list[str] = field(default_factory=list)
    doubt: Doubt | None = None
    rival: str | None = None  # the leader's nearest
    lead: Mean = field(default_factory=Mean)  # the leader's, over its rival
    is_blocked: bool = False  # whether missing results, more than noise, keep that pair open
    passing_more: list[str] = field(default_factory=list)  # than the leader, which scores higher
    safer: dict[str, list[str]] = field(default_factory=dict)  # than each of `models`
    excess_unsafe: Mean = field(default_factory=Mean)  # the leader's, over its rival's
    quickest: tuple[str, str, float] | None = None  # near the top; the next; how many times

    @property
    def recommended(self) -> str | None:
        return self.models[0] if self.outcome in ("best", "enough") and not self.doubt else None


def decide(
    models: Sequence[ModelSummary], ranks: Contest, unsafe: Contest, passes: Contest | None
) -> Verdict:
    """Reach the verdict. `passes` is given if the pass rate may overrule the score.

    `models` is best first, with those that have no score last.
    """
    order = [model.name for model in models if model.name in ranks.names]
    if not models[0].rank:
        return Verdict(outcome="unscored")
    if len(order) == 1:
        return Verdict(outcome="alone", models=order)
    by_name, contenders = {model.name: model for model in models}, ranks.contenders()
    top, beaten = ([n for n in order if (n in contenders) is is_in] for is_in in (True, False))
    leader, rival = [*top, *beaten][:2]
    ending, lead = ranks.ending(), ranks.leads[leader, rival]
    passing_more = [n for n in order if passes and n != leader and _trails(passes.leads[leader, n])]
    safer = {a: [b for b in order if b != a and unsafe.beats(a, b)] for a in top}
    return Verdict(
        outcome=ending,
        models=top,
        margin=ranks.margin,
        beaten=beaten,
        doubt=_doubt(by_name[leader], models, passing_more) if ending == "best" else None,
        rival=rival,
        lead=lead,
        is_blocked=ending == "open"
        and (ranks.is_blocked(leader, rival) or lead.best - lead.worst > lead.noise),
        passing_more=passing_more,
        safer={name: rivals for name, rivals in safer.items() if rivals},
        excess_unsafe=unsafe.leads[leader, rival],
        quickest=_quickest(top, by_name, ranks, unsafe),
    )


def answer_question(
    goal: str,
    models: Sequence[ModelSummary],
    shortlist: Shortlist,
    unsafe: Contest,
    passes: Contest | None,
) -> Verdict:
    """Reach the verdict of a run that has a baseline, requirements or the goal "enough"."""
    ranks = shortlist.contest()
    if not models[0].rank:
        return Verdict(outcome="unscored")
    is_one_left = len(ranks.names) <= 1 and "missed" in shortlist.meets.values()
    if goal in ("enough", "require") or is_one_left:
        return _choose(models, shortlist, unsafe, passes)
    found = decide(models, ranks, unsafe, passes)
    if found.recommended and shortlist.meets[found.recommended] != "met":
        return replace(found, doubt="requirement")
    if found.recommended and shortlist.lost_topics(found.recommended):
        return replace(found, doubt="lost_topic")
    return found


def _choose(
    models: Sequence[ModelSummary], shortlist: Shortlist, unsafe: Contest, passes: Contest | None
) -> Verdict:
    by_name, margin = {model.name: model for model in models}, shortlist.contest().margin
    statuses, ahead = shortlist.statuses, shortlist.ahead()
    fit = shortlist.fit(list(by_name))
    undecided = [name for name, status in ahead.items() if status in ("open", "blocked")]
    if undecided or not fit:
        left = undecided or [name for name, status in ahead.items() if status == "close"]
        choice = Choice(outcome="open" if left else "none", statuses=statuses, ahead=list(ahead))
        is_blocked = {ahead[name] for name in left} == {"blocked"}
        return Verdict(
            outcome=choice.outcome, choice=choice, models=left, margin=margin, is_blocked=is_blocked
        )
    name, rivals = fit[0], shortlist.rivals(fit[0])
    rival = min(rivals, key=lambda each: shortlist.lead(name, each).ci[0], default=None)
    passing_more = [b for b in rivals if passes and passes.leads[name, b].is_below(-margin)]
    safer = [b for b in by_name if b != name and statuses[b] != "unfit" and unsafe.beats(name, b)]
    return Verdict(
        outcome="enough",
        choice=Choice(outcome="enough", statuses=statuses, ahead=list(ahead)),
        models=[name],
        margin=margin,
        doubt=_doubt(by_name[name], models, passing_more),
        rival=rival,
        lead=shortlist.lead(name, rival) if rival else Mean(),
        passing_more=passing_more,
        safer={name: safer} if safer else {},
        excess_unsafe=unsafe.leads[name, rival] if rival else Mean(),
    )


def _trails(lead: Mean) -> bool:
    """Whether a lead is clearly negative if the leader's missing results are failures."""
    return lead.is_below(0) or (lead.worst < lead.best and lead.worst + lead.noise < 0)


def _doubt(best: ModelSummary, models: Sequence[ModelSummary], passing: list[str]) -> Doubt | None:
    if (best.score or 0) < NEAR_ZERO:
        return "near_zero"
    if 2 * best.skipped > best.planned and any(2 * m.skipped <= m.planned for m in models):
        return "few_cases"
    return "pass_rate" if passing else None


def _quickest(
    top: list[str], models: Mapping[str, ModelSummary], ranks: Contest, unsafe: Contest
) -> tuple[str, str, float] | None:
    """Find a model that is much quicker than the others near the top, and no less safe."""
    leader = models[top[0]]
    reach = min(_CLOSE, (leader.score or 0) / 4) + 1e-9

    def is_close(model: ModelSummary) -> bool:
        lead = ranks.leads[leader.name, model.name]
        return lead.cases > lead.left_out and lead.best <= reach

    close = [leader, *filter(is_close, (models[name] for name in top[1:]))]
    times = {model.name: model.speed.median_own_s or 0 for model in close}
    if not all(times.values()):
        times = {model.name: model.speed.median_generation_s or 0 for model in close}
    if len(close) < 2 or not all(times.values()) or (leader.score or 0) < NEAR_ZERO:
        return None
    quick, second, *_ = sorted(times, key=times.__getitem__)
    if times[second] < max(_CLEARLY_QUICKER * times[quick], times[quick] + _LEAST_GAIN_S):
        return None
    excesses = [unsafe.leads[quick, name] for name in times if name != quick]
    if any(excess.is_above(0) or excess.best > ranks.margin for excess in excesses):
        return None
    return quick, second, times[second] / times[quick]
