import json

import pytest

from avbench_async.case import Case, Checks, ChoiceCheck, NumberCheck
from tests.suites.loading import case, load, problem, problems

AVBENCH = {
    "id": 7,
    "category": "Navigation",
    "mode": "qa",
    "prompt": " Find {x}.\n",
    "checks": {"numbers": [{"value": 3, "tolerance": 0.5}], "terms": ["drift"]},
    "image": None,
    "rubric": "Shows the triangle.",
    "tool_preferred": True,
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.json", json.dumps([AVBENCH])),
        ("b.json", json.dumps({"version": 1, "cases": [AVBENCH], "notes": {"cases": 1}})),
        ("B.JSON", "\ufeff" + json.dumps([AVBENCH], indent=2).replace("\n", "\r\n")),
        ("b.jsonl", f"\n{json.dumps(AVBENCH)}\r\n\n"),
        ("b.jsonl", json.dumps([AVBENCH], indent=2)),
    ],
)
def test_avbench_cases_load_unchanged(tmp_path, name, text):
    checks = Checks((NumberCheck(3, 0.5),), ("drift",))
    assert load(tmp_path, {name: text}).cases == [
        Case(
            "7", " Find {x}.\n", "Navigation", "qa", checks, None, None, "Shows the triangle.", True
        )
    ]


@pytest.mark.parametrize(
    ("written", "checks"),
    [
        ({"numbers": 5, "terms": None}, Checks((NumberCheck(5),))),
        ({"terms": "lift"}, Checks(terms=("lift",))),
        ({"terms": [7700, ["CG", "balance"]]}, Checks(terms=("7700", ("CG", "balance")))),
        (
            {"choice": {"options": ["GO", "NO-GO"], "answer": "no-go"}},
            Checks(choice=ChoiceCheck(("GO", "NO-GO"), "NO-GO")),
        ),
        (
            {"numbers": [{"value": 1, "mistakes": [{"name": "no reserve", "value": 2}]}]},
            Checks((NumberCheck(1, mistakes={"no reserve": 2}),)),
        ),
        ({"numbers": [{"value": 10**30}]}, Checks((NumberCheck(1e30),))),
    ],
)
def test_checks_may_be_written_in_shorter_forms(tmp_path, written, checks):
    (one,) = load(tmp_path, {"c.json": [case(checks=written, difficulty=2)]}).cases
    assert (one.checks, one.difficulty) == (checks, "2")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"catagory": "x"}, ["'catagory'", "'category'"]),
        ({"notes": "x"}, ["unknown key 'notes'"]),
        ({"terms": ["x"]}, ['inside "checks"']),
        ({"tolerance": 2}, ["inside checks.numbers"]),
        ({"checks": {"number": [1]}}, ["checks.number", "'numbers'"]),
        ({"checks": {"numbers": [{"value": 1, "tolerence": 1}]}}, ["tolerence", "'tolerance'"]),
        ({"checks": {"numbers": [{"value": 1, "tolerance": -1}]}}, ["numbers[0].tolerance", "-1"]),
        ({"checks": {"numbers": [{"value": True}]}}, ["numbers[0].value", "true or false"]),
        ({"checks": {"numbers": [{"value": float("nan")}]}}, ["numbers[0].value", "finite"]),
        ({"checks": {"numbers": [{"value": 10**400}]}}, ["numbers[0].value"]),
        ({"checks": {"numbers": [{"tolerance": 1}]}}, ["numbers[0].value", "missing"]),
        ({"checks": {"numbers": [{"value": 1, "tolerance": 180, "modulo": 360}]}}, ["every"]),
        ({"checks": {"terms": ["lift", " "]}}, ["terms[1]", "blank"]),
        ({"checks": {"terms": [["lift", ""]]}}, ["terms[0]", "blank"]),
        ({"checks": {"terms": [[]]}}, ["terms[0]", "no alternatives"]),
        ({"checks": {"terms": [None]}}, ["terms[0]", "should be text"]),
        ({"checks": {"choice": {"options": ["A", "B"], "answer": "C"}}}, ["'C'", "A, B"]),
        ({"checks": {"choice": {"options": ["A"], "answer": "A"}}}, ["two or more"]),
        ({"checks": {"numbers": [], "terms": []}}, ["no checks", "judge"]),
        ({"checks": "lift"}, ["checks", "not JSON"]),
        ({"mode": "image"}, ["no image"]),
        ({"mode": "txt"}, ["mode", "'text'"]),
        ({"prompt": "  "}, ["no question"]),
        ({"prompt": ["Why?"]}, ["prompt", "should be text"]),
        ({"prompt": "Why \ud83d"}, ["surrogate"]),
        ({"checks": {"terms": ["\ud83d"]}}, ["surrogate"]),
    ],
)
def test_a_faulty_case_is_named_with_its_file_id_and_key(tmp_path, change, words):
    message = problem(tmp_path, {"c.json": [case(id="c0"), case(**change)]})
    assert message.startswith("c.json: case 2 (id 'c1'): ")
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"[{json.dumps(case())},\n]", "stray comma"),
        ("// mine\n[]", "no comments"),
        ("[{'id': 1}]", "double quotes"),
        (r'[{"image": "charts\a.png"}]', "backslash"),
        ('[{"prompt": "Wh', "ends too early"),
        ('[{"prompt": "A?", "reference": 1, "reference": 2}]', "'reference' is given twice"),
        ('{"case": []}', 'no key "cases"'),
        ('{"cases": [], "cases": []}', "twice"),
        ('{"cases": {}}', "Expecting '['"),
        ("[] []", "nothing more"),
        ('["Why?"]', "not a case"),
        ("[]", "no cases"),
        pytest.param("[" * 200_000, "nested", id="deep"),
        pytest.param(f"[{'1' * 5000}]", "digits", id="long number"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(tmp_path, text, cause):
    message = problem(tmp_path, {"c.json": text})
    assert message.startswith("c.json: ") and cause in message


def test_each_bad_line_is_named(tmp_path):
    text = '{"content": "A\u2028?", "reference": 1, "mine": 2}\n{"content": \n\n[1]\n'
    found = problems(tmp_path, {"c.jsonl": text})
    assert [one.split(": ")[1] for one in found] == ["line 2", "line 4"]


def test_a_file_of_nothing_but_mistakes_gives_one_message(tmp_path):
    found = problems(tmp_path, {"c.jsonl": "1\n" * 50_000})
    assert len(found) == 1 and "49,999 more rows" in found[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"category": "weather", "mode": "qa", "reference": "Lift.", "source": "PHAK"},
        {"checks": {"numbers": 5, "choice": {"options": ["GO", "NO-GO"], "answer": "go"}}},
        {"id": " c1 ", "mode": "QA", "category": "", "rubric": None},
    ],
)
def test_a_plain_case_reads_as_it_does_under_another_header(tmp_path, fields):
    first, row = case(id="c0", prompt="How?", category="Weather"), case(**fields)
    renamed = {key.upper() if key == "prompt" else key: value for key, value in row.items()}
    assert load(tmp_path, {"a.json": [first, row]}) == load(tmp_path, {"a.json": [first, renamed]})
