"""reviews.csv, as people save it."""

import pytest

from avbench_async.report import write_reports
from avbench_async.report.cautions import find_cautions
from tests.support.runs import WRONG, knows, make_run, questions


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
