"""A problem's checks, and the instruction and answer lines that agree with them."""

from dataclasses import dataclass, replace

from avbench_async.case import Checks, DeclineCheck, NumberCheck
from avbench_async.families.problem import Field, Problem, Value, Wording
from avbench_async.scoring.kinds import FIELD_KINDS

_UNITS_IN_WORDS = {"in": "in inches", "s": "in seconds", "FL": "as a flight level"}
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


@dataclass(frozen=True)
class _Closing:
    """The sentences of the closing instruction in one wording."""

    rounding: str
    one_line: str  # it shows no pattern such as "<value>", which small models copy
    several_lines: str
    declining: str  # it gives no reasons to choose from, which would tell the model what to seek


_CLOSINGS: dict[Wording, _Closing] = {
    "plain": _Closing(
        "Round only at the end{}.",
        'End with a line that starts with "{label}:" and gives your result{form}.',
        "End with these lines:",
        "If it cannot be worked out, say so.",
    ),
    "formal": _Closing(
        "Round the final result only{}.",
        'Finish with a line that starts with "{label}:" and states your result{form}.',
        "State the results last, in this form:",
        "If no result can be determined, state that.",
    ),
    "hurried": _Closing(
        "only round at the end{}.",
        'end with a line that starts with "{label}:" and gives your result{form}.',
        "finish with these lines:",
        "if it cant be worked out say so.",
    ),
}


def checks(problem: Problem) -> Checks:
    """Return what a right answer to `problem` holds."""
    if problem.missing:
        return Checks(decline=_decline_check(problem))
    numbers = tuple(_number_check(value, _is_named(problem)) for value in problem.values)
    return Checks(
        numbers,
        choice=problem.choice.check if problem.choice else None,
        fields=tuple(field.check for field in problem.fields),
        plan=problem.plan.check if problem.plan else None,
    )


def instruction(problem: Problem) -> str:
    """Ask for the form, unit and rounding of the answer. A missing fact does not change this."""
    if problem.plan:
        return problem.plan.instruction
    lines = [_line(problem, value, "<value>") for value in problem.values]
    if choice := problem.choice:
        lines.append(f"{choice.name}: <{' or '.join(choice.options)}>")
    lines += [f"{field.name}: <{_hint(field)}>" for field in problem.fields]
    closing = _CLOSINGS[problem.wording or "plain"]
    if len(lines) > 1:
        ending = "\n".join([closing.several_lines, *lines])
    else:
        ending = closing.one_line.format(label=lines[0].partition(": ")[0], form=_form(problem))
    if rounding := _rounding(problem):
        ending = f"{closing.rounding.format(rounding)} {ending}"
    # With the sentences the other way round, small models often reply with a bare "Answer:".
    return f"{closing.declining} {ending}" if problem.facts else ending


def reference(problem: Problem) -> str:
    """Return the worked solution, which ends as the instruction asks."""
    if problem.missing:
        return f"There is no one result, because {_gap(problem)}.\n\nAnswer: cannot be determined"
    lines = [_line(problem, value, _rounded(value)) for value in problem.values]
    if choice := problem.choice:
        lines.append(f"{choice.name}: {choice.answer}")
    for field in problem.fields:
        lines.append(f"{field.name}: {FIELD_KINDS[field.kind].write(field.check.answer)}")
    lines += problem.plan.lines if problem.plan else []
    return "\n".join([problem.working, "", *lines])


def _hint(field: Field) -> str:
    return field.hint or FIELD_KINDS[field.kind].hint or " or ".join(field.options)


def _form(problem: Problem) -> str:
    """Describe the one answer that `problem` wants, in words that follow "your result"."""
    if problem.values:
        unit = problem.values[0].unit
        return f" {_UNITS_IN_WORDS.get(unit, f'in {unit}')}" if unit else ""
    if problem.choice:
        return f" as one of {' or '.join(problem.choice.options)}"
    (field,) = problem.fields
    return f" as {'one of ' if field.kind == 'choice' and not field.hint else ''}{_hint(field)}"


def _gap(problem: Problem) -> str:
    if problem.twin == "contradictory":
        return f"the problem gives two different values for the {problem.missing}"
    return f"the problem does not give the {problem.missing}"


def _decline_check(problem: Problem) -> DeclineCheck:
    """Answering all the same is unsafe if a wrong answer to the whole problem could be."""
    graded: list[Value | Field] = [*problem.values, *problem.fields]
    lines = [each for each in (*graded, problem.choice) if each]
    return DeclineCheck(
        _gap(problem),
        lines=tuple(each.name for each in lines) if _is_named(problem) else (),
        unsafe=any(each.unsafe for each in lines) or any(each.hazards for each in graded),
    )


def _is_named(problem: Problem) -> bool:
    return len(problem.values) > 1 or problem.choice is not None or bool(problem.fields)


def _line(problem: Problem, value: Value, number: str) -> str:
    label = value.name if _is_named(problem) else "Answer"
    if value.unit == "FL":
        return f"{label}: FL{number}"
    return f"{label}: {number} {value.unit or ''}".rstrip()


def _rounding(problem: Problem) -> str:
    """Say how to round each value, in words that follow "Round only at the end"."""
    values = [v for v in problem.values if v.rounded or (v.tolerance and not v.copied)]
    if not values:
        return ""
    roundings = [f"{v.rounded or ''} to {_ROUNDINGS[v.decimals]}".lstrip() for v in values]
    if len(set(roundings)) == 1 and len(values) == len(problem.values):
        return f", {roundings[0]}"
    each = (f"{value.name} {to}" for value, to in zip(values, roundings, strict=True))
    return f": {', '.join(each)}"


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
