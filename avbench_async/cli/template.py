"""The bench.toml that `init` writes."""

import json
from collections.abc import Iterable
from contextlib import aclosing, suppress

import anyio

from avbench_async.clients.http import Http
from avbench_async.clients.ollama import chat_models
from avbench_async.config import Endpoint
from avbench_async.config.address import base_url
from avbench_async.errors import RequestError, UsageError
from avbench_async.text import counted

_LOOK_S = 5.0
# Billions of parameters below which a model scores near zero on all suites but `basics`.
_SMALL_B = 2.0
_SMALL_MODELS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"]

_HEAD = """\
# Check this file with `avbench check`, and run it with `avbench run`.

name = "bench"                    # names the run folder, under results/
cases = {cases}
# Add a file such as "quiz.csv", or more suites:
#   "core"        40 fixed questions
#   "knowledge"   fixed questions on what pilots, dispatchers and mechanics must know
#   "basics"      one-step reading and arithmetic, on which the smallest models differ
#   "families"    calculations on ten topics, drawn anew for each variant
#   "incomplete"  whether a model invents a figure when a needed fact is missing
#   "operations"  conventions, documents, error spotting, judgement and planning
#   "desk"        episodes at a dispatch desk, for models that call tools
# repeats = 3                     # ask each case several times
# system = "You are a careful pilot."

[generation]                      # a model may have its own `generation` table
# max_tokens = 768                # unless you set it, an answer gets the room that it needs
# temperature = 0.7               # 0 unless you set it, and 0.6 for a model that thinks
# think = true                    # off unless you set it

[settle]                          # ask in rounds, and stop when the best model is known
margin = 0.03                     # a gap smaller than this does not matter
# goal = "ranking"                # go on until every place is known. "enough" stops far sooner,
#                                 # at a model within the margin of the best

# Any OpenAI-compatible server, such as llama-server, vLLM or LM Studio:
# [endpoints.studio]
# provider = "openai"
# base_url = "http://localhost:8080/v1"
# api_key_env = "STUDIO_KEY"      # the name of a variable, never the key
"""

_OLLAMA = """
[endpoints.desk]
provider = "ollama"
base_url = {address}
concurrency = 4                   # the most requests at once
"""

_LOCAL = """
# An Ollama. Point a model at it with `endpoint = "desk"`:
# [endpoints.desk]
# provider = "ollama"
# base_url = "http://localhost:11434"

[endpoints.embedded]
provider = "local"                # needs the extra `local`; downloads each model once
"""


def first_bench() -> tuple[str, str]:
    """The file's text, and words that say which models it has."""
    http = Http(base_url(Endpoint(provider="ollama")))
    models, cloud = anyio.run(_installed, http)
    if models:
        text = _HEAD.format(cases=json.dumps(_suites(models.values()))) + _OLLAMA.format(
            address=_quoted(http.address)
        )
        text += _tables(models, "desk")
        found = f"{counted(len(models), 'model')} of the Ollama at {http.address}."
    else:
        text = _HEAD.format(cases='["basics"]') + _LOCAL + _tables(_SMALL_MODELS, "embedded")
        found = (
            "two small models on the embedded server, since no Ollama with a chat model of its "
            f"own answers at {http.address}."
        )
    if cloud:
        found += (
            f"\nLeft out {counted(len(cloud), 'cloud model')}, so that no question leaves "
            f"this machine: {', '.join(cloud)}."
        )
    return text, found


def _suites(sizes_b: Iterable[float | None]) -> list[str]:
    """The generated suites on which models of these sizes differ. They never run out."""
    is_small = {size is not None and size < _SMALL_B for size in sizes_b}
    return ["basics"] * (True in is_small) + ["families", "operations"] * (False in is_small)


async def _installed(http: Http) -> tuple[dict[str, float | None], list[str]]:
    async with aclosing(http):
        with (
            suppress(RequestError, UsageError),
            http.reading_listings(),
            anyio.move_on_after(_LOOK_S),
        ):
            return await chat_models(http)
    return {}, []


def _tables(models: Iterable[str], endpoint: str) -> str:
    return "".join(f'\n[[models]]\nmodel = {_quoted(m)}\nendpoint = "{endpoint}"\n' for m in models)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is a TOML string
