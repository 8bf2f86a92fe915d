"""Random values written in random forms are read back, and no text breaks the reader."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avbench_async.case import Case, Checks, ChoiceCheck, NumberCheck
from avbench_async.results.rules import RULES
from avbench_async.scoring.scorer import Answer

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=250)


def scientific(value, template):
    mantissa, exponent = f"{value:.9e}".split("e")
    return template.format(mantissa, int(exponent))


NOTATIONS = [
    lambda v: f"{v:.2f}",
    lambda v: f"{v:,.2f}",
    lambda v: f"{v:,.2f}".replace(",", "\u202f"),
    lambda v: f"{v:,.2f}".replace(",", "{,}"),
    lambda v: f"{v:.2f}".replace(".", ","),
    lambda v: f"{v:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda v: f"{v:.2f}".replace("-", "−"),
    lambda v: f"{v:.2f}".replace("-", "minus "),
    lambda v: f"{v:.9e}",
    lambda v: scientific(v, "{} × 10^{}"),
    lambda v: scientific(v, "{} \\times 10^{{{}}}"),
    lambda v: f"{round(v * 100)}/100",
]
FEET_IN = {"ft": 1, "feet": 1, "\\text{ft}": 1, "m": 1 / 0.3048, "metres": 1 / 0.3048}
FRAMES = [
    "{}",
    "Answer: {}",
    "The height is **{}**.",
    "First, 3 × 4 = 12 ft.\n\nSo the height is {}.",
    "$$h = \\boxed{{{}}}$$",
    "Answer: 7 ft. Wait, it is {}.",
    "Answer: {}\n\nNote: the limit is 9 ft.",
    "<think>7 ft?</think>{}",
    "| Quantity | Value |\n|---|---|\n| Height | {} |",
]
values = st.integers(-(10**8), 10**8).map(lambda n: n / 100)
notations = st.sampled_from(NOTATIONS)


def scores(answer, *numbers):
    case = Case("q", "What is the height?", checks=Checks(numbers=numbers))
    return [outcome["passed"] for outcome in RULES["final"].score(Answer(case, answer)).checks]


@seeded
@given(values, notations, st.sampled_from(list(FEET_IN)), st.sampled_from(FRAMES))
def test_value_is_read_back_and_its_neighbour_is_not(value, write, unit, frame):
    answer, feet = frame.format(f"{write(value)} {unit}"), value * FEET_IN[unit]
    assert scores(answer, NumberCheck(feet, 0.001, unit="ft")) == [True]
    assert scores(answer, NumberCheck(feet + 0.01, 0.001, unit="ft")) == [False]


@seeded
@given(
    st.lists(values, min_size=3, max_size=3, unique=True),
    st.permutations(range(3)),
    notations,
    st.sampled_from(["{}: {} kt", "**{}** = {} kt", "the {} is {} knots"]),
    st.sampled_from(["\n", ", ", "; ", " and "]),
)
def test_values_follow_their_names_in_any_order(speeds, order, write, form, joiner):
    names = ["headwind", "crosswind", "ground speed"]
    answer = joiner.join(form.format(names[at], write(speeds[at])) for at in order)
    for expected, passes in ((speeds, True), (speeds[1:] + speeds[:1], False)):
        checks = [NumberCheck(v, 0.001, n, "kt") for v, n in zip(expected, names, strict=True)]
        assert scores(answer, *checks) == [passes] * 3


@seeded
@given(
    st.integers(0, 23),
    st.integers(0, 59),
    st.sampled_from(["{}:{:02}", "{} h {} min", "{}h{:02}", "{} hours and {} minutes"]),
)
def test_duration_is_read_back(hours, minutes, form):
    check = NumberCheck(hours + minutes / 60, 0.001, unit="h")
    assert scores(f"It takes {form.format(hours, minutes)}.", check) == [True]


FUZZED = [
    Checks(numbers=(NumberCheck(1, 1, unit="deg", modulo=360, mistakes={"reciprocal": 181}),)),
    Checks(numbers=(NumberCheck(1), NumberCheck(2, unit="min"))),
    Checks(
        numbers=(NumberCheck(1, 0, "headwind", "kt"), NumberCheck(2, 0, "h_1", "kJ/kg")),
        terms=("stall", ("", "(", "C.G.")),
        choice=ChoiceCheck(("A", "GO", "NO-GO", "+"), "GO"),
    ),
    Checks(terms=("stall",)),
]
PIECES = r"""0 1 25 1e999 9e-999 1/0 10^999 ,000 . , : ; - − ± % ° ( ) [ ] { } | |---| * ** _ ~~
$ \ \\ \frac{ \boxed{ \text{ ^ = / × ½ ⁶ ٣ ſ İ " ' ? < > <think> </think>
Answer: Wait, Note: or and to not half one hundred point third an hour h min kt FL ISA headwind h_1
stall GO A is 1:30 e"""
fragments = st.sampled_from([*PIECES.split(), " ", " ", " ", "\n", "\n\n"])


def assert_graded(checks, answer, prompt="Why?"):
    count = len(checks.numbers) + len(checks.terms) + bool(checks.choice)
    for rule in RULES.values():
        outcomes = rule.score(Answer(Case("q", prompt, checks=checks), answer)).checks
        assert len(outcomes) == count
        assert all(len(outcome["found"] or "") <= 60 for outcome in outcomes)
        json.dumps(outcomes, allow_nan=False)


@seeded
@given(st.lists(fragments | st.text(max_size=3), max_size=30), st.sampled_from(["", " "]))
def test_no_text_breaks_the_reader(pieces, joiner):
    text = joiner.join(pieces)
    for checks in FUZZED:
        assert_graded(checks, text)
        assert_graded(checks, "It is 3 or A.", prompt=text)


@pytest.mark.parametrize(
    "filler", ["9", "a", "(", "[", "{", " ", "*", "\\", "\\frac{", "1e", ".", "|"]
)
def test_a_megabyte_of_anything_is_graded(filler):
    for checks in (FUZZED[0], FUZZED[3]):
        assert_graded(checks, f"x {filler * (1_000_000 // len(filler))} x")
