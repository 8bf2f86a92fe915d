"""What must hold of every family of `basics` and `operations`: no fixed way to answer passes."""

import re
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from statistics import mean

import pytest

from avbench_async.aviation import SUITES, catalogue
from avbench_async.case import CASE
from avbench_async.families import wording
from tests.aviation.solving import drawn, grade, passes


def families_of(*suites):
    return [family for name in suites for topic in catalogue(name).values() for family in topic]


FAMILIES = {family.name: family for family in families_of("basics", "operations")}
every_family = pytest.mark.parametrize("name", FAMILIES)


def variants(name):
    """Twelve, so that each of 2, 3, 4 or 6 turns comes up equally often. A size dial is slow."""
    return drawn(FAMILIES[name], 2 if FAMILIES[name].sizes else 12)


def share_passed(name, change):
    """The pass rate of a player who has the key, but changes each choice and field."""
    passed = []
    for problem, case in variants(name):
        choice = problem.choice and replace(problem.choice, answer=change("choice", problem.choice))
        fields = [replace(field, answer=change(field.kind, field)) for field in problem.fields]
        played = replace(problem, working="", choice=choice, fields=fields)
        passed.append(passes(case, wording.reference(played)))
    return mean(passed)


def has(name, kind):
    return any(
        (kind == "choice" and problem.choice) or any(field.kind == kind for field in problem.fields)
        for problem, _ in variants(name)
    )


def test_no_two_families_share_a_name():
    names = [
        family.name for family in families_of(*(name for name in SUITES if callable(SUITES[name])))
    ]
    assert len(names) == len(set(names))


def test_every_family_has_a_solver():
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parent.rglob("test_*.py"))
    assert set(FAMILIES) <= set(re.findall(r"@solves\((?:\w+\.)*(\w+)", tests))


@every_family
def test_the_reference_passes_and_is_safe(name):
    for _, case in variants(name):
        assert CASE.validate_python(asdict(case)) == case
        assert not re.search(r"\.\d{12}", case.prompt + case.reference)
        score = grade(case, case.reference)
        assert (score.score, score.unsafe) == (1, False), case.reference


@every_family
def test_echoing_the_prompt_fails(name):
    assert not any(passes(case, case.prompt) for _, case in variants(name)[:4])


@every_family
def test_reciting_the_answer_before_fails(name):
    cases = [case for _, case in variants(name)]
    assert mean(passes(case, before.reference) for before, case in pairwise(cases)) <= 0.2


@pytest.mark.parametrize("name", [name for name in FAMILIES if has(name, "set")])
def test_listing_everything_or_nothing_fails(name):
    sets = [f for problem, _ in variants(name) for f in problem.fields if f.kind == "set"]
    assert all(field.options for field in sets), "give each set the labels that it is chosen from"
    assert share_passed(name, lambda kind, f: f.options if kind == "set" else f.answer) <= 0.1
    assert share_passed(name, lambda kind, f: () if kind == "set" else f.answer) <= 0.5


@pytest.mark.parametrize("name", [name for name in FAMILIES if "errors" in FAMILIES[name].tags])
def test_always_objecting_fails_where_there_is_no_error(name):
    def objects(kind, field):
        return field.options[:1] if kind == "set" and not field.answer else field.answer

    if has(name, "set"):
        sets = [[f.answer for f in p.fields if f.kind == "set"] for p, _ in variants(name)]
        assert 0.15 <= mean(not any(answers) for answers in sets) <= 0.25
        assert share_passed(name, objects) <= 0.85


@pytest.mark.parametrize("name", [name for name in FAMILIES if has(name, "choice")])
@pytest.mark.parametrize("place", [0, -1])
def test_a_constant_choice_fails(name, place):
    assert share_passed(name, lambda k, f: f.options[place] if k == "choice" else f.answer) <= 0.67
