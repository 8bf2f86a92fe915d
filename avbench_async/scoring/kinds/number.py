"""A number with its unit: right within a tolerance, and dangerous beyond a slip."""

from collections.abc import Sequence

from avbench_async.case import NumberCheck
from avbench_async.quantities.lexer import Quantity
from avbench_async.quantities.measure import datum_of, in_unit, values, within
from avbench_async.scoring.extract.found import STATED, Claim
from avbench_async.scoring.kinds.outcome import CUT_OFF, is_on_side, outcome_of
from avbench_async.scoring.score import CheckOutcome

# `2,250 lb, or about 1,020 kg` is one answer, though the second figure is rounded.
_RESTATED_SHARE = 0.03
_SLIP_SHARE = 0.01


def describe_number(check: NumberCheck) -> str:
    """Write a check for a report, such as `headwind 17.3 ± 0.5 kt`."""
    text = f"{check.value:.12g}"
    if check.tolerance:
        text = f"{text} ± {check.tolerance:.6g}"
    if check.unit:
        text = f"{text} {check.unit}"
    return f"{check.name} {text}" if check.name else text


def in_any_order(checks: Sequence[NumberCheck], claims: list[Claim | None]) -> list[Claim | None]:
    """Give each check its claim. Checks that have no names may swap theirs."""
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


def grade_number(check: NumberCheck, claim: Claim | None, cut_off: bool) -> CheckOutcome:
    """Compare the value that a reply commits to with the key."""
    expected = describe_number(check)
    if cut_off and (claim is None or claim.working or claim.firmness < STATED):
        return outcome_of("number", expected, claim, CUT_OFF)
    if claim is None:
        reason = f"no value is given{f' for {check.name}' if check.name else ''}"
        return outcome_of("number", expected, None, reason)
    if _gives(claim, check, check.value):
        return outcome_of("number", expected, claim, "")
    outcome = outcome_of("number", expected, claim, _why_not(claim, check))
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
    first = quantities[0]
    is_bare = not (first.also or first.margin or first.datum) and first.unit == (check.unit or "")
    if is_bare and len(quantities) == 1:  # the usual answer, at half the cost
        return within(first.value, target, check.tolerance, check.modulo)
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
    """A slip is only wrong. A value that one of the named mistakes gives is never a slip."""
    slip = check.slip
    if slip is None:
        slip = max(_SLIP_SHARE * abs(check.value), 2 * check.tolerance)
    readings = values(quantity, check.unit)
    if not readings or _matches(quantity, check, check.value, 0 if is_mistake else slip):
        return False
    given = min(readings, key=lambda reading: abs(reading - check.value))
    is_in_hazard = any(low <= given <= high for low, high in check.hazards or ())
    return is_in_hazard or is_on_side(check.unsafe, given, check.value, check.modulo)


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
