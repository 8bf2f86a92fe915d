"""One turn of a chat, in a form that suits every protocol."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NotRequired, Protocol, Required, TypedDict

from avbench_async.config import Generation
from avbench_async.config.models import FIRST_CAP
from avbench_async.record import CutBy, ModelInfo, Spoiled


class Image(TypedDict):
    media_type: str
    base64: str


class ToolCall(TypedDict):
    id: str
    name: str
    arguments: dict[str, Any] | str  # text, if the model wrote no JSON object
    extra_content: NotRequired[Any]  # Gemini's signature, which must be sent back


class Message(TypedDict, total=False):
    role: Required[Literal["system", "user", "assistant", "tool"]]
    content: Required[str]
    image: Image
    tool_calls: list[ToolCall]
    tool_call_id: str
    tool_name: str
    thought: dict[str, Any]  # the turn's reasoning, in the fields in which its server sent it


@dataclass(frozen=True)
class Needs:
    """What a run will ask of one model."""

    context: int = 20_480  # the tokens of its longest prompt, with room to answer
    has_tools: bool = False
    is_said_to_see: bool = False  # the user has set `vision = true`


@dataclass(slots=True)
class Request:
    """One turn to ask a model for. The seed is sent with `repeat` added."""

    model: str
    messages: list[Message]
    generation: Generation
    repeat: int = 0
    tools: Sequence[dict[str, Any]] = ()
    schema: dict[str, Any] | None = None  # asks for JSON of this shape
    stop_after: int | None = None  # stop reading after this many pieces, as if at the token cap
    is_probe: bool = False  # it tests the server, and its reply is not used
    cap: int | None = None  # the tokens to ask for, in place of the usual cap
    read_before: int | None = None  # the tokens in the prompt of the turn before
    case_id: str = ""  # for a file of answers

    @property
    def max_tokens(self) -> int:
        return self.cap or self.generation.max_tokens or FIRST_CAP


def one_token(model: str, generation: Generation) -> Request:
    """The smallest request that tests a model, with no setting that would reload it."""
    messages: list[Message] = [{"role": "user", "content": "Say OK."}]
    brief = generation.model_copy(update={"max_tokens": 1})
    return Request(model, messages, brief, is_probe=True)


@dataclass(slots=True)
class Reply:
    """A whole reply. `record.Record` explains the fields that it shares with a record."""

    text: str
    reasoning: str = ""
    truncated: bool = False
    tool_calls: Sequence[ToolCall] = ()
    input_tokens: int | None = None
    output_tokens: int | None = None
    latency_s: float = 0.0
    first_token_s: float | None = None
    generation_s: float | None = None
    load_s: float = 0.0
    queue_s: float | None = None
    dropped: Sequence[str] = ()
    spoiled: Spoiled | None = None
    cut_by: CutBy | None = None
    extended: bool = False
    forced: bool = False
    temperature: float | None = None
    provider: str | None = None
    memory_mb: int | None = None
    gpu_share: float | None = None
    thought: dict[str, Any] | None = None  # as in `Message`
    thinks_inline: bool = False  # whether its reasoning came inside its text
    context: int | None = None  # the model's context, if that was looked up for this reply


def combined(replies: Sequence[Reply]) -> Reply:
    """The last reply, with the reasoning, tokens and times of all."""
    queues_s = [reply.queue_s for reply in replies if reply.queue_s is not None]
    return replace(
        replies[-1],
        reasoning="\n\n".join(reply.reasoning for reply in replies if reply.reasoning),
        input_tokens=sum(reply.input_tokens or 0 for reply in replies) or None,
        output_tokens=sum(reply.output_tokens or 0 for reply in replies) or None,
        latency_s=sum(reply.latency_s for reply in replies),
        first_token_s=replies[0].first_token_s,
        generation_s=sum(reply.generation_s or 0 for reply in replies) or None,
        load_s=sum(reply.load_s for reply in replies),
        queue_s=sum(queues_s) if queues_s else None,
        extended=any(reply.extended for reply in replies),
        forced=any(reply.forced for reply in replies),
    )


class Client(Protocol):
    """One server. It neither retries nor limits: the scheduler does."""

    @property
    def swaps_models(self) -> bool:
        """Whether it holds one model at a time, so that alternating between two is slow."""

    async def describe(self, model: str, generation: Generation) -> ModelInfo:
        """Get ready for `model`, before any `chat` with it. May be called again at any time.

        Raises `UsageError` if the model, the key or a setting is wrong, and `RequestError`
        if the server does not answer.
        """

    async def chat(self, request: Request) -> Reply:
        """Ask once. Raises `RequestError` unless the reply is known to be whole."""

    async def aclose(self) -> None:
        """Release connections and processes."""
