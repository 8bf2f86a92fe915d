"""What gpt-oss needs on every server.

It reserves the name `python` for a built-in tool, so ours goes by another name in requests. Stored
records keep the usual name.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from avbench_async.clients.chat import Message, Request, ToolCall
from avbench_async.record import ModelInfo

_GPT_OSS = re.compile(r"gpt[-_]?oss", re.IGNORECASE)
_TO_SERVER = {"python": "run_python"}
_FROM_SERVER = {"run_python": "python"}


def is_gpt_oss(model: str, info: ModelInfo) -> bool:
    return bool(_GPT_OSS.search(f"{model} {info.architecture} {info.digest} {info.files}"))


def has_reserved_name(request: Request) -> bool:
    return any(tool["name"] in _TO_SERVER for tool in request.tools)


def for_server(request: Request) -> Request:
    """`request`, with the Python tool under its other name."""
    tools = [tool | {"name": _TO_SERVER.get(tool["name"], tool["name"])} for tool in request.tools]
    return replace(request, tools=tools, messages=list(map(_message, request.messages)))


def from_server(calls: Sequence[ToolCall]) -> list[ToolCall]:
    """`calls`, with the Python tool under its usual name."""
    return [_renamed(call, _FROM_SERVER) for call in calls]


def _message(message: Message) -> Message:
    sent = message.copy()
    if "tool_calls" in sent:
        sent["tool_calls"] = [_renamed(call, _TO_SERVER) for call in sent["tool_calls"]]
    if "tool_name" in sent:
        sent["tool_name"] = _TO_SERVER.get(sent["tool_name"], sent["tool_name"])
    return sent


def _renamed(call: ToolCall, names: dict[str, str]) -> ToolCall:
    return {**call, "name": names.get(call["name"], call["name"])}
