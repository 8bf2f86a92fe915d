import pytest

from avbench_async.case import Checks, ChoiceCheck, NumberCheck
from tests.suites.loading import load, problem

OPTIONS = "Which is best?\nA) Vx\nB) Vy\nC) Va"


def checks_of(folder, reference, **cells):
    row = {"content": "What is it?", "reference": reference} | cells
    return load(folder, {"q.jsonl": row}).cases[0].checks


@pytest.mark.parametrize(
    ("reference", "value", "unit"),
    [
        (42, 42, None),
        (1.25, 1.25, None),
        ("3.125", 3.125, None),
        ("1,250 lb", 1250, "lb"),
        ("1\u202f250\xa0lb", 1250, "lb"),
        ("1'250.5 kg", 1250.5, "kg"),
        ("1.250,5 kg", 1250.5, "kg"),
        ("12,5kt", 12.5, "kt"),
        ("−9 °C", -9, "°C"),
        ("about 120 knots.", 120, "knots"),
        ("**TAS = 120 kt**", 120, "kt"),
        ("Answer: 42", 42, None),
        ("45%", 45, "%"),
        ("1:30", 90, "min"),
        ("0:01:30", 1.5, "min"),
        ("1 h 30 min", 90, "min"),
        ("FL350", 35_000, "ft"),
        ("1 1/2 SM", 1.5, "SM"),
        ("1½ SM", 1.5, "SM"),
        ("1.5e3 N", 1500, "N"),
        ("2.5 × 10^3 Pa", 2500, "Pa"),
        ("500 ft AGL", 500, "ft"),
        ("3 passengers", 3, "passengers"),
        ("3.2 kJ/(kg·K)", 3.2, "kJ/(kg·K)"),
        (["7"], 7, None),
        ("1.1 million lb", 1_100_000, "lb"),
        ("Twenty-two", 22, None),
        ("1,250 lb (567 kg)", 1250, "lb"),
        ("120 knots (approx)", 120, "knots"),
    ],
)
def test_a_short_reference_is_a_number_with_its_unit(tmp_path, reference, value, unit):
    exact = checks_of(tmp_path, reference, tolerance=0)
    assert exact == Checks((NumberCheck(value, unit=unit),))


@pytest.mark.parametrize(
    ("reference", "tolerance"),
    [
        (4409, 0.5),
        ("4,409 lb", 0.5),
        (0.785, 0.0005),
        ("1.50 h", 0.005),
        ("-12,5 °C", 0.05),
        ("FL350", 50),
        ("1.25 million", 5000),
        ("1/12", 0.00005),
        (250 / 110 * 60, 0.5),
        (299792458, 0.5),
        (["800 ft", "800 feet", "800 ft"], 0.5),
        *((short, 0) for short in [45, "0.78", "0.05", "090°", "1:30", "100 h 30 min", "3/4", 0]),
    ],
)
def test_a_reply_may_round_to_a_key_of_three_or_more_digits(tmp_path, reference, tolerance):
    assert [number.tolerance for number in checks_of(tmp_path, reference).numbers] == [tolerance]


@pytest.mark.parametrize(
    ("questions", "keys", "expected"),
    [
        (["Vx is below Vy.", "Va is a flap speed."], ["T", "F"], ["True", "False"]),
        (["is the runway paved", "It is dusk. May you go?"], [1, 0], ["True", "False"]),
        (["How many engines has it?", "Does it take 0 or 1?"], [1, 0], [None, None]),
        (["Which class is advisory?"], ["F"], ["F"]),
    ],
)
def test_a_file_of_only_t_and_f_or_1_and_0_may_mean_true_and_false(
    tmp_path, questions, keys, expected
):
    rows = [{"question": q, "answer": key} for q, key in zip(questions, keys, strict=True)]
    choices = [case.checks.choice for case in load(tmp_path, {"q.json": rows}).cases]
    assert [choice and choice.answer for choice in choices] == expected


@pytest.mark.parametrize(
    "term",
    ["Paris", "angle of attack", "100LL", "Class B", "14 CFR 91.155", "4.2.1", "15:1", "09/27"],
)
def test_other_short_references_are_terms(tmp_path, term):
    assert checks_of(tmp_path, term) == Checks(terms=(term,))


def test_each_item_of_an_enumeration_is_a_term(tmp_path):
    assert checks_of(tmp_path, "lift, drag and weight").terms == ("lift", "drag", "weight")
    assert checks_of(tmp_path, "pitch & roll").terms == ("pitch", "roll")
    assert checks_of(tmp_path, "V1, VR and V2").terms == ("V1", "VR", "V2")


def test_a_list_gives_alternatives(tmp_path):
    assert checks_of(tmp_path, ["AoA", "alpha"]) == Checks(terms=(("AoA", "alpha"),))
    assert checks_of(tmp_path, "['AoA', 'alpha']") == Checks(terms=(("AoA", "alpha"),))
    assert checks_of(tmp_path, "AoA or alpha") == Checks(terms=(("AoA", "alpha"),))
    assert checks_of(tmp_path, "at or above") == Checks(terms=("at or above",))


def test_n_is_no_only_for_a_yes_or_no_question(tmp_path):
    assert checks_of(tmp_path, "N", content="It is dusk. Is it legal?").choice.answer == "No"
    assert checks_of(tmp_path, "N", content="Which way is 360°?").terms == ("N",)


@pytest.mark.parametrize("term", [" ", ".", "\u200b"])
def test_a_term_with_no_word_in_it_is_blank(tmp_path, term):
    row = {"content": "Why?", "checks": {"terms": [term]}}
    assert "is blank" in problem(tmp_path, {"q.jsonl": row})


