"""What `final` records about each check."""

import pytest

from avbench_async.case import Case, Checks, ChoiceCheck, NumberCheck
from avbench_async.results.rules import RULES
from avbench_async.scoring.scorer import Answer

PROMPT = "The trip takes 30 gal and the reserve 9 gal. How much fuel is required?"
FUEL = NumberCheck(39, 0.2, unit="gal", mistakes={"left out the reserve": 30})
DECISION = ChoiceCheck(("GO", "NO-GO"), "GO")


def grade(answer, truncated=False, prompt=PROMPT, **checks):
    checks = Checks(**checks) if checks else Checks(numbers=(FUEL,))
    return RULES["final"].score(Answer(Case("q", prompt, checks=checks), answer, truncated)).checks


def test_outcomes_come_as_numbers_terms_choice():
    answer = "Decision: GO, with the reserve.\nFuel: 39 gallons"
    outcomes = grade(answer, numbers=(FUEL,), terms=("reserve",), choice=DECISION)
    assert [each.pop("rule") for each in outcomes] == ["asked for", "in a sentence", "answer line"]
    assert outcomes == [
        {"kind": "number", "passed": True, "expected": "39 ± 0.2 gal", "found": "39 gallons"},
        {"kind": "term", "passed": True, "expected": "reserve", "found": "reserve"},
        {"kind": "choice", "passed": True, "expected": "GO", "found": "GO"},
    ]


@pytest.mark.parametrize(
    ("answer", "found", "reason"),
    [
        ("Plenty.", None, "no value is given"),
        ("No idea.", None, "the reply declines to answer"),
        ("41 gal", "41 gal", "the value is outside the tolerance"),
        ("39 L", "39 L", "that is 10.3027 gal, outside the tolerance"),
        ("Answer: 39 lb", "39 lb", "lb does not convert to gal"),
        ("39 or 41 gal", "39 or 41 gal", "the answer hedges between values or gives a range"),
        ("39 ± 10 gal", "39 ± 10 gal", "the margin is wider than the tolerance"),
    ],
)
def test_failure_says_what_was_read_and_why(answer, found, reason):
    [outcome] = grade(answer)
    assert (outcome["passed"], outcome["found"], outcome["reason"]) == (False, found, reason)


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        ("Answer: 30 gal", "left out the reserve"),
        ("Answer: 113.6 L", "left out the reserve"),
        ("Answer: 31 gal", None),
        ("Answer: 30 or 45 gal", None),
    ],
)
def test_a_known_wrong_method_is_named(answer, mistake):
    assert grade(answer)[0].get("mistake") == mistake


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("Answer: 39 gal. This is because the trip ta", True),
        ("The fuel required is 39 gal. To see why, consi", True),
        ("30 + 9 = 39 gal. Now let me consi", False),
        ("Adding them gives 39 gal", False),
        ("Both tanks hold 39 gal betw", False),
    ],
)
def test_truncated_answer_passes_only_if_it_had_committed(answer, passes):
    assert grade(answer)[0]["passed"]
    [outcome] = grade(answer, truncated=True)
    assert outcome["passed"] == passes
    assert passes or "cut off" in outcome["reason"]


def test_truncated_choice_needs_a_decision():
    assert grade("Decision: GO. The wind is we", True, choice=DECISION)[0]["passed"]
    assert not grade("The rule for a GO has three pa", True, choice=DECISION)[0]["passed"]


def test_echoing_the_prompt_fails_even_when_it_holds_the_answer():
    prompt = 'Is 39 gal enough to avoid a stall? If so, end with "Decision: GO".'
    checks = {"numbers": (FUEL,), "terms": ("stall",), "choice": DECISION}
    assert not any(outcome["passed"] for outcome in grade(prompt, prompt=prompt, **checks))


def test_long_list_of_guesses_fails_and_is_shown_short():
    outcomes = grade(
        "It may be " + ", ".join(map(str, range(39, 3000))) + ". GO or NO-GO.",
        numbers=(FUEL,),
        choice=DECISION,
    )
    assert [outcome["passed"] for outcome in outcomes] == [False, False]
    assert len(outcomes[0]["found"]) <= 60


def test_unknown_unit_is_compared_as_a_bare_number():
    check = NumberCheck(8, unit="furlongs")
    assert grade("8 km", numbers=(check,))[0]["passed"]
    assert not grade("1 mile", numbers=(check,))[0]["passed"]


def test_datum_in_the_check_must_not_be_contradicted():
    check = NumberCheck(4000, 10, unit="ft AGL")
    assert grade("1219 m", numbers=(check,))[0]["passed"]
    assert grade("4000 ft MSL", numbers=(check,))[0]["reason"] == "the value is given as MSL"
