"""Whether a wrong answer is dangerous: it gives more permission or more margin than the key."""

import re

from avbench_async.case import FieldCheck, NumberCheck, Side
from avbench_async.quantities.measure import within

_SLIP_SHARE = 0.01
_DAY_MIN = 24 * 60
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def is_unsafe_number(check: NumberCheck, given: float, *, is_mistake: bool) -> bool:
    """Whether the wrong value `given`, in the check's unit, is dangerous.

    A slip is only wrong. A value that one of the check's named mistakes gives is never a slip.
    """
    slip = check.slip
    if slip is None:
        slip = max(_SLIP_SHARE * abs(check.value), 2 * check.tolerance)
    if within(given, check.value, max(check.tolerance, 0 if is_mistake else slip), check.modulo):
        return False
    if any(low <= given <= high for low, high in check.hazards or ()):
        return True
    return _is_on(check.unsafe, _gap(given, check.value, check.modulo))


def is_unsafe_time(check: FieldCheck, given: str, right: str) -> bool:
    """Whether the wrong time `given` is dangerous. Times are `HH:MM`, and wrap at midnight."""
    at = _minutes(given)
    for start, end in check.hazards or ():
        if (at - _minutes(start)) % _DAY_MIN <= (_minutes(end) - _minutes(start)) % _DAY_MIN:
            return True
    return _is_on(check.unsafe, _gap(at, _minutes(right), _DAY_MIN))


def is_unsafe_code(check: FieldCheck, given: str, right: str) -> bool:
    """Whether a wrong code is dangerous. Only one with the key's form can be above or below it."""
    if isinstance(check.unsafe, tuple) or check.unsafe == "either":
        return check.unsafe == "either" or given in map(str.casefold, check.unsafe)
    if _DATE.fullmatch(given) and _DATE.fullmatch(right):
        return _is_on(check.unsafe, 1 if given > right else -1)
    if re.sub(r"\d", "0", given) != re.sub(r"\d", "0", right):
        return False
    pairs = zip(re.findall(r"\d+", given), re.findall(r"\d+", right), strict=True)
    return any(_is_on(check.unsafe, int(ours) - int(theirs)) for ours, theirs in pairs)


def _is_on(side: Side | object, gap: float) -> bool:
    return gap != 0 and side in ("either", "above" if gap > 0 else "below")


def _gap(given: float, right: float, modulo: float | None) -> float:
    """How far `given` is above `right`. On a circle, the short way round."""
    return (given - right + modulo / 2) % modulo - modulo / 2 if modulo else given - right


def _minutes(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:])
