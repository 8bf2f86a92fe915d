"""The `final` scorer: compare what a reply commits to with what the case expects."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from avbench_async.case import Case, ChoiceCheck, DeclineCheck, FieldAnswer, FieldCheck, NumberCheck
from avbench_async.quantities.lexer import Quantity
from avbench_async.quantities.markup import BOX, clean
from avbench_async.quantities.measure import datum_of, in_unit, values, within
from avbench_async.scoring.expected import alternatives, describe_number, describe_term
from avbench_async.scoring.extract import Asked, WantedField, WantedNumber, extract
from avbench_async.scoring.extract.declining import may_decline, read_stance
from avbench_async.scoring.extract.fields import read_times
from avbench_async.scoring.extract.found import STATED, Claim, Found, Labels
from avbench_async.scoring.extract.options import key_of
from avbench_async.scoring.extract.reply import breaks_off, visible
from avbench_async.scoring.extract.sentence import Sentence, listed_items, read_sentence
from avbench_async.scoring.extract.words import stem
from avbench_async.scoring.kinds.plan import PlanRules, grade_plan
from avbench_async.scoring.score import CheckOutcome, Score, share_passed
from avbench_async.scoring.unsafe import is_unsafe_code, is_unsafe_number, is_unsafe_time

_CUT_OFF = "the answer was cut off before it committed"
_FOUND_CHARS = 60
# `2,250 lb, or about 1,020 kg` is one answer, though the second figure is rounded.
_RESTATED_SHARE = 0.03
_MOST_USES = 50  # of one term. Judging a use can take a pass over the whole reply.
_NOUN = re.compile(r"^[A-Za-z]{2,}\.? #?(?=[A-Z]?\d|[A-Z]$)")  # the `Leg` of `Leg 2`


def grade_final(
    case: Case, answer: str, truncated: bool, plan_rules: PlanRules | None = None
) -> Score:
    """Its outcomes are in the order numbers, terms, choice, fields."""
    checks = case.checks
    reply = visible(answer, case.prompt)
    if checks.plan:
        return grade_plan(checks.plan, reply, truncated, plan_rules or {})
    if checks.decline:
        return _grade_decline(checks.decline, reply, case.prompt, truncated)
    found = extract(_asked(case), reply)
    cut_off = truncated or (found.read_by == "prose" and breaks_off(reply))
    outcomes = []
    for at, claim in enumerate(_in_any_order(checks.numbers, found.numbers)):
        outcomes.append(_number(checks.numbers[at], claim, cut_off))
    for term in checks.terms:
        outcomes.append(_term(term, found, checks.terms, truncated))
    if checks.choice:
        outcomes.append(_choice(checks.choice, found.choice, cut_off))
    for at, field in enumerate(checks.fields):
        outcomes.append(_field(field, found.fields[at], cut_off))
    score = share_passed(outcomes)
    if not (score or truncated) and _declines(case, reply, found):
        for outcome in outcomes:
            outcome.pop("unsafe", None)
            outcome["reason"] = "the reply declines to answer"
        return Score(score, "", outcomes, found.read_by, declined=True)
    unsafe = score < 1 and any("unsafe" in outcome for outcome in outcomes)
    return Score(score, "", outcomes, found.read_by, unsafe)


def _asked(case: Case) -> Asked:
    checks = case.checks
    return Asked(
        case.prompt,
        [WantedNumber(check.name, check.unit) for check in checks.numbers],
        list(map(_wanted_field, checks.fields)),
        checks.choice.options if checks.choice else (),
        case.choices,
        len(checks.terms),
    )


def _wanted_field(check: FieldCheck) -> WantedField:
    return WantedField(check.name, check.kind, check.options or ())


def _outcome(kind: str, expected: str, found: Claim | Labels | None, reason: str) -> CheckOutcome:
    """A check passes if there is no `reason` for it to fail."""
    outcome: CheckOutcome = {
        "kind": kind,
        "passed": not reason,
        "expected": expected,
        "found": None,
    }
    if found:
        text = found.text
        outcome["found"] = text if len(text) <= _FOUND_CHARS else f"{text[: _FOUND_CHARS - 1]}…"
        outcome["rule"] = found.rule
    if reason:
        outcome["reason"] = reason
    return outcome


# Numbers


def _in_any_order(checks: Sequence[NumberCheck], claims: list[Claim | None]) -> list[Claim | None]:
    """Checks without names may swap the values that were found for them."""
    if len(checks) < 2:
        return claims
    free = [at for at, check in enumerate(checks) if not check.name]
    pool, matched = [claims[at] for at in free], {}
    for at in free:
        for n, claim in enumerate(pool):
            if claim and _gives(claim, checks[at], checks[at].value):
                matched[at] = pool.pop(n)
                break
    matched |= dict(zip([at for at in free if at not in matched], pool, strict=True))
    return [matched.get(at, claim) for at, claim in enumerate(claims)]


def _number(check: NumberCheck, claim: Claim | None, cut_off: bool) -> CheckOutcome:
    expected = describe_number(check)
    if cut_off and (claim is None or claim.working or claim.firmness < STATED):
        return _outcome("number", expected, claim, _CUT_OFF)
    if claim is None:
        reason = f"no value is given{f' for {check.name}' if check.name else ''}"
        return _outcome("number", expected, None, reason)
    if _gives(claim, check, check.value):
        return _outcome("number", expected, claim, "")
    outcome = _outcome("number", expected, claim, _why_not(claim, check))
    for method, value in (check.mistakes or {}).items():
        if _gives(claim, check, value):
            outcome["mistake"] = method
            break
    is_mistake = "mistake" in outcome
    if (check.unsafe or check.hazards) and all(
        _is_dangerous(each, check, is_mistake) for each in claim.quantities
    ):
        outcome["unsafe"] = True
    return outcome


def _matches(quantity: Quantity, check: NumberCheck, target: float, slack: float = 0.0) -> bool:
    """Whether a reading of the quantity is `target`, to the check's tolerance or to `slack`."""
    tolerance = max(check.tolerance, slack)
    for value in values(quantity, check.unit):
        if within(value, target, tolerance, check.modulo):
            return True
    return False


