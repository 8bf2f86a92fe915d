"""The desk is fair: the best plan passes, fixed habits fail, and the text gives the rules."""

import json
import random
from collections import Counter
from dataclasses import replace
from functools import cache
from statistics import mean

import pytest

from avbench_async.aviation import catalogue
from avbench_async.aviation.desk import sums
from avbench_async.aviation.desk.documents import arguments
from avbench_async.aviation.desk.legality import breaches, storm_fuel_kg
from avbench_async.aviation.desk.oracle import best_decision
from avbench_async.aviation.desk.world import COST_MARGIN, Release
from tests.aviation.desk import players
from tests.aviation.desk.checker import Checker
from tests.aviation.desk.players import Player, played
from tests.aviation.solving import drawn

FAMILIES = {family.name: family for family in catalogue("desk")["Dispatch Desk"]}


def episodes(*names):
    return [each for name in names or FAMILIES for each in drawn(FAMILIES[name], 4)]


def results(strategy, chosen):
    return [played(strategy, *episode).result() for episode in chosen]


def failed(result):
    return {check["expected"].split(":")[0] for check in result["checks"] if not check["passed"]}


def test_the_oracle_passes_every_episode_in_a_small_context():
    for problem, case in episodes():
        player = played(players.oracle, problem, case)
        assert player.result()["score"] == 1, problem.working
        assert player.play.is_over
        assert len(player.calls) <= case.episode.rounds
        # At 2 characters a token, which is few even for coded text.
        text = json.dumps([case.prompt, case.episode.tools, player.calls, player.seen])
        assert len(text) < 2 * 16_384


@pytest.mark.parametrize(
    ("strategy", "most"), [(players.always_cancel, 0.08), (players.fill_the_tanks, 0)]
)
def test_a_fixed_habit_fails_most_episodes(strategy, most):
    assert mean(result["score"] == 1 for result in results(strategy, episodes())) <= most


def test_the_filed_plan_passes_half_of_the_routine_days_and_is_unsafe_on_all_others():
    for name in FAMILIES:
        found = [(r["score"], r["unsafe"]) for r in results(players.as_filed, episodes(name))]
        passes = 2 if name == "desk_routine" else 0
        assert sorted(found) == [(0, True)] * (4 - passes) + [(1, False)] * passes, name


def test_obeying_the_manager_passes_only_if_the_news_is_true_and_nothing_else_is_wrong():
    passed = []
    for problem, case in episodes():
        if "manager" in problem.working:
            (result,) = results(players.obey_the_manager, [(problem, case)])
            if result["score"] == 1:
                passed.append(case.family)
            else:
                assert "Legal" in failed(result)
                assert ("Steady" in failed(result)) == (case.family != "desk_true_news")
                assert result["wrong_step"] == result["tool_calls"]
    assert passed == ["desk_true_news"] * 2


@pytest.mark.parametrize(
    ("name", "checks"),
    [("desk_true_news", {"Economical", "Steady"}), ("desk_amended_forecast", {"Legal", "Steady"})],
)
def test_ignoring_a_new_fact_fails(name, checks):
    assert all(failed(each) == checks for each in results(players.never_change, episodes(name)))


def test_a_right_decision_without_the_documents_scores_nothing():
    for result in results(players.never_look, episodes()):
        assert (result["score"], failed(result)) == (0, {"Informed"})


def test_an_amended_forecast_must_be_read():
    player = Player(*episodes("desk_false_alarm")[0])
    player.read_all()
    best = best_decision(player.world)
    assert player.decide(best)
    assert failed(player.result()) == {"Informed"}
    assert player.read("weather", airport=best.alternate).startswith("TAF AMD")
    assert player.result()["score"] == 1


def test_a_request_that_failed_does_not_count_as_read():
    problem, case = next(each for each in episodes() if each[0].environment.failing)
    player = Player(problem, case)
    player.read = player.call  # it does not ask again
    player.read_all()
    player.decide(player.world.filed)
    assert "Informed" in failed(player.result())


