"""Compare what an answer commits to with a case's checks."""

from avbench_async.case import Case
from avbench_async.grading.checklist import grade_checklist
from avbench_async.grading.grade import CheckOutcome


def grade_final(case: Case, answer: str, truncated: bool) -> list[CheckOutcome]:
    """Grade the closing lines, one for each check."""
    count = len(case.checks.numbers) + len(case.checks.terms) + bool(case.checks.choice)
    lines = answer.rpartition("</think>")[2].strip().splitlines()
    return grade_checklist(case, "\n".join(lines[-count:]), truncated)
