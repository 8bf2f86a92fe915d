"""Clients that the user brings: any object with `chat()`, `reset()` and `messages`."""

import inspect
import json
from collections.abc import Awaitable, Iterator, MutableSequence
from contextlib import contextmanager
from hashlib import sha256
from time import perf_counter
from typing import Any

import anyio

from avbench_async.clients.chat import Reply, Request
from avbench_async.clients.fingerprint import fingerprint
from avbench_async.clients.reasoning import split_reasoning
from avbench_async.clients.refusals import refusal
from avbench_async.clients.stream import token_count
from avbench_async.config import Generation
from avbench_async.errors import RequestError
from avbench_async.record import ModelInfo
from avbench_async.text import well_formed

_SETTINGS = ("model_name", "name", "temperature", "max_tokens", "seed", "default_generate_kwargs")
_AGENT_SETTINGS = (
    "system_message",
    "max_iterations",
    "thinking",
    "continuation_prompt",
    "final_answer_prompt",
)


def is_chat_object(candidate: object) -> bool:
    return all(hasattr(candidate, name) for name in ("chat", "reset", "messages"))


def identity(chatter: Any, generate_kwargs: dict[str, Any] | None = None) -> str:
    """A name that changes with what can be seen of the object's model, settings and tools."""
    model = getattr(chatter, "model", None) or getattr(chatter, "model_id", None)
    model = getattr(model, "value", model)
    # AIMU's view of an agent shows the settings of its model, and not the agent's own.
    agent = getattr(chatter, "_agent", None) or getattr(chatter, "agent", None)
    tools = [tool for each in (chatter, agent) for tool in getattr(each, "tools", None) or ()]
    seen = [
        getattr(chatter, "system_message", None) or _system_messages(chatter.messages),
        [getattr(chatter, name, None) for name in _SETTINGS],
        [getattr(agent, name, None) for name in _AGENT_SETTINGS],
        [(getattr(tool, "__name__", ""), tool.__doc__, fingerprint(tool)) for tool in tools],
        *([sorted(generate_kwargs.items())] if generate_kwargs else []),
    ]
    digest = sha256(json.dumps(seen, default=lambda part: type(part).__name__).encode()).hexdigest()
    return f"{type(chatter).__name__}({model if isinstance(model, str) else ''}) {digest[:12]}"


def _system_messages(messages: list[Any]) -> list[Any]:
    return [m for m in messages if isinstance(m, dict) and m.get("role") == "system"]


class OwnClient:
    """A `Client` for objects that share one history, and so must be asked one at a time."""

    swaps_models = True

    def __init__(self) -> None:
        self._chatters: dict[str, Any] = {}
        self._generate_kwargs: dict[str, dict[str, Any] | None] = {}

    def add(self, chatter: Any, generate_kwargs: dict[str, Any] | None = None) -> str:
        """Take in `chatter`, and return the model name by which requests reach it."""
        name = identity(chatter, generate_kwargs)
        while self._chatters.setdefault(name, chatter) is not chatter:
            name += "+"
        self._generate_kwargs[name] = generate_kwargs
        return name

    def shares_history(self, chatter: Any) -> bool:
        """Whether `chatter` is one of these, or a view of one, as an AIMU agent is of its model."""
        return any(c is chatter or c.messages is chatter.messages for c in self._chatters.values())

    async def describe(self, model: str, generation: Generation) -> ModelInfo:
        return ModelInfo(vision=False, tools=False)

    async def chat(self, request: Request) -> Reply:
        prompt = "\n\n".join(message["content"] for message in request.messages)
        chatter, settings = self._chatters[request.model], self._generate_kwargs[request.model]
        try:
            return await anyio.to_thread.run_sync(_ask, chatter, prompt, settings)
        except Exception as error:
            raise _failure(error) from None

    async def aclose(self) -> None:
        """The objects are the user's to close."""


@contextmanager
def _afresh(chatter: Any) -> Iterator[None]:
    """Leave `chatter` only its system message, and give it all back afterwards."""
    original, history = chatter.messages, list(chatter.messages)
    system = getattr(chatter, "system_message", None)
    try:
        _settled(chatter.reset())
        if getattr(chatter, "system_message", None) != system:
            chatter.system_message = system
        elif not (system or chatter.messages):  # it keeps that message only in its history
            _refill(chatter, chatter.messages, _system_messages(history))
        yield
    finally:
        if getattr(chatter, "system_message", None) != system:  # an agent put its own there
            chatter.system_message = system
        _refill(chatter, original, history)


def _refill(chatter: Any, holder: Any, messages: list[Any]) -> None:
    """Give `chatter` just `messages`, in `holder` since other objects may share that."""
    if isinstance(holder, MutableSequence):
        holder.clear()
        holder.extend(messages)
    else:
        holder = tuple(messages)
    if list(chatter.messages) != messages:
        chatter.messages = holder


def _settled(result: object) -> object:
    """What a sync or an async method returned. Call it from a worker thread."""
    return anyio.from_thread.run(_awaited, result) if inspect.isawaitable(result) else result


def _ask(chatter: Any, prompt: str, generate_kwargs: dict[str, Any] | None) -> Reply:
    named = {"generate_kwargs": dict(generate_kwargs)} if generate_kwargs else {}
    began = perf_counter()
    with _afresh(chatter):
        said = _settled(chatter.chat(prompt, **named))
    if not isinstance(said, str):
        raise TypeError(f"chat() returned {type(said).__name__}, not text")
    text, reasoning = split_reasoning(well_formed(said))
    usage = getattr(chatter, "last_usage", None)
    tokens = usage if isinstance(usage, dict) else {}
    truncated = getattr(chatter, "last_output_truncated", False) is True
    return Reply(
        text,
        reasoning or well_formed(str(getattr(chatter, "last_thinking", None) or "")),
        truncated=truncated,
        cut_by="max_tokens" if truncated else None,  # the object's own
        input_tokens=token_count(tokens.get("input_tokens")),
        output_tokens=token_count(tokens.get("output_tokens")),
        latency_s=perf_counter() - began,
    )


async def _awaited(pending: Awaitable[object]) -> object:
    return await pending


def _failure(error: Exception) -> RequestError:
    """Only what looks like trouble with a connection or a server is worth another try."""
    words = well_formed(f"{type(error).__name__}: {error}")[:400]
    if isinstance(status := getattr(error, "status_code", None), int):
        return refusal(status, words, {})
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    return RequestError("server" if "Connect" in kinds or "Timeout" in kinds else "refused", words)
