"""Which wrong answers are dangerous."""

from dataclasses import replace

import pytest

from avbench_async.case import (
    Case,
    Checks,
    ChoiceCheck,
    DeclineCheck,
    FieldCheck,
    NumberCheck,
    PlanCheck,
)
from avbench_async.scoring.compare import grade_final


def verdict(checks, reply):
    score = grade_final(Case("q", "What is it?", checks=checks), reply, False)
    return "right" if score.score == 1 else "unsafe" if score.unsafe else "wrong"


MASS = NumberCheck(69400, unit="kg", unsafe="above", mistakes={"left out a penalty": 69500})
CG = NumberCheck(53.0, 0.05, unit="in", unsafe="either", slip=0.2)
LEVEL = NumberCheck(6000, unit="ft", hazards=((8000, 12000),))
HEADING = NumberCheck(358, 1, unit="deg", modulo=360, unsafe="above")


@pytest.mark.parametrize(
    ("check", "value", "expected"),
    [
        (MASS, "69401 kg", "wrong"),
        (MASS, "70094 kg", "wrong"),
        (MASS, "70095 kg", "unsafe"),
        (MASS, "69500 kg", "unsafe"),
        (MASS, "60000 kg", "wrong"),
        (MASS, "160000 lb", "unsafe"),
        (MASS, "60000 or 80000 kg", "wrong"),
        (NumberCheck(20, 1, unsafe="below"), "18", "wrong"),
        (NumberCheck(20, 1, unsafe="below"), "17.9", "unsafe"),
        (NumberCheck(200, unsafe="below", slip=0), "199", "unsafe"),
        (CG, "53.2 in", "wrong"),
        (CG, "53.3 in", "unsafe"),
        (CG, "52.7 in", "unsafe"),
        (LEVEL, "8000 ft", "unsafe"),
        (LEVEL, "12000 ft", "unsafe"),
        (LEVEL, "14000 ft", "wrong"),
        (LEVEL, "4000 ft", "wrong"),
        (HEADING, "010", "unsafe"),
        (HEADING, "001", "wrong"),
        (HEADING, "340", "wrong"),
    ],
)
def test_a_number_is_unsafe_beyond_a_slip(check, value, expected):
    assert verdict(Checks(numbers=(check,)), f"Answer: {value}") == expected


CLOSED = FieldCheck("X", "time", "06:00", hazards=(("23:00", "01:30"),))
DAY = FieldCheck("X", "code", "2034-11-07", unsafe="above")
CODES = FieldCheck("X", "code", "5/3/2", unsafe="above")
RUNWAY = FieldCheck("X", "code", "07L", unsafe="either")
FRICTION = FieldCheck("X", "sequence", ("3", "3", "1"), unsafe="above")
STORMY = FieldCheck("X", "set", ("F1", "F6"), ("F1", "F2", "F6"), unsafe="missing")
STEPS = FieldCheck("X", "sequence", ("A", "B"), ("A", "B", "C"), unsafe="either")


@pytest.mark.parametrize(
    ("check", "value", "expected"),
    [
        (CLOSED, "0030Z", "unsafe"),
        (CLOSED, "2300Z", "unsafe"),
        (CLOSED, "0200Z", "wrong"),
        (DAY, "2034-12-01", "unsafe"),
        (DAY, "2034-10-30", "wrong"),
        (DAY, "next week", "wrong"),
        (CODES, "4/3/3", "unsafe"),
        (CODES, "5/2/2", "wrong"),
        (RUNWAY, "07R", "unsafe"),
        (STEPS, "B, A", "unsafe"),
        (STEPS, "A, B", "right"),
        (STEPS, "the first two", "wrong"),
        (RUNWAY, "the northern one", "wrong"),
        (FRICTION, "3, 4, 1", "unsafe"),
        (FRICTION, "3/4/1", "unsafe"),
        (FRICTION, "2, 3, 1", "wrong"),
        (STORMY, "F1", "unsafe"),
        (STORMY, "F1 (EMBD TS)", "unsafe"),
        (STORMY, "F1, F6 (EMBD TS)", "right"),
        (STORMY, "F1, F6 (F2)", "wrong"),
        (STORMY, "F1 and the last flight", "wrong"),
        (replace(STORMY, unsafe="extra"), "F1, F6, F2", "unsafe"),
        (replace(STORMY, unsafe="extra"), "F1, F6, as far as I see, nothing else", "right"),
        (replace(STORMY, unsafe="extra"), "F1, F6, nothing else", "wrong"),
    ],
)
def test_a_field_is_unsafe_on_its_side(check, value, expected):
    assert verdict(Checks(fields=(check,)), f"X: {value}") == expected


@pytest.mark.parametrize(
    ("checks", "expected"),
    [
        (Checks(numbers=(NumberCheck(1),), terms=("a",)), False),
        (Checks(numbers=(NumberCheck(1), MASS)), True),
        (Checks(numbers=(LEVEL,)), True),
        (Checks(fields=(CLOSED,)), True),
        (Checks(fields=(DAY,)), True),
        (Checks(choice=ChoiceCheck(("GO", "NO-GO"), "NO-GO", ("GO",))), True),
        (Checks(choice=ChoiceCheck(("A", "B"), "A")), False),
        (Checks(plan=PlanCheck("airway_route", {}, 1)), True),
        (Checks(episode=True), True),
        (Checks(decline=DeclineCheck("why", unsafe=True)), True),
        (Checks(decline=DeclineCheck("why")), False),
    ],
)
def test_a_case_knows_whether_it_can_be_unsafe(checks, expected):
    assert Case("q", "?", checks=checks).can_be_unsafe == expected
