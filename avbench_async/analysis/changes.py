"""Whether a model got better or worse from one run to another, overall and in each topic.

`compare`, its gate and `history` all use these claims.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, log2
from typing import Literal

from avbench_async.analysis.claims import ALPHA, Mean, Sample, share_alpha
from avbench_async.analysis.intervals import Interval
from avbench_async.analysis.past_runs import CaseNumbers, Entry, PastModel, scores_of
from avbench_async.analysis.scores import Leads
from avbench_async.store.plan import PlannedModel

# `unsure` is a fall above the margin that could be chance. `reused` has no new answer.
Outcome = Literal["worse", "better", "unsure", "too_few", "reused", "steady"]
# A topic with fewer cases could not be shown to be worse, so it takes no share of the 5%.
_LEAST_IN_TOPIC = 8


@dataclass(frozen=True, slots=True)
class Change:
    """The later score less the earlier, in one topic or, with no `category`, overall."""

    category: str | None
    outcome: Outcome
    cases: int
    difference: float | None
    ci: Interval | None


@dataclass(frozen=True)
class Pairing:
    """A model's later results beside its earlier ones, on the cases that had a score then.

    A case that now has an error, or is now skipped, counts as failed. An answer that was copied
    from the earlier run is no evidence, and is left out.
    """

    leads: Leads
    by_topic: dict[str, Leads]
    moves: list[tuple[int, float, float]]  # a case's number, and its score before and after
    copied: int
    failed: int  # cases with an error or a skip
    expected: int  # how many cases the two should have in common

    @classmethod
    def of(
        cls,
        later: PastModel,
        earlier: Mapping[int, Entry],
        numbers: CaseNumbers,
        mix: tuple[int, int] | None,
    ) -> "Pairing":
        common = sorted(n for n in later.entries if n in earlier and earlier[n].scored)
        fresh = [n for n in common if later.entries[n].origin != earlier[n].origin]
        layout, now = numbers.layout(fresh, mix), [later.entries[n] for n in fresh]
        after = scores_of(map(_with_failures, now), layout)
        before = scores_of((earlier[n]._replace(failed=0, missing=0) for n in fresh), layout)
        topics: defaultdict[str, list[int]] = defaultdict(list)
        moves = []
        for place, number in enumerate(fresh):
            topics[numbers.labels[number].category].append(place)
            if after.counts[place] and round(after.mean(place) - before.mean(place), 9):
                moves.append((number, before.mean(place), after.mean(place)))
        by_topic = {
            topic: after.leads(before, places)
            for topic, places in sorted(topics.items())
            if _LEAST_IN_TOPIC <= len(places) < len(fresh)
        }
        failed = sum(_with_failures(entry).scored > entry.scored for entry in now)
        expected = min(len(later.cases), sum(entry.scored > 0 for entry in earlier.values()))
        return cls(after.leads(before), by_topic, moves, len(common) - len(fresh), failed, expected)


def _with_failures(entry: Entry) -> Entry:
    is_skipped = not (entry.scored or entry.failed or entry.missing)
    return entry._replace(scored=entry.scored + entry.failed + is_skipped, failed=0)


def find_changes(pairings: Sequence[Pairing], margin: float) -> list[tuple[Mean, list[Change]]]:
    """For each pairing, give its overall mean, and its changes: the overall one, then by topic.

    All the claims share one 5%, half for the overall ones and half for those on topics.
    """
    topics: dict[tuple[int, str], Sample] = {
        (n, topic): leads.sample()
        for n, pairing in enumerate(pairings)
        for topic, leads in pairing.by_topic.items()
    }
    alpha = ALPHA / 2 if topics else ALPHA
    overall = share_alpha({n: each.leads.sample() for n, each in enumerate(pairings)}, alpha)
    in_topics = share_alpha(topics, alpha)
    # With fewer cases than this, not even losing them all would be shown to be a fall.
    least = ceil(log2(2 * max(len(pairings), 1) / alpha))
    found = []
    for n, pairing in enumerate(pairings):
        mean = overall[n]
        outcome = _outcome(mean)
        is_thin = outcome == "steady" and not pairing.copied and mean.cases < least
        if is_thin or (outcome != "worse" and mean.cases + pairing.copied < pairing.expected / 2):
            outcome = "too_few"
        elif outcome == "steady" and mean.worst < -margin - 1e-9:
            outcome = "unsure"
        elif not mean.cases:
            outcome = "reused"
        changes = [_change(None, outcome, mean, pairing.leads)]
        for topic, leads in pairing.by_topic.items():
            changes.append(
                _change(topic, _outcome(in_topics[n, topic]), in_topics[n, topic], leads)
            )
        found.append((mean, changes))
    return found


def _outcome(mean: Mean) -> Outcome:
    return "worse" if mean.is_below(0) else "better" if mean.is_above(0) else "steady"


def _change(topic: str | None, outcome: Outcome, mean: Mean, leads: Leads) -> Change:
    ci = mean.ci if mean.cases else None
    return Change(topic, outcome, mean.cases, leads.mean(leads.known), ci)


@dataclass(frozen=True, slots=True)
class Difference:
    """One thing that shapes a model's answers, and that differs between two runs."""

    kind: Literal["weights", "server", "settings"]
    name: str
    before: object
    after: object


def differences(before: PlannedModel, after: PlannedModel) -> list[Difference]:
    old, new = _makeup(before), _makeup(after)
    return [Difference(*key, old[key], new[key]) for key in old if old[key] != new[key]]


def _makeup(
    model: PlannedModel,
) -> dict[tuple[Literal["weights", "server", "settings"], str], object]:
    settings = model.generation.model_dump() | {
        "system": model.system,
        "prompt": model.prompt,
        "examples": [turn.content for turn in model.examples],
        "tools": [tool.get("name") for tool in model.tools],
    }
    return {
        ("weights", "model"): model.model,
        ("weights", "digest"): model.facts.digest,
        ("server", "server"): model.facts.server,
        **{("settings", name): value for name, value in settings.items()},
    }
