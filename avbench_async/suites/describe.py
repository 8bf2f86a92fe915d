"""How each case file was read, in plain lines for the user."""

from collections import Counter
from collections.abc import Callable, Iterator

from avbench_async.case import Case
from avbench_async.clients import Message
from avbench_async.suites.builder import LoadedFile
from avbench_async.suites.files.source import quoted

_MOST_CHARACTERS = 1500  # of one message
_MOST_COLUMNS = 30


def describe_file(file: LoadedFile, conversation: Callable[[Case], list[Message]]) -> Iterator[str]:
    """The file's checks and ignored columns, and one case as `conversation` will send it."""
    kinds = Counter(kind for case in file.cases for kind in _kinds(case))
    yield f"  Checks: {', '.join(f'{count:,} {kind}' for kind, count in kinds.most_common())}"
    if file.ignored:
        yield f"  Ignored columns: {_listed(list(file.ignored))}"
    case = max(file.cases, key=lambda one: sum(map(bool, (one.choices, one.context, one.messages))))
    yield f"  Case {case.id} is sent as{', with its image' if case.image else ''}:"
    for turn in conversation(case):
        label = f"{turn['role']}: "
        for line in _shortened(turn["content"]).split("\n"):
            yield f"    {label}{line}".rstrip()
            label = " " * len(label)
    if case.reference:
        letter = f"{case.checks.choice.answer}. " if case.choices and case.checks.choice else ""
        yield f"  Its reference: {quoted(letter + case.reference)}"


def ignored_warning(file: LoadedFile) -> Iterator[str]:
    """A line on the ignored columns that may belong to the questions, if there are any."""
    for holding, field in (("options", "choices"), ("running text", "context")):
        if names := [name for name, held in file.ignored.items() if held == holding]:
            yield (
                f"{file.name}: not sent to the models: {_listed(names)}, which may hold {holding}. "
                f"If a question needs that, map it as `{field}` in `cases`."
            )


def _kinds(case: Case) -> list[str]:
    checks = case.checks
    kinds = ["number"] * len(checks.numbers) + ["term"] * len(checks.terms)
    kinds += [field.kind for field in checks.fields]
    others = {"choice": checks.choice, "plan": checks.plan, "episode": checks.episode}
    return kinds + [kind for kind, check in others.items() if check] or ["with none"]


def _listed(names: list[str]) -> str:
    more = ", ..." if len(names) > _MOST_COLUMNS else ""
    return ", ".join(map(quoted, names[:_MOST_COLUMNS])) + more


def _shortened(text: str) -> str:
    if (extra := len(text) - _MOST_CHARACTERS) <= 0:
        return text
    half = _MOST_CHARACTERS // 2
    return f"{text[:half]}\n[{extra:,} more characters]\n{text[-half:]}"