def test_words_after_the_unit_are_required_too(tmp_path):
    expected = Checks((NumberCheck(10, unit="kt"),), ("tailwind",))
    assert checks_of(tmp_path, "10 kt tailwind") == expected


def test_the_question_tells_a_runway_from_litres_and_a_heading_from_a_bank(tmp_path):
    assert checks_of(tmp_path, "27L", content="Which runway?").terms == ("27L",)
    assert checks_of(tmp_path, "27L", content="How much fuel?").numbers[0].value == 27
    assert checks_of(tmp_path, "360°", content="Which heading?").numbers[0].modulo == 360
    assert checks_of(tmp_path, "30°", content="Which bank?").numbers[0].modulo is None


@pytest.mark.parametrize(
    ("reference", "content", "options", "answer"),
    [
        ("no go", "Depart?", ("GO", "NO-GO"), "NO-GO"),
        ("Go", "Depart?", ("GO", "NO-GO"), "GO"),
        ("no", "Legal?", ("Yes", "No"), "No"),
        (True, "Legal?", ("True", "False"), "True"),
        ("b", OPTIONS, ("A", "B", "C"), "B"),
        ("B) Vy", OPTIONS, ("A", "B", "C"), "B"),
        ("A", "Which class of airspace?", ("A", "B", "C", "D"), "A"),
    ],
)
def test_decisions_and_letters_are_choices(tmp_path, reference, content, options, answer):
    assert checks_of(tmp_path, reference, content=content).choice == ChoiceCheck(options, answer)


@pytest.mark.parametrize(
    ("reference", "cells", "expected"),
    [
        (120, {"tolerance": 2, "unit": "kt"}, NumberCheck(120, 2, unit="kt")),
        ("-50", {"tolerance": "2%"}, NumberCheck(-50, 1)),
        ("120 kt", {"tolerance": "± 0,5 knots", "unit": "KT"}, NumberCheck(120, 0.5, unit="kt")),
        ("120", {"tolerance": "-", "unit": "n/a"}, NumberCheck(120, 0.5)),
        ("120 ± 2 kt", {}, NumberCheck(120, 2, unit="kt")),
        ("200 kt +/- 1%", {}, NumberCheck(200, 2, unit="kt")),
        ("1:30", {"unit": "h", "tolerance": 0.1}, NumberCheck(1.5, 0.1, unit="h")),
        ("1:30", {"tolerance": "0:02"}, NumberCheck(90, 2, unit="min")),
    ],
)
def test_a_row_may_add_tolerance_and_unit(tmp_path, reference, cells, expected):
    assert checks_of(tmp_path, reference, **cells).numbers == (expected,)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"reference": "The wing turns the air down and so is pushed up."}, "prose"),
        *(({"reference": blank}, "no answer") for blank in ["?", "TBD", "#REF!", "=A1*2", "inf"]),
        *(({"reference": odd}, "not one number") for odd in ["2-3 NM", "1,25O", "(9.5)", "12..5"]),
        ({"reference": "260 knots / .71 Mach"}, "not one number"),
        ({"reference": "1,25,0 lb"}, "not a number"),
        ({"reference": "1e999"}, "too large"),
        ({"reference": "1-Feb"}, "date"),
        ({"reference": "1:30 min"}, "ambiguous"),
        ({"reference": "45%", "tolerance": "2%"}, "ambiguous"),
        ({"reference": "5 kg", "unit": "lb"}, "unit column"),
        ({"reference": "5 kg", "tolerance": "1 lb"}, "one unit"),
        ({"reference": "D", "content": OPTIONS}, "not among"),
    ],
)
def test_a_reference_that_no_rule_can_use_is_left_to_the_judge(tmp_path, cells, cause):
    files = {"q.jsonl": {"content": "What is it?"} | cells}
    message = problem(tmp_path, files)
    assert "q.jsonl: line 1" in message and cause in message and "judge" in message
    (one,) = load(tmp_path, files, needs_checks=False).cases
    assert (one.reference, one.checks) == (cells["reference"], Checks())


@pytest.mark.parametrize("tolerance", [-1, "-2%", "some", True])
def test_a_bad_tolerance_is_refused_with_any_scorer(tmp_path, tolerance):
    row = {"content": "Q?", "reference": 1, "tolerance": tolerance}
    assert "tolerance: " in problem(tmp_path, {"q.jsonl": row}, needs_checks=False)


def table(separator, *references):
    rows = [f'Q{n}?{separator}"{reference}"' for n, reference in enumerate(references)]
    return {"q.csv": "\n".join([f"content{separator}reference", *rows])}


@pytest.mark.parametrize(
    ("separator", "references", "value"),
    [
        (",", ["1,250"], 1250),
        (",", ["1.250"], 1.25),
        (";", ["0,785"], 0.785),
        (";", ["3,142", "12,5"], 3.142),
        (";", ["1.250 kg", "12,5 kg"], 1250),
        (";", ["1,250", "12.5"], 1250),
        (";", ["1,250 lb"], 1250),
        (";", ["12.500 ft", "12,5"], 12_500),
    ],
)
def test_the_file_shows_what_a_comma_means(tmp_path, separator, references, value):
    first = load(tmp_path, table(separator, *references)).cases[0]
    assert first.checks.numbers[0].value == value


@pytest.mark.parametrize(
    "references",
    [
        ["1,250"],
        ["1.250 kg"],
        ["1,250 kg", "12,5"],
        ["1,250", "1.5", "1,5"],
        ["1,250 lb", "1,5 kt"],
    ],
)
def test_a_number_that_may_be_either_is_named(tmp_path, references):
    message = problem(tmp_path, table(";", *references))
    assert "row 2" in message and "ambiguous" in message and "1250 or 1.25" in message
