"""Room to answer: what follows a reply that was cut off.

With no `max_tokens`, a request starts with `FIRST_CAP` tokens, and a reply that needs more goes on
up to `ROOM`. A model that is still thinking then, or after `think_tokens`, is made to answer.
"""

import re
from dataclasses import dataclass, replace

from avbench_async.clients.chat import Client, Message, Reply, Request, combined
from avbench_async.clients.context import estimate_tokens
from avbench_async.clients.dialects import DIALECTS, Dialect
from avbench_async.clients.loops import is_looping
from avbench_async.config.models import FIRST_CAP
from avbench_async.errors import RequestError

ROOM = 16_384
FORCED_CAP = 1024  # for the answer after a thought that we have closed
_MARGIN = 128  # for the tokens with which a chat template opens and closes turns
_ANSWER_NOW = "Your time to think is over. Give your final answer now, in the form that was asked."
_ABOUT_THE_CAP = re.compile(r"token|context|length|num_predict", re.IGNORECASE)


@dataclass
class Room:
    """What is known of the room that one model has on one server."""

    dialect: Dialect = DIALECTS["generic"]
    context: int | None = None
    largest_cap: int = ROOM  # lowered if the server refuses it
    # Set once a reply had to be written twice, so that no other is.
    starts_whole: bool = False
    # Set once a thought has come inside the text, where a cut one looks like an answer.
    thinks_inline: bool = False
    # Set once its chat template has added tokens after an unfinished turn.
    closes_turns: bool = False

    @property
    def continues(self) -> bool:
        return self.dialect.continues and not self.closes_turns


def needs_own_cap(request: Request, room: Room) -> bool:
    """Whether `request` should not start with the usual cap."""
    given = request.generation
    if given.think_tokens and given.thinks:
        return True
    # Few servers can go on with a thought, so a model that thinks starts with its whole room.
    return given.max_tokens is None and (room.starts_whole or given.thinks)


