"""Messages and streamed replies in the form of OpenAI's chat API."""

from functools import cached_property
from itertools import groupby
from time import perf_counter
from typing import Any

import orjson

from avbench_async.clients.chat import Message, ToolCall
from avbench_async.clients.stream import (
    MOST_CALLS,
    Stream,
    as_json,
    parse_json,
    seconds,
    token_count,
)

# llama-swap sends notes as reasoning while it loads a model, between two of these lines.
_NOTES_RULE = "━━━━━"
_TEXT_FIELDS = frozenset({"role", "content"})


def wire_message(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message["role"], "content": message["content"]}
    if image := message.get("image"):
        url = f"data:{image['media_type']};base64,{image['base64']}"
        picture = {"type": "image_url", "image_url": {"url": url}}
        sent["content"] = [{"type": "text", "text": message["content"]}, picture]
    if "tool_calls" in message:
        sent["tool_calls"] = [_wire_call(call) for call in message["tool_calls"]]
    if "tool_call_id" in message:
        sent["tool_call_id"] = message["tool_call_id"]
    if "thought" in message:
        sent |= message["thought"]
    return sent


def _wire_call(call: ToolCall) -> dict[str, Any]:
    # Servers parse the arguments of earlier calls, and refuse a history with broken ones.
    arguments = call["arguments"] if isinstance(call["arguments"], dict) else {}
    function = {"name": call["name"], "arguments": orjson.dumps(arguments).decode()}
    extra = {"extra_content": call["extra_content"]} if "extra_content" in call else {}
    return {"id": call["id"], "type": "function", "function": function, **extra}


