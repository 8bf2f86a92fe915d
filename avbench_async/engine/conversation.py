"""From a question to its answer: one turn, or several with tools."""

from avbench_async.clients import Client, Message, Reply, Request
from avbench_async.engine.tools import Toolbox
from avbench_async.record import Record

_MOST_CALLS_A_ROUND = 16
_LAST_ROUND = "\n[That was your last tool call. Give your final answer now.]"


def record_of(reply: Reply) -> Record:
    record: Record = {
        "status": "answered",
        "answer": reply.text,
        "latency_s": round(reply.latency_s, 5),
    }
    if reply.reasoning:
        record["reasoning"] = reply.reasoning
    if reply.truncated:
        record["truncated"] = True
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
    return record


def combined(turns: list[Reply]) -> Reply:
    """The last turn's words, with the costs of all of them."""
    return Reply(
        text=turns[-1].text,
        reasoning="\n\n".join(turn.reasoning for turn in turns if turn.reasoning),
        # A model that still wants tools has run out of rounds before its answer.
        truncated=turns[-1].truncated or bool(turns[-1].tool_calls),
        input_tokens=sum(turn.input_tokens or 0 for turn in turns) or None,
        output_tokens=sum(turn.output_tokens or 0 for turn in turns) or None,
        latency_s=sum(turn.latency_s for turn in turns),
        first_token_s=turns[0].first_token_s,
        generation_s=sum(turn.generation_s or 0 for turn in turns) or None,
        load_s=sum(turn.load_s for turn in turns),
    )


class Conversation:
    """A question with tools. After a failed turn it goes on from there, running no tool twice."""

    def __init__(self, request: Request, toolbox: Toolbox) -> None:
        self._request = request
        self._toolbox = toolbox
        self._opening = len(request.messages)
        self._turns: list[Reply] = []

    async def finish(self, client: Client) -> Record:
        while True:
            reply = await client.chat(self._request)
            self._turns.append(reply)
            if not reply.tool_calls or reply.truncated or len(self._turns) > self._toolbox.rounds:
                break
            await self._run_tools(reply)
        record = record_of(combined(self._turns))
        exchange = self._request.messages[self._opening :]
        if reply.tool_calls:
            exchange.append(_asking(reply))
        if exchange:
            record["exchange"] = [dict(message) for message in exchange]
        return record

    async def _run_tools(self, reply: Reply) -> None:
        messages = self._request.messages
        messages.append(asking := _asking(reply))
        for call in asking["tool_calls"]:
            result = await self._toolbox.run(call)
            messages.append(
                {
                    "role": "tool",
                    "content": result,
                    "tool_call_id": call["id"],
                    "tool_name": call["name"],
                }
            )
        if len(self._turns) == self._toolbox.rounds:
            messages[-1]["content"] += _LAST_ROUND


def _asking(reply: Reply) -> Message:
    calls = list(reply.tool_calls[:_MOST_CALLS_A_ROUND])
    return {"role": "assistant", "content": reply.text, "tool_calls": calls}
