"""A user's scorer can be stuck, or need the main thread, and the run still ends rightly."""

import signal

import pytest

import avbench_async as av
from avbench_async.scoring import function
from tests.support.project import questions, until

STUCK = """
import pathlib, time

def mark(row):
    if row.id == "q2":
        pathlib.Path("stuck").touch()
        time.sleep(SECONDS)
    return 1
"""
ALARM = """
import signal

def mark(row):
    try:
        signal.signal(signal.SIGUSR1, signal.SIG_DFL)
        return 1
    except Exception:
        return 0
"""


def with_scorer(project, serve, source):
    (project.folder / "own.py").write_text(source)
    return project.write(questions(4), scorers=["own.py:mark"], endpoints={"a": serve().endpoint()})


def test_ctrl_c_ends_a_run_whose_scorer_is_stuck(project, serve):
    process = with_scorer(project, serve, STUCK.replace("SECONDS", "600")).spawn("run")
    until((project.folder / "stuck").exists)
    process.send_signal(signal.SIGINT)
    project.finish(process, exits=130)
    assert project.results()["models"][0]["ungraded"]


def test_a_stuck_scorer_costs_only_its_own_row(project, serve, monkeypatch):
    monkeypatch.setattr(function, "_LONGEST_S", 0.5)
    rows = with_scorer(project, serve, STUCK.replace("SECONDS", "5")).run(exits=1)["results"]
    assert [row["score"] for row in rows] == [1, 1, None, 1]
    assert "did not return" in rows[2]["error"]


def test_a_result_waits_for_the_slower_of_two_scorers(project, serve):
    source = "import time\ndef mark(row): return 1\ndef slow(row): return time.sleep(0.05) or 0.5"
    with_scorer(project, serve, source).write(scorers=["own.py:mark", "own.py:slow"])
    assert [row["scores"]["own.py:slow"] for row in project.run()["results"]] == [0.5] * 4


def test_a_scorer_that_sets_a_signal_handler_works_or_is_told_why_not(project, serve):
    assert with_scorer(project, serve, ALARM).run()["models"][0]["score"] == 1
    with pytest.warns(UserWarning, match="ungraded"):
        rows = av.run().rows  # which runs in another thread
    assert all(row["score"] is None and "main thread" in row["error"] for row in rows)
