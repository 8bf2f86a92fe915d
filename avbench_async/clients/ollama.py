"""Ollama's native API."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from avbench_async.clients import inspection
from avbench_async.clients.chat import Message, Needs, Reply, Request, ToolCall
from avbench_async.clients.context import check_fit
from avbench_async.clients.dialects import LLAMA_SAMPLERS
from avbench_async.clients.http import Http
from avbench_async.clients.listing import Listing
from avbench_async.clients.memory import MemoryGauge
from avbench_async.clients.settings import check_settings
from avbench_async.clients.stream import (
    MOST_CALLS,
    Stream,
    as_json,
    parse_json,
    seconds,
    token_count,
)
from avbench_async.config import Generation
from avbench_async.config.models import FIRST_CAP
from avbench_async.errors import UsageError
from avbench_async.record import ModelInfo

# Of the settings, these belong beside `options`, and the rest inside it.
_TOP_LEVEL = frozenset({"think", "format", "keep_alive", "logprobs", "top_logprobs"})
_OPTIONS = (
    *LLAMA_SAMPLERS,
    *("typical_p", "repeat_last_n", "stop"),
    *("num_keep", "num_batch", "num_gpu", "main_gpu", "num_thread", "use_mmap"),
)
# From 0.40, Ollama converts a model at its first load, and lists the result under this name too.
_CONVERTED_COPY = re.compile(r"\w+:[0-9a-f]{64}")
_SIZE = re.compile(r"(\d+(?:\.\d+)?)([MBT])")
_BILLIONS = {"M": 0.001, "B": 1, "T": 1000}


class OllamaClient:
    """A `Client` for `/api/chat`."""

    swaps_models = True

    def __init__(self, http: Http, needs: Mapping[str, Needs]) -> None:
        self._http = http
        self._needs = needs
        self._contexts: dict[str, int | None] = {}  # by model, where the user has set none
        self._memory = MemoryGauge(http)
        self._chat_url = http.url("/api/chat")
        self._last_wanted: object = None  # nearly every request is like the one before
        self._last_body: dict[str, Any] = {}

    async def describe(self, model: str, generation: Generation) -> ModelInfo:
        check_settings(generation)
        for key in generation.extra.keys() - _TOP_LEVEL - set(_OPTIONS):
            if meant := get_close_matches(key, _OPTIONS, n=1, cutoff=0.8):
                raise UsageError(
                    f"generation.extra.{key}: Ollama would ignore it. Did you mean {meant[0]!r}?"
                )
        with self._http.reading_listings():
            subject = inspection.Subject(self._http, model, generation, Listing())
            wanted = self._needs.get(model, Needs()).context
            info = self._http.without_secrets(await inspection.ollama(subject, wanted))
        if not generation.context:
            self._contexts[model] = info.context
        settings = _settings(generation, info.context)
        sent = {name: value for name, value in settings.items() if name not in generation.omit}
        return info.model_copy(update={"dialect": "ollama", "sent": sent})

    async def chat(self, request: Request) -> Reply:
        context = request.generation.context or self._contexts.get(request.model)
        if (wanted := (request.generation, context)) != self._last_wanted:
            self._last_wanted, self._last_body = wanted, _usual_body(*wanted)
        stream, body = _OllamaStream(self._http.secrets, request), _body(request, self._last_body)
        await self._http.stream(self._chat_url, body, stream, request.max_tokens)
        reply = stream.reply(stops_loops=True)
        if context:
            reply.context = context
            # An old Ollama ignores `truncate`, and cuts a prompt to the size of the context.
            check_fit(request, reply, context, may_cut=(reply.input_tokens or 0) >= context)
        if not (request.is_probe or request.stop_after):
            await self._memory.note(request, reply)
        return reply

    async def aclose(self) -> None:
        await self._http.aclose()


async def chat_models(http: Http) -> tuple[dict[str, float | None], list[str]]:
    """An Ollama's own models that can chat, and its cloud models, which run elsewhere.

    Each of its own has its billions of parameters, if Ollama says.
    """
    own, cloud = {}, []
    for name, tag in inspection.installed(await http.look_up_at_root("/api/tags")).items():
        if _CONVERTED_COPY.fullmatch(name):
            continue
        if tag.get("remote_host") or name.endswith((":cloud", "-cloud")):
            cloud.append(name)
            continue
        shown = await http.look_up_at_root("/api/show", {"model": name})
        if "completion" in (shown.get("capabilities") or ["completion"]):
            size = _SIZE.fullmatch((tag.get("details") or {}).get("parameter_size") or "")
            own[name] = float(size[1]) * _BILLIONS[size[2]] if size else None
    return own, cloud


def _settings(generation: Generation, context: int | None) -> dict[str, Any]:
    settings = {
        "num_predict": generation.max_tokens or FIRST_CAP,
        "think": generation.think,
        **LLAMA_SAMPLERS,
        **generation.sampling,
    }
    return settings | {"num_ctx": context} if context else settings


def _usual_body(generation: Generation, context: int | None) -> dict[str, Any]:
    """The part of a request that is the same for all of a model's cases."""
    options: dict[str, Any] = {}
    # Without `truncate` and `shift`, Ollama drops what does not fit the context, and says nothing.
    body: dict[str, Any] = {"stream": True, "truncate": False, "shift": False, "options": options}
    for key, value in (_settings(generation, context) | generation.extra).items():
        if key not in generation.omit:
            (body if key in _TOP_LEVEL else options)[key] = value
    return body


