"""No answer line of any family can be had much more often than by chance without the skill.

A blind rule gives a fixed answer, or copies a number or an option by its place or its size. Plans
and episodes have no answer lines, and their own tests play the simple methods.
"""

import re
from collections import Counter, defaultdict
from itertools import islice
from statistics import mean

import pytest

from avbench_async.aviation import catalogue
from avbench_async.families.family import family as make_family
from avbench_async.families.problem import Problem, Value

VARIANTS = 60
# The best of many rules beats chance by luck. On 60 variants, this is over three standard errors.
ALLOWANCE = 0.22
# Of the many numbers in a prompt, a reader with no skill can rule out all but about this many.
CANDIDATES = 4
# In these families the rule is the skill.
SKILLS = {"highest_obstacle", "nearest_airfield"}
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
FAMILIES = {
    family.name: family
    for suite in ("basics", "families", "operations")
    for topic in catalogue(suite).values()
    for family in topic
    if not (family.name in SKILLS or family.sizes)
}


def numbers(text, unit=""):
    found = re.findall(f"({NUMBER}) ?{re.escape(unit)}", text)
    return [float(number.replace(",", "")) for number in found]


def places(name, items, is_right):
    """The rules, such as "the second from the end", that take a right one of `items`."""
    right = [at for at, item in enumerate(items) if is_right(item)]
    return {f"{name} {at + 1}" for at in right} | {f"{name} {at - len(items)}" for at in right}


def rules_for_value(value, prompt, keys):
    """The blind rules that get `value` right, and the share that a random copy would."""
    rules = {f"always {key:g}" for key in keys if value.error(key) <= value.tolerance}
    if not value.copied:  # `Family` throws away a draw whose answer stands in the prompt.
        return rules, 0
    for unit in ("", value.unit or ""):
        given = numbers(prompt, unit)
        rules |= places(f"number {unit} at place", given, value.admits)
        rules |= places(f"number {unit} of rank", sorted(given), value.admits)
    return rules, 1 / min(len(set(given or numbers(prompt))), CANDIDATES)


def rules_for_label(check, prompt):
    """The blind rules that get a choice or a field right, and the share that a guess would."""
    rules, options = {f"always {check.answer}"}, check.options or ()
    if not options:
        return rules, 0
    if not isinstance(check.answer, str):
        chosen = [options.index(label) for label in check.answer]
        rules.add(f"options {sorted(chosen) if check.kind == 'set' else chosen}")
        return rules, 1 / (len(options) + 1)
    is_right = check.answer.__eq__
    rules |= places("option", options, is_right)
    if all(option in prompt for option in options):
        sizes = {option: numbers(prompt.partition(option)[2][:30])[:1] for option in options}
        rules |= places("option mentioned", sorted(options, key=prompt.index), is_right)
        rules |= places("option of rank", sorted(options, key=sizes.get), is_right)
    return rules, 1 / len(options)


def too_easy(family):
    """For each answer line that a blind rule gets too often: the rule, its share and chance's."""
    lines = defaultdict(list)
    problems = list(islice(family.problems(1, 1000, wording="plain"), VARIANTS))
    if (share := mean(bool(problem.missing) for problem in problems)) > ALLOWANCE:
        yield f"always declining is right in {share:.0%}"
    for problem in problems:
        for line in () if problem.missing else (*problem.values, problem.choice, *problem.fields):
            if line and not getattr(line, "needs_numbers", False):
                lines[line.name].append((line, problem.prompt))
    for name, asked in lines.items():
        keys = {line.expected for line, _ in asked if isinstance(line, Value)}
        found = [
            rules_for_value(line, prompt, keys) if keys else rules_for_label(line.check, prompt)
            for line, prompt in asked
        ]
        rule, hits = Counter(rule for rules, _ in found for rule in rules).most_common(1)[0]
        chance = mean(chance for _, chance in found)
        if hits > len(asked) * chance + VARIANTS * ALLOWANCE:
            yield f"{name}: '{rule}' is right in {hits / len(asked):.0%}, and chance {chance:.0%}"


@pytest.mark.parametrize("name", FAMILIES)
def test_no_blind_rule_does_much_better_than_chance(name):
    assert not list(too_easy(FAMILIES[name]))


def test_an_answer_that_is_always_the_largest_number_is_found():
    @make_family("easy")
    def longest(draw):
        lengths_m = draw.integers(4, 500, 2500)
        value = Value("Length", max(lengths_m), "m", copied=True)
        return Problem(" ".join(f"{metres} m" for metres in lengths_m), "", [value])

    assert "is right in 100%, and chance 25%" in next(too_easy(longest))
