"""What must hold of every family, in every topic."""

import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, replace
from functools import cache
from io import BytesIO
from itertools import islice, permutations
from pathlib import Path
from statistics import mean

import pytest
from PIL import Image

from avbench_async.aviation import catalogue
from avbench_async.case import CASE, image_name
from avbench_async.config import Families, Filters
from avbench_async.families import suite, wording
from avbench_async.families.suite import draw_suite, make_case, with_charts
from avbench_async.results.rules import RULES
from avbench_async.scoring.scorer import Answer
from tests.suites.loading import load_suite

FAMILIES = {family.name: family for families in catalogue().values() for family in families}
TOP = Path(__file__).parents[3]
every_family = pytest.mark.parametrize("name", FAMILIES)


@cache
def problems(name, seed=1, variants=12):
    return list(islice(FAMILIES[name].problems(seed), variants))


def cases(name, seed=1, variants=12):
    return [make_case(name, "", FAMILIES[name], p) for p in problems(name, seed, variants)]


def score(case, answer):
    return RULES["final"].score(Answer(case, answer)).score


def load(**filters):
    once = Families(variants=1, seed=1)
    kept = load_suite(["families"], Path(), once, needs_checks=True, filters=Filters(**filters))
    return with_charts(kept)


@pytest.fixture(scope="module")
def drawn():
    return load()


def test_there_are_many_families_in_every_topic_and_tier(drawn):
    topics = Counter(case.category for case in drawn.cases)
    tiers = Counter(case.difficulty for case in drawn.cases)
    assert len(topics) == 10
    assert min(topics.values()) >= 6
    assert set(tiers) == {"easy", "medium", "hard"}
    assert min(tiers.values()) >= len(drawn.cases) / 4
    assert sum(case.mode == "image" for case in drawn.cases) >= 6


def test_cases_are_valid_and_have_their_own_ids(drawn):
    assert len({case.id for case in drawn.cases}) == len(drawn.cases)
    for case in drawn.cases:
        assert CASE.validate_python(asdict(case)) == case
        assert case.rubric


def test_each_chart_is_a_png_named_by_its_content_with_no_date_or_version(drawn):
    assert {case.image for case in drawn.cases if case.mode == "image"} == set(drawn.images)
    for name, png in drawn.images.items():
        assert name == image_name(png, "png")
        assert set(Image.open(BytesIO(png), formats=["PNG"]).info) <= {"dpi"}


def test_another_process_with_its_own_matplotlibrc_draws_the_same_suite(drawn, tmp_path):
    settings = "lines.linewidth: 9\nfont.family: serif\nsavefig.dpi: 30\nsavefig.bbox: tight\n"
    (tmp_path / "matplotlibrc").write_text(settings, encoding="utf-8")
    code = "from tests.aviation.families.test_suite import load; print(ascii(load().cases))"
    environment = {**os.environ, "MATPLOTLIBRC": str(tmp_path), "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=environment, text=True, cwd=TOP
    )
    assert printed.strip() == ascii(drawn.cases)


def test_a_filter_draws_only_the_charts_that_it_keeps(drawn, monkeypatch):
    painted, render = [], suite.render
    monkeypatch.setattr(suite, "render", lambda paint: painted.append(paint) or render(paint))
    kept = load(modes=["image"], limit=2)
    assert kept.cases == [case for case in drawn.cases if case.image][:2]
    assert len(painted) == len(kept.images) == 2


def test_more_variants_and_more_families_leave_a_draw_unchanged():
    families = list(FAMILIES.values())
    everything = draw_suite(families, Families(variants=3, seed=5)).cases
    some = draw_suite(families[1::2], Families(variants=2, seed=5)).cases
    assert some
    assert all(case in everything for case in some)


def test_another_seed_repeats_next_to_nothing():
    first, second = (
        {repr((case.prompt, case.checks)) for name in FAMILIES for case in cases(name, seed, 4)}
        for seed in (1, 2)
    )
    assert len(first & second) <= 0.01 * len(first)


@every_family
def test_a_family_draws_many_clean_problems_from_any_seed(name):
    for problem in problems(name, seed=-(10**20), variants=100):
        assert any(value.mistakes for value in problem.values)
        # A float printed in full, such as 0.30000000000000004.
        assert not re.search(r"\.\d{12}", problem.prompt + problem.working)


@every_family
def test_the_reference_passes(name):
    for case in cases(name):
        assert score(case, case.reference) == 1, case.reference


@every_family
def test_each_named_mistake_fails(name):
    for problem, case in zip(problems(name)[:4], cases(name), strict=False):
        for n, value in enumerate(problem.values):
            for wrong in value.mistakes.values():
                values = [
                    *problem.values[:n],
                    replace(value, value=wrong),
                    *problem.values[n + 1 :],
                ]
                answer = wording.reference(replace(problem, working="", values=values))
                assert not RULES["final"].score(Answer(case, answer)).checks[n]["passed"], answer


def test_echoing_the_prompt_or_listing_numbers_never_passes():
    shotgun = f"It may be {', '.join(map(str, range(0, 600, 3)))}. GO or NO-GO. INSUFFICIENT DATA."
    for name in FAMILIES:
        for case in cases(name)[:3]:
            assert score(case, case.prompt) == 0, case.prompt
        assert score(case, shotgun) == 0, case.prompt


def test_reciting_another_variants_answer_rarely_passes():
    passed = [
        score(case, other.reference.rpartition("\n\n")[2]) == 1
        for name in FAMILIES
        # Every second variant has the same decision, which gives the reciter its best chance.
        for case, other in permutations(cases(name)[::2], 2)
    ]
    assert mean(passed) <= 0.04


@pytest.mark.parametrize("reply", ["Decision: GO", "Decision: NO-GO"])
def test_a_decision_earns_nothing_without_its_number(reply):
    decisions = [c for name in FAMILIES for c in cases(name)[:2] if "NO-GO" in c.prompt]
    assert {score(case, reply) for case in decisions} == {0}
