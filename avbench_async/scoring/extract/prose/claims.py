"""The one value that a statement gives for each check."""

from avbench_async.quantities.measure import datum_of, fits, in_unit
from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.asked import Asked, WantedNumber
from avbench_async.scoring.extract.format import with_direction
from avbench_async.scoring.extract.found import ANNOUNCED, ASIDE, PLAIN, Claim, ReadingRule
from avbench_async.scoring.extract.names import Names
from avbench_async.scoring.extract.prose.firmness import is_confused, rule_for
from avbench_async.scoring.extract.prose.mentions import Mention
from avbench_async.scoring.extract.prose.offers import (
    Offer,
    assign,
    name_words,
    read_offer,
    unlisted,
)
from avbench_async.scoring.extract.prose.question import read_question
from avbench_async.scoring.extract.statements import Statement


def claims_in(
    statement: Statement, mentions: list[Mention], asked: Asked, names: Names
) -> tuple[dict[int, Claim], list[Claim]]:
    """The statement's claim on each check, by position, and its values that name no check."""
    offers = [offer for mention in mentions if (offer := read_offer(mention, asked))]
    if not offers:
        return {}, []
    if len(asked.numbers) == 1:
        if asked.numbers[0].name:
            assign(offers, names)
            own = name_words(names)[0]
            offers = [o for o in offers if not (o.lead.linked and is_confused(o.lead.words, own))]
        return {0: _best(offers, statement, asked, asked.numbers[0])} if offers else {}, []
    owned, free = assign(offers, names)
    free = [part for offer in free for part in unlisted(offer)]
    claims = {at: _best(own, statement, asked, asked.numbers[at]) for at, own in owned.items()}
    return claims, [_claim(o, rule_for(o, statement, asked, None), statement, None) for o in free]


def _best(offers: list[Offer], statement: Statement, asked: Asked, wanted: WantedNumber) -> Claim:
    """The one value that a statement gives for a check, with any alternatives to it."""
    rules = [rule_for(offer, statement, asked, wanted) for offer in offers]
    if len(offers) == 1:
        return _claim(offers[0], rules[0], statement, wanted.name)
    ranks = [_rank(o, rule.firmness, asked, wanted) for o, rule in zip(offers, rules, strict=True)]
    at = max(range(len(offers)), key=lambda n: (ranks[n], n))
    claim = _claim(offers[at], max(rules, key=lambda rule: rule.firmness), statement, wanted.name)
    if at + 1 < len(offers) and _restates(offers[at + 1], offers[at], asked, wanted):
        restated = offers[at + 1].mention
        claim.quantities, claim.text = restated.quantities, restated.text
    return _with_alternatives(claim, at, offers, asked, wanted)


def _claim(offer: Offer, rule: ReadingRule, statement: Statement, name: str | None) -> Claim:
    lead, mention = offer.lead, offer.mention
    working = rule.firmness < ANNOUNCED and (mention.computed or (lead.outcome and not lead.linked))
    may_be_announced = PLAIN <= rule.firmness < ANNOUNCED and statement.role != "remark"
    if may_be_announced and not working and cues.ANSWER.search(statement.text):
        rule = ReadingRule("announced", ANNOUNCED)
    tentative = lead.alternative or statement.role == "guess" or mention.tail == "?"
    quantities = mention.quantities
    if name:
        quantities = with_direction(quantities, name, offer.tail.words | lead.words)
    return Claim(quantities, mention.text, *rule, working, tentative, lead.words | offer.tail.words)


def _with_alternatives(
    claim: Claim, at: int, offers: list[Offer], asked: Asked, wanted: WantedNumber
) -> Claim:
    chosen, question = offers[at], read_question(asked.prompt)
    for n, other in enumerate(offers):
        quantity = other.mention.quantities[0]
        other_datum = quantity.datum != claim.quantities[0].datum != ""
        if n == at or other_datum or not fits(quantity, wanted.unit):
            continue
        second = other if n > at else chosen
        either = second.lead.alternative or second.tail.alternative or _is_bracket_of_guesses(other)
        depends = _conditional(chosen) and _conditional(other) and not question.gives(quantity)
        if (either and not other.mention.incidental) or depends:
            claim = claim.beside(Claim(other.mention.quantities, other.mention.text, "", 0))
    return claim


def _is_bracket_of_guesses(offer: Offer) -> bool:
    """The bracket in `39 gal (30, 45)`, but not that in `39 gal (148 L, 32 imp gal)`."""
    mention = offer.mention
    one_unit = len({quantity.unit for quantity in mention.quantities}) == 1
    return mention.bracketed and offer.lead.bare and mention.is_list() and one_unit


def _conditional(offer: Offer) -> bool:
    return offer.tail.conditional or (offer.lead.conditional and offer.lead.linked)


def _restates(offer: Offer, chosen: Offer, asked: Asked, wanted: WantedNumber) -> bool:
    """Whether `offer` is the bracket in `1.3 h (79 min)`, and in the form that was asked for."""
    if not (offer.mention.bracketed and offer.lead.bare) or offer.mention.computed:
        return False
    ours, theirs = chosen.mention.quantities[0], offer.mention.quantities[0]
    if ours.datum and theirs.datum:
        return theirs.datum == _datum(asked, wanted)
    return bool(ours.unit) and in_unit(theirs, wanted.unit) and not in_unit(ours, wanted.unit)


def _rank(offer: Offer, firmness: int, asked: Asked, wanted: WantedNumber) -> tuple[int, ...]:
    """The order of preference among the values of one statement."""
    quantity, question = offer.mention.quantities[0], read_question(asked.prompt)
    is_new = firmness > ASIDE or not (question.gives(quantity) or offer.mention.bracketed)
    return (
        fits(quantity, wanted.unit) and is_new,
        not quantity.datum or _datum(asked, wanted) in ("", quantity.datum),
        firmness,
        not offer.mention.incidental,
        bool(quantity.unit and wanted.unit),
        offer.lead.linked,
    )


def _datum(asked: Asked, wanted: WantedNumber) -> str:
    return datum_of(f"{wanted.name} {wanted.unit}") or read_question(asked.prompt).datum
