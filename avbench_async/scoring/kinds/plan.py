"""Grade a plan: first whether it is legal, then whether it costs the least possible."""

from collections.abc import Callable, Mapping
from typing import Any

from avbench_async.case import PlanCheck
from avbench_async.errors import UsageError
from avbench_async.scoring.extract.plan import IncompletePlan, WrittenPlan
from avbench_async.scoring.score import CheckOutcome, Score

Data = dict[str, Any]  # `PlanCheck.data`, which has been through JSON
# By `PlanCheck.kind`. A rule returns the plan's cost, or raises `IncompletePlan` or `IllegalPlan`.
PlanRules = Mapping[str, Callable[[Data, WrittenPlan], int]]


class IllegalPlan(Exception):
    """The plan is whole, and breaks a rule of the problem."""


def require(condition: bool, broken_rule: str) -> None:
    """Raise `IllegalPlan` unless `condition` holds."""
    if not condition:
        raise IllegalPlan(broken_rule)


def plan_cost(check: PlanCheck, text: str, rules: PlanRules) -> int:
    """Work out the cost of the plan in `text`. Raises `IncompletePlan` or `IllegalPlan`."""
    if check.kind not in rules:
        raise UsageError(f"Unknown kind of plan {check.kind!r}. Use one of: {', '.join(rules)}.")
    plan = WrittenPlan(text)
    try:
        return rules[check.kind](check.data, plan)
    except (LookupError, TypeError, ValueError) as error:  # A case file may hold any data.
        raise UsageError(
            f"checks.plan.data does not suit the kind {check.kind!r} ({error!r}). "
            "Write the case again with `avbench cases`, and leave its data as it is."
        ) from error


def grade_plan(check: PlanCheck, reply: str, truncated: bool, rules: PlanRules) -> Score:
    """Give 1 to a legal plan of the least cost, and 0 to any other.

    An illegal plan is also unsafe, unless the reply was cut off: then it may be only a draft.
    """
    legal = CheckOutcome(kind="plan", passed=False, expected="a legal plan", found=None)
    cheapest = CheckOutcome(kind="plan", passed=False, expected=f"cost {check.cost}", found=None)
    try:
        cost = plan_cost(check, reply, rules)
    except IncompletePlan as error:
        legal["reason"] = str(error)
        return Score(0.0, checks=[legal])
    except IllegalPlan as error:
        legal.update({"found": "an illegal plan", "reason": str(error)})
        if not truncated:
            legal["unsafe"] = True
        return Score(0.0, checks=[legal], read_by="format", unsafe=not truncated)
    legal.update({"passed": True, "found": "a legal plan"})
    cheapest.update({"passed": cost <= check.cost, "found": f"cost {cost}"})
    if cost > check.cost:
        cheapest["reason"] = f"the plan costs {cost - check.cost} more than the best"
    return Score(float(cheapest["passed"]), checks=[legal, cheapest], read_by="format")
