import csv
from dataclasses import replace
from typing import get_args

import pytest

from avbench_async.case import Checks, NumberCheck
from avbench_async.config import Generation
from avbench_async.errors import Cause, UsageError
from avbench_async.record import ModelInfo
from avbench_async.report import write, write_reports
from avbench_async.report.advice import ADVICE
from avbench_async.results.reader import read_results
from avbench_async.store.plan import PlannedScorer
from tests.support.runs import (
    ERROR,
    FINAL,
    JUDGE,
    WRONG,
    knows,
    make_run,
    model,
    question,
    questions,
    results_json,
    right,
)

REPORTS = ("results.json", "results.csv", "report.md", "report.html")


def read_reports(folder):
    return [(folder / name).read_bytes() for name in REPORTS]


def test_a_result_holds_the_question_the_answer_and_what_was_read(tmp_path):
    reply = {"answer": "Answer: 7", "reasoning": "Maybe 500.", "latency_s": 2.5}
    models = [model("m", prompt="Be brief. {content}")]
    write_reports(make_run(tmp_path, questions(1), {"m": lambda *_: reply}, models=models))
    results = results_json(tmp_path)
    (row,) = results["results"]
    assert (results["format"], results["status"]) == (1, "complete")
    assert (row["prompt"], row["answer"]) == ("Be brief. Sum 0?", "Answer: 7")
    assert (row["reasoning"], row["timing"]["latency_s"]) == ("Maybe 500.", 2.5)
    assert (row["score"], row["passed"], row["scores"]) == (0, False, {"final": 0, "checklist": 0})
    assert [(check["expected"], check["found"]) for check in row["checks"]] == [("500", "7")]
    assert list(read_results(tmp_path)) == [row]


def test_only_answers_are_scored_and_everything_else_is_counted(tmp_path):
    cases = [*questions(5), question(5, image="chart.png", mode="image")]
    replies = [right(cases[0]), WRONG, {"answer": "So", "truncated": True}, ERROR, None, None]
    blind = [model("m", facts=ModelInfo(vision=False), generation=Generation(max_tokens=9))]
    make_run(tmp_path, cases, {"m": lambda case, _: replies[int(case.id[1:])]}, models=blind)
    summary = write_reports(tmp_path)
    (m,) = summary.models
    assert (m.planned, m.answered, m.errors, m.pending, m.skipped, m.truncated) == (
        6,
        3,
        1,
        1,
        1,
        1,
    )
    assert m.score == m.pass_rate == pytest.approx(1 / 3)
    assert not summary.complete
    rows = [(row["status"], row["score"]) for row in results_json(tmp_path)["results"]]
    assert rows[3:] == [("error", None), ("skipped", None)]
    image = m.breakdown["mode"]["image"]
    assert (image.planned, image.skipped, image.errors, image.score) == (1, 1, 0, None)
    assert [problem.kind for problem in m.problems] == ["errors", "pending", "truncated", "skipped"]
    assert (
        "Raise generation.max_tokens" in results_json(tmp_path)["models"][0]["problems"][2]["fix"]
    )


@pytest.mark.parametrize(("provider", "pending"), [("ollama", 1), ("python", 0)])
def test_an_answer_that_is_due_to_be_asked_again_is_pending(tmp_path, provider, pending):
    capped = {"answer": "So", "truncated": True, "cut_by": "max_tokens"}
    uncapped = [model("m").model_copy(update={"provider": provider})]
    make_run(tmp_path, questions(1), {"m": lambda *_: capped}, models=uncapped)
    assert write_reports(tmp_path).models[0].pending == pending


def test_a_skip_leaves_the_run_complete(tmp_path):
    blind = [model("m", facts=ModelInfo(vision=False))]
    cases = [question(0, image="chart.png")]
    summary = write_reports(make_run(tmp_path, cases, {"m": lambda *_: None}, models=blind))
    assert summary.complete
    assert (summary.models[0].score, summary.models[0].ci) == (None, None)


def test_every_cause_has_its_fix():
    assert set(get_args(Cause)) <= set(ADVICE)


def judge_by_case(case, answer):
    return {
        "c0": {"score": 0.7, "reason": "Terse.", "input_tokens": 90, "output_tokens": 9},
        "c1": {"status": "error", "cause": "verdict", "error": "no rating"},
    }.get(case.id)


def test_without_the_ranking_verdict_an_answer_is_kept_and_ungraded(tmp_path):
    replies = {"m": lambda case, _: {"answer": right(case), "output_tokens": 2}}
    make_run(tmp_path, questions(3), replies, [JUDGE, FINAL], judge_by_case, pass_threshold=0.7)
    summary = write_reports(tmp_path)
    rated, unreadable, unasked = results_json(tmp_path)["results"]
    assert (rated["score"], rated["passed"], rated["reasons"]) == (0.7, True, {"judge": "Terse."})
    assert rated["checks"][0]["passed"]
    for row in (unreadable, unasked):
        assert (row["status"], row["score"], row["passed"]) == ("ungraded", None, None)
    assert (unreadable["answer"], unreadable["error"]) == ("Answer: 501", "no rating")
    (m,) = summary.models
    assert (m.answered, m.ungraded, m.score, summary.complete) == (1, 2, 0.7, False)
    assert (m.output_tokens, summary.judge_tokens.output) == (6, 9)


