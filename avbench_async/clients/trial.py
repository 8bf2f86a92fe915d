"""Short requests to a model with its real settings, to find a broken set-up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from avbench_async.clients.chat import Client, Message, Request
from avbench_async.config import Generation
from avbench_async.errors import RequestError

TRIAL_PROMPT = "Count from one to ten, in words."
TOOL_TRIAL_PROMPT = "Call the tool `{}` now, with any simple arguments that fit it."
# The request has the real `max_tokens`, which a server may refuse. Reading stops sooner.
_MOST_PIECES, _MOST_FOR_A_CALL = 24, 192
# How byte-level and SentencePiece vocabularies write a space or a line end inside a token.
_RAW_MARKS = re.compile(r"[\u0120\u010a\u2581]|<0x0A>")


@dataclass(frozen=True)
class Trial:
    """What the reply showed. Its times leave out `load_s`."""

    is_empty: bool
    is_spoiled: bool
    has_raw_marks: bool  # its tokens were joined without being decoded
    has_reasoning: bool
    is_whole: bool  # whether it was read to its end, where hidden reasoning is counted
    dropped: Sequence[str]  # the default settings that the server refused
    latency_s: float
    first_token_s: float | None
    tokens_per_s: float | None
    load_s: float


async def send_trial(
    client: Client,
    model: str,
    generation: Generation,
    system: str | None = None,
    tools: Sequence[dict[str, Any]] = (),
) -> Trial:
    """Raises `RequestError` as a case would."""
    messages = _messages(system, TRIAL_PROMPT)
    reply = await client.chat(
        Request(model, messages, generation, tools=tools, stop_after=_MOST_PIECES)
    )
    tokens, seconds = reply.output_tokens, reply.generation_s
    return Trial(
        is_empty=not (reply.text.strip() or reply.reasoning or reply.tool_calls or reply.truncated),
        is_spoiled=bool(reply.spoiled),
        has_raw_marks=bool(_RAW_MARKS.search(reply.text + reply.reasoning)),
        is_whole=not reply.truncated,
        has_reasoning=bool(reply.reasoning.strip()),
        dropped=reply.dropped,
        latency_s=reply.latency_s,
        first_token_s=reply.first_token_s,
        tokens_per_s=tokens / seconds if tokens and seconds else None,
        load_s=reply.load_s,
    )


async def try_tools(
    client: Client,
    model: str,
    generation: Generation,
    system: str | None,
    tools: Sequence[dict[str, Any]],
) -> None:
    """Ask for one simple call. Raises `RequestError` if the server cannot take or parse it."""
    messages = _messages(system, TOOL_TRIAL_PROMPT.format(tools[0]["name"]))
    reply = await client.chat(
        Request(model, messages, generation, tools=tools, stop_after=_MOST_FOR_A_CALL)
    )
    if reply.spoiled == "tool_call":
        raise RequestError("unparsed", "the server could not parse even a simple tool call")


def _messages(system: str | None, prompt: str) -> list[Message]:
    asked: Message = {"role": "user", "content": prompt}
    return [{"role": "system", "content": system}, asked] if system else [asked]
