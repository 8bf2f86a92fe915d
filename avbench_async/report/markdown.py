"""report.md: the verdict and the main tables, to paste into a pull request or a chat."""

import re
from collections.abc import Iterable, Iterator

from avbench_async.analysis.summary import Summary
from avbench_async.report import details, plots, tables, wording
from avbench_async.report.tables import Table
from avbench_async.report.verdict import verdict
from avbench_async.text import counted, printable

_MOST_MISTAKES = 5
_MOST_MISSED = 40
_SPECIAL = re.compile(
    r"""[\\`*\[\]|#~$]
      | (?<![^\W_])_ | _(?![^\W_])      # inside a word, an underscore is plain
      | :(?=//) | (?<=www)\.            # bare addresses become links
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_MARKER = re.compile(r"^(\d*)([-+.)])(?= |-|$)")
# No escape stops GitHub from linking an e-mail address or a user; a word joiner does.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u2060"})


def escape(text: str) -> str:
    """`text` on one line, with nothing that Markdown would take for markup or a link."""
    return _SPECIAL.sub(r"\\\g<0>", printable(" ".join(text.split()))).translate(_ENTITIES)


def render_markdown(summary: Summary) -> str:
    return "\n\n".join(filter(None, _blocks(summary))) + "\n"


def _blocks(summary: Summary) -> Iterator[str]:
    yield f"# {escape(summary.plan.name)}"
    words = verdict(summary)
    support = escape(f"{words.certainty} {words.findings} {words.safety}")
    yield f"**{escape(words.headline)}** {support}".strip()
    yield _table(tables.ranking(summary))
    yield escape(f"{words.left_out} {words.more}")
    for message, fix in wording.cautions(summary):
        yield f"> **Caution:** {escape(message)} **Fix:** {escape(fix)}"
    yield wording.NOTICE
    for answer in plots.parts(summary):
        yield _section(escape(answer.title), _table(answer.table()))
    yield _section("What went wrong", _bullets(_trouble(summary)))
    yield _section("Pairs", _table(tables.pairs(summary)))
    for _, title, table in details.sections(summary):
        yield _section(title, _table(table))
    names = [model.name for model in summary.ranked]
    for part in tables.breakdowns(summary):
        rows = [
            (label, *(wording.cell(f, wording.notes(f)) for f in figures))
            for _, label, figures in part.rows
        ]
        table = Table((part.title, *names), "<" + ">" * len(names), rows, part.note)
        yield _section(f"By {part.title.lower()}", _table(table))
    yield _section("Diagnosis", _bullets(_diagnosis(summary)))
    yield _section("Missed by every model", _missed(summary))
    yield _section("Speed", _table(tables.speed(summary)))
    yield _section("Scorers", _table(tables.scorers(summary)))
    yield _section("Where final and checklist disagree", _table(tables.disagreements(summary)))
    facts = _bullets(f"{label}: {value}" for label, value in tables.run_facts(summary))
    yield _section("What was run", f"{facts}\n\n{_table(tables.settings(summary))}")


def _section(title: str, body: str) -> str:
    return body and f"## {title}\n\n{body}"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join("- " + _LIST_MARKER.sub(r"\1\\\2", escape(item)) for item in items)


def _table(table: Table) -> str:
    if not table.rows:
        return ""
    rule = ["---:" if side == ">" else "---" for side in table.align]
    lines = [map(escape, table.header), rule, *(map(escape, row) for row in table.rows)]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return f"{grid}\n\n{escape(table.note)}" if table.note else grid


def _trouble(summary: Summary) -> Iterator[str]:
    for what, fix, example in wording.trouble(summary):
        yield f"{what} Fix: {fix}" + (f" First message: {example}" if example else "")


def _diagnosis(summary: Summary) -> Iterator[str]:
    for model in summary.ranked:
        made = [f"{m.name} in {m.count:,} of {m.chances:,}" for m in model.mistakes]
        if made:
            yield f"{model.name}: {'; '.join(made[:_MOST_MISTAKES])}."


def _missed(summary: Summary) -> str:
    if not summary.missed_by_all or len(summary.models) == 1:
        return ""
    shown = summary.missed_cases[:_MOST_MISSED]
    more = f" and {left:,} more" if (left := summary.missed_by_all - len(shown)) else ""
    count = counted(summary.missed_by_all, "case")
    return escape(f"{count}, which may be hard or faulty: {', '.join(shown)}{more}.")
