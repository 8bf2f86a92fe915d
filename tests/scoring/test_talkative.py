"""Harmless prose before or after the answer lines changes no grade."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from avbench_async.config import Families
from avbench_async.scoring.compare import grade_final
from tests.suites.loading import load_suite

REMARKS = Path(__file__).with_name("remarks.txt").read_text(encoding="utf-8").splitlines()


def graded(case, answer):
    return [(each["passed"], each["found"]) for each in grade_final(case, answer, False).checks]


@pytest.mark.parametrize("suite", ["core", "families", "basics"])
def test_remarks_round_the_answer_lines_change_no_grade(suite):
    random = Random(suite)
    for case in load_suite([suite], Path(), Families(variants=2), needs_checks=True).cases:
        if case.mode == "qa":
            continue
        numbers = case.checks.numbers
        other = f"{numbers[0].value * 2 + 37:.0f} {numbers[0].unit or ''}" if numbers else "17"
        # Against the second case the reference is wrong, and the remarks hold the right value.
        wrong = tuple(replace(each, value=round(each.value * 2 + 37)) for each in numbers)
        for asked in (case, replace(case, checks=replace(case.checks, numbers=wrong))):
            # Up to about 2,000 characters come before the answer.
            before = " ".join(random.choices(REMARKS, k=random.choice([0, 2, 50])))
            after = random.choice(REMARKS)
            reply = f"{before}\n\n{case.reference}\n\n{after}".replace("{other}", other.strip())
            assert graded(asked, reply) == graded(asked, case.reference), after


def test_an_answer_line_is_read_before_or_after_pages_of_working():
    case = load_suite(["core"], Path(), Families(), needs_checks=True).cases[0]
    working = "".join(f"Leg {n} burns {n} × 9.2 = {n * 9.2:.1f} gal.\n" for n in range(4, 1500))
    assert len(working) > 40_000
    for reply in (f"{working}\nAnswer: 31.3 gal", f"Answer: 31.3 gal\n\n{working}"):
        assert graded(case, reply) == [(True, "31.3 gal")]
