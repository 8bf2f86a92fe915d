import io
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from rich.console import Console

from avbench_async.analysis import compare
from avbench_async.config import Generation
from avbench_async.record import ModelInfo
from avbench_async.report.comparison import show_comparison
from tests.support.runs import (
    CHECKLIST,
    ERROR,
    JUDGE,
    knows,
    make_run,
    model,
    question,
    questions,
    right,
)


def compare_runs(folders, margin=0.03):
    return compare.compare_runs(folders, margin)


def shown(comparison):
    console = Console(file=io.StringIO(), width=80)
    show_comparison(console, comparison)
    return " ".join(console.file.getvalue().split())


def test_it_lists_what_got_better_and_worse_and_writes_nothing(tmp_path):
    old = make_run(tmp_path / "old", questions(20), {"m": knows(range(5))})
    new = make_run(tmp_path / "new", questions(20)[::-1], {"m": knows(range(1, 15))})
    files = set(tmp_path.rglob("*"))
    comparison = compare_runs([old, new])
    (change,) = comparison.changes
    assert [move.case_id for move in change.better] == [f"c{n}" for n in range(5, 15)]
    assert change.test.p_value == pytest.approx(24 / 2**11)
    assert "m (run 2) is clearly better than m (run 1). +45.0 points" in shown(comparison)
    assert "Worse on 1 case: c0 " in shown(comparison)
    assert set(tmp_path.rglob("*")) == files


def test_only_unchanged_cases_are_compared(tmp_path):
    cases = questions(6)
    edited = [
        replace(cases[0], prompt="Reworded?"),
        replace(cases[1], image="new.png"),
        replace(cases[2], checks=question(9).checks),
        replace(cases[3], category="Moved", rubric="Added."),
        cases[4],
        question(7),
    ]
    old = make_run(tmp_path / "old", cases, {"m": right})
    comparison = compare_runs([old, make_run(tmp_path / "new", edited, {"m": right})])
    assert comparison.shared_cases == 2
    assert "3 cases whose prompt, image or key changed" in shown(comparison)
    assert "2 cases not in every run" in shown(comparison)


def test_a_new_reference_changes_a_case_only_for_a_judge(tmp_path):
    def shared(name, **how):
        cases = questions(2), [question(0), question(1, reference="Other.")]
        runs = [make_run(tmp_path / f"{name}{n}", cases[n], {"m": right}, **how) for n in (0, 1)]
        return compare_runs(runs).shared_cases

    assert shared("ruled") == 2
    assert shared("judged", scorers=[JUDGE], judge=lambda *_: {"score": 0.5}) == 1


def test_a_new_model_is_tested_against_the_first_runs_leader(tmp_path):
    old = make_run(tmp_path / "old", questions(9), {"weak": knows({0}), "best": right})
    new = make_run(tmp_path / "new", questions(9), {"weak": knows({0}), "fresh": knows({0})})
    comparison = compare_runs([old, new])
    assert "weak (run 2) is not shown to be worse than weak (run 1)." in shown(comparison)
    assert "fresh (run 2) is clearly worse than best (run 1)." in shown(comparison)
    assert comparison.gate == "passed" and "Not in the last run: best." in shown(comparison)


def test_a_change_of_scorer_is_not_taken_for_progress(tmp_path):
    replies = {"m": lambda *_: "500, 501 or 502.\nAnswer: 1"}
    old = make_run(tmp_path / "old", questions(3), replies)
    comparison = compare_runs([old, make_run(tmp_path / "new", questions(3), replies, [CHECKLIST])])
    assert comparison.changes[0].test.difference == 0
    assert "graded here with: checklist" in shown(comparison)
    judged = make_run(tmp_path / "j", questions(3), replies, [JUDGE], lambda *_: {"score": 0.5})
    assert "no scorer in common" in shown(compare_runs([old, judged]))


