"""Collecting a streamed reply: the part that both protocols share."""

import json
import re
from abc import ABC, abstractmethod
from time import perf_counter
from typing import Any

import orjson

from avbench_async.clients.chat import Reply, Request, ToolCall
from avbench_async.clients.loops import is_looping
from avbench_async.clients.reasoning import split_reasoning
from avbench_async.clients.refusals import complaint, refusal, spoiled_by
from avbench_async.clients.secrets import Secrets
from avbench_async.errors import RequestError
from avbench_async.record import Spoiled
from avbench_async.text import well_formed

MOST_CALLS = 16  # of one reply. Any more are left out
# Before 0.34, Ollama ends a reply with no word of why once a token has been repeated this often.
_LOOP_TOKENS = 30
_PIECES_BETWEEN_LOOKS = 48
_PIECES_LOOKED_AT = 6000
_CHARACTERS_A_TOKEN, _LONGEST_TOKEN = 4, 256
_SPARE_TOKENS = 32  # past the cap, before a server is taken to ignore it
_DEEPEST_JSON = 32
_LONGEST_TIME_S = 1e7
# The finish reasons that are the model's doing, as servers spell them. Any other is a fault.
_STOPPED = {"stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete"}
_CALLED = {"tool_calls", "tool_call", "function_call", "tool_use"}
_CAPPED = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_OWN_ENDINGS = _STOPPED | _CALLED | _CAPPED
_FILTERED = re.compile(r"filter|prohibited|safety|recitation|blocklist|spii|refusal|sensitive")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


class EnoughRead(Exception):
    """The rest of the reply is not wanted."""


def parse_json(data: bytes) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # orjson refuses half a surrogate pair or half a character, which models do send.
        return json.loads(data.decode(errors="replace"))


