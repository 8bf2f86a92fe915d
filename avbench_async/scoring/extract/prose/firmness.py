"""The rules that say how firmly a statement gives a value. The first that fits applies."""

import re

from avbench_async.quantities.measure import fits
from avbench_async.scoring.extract.asked import Asked, WantedNumber
from avbench_async.scoring.extract.found import (
    ANNOUNCED,
    ASIDE,
    NAMED,
    PLAIN,
    STATED,
    WRONG_KIND,
    ReadingRule,
)
from avbench_async.scoring.extract.prose.mentions import Mention
from avbench_async.scoring.extract.prose.offers import Offer
from avbench_async.scoring.extract.prose.question import read_question
from avbench_async.scoring.extract.statements import Statement
from avbench_async.scoring.extract.words import stems

# A value with one of these words is a limit or a margin, unless the question uses the word too.
_LIMIT_WORDS = frozenset(
    stems("""limit limitation maximum max minimum margin demonstrated allowable allowed capacity
    spare under over below above short shy less excess overweight typical""")
)
# A value that has one word of a pair is not the value named with the other.
_CONFUSED_PAIRS = [
    frozenset(stems(pair))
    for pair in ("headwind crosswind", "tailwind crosswind", "pressure density", "true magnetic")
]
_REQUIRED = frozenset(stems("required needed"))
_FIRST_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# `500 fpm is not enough` and `a 40 gal tank is enough` comment on some other value.
_COMMENTED = re.compile(r" is (?:not enough|an? (?:correct|valid))| [a-z]+ is (?:enough|suffic)")
_WORD_NEXT = re.compile(r" [a-z]")


def rule_for(
    offer: Offer, statement: Statement, asked: Asked, wanted: WantedNumber | None
) -> ReadingRule:
    """`wanted` is None while it is not known which check the offer answers."""
    mention, lead = offer.mention, offer.lead
    wrong_unit = wanted and not fits(mention.quantities[0], wanted.unit)
    if statement.role == "remark":
        return ReadingRule("other unit", WRONG_KIND) if wrong_unit else _in_remark(offer, statement)
    if lead.hypothetical or (lead.supposed and statement.role == "doubt"):
        return ReadingRule("supposed", ASIDE)
    if lead.announced:
        return ReadingRule("announced", ANNOUNCED)
    if statement.boxed and _inside(mention, statement.boxed):
        return ReadingRule("boxed", NAMED if offer.naming and len(asked.numbers) > 1 else ANNOUNCED)
    if offer.naming == NAMED and not (mention.bracketed or lead.conditional):
        # An equation in the middle of a sentence is less firm than one that opens it.
        firm = statement.role or "=" not in mention.lead or offer.opens_with_name
        return ReadingRule("named", NAMED if firm else STATED)
    if wrong_unit:
        return ReadingRule("other unit", STATED if offer.naming else WRONG_KIND)
    # `2,140 lb.` or `Squawk 7600.`
    terse = lead.bare or (len(lead.words) == 1 and not lead.linked and not mention.incidental)
    if terse and not (mention.bracketed or mention.computed or _WORD_NEXT.match(mention.tail)):
        opens = statement.text.startswith(mention.lead + mention.text)
        closes = lead.linked and not mention.tail.strip(".")
        return ReadingRule("alone", STATED if opens or closes else PLAIN)
    return _in_sentence(offer, statement, asked, wanted)


def _in_remark(offer: Offer, statement: Statement) -> ReadingRule:
    is_supposed = " would " in statement.text
    if not is_supposed and (offer.lead.announced or _inside(offer.mention, statement.boxed)):
        return ReadingRule("announced", STATED)
    # `If each leg takes 6 gal, 3 × 6 = 18 gal` is a step of the working.
    if not is_supposed and offer.mention.computed and statement.text.startswith("If"):
        return ReadingRule("calculated", PLAIN)
    return ReadingRule("in a remark", ASIDE)


def _in_sentence(
    offer: Offer, statement: Statement, asked: Asked, wanted: WantedNumber | None
) -> ReadingRule:
    mention, lead, question = offer.mention, offer.lead, read_question(asked.prompt)
    subject = question.words.union(stems(wanted.name or "") if wanted else ())
    if mention.bracketed or (lead.reason and not mention.computed):
        return ReadingRule("in a remark", ASIDE)
    if _is_about_another_value(offer, subject):
        return ReadingRule("other value", ASIDE)
    if offer.naming:
        return ReadingRule("named", STATED)
    if statement.bold and _inside(mention, statement.bold):
        return ReadingRule("bold", STATED)
    concludes = statement.role in ("conclusion", "correction", "doubt") or lead.outcome
    # In `Add 15%: 1,553 ft` the step ends on its result; in `Add 5 NM for the circuit` it has none.
    concludes |= statement.role == "step" and lead.linked
    on_subject = bool(subject & (lead.words | offer.tail.words))
    # A sum may equal a figure from the prompt by chance, unless it is checking the answer.
    by_chance = mention.computed and statement.role != "correction"
    if not by_chance and question.gives(mention.quantities[0]):
        firm = concludes and lead.linked and on_subject
        return ReadingRule("from the prompt", STATED if firm else ASIDE)
    if mention.incidental:
        ends = concludes and not mention.tail.strip(".")
        return ReadingRule("circumstance", PLAIN if ends else ASIDE)
    if mention.computed:
        return ReadingRule("calculated", STATED)
    if concludes:
        return ReadingRule("conclusion", STATED)
    if on_subject and not (lead.supposed or (len(asked.numbers) > 1 and wanted)):
        return ReadingRule("asked for", STATED)
    return ReadingRule("in a sentence", PLAIN)


def _is_about_another_value(offer: Offer, subject: frozenset[str]) -> bool:
    """A limit, a margin, or a quantity that is easily confused with the one asked for."""
    lead, tail = offer.lead, offer.tail
    if _COMMENTED.match(offer.mention.tail) and not lead.linked:
        return True
    # After `the crosswind is`, only a plain comparison matters: `3 kt over the limit`.
    compares = not lead.linked or len(tail.words & _LIMIT_WORDS) > 1
    words = lead.words | tail.words if compares else lead.words
    limits = words & _LIMIT_WORDS
    if limits and not (limits & subject or words & _REQUIRED & subject):
        return not (offer.naming and lead.linked)
    return is_confused(words, subject)


def is_confused(words: frozenset[str], subject: frozenset[str]) -> bool:
    """Whether `words` describe a quantity that is easily confused with `subject`."""
    return any(
        pair & words and pair & subject and not pair & words & subject for pair in _CONFUSED_PAIRS
    )


def _inside(mention: Mention, emphasis: str) -> bool:
    number = _FIRST_NUMBER.search(mention.text)
    return number[0] in _FIRST_NUMBER.findall(emphasis) if number else mention.text in emphasis
