"""Collecting a streamed reply: the part that both protocols share."""

import json
from abc import ABC, abstractmethod
from time import perf_counter
from typing import Any

import orjson

from avbench_async.clients.chat import Reply, ToolCall
from avbench_async.clients.reasoning import split_reasoning
from avbench_async.clients.refusals import complaint, refusal
from avbench_async.clients.secrets import Secrets
from avbench_async.errors import RequestError
from avbench_async.text import well_formed

# Ollama ends a reply, with no word of why, once the model has repeated one token this often.
_LOOP_TOKENS = 30


def parse_json(data: bytes) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # orjson refuses half a surrogate pair or half a character, which models do send.
        return json.loads(data.decode(errors="replace"))


class Stream(ABC):
    """One reply as it arrives. A protocol says how to read its lines."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._began = perf_counter()
        self._first_token_s: float | None = None
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.finish: str | None = None
        self.input_tokens: int | None = None
        self.output_tokens: int | None = None
        self.generation_s: float | None = None
        self.load_s = 0.0

    @abstractmethod
    def read(self, lines: list[bytes]) -> None:
        """Take in whole lines. Whatever is not the protocol may raise as it likes."""

    @abstractmethod
    def tool_calls(self) -> list[ToolCall]:
        """The calls that the reply asks for."""

    def feed(self, lines: list[bytes]) -> None:
        try:
            self.read(lines)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._garbage(lines) from None
        if self._first_token_s is None and (self.text or self.reasoning):
            self._first_token_s = perf_counter() - self._began

    def tool_call(
        self, number: int, given_id: str | None, name: str, arguments: object
    ) -> ToolCall:
        """A call whose arguments came as an object or as JSON text, well-formed either way."""
        text = (
            arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        )
        text = self._secrets.out_of_answer(well_formed(text))
        try:
            parsed = orjson.loads(text or "{}")
        except orjson.JSONDecodeError:
            parsed = None
        return {
            "id": well_formed(given_id or f"call_{number}"),
            "name": self._secrets.out_of_answer(well_formed(name)),
            "arguments": parsed if isinstance(parsed, dict) else text,
        }

    def carried_error(self, event: object) -> RequestError:
        return refusal(None, self._secrets.out_of_error(well_formed(complaint(event))), {})

    def _garbage(self, lines: list[bytes]) -> RequestError:
        sample = self._secrets.out_of_error(b" ".join(lines).decode(errors="replace"))[:120]
        return RequestError("server", f"the reply is not in the server's protocol: {sample!r}")

    def reply(self) -> Reply:
        """The whole reply. A clean end of the body does not prove that it is whole."""
        try:
            return self._reply()
        except (TypeError, AttributeError):
            raise self._garbage([b"a field has the wrong type"]) from None

    def _reply(self) -> Reply:
        if self.finish in ("abort", "error", "load", "unload"):
            raise RequestError("server", f"the server gave up on the reply ({self.finish})")
        if self.finish == "content_filter":
            raise RequestError("refused", "the server's content filter stopped the reply")
        looped = self.finish is None and self._is_looping()
        if self.finish is None and not looped:
            raise RequestError("server", "the stream ended before the reply did")
        text, reasoning = split_reasoning(
            self._secrets.out_of_answer(well_formed("".join(self.text)))
        )
        if self.reasoning:
            reasoning = (
                self._secrets.out_of_answer(well_formed("".join(self.reasoning))) + reasoning
            )
        elapsed_s, first_s = perf_counter() - self._began, self._first_token_s
        if self.generation_s is None and first_s is not None:
            self.generation_s = elapsed_s - first_s
        return Reply(
            text,
            reasoning,
            looped or self.finish == "length",
            self.tool_calls(),
            token_count(self.input_tokens),
            token_count(self.output_tokens),
            max(elapsed_s - self.load_s, 0.0),
            None if first_s is None else max(first_s - self.load_s, 0.0),
            self.generation_s,
            self.load_s,
        )

    def _is_looping(self) -> bool:
        """Whether the model caused the early end. Asking again would only repeat it."""
        tail = (self.text or self.reasoning)[-_LOOP_TOKENS:]
        return len(tail) == _LOOP_TOKENS and len({token.strip() for token in tail}) == 1


def token_count(tokens: object) -> int | None:
    return tokens if isinstance(tokens, int) and 0 <= tokens < 2**31 else None