def test_without_a_later_verdict_the_score_stands_and_the_run_is_partial(tmp_path):
    summary = write_reports(
        make_run(tmp_path, questions(3), {"m": right}, [FINAL, JUDGE], judge_by_case)
    )
    (m,) = summary.models
    assert (m.answered, m.ungraded, m.unrated, m.score, summary.complete) == (3, 0, 2, 1, False)
    assert (m.by_scorer["judge"].score, m.by_scorer["judge"].answered) == (0.7, 1)


def test_a_case_without_checks_is_scored_by_the_next_scorer(tmp_path):
    cases = [question(0, checks=Checks())]
    make_run(tmp_path, cases, {"m": lambda *_: "Lift."}, [FINAL, JUDGE], judge_by_case)
    (row,) = read_results(tmp_path)
    assert (row["score"], row["scores"], row["checks"]) == (0.7, {"final": None, "judge": 0.7}, [])


def test_named_mistakes_are_counted_out_of_the_answers_that_could_make_them(tmp_path):
    checks = Checks(numbers=(NumberCheck(value=108, mistakes={"ignored variation": 100}),))
    cases = [question(n, checks=checks) for n in range(4)] + [question(4)]
    replies = ["Answer: 100", "Answer: 100", "Answer: 108", ERROR, "Answer: 100"]
    write_reports(make_run(tmp_path, cases, {"m": lambda case, _: replies[int(case.id[1:])]}))
    assert "m: ignored variation in 2 of 3" in (tmp_path / "report.md").read_text("utf-8")


def test_answers_on_which_the_two_rules_disagree_are_listed(tmp_path):
    replies = {"m": lambda case, _: "First I get 500.\nAnswer: 501"}
    (found,) = write_reports(make_run(tmp_path, questions(2), replies)).disagreements
    assert (found.case_id, found.final, found.checklist) == ("c0", 0, 1)
    assert "501" in found.reason


def test_a_case_is_suspect_only_if_several_models_answered_and_all_missed(tmp_path):
    replies = {"a": knows({0}), "b": lambda case, _: ERROR if case.id == "c2" else WRONG}
    assert write_reports(make_run(tmp_path, questions(3), replies)).missed_cases == ["c1"]


def test_speed_is_summed_up_from_the_records(tmp_path):
    def reply(case, repeat):
        times = {"latency_s": repeat + 1, "first_token_s": 0.1, "generation_s": 0.5, "load_s": 60}
        return {"answer": WRONG, "output_tokens": 10 * repeat + 10} | times

    (m,) = write_reports(make_run(tmp_path, questions(1), {"m": reply}, repeats=4)).models
    assert (m.speed.median_latency_s, m.speed.p95_latency_s) == (2.5, 3.85)
    assert (m.speed.median_first_token_s, m.speed.tokens_per_s, m.output_tokens) == (0.1, 50, 100)


def test_rebuilding_gives_the_same_bytes(tmp_path):
    cases = [replace(case, family=f"f{n % 7}") for n, case in enumerate(questions(30))]
    write_reports(make_run(tmp_path, cases, {"a": knows(range(20)), "b": knows(range(9, 30))}))
    before = read_reports(tmp_path)
    write_reports(tmp_path)
    assert read_reports(tmp_path) == before


def test_a_failure_part_way_leaves_the_old_reports(tmp_path, monkeypatch):
    write_reports(make_run(tmp_path, questions(2), {"m": right}))
    before, files = read_reports(tmp_path), set(tmp_path.iterdir())
    make_run(tmp_path, questions(3), {"m": right})

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(write, "write_page", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_reports(tmp_path)
    assert (read_reports(tmp_path), set(tmp_path.iterdir())) == (before, files)


def test_a_run_that_asked_nothing_yet_has_reports(tmp_path):
    write_reports(make_run(tmp_path, questions(2), {"a": lambda *_: None, "b": lambda *_: None}))
    results = results_json(tmp_path)
    assert (results["status"], results["results"]) == ("partial", [])
    with (tmp_path / "results.csv").open(encoding="utf-8-sig", newline="") as table:
        assert [row[:2] for row in csv.reader(table)] == [["model", "case_id"]]


def test_a_rule_from_a_later_version_is_named(tmp_path):
    make_run(tmp_path, questions(1), {"m": right}, [PlannedScorer(name="oracle")])
    with pytest.raises(UsageError, match=r"'oracle'.*Upgrade"):
        write_reports(tmp_path)
