"""The rendered view of an answer keeps all that the model wrote."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avbench_async.report.markup import has_markup, render_markup


def shown(node):
    """The text of a node. Cells are set apart by a tab, and rows by a new line."""
    if not isinstance(node, list):
        return node if isinstance(node, str) else ""
    ending = {"td": "\t", "th": "\t", "tr": "\n"}.get(node[0], "")
    return "".join(map(shown, node[1:])) + ending


def view(text):
    return shown(["div", *(render_markup(text) or [text])])


@pytest.mark.parametrize(
    "text",
    [
        "27. west\n09. east\n18. south",
        "+ 340 pilots\n- 60 fuel burned\n* 2",
        ">= 1500 ft\n> 3 SM\n# of seats: 4",
        "| Leg | Fuel |\n|---|---|\n| A | 10 | 20 |",
        "| Leg | Wind |\n|---|---|\n| A | |x| |",
        "| Leg | Wind |\n|---|---|\n| A \\| B |",
        "The fee is $25 plus tax (all in US$).",
        "Between $5-$10, or 5$ and 6$, or $$ and $$5",
        "$$x = 10 \\\\ 20 = y$$",
        "$$\nx = 10\n20 = y\n$$",
        "\\[\\begin{aligned} a &= 1 \\\\ b &= 2 \\end{aligned}\\]",
        "\\(\\cancel{50}\\ 42\\) and \\(\\phantom{1}2\\) and \\(\\color{white}5\\)",
        "\\(10^12\\), \\(2^-1\\), \\(~500\\), \\(\\sqrt 25\\), \\({1, 2}\\), \\(\\sqrt[3]{8}\\)",
        "60°*2 and 30°*3, 2**-1 and 3**-2, 2 ** 3 ** 4, (a)**2 + (b)**2",
        "__init__ and _runs_\n    indented = 1\nC:\\data\\_runs\\*.csv",
        "~~50~~ 42, 5` and 6`, &lt; <b>x</b>\n---",
    ],
)
def test_what_could_be_misread_is_shown_as_typed(text):
    assert view(text) == text


@pytest.mark.parametrize(
    ("text", "tag", "expected"),
    [
        ("So **Answer: -5** (**A**).", "strong", "So Answer: -5 (A)."),
        ("### Step 1\nGo.", "h4", "Step 1Go."),
        ("Run `a**2`.", "code", "Run a**2."),
        ("```python\n  x = '**a** $b$'\n```\nDone.", "pre", "python  x = '**a** $b$'\nDone."),
        (
            "| Fuel ($) | Fee ($) |\n|---|--:|\n| $25 | **$3** |",
            "table",
            "Fuel ($)\tFee ($)\t\n$25\t$3\t\n",
        ),
        ("\\[\n\\frac{1{,}000}{2} - 5%\n\\]", "mfrac", "1,0002−5%"),
        ("$10 20 \\times 3 \\text{ ft a}$", "math", "10\xa020×3\xa0ft\xa0a"),
        ("$x^2$ and \\boxed{\\mathbf{42}}", "msup", "x2 and 42"),
    ],
)
def test_plain_markup_is_drawn(text, tag, expected):
    assert has_markup(text) and f"['{tag}'," in str(render_markup(text))
    assert view(text) == expected


def assert_nothing_is_lost(text):
    """Every digit, sign and letter is shown, in order. Commands and a table's rule are drawn."""
    typed = re.sub(r"(?m)^\|[-:| ]+\| *$|\\[A-Za-z]+|\\[()\[\],;:]", "", text)
    rest = iter(view(text).replace("−", "-"))
    assert all(each in rest for each in re.findall(r"[^\W_]|[-+<>=%°~&/.]", typed)), view(text)


PIECES = (
    *("09.", "27", "1.5", "ft", "x", "US", " ", " ", "\n", "\n\n", "    ", "+ ", "- ", "-", ">= "),
    *("*", "**", "_", "__", "`", "```\n", "## ", "|", "| a | b |\n|---|---|\n", "$", "$$", "%"),
    *("\\(", "\\)", "\\[", "\\]", "\\\\", "\\frac{", "\\text{", "\\boxed{", "\\cancel{", "}{", "}"),
    *("{", "^", "^{", "\\times ", "\\left(", "\\right.", "&", "~", "°", "<", "=", "(", ")", "/"),
)
WRAPPERS = ("{}", "\\({}\\)", "$${}$$", "${}$", "**{}**", "| a | b |\n|-|-|\n|{}|1|")


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), st.sampled_from(WRAPPERS))
def test_every_digit_sign_and_word_is_shown_in_order(text, wrapper):
    assert_nothing_is_lost(wrapper.format(text))


def test_real_replies_lose_nothing():
    path = Path(__file__).parents[1] / "scoring" / "real_replies.jsonl"
    for line in path.read_text("utf-8").splitlines():
        assert_nothing_is_lost(json.loads(line)["answer"])
