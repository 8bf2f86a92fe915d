"""From one run to the next: `--reuse`, `compare`, `history` and `check`'s estimate."""

import json
import shutil

import pytest

from tests.support.project import model, questions
from tests.support.server import correct


@pytest.fixture
def server(project, serve):
    """After a first run of the model `old`, with `new` added to bench.toml."""
    server = serve(models=["old", "new"])
    project.write(questions(12), endpoints={"a": server.endpoint()}, models=[model("old")]).run()
    project.write(models=[model("old"), model("new")])
    server.requests.clear()
    return server


def get_worse(server):
    server.weights["new"] = "digest-2"
    server.script = lambda asked: correct(asked) if asked.model == "old" else "Answer: 1"


def test_reuse_asks_only_what_is_new_and_leaves_old_runs_alone(project, server):
    [first] = project.runs()
    before = {path: path.read_bytes() for path in first.iterdir()}
    assert "12 requests to ask, 12 reused" in project.command("check", "--reuse")
    results = project.run("--reuse")
    assert {asked.model for asked in server.asked} == {"new"}
    assert [each["reused"] for each in results["models"]] == [12, 0]
    get_worse(server)
    results = project.run("--reuse")
    assert [each["score"] for each in results["models"]] == [1, 0] and len(server.asked) == 24
    assert results["results"][0]["reused_from"] == first.name
    assert {path: path.read_bytes() for path in first.iterdir()} == before


def test_a_review_follows_its_answer_into_the_next_run(project, server):
    (project.runs()[0] / "reviews.csv").write_text("model,case_id,score,reviewer\nold,q3,0,Ana\n")
    [review] = project.run("--reuse")["reviews"]
    assert (review["case_id"], review["reviewer"]) == ("q3", "Ana")


def test_compare_gates_on_a_fall_and_never_compares_an_answer_with_itself(project, server):
    project.run("--reuse")
    get_worse(server)
    project.run("--reuse")
    first, second, third = project.runs()
    project.command("compare", first, third, "--fail-if-worse")  # `new` was not there before
    said = project.command("compare", second, third, "--fail-if-worse", exits=3)
    assert "old (run 2) reuses the answers of old (run 1)" in said and "started 20" in said
    assert "and 7 more" in said
    found = json.loads(project.command("compare", second, third, "--json"))
    assert found["worse"] == ["new (run 2)"] and len(found["changes"]) == 1


def history_of(project):
    project.command("history")
    found = json.loads((project.folder / "results/history.json").read_bytes())
    return {each["name"]: each for each in found["models"]}


def test_history_marks_changes_and_counts_a_reused_answer_once(project, server):
    project.run("--reuse")
    get_worse(server)
    project.run("--reuse")
    models = history_of(project)
    assert [(run["score"], run["changes"]) for run in models["new"]["runs"]] == [
        (1, []),
        (0, ["weights"]),
    ]
    assert [run["reused"] for run in models["old"]["runs"]] == [0, 12, 12]
    assert [(m["rank"], m["answered"], m["score"]) for m in models.values()] == [
        (1, 12, 1),
        (2, 12, 0),
    ]
    assert "Other weights" in (project.folder / "results/history.html").read_text("utf-8")
    for run in project.runs():
        (run / "results.json").unlink()
    assert history_of(project) == models


def test_history_takes_a_new_review_and_passes_over_a_damaged_run(project, server):
    [first] = project.runs()
    (first / "reviews.csv").write_text("model,case_id,score\nold,q3,0.4\n")
    damaged = shutil.copytree(first, first.with_name("damaged"))
    (damaged / "plan.jsonl").write_text("{")
    assert history_of(project)["old"]["score"] == pytest.approx(0.95)
    assert "Left out" in project.output


def test_a_narrower_resume_is_named_until_it_is_widened(project, server):
    for _ in range(2):
        assert project.run("--resume", "latest", "--limit", 3)["cautions"][0]["kind"] == "narrowed"
        assert "has 12 cases, and these flags keep 3" in project.output
    assert project.run("--resume", "latest")["cautions"] == []


def test_a_finished_model_with_new_weights_is_named_until_the_old_ones_return(project, server):
    project.write(models=[model("old")])
    server.weights["old"] = "digest-2"
    assert project.run("--resume", "latest")["cautions"][0]["kind"] == "weights"
    server.stop()
    assert project.run("--resume", "latest")["cautions"][0]["kind"] == "weights"
    server.start()
    server.weights["old"] = "digest-1"
    assert project.run("--resume", "latest")["cautions"] == [] and not server.asked


def test_check_estimates_the_time_and_names_a_small_context(project, server):
    assert "going by a short trial" in project.command("check")
    project.write(models=[model("old")])
    assert "going by earlier runs" in project.command("check")
    long = questions(1, context="METAR " * 2000)
    said = project.write(long, generation={"context": 2048}).command("check")
    assert "too small for 1 case" in said and "Remove generation.context" in said


def test_another_seed_draws_other_problems(project, serve):
    server = serve(lambda _: "Answer: 1")
    project.write(cases=["basics"], families={"variants": 1}, endpoints={"a": server.endpoint()})
    first, second = (project.run(*flags)["results"] for flags in ([], ["--seed", 2]))
    assert not {row["case_id"] for row in first} & {row["case_id"] for row in second}
    assert "--seed" in project.command("run", "--seed", -1, exits=2)
