"""Reaching the servers behind a run's endpoints, and asking them about its models."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from urllib.parse import urlsplit

import anyio

from avbench_async.clients.providers import open_client
from avbench_async.config.address import base_url
from avbench_async.config.providers import PROVIDERS
from avbench_async.engine.jobs import JobSource
from avbench_async.engine.needs import find_needs
from avbench_async.engine.replicas import Replica, merged, place_name
from avbench_async.engine.trials import patiently
from avbench_async.errors import RequestError, UsageError
from avbench_async.runner.spec import RunSpec
from avbench_async.store.plan import PlannedModel

_CLOSE_S = 5.0


def places(spec: RunSpec, model: PlannedModel) -> list[str]:
    """List each endpoint of `model` with its address, as a skip's `refused_by` names it."""
    found = []
    for name in model.endpoints:
        with suppress(UsageError):  # `connect` reports it, if the endpoint is needed
            is_server = name in spec.config.endpoints
            found.append(place_name(name, _address(spec, name) if is_server else None))
    return found


def _address(spec: RunSpec, name: str) -> str | None:
    """Return the host and the port only, because a login, a path or a query may hold a key."""
    endpoint = spec.config.endpoints[name]
    if PROVIDERS[endpoint.provider].is_embedded or (endpoint.workers and spec.config.cluster):
        return None
    return urlsplit(base_url(endpoint)).netloc.rpartition("@")[2]


async def connect(
    spec: RunSpec,
    sources: Sequence[JobSource],
    stack: AsyncExitStack,
    notify: Callable[[str], None],
    *,
    wait: bool,
) -> list[Replica]:
    """Reach the endpoints of `sources`, and give each source what its servers say of its model.

    Raises one `UsageError` for all problems. With `wait`, a server that is down is not one.
    Nor is a missing Dask worker, while its endpoint has another.
    """
    problems: list[str] = []
    replicas: list[Replica] = []
    for name in dict.fromkeys(name for s in sources if s.model for name in s.model.endpoints):
        try:
            replicas += _open(spec, name, notify)
        except UsageError as error:
            problems += [f"endpoints.{name}: {problem}" for problem in error.problems]
    for replica in replicas:
        replica.sources = [s for s in sources if s.model and replica.endpoint in s.model.endpoints]
    stack.push_async_callback(_close, replicas)
    async with anyio.create_task_group() as tasks:
        for replica in replicas:
            tasks.start_soon(_inspect, replica, problems)
    for replica in replicas:
        twins = [other for other in replicas if other.endpoint == replica.endpoint]
        if not wait and all(twin.down for twin in twins):
            problems.append(
                f"endpoints.{replica.name}: {replica.down}. Start the server or correct its "
                "address; --wait waits for it."
            )
    for source in sources:
        problems += _agree(source, replicas)
    if problems:
        raise UsageError(*(f"{spec.origin}: {problem}" for problem in dict.fromkeys(problems)))
    return replicas


def _open(spec: RunSpec, name: str, notify: Callable[[str], None]) -> list[Replica]:
    if name in spec.overrides.clients:
        return [Replica(name, name, spec.overrides.clients[name], 1, can_be_probed=False)]
    if own := spec.overrides.contestants.clients.get(name):
        return [Replica(name, name, own, own.concurrency, can_be_probed=False)]
    endpoint = spec.config.endpoints[name]
    needs = find_needs(spec.plan, spec.suite.cases)
    if endpoint.workers and spec.config.cluster:
        from avbench_async.clients.cluster import worker_clients

        clients = worker_clients(spec.config.cluster.scheduler, endpoint, needs)
        return [
            Replica(f"{name} on {worker}", name, client, endpoint.concurrency)
            for worker, client in clients.items()
        ]
    client = open_client(endpoint, spec.base, notify, needs)
    ollama = base_url(endpoint) if endpoint.provider == "ollama" else None
    return [Replica(name, name, client, endpoint.concurrency, ollama, address=_address(spec, name))]


async def _close(replicas: list[Replica]) -> None:
    with anyio.move_on_after(_CLOSE_S, shield=True):
        for replica in replicas:
            await replica.client.aclose()


async def _inspect(replica: Replica, problems: list[str]) -> None:
    for source in replica.sources:
        try:
            await patiently(partial(replica.describe, source))
        except UsageError as error:
            problems += [f"endpoints.{replica.name}: {problem}" for problem in error.problems]
        except RequestError as error:
            replica.down = error
            return


def _agree(source: JobSource, replicas: Sequence[Replica]) -> list[str]:
    described = {r.name: r.info[source.name] for r in replicas if source.name in r.info}
    if not described:
        return []
    if common := merged(list(described.values())):
        source.adopt(common)
        return []
    each = ", ".join(f"{name} has {info.digest}" for name, info in described.items())
    return [
        f"{source.name}: its replicas hold different weights ({each}). Install the same on all, or "
        "list them as separate models."
    ]
