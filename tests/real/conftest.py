from pathlib import Path

import anyio
import pytest

from avbench_async.clients.local.weights import find_weights
from avbench_async.errors import UsageError
from tests.real.bench import Bench, Target
from tests.real.servers import CONTEXT, HUB_MODEL, LlamaServer, Ollama, find_binary, unavailable


@pytest.fixture(scope="session")
def gguf():
    """SmolLM2, as the product downloads and converts it. It has no vision and no tools."""
    try:
        return anyio.run(find_weights, HUB_MODEL, Path(__file__).parent, print).path
    except UsageError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def ollama(request, tmp_path_factory):
    binary = find_binary("ollama", "AVBENCH_TEST_OLLAMA")
    with Ollama(binary, tmp_path_factory.mktemp("ollama")) as server:
        server.create("smol", request.getfixturevalue("gguf"))
        yield server


@pytest.fixture(scope="session")
def on_ollama(ollama):
    endpoint = {"provider": "ollama", "base_url": ollama.url, "concurrency": 2}
    return Target("smol", endpoint, {"context": CONTEXT})


@pytest.fixture(scope="session")
def on_ollama_v1(ollama):
    return Target("smol", {"provider": "openai", "base_url": f"{ollama.url}/v1", "concurrency": 2})


@pytest.fixture(scope="session")
def on_llama_server(request, tmp_path_factory):
    binary = find_binary("llama-server", "AVBENCH_TEST_LLAMA_SERVER")
    folder = tmp_path_factory.mktemp("llama-server")
    with LlamaServer(binary, folder, request.getfixturevalue("gguf")) as server:
        endpoint = {"provider": "openai", "base_url": f"{server.url}/v1", "concurrency": 2}
        yield Target("smol", endpoint)


@pytest.fixture(scope="session")
def on_local(gguf):
    endpoint = {"provider": "local", "concurrency": 2, "threads": 1}
    return Target(HUB_MODEL, endpoint, {"context": CONTEXT})


@pytest.fixture(params=["on_ollama", "on_ollama_v1", "on_llama_server", "on_local"])
def target(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    yield bench
    bench.stop()
