"""What each kind of server says of a model."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from avbench_async.clients.http import Http
from avbench_async.clients.listing import Entry, Listing, listed_name
from avbench_async.clients.stream import token_count
from avbench_async.config import Generation
from avbench_async.errors import UsageError, suggest
from avbench_async.record import ModelInfo

_PENALTIES = ("presence_penalty", "frequency_penalty")
_BARE_TEMPLATE = "{{ .Prompt }}"
_USES_JINJA_FROM = [0, 30]  # the first Ollama that can use the template inside a GGUF file
_ROUTER_FILES = ("--model", "--mmproj", "--hf-repo", "--hf-file")


@dataclass(frozen=True)
class Subject:
    """The model to describe."""

    http: Http
    model: str
    generation: Generation
    listing: Listing

    @property
    def entry(self) -> Entry:
        return self.listing.find(self.model) or {}


Inspector = Callable[[Subject], Awaitable[ModelInfo]]


async def listed(subject: Subject) -> ModelInfo:
    """What the list of models alone says."""
    entry = subject.entry
    sizes = [entry.get(key) for key in ("max_model_len", "context_length", "context_window")]
    sizes += [entry.get("max_context_length"), (entry.get("meta") or {}).get("n_ctx")]
    inputs = (entry.get("architecture") or {}).get("input_modalities")
    return ModelInfo(
        # vLLM gives the folder or the hub name behind an alias.
        digest=entry.get("root") if entry.get("root") != subject.model else None,
        vision="image" in inputs if inputs else None,
        context=next(filter(None, sizes), None),
    )


async def llama_server(subject: Subject) -> ModelInfo:
    props, meta = await subject.http.look_up_at_root("/props"), subject.entry.get("meta") or {}
    # Unsloth Studio lists many models, and `/props` describes only the one that is loaded.
    if len(subject.listing.entries) > 1 and props.get("model_alias") != subject.model:
        props = {}
    info = _with_props(await listed(subject), props)
    # llama-server gives no hash. The exact sizes tell other models and quantizations apart.
    sizes = f"{meta.get('n_params')} parameters in {meta.get('size')} bytes"
    return info.model_copy(
        update={
            "digest": sizes if "n_params" in meta else None,
            "quantization": str(meta["ftype"]) if meta.get("ftype") else None,
            "files": {True: "with a projector", False: "no projector", None: None}[info.vision],
        }
    )


async def llama_router(subject: Subject) -> ModelInfo:
    status, props = subject.entry.get("status") or {}, None
    if status.get("value") == "loaded":
        url = subject.http.url("/props", above="/v1")
        props = await subject.http.look_up(url.update_query(model=subject.model, autoload="false"))
    files = [value for flag, value in pairwise(status.get("args") or ()) if flag in _ROUTER_FILES]
    info = _with_props(await listed(subject), props or {})
    # The router gives its build even while the model is not loaded.
    build = (await subject.http.look_up_at_root("/props")).get("build_info")
    server = f"llama-server {build}" if build else info.server
    return info.model_copy(update={"files": ", ".join(files) or None, "server": server})


def _with_props(info: ModelInfo, props: Entry) -> ModelInfo:
    if not props:
        return info
    defaults = props.get("default_generation_settings") or {}
    abilities = props.get("chat_template_caps") or {}
    return ModelInfo(
        vision=(props.get("modalities") or {}).get("vision", info.vision),
        # A template may show the tools, and have no form for a call.
        tools=abilities.get("supports_tools") and abilities.get("supports_tool_calls", True),
        server=f"llama-server {props.get('build_info', '')}".strip(),
        context=info.context or defaults.get("n_ctx") or None,
        penalties=_penalties(defaults.get("params") or {}),
    )


def _penalties(defaults: Mapping[str, Any]) -> dict[str, float]:
    values = {name: round(float(defaults.get(name) or 0), 4) for name in _PENALTIES}
    return {name: value for name, value in values.items() if value}


async def lm_studio(subject: Subject) -> ModelInfo:
    models = (await subject.http.look_up_at_root("/api/v1/models")).get("models") or ()
    entry: Entry = next((each for each in models if each["key"] == subject.model), {})
    if entry.get("type") == "embedding":
        raise UsageError(f"{subject.model} cannot chat; it only embeds.")
    loaded = entry.get("loaded_instances") or [{}]
    return ModelInfo(
        vision=(entry.get("capabilities") or {}).get("vision"),
        server="LM Studio",
        quantization=(entry.get("quantization") or {}).get("name"),
        context=(loaded[0].get("config") or {}).get("context_length"),
        architecture=entry.get("architecture"),
    )


def is_sglang(tag: Entry) -> bool:
    """Whether an entry of `/api/tags` comes from SGLang's imitation of Ollama's routes."""
    return (tag.get("details") or {}).get("format") == "sglang"


async def sglang(subject: Subject) -> ModelInfo:
    info = await listed(subject)
    tags = (await subject.http.look_up_at_root("/api/tags")).get("models")
    # This digest never changes. It is kept because the keys of stored answers hold it.
    digest = tags[0].get("digest") if tags else info.digest
    return info.model_copy(update={"digest": digest, "server": "SGLang"})


async def ollama(subject: Subject, wanted_context: int | None = None) -> ModelInfo:
    """What Ollama says of a model. `wanted_context` is for a protocol that can set one."""
    http, generation = subject.http, subject.generation
    tag = await _ollama_tag(http, subject.model)
    version = await http.look_up_at_root("/api/version")
    # Ollama forwards `/api/show` for a cloud model, and SGLang's reply never changes.
    is_local = not (tag.get("remote_host") or is_sglang(tag))
    shown = await http.look_up_at_root("/api/show", {"model": tag["name"]}) if is_local else {}
    capabilities, about = shown.get("capabilities"), shown.get("model_info") or {}
    architecture = about.get("general.architecture")
    trained = about.get(f"{architecture}.context_length")
    _check_for_ollama(subject, capabilities, trained)
    lines = (line.split() for line in (shown.get("parameters") or "").splitlines())
    parameters = {words[0]: words[-1] for words in lines if words}
    chosen = wanted_context if is_local else None
    context = generation.context or chosen or int(parameters.get("num_ctx", 0))
    context = min(context, trained or context)
    return ModelInfo(
        digest=tag.get("digest") or None,
        vision="vision" in capabilities if capabilities else None,
        tools="tools" in capabilities if capabilities else None,
        server=f"Ollama {version.get('version', '')}".strip(),
        quantization=(tag.get("details") or {}).get("quantization_level") or None,
        context=context or await context_on_ollama(http, subject.model),
        architecture=architecture,
        penalties=_penalties(parameters),
        think_levels=(shown.get("thinking") or {}).get("values") or [],
        has_template=_has_template(shown, version.get("version", "")),
    )


def _has_template(shown: Entry, version: str) -> bool | None:
    """An imported model gets a bare template, unless Ollama has another way to render it."""
    if "template" not in shown:
        return None
    if shown["template"].strip() != _BARE_TEMPLATE or "\nRENDERER " in shown.get("modelfile", ""):
        return True
    uses_own = [int(part) for part in re.findall(r"\d+", version)[:2]] >= _USES_JINJA_FROM
    return None if uses_own and "tokenizer.chat_template" in shown.get("model_info", ()) else False


def installed(tags: Entry) -> dict[str, Entry]:
    """The entries of `/api/tags` by name.

    From 0.40, Ollama lists a model again once it has converted it, and also under the new digest
    as a name. The original counts, so that a conversion is not taken for new weights.
    """
    by_name: dict[str, Entry] = {}
    copies = {tag["name"].partition(":")[2] for tag in tags.get("models") or ()}
    for tag in sorted(tags.get("models") or (), key=lambda tag: tag.get("digest") in copies):
        by_name.setdefault(tag["name"], tag)
    return by_name


async def _ollama_tag(http: Http, model: str) -> Entry:
    tags = await http.look_up_at_root("/api/tags")
    if "models" not in tags:
        raise UsageError(
            f"{http.address} answers, but not as Ollama does. Check base_url, or set "
            'provider = "openai".'
        )
    by_name = installed(tags)
    name = listed_name(model, by_name)
    if name is None:
        raise UsageError(
            f"{http.address} has no model {model!r}. {suggest(model, by_name)} "
            f"To fetch it: ollama pull {model}"
        )
    return by_name[name]


def _check_for_ollama(subject: Subject, abilities: list[str] | None, trained: int | None) -> None:
    model, generation = subject.model, subject.generation
    if abilities and "completion" not in abilities:
        raise UsageError(f"{model} cannot chat; it offers: {', '.join(abilities)}.")
    if generation.think and abilities and "thinking" not in abilities:
        raise UsageError(f"generation.think: {model} cannot think. Set think = false for it.")
    if generation.context and trained and generation.context > trained:
        raise UsageError(
            f"generation.context: {model} holds {trained} tokens, and Ollama would cut "
            f"{generation.context} down to that. Set context = {trained} or less for it."
        )


async def context_on_ollama(http: Http, model: str) -> int | None:
    """The context with which Ollama has loaded `model`, or None if it is not loaded."""
    running = (await http.look_up_at_root("/api/ps")).get("models") or ()
    contexts = {entry.get("name", ""): entry.get("context_length") for entry in running}
    return token_count(contexts.get(listed_name(model, contexts)))
