"""The tables that the page, report.md and the terminal share, as plain text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import orjson

from avbench_async.analysis.model_summary import Figure
from avbench_async.analysis.ranking import Comparison
from avbench_async.analysis.summary import Summary
from avbench_async.report import wording
from avbench_async.report.wording import NOTHING, percent, seconds
from avbench_async.store.plan import PlannedModel
from avbench_async.text import counted, duration

FACET_TITLES = {
    "category": "Topic",
    "mode": "Question style",
    "difficulty": "Difficulty",
    "family": "Family",
    "wording": "Wording",
}
MODES = {
    "text": "Worked problem or episode (text)",
    "qa": "Short answer (qa)",
    "image": "Picture (image)",
}
_LEVELS = {"easy": 0, "medium": 1, "hard": 2}
_MOST_GROUPS = 200
_MOST_PAIRS = 66  # all the pairs of twelve models


@dataclass(frozen=True, slots=True)
class Table:
    """`align` has `<` or `>` for each column."""

    header: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]
    note: str = ""

    def without(self, *titles: str) -> "Table":
        """The table less the columns that have these titles."""
        kept = [at for at, title in enumerate(self.header) if title not in titles]
        header, *rows = ([cells[at] for at in kept] for cells in (self.header, *self.rows))
        return Table(header, "".join(self.align[at] for at in kept), rows, self.note)

    def without_empty_columns(self) -> "Table":
        columns = zip(self.header, *self.rows, strict=True)
        return self.without(*(title for title, *cells in columns if not any(cells)))


@dataclass(frozen=True, slots=True)
class Breakdown:
    """A row for each value of a facet: the value, its label, and the ranked models' figures."""

    facet: str
    title: str
    rows: list[tuple[str, str, list[Figure]]]
    note: str


def ranking(summary: Summary) -> Table:
    rows = [
        (
            wording.place(model),
            model.name,
            percent(model.score),
            wording.span(model.on_suite_ci),
            percent(model.pass_rate),
            f"{model.answered:,}/{model.planned:,}",
            wording.unsafe(model).removeprefix("unsafe in "),
            wording.model_notes(summary, model),
        )
        for model in summary.ranked
    ]
    header = ("Rank", "Model", "Score", "95% interval", "Passed", "Scored", "Unsafe", "Notes")
    return Table(header, "<<>>>>><", rows, ranking_note(summary)).without_empty_columns()


def ranking_note(summary: Summary) -> str:
    ranked = [model for model in summary.ranked if model.rank_range]
    notes = []
    if summary.chance_score is not None and ranked:
        notes.append(f"Answering blindly would score {percent(summary.chance_score)}.")
    if summary.plan.mix:
        variants, fixed = summary.plan.mix
        notes.append(f"Fixed cases carry {fixed / (variants + fixed):.0%} of each score.")
    if any(model.rank_range != (model.rank, model.rank) for model in ranked):
        notes.append("A range of ranks is a tie: the evidence allows any place in it.")
    if len({model.answered for model in ranked}) > 1 or any(
        model.shared_score is None or abs(model.shared_score - (model.score or 0)) > 1e-9
        for model in ranked[1:]
    ):
        notes.append("The models answered different cases, so the order goes by pairs.")
        if summary.shared_cases:
            scores = ", ".join(f"{model.name} {percent(model.shared_score)}" for model in ranked)
            notes.append(f"On the {counted(summary.shared_cases, 'case')} all answered: {scores}.")
    return " ".join(notes)


def shown_pairs(summary: Summary) -> list[tuple[str, Comparison]]:
    """The rows of `pairs`: each pair with its higher-ranked model, the highest first."""
    order = {model.name: place for place, model in enumerate(summary.ranked)}
    tested = [pair for pair in summary.comparisons if pair.cases]
    tested.sort(key=lambda pair: sorted((order[pair.a], order[pair.b])))
    return [(min(pair.a, pair.b, key=order.__getitem__), pair) for pair in tested[:_MOST_PAIRS]]


