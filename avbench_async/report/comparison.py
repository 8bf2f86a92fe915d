"""A comparison of runs in words, for the terminal and for JUnit files."""

from collections.abc import Iterator

import orjson
from rich.console import Console

from avbench_async.analysis.changes import Change, Difference
from avbench_async.analysis.compare import CaseChange, ModelChange, RunComparison
from avbench_async.report import wording
from avbench_async.report.junit import JunitCase
from avbench_async.report.tables import Table
from avbench_async.report.terminal import show_indented, show_table, text
from avbench_async.text import counted

_MOST_CASES = 5
_LONGEST_VALUE = 40
_STYLES = {"worse": "bold red", "better": "bold green", "unsure": "bold yellow"}


def notes(comparison: RunComparison) -> Iterator[str]:
    """Say what was left out, and what limits the comparison."""
    if changed := comparison.changed_cases:
        yield f"Left out: {counted(changed, 'case')} whose prompt, image or key changed."
    if unshared := comparison.unshared_cases:
        yield f"Left out: {counted(unshared, 'case')} not in every run."
    if comparison.scorers:
        names = ", ".join(comparison.scorers)
        yield f"The runs' scorers differ, so all are graded here with: {names}."
    elif comparison.scorers is not None:
        yield "The runs have no scorer in common, so a change may be the scorer's doing."
    for entrant in comparison.entrants:
        if entrant.missing:
            yield f"Partial: {entrant.label} lacks {counted(entrant.missing, 'score')}."
    last = {each.model for each in comparison.entrants if each.run == len(comparison.runs)}
    if gone := list(dict.fromkeys(e.model for e in comparison.entrants if e.model not in last)):
        yield f"Not in the last run: {wording.listed(gone)}."
    if (starts := [run.started for run in comparison.runs if run.started]) != sorted(starts):
        yield "The runs are not given oldest first, so better and worse may be reversed."
    for change in comparison.changes:
        if change.copied:
            count, test = counted(change.copied, "case"), change.test
            yield f"Left out: {count} on which {test.a} reuses the answers of {test.b}."


def describe(change: ModelChange, claim: Change) -> tuple[str, str]:
    """Word one claim, as its outcome and the figures behind that."""
    later, earlier = change.test.a, change.test.b
    where = f" in {claim.category}" if claim.category else ""
    outcome = {
        "worse": f"{later} is clearly worse than {earlier}{where}.",
        "better": f"{later} is clearly better than {earlier}{where}.",
        "unsure": f"Cannot tell whether {later} is worse than {earlier}: the fall could be chance.",
        "too_few": f"Cannot tell whether {later} is worse than {earlier}: too few cases in common.",
        "reused": f"{later} has no new answer to compare with {earlier}.",
        "steady": f"{later} is not shown to be worse than {earlier}{where}.",
    }[claim.outcome]
    if not claim.ci:
        return outcome, ""
    figures = f"{wording.move(claim)}."
    if claim.outcome in ("steady", "unsure") and claim.ci[0] < 0:
        figures += f" A fall of up to {-100 * claim.ci[0]:.1f} points could have been missed."
    return outcome, figures


def junit_cases(comparison: RunComparison) -> list[JunitCase]:
    """Make a JUnit test case of each model's claims."""
    return [
        JunitCase(
            change.test.a,
            f"not worse {f'in {claim.category}' if claim.category else 'overall'}",
            change.gate(claim),
            " ".join(describe(change, claim)).strip(),
        )
        for change in comparison.changes
        for claim in change.claims
    ]


def show_comparison(console: Console, comparison: RunComparison) -> None:
    """Print the scores on the shared cases, the claims, and the cases that got better or worse."""
    for number, run in enumerate(comparison.runs, 1):
        started = f", started {wording.moment(run.started)}" if run.started else ""
        console.print(text(f"Run {number}: {run.folder}{started}"), soft_wrap=True)
    shared = f"The runs share {counted(comparison.shared_cases, 'unchanged case')}."
    console.print(text(" ".join([shared, *notes(comparison)])))
    rows = [
        (
            entrant.label,
            wording.percent(entrant.score),
            wording.span(entrant.on_suite_ci),
            f"{entrant.answered:,}/{entrant.planned:,}",
        )
        for entrant in comparison.entrants
    ]
    show_table(console, Table(("Model", "Score", "95% interval", "Scored"), "<>>>", rows))
    for change in comparison.changes:
        _show_change(console, change)
        console.print()
    console.print(text(wording.NOTICE, "dim"))


def _show_change(console: Console, change: ModelChange) -> None:
    overall, *topics = change.claims
    moved = [claim for claim in topics if claim.outcome in ("worse", "better")]
    for claim in sorted([overall, *moved], key=lambda claim: claim.outcome != "worse"):
        outcome, figures = describe(change, claim)
        console.print(text(outcome, _STYLES.get(claim.outcome, "bold")), soft_wrap=True)
        if figures:
            show_indented(console, figures)
    if change.failed:
        show_indented(console, f"{wording.failed(change.failed)}.")
    if change.differences:
        show_indented(console, f"What differs: {'; '.join(map(_differs, change.differences))}.")
    for word, moves in (("Better", change.better), ("Worse", change.worse)):
        if moves:
            show_indented(console, f"{word} on {counted(len(moves), 'case')}: {_moves(moves)}")


def _differs(difference: Difference) -> str:
    def shown(value: object) -> str:
        full = "unset" if value is None else orjson.dumps(value).decode()
        return full if len(full) <= _LONGEST_VALUE else f'{full[:_LONGEST_VALUE]}..."'

    name = "the weights' digest" if difference.name == "digest" else difference.name
    return f"{name} was {shown(difference.before)}, and is {shown(difference.after)}"


def _moves(moves: list[CaseChange]) -> str:
    """Name cases, with the two scores unless the move was between none and all."""
    named = [
        m.case_id + ("" if abs(m.after - m.before) == 1 else f" ({m.before:.0%} to {m.after:.0%})")
        for m in moves[:_MOST_CASES]
    ]
    more = f" and {left:,} more (--json has all)" if (left := len(moves) - len(named)) else ""
    return ", ".join(named) + more
