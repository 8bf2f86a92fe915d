"""A run folder from elsewhere is data: no link is followed, and damage costs only itself."""

import json

import pytest

from avbench_async.case import image_name
from avbench_async.store.journal import Journal, JournalWriter
from tests.support.runs import make_run, question, questions, results_json, right

PRIVATE = b"a private note"


@pytest.fixture
def run(project):
    return make_run(project.folder / "run", questions(3), {"m": right})


def edit_line(path, number, **changes):
    lines = path.read_text().splitlines()
    lines[number] = json.dumps(json.loads(lines[number]) | changes)
    path.write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("name", ["plan.jsonl", "journal.jsonl", "charts.jsonl"])
def test_a_link_in_place_of_a_file_is_refused(project, run, name):
    outside = project.folder / "outside"
    (run / name).touch()
    (run / name).rename(outside)
    (run / name).symlink_to(outside)
    assert "is a link" in project.command("report", run, exits=2)


@pytest.mark.parametrize("harm", ["link", "linked folder", "other content"])
def test_only_an_image_that_has_its_name_reaches_the_page(project, harm):
    name = image_name(b"a picture" if harm == "other content" else PRIVATE, "png")
    run = make_run(project.folder / "run", [question(0, image=name)], {"m": right})
    outside = project.folder / "outside"
    outside.mkdir()
    (outside / name).write_bytes(PRIVATE)
    if harm == "linked folder":
        (run / "images").symlink_to(outside)
    elif harm == "link":
        (run / "images").mkdir()
        (run / "images" / name).symlink_to(outside / name)
    else:
        outside.rename(run / "images")
    project.command("report", run)
    assert "data:image/png" not in (run / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "damage",
    [{"answer": None}, {"status": "fine"}, {"latency_s": "slow"}, {"episode": 1}, {"key": []}],
)
def test_a_damaged_record_counts_as_not_asked(project, run, damage):
    edit_line(run / "journal.jsonl", 1, **damage)
    edit_line(run / "journal.jsonl", 0, at=1e30)
    project.command("report", run)
    [summary] = results_json(run)["models"]
    assert (summary["answered"], summary["pending"]) == (2, 1)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"repeats": 10**9}, "the limit is 10,000,000"),
        ({"repeats": 0}, "damaged"),
        ({"models": []}, "damaged"),
        ({"round_ends": [4]}, "damaged"),
    ],
)
def test_a_plan_has_the_limits_of_a_bench(project, run, damage, words):
    edit_line(run / "plan.jsonl", 0, **damage)
    assert words in project.command("report", run, exits=2)


def test_the_line_after_a_run_of_zero_bytes_is_found(tmp_path):
    with JournalWriter(tmp_path) as journal:
        journal.append({"status": "answered", "key": "a1", "answer": "7"})
    path = tmp_path / "journal.jsonl"
    path.write_bytes(b'{"status":"answ' + b"\0" * 50 + path.read_bytes())
    with Journal(tmp_path) as journal:
        assert journal.get("a1")["answer"] == "7"
