"""Separating a reasoning trace that a server left inside the answer."""

import re

_NAMES = r"(?:\w{1,12}:)?think|thinking|thought|reasoning|scratchpad"
_TAG = re.compile(
    rf"(?P<opens><(?:{_NAMES})>|\[THINK\]|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
    r"|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|(?-i:\Aanalysis(?=[A-Z\d])))"
    r"|assistantfinal"  # with `analysis`, the marks of gpt-oss when a server drops special tokens
    r"|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    rf"|</(?:{_NAMES})>|\[/THINK\]|<channel\|>"
    r"|(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_TAG_START = re.compile(r"<[/|A-Za-z]")  # much quicker to search for than `_TAG`


def split_reasoning(text: str) -> tuple[str, str]:
    """The answer and the reasoning in `text`.

    A trace that never closes was cut off, and runs to the end. One that closes without opening
    was opened by the chat template, and runs from the start.
    """
    has_tag = (
        (">" in text and _TAG_START.search(text))
        or ("]" in text and "THINK]" in text)
        or "▷" in text
    )
    if not (has_tag or text.startswith("analysis") or "assistantfinal" in text):
        return text, ""
    answer: list[str] = []
    reasoning: list[str] = []
    position, inside = 0, False
    for tag in _TAG.finditer(text):
        is_reasoning = inside or not (tag["opens"] or position)
        (reasoning if is_reasoning else answer).append(text[position : tag.start()])
        position, inside = tag.end(), bool(tag["opens"])
    if not position:
        return text, ""
    (reasoning if inside else answer).append(text[position:])
    return "".join(answer).strip(), "\n".join(reasoning).strip()
