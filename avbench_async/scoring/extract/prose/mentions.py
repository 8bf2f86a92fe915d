"""Group a statement's quantities into the values that it puts forward.

Operands of a sum are dropped, `2150 or 2250` becomes one mention, and each mention keeps the
words round it.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from avbench_async.quantities.lexer import Quantity, read_quantities
from avbench_async.quantities.units import meanings
from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.prose.labels import read_tail

_TIMES = r"times(?! daily| (?:a|per|each) (?:day|week|month|year))"
_SPELLED = rf"x|{_TIMES}|plus|minus|divided by|multiplied by|a?(?:sin|cos|tan)|ln|sqrt"
_OPERATOR = rf"[+*/×÷·^√]|\b(?:{_SPELLED})\b"
_OPERATOR_AFTER = re.compile(
    rf"\(|\)*+ ?(?:(?:[a-z]++ ){{1,2}}(?=[*×+/]))?(?:{_OPERATOR})(?= ?\.?[\w(√-])"
)
_OPERATOR_BEFORE = re.compile(rf"(?<![=:(] )(?<![=:(])(?<!is )(?<!ISA )(?<=.)(?:{_OPERATOR}) ?\(*$")
_EQUALS = re.compile(r"\)*+ ?(?:[a-z]++ ?)?=")
_JOINER = re.compile(
    r"(?: ?(?:AGL|MSL|true|magnetic))?"
    r"(?:(?<=\d) | ?[-/~] ?| to |,? ?\(?or,? |, (?:\.\.\. ?,? ?)?|,|; |(,? and ))"
    rf"(?:(?:about|around|roughly|approximately|{cues.MAYBE}|even) )?"
)
_RANGE_OPENER = re.compile(r"\bbetween (?:about |roughly )?$", re.I)
_CHANGE = re.compile(
    r"\b(?:by|(?:drop|fall|ris|climb|go|chang|cool|\w\wcreas|round)\w*(?: from)?"
    r"|(?:mov|shift|descend|slow|accelerat|takes? (?:you|it)|bring|rais|lower|reduc)\w*"
    r"(?: (?!\w+where)\w+){0,2} from) $"
)
_PREPOSITION = re.compile(
    r"\b(?:at|for|with|on|in|from|per|after|before|during|using|given|by|every|each|including"
    r"|than|above|below|over|under|within|exceeds?|exceeding|versus|vs\.?|against)"
    r"(?: (?:an?|the|your|its|that|this))?"
    r"(?: (?!(?:is|are|be|or|and|least|most)\b)[a-z]+){0,2}?(?: of)? $|[<>]=? ?$",
    re.I,
)
_RESULT_AFTER_PREPOSITION = re.compile(
    r"\b(?:result\w* in|(?:comes?|works?) (?:out|in) at|arrive at|left with|up with"
    r"|for a total of|we|you|it|i|get|gives?|need|takes?)(?: [a-z]+)? $",
    re.I,
)
_CHOICE = re.compile(r"\bor\b|\bto\b|\d ?-")
_OPENS_BRACKET = re.compile(r"(?:\w+: )?\(")
_LONGEST_LIST = 24
_CONTEXT_CHARS = 160
_MOST_VALUES = 100  # read from the two ends of one statement


@dataclass(slots=True)
class Mention:
    """One value put forward, or several that are offered as alternatives or as a range."""

    quantities: list[Quantity]
    text: str
    lead: str  # the words and the arithmetic that lead up to it
    tail: str  # the words after it
    computed: bool = False  # it ends a calculation
    bracketed: bool = False
    incidental: bool = False  # a circumstance or a comparison: `at 120 kt`, `below 2,550 lb`

    def is_list(self) -> bool:
        """Whether only commas join its values, so that they may be one for each check."""
        return 1 < len(self.quantities) <= _LONGEST_LIST and not _CHOICE.search(self.text)


def read_mentions(text: str) -> list[Mention]:
    """The values that a cleaned statement puts forward, in order."""
    quantities = [q for q in read_quantities(text) if not _is_pronoun(q, text)]
    groups = [quantities] if len(quantities) == 1 else _groups(text, quantities)
    del groups[_MOST_VALUES // 2 : -_MOST_VALUES // 2]
    mentions: list[Mention] = []
    lead_from = seen = depth = 0
    computed = False
    for at, group in enumerate(groups):
        start, end = group[0].start, group[-1].end
        following = groups[at + 1][0].start if at + 1 < len(groups) else len(text)
        gap, tail = text[seen:start], text[end : following + 1][:_CONTEXT_CHARS]
        # Brackets round the whole answer do not make it an aside.
        if depth or ("(" in gap and (at or not _OPENS_BRACKET.fullmatch(gap))):
            depth = max(0, depth + gap.count("(") - gap.count(")"))
        seen = end
        if _follows_operator(gap[-16:], at > 0) or (
            tail and _precedes_operator(text, gap, end, following)
        ):
            computed = True
            continue
        if depth:
            lead = gap[gap.rfind("(") + 1 :][-_CONTEXT_CHARS:]
        else:
            lead = text[lead_from:start][-_CONTEXT_CHARS:]
        incidental = not computed and _is_incidental(lead[-40:])
        mentions.append(
            Mention(group, text[start:end], lead, tail, computed, depth > 0, incidental)
        )
        if not (depth or incidental):
            lead_from, computed = end, False
    return mentions


def _is_pronoun(word: Quantity, text: str) -> bool:
    """The `one` of `the fuller one holds 60`."""
    return text[word.start : word.end] == "one" and bool(read_tail(text[word.end :][:60]).label)


@lru_cache(maxsize=2048)
def _is_incidental(lead: str) -> bool:
    return bool(_PREPOSITION.search(lead)) and not _RESULT_AFTER_PREPOSITION.search(lead)


@lru_cache(maxsize=2048)
def _follows_operator(gap: str, after_value: bool) -> bool:
    return bool(_OPERATOR_BEFORE.search(f"0{gap}" if after_value else gap))


def _precedes_operator(text: str, gap: str, end: int, following: int) -> bool:
    rest = text[end : end + _CONTEXT_CHARS]
    # A hyphen is also a dash, so it is a minus only on the way to an equals sign.
    if "=" in rest and (rest.lstrip(") ")[:1] == "-" or gap.rstrip("( ")[-1:] == "-"):
        return True
    return bool(_OPERATOR_AFTER.match(rest) or (following < len(text) and _EQUALS.match(rest)))


def _groups(text: str, quantities: list[Quantity]) -> list[list[Quantity]]:
    groups: list[list[Quantity]] = []
    for quantity in quantities:
        if groups and _joins(text, groups[-1], quantity):
            groups[-1].append(quantity)
        else:
            groups.append([quantity])
    for group in groups:
        for quantity in group[:-1]:  # `60 to 90 minutes`
            quantity.unit = quantity.unit or group[-1].unit
    return groups


def _joins(text: str, group: list[Quantity], quantity: Quantity) -> bool:
    last = group[-1]
    joiner = _JOINER.fullmatch(text, last.end, quantity.start)
    if not joiner or (last.datum and quantity.datum and last.datum != quantity.datum):
        return False
    if joiner[0] == " ":  # `2040 2240`, but not `39 minus 2`
        return text[quantity.start].isdigit()
    before = text[max(0, last.start - 40) : last.start]
    if joiner[1] and len(group) == 1:
        return bool(_RANGE_OPENER.search(before))
    if joiner[0] == " to " and _CHANGE.search(before):
        return False
    if joiner[0][0] in ",;" and "or" not in joiner[0] and len(group) == 1:
        # `At 12,000 ft, -9 °C` and `2,250 lb, 300 lb under the limit` are not lists.
        ends_there = not re.match(
            r" (?!or\b|and\b|resp)[a-z]", text[quantity.end : quantity.end + 6]
        )
        if not ends_there or _is_incidental(before):
            return False
    ours, theirs = meanings(last.unit), meanings(quantity.unit)
    return not (ours and theirs) or ours[0].dimension == theirs[0].dimension
