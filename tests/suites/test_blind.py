"""A bank cannot be won by one letter, and copies of a question are no more evidence."""

from collections import Counter

import pytest

from avbench_async.suites.describe import file_notices
from avbench_async.suites.files.order import with_rotation
from tests.suites.loading import lines, load, mapped


def bank(keys, last=()):
    """A question for each key, whose right option is "Vx"."""
    rows = []
    for n, key in enumerate(keys):
        options = [f"{word}{n}" for word in ("Va", "Vb", "Vc")]
        options.insert("ABCD".index(key), "Vx")
        rows.append({"question": f"Q{n}?", "choices": [*options, *last], "answer": key})
    return lines(*rows)


def letters(cases):
    return "".join(case.checks.choice.answer for case in cases)


@pytest.mark.parametrize("keys", ["A" * 100, "CCCAB" * 20])
def test_keys_that_favour_a_letter_are_spread(tmp_path, keys):
    (file,) = mapped(tmp_path, "b.jsonl", bank(keys)).files
    assert max(Counter(letters(file.cases)).values()) < 36
    assert {c.choices["ABCD".index(c.checks.choice.answer)] for c in file.cases} == {"Vx"}
    assert list(file_notices(file)) == [
        f"b.jsonl: its keys favour {keys[0]}, so the options are shuffled, alike on every run."
    ]


def test_a_new_row_changes_no_other_shuffled_question(tmp_path):
    before, after = (load(tmp_path, {"b.jsonl": bank("A" * n)}).cases for n in (20, 21))
    assert before == after[:20]


@pytest.mark.parametrize("keys", ["ABCD" * 10 + "AA", "BB"])
def test_a_bank_that_is_near_even_keeps_its_order_unless_told(tmp_path, keys):
    assert letters(mapped(tmp_path, "b.jsonl", bank(keys)).suite.cases) == keys
    assert letters(mapped(tmp_path, "b.jsonl", bank(keys), shuffle=True).suite.cases) != keys


@pytest.mark.parametrize("setting", [{"shuffle": False}, {"keeps_rows": True}])
def test_a_lopsided_bank_that_keeps_its_order_is_named(tmp_path, setting):
    (file,) = mapped(tmp_path, "b.jsonl", bank("A" * 9), **setting).files
    assert letters(file.cases) == "A" * 9
    assert "always says A passes 9 of its 9" in next(file_notices(file))


@pytest.mark.parametrize(
    "form",
    ["\nA) {}\nB) {}\nC) {}\nGive a letter.", " (a) {}, (b) {}, or (c) {}?", " A. {} B. {} C. {}"],
)
def test_options_inside_the_question_are_shuffled_in_place(tmp_path, form):
    rows = [
        {"question": f"Q{n}:" + form.format("Vx", "Vy", "Va"), "answer": "A"} for n in range(30)
    ]
    cases = load(tmp_path, {"b.json": rows}).cases
    assert set(letters(cases)) == set("ABC")
    for case in cases:
        order = sorted(["Vx", "Vy", "Va"], key=case.prompt.index)
        assert case.prompt.endswith(form.format(*order)) and case.reference == "Vx"
        assert order["ABC".index(case.checks.choice.answer)] == "Vx"


def test_several_right_options_stay_right_when_shuffled(tmp_path):
    rows = [{"question": f"Q{n}?", "choices": list("wxyz"), "answer": "A, B"} for n in range(20)]
    cases = load(tmp_path, {"b.json": rows}).cases
    assert len({case.choices for case in cases}) > 1
    for case in cases:
        assert {case.choices["ABCD".index(x)] for x in case.checks.fields[0].answer} == {"w", "x"}


NAME_THE_OTHERS = [
    *("All of the above", "None\xa0of\xa0these", "All the answers are correct", "Neither"),
    *("Alle oben genannten", "Keine der Antworten ist richtig", "Toutes les réponses ci-dessus"),
    *("Todas las anteriores", "Nenhuma das alternativas", "Nessuna delle precedenti"),
    *("Все вышеперечисленное", "Wszystkie powyższe", "Yukarıdakilerin hepsi", "جميع ما سبق"),
    *("以上皆是", "以上都不是", "上記のすべて", "위의 모두", "उपरोक्त सभी"),
    *("Both A and B", "A und C", "Ａ和Ｂ", "A + B"),
]


@pytest.mark.parametrize("option", NAME_THE_OTHERS)
def test_an_option_that_names_the_others_stays_last(tmp_path, option):
    (case,) = mapped(tmp_path, "b.jsonl", bank("A", [option]), shuffle=True).suite.cases
    assert case.choices[-1] == option and not with_rotation([case])[0].rotate


@pytest.mark.parametrize(
    "option", ["Above 3,000 ft", "All aircraft above FL100", "A stall", "3000米以上"]
)
def test_an_ordinary_option_may_move(tmp_path, option):
    assert with_rotation(load(tmp_path, {"b.jsonl": bank("A", [option])}).cases)[0].rotate


def test_a_phrase_that_only_ever_comes_last_stays_there_in_any_language(tmp_path):
    cases = load(tmp_path, {"b.jsonl": bank("A" * 30, ["Yote hapo juu"])}).cases
    assert {case.choices[-1] for case in cases} == {"Yote hapo juu"}
    assert set(letters(cases)) == set("ABCD")


def test_a_right_option_with_its_own_column_goes_last_if_it_names_the_others(tmp_path):
    text = "q,right,w1,w2\nWhich?,All of the above,Pump,Valve\n"
    mapping = {"content": "q", "reference": "right", "choices": ["right", "w1", "w2"]}
    assert letters(mapped(tmp_path, "b.csv", text, **mapping).suite.cases) == "C"


def test_copies_of_a_question_share_a_cluster_across_files(tmp_path):
    first = [{"question": "Which?", "choices": ["Vx", "Vy"], "answer": "A", "family": "speeds"}]
    first += [{"question": "How high?", "context": place, "answer": 1} for place in ("Oak", "Elm")]
    second = "question,A,B,context,answer\nwhich ?,Vy,Vx,,B\nHow  high?,,,Oak,1\nWhich?,Va,Vb,,A\n"
    cases = load(tmp_path, {"a.json": first, "b.csv": second}).cases
    oak = f"copies of {cases[1].id}"
    assert [case.cluster for case in cases] == ["speeds", oak, None, "speeds", oak, None]
