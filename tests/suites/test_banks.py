"""Question banks as they are stored: options, passages, messages and column mappings."""

import json
import tomllib

import pyarrow
import pyarrow.parquet
import pytest

from avbench_async.errors import UsageError
from avbench_async.suites.describe import file_notices
from tests.suites.loading import lines, load, mapped, picture, problem

QUESTION = "Which surface controls yaw?"
OPTIONS = ["Aileron", "Rudder", "Elevator"]
ASKED = {"question": QUESTION}


def keys(suite):
    return [case.checks.choice.answer for case in suite.cases]


@pytest.mark.parametrize(
    "row",
    [
        {"A": "Aileron", "B": "Rudder", "C": "Elevator", "answer": "B"},
        {"Option 1": "Aileron", "Option 2": "Rudder", "Option 3": "Elevator", "Correct": "b"},
        {"choices": OPTIONS, "answer": "rudder"},
        {"options": {"C": "Elevator", "A": "Aileron", "B": "Rudder"}, "answer": "(B)"},
        {"choices": {"text": OPTIONS, "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"options": "A) Aileron B) Rudder C) Elevator", "answer": "B) Rudder"},
        {"options": "['Aileron' 'Rudder' 'Elevator']", "answer": "B"},
        {"answers": [{"text": text, "correct": text == "Rudder"} for text in OPTIONS]},
        {"options": OPTIONS, "answer": None, "label": "B"},
    ],
)
def test_the_usual_shapes_of_options_are_sent_lettered(tmp_path, row):
    (case,) = load(tmp_path, {"b.jsonl": lines(ASKED | row)}).cases
    assert case.question.startswith(f"{QUESTION}\n\nA. Aileron\nB. Rudder\nC. Elevator\n")
    assert (case.checks.choice.answer, case.reference) == ("B", "Rudder")


def indexed(*indexes):
    return lines(*({"question": f"Q{n}?", "choices": OPTIONS, "answer": n} for n in indexes))


@pytest.mark.parametrize(("indexes", "letters"), [((0, 1), ["A", "B"]), ((1, 3), ["A", "C"])])
def test_an_index_counts_from_where_the_file_proves(tmp_path, indexes, letters):
    assert keys(load(tmp_path, {"b.jsonl": indexed(*indexes)})) == letters


def test_an_index_that_the_file_does_not_prove_needs_first_index(tmp_path):
    assert "first_index = 0" in problem(tmp_path, {"b.jsonl": indexed(1, 2)})
    assert "neither all from 0" in problem(tmp_path, {"b.jsonl": indexed(0, 3)})
    for first, letters in ((0, ["B", "C"]), (1, ["A", "B"])):
        assert keys(mapped(tmp_path, "b.jsonl", indexed(1, 2), first_index=first).suite) == letters


def test_several_right_letters_are_a_set(tmp_path):
    (case,) = load(
        tmp_path, {"b.jsonl": lines(ASKED | {"choices": OPTIONS, "answer": "A, C"})}
    ).cases
    assert [(field.kind, field.answer) for field in case.checks.fields] == [("set", ("A", "C"))]
    assert "Choose all that apply" in case.question


def test_a_key_that_names_no_option_is_refused(tmp_path):
    row = ASKED | {"choices": OPTIONS, "answer": "E"}
    assert "names none of the options" in problem(tmp_path, {"b.jsonl": lines(row)})


def test_a_passage_and_earlier_turns_come_before_the_question(tmp_path):
    turns = [("system", "Be brief."), ("user", "How high is the field?"), ("assistant", "620 ft")]
    row = {"passage": "The field is at 620 ft."}
    row["messages"] = [{"role": role, "content": text} for role, text in turns]
    (case,) = load(tmp_path, {"b.jsonl": lines(row)}).cases
    assert case.question == "The field is at 620 ft.\n\nHow high is the field?"
    assert [(turn.role, turn.content) for turn in case.messages] == turns[:1]
    assert case.checks.numbers[0].value == 620


@pytest.mark.parametrize(
    ("reference", "value"),
    [
        ("3 legs of 9 NM are 3 * 9.\n#### 27", 27),
        (r"So it is $\boxed{-\frac{3}{4}}$.", -0.75),
        ("-7/20", -0.35),
        ("6 (seats)", 6),
        ("The circuit height is 800 ft.", 800),
    ],
)
def test_a_reference_that_holds_one_number_is_that_number(tmp_path, reference, value):
    (case,) = load(
        tmp_path, {"b.jsonl": lines({"question": "How much?", "answer": reference})}
    ).cases
    assert [number.value for number in case.checks.numbers] == [value]


