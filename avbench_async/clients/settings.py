"""The settings in a request to an OpenAI-compatible server, and which may be left out."""

import re
from collections.abc import Collection

from avbench_async.clients.dialects import DIALECTS, SWITCH_FIELDS, Dialect, Fields
from avbench_async.config import Generation
from avbench_async.config.models import FIRST_CAP
from avbench_async.errors import UsageError, suggest

_OMISSIBLE = {"temperature", "seed", "stream_options", "think", *SWITCH_FIELDS}.union(
    *(dialect.samplers for dialect in DIALECTS.values())
)
# How refusals name a field, where that is not by the field's own name alone.
_WORDINGS = {
    "chat_template_kwargs": r"chat_template|enable_thinking",
    "reasoning_effort": r"reasoning|thinking",
    "stream_options": r"stream_options|include_usage",
    "presence_penalty": r"presence.?penalty|\bpenalty is not",
    "frequency_penalty": r"frequency.?penalty|\bpenalty is not",
}
LOWEST_EFFORTS = ("none", "minimal", "low")
_ABOUT_A_VALUE = re.compile(
    r"\b(none|minimal|low|mandatory|disabled?|turned off)\b|invalid value", re.IGNORECASE
)


def check_settings(generation: Generation, *, is_local: bool = False) -> None:
    """Raise `UsageError` for a setting that would have no effect."""
    for name in generation.omit:
        if name not in (known := sorted(_OMISSIBLE | generation.extra.keys())):
            raise UsageError(
                f"generation.omit: {name!r} cannot be left out. {suggest(name, known)}"
            )
    for key in ("mmproj", "chat_template"):
        if getattr(generation, key) is not None and not is_local:
            raise UsageError(f'{key}: only the provider "local" takes it. Set it on the server.')


def fields_for(dialect: Dialect, generation: Generation, refused: Collection[str] = ()) -> Fields:
    """The settings to send, apart from the seed and `extra`.

    `refused` names the fields that the server has refused for this model. Those that only hold a
    default are left out. It also holds the levels of thinking that were refused.
    """
    sampling = generation.sampling
    fields: Fields = {
        **dialect.samplers,
        **_switch(dialect, generation, refused),
        "stream_options": {"include_usage": True},
        **{name: sampling[name] for name in ("temperature", *dialect.samplers) if name in sampling},
        cap_field(dialect, refused): generation.max_tokens or FIRST_CAP,
    }
    for name in omitted(generation):
        fields.pop(name, None)
    for name in sorted(refused):
        if _is_default(name, fields, generation):
            del fields[name]
    return fields


def cap_field(dialect: Dialect, refused: Collection[str]) -> str:
    return "max_completion_tokens" if "max_tokens" in refused else dialect.token_cap


def _switch(dialect: Dialect, generation: Generation, refused: Collection[str]) -> Fields:
    """The fields for `think`. If the effort "none" is refused, the lowest that is not."""
    fields = dialect.switch(generation)
    if not generation.think and LOWEST_EFFORTS[0] in refused:
        effort = next((each for each in LOWEST_EFFORTS if each not in refused), "low")
        lowest = {"reasoning_effort": effort, "reasoning": {"effort": effort}}
        fields |= {name: value for name, value in lowest.items() if name in fields}
    return fields


def omitted(generation: Generation) -> list[str]:
    """The fields that the user leaves out. "think" stands for every server's switch."""
    return [*generation.omit, *SWITCH_FIELDS] if "think" in generation.omit else generation.omit


def field_to_change(words: str, fields: Fields, generation: Generation) -> str | None:
    """The field that a refusal names and that a request can do without, if there is one.

    Where it names several, `temperature` is the last to go.
    """
    if "max_tokens" in fields and "max_completion_tokens" in words:
        return "max_tokens"
    effort = fields.get("reasoning_effort") or fields.get("reasoning", {}).get("effort")
    is_about_effort = _names_field(words, "reasoning_effort") and _ABOUT_A_VALUE.search(words)
    if effort in LOWEST_EFFORTS[:-1] and is_about_effort and not generation.think:
        return str(effort)
    named = (name for name in fields if _names_field(words, name))
    return next((name for name in named if _is_default(name, fields, generation)), None)


def written_settings(words: str, generation: Generation) -> list[str]:
    """The keys of `generation` that the user wrote and that a refusal names."""
    fields = {f"extra.{name}": [name] for name in generation.extra}
    fields |= {name: [name] for name in ("temperature", "seed", "max_tokens")}
    fields["think"] = ["think", *SWITCH_FIELDS]
    return [
        key
        for key, names in fields.items()
        if key.partition(".")[0] in generation.model_fields_set
        and any(_names_field(words, name) for name in names)
    ]


def _names_field(words: str, name: str) -> bool:
    own = rf"(?<![a-z_]){re.escape(name).replace('_', '.?')}(?![a-z_])"
    return bool(re.search(_WORDINGS.get(name, own), words, re.IGNORECASE))


def _is_default(name: str, fields: Fields, generation: Generation) -> bool:
    """Whether `fields` still say all that the user wrote once `name` is left out."""
    if name not in fields or name not in _OMISSIBLE or name in generation.extra:
        return False
    if name in SWITCH_FIELDS and generation.think:
        carries_level = name == "reasoning_effort" and isinstance(generation.think, str)
        return not carries_level and sum(switch in fields for switch in SWITCH_FIELDS) > 1
    return name not in generation.model_fields_set
