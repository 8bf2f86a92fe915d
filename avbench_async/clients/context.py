"""The size of a prompt, and noticing a reply to one that did not fit the model's context."""

from itertools import takewhile
from operator import itemgetter

from avbench_async.clients.chat import Reply, Request
from avbench_async.errors import RequestError

# Ollama 0.30.11 and later keep half the context, and half of the 4 or 5 tokens that open a prompt.
_OVER_HALF = (2, 3)
# Some tokenizers spend a token on each digit, and one on the space before a number. With these
# figures the estimate is 0.9 to 1.4 times SmolLM2's count, for the built-in suites' long prompts.
_TOKENS_A_DIGIT = 1.5
_CHARACTERS_A_TOKEN = 3
_MOST_CHARACTERS_A_TOKEN = 10
_content_of = itemgetter("content")


def estimate_tokens(text: str) -> int:
    """About how many tokens `text` has. A character outside ASCII may take one or two."""
    digits = sum(map(text.count, "0123456789"))
    others = len(text.encode(errors="replace")) - digits
    return int(digits * _TOKENS_A_DIGIT + others / _CHARACTERS_A_TOKEN)


def prompt_length(request: Request) -> int:
    """The number of characters in its messages."""
    return sum(map(len, map(_content_of, request.messages)))


def check_fit(request: Request, reply: Reply, context: int, *, may_cut: bool) -> None:
    """Raise `RequestError` if the server has shortened the prompt.

    `may_cut` says that the server is known to shorten a single message.
    """
    if not (read := reply.input_tokens):
        return
    if may_cut and (read >= context - 1 or _was_shortened(request, read, context)):
        raise RequestError("context", f"the server cut the prompt to fit {context} tokens")
    if request.read_before and _has_stopped_growing(request, request.read_before, read, context):
        raise RequestError("context", f"the server dropped earlier turns to fit {context} tokens")


def _has_stopped_growing(request: Request, before: int, read: int, context: int) -> bool:
    """Whether tool results that may have overflowed the context did not lengthen the prompt."""
    results = takewhile(lambda message: message["role"] == "tool", reversed(request.messages))
    added = sum(len(message["content"]) for message in results)
    is_near_the_end = before > context // 4 and before + added + request.max_tokens >= context
    return is_near_the_end and read - before <= added // _MOST_CHARACTERS_A_TOKEN


def _was_shortened(request: Request, read: int, context: int) -> bool:
    """A token is at least one character and at most one word."""
    if prompt_length(request) < context:
        return False
    words = sum(len(message["content"].split()) for message in request.messages)
    return read < words or read - context // 2 in _OVER_HALF
