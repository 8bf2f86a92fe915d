"""The strict reader: `Answer: 39 gal`, `Headwind: 17 kt`, `Items: A12, A40`.

It reads from the end, and takes the last line that has each label. It stops at a sentence that
explicitly replaces an answer. What it leaves unread goes to the prose reader.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from avbench_async.quantities.lexer import Quantity, read_quantities
from avbench_async.quantities.number_words import spoken_factor
from avbench_async.quantities.units import find_unit
from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.asked import Asked, WantedNumber
from avbench_async.scoring.extract.found import ANNOUNCED, ANSWER_LINE, Claim, Found, Labels
from avbench_async.scoring.extract.names import Names, index_names, squash
from avbench_async.scoring.extract.options import index_options
from avbench_async.scoring.extract.statements import BULLET, Statement

_ANSWER = -1  # the position of the label `Answer`, which names no one check
_USUAL = re.compile(r"Answer: ((-?\d{1,15}(?:\.\d{1,15})?)(?: ([A-Za-z]{1,6}))?)", re.ASCII)
_LINE = re.compile(r"([^:=]{1,80}?) ?(?:[:=]| - |$)[ =]*")
_NEXT_LABEL = re.compile(r"[,;|] (?=([^:,;]{1,40}):)")
_LABEL_EXTRAS = re.compile(
    r"^(?:(?:so|therefore|thus|the|my|final|correct|updated)[,_ ]+)+"
    r"| component$| \(([^()]*)\)$",
    re.I,
)
_ASKED_CHOICE = re.compile(r"([A-Za-z][\w -]*): <([^<>\n]* or [^<>\n]*)>")
_PLACEHOLDER = re.compile(r"<[a-z][^<>]*>")
_BEFORE_VALUE = re.compile(r"[ <\[(~•]*(?:(?:about|approximately|option|the) )?\(?", re.I)
_AFTER_NUMBER = re.compile(r"[A-Za-z°>\])(,.!✅✓ ]*")
_OPPOSITES = {"headwind": "tailwind", "tailwind": "headwind"}
_TERM_WORDS = 6


def may_have_lines(asked: Asked, reply: str) -> bool:
    """False if the only label could be `Answer`, and the reply has nothing that reads as it."""
    if asked.fields or asked.options or any(wanted.name for wanted in asked.numbers):
        return True
    return (
        "nswer" in reply or "NSWER" in reply or "####" in reply or "答" in reply or "正解" in reply
    )


def read_usual(asked: Asked, reply: str) -> Found | None:
    """Read the usual last line, `Answer: 39 gal` or `Answer: B`, at a tenth of the cost."""
    if asked.count != 1:
        return None
    line = reply[reply.rfind("\n") + 1 :]
    if asked.numbers:
        return Found([claim], []) if (claim := usual_number(line)) else None
    letter = line[8:] if len(line) == 9 and line.startswith("Answer: ") else ""
    is_option = letter.isupper() and letter in asked.options
    return Found([], [], Labels([letter], letter, *ANSWER_LINE)) if is_option else None


def usual_number(line: str) -> Claim | None:
    """Read a text that is no more than `Answer: 39` or `Answer: 39 gal`."""
    if not (usual := _USUAL.fullmatch(line)):
        return None
    text, number, unit = usual.groups("")
    if unit and not find_unit(unit):
        return None
    return Claim([Quantity(float(number), unit, 0, len(text))], text, ANSWER_LINE.name, ANNOUNCED)


def read_format(asked: Asked, last_first: Iterable[Statement], *, strict: bool = True) -> Found:
    """What the answer lines give. A check whose last line is not plain is left unread.

    Without `strict`, only a retraction stops the reading.
    """
    found = Found([None] * len(asked.numbers), [None] * len(asked.fields))
    names = _names(asked)
    # Beside other checks, terms have no line of their own.
    unread = set(range(max(1, asked.count - bool(asked.terms))))
    for statement in last_first:
        lines = [] if statement.rejected else _labelled(statement, names)
        for at, value, unit in reversed(lines):
            if _PLACEHOLDER.match(value):
                continue
            if at == _ANSWER and asked.count > 1:
                at = _sole_unnamed(asked, value)
                if at == _ANSWER:
                    _read_list(asked, value, found)
                    unread = {n for n in unread if _is_field(asked, n)}
            at = 0 if at == _ANSWER and asked.count == 1 else at
            if at in unread and _read_value(asked, at, value, unit, statement, found):
                unread.remove(at)
        if not unread:
            break
        if not lines and (_replaces(statement, names) if strict else statement.retracts()):
            break
    return found


def _names(asked: Asked) -> Names:
    """The labels of the numbers, the fields and the choice, in that order."""
    names = [wanted.name for wanted in asked.numbers] + [wanted.name for wanted in asked.fields]
    if asked.options:
        names.append(_choice_label(asked.prompt[-2000:], asked.options[0]))
    return index_names(tuple(names))


@lru_cache(maxsize=256)
def _choice_label(prompt: str, option: str) -> str:
    asked_for = [label for label, hint in _ASKED_CHOICE.findall(prompt) if option in hint]
    return asked_for[0] if asked_for else "Decision"


def _is_field(asked: Asked, at: int) -> bool:
    return 0 <= at - len(asked.numbers) < len(asked.fields)


def _sole_unnamed(asked: Asked, value: str) -> int:
    """The check that an `Answer:` line is for, in a case that has several."""
    if asked.options and index_options(asked.options, asked.prompt, asked.choices).named(value):
        return len(asked.numbers) + len(asked.fields)
    return 0 if len(asked.numbers) == 1 and not asked.numbers[0].name else _ANSWER


def _labelled(statement: Statement, names: Names) -> list[tuple[int, str, str]]:
    """Each check that the statement labels: its position, its value, and a unit in the label."""
    text = statement.text
    if statement.role in ("correction", "doubt"):  # `Correction: Leg 2: 9500 ft`
        text = cues.CORRECTION_OPENERS.sub("", text)
    line = _LINE.match(text)
    label = _find_label(line[1], names) if line else None
    if not (line and label) or ("=" in line[0] and not statement.starts_line):
        return []
    lines = []
    start = line.end()
    inner = _LINE.match(text, start) if label[0] == _ANSWER else None
    if inner and ":" in inner[0] and (named := _find_label(inner[1], names)):
        label, start = named, inner.end()  # `Answer: Items: A12`
    for other in _NEXT_LABEL.finditer(text, start):
        if following := _find_label(other[1], names):
            lines.append((label[0], text[start : other.start()], label[1]))
            label, start = following, other.end(1) + 1
    lines.append((label[0], _with_lines_below(text[start:], statement, names), label[1]))
    return [(at, value.strip(), unit) for at, value, unit in lines]


def _find_label(label: str, names: Names) -> tuple[int, str] | None:
    if (at := names.find(squash(label))) is not None:
        return at, ""
    note = "".join(_LABEL_EXTRAS.findall(label))
    key = squash(_LABEL_EXTRAS.sub("", label))
    at = names.find(key)
    if at is None and key.lower() in ("answer", "answers"):
        at = _ANSWER
    if at is None or (note and not find_unit(note) and names.find(squash(note)) != at):
        return None
    return at, note if find_unit(note) else ""


def _with_lines_below(value: str, statement: Statement, names: Names) -> str:
    """A label may have its value on the next line, or as a list under it."""
    if value.strip(" [") and not value.startswith(BULLET):
        return value
    parts = [value] if value.strip(" [") else []
    below = statement.following
    while below and not _find_label(below.text.partition(":")[0], names):
        if parts and not (below.listed or " " not in below.text):
            break
        if below.starts_line:
            parts.append(below.text)
        below = below.following
    return f" {BULLET}".join(parts)


def _read_value(
    asked: Asked, at: int, value: str, unit: str, statement: Statement, found: Found
) -> bool:
    """Store the value of the check at `at`. False if the line is only about that check."""
    if at < len(asked.numbers):
        quantities = read_quantities(value)
        if not (quantities or asked.numbers[at].unit) and (factor := spoken_factor(value)):
            quantities = [Quantity(factor, "", 0, len(value))]
        found.numbers[at] = _plain_number(asked.numbers[at], quantities, value, unit)
        return bool(quantities or cues.NO_VALUE.search(value) or statement.retracts())
    if _is_field(asked, at):
        at -= len(asked.numbers)
        if value and (items := asked.read_field(asked.fields[at], value)) is not None:
            found.fields[at] = Labels(items, value.strip(" •.,").replace(" •", ","), *ANSWER_LINE)
    elif asked.options and at == len(asked.numbers) + len(asked.fields):
        found.choice = _plain_choice(asked, value, statement)
    elif value.count(" ") < _TERM_WORDS and asked.terms == 1 and not is_yes_or_no(value):
        found.sentences = [value.replace(BULLET, ", ")]
    return True


def _plain_number(
    wanted: WantedNumber, quantities: list[Quantity], value: str, unit: str
) -> Claim | None:
    """One quantity, with no other number and no arithmetic."""
    if len(quantities) != 1:
        return None
    quantity = quantities[0]
    after = value[quantity.end :]
    if not (_BEFORE_VALUE.fullmatch(value, 0, quantity.start) and _AFTER_NUMBER.fullmatch(after)):
        return None
    is_pronoun = quantity.spoken and quantity.value <= 1 and not quantity.unit and after.strip(".")
    if is_pronoun or cues.DENIED_AFTER.match(after):
        return None
    quantity.unit = quantity.unit or unit
    signed = with_direction(quantities, wanted.name, after.lower())
    return Claim(signed, value[quantity.start : quantity.end], *ANSWER_LINE)


def with_direction(
    quantities: list[Quantity], name: str | None, words: Iterable[str]
) -> list[Quantity]:
    """A 5 kt tailwind is a headwind of -5 kt."""
    opposite = _OPPOSITES.get((name or "")[:8].lower())
    if opposite and opposite in words:
        return [replace(each, value=-abs(each.value), also=()) for each in quantities]
    return quantities


def _read_list(asked: Asked, value: str, found: Found) -> None:
    """`Answer: 20.8, 12`, for checks that have no names."""
    parts = re.split(r",? and |[,;] ", value)
    if len(parts) == len(asked.numbers) and not any(wanted.name for wanted in asked.numbers):
        claims = [_plain_number(asked.numbers[0], read_quantities(p), p, "") for p in parts]
        if all(claims) and not any(found.numbers):
            found.numbers[:] = claims


def _plain_choice(asked: Asked, value: str, statement: Statement) -> Labels | None:
    """A value that opens with an option and names no other, unless as that letter's text."""
    options = index_options(asked.options, asked.prompt, asked.choices)
    picks = options.picks(value)
    if not picks or not _BEFORE_VALUE.fullmatch(value, 0, picks[0].start):
        return None
    first = picks[0]
    other = options.contradiction(first, value, statement, asked.prompt)
    after = value[first.end :]
    if not other and (
        any(pick.options != first.options for pick in picks) or cues.DENIED_AFTER.match(after)
    ):
        return None
    return Labels(first.options + other, " or ".join(first.options + other), *ANSWER_LINE)


def is_yes_or_no(text: str) -> bool:
    return text.strip(" .").lower() in ("yes", "no")


def _replaces(statement: Statement, names: Names) -> bool:
    """Whether the statement withdraws an answer above it, or gives another."""
    role, text = statement.role, statement.text
    if role == "remark":
        return False
    if role == "correction" or statement.boxed or statement.retracts():
        return True
    if role in ("conclusion", "doubt"):
        restated = cues.RESTATEMENT.match(text.partition(" ")[2])
        if restated and _find_label(restated[1], names):
            return True
    return bool(cues.REPLACEMENT.search(text))
