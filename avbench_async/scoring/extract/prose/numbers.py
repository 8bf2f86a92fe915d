"""Read a reply from its end, to find the value that it commits to for each number check.

The firmest claim wins, and of equally firm ones the last. Nothing above an announced answer or a
correction can replace what follows it.
"""

from collections.abc import Iterable

from avbench_async.quantities.measure import fits
from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.asked import Asked, WantedNumber
from avbench_async.scoring.extract.found import ANNOUNCED, ASIDE, NAMED, PLAIN, STATED, Claim
from avbench_async.scoring.extract.names import Names, index_names
from avbench_async.scoring.extract.prose.claims import claims_in
from avbench_async.scoring.extract.prose.labels import read_lead
from avbench_async.scoring.extract.prose.mentions import read_mentions
from avbench_async.scoring.extract.prose.offers import named_in_lead
from avbench_async.scoring.extract.prose.question import read_question
from avbench_async.scoring.extract.statements import Statement

# With no announced answer above, this many statements are searched for a firmer claim.
_LOOK_BACK = 12
# The rules of an answer, and of a later sentence that may only set another value beside it.
_CONTRASTS = {("bold", "asked for"), ("bold", "alone"), ("asked for", "asked for")}


def committed_values(
    asked: Asked, reply: str, last_first: Iterable[Statement], unread: set[int]
) -> list[Claim | None]:
    """The claim for each check. Reading stops when those at the positions `unread` are known."""
    wanted = asked.numbers
    names = index_names(tuple([each.name for each in wanted]))
    held: list[Claim | None] = [None] * len(wanted)
    unnamed: list[list[Claim]] = []
    searched, announces = 0, False
    for statement in last_first:
        mentions = read_mentions(statement.text)
        if statement.rejected or (not mentions and statement.retracts()):
            break
        if mentions:
            claims, spare = claims_in(statement, mentions, asked, names)
            if spare:
                claims |= _by_unit_or_order(spare, claims, wanted)
                unnamed.append([claim for claim in spare if claim.firmness >= PLAIN])
            for at in unread.intersection(claims):
                held[at] = _firmer(held[at], claims[at], asked.prompt)
            unread = unread - {at for at in claims if _is_firm(held[at], ANNOUNCED)}
        else:
            unread = unread - _declined(statement, names)
        if not (unread := unread and unread - _decided_by(statement, held)):
            break
        if all(_is_firm(held[at], PLAIN) for at in unread):
            searched += 1
            announces = _announces(reply) if searched == 1 else announces
            enough = all(_is_enough(held[at], wanted[at], statement) for at in unread)
            may_stop = not announces or (enough and len(wanted) > 1 and len(unread) > 1)
            if may_stop and (enough or searched > _LOOK_BACK):
                break
    _fill_from(unnamed, held, wanted)
    return held


def _declined(statement: Statement, names: Names) -> set[int]:
    """The checks that a line such as `Groundspeed: N/A` declines to answer."""
    label, *unknown = cues.NO_VALUE.split(statement.text[:200], 1)
    return set(named_in_lead(read_lead(label), names) if unknown else ())


def _decided_by(statement: Statement, held: list[Claim | None]) -> set[int]:
    """The checks that nothing above this statement can change."""
    is_check = statement.role == "remark" and cues.CHECKING.match(statement.text)
    if is_check or statement.role == "explanation":  # The sums below it are not the answer.
        for claim in held:
            if claim and claim.working:
                claim.firmness = min(claim.firmness, ASIDE if is_check else PLAIN)
    elif statement.role == "correction" or cues.ANSWER.search(statement.text):
        return {at for at, claim in enumerate(held) if _is_firm(claim, PLAIN)}
    return set()


def _is_enough(claim: Claim | None, wanted: WantedNumber, statement: Statement) -> bool:
    """Whether only an announced answer could replace the claim."""
    may_contrast = ("asked for", "alone") if statement.role != "conclusion" else ()
    if claim is None or claim.working or claim.rule in may_contrast:
        return False
    return claim.firmness >= (NAMED if wanted.name else STATED)


