"""From an endpoint's table to its client."""

from collections.abc import Callable
from pathlib import Path

from avbench_async.clients.chat import Client
from avbench_async.clients.http import Http
from avbench_async.clients.ollama import OllamaClient
from avbench_async.clients.openai import OpenAIClient
from avbench_async.config import Endpoint
from avbench_async.config.address import api_key, base_url


def open_client(endpoint: Endpoint, base: Path, notify: Callable[[str], None]) -> Client:
    """A client that has not yet contacted anything. `base` anchors the paths of local models."""
    if endpoint.provider == "local":
        from avbench_async.clients.local import LocalClient

        return LocalClient(endpoint, base, notify)
    return http_client(endpoint)


def http_client(endpoint: Endpoint) -> Client:
    """A client of a running server, with the address and key that this process finds for it."""
    http = Http(base_url(endpoint), key=api_key(endpoint), timeout_s=endpoint.timeout)
    return OllamaClient(http) if endpoint.provider == "ollama" else OpenAIClient(http)
