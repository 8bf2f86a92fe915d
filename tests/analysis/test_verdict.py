"""Which model is recommended, from stored runs."""

from dataclasses import replace

import pytest

from avbench_async.analysis.summary import summarise_run
from avbench_async.case import Checks, ChoiceCheck, DeclineCheck, NumberCheck
from avbench_async.config import Settle
from avbench_async.report.cautions import find_cautions
from avbench_async.report.verdict import verdict
from avbench_async.store.run import StoredRun
from tests.support.runs import (
    ERROR,
    FINAL,
    WRONG,
    knows,
    make_run,
    model,
    question,
    questions,
    right,
)

SKIPPED = {"status": "skipped", "cause": "unsupported", "error": "the model takes no images"}
NO_ROOM = {"answer": "First we", "truncated": True, "cut_by": "room"}
LEAST = Checks(numbers=(NumberCheck(500, unsafe="below"),))
SAFE, UNSAFE = "Answer: 600", "Answer: 400"


@pytest.fixture
def judge(tmp_path):
    def summary_of(cases, replies, **plan):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        with StoredRun(make_run(folder, cases, replies, [FINAL], **plan)) as run:
            summary = summarise_run(run)
        words, name = str(verdict(summary)), summary.verdict.recommended
        assert words.startswith(f"Use {name}:") if name else "Use " not in words
        return summary

    return summary_of


def variants(families, count, start=0, **fields):
    """Cases in rounds, numbered from `start`. `knows` cannot read their ids, but `number` can."""
    return [
        question(start + n * families + f, id=f"f{f}-s1-v{n + 1}", family=f"f{f}", **fields)
        for n in range(count)
        for f in range(families)
    ]


def number(case):
    return int(case.prompt[4:-1])


def when(is_right, otherwise=WRONG):
    return lambda case, _: right(case) if is_right(number(case)) else otherwise


def settling(cases, size, **plan):
    return {"settle": Settle(), "round_ends": [*range(size, len(cases) + 1, size)], **plan}


@pytest.mark.parametrize("fault", [ERROR, NO_ROOM, None])
def test_a_model_does_not_win_by_having_no_score_where_it_would_be_wrong(judge, fault):
    replies = {"few": knows(range(40), fault), "sound": knows(range(20, 100))}
    summary = judge(questions(100), replies)
    assert (summary.models[0].score, summary.verdict.recommended) == (1, None)
    assert summary.verdict.is_blocked and summary.models[0].on_suite_ci[0] < (0.4 if fault else 1)


def test_a_few_faults_beside_a_wide_gap_change_nothing(judge):
    summary = judge(questions(100), {"a": knows(range(97), ERROR), "b": knows(range(60), WRONG)})
    assert summary.verdict.recommended == "a" and not find_cautions(summary)
    assert "leave out 3 errors, of 200" in verdict(summary).left_out


def test_a_model_with_no_score_at_all_could_be_the_best_unless_it_skipped(judge):
    replies = {"a": right, "b": knows(())}
    assert judge(questions(20), replies | {"c": lambda *_: ERROR}).verdict.models == ["a", "c"]
    assert judge(questions(20), replies | {"c": lambda *_: SKIPPED}).verdict.recommended == "a"


def test_cases_that_nobody_has_been_asked_are_left_out(judge):
    replies = {"a": knows(range(20), None), "b": lambda c, _: WRONG if number(c) < 20 else None}
    summary = judge(questions(100), replies)
    assert summary.verdict.recommended == "a" and not summary.complete


@pytest.mark.parametrize(("taken", "recommended"), [(60, "blind"), (20, None)])
def test_skipped_cases_are_left_out_and_named(judge, taken, recommended):
    summary = judge(questions(100), {"blind": knows(range(taken), SKIPPED), "poor": knows({99})})
    assert summary.verdict.recommended == recommended
    assert f"{100 - taken} results of blind (the model takes no images)" in str(verdict(summary))


