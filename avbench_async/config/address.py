"""Server addresses, as people type them."""

import os
import re
from contextlib import suppress
from urllib.parse import urlsplit, urlunsplit

from avbench_async.config.models import Endpoint
from avbench_async.config.providers import PROVIDERS
from avbench_async.errors import UsageError

_LONGEST_WORD = 15
# What a server listens on, and so what OLLAMA_HOST often holds, is not always an address to call.
_LISTENING = {None: "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def base_url(endpoint: Endpoint) -> str:
    """The endpoint's full address: Ollama's root, or the part before `/chat/completions`."""
    provider = PROVIDERS[endpoint.provider]
    typed = endpoint.base_url or os.environ.get(provider.address_variable or "")
    if not (typed or provider.default_port):
        raise UsageError('base_url is missing. Give one, such as "http://localhost:8080/v1".')
    typed = (typed or "127.0.0.1").strip().strip("\"'")
    try:
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        port = parts.port or (None if parts.scheme else provider.default_port)
        host = _LISTENING.get(parts.hostname) or parts.hostname or ""
        if parts.scheme not in ("", "http", "https") or not re.fullmatch(r"[\w.:%-]+", host):
            raise ValueError(typed)
    except ValueError:
        # The address is not quoted, since it may hold a key.
        source = "base_url" if endpoint.base_url else "The address in the environment"
        raise UsageError(f'{source} is not of the form "http://host:port".') from None
    login = parts.netloc[: parts.netloc.rfind("@") + 1]
    place = login + (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
    scheme = parts.scheme or ("https" if port == 443 else "http")
    path = _path(parts.path.rstrip("/"), endpoint.provider)
    return urlunsplit((scheme, place, path, parts.query, ""))


def _path(path: str, provider: str) -> str:
    if provider == "ollama":
        return re.sub(r"/(v1(/chat/completions)?|api(/chat|/generate)?)$", "", path)
    if provider != "openai" or path.endswith("/chat/completions"):
        return path.removesuffix("/chat/completions")
    return path if re.search(r"/v\d|/openai/deployments/", path) else f"{path}/v1"


def proxy_url(endpoint: Endpoint) -> str | None:
    """The address of the endpoint's proxy. A proxy that only the environment names is not used."""
    if endpoint.proxy is None:
        return None
    typed = endpoint.proxy.strip()
    with suppress(ValueError):
        parts = urlsplit(typed if "://" in typed else f"http://{typed}")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl()
    raise UsageError('proxy is not of the form "http://host:port".')


def api_key(endpoint: Endpoint) -> str | None:
    """The endpoint's key, from the variable that it names."""
    return _secret("api_key_env", endpoint.api_key_env) if endpoint.api_key_env else None


def secret_headers(endpoint: Endpoint) -> dict[str, str]:
    """The headers whose values are in the variables that the endpoint names."""
    variables = endpoint.headers_env.items()
    return {header: _secret(f"headers_env.{header}", name) for header, name in variables}


def _secret(setting: str, name: str) -> str:
    key = os.environ.get(name, "").strip() if name.isidentifier() else ""
    if key and key.isascii() and key.isprintable():
        return key
    if key:
        raise UsageError(f"{setting}: {name} holds characters that no key has. Set it again.")
    # A name is short words. A key has a dash, or a long run of letters and digits.
    if name.isidentifier() and max(map(len, name.split("_"))) <= _LONGEST_WORD:
        raise UsageError(f"{setting}: the variable {name} is not set. Set it to the key.")
    raise UsageError(
        f"{setting} names no variable that is set, and looks like a key. Put the key in a "
        "variable, and give that variable's name."
    )
