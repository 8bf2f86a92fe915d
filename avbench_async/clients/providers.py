"""From an endpoint's table to its client."""

import re
import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from avbench_async.clients.adapter import ModelAdapter
from avbench_async.clients.chat import Client, Needs
from avbench_async.clients.detection import dialect_by_address
from avbench_async.clients.dialects import DIALECTS
from avbench_async.clients.http import Http
from avbench_async.clients.ollama import OllamaClient
from avbench_async.clients.openai import OpenAIClient
from avbench_async.config import Endpoint
from avbench_async.config.address import api_key, base_url, proxy_url, secret_headers
from avbench_async.errors import UsageError

_SECRET_HEADER = re.compile(r"auth|key|token|secret|cookie", re.IGNORECASE)


@dataclass(frozen=True)
class _Opening:
    """All that a provider's client may be made from."""

    endpoint: Endpoint
    base: Path
    notify: Callable[[str], None]
    needs: Mapping[str, Needs]


def open_client(
    endpoint: Endpoint, base: Path, notify: Callable[[str], None], needs: Mapping[str, Needs]
) -> Client:
    """A client that has not yet contacted anything. Relative paths start from `base`.

    `needs` says, by the name of each model, what the run will ask of it.
    """
    client = _OPENERS[endpoint.provider](_Opening(endpoint, base, notify, needs))
    return ModelAdapter(client, needs)


def _ollama(given: _Opening) -> Client:
    return OllamaClient(_http(given.endpoint, given.base, None), given.needs)


def _openai(given: _Opening) -> Client:
    endpoint = given.endpoint
    dialect = endpoint.dialect or dialect_by_address(base_url(endpoint))
    return OpenAIClient(_http(endpoint, given.base, dialect), dialect, endpoint.unlisted)


def _local(given: _Opening) -> Client:
    from avbench_async.clients.local import LocalClient

    return LocalClient(given.endpoint, given.base, given.notify, given.needs)


# A row for each of `config.providers.PROVIDERS`.
_OPENERS = {"ollama": _ollama, "openai": _openai, "local": _local}


def _http(endpoint: Endpoint, base: Path, dialect_name: str | None) -> Http:
    """HTTP to a running server, with the address and key that this process finds for it."""
    address, key, secret = base_url(endpoint), api_key(endpoint), secret_headers(endpoint)
    dialect = DIALECTS[dialect_name or "generic"]
    key_header = {dialect.key_header: key} if dialect.key_header and key else {}
    hidden = [*secret.values()]
    hidden += [value for header, value in endpoint.headers.items() if _SECRET_HEADER.search(header)]
    return Http(
        address,
        key=key,
        timeout_s=endpoint.timeout,
        headers={**dialect.headers, **key_header, **endpoint.headers, **secret},
        hidden=[re.sub(r"^(Bearer|Basic|Token) +", "", value) for value in hidden],
        tls=_trusting(base / Path(endpoint.ca_file).expanduser()) if endpoint.ca_file else None,
        proxy=proxy_url(endpoint),
    )


def _trusting(ca_file: Path) -> ssl.SSLContext:
    """TLS that trusts the authorities in `ca_file`, as well as the system's."""
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(ca_file)
    except (OSError, ValueError):
        raise UsageError(f"ca_file: {ca_file} is missing, or is not a PEM certificate.") from None
    return context
