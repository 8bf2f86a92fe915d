"""Match the values of a statement to the checks, by the names before or after them."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from avbench_async.scoring.extract.asked import Asked
from avbench_async.scoring.extract.found import NAMED, STATED
from avbench_async.scoring.extract.names import Names, squash
from avbench_async.scoring.extract.prose.labels import Lead, Tail, read_lead, read_tail
from avbench_async.scoring.extract.prose.mentions import Mention
from avbench_async.scoring.extract.prose.question import read_question
from avbench_async.scoring.extract.words import content_words, stems


@dataclass(slots=True)
class Offer:
    """A mention, and what the words before and after it say."""

    mention: Mention
    lead: Lead
    tail: Tail
    naming: int = 0  # the firmness that naming its check gives it
    opens_with_name: bool = True  # its statement opens with the name of a check


def read_offer(mention: Mention, asked: Asked) -> Offer | None:
    """None for a value that is denied, a number that names something, or the pronoun `one`."""
    lead, tail = read_lead(mention.lead), read_tail(mention.tail[:60])
    first, prompt = mention.quantities[0], asked.prompt
    if lead.denied or tail.denied or (not first.unit and _is_call_sign(mention, asked)):
        return None
    if lead.reference and not read_question(prompt).asks_about(lead.reference):
        return None
    pronoun = first.spoken and first.value <= 1 and not first.unit
    if pronoun and first.value < 1:  # `half of it` is a value only where a fraction is wanted
        pronoun = not read_question(prompt).asks_about("fraction")
    if pronoun and (tail.label or not (lead.linked or lead.bare)):
        return None
    if lead.unit:
        for quantity in mention.quantities:
            quantity.unit = quantity.unit or lead.unit
    return Offer(mention, lead, tail)


def _is_call_sign(mention: Mention, asked: Asked) -> bool:
    """The `492` of `Larkline 492`, if the prompt has that name and asks for values with units."""
    word = mention.lead.removesuffix(" ").rpartition(" ")[2]
    is_name = word.istitle() and word.isalpha() and f"{word} {mention.text}" in asked.prompt
    return is_name and all(wanted.unit for wanted in asked.numbers)


def assign(offers: list[Offer], names: Names) -> tuple[dict[int, list[Offer]], list[Offer]]:
    """The offers that name each check, by its position, and those that name none."""
    if in_order := _respectively(offers, names):
        return in_order, []
    owned: dict[int, list[Offer]] = {}
    free = []
    named_after = None
    for offer in offers:
        named = named_in_lead(offer.lead, names)
        if named_after in named and not {":", "="} & set(offer.mention.lead):
            named = {}  # In `17 kt headwind 10 kt crosswind`, it names the value before.
        named_after = None if named else _named_in_tail(offer.tail, names)
        if named:
            offer.naming = NAMED if any(named.values()) else STATED
        elif named_after is not None:
            named, offer.naming = {named_after: False}, STATED
        elif (near := _nearest(names, offer.tail.words, offer.lead.words)) is not None:
            named = {near: False}
        else:
            free.append(offer)
        offer.opens_with_name = offers[0].naming == NAMED and offers[0].lead.opens
        for at in named:
            owned.setdefault(at, []).append(offer)
    return owned, free


def _respectively(offers: list[Offer], names: Names) -> dict[int, list[Offer]]:
    """`The headwind and crosswind are 17 and 10 kt`."""
    offers = [offer for offer in offers if not offer.mention.incidental]
    parts = [part for offer in offers for part in unlisted(offer)]
    if len(parts) < 2 or not all(part.lead.bare for part in parts[1:]):
        return {}
    order = _named_in_order(names, parts[0].mention.lead)
    if len(order) != len(parts):
        order = _named_in_order(names, parts[-1].mention.tail)
    if len(order) != len(parts):
        return {}
    return {at: [replace(part, naming=NAMED)] for at, part in zip(order, parts, strict=True)}


def unlisted(offer: Offer) -> list[Offer]:
    """Split `17, 10` into an offer for each value."""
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


def named_in_lead(lead: Lead, names: Names) -> dict[int, bool]:
    """The checks that a lead names, and for each whether the name is the whole label."""
    named: dict[int, bool] = {}
    for label in lead.labels:
        for start in range(max(0, len(label) - 6), len(label)):
            if (at := names.find("".join(label[start:]))) is not None:
                named[at] = named.get(at, False) or start == 0
                break
    return {at: True for at, is_whole in named.items() if is_whole} or named


def _named_in_tail(tail: Tail, names: Names) -> int | None:
    for end in range(len(tail.label), 0, -1):
        name = "".join(tail.label[:end])
        if len(name) > 1 and (at := names.find(name)) is not None:
            return at
    return None


def _named_in_order(names: Names, text: str) -> list[int]:
    """The checks named in `the headwind and crosswind are`, in that order."""
    words = [squash(word) for word in re.split(r"[ /:=()]+", text)]
    runs = ("".join(words[at : at + n]) for at in range(len(words)) for n in (3, 2, 1))
    return list(dict.fromkeys(at for at in map(names.find, runs) if at is not None))


def _nearest(names: Names, *labels: frozenset[str]) -> int | None:
    """The one check whose name shares most words with a label, trying each in turn."""
    for words in labels:
        shared = [len(words & own) for own in name_words(names)]
        if (most := max(shared)) and shared.count(most) == 1:
            return shared.index(most)
    return None


@lru_cache(maxsize=1024)
def name_words(names: Names) -> list[frozenset[str]]:
    """The words of each name. A symbol such as `h_in` has none, and must match exactly."""
    return [
        frozenset() if any(len(word) < 2 for word in stems(name)) else content_words(name)
        for name in names.plain
    ]
