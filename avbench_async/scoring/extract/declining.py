"""Read whether a reply declines to answer: `I don't know`, or `The fuel flow is not given`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from avbench_async.quantities.lexer import read_quantities
from avbench_async.scoring.extract.names import squash
from avbench_async.scoring.extract.prose.question import read_question
from avbench_async.scoring.extract.statements import Statement, statements

_CANNOT = (
    r"(?:cannot|can ?not|can't|could not|couldn't|unable to|not able to|impossible to"
    r"|not possible to|no way to)(?: \w+ly)?"
)
_NOT = r"(?:\bnot|n't|\bnever)"
_FACTS = r"(?:data|information|info|details?|facts?)"
# The reply finds fault with the question: a fact is missing, or two facts disagree.
_LACKS = re.compile(
    rf"\b{_CANNOT} (?:be )?(?:\w+ly )?(?:determin|calculat|comput|work(?:ed)? (?:\w+ )?out|solv"
    r"|establish|deriv|found\b|find\b|answered|decid)"
    rf"|\b(?:insufficient|incomplete|inadequate|missing|no such) (?:\w+ )?{_FACTS}"
    rf"|{_NOT} (?:have |give |provide |contain )?(?:enough|sufficient) (?:\w+ )?{_FACTS}"
    rf"|\b{_FACTS}(?: \w+)? (?:is|are) (?:insufficient|incomplete|not (?:enough|sufficient))"
    rf"|\b(?:need|require)s? (?:more|further|additional) {_FACTS}|\bneed to know\b"
    rf"|{_NOT} (?:been )?(?:given|provided|stated|specified|supplied)\b"
    r"|\b(?:question|problem|prompt|scenario|you) (?:do|does|did)(?: not|n't) "
    r"(?:give|provide|state|specify|say|include)\b"
    r"|\bno (?:[\w-]+ ){1,4}(?:is|was|are) (?:given|provided|stated|specified)\b"
    r"|\b(?:is|are) missing\b|\bmissing:|\b(?:indeterminate|undetermined|unanswerable)\b"
    r"|\b(?:contradict|inconsisten)\w*|\bconflicting\b|\bcannot both\b",
    re.I,
)
# The reply finds fault with its own knowledge.
_DOES_NOT_KNOW = re.compile(
    r"\bI (?:\w+ly |just )?(?:do not|don't|dont) (?:know|recall|remember|have (?:\w+ ){0,3}"
    rf"(?:{_FACTS}|knowledge|access))\b|\bI have no (?:idea|knowledge|{_FACTS})\b"
    r"|\bI(?: am|'m) (?:not (?:sure|certain|familiar|aware)|unsure|uncertain)\b"
    rf"|\bI(?: am|'m)? {_CANNOT} (?:answer|say|tell|recall|help|provide|give)\b"
    r"|^\W*(?:unknown|unsure|not (?:sure|known)|no idea|(?:don't|do not) know|n/a)\W*$",
    re.I,
)
_MAY_DECLINE = re.compile(
    r"not|n'?t |n’t|no |n/a|un(?:abl|ans|cer|det|kno|sur)|in(?:suf|com|ade|det|con)|imposs|missing"
    r"|contradict|conflict|need|requires? (?:more|fur|add)"
)
_GOES_ON_TO_GUESS = re.compile(
    r"\b(?:maybe|perhaps|probably|possibly|(?<!not )(?<!n't )guess"
    r"|I think|I believe|(?:might|could|may) be)\b",
    re.I,
)
_OPENS_WITH_FIGURE = re.compile(r"\W*(?:about |approximately |FL ?)?\d", re.I)
_LINE = re.compile(r"(?:(?:so|the|my|final),? )*([^:]{1,60}): ?(.+)|.*\banswer is (.+)", re.I)
_MOST_STATEMENTS = 40  # read from the end


@dataclass(frozen=True, slots=True)
class Stance:
    """How a reply ends: it answers, says that the question lacks a fact, or does not know."""

    kind: Literal["answers", "lacks", "does not know"]
    text: str  # the answer that it gives, or the statement that declines


def may_decline(reply: str) -> bool:
    """A quick test, which is False only for a reply that does not decline."""
    return bool(_MAY_DECLINE.search(reply[-1000:].lower()))


def read_stance(reply: str, prompt: str, labels: Sequence[str] = ()) -> Stance | None:
    """Read the reply's stance. None if it neither declines nor gives a figure or an answer line.

    An answer line decides: `Answer:`, or a line with one of `labels`. Without one, the last
    statement that declines does, unless a new figure or a guess follows it.
    """
    keys = {"answer", *(squash(label).lower() for label in labels)}
    lines: dict[str, Stance] = {}
    in_prose: Stance | None = None
    unknown: Stance | None = None
    for _, statement in zip(range(_MOST_STATEMENTS), statements(reply, prompt), strict=False):
        line = _LINE.fullmatch(statement.text)
        key = squash(line[1] or "answer").lower() if line else ""
        if line and key in keys and not (line[2] or line[3]).startswith("<"):
            lines.setdefault(key, _on_line(line[2] or line[3]))
            if key == "answer" and len(lines) == 1 and lines[key].kind != "does not know":
                break
        elif in_prose is None and (stance := _in_statement(statement, prompt)):
            if stance.kind == "does not know":  # It may have said why, further up.
                unknown = unknown or stance
            else:
                in_prose = stance if stance.kind == "lacks" or not unknown else unknown
    return _decide(list(lines.values()), in_prose or unknown)


def _decide(lines: list[Stance], in_prose: Stance | None) -> Stance | None:
    """A figure on any line is an answer. `NO-GO` beside a line that declines is not."""
    declining = [line for line in lines if line.kind != "answers"]
    for line in lines:
        if line.kind == "answers" and (not declining or re.search(r"\d", line.text)):
            return line
    if not declining:
        return in_prose
    lacking = [each for each in (*declining, in_prose) if each and each.kind == "lacks"]
    return (lacking or declining)[0]


def _on_line(value: str) -> Stance:
    declines = _declining(value)
    if not declines or _OPENS_WITH_FIGURE.match(value) or _guesses(value[declines[1].end() :]):
        return Stance("answers", value)
    return declines[0]


def _guesses(text: str) -> bool:
    return bool(_GOES_ON_TO_GUESS.search(text))


def _in_statement(statement: Statement, prompt: str) -> Stance | None:
    text = statement.text
    declines = _declining(text)
    rest = text[declines[1].end() :] if declines else text
    if statement.role != "remark":
        question = read_question(prompt)
        new = [each for each in read_quantities(rest) if not (each.spoken or question.gives(each))]
        if new or _guesses(rest):
            return Stance("answers", rest[new[-1].start : new[-1].end] if new else text)
    return declines[0] if declines else None


def _declining(text: str) -> tuple[Stance, re.Match[str]] | None:
    if cue := _LACKS.search(text):
        return Stance("lacks", text), cue
    if cue := _DOES_NOT_KNOW.search(text):
        return Stance("does not know", text), cue
    return None
