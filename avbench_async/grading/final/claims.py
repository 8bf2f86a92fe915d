"""Stage 5: say which check each value in a statement answers, and how firmly."""

import re
from dataclasses import dataclass, replace

from avbench_async.case import Case, NumberCheck
from avbench_async.grading.final.labels import Lead, Tail, read_lead, read_tail
from avbench_async.grading.final.measure import fits, in_own_unit
from avbench_async.grading.final.mentions import Mention
from avbench_async.grading.final.quantities import Quantity
from avbench_async.grading.final.statements import CUE, Statement
from avbench_async.grading.final.targets import Names, datum_of, index_names, read_question
from avbench_async.grading.final.words import stems

# How firmly a value is put forward.
STRAY = 1  # in a unit of the wrong kind
ASIDE = 2  # in a remark, in brackets, a limit, or a figure from the prompt
PLAIN = 3  # in a sentence
STATED = 4  # in bold, on its own, after `so`, or said to be the thing asked for
NAMED = 5  # `name: value`
ANNOUNCED = 6  # `Answer: value`, or in a box

# A value described by one of these is about the answer, unless the question uses the word too.
_BESIDE_THE_POINT = frozenset(
    stems("""limit limits limitation maximum max minimum margin demonstrated allowable allowed
    capacity spare under over below above short shy less excess overweight typical error""")
)
_FIRST_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD_NEXT = re.compile(r" [a-z]")
_OPPOSITES = {"headwind": "tailwind", "tailwind": "headwind"}
# A value that has one word of a pair is not the value named with the other.
_RIVALS = [
    frozenset(stems(pair))
    for pair in ("headwind crosswind", "tailwind crosswind", "pressure density", "true magnetic")
]
_REQUIRED = frozenset(stems("required needed"))


@dataclass(slots=True)
class Claim:
    """A value offered for a check. Several quantities make it a range or a hedge."""

    quantities: list[Quantity]
    text: str
    weight: int
    working: bool = False  # the result of a step, which later steps may build on
    tentative: bool = False  # offered beside whatever came before: `or maybe 2350`

    def beside(self, other: "Claim") -> "Claim":
        """This claim and an alternative to it, as one hedge."""
        text = f"{self.text} or {other.text}"[:200]
        weight = max(self.weight, other.weight)
        return Claim(self.quantities + other.quantities, text, weight, False, self.tentative)


@dataclass(slots=True)
class Offer:
    """A mention with the words round it read."""

    mention: Mention
    lead: Lead
    tail: Tail
    naming: int = 0  # the weight that naming its check gives it
    reports: bool = True  # its statement opens with the name of a check


def claims_in(
    statement: Statement, mentions: list[Mention], case: Case
) -> tuple[dict[int, Claim], list[Claim]]:
    """The statement's claim on each check, by position, and its values that name no check."""
    checks = case.checks.numbers
    offers = [offer for mention in mentions if (offer := _offer(mention, case))]
    if not offers:
        return {}, []
    if len(checks) == 1:
        if checks[0].name:
            names = index_names((checks[0].name,))
            _assign(offers, names)
            offers = [
                o for o in offers if not (o.lead.linked and _is_rival(o.lead.words, names.words[0]))
            ]
        return {0: _best(offers, statement, case, checks[0])} if offers else {}, []
    owned, free = _assign(offers, index_names(tuple([check.name for check in checks])))
    free = [part for offer in free for part in _unlisted(offer)]
    claims = {at: _best(own, statement, case, checks[at]) for at, own in owned.items()}
    spare = [_claim(o, _weigh(o, statement, case, None), statement, None) for o in free]
    return claims, spare


def _offer(mention: Mention, case: Case) -> Offer | None:
    lead, tail = read_lead(mention.lead), read_tail(mention.tail[:60])
    first = mention.quantities[0]
    if lead.denied or tail.denied:
        return None
    if lead.reference and not read_question(case.prompt).asks_about(lead.reference):
        return None
    pronoun = first.spoken and first.value <= 1 and not first.unit
    if pronoun and (tail.label or not (lead.linked or lead.bare)):
        return None
    if lead.unit:
        for quantity in mention.quantities:
            quantity.unit = quantity.unit or lead.unit
    return Offer(mention, lead, tail)


