import pytest

from avbench_async.case import Case, Checks, ChoiceCheck, NumberCheck
from avbench_async.results.rules import RULES
from avbench_async.scoring.scorer import Answer


def scores(checks, answer):
    return [
        o["passed"]
        for o in RULES["checklist"].score(Answer(Case("q", "?", checks=checks), answer)).checks
    ]


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("2,140 lb", True),
        ("1000, 2141.9 or 9000", True),
        ("2142", True),
        ("2140 kg", True),
        ("N2140", True),
        ("not 2140", True),
        ("2142.1", False),
        ("-2140", False),
        ("970.7 kg", False),
        ("9" * 5000, False),
        ("", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_any_number_within_tolerance_passes(answer, passes):
    assert scores(Checks(numbers=(NumberCheck(2140, 2, unit="lb"),)), answer) == [passes]


def test_terms_and_choices_are_substrings_in_any_case():
    checks = Checks(
        terms=("Stall", ("CG", "centre"), "spin"), choice=ChoiceCheck(("GO", "NO-GO"), "GO")
    )
    assert scores(checks, "INSTALL it in the centre: no-go") == [True, True, False, True]


def test_outcome_says_what_was_expected_and_found():
    case = Case("q", "?", checks=Checks(numbers=(NumberCheck(17.3, 0.5, "headwind", "kt"),)))
    assert RULES["checklist"].score(Answer(case, "10 or 17")).checks == [
        {"kind": "number", "passed": True, "expected": "headwind 17.3 ± 0.5 kt", "found": "17"}
    ]
