"""The sentences and number forms that all reports share, as plain text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from avbench_async.analysis.incidents import KINDS, IncidentKind
from avbench_async.analysis.intervals import Estimate, Interval
from avbench_async.analysis.model_summary import Figure, ModelSummary
from avbench_async.analysis.ranking import Comparison
from avbench_async.analysis.skills import Skill
from avbench_async.analysis.summary import Summary
from avbench_async.report.advice import Problem, explain
from avbench_async.report.cautions import find_cautions
from avbench_async.text import counted

if TYPE_CHECKING:
    from avbench_async.analysis.changes import Change
    from avbench_async.analysis.history import ModelHistory

NOTICE = "This is a model comparison, not flight guidance."
NOTHING = "n/a"
_MOST_NAMED = 4
_MOST_OF_A_KIND = 3
_INCIDENTS: dict[IncidentKind, str] = {
    "pending": "not asked",
    "unrated": "without a second scorer's score",
}


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.1%}"


def span(ci: Interval | None) -> str:
    return NOTHING if ci is None else f"{100 * ci[0]:.1f} to {ci[1]:.1%}"


def evidence(found: Estimate) -> list[str]:
    """The interval and the denominator, briefly."""
    if (ci := found.on_suite_ci) is None:
        return []
    return [f"{100 * ci[0]:.0f} to {100 * ci[1]:.0f}", f"n = {found.answered:,}"]


def cell(found: Estimate, beside: str = "") -> str:
    """A score for a crowded table: `75% (47 to 91; n = 12; 1 error)`."""
    if found.score is None:
        return beside or NOTHING
    return f"{found.score:.0%} ({'; '.join(filter(None, (*evidence(found), beside)))})"


def points(difference: float | None) -> str:
    """A difference of scores in percentage points, with its sign."""
    return NOTHING if difference is None else f"{100 * difference:+z.1f}"


def margin_of(margin: float) -> str:
    return f"{100 * margin:g} point{'' if margin == 0.01 else 's'}"


def move(change: "Change") -> str:
    """Give the size of a change between runs: `-12.0 points (-20.1 to -4.2) on 280 cases`."""
    low, high = map(points, change.ci or (None, None))
    cases = counted(change.cases, "case")
    return f"{points(change.difference)} points ({low} to {high}) on {cases}"


def failed(cases: int) -> str:
    return f"Counted as failed, because of an error or a skip: {counted(cases, 'case')}"


def seconds(span_s: float | None) -> str:
    if span_s is None:
        return NOTHING
    return f"{span_s * 1000:.0f} ms" if span_s < 0.9995 else f"{span_s:,.1f} s"


def megabytes(size_mb: float) -> str:
    return f"{size_mb / 1000:,.1f} GB" if size_mb >= 1000 else f"{size_mb:.0f} MB"


def memory(model: ModelSummary) -> str:
    """Give a model's memory, such as `5.2 GB, 40% on the CPU`. Empty if it is not known."""
    if not model.memory_mb:
        return ""
    share = 1 if model.gpu_share is None else model.gpu_share
    return megabytes(model.memory_mb) + (f", {1 - share:.0%} on the CPU" if share < 1 else "")


def moment(iso: str) -> str:
    """A time in ISO 8601 and UTC, as `2026-10-07 21:04:21 UTC`."""
    return iso.replace("T", " ").replace("+00:00", " UTC")


def listed(names: Sequence[str], last: str = "and") -> str:
    """`a, b and c`, with a count in place of the end of a long list."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"]
    return f" {last} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def place(model: "ModelSummary | ModelHistory") -> str:
    """A rank, or for a tie the ranks that the model could have."""
    if not model.rank_range:
        return NOTHING
    best, worst = model.rank_range
    return str(best) if best == worst else f"{best}-{worst}"


def incident_count(kind: IncidentKind, count: int) -> str:
    if kind == "errors":
        return counted(count, "error")
    return f"{count:,} {_INCIDENTS.get(kind, kind)}"


def notes(figure: Figure) -> str:
    """What stands beside a score, such as `2 errors, 1 truncated`. Empty if all went well."""
    counts = {kind: getattr(figure, kind) for kind in KINDS if kind != "unrated"}
    return ", ".join(incident_count(kind, count) for kind, count in counts.items() if count)


def model_notes(summary: Summary, model: ModelSummary) -> str:
    """The same for a model's whole score."""
    fewer = model.cases < summary.cases and f"on only {model.cases:,} of {summary.cases:,} cases"
    reviewed = model.reviewed and f"{model.reviewed:,} reviewed"
    declined = model.declined and f"{model.declined:,} declined"
    return ", ".join(filter(None, (fewer or "", notes(model), declined or "", reviewed or "")))


def unsafe(model: ModelSummary) -> str:
    """`unsafe in 12 of 140 (5 to 14%)`. Empty if none of its cases has a dangerous side."""
    if model.unsafe_on_suite_ci is None:
        return ""
    low, high = model.unsafe_on_suite_ci
    return f"unsafe in {model.unsafe:,} of {model.unsafe_chances:,} ({100 * low:.0f} to {high:.0%})"


def skill(found: Skill) -> str:
    return f"{found.name} {found.score:.0%} of {found.answered:,}"


def repeat_label(repeat: int, repeats: int) -> str:
    """What follows a case's id. People count repeats from 1, and files from 0."""
    return f", repeat {repeat + 1}" if repeats > 1 else ""


def cautions(summary: Summary) -> list[tuple[str, str]]:
    """Each message with its fix. Those that share a kind and a fix are given together."""
    alike: dict[tuple[str, str], list[str]] = {}
    for caution in find_cautions(summary):
        alike.setdefault((caution.kind, caution.fix), []).append(caution.message)
    lines = []
    for (_, fix), messages in alike.items():
        left = len(messages) - _MOST_OF_A_KIND
        more = [f"results.json has {left:,} more like these."] if left > 0 else []
        lines.append((" ".join(messages[:_MOST_OF_A_KIND] + more), fix))
    return lines


def all_clear(summary: Summary) -> str | None:
    """A sentence for a run with no caution and no incident."""
    if find_cautions(summary) or any(model.problems for model in summary.models):
        return None
    return "Nothing went wrong: no result is missing, skipped, empty or cut off."


def trouble(summary: Summary) -> list[tuple[str, str, str | None]]:
    """For each thing that went wrong: what happened to which models, the fix, and a message."""
    alike: dict[tuple[IncidentKind, str, str], list[tuple[str, Problem]]] = {}
    for model in summary.models:
        for problem in explain(model, summary.plan):
            key = problem.kind, problem.description, problem.fix
            alike.setdefault(key, []).append((model.name, problem))
    lines = []
    for (kind, description, fix), met in sorted(alike.items(), key=lambda a: KINDS.index(a[0][0])):
        total = sum(problem.count for _, problem in met)
        who = listed([f"{name} ({p.count:,})" if len(met) > 1 else name for name, p in met])
        lines.append(
            (f"{incident_count(kind, total)} for {who}: {description}.", fix, met[0][1].example)
        )
    return lines


def outcome_of(pair: Comparison) -> str:
    """Say what the claims about a pair come to."""
    if pair.winner:
        is_wide = pair.separated and pair.clusters < pair.cases
        return f"{pair.winner} is better{', likely on other skills too' if is_wide else ''}"
    if pair.on_suite.level:
        return "level"
    return "cannot separate" if pair.cases else "no case in common"
