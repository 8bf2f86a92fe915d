"""Split a reply into statements, last first, and say what part each plays.

A paragraph is cleaned only when it is reached, so working far above the answer costs nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from avbench_async.quantities.markup import BOX, clean
from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.tables import flatten_tables
from avbench_async.scoring.extract.words import content_words, stem

BULLET = "• "  # stands for the marker of a list item that was joined to its heading

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Za-z]\.[A-Za-z]\.)(?<!\bvs\.)(?<![aA]pprox\.)(?<!\bsq\.)(?<!, \.\.\.)"
    r" (?:(?![a-z]|Hg)|(?=[a-z]{1,3}[_\d])|(?<=\w{5}\. ))"
    rf"|(?<=[,;.-])(?<![wW]ait,)(?<!\b[nN]o,) (?={cues.CORRECTION_OPENER})"
    r"| \((?=(?i:correction|sorry|i mean))"
)
_MAY_SPLIT = re.compile(r"[.!?,;-] | \(")
_QUESTION = re.compile(r"(?:is|are|was|do|does|can|could|would|should|what|which|how|why) ", re.I)
_MARKER = re.compile(
    r"(?:[-*+•>#]++ |\*{0,2}(?:\(?\d{1,2}[.)]|[sS]tep \d+[.:)]?)\*{0,2} (?=\S)|\([a-d]\) (?=.*\d))+"
)
_BARE_VALUE = re.compile(r"\W{0,4}\d[\d,.]*+ ?[A-Za-z°%/]{0,7}\W{0,4}")
_LISTS_VALUES = re.compile(r" are \d[^a-z]*(?:,| and) \d")
_OPENS_WITH_VALUE = re.compile(r"\W{0,6}(?:FL ?)?\d")


@dataclass(slots=True)
class Statement:
    """A sentence, a line or a table cell, as plain text."""

    text: str
    role: str | None  # a group of `cues.ROLE`
    bold: str  # what its line has in bold
    boxed: str  # what its line has in a box
    listed: bool  # its line is an item of a list
    starts_line: bool
    following: "Statement | None"
    rejected: bool = False  # it gives an answer, and the next statement calls that wrong

    def retracts(self) -> bool:
        """Whether nothing from here up counts as the answer."""
        return self.rejected or (self.role != "remark" and bool(cues.RETRACTION.search(self.text)))


def statements(reply: str, prompt: str) -> Iterator[Statement]:
    """The reply's statements, last first, less its questions and what it copies of the prompt."""
    following = None
    for line, listed in _joined(_lines(reply)) if "\n" in reply else _lines(reply):
        bold = boxed = ""
        if "**" in line:
            bold, line = " | ".join(line.split("**")[1::2])[-500:], line.replace("**", "")
        if BOX in line:
            boxed, line = " | ".join(line.split(BOX)[1::2])[-500:], line.replace(BOX, "")
        if " 2. " in line and ": 1. " in line:  # `Order: 1. C 2. A` is one sentence.
            line = re.sub(r"(?<= \d)\. ", ") ", line)
        texts = _SENTENCE_END.split(line) if _MAY_SPLIT.search(line) else [line]
        while texts:
            text = texts.pop().strip()
            if len(text) > 40 and text in prompt and text[1] not in ").:" and text[0] != "(":
                continue
            if not text or (text[-1] == "?" and _is_question(text, following)):
                continue
            rejected = following is not None and cues.REJECTION.match(following.text)
            role = _role(text, prompt)
            following = Statement(text, role, bold, boxed, listed, not texts, following)
            if rejected:
                if role == "remark" or not _gives_answer(text, prompt):
                    continue
                following.rejected = True
            yield following


def _is_question(text: str, following: Statement | None) -> bool:
    """`Is it 39?` and `39? No.` are questions. `39?` alone is an unsure answer."""
    return bool(_QUESTION.match(text) or (following and re.match(r"No[,.]", following.text)))


def _gives_answer(text: str, prompt: str) -> bool:
    """`The answer is 39` and `Fuel: 39` do. `Many think the answer is 45` does not."""
    label, colon, _ = text.partition(": ")
    cue = cues.ANSWER.search(text)
    is_own_answer = cue is not None and text.count(" ", 0, cue.start()) < 3
    return is_own_answer or (bool(colon) and label.lower() in prompt.lower())


def _role(text: str, prompt: str) -> str | None:
    opening = cues.ROLE.match(text[:300])
    if opening and opening.lastgroup == "doubt":
        # `Actually, the fuel is 39 gal` corrects the answer if the prompt is about fuel.
        restated = cues.RESTATEMENT.match(text, opening.end())
        if restated and stem(restated[1].lower().rpartition(" ")[2]) in _subjects(prompt):
            return "correction"
    return opening.lastgroup if opening else None


def _subjects(prompt: str) -> frozenset[str]:
    return content_words(prompt[-2000:]) | {stem(word) for word in ("total", "result", "value")}


def _lines(reply: str) -> Iterator[tuple[str, bool]]:
    """Each line that has text, last first, and whether it is an item of a list."""
    for paragraph in reversed(reply.split("\n\n")):
        text = clean(paragraph)
        lines = text.split("\n")
        for line in reversed(flatten_tables(lines) if "|" in text else lines):
            line = line.strip()
            if marker := _MARKER.match(line):
                line = "**" * (marker[0].count("**") % 2) + line[marker.end() :]
            if line.strip("-*_="):
                yield line, bool(marker and marker[0][0] not in "#>")


def _joined(lines: Iterator[tuple[str, bool]]) -> Iterator[tuple[str, bool]]:
    """Join a line to the heading or the equation above it, and a column of values into a list."""
    line, listed = next(lines, ("", False))
    while line:
        if ": " in line or line.startswith(("So ", "So,", "Therefore", "Thus")):
            # It continues nothing, so the line above need not be read yet.
            yield line, listed
            line, listed = next(lines, ("", False))
            continue
        below = line
        for above, above_listed in chain(lines, [("", False)]):
            glue = _glue(above.rstrip("*"), below) if above else None
            if glue is None:
                break
            bullet = BULLET if listed and not above_listed else ""
            line, below, listed = f"{above}{glue}{bullet}{line}", above, above_listed
        yield line, listed
        line, listed = above, above_listed


def _glue(above: str, below: str) -> str | None:
    if below[0] == "=" or above.endswith(("=", " is", " are", " be", " or", " approximately")):
        return " "
    if _BARE_VALUE.fullmatch(above):
        return ", " if _BARE_VALUE.fullmatch(below) else None
    heading = len(above) < 40 and above[-1:].isalpha() and not re.search(r"[\d:]| is ", above)
    if not (heading or above.endswith(":")):
        return None
    # Over a whole sentence, the heading `Answer` is the title of a section, which may hold working.
    is_section = below.count(" ") > 3 and (
        above.strip("*").lower() == "answer" or (len(above) < 20 and _LISTS_VALUES.search(below))
    )
    announces = ": " not in below and not is_section and cues.ANSWER.search(above[-60:])
    return (": " if heading else " ") if announces or _OPENS_WITH_VALUE.match(below) else None
