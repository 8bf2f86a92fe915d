"""The `local` provider's client, which keeps one model at a time in a child server."""

import os
import re
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import anyio

from avbench_async.clients.chat import Needs, Reply, Request
from avbench_async.clients.dialects import DIALECTS
from avbench_async.clients.http import Http
from avbench_async.clients.local.child import Child
from avbench_async.clients.local.weights import ModelFiles, find_files
from avbench_async.clients.openai import OpenAIClient
from avbench_async.clients.settings import check_settings, fields_for
from avbench_async.config import Endpoint, Generation
from avbench_async.errors import RequestError, UsageError
from avbench_async.record import ModelInfo

_DIALECT = "llama-server"
_SLOT_SHARE = 4096  # the tokens for each slot, in a cache that the slots share
_LOAD_S = 600.0
_LOG_PREFIX = re.compile(r"^[\d.]+ [A-Z] ")


@dataclass(frozen=True)
class _Load:
    """What a server holds. A request that needs anything else needs another server."""

    model: str
    path: str
    digest: str
    context: int
    shares_cache: bool  # whether a request may use more than its slot's share
    projector: str | None
    template: str | None


@dataclass
class _Server:
    load: _Load
    child: Child
    client: OpenAIClient
    failed: bool = False

    def serves(self, load: _Load) -> bool:
        return self.load == load and not self.failed and self.child.alive


class LocalClient:
    """Models that run on this machine with no server of the user's. Paths are from `base`."""

    swaps_models = True

    def __init__(
        self,
        endpoint: Endpoint,
        base: Path,
        notify: Callable[[str], None],
        needs: Mapping[str, Needs],
    ) -> None:
        self._needs = needs
        self._endpoint = endpoint
        self._base = base
        self._notify = notify
        self._files: dict[tuple[object, ...], ModelFiles] = {}
        self._server: _Server | None = None
        self._turn = anyio.Lock()
        self._in_flight: set[anyio.Event] = set()

    async def describe(self, model: str, generation: Generation) -> ModelInfo:
        check_settings(generation, is_local=True)
        needs_tools = self._needs.get(model, Needs()).has_tools
        files = self._files[_key(model, generation)] = await find_files(
            model, generation, self._base, self._notify, needs_tools=needs_tools
        )
        return ModelInfo(
            digest=files.digest,
            vision=files.projector is not None,
            tools=files.tools,
            server=f"xllamacpp {version('xllamacpp')}",
            quantization=files.weights.quantization,
            context=self._context(model, generation, files),
            dialect=_DIALECT,
            sent=fields_for(DIALECTS[_DIALECT], generation),
        )

    async def chat(self, request: Request) -> Reply:
        async with self._turn:
            server, load_s = await self._server_for(await self._load_for(request))
            self._in_flight.add(done := anyio.Event())
        try:
            reply = await server.client.chat(request)
        except RequestError as error:
            # A dead or frozen server is no outage to wait out: the next attempt replaces it.
            server.failed |= error.cause in ("unreachable", "timeout")
            if error.cause == "unreachable":
                raise RequestError("server", "the embedded server has stopped") from error
            raise
        finally:
            self._in_flight.remove(done)
            done.set()
        reply.load_s, reply.context = load_s, server.load.context
        return reply

    async def aclose(self) -> None:
        server, self._server = self._server, None
        if server:
            with anyio.CancelScope(shield=True):
                await server.child.stop()
                await server.client.aclose()

    async def _load_for(self, request: Request) -> _Load:
        if (key := _key(request.model, request.generation)) not in self._files:
            try:
                await self.describe(request.model, request.generation)
            except UsageError as error:
                raise RequestError("model", str(error)) from error
        files = self._files[key]
        return _Load(
            request.model,
            str(files.weights.path),
            files.digest,
            self._context(request.model, request.generation, files),
            request.generation.context is None,
            str(files.projector.path) if files.projector else None,
            files.template,
        )

    def _context(self, model: str, generation: Generation, files: ModelFiles) -> int:
        wanted = generation.context or self._needs.get(model, Needs()).context
        return min(wanted, files.weights.trained_context or wanted)

    async def _server_for(self, load: _Load) -> tuple[_Server, float]:
        """A live server that holds `load`, and the seconds that it took to start."""
        if self._server and self._server.serves(load):
            return self._server, 0.0
        for done in list(self._in_flight):
            await done.wait()
        await self.aclose()
        started = time.perf_counter()
        self._server = await _start(load, self._endpoint)
        return self._server, time.perf_counter() - started


def _key(model: str, generation: Generation) -> tuple[object, ...]:
    return model, generation.mmproj, generation.chat_template


async def _start(load: _Load, endpoint: Endpoint) -> _Server:
    key = secrets.token_hex()
    slots, threads = endpoint.concurrency, endpoint.threads or _default_threads()
    # Few answers use all of their room, so a whole context for each slot would waste memory.
    share = min(load.context, _SLOT_SHARE) if load.shares_cache else load.context
    sizes = {"slots": slots, "cache": max(slots * share, load.context), "threads": threads}
    child = Child("serve", asdict(load) | sizes | {"key": key})
    try:
        with anyio.move_on_after(patience_s := max(endpoint.timeout, _LOAD_S)) as waiting:
            ready = await child.receive()
        if waiting.cancelled_caught:
            raise RequestError("timeout", f"{load.model} did not load in {patience_s:g} s")
        if ready is None:
            cause = _LOG_PREFIX.sub("", _first_error(child.last_words()))
            raise RequestError("model", f"{load.model} cannot be loaded: {cause}")
    except BaseException:
        await child.stop()
        raise
    http = Http(f"{ready['url']}/v1", key=key, timeout_s=endpoint.timeout)
    return _Server(load, child, OpenAIClient(http, _DIALECT))


def _first_error(log: list[str]) -> str:
    """llama.cpp logs the cause first and its consequences after; Python names the cause last."""
    return next((line for line in log if _LOG_PREFIX.match(line)), log[-1])


def _default_threads() -> int:
    """Half the processors, or the idle ones if they are fewer.

    llama.cpp's threads spin while they wait for each other, so one too many slows all of them.
    """
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    busy = round(os.getloadavg()[0]) if hasattr(os, "getloadavg") else 0
    return max(1, min((usable or 1) // 2, (os.cpu_count() or 1) - busy))
