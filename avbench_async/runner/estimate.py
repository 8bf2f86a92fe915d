"""How long a run will take, from each model's earlier answers or from its trial request."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from statistics import mean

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


def estimate(
    spec: RunSpec,
    requests: Mapping[JobSource, int],
    replicas: list[Replica],
    trials: Mapping[JobSource, Trial],
) -> str | None:
    """Say how long `requests` will take. Returns None if there are none, or a speed is unknown."""
    earlier = _earlier_latencies_s(spec)
    busy_s: Counter[str] = Counter()
    sources = [source for source, count in requests.items() if count and source.model]
    for source in sources:
        servers = [replica for replica in replicas if replica.serves(source)]
        if source.name in earlier:  # measured with all of its slots in use
            answer_s = earlier[source.name] / sum(replica.concurrency for replica in servers)
        elif source in trials:
            answer_s = _answer_s(source, trials[source]) / len(servers)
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
        f"That takes roughly {time}, going by a short trial, if answers use half of max_tokens "
        "and each server works on one at a time."
    )


def _answer_s(source: JobSource, trial: Trial) -> float:
    assert source.model
    if not trial.tokens_per_s:
        return trial.latency_s
    return (trial.first_token_s or 0) + source.model.generation.max_tokens / 2 / trial.tokens_per_s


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
                    times.get(record.get("model", ""), []).append(record["latency_s"])
            found |= {name: mean(each) for name, each in times.items() if each}
    return found
