"""Every wording of a family asks the same problem. The solvers check the plain one."""

import re
from collections import Counter
from itertools import islice

import pytest

from avbench_async.aviation import catalogue
from avbench_async.config import Families
from avbench_async.families import wording
from avbench_async.families.family import WORDINGS, family
from avbench_async.families.problem import Choice, Problem
from avbench_async.families.suite import draw_suite, make_case
from tests.aviation.solving import passes

WORDED = {
    each.name: each
    for suite in ("basics", "families", "operations")
    for topic in catalogue(suite).values()
    for each in topic
    if next(each.problems(seed=1, document_tokens=1000)).wording
}


def figures(problem):
    text = "\n".join([*(turn.content for turn in problem.messages), problem.prompt])
    numbers = re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)
    return {float(number.replace(",", "")) for number in numbers}


@pytest.mark.parametrize("name", WORDED)
def test_the_wordings_differ_but_have_the_same_figures_and_answer(name):
    each = WORDED[name]
    drawn = [each.problems(1, 1000, wording=one) for one in WORDINGS]
    for plain, *others in islice(zip(*drawn, strict=True), 1 if each.sizes else 4):
        assert len({problem.prompt for problem in (plain, *others)}) == len(WORDINGS)
        for other in others:
            assert figures(other) == figures(plain), other.prompt
            assert wording.checks(other) == wording.checks(plain)
            case = make_case(name, "", each, other)
            assert passes(case, case.reference)
            assert not passes(case, case.prompt)


@family("easy")
def entry(draw):
    choice = Choice("Entry", ("A", "B", "C"), draw.pick("ABC"))
    return Problem(draw.worded("plain", "formal", "hurried"), "", choice=choice)


def test_a_case_records_its_wording_and_any_three_first_variants_have_them_all():
    for seed in range(4):
        cases = draw_suite([entry], Families(variants=3, seed=seed)).cases
        assert {case.wording for case in cases} == set(WORDINGS)
        assert all(case.prompt.startswith(case.wording) for case in cases)


def test_the_wording_says_nothing_about_the_answer():
    met = Counter((p.wording, p.choice.answer) for p in islice(entry.problems(seed=1), 18))
    assert list(met.values()) == [2] * 9
