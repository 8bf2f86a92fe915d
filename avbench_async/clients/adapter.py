"""What every model needs, whichever protocol reaches it, so that its reply can be graded fairly."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import anyio

from avbench_async.clients import gpt_oss
from avbench_async.clients.chat import Client, Needs, Reply, Request
from avbench_async.clients.dialects import DIALECTS
from avbench_async.clients.images import drops_images
from avbench_async.clients.room import Room, Turn, needs_own_cap
from avbench_async.clients.text_calls import is_call_as_text
from avbench_async.config import Generation
from avbench_async.config.models import FIRST_CAP, Level
from avbench_async.errors import RequestError
from avbench_async.record import ModelInfo

_LOWEST_FIRST: tuple[Level, ...] = (False, "low", "medium", "high", True)


@dataclass
class _Model:
    """What has been learnt of one model."""

    room: Room = field(default_factory=Room)
    is_gpt_oss: bool = False
    # Set if it cannot stop thinking: what to send for "off". False if no level is known.
    lowest_level: Level | None = None
    has_called: bool = False  # whether the server has parsed a tool call of its
    sees: bool | None = None
    testing_sight: anyio.Lock = field(default_factory=anyio.Lock)

    def settings(self, generation: Generation) -> Generation:
        if self.lowest_level is None:
            return generation
        return generation.with_lowest_level(self.lowest_level)


class ModelAdapter:
    """A `Client` that gives room to answer, and finds what a server loses without a word."""

    def __init__(self, client: Client, needs: Mapping[str, Needs]) -> None:
        self._client = client
        self._needs = needs
        self._models: defaultdict[str, _Model] = defaultdict(_Model)

    @property
    def swaps_models(self) -> bool:
        return self._client.swaps_models

    async def describe(self, model: str, generation: Generation) -> ModelInfo:
        known = self._models[model]
        info = await self._client.describe(model, known.settings(generation))
        known.is_gpt_oss = gpt_oss.is_gpt_oss(model, info)
        levels = info.think_levels or (["low"] if known.is_gpt_oss else [])
        lowest = next((level for level in _LOWEST_FIRST if level in levels), None)
        if lowest and lowest != known.lowest_level:
            known.lowest_level = lowest
            info = await self._client.describe(model, known.settings(generation))
        known.room.dialect, known.room.context = DIALECTS[info.dialect or "generic"], info.context
        if info.vision is not None or self._needs.get(model, Needs()).is_said_to_see:
            known.sees = True  # images are sent only to a model that is said to see
        return info.model_copy(update={"always_thinks": True}) if lowest else info

    async def chat(self, request: Request) -> Reply:
        known = self._models[request.model]
        if known.lowest_level is not None:
            request = replace(request, generation=known.settings(request.generation))
        if renames := known.is_gpt_oss and gpt_oss.has_reserved_name(request):
            request = gpt_oss.for_server(request)
        turn = (
            Turn(self._client, request, known.room) if needs_own_cap(request, known.room) else None
        )
        reply = await (turn.start() if turn else self._client.chat(request))
        if reply.reasoning:
            self._note_thought(request, reply, known)
        if reply.truncated and not (request.stop_after or request.is_probe):
            turn = turn or Turn(self._client, request, known.room)
            reply = await turn.finish(reply)
        if turn:
            _mark(reply, request.generation)
        elif request.generation.thinks:
            reply.temperature = request.generation.sampling["temperature"]
        if request.tools:
            _check_calls(request, reply, known)
        if not known.sees and any("image" in message for message in request.messages):
            await self._check_sight(request, reply, known)
        if renames:
            reply.tool_calls = gpt_oss.from_server(reply.tool_calls)
        return reply

    def _note_thought(self, request: Request, reply: Reply, known: _Model) -> None:
        known.room.thinks_inline |= reply.thinks_inline and not reply.truncated
        # Only the trial may change how a model is sampled, so that all its cases are asked alike.
        if request.stop_after and reply.reasoning.strip() and not request.generation.thinks:
            known.lowest_level = False

    async def _check_sight(self, request: Request, reply: Reply, known: _Model) -> None:
        async with known.testing_sight:
            if known.sees is None:
                known.sees = not await drops_images(self._client, request, reply)
        if not known.sees:
            raise RequestError("unsupported", "the server leaves images out of the prompt")

    async def aclose(self) -> None:
        await self._client.aclose()


def _mark(reply: Reply, generation: Generation) -> None:
    """Note in `reply` what `store.keys.stands` needs to know."""
    if generation.thinks:
        reply.temperature = generation.sampling["temperature"]
    if generation.max_tokens is None:
        used = reply.output_tokens or FIRST_CAP + 1
        reply.extended = used > FIRST_CAP or reply.truncated or reply.forced


def _check_calls(request: Request, reply: Reply, known: _Model) -> None:
    """Blame a call that was left as text on the model only if the server can parse its calls."""
    if reply.tool_calls:
        known.has_called = True
    elif not (reply.truncated or reply.spoiled) and is_call_as_text(reply.text, request.tools):
        if not known.has_called:
            words = f"the server left a tool call as text: {reply.text.strip()[:120]!r}"
            raise RequestError("unparsed", words)
        reply.spoiled = "tool_call"
