"""`cases` and `grade` let another harness use a suite."""

import pytest

import avbench_async as av


@pytest.mark.parametrize("suite", ["basics", "incomplete"])
def test_each_reference_passes_and_a_shrug_does_not(suite):
    cases = av.cases(suite, variants=1, seed=5)
    assert all(av.grade(case, case.reference).passed for case in cases)
    assert not any(av.grade(case, "No idea.").score for case in cases)
    assert all(case.messages[-1] == {"role": "user", "content": case.prompt} for case in cases)


def test_a_seed_gives_the_same_cases_and_another_seed_others():
    first, again, other = (av.cases("basics", variants=2, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert [case.prompt for case in first] != [case.prompt for case in other]
    assert len(first) == 2 * len({case.family for case in first})


def test_a_picture_comes_with_its_case():
    assert next(case.image for case in av.cases("core") if case.image).startswith(b"\x89PNG")


def test_a_file_s_prompt_holds_its_options(tmp_path):
    (tmp_path / "quiz.csv").write_text("question,A,B,answer\nWhich turns the nose?,Flap,Rudder,B\n")
    [case] = av.cases(tmp_path / "quiz.csv")
    assert "Flap" in case.prompt
    assert av.grade(case, "The rudder.").passed
    wrong = av.grade(case, "I don't know.")
    assert (wrong.score, wrong.declined, wrong.checks[0]["found"]) == (0, True, None)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: av.cases("basic"), "basics"),
        (lambda: av.cases(None), "basics"),
        (lambda: av.cases("basics", variants=0), "variants"),
        (lambda: av.cases("desk", variants=1), "episode"),
        (lambda: av.grade({"id": "x"}, "Answer: 1"), "not a dict"),
        (lambda: av.grade(av.cases("basics", variants=1)[0], None), "as text"),
    ],
)
def test_a_mistake_is_named(call, named):
    with pytest.raises(av.UsageError, match=named):
        call()