def test_runs_with_nothing_in_common_are_refused_and_do_not_pass_the_gate(tmp_path, project):
    old = make_run(tmp_path / "old", [question(0)], {"m": right})
    new = make_run(tmp_path / "new", [question(1)], {"m": right})
    assert "share no unchanged case" in project.command("compare", old, new, exits=2)
    assert "too few cases" in project.command("compare", old, new, "--fail-if-worse", exits=1)
    assert "two or more" in project.command("compare", old, exits=2)


SKIPPED = {"status": "skipped", "cause": "unsupported", "error": "no images"}


@pytest.mark.parametrize(
    ("later", "gate", "words"),
    [
        (right, "passed", "A fall of up to 3.6 points could have been missed."),
        (knows(range(3, 100)), "passed", "-3.0 points"),
        (knows(range(4, 100)), "unsure", "the fall could be chance"),
        (knows(range(6, 100)), "failed", "clearly worse"),
        (knows(range(90), ERROR), "failed", "because of an error or a skip: 10 cases"),
        (knows(range(90), SKIPPED), "failed", "because of an error or a skip: 10 cases"),
        (lambda *_: ERROR, "failed", "-100.0 points"),
        (knows(range(49), None), "unsure", "too few cases in common"),
        (knows(range(50), None), "passed", "Partial: m (run 2) lacks 50 scores."),
    ],
)
def test_the_gate_fails_closed(tmp_path, later, gate, words):
    old = make_run(tmp_path / "old", questions(100), {"m": right})
    comparison = compare_runs([old, make_run(tmp_path / "new", questions(100), {"m": later})])
    assert comparison.gate == gate and words in shown(comparison)


def test_an_old_error_is_no_improvement_and_a_handful_of_cases_is_no_pass(tmp_path):
    old = make_run(tmp_path / "old", questions(20), {"m": knows(range(5), ERROR)})
    [change] = compare_runs([old, make_run(tmp_path / "new", questions(20), {"m": right})]).changes
    assert (change.claims[0].outcome, change.claims[0].cases, change.better) == ("too_few", 5, [])


def test_the_five_percent_is_shared_over_models(tmp_path):
    old = make_run(tmp_path / "old", questions(40), {"m": right, "n": right})
    new = make_run(tmp_path / "new", questions(40), {"m": knows(range(6, 40)), "n": right})
    assert compare_runs([old, new]).gate == "unsure"
    assert compare_runs([old, new], margin=0.2).gate == "passed"


def test_a_lost_topic_fails_the_gate_although_the_whole_is_level(tmp_path, project):
    cases = [question(n, category="<Weather>\x1b" if n < 12 else "Other") for n in range(60)]
    old = make_run(tmp_path / "old", cases, {"m": knows(range(48))})
    new = make_run(tmp_path / "new", cases, {"m": knows(range(12, 60))})
    flags = "--fail-if-worse", "--junit", tmp_path / "ci/gate.xml", "--json"
    assert json.loads(project.command("compare", old, new, *flags, exits=3))["worse"] == [
        "m (run 2)"
    ]
    suite = ElementTree.parse(tmp_path / "ci/gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("3", "1", "0")
    [failed] = suite.findall("testcase[failure]")
    assert failed.get("name") == r"m (run 2): not worse in <Weather>\x1b"


def test_it_names_the_settings_weights_and_servers_that_differ(tmp_path):
    def run(name, cap, digest, server):
        facts = ModelInfo(digest=digest, server=server)
        models = [model("m", generation=Generation(max_tokens=cap), facts=facts)]
        return make_run(tmp_path / name, questions(8), {"m": right}, models=models)

    said = shown(compare_runs([run("a", 500, "d1", "Ollama 1"), run("b", 16, "d2", "Ollama 2")]))
    assert 'digest was "d1", and is "d2"; server was "Ollama 1", and is "Ollama 2"' in said
    assert "max_tokens was 500, and is 16." in said


def test_the_five_percent_is_shared_with_the_topics(tmp_path):
    cases = [question(n, category="ab"[n % 2]) for n in range(100)]
    old = make_run(tmp_path / "old", cases, {"m": right})
    new = make_run(tmp_path / "new", cases, {"m": knows(range(6, 100))})
    assert compare_runs([old, new]).gate == "unsure"  # with one topic, these six losses fail it
