"""How each case file was read, in plain lines for the user."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from avbench_async.case import Case, Checks, NumberCheck
from avbench_async.clients import Message
from avbench_async.quantities.units import find_unit
from avbench_async.scoring.kinds.number import describe_number
from avbench_async.scoring.kinds.term import describe_term
from avbench_async.suites.builder import LoadedFile
from avbench_async.suites.files.source import quoted

_MOST_CHARACTERS = 1500  # of one message
_MOST_COLUMNS = 30
_MOST_EXAMPLES = 4  # of one kind of key


def describe_file(file: LoadedFile, conversation: Callable[[Case], list[Message]]) -> Iterator[str]:
    """Yield how the file's keys were read, its ignored columns, and one case as it will be sent."""
    yield "  Keys, by how they are read:"
    yield from (f"    {line}" for line in _keys(file))
    if file.ignored:
        yield f"  Ignored columns: {_listed(list(file.ignored))}"
    case = max(file.cases, key=lambda one: sum(map(bool, (one.choices, one.context, one.messages))))
    yield f"  Case {case.id} is sent as{', with its image' if case.image else ''}:"
    for turn in conversation(case):
        label = f"{turn['role']}: "
        for line in _shortened(turn["content"]).split("\n"):
            yield f"    {label}{line}".rstrip()
            label = " " * len(label)
    if case.checks:
        yield f"  Its right answer: {_expected(case)}"


def file_notices(file: LoadedFile) -> Iterator[str]:
    """Yield what was done to the file's cases, and the ignored columns that may belong to them."""
    yield from (f"{file.name}: {notice}" for notice in file.notices)
    if copies := sum(bool(case.group) for case in file.cases):
        yield (
            f"{file.name}: {copies:,} of its cases are copies of a question. "
            "The copies of one question count as one piece of evidence."
        )
    for holding, field in (("options", "choices"), ("running text", "context")):
        if names := [name for name, held in file.ignored.items() if held == holding]:
            yield (
                f"{file.name}: not sent to the models: {_listed(names)}, which may hold {holding}. "
                f"If a question needs that, map it as `{field}` in `cases`."
            )


def _keys(file: LoadedFile) -> Iterator[str]:
    """Yield each kind of key with its count, and an example of each way in which it is written."""
    counts: Counter[str] = Counter()
    examples: dict[str, dict[str, str]] = {}
    for at, case in enumerate(file.cases):
        key = file.keys.get(at)
        kind = _kind(case.checks) + (f", {key.way}" if key and key.way else "")
        counts[kind] += 1
        shapes = examples.setdefault(kind, {})
        if key and case.checks and len(shapes) < _MOST_EXAMPLES:
            shape = re.sub(r"[^\W\d][\w ]*", "a", re.sub(r"\d+", "9", key.written))
            shapes.setdefault(shape, f"{quoted(key.written)} is {_expected(case)}")
    for kind, count in counts.most_common():
        yield f"{count:,} as {kind}"
        yield from (f"  {example}" for example in examples[kind].values())


def _kind(checks: Checks) -> str:
    kinds = list(map(_number_kind, checks.numbers))
    if len(checks.terms) > 1:
        kinds.append("all of some terms, in any order")
    elif checks.terms:
        kinds.append("a term" if isinstance(checks.terms[0], str) else "any one of some terms")
    kinds += [f"a {kind}" for kind in checks.kinds if kind not in ("number", "term")]
    return " and ".join(dict.fromkeys(kinds)) or "text for a judge or your own scorer"


def _number_kind(check: NumberCheck) -> str:
    if check.modulo:
        return f"an angle, where {check.modulo:g} is 0"
    kind = "a number with a tolerance" if check.tolerance else "an exact number"
    return (
        f"{kind} (its unit is not compared)" if check.unit and not find_unit(check.unit) else kind
    )


def _expected(case: Case) -> str:
    checks = case.checks
    parts = [*map(describe_number, checks.numbers), *map(_term, checks.terms)]
    for check in filter(None, (checks.choice, *checks.fields)):
        labels = [check.answer] if isinstance(check.answer, str) else check.answer
        texts = dict(zip(check.options or (), case.choices, strict=False))
        parts.append(", ".join(f"{x} {quoted(texts[x])}" if x in texts else x for x in labels))
    return " and ".join(parts) or quoted(case.reference)


def _term(term: str | tuple[str, ...]) -> str:
    return describe_term(quoted(term) if isinstance(term, str) else tuple(map(quoted, term)))


def _listed(names: list[str]) -> str:
    more = ", ..." if len(names) > _MOST_COLUMNS else ""
    return ", ".join(map(quoted, names[:_MOST_COLUMNS])) + more


def _shortened(text: str) -> str:
    if (extra := len(text) - _MOST_CHARACTERS) <= 0:
        return text
    half = _MOST_CHARACTERS // 2
    return f"{text[:half]}\n[{extra:,} more characters]\n{text[-half:]}"
