"""Read a drawn problem as a solver does, from its prompt and its chart."""

import re
from itertools import islice

from matplotlib.figure import Figure

NUMBER = r"([-+]?\d+(?:,\d{3})*(?:\.\d+)?)"


def draws(family, seeds=15, variants=4):
    """Problems from many seeds, leaving out those that lack a fact."""
    for seed in range(seeds):
        yield from (p for p in islice(family.problems(seed), variants) if not p.missing)


def read(problem, pattern):
    """The numbers that stand where `pattern`, a regular expression, has a #."""
    found = re.search(pattern.replace("#", NUMBER), problem.prompt, re.DOTALL)
    assert found, f"{pattern!r} is not in {problem.prompt!r}"
    numbers = [float(group.replace(",", "")) for group in found.groups()]
    return numbers[0] if len(numbers) == 1 else numbers


def painted(problem):
    """The axes of a problem's chart, from which its lines and labels can be read."""
    axes = Figure().add_subplot()
    problem.chart(axes)
    return axes


def assert_solved(problem, *expected, within=0.25):
    """Each value agrees with a second solution, to the share `within` of its tolerance."""
    for value, other in zip(problem.values, expected, strict=True):
        assert value.error(other) <= within * value.tolerance, (value, other, problem.prompt)


def is_go(problem):
    return problem.choice.answer == "GO"
