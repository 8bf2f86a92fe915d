"""The servers behind a run's endpoints, and what they say of its models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from avbench_async.clients import Client
from avbench_async.engine.jobs import JobSource
from avbench_async.errors import RequestError
from avbench_async.record import ModelInfo, Record


@dataclass(eq=False)
class Replica:
    """A replica is one server: an endpoint, or an endpoint as one Dask worker reaches it."""

    name: str
    endpoint: str
    client: Client
    concurrency: int
    ollama: str | None = None  # its URL, by which two endpoints are known to be one Ollama
    can_be_probed: bool = True  # a client of the user's own gets no request but theirs
    address: str | None = None  # its host and port, which may be stored
    sources: list[JobSource] = field(default_factory=list)  # those that this session asks here
    info: dict[str, ModelInfo] = field(default_factory=dict)  # by the name of the job source
    down: RequestError | None = None  # why it did not answer at the start

    def serves(self, source: JobSource) -> bool:
        return source in self.sources

    async def describe(self, source: JobSource) -> None:
        """Ask the server about the model of `source`, and keep what it says."""
        model = source.model
        assert model  # other jobs have no server
        self.info[source.name] = await self.client.describe(model.model, model.generation)

    def sign(self, record: Record) -> None:
        """Note in `record` that it came from this replica."""
        record["endpoint"] = self.name
        if self.address:
            record["address"] = self.address
        if record["status"] == "skipped":
            record["refused_by"] = [place_name(self.endpoint, self.address)]


def place_name(endpoint: str, address: str | None) -> str:
    """Name an endpoint with its address, as a skip's `refused_by` does."""
    return f"{endpoint} at {address}" if address else endpoint


def merged(described: Sequence[ModelInfo]) -> ModelInfo | None:
    """Combine what the replicas of a model say. Returns None if their weights differ."""
    digests = {info.digest for info in described} - {None}
    if len(digests) > 1:
        return None

    def by_any(abilities: Iterable[bool | None]) -> bool | None:
        """A case is skipped only if every replica says that it cannot take it."""
        return max(abilities, key=[False, None, True].index)

    common = {
        "digest": next(iter(digests), None),
        "server": " + ".join(sorted({info.server for info in described if info.server})) or None,
        "vision": by_any(info.vision for info in described),
        "tools": by_any(info.tools for info in described),
        "context": min((info.context for info in described if info.context), default=None),
    }
    return described[0].model_copy(update=common)
