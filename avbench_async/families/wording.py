"""A problem's checks, and the instruction and answer lines that agree with them."""

from dataclasses import replace

from avbench_async.case import Checks, ChoiceCheck, NumberCheck
from avbench_async.families.problem import Field, Problem, Value
from avbench_async.scoring.kinds import FIELD_KINDS

INSUFFICIENT = "INSUFFICIENT DATA"
_ROUNDINGS = {
    -3: "the nearest thousand",
    -2: "the nearest hundred",
    -1: "the nearest ten",
    0: "the nearest whole number",
    1: "one decimal place",
    2: "two decimal places",
    3: "three decimal places",
    4: "four decimal places",
}


def checks(problem: Problem) -> Checks:
    if problem.facts and problem.missing:
        # One check, so that crying "insufficient" without finding the gap earns nothing.
        options = tuple(_lacking(name) for name in problem.facts.names)
        return Checks(choice=ChoiceCheck(options, _lacking(problem.missing)))
    numbers = tuple(_number_check(value, _is_named(problem)) for value in problem.values)
    return Checks(
        numbers,
        choice=problem.choice.check if problem.choice else None,
        fields=tuple(field.check for field in problem.fields),
        plan=problem.plan.check if problem.plan else None,
    )


def instruction(problem: Problem) -> str:
    """The form, unit and rounding of the answer. A missing fact does not change it."""
    if problem.plan:
        return problem.plan.instruction
    lines = [_line(problem, value, "<value>") for value in problem.values]
    if choice := problem.choice:
        lines.append(f"{choice.name}: <{' or '.join(choice.options)}>")
    lines += [f"{field.name}: <{_hint(field)}>" for field in problem.fields]
    ending = f'End with "{lines[0]}".'
    if len(lines) > 1:
        ending = "\n".join(["End with these lines:", *lines])
    text = f"{_rounding(problem)} {ending}".lstrip()
    if problem.facts:
        text += (
            "\nIf a fact that you need is not given, end instead with "
            f'"Answer: {_lacking("<fact>")}", where <fact> is one of: '
            f"{', '.join(problem.facts.names)}."
        )
    return text


def reference(problem: Problem) -> str:
    """The worked solution, ending as the instruction asks."""
    if problem.missing:
        return (
            f"The result depends on the {problem.missing}, which the problem does not give.\n\n"
            f"Answer: {_lacking(problem.missing)}"
        )
    lines = [_line(problem, value, _rounded(value)) for value in problem.values]
    if choice := problem.choice:
        lines.append(f"{choice.name}: {choice.answer}")
    for field in problem.fields:
        lines.append(f"{field.name}: {FIELD_KINDS[field.kind].write(field.check.answer)}")
    lines += problem.plan.lines if problem.plan else []
    return "\n".join([problem.working, "", *lines])


def _hint(field: Field) -> str:
    return field.hint or FIELD_KINDS[field.kind].hint or " or ".join(field.options)


def _lacking(fact: str) -> str:
    return f"{INSUFFICIENT} ({fact})"


def _is_named(problem: Problem) -> bool:
    return len(problem.values) > 1 or problem.choice is not None or bool(problem.fields)


def _line(problem: Problem, value: Value, number: str) -> str:
    label = value.name if _is_named(problem) else "Answer"
    return f"{label}: {number} {value.unit or ''}".rstrip()


def _rounding(problem: Problem) -> str:
    values = [v for v in problem.values if v.rounded or (v.tolerance and not v.copied)]
    if not values:
        return ""
    roundings = [f"{v.rounded or ''} to {_ROUNDINGS[v.decimals]}".lstrip() for v in values]
    if len(set(roundings)) == 1 and len(values) == len(problem.values):
        return f"Round only at the end, {roundings[0]}."
    each = (f"{value.name} {to}" for value, to in zip(values, roundings, strict=True))
    return f"Round only at the end: {', '.join(each)}."


def _rounded(value: Value) -> str:
    number = round(value.expected, value.decimals) or value.modulo or 0
    return f"{number:.{max(value.decimals, 0)}f}"


def _number_check(value: Value, named: bool) -> NumberCheck:
    # Digits beyond these mean nothing, and could differ from one maths library to another.
    places = max(value.decimals, 0) + 2
    wrongs = value.mistakes
    if value.rounded:
        wrongs = {name: replace(value, value=wrong).expected for name, wrong in wrongs.items()}
    return NumberCheck(
        value=round(value.expected, places),
        tolerance=round(value.tolerance, places),
        name=value.name if named else None,
        unit=value.unit,
        modulo=value.modulo,
        mistakes={name: round(wrong, places) for name, wrong in wrongs.items()} or None,
        unsafe=value.unsafe,
        slip=value.slip,
        hazards=tuple(value.hazards) or None,
    )