class OpenAIStream(Stream):
    """Server-sent events, or one JSON object from a server that does not stream."""

    model: object = None  # the name that the reply carries
    provider: object = None  # the host that OpenRouter chose
    _thought_field = ""
    _notes: str | None = None  # llama-swap's, until they end

    @cached_property
    def _calls(self) -> list[dict[str, Any]]:
        return []

    @cached_property
    def _open_calls(self) -> dict[object, dict[str, Any]]:
        """The latest call with each index."""
        return {}

    @cached_property
    def _details(self) -> list[dict[str, Any]]:
        """The pieces of OpenRouter's `reasoning_details`, which hold signatures."""
        return []

    def read(self, lines: list[bytes]) -> None:
        for line in filter(None, lines):
            if line.startswith(b"data: {"):
                self._read_event(parse_json(line[6:]))
            elif line.startswith(b"data:"):
                if b"[DONE]" in line[5:12]:
                    self.is_over = True
                    return
                if data := line[5:].strip():
                    self._read_event(parse_json(data))
            elif line.startswith(b"error:"):
                raise self.carried_error(parse_json(line[6:]))
            elif line.startswith((b"{", b"<")):  # a server that does not stream, or a proxy's page
                self._read_event(parse_json(line))

    def _read_event(self, event: dict[str, Any]) -> None:
        choices = event.get("choices")
        if event.get("error") or (not choices and event.get("object") == "error"):
            raise self.carried_error(event)
        if choices:
            choice = choices[0]
            if self.model is None:
                self.model = event.get("model")
                self.provider = self.provider or event.get("provider")
            if delta := choice.get("delta") or choice.get("message"):
                content = delta.get("content")
                if type(content) is list:
                    self._read_parts(content, self.text)
                elif content:
                    self.text.append(content)
                if not _TEXT_FIELDS.issuperset(delta):
                    self._read_other_fields(delta)
            if reason := choice.get("finish_reason"):
                self.finish = reason
                if reason == "error":  # OpenRouter keeps the provider's own reason beside it
                    self.finish = f"error {choice.get('native_finish_reason') or ''}".strip()
        if usage := event.get("usage"):
            self._read_usage(usage)
        if timings := event.get("timings"):
            self.prompt_s = seconds(timings.get("prompt_ms"), 1000)
            self.generation_s = seconds(timings.get("predicted_ms"), 1000)

    def _read_other_fields(self, delta: dict[str, Any]) -> None:
        if thought := delta.get("reasoning_content") or delta.get("reasoning"):
            self._read_thought(thought)
            self._thought_field = (
                "reasoning_content" if delta.get("reasoning_content") else "reasoning"
            )
        if details := delta.get("reasoning_details"):
            self._details.extend(details)
        if words := delta.get("refusal"):
            self.text.append(words)
        if pieces := delta.get("tool_calls"):
            self._read_calls(pieces)

    def _read_thought(self, thought: str) -> None:
        if self._notes is None and not self.reasoning and thought.startswith(_NOTES_RULE):
            self._notes = ""
        if self._notes is not None:
            self._notes += thought
            if self._notes.count(_NOTES_RULE) > 1:
                self._notes, self.load_s = None, perf_counter() - self._began
        elif self.reasoning or not self.load_s or thought.strip():
            self.reasoning.append(thought)

    def _read_parts(self, parts: list[dict[str, Any]], into: list[str]) -> None:
        """Read content that comes as typed parts, as from Mistral's reasoning models."""
        for part in parts:
            if isinstance(thought := part.get("thinking"), list):
                self._read_parts(thought, self.reasoning)
            elif text := thought or part.get("text") or part.get("refusal"):
                is_reasoning = thought or part.get("type") in ("thinking", "reasoning")
                (self.reasoning if is_reasoning else into).append(text)

    def _read_usage(self, usage: dict[str, Any]) -> None:
        read = self.input_tokens = token_count(usage.get("prompt_tokens"))
        written = self.output_tokens = token_count(usage.get("completion_tokens"))
        if details := usage.get("completion_tokens_details"):
            self.hidden_tokens = token_count(details.get("reasoning_tokens"))
        # Gemini counts its thinking in the total alone.
        total = token_count(usage.get("total_tokens"))
        if total and read and written is not None and total > read + written:
            self.output_tokens, self.hidden_tokens = total - read, total - read - written

    def _read_calls(self, pieces: list[dict[str, Any]]) -> None:
        for position, piece in enumerate(pieces):
            call = self._call_for(piece, piece.get("index", position))
            function = piece.get("function") or {}
            call["id"] = piece.get("id") or call["id"]
            call["name"] = function.get("name") or call["name"]
            call["extra_content"] = piece.get("extra_content") or call.get("extra_content")
            text = function.get("arguments") or ""
            call["arguments"].append(text if isinstance(text, str) else as_json(text))
            self.call_pieces += bool(text or function.get("name") or not self.call_pieces)

    def _call_for(self, piece: dict[str, Any], index: object) -> dict[str, Any]:
        """The call that `piece` continues, or a new one."""
        call = self._open_calls.get(index)
        has_name = (piece.get("function") or {}).get("name")
        # Gemini gives several calls one index, and each its own id.
        if call is None or (
            has_name and call["id"] and piece.get("id") not in (None, "", call["id"])
        ):
            call = self._open_calls[index] = {"id": None, "name": "", "arguments": []}
            self._calls.append(call)
        return call

    def tool_calls(self) -> list[ToolCall]:
        calls = []
        for number, read in enumerate(self._calls[:MOST_CALLS]):
            call = self.tool_call(number, read["id"], read["name"], "".join(read["arguments"]))
            if extra := read["extra_content"] and self.storable(as_json(read["extra_content"])):
                call["extra_content"] = extra
            calls.append(call)
        return calls

    def thought_fields(self, reasoning: str) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if self._thought_field and reasoning:
            fields[self._thought_field] = reasoning
        if details := self._details and self.storable(as_json(_joined(self._details))):
            fields["reasoning_details"] = details
        return fields


def _joined(pieces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Streamed `reasoning_details` as whole blocks. A signature holds only for a whole one."""
    blocks = []
    for _, parts in groupby(
        pieces, lambda p: id(p) if "data" in p else (p.get("type"), p.get("index"))
    ):
        group = list(parts)
        block = {name: value for part in group for name, value in part.items() if value is not None}
        for name in block.keys() & {"text", "summary"}:
            block[name] = "".join(part.get(name) or "" for part in group)
        blocks.append(block)
    return blocks