@pytest.mark.parametrize(
    ("reference", "terms"),
    [
        ("icontains: rudder", ("rudder",)),
        ("contains-any: yaw, rudder", (("yaw", "rudder"),)),
        ("contains-all: yaw, rudder", ("yaw", "rudder")),
    ],
)
def test_an_assertion_gives_its_terms(tmp_path, reference, terms):
    (case,) = load(tmp_path, {"b.jsonl": lines(ASKED | {"answer": reference})}).cases
    assert case.checks.terms == terms


@pytest.mark.parametrize(
    "reference",
    [
        "llm-rubric: is polite",
        r"\sqrt{x} + y",
        "It is not more than 5 kt",
        "方向舵控制飞机绕垂直轴的偏航运动",
    ],
)
def test_a_reference_that_right_answers_would_fail_is_left_to_a_judge(tmp_path, reference):
    assert '"judge"' in problem(tmp_path, {"b.jsonl": lines(ASKED | {"answer": reference})})


def test_a_mapping_reaches_into_nested_json(tmp_path):
    rows = [{"text": QUESTION, "answers": OPTIONS, "correct": {"index": 2}, "question": "unused"}]
    mapping = {"content": "text", "choices": "answers", "reference": "correct.index"}
    text = json.dumps({"examples": rows})
    loaded = mapped(tmp_path, "b.json", text, rows="examples", first_index=1, **mapping)
    assert (loaded.suite.cases[0].prompt, keys(loaded.suite)) == (QUESTION, ["B"])
    assert list(loaded.files[0].ignored) == ["question"]


def test_an_unreadable_file_gets_one_message_with_a_mapping_that_works(tmp_path):
    text = "Frage,Eins,Zwei,Drei,Key\n" + "".join(f"Q{n}?,Vx,Vy,Va,C\n" for n in range(20))
    entry = problem(tmp_path, {"b.csv": text}).splitlines()[-1]
    mapping = tomllib.loads(f"entry = {entry}")["entry"]
    suite = mapped(tmp_path, mapping.pop("file"), text, shuffle=False, **mapping).suite
    assert (suite.cases[0].choices, keys(suite)) == (("Vx", "Vy", "Va"), ["C"] * 20)


def test_letters_with_no_options_in_sight_are_refused(tmp_path):
    text = "question,Left,Right,answer\nWhich?,Vx,Vy,B\n"
    assert "would see no options" in problem(tmp_path, {"b.csv": text})


def test_a_mapping_that_names_a_missing_column_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Stem"):
        mapped(tmp_path, "b.csv", "Stem,Key\nHow many?,2\n", content="Stemm", reference="Key")


def test_an_ignored_column_of_running_text_is_named(tmp_path):
    text = "question,answer,author,Briefing\nHow high?,620,kim,The field lies at 620 ft today.\n"
    (warning,) = file_notices(mapped(tmp_path, "b.csv", text).files[0])
    assert "'Briefing'" in warning and "author" not in warning


def test_parquet_gives_the_same_cases_as_json(tmp_path):
    rows = [{"question": f"Q{n}?", "choices": OPTIONS, "answer": n} for n in range(3)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "b.parquet")
    assert load(tmp_path, {"b.parquet": None}).cases == load(tmp_path, {"b.json": rows}).cases


def parquet(folder, columns, **features):
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.table(columns).replace_schema_metadata(about)
    pyarrow.parquet.write_table(table, folder / "b.parquet")
    return {"b.parquet": None}


def test_parquet_labels_bytes_and_images_are_read_as_they_are_meant(tmp_path):
    columns = {"question": ["Höhe?".encode()], "answer": [1], "image": [{"bytes": picture()}]}
    labels = {"_type": "ClassLabel", "names": ["low", "high"]}
    suite = load(tmp_path, parquet(tmp_path, columns, answer=labels))
    assert [(c.prompt, c.checks.terms, c.mode) for c in suite.cases] == [
        ("Höhe?", ("high",), "image")
    ]
    assert list(suite.images.values()) == [picture()]


def test_a_parquet_float32_keeps_its_digits_and_a_category_is_its_text(tmp_path):
    question = pyarrow.array(["How far?"]).dictionary_encode()
    files = parquet(tmp_path, {"question": question, "answer": pyarrow.array([0.1], "float32")})
    plain = {"b.json": [{"question": "How far?", "answer": 0.1}]}
    assert load(tmp_path, files).cases == load(tmp_path, plain).cases


def test_parquet_bytes_that_are_no_text_are_refused(tmp_path):
    files = parquet(tmp_path, {"question": [b"H\xf6he?"], "answer": [1]})
    assert "not UTF-8" in problem(tmp_path, files)


