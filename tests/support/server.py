"""A model server on loopback whose replies a test scripts. It speaks both protocols."""

import asyncio
import json
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import web

from avbench_async.clients.trial import TOOL_TRIAL_PROMPT, TRIAL_PROMPT


@dataclass
class Asked:
    """A chat request. `number` is the N of "question N" in it; a probe has none."""

    body: dict
    headers: dict
    query: dict
    number: int | None
    attempt: int
    at: float = field(default_factory=time.monotonic)

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]


@dataclass
class Say:
    """A reply.

    `fault`: "drop", "unfinished", "error", "html", "silence", "idle", "endless" or "stays open".
    """

    text: str | list[str] = ""
    after_s: float = 0.0
    gap_s: float = 0.0
    keep_alives: int = 0  # sent first, ten a second
    thinking: str = ""
    finish: str = "stop"
    calls: list[tuple[str, dict]] = field(default_factory=list)
    fault: str | None = None
    as_model: str | None = None
    raw: bytes | None = None
    read: int = 200  # the tokens that the server counts
    written: int = 10


@dataclass
class Refuse:
    status: int
    words: str = "no"
    headers: dict = field(default_factory=dict)
    by_proxy: bool = False  # in plain text, where a model server sends JSON
    body: dict | None = None  # in place of the usual one, which holds `words`


def correct(asked, **how):
    """The right answer to a question from `questions`."""
    return Say(f"Answer: {7000 + (asked.number or 0)}", **how)


def events(*deltas, **fields):
    """A whole stream in OpenAI's form, for `Say.raw`. Each event also has `fields`."""
    choices = [*({"delta": delta} for delta in deltas), {"finish_reason": "stop"}]
    lines = (f"data: {json.dumps({'choices': [choice], **fields})}\n\n" for choice in choices)
    return "".join(lines).encode() + b"data: [DONE]\n\n"


class ScriptedServer:
    def __init__(self, script=correct, models=("m",), *, kind="ollama", abilities=None):
        """`kind` is what it passes for when asked: "ollama", "llama.cpp" or "plain"."""
        self.script = script
        self.weights = dict.fromkeys(models, "digest-1")
        self.kind = kind
        self.abilities = abilities or ["completion", "vision", "tools", "thinking"]
        self.key = None
        self.tls = None  # an SSLContext, which takes effect at the next `start`
        self.loaded = []
        self.routes = {}  # replies to look-ups, in place of the usual ones
        self.requests = []
        self.trials = []  # the short requests before a run, which are not among `requests`
        self.scripts_trials = False  # whether `script` answers them too
        self.paths = []
        self.busy = self.peak = self.port = 0
        self._attempts = Counter()
        self._runner = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.start()

    @property
    def url(self):
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"

    @property
    def asked(self):
        """The requests that carried a question."""
        return [request for request in self.requests if request.number is not None]

    def endpoint(self, provider="ollama", **more):
        return {"provider": provider, "base_url": self.url, **more}

    def start(self):
        async def listen():
            app = web.Application(client_max_size=1 << 26)
            app.router.add_route("*", "/{path:.*}", self._route)
            self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
            await self._runner.setup()
            await web.TCPSite(self._runner, "127.0.0.1", self.port, ssl_context=self.tls).start()
            self.port = self._runner.addresses[0][1]

        asyncio.run_coroutine_threadsafe(listen(), self._loop).result()

    def stop(self):
        runner, self._runner = self._runner, None
        if runner:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), self._loop).result()

    def close(self):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _route(self, request):
        self.paths.append(request.path)
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return web.json_response({"error": "bad key"}, status=401)
        if request.path in ("/api/chat", "/v1/chat/completions"):
            self.busy += 1
            self.peak = max(self.peak, self.busy)
            try:
                return await self._chat(request)
            finally:
                self.busy -= 1
        found = (self._lookups() | self.routes).get(request.path)
        if isinstance(found, Refuse):
            return web.Response(status=found.status)
        return web.json_response(found or {"error": "no route"}, status=200 if found else 404)

    def _lookups(self):
        meta = {"n_ctx": 2048, "n_params": 135, "size": 99} if self.kind == "llama.cpp" else {}
        routes = {"/v1/models": {"data": [{"id": name, "meta": meta} for name in self.weights]}}
        if self.kind == "llama.cpp":
            routes["/props"] = {
                "total_slots": 4,
                "modalities": {"vision": "vision" in self.abilities},
                "chat_template_caps": {"supports_tools": "tools" in self.abilities},
            }
        if self.kind == "ollama":
            info = {"general.architecture": "llama", "llama.context_length": 8192}
            routes |= {
                "/api/version": {"version": "0.24.0"},
                "/api/tags": {
                    "models": [{"name": n, "digest": d} for n, d in self.weights.items()]
                },
                "/api/show": {"capabilities": self.abilities, "model_info": info},
                "/api/ps": {"models": self.loaded},
            }
        return routes

    async def _chat(self, request):
        body = await request.json()
        found = re.search(r"question (\d+)", json.dumps(body["messages"]))
        number = int(found[1]) if found else None
        is_trial = str(body["messages"][-1]["content"]).startswith(
            (TRIAL_PROMPT, TOOL_TRIAL_PROMPT[:12])
        )
        self._attempts[body["model"], number] += not is_trial
        attempt = self._attempts[body["model"], number]
        asked = Asked(body, dict(request.headers), dict(request.query), number, attempt)
        (self.trials if is_trial else self.requests).append(asked)
        reply = "One, two." if is_trial and not self.scripts_trials else self.script(asked)
        if isinstance(reply, Refuse):
            if reply.by_proxy:
                return web.Response(text=reply.words, status=reply.status)
            error = reply.body or {"error": {"message": reply.words}}
            return web.json_response(error, status=reply.status, headers=reply.headers)
        reply = Say(reply) if isinstance(reply, str) else reply
        await asyncio.sleep(3600 if reply.fault == "silence" else reply.after_s)
        if reply.fault == "html" or reply.raw is not None:
            return web.Response(body=b"<html>Sign in</html>" if reply.raw is None else reply.raw)
        frames = _ollama if request.path == "/api/chat" else _openai
        return await _stream(request, reply, *frames(reply, reply.as_model or asked.model))


