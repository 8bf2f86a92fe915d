"""A file that cannot be read as it is gets a guess that reads it rightly, or no guess."""

import json
import tomllib

import pytest

from tests.suites.loading import lines, load, mapped, problem

YAW = "Which surface controls yaw?"
OPTIONS = ("Flap", "Rudder")
SPANS = [{"text": "Rudder", "answer_start": 4}]


def guess_in(message):
    last = message.splitlines()[-1].strip()
    return tomllib.loads(f"entry = {last}")["entry"] if last.startswith("{") else None


@pytest.mark.parametrize(
    ("name", "text", "context", "choices"),
    [
        ("b.csv", f"{YAW},Flap,Rudder,B\n", None, OPTIONS),
        ("b.tsv", f"#separator:tab\n#html:false\n{YAW}\tRudder\n", None, ()),
        ("b.csv", f"Front,Back,Deck\n{YAW},Rudder,Controls\n", None, ()),
        (
            "b.jsonl",
            lines({"q": YAW, "article": "Tail.", "opts": OPTIONS, "gt": "B"}),
            "Tail.",
            OPTIONS,
        ),
        ("b.jsonl", lines({"q": YAW, "answer": "Rudder", "others": ["Rudder", "Fin"]}), None, ()),
        ("b.jsonl", lines({"q": YAW, "source": "PHAK", "page": "6", "answer": "Rudder"}), None, ()),
        (
            "b.json",
            json.dumps(
                {"Data": [{"Question": YAW, "Answer": {"Value": "Rudder", "Aliases": ["Rudder"]}}]}
            ),
            None,
            (),
        ),
        (
            "b.json",
            json.dumps(
                {"data": [{"context": "Tail.", "qas": [{"question": YAW, "answers": SPANS}]}]}
            ),
            "Tail.",
            (),
        ),
        ("b.jsonl", lines({"context": "Tail.", "qas": [{"q": YAW, "a": "Rudder"}]}), "Tail.", ()),
    ],
)
def test_a_guess_reads_the_file_rightly(tmp_path, name, text, context, choices):
    guess = guess_in(problem(tmp_path, {name: text}))
    (case,) = mapped(tmp_path, guess.pop("file"), text, **guess).suite.cases
    assert (case.prompt, case.context, case.choices) == (YAW, context, choices)
    assert case.reference == "Rudder"


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("b.tsv", f"n-01\t{YAW}\tRudder\tManual 2.1\tcontrols\n", "Anki"),
        ("b.csv", "Vx,best angle\nVy,best rate\n", "`content` and `reference`"),
        ("b.csv", f"Frage,Lösung,Quelle\n{YAW},Rudder,PHAK\n", "'Frage', 'Lösung', 'Quelle'"),
        ("b.csv", f"question,A,B,C,answer\n{YAW},Flap,Rudder,Slat,1\n", "first_index"),
        ("b.txt", "#separator:tab\n#html:true\nVx<br>\tbest angle\n", "Include HTML"),
        ("b.txt", f"::Q1:: {YAW} {{=Rudder ~Flap}}\n", "GIFT"),
        ("b.txt", f"Q: {YAW}\nA: Rudder\n", "Aiken"),
        ("b.jsonl", lines({"q": YAW, "brief": "It has a fin " * 3, "answer": "Rudder"}), "'brief'"),
        ("b.apkg", "PK", "Anki"),
        ("b.docx", "PK", "table"),
        ("b.txt", f"{YAW}\nA) Flap\nB) Rudder\nANSWER: B\n\nAnd roll?\nA) Flap\n", "line 6"),
    ],
)
def test_a_file_in_doubt_gets_no_guess(tmp_path, name, text, named):
    message = problem(tmp_path, {name: text})
    assert named in message and not guess_in(message)


def test_a_guess_keeps_the_instruction_and_reads_marked_options(tmp_path):
    text = lines(
        {"instruction": "Pick one.", "input": YAW, "target_scores": {"Flap": 0, "Rudder": 1}}
    )
    guess = guess_in(problem(tmp_path, {"b.jsonl": text}))
    (case,) = mapped(tmp_path, guess.pop("file"), text, **guess).suite.cases
    assert (case.prompt, case.choices, case.reference) == (f"Pick one.\n\n{YAW}", OPTIONS, "Rudder")


def test_an_aiken_quiz_is_read(tmp_path):
    text = f"1. {YAW}\r\nA. Flap\r\nB. Rudder\r\nANSWER: B\r\nAt dusk,\r\nmay you go?\r\n\r\n"
    cases = load(tmp_path, {"quiz.txt": text + "a) Yes\r\nb) No\r\n\r\nAnswer: a"}).cases
    assert [(case.prompt, case.choices, case.reference) for case in cases] == [
        (YAW, OPTIONS, "Rudder"),
        ("At dusk,\nmay you go?", ("Yes", "No"), "Yes"),
    ]


def test_aliases_are_not_offered_as_options(tmp_path):
    row = {"question": YAW, "answers": ["Rudder", "Yaw control"], "gold": "Rudder"}
    (case,) = load(tmp_path, {"b.json": [row]}).cases
    assert (case.choices, case.checks.terms) == ((), (("Rudder", "Yaw control"),))
