import random
from collections import Counter

import pytest
from scipy.stats import beta, binomtest

from avbench_async.analysis.claims import Mean, Sample, p_value_above, share_alpha
from avbench_async.analysis.contest import Contest
from tests.analysis.simulation import SHAPES, draw_cluster


def sample(wins, losses, ties=0, missing=0):
    """Leads of 1, -1 and 0, and some that could be anything."""
    known = Counter({(1, 1): wins, (-1, 1): losses, (0, 1): ties})
    worst, best = (known + Counter({(end, 1): missing}) for end in (-1, 1))
    return Sample(worst.total(), worst, best)


@pytest.mark.parametrize(("wins", "losses"), [(3, 0), (6, 0), (9, 2), (60, 41), (20_500, 20_000)])
def test_wins_and_losses_get_the_exact_binomial_test(wins, losses):
    exact = binomtest(wins, wins + losses, alternative="greater").pvalue
    assert p_value_above(sample(wins, losses, ties=50).worst, 0) == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(("passed", "count"), [(5, 5), (28, 40), (700, 700), (99_000, 100_000)])
def test_passes_and_fails_get_clopper_and_pearsons_limit(passed, count):
    low = (sample(passed, count - passed).mean(0.025).ci[0] + 1) / 2
    assert low == pytest.approx(beta.ppf(0.025, passed, count - passed + 1), abs=0.003)


def test_a_claim_must_hold_with_every_missing_result_against_it():
    assert sample(30, 5, missing=5).mean(0.025).is_above(0)
    doubtful = sample(30, 5, missing=20).mean(0.025)
    assert not (doubtful.is_above(0) or doubtful.is_below(0))
    assert (doubtful.ci[0], doubtful.ci[1]) == (
        sample(30, 25).mean(0.025).ci[0],
        sample(50, 5).mean(0.025).ci[1],
    )


def test_the_five_percent_is_divided_over_the_claims_and_passed_on_by_those_shown():
    def is_shown(*others):
        return share_alpha(dict(enumerate([sample(6, 0, 30), *others])))[0].is_above(0)

    assert is_shown() and is_shown(sample(0, 0)) and is_shown(sample(0, 30))
    assert not is_shown(sample(4, 4))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("ours", "theirs"), [(0.5, 0.5), (0.97, 0.9)])
def test_a_false_claim_about_clusters_is_rare(shape, ours, theirs):
    draw, (sizes, checks) = random.Random(1), SHAPES[shape]

    def total(truth, size):
        return draw_cluster(draw, draw.betavariate(truth, 1 - truth), size, checks)

    nights = (Counter((total(ours, n) - total(theirs, n), n) for n in sizes) for _ in range(200))
    assert sum(p_value_above(night, ours - theirs) < 0.025 for night in nights) <= 7


def test_a_loss_to_a_model_that_takes_other_cases_rules_nobody_out():
    def contest(left_out):
        ahead = Mean(900, 0.1, 0.1, (0.05, 0.15), left_out)
        leads = {("a", "b"): ahead, ("b", "c"): ahead, ("a", "c"): Mean(900, ci=(-0.1, 0.1))}
        return Contest("abc", leads, 0.03)

    assert (contest(0).contenders(), contest(0).open_pairs("best")) == (["a"], [])
    assert (contest(99).ending(), contest(99).open_pairs("best")) == ("open", [("a", "c")])


@pytest.mark.parametrize(
    ("ci", "is_level"), [((-0.02, 0.02), True), ((-0.02, 0.04), False), ((-0.04, 0.02), False)]
)
def test_models_are_level_only_if_both_ends_are_within_the_margin(ci, is_level):
    assert (Contest("ab", {("a", "b"): Mean(900, ci=ci)}, 0.03).ending() == "level") is is_level