class Stream(ABC):
    """One reply as it arrives. A protocol says how to read its lines."""

    # Most of these never change in most replies, and a default here costs a request nothing.
    finish: str | None = None
    is_over = False  # whether the protocol's last event has come
    spoiled: Spoiled | None = None
    pieces = 0  # of text, of reasoning and of tool calls
    call_pieces = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    hidden_tokens: int | None = None  # reasoning that the server counts and does not show
    prompt_s: float | None = None
    generation_s: float | None = None
    load_s = 0.0
    _first_pieces = 0  # how many pieces arrived together with the first
    _first_at: float | None = None
    _finished_at: float | None = None

    def __init__(self, secrets: Secrets, request: Request) -> None:
        self._secrets = secrets
        self._request = request
        self._next_look = min(request.stop_after or _PIECES_BETWEEN_LOOKS, _PIECES_BETWEEN_LOOKS)
        self._began = perf_counter()
        self.text: list[str] = []
        self.reasoning: list[str] = []

    @abstractmethod
    def read(self, lines: list[bytes]) -> None:
        """Take in whole lines. A line that is not in the protocol may raise any error."""

    @abstractmethod
    def tool_calls(self) -> list[ToolCall]:
        """The calls that the reply asks for."""

    @abstractmethod
    def thought_fields(self, reasoning: str) -> dict[str, Any]:
        """The fields of a message that give the server its `reasoning` back."""

    def feed(self, lines: list[bytes]) -> bool:
        """Take in whole lines, and return whether the model has written anything in them."""
        try:
            self.read(lines)
            pieces = len(self.text) + len(self.reasoning) + self.call_pieces
            if self.finish is not None:
                self._finished_at = self._finished_at or perf_counter()
            if pieces == self.pieces:
                return False
            if not self.pieces:
                self._first_at, self._first_pieces = perf_counter(), pieces
            self.pieces = pieces
            if pieces >= self._next_look and self.finish is None:
                self._stop_if_enough()
        except _MALFORMED:
            raise self._garbage(lines) from None
        return True

    def _stop_if_enough(self) -> None:
        """Raise `EnoughRead` for a loop, a trial that is long enough, or an ignored cap."""
        stop_after = self._request.stop_after
        self._next_look = self.pieces + max(_PIECES_BETWEEN_LOOKS, self.pieces // 16)
        cap = self._request.max_tokens
        characters = sum(map(len, self.text)) + sum(map(len, self.reasoning))
        if characters > _LONGEST_TOKEN * max(cap, self.pieces):
            raise RequestError("oversize", f"the reply is far longer than {cap:,} tokens")
        # A piece is a token on most servers, but some send one for each character.
        tokens = min(self.pieces, characters // _CHARACTERS_A_TOKEN + self.call_pieces)
        is_enough = self.pieces >= stop_after if stop_after else tokens > cap + _SPARE_TOKENS
        is_noise = stop_after and self._repeats_a_token(stop_after)
        if is_noise or is_looping("".join((self.text or self.reasoning)[-_PIECES_LOOKED_AT:])):
            self.spoiled = "loop"
        elif not is_enough:
            return
        self.finish, self.output_tokens = "length", self.pieces
        raise EnoughRead

    def is_spoiled_by(self, words: str) -> bool:
        """Whether a server's complaint is of the model's own output. If so, the reply has ended."""
        self.spoiled = spoiled_by(words, has_tools=bool(self._request.tools))
        if self.spoiled:
            self.finish = "length" if self.spoiled == "loop" else "stop"
        return bool(self.spoiled)

    def tool_call(self, number: int, given_id: str | None, name: str, arguments: str) -> ToolCall:
        """A call that can be journalled and sent back. `arguments` should be a JSON object."""
        parsed = self.storable(arguments or "{}")
        return {
            "id": self.clean(given_id or f"call_{number}"),
            "name": self.clean(name),
            "arguments": parsed if isinstance(parsed, dict) else self.clean(arguments),
        }

    def storable(self, json_text: str) -> Any:
        """The value of `json_text`, without keys. None unless it can be written as JSON again."""
        try:
            value = orjson.loads(self.clean(json_text))
        except orjson.JSONDecodeError:
            return None
        return value if _is_shallow(value, _DEEPEST_JSON) else None

    def clean(self, text: str) -> str:
        return self._secrets.out_of_answer(well_formed(text))

    def carried_error(self, event: object) -> RequestError:
        return refusal(None, self._secrets.out_of_error(well_formed(complaint(event))), {})

    def _garbage(self, lines: list[bytes]) -> RequestError:
        start = b" ".join(lines)[:4096].decode(errors="replace")
        sample = self._secrets.out_of_error(start)[:120]
        return RequestError("server", f"the reply is not in the server's protocol: {sample!r}")

    def reply(self, *, stops_loops: bool) -> Reply:
        """The whole reply. A clean end of the body does not prove that it is whole.

        `stops_loops` says that the server ends a repeating reply with no finish reason.
        """
        try:
            if self.finish != "stop":
                self._check_finish(stops_loops)
            return self._reply()
        except _MALFORMED:
            raise self._garbage([b"a field has the wrong type"]) from None

    def _check_finish(self, stops_loops: bool) -> None:
        """Raises `RequestError` unless the model ended the reply, or reached the token cap."""
        if self.finish is None:
            if not (stops_loops and self._repeats_a_token(_LOOP_TOKENS)):
                raise RequestError("server", "the stream ended before the reply did")
            self.finish, self.spoiled = "length", "loop"
        given, self.finish = self.finish, self.finish.lower()
        if self.finish in _OWN_ENDINGS or self.is_spoiled_by(given):
            return
        shown = self._secrets.out_of_error(well_formed(given))[:80]
        if not _FILTERED.search(self.finish):
            raise RequestError("server", f"the server broke the reply off ({shown})")
        words = self._secrets.out_of_error(self.clean("".join(self.text)).strip()[:4096])[:300]
        message = f"the server's content filter stopped the reply ({shown})"
        raise RequestError("refused", f"{message}: {words}" if words else message)

    def _repeats_a_token(self, times: int) -> bool:
        tail = (self.text or self.reasoning)[-times:]
        tokens = {token.strip() for token in tail}
        # Spaces are no loop: a proxy sends them to keep a connection open.
        return len(tail) == times and len(tokens) == 1 and tokens != {""}

    def _reply(self) -> Reply:
        text, inline = split_reasoning(self.clean("".join(self.text)))
        reply = Reply(text, inline, self.finish in _CAPPED)
        reply.input_tokens, reply.output_tokens = self.input_tokens, self.output_tokens
        if self.spoiled:
            reply.spoiled = self.spoiled
            reply.output_tokens = self.output_tokens or self.pieces
        elif self.call_pieces:
            reply.tool_calls = self.tool_calls()
        if self.reasoning or reply.tool_calls:
            reasoning = self.clean("".join(self.reasoning))
            reply.reasoning, reply.thought = reasoning + inline, self.thought_fields(reasoning)
        if self.hidden_tokens and not reply.reasoning:
            reply.reasoning = f"[{self.hidden_tokens} tokens of reasoning, which the server hides]"
        reply.thinks_inline = bool(inline)
        self._add_times(reply)
        return reply

    def _add_times(self, reply: Reply) -> None:
        ended_at, first_at = self._finished_at or perf_counter(), self._first_at
        reply.load_s, reply.generation_s = self.load_s, self.generation_s
        reply.latency_s = waited_s = max(ended_at - self._began - self.load_s, 0.0)
        if self.prompt_s is not None and self.generation_s is not None:
            reply.latency_s = self.prompt_s + self.generation_s
            reply.first_token_s, reply.queue_s = self.prompt_s, max(waited_s - reply.latency_s, 0.0)
        elif first_at:
            reply.first_token_s = max(first_at - self._began - self.load_s, 0.0)
            # A reply that arrived all at once shows nothing of the model's speed.
            if self.generation_s is None and self.pieces > self._first_pieces:
                reply.generation_s = max(ended_at - first_at, 0.0)


def as_json(value: object) -> str:
    """`value` as JSON text. Unlike orjson, it takes all that `parse_json` gives."""
    return json.dumps(value, ensure_ascii=False)


def _is_shallow(value: object, depth: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(depth and _is_shallow(each, depth - 1) for each in inner)


def token_count(tokens: object) -> int | None:
    return tokens if type(tokens) is int and 0 <= tokens < 2**31 else None


def seconds(time: object, units_a_second: float) -> float | None:
    """A time that a server gave, or None if it is not one."""
    is_time = isinstance(time, int | float) and 0 < time < _LONGEST_TIME_S * units_a_second
    return time / units_a_second if is_time else None  # type: ignore[operator]