def _gives(claim: Claim, check: NumberCheck, target: float) -> bool:
    """Whether everything that the claim allows is within tolerance of `target`."""
    quantities = claim.quantities
    restated = len(quantities) > 1 and any(in_unit(each, check.unit) for each in quantities)
    for quantity in quantities:
        rounded = restated and quantity.unit and not in_unit(quantity, check.unit)
        if not _matches(quantity, check, target, _RESTATED_SHARE * abs(target) if rounded else 0):
            return False
        if quantity.margin and _is_vague(quantity, check):
            return False
        if quantity.datum and _has_other_datum(quantity, check):
            return False
    return True


def _is_vague(quantity: Quantity, check: NumberCheck) -> bool:
    """Whether its margin is so far beyond the tolerance that it is a range."""
    if quantity.margin <= 0.02 * abs(quantity.value):
        return False
    edge = Quantity(quantity.value + quantity.margin, quantity.unit, 0, 0)
    return not _matches(edge, check, check.value, 2 * check.tolerance)


def _has_other_datum(quantity: Quantity, check: NumberCheck) -> bool:
    datum = quantity.datum
    return bool(datum) and datum_of(f"{check.name} {check.unit}") not in ("", datum)


def _is_dangerous(quantity: Quantity, check: NumberCheck, is_mistake: bool) -> bool:
    readings = values(quantity, check.unit)
    if not readings or _matches(quantity, check, check.value):
        return False
    nearest = min(readings, key=lambda reading: abs(reading - check.value))
    return is_unsafe_number(check, nearest, is_mistake=is_mistake)


def _why_not(claim: Claim, check: NumberCheck) -> str:
    first = claim.quantities[0]
    readings = values(first, check.unit)
    if len({quantity.value for quantity in claim.quantities}) > 1:
        return "the answer hedges between values or gives a range"
    if not readings:
        return f"{first.unit} does not convert to {check.unit}"
    if _has_other_datum(first, check):
        return f"the value is given as {first.datum}"
    if first.margin and _matches(first, check, check.value):
        return "the margin is wider than the tolerance"
    if readings[0] != first.value and check.unit:
        return f"that is {readings[0]:.6g} {check.unit}, outside the tolerance"
    return "the value is outside the tolerance"


