"""From a question to its answer: one turn, or several with tools."""

from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from avbench_async.case import Case, Episode
from avbench_async.clients import Client, Message, Reply, Request, ToolCall
from avbench_async.clients.chat import combined
from avbench_async.engine.tools import Tool, Toolbox
from avbench_async.environments.play import Play
from avbench_async.record import Record
from avbench_async.results.rules import RULES
from avbench_async.scoring.scorer import Answer

# A round is stale if all its calls were made before, with the same results. So many in a row are
# a loop, and fewer are one if the model then runs out of rounds.
_MOST_STALE_ROUNDS, _MOST_STALE_AT_THE_END = 6, 3
_LAST_ROUND = "\n[That was your last tool call. Give your final answer now.]"


def record_of(reply: Reply) -> Record:
    record: Record = {
        "status": "answered",
        "answer": reply.text,
    }
    if reply.latency_s:  # an answer from a file has none
        record["latency_s"] = round(reply.latency_s, 5)
    if reply.reasoning:
        record["reasoning"] = reply.reasoning
    if reply.truncated:
        record["truncated"] = True
        if reply.cut_by and not reply.spoiled:
            record["cut_by"] = reply.cut_by
    if reply.spoiled:
        record["spoiled"] = reply.spoiled
    if reply.extended:
        record["extended"] = True
    if reply.forced:
        record["forced"] = True
    if reply.temperature is not None:
        record["temperature"] = reply.temperature
    if reply.provider:
        record["provider"] = reply.provider
    if reply.dropped:
        record["dropped"] = list(reply.dropped)
    if reply.input_tokens is not None:
        record["input_tokens"] = reply.input_tokens
    if reply.output_tokens is not None:
        record["output_tokens"] = reply.output_tokens
    if reply.first_token_s is not None:
        record["first_token_s"] = round(reply.first_token_s, 5)
    if reply.generation_s is not None:
        record["generation_s"] = round(reply.generation_s, 5)
    if reply.load_s:
        record["load_s"] = round(reply.load_s, 5)
    if reply.queue_s is not None:
        record["queue_s"] = round(reply.queue_s, 5)
    if reply.memory_mb is not None:
        record["memory_mb"] = reply.memory_mb
    if reply.gpu_share is not None:
        record["gpu_share"] = reply.gpu_share
    return record


class Conversation:
    """A question with tools. After a failure it goes on from there, and runs no tool twice."""

    def __init__(self, request: Request, toolbox: Toolbox | None, case: Case) -> None:
        """The tools of an episode come first. They hide any in `toolbox` with the same names."""
        self._request = request
        self._case = case
        self._toolbox = toolbox or Toolbox([], 0)
        self._play: Play | None = None
        self._opening = len(request.messages)
        self._turns: list[Reply] = []
        self._waiting: deque[ToolCall] = deque()  # asked for, and not yet run
        self._calls_made = 0
        self._seen: set[str] = set()  # each call with its result
        self._last_new_round = 0
        if case.episode:
            self._add_environment(case.episode)

    def _add_environment(self, episode: Episode) -> None:
        play = self._play = Play(episode)

        async def call(name: str, arguments: dict[str, Any]) -> str:
            return play.call(self._calls_made + 1, name, arguments)

        tools = {spec["name"]: Tool(spec, partial(call, spec["name"])) for spec in episode.tools}
        own = [tool for tool in self._toolbox.tools if tool.spec["name"] not in tools]
        self._toolbox = Toolbox([*tools.values(), *own], episode.rounds)
        self._request.tools = [tool.spec for tool in self._toolbox.tools]

    async def finish(self, client: Client) -> Record:
        while True:
            await self._run_tools()
            if self._play and self._play.is_over:
                return self._record(combined(self._turns))
            if len(self._turns) - self._last_new_round >= _MOST_STALE_ROUNDS:
                return self._record(replace(combined(self._turns), truncated=True, spoiled="loop"))
            reply = await client.chat(self._request)
            self._turns.append(reply)
            self._request.read_before = reply.input_tokens
            if reply.tool_calls:
                self._request.messages.append(_own_message(reply))
            if not reply.tool_calls or reply.truncated:
                return self._record(combined(self._turns))
            if (rounds := self._toolbox.rounds) < len(self._turns):
                whole = replace(combined(self._turns), truncated=True, cut_by="rounds")
                if rounds - self._last_new_round >= _MOST_STALE_AT_THE_END:
                    whole.spoiled = "loop"
                return self._record(whole)
            self._waiting.extend(reply.tool_calls)

    async def _run_tools(self) -> None:
        while self._waiting:
            call = self._waiting[0]
            result = await self._toolbox.run(call)
            self._waiting.popleft()
            self._calls_made += 1
            if (step := repr((call["name"], call["arguments"], result))) not in self._seen:
                self._seen.add(step)
                self._last_new_round = len(self._turns)
            if not self._waiting and len(self._turns) == self._toolbox.rounds:
                result += _LAST_ROUND
            self._request.messages.append(
                {
                    "role": "tool",
                    "content": result,
                    "tool_call_id": call["id"],
                    "tool_name": call["name"],
                }
            )

    def _record(self, whole: Reply) -> Record:
        whole.text = self._answer()
        record = record_of(whole)
        if exchange := self._request.messages[self._opening :]:
            # Each thought is in `reasoning` already.
            record["exchange"] = [{k: v for k, v in m.items() if k != "thought"} for m in exchange]
        if self._play:
            record["episode"] = self._play.result(record["answer"], self._calls_made)
        return record

    def _answer(self) -> str:
        """The last turn's text. If that gives no answer, the text from the last turn that does."""
        texts = [turn.text for turn in self._turns]
        if not self._play and any(text.strip() for text in texts[:-1]):
            for at in reversed(range(len(texts))):
                if self._gives_answer(texts[at], is_last=at == len(texts) - 1):
                    return "\n\n".join(text for text in texts[at:] if text.strip())
        return texts[-1]

    def _gives_answer(self, text: str, *, is_last: bool) -> bool:
        """Whether an answer, right or wrong, can be read from `text`.

        Beside a tool call only an answer line counts, since prose there is mostly working.
        """
        checks = self._case.checks
        if not text.strip() or not checks:
            return bool(text.strip())
        score = RULES["final"].score(Answer(self._case, text, False))
        is_read = score.declined or any(check["found"] for check in score.checks)
        return is_read and (is_last or score.read_by == "format")


def _own_message(reply: Reply) -> Message:
    message: Message = {"role": "assistant", "content": reply.text}
    message["tool_calls"] = list(reply.tool_calls)
    if reply.thought:
        message["thought"] = reply.thought
    return message