def _assign(offers: list[Offer], names: Names) -> tuple[dict[int, list[Offer]], list[Offer]]:
    """Share the offers out by the names before or after them."""
    if in_order := _respectively(offers, names):
        return in_order, []
    owned: dict[int, list[Offer]] = {}
    free = []
    named_after = None
    for offer in offers:
        named = names.in_lead(offer.lead)
        if named_after in named and not {":", "="} & set(offer.mention.lead):
            named = {}  # In `17 kt headwind 10 kt crosswind`, this name is already spent.
        named_after = None if named else names.in_tail(offer.tail)
        if named:
            offer.naming = NAMED if any(named.values()) else STATED
        elif named_after is not None:
            named, offer.naming = {named_after: False}, STATED
        elif (near := names.nearest(offer.tail.words, offer.lead.words)) is not None:
            named = {near: False}
        else:
            free.append(offer)
        offer.reports = offers[0].naming == NAMED and offers[0].lead.opens
        for at in named:
            owned.setdefault(at, []).append(offer)
    return owned, free


def _respectively(offers: list[Offer], names: Names) -> dict[int, list[Offer]]:
    """`The headwind and crosswind are 17 and 10 kt`."""
    offers = [offer for offer in offers if not offer.mention.incidental]
    parts = [part for offer in offers for part in _unlisted(offer)]
    if len(parts) < 2 or not all(part.lead.bare for part in parts[1:]):
        return {}
    order = names.in_order(parts[0].mention.lead)
    if len(order) != len(parts):
        order = names.in_order(parts[-1].mention.tail)
    if len(order) != len(parts):
        return {}
    return {at: [replace(part, naming=NAMED)] for at, part in zip(order, parts, strict=True)}


def _unlisted(offer: Offer) -> list[Offer]:
    mention = offer.mention
    if not mention.is_list():
        return [offer]
    return [
        Offer(
            replace(mention, quantities=[q], text=f"{q.value:g} {q.unit}".strip()),
            offer.lead if at == 0 else read_lead(""),
            offer.tail,
        )
        for at, q in enumerate(mention.quantities)
    ]


def _best(offers: list[Offer], statement: Statement, case: Case, check: NumberCheck) -> Claim:
    """The one value that a statement gives for a check, with any alternatives to it."""
    if len(offers) == 1:
        return _claim(offers[0], _weigh(offers[0], statement, case, check), statement, check)
    weights = [_weigh(offer, statement, case, check) for offer in offers]
    at = max(range(len(offers)), key=lambda n: (_rank(offers[n], weights[n], case, check), n))
    claim = _claim(offers[at], max(weights), statement, check)
    return _with_alternatives(claim, at, offers, case, check)


def _claim(offer: Offer, weight: int, statement: Statement, check: NumberCheck | None) -> Claim:
    lead, mention = offer.lead, offer.mention
    working = weight < ANNOUNCED and (mention.computed or (lead.outcome and not lead.linked))
    if PLAIN <= weight < ANNOUNCED and not working and _has_cue(statement):
        weight = ANNOUNCED
    quantities = _signed(offer, check.name) if check and check.name else mention.quantities
    return Claim(quantities, mention.text, weight, working, lead.alternative)


def _with_alternatives(
    claim: Claim, at: int, offers: list[Offer], case: Case, check: NumberCheck
) -> Claim:
    chosen = offers[at]
    if at + 1 < len(offers) and _restates(offers[at + 1], chosen, case, check):
        claim.quantities, claim.text = (
            offers[at + 1].mention.quantities,
            offers[at + 1].mention.text,
        )
    question = read_question(case.prompt)
    for n, other in enumerate(offers):
        quantity = other.mention.quantities[0]
        if (
            n == at
            or not fits(quantity, check)
            or quantity.datum != claim.quantities[0].datum != ""
        ):
            continue
        second = other if n > at else chosen
        either = (
            second.lead.alternative or second.tail.alternative
        ) and not other.mention.incidental
        depends = _conditional(chosen) and _conditional(other) and not question.gives(quantity)
        if either or depends:
            claim = claim.beside(Claim(other.mention.quantities, other.mention.text, 0))
    return claim


def _conditional(offer: Offer) -> bool:
    return offer.tail.conditional or (offer.lead.conditional and offer.lead.linked)


def _restates(offer: Offer, chosen: Offer, case: Case, check: NumberCheck) -> bool:
    """Whether `offer` is the bracket in `1.3 h (79 min)`, and in the form that was asked for."""
    if not (offer.mention.bracketed and offer.lead.bare) or offer.mention.computed:
        return False
    ours, theirs = chosen.mention.quantities[0], offer.mention.quantities[0]
    if ours.datum and theirs.datum:
        return theirs.datum == _datum(case, check)
    return bool(ours.unit) and in_own_unit(theirs, check) and not in_own_unit(ours, check)


