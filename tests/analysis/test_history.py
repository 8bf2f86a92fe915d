"""The leaderboard and the falls, from stored runs."""

import re
from dataclasses import replace

import pytest

from avbench_async.analysis.history import read_history
from avbench_async.record import ModelInfo
from avbench_async.report.history import falls, write_history
from tests.support.runs import CHECKLIST, ERROR, knows, make_run, model, question, right

CASES = [question(n, category="Weather" if n < 30 else "Other") for n in range(90)]


@pytest.fixture
def nights(tmp_path):
    def history_of(*each_night):
        for number, night in enumerate(each_night):
            replies, more = night if isinstance(night, tuple) else (night, {})
            make_run(tmp_path / f"run{number}", **{"cases": CASES, "replies": replies} | more)
        return read_history(sorted(tmp_path.glob("run*")))

    return history_of


def weights(digest):
    return {"models": [model("m", facts=ModelInfo(digest=digest))]}


def test_a_fall_is_named_once_and_the_leaderboard_follows_it(nights):
    steady = {"n": knows(range(10, 90))}
    before, after = {"m": right} | steady, {"m": knows(range(27, 90))} | steady
    history = nights(before, before, after, after)
    assert [(m.name, m.answered) for m in history.models] == [("n", 90), ("m", 90)]
    moved = [[move.category for move in run.moves] for run in history.models[1].runs]
    assert moved == [[], [], [None, "Weather"], []]
    [fall] = falls(history)
    assert fall.startswith("m got worse in the run of 20") and "in Weather, -90.0 points" in fall


def test_no_answer_from_before_a_fall_stays_in_the_entry(nights):
    [m] = nights({"m": right}, ({"m": knows(())}, {"cases": CASES[:30]})).models
    assert (m.score, m.answered, m.runs[1].changes) == (0, 30, ["cases"])


def test_a_second_night_on_the_same_problems_is_no_fresh_evidence(nights):
    [m] = nights(*[{"m": knows(range(60))}] * 3).models
    assert (m.answered, m.on_suite_ci) == (90, m.runs[0].on_suite_ci)


def test_a_partial_run_is_marked_and_does_not_become_the_entry(nights, tmp_path):
    few = {"m": lambda case, _: "Answer: 1" if case in CASES[:3] else None}
    history = nights(({"m": right}, weights("old")), (few, weights("new")))
    [m] = history.models
    assert (m.score, m.runs[1].partial, m.runs[1].changes, falls(history)) == (
        1,
        True,
        ["weights"],
        [],
    )
    write_history(tmp_path, history)
    page = (tmp_path / "history.html").read_text("utf-8")
    assert page.count("<circle") == 1 and "with 3 of 90 scored" in page
    links = re.findall(r'href="\./([^"]+)"', page)
    assert len(links) == 4 and all((tmp_path / link).exists() for link in links)


def test_one_error_is_not_other_cases_and_keeps_the_earlier_answer(nights):
    [m] = nights({"m": right}, {"m": knows(range(89), ERROR)}).models
    assert (m.runs[1].changes, m.runs[1].partial, m.answered) == ([], False, 90)


def test_a_review_counts_wherever_its_answer_is(nights, tmp_path):
    nights({"m": knows(range(3, 90))}, {"m": knows(range(3, 90))})
    rows = "".join(f"m,c{n},right\n" for n in range(3))
    (tmp_path / "run0/reviews.csv").write_text("model,case_id,score\n" + rows)
    assert [run.score for run in nights().models[0].runs] == [1, 1]


def test_grades_from_different_keys_are_not_compared(nights):
    corrected = [replace(case, checks=question(999).checks) for case in CASES]
    [pair] = nights({"old": right}, ({"new": knows(())}, {"cases": corrected})).comparisons
    assert pair.cases == 0


def test_a_review_does_not_count_for_another_answer_to_its_case(nights, tmp_path):
    nights({"m": knows(range(1, 90))}, {"m": knows(range(1, 90), "Answer: 2")})
    (tmp_path / "run0/reviews.csv").write_text("model,case_id,score\nm,c0,right\n")
    assert [run.score == 1 for run in nights().models[0].runs] == [True, False]


def test_another_scorer_is_not_a_fall(nights):
    lenient = {"m": lambda case, _: f"Perhaps {case.checks.numbers[0].value:.0f}.\nAnswer: 1"}
    history = nights((lenient, {"scorers": [CHECKLIST]}), lenient)
    [m] = history.models
    assert ([run.score for run in m.runs], m.runs[1].changes[0]) == ([1, 0], "scorers")
    assert not falls(history)
