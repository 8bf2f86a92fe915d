"""Cautions: reasons why a verdict may not be what it seems, each with its fix."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from avbench_async.analysis.intervals import score_interval
from avbench_async.analysis.model_summary import ModelSummary
from avbench_async.analysis.summary import Summary
from avbench_async.analysis.verdict import NEAR_ZERO
from avbench_async.report.advice import truncation_fix
from avbench_async.store.plan import PlannedModel
from avbench_async.store.reviews import REVIEWS_FILE
from avbench_async.text import counted

_MOST_ROWS_NAMED = 3
_FEW_EMPTY = 0.05
_LEAST_REPLICA_GAP = 0.05  # between the ends of their intervals


@dataclass(frozen=True, slots=True)
class Caution:
    kind: str
    model: str | None  # None if it is about the whole run
    message: str
    fix: str


def find_cautions(run: Summary) -> list[Caution]:
    cautions = [
        caution
        for find in _MODEL_CAUTIONS
        for model, planned in zip(run.models, run.plan.models, strict=True)
        if (caution := find(model, planned)) and not (find is _empty and _is_harmless(model, run))
    ]
    return [*cautions, *_judges(run), *_reviews(run), *_whole_run(run)]


def _is_harmless(model: ModelSummary, run: Summary) -> bool:
    """Whether a model's empty answers are few, and the verdict would stand had they been right."""
    best, share = run.verdict.recommended, model.empty / max(model.answered, 1)
    pairs = [pair for pair in run.comparisons if {pair.a, pair.b} == {best, model.name}]
    leads = [min(map(abs, p.on_suite.ci or (0,))) if p.winner == best else 0 for p in pairs]
    return best is not None and share <= min([_FEW_EMPTY, *leads])


def _weights(model: ModelSummary, planned: PlannedModel) -> Caution | None:
    if not planned.digest_now:
        return None
    return Caution(
        "weights",
        model.name,
        f"{model.name} has other weights or another server version now. Its score is from before.",
        "Ask it again in a new run: run --reuse keeps the other models' answers.",
    )


def _skipped(model: ModelSummary, _: PlannedModel) -> Caution | None:
    if not model.skipped or model.skipped < model.planned:
        return None
    return Caution(
        "skipped",
        model.name,
        f"{model.name} skipped every case, so it was not tested: {model.problems[0].example}.",
        "Correct its tools or vision setting or its server's, or give it cases that it takes.",
    )


def _thinking(model: ModelSummary, planned: PlannedModel) -> Caution | None:
    if not model.thinking or planned.generation.think or planned.facts.always_thinks:
        return None
    return Caution(
        "thinking",
        model.name,
        f"{model.name} sent reasoning with {counted(model.thinking, 'answer')} although "
        "think = false. That uses up max_tokens, and other models may not have reasoned.",
        "Name its endpoint's dialect, so that think = false reaches the server. If the model "
        "cannot turn reasoning off, set think and a larger max_tokens for it.",
    )


def _empty(model: ModelSummary, planned: PlannedModel) -> Caution | None:
    if not model.empty:
        return None
    fix = "Check the model's chat template, its tool template and the server's log."
    if 2 * model.empty_at_token_cap > model.empty:
        fix = f"It reached the token cap first. {truncation_fix(planned.generation)}"
    return Caution(
        "empty",
        model.name,
        f"{model.name} gave {counted(model.empty, 'empty answer')}, of "
        f"{model.answered + model.ungraded:,}, and scores 0 there.",
        fix,
    )


def _replicas(model: ModelSummary, planned: PlannedModel) -> Caution | None:
    """Find two replicas of one model whose pass rates have intervals that do not overlap."""
    replicas = model.replicas
    if len(replicas) < 2 or len(planned.endpoints) < 2:
        return None
    limits = {
        name: score_interval(Counter({(1.0, 1): passed, (0.0, 1): scored - passed}))
        for name, (passed, scored) in replicas.items()
    }
    worst, best = min(limits, key=lambda n: limits[n][1]), max(limits, key=lambda n: limits[n][0])
    if limits[best][0] - limits[worst][1] < _LEAST_REPLICA_GAP:
        return None
    low, high = (f"{replicas[n][0]:,} of {replicas[n][1]:,} on {n}" for n in (worst, best))
    return Caution(
        "replicas",
        model.name,
        f"{model.name} passed {low}, but {high}. One replica may be faulty.",
        "Check that both serve the same model with the same template, then run with --fresh.",
    )


