"""Summaries for the terminal. All text goes to rich as `Text`, so none of it is markup."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from avbench_async.analysis.model_summary import ModelSummary
from avbench_async.analysis.summary import Summary
from avbench_async.report import details, plots, tables, wording
from avbench_async.report.tables import Table
from avbench_async.report.verdict import verdict
from avbench_async.text import counted, printable


def show_summary(console: Console, summary: Summary) -> None:
    """Print the verdict, the ranking, the cautions and what went wrong."""
    words = verdict(summary)
    console.print(text(words.headline, "bold"))
    for paragraph in filter(None, (words.certainty, words.findings, words.safety)):
        console.print(text(paragraph))
    # These two columns would not fit in 80 characters, so they follow as lines.
    show_table(console, tables.ranking(summary).without("Unsafe", "Notes"))
    for paragraph, style in ((words.left_out, "yellow"), (words.more, "")):
        if paragraph:
            console.print(text(paragraph, style))
    for model in summary.ranked:
        if notes := _model_line(summary, model):
            console.print(text(f"{model.name}: {notes}."))
    for part in plots.parts(summary):
        show_table(console, part.table())
    if (episodes := details.episodes(summary)).rows:
        show_table(console, episodes)
    for message, fix in wording.cautions(summary):
        console.print(text(f"Caution: {message}", "bold yellow"))
        show_indented(console, f"Fix: {fix}")
    for what, fix, example in wording.trouble(summary):
        console.print(text(what, "yellow"))
        if example:
            show_indented(console, f"First message: {example}", "dim")
        show_indented(console, f"Fix: {fix}")
    console.print(text(wording.NOTICE, "dim"))


def _model_line(summary: Summary, model: ModelSummary) -> str:
    parts = [wording.unsafe(model), f"{model.declined:,} declined" if model.declined else ""]
    if model.cases < summary.cases:
        parts.append(f"its score rests on {model.cases:,} of {counted(summary.cases, 'case')}")
    if model.reviewed:
        reviewers = {r.reviewer: None for r in summary.reviews if r.model == model.name}
        names = wording.listed([name for name in reviewers if name])
        parts.append(
            f"{counted(model.reviewed, 'answer')} reviewed{names and f' by {names}'}, "
            f"without which it scores {wording.percent(model.unreviewed_score)}"
        )
    return "; ".join(filter(None, parts))


def text(words: str, style: str = "") -> Text:
    return Text(printable(" ".join(words.split())), style)


def show_indented(console: Console, words: str, style: str = "") -> None:
    console.print(Padding(text(words, style), (0, 0, 0, 2), expand=False))


def show_table(console: Console, table: Table) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for title, side in zip(table.header, table.align, strict=True):
        # Only names give way on a narrow screen, and they fold so as to lose no letter.
        is_name = side == "<" and title != "Rank"
        grid.add_column(
            text(title),
            justify="right" if side == ">" else "left",
            no_wrap=not is_name,
            overflow="fold",
        )
    for row in table.rows:
        grid.add_row(*map(text, row))
    console.print()
    console.print(grid)
    if table.note:
        console.print(text(table.note, "dim"))
    console.print()
