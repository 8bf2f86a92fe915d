"""What every kind of check shares: the record of its outcome, and the meaning of a side."""

from avbench_async.scoring.extract.found import Claim, Labels
from avbench_async.scoring.score import CheckOutcome

CUT_OFF = "the answer was cut off before it committed"
_FOUND_CHARS = 60


def outcome_of(kind: str, expected: str, found: Claim | Labels | None, reason: str) -> CheckOutcome:
    """Record a check. It passes if there is no `reason` for it to fail."""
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


def is_on_side(side: object, given: float, right: float, modulo: float | None = None) -> bool:
    """Whether `given` lies on that `Side` of `right`. On a circle, the short way round counts."""
    gap = (given - right + modulo / 2) % modulo - modulo / 2 if modulo else given - right
    return gap != 0 and side in ("either", "above" if gap > 0 else "below")
