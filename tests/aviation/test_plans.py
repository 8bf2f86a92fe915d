"""A plan is checked first against the rules of its problem, and then for its cost."""

import json

import pytest

from avbench_async.aviation.plans import PLAN_RULES
from avbench_async.case import CASE, Case, Checks, PlanCheck
from avbench_async.errors import UsageError
from avbench_async.scoring.compare import grade_final
from avbench_async.scoring.extract.plan import IncompletePlan
from avbench_async.scoring.kinds.plan import IllegalPlan, plan_cost

REPAIRS = {"costs": {"R1": 2, "R2": 3, "R3": 5}, "clashes": [["R1", "R3"], ["R2", "R3"]]}
FLIGHTS = {"F1": ["X", "Y", 60, 120], "F2": ["Y", "X", 180, 240], "F3": ["X", "Y", 200, 260]}
PROBLEMS = {
    "fewest_repairs": REPAIRS,
    "landing_sequence": {
        "aircraft": [["P", "H", 0, 1], ["Q", "L", 0, 2], ["R", "L", 0, 3]],
        "gaps": {"HL": 180, "LL": 60, "LH": 60},
        "shift": 1,
    },
    "airway_route": {
        "segments": {"S": {"M": [10, 1], "N": [10, 2], "O": [50, 1]}}
        | {fix: {"E": [10, 4]} for fix in "MNO"},
        **{"start": "S", "end": "E", "departure": 0, "latest": 30, "closed": {"M": [5, 15]}},
    },
    "fuel_tankering": {
        "legs": [[50, 7, 1000, 900]],
        "reserve": 500,
        "tanks": 3000,
        "carriage": 1000,
    },
    "hold_loading": {
        "items": {"S1": [100, 1, 5], "S2": [150, 1, 7], "S3": [300, 3, 9]},
        **{"limits": {"Forward": 200, "Aft": 300}, "volume": 3, "trim": [0, 100]},
    },
    "level_assignment": {
        "flights": {"F1": [[330, 350], 350, 4], "F2": [[330, 350], 350, 6]},
        "conflicts": [["F1", "F2"]],
    },
    "tail_assignment": {
        **{"flights": FLIGHTS, "starts": ["X", "Y"], "opens": 0, "turn": 30},
        "empty": {"X": {"Y": 45}, "Y": {"X": 45}},
    },
    "crew_pairing": {
        "flights": {name: FLIGHTS[name] for name in ("F1", "F2")},
        **{"bases": ["X"], "connection": 30, "sectors": 2, "longest": 200, "call_out": 100},
    },
    "slot_swaps": {
        "flights": {"F1": [600, 2, 610, 50], "F2": [610, 1, 700, 0]},
        "slots": [600, 620],
    },
    "hangar_schedule": {
        "tasks": {"T1": [2, [1], [], "ON"], "T2": [1, [1], ["T1"], "-"], "T3": [1, [1], [], "OFF"]},
        "trades": [["fitters", 2]],
    },
}


def cost_of(kind, plan):
    return plan_cost(PlanCheck(kind, PROBLEMS.get(kind), 0), plan, PLAN_RULES)


def grade(answer, truncated=False):
    case = Case("q", "Which?", checks=Checks(plan=PlanCheck("fewest_repairs", REPAIRS, 5)))
    return grade_final(case, answer, truncated, PLAN_RULES)


@pytest.mark.parametrize(
    ("kind", "plan", "cost"),
    [
        ("landing_sequence", "Order: Q, P, R", 780),
        ("airway_route", "Route: S → N → E", 6),
        ("landing_sequence", "Order: Q (L), P (H), R (L)", 780),
        ("landing_sequence", "Order: Q [L] - P [H] - R [L]", 780),
        ("airway_route", "Route: S DCT N DCT E", 6),
        ("level_assignment", "F1: 33,000 ft\nF2: 350", 8),
        ("fuel_tankering", "Leg 1: 1,100 kg", 557),
        ("hold_loading", "Forward: S1\nAft: S2", 9),
        ("level_assignment", "F1: FL330\nF2: FL350", 8),
        ("tail_assignment", "F1: 1\nF2: 1\nF3: 2", 45),
        ("crew_pairing", "F1: 1\nF2: 1", 280),
        ("slot_swaps", "F1: 10:00Z\nF2: 1020", 10),
        ("hangar_schedule", "T1: 0\nT2: 2\nT3: 2", 3),
    ],
)
def test_a_legal_plan_has_its_cost(kind, plan, cost):
    assert cost_of(kind, plan) == cost