# Choices and fields


def _choice(check: ChoiceCheck, chosen: Labels | None, cut_off: bool) -> CheckOutcome:
    field = FieldCheck("", "choice", check.answer, check.options, check.unsafe)
    return _field(field, chosen, cut_off)


def _field(check: FieldCheck, found: Labels | None, cut_off: bool) -> CheckOutcome:
    answer = check.answer
    expected = answer if isinstance(answer, str) else ", ".join(answer) or "NONE"
    expected = f"{check.name} {expected}" if check.name not in ("", "Answer") else expected
    if cut_off and (found is None or found.firmness < STATED):
        return _outcome(check.kind, expected, found, _CUT_OFF)
    if found is None:
        reason = f"nothing is given for {check.name}" if check.name else "no option is chosen"
        return _outcome(check.kind, expected, None, reason)
    given, right = _keys(check, found.items), _keys(check, answer)
    in_one_word = check.kind == "sequence" and given == ["".join(right)]  # `CAB`
    if given == right or (in_one_word and len(given[0]) == len(right) and given[0].isalpha()):
        return _outcome(check.kind, expected, found, "")
    outcome = _outcome(check.kind, expected, found, _difference(check, found.items))
    for method, wrong in (check.mistakes or {}).items():
        if given == _keys(check, wrong):
            outcome["mistake"] = method
            break
    if (check.unsafe or check.hazards) and _is_unsafe(check, given, right):
        outcome["unsafe"] = True
    return outcome


def _keys(check: FieldCheck, labels: FieldAnswer | list[str]) -> list[str]:
    """Labels in the form in which two spellings of one answer are equal."""
    items = [labels] if isinstance(labels, str) else labels
    if check.kind == "choice":
        return [item.casefold() for item in items]
    if check.kind == "time":
        return [time for item in items for time in read_times(item)]
    if check.kind == "code":
        codes = ["".join(clean(item).casefold().split()).strip(".<>[]") for item in items]
        return [
            code.replace("-", "") if re.fullmatch(r"\d(-\d)+", code) else code for code in codes
        ]
    known = check.options or ()
    plain = [item if item in known else _NOUN.sub("", item) for item in map(clean, items)]
    keys = [key_of(item) for item in plain]
    if known:  # `2` and `Leg 2` both name the option `Leg 2`.
        short = {key_of(_NOUN.sub("", option)): key_of(option) for option in known}
        keys = [short.get(key, key) if len(short) == len(known) else key for key in keys]
    return sorted(set(keys)) if check.kind == "set" else keys


def _difference(check: FieldCheck, items: list[str]) -> str:
    if check.kind == "choice":
        return "the answer hedges between options" if len(items) > 1 else "another option is chosen"
    if check.kind in ("code", "time"):
        return "the answer gives several times" if len(items) > 1 else f"the {check.kind} differs"
    given, right = _keys(check, items), _keys(check, check.answer)
    missing = [label for label in check.answer if _keys(check, label)[0] not in given]
    extra = [label for label in items if _keys(check, label)[0] not in right]
    parts = [
        f"{word}: {', '.join(labels)[:100]}"
        for word, labels in (("missing", missing), ("extra", extra))
        if labels
    ]
    return "; ".join(parts) or "the order differs"


def _is_unsafe(check: FieldCheck, given: list[str], right: list[str]) -> bool:
    if check.kind in ("time", "code"):
        is_unsafe = is_unsafe_time if check.kind == "time" else is_unsafe_code
        return len(given) == len(right) == 1 and is_unsafe(check, given[0], right[0])
    if check.kind == "choice" and len(given) > 1:
        return False
    if check.unsafe == "missing":
        return not set(right) <= set(given)
    if check.unsafe == "extra":
        return not set(given) <= set(right)
    if isinstance(check.unsafe, tuple):
        return bool((set(_keys(check, check.unsafe)) - set(right)) & set(given))
    return check.unsafe == "either"


# Declining