def pairs(summary: Summary) -> Table:
    rows = [
        (
            first,
            pair.rival_of(first),
            *(f"{count:,}" for count in (pair.cases, *pair.record_of(first))),
            wording.points(pair.lead_of(first)),
            lead_interval(pair, first),
            wording.outcome_of(pair),
        )
        for first, pair in shown_pairs(summary)
    ]
    header = ("Model", "Against", "Cases", "Won", "Lost", "Lead, points", "95% interval")
    tested = sum(bool(pair.cases) for pair in summary.comparisons)
    note = (
        "The intervals are for these skills. They allow for the number of pairs, and for any "
        f"outcome of a missing result. {left_out(tested, len(rows), 'pair')}"
    )
    return Table((*header, "Verdict"), "<<>>>>><", rows, note.strip())


def lead_interval(pair: Comparison, name: str) -> str:
    """The interval of the lead of `name`, in points."""
    if (ci := pair.on_suite.ci) is None:
        return NOTHING
    low, high = ci if name == pair.a else (-ci[1], -ci[0])
    return f"{wording.points(low)} to {wording.points(high)}"


def breakdowns(summary: Summary) -> list[Breakdown]:
    """One for each facet that the cases use."""
    found, ranked = [], summary.ranked
    for facet, title in FACET_TITLES.items():
        groups = ranked[0].breakdown[facet]
        largest = set(sorted(groups, key=lambda value: -groups[value].planned)[:_MOST_GROUPS])
        values = [value for value in groups if value in largest]
        if facet == "difficulty":
            values.sort(key=lambda value: (_LEVELS.get(value.casefold(), len(_LEVELS)), value))
        labels = MODES if facet == "mode" else {}
        rows = [(v, labels.get(v, v), [m.breakdown[facet][v] for m in ranked]) for v in values]
        if rows:
            found.append(Breakdown(facet, title, rows, left_out(len(groups), len(rows), "group")))
    return found


def speed(summary: Summary) -> Table:
    rows = [
        (
            model.name,
            seconds(model.speed.median_latency_s),
            seconds(model.speed.p95_latency_s),
            seconds(model.speed.median_first_token_s),
            f"{model.speed.tokens_per_s:,.1f}" if model.speed.tokens_per_s else NOTHING,
            _tokens(model.input_tokens),
            _tokens(model.output_tokens),
            _tokens(round(model.tokens_per_pass or 0)),
            seconds(model.seconds_per_pass),
            wording.memory(model),
        )
        for model in summary.ranked
    ]
    note = (
        "Times are for one request under this run's load, without model loading where the server "
        "reports it. Latency and first token are medians. The columns for a pass divide all of a "
        "model's output and time by the results that it passed."
    )
    if any(m.speed.median_latency_s and not m.speed.median_own_s for m in summary.models):
        note += " Where a server gives no times of its own, latency includes the wait in its queue."
    if any(model.memory_mb for model in summary.models):
        note += " Memory is what the server said of the loaded model, with its context."
    if (judge := summary.judge_tokens).input or judge.output:
        note += f" Judging took another {judge.input:,} tokens in and {judge.output:,} out."
    per_pass = "Tokens a pass", "Time a pass"
    header = ("Model", "Latency", "95th percentile", "First token", "Tokens/s")
    return Table(
        (*header, "Tokens in", "Tokens out", *per_pass, "Memory"), "<>>>>>>>>>", rows, note
    ).without_empty_columns()


def _tokens(count: int) -> str:
    return f"{count:,}" if count else NOTHING


def scorers(summary: Summary) -> Table:
    """Each scorer's mean. It has no rows if there is only the one that ranks."""
    ranked = summary.ranked
    names = [n for n in ranked[0].by_scorer if any(m.by_scorer[n].answered for m in ranked)]
    rows = [(m.name, *(wording.cell(m.by_scorer[n]) for n in names)) for m in ranked if names[1:]]
    note = "The first scorer that can grade a case gives its score; the others are for comparison."
    return Table(("Model", *names), "<" + ">" * len(names), rows, note)