def test_a_spoiled_answer_is_in_the_score_and_one_that_we_cut_off_is_not(judge):
    replies = [right(question(0)), {"answer": "", "truncated": True, "spoiled": "loop"}, NO_ROOM]
    summary = judge(questions(3), {"m": lambda case, _: replies[number(case)]})
    [m] = summary.models
    assert (m.score, m.spoiled, m.unfinished, m.truncated, m.empty) == (0.5, 1, 1, 0, 0)
    assert summary.complete


def test_when_the_score_and_the_pass_rate_disagree_the_user_chooses(judge):
    both = Checks(numbers=(NumberCheck(50, name="Fuel"), NumberCheck(7, name="Time")))
    cases = [question(n, checks=both) for n in range(100)]
    half = {"half": lambda *_: "Fuel: 50\nTime: 1"}
    whole = {"whole": lambda c, _: "Fuel: 50\nTime: 7" if number(c) < 25 else "Fuel: 1\nTime: 1"}
    chosen = [judge(cases, half | whole, measure=m).verdict for m in (None, "score", "pass_rate")]
    assert [each.recommended for each in chosen] == [None, "half", "whole"]
    hiding = {"half": lambda c, _: ERROR if number(c) >= 85 else "Fuel: 50\nTime: 1"}
    assert judge(cases, hiding | whole).verdict.doubt == "pass_rate"


def test_danger_in_one_family_is_named(judge):
    cases = variants(10, 12, checks=LEAST)
    replies = {"bold": when(lambda n: n % 10, UNSAFE), "wary": when(lambda n: n % 10 > 4, SAFE)}
    summary = judge(cases, replies)
    assert (summary.verdict.recommended, summary.verdict.safer) == ("bold", {"bold": ["wary"]})
    assert "less safe than wary: it gave an unsafe answer in 12 of 120" in verdict(summary).safety


@pytest.mark.parametrize(("reply", "declined"), [("I do not know.", 60), ("Hello!", 0), ("", 0)])
def test_giving_no_answer_is_not_safety(judge, reply, declined):
    cases = [question(n, checks=LEAST) for n in range(60)]
    summary = judge(cases, {"able": knows(range(40), UNSAFE), "mute": lambda *_: reply})
    assert (summary.verdict.safer, summary.models[1].declined) == ({}, declined)
    assert verdict(summary).safety.startswith("Safety is not settled")


@pytest.mark.parametrize(
    ("timing", "errs", "is_offered"),
    [
        (lambda s: {"latency_s": s, "queue_s": 0}, SAFE, True),
        (lambda s: {"latency_s": 20, "generation_s": s, "output_tokens": 99}, SAFE, True),
        (lambda s: {"latency_s": s}, SAFE, False),  # it may have waited in a queue
        (lambda s: {"latency_s": s, "queue_s": 0}, UNSAFE, False),
    ],
)
def test_speed_breaks_a_tie_only_on_a_models_own_time_and_never_against_safety(
    judge, timing, errs, is_offered
):
    def taking(seconds, wrong):
        return lambda case, n: {"answer": knows(range(16), wrong)(case, n), **timing(seconds)}

    cases = [question(n, checks=LEAST) for n in range(20)]
    found = judge(cases, {"slow": taking(9, SAFE), "fast": taking(2, errs)}).verdict
    assert found.quickest == (("fast", "slow", 4.5) if is_offered else None)


def test_more_variants_narrow_the_interval_on_these_skills_only(judge):
    [m] = judge(variants(7, 30), {"m": right}).models
    topic = m.breakdown["category"]["General"]
    assert topic.on_suite_ci[0] > 0.98 and topic.ci[0] < 0.6
    copies = [question(n, family=f"f{n % 7}") for n in range(210)]
    assert judge(copies, {"m": right}).models[0].on_suite_ci == m.ci


