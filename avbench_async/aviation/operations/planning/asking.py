"""What the planning families share: the form of the answer, and the test of an easy plan."""

from collections.abc import Sequence
from typing import Any

from avbench_async.aviation.plans import PLAN_RULES
from avbench_async.case import PlanCheck
from avbench_async.families.draw import Draw
from avbench_async.families.problem import PlanAnswer, Problem
from avbench_async.scoring.kinds.plan import grade_plan


def plan_problem(
    draw: Draw,
    prompt: str,
    check: PlanCheck,
    *,
    form: str,
    best: Sequence[str],
    greedy: Sequence[str],
    convention: str | None = None,
) -> Problem:
    """`best` and `greedy` are answer lines. The draw is rejected if the greedy plan would pass."""
    draw.require(not _passes(check, greedy))
    instruction = f"Any best plan is accepted. End with {form}"
    working = f"The least possible is {check.cost}. This plan reaches it."
    plan = PlanAnswer(check, instruction, best)
    return Problem(prompt, working, plan=plan, convention=convention)


def _passes(check: PlanCheck, lines: Sequence[str]) -> bool:
    return grade_plan(check, "\n".join(lines), False, PLAN_RULES).score == 1


def listed(label: str, names: Sequence[str]) -> str:
    return f"{label}: {', '.join(names) or 'NONE'}"


def each_line(values: dict[str, Any]) -> list[str]:
    return [f"{label}: {value}" for label, value in values.items()]


def numbered(letter: str, count: int) -> list[str]:
    return [f"{letter}{number}" for number in range(1, count + 1)]