def _body(request: Request, usual: dict[str, Any]) -> dict[str, Any]:
    messages = [_message(message) for message in request.messages]
    body = {"model": request.model, "messages": messages, **usual}
    if request.cap:
        body["options"] = body["options"] | {"num_predict": request.cap}
    seed = request.generation.seed_at(request.repeat)
    if seed is not None and "seed" not in request.generation.omit:
        body["options"] = body["options"] | {"seed": seed}
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    if request.schema:
        body["format"] = request.schema
    return body


def _message(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {**message}
    if image := sent.pop("image", None):
        sent["images"] = [image["base64"]]
    if calls := sent.get("tool_calls"):
        sent["tool_calls"] = [_call(call) for call in calls]
    if "thought" in sent:
        sent |= sent.pop("thought")
    return sent


def _call(call: ToolCall) -> dict[str, Any]:
    arguments = call["arguments"] if isinstance(call["arguments"], dict) else {}
    return {"id": call["id"], "function": {"name": call["name"], "arguments": arguments}}


class _OllamaStream(Stream):
    _calls: tuple[ToolCall, ...] = ()

    def read(self, lines: list[bytes]) -> None:
        for line in lines:
            if not line.strip():
                continue
            event = parse_json(line)
            if "error" in event:
                raise self.carried_error(event)
            message = event.get("message") or {}
            if content := message.get("content"):
                self.text.append(content)
            if thinking := message.get("thinking"):
                self.reasoning.append(thinking)
            for call in message.get("tool_calls") or ():
                self._read_call(call)
            if event.get("done"):
                self._read_end(event)
                return

    def _read_call(self, call: dict[str, Any]) -> None:
        self.call_pieces += 1
        if len(self._calls) < MOST_CALLS:
            name, given = call["function"]["name"], call["function"].get("arguments") or {}
            arguments = given if isinstance(given, str) else as_json(given)
            self._calls += (self.tool_call(len(self._calls), call.get("id"), name, arguments),)

    def _read_end(self, event: dict[str, Any]) -> None:
        self.finish, self.is_over = event.get("done_reason") or "stop", True
        self.input_tokens = token_count(event.get("prompt_eval_count"))
        self.output_tokens = token_count(event.get("eval_count"))
        self.load_s = seconds(event.get("load_duration"), 1e9) or 0.0
        self.prompt_s = seconds(event.get("prompt_eval_duration"), 1e9)
        self.generation_s = seconds(event.get("eval_duration"), 1e9)

    def tool_calls(self) -> list[ToolCall]:
        return list(self._calls)

    def thought_fields(self, reasoning: str) -> dict[str, Any]:
        return {"thinking": reasoning} if reasoning else {}
