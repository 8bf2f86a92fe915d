"""Reading forms.txt, whose first lines give its format."""

import json
import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from avbench_async.case import CASE, Case
from avbench_async.scoring.compare import grade_final


@dataclass(frozen=True)
class Form:
    line: str
    case: Case
    answer: str
    passes: bool
    found: str | None


def read_forms():
    forms, cases = [], []
    for line in Path(__file__).with_name("forms.txt").read_text(encoding="utf-8").splitlines():
        mark, text = line[:1], line[2:].replace("⏎", "\n")
        if mark == "=":
            prompt, checks = text.split(" | ")
            rows = (
                {"id": "q", "prompt": one, "checks": json.loads(key)}
                for one, key in product(_expanded(prompt), _expanded(checks))
            )
            cases = list(map(CASE.validate_python, rows))
        elif mark in ("+", "-"):
            answer, _, found = text.partition(" ⇒ ")
            for case, one in product(cases, _expanded(answer)):
                forms.append(Form(line, case, one, mark == "+", found or None))
    return forms


def _expanded(answer):
    parts = re.split("[«»]", answer)
    choices = [part.split("|") if at % 2 else [part] for at, part in enumerate(parts)]
    return map("".join, product(*choices))


def found_in(outcomes):
    return " ¦ ".join(outcome["found"] or "∅" for outcome in outcomes)


def misread(form):
    """What is wrong with the grade of `form`, or None."""
    outcomes = grade_final(form.case, form.answer, False).checks
    is_right = (
        all(outcome["passed"] for outcome in outcomes) == form.passes
        and (form.found is None or found_in(outcomes) in _expanded(form.found))
        and all(("reason" in outcome) != outcome["passed"] for outcome in outcomes)
    )
    return None if is_right else f"{form.answer!r} was read as {found_in(outcomes)}"
