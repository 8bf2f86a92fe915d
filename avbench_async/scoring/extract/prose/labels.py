"""What the words before and after a value say about it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from avbench_async.quantities.units import meanings
from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.names import squash
from avbench_async.scoring.extract.words import stems

_FILLER_TEXT = """a an the so thus therefore hence then and our your its my it that this
    final finally actual actually correct corrected about approximately approx roughly around
    exactly just nearly some equal to of will would should must be comes works out value values
    component components result answer estimated calculated computed resulting now still rounded
    ~ - → wait correction"""
_FILLERS = frozenset(_FILLER_TEXT.split())
_LINK = re.compile(r"[=:]| - (?!.*=)|\b(?:is|are|was|equals|becomes)\b|(?<=\w)'s\b")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_CLAUSE_BREAK = re.compile(r"[,;] |→|\b(?:and|but|so|while|whereas|with|then|where|giving)\b")
_CIRCUMSTANCE = re.compile(r" (?:at|for|on|in|from|after|with|along|across|of the) .*")
_FORMULA = re.compile(r"[+*/×÷·^<>]|\s-|-\s|\d-")
_REASON = re.compile(r"\b(?:which|because|since|assuming|leaving|leaves|although|though)\b")
_OUTCOME = re.compile(
    r"\b(?:gives?|giving|get|you(?:'ll| will)? need|yields?|results?|total|makes|so|comes to)\b|→",
    re.I,
)
_REFERENCE = re.compile(
    r"\b(section|chapter|page|figure|fig|table|step|part|paragraph|revision|rule|far|cfr|cessna"
    r"|boeing|airbus|piper|runway|rwy|question|option|item|note|appendix|equation|state|version"
    r"|victor|aim|guess|possibility|candidate)\.? #?$",
    re.I,
)
_TAIL_WORDS = re.compile(r" ?\(?(?:of |for |as |is )?(?:the )?([A-Za-z][A-Za-z -]*)")
_TAIL_END = re.compile("and|but|so|at|for|on|in|with|which|because|since|while|if|is|or|from")


@dataclass(frozen=True, slots=True)
class Lead:
    """The words that lead up to a value."""

    labels: tuple[tuple[str, ...], ...]  # each thing said to equal it, as squashed words
    words: frozenset[str]  # the stems of its clause
    unit: str  # from `Weight (kg):` or `weight_kg:`
    reference: str  # `section`, when the number only names one
    opens: bool  # no other clause comes before the label
    bare: bool  # nothing but fillers
    linked: bool  # `is`, `=` or `:` comes just before the value
    announced: bool  # an answer cue comes just before the value
    denied: bool
    alternative: bool
    conditional: bool
    hypothetical: bool
    supposed: bool  # `would`
    reason: bool  # a subordinate clause
    outcome: bool  # `gives`, `we get`


@dataclass(frozen=True, slots=True)
class Tail:
    """The words that follow a value, as in `17 kt headwind`."""

    label: tuple[str, ...]
    words: frozenset[str]
    denied: bool
    alternative: bool
    conditional: bool


@lru_cache(maxsize=2048)
def read_lead(text: str) -> Lead:
    """Read the text before a value. The same text occurs in many answers, so it is cached."""
    notes = [note.removeprefix("in ") for note in _BRACKETS.findall(text)]
    flat = _BRACKETS.sub(" ", _BRACKETS.sub(" ", text)) if notes else text
    parts = _LINK.split(flat)
    linked = len(parts) > 1 and not _content(parts[-1])
    # A label reaches back over `a = b = c`, but not into the clause before.
    first = next((at for at in range(len(parts) - 1, 0, -1) if _ends_clause(parts[at])), 0)
    named = (parts[first:] if linked else parts[-1:]) + (notes if linked else [])
    labels = [
        label
        for part in named
        if ", " not in part or part not in notes
        for label in _labels(part, linked)
    ]
    clause = " ".join([_CLAUSE_BREAK.split(parts[first])[-1], *parts[first + 1 :]])
    suffix = re.search(r"(?:[a-z]{3}_|, | in )([^\s_]+) ?$", parts[0]) if linked else None
    units = [unit for unit in notes + ([suffix[1]] if suffix else []) if meanings(unit)]
    if suffix and suffix[1] in units:
        labels += _labels(parts[0][: suffix.start(1)], linked)
    cue, reference = cues.ANSWER.search(text), _REFERENCE.search(text)
    return Lead(
        labels=tuple(labels),
        words=frozenset(stems(flat if linked and not _content(clause) else clause)[-10:]),
        unit=units[-1] if units and linked else "",
        reference=reference[1].lower().replace("rwy", "runway") if reference else "",
        opens=first == 0 and not _CLAUSE_BREAK.search(parts[0]),
        bare=not any(map(_content, parts)),
        linked=linked,
        announced=text == "A: " or bool(cue and _leads_straight_on(text[cue.end() :])),
        denied=bool(cues.DENIED_BEFORE.search(text)),
        alternative=bool(cues.ALTERNATIVE_BEFORE.search(text)),
        conditional=bool(re.search(r"\b[iI]f\b", text)),
        hypothetical=bool(cues.HYPOTHETICAL.search(clause)),
        supposed=" would " in clause,
        reason=bool(_REASON.search(clause)),
        outcome=bool(_OUTCOME.search(flat[-30:])),
    )


@lru_cache(maxsize=2048)
def read_tail(text: str) -> Tail:
    """Read the text after a value."""
    found = _TAIL_WORDS.match(text)
    first = found[1].split()[:5] if found else []
    words = list(map(squash, takewhile(lambda word: not _TAIL_END.fullmatch(word), first)))
    return Tail(
        label=tuple(words),
        words=frozenset(stems(" ".join(words))),
        denied=bool(cues.DENIED_AFTER.match(text)),
        alternative=bool(cues.ALTERNATIVE_AFTER.match(text)),
        conditional=text.lstrip(", (").startswith("if "),
    )


def _leads_straight_on(text: str) -> bool:
    """Whether only fillers, or a sum, stand between a cue and its value."""
    words = " ".join(_content(text))
    return not words or bool(re.search(r"\d.*=$", words) and not re.search("[a-z]{4}", words))


def _ends_clause(part: str) -> bool:
    return bool(_CLAUSE_BREAK.search(part)) and bool(_content(part))


def _content(text: str) -> list[str]:
    return [
        word for word in text.lower().split() if word.strip(",.(") not in _FILLERS and squash(word)
    ]


def _labels(part: str, linked: bool) -> list[tuple[str, ...]]:
    """The ways to take `the headwind component on runway 21` as a name."""
    clause = _CLAUSE_BREAK.split(part)[-1]
    if _FORMULA.search(_CIRCUMSTANCE.sub("", clause)):
        return []
    labels = []
    for text in (clause, part, _CIRCUMSTANCE.sub("", clause)) if linked else [clause]:
        words = [word for word in text.split() if squash(word)]
        every = tuple(map(squash, words))
        labels += [every, tuple(squash(w) for w in words if w.lower().strip(",") not in _FILLERS)]
    return [label for label in dict.fromkeys(labels) if label]
