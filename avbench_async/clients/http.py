"""HTTP to one server: its address, its key, its timeouts and its size limit."""

import asyncio
import re
import ssl
from base64 import b64encode
from collections.abc import Awaitable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from time import monotonic
from typing import Any

import aiohttp
import anyio
import orjson
from yarl import URL

from avbench_async.clients.refusals import complaint, refusal
from avbench_async.clients.secrets import Secrets
from avbench_async.clients.silence import Silence
from avbench_async.clients.stream import EnoughRead, Stream, parse_json
from avbench_async.errors import RequestError, UsageError
from avbench_async.record import ModelInfo
from avbench_async.text import well_formed

# A token costs about 250 bytes on the wire, so this is room for 130,000.
MAX_REPLY_BYTES = 32 << 20
_BYTES_A_TOKEN = 1024  # more than any server takes
_LONGEST_COMPLAINT = 1 << 16
_CONNECT_S = 8.0
_LOOKUP_S = 30.0
# A proxy may send empty events for a dead server, so they count for only this many timeouts.
_IDLE_TIMEOUTS = 5
# How long to wait for the end of the body: after the last event, and for the counts before it.
_AFTER_LAST_EVENT_S, _AFTER_FINISH_S = 0.1, 3.0
_PLAIN_NAME = re.compile(r"[A-Za-z.@_-]{1,15}|.{1,6}")
_KEY_IN_PATH = re.compile(r"(?<=/)(?:sk-[^/]+|(?=[^/]*\d)[^/]{20,})")
_FAULTS = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)


class KeyRefused(UsageError):
    """A look-up got 401 or 403."""


