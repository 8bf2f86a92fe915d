"""Cautions and counts in a summary."""

from avbench_async.report import write_reports
from avbench_async.report.cautions import find_cautions
from tests.support.runs import (
    FINAL,
    JUDGE,
    knows,
    make_run,
    model,
    question,
    questions,
    right,
)


def summarise(folder, cases, replies, *more, **plan):
    return write_reports(make_run(folder, cases, replies, *more, **plan))


def kinds(summary):
    return [(caution.kind, caution.model) for caution in find_cautions(summary)]


def test_a_clean_run_has_no_caution_and_says_so(tmp_path):
    assert not kinds(summarise(tmp_path, questions(4), {"m": right}))
    assert "Nothing went wrong" in (tmp_path / "report.html").read_text("utf-8")


def test_empty_answers_and_unwanted_thinking_are_named_in_every_report(tmp_path):
    replies = {"m": knows({0, 1}, {"answer": " ", "reasoning": "Hmm."})}
    summary = summarise(tmp_path, questions(4), replies)
    assert kinds(summary) == [("thinking", "m"), ("empty", "m")] and summary.models[0].empty == 2
    for name in ("report.html", "report.md"):
        text = (tmp_path / name).read_text("utf-8")
        assert "2 empty answers" in text and "Nothing went" not in text


def test_a_few_empty_answers_get_a_caution_only_beside_a_narrow_gap(tmp_path):
    def empty_in_three(known):
        return lambda case, _: "" if int(case.id[1:]) > 96 else knows(range(known))(case, 0)

    wide = summarise(tmp_path / "wide", questions(100), {"a": right, "b": empty_in_three(50)})
    narrow = summarise(tmp_path / "narrow", questions(100), {"a": right, "b": empty_in_three(93)})
    assert (kinds(wide), kinds(narrow)) == ([], [("empty", "b")]) and narrow.verdict.recommended
    assert "Nothing went wrong" not in (tmp_path / "wide/report.html").read_text("utf-8")


def test_scores_near_zero_recommend_nobody(tmp_path):
    summary = summarise(tmp_path, questions(200), {"a": knows(range(12)), "b": knows(())})
    assert kinds(summary) == [("near_zero", None)] and not summary.verdict.recommended


def test_a_judge_is_doubted_when_it_disagrees_or_competes(tmp_path):
    judge = JUDGE.model_copy(update={"judge": model("a")})
    replies = {"a": knows(range(10))}
    summary = summarise(tmp_path, questions(20), replies, [judge, FINAL], lambda *_: {"score": 1})
    assert kinds(summary) == [("judge", None), ("judge", "a")]
    assert (summary.agreement[0].kappa, summary.agreement[0].only_judge_passed) == (0, 10)


def test_the_weakest_family_and_the_largest_solved_size_are_given(tmp_path):
    cases = [question(n, family="dial" if n < 3 else "easy", size=10 * n or 5) for n in range(6)]
    [found] = summarise(tmp_path, cases, {"m": knows({0, 1, 3, 4, 5})}).models
    assert [skill.name for skill in found.weakest] == ["dial"]
    assert (found.sizes["dial"].solved, found.sizes["dial"].asked) == (10, 20)


def test_models_whose_long_replies_are_the_same_text_are_named(tmp_path):
    def working(words):
        return lambda case, _: f"For {case.id} I {words} the parts. " * 5 + right(case)

    replies = {"base": working("add"), "tuned": working("add"), "other": working("sum")}
    summary = summarise(tmp_path, questions(24), replies | {"short": right, "brief": right})
    assert kinds(summary) == [("identical", "tuned")]
