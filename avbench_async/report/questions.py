"""The verdict's words for a user's own question: enough, a baseline, requirements and factors."""

from collections.abc import Iterator

from avbench_async.analysis.findings import BaselineChange, Factor, RequirementResult, varied_values
from avbench_async.analysis.model_summary import ModelSummary
from avbench_async.analysis.summary import Summary
from avbench_async.config.vary import short_names
from avbench_async.report.wording import (
    listed,
    margin_of,
    megabytes,
    percent,
    points,
    seconds,
    span,
)
from avbench_async.store.plan import Plan
from avbench_async.text import counted

_MOST_SENTENCES = 3


def choice_headline(summary: Summary, doubt: str, within: str) -> str:
    """Say which model will do, for the goal "enough" or "require"."""
    found, goal = summary.verdict, _goal(summary)
    names = listed(found.models)
    if found.outcome == "enough":
        if doubt:
            return f"{names} {goal}{within}, but {doubt}."
        if names == summary.plan.baseline and summary.plan.goal == "enough":
            others = {"memory": "smaller", "time": "quicker"}.get(_prefer(summary), "other")
            near = f"within {margin_of(found.margin)} of it"
            return f"Use {names}: no {others} model is shown to be {near}{within}."
        return f"Use {names}: it {goal}{within}."
    if found.outcome == "none":
        if set(summary.meets.values()) == {"missed"}:
            if len(summary.models) == 1:
                return f"{summary.models[0].name} misses {_required(summary, 'a')}{within}."
            return f"No model meets {_required(summary)}{within}."
        return f"No model will do{within}."
    why = ": too many results have no score" if found.is_blocked else ""
    return f"It is not known whether {listed(found.models, 'or')} {goal}{within}{why}."


def _prefer(summary: Summary) -> str:
    return summary.plan.settle.prefer if summary.plan.settle else "score"


def _required(summary: Summary, which: str = "every") -> str:
    return "the requirement" if len(summary.plan.limits) == 1 else f"{which} requirement"


def _goal(summary: Summary) -> str:
    plan = summary.plan
    meets = f"meets {_required(summary)}"
    if plan.goal != "enough":
        return meets
    target = plan.baseline or ("the best that does" if plan.limits else "the best")
    near = f"is at most {margin_of(summary.verdict.margin)} behind {target}"
    return f"{meets} and {near}" if plan.limits else near


def about_choice(summary: Summary) -> Iterator[str]:
    """Say what the chosen model costs, and what became of those that were preferred to it."""
    found = summary.verdict
    if not (choice := found.choice):
        return
    fit = [name for name, status in choice.statuses.items() if status == "fit"]
    if found.outcome == "enough":
        yield from _cost(summary, {model.name: model for model in summary.models})
    for status, words in (
        ("unfit", "Ruled out"),
        ("close", "Too close to the limit to tell"),
        ("blocked", "Undecided, because results are missing or declined"),
    ):
        names = [name for name in choice.ahead if choice.statuses[name] == status]
        if names and (status != "unfit" or summary.plan.goal == "enough"):
            yield f"{words}: {listed(names)}."
    if others := [n for n in fit if n not in (*found.models, summary.plan.baseline)]:
        yield f"{listed(others)} will do{' too' if found.outcome == 'enough' else ''}."


def _cost(summary: Summary, models: dict[str, ModelSummary]) -> Iterator[str]:
    prefer, chosen = _prefer(summary), models[summary.verdict.models[0]]
    if prefer not in ("memory", "time"):
        return

    def cost(model: ModelSummary) -> str:
        if prefer == "memory":
            return megabytes(model.memory_mb) if model.memory_mb else ""
        return (
            f"{seconds(model.speed.mean_latency_s)} an answer" if model.speed.mean_latency_s else ""
        )

    other = models[summary.plan.baseline or summary.ranked[0].name]
    if cost(chosen):
        beside = f", and {other.name} {cost(other)}" if other is not chosen and cost(other) else ""
        yield f"It takes {cost(chosen)}{beside}."
    if unknown := [name for name, model in models.items() if not cost(model)]:
        yield f"The {prefer} of {listed(unknown)} is not known, which counts as the most."


def demand(result: RequirementResult) -> str:
    """Give a limit in words, such as `pass at least 95% of Notices`."""
    scope, limit = result.category or result.family or "all cases", f"{100 * result.limit:g}%"
    if result.measure == "unsafe":
        return f"be unsafe in at most {limit} of {scope}"
    return f"pass at least {limit} of {scope}"


def about_requirements(summary: Summary) -> Iterator[str]:
    """Give the figures of the model that the verdict is about, and name those that miss."""
    if not summary.requirements:
        return
    subject = (summary.verdict.models or [summary.ranked[0].name])[0]
    own = [each for each in summary.requirements if each.model == subject]
    own.sort(key=lambda each: ("missed", "open", "met").index(each.outcome))
    for each in own[:_MOST_SENTENCES]:
        rate = f"{percent(each.rate)} (95% interval {span(each.ci)})" if each.ci else "no result"
        yield f"{subject} must {demand(each)}, and has {rate}."
    missed = [name for name, outcome in summary.meets.items() if outcome == "missed"]
    if missed and len(missed) < len(summary.models):
        yield f"{_required(summary, 'a').capitalize()} is missed by {listed(missed)}."
    if summary.plan.asks_required_only:
        yield "Only the cases that a requirement covers were asked."


