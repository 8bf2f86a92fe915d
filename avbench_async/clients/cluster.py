"""Requests that run on a Dask worker, next to a model server that only it can reach."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio

from avbench_async.clients.chat import Client, Needs, Reply, Request
from avbench_async.clients.dialects import DIALECTS
from avbench_async.clients.providers import open_client
from avbench_async.config import Endpoint, Generation
from avbench_async.errors import RequestError, UsageError, require_extra
from avbench_async.record import ModelInfo

_CONNECT_S = 5
_REFRESH_S = 1.0
_FETCH_S = 15.0
_SILENT_S = 10.0


def worker_clients(
    scheduler: str, endpoint: Endpoint, needs: Mapping[str, Needs]
) -> dict[str, Client]:
    """A client for each of the endpoint's workers, by name."""
    require_extra("cluster", "distributed")
    connection = _Connection(scheduler)
    return {
        worker: _WorkerClient(connection, worker, endpoint, needs)
        for worker in endpoint.workers or ()
    }


class _Connection:
    """The connection to Dask's scheduler, made again whenever it is lost."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._lock = anyio.Lock()
        self._dask: Any = None
        self._addresses: dict[str, str] = {}  # of the live workers, by name
        self._heartbeats: dict[str, tuple[float, float]] = {}  # each one's last, and when we saw it
        self._refreshed_at = -_REFRESH_S

    async def reach(self, worker: str) -> tuple[Any, str]:
        """Dask's client and the address of `worker`, if that is alive."""
        if self._is_due():
            async with self._lock:
                if self._is_due():
                    await self._refresh()
        if self._dask is None:
            raise RequestError("unreachable", f"no Dask scheduler answers at {self._address}")
        if worker not in self._addresses:
            raise RequestError("unreachable", f"the cluster has no live worker named {worker!r}")
        return self._dask, self._addresses[worker]

    def _is_due(self) -> bool:
        return anyio.current_time() - self._refreshed_at >= _REFRESH_S

    async def _refresh(self) -> None:
        import distributed

        # Dask logs a traceback for each fault that the run itself reports in a line.
        for name in ("distributed", "distributed.client"):  # Dask gives each its own level
            logging.getLogger(name).setLevel(logging.CRITICAL)
        connect: Any = distributed.Client
        try:
            if self._dask is None or self._dask.status != "running":
                await self.aclose()
                self._dask = connect(
                    self._address, asynchronous=True, set_as_default=False, timeout=_CONNECT_S
                )
                await self._dask
            with anyio.fail_after(_FETCH_S):
                identity = await self._dask.scheduler.identity(n_workers=-1)
            self._note_live_workers(identity["workers"])
        except OSError:
            await self.aclose()
        except (ValueError, TypeError, RuntimeError) as error:
            raise UsageError(
                f"cluster.scheduler: {error}. Check it, and Dask's TLS settings."
            ) from None
        self._refreshed_at = anyio.current_time()

    def _note_live_workers(self, workers: dict[str, dict[str, Any]]) -> None:
        """Leave out a worker whose heartbeat has stopped, which Dask would list for minutes."""
        now, self._addresses = anyio.current_time(), {}
        for address, worker in workers.items():
            beat, seen_at = self._heartbeats.get(address, (None, now))
            if beat != worker["last_seen"]:
                _, seen_at = self._heartbeats[address] = worker["last_seen"], now
            if now - seen_at < _SILENT_S:
                self._addresses[str(worker["name"])] = address

    async def aclose(self) -> None:
        dask, self._dask = self._dask, None
        if dask is not None:
            with suppress(OSError):
                await dask.close(timeout=1)


class _WorkerClient:
    """A `Client` whose calls are Dask tasks, pinned to one worker."""

    def __init__(
        self, connection: _Connection, worker: str, endpoint: Endpoint, needs: Mapping[str, Needs]
    ) -> None:
        self._connection = connection
        self._worker = worker
        self._endpoint = endpoint.model_dump_json(), tuple(needs.items())
        self.swaps_models = endpoint.provider == "ollama"

    async def describe(self, model: str, generation: Generation) -> ModelInfo:
        facts: ModelInfo = await self._run(_describe, model, generation)
        self.swaps_models = DIALECTS[facts.dialect or "generic"].swaps_models
        return facts

    async def chat(self, request: Request) -> Reply:
        try:
            reply: Reply = await self._run(_chat, request)
        except UsageError as error:
            raise RequestError("model", str(error)) from None
        return reply

    async def _run(self, task: Any, *arguments: object) -> Any:
        dask, address = await self._connection.reach(self._worker)
        future = None
        try:
            future = dask.submit(task, self._endpoint, *arguments, workers=[address], pure=False)
            outcome = await self._outcome(future, address)
        except (RequestError, UsageError):
            raise
        except Exception as error:  # Dask raises many kinds, and has no base for them
            if isinstance(error, ImportError) or "deserializ" in str(error):
                raise UsageError(
                    "install this avbench_async[cluster] on Dask's scheduler and every worker."
                ) from None
            raise RequestError(
                "server", f"Dask lost the request ({type(error).__name__})"
            ) from None
        finally:
            if future is not None:
                future.release()
        if isinstance(outcome, RequestError | UsageError):
            raise outcome
        return outcome

    async def _outcome(self, future: Any, address: str) -> Any:
        done, loop = anyio.Event(), asyncio.get_running_loop()
        future.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
        # Dask holds a task for a dead worker until one at its address joins, which may be never.
        while True:
            with anyio.move_on_after(2 * _REFRESH_S):
                await done.wait()
            if done.is_set():
                with anyio.fail_after(_FETCH_S):
                    return await _fetch(future)
            if await self._connection.reach(self._worker) != (future.client, address):
                raise RequestError("server", "the worker or Dask's scheduler was restarted")

    async def aclose(self) -> None:
        await self._connection.aclose()


async def _fetch(future: Any) -> Any:
    """The result of a task that has ended.

    Awaiting the future would wait on a dead worker for the task to run again, and cancelling that
    wait would break the fetches of other requests, which Dask sends together.
    """
    if future.status in ("error", "cancelled"):
        return await future
    fetched = await future.client.scheduler.gather(keys=[future.key])
    if fetched["status"] != "OK":
        raise RequestError("server", "the worker was lost before it handed its reply over")
    return fetched["data"][future.key]


# What follows runs on the worker, where the address and the key are looked up. Errors go back as
# values, since Dask would log a raised one there with its whole prompt.
_Settings = tuple[str, tuple[tuple[str, Needs], ...]]  # an endpoint as JSON, and its models' needs
_clients: dict[_Settings, Client] = {}
_described: set[tuple[_Settings, str]] = set()


async def _describe(endpoint: _Settings, model: str, generation: Generation) -> object:
    try:
        if endpoint not in _clients:
            table, needs = Endpoint.model_validate_json(endpoint[0]), dict(endpoint[1])
            _clients[endpoint] = open_client(table, Path(), lambda _: None, needs)
        facts = await _clients[endpoint].describe(model, generation)
    except (RequestError, UsageError) as error:
        return error
    _described.add((endpoint, model))
    return facts


async def _chat(endpoint: _Settings, request: Request) -> object:
    if (endpoint, request.model) not in _described:  # this worker has just been started
        described = await _describe(endpoint, request.model, request.generation)
        if isinstance(described, Exception):
            return described
    try:
        return await _clients[endpoint].chat(request)
    except RequestError as error:
        return error
