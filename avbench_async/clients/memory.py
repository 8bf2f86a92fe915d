"""How much memory Ollama says that a loaded model takes."""

from collections import Counter
from contextlib import suppress

from avbench_async.clients.chat import Reply, Request
from avbench_async.clients.http import Http
from avbench_async.clients.listing import listed_name
from avbench_async.errors import RequestError, UsageError

_MOST_TRIES = 3
_RELOAD_S = 1.0  # a longer load is a new one, which may put other layers on the GPU


class MemoryGauge:
    """The gauge reads `/api/ps` just after a model has replied, once for each load."""

    def __init__(self, http: Http) -> None:
        self._http = http
        self._readings: dict[str, tuple[int, float | None]] = {}
        self._tries: Counter[str] = Counter()

    async def note(self, request: Request, reply: Reply) -> None:
        """Put the memory of the model of `request` into `reply`, if the server says it."""
        given = request.generation
        load = f"{request.model} {given.context} {given.extra}"
        is_due = load not in self._readings and self._tries[load] < _MOST_TRIES
        if is_due or reply.load_s > _RELOAD_S:
            self._tries[load] += 1
            with suppress(RequestError, UsageError), self._http.reading_listings():
                await self._read(load, request.model)
        reply.memory_mb, reply.gpu_share = self._readings.get(load, (None, None))

    async def _read(self, load: str, model: str) -> None:
        running = (await self._http.look_up_at_root("/api/ps")).get("models") or ()
        entries = {entry.get("name", ""): entry for entry in running}
        entry = entries.get(listed_name(model, entries) or "", {})
        size, on_gpu = entry.get("size"), entry.get("size_vram")
        if type(size) is int and 0 < size < 2**50:
            is_known = type(on_gpu) is int and 0 <= on_gpu <= size
            self._readings[load] = round(size / 1e6), round(on_gpu / size, 3) if is_known else None
