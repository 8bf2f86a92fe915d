"""Reading a bench.toml, and naming all of its errors at once."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from avbench_async.config import texts
from avbench_async.config.base import Settings
from avbench_async.config.models import Endpoint, Generation, Model
from avbench_async.config.providers import PROVIDERS
from avbench_async.config.schema import Config, Judge
from avbench_async.config.vary import SetUp, expand
from avbench_async.errors import UsageError, suggest
from avbench_async.text import well_formed
from avbench_async.validation import explain

AnySettings = TypeVar("AnySettings", bound=Settings)

# The memory that tomllib needs for a key grows with the square of the number of its parts.
_MOST_KEY_PARTS = 32
_MOST_DOTS = 100_000  # each may make a table, which takes about 1 kB
_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?)"""
_NEXT_PART = rf"(?:[ \t]*+\.[ \t]*+{_PART})"
_DOTTED_KEY = re.compile(
    rf"{_PART}{_NEXT_PART}{{,{_MOST_KEY_PARTS - 1}}}+(?P<too_many>{_NEXT_PART})?"
)
# What `extra` may not replace, and where each is set instead.
_NOT_EXTRA = {
    **dict.fromkeys(
        ("max_tokens", "num_predict", "max_completion_tokens"), "generation.max_tokens"
    ),
    **{key: f"generation.{key}" for key in ("temperature", "seed", "think")},
    "num_ctx": "generation.context",
    "options": "generation.extra itself, a key for each option",
    **dict.fromkeys(("model", "tools"), "the model's own table"),
    **dict.fromkeys(("messages", "stream", "n", "truncate", "shift"), ""),
}
_HOMES = {
    **dict.fromkeys(
        (
            "cases",
            "scorers",
            "repeats",
            "rotate_choices",
            "answer_line",
            "pass_threshold",
            "results",
        ),
        "Move it above the first table.",
    ),
    **dict.fromkeys(("baseline", "examples"), "Move it above the first table."),
    **dict.fromkeys(Generation.model_fields, "Move it to [generation]."),
    **dict.fromkeys(Endpoint.model_fields, "Move it to an endpoint's table."),
    "api_key": "Put the key in a variable, and give that variable's name as api_key_env.",
}


