"""The shares of the 5%, and simulated nights that look for a model that will do."""

from dataclasses import astuple

import pytest

from avbench_async.analysis.evidence import Shares
from tests.analysis.questions import Question, QuestionNight


@pytest.mark.parametrize("goal", ["best", "enough", "require"])
@pytest.mark.parametrize("baseline", [None, "m0"])
def test_all_claims_together_have_five_percent(goal, baseline):
    plan = Question([0.7] * 3, goal=goal, baseline=baseline, pass_rate=0.5).plan()
    assert sum(astuple(Shares.of(plan))) == pytest.approx(0.05)


def test_a_model_just_outside_the_margin_is_seldom_found_enough():
    world = Question([0.8, 0.59, 0.59], margin=0.2, prefer="memory")
    assert sum(QuestionNight(world, seed).choose().is_wrong for seed in range(40)) <= 2


def test_a_requirement_at_the_true_rate_is_given_up():
    world = Question([0.5], margin=0.2, goal="require", pass_rate=0.5)
    nights = [QuestionNight(world, seed).choose() for seed in range(20)]
    assert sum(bool(night.chosen) for night in nights) <= 1
    assert max(night.answers for night in nights) < 2000