def disagreements(summary: Summary) -> Table:
    rows = [
        (
            found.model,
            found.case_id + wording.repeat_label(found.repeat, summary.plan.repeats),
            f"{found.final:.0%}",
            f"{found.checklist:.0%}",
            found.reason,
        )
        for found in summary.disagreements
    ]
    total = sum(model.disagreements for model in summary.models)
    note = left_out(total, len(rows), "answer", "results.csv")
    return Table(("Model", "Case", "final", "checklist", "Reading"), "<<>><", rows, note)


def settings(summary: Summary) -> Table:
    """The models and judges, with all that shaped their answers."""
    plan = summary.plan
    asked = [(model.name, model) for model in plan.models]
    dropped = {model.name: model.dropped_settings for model in summary.models}
    asked += [(f"{s.name} (scorer)", s.judge) for s in plan.scorers if s.judge]
    rows = [
        (
            label,
            ", ".join(filter(None, (model.model, model.facts.quantization))),
            _server(model),
            model.facts.digest or "not reported",
            _describe_settings(model, dropped.get(label, [])),
        )
        for label, model in asked
    ]
    return Table(("Name", "Model", "Server", "Weights digest", "Settings"), "<<<<<", rows)


def _server(model: PlannedModel) -> str:
    if not model.is_served:
        return "a function" if model.provider == "function" else "a file of answers"
    server, dialect = model.facts.server or model.provider, model.facts.dialect
    return f"{server}{f' (dialect {dialect})' if dialect else ''} at {', '.join(model.endpoints)}"


def _describe_settings(model: PlannedModel, dropped: list[str]) -> str:
    if not model.is_served:
        return ""
    given = model.generation.model_dump() | {
        "tools": [tool.get("name") for tool in model.tools],
        "system": model.system,
        "prompt": None if model.prompt == "{content}" else model.prompt,
        "examples": [turn.model_dump() for turn in model.examples],
    }
    sent = _assignments(model.facts.sent.items())
    parts = (
        _assignments(given.items()),
        sent and f"Sent as {sent}",
        "It cannot stop thinking" if model.facts.always_thinks else "",
        f"Refused, so left out: {', '.join(dropped)}" if dropped else "",
    )
    return ". ".join(filter(None, parts))


def _assignments(values: Iterable[tuple[str, object]]) -> str:
    return ", ".join(
        f"{key} = {orjson.dumps(value).decode()}"
        for key, value in values
        if value not in (None, [], {})
    )


def run_facts(summary: Summary) -> list[tuple[str, str]]:
    plan = summary.plan
    sessions = f" in {summary.sessions} sessions" if summary.sessions > 1 else ""
    repeats = f", each asked {plan.repeats:,} times" if plan.repeats > 1 else ""
    sources = f" from {', '.join(plan.sources)}" if plan.sources else ""
    marks = [f"{s.pass_mark:g} for {s.name}" for s in plan.scorers if s.pass_mark is not None]
    facts = {
        "Folder": summary.folder,
        "Started": wording.moment(summary.started or ""),
        "Duration": duration(summary.duration_s) + sessions,
        "Cases": f"{summary.cases:,}{sources}{repeats}",
        "Filters": _assignments(plan.filters),
        "Families": _assignments(plan.families or ()),
        "Settling": _assignments(plan.settle or ()),
        "Scorers": ", ".join(scorer.name for scorer in plan.scorers),
        "Pass mark": ", ".join([f"a score of {plan.pass_threshold:g}", *marks]),
        "Versions": ", ".join(f"{name} {version}" for name, version in plan.versions.items()),
    }
    return [(label, value) for label, value in facts.items() if value]


def left_out(total: int, shown: int, noun: str, file: str = "results.json") -> str:
    return (
        f"This shows {shown:,} of {counted(total, noun)}; {file} has all." if shown < total else ""
    )
