import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avbench_async.case import NumberCheck
from avbench_async.errors import UsageError
from tests.suites.loading import load, problem, problems

CLEAN = 'content,reference\nHöhe?,1416.5 ft\n"Mass, in all?\nSay ""lb"".","1,250 lb"\n'
ROWS = '"Höhe?"{0}1416.5 ft\n"Mass, in all?\nSay ""lb""."{0}"1,250 lb"\n'
SAVED = {
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR alone": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": "content;reference\n" + ROWS.format(";"),
    "tabs": "content\treference\n" + ROWS.format("\t"),
    "declared separator": "sep=|\ncontent|reference\n" + ROWS.format("|"),
    "decimal commas": "content;reference\n"
    + ROWS.format(";").replace("6.5", "6,5").replace("1,2", "1.2"),
    "synonyms": " QUESTION , Correct_Answer \n" + ROWS.format(", "),
    "spaces round quoted cells": "content,reference\n"
    + ROWS.format(" , ").replace('b"\n', 'b" \n'),
    "title": "Questions\nQuiz 3; winter, draft\n\n" + CLEAN,
    "empty rows": CLEAN.replace("ft\n", "ft\n\n , \n") + ",,,\n",
    "extra columns": "content,reference,model,notes,\n"
    + ROWS.format(",").replace("ft", "ft,x,y,z"),
    "trailing separators": CLEAN.replace("ft\n", "ft,\n"),
    "header repeated": CLEAN.replace("ft\n", "ft\ncontent,reference\n"),
    "total": CLEAN + "Total,2666.5\n",
}


