"""Opening the functions and the files of answers that compete with a run's models."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import orjson

from avbench_async.case import Case
from avbench_async.clients.contestants import AnswerFile, Function, NoServer
from avbench_async.config import Config, Model
from avbench_async.errors import UsageError, suggest
from avbench_async.own_code import code_digest, load_module
from avbench_async.suites import LoadedCases
from avbench_async.suites.answers import read_answers
from avbench_async.suites.load import locate
from avbench_async.text import counted

_TIMEOUT_S = 120.0
_MOST_NAMED = 5


@dataclass
class Contestants:
    """The contestants of a run that are not a server's model."""

    clients: dict[str, NoServer] = field(default_factory=dict)  # by `Model.endpoint`
    code: dict[str, str] = field(default_factory=dict)  # by label, a hash of a function's folder
    notices: list[str] = field(default_factory=list)


def open_contestants(config: Config, base: Path, loaded: LoadedCases) -> Contestants:
    """Load each function and read each file. `loaded` has every case, before any filter."""
    found = Contestants()
    for model in config.models:
        try:
            if model.function:
                found.clients[model.endpoint[0]] = _function(model, base, found.code)
            elif model.answers:
                _refuse_moved_options(config, loaded)
                cases = loaded.suite.cases
                found.clients[model.endpoint[0]] = _file(model.answers, base, cases, found.notices)
        except UsageError as error:
            raise UsageError(*(f"{model.model}: {each}" for each in error.problems)) from None
    return found


def _function(model: Model, base: Path, code: dict[str, str]) -> Function:
    file, _, name = model.model.rpartition(":")
    path = locate(file, base)
    functions = {key: each for key, each in vars(load_module(path)).items() if callable(each)}
    if name not in functions:
        raise UsageError(f"the file has no function {name!r}. {suggest(name, functions)}")
    try:
        inspect.signature(functions[name]).bind("a question")
    except (TypeError, ValueError):
        raise UsageError("the function should take one argument: the question's text.") from None
    code[model.label] = code_digest(path)
    return Function(functions[name], path, model.timeout or _TIMEOUT_S, model.concurrency or 1)


def _refuse_moved_options(config: Config, loaded: LoadedCases) -> None:
    """Refuse what would move the options of a case away from the letters in a file of answers."""
    if config.rotate_choices:
        raise UsageError("a file of answers cannot follow `rotate_choices`. Remove one of them.")
    for file in loaded.files:
        if file.is_shuffled_unasked:
            raise UsageError(
                f"the options of {file.name} would be shuffled. In its entry of `cases`, set "
                "shuffle = false if the answers are to that file as it is written, or "
                "shuffle = true if they are to what `avbench cases` wrote."
            )


def _file(name: str, base: Path, cases: Sequence[Case], notices: list[str]) -> AnswerFile:
    rows = read_answers(name, base, cases)
    if rows.unmatched:
        named = "; ".join(rows.unmatched[:_MOST_NAMED])
        more = "; ..." if len(rows.unmatched) > _MOST_NAMED else "."
        notices.append(
            f"{name}: no case matches {counted(len(rows.unmatched), 'row')}: {named}{more}"
        )
    if lacking := sum(case.id not in rows.answers for case in cases):
        notices.append(f"{name} has no row for {counted(lacking, 'case')}: missing, and not wrong.")
    digest = sha256(orjson.dumps(rows.answers, option=orjson.OPT_SORT_KEYS)).hexdigest()
    return AnswerFile(rows.answers, digest)
