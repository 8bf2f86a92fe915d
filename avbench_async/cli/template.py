"""The bench.toml that `init` writes."""

import json
from contextlib import aclosing, suppress

import anyio

from avbench_async.clients.http import Http
from avbench_async.clients.ollama import chat_models
from avbench_async.config import Endpoint
from avbench_async.config.address import base_url
from avbench_async.errors import RequestError, UsageError
from avbench_async.text import counted

_LOOK_S = 5.0
_SMALL_MODELS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"]

_HEAD = """\
# Check this file with `avbench check`, and run it with `avbench run`.

name = "bench"                    # names the run folder, under results/
cases = ["core"]                  # 40 questions. Add "families", or a file such as "quiz.csv"
# repeats = 3                     # ask each case several times
# system = "You are a careful pilot."

[generation]                      # a model may have its own `generation` table
max_tokens = 768                  # raise it if the report counts truncated answers
temperature = 0
think = false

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
    """The file's text, and a phrase that says which models it has."""
    http = Http(base_url(Endpoint(provider="ollama")))
    if models := anyio.run(_installed, http):
        text = _HEAD + _OLLAMA.format(address=_quoted(http.address)) + _tables(models, "desk")
        return text, f"{counted(len(models), 'model')} of the Ollama at {http.address}"
    why = f"no Ollama with a chat model answers at {http.address}"
    text = _HEAD + _LOCAL + _tables(_SMALL_MODELS, "embedded")
    return text, f"two small models on the embedded server, since {why}"


async def _installed(http: Http) -> list[str]:
    async with aclosing(http):
        with (
            suppress(RequestError, UsageError),
            http.reading_listings(),
            anyio.move_on_after(_LOOK_S),
        ):
            return await chat_models(http)
    return []


def _tables(models: list[str], endpoint: str) -> str:
    return "".join(f'\n[[models]]\nmodel = {_quoted(m)}\nendpoint = "{endpoint}"\n' for m in models)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is a TOML string
