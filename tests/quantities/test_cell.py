"""A reference is read by the same lexer as an answer, so each passes the other."""

import pytest

from avbench_async.case import Case, Checks, NumberCheck
from avbench_async.quantities.cell import read_quantity
from avbench_async.quantities.numerals import Notation
from avbench_async.scoring.compare import grade_final


def read(text):
    return read_quantity(text, Notation([], semicolons=False))


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("10k", 10_000, None),
        ("M0.78", 0.78, None),
        ("M.78", 0.78, None),
        ("M1.2", 1.2, None),
        ("Mach 0.78", 0.78, None),
        ("0.78 Mach", 0.78, None),
        ("2.5k ft", 2500, "ft"),
        ("1.2 million", 1_200_000, None),
        ("1,250 lb", 1250, "lb"),
        ("-3/7", -3 / 7, None),
        ("22/7", 22 / 7, None),
        ("-1 1/2 in", -1.5, "in"),
        ("1½ SM", 1.5, "SM"),
        (r"\frac{5}{12}", 5 / 12, None),
        (r"$-\frac{1}{2}$", -0.5, None),
        (r"\dfrac{-3}{4}", -0.75, None),
        (r"\frac{3}{-4}", -0.75, None),
        (r"\frac34", 0.75, None),
        (r"2\frac{1}{4}", 2.25, None),
        (r"-2\frac{1}{4}", -2.25, None),
        (r"\boxed{-12^\circ\text{C}}", -12, "°C"),
        (r"1.5 \times 10^{-3}", 0.0015, None),
        (r"2{,}140\,\text{lb}", 2140, "lb"),
        (r"25\%", 25, "%"),
        ("FL350", 35_000, "ft"),
        ("1 h 30 min", 90, "min"),
        ("seventy-five", 75, None),
    ],
)
def test_a_reference_passes_as_its_own_answer(text, value, unit):
    cell = read(text)
    assert (cell.value, cell.unit) == (pytest.approx(value), unit)
    case = Case("q", "What is it?", checks=Checks((NumberCheck(cell.value, unit=cell.unit),)))
    for reply in (text, f"Answer: {text}", f"It is {text}."):
        assert grade_final(case, reply, False).score == 1, reply


@pytest.mark.parametrize(
    "text",
    ["100LL", "4.2.1", "1-2-3", "9:1", "Q1013", "1/0", "3/4/2031", r"\sqrt{2}", r"2\pi", "V2"],
)
def test_a_name_or_a_formula_is_not_a_value(text):
    assert read(text) is None
