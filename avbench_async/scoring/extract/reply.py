"""The part of a reply that answers the question that was asked."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

from avbench_async.clients.reasoning import split_reasoning
from avbench_async.scoring.extract import cues

# Of a longer reply, only the start and the end are read.
_HEAD_CHARS, _TAIL_CHARS = 8_000, 32_000
_MOST_QUESTIONS = 3
_T = TypeVar("_T")

_NEW_QUESTION = re.compile(
    r"\n[#* ]*+(?:(?:(?:Next|New|Another|Practice|Follow-up) [Qq]uestion|Question|Problem|Exercise"
    r"|Q)(?: ?\d+)?|Instruction|Human|User|Example \d+)\**:"
)
_END_OF_TURN = re.compile(
    r"<\|(?:im_start|im_end|endoftext|eot_id)\|>|<end_of_turn>|(?<=>)(?:Human|User):"
)
_OPEN_QUESTION = re.compile(r"(?:^|[.,:] )\W*(?:what|which|how)\b(?! about| if)[^.?]*$", re.I)
_ITS_ANSWER = re.compile(r"\?(?: End with |\**\s*\n[#* ]*+(?:Answer\**:|Solution\**:|\(?A[).] ))")
_GIVES_DATA = re.compile(r"\d.*\. ")
_UNFINISHED = re.compile(
    r"(?:\b(?:the|an|and|then|to|of|is|by|with|we|I|need|must|so|but|for|from)|[,=+×(])$"
)


def visible(reply: str, prompt: str) -> str:
    """The reply without its reasoning and without copies of the prompt."""
    reply = split_reasoning(reply)[0]
    if len(reply) > _HEAD_CHARS + _TAIL_CHARS:
        reply = f"{reply[:_HEAD_CHARS]}\n\n{reply[-_TAIL_CHARS:]}"
    if "\r" in reply:
        reply = reply.replace("\r\n", "\n")
    if prompt in reply and " " in prompt:
        reply = reply.replace(prompt, "\n")
    return reply.strip()


def further_questions(reply: str) -> list[tuple[int, bool]]:
    """Where the reply seems to start a question of its own, and whether it marks it as one."""
    starts = []
    first_colon = reply.find(":")  # Each mark has one, so the text above it need not be searched.
    if (in_line := reply.find(" Question:", first_colon)) > 0:
        starts.append((in_line, True))
    if "\n" in reply:
        if _NEW_QUESTION.search(reply, reply.rfind("\n", 0, first_colon)):
            starts += [(mark.start(), True) for mark in _first(_NEW_QUESTION.finditer(reply))]
        if "?" in reply:
            starts += [(start, False) for start in _first(_unmarked_questions(reply))]
    if ">" in reply and ("<|" in reply or "</" in reply or "<end" in reply):
        starts += [(mark.start(), True) for mark in _first(_END_OF_TURN.finditer(reply))]
    return sorted(starts)


def _first(items: Iterator[_T]) -> Iterator[_T]:
    return islice(items, _MOST_QUESTIONS)


def _unmarked_questions(reply: str) -> Iterator[int]:
    """The start of each line that asks a question, and gives data for it or is answered below."""
    for end in islice(re.finditer(r"\?", reply), 50):
        start = reply.rfind("\n", 0, end.start())
        line = reply[start + 1 : end.start()][:1000]
        if start <= 0 or not _OPEN_QUESTION.search(line) or re.match(cues.CORRECTION_OPENER, line):
            continue
        if re.match(r"\W*[A-Z][.)]", line):  # An option may be a question.
            continue
        if _ITS_ANSWER.match(reply, end.start()) or _GIVES_DATA.search(line):
            yield start


def breaks_off(reply: str) -> bool:
    """Whether the reply stops in mid-sentence, whatever the server said of it."""
    return not reply[-1:].isdigit() and bool(_UNFINISHED.search(reply[-6:]))