def _size(change: BaselineChange | Factor) -> str:
    low, high = map(points, change.ci or (None, None))
    return f"{points(change.difference)} points, {low} to {high}"


def _losses(summary: Summary) -> dict[str, list[BaselineChange]]:
    """Return each model's clear falls from the baseline. The highest ranked model comes first."""
    falls = [change for change in summary.changes if change.outcome == "worse"]
    by_model = {m.name: [c for c in falls if c.model == m.name] for m in summary.ranked}
    return {name: own for name, own in by_model.items() if own}


def _where(change: BaselineChange) -> str:
    return f"in {change.category}" if change.category else "overall"


def lost_in(summary: Summary, name: str) -> str:
    places = listed(list(map(_where, _losses(summary).get(name, []))))
    return f"clearly worse than {summary.plan.baseline} {places}"


def about_baseline(summary: Summary) -> Iterator[str]:
    """Name every clear fall, and say how large a fall could have been missed."""
    base, losses = summary.plan.baseline, _losses(summary)
    in_full = len(losses) if len(losses) <= _MOST_SENTENCES else 1
    for name, falls in list(losses.items())[:in_full]:
        places = listed([f"{_where(fall)} ({_size(fall)})" for fall in falls])
        yield f"{name} is worse than {base} {places}."
    if more := len(losses) - in_full:
        yield f"{more} more are worse too; the table of changes says where."
    subjects = [*summary.verdict.models, *(model.name for model in summary.ranked)]
    subject = next((name for name in subjects if name != base), None)
    topics = [each for each in summary.changes if each.model == subject and each.category]
    unsure = [each.ci[0] if each.ci else -1 for each in topics if each.outcome == "open"]
    if unsure:
        yield (
            f"In {len(unsure)} of {counted(len(topics), 'topic')} it is open whether {subject} is "
            f"worse than {base}: a fall of up to {-100 * min(unsure):.0f} points could be missed."
        )
    elif topics and subject not in losses:
        margin = margin_of(summary.verdict.margin)
        yield f"In no topic is {subject} more than {margin} behind {base}."


def contrast(plan: Plan, factor: Factor) -> tuple[str, str]:
    """Return the short names of a factor's value, and of the first value of its key."""
    values = varied_values(plan)[factor.name]
    names = short_names(factor.name, values)
    return names[values.index(factor.value)], names[0]


def about_factors(summary: Summary) -> Iterator[str]:
    overall = [factor for factor in summary.factors if not factor.model and factor.ci]
    overall.sort(key=lambda factor: (not factor.separated, -abs(factor.difference or 0)))
    for factor in overall[:_MOST_SENTENCES]:
        value, first = contrast(summary.plan, factor)
        effect = "makes no clear difference from"
        if factor.separated:
            effect = "is better than" if _helps(factor) else "is worse than"
        yield f"The setting {value} {effect} {first} ({_size(factor)})."
    shared = [(factor.name, factor.value, _helps(factor)) for factor in overall if factor.separated]
    own = [f for f in summary.factors if f.model and f.separated]
    for factor in [f for f in own if (f.name, f.value, _helps(f)) not in shared][:_MOST_SENTENCES]:
        value, first = contrast(summary.plan, factor)
        effect = "better" if _helps(factor) else "worse"
        yield f"For {factor.model}, {value} is {effect} than {first} ({_size(factor)})."


def _helps(factor: Factor) -> bool:
    return bool(factor.ci and factor.ci[0] > 0)


def own_headline(summary: Summary) -> str:
    """Answer the question that a baseline or `[vary]` asks, for a run that names no winner."""
    if losses := _losses(summary):
        name = next(iter(losses))
        if len(losses) == 1:
            return f"{name} is {lost_in(summary, name)}."
        base = summary.plan.baseline
        many = f"{len(losses)} of {len(summary.models) - 1} models"
        who = listed(list(losses)) if len(losses) <= _MOST_SENTENCES else many
        return f"{who} are clearly worse than {base}, overall or in a topic."
    clear = [factor for factor in summary.factors if not factor.model and factor.separated]
    clear.sort(key=lambda factor: -abs(factor.difference or 0))
    effects = [
        f"{contrast(summary.plan, factor)[0]} {'adds' if _helps(factor) else 'costs'} "
        f"{abs(100 * (factor.difference or 0)):.0f} points"
        for factor in clear
    ]
    return f"Of the settings, {listed(effects)}." if effects else ""


def about_cpu(summary: Summary) -> Iterator[str]:
    split = [m for m in summary.ranked if m.gpu_share is not None and 0 < m.gpu_share < 1]
    if split:
        names = [f"{m.name} ({1 - (m.gpu_share or 0):.0%})" for m in split]
        yield f"Partly on the CPU, and so slower than on the GPU alone: {listed(names)}."
