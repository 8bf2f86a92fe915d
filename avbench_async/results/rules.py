"""The scorers that need no model, by name. Here `final` is given the built-in plan rules."""

from avbench_async.aviation.plans import PLAN_RULES
from avbench_async.scoring.checklist import grade_checklist
from avbench_async.scoring.compare import grade_final
from avbench_async.scoring.score import Score
from avbench_async.scoring.scorer import Answer, Rule


class _Final:
    method = None

    def score(self, answer: Answer) -> Score:
        return grade_final(answer.case, answer.text, answer.truncated, PLAN_RULES)


class _Checklist:
    method = None

    def score(self, answer: Answer) -> Score:
        return grade_checklist(answer.case, answer.text)


RULES: dict[str, Rule] = {"final": _Final(), "checklist": _Checklist()}