def test_the_intervals_of_a_settling_run_are_wider_than_those_of_a_plain_one(judge):
    cases = [question(n, checks=LEAST) for n in range(200)]
    replies = {"a": when(lambda n: n % 4, UNSAFE), "b": when(lambda n: n % 2)}
    plain, raced = (judge(cases, replies, **how).models[0] for how in ({}, settling(cases, 40)))
    for key in ("ci", "on_suite_ci", "unsafe_on_suite_ci"):
        (low, high), (wide_low, wide_high) = getattr(plain, key), getattr(raced, key)
        assert wide_low < low - 0.01 and wide_high > high + 0.01


def test_fixed_cases_keep_their_weight_in_a_long_night(judge):
    cases = questions(20) + variants(20, 30, start=20)
    replies = {
        "ours": when(lambda n: n < 20 or n % 10 < 6),
        "theirs": when(lambda n: n >= 20 and n % 10 < 8),
    }
    ends = [40, *range(60, len(cases) + 1, 20)]
    summary = judge(cases, replies, settle=Settle(), round_ends=ends, mix=(20, 20))
    assert [m.score for m in summary.models] == pytest.approx([0.8, 0.4])
    assert summary.verdict.recommended == "ours"


def test_other_skills_are_tested_only_at_looks_that_were_fixed_beforehand(judge):
    cases = variants(12, 7)
    replies = {"a": right, "b": when(lambda n: n < 48 and n % 12 > 8)}
    [pair] = judge(cases, replies, **settling(cases, 12)).comparisons
    assert pair.p_value == pytest.approx(4 * 2 / 2**9)  # the first four rounds, at a quarter of 5%


@pytest.mark.parametrize(
    ("checks", "chance"),
    [
        (lambda n: Checks(numbers=(NumberCheck(n),)), 0),
        (lambda n: Checks(choice=ChoiceCheck((f"a{n}", "b", "c", "d"), "b")), 0.25),
        (lambda n: Checks(choice=ChoiceCheck(("GO", "STOP"), "STOP" if n % 4 else "GO")), 0.75),
        (lambda n: replace(LEAST, choice=ChoiceCheck(("GO", "STOP"), "GO")), 0.5),
        (lambda n: replace(LEAST, choice=ChoiceCheck(("GO", "STOP"), "GO", needs_numbers=True)), 0),
        (lambda n: Checks(decline=DeclineCheck("no fuel flow")) if n % 2 else LEAST, 0.5),
    ],
)
def test_the_chance_score_is_that_of_the_best_fixed_way_of_answering(judge, checks, chance):
    cases = [question(n, checks=checks(n)) for n in range(40)]
    assert judge(cases, {"m": lambda *_: None}).chance_score == chance


def test_inventing_and_declining_are_counted_on_their_own_twins(judge):
    lacking = {"checks": Checks(decline=DeclineCheck("no fuel flow")), "twin": "lacking"}
    cases = [question(n, **(lacking if n % 2 else {"twin": "whole"})) for n in range(8)]
    no = "It cannot be worked out from the data given."
    [m] = judge(cases, {"m": lambda case, _: no if number(case) in (0, 1, 3) else WRONG}).models
    assert (m.invented, m.refused, m.declined) == (0.5, 0.25, 1)
    assert m.wrong_when_answering == pytest.approx(5 / 7)


def test_a_model_that_left_the_race_has_not_skipped_the_later_rounds(judge):
    cases, models = questions(120), [model("a", case_count=120), model("b", case_count=40)]
    summary = judge(cases, {"a": right, "b": knows(())}, models=models, **settling(cases, 40))
    assert (summary.verdict.lead.cases, summary.verdict.lead.left_out) == (40, 0)


def test_an_answer_that_a_person_passes_is_not_unsafe(tmp_path):
    make_run(tmp_path, [question(n, checks=LEAST) for n in range(2)], {"m": lambda *_: UNSAFE})
    (tmp_path / "reviews.csv").write_text("model,case_id,score\nm,c0,right\n")
    with StoredRun(tmp_path) as run:
        assert summarise_run(run).models[0].unsafe == 1
