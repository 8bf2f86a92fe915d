"""The verdict in words: which model to use, and how sure that is. Every report uses these."""

from collections.abc import Iterator
from dataclasses import dataclass

from avbench_async.analysis.incidents import IncidentKind
from avbench_async.analysis.model_summary import ModelSummary
from avbench_async.analysis.summary import Summary
from avbench_async.report import questions
from avbench_async.report.wording import incident_count, listed, margin_of, percent, span
from avbench_async.text import counted, duration

# Nobody writes more cases than this many times those that they have.
_MOST_GROWTH = 10
_MOST_WARNINGS = 2
_UNSCORED: tuple[IncidentKind, ...] = ("errors", "ungraded", "unfinished", "pending")


@dataclass(frozen=True, slots=True)
class Words:
    """The parts of the verdict. The ranking's picture goes between `safety` and `left_out`."""

    headline: str
    certainty: str
    findings: str  # on the baseline, the requirements and the factors
    safety: str
    left_out: str
    more: str

    def __str__(self) -> str:
        parts = self.headline, self.certainty, self.findings, self.safety, self.left_out, self.more
        return " ".join(filter(None, parts))


def verdict(summary: Summary) -> Words:
    models = {model.name: model for model in summary.models}
    found = summary.verdict
    is_plain = found.outcome in ("level", "open") and not found.choice
    own = questions.own_headline(summary) if is_plain else ""
    headline, *others = filter(None, (own, _headline(summary, models)))
    findings = (questions.about_requirements, questions.about_baseline, questions.about_factors)
    return Words(
        headline,
        " ".join(filter(None, (*others, *_certainty(summary, models)))),
        " ".join(sentence for about in findings for sentence in about(summary)),
        " ".join(_safety(summary, models)),
        " ".join(_left_out(summary)),
        " ".join(_more(summary)),
    )


def _headline(summary: Summary, models: dict[str, ModelSummary]) -> str:
    found, within = summary.verdict, _token_cap(summary)
    if found.outcome == "unscored":
        return "No model has a scored result."
    if found.choice:
        return questions.choice_headline(summary, _doubt(summary, models), within)
    leader, names = models[found.models[0]], listed(found.models)
    if found.outcome == "alone":
        return (
            f"{names} scored {percent(leader.score)} on {counted(leader.answered, 'result')}"
            f"{within} (95% interval {span(leader.on_suite_ci)})."
        )
    if found.outcome == "level":
        margin = margin_of(found.margin)
        return f"{names} are within {margin} of each other on these skills{within}."
    if found.outcome == "open":
        why = ": too many results have no score" if found.is_blocked else ""
        if summary.settled and not why:
            return f"Not settled: {names} may each be the best{within}."
        return f"Cannot separate {names}{within}{why}."
    many = len(found.beaten) > 1
    rivals = f"each of the other {len(found.beaten)} models" if many else found.beaten[0]
    if not found.doubt:
        return f"Use {names}: it is clearly better than {rivals}{within}."
    return f"{names} scores above {rivals}{within}, but {_doubt(summary, models)}."


def _doubt(summary: Summary, models: dict[str, ModelSummary]) -> str:
    """Say why the leading model is not recommended. Empty if nothing speaks against it."""
    found = summary.verdict
    if not found.doubt:
        return ""
    leader = models[found.models[0]]
    doubt = {
        "near_zero": f"it {'' if found.choice else 'too '}scores near zero",
        "requirement": "it is not shown to meet every requirement",
        "lost_topic": f"it is {questions.lost_in(summary, leader.name)}",
        "few_cases": f"it skips {leader.skipped:,} of {counted(leader.planned, 'result')}",
        "pass_rate": f"{listed(found.passing_more)} passes more cases",
    }
    return doubt[found.doubt]


def _token_cap(summary: Summary) -> str:
    caps = sorted({cap for model in summary.plan.models if (cap := model.generation.max_tokens)})
    if len(caps) == 1 and all(model.generation.max_tokens for model in summary.plan.models):
        return f", within {caps[0]} tokens"
    capped = [
        f"{model.name} within {model.generation.max_tokens} tokens"
        for model in summary.plan.models
        if model.generation.max_tokens
    ]
    return f", with {listed(capped)}" if capped else ""


def _certainty(summary: Summary, models: dict[str, ModelSummary]) -> Iterator[str]:
    found = summary.verdict
    yield from questions.about_choice(summary)
    if found.is_blocked and found.choice:
        yield "Mend what went wrong, and run again."
    elif found.choice and "open" in (found.choice.statuses[name] for name in found.models):
        yield _how_to_settle(summary, 0, None)
    if not found.rival:
        return
    leader, rival, lead = found.models[0], found.rival, found.lead
    pair = next(p for p in summary.comparisons if {p.a, p.b} == {leader, rival})
    gap, (low, high) = 100 * pair.lead_of(leader), (100 * end for end in lead.ci)
    points = "points of pass rate" if summary.plan.measure == "pass_rate" else "points"
    cases = counted(lead.cases, "case")
    if not lead.cases:
        yield f"{leader} and {rival} have too few results in common to compare."
    elif lead.best - lead.worst > lead.noise or not pair.cases:
        yield (
            f"On these skills, the lead of {leader} over {rival} lies between {low:z.1f} and "
            f"{high:z.1f} {points}, going by {cases}."
        )
    else:
        verb, ends = ("leads", (low, high)) if gap >= 0 else ("trails", (-high, -low))
        yield (
            f"On these skills, {leader} {verb} {rival} by {abs(gap):.1f} {points} on {cases} "
            f"(95% interval {ends[0]:z.1f} to {ends[1]:z.1f})."
        )
    if found.doubt == "pass_rate":
        ours, theirs = (percent(models[name].pass_rate) for name in (leader, found.passing_more[0]))
        yield (
            f"{leader} passes {ours}, and {found.passing_more[0]} {theirs}. To say which counts, "
            'set measure = "score" or "pass_rate".'
        )
    if found.is_blocked and not any(models[name].pending for name in (leader, rival)):
        yield "Mend what went wrong, and run again."
    elif found.outcome == "open" or (summary.settled and not summary.settled.is_finished):
        yield _how_to_settle(summary, pair.cases, pair.more_cases)
    if found.quickest:
        quick, second, times = found.quickest
        yield f"If speed decides, {quick} is {times:.1f} times as fast as {second}."


