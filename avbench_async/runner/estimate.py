"""How long a run will take, from each model's earlier answers or from its trial request."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from statistics import mean

from avbench_async.clients.context import estimate_tokens
from avbench_async.clients.trial import Trial
from avbench_async.engine.jobs import JobSource
from avbench_async.engine.replicas import Replica
from avbench_async.errors import UsageError
from avbench_async.runner.spec import RunSpec
from avbench_async.store.folders import run_folders
from avbench_async.store.journal import read_records
from avbench_async.store.plan import read_plan
from avbench_async.text import duration

_MOST_RUNS, _MOST_RECORDS = 10, 20_000
_MOST_CASES = 1000
_LEAST_TOKENS, _THOUGHT_TOKENS = 20, 1000


def estimate(
    spec: RunSpec,
    requests: Mapping[JobSource, int],
    replicas: list[Replica],
    trials: Mapping[JobSource, Trial],
) -> str | None:
    """Say how long `requests` will take. Returns None if there are none, or a speed is unknown."""
    earlier = _earlier_latencies_s(spec)
    tokens = _answer_tokens(spec)
    busy_s: Counter[str] = Counter()
    sources = [s for s, count in requests.items() if count and s.model and s.model.is_served]
    for source in sources:
        servers = [replica for replica in replicas if replica.serves(source)]
        if source.name in earlier:  # measured with all of its slots in use
            answer_s = earlier[source.name] / sum(replica.concurrency for replica in servers)
        elif source in trials:
            answer_s = _answer_s(source, trials[source], tokens) / len(servers)
        else:
            return None
        for replica in servers:
            busy_s[replica.name] += round(requests[source] * answer_s)
    if not sources:
        return None
    time = duration(max(*busy_s.values(), 1))
    if all(source.name in earlier for source in sources):
        return f"That takes about {time}, going by earlier runs."
    return (
        f"That takes roughly {time}, going by a short trial, if answers are about as long as "
        "the cases' own solutions and each server works on one at a time."
    )


def _answer_tokens(spec: RunSpec) -> float:
    """Guess the length of an answer from the cases' own solutions."""
    solutions = (case.reference or "" for case in islice(spec.suite.cases, _MOST_CASES))
    return _LEAST_TOKENS + mean(map(estimate_tokens, solutions))


def _answer_s(source: JobSource, trial: Trial, tokens: float) -> float:
    assert source.model
    if not trial.tokens_per_s:
        return trial.latency_s
    tokens += _THOUGHT_TOKENS * trial.has_reasoning
    tokens = min(tokens, source.model.generation.max_tokens or tokens)
    return (trial.first_token_s or 0) + tokens / trial.tokens_per_s


def _earlier_latencies_s(spec: RunSpec) -> dict[str, float]:
    """Return each model's mean latency in the latest run that asked it on the same endpoints."""
    wanted = {(m.name, m.model, *m.endpoints) for m in spec.plan.models}
    found: dict[str, float] = {}
    for folder in run_folders(spec.results)[:_MOST_RUNS]:
        with suppress(UsageError, OSError):
            models = read_plan(folder).models
            names = [m.name for m in models if (m.name, m.model, *m.endpoints) in wanted]
            times: dict[str, list[float]] = {name: [] for name in names if name not in found}
            for record in islice(read_records(folder), _MOST_RECORDS if times else 0):
                if "latency_s" in record and "scorer" not in record:
                    waited_s = record["latency_s"] + record.get("queue_s", 0)
                    times.get(record.get("model", ""), []).append(waited_s)
            found |= {name: mean(each) for name, each in times.items() if each}
    return found