def load_config(path: Path) -> Config:
    text = read_text(path)
    if any(found["too_many"] for found in _DOTTED_KEY.finditer(text)):
        raise UsageError(f"{path}: a key is past the limit of {_MOST_KEY_PARTS} parts. Shorten it.")
    if text.count(".") > _MOST_DOTS:
        raise UsageError(f"{path}: is past the limit of {_MOST_DOTS:,} dots, so no settings file.")
    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = ""
        if "\\" in str(error) or "hex value" in str(error):
            hint = " Write a Windows path with / or in 'single quotes'."
        raise UsageError(f"{path}: not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise UsageError(f"{path}: its tables are nested too deeply.") from None
    return validate({"name": well_formed(path.stem)} | settings, str(path), path.parent)


def read_text(path: Path) -> str:
    """The text of a settings file."""
    try:
        return texts.read_text(path)
    except ValueError as error:
        hint = " `avbench init` writes a bench.toml." if str(error) == "no such file" else ""
        raise UsageError(f"{path}: {error}.{hint}") from None


def parse(
    kind: type[AnySettings], settings: object, origin: str, base: Path = Path()
) -> AnySettings:
    """`settings` as a `kind`. `origin` says where they came from, in each message."""
    try:
        return kind.model_validate(settings, context=base)
    except ValidationError as error:
        problems = explain(error, kind, _HOMES if kind is Config else None)
        raise UsageError(*(f"{origin}: {problem}" for problem in problems)) from None


def validate(settings: object, origin: str, base: Path = Path()) -> Config:
    """Read `settings` as a `Config` whose tables fit together. Its files are found from `base`."""
    config = parse(Config, settings, origin, base)
    try:
        if problems := list(_contradictions(config)):
            raise UsageError(*problems)
        return _with_baseline(_with_set_ups(config, base) if config.vary else config)
    except UsageError as error:
        raise UsageError(*(f"{origin}: {problem}" for problem in error.problems)) from None


def _with_set_ups(config: Config, base: Path) -> Config:
    models = expand(config.models, config.vary, base)
    problems = [p for model in models for p in extra_problems("vary", model.generation)]
    problems += [
        f"vary: two set-ups would be called {label!r}. Rename a model."
        for label in _repeated([model.label for model in models])
    ]
    if problems:
        raise UsageError(*dict.fromkeys(problems))
    return config.model_copy(update={"models": models})


def _with_baseline(config: Config) -> Config:
    """Check `baseline`. If it names a model that `[vary]` varies, it means the first set-up."""
    if not (name := config.baseline):
        return config
    labels = {m.varied_from: m.label for m in reversed(config.models) if isinstance(m, SetUp)}
    labels |= {model.label: model.label for model in config.models}
    if name not in labels:
        raise UsageError(f"baseline: no model is called {name!r}. {suggest(name, labels)}")
    if len(config.models) == 1:
        raise UsageError("baseline: there is no other model to compare with it. Add one.")
    return config.model_copy(update={"baseline": labels[name]})


def goal_problems(config: Config) -> Iterator[str]:
    """Yield what keeps `[settle]` from reaching its goal."""
    if not (settle := config.settle):
        return
    is_default = "goal" not in settle.model_fields_set
    chooses = settle.goal in ("enough", "require") or (is_default and config.require)
    if settle.goal == "require" and not config.require:
        yield 'settle.goal: "require" needs a [[require]] table. Add one.'
    if settle.prefer != "score" and not chooses:
        yield 'settle.prefer: chooses among the models that are enough. Set goal = "enough".'
    if settle.prefer == "memory" and all(e.provider != "ollama" for e in config.endpoints.values()):
        yield (
            "settle.prefer: only the provider ollama says how much memory a model takes. List the "
            'models from the smallest to the largest, and set prefer = "listed".'
        )


def _contradictions(config: Config) -> Iterator[str]:
    """Errors that involve more than one key."""
    users: dict[str, Model | Judge] = {
        f"models[{n}]": model for n, model in enumerate(config.models) if model.is_served
    }
    if config.judge:
        users["judge"] = config.judge
    for place, user in users.items():
        for name in user.endpoint:
            if name not in config.endpoints:
                yield f"{place}.endpoint: no endpoint {name!r}. {suggest(name, config.endpoints)}"
        for name in _repeated(user.endpoint):
            yield f"{place}.endpoint: {name!r} is listed twice. Remove one."
        yield from extra_problems(f"{place}.generation", user.generation)
    yield from extra_problems("generation", config.generation)
    yield from goal_problems(config)
    for label in _repeated([model.label for model in config.models]):
        yield f"models: two are called {label!r}. Give each its own `name`."
    yield from scorer_problems(config, [n for n in config.scorers if n in ("judge", "deepeval")])
    for name, endpoint in config.endpoints.items():
        for problem in _endpoint_problems(endpoint, config):
            yield f"endpoints.{name}.{problem}"


def scorer_problems(config: Config, judged: list[str]) -> Iterator[str]:
    """What is wrong with the scorers' settings. `judged` names those that ask the judge."""
    scorers = config.scorers
    for name in _repeated(scorers):
        yield f"scorers: {name!r} is listed twice. Remove one."
    for name in config.pass_thresholds:
        if name not in scorers:
            yield f"pass_thresholds: {name!r} is not one of the scorers. {suggest(name, scorers)}"
    if judged and not config.judge:
        yield f"scorers: {judged[0]!r} needs a [judge] table, with a model and an endpoint."
    elif judged and config.judge and config.judge.sample < 1:
        earlier = scorers[: scorers.index(judged[0])]
        if not {"final", "checklist"} & set(earlier):
            yield (
                f"judge.sample: leaves cases to the rules, so put 'final' before {judged[0]!r} "
                "in `scorers`."
            )


def _endpoint_problems(endpoint: Endpoint, config: Config) -> Iterator[str]:
    for key in PROVIDERS[endpoint.provider].unused_keys:
        if getattr(endpoint, key):
            yield f"{key}: has no meaning for the provider {endpoint.provider!r}. Remove it."
    if endpoint.workers and not config.cluster:
        yield "workers: needs a [cluster] table with the scheduler's address."
    for worker in _repeated(endpoint.workers or []):
        yield f"workers: {worker!r} is listed twice. Remove one."


def extra_problems(place: str, generation: Generation) -> Iterator[str]:
    for key in generation.extra:
        if key in _NOT_EXTRA:
            fix = f"Set it in {_NOT_EXTRA[key]}." if _NOT_EXTRA[key] else "Remove it."
            yield f"{place}.extra.{key}: would overrule what the engine sends. {fix}"


def _repeated(names: list[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times > 1]
