"""Checking a baseline and requirements against a run's cases, and putting them into its plan."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from avbench_async.case import Case, Suite
from avbench_async.config import Config, Settle
from avbench_async.errors import UsageError, suggest
from avbench_async.store.plan import Limit, Plan

# A topic with fewer fixed cases could not be shown to have changed, so it takes no share of the 5%.
_LEAST_IN_TOPIC = 8


def settle_of(config: Config) -> Settle | None:
    """Return how a run settles. With requirements, the goal is "require" unless another is set."""
    settle, is_alone = config.settle, len(config.models) == 1
    if settle and config.require and (is_alone or "goal" not in settle.model_fields_set):
        return settle.model_copy(update={"goal": "require"})
    return None if is_alone else settle


def limits_of(config: Config, cases: Sequence[Case], origin: str) -> list[Limit]:
    """Return each limit of `[[require]]`, with its topic or family spelt as the cases spell it."""
    limits, problems = [], []
    for number, each in enumerate(config.require):
        place, scope = f"{origin}: require[{number}]", {}
        for facet in ("category", "family"):
            if written := getattr(each, facet):
                known = {v.casefold(): v for case in cases if (v := getattr(case, facet))}
                scope[facet] = known.get(written.strip().casefold(), written)
                if scope[facet] not in known.values():
                    hint = suggest(written, sorted(known.values()))
                    problems.append(f"{place}.{facet}: no case of this run has {written!r}. {hint}")
        if each.pass_rate is not None:
            limits.append(Limit(**scope, measure="pass_rate", limit=each.pass_rate))
        if each.unsafe is not None:
            limits.append(limit := Limit(**scope, measure="unsafe", limit=each.unsafe))
            covered = list(filter(limit.covers, cases))
            if covered and not any(case.can_be_unsafe for case in covered):
                problems.append(
                    f"{place}.unsafe: none of these cases says which wrong answers are unsafe. "
                    "Remove it, or give their checks an `unsafe` side."
                )
    if problems:
        raise UsageError(*problems)
    return list(dict.fromkeys(limits))


def required_only(suite: Suite, limits: Sequence[Limit]) -> Suite:
    """Keep the cases that some limit covers."""
    cases = [case for case in suite.cases if any(limit.covers(case) for limit in limits)]
    kept = {case.family for case in cases}
    images = {case.image: suite.images[case.image] for case in cases if case.image}
    families = {name: each for name, each in suite.families.items() if name in kept}
    return replace(suite, cases=cases, images=images, families=families)


def with_counts(plan: Plan, suite: Suite, later_variants: int) -> Plan:
    """Add to `plan` the topics to compare, and the mixes of cases that a settling run keeps."""
    counts = Counter(_kinds(suite, later_variants))
    categories = sorted({category for category, _ in counts})
    mixes = {name: (counts[name, True], counts[name, False]) for name in categories}
    changes: dict[str, object] = {}
    draws_more = bool(plan.settle and suite.families and not plan.filters.limit)
    if plan.baseline and len(categories) > 1:
        changes["topics"] = [
            name
            for name, (variants, fixed) in mixes.items()
            if variants + fixed >= _LEAST_IN_TOPIC or (variants and draws_more)
        ]
    if draws_more and (fixed := sum(each[1] for each in mixes.values())):
        changes["mix"] = (counts.total() - fixed, fixed)
        changes["topic_mixes"] = {name: mix for name, mix in mixes.items() if all(mix)}
    return plan.model_copy(update=changes)


def _kinds(suite: Suite, later_variants: int) -> Iterator[tuple[str, bool]]:
    """Yield the topic of each case of a plain run, and whether it is a variant."""
    topics = {}
    for case in suite.cases:
        yield case.category, case.is_variant
        if case.is_variant:
            topics[case.family] = case.category
    for topic in topics.values():
        yield from [(topic, True)] * later_variants
