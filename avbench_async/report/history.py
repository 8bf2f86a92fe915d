"""history.html and history.json."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import orjson

from avbench_async.analysis.history import History, RunScore
from avbench_async.errors import UsageError
from avbench_async.report import wording
from avbench_async.report.tables import Table
from avbench_async.report.templating import join_files, template
from avbench_async.report.write import write_reports
from avbench_async.store.files import replacing
from avbench_async.text import counted

FORMAT = 1
_WIDTH, _INSET = 300, 10


def write_history(results: Path, history: History) -> None:
    """Write both files, and the reports of any run that was killed before it wrote its own."""
    folders = {run.folder for model in history.models for run in model.runs}
    for folder in folders:
        if not (results / folder / "report.html").exists():
            with suppress(UsageError, OSError):
                write_reports(results / folder)
    reported = {name for name in folders if (results / name / "report.html").exists()}
    with replacing(results / "history.json") as data, replacing(results / "history.html") as page:
        members = {"format": FORMAT, "notice": wording.NOTICE, **vars(history)}
        data.write(orjson.dumps(members, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
        page.write(render_history(history, reported).encode())


def render_history(
    history: History, reported: set[str], listed: Sequence[tuple[str, str]] = ()
) -> str:
    """Make the page. It links to the `reported` folders, and opens with the `listed` ones."""
    starts = sorted(run.started for model in history.models for run in model.runs if run.started)
    return template("history.html").render(
        history=history,
        listed=listed,
        table=leaderboard(history) if history.models else None,
        falls=falls(history),
        starts=starts,
        across=_time_axis(starts),
        reported=reported,
        style=join_files(["page.css"]),
    )


def _time_axis(starts: list[str]) -> Callable[[RunScore], float]:
    """Make the function that places a run across a chart. Every model's chart uses the same."""
    times = {start: datetime.fromisoformat(start).timestamp() for start in starts}
    first, last = min(times.values(), default=0), max(times.values(), default=0)

    def across(run: RunScore) -> float:
        share = (times.get(run.started or "", first) - first) / (last - first or 1)
        return round(_INSET + share * (_WIDTH - 2 * _INSET), 1) if last > first else _WIDTH / 2

    return across


def falls(history: History) -> list[str]:
    """Say which model got clearly worse, when, and in which topic. The latest comes first."""
    found = []
    for model in history.models:
        for run in model.runs:
            worse = [move for move in run.moves if move.outcome == "worse"]
            if not worse:
                continue
            when = wording.moment(run.started) if run.started else run.folder
            where = [
                f"{f'in {move.category}' if move.category else 'overall'}, {wording.move(move)}"
                for move in worse
            ]
            why = [f"It had other {wording.listed(run.changes)}."] * bool(run.changes)
            why += [f"{wording.failed(run.failed)}."] * bool(run.failed)
            sentence = f"{model.name} got worse in the run of {when}: {'; '.join(where)}."
            found.append((run.started or "", " ".join([sentence, *why])))
    return [sentence for _, sentence in sorted(found, reverse=True)]


def leaderboard(history: History) -> Table:
    leader = history.models[0].name
    pairs = {p.rival_of(leader): p for p in history.comparisons if leader in (p.a, p.b)}
    rows = []
    for model in history.models:
        against = ""
        if pair := pairs.get(model.name):
            gap = f"{wording.points(pair.lead_of(model.name))} on {counted(pair.cases, 'case')}"
            clear = "clear" if pair.winner else "could be chance"
            against = f"{gap}: {clear}" if pair.cases else "no case in common"
        shared = "" if model.shared_score is None else wording.percent(model.shared_score)
        last = (model.runs[-1].started or "")[:10] + " (partial)" * model.runs[-1].partial
        rows.append((wording.place(model), model.name, shared, wording.cell(model), against, last))
    scores = "On shared cases", "On all its cases"
    note = (
        f"All models share {counted(history.shared_cases, 'case')}; each pair is compared on those "
        "that both answered. Only a model's latest answer to each case counts, and none from "
        "before its weights, settings or results last changed."
    )
    header = "Rank", "Model", *scores, "Against the leader", "Last run"
    return Table(header, "<<>><<", rows, note).without_empty_columns()
