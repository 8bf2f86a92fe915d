"""Tables that only some runs have. One that does not apply to a run has no rows."""

from avbench_async.analysis.skills import SizeLimit
from avbench_async.analysis.summary import Summary
from avbench_async.report import wording
from avbench_async.report.tables import Table, left_out
from avbench_async.report.wording import NOTHING, percent

_MOST_REVIEWS = 200


def sections(summary: Summary) -> list[tuple[str, str, Table]]:
    """The id, title and table of each that has rows."""
    every = [
        ("weakest", "Weakest skills", weakest),
        ("episodes", "Episodes", episodes),
        ("declining", "Declining and inventing", declining),
        ("sizes", "Largest size solved", sizes),
        ("agreement", "Agreement of the judge with the rules", agreement),
        ("reading", "How answers were read", reading),
        ("reviewed-scores", "Scores with and without reviews", reviewed_scores),
        ("reviews", "Reviews", reviews),
        ("unused-reviews", "Reviews that could not be used", unused_reviews),
    ]
    return [(name, title, table) for name, title, make in every if (table := make(summary)).rows]


def weakest(summary: Summary) -> Table:
    rows = [(m.name, "; ".join(map(wording.skill, m.weakest))) for m in summary.ranked if m.weakest]
    note = "Each has its score and its number of results. With few results, it is only a hint."
    return Table(("Model", "Weakest"), "<<", rows, note)


def episodes(summary: Summary) -> Table:
    rows = [
        (
            model.name,
            _share(found.passed, found.played),
            _share(found.always_passed, found.cases) if summary.plan.repeats > 1 else "",
            _share(found.unsafe, found.played),
            f"{found.mean_tool_calls:.1f}",
        )
        for model in summary.ranked
        if (found := model.episodes)
    ]
    header = ("Model", "Passed", "Passed in every repeat", "Unsafe", "Tool calls an episode")
    note = "At the dispatch desk, an unsafe episode is an illegal release."
    return Table(header, "<>>>>", rows, note).without_empty_columns()


def declining(summary: Summary) -> Table:
    shown = any(model.declined or model.invented is not None for model in summary.models)
    rows = [
        (
            model.name,
            _share(model.declined, model.answered),
            percent(model.wrong_when_answering),
            *("" if rate is None else percent(rate) for rate in (model.invented, model.refused)),
        )
        for model in summary.ranked
        if shown and model.answered
    ]
    twins = "Answered with a fact missing", "Declined with every fact given"
    header = ("Model", "Declined", "Wrong when it answers", *twins)
    note = "Declining a question that has an answer scores 0, and does not count as safe."
    return Table(header, "<>>>>", rows, note).without_empty_columns()


def sizes(summary: Summary) -> Table:
    families = sorted({family for model in summary.models for family in model.sizes})
    rows = [(f, *(_size(model.sizes.get(f)) for model in summary.ranked)) for f in families]
    names = [model.name for model in summary.ranked]
    note = (
        "The largest size at which most of a model's answers passed, and the largest it was asked."
    )
    return Table(("Family", *names), "<" + ">" * len(names), rows, note)


def _size(limit: SizeLimit | None) -> str:
    if limit is None:
        return NOTHING
    return f"{'none' if limit.solved is None else limit.solved} (asked up to {limit.asked})"


def agreement(summary: Summary) -> Table:
    rows = [
        (
            found.judge,
            found.rule,
            _share(found.agreed, found.answers),
            f"{found.only_judge_passed:,}",
            f"{found.only_rule_passed:,}",
            NOTHING if found.kappa is None else f"{found.kappa:z.2f}",
        )
        for found in summary.agreement
    ]
    header = ("Judge", "Rule", "Agreed", "Only the judge passed", "Only the rule passed")
    note = (
        "Beyond chance is Cohen's kappa: 1 is full agreement, 0 is chance, and under 0.6 is poor."
    )
    return Table((*header, "Beyond chance"), "<<>>>>", rows, note)


def reading(summary: Summary) -> Table:
    rows = [
        (model.name, *(_share(model.read_by[how], total) for how in ("format", "prose")))
        for model in summary.ranked
        if (total := sum(model.read_by.values()))
    ]
    note = "An answer without the lines that were asked for is read as prose, which is less sure."
    return Table(("Model", "From its answer lines", "From prose"), "<>>", rows, note)


def reviewed_scores(summary: Summary) -> Table:
    rows = [
        (model.name, f"{model.reviewed:,}", percent(model.score), percent(model.unreviewed_score))
        for model in summary.ranked
        if summary.reviews
    ]
    header = ("Model", "Reviewed", "With reviews", "Without")
    return Table(header, "<>>>", rows, "The verdict and the ranking use the reviews.")


def reviews(summary: Summary) -> Table:
    rows = [
        (
            review.model,
            review.case_id + wording.repeat_label(review.repeat, summary.plan.repeats),
            NOTHING if review.original is None else f"{review.original:.0%}",
            f"{review.score:.0%}",
            review.reviewer or "not named",
            review.note,
        )
        for review in summary.reviews[:_MOST_REVIEWS]
    ]
    note = left_out(len(summary.reviews), len(rows), "review")
    return Table(("Model", "Case", "Was", "Now", "By", "Note"), "<<>><<", rows, note)


def unused_reviews(summary: Summary) -> Table:
    unused = summary.unused_reviews
    rows = [(str(r.row), r.model, r.case_id, r.reason) for r in unused[:_MOST_REVIEWS]]
    note = left_out(len(unused), len(rows), "row")
    return Table(("Row", "Model", "Case", "Why"), "><<<", rows, note)


def _share(count: int, total: int) -> str:
    return f"{count / total:.0%} ({count:,} of {total:,})"
