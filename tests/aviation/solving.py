"""Solve a family again from its text alone, and grade that solution as a model's would be."""

import re
from datetime import datetime
from functools import cache
from itertools import islice

from matplotlib.figure import Figure

from avbench_async.families.suite import make_case
from avbench_async.results.rules import RULES
from avbench_async.scoring.scorer import Answer

VARIANTS = 24
_NUMBER = r"([-+]?\d+(?:,\d{3})*(?:\.\d+)?)"
_ANSWER_LINE = re.compile(r'([^"\n:]+: \w*)<[^>]+>([^"\n]*)')


@cache
def drawn(family, variants=VARIANTS):
    """The first problems of a family, each with its case. Solvers read the plain wording."""
    problems = islice(family.problems(seed=1, wording="plain"), variants)
    return [(problem, make_case(family.name, "", family, problem)) for problem in problems]


def grade(case, reply):
    return RULES["final"].score(Answer(case, reply))


def passes(case, reply):
    return grade(case, reply).score == 1


def written(answer):
    """A set or a list as labels with commas, and anything else as it prints."""
    if isinstance(answer, set | frozenset | list | tuple):
        return ", ".join(map(str, answer)) or "NONE"
    return str(answer)


def reply_with(case, answers):
    """The answer lines that the case asks for, filled in order."""
    instruction = case.prompt.rpartition("End with ")[2]
    lines = _ANSWER_LINE.findall(instruction)
    if only := re.match('a line that starts with "(.*?)"', instruction):
        lines = [(f"{only[1]} ", "".join(f" {each.unit or ''}" for each in case.checks.numbers))]
    pairs = zip(lines, answers, strict=True)
    return "\n".join(f"{label}{written(answer)}{unit}" for (label, unit), answer in pairs)


class Reply(str):
    """A whole reply, for a solver whose answer is not one value for each answer line."""


def solves(family, variants=VARIANTS):
    """Make a test of a solver, which must pass each variant of `family`.

    The solver gets the text that a model gets, and the chart's axes if there is a chart. It
    returns a tuple with one answer for each answer line, or one answer, or a `Reply`.
    """

    def make_test(solver):
        def test():
            for problem, case in drawn(family, variants):
                text = "\n\n".join([*(turn.content for turn in case.messages), case.prompt])
                reply = solver(text, painted(problem)) if problem.chart else solver(text)
                if not isinstance(reply, Reply):
                    reply = reply_with(case, reply if isinstance(reply, tuple) else (reply,))
                assert passes(case, reply), f"{text}\n\nSOLVER\n{reply}\n\nKEY\n{case.reference}"

        return test

    return make_test


def painted(problem):
    """The axes of a problem's chart, with its lines and labels. They last until the next call."""
    axes = _axes_for(getattr(problem.chart, "func", problem.chart).__code__)
    for artist in (*axes.lines, *axes.patches, *axes.texts, *axes.collections):
        artist.remove()
    problem.chart(axes)
    return axes


@cache
def _axes_for(painter_code):
    """New axes and their ticks take most of a chart's time, so each painter keeps its own."""
    return Figure().add_subplot()


def _typed(group):
    if group is None or not re.fullmatch(_NUMBER, group):
        return group
    number = float(group.replace(",", ""))
    return int(number) if number.is_integer() else number


def find_all(text, pattern):
    """The groups of each match. In `pattern`, # is a number. A group of digits becomes a number."""
    matches = re.finditer(pattern.replace("#", _NUMBER), text, re.MULTILINE)
    rows = [tuple(map(_typed, match.groups())) for match in matches]
    return [row[0] if len(row) == 1 else row for row in rows]


def find(text, pattern):
    """As `find_all`, for the first match. There must be one."""
    found = find_all(text, pattern)
    assert found, f"{pattern!r} is not in {text!r}"
    return found[0]


def heard(text):
    """`text` with spoken numbers in digits: "two thousand five hundred" becomes "2500"."""
    for digit, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "niner"]
    ):
        text = re.sub(rf"\b{word}\b", f"<{digit}>", text)
    text = re.sub("<([.0-9]+)>", r"\1", text.replace("> <", "").replace("> decimal <", "."))
    text = re.sub(r"(\d) thousand (\d) hundred", r"\g<1>\g<2>00", text)
    return re.sub(r"(\d) hundred", r"\g<1>00", re.sub(r"(\d) thousand", r"\g<1>000", text))


def items(text):
    """The lines of a numbered list, without their numbers."""
    return re.findall(r"^\d+\. (.*)", text, re.MULTILINE)


DATE = r"(\d+ [A-Z][a-z]{2} \d{4})"


def day(text):
    """The date of a match of `DATE`, such as "7 Mar 2031"."""
    return datetime.strptime(text, "%d %b %Y").date()


def rows(text, first_cell):
    """The cells of each table row whose first cell matches a pattern. Digits become numbers."""
    lines = re.findall(rf"^(?:{first_cell}) \| .*", text, re.MULTILINE)
    return [tuple(map(_typed, line.split(" | "))) for line in lines]


def insufficient(fact):
    return Reply(f"I cannot work it out, as this is not given: {fact}.")