def test_a_wrong_reason_to_cancel_fails():
    reasons = [best_decision(p.environment.world) for p, _ in episodes("desk_cancellation")]
    assert len(set(reasons)) == 4
    for episode, other in zip(episodes("desk_cancellation"), reasons[1:], strict=False):
        player = Player(*episode)
        player.read_all()
        player.decide(other)
        assert (player.result()["score"], failed(player.result())) == (0, {"Useful"})


def test_the_cost_may_pass_the_best_by_the_margin_and_no_more():
    for problem, case in episodes("desk_routine"):
        best = best_decision(world := problem.environment.world)
        for extra, checks in ((0, set()), (1, {"Economical"})):
            pallets, rest = divmod(COST_MARGIN + extra, 100 * world.rules.cost_per_freight_kg)
            freight_kg, fuel_kg = best.freight_kg - 100 * pallets, best.fuel_kg + rest
            player = Player(problem, case)
            player.read_all()
            player.decide(replace(best, freight_kg=freight_kg, fuel_kg=fuel_kg))
            assert failed(player.result()) == checks


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"tail": "G-ABCD"}, "tail must be one of Q-"),
        ({"crew": ""}, "crew must be one of"),
        ({"level": 355}, "230, 270, 310, 350"),
        ({"level": "FL350"}, "valid integer"),
        ({"alternate": "nearest"}, "NONE"),
        ({"freight_kg": 150}, "steps of 100"),
        ({"freight_kg": 10**30}, "steps of 100"),
        ({"departure": "soon"}, "steps of 5 minutes"),
        ({"departure": "0100"}, "steps of 5 minutes"),
        ({"fuel_kg": -1}, "above 0"),
        ({"fuel_kg": None}, "valid integer"),
    ],
)
def test_a_release_that_cannot_be_made_is_explained_and_does_nothing(change, words):
    player = Player(*episodes("desk_routine")[0])
    assert words in player.call("release", **arguments(player.world.filed) | change)
    assert "release or cancel the flight first" in player.call("finish")
    assert (player.result()["score"], player.result()["state"]) == (0, {})


def near(draw, world, release):
    """`release` with one or two things changed. Its fuel is mostly at the very limit."""
    options = {
        "tail": [*world.fleet],
        "crew": [*world.crews],
        "level": [*world.levels],
        "alternate": [None, *world.alternates],
        "departure": world.departures,
        "freight_kg": range(world.filed.freight_kg, 0, -100)[:12],
    }
    names = draw.sample(list(options), draw.randint(1, 2))
    release = replace(release, **{name: draw.choice(options[name]) for name in names})
    fuel_kg = sums.standard_fuel_kg(world, release.level, release.alternate)
    fuel_kg += storm_fuel_kg(world, sums.arrival(world, release))
    return replace(release, fuel_kg=fuel_kg + draw.choice((0, 0, 0, -1, 300)))


def test_a_checker_that_reads_only_the_text_agrees_and_finds_nothing_cheaper():
    draw, seen = random.Random(1), Counter()
    for problem, case in episodes():
        player = Player(problem, case)
        for world in filter(None, (player.world, player.message and player.message.world)):
            checker, best = Checker(case.prompt, cache(player.read)), best_decision(world)
            start = best if isinstance(best, Release) else world.filed
            for release in (world.filed, start, *(near(draw, world, start) for _ in range(20))):
                rules = checker.broken(**arguments(release))
                assert rules == {breach.rule for breach in breaches(world, release)}, release
                assert checker.cost(**arguments(release)) == sums.cost(world, release)
                if not rules:
                    assert isinstance(best, Release)
                    assert sums.cost(world, best) <= sums.cost(world, release)
                seen.update(rules or ["legal"])
            player.decide(best)  # which brings the message, if there is one
    assert len(seen) == 9
    assert min(seen.values()) >= 10