def test_a_table_needs_only_questions_and_references(tmp_path):
    first, second = load(tmp_path, {"quiz.csv": CLEAN}).cases
    assert (first.prompt, first.checks.numbers) == (
        "Höhe?",
        (NumberCheck(1416.5, 0.05, unit="ft"),),
    )
    assert (second.prompt, second.reference) == ('Mass, in all?\nSay "lb".', "1,250 lb")
    assert second.checks.numbers == (NumberCheck(1250, 0.5, unit="lb"),)


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_reads_as_a_clean_one(tmp_path, form):
    def meaning(text):
        return [(c.id, c.prompt, c.checks) for c in load(tmp_path, {"quiz.csv": text}).cases]

    assert meaning(SAVED[form]) == meaning(CLEAN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("content,reference\nMass?,1,250 lb\n", ["row 2", "3 cells", "quotes"]),
        ("content,reference,notes\nA?,1,\nMass?,1,250 lb,\n", ["row 3", "4 cells"]),
        ('content,reference\nA?,1\n"B?,2\nC?,3\n', ["row 3", "quote"]),
        ('content,reference\n"A?,1\n"B?",2\n', ["row 2", "quote"]),
        ("content,reference,tolerence\nA?,1,1\nB?,2,1\n", ["'tolerence'", "'tolerance'"]),
        ("content,reference,Tolerance (%)\nA?,1,1\n", ["'Tolerance (%)'", "'tolerance'"]),
        ("content,reference,notes\nMass?,1,250 lb\n", ["row 2", "split at its comma"]),
        ("content,reference,tolerance\nMass?,1,250\n", ["row 2", "split at its comma"]),
        ("content,reference,Tol (kt)\nA?,1,1\n", ["'Tol (kt)'", "'tolerance'"]),
        ("content,Answer (kt)\nA?,1\n", ["'Answer (kt)'", "'answer'"]),
        ("Question #,Text,Answer\n1,A?,1\n", ["'Question #'", "'content'"]),
        ("promt,reference\nA?,1\n", ["'promt'", "'prompt'"]),
        ("content,refrence\nA?,1\n", ["'refrence'", "'reference'"]),
        ("question,answer,reference\nA?,1,PHAK\n", ["'answer'", "'reference'", "Rename"]),
        ("content,reference,reference\nA?,1,2\n", ["row 1", "twice"]),
        ("id,text,answer\n1,A?,1\n", ['content = "text"']),
        ("What is Vx?,62\n", ["no header", "What is Vx?"]),
        ("content,reference\nA?,1\n,2\n", ["row 3", "no question"]),
        ("content,reference\nA?,1\nB?\n", ["row 3", "no reference", "judge"]),
        ("content,reference\n", ["no cases"]),
        ("", ["no cases"]),
        ("content,reference\nHöhe?,1\n".encode("cp1252"), ["not UTF-8", "line 2", "CSV UTF-8"]),
        ("content,reference\nA?,1\n".encode("utf-16"), ["not UTF-8"]),
        ("content,reference\nA?,1\n".encode("utf-16-le"), ["not UTF-8"]),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_with_its_cause(tmp_path, text, words):
    message = problem(tmp_path, {"quiz.csv": text})
    assert message.startswith("quiz.csv: ")
    assert [word for word in words if word not in message] == []


def test_rows_above_a_broken_quote_are_still_checked(tmp_path):
    found = problems(tmp_path, {"quiz.csv": 'content,reference,tolerance\nA?,1,-1\n"B?,2,\n'})
    assert sorted("negative" in one for one in found) == [False, True]


def test_a_cell_may_hold_a_whole_manual(tmp_path):
    (one,) = load(tmp_path, {"quiz.tsv": f"content\treference\n{'x' * 300_000}\t1\n"}).cases
    assert len(one.prompt) == 300_000


def test_editing_a_table_leaves_the_ids_of_other_rows(tmp_path):
    def ids(*rows):
        return [
            c.id for c in load(tmp_path, {"q.csv": "\n".join(["No.,content,answer", *rows])}).cases
        ]

    before = ids("1,A?,1", "2,B?,2", "3,B?,2")
    assert ids("1,New?,0", "2,A?,7", "3,B?,2", "4,B?,2")[1:] == before
    assert len(set(before)) == 3


def test_a_derived_id_is_the_same_in_every_release(tmp_path):
    (one,) = load(tmp_path, {"q.csv": "content,reference\nTakeoff weight?,1"}).cases
    assert one.id == "q-7833214c57d3"


def test_a_category_has_one_spelling(tmp_path):
    text = "topic,content,answer\nWeather,A?,1\nWEATHER ,B?,2\n,C?,3"
    categories = [c.category for c in load(tmp_path, {"q.csv": text}).cases]
    assert categories == ["Weather", "Weather", "General"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.text(',;\t"|\n é1', max_size=12), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_question_survives_being_saved(tmp_path_factory, texts, separator):
    prompts = [f"Q{text}?" for text in texts]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(
        [["content", "answer"], *([p, 1] for p in prompts)]
    )
    suite = load(tmp_path_factory.getbasetemp(), {"any.csv": file.getvalue()})
    assert [c.prompt for c in suite.cases] == prompts


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(["content,reference,tolerance,unit\nQ,", "question;answer\nQ;", "", "sep="]),
    st.lists(st.sampled_from([*',;"\n\\ .-±%:/10²e', "999", "kt", "FL", "A", "nan"]), max_size=12),
)
def test_no_text_ends_in_a_traceback(tmp_path_factory, head, pieces):
    try:
        suite = load(tmp_path_factory.getbasetemp(), {"any.csv": head + "".join(pieces)})
    except UsageError as error:
        assert all(one.startswith("any.csv: ") for one in error.problems)
    else:
        assert all(c.checks for c in suite.cases)


@pytest.mark.parametrize("tolerance", ["± Tolerance", "Tolerance (+/-)", "abs_tolerance"])
def test_headers_as_people_word_them(tmp_path, tolerance):
    text = f"Question #,Question,Answer,{tolerance},Answer unit\n1,How high?,900,100,ft\n"
    (case,) = load(tmp_path, {"quiz.csv": text}).cases
    assert (case.prompt, case.checks.numbers) == ("How high?", (NumberCheck(900, 100, unit="ft"),))
