from itertools import islice

import pytest

from avbench_async.families import wording
from avbench_async.families.family import family
from avbench_async.families.problem import Choice, Problem, Value, decision, direction


def take(generate, count=40):
    return list(islice(family("easy")(generate).problems(seed=1), count))


def answers(generate):
    return {problem.values[0].value for problem in take(generate, 200)}


def speed(knots, name="Speed", **options):
    return Value(name, knots, "kt", tolerance=1, **options)


def test_a_draw_is_rejected_when_a_number_in_the_prompt_would_pass():
    def generate(draw):
        return Problem("Given 1,030 and 1049.5.", "", [speed(draw.integer(1000, 1090, 10))])

    assert answers(generate) == set(range(1000, 1100, 10)) - {1030, 1050}


def test_a_draw_is_rejected_when_a_named_mistake_would_pass():
    def generate(draw):
        heading = draw.integer(0, 330, 30)
        mistakes = {"steered north": 359.5}
        return Problem("", "", [direction("Heading", heading, tolerance=1, mistakes=mistakes)])

    assert answers(generate) == set(range(30, 360, 30))


def test_a_draw_is_rejected_when_two_values_could_be_swapped():
    def generate(draw):
        return Problem("", "", [speed(draw.integer(10, 90, 10)), speed(51, "Other")])

    assert answers(generate) == set(range(10, 100, 10)) - {50}


def test_a_draw_is_rejected_when_the_family_requires_it():
    def generate(draw):
        knots = draw.integer(10, 200, 10)
        draw.require(knots > 100)
        return Problem("", "", [speed(knots)])

    assert answers(generate) == set(range(110, 210, 10))


def test_four_variants_in_a_row_never_share_an_answer():
    drawn = take(lambda draw: Problem("", "", [speed(draw.integer(10, 50, 10))]))
    knots = [problem.values[0].value for problem in drawn]
    assert all(len(set(knots[n : n + 4])) == 4 for n in range(len(knots) - 3))


def test_decisions_alternate_however_rare_one_of_them_is():
    def generate(draw):
        knots = draw.integer(10, 5000)
        return Problem("", "", [speed(knots)], decision(knots > 200))

    decisions = [problem.choice.answer for problem in take(generate)]
    assert {*decisions[::2]} | {*decisions[1::2]} == {"GO", "NO-GO"}
    assert decisions[2:] == decisions[:-2]


def test_a_family_that_cannot_make_a_sound_draw_says_so():
    def hopeless(draw):
        return Problem("The speed is 70 kt.", "", [speed(70)])

    with pytest.raises(ValueError, match="hopeless made no usable problem"):
        take(hopeless)


def test_every_third_variant_lacks_a_fact_under_the_same_instruction():
    def generate(draw):
        facts = draw.withhold({"wind": "It blows.", "distance": "It is far."})
        return Problem(facts.text, "", [speed(draw.integer(10, 900))], facts=facts)

    drawn = take(generate, 6)
    assert sorted((p.missing or "", p.prompt) for p in drawn) == [
        *[("", "It blows. It is far.")] * 4,
        ("distance", "It blows."),
        ("wind", "It is far."),
    ]
    assert len({wording.instruction(problem) for problem in drawn}) == 1


def test_a_tolerance_that_rounding_alone_would_break_is_refused():
    with pytest.raises(ValueError, match="too tight"):
        Value("Height", 1234, "ft", tolerance=2, decimals=-1)


@pytest.mark.parametrize(
    ("values", "choice", "asked", "answered"),
    [
        (
            [speed(99.64, decimals=1)],
            None,
            '"Answer:" and gives your result in kt.',
            "Answer: 99.6 kt",
        ),
        ([speed(-0.2)], None, "to the nearest whole number.", "Answer: 0 kt"),
        ([direction("Heading", 0.2, tolerance=1, mistakes={})], None, "deg", "Answer: 360 deg"),
        (
            [speed(7), Value("Height", 1236, "ft", tolerance=5, decimals=-1)],
            Choice("Runway", ("LEFT", "RIGHT"), "LEFT"),
            "Speed: <value> kt\nHeight: <value> ft\nRunway: <LEFT or RIGHT>",
            "Speed: 7 kt\nHeight: 1240 ft\nRunway: LEFT",
        ),
    ],
)
def test_the_instruction_and_the_reference_take_one_form(values, choice, asked, answered):
    problem = Problem("Question?", "Working.", values, choice)
    assert asked in wording.instruction(problem)
    assert wording.reference(problem) == f"Working.\n\n{answered}"
