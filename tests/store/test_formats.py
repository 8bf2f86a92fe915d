"""What a format stored must open, whole, for ever. Never regenerate a `format_N/` folder."""

import json
import shutil
from pathlib import Path

import pytest

import avbench_async as av

SAMPLE = Path(__file__).parent / "format_1"


@pytest.fixture
def sample(project):
    shutil.copytree(SAMPLE, project.folder, dirs_exist_ok=True)
    return project.folder / "run"


def rows_of(run):
    rows = json.loads((run / "results.json").read_bytes())["results"]
    return [
        (r["model"], r["case_id"], r["repeat"], r["status"], r["answer"], r["scores"]) for r in rows
    ]


def stored_rows():
    judged = {"final": 1, "judge": 0.8}
    unscored = {"final": None, "judge": None}
    return [
        *[
            (m, "q0", n, "answered", "Answer: 7000", judged)
            for m in ("eyes", "blind")
            for n in (0, 1)
        ],
        *[("eyes", "q1", n, "answered", "Answer: 7001", judged) for n in (0, 1)],
        *[("blind", "q1", n, "skipped", None, unscored) for n in (0, 1)],
    ]


def test_a_stored_run_is_reported_whole(project, sample):
    project.command("report", sample)
    assert rows_of(sample) == stored_rows()


def test_a_stored_run_resumes_without_asking_anything(project, sample, serve, monkeypatch):
    server = serve()
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    # Two more ratings are of an image with no reference. They show, but would not be asked today.
    assert "0 requests to ask, 10 reused" in project.command("run", "--resume", sample)
    assert rows_of(sample) == stored_rows()
    assert not server.requests + server.trials


def test_a_newer_format_is_refused_and_left_alone(project, sample):
    plan = sample / "plan.jsonl"
    newer = plan.read_bytes().replace(b'"format":1', b'"format":99')
    plan.write_bytes(newer)
    for command in (["report", sample], ["run", "--resume", sample]):
        assert "Upgrade" in project.command(*command, exits=2)
    assert plan.read_bytes() == newer


def test_a_damaged_plan_is_written_again_around_the_answers(project, sample, serve, monkeypatch):
    server = serve(models="mj")
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    (sample / "plan.jsonl").write_bytes(b"\0" * 100)
    assert "Delete it" in project.command("run", "--resume", sample, exits=2)
    (sample / "plan.jsonl").unlink()
    project.command("run", "--resume", sample)
    assert rows_of(sample) == stored_rows()
    assert not server.requests


def test_a_stored_catalog_opens(sample):
    with av.PromptCatalog("catalog.db") as catalog:
        stored = catalog.retrieve_last("sample", "eyes")
    assert (stored.version, stored.prompt, stored.metrics["score"]) == (1, "Now: {content}", 1)


@pytest.fixture
def settled(project):
    """A settling run of format 2, with an image, a review and answers reused from another run."""
    shutil.copytree(SAMPLE.with_name("format_2"), project.folder, dirs_exist_ok=True)
    return project.folder / "results" / "run"


def assert_whole(run):
    results = json.loads((run / "results.json").read_bytes())
    assert (results["settled"]["outcome"], results["settled"]["models"]) == ("best", ["good"])
    figures = [(m["name"], m["answered"], m["reused"], m["reviewed"]) for m in results["models"]]
    assert figures == [("good", 24, 24, 1), ("poor", 24, 0, 1)]


def test_a_stored_race_is_reported_whole(project, settled):
    project.command("report", settled)
    assert_whole(settled)
    assert "data:image/png" in (settled / "report.html").read_text("utf-8")


def test_a_stored_race_resumes_without_asking_anything(project, settled, serve, monkeypatch):
    server = serve(models=["good", "poor"])
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    assert "0 requests to ask, 48 reused" in project.command("run", "--resume", settled)
    assert_whole(settled)


def test_history_keeps_the_keys_of_its_first_format(project, settled):
    stored = json.loads((project.folder / "history.json").read_bytes())
    project.command("history")
    today = json.loads((settled.parent / "history.json").read_bytes())
    for old, new in zip(stored["models"], today["models"], strict=True):
        assert (old["name"], old["score"]) == (new["name"], new["score"])
        assert old.keys() <= new.keys() and old["runs"][0].keys() <= new["runs"][0].keys()


def test_a_run_of_format_3_is_reported_whole_and_resumes(project, serve, monkeypatch):
    """It has set-ups, examples, a baseline and a requirement, and its server was upgraded."""
    shutil.copytree(SAMPLE.with_name("format_3"), project.folder, dirs_exist_ok=True)
    run, server = project.folder / "results" / "run", serve(models=["good", "poor"])
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    for command in (["report", run], ["run", "--resume", run]):
        project.command(*command, exits=(0, 1))
        results = project.results()
        figures = [(m["score"], m["answered"], m["memory_mb"]) for m in results["models"]]
        assert figures == [(1, 10, 1000)] * 2 + [(0, 10, 1000)] * 2
        assert results["models"][1]["varied"] and len(results["requirements"]) == 4
        assert {change["difference"] for change in results["changes"]} == {0, 1}
    assert not server.requests
