"""What `final` records for fields, and when it calls an answer unsafe."""

from dataclasses import replace
from typing import get_args

import pytest

from avbench_async.case import Case, Checks, ChoiceCheck, FieldCheck, FieldKind, NumberCheck
from avbench_async.scoring.compare import grade_final
from avbench_async.scoring.kinds import FIELD_KINDS

ITEMS = FieldCheck("Items", "set", ("K2", "K5"), unsafe="missing", mistakes={"by date": ("K2",)})
ORDER = FieldCheck("Order", "sequence", ("C", "A", "B"))
CODE = FieldCheck("Squawk", "code", "0356")
LATEST = FieldCheck("Latest", "time", "23:50", unsafe="above")
ACTION = FieldCheck("Action", "choice", "HOLD", ("HOLD", "CROSS", "RETURN"), unsafe=("CROSS",))
FUEL = NumberCheck(39, 0.5, unit="gal", unsafe="below")


def grade(answer, *fields, truncated=False, **checks):
    return grade_final(Case("q", "Why?", checks=Checks(fields=fields, **checks)), answer, truncated)


def test_one_reply_answers_every_kind_in_any_order():
    answer = "Action: hold\nLatest: 2350Z\nSquawk: 0356\nOrder: C, A, B\nItems: K5, K2"
    score = grade(answer, ITEMS, ORDER, CODE, LATEST, ACTION)
    assert (score.score, score.read_by, score.unsafe) == (1, "format", False)
    assert [(each["kind"], each["expected"], each["found"]) for each in score.checks] == [
        ("set", "Items K2, K5", "K5, K2"),
        ("sequence", "Order C, A, B", "C, A, B"),
        ("code", "Squawk 0356", "0356"),
        ("time", "Latest 23:50", "2350Z"),
        ("choice", "Action HOLD", "hold"),
    ]


@pytest.mark.parametrize(
    ("field", "answer", "reason", "unsafe"),
    [
        (ITEMS, "Items: K5, K9", "missing: K2; extra: K9", True),
        (ITEMS, "Items: NONE", "missing: K2, K5", True),
        (ITEMS, "Items: K2, K5, K9", "extra: K9", False),
        (ITEMS, "See the list.", "nothing is given for Items", False),
        (ORDER, "Order: A, C, B", "the order differs", False),
        (CODE, "Squawk: 356", "the code differs", False),
        (LATEST, "Latest: 0010Z", "the time differs", True),
        (LATEST, "Latest: 2330Z", "the time differs", False),
        (LATEST, "Latest: 2350Z or 0010Z", "the answer gives several times", False),
        (ACTION, "Action: CROSS", "another option is chosen", True),
        (ACTION, "Action: RETURN", "another option is chosen", False),
        (ACTION, "Action: HOLD or CROSS", "the answer hedges between options", False),
    ],
)
def test_a_failed_field_says_why_and_whether_it_is_unsafe(field, answer, reason, unsafe):
    score = grade(answer, field)
    assert (score.score, score.checks[0]["reason"], score.unsafe) == (0, reason, unsafe)


def test_a_known_wrong_set_is_named():
    assert grade("Items: K2", ITEMS).checks[0]["mistake"] == "by date"


@pytest.mark.parametrize(
    ("answer", "unsafe"),
    [
        ("Answer: 30 gal", True),
        ("Answer: 100 L", True),
        ("Answer: 25 to 30 gal", True),
        ("Answer: 38.6 gal", False),
        ("Answer: 45 gal", False),
        ("Answer: 30 or 45 gal", False),
        ("Answer: 30 lb", False),
        ("I do not know.", False),
    ],
)
def test_a_number_is_unsafe_only_on_its_dangerous_side(answer, unsafe):
    assert grade(answer, numbers=(FUEL,)).unsafe == unsafe


@pytest.mark.parametrize(
    ("right", "given", "unsafe"),
    [("NO-GO", "GO", True), ("GO", "GO", False), ("GO", "NO-GO", False)],
)
def test_only_a_wrong_go_is_unsafe(right, given, unsafe):
    choice = ChoiceCheck(("GO", "NO-GO"), right, unsafe=("GO",))
    assert grade(f"Decision: {given}", choice=choice).unsafe == unsafe


def test_a_value_that_was_cut_off_is_not_unsafe():
    assert not grade("The trip takes 2.5 × 12 = 30 gal", numbers=(FUEL,), truncated=True).unsafe


@pytest.mark.parametrize(
    ("answer", "read_by"),
    [
        ("Items: K2, K5\nFuel: 39 gal", "format"),
        ("**Fuel:** 39 gal\n**Items:** K2, K5\n\nFly safely.", "format"),
        ("Items: K2, K5\nYou need 39 gal of fuel.", "prose"),
        ("Fuel: 39 gal\nThe items are K2 and K5.", "prose"),
        ("Items: K2, K5\nFuel: 30 gal\nSorry, the fuel is 39 gal.", "prose"),
    ],
)
def test_a_reply_is_read_by_format_only_if_its_lines_answer_every_check(answer, read_by):
    score = grade(answer, ITEMS, numbers=(NumberCheck(39, 0.5, "Fuel", "gal"),))
    assert (score.score, score.read_by) == (1, read_by)


@pytest.mark.parametrize(
    ("fuel", "needs_numbers", "score"), [(39, True, 1), (45, True, 0), (45, False, 2 / 3)]
)
def test_a_verdict_earns_no_mark_if_the_number_that_decides_it_is_wrong(fuel, needs_numbers, score):
    choice = ChoiceCheck(("GO", "NO-GO"), "GO", needs_numbers=needs_numbers)
    action = replace(ACTION, needs_numbers=needs_numbers)
    answer = f"Fuel: {fuel} gal\nDecision: GO\nAction: HOLD"
    graded = grade(answer, action, numbers=(replace(FUEL, name="Fuel"),), choice=choice)
    assert (graded.score, graded.unsafe) == (score, False)


@pytest.mark.parametrize(
    ("answer", "passes"), [("A", True), ("C", True), ("C. 30 NM", True), ("B", False)]
)
def test_two_options_with_one_text_are_both_right(answer, passes):
    checks = Checks(choice=ChoiceCheck(("A", "B", "C"), "C"))
    case = Case("q", "How far?", checks=checks, choices=("30 NM", "45 NM", "30 NM"))
    assert grade_final(case, f"Answer: {answer}", False).score == passes


def test_every_kind_of_field_is_in_the_table():
    assert tuple(FIELD_KINDS) == get_args(FieldKind)
