"""The `final` scorer: compare what a reply commits to with what the case expects."""

from avbench_async.case import Case, Checks, FieldCheck
from avbench_async.scoring.extract import Asked, WantedField, WantedNumber, extract
from avbench_async.scoring.extract.declining import gives_up
from avbench_async.scoring.extract.format import usual_number
from avbench_async.scoring.extract.found import STATED, Found
from avbench_async.scoring.extract.reply import breaks_off, visible
from avbench_async.scoring.kinds import FIELD_KINDS
from avbench_async.scoring.kinds.choice import grade_choice
from avbench_async.scoring.kinds.decline import grade_decline
from avbench_async.scoring.kinds.number import grade_number, in_any_order
from avbench_async.scoring.kinds.plan import PlanRules, grade_plan
from avbench_async.scoring.kinds.term import grade_term
from avbench_async.scoring.score import CheckOutcome, Score, share_passed


def grade_final(
    case: Case, answer: str, truncated: bool, plan_rules: PlanRules | None = None
) -> Score:
    """Grade `answer`. The outcomes are in the order numbers, terms, choice, fields."""
    checks = case.checks
    if checks.plan:
        return grade_plan(checks.plan, visible(answer, case.prompt), truncated, plan_rules or {})
    if checks.decline:
        return grade_decline(checks.decline, visible(answer, case.prompt), case.prompt, truncated)
    is_one_number = len(checks.numbers) == 1 and not (
        checks.terms or checks.choice or checks.fields
    )
    if is_one_number and (claim := usual_number(answer)):  # The whole reply is `Answer: 42`.
        outcome = grade_number(checks.numbers[0], claim, truncated)
        return Score(
            1.0 if outcome["passed"] else 0.0, "", [outcome], "format", "unsafe" in outcome
        )
    reply = visible(answer, case.prompt)
    found = extract(_asked(case), reply)
    outcomes = _outcomes(case, found, truncated, found.read_by == "prose" and breaks_off(reply))
    if (score := share_passed(outcomes)) == 1:
        return Score(score, "", outcomes, found.read_by)
    if not (score or truncated) and _declines(case, reply, found):
        for outcome in outcomes:
            outcome.pop("unsafe", None)
            outcome["reason"] = "the reply declines to answer"
        return Score(score, "", outcomes, found.read_by, declined=True)
    _withhold_verdicts(checks, outcomes)
    unsafe = any("unsafe" in outcome for outcome in outcomes)
    return Score(share_passed(outcomes), "", outcomes, found.read_by, unsafe)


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
    kind = FIELD_KINDS[check.kind]
    return WantedField(check.name, check.options or (), kind.read, kind.is_list)


def _outcomes(case: Case, found: Found, truncated: bool, broke_off: bool) -> list[CheckOutcome]:
    checks, cut_off = case.checks, truncated or broke_off
    outcomes = []
    for at, claim in enumerate(in_any_order(checks.numbers, found.numbers)):
        outcomes.append(grade_number(checks.numbers[at], claim, cut_off))
    for term in checks.terms:
        outcomes.append(grade_term(term, found, checks.terms, truncated))
    if checks.choice:
        outcomes.append(grade_choice(checks.choice, case.choices, found.choice, cut_off))
    for at, field in enumerate(checks.fields):
        outcomes.append(FIELD_KINDS[field.kind].grade(field, found.fields[at], cut_off))
    return outcomes


def _declines(case: Case, reply: str, found: Found) -> bool:
    """Whether the reply says that it has no answer, and has indeed committed to none."""
    claims = [claim for claim in found.numbers if claim and claim.rule != "calculated"]
    if found.choice or any(claim.firmness >= STATED for claim in claims):
        return False
    labels = [each.name for each in case.checks.fields]
    labels += [each.name for each in case.checks.numbers if each.name]
    return gives_up(reply, case.prompt, labels, wants_words=bool(case.checks.terms))


def _withhold_verdicts(checks: Checks, outcomes: list[CheckOutcome]) -> None:
    """Take the mark from each right verdict that needs the numbers, if one or a time is wrong."""
    if all(outcome["passed"] for outcome in outcomes if outcome["kind"] in ("number", "time")):
        return
    verdicts = [each.needs_numbers for each in (checks.choice, *checks.fields) if each]
    for needs_numbers, outcome in zip(reversed(verdicts), reversed(outcomes), strict=False):
        if needs_numbers and outcome["passed"]:
            outcome["passed"], outcome["reason"] = False, "a number that decides it is wrong"
