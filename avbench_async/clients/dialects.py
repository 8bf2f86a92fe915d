"""What differs between servers that speak OpenAI's chat API, in one table."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from avbench_async.clients import inspection
from avbench_async.clients.http import Http
from avbench_async.config import Generation

Fields = dict[str, Any]
Switch = Callable[[Generation], Fields]

# Servers differ in their default samplers and penalties, so each request turns them off.
_STANDARD = {"top_p": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}
LLAMA_SAMPLERS = {**_STANDARD, "top_k": 0, "min_p": 0.0, "repeat_penalty": 1.0}
_VLLM_SAMPLERS = {**_STANDARD, "top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0}
_MLX_SAMPLERS = {**_VLLM_SAMPLERS, "top_k": 0}
# Hosted APIs apply no penalty unless asked, and some of their models refuse the fields.
_HOSTED_SAMPLERS = {"top_p": 1.0}

_BUDGET_SHARES = {"low": 0.25, "medium": 0.5, "high": 0.75}
_LEAST_BUDGET = 1024
_USUAL_CAP = 16_384


def _level(generation: Generation) -> str:
    think = generation.think
    return think if isinstance(think, str) else "medium" if think else "none"


def _by_effort(generation: Generation) -> Fields:
    return {"reasoning_effort": _level(generation)}


def _by_template(generation: Generation) -> Fields:
    level = _by_effort(generation) if isinstance(generation.think, str) else {}
    return {"chat_template_kwargs": {"enable_thinking": bool(generation.think), **level}, **level}


def _by_template_and_effort(generation: Generation) -> Fields:
    return _by_template(generation) | _by_effort(generation)


def _by_reasoning(generation: Generation) -> Fields:
    return {"reasoning": {"effort": _level(generation)}}


def _by_budget(generation: Generation) -> Fields:
    if not generation.think:
        return {"thinking": {"type": "disabled"}}
    share = int((generation.max_tokens or _USUAL_CAP) * _BUDGET_SHARES[_level(generation)])
    budget = max(generation.think_tokens or share, _LEAST_BUDGET)
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


SWITCH_FIELDS = ("chat_template_kwargs", "reasoning_effort", "reasoning", "thinking")


@dataclass(frozen=True)
class Dialect:
    """One kind of server."""

    samplers: Mapping[str, float]  # the values that turn them off
    switch: Switch  # the fields that turn thinking on or off
    address: str | None = None  # it is known by this pattern in its host, path and query
    owner: str | None = None  # or by this `owned_by` in its list of models
    inspect: inspection.Inspector = inspection.listed
    # Looks up a model's context, on a server where that may change with each load.
    context_now: Callable[[Http, str], Awaitable[int | None]] | None = None
    token_cap: str = "max_tokens"
    seed: str = "seed"
    key_header: str | None = None  # it wants the key here too, beside `Authorization`
    headers: Mapping[str, str] = field(default_factory=dict)
    lists_models: bool = True
    swaps_models: bool = False  # it holds few models at a time, and loads another on request
    starts_servers: bool = False  # each load starts a whole server, so a run loads a model once
    keeps_connections: bool = True
    cuts_prompts: bool = False  # it shortens a prompt that does not fit, and does not say so
    stops_loops: bool = False  # it ends a reply that repeats one token, with no finish reason
    continues: bool = False  # it goes on from a last message that is the model's own
    after_thought: str = ""  # the text in such a message that closes the model's thought
    takes_budget: bool = False  # its switch carries `think_tokens`
    has_providers: bool = False  # it passes each request on to one of several hosts


# A llama-server, which the others of its family start for each model.
_LLAMA = Dialect(LLAMA_SAMPLERS, _by_template, continues=True, after_thought="\n")


DIALECTS = {
    "generic": Dialect(_STANDARD, _by_template_and_effort),
    "ollama": Dialect(
        _STANDARD,
        _by_effort,
        inspect=inspection.ollama,
        context_now=inspection.context_on_ollama,
        swaps_models=True,
        cuts_prompts=True,
        stops_loops=True,
        continues=True,
    ),
    "llama-server": replace(_LLAMA, inspect=inspection.llama_server, keeps_connections=False),
    "llama-router": replace(
        _LLAMA,
        inspect=inspection.llama_router,
        swaps_models=True,
        starts_servers=True,
        keeps_connections=False,
    ),
    "llama-swap": replace(_LLAMA, owner="llama-swap", swaps_models=True, starts_servers=True),
    "lm-studio": Dialect(
        LLAMA_SAMPLERS,
        _by_effort,
        inspect=inspection.lm_studio,
        swaps_models=True,
        cuts_prompts=True,
    ),
    "vllm": Dialect(_VLLM_SAMPLERS, _by_template, owner="vllm"),
    "sglang": Dialect(_VLLM_SAMPLERS, _by_template, owner="sglang", inspect=inspection.sglang),
    "mlx-lm": Dialect(_MLX_SAMPLERS, _by_template, swaps_models=True),
    "unsloth": Dialect(
        _MLX_SAMPLERS,
        _by_template,
        owner="unsloth-studio",
        inspect=inspection.llama_server,
        swaps_models=True,
    ),
    "litellm": Dialect(_STANDARD, _by_template_and_effort),
    "openai": Dialect(
        _HOSTED_SAMPLERS, _by_effort, r"^api\.openai\.com/", token_cap="max_completion_tokens"
    ),
    "anthropic": Dialect(
        {},
        _by_budget,
        r"^api\.anthropic\.com/",
        key_header="x-api-key",
        headers={"anthropic-version": "2023-06-01"},
        takes_budget=True,
    ),
    "gemini": Dialect(_HOSTED_SAMPLERS, _by_effort, r"^generativelanguage\.googleapis\.com/"),
    "mistral": Dialect(_HOSTED_SAMPLERS, _by_effort, r"^api\.mistral\.ai/", seed="random_seed"),
    "groq": Dialect(_HOSTED_SAMPLERS, _by_effort, r"^api\.groq\.com/"),
    "openrouter": Dialect(_STANDARD, _by_reasoning, r"^openrouter\.ai/", has_providers=True),
    "azure": Dialect(
        _HOSTED_SAMPLERS,
        _by_effort,
        r"^[^/]*\.(openai|cognitiveservices|services\.ai)\.azure\.com/|/openai/deployments/"
        r"|[?&]api-version=",
        key_header="api-key",
        lists_models=False,
    ),
}