@pytest.mark.parametrize("is_category", [False, True])
def test_a_text_that_parquet_stores_once_counts_for_each_row(tmp_path, monkeypatch, is_category):
    monkeypatch.setattr("avbench_async.suites.files.parquet.MOST_FILE_BYTES", 2**20)
    texts = pyarrow.array(["Which? " * 300] * 1000)
    columns = {"question": texts.dictionary_encode() if is_category else texts}
    files = parquet(tmp_path, columns | {"answer": range(1000)})
    assert "unpacks to more than 1 MB" in problem(tmp_path, files)


def test_a_file_that_exhausts_the_memory_is_named(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise pyarrow.ArrowMemoryError("realloc failed")

    files = parquet(tmp_path, {"question": ["Which?"], "answer": [1]})
    monkeypatch.setattr(pyarrow.parquet.ParquetFile, "iter_batches", fail)
    assert "b.parquet: does not fit into this computer's memory" in problem(tmp_path, files)


def test_a_key_may_be_typed_with_another_minus_sign(tmp_path):
    row = {"question": "What deviation?", "choices": ["ISA+10", "ISA-10"], "answer": "ISA−10"}
    assert keys(load(tmp_path, {"b.json": [row]})) == ["B"]


def test_questions_may_be_the_values_of_an_object(tmp_path):
    document = {name: {"question": f"{name}?", "answer": 1} for name in "XY"}
    assert [case.prompt for case in load(tmp_path, {"b.json": document}).cases] == ["X?", "Y?"]


def test_true_names_the_option_yes(tmp_path):
    row = {"question": "Is it legal?", "choices": ["No", "Yes"], "answer": True}
    assert keys(load(tmp_path, {"b.json": [row]})) == ["B"]


@pytest.mark.parametrize(
    "row",
    [
        {"question": "(Refer to Figure 4.) Which sign is it?"},
        {"question": "What is shown in the picture?"},
        {"question": "Which sign is it? ![](sign.png)"},
        {"question": "Which sign is it?", "plate": "signs/4.JPG"},
        {"question": "Which sign is it?", "figureRef": 4},
    ],
)
def test_a_question_whose_picture_would_not_be_sent_is_refused_or_left_out(tmp_path, row):
    text = lines(
        row | {"answer": "stop"}, {"question": "Fly a figure 8 at what bank?", "answer": 45}
    )
    assert "line 1: " in problem(tmp_path, {"b.jsonl": text})
    assert len(mapped(tmp_path, "b.jsonl", text, image=[]).suite.cases) == 2
    (file,) = mapped(tmp_path, "b.jsonl", text, skip_missing_images=True).files
    assert [case.reference for case in file.cases] == ["45"]
    assert "left out 1 question" in next(file_notices(file))


@pytest.mark.parametrize("is_jsonl", [False, True])
def test_nested_questions_see_their_passage_but_not_its_id(tmp_path, is_jsonl):
    passages = [
        {"id": n, "passage": f"Field {n}.", "qas": [{"question": q, "answer": n} for q in "XY"]}
        for n in (1, 2)
    ]
    text = lines(*passages) if is_jsonl else json.dumps({"data": [{"parts": passages}]})
    loaded = mapped(tmp_path, "b.json", text, rows="qas" if is_jsonl else "data.parts.qas")
    expected = [f"Field {n}.\n\n{q}" for n in (1, 2) for q in "XY"]
    assert [case.question for case in loaded.suite.cases] == expected


def test_files_that_each_count_from_1_load_together(tmp_path):
    files = {name: f"id,question,answer\n1,{name}?,2\n" for name in ("a.csv", "b.csv")}
    assert [case.id for case in load(tmp_path, files).cases] == ["1", "b.csv:1"]
    assert "`id = []`" in problem(tmp_path, {"a.csv": files["a.csv"] + "1,Other?,3\n"})


def test_check_shows_a_prompt_the_checks_and_the_ignored_columns(project, serve):
    row = ASKED | {"choices": OPTIONS, "answer": "B", "author": "kim"}
    project.write([row], endpoints={"a": serve().endpoint()})
    said = project.command("check", "bench.toml")
    assert all(
        part in said
        for part in (
            "1 as a choice, by its letter",
            "'B' is B 'Rudder'",
            "Ignored columns: 'author'",
            "C. Elevator",
        )
    )


def test_rotation_brings_a_favourite_letter_down_to_chance(project, serve):
    rows = [{"question": f"Q{n}?", "choices": OPTIONS, "answer": "A"} for n in range(12)]
    endpoints = {"a": serve(lambda asked: "Answer: A").endpoint()}
    results = project.write(rows, endpoints=endpoints, repeats=3, rotate_choices=True).run()
    assert results["models"][0]["score"] == pytest.approx(1 / 3)
    assert "letter" in [caution["kind"] for caution in results["cautions"]]
