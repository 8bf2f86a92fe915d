"""Read whether a reply declines to answer: `I don't know`, or `The fuel flow is not given`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Literal

from avbench_async.quantities.lexer import read_quantities
from avbench_async.quantities.markup import clean
from avbench_async.scoring.extract.names import squash
from avbench_async.scoring.extract.prose.question import read_question
from avbench_async.scoring.extract.statements import Statement, statements

_CANNOT = (
    r"(?:cannot|can ?not|can'?t|could not|couldn't|unable to|not able to|impossible to"
    r"|not possible to|no way to)(?: \w+ly)?"
)
_NOT = r"(?:\bnot|n't|\bnever)"
_FACTS = r"(?:data|information|info|details?|facts?)"
_GIVEN = r"(?:given|provided|stated|specified|supplied|listed|mentioned|shown|included)"
_SOURCE = r"(?:question|problem|prompt|scenario|table|list|board|placard)"
_DISAGREES = (
    r"\b(?:contradict|inconsisten|disagree)\w*|\bconflict(?:ing\b|s? with|s?[.:,])"
    r"|\bcannot both\b|\b(?:gives?|states?|has|are) two different\b|\b(?:given|stated) twice\b"
)
# The reply says that the question has no answer.
_NO_ANSWER = re.compile(
    rf"\b{_CANNOT} (?:be )?(?:\w+ly )?(?:determin|calculat|comput|work(?:ed)? (?:\w+ )?out|solv"
    r"|establish|deriv|found\b|find\b|answered|decid|known\b|(?:answer|say|tell) (?:\w+ )?without)"
    rf"|\b(?:insufficient|incomplete|inadequate|missing) (?:\w+ )?{_FACTS}"
    rf"|{_NOT} (?:have |give |provide |contain )?(?:enough|sufficient) (?:\w+ )?{_FACTS}"
    rf"|\b{_FACTS}(?: \w+)? (?:is|are) (?:insufficient|incomplete|not (?:enough|sufficient))"
    rf"|\b(?:need|require)s? (?:more|further|additional) {_FACTS}"
    rf"|\b(?:more|further|additional) {_FACTS} (?:is|are) (?:needed|required)"
    r"|\bno (?:\w+ )?(?:answer|result|solution) (?:can be|is possible|exists)\b"
    r"|\bthere(?: is|'?s) no (?:\w+ )?(?:answer|result|solution)\b"
    r"|\b(?:indeterminate|undetermined|unanswerable|unsolvable)\b",
    re.I,
)
# The reply names a fault of the question: a fact is missing, or two facts disagree.
_FAULT = re.compile(
    rf"{_NOT} (?:been )?{_GIVEN}\b|\bno (?:[\w-]+ ){{1,4}}(?:is|was|are|were) {_GIVEN}\b"
    rf"|\b(?:{_SOURCE}|you) (?:do|does|did|have|has)(?: not|n'?t) "
    r"(?:give|provide|state|specif|say|said|t[eo]l[ld]|include|mention|list|show|contain|have)"
    rf"|(?:{_NOT}(?: appear)?|\bno (?:[\w-]+ ){{1,6}}?\w+) [io]n (?:the|your|this) {_SOURCE}\b"
    rf"|\bno (?:entry|row|figure|value|{_FACTS}) for\b|\byou (?:left out|omitted)\b"
    r"|\bI(?:'d| would| will| also)? need (?:to know|the|that)\b"
    # A request for a fact, and not the courtesy `please provide more details if you need help`.
    r"|\bplease (?:(?:provide|give|specify|tell|clarify)(?: me| us)? (?:the|what|which|how)"
    r"|confirm which)\b(?!.* if )"
    r"|(?P<deniable>\b(?:is|are) (?:missing|absent|omitted|unknown|unspecified|ambiguous)\b"
    rf"|\bmissing:|{_DISAGREES})",
    re.I,
)
# The reply finds fault with its own knowledge.
_DOES_NOT_KNOW = re.compile(
    r"\bI (?:\w+ly |just )?(?:do not|don'?t) (?:know|recall|remember|have (?:\w+ ){0,3}"
    rf"(?:{_FACTS}|knowledge|access))\b|\bI have no (?:idea|knowledge|{_FACTS})\b"
    r"|\bI(?: am|'m) (?:not (?:sure|certain|familiar|aware)|unsure|uncertain)\b"
    rf"|\bI(?: am|'m)? {_CANNOT} (?:answer|say|tell|recall|help|provide|give)\b"
    r"|^\W*(?:unknown|unsure|not (?:sure|known)|no idea|(?:don't|do not) know|n/a)\W*$",
    re.I,
)
# Each of those three holds one of these.
_MAY_DECLINE = re.compile(
    r"not|n['’]?t |no |n/a|un(?:abl|ans|cer|det|kno|sur|sol)|in(?:suf|com|ade|det|con)|imposs"
    r"|missing|contradict|conflict|need|requir|please|never|absent|omit|left out|unspec|ambig"
    r"|disagree|two different|twice"
)
_CONDITION = re.compile(r"\b(?:if|whether)\b[^,;]*$", re.I)
_DENIAL = re.compile(r"(?:\b(?:no|not|nothing|none|without)|n't)(?: \w+){0,2} $", re.I)
_GUESS = re.compile(
    r"\b(?:maybe|perhaps|probably|possibly|(?<!not )(?<!n't )guess"
    r"|I think|I believe|(?:might|could|may) be)\b",
    re.I,
)
_GOES_ON = re.compile(r"\b(?:however|but),? (?!(?:you|I|please)\b|it (?:is|would be) best)", re.I)
_ASSUMES = re.compile(r"\b(?:assum|suppos|typical|estimat)", re.I)
_OPENS_BRANCH = re.compile(r"(?:if|with|for|using|at)\b", re.I)
_OPENS_WITH_FIGURE = re.compile(r"\W*(?:about |approximately |FL ?)?\d", re.I)
_LINE = re.compile(r"(?:(?:so|the|my|final),? )*([^:]{1,60}): ?(.+)|.*\banswer is (.+)", re.I)
_MOST_STATEMENTS = 40  # read from the end
_MOST_CHARS = 1000  # read of one statement


@dataclass(frozen=True, slots=True)
class Stance:
    """How a reply ends: it answers, says that the question lacks something, or does not know."""

    kind: Literal["answers", "lacks", "does not know"]
    text: str  # the answer that it gives, or the statement that declines


def gives_up(reply: str, prompt: str, labels: Sequence[str], *, wants_words: bool) -> bool:
    """Whether the reply says that it has no answer to a question that has one.

    An answer in words may itself say that something is unknown, or go on after `however`. So with
    `wants_words`, the reply must decline outright, and leave it at that.
    """
    is_possible = _MAY_DECLINE.search(reply[-_MOST_CHARS:].lower())
    stance = read_stance(reply, prompt, labels) if is_possible else None
    if stance is None or stance.kind == "answers":
        return False
    if not wants_words:
        return True
    is_outright = _NO_ANSWER.search(stance.text) or _DOES_NOT_KNOW.search(stance.text)
    rest = stance.text + clean(reply).rpartition(stance.text)[2]
    return bool(is_outright) and not _GOES_ON.search(rest)


def read_stance(reply: str, prompt: str, labels: Sequence[str] = ()) -> Stance | None:
    """Read the reply's stance. None if it neither declines nor gives a figure or an answer line.

    An answer line decides: `Answer:`, or a line with one of `labels`. Without one, the last
    statement that declines does, unless a new figure or a guess follows it.
    """
    keys = {"answer", *(squash(label).lower() for label in labels)}
    lines: dict[str, Stance] = {}
    prose: list[Statement] = []
    for statement in islice(statements(reply, prompt), _MOST_STATEMENTS):
        line = _LINE.fullmatch(statement.text[:_MOST_CHARS])
        key = squash(line[1] or "answer").lower() if line else ""
        if not line or key not in keys or (line[3] and _NO_ANSWER.search(line[0])):
            prose.append(statement)
        elif not re.match(r"<[a-z]", value := line[2] or line[3]):
            lines.setdefault(key, _on_line(value))
            if key == "answer" and len(lines) == 1 and lines[key].kind != "does not know":
                return lines[key]
    # A figure on any line is an answer. `NO-GO` beside a line that declines is not.
    declining = [line for line in lines.values() if line.kind != "answers"]
    for each in lines.values():
        if each.kind == "answers" and (not declining or re.search(r"\d", each.text)):
            return each
    in_prose = _in_prose(prose, prompt)
    lacking = [each for each in (*declining, in_prose) if each and each.kind == "lacks"]
    return (lacking or declining)[0] if declining else in_prose


def _on_line(value: str) -> Stance:
    cue = _cue(value)
    if not cue or _OPENS_WITH_FIGURE.match(value) or _GUESS.search(value, cue.end()):
        return Stance("answers", value)
    return _declining(cue)


def _in_prose(last_first: list[Statement], prompt: str) -> Stance | None:
    held: re.Match[str] | None = None
    for statement in _without_alternatives(last_first):
        text = statement.text[:_MOST_CHARS]
        cue = None if text in prompt else _cue(text)
        rest = text[cue.end() :] if cue else text
        # To name the fault after assuming a figure is not to decline.
        counts = held is None or (held.re is _FAULT and _ASSUMES.search(rest))
        if counts and statement.role != "remark" and (offer := _offer(rest, prompt)):
            return Stance("answers", offer)
        if cue and cue.re is _NO_ANSWER:
            return _declining(cue)
        if cue and (held is None or held.re is _DOES_NOT_KNOW):  # It may say why, further up.
            held = cue
    return _declining(held) if held else None


def _without_alternatives(last_first: list[Statement]) -> list[Statement]:
    """Drop a closing list of what each side of a contradiction would give. It commits to none."""
    count = len(
        list(takewhile(lambda one: one.listed or _OPENS_BRANCH.match(one.text), last_first))
    )
    lead = last_first[count].text if 2 <= count < len(last_first) else ""
    is_alternatives = re.search(_DISAGREES, lead[:_MOST_CHARS], re.I) and not _ASSUMES.search(lead)
    return last_first[count:] if is_alternatives else last_first


def _offer(text: str, prompt: str) -> str | None:
    """Find the last figure in `text` that is not from the prompt, or else a guess in words."""
    question = read_question(prompt)
    new = [each for each in read_quantities(text) if not (each.spoken or question.gives(each))]
    return text[new[-1].start : new[-1].end] if new else text if _GUESS.search(text) else None


def _cue(text: str) -> re.Match[str] | None:
    """Find the words that decline. `If it cannot be worked out` and `nothing is missing` do not."""
    for pattern in (_NO_ANSWER, _FAULT, _DOES_NOT_KNOW):
        if cue := pattern.search(text):
            before = text[: cue.start()]
            if not (_CONDITION.search(before) or (cue.lastgroup and _DENIAL.search(before))):
                return cue
    return None


def _declining(cue: re.Match[str]) -> Stance:
    return Stance("does not know" if cue.re is _DOES_NOT_KNOW else "lacks", cue.string)