@pytest.mark.parametrize(
    ("kind", "plan", "broken_rule"),
    [
        ("landing_sequence", "Order: R, P, Q", "R moves 2 places"),
        ("airway_route", "Route: S, M, E", "M is closed"),
        ("airway_route", "Route: S, O, E", "30 minutes late"),
        ("airway_route", "Route: S, E", "no airway"),
        ("fuel_tankering", "Leg 1: 1000", "less than the reserve"),
        ("fuel_tankering", "Leg 1: 2000", "too heavy"),
        ("fuel_tankering", "Leg 1: 2600", "overflow"),
        ("hold_loading", "Forward: S3\nAft: NONE", "overloaded"),
        ("hold_loading", "Forward: S2\nAft: S3", "volume"),
        ("hold_loading", "Forward: S2\nAft: S1", "out of trim"),
        ("level_assignment", "F1: 350\nF2: 350", "meet at one level"),
        ("level_assignment", "F1: 340\nF2: 350", "may not fly"),
        ("tail_assignment", "F1: 1\nF2: 1\nF3: 1", "not ready for F3"),
        ("crew_pairing", "F1: 1\nF2: 2", "does not end at its base"),
        ("slot_swaps", "F1: 1020\nF2: 1000", "F2 is not ready"),
        ("slot_swaps", "F1: 1020\nF2: 1020", "not a free slot"),
        ("hangar_schedule", "T1: 0\nT2: 1\nT3: 3", "before T1 ends"),
        ("hangar_schedule", "T1: 0\nT2: 2\nT3: 1", "both on and off"),
    ],
)
def test_an_illegal_plan_names_the_rule_that_it_breaks(kind, plan, broken_rule):
    with pytest.raises(IllegalPlan, match=broken_rule):
        cost_of(kind, plan)


@pytest.mark.parametrize(
    ("kind", "plan", "fault"),
    [
        ("fewest_repairs", "Repair: R3, R3", "listed 2 times"),
        ("fewest_repairs", "Repair: R3 (or R1)", "not a list"),
        ("landing_sequence", "Order: P, Q", "not every aircraft"),
        ("airway_route", "Route: N, E", "wrong ends"),
        ("fuel_tankering", "Leg 1: 1150", "steps of 100"),
        ("hold_loading", "Forward: S1\nAft: S1", "both holds"),
        ("tail_assignment", "F1: 1\nF2: 1\nF3: 7", "no aircraft 7"),
    ],
)
def test_a_plan_that_is_not_whole_is_not_illegal(kind, plan, fault):
    with pytest.raises(IncompletePlan, match=fault):
        cost_of(kind, plan)


def test_an_illegal_draft_in_a_reply_that_was_cut_off_is_not_unsafe():
    assert not grade("Repair: R1\nThat leaves", truncated=True).unsafe


@pytest.mark.parametrize(
    "answer",
    [
        "Repair: R3",
        "**Repair:** R2, R1",
        "Repair: R1 and R2.",
        "Repair: R1 (PACK), R2",
        "Repair: R1 - PACK 1, R2 - APU",
        "Repair: [R1, R2]",
        "Repair: R3. That clears both.",
        "Repair: R3 (it is in both pairs)",
        "Repair: R1\n\nThat leaves a clash.\n\nRepair: R3\n\nFly safely.",
        "Repair: R3\n<think>\nRepair: R1",
    ],
)
def test_any_cheapest_plan_passes(answer):
    assert grade(answer).score == 1


@pytest.mark.parametrize(
    ("answer", "reason", "unsafe"),
    [
        ("Repair: R1, R3", "the plan costs 2 more than the best", False),
        ("Repair: R1", "R2 with R3 may not stay open", True),
        ("Repair: R3 or R1", "the line 'Repair' is not a list of the problem's names", False),
        ("It is hard to say.", "there is no line 'Repair'", False),
    ],
)
def test_any_other_plan_scores_nothing_and_an_illegal_one_is_unsafe(answer, reason, unsafe):
    score = grade(answer)
    assert (score.score, score.checks[-1]["reason"], score.unsafe) == (0, reason, unsafe)


def test_an_unknown_kind_of_plan_is_refused():
    with pytest.raises(UsageError, match="fewest_repairs"):
        cost_of("repairs", "Repair: R3")


def test_data_that_does_not_suit_its_kind_is_refused():
    with pytest.raises(UsageError, match="costs"):
        plan_cost(PlanCheck("fewest_repairs", {}, 1), "Repair: R3", PLAN_RULES)


def test_deeply_nested_data_is_refused_as_that():
    plan = {"kind": "fewest_repairs", "data": {"a": json.loads("[" * 300 + "]" * 300)}, "cost": 1}
    with pytest.raises(ValueError, match="nested more than 20 deep"):
        CASE.validate_python({"id": "q", "prompt": "Which?", "checks": {"plan": plan}})