class Http:
    """Every failure becomes a `RequestError`, from which the key has been removed."""

    def __init__(
        self,
        base_url: str,
        *,
        key: str | None = None,
        timeout_s: float = 600,
        headers: Mapping[str, str] | None = None,
        hidden: Iterable[str] = (),
        tls: ssl.SSLContext | None = None,
        proxy: str | None = None,
    ) -> None:
        """`hidden` are further secrets, such as the values of some `headers`."""
        given = URL(base_url)
        self._base = given.with_user(None)
        self._silence = Silence(timeout_s)
        self._longest_idle_s = _IDLE_TIMEOUTS * timeout_s
        self._tls, self._proxy = tls, URL(proxy) if proxy else None
        # These go with each request, since aiohttp would show a session's to the proxy.
        self._headers: dict[str, str] = {}
        # In `KEY@host`, `KEY:x@host` and `KEY:x-oauth-basic@host`, the user is the key.
        has_password = len(given.password or "") > 1
        is_name = has_password and _PLAIN_NAME.fullmatch(given.user or "")
        login = [given.password if has_password else None, None if is_name else given.user]
        in_query = [value for name, value in given.query.items() if name != "api-version"]
        secrets = [key, *login, *in_query, *hidden, URL(proxy or "").password]
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        elif given.user or given.password:
            pair = b64encode(f"{given.user or ''}:{given.password or ''}".encode()).decode()
            self._headers["Authorization"] = f"Basic {pair}"
            secrets.append(pair)
        self._headers |= {name.title(): value for name, value in (headers or {}).items()}
        self.secrets = Secrets([*secrets, *_KEY_IN_PATH.findall(given.path)])
        self.address = self.secrets.out_of_answer(
            str(self._base.with_query(None).with_fragment(None))
        )
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        # A reply far beyond its token cap is read alone, so endless ones cannot fill the memory.
        self._large_replies = asyncio.Semaphore(1)
        self._has_served = False
        self.reuses_connections = True

    def url(self, path: str, *, above: str = "") -> URL:
        """`path` under the base address, or under that address without its ending `above`."""
        root = self._base.path.rstrip("/").removesuffix(above)
        return self._base.with_path(root + path).with_query(self._base.query)

    @contextmanager
    def reading_listings(self) -> Iterator[None]:
        """Name the server, instead of showing a traceback, if its JSON has an unknown shape."""
        try:
            yield
        except UsageError as error:
            raise type(error)(*map(self.secrets.out_of_answer, error.problems)) from None
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise UsageError(
                f"{self.address} describes its models in an unknown form. Check the provider."
            ) from None

    def without_secrets(self, info: ModelInfo) -> ModelInfo:
        """`info`, with no key in what the server has said."""
        texts = {name: value for name, value in info if isinstance(value, str)}
        clean = {name: self.secrets.out_of_answer(well_formed(v)) for name, v in texts.items()}
        return info.model_copy(update=clean)

    async def look_up(self, url: URL, body: dict[str, Any] | None = None) -> dict[str, Any] | None:
        """Get, or post for, a JSON object. None if the server has no such route."""
        method, data = ("POST", orjson.dumps(body)) if body else ("GET", None)
        try:
            with anyio.fail_after(_LOOKUP_S):
                async with await self._send(method, url, data, reusing=False) as response:
                    content = await _read(response, MAX_REPLY_BYTES)
        except aiohttp.ClientSSLError as fault:  # waiting for the server would not help
            raise UsageError(self._failure(fault).message) from None
        except _FAULTS as fault:
            raise self._failure(fault) from None
        if response.status in (401, 403):
            raise KeyRefused(
                f"{self.address} refuses the key (HTTP {response.status}). "
                "Set api_key_env to the name of a variable that holds a valid one."
            )
        if response.status != 200:
            if (error := self._refusal(response, content)).transient:
                raise error
            return None
        found = _json_or_text(content)
        return found if isinstance(found, dict) else None

    async def look_up_at_root(
        self, path: str, body: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """As `look_up`, for a route beside `/v1`. Empty if the server has no such route."""
        return await self.look_up(self.url(path, above="/v1"), body) or {}

    async def stream(self, url: URL, body: dict[str, Any], into: Stream, max_tokens: int) -> None:
        """Post `body` and feed the reply's lines to `into` as they arrive."""
        alarm = asyncio.timeout(None)
        try:
            async with alarm:
                self._silence.listen(alarm)
                # When replies arrive together, it costs less CPU to send the next ones together.
                await asyncio.sleep(0)
                response = await self._post(url, orjson.dumps(body))
                try:
                    if response.status != 200:
                        content = await _read(response, _LONGEST_COMPLAINT)
                        raise self._refusal(response, content, was_served=self._has_served)
                    usual_bytes = (max_tokens + 256) * _BYTES_A_TOKEN
                    await self._feed(response.content, into, alarm, usual_bytes)
                    self._has_served = True
                except EnoughRead:
                    self._has_served = True
                except RequestError as error:
                    if not into.is_spoiled_by(error.message):
                        raise
                finally:
                    if not response.closed:  # the body was not read whole
                        response.release()
        except _FAULTS as fault:
            # After the reply's end, only the end of the body is missing.
            if into.finish is None and not into.is_over:
                raise self._failure(fault) from None
        finally:
            self._silence.heard_at.pop(alarm, None)

    async def _feed(
        self, content: aiohttp.StreamReader, into: Stream, alarm: asyncio.Timeout, usual_bytes: int
    ) -> None:
        size, unfinished, heard_at = 0, bytearray(), self._silence.heard_at
        is_large, written_at = False, heard_at[alarm]
        try:
            while chunk := await content.readany():
                if into.is_over:
                    raise EnoughRead
                size += len(chunk)
                if size > usual_bytes and not is_large:
                    is_large = await self._large_replies.acquire()
                if size > MAX_REPLY_BYTES:
                    raise RequestError("oversize", f"the reply passed {MAX_REPLY_BYTES >> 20} MB")
                lines = chunk.split(b"\n")
                rest, now = lines.pop(), monotonic()
                if lines and unfinished:
                    lines[0] = bytes(unfinished) + lines[0]
                    unfinished.clear()
                if lines and into.feed(lines):
                    heard_at[alarm] = written_at = now
                elif now - written_at < self._longest_idle_s:
                    heard_at[alarm] = now
                unfinished += rest
                if into.finish is not None or into.is_over:
                    if content.at_eof():
                        break
                    _end_soon(alarm, into)
        finally:
            if is_large:
                self._large_replies.release()
        if unfinished and not into.is_over:
            into.feed([bytes(unfinished)])

    async def _post(self, url: URL, data: bytes) -> aiohttp.ClientResponse:
        reusing = self.reuses_connections
        try:
            return await self._send("POST", url, data, reusing=reusing)
        except aiohttp.ClientConnectorError:
            raise
        except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError, ConnectionResetError):
            if not (reusing and self._has_served):
                raise
        # llama-server drops a connection after a stream, despite its keep-alive header.
        self.reuses_connections = False
        return await self._post(url, data)

    def _send(
        self, method: str, url: URL, data: bytes | None, *, reusing: bool
    ) -> Awaitable[aiohttp.ClientResponse]:
        return self._session(reusing).request(
            method,
            url,
            data=data and aiohttp.BytesPayload(data, content_type="application/json"),
            headers=self._headers,
            proxy=self._proxy,
            allow_redirects=False,
        )

    def _session(self, reusing: bool) -> aiohttp.ClientSession:
        if reusing not in self._sessions:
            self._sessions[reusing] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, force_close=not reusing, ssl=self._tls or True
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_S),
            )
        return self._sessions[reusing]

    def _refusal(
        self, response: aiohttp.ClientResponse, content: bytes, *, was_served: bool = False
    ) -> RequestError:
        body = _json_or_text(content)
        words = well_formed(complaint(body)) or response.reason or ""
        if 300 <= response.status < 400:
            words = "a redirect, which is not followed. Set base_url to the final address"
        error = refusal(response.status, self.secrets.out_of_error(words), response.headers)
        if was_served and response.status == 404 and not isinstance(body, dict):
            # Traefik and ngrok answer so while the server behind them restarts.
            return RequestError("server", error.message)
        return error

    def _failure(self, fault: Exception) -> RequestError:
        if isinstance(fault, aiohttp.ClientConnectorCertificateError):
            why = getattr(fault.certificate_error, "verify_message", "it is invalid")
            return RequestError(
                "unreachable",
                f"the certificate of {self.address} is not trusted ({why}). If a private "
                "authority signed it, set ca_file to that authority's PEM file.",
            )
        if isinstance(fault, aiohttp.ClientSSLError):
            return RequestError("unreachable", f"{self.address} does not speak TLS. Try http://.")
        if isinstance(fault, aiohttp.ClientProxyConnectionError):
            return RequestError("unreachable", f"the proxy for {self.address} does not answer")
        if isinstance(fault, aiohttp.ClientHttpProxyError):
            words = f"the proxy does not connect to {self.address} (HTTP {fault.status})"
            return RequestError("unreachable", words)
        if isinstance(fault, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            detail = getattr(fault, "os_error", None) or "no connection in time"
            detail = "connection refused" if isinstance(detail, ConnectionRefusedError) else detail
            return RequestError("unreachable", f"nothing answers at {self.address} ({detail})")
        if isinstance(fault, TimeoutError):
            return RequestError("timeout", f"{self.address} stayed silent for too long")
        # The fault's own text is left out, since it may quote the address with its key.
        return RequestError("server", f"the connection broke ({type(fault).__name__})")

    async def aclose(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()


def _end_soon(alarm: asyncio.Timeout, stream: Stream) -> None:
    """Wait only briefly for the end of the body, which lets the connection be used again."""
    is_whole = stream.is_over or stream.output_tokens is not None
    when = asyncio.get_running_loop().time() + (
        _AFTER_LAST_EVENT_S if is_whole else _AFTER_FINISH_S
    )
    if not alarm.expired() and when < (alarm.when() or when + 1):
        alarm.reschedule(when)


async def _read(response: aiohttp.ClientResponse, most: int) -> bytes:
    content = bytearray()
    while len(content) < most and (chunk := await response.content.readany()):
        content += chunk
    return bytes(content)


def _json_or_text(content: bytes) -> object:
    try:
        return parse_json(content)
    except (ValueError, RecursionError):
        return content.decode(errors="replace")
