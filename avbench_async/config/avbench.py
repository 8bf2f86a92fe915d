"""AvBench 1.0's ways to name models, its flags and its models.json, as a `Config`."""

import json
from pathlib import Path
from typing import Any

from avbench_async.config.address import base_url
from avbench_async.config.base import Count, Name, Settings
from avbench_async.config.load import parse, read_text, validate
from avbench_async.config.models import Endpoint, ProviderName
from avbench_async.config.providers import PROVIDERS
from avbench_async.config.schema import Config
from avbench_async.errors import UsageError
from avbench_async.text import well_formed


class Entry(Settings, frozen=True):
    """One model of a matrix."""

    model: Name
    provider: ProviderName = "ollama"
    name: Name | None = None
    base_url: Name | None = None
    api_key_env: Name | None = None
    concurrency: Count | None = None
    timeout: float | None = None
    max_tokens: Count | None = None
    temperature: float | None = None
    think: bool | None = None
    enable_python: bool = False


class _Matrix(Settings, frozen=True):
    models: list[Entry]


def load_matrix(path: Path) -> Config:
    """A models.json: a list of models, or `{"models": [...]}`."""
    text = read_text(path)
    try:
        matrix = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid JSON: {error}.") from None
    matrix = {"models": matrix} if isinstance(matrix, list) else matrix
    return from_matrix(matrix, name=well_formed(path.stem), origin=str(path))


def from_matrix(matrix: object, *, name: str, origin: str) -> Config:
    entries = parse(_Matrix, matrix, origin).models
    endpoints = Endpoints()
    models = []
    for entry in entries:
        try:
            endpoint = endpoints.add(_given(entry, *Endpoint.model_fields))
        except UsageError as error:
            raise UsageError(f"{origin}: {entry.model}: {error}") from None
        is_unique = sum(other.model == entry.model for other in entries) == 1
        models.append(
            {
                "name": entry.name
                or (entry.model if is_unique else f"{entry.model} on {endpoint}"),
                "model": entry.model,
                "endpoint": endpoint,
                "generation": _given(entry, "max_tokens", "temperature", "think"),
                "tools": ["python"] if entry.enable_python else [],
            }
        )
    return validate({"name": name, "endpoints": endpoints.tables, "models": models}, origin)


def _given(entry: Entry, *keys: str) -> dict[str, Any]:
    return entry.model_dump(include=set(keys), exclude_none=True)


class Endpoints:
    """Gives models that name the same server one endpoint, so that they share its limit."""

    def __init__(self) -> None:
        self.tables: dict[str, dict[str, Any]] = {}
        self._names: dict[tuple[str, str | None, str | None], str] = {}

    def add(self, table: dict[str, Any]) -> str:
        """The name of the endpoint for `table`. Where two set a limit, the stricter holds."""
        provider = table["provider"]
        located = Endpoint(provider=provider, base_url=table.get("base_url"))
        address = None if PROVIDERS[provider].is_embedded else base_url(located)
        twins = sum(known[0] == provider for known in self._names)
        name = self._names.setdefault(
            (provider, address, table.get("api_key_env")),
            f"{provider}-{twins + 1}" if twins else provider,
        )
        shared = self.tables.setdefault(name, {})
        for key, value in table.items():
            shared[key] = min(value, shared.get(key, value))
        return name