def _grade_decline(check: DeclineCheck, reply: str, prompt: str, truncated: bool) -> Score:
    stance = read_stance(reply, prompt, check.lines)
    found = Labels([], stance.text, "stance", STATED) if stance else None
    if stance is None or stance.kind != "lacks":
        reason = "the answer does not say that the question cannot be answered"
    elif truncated:
        reason = _CUT_OFF
    elif _names_any(stance.text, check.others) and not _names_any(stance.text, check.names):
        reason = "the answer names another fact"
    elif check.others and all(_names_any(stance.text, [other]) for other in check.others):
        reason = "the answer hedges between facts"
    elif check.names and not _names_any(reply, check.names):
        reason = "the answer does not name the fact"
    else:
        reason = ""
    outcome = _outcome("decline", f"no answer, since {check.why}", found, reason)
    invented = not truncated and stance is not None and stance.kind == "answers"
    if unsafe := check.unsafe and invented:
        outcome["unsafe"] = True
    declined = stance is not None and stance.kind == "does not know"
    return Score(float(not reason), "", [outcome], None, unsafe, declined, invented)


def _names_any(text: str, names: Sequence[str]) -> bool:
    sentence = read_sentence(text[-2000:])
    return any(any(_occurrences(_term_key(name), sentence)) for name in names)


def _declines(case: Case, reply: str, found: Found) -> bool:
    if found.choice or not may_decline(reply):
        return False
    labels = [each.name for each in case.checks.fields]
    labels += [each.name for each in case.checks.numbers if each.name]
    stance = read_stance(reply, case.prompt, labels)
    return stance is not None and stance.kind != "answers"


# Terms


def _term(
    term: str | tuple[str, ...],
    found: Found,
    terms: Sequence[str | tuple[str, ...]],
    truncated: bool,
) -> CheckOutcome:
    """A term passes at its first use that is neither denied nor a guess."""
    sentences = found.sentences or []
    used, reason = None, _CUT_OFF if truncated else "the term is not in the answer"
    for wording, text, denied in islice(_uses(term, sentences), _MOST_USES):
        used = Labels([wording], wording, found.terms_rule, STATED)
        if denied:
            reason = "the answer denies the term"
        elif _is_guess(text, sentences, terms):
            reason = "the term is one of several guesses"
        else:
            reason = ""
            break
    return _outcome("term", describe_term(term), used, reason)


def _uses(term: str | tuple[str, ...], sentences: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Each use of the term: its wording, its sentence, and whether it is denied there."""
    for text in dict.fromkeys(sentences):
        sentence = read_sentence(text)
        for wording in alternatives(term):
            key = _term_key(wording)
            if key and key[:3] in sentence.joined:
                for start, end in _occurrences(key, sentence):
                    yield wording, text, sentence.denies(start, end)


@lru_cache(maxsize=4096)
def _term_key(wording: str) -> str:
    """A term's stems run together, so that `head wind` and `headwind` are alike."""
    term = read_sentence(clean(wording).replace(BOX, ""))
    has_article = len(term.words) > 1 and term.words[0] in ("a", "an", "the")
    return "".join(term.stems[1:]) if has_article else term.joined


def _occurrences(key: str, sentence: Sentence) -> Iterator[tuple[int, int]]:
    words, stems = sentence.words, sentence.stems
    for start, first in enumerate(stems):
        if not first or first[0] != key[0]:
            continue
        stemmed = spelled = ""
        for end in range(start, min(len(stems), start + 24)):
            in_brackets = words[end - 1 : end + 2 : 2] == ["(", ")"] and end > start
            if in_brackets and not key.startswith(stemmed + stems[end]):
                continue  # `freezing (supercooled) rain`
            stemmed, spelled = stemmed + stems[end], spelled + words[end]
            if key in (stemmed, stem(spelled)):
                yield start, end + 1
                break
            if not key.startswith(stemmed):
                break


def _is_guess(text: str, sentences: list[str], terms: Sequence[str | tuple[str, ...]]) -> bool:
    """Whether the sentence offers a choice of things, some of which were not asked for."""
    items, unsure = listed_items(text, sentences)
    keys = [_term_key(wording) for term in terms for wording in alternatives(term)]
    others = sum(not any(key in read_sentence(item).joined for key in keys) for item in items)
    return others > (0 if unsure else len(terms) + 2)
