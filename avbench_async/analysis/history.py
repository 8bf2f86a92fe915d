"""Every model that was ever run: a leaderboard, each model's scores over time, and its falls."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from avbench_async.analysis.changes import Change, Pairing, differences, find_changes
from avbench_async.analysis.intervals import Estimate
from avbench_async.analysis.past_runs import (
    CaseNumbers,
    Entry,
    PastModel,
    PastRun,
    read_past_run,
    scorer_identity,
    scores_of,
)
from avbench_async.analysis.ranking import Comparison, rank
from avbench_async.config import Settle
from avbench_async.errors import UsageError
from avbench_async.results.reviews import Review, reviews_in
from avbench_async.store.journal import is_complete
from avbench_async.store.plan import PlannedModel
from avbench_async.store.run import StoredRun
from avbench_async.text import well_formed

_MARGIN = Settle().margin


@dataclass(frozen=True, kw_only=True)
class RunScore(Estimate):
    """One model in one run."""

    folder: str
    started: str | None
    planned: int
    partial: bool  # whether the run was stopped early, or most of its results have no score
    reused: int  # of its `answered`, those that an earlier run asked
    digest: str | None
    changes: list[str]  # since its run before: "weights", "server", "settings", "scorers", "cases"
    moves: list[Change]  # where it is clearly better or worse than it was
    failed: int  # the cases that count as failed in `moves`, because of an error or a skip


@dataclass(frozen=True, kw_only=True)
class ModelHistory(Estimate):
    """One model. The figures are of its latest answer to each case, since it last changed."""

    name: str
    runs: list[RunScore]  # oldest first
    rank: int
    rank_range: tuple[int, int]
    shared_score: float | None  # on the cases that every model answered


@dataclass(frozen=True)
class History:
    models: list[ModelHistory]  # best first
    shared_cases: int
    comparisons: list[Comparison]
    unread: list[str]  # why each run that was left out could not be read


@dataclass
class _Series:
    """One model's runs so far, and its entry in the leaderboard."""

    runs: list[RunScore] = field(default_factory=list)
    # The model, its scorer and a hash of its cases: in its last run, and in the entry's last run.
    last: tuple[PlannedModel, object, int] | None = None
    entered: tuple[PlannedModel, object, int] | None = None
    entries: dict[int, Entry] = field(default_factory=dict)  # by the case's number

    def add(
        self, run: PastRun, model: PastModel, found: Estimate, moves: list[Change], failed: int
    ) -> None:
        now = model.planned, scorer_identity(run.plan.scorers[0]), hash(frozenset(model.cases))
        planned = len(model.cases) * run.plan.repeats
        is_partial = (
            model.counts["pending"] > 0
            or 2 * found.answered < planned - model.counts["skipped"]
            or (run.plan.has_more_cases and not is_complete(run.folder))
        )
        score = RunScore(
            **vars(found),
            folder=well_formed(run.folder.name),
            started=run.started,
            planned=planned,
            partial=is_partial,
            reused=model.counts["reused"],
            digest=model.planned.facts.digest,
            changes=_what_changed(self.last, now),
            moves=moves,
            failed=failed,
        )
        self.runs.append(score)
        self.last = now
        if moves or set(_what_changed(self.entered, now)) - {"cases"}:
            if is_partial and 2 * found.answered < len(self.entries):
                return  # so few answers cannot stand for the model
            self.entries = {}
        self.entered = now
        self.entries |= {
            n: e for n, e in model.entries.items() if e.scored or n not in self.entries
        }


def _what_changed(
    before: tuple[PlannedModel, object, int] | None, now: tuple[PlannedModel, object, int]
) -> list[str]:
    if before is None:
        return []
    kinds: list[str] = [*dict.fromkeys(each.kind for each in differences(before[0], now[0]))]
    return kinds + ["scorers"] * (before[1] != now[1]) + ["cases"] * (before[2] != now[2])


def read_history(folders: Sequence[Path]) -> History:
    """Read the run folders, which are given oldest first, one at a time."""
    numbers, unread, mix = CaseNumbers(), [], None
    series: dict[str, _Series] = {}
    reviews = [review for folder in folders for review in _reviews(folder)]
    for folder in folders:
        try:
            with StoredRun(folder) as stored:
                scorers = stored.plan.scorers
                run = read_past_run(stored, numbers, reviews, scorers, scorer_identity(scorers[0]))
        except (UsageError, OSError) as error:
            unread.append(well_formed(str(error)))
            continue
        _add_run(run, series, numbers)
        mix = run.plan.mix
    layout = numbers.layout(every := range(len(numbers.labels)), mix)
    scores = {name: scores_of(map(s.entries.get, every), layout) for name, s in series.items()}
    ranking = rank(scores, _MARGIN)
    counts = zip(*(scores[name].counts for name in ranking.standings), strict=True)
    shared = [number for number, row in enumerate(counts) if all(row)]
    models = [
        ModelHistory(
            **vars(scores[name].estimate()),
            name=name,
            runs=series[name].runs,
            rank=standing.rank,
            rank_range=standing.rank_range,
            shared_score=scores[name].estimate(shared).score,
        )
        for name, standing in ranking.standings.items()
    ]
    return History(models, len(shared), ranking.comparisons, unread)


def _reviews(folder: Path) -> list[Review]:
    """Read a run's reviews. Each counts in every run that has the same answer."""
    try:
        return reviews_in([folder])
    except (UsageError, OSError):
        return []  # the run is named when it is read


def _add_run(run: PastRun, series: dict[str, _Series], numbers: CaseNumbers) -> None:
    """Test each model of a run against its entry so far, as the gate would."""
    models = {model.planned.name: model for model in run.models if model.entries}
    known = {name: series.setdefault(name, _Series()).entries for name in models}
    pairings = {n: Pairing.of(m, known[n], numbers, run.plan.mix) for n, m in models.items()}
    tested = [name for name in models if known[name]]
    changes = dict(zip(tested, find_changes([pairings[n] for n in tested], _MARGIN), strict=True))
    for name, model in models.items():
        layout = numbers.layout(model.cases, run.plan.mix)
        found = scores_of(map(model.entries.get, model.cases), layout).estimate()
        claims = changes[name][1] if name in changes else []
        moves = [claim for claim in claims if claim.outcome in ("worse", "better")]
        if found.answered or moves:
            series[name].add(run, model, found, moves, pairings[name].failed)
