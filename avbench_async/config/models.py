"""The tables of bench.toml that describe servers and models."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

import orjson
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from avbench_async.config.base import Count, Name, Names, Seed, Settings, listed, lower
from avbench_async.config.providers import PROVIDERS
from avbench_async.config.texts import Examples, Text, Wrapper

FIRST_CAP = 768  # the tokens that a request starts with, as in AvBench
THINKING_TEMPERATURE = 0.6  # greedy decoding makes a model that thinks repeat itself
_THINKING_TOP_P = 0.95
# The keys, besides `name`, of each kind of contestant that is not a server's model.
_CONTESTANT_KEYS = {"function": ("prompt", "timeout", "concurrency"), "answers": ()}


def _sendable(extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
    try:
        orjson.dumps(extra)
    except TypeError as error:
        raise ValueError(f"cannot be sent as JSON: {error}") from None
    return extra


def _think(value: object) -> object:
    if not isinstance(value, bool) and value not in ("low", "medium", "high"):
        raise ValueError('should be true, false, "low", "medium" or "high"')
    return value


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise ValueError("a header's name should have only letters, digits and dashes")
        if not (value.isascii() and value.isprintable()):
            raise ValueError(f"the value of {name} should be one line of plain ASCII text")
    return headers


def _projector(value: object) -> object:
    if value is not False and not (isinstance(value, str) and value):
        raise ValueError("should name a GGUF file, or be false for no projector")
    return value


def _function_name(name: str) -> str:
    if not re.fullmatch(r".+\.py:\w+", name):
        raise ValueError("should name a file and a function, such as 'rag.py:answer'")
    return name


if TYPE_CHECKING:
    ProviderName = str
else:
    ProviderName = Annotated[Literal[*PROVIDERS], BeforeValidator(lower)]
DialectName = Literal[
    "generic",
    "ollama",
    "llama-server",
    "llama-router",
    "llama-swap",
    "lm-studio",
    "vllm",
    "sglang",
    "mlx-lm",
    "unsloth",
    "litellm",
    "openai",
    "anthropic",
    "gemini",
    "mistral",
    "groq",
    "openrouter",
    "azure",
]
Headers = Annotated[dict[str, str], AfterValidator(_headers)]


Level = bool | Literal["low", "medium", "high"]


class Generation(Settings, frozen=True):
    """Settings that go to the server with each request."""

    max_tokens: Count | None = None  # unset, an answer gets the room that it needs
    think: Annotated[Level, BeforeValidator(_think)] = False
    think_tokens: Count | None = None  # after this many, the thought is closed
    temperature: Annotated[float, Field(ge=0)] | None = None
    seed: Seed | None = None
    context: Count | None = None
    extra: Annotated[dict[str, JsonValue], AfterValidator(_sendable)] = {}
    omit: Annotated[list[Name], BeforeValidator(listed)] = []  # fields to leave out of requests
    # For `local` only. A model's table may also hold these two directly.
    mmproj: Annotated[str | Literal[False], BeforeValidator(_projector)] | None = None
    chat_template: Name | None = None

    def under(self, own: "Generation") -> "Generation":
        """These settings, overridden by those that `own` spells out."""
        given = {key: getattr(own, key) for key in own.model_fields_set}
        return self.model_copy(update=given | {"extra": self.extra | own.extra})

    @property
    def thinks(self) -> bool:
        """Whether the model is expected to think."""
        return bool(self.think)

    @property
    def sampling(self) -> dict[str, float]:
        """The temperature to send, and `top_p` if we choose one."""
        if self.temperature is None and self.thinks:
            return {"temperature": THINKING_TEMPERATURE, "top_p": _THINKING_TOP_P}
        return {"temperature": self.temperature or 0.0}

    def seed_at(self, repeat: int) -> int | None:
        """The seed to send. A model that is sampled by our choice gets one, so that runs agree."""
        seed = 1 if self.seed is None and self.temperature is None and self.thinks else self.seed
        return None if seed is None else seed + repeat

    def without_thinking(self) -> "Generation":
        """These settings, with thinking as far off as the model allows."""
        return self.model_copy(update={"think": False})

    def with_lowest_level(self, level: Level) -> "Generation":
        """These settings for a model that cannot stop thinking, and takes `level` for "off"."""
        values = {**vars(self), "think": self.think or level, "lowest_level": level}
        return _AlwaysThinking.model_construct(self.model_fields_set, **values)


class _AlwaysThinking(Generation, frozen=True):
    """The settings of a model that cannot stop thinking."""

    lowest_level: Level

    @property
    def thinks(self) -> bool:
        return True

    def without_thinking(self) -> Generation:
        return self.model_copy(update={"think": self.lowest_level})


class Endpoint(Settings, frozen=True):
    """A server, how to reach it, and how many requests it may have at once."""

    provider: ProviderName
    base_url: Name | None = None
    concurrency: Annotated[int, Field(ge=1, le=10_000)] = 4
    timeout: Annotated[float, Field(gt=0)] = 600.0
    api_key_env: Name | None = None
    workers: Names | None = None
    threads: Count | None = None  # `local` only
    dialect: Annotated[DialectName, BeforeValidator(lower)] | None = None  # None: detect it
    unlisted: Annotated[list[Name], BeforeValidator(listed)] = []  # served, though not listed
    headers: Headers = {}
    headers_env: Headers = {}  # from a header's name to the variable that holds its value
    ca_file: Name | None = None
    proxy: Name | None = None


class Model(Settings, frozen=True):
    """A model to compare. A function or a file of answers may stand in for a server's model."""

    model: Name
    endpoint: Names
    name: Name | None = None
    generation: Generation = Generation()
    system: Text | None = None
    prompt: Wrapper | None = None
    examples: Examples | None = None
    tools: Annotated[list[Literal["python"]], BeforeValidator(listed)] = []
    vision: bool | None = None  # for a server that does not say
    function: Annotated[str, AfterValidator(_function_name)] | None = None
    timeout: Annotated[float, Field(gt=0)] | None = None  # for one call of `function`
    concurrency: Annotated[int, Field(ge=1, le=32)] | None = None  # its calls at once
    answers: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _place_contestant(cls, table: object) -> object:
        """Give a function or a file of answers its `model`, and an `endpoint` of its own."""
        if not isinstance(table, dict):
            return table
        kind = next((key for key in _CONTESTANT_KEYS if key in table), None)
        if not kind:
            if stray := [key for key in ("timeout", "concurrency") if key in table]:
                raise ValueError(f"move `{stray[0]}` to the table of the model's endpoint")
            return table
        if stray := [key for key in table if key not in ("name", kind, *_CONTESTANT_KEYS[kind])]:
            raise ValueError(f"`{stray[0]}` has no meaning beside `{kind}`. Remove it")
        source = str(table[kind]) or kind
        return table | {"model": source, "endpoint": f"{kind} {table.get('name', source)}"}

    @model_validator(mode="before")
    @classmethod
    def _move_files(cls, table: object) -> object:
        """Put `mmproj` and `chat_template` into `generation`, which is what a client is given."""
        if not isinstance(table, dict) or not isinstance(own := table.get("generation", {}), dict):
            return table
        files = {key: table[key] for key in ("mmproj", "chat_template") if key in table}
        rest = {key: value for key, value in table.items() if key not in files}
        return rest | {"generation": own | files} if files else table

    @property
    def is_served(self) -> bool:
        """Whether it is a server's model, and not a function or a file of answers."""
        return not (self.function or self.answers)

    @property
    def label(self) -> str:
        return self.name or self.model
