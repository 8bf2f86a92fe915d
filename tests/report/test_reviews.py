"""reviews.csv, as people save it."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from avbench_async.report import write_reports
from avbench_async.report.cautions import find_cautions
from avbench_async.store.review_table import ReviewRow
from avbench_async.store.reviews import append_row
from tests.engine.test_environments import pump, with_tank
from tests.support.runs import WRONG, knows, make_run, questions
from tests.support.server import Say

SAMPLES = Path(__file__).parents[1] / "store"
HEADER = "model,case_id,score,marked_at\n"


def reviewed(folder, content, replies=None, **plan):
    make_run(folder, questions(4), replies or {"m": knows({2, 3})}, **plan)
    (folder / "reviews.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return write_reports(folder)


@pytest.mark.parametrize(
    "text",
    [
        "model,case_id,score,reviewer\nm,c0,1,Ana\nm,c1,0.5,Ana\n",
        "\ufeffModel;Case ID;Score;Reviewer\r\nM;C0;right;Ana\r\n;;;\r\nm;c1;0,5;Ana\r\n",
        "My reviews\n\nscore\tmodel\tcase_id\treviewer\n100%\tm\tc0\tAna\n50 %\t m \tc1\tAna\n",
    ],
)
def test_reviews_change_the_score_and_reports_give_it_both_ways(tmp_path, text):
    summary = reviewed(tmp_path, text)
    [found] = summary.models
    assert (found.score, found.unreviewed_score, found.reviewed) == (0.875, 0.5, 2)
    assert not find_cautions(summary) and "Ana" in (tmp_path / "report.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("model,case_id,score\nm,c9,1\n", "Row 2: the run has no case 'c9'"),
        ("model,case_id,score\nm,c0,7\n", "not a number from 0 to 1"),
        ("model,case_id,score,repeat\nm,c0,1,1\n", "no repeat"),
        ("model,case_id,score\nm,c0,0,5\n", "more cells than the header"),
        ("who,what\nm,c0\n", "needs a header"),
        (b"model,case_id,score,note\nm,c0,1,caf\xe9\n", "not UTF-8"),
    ],
)
def test_what_cannot_be_used_is_named_and_changes_nothing(tmp_path, content, words):
    summary = reviewed(tmp_path, content)
    assert words in find_cautions(summary)[0].message and summary.models[0].score == 0.5


def test_a_review_lapses_when_its_answer_is_replaced(tmp_path):
    text = "model,case_id,score\nm,c0,1\n"
    assert reviewed(tmp_path, text).models[0].reviewed == 1
    summary = reviewed(tmp_path, text, {"m": lambda *_: WRONG + "1"})
    assert not summary.reviews and "replaced" in summary.unused_reviews[0].reason


def scores(folder):
    return {review.case_id: review.score for review in write_reports(folder).reviews}


def test_a_review_of_an_episode_lapses_when_its_calls_change(project, serve):
    server = serve(lambda _: Say(calls=[("close", {})]))
    (row,) = with_tank(project, server.endpoint()).run()["results"]
    (project.runs()[0] / "reviews.csv").write_text(f"model,case_id,score\nm,{row['case_id']},1\n")
    assert project.run("--resume", "latest")["results"][0]["passed"]
    server.script = lambda _: Say(calls=[pump(10**6), ("close", {})])
    project.write(generation={"temperature": 0.5})
    (again,) = project.run("--resume", "latest")["results"]
    assert again["answer"] == row["answer"] and again["unsafe"] and "review" not in again


@pytest.mark.parametrize("sample", ["reviews_1", "reviews_2"])
def test_stored_reviews_of_episodes_stay_in_force_and_are_tied_to_the_calls(tmp_path, sample):
    folder = shutil.copytree(SAMPLES / "reviews_1", tmp_path / "run")
    shutil.copytree(SAMPLES / sample, folder, dirs_exist_ok=True)
    assert sorted(scores(folder).values()) == [0.5, 1]
    journal = folder / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b'"name":"close"', b'"name":"pump"'))
    assert scores(folder) == {}


def test_other_files_of_reviews_are_copied_in_once_and_the_latest_mark_wins(tmp_path):
    reviewed(tmp_path, "Model;Case ID;Score;Mine\nm;c0;right;kept\n")
    (tmp_path / "reviews (1).csv").write_text(f"{HEADER}m,c1,1,2026-02\nm,c2,0,2026-02\n")
    assert scores(tmp_path) == {"c0": 1, "c1": 1, "c2": 0}
    (tmp_path / "reviews-late.csv").write_text(f"{HEADER}m,c1,0,2026-01\nm,c2,withdrawn,2026-03")
    assert scores(tmp_path) == {"c0": 1, "c1": 1}
    own = tmp_path / "reviews.csv"
    shutil.copy(own, tmp_path / "reviews copy.csv")
    header, first, _, *rest = own.read_text("utf-8").splitlines()
    own.write_text("\n".join([header, first, *rest]), "utf-8")
    assert scores(tmp_path) == {"c0": 1} and first.startswith("m;c0;right;kept")


def test_a_file_that_cannot_be_used_is_named_and_the_others_count(tmp_path):
    (tmp_path / "reviews (1).csv").write_text("who,what\n")
    summary = reviewed(tmp_path, "model,case_id,score\nm,c0,1\nm,c1,0,5\n")
    assert "reviews (1).csv needs a header" in find_cautions(summary)[0].message
    append_row(tmp_path, ReviewRow(model="m", case_id="c2", score="0"))
    assert scores(tmp_path) == {"c0": 1, "c2": 0}


def test_a_review_waits_beside_a_damaged_file_until_that_is_mended(tmp_path):
    damaged = 'model,case_id,score,note\nm,c0,1,"no end\n'
    reviewed(tmp_path, damaged)
    append_row(tmp_path, ReviewRow(model="m", case_id="c1", score="1"))
    assert scores(tmp_path) == {"c1": 1} and (tmp_path / "reviews.csv").read_text() == damaged
    (tmp_path / "reviews.csv").write_text(damaged.replace('"', ""))
    append_row(tmp_path, ReviewRow(model="m", case_id="c1", score="0"))
    assert scores(tmp_path) == {"c0": 1, "c1": 0}


def test_writers_at_the_same_time_lose_no_row(tmp_path):
    make_run(tmp_path, questions(12), {"m": knows({})})
    rows = [ReviewRow(model="m", case_id=f"c{n}", score="1") for n in range(12)]
    with ThreadPoolExecutor(4) as writers:
        list(writers.map(append_row, [tmp_path] * 12, rows))
    assert len(scores(tmp_path)) == 12


def test_a_link_is_neither_read_nor_written_through(tmp_path):
    outside, content = tmp_path / "private.csv", "model,case_id,score\nm,c0,1\n"
    outside.write_text(content)
    folder = make_run(tmp_path / "run", questions(2), {"m": knows({})})
    (folder / "reviews.csv").symlink_to(outside)
    append_row(folder, ReviewRow(model="m", case_id="c1", score="1"))
    assert scores(folder) == {"c1": 1} and outside.read_text() == content
