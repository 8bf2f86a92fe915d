"""AvBench's rule: any number in the answer within tolerance, and substrings in any case."""

import re

from avbench_async.case import Case
from avbench_async.quantities.measure import within
from avbench_async.scoring.kinds.number import describe_number
from avbench_async.scoring.kinds.term import alternatives, describe_term
from avbench_async.scoring.score import CheckOutcome, Score, share_passed

# `-?[0-9]+`, written to open with a character set, which `re` scans for several times faster.
_NUMBER = re.compile(r"[-0-9](?:(?<!-)|[0-9])[0-9]*+(?:,[0-9]{3}(?![0-9]))*+(?:\.[0-9]+)?")


def suits_checklist(case: Case) -> bool:
    """Whether the rule means anything for `case`. Any text holds the letter of a choice."""
    checks = case.checks
    return bool(checks.numbers or checks.terms or checks.choice) and not case.choices


def grade_checklist(case: Case, answer: str) -> Score:
    """Names, units, `modulo` and truncation play no part. A choice is one more substring."""
    checks = case.checks
    outcomes: list[CheckOutcome] = []
    # From the end, where a right value usually is.
    numbers = _NUMBER.findall(answer)[::-1] if checks.numbers else []
    for check in checks.numbers:
        found = None
        for number in numbers:
            if within(float(number.replace(",", "")), check.value, check.tolerance):
                found = number[:40]
                break
        expected = describe_number(check)
        outcomes.append(
            {"kind": "number", "passed": bool(found), "expected": expected, "found": found}
        )
    folded = answer.lower() if checks.terms or checks.choice else ""
    for term in checks.terms:
        found = next((text for text in alternatives(term) if text.lower() in folded), None)
        expected = describe_term(term)
        outcomes.append(
            {"kind": "term", "passed": found is not None, "expected": expected, "found": found}
        )
    if checks.choice:
        expected = checks.choice.answer
        found = expected if expected.lower() in folded else None
        outcomes.append(
            {"kind": "choice", "passed": found is not None, "expected": expected, "found": found}
        )
    return Score(share_passed(outcomes) if outcomes else 0.0, "", outcomes)
