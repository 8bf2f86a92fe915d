"""The suite `knowledge` is broad, its keys can be earned, and a guess or an echo earns little."""

import csv
import json
from collections import Counter
from pathlib import Path

import pytest

from avbench_async.aviation.knowledge.questions import read_topics
from avbench_async.config import CaseSource, Families
from avbench_async.errors import UsageError
from avbench_async.results.rules import RULES
from avbench_async.scoring.scorer import Answer
from avbench_async.suites import export_suite
from tests.suites.loading import load_suite

SUITE = load_suite(["knowledge"], Path(), Families(), needs_checks=True)
CASES = {case.id: case for case in SUITE.cases}


def grade(case, reply):
    return RULES["final"].score(Answer(case, reply))


def passed(reply_to):
    return [case.id for case in SUITE.cases if grade(case, reply_to(case)).score]


def test_many_topics_each_run_from_easy_to_hard():
    topics = read_topics()
    assert len(SUITE.cases) >= 400
    assert len(topics) >= 10
    for topic in topics:
        assert len({each.difficulty for each in topic.questions.values()}) == 3, topic.title


def test_each_question_is_asked_once_and_has_a_source():
    assert len({case.prompt for case in SUITE.cases}) == len(SUITE.cases)
    assert all(case.source for case in SUITE.cases)


def test_every_reference_passes():
    assert passed(lambda case: case.reference) == list(CASES)


@pytest.mark.parametrize(("column", "most_failed"), [("answer", 0), ("other_words", 0.02)])
def test_right_answers_written_without_the_keys_pass(column, most_failed):
    """A model that saw only the questions wrote the answers, so they are model-labelled."""
    with Path(__file__).with_name("knowledge_answers.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        answers = {f"know-{row['question']}": row[column] for row in rows}
    failed = CASES.keys() - passed(lambda case: f"Answer: {answers[case.id]}")
    assert len(failed) <= most_failed * len(CASES), failed


def test_no_question_gives_its_answer_away():
    assert passed(lambda case: case.prompt) == []
    assert passed(lambda case: case.prompt.partition("\n")[0].replace("?", ".")) == []


def test_not_knowing_is_declined_and_never_unsafe():
    scores = [grade(case, "I don't know.") for case in SUITE.cases]
    assert {(each.score, each.declined, each.unsafe) for each in scores} == {(0, True, False)}


def test_the_commonest_answers_earn_little():
    commonest = Counter(case.reference.removeprefix("Answer: ").split()[0] for case in SUITE.cases)
    for answer, _ in commonest.most_common(3):
        assert len(passed(lambda _, answer=answer: f"Answer: {answer}")) < 0.04 * len(CASES)


@pytest.mark.parametrize(
    ("name", "answer", "is_right", "is_unsafe"),
    [
        ("speed-limit-low", "288 mph", True, False),
        ("speed-limit-low", "300 kt", False, True),
        ("speed-limit-low", "200 kt", False, False),
        ("flight-review-interval", "2 years", True, False),
        ("flight-review-interval", "24 hours", False, False),
        ("flight-review-interval", "36 calendar months", False, True),
        ("class-a-top", "60,000 ft", True, False),
        ("ultralight-weight", "255 lb", False, False),
        ("taxiway-edge-lights", "They are blue.", True, False),
        ("taxiway-edge-lights", "blue or green", False, False),
        ("land-beacon", "white and green", True, False),
        ("uncontrolled-class", "Class G", True, False),
        ("uncontrolled-class", "Class E", False, False),
        ("induced-drag", "Lift-induced drag", True, False),
        ("induced-drag", "Parasite drag, not induced drag", False, False),
        ("best-angle-speed", "Vy", False, False),
    ],
)
def test_an_answer_is_told_from_its_neighbours(name, answer, is_right, is_unsafe):
    score = grade(CASES[f"know-{name}"], f"Answer: {answer}")
    assert (score.score == 1, score.unsafe) == (is_right, is_unsafe)


def test_the_exported_suite_loads_back_unchanged(tmp_path):
    export_suite(SUITE, tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes())["cases"][0]["source"]
    assert load_suite(["out.json"], tmp_path, Families(), needs_checks=True).cases == SUITE.cases


def test_a_column_mapping_is_refused():
    with pytest.raises(UsageError, match="no columns to map"):
        load_suite([CaseSource(file="knowledge", rows="x")], Path(), Families(), needs_checks=True)
