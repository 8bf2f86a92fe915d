"""`[vary]`: each model becomes one set-up for each combination of the listed values."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import product
from math import prod
from pathlib import Path, PureWindowsPath

import orjson
from pydantic import JsonValue, ValidationError

from avbench_async.config.models import Generation, Model
from avbench_async.errors import UsageError, suggest
from avbench_async.validation import explain

MOST_SET_UPS = 64
_MODEL_KEYS = ("system", "prompt", "examples", "tools")
_KEYS = (*_MODEL_KEYS, *Generation.model_fields)
_LONGEST_NAME = 16

Vary = Mapping[str, Sequence[JsonValue]]


class SetUp(Model, frozen=True):
    """A model with one value of each key of `[vary]`."""

    varied: dict[str, JsonValue]  # as they are written in bench.toml
    varied_from: str  # the model's own label


def expand(models: Sequence[Model], vary: Vary, base: Path) -> list[Model]:
    """Return the set-ups of `models`. A function or a file of answers has no settings to vary."""
    if problems := list(_problems(models, vary)):
        raise UsageError(*problems)
    choices = [
        [
            (key, value, name, _parse(key, at, value, base))
            for at, (value, name) in enumerate(zip(values, short_names(key, values), strict=True))
        ]
        for key, values in vary.items()
    ]
    set_ups: list[Model] = []
    for model in models:
        set_ups += [_set_up(model, c) for c in product(*choices)] if model.is_served else [model]
    return set_ups


def _problems(models: Sequence[Model], vary: Vary) -> Iterator[str]:
    served = [model for model in models if model.is_served]
    for key, values in vary.items():
        if key not in _KEYS:
            yield f"vary.{key}: unknown key. {suggest(key, _KEYS)}"
        elif len(values) < 2 or any(values.count(each) > 1 for each in values[:MOST_SET_UPS]):
            yield f"vary.{key}: should list two or more different values."
        for model in served:
            is_own = key in _MODEL_KEYS and key in model.model_fields_set
            if is_own or (key != "extra" and key in model.generation.model_fields_set):
                yield f"vary.{key}: {model.label} sets it too. Remove it in one of the two places."
    if not served:
        yield "vary: no model has settings to vary. Remove it."
    if (count := len(served) * prod(map(len, vary.values()))) > MOST_SET_UPS:
        yield (
            f"vary: it makes {count:,} set-ups, and the limit is {MOST_SET_UPS}. "
            "List fewer values or models."
        )


def _parse(key: str, at: int, value: JsonValue, base: Path) -> object:
    """Read a value as a model's own table would, so that the same rules hold."""
    kind: type[Model | Generation] = Model if key in _MODEL_KEYS else Generation
    rest = {"model": "any", "endpoint": "any"} if kind is Model else {}
    try:
        return getattr(kind.model_validate({**rest, key: value}, context=base), key)
    except ValidationError as error:
        problems = (each.removeprefix(key) for each in explain(error, kind))
        raise UsageError(*(f"vary.{key}[{at}]{problem}" for problem in problems)) from None


def _set_up(model: Model, choices: Sequence[tuple[str, JsonValue, str, object]]) -> SetUp:
    own = {key: parsed for key, _, _, parsed in choices if key in _MODEL_KEYS}
    sent = {key: parsed for key, _, _, parsed in choices if key not in _MODEL_KEYS}
    added = {
        "name": "_".join(
            [model.label, *(name for _, value, name, _ in choices if not _is_off(value))]
        ),
        "generation": model.generation.under(Generation().model_copy(update=sent)),
        "varied": {key: value for key, value, _, _ in choices},
        "varied_from": model.label,
    }
    return SetUp.model_construct(None, **(vars(model) | own | added))


def short_names(key: str, values: Sequence[JsonValue]) -> list[str]:
    """Name each value of a key in a word or two, such as `no-think` or `careful`.

    A set-up's name is in the keys of its answers, so a name does not depend on a value's place.
    """
    names = [_short_name(key, value) for value in values]
    return [
        name if names.count(name) == 1 else f"{name}-{sha256(orjson.dumps(value)).hexdigest()[:4]}"
        for name, value in zip(names, values, strict=True)
    ]


def _short_name(key: str, value: JsonValue) -> str:
    label = "temp" if key == "temperature" else key.replace("_", "-")
    if value is True or _is_off(value):
        return label if value is True else f"no-{label}"
    if isinstance(value, int | float) or key == "think":
        return f"{label}-{value}"
    if isinstance(value, dict) and key in _MODEL_KEYS:
        value = PureWindowsPath(str(value.get("file"))).stem
    elif key == "examples":
        return (
            f"{len(value) // 2}-shot" if isinstance(value, list) else _words(Path(str(value)).stem)
        )
    return _words(str(value).replace("{content}", "")) or label


def _is_off(value: JsonValue) -> bool:
    """Say whether a value turns its setting off. The name of a set-up leaves such a value out."""
    return value is False or value in ("", [], {}, "{content}")


def _words(text: str) -> str:
    """Join as many of the first words as fit in a short name."""
    joined = "-".join(re.findall(r"[^\W_]+(?:\.\d+)?", text[:200].lower()))
    if len(joined) > _LONGEST_NAME:
        joined = joined[: _LONGEST_NAME + 1].rsplit("-", 1)[0]
    return joined