def _announces(reply: str) -> bool:
    """Whether an announced answer may lie further up."""
    lowered = reply.lower()
    return any(word in lowered for word in ("answer", "final", "boxed", "ans:", "\na: ", "####"))


def _is_firm(claim: Claim | None, firmness: int) -> bool:
    return claim is not None and claim.firmness >= firmness and not claim.tentative


def _firmer(later: Claim | None, earlier: Claim, prompt: str) -> Claim:
    """The claim that stands, which is a hedge if the reply never chose between the two."""
    if later is None:
        return earlier
    is_alternative = later.tentative and earlier.firmness >= PLAIN and not earlier.working
    if is_alternative or later.firmness == earlier.firmness == ASIDE:
        return earlier.beside(later)
    if (earlier.rule, later.rule) in _CONTRASTS:
        ours, theirs = (claim.words & read_question(prompt).words for claim in (earlier, later))
        if later.words and (ours > theirs or (earlier.rule == "bold" and ours and ours == theirs)):
            return earlier
    # A step of the working counts for less once something follows it.
    is_step = earlier.working and earlier.firmness > PLAIN
    return earlier if earlier.firmness - is_step > later.firmness else later


def _by_unit_or_order(
    spare: list[Claim], named: dict[int, Claim], wanted: list[WantedNumber]
) -> dict[int, Claim]:
    """Match one statement's unnamed values: `Answer: 45 NM, 20 min`, or `Answer: 17, 10`."""
    unread = [at for at in range(len(wanted)) if at not in named]
    firmest = max(spare, key=lambda claim: claim.firmness)
    listed = [claim for claim in spare if claim.firmness >= PLAIN]
    if firmest.firmness >= STATED and len(listed) >= len(unread) > 1:
        if len(listed) == len(unread):
            for claim in listed:
                claim.rule, claim.firmness = firmest.rule, firmest.firmness
            return _pair(listed, unread, wanted)
        if len({claim.quantities[0].unit for claim in listed}) == 1 and not firmest.working:
            guesses = firmest  # There are more values than checks.
            for claim in listed:
                guesses = guesses if claim is firmest else guesses.beside(claim)
            if firmest.firmness == ANNOUNCED or not any(each.name for each in wanted):
                return dict.fromkeys(unread, guesses)
    found: dict[int, Claim] = {}
    for claim in spare:
        fitting = [at for at, each in enumerate(wanted) if fits(claim.quantities[0], each.unit)]
        if len(fitting) == 1 and fitting[0] in unread and wanted[fitting[0]].unit:
            found[fitting[0]] = max(claim, found.get(fitting[0], claim), key=lambda c: c.firmness)
    return found


def _fill_from(
    unnamed: list[list[Claim]], held: list[Claim | None], wanted: list[WantedNumber]
) -> None:
    """Give the checks that are still open the last unnamed values, if there are enough."""
    unread = [at for at, claim in enumerate(held) if claim is None or claim.firmness < PLAIN]
    pool: list[Claim] = []
    taken = {claim.text for claim in held if claim}
    for spare in unnamed:
        in_working = any(claim.working for claim in spare)
        if len(pool) > 2 * len(unread) or (len(pool) >= len(unread) and in_working):
            break
        pool[:0] = [claim for claim in spare if claim.text not in taken]
    # For named checks, order means something only in a short list of just the values asked for.
    in_order = len(pool) == len(unread) and (len(unread) == len(wanted) or len(wanted) <= 3)
    if unread and (in_order or not any(wanted[at].name for at in unread)):
        for at, claim in _pair(pool, unread, wanted).items():
            held[at] = claim


def _pair(pool: list[Claim], unread: list[int], wanted: list[WantedNumber]) -> dict[int, Claim]:
    """Give each check the last value whose unit fits it, starting with the last check."""
    pool, paired = list(pool), {}
    for at in reversed(unread) if len(pool) >= len(unread) else unread:
        fitting = [n for n, claim in enumerate(pool) if fits(claim.quantities[0], wanted[at].unit)]
        if fitting:
            paired[at] = pool.pop(fitting[-1])
    return paired | dict(zip([at for at in unread if at not in paired], pool, strict=False))