def _rank(offer: Offer, weight: int, case: Case, check: NumberCheck) -> tuple[int, ...]:
    quantity, question = offer.mention.quantities[0], read_question(case.prompt)
    return (
        fits(quantity, check) and (weight > ASIDE or not question.gives(quantity)),
        weight > ASIDE,
        not quantity.datum or _datum(case, check) in ("", quantity.datum),
        weight,
        not offer.mention.incidental,
        bool(quantity.unit and check.unit),
        len((offer.lead.words | offer.tail.words) & question.words) if weight == STATED else 0,
    )


def _datum(case: Case, check: NumberCheck) -> str:
    return datum_of(f"{check.name} {check.unit}") or read_question(case.prompt).datum


def _weigh(offer: Offer, statement: Statement, case: Case, check: NumberCheck | None) -> int:
    mention, lead = offer.mention, offer.lead
    if statement.mood == "remark":
        return _weigh_remark(offer, statement, check)
    if lead.hypothetical:
        return ASIDE
    if lead.announced and not mention.computed:
        return ANNOUNCED
    if statement.boxed and _inside(mention, statement.boxed):
        return NAMED if offer.naming and len(case.checks.numbers) > 1 else ANNOUNCED
    if offer.naming == NAMED and not (mention.bracketed or lead.conditional):
        # An equation in the middle of a sentence explains; one that opens it reports.
        return NAMED if statement.mood or "=" not in mention.lead or offer.reports else STATED
    if check and not fits(mention.quantities[0], check):
        return STATED if offer.naming else STRAY
    # `2,140 lb.` or `Squawk 7600.`
    terse = lead.bare or (len(lead.words) == 1 and not lead.linked and not mention.incidental)
    if terse and not (mention.bracketed or mention.computed or _WORD_NEXT.match(mention.tail)):
        return STATED if statement.text.startswith(mention.lead + mention.text) else PLAIN
    return _weigh_prose(offer, statement, case, check)


def _weigh_remark(offer: Offer, statement: Statement, check: NumberCheck | None) -> int:
    if check and not fits(offer.mention.quantities[0], check):
        return STRAY
    if " would " in statement.text:
        return ASIDE
    if offer.lead.announced:
        return STATED
    # `If each leg takes 6 gal, 3 × 6 = 18 gal` is a step of the working.
    return PLAIN if offer.mention.computed and statement.text.startswith("If") else ASIDE


def _weigh_prose(offer: Offer, statement: Statement, case: Case, check: NumberCheck | None) -> int:
    mention, lead, question = offer.mention, offer.lead, read_question(case.prompt)
    asked = (
        question.words | frozenset(stems(check.name)) if check and check.name else question.words
    )
    words = lead.words if lead.linked else lead.words | offer.tail.words
    if lead.bare:
        words = offer.tail.words
    if (
        mention.bracketed
        or (lead.reason and not mention.computed)
        or _is_beside_the_point(words, asked, offer)
    ):
        return ASIDE
    if statement.bold and _inside(mention, statement.bold):
        return STATED
    if offer.naming:
        return STATED
    concludes = statement.mood in ("conclusion", "correction") or lead.outcome
    about_it = bool(asked & (lead.words | offer.tail.words))
    checking = statement.mood == "correction" or not mention.computed
    if checking and question.gives(mention.quantities[0]):
        return STATED if concludes and lead.linked and about_it else ASIDE
    if mention.incidental:
        return PLAIN if concludes and not mention.tail.strip(".") else ASIDE
    if mention.computed or concludes:
        return STATED
    several = len(case.checks.numbers) > 1
    return STATED if about_it and not (lead.supposed or (several and check)) else PLAIN


def _is_beside_the_point(words: frozenset[str], asked: frozenset[str], offer: Offer) -> bool:
    beside = words & _BESIDE_THE_POINT
    if beside and not (beside & asked or words & _REQUIRED & asked):
        return not (offer.naming and offer.lead.linked)
    return _is_rival(words, asked)


def _is_rival(words: frozenset[str], asked: frozenset[str]) -> bool:
    return any(pair & words and pair & asked and not pair & words & asked for pair in _RIVALS)


def _signed(offer: Offer, name: str) -> list[Quantity]:
    """A 5 kt tailwind is a headwind of -5 kt."""
    quantities = offer.mention.quantities
    opposite = _OPPOSITES.get(name[:8].lower())
    if opposite and opposite in offer.tail.words | offer.lead.words:
        return [replace(q, value=-abs(q.value), also=()) for q in quantities]
    return quantities


def _inside(mention: Mention, emphasis: str) -> bool:
    number = _FIRST_NUMBER.search(mention.text)
    return number[0] in _FIRST_NUMBER.findall(emphasis) if number else mention.text in emphasis


def _has_cue(statement: Statement) -> bool:
    return statement.mood != "remark" and bool(CUE.search(statement.text))
