"""The promises of claims, in seeded simulations. tests/benchmarks/settling.py has larger ones."""

from dataclasses import replace

import numpy as np
import pytest

from avbench_async.analysis.race import Race
from avbench_async.analysis.scores import Layout
from avbench_async.analysis.sequence import ConfidenceSequences
from tests.analysis.worlds import Night, World

NIGHTS, SKILLS = 400, 20
DRAWS = {
    "pass or fail": lambda rng, means: 1.0 * (rng.random(means.shape) < means),
    "partial credit": lambda rng, means: rng.binomial(4, means) / 4,
}
EVERY_ROW = np.ones(NIGHTS, dtype=bool)


def missed(gaps, truths):
    return np.mean(
        [m.is_above(t) or m.is_below(t) for m, t in zip(gaps.means(), truths, strict=True)]
    )


@pytest.mark.parametrize("name", DRAWS)
def test_an_interval_holds_at_every_look(name):
    rng = np.random.default_rng(1)
    a, b = rng.random((2, NIGHTS, SKILLS))
    gaps = ConfidenceSequences(NIGHTS, SKILLS, 0.025, 0.03, None)
    for _ in range(60):
        leads = DRAWS[name](rng, a) - DRAWS[name](rng, b)
        gaps.add(leads, leads, np.arange(SKILLS), np.zeros(SKILLS, dtype=bool), EVERY_ROW)
    assert missed(gaps, (a - b).mean(axis=1)) <= 0.05
    assert max(mean.noise for mean in gaps.means()) < 0.065


@pytest.mark.parametrize("share", [5, 20, 100])
def test_fixed_cases_keep_their_weight_however_the_rounds_take_them(share):
    rng, fixed = np.random.default_rng(1), np.tile(np.repeat([1.0, -1.0], [75, 25]), (NIGHTS, 1))
    fixed = rng.permuted(fixed, axis=1)
    gaps = ConfidenceSequences(NIGHTS, 2, 0.025, 0.03, (100, 100))
    for start in range(0, 40 * share, share):
        drawn = rng.choice([1.0, -1.0], (NIGHTS, SKILLS), p=[0.4, 0.6])
        leads = np.hstack([drawn, fixed[:, start : start + share]])
        is_fixed = np.arange(leads.shape[1]) >= SKILLS
        gaps.add(leads, leads, is_fixed.astype(np.intp), is_fixed, EVERY_ROW)
    assert missed(gaps, [(0.5 - 0.2) / 2] * NIGHTS) <= 0.05
    assert np.mean([mean.worst for mean in gaps.means()]) == pytest.approx(0.15, abs=0.005)
    assert max(mean.noise for mean in gaps.means()) < 0.08  # 800 variants alone would give 0.11


FAULTY = {
    "errors in place of wrong answers": World([0.7, 0.7], hidden=0.5),
    "errors for all": World([0.7, 0.7, 0.7], errors=0.05),
    "skips": World([0.7, 0.7, 0.7], skipped=20),
    "unequal sources": World([0.6, 0.8], own=[0.9, 0.62], fixed=200),
}


@pytest.mark.parametrize("name", FAULTY)
@pytest.mark.parametrize("run", [Night.plain, Night.settle])
def test_a_false_winner_is_rare_whatever_goes_wrong(name, run):
    nights = [Night(replace(FAULTY[name], margin=0.1), seed) for seed in range(20)]
    assert sum(night.is_false(run(night)) for night in nights) <= 2


@pytest.mark.parametrize("seed", range(12))
def test_hiding_wrong_answers_never_helps(seed):
    world = World([0.76, 0.7, 0.5], margin=0.1, errors=0.01 * (seed % 2), skipped=seed % 3)
    honest, hiding = (Night(replace(world, hidden=share), seed) for share in (0, 0.3))
    hidden, race = hiding.settle(), Race(world.plan())
    for *_, asked in hiding.rounds:
        race.add_round(*honest.draw_round(slice(0)), asked)
    for told, untold in ((race.contest(), hidden), (honest.plain(), hiding.plain())):
        for rival in ("m1", "m2"):
            assert untold.leads["m0", rival].ci[0] <= told.leads["m0", rival].ci[0] + 1e-9


def race_of(models, margin=0.03):
    return Race(World([0] * models, margin=margin).plan())


def add(race, *rows):
    rows = np.array(rows, dtype=float)
    race.add_round(Layout([None] * rows.shape[1]), rows, rows, race.names)


def test_the_five_percent_is_divided_over_the_pairs():
    def wins_needed(models):
        race, rounds = race_of(models), 0
        while not race.contest().beats("m0", "m1"):
            add(race, [1], *[[0]] * (models - 1))
            rounds += 1
        return rounds

    assert wins_needed(2) < wins_needed(3) < wins_needed(8)


def test_skipping_hard_cases_gains_nothing():
    race = race_of(2, margin=0.1)
    add(race, [1, 0] * 200, [1, np.nan] * 200)
    assert race.contest().ending() == "level"


def test_a_decision_is_never_taken_back():
    race = race_of(2)
    add(race, [1] * 50, [0] * 50)
    add(race, [0] * 900, [1] * 900)
    assert race.contest().contenders() == ["m0"]


def test_a_margin_of_one_point_settles_at_the_largest_variance():
    race = race_of(2, margin=0.01)
    add(race, [1, 0, 1, 0] * 25_000, [0, 1, 1, 0] * 25_000)
    assert race.contest().ending() == "level"


@pytest.mark.parametrize(("hidden", "most"), [(1, 2_000), (0.3, 20_000)])
def test_a_pair_that_missing_results_block_is_given_up(hidden, most):
    night = Night(World([0.6, 0.7], hidden=hidden), 1)
    assert night.settle().ending() == "open" and night.answers < most