def _letter(model: ModelSummary, _: PlannedModel) -> Caution | None:
    if not (found := model.favoured_letter):
        return None
    return Caution(
        "letter",
        model.name,
        f"{model.name} favours option {found.letter}: it chose it in {found.chosen:,} of "
        f"{counted(found.answers, 'answer')}, and it was the right option in {found.right:,}.",
        "So that the order of the options cannot decide its score, set rotate_choices = true and "
        "as many repeats as there are options.",
    )


def _settings(model: ModelSummary, _: PlannedModel) -> Caution | None:
    if "temperature" not in model.dropped_settings:
        return None
    return Caution(
        "settings",
        model.name,
        f"The server of {model.name} refused the temperature and used its own, so the answers "
        "vary from run to run.",
        "Set repeats above 1 to average over them.",
    )


_MODEL_CAUTIONS = _weights, _skipped, _thinking, _empty, _replicas, _settings, _letter


def _judges(run: Summary) -> Iterator[Caution]:
    for found in run.agreement:
        if found.is_poor:
            yield Caution(
                "judge",
                None,
                f"The scorer {found.judge!r} agrees poorly with {found.rule!r}. Of "
                f"{counted(found.answers, 'answer')}, it passed {found.only_judge_passed:,} that "
                f"{found.rule!r} failed, and failed {found.only_rule_passed:,} that it passed.",
                "Read those answers in report.html. Then use a stronger judge, or change its pass "
                f"mark, or put {found.rule!r} first in scorers.",
            )
    judges = {scorer.judge.model: scorer.judge for scorer in run.plan.scorers if scorer.judge}
    for judge in judges.values():
        for model in run.plan.models:
            if _is_same_model(judge, model):
                message = f"{model.name} is also the judge, which may favour its own answers."
                fix = "Choose a judge that is not one of the models compared."
                yield Caution("judge", model.name, message, fix)
        if judge.digest_now:
            message = f"The judge {judge.model} has other weights or another server version now."
            yield Caution("weights", None, message, "To judge again, start a run with --reuse.")


def _is_same_model(a: PlannedModel, b: PlannedModel) -> bool:
    names = {model.model.removesuffix(":latest") for model in (a, b)}
    return len(names) == 1 or (a.facts.digest is not None and a.facts.digest == b.facts.digest)


def _reviews(run: Summary) -> Iterator[Caution]:
    fix = "Correct that file, then rebuild the reports with: avbench report DIR."
    if run.reviews_error:
        yield Caution("reviews", None, f"Some reviews do not count: {run.reviews_error}", fix)
    if unused := run.unused_reviews:
        named = [f"Row {each.row}: {each.reason}." for each in unused[:_MOST_ROWS_NAMED]]
        more = ["report.md lists the others."] if len(unused) > len(named) else []
        count = f"{REVIEWS_FILE} has {counted(len(unused), 'row')} that could not be used."
        yield Caution("reviews", None, " ".join([count, *named, *more]), fix)


def _whole_run(run: Summary) -> Iterator[Caution]:
    # Each model is named once, beside the first model that it repeats.
    for name, first in {b: a for a, b in reversed(run.identical)}.items():
        yield Caution(
            "identical",
            name,
            f"{name} gives the same replies as {first}, word for word, so they may be one model.",
            "Check that the server applies what should differ: its weights, adapter or settings.",
        )
    if before := run.plan.narrowed_from:
        yield Caution(
            "narrowed",
            None,
            f"This run had {before:,} cases, and was resumed with flags that keep fewer.",
            "The other answers are kept. To report on them all, resume it with its first flags.",
        )
    scores = [model.score for model in run.models if model.score is not None]
    if scores and max(scores) < NEAR_ZERO:
        who = "Every model" if len(scores) > 1 else run.ranked[0].name
        yield Caution(
            "near_zero",
            None,
            f"{who} scored near zero (under {NEAR_ZERO:.0%}), so this run says little.",
            "Read a few answers in report.html. If they are simply wrong, use easier cases, such "
            'as the suite "basics", or larger models.',
        )
