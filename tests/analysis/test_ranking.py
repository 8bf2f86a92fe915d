import random

import pytest

from avbench_async.analysis.ranking import rank
from avbench_async.analysis.scores import CaseScores, Layout

SKIP = ["skipped"]


def ranked(families=None, **models):
    """Each model is a list with a mark for each case."""
    scores = {}
    for name, marks in models.items():
        scores[name] = CaseScores(Layout(families or [None] * len(marks)))
        for place, mark in enumerate(marks):
            if mark != "skipped":
                scores[name].add(place, mark)
    ranking = rank(scores, 0.03)
    return ranking.standings, ranking.comparisons


def first(count, of=40):
    return [1] * count + [0] * (of - count)


def test_ties_show_as_ranges_of_ranks():
    standings, _ = ranked(weak=first(8), second=first(24), best=first(28))
    ranges = [(name, standing.rank_range) for name, standing in standings.items()]
    assert ranges == [("best", (1, 2)), ("second", (1, 2)), ("weak", (3, 3))]


def test_leaving_out_the_hard_cases_gains_nothing():
    standings, pairs = ranked(shirker=[1] * 24 + SKIP * 16, plain=first(24), strong=first(30))
    assert list(standings) == ["strong", "plain", "shirker"]
    assert (pairs[0].cases, pairs[0].difference, pairs[0].more_cases) == (24, 0, None)


def test_a_model_that_skips_never_passes_its_twin_that_does_not():
    standings, _ = ranked(
        blind=first(30) + SKIP * 40, twin=first(30, 80), best=first(22) + first(40)
    )
    assert list(standings) == ["best", "twin", "blind"]


def test_an_error_counts_as_a_failure_in_the_order():
    standings, _ = ranked(
        flaky=[1] * 22 + [0] * 2 + [None] * 16, plain=first(20)[:20] + first(4, 20)[::-1]
    )
    assert list(standings) == ["plain", "flaky"]


def test_a_missing_result_goes_against_the_test_over_families():
    (pair,) = ranked(a=[1] * 8 + [None] * 8, b=[0] * 8 + [1] * 8)[1]
    assert (pair.difference, pair.p_value, pair.separated) == (1, 1, False)


def test_one_lucky_answer_does_not_top_the_ranking():
    standings, _ = ranked(lucky=SKIP * 39 + [1], steady=first(30))
    assert list(standings) == ["steady", "lucky"]


def test_a_clear_lead_counts_even_on_a_minority_of_the_cases():
    standings, _ = ranked(weak=first(2), strong=[1] * 15 + SKIP * 25)
    assert list(standings) == ["strong", "weak"]


def test_a_model_with_no_score_has_no_rank_and_does_not_weaken_the_other_tests():
    standings, pairs = ranked(a=first(16), b=first(10), dead=SKIP * 40)
    assert list(standings) == ["a", "b"]
    assert pairs[0].separated
    assert pairs[0].p_adjusted == pairs[0].p_value == pytest.approx(1 / 32)
    assert (pairs[1].cases, pairs[1].difference, pairs[1].separated) == (0, None, False)


def test_a_gap_in_one_family_is_one_piece_of_evidence():
    models = {"a": first(40), "b": first(30)}
    (alone,) = ranked(**models)[1]
    (grouped,) = ranked([f"f{n // 10}" for n in range(40)], **models)[1]
    assert alone.separated
    assert (grouped.difference, grouped.clusters, grouped.p_value) == (0.25, 4, 1)
    assert grouped.more_cases > 40 and not grouped.on_suite.separated


def test_among_many_equal_models_any_false_separation_is_rare():
    draw, alarms = random.Random(1), 0
    for _ in range(60):
        models = {name: draw.choices((0, 1), k=60) for name in "abcdef"}
        alarms += any(pair.winner for pair in ranked(**models)[1])
    assert alarms <= 3
