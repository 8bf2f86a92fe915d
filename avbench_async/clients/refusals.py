"""Telling from a server's error message whether to try again.

The status alone misleads: local servers answer 500 to requests that can never succeed.
"""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from avbench_async.errors import Cause, RequestError
from avbench_async.record import Spoiled

_BY_WORDING: dict[Cause, str] = {
    "context": r"exceeds? (the )?(available |maximum )?context|exceed_context_size"
    r"|maximum context length|context_length_exceeded|prompt is too long|context (the )?overflows"
    r"|longer than the maximum model length|greater than the context length"
    r"|longer than the (model's )?context length|ContextWindowExceeded|context size has been"
    r"|exceeds the maximum number of tokens|reduce the length of the messages",
    "unsupported": r"image input is not supported|does not support (images?|vision|tools)"
    r"|not a multimodal model|missing data required for image input"
    r"|only 'text' content type|at most 0 image|image_url is only supported"
    r"|image inputs? (is|are) not (supported|enabled)|does ?n[o']t support (image input|multimodal)"
    r"|no endpoints found that support (image|tool)|content.{0,3}must be a string"
    r"|unknown variant .image_url|tool calling.? is not supported",
    "model": r"(runner|llama-server) process has terminated|requires more system memory"
    r"|(unable|failed) to load (the )?model|error loading model|model failed to load"
    r"|out of memory|unable to allocate|waiting for llama runner to start"
    r"|model name=.{0,200} failed to load|upstream command exited prematurely"
    r"|unknown model architecture|model_not_found|model .{0,200}(not found|does not exist)",
    "refused": r"must be of type|invalid options?\b|json\.exception|parse error at|malformed json"
    r"|does not support thinking|failed to (load|decode) image|insufficient_quota"
    r"|error parsing tool call|failed to parse grammar|UnsupportedParamsError",
}
# How servers say that they could not use what the model wrote.
_LOOP = r"token repeat limit reached"
_BAD_OUTPUT = r"output that does not match the expected|failed to parse input at pos"
_BAD_CALL = (
    r"XML syntax error|expected element type|failed to parse (JSON|XML)|tool '[^']*' not found"
    r"|error parsing tool call|invalid tool call arguments|tool call (parsing|validation) failed"
    r"|tool_use_failed|MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL|generate a valid tool call"
    r"|invalid diff: |unexpected end of JSON input|invalid character .{1,8} (after|in|looking) "
)
_BUSY = frozenset({429, 503, 529})
_DENIED = frozenset({401, 403, 404, 405, 407})
_TRANSIENT_4XX = frozenset({408, 409, 425})
_LONGEST_MESSAGE = 400
_LONGEST_COMPLAINT = 1 << 16


def complaint(body: object) -> str:
    """The words of an error body, in any of the shapes that servers use."""
    try:
        return _complaint(body)[:_LONGEST_COMPLAINT]
    except RecursionError:
        return "an error that is nested too deeply to read"


def _complaint(body: object) -> str:
    if not isinstance(body, dict):
        return str(body)
    error = body.get("error") or body
    if not isinstance(error, dict):
        return str(error)
    words = error.get("message") or error.get("detail") or error
    # OpenRouter says only "Provider returned error", and keeps the provider's own words here.
    if isinstance(more := error.get("metadata"), dict) and more.get("raw"):
        words = f"{words}: {more['raw']}"
    kind = error["code"] if isinstance(error.get("code"), str) else error.get("type")
    return f"{words} ({kind})" if kind and kind != "error" else str(words)


def spoiled_by(words: str, *, has_tools: bool) -> Spoiled | None:
    """How the model spoiled its reply, if that is what a server complains of."""
    if re.search(_LOOP, words, re.IGNORECASE):
        return "loop"
    pattern = f"{_BAD_OUTPUT}|{_BAD_CALL}" if has_tools else _BAD_OUTPUT
    return "tool_call" if re.search(pattern, words, re.IGNORECASE) else None


def refusal(status: int | None, words: str, headers: Mapping[str, str]) -> RequestError:
    """Classify a complaint. `status` is None for one that came inside a stream."""
    words = " ".join(words.split())[:_LONGEST_MESSAGE]
    message = f"HTTP {status}: {words}" if status else f"the stream carried an error: {words}"
    return RequestError(_cause(status or 500, words), message, _retry_after_s(headers))


def _cause(status: int, words: str) -> Cause:
    for cause, pattern in _BY_WORDING.items():
        if re.search(pattern, words, re.IGNORECASE) and not (cause == "model" and status in _BUSY):
            return cause
    if status in _BUSY:
        return "busy"
    if status in _DENIED:
        return "denied"
    return "server" if status in _TRANSIENT_4XX or (status >= 500 and status != 501) else "refused"


def _retry_after_s(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("Retry-After", 1.0)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) * scale
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0.0)
    except (ValueError, OverflowError):
        return None