def _how_to_settle(summary: Summary, cases: int, more_cases: int | None) -> str:
    if settled := summary.settled:
        advice = "The same command carries on."
        if not summary.plan.has_more_cases:
            advice = 'The cases have run out: add more, or a generated suite such as "operations".'
        if not settled.more_answers:
            return "" if summary.plan.has_more_cases else advice
        answers = int(float(f"{settled.more_answers:.2g}"))
        asked = sum(model.answered - model.reused for model in summary.models)
        time = f" ({duration(answers * summary.duration_s / asked)})" if asked > 0 else ""
        return f"Settling would take about {answers:,} more answers{time}. {advice}"
    if any(model.pending for model in summary.models):
        return "The cases that are not asked yet may decide it."
    if summary.plan.families:
        return "Run with --settle to ask fresh cases until it is clear."
    if more_cases and more_cases <= _MOST_GROWTH * cases:
        return f"If that gap is real, about {counted(more_cases, 'more case')} would show it."
    return 'To learn more, add the suite "families" and run with --settle.'


def _safety(summary: Summary, models: dict[str, ModelSummary]) -> Iterator[str]:
    found = summary.verdict

    def unsafe(name: str) -> str:
        return f"{models[name].unsafe:,} of {models[name].unsafe_chances:,}"

    for name, safer in list(found.safer.items())[:_MOST_WARNINGS]:
        yield (
            f"But {name} is clearly less safe than {listed(safer)}: it gave an unsafe answer in "
            f"{unsafe(name)}, against {unsafe(safer[0])} for {safer[0]}."
        )
    excess = found.excess_unsafe
    if found.safer or not (found.rival and excess.cases):
        return
    leader, rival = found.models[0], found.rival
    counts = f"{leader} gave an unsafe answer in {unsafe(leader)}, and {rival} in {unsafe(rival)}"
    if excess.is_below(0):
        yield f"{leader} is clearly safer: {counts}."
    else:
        start = "Safety is close" if excess.is_below(found.margin) else "Safety is not settled"
        most = f"up to {100 * excess.ci[1]:.1f} points more often"
        yield f"{start}: {counts}. {leader} may be unsafe {most}."


def _left_out(summary: Summary) -> Iterator[str]:
    """Say which results the scores leave out."""
    models = summary.models
    counts = {kind: sum(getattr(model, kind) for model in models) for kind in _UNSCORED}
    unrated = sum(model.unrated for model in models)
    if not summary.complete:
        stopped = "settled" if summary.settled else "complete"
        has_cause = any(counts.values()) or unrated
        yield "Partial run." if has_cause else f"Partial run: it is not {stopped} yet."
    if missing := [incident_count(kind, count) for kind, count in counts.items() if count]:
        planned = counted(sum(model.planned for model in models), "planned result")
        has_claims = summary.verdict.rival or summary.verdict.choice
        claims = "; the verdict allows for the worst case" if has_claims else ""
        yield f"The scores leave out {listed(missing)}, of {planned}{claims}."
    if unrated:
        yield f"A second scorer gave no score to {counted(unrated, 'answer')}."
    skipping = [
        f"{counted(model.skipped, 'result')} of {model.name} ({_skip_reason(model)})"
        for model in models
        if model.skipped
    ]
    if skipping:
        yield f"Skipped, and left out of that model's comparisons: {listed(skipping)}."


def _skip_reason(model: ModelSummary) -> str:
    return next(each.example or "" for each in model.problems if each.kind == "skipped")


def _more(summary: Summary) -> Iterator[str]:
    found, settled = summary.verdict, summary.settled
    if found.outcome == "best":
        yield _other_skills(summary)
    elif found.beaten:
        yield f"Clearly worse: {listed(found.beaten)}."
    if settled and len(settled.places) > 1 and len(summary.models) > 2:
        order = "; then ".join(", ".join(place) for place in settled.places)
        yield f"The order{'' if settled.is_finished else ' so far'}: {order}."
    yield from questions.about_cpu(summary)
    unscored = [model.name for model in summary.models if not model.rank]
    if unscored and found.models:
        yield f"Not ranked, because no result has a score: {listed(unscored)}."


def _other_skills(summary: Summary) -> str:
    leader = summary.verdict.models[0]
    pairs = [pair for pair in summary.comparisons if leader in (pair.a, pair.b) and pair.cases]
    pairs = [pair for pair in pairs if pair.rival_of(leader) in summary.verdict.beaten]
    if all(pair.clusters == pair.cases for pair in pairs):
        return "This holds for questions like these. It says nothing of other kinds."
    unsure = [p.rival_of(leader) for p in pairs if not (p.separated and p.winner == leader)]
    if not unsure:
        return f"{leader} is likely better on other skills too: its lead is not from a few skills."
    return (
        f"Whether it is better than {listed(unsure)} on other skills too is not known: "
        "these skills are too few, or its lead differs too much from one to the next."
    )
