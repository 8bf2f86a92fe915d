"""Noticing a tool call that a server has left as text, because it has no parser for it."""

import re
from collections.abc import Sequence
from typing import Any

# How the common model families open a call.
_MARKS = re.compile(
    r"<(?:\w+:)?tool_calls?>|<\|tool_calls?(?:_\w+)?\|?>|\[TOOL_(?:CALLS|REQUEST)\]|<function[=_]"
    r"|<\|python_tag\|>|<.tool▁calls?▁begin.>|<start_function_call>|to=functions\.|```tool_c"
    r"|<\|(?:START_ACTION|action_start)\|>|functools\[|<invoke name="
)
_AS_JSON = re.compile(
    r'\A\s*(?:```(?:json)?\s*)?\[?\s*\{(?=.*"(?:arguments|parameters)"\s*:).*?"name"\s*:\s*"([^"]*)"',
    re.DOTALL,
)


def is_call_as_text(text: str, tools: Sequence[dict[str, Any]]) -> bool:
    """Whether `text` holds a call of one of `tools`, as a model writes it for a server."""
    names = [tool["name"] for tool in tools]
    if mark := _MARKS.search(text):
        return any(name in text[mark.start() :] for name in names)
    found = _AS_JSON.match(text)
    return bool(found and found[1] in names)