async def _stream(request, reply, opening, closing, error):
    response = web.StreamResponse()
    await response.prepare(request)
    for _ in range(36_000 if reply.fault == "idle" else reply.keep_alives):
        await response.write(b": ping\n\n" if request.path.startswith("/v1") else b"\n")
        await asyncio.sleep(0.1)
    for frame in opening:
        await response.write(frame)
        await asyncio.sleep(reply.gap_s)
    while reply.fault == "endless":
        await response.write(opening[-1])
    if reply.fault == "drop":
        request.transport.abort()
    else:
        await response.write({"error": error, "unfinished": b""}.get(reply.fault, closing))
    if reply.fault == "stays open":
        await asyncio.sleep(3600)
    return response


def _pieces(reply):
    return [reply.text[:3], reply.text[3:]] if isinstance(reply.text, str) else reply.text


def _ollama(reply, model):
    def line(**fields):
        return json.dumps({"model": model, **fields}).encode() + b"\n"

    calls = [{"function": {"name": name, "arguments": given}} for name, given in reply.calls]
    messages = [{"thinking": reply.thinking, "tool_calls": calls}]
    messages += [{"content": piece} for piece in _pieces(reply)]
    counts = {"prompt_eval_count": reply.read, "eval_count": reply.written, "eval_duration": 10**8}
    closing = line(done=True, done_reason=reply.finish, **counts)
    return [line(message=m, done=False) for m in messages], closing, line(error="runner died")


def _openai(reply, model):
    def event(**fields):
        return b"data: " + json.dumps({"model": model, **fields}).encode() + b"\r\n\r\n"

    deltas = [{"content": None, "reasoning": reply.thinking}]
    for index, (name, given) in enumerate(reply.calls):
        text = given if isinstance(given, str) else json.dumps(given)
        head = {
            "index": index,
            "id": f"id{index}",
            "function": {"name": name, "arguments": text[:4]},
        }
        tail = {"index": index, "function": {"arguments": text[4:]}}
        deltas += [{"tool_calls": [head]}, {"tool_calls": [tail]}]
    deltas += [{"content": piece} for piece in _pieces(reply)]
    closing = event(choices=[{"delta": {}, "finish_reason": reply.finish}])
    closing += event(
        choices=[], usage={"prompt_tokens": reply.read, "completion_tokens": reply.written}
    )
    opening = [b": keep-alive\n\n", *(event(choices=[{"delta": d}]) for d in deltas)]
    return opening, closing + b"data: [DONE]\n\n", event(error={"message": "runner died"})