class Turn:
    """One turn of a model, which may take several requests."""

    def __init__(self, client: Client, request: Request, room: Room) -> None:
        self._client, self._request, self._room = client, request, room
        self._given = given = request.generation
        self._tokens = given.max_tokens or ROOM
        self._own_budget = None if room.dialect.takes_budget else given.think_tokens
        self._may_force = bool(self._own_budget or given.max_tokens is None)
        self._written = 0  # the tokens in the reply so far
        self._first_cap = self._cap = request.max_tokens  # of its first request, and of its last
        self._read: int | None = None  # the tokens of the prompt
        self._is_context_full = False
        self._had_whole_room = False  # if so, starting again would gain nothing

    async def start(self) -> Reply:
        """Send the first request, with as much room as a thought may have."""
        self._had_whole_room = not self._own_budget
        return await self._ask(self._request, self._cap_for_thought())

    async def finish(self, reply: Reply) -> Reply:
        """Go on from a first reply that was cut off, and mark the result with how it ended."""
        self._read, self._first_cap = reply.input_tokens, self._cap
        self._note(self._with_cut_thought(reply))
        if self._is_thinking(reply):
            reply = await self._start_again(reply, self._cap_for_thought())
        if self._is_thinking(reply) and self._may_force:
            reply = await self._force(reply)
        if self._is_cut(reply) and not self._is_thinking(reply) and (left := self._left()) > 0:
            reply = await self._go_on(reply, left)
        if reply.truncated and not reply.spoiled:
            self._blame(reply)
        return reply

    def _cap_for_thought(self) -> int:
        """The most that a request may write, so that an answer can still be forced."""
        cap = min(self._tokens, self._own_budget or self._tokens)
        if self._given.max_tokens is None and (context := self._room.context):
            text = "".join(message["content"] for message in self._request.messages)
            free = context - (self._read or estimate_tokens(text)) - FORCED_CAP - _MARGIN
            cap = min(cap, max(free, FIRST_CAP))
        return cap

    def _left(self) -> int:
        if self._own_budget is None and self._given.max_tokens:
            return 0
        left = self._tokens - self._written
        if self._room.context and self._read:
            return min(left, self._room.context - self._read - self._written)
        return left

    def _note(self, reply: Reply) -> None:
        """Count the tokens of one reply, and see whether it loops or fills the context."""
        wrote = reply.output_tokens or self._cap
        self._written += wrote
        if not reply.truncated:
            return
        if not reply.spoiled and is_looping(reply.text or reply.reasoning):
            reply.spoiled = "loop"
        self._room.context = context = reply.context or self._room.context
        if context and reply.input_tokens and wrote != self._given.max_tokens:
            self._is_context_full = reply.input_tokens + wrote >= context - 1

    def _with_cut_thought(self, reply: Reply) -> Reply:
        """`reply`, with its text as reasoning if that is a thought which the template opened."""
        if reply.truncated and self._room.thinks_inline and not reply.reasoning:
            reply.text, reply.reasoning = "", reply.text
        return reply

    def _is_cut(self, reply: Reply) -> bool:
        """Whether the reply was cut off, and more tokens might finish it."""
        return reply.truncated and not reply.spoiled and not self._is_context_full

    def _is_thinking(self, reply: Reply) -> bool:
        has_begun_answer = reply.text.strip() or reply.tool_calls
        return self._is_cut(reply) and bool(reply.reasoning) and not has_begun_answer

    async def _start_again(self, cut: Reply, cap: int) -> Reply:
        """Ask from the beginning with `cap` tokens, unless that is no more than `cut` had."""
        if self._had_whole_room or cut.forced or cap <= self._first_cap:
            return cut
        self._room.starts_whole = self._had_whole_room = True
        self._written, self._is_context_full = 0, False
        self._note(again := self._with_cut_thought(await self._ask(self._request, cap)))
        return replace(combined([cut, again]), reasoning=again.reasoning, input_tokens=self._read)

    async def _go_on(self, cut: Reply, left: int) -> Reply:
        """Let the model finish its answer, from where it stopped if the server can do that."""
        request, whole_room = self._request, self._written + left
        # A server may hold back half a tool call, and a grammar starts from its beginning.
        if self._room.continues and cut.text and not (request.tools or request.schema):
            expected = (self._read or 0) + self._written
            rest = await self._after([_own_turn(cut, cut.text)], request, left)
            if rest and self._read and not cut.reasoning and (rest.input_tokens or 0) > expected:
                self._room.closes_turns = True  # so `rest` was a reply to `cut`, and not its end
            elif rest and rest.text:
                if rest.thinks_inline:  # it has closed a thought, which `cut` began
                    cut = replace(cut, text="", reasoning=cut.reasoning + cut.text)
                has_begun_again = rest.reasoning.strip() or rest.text.startswith(cut.text)
                return self._joined(cut, rest, ("" if has_begun_again else cut.text) + rest.text)
        return await self._start_again(cut, whole_room)

    async def _force(self, cut: Reply) -> Reply:
        """Close the thought, and ask for the answer. Failing that, ask for it in a further turn."""
        cap = min(FORCED_CAP, self._left()) if self._given.max_tokens else FORCED_CAP
        request, dialect, ways = self._request, self._room.dialect, []
        if self._room.continues and cut.thought:
            ways.append(([_own_turn(cut, dialect.after_thought)], request))
        told: list[Message] = [
            {"role": "assistant", "content": cut.reasoning},
            {"role": "user", "content": _ANSWER_NOW},
        ]
        ways.append((told, replace(request, generation=self._given.without_thinking())))
        for turns, asked in ways if cap > 0 else ():
            if (answer := await self._after(turns, asked, cap)) is None:
                continue
            if answer.text.strip() or answer.tool_calls:
                return replace(self._joined(cut, answer, answer.text.lstrip()), forced=True)
            cut = replace(self._joined(cut, answer, ""), truncated=True)
        return cut

    async def _after(self, turns: list[Message], request: Request, cap: int) -> Reply | None:
        """The reply to `request` with `turns` added. None if the server will not take them."""
        longer = replace(request, messages=[*request.messages, *turns], read_before=None)
        try:
            reply = await self._ask(longer, cap)
        except RequestError as error:
            if error.cause not in ("refused", "context"):
                raise
            return None
        self._note(reply)
        return reply

    def _joined(self, cut: Reply, rest: Reply, text: str) -> Reply:
        whole = combined([cut, rest])
        whole.text, whole.thought, whole.input_tokens = text, cut.thought, self._read
        if whole.truncated and not whole.spoiled and is_looping(text):
            whole.spoiled = "loop"
        return whole

    async def _ask(self, request: Request, cap: int) -> Reply:
        """Send `request`, halving a cap of ours for as long as the server refuses it."""
        is_ours = self._given.max_tokens is None
        self._cap = wanted = min(cap, self._room.largest_cap) if is_ours else cap
        refusal = None
        while True:
            try:
                reply = await self._client.chat(replace(request, cap=self._cap))
            except RequestError as error:
                is_too_large = error.cause == "context" or (
                    error.cause == "refused" and _ABOUT_THE_CAP.search(error.message)
                )
                if not (is_ours and is_too_large and self._cap > FIRST_CAP):
                    raise
                refusal, self._cap = error.cause, max(_power_of_two_below(self._cap), FIRST_CAP)
                continue
            if refusal == "refused" and self._cap < wanted:  # a context depends on the prompt
                self._room.largest_cap = self._cap
            return reply

    def _blame(self, reply: Reply) -> None:
        """Mark what cut `reply` off. Raises `RequestError` if the prompt left it too little."""
        if not self._is_context_full:
            is_capped = self._given.max_tokens is not None
            reply.cut_by = "max_tokens" if is_capped else "room"
        elif self._written >= max(self._read or 0, FIRST_CAP):
            reply.spoiled = "context"
        else:
            words = f"the prompt left only {self._written} of {self._room.context} tokens"
            raise RequestError("context", f"{words} for the answer")


def _own_turn(cut: Reply, text: str) -> Message:
    """An unfinished turn of the model's own, from which the server goes on."""
    turn: Message = {"role": "assistant", "content": text}
    if cut.thought:
        turn["thought"] = {
            field: f"{value.rstrip()}\n" if isinstance(value, str) else value
            for field, value in cut.thought.items()
        }
    return turn


def _power_of_two_below(number: int) -> int:
    return 1 << ((number - 1).bit_length() - 1)
