import hashlib
import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import anyio
import gguf
import psutil
import pytest

from avbench_async.clients.local import hub as local_hub
from avbench_async.clients.local.convert import convert
from avbench_async.clients.local.prepare import _read_header
from avbench_async.clients.local.source import OnDisk, OnHub, gguf_parts, locate
from avbench_async.clients.local.weights import find_weights
from avbench_async.config import Generation
from avbench_async.errors import UsageError
from tests.clients.local import tiny_llama

pytestmark = pytest.mark.anyio
COMMIT = "c" * 40


class HubHandler(BaseHTTPRequestHandler):
    """Hugging Face's API, for the one repository acme/tiny."""

    def do_GET(self):
        hub = self.server
        hub.asked.append(self.path)
        files = {path.name: path.read_bytes() for path in hub.folder.iterdir()}
        name = self.path.rpartition("/")[2]
        if self.path.startswith("/api/models/acme/tiny/"):
            siblings = [{"rfilename": name} for name in files]
            body = json.dumps({"id": "acme/tiny", "sha": COMMIT, "siblings": siblings}).encode()
        elif self.path.startswith("/acme/tiny/resolve/") and name in files:
            body = files[name]
        else:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


def use_hub(monkeypatch, port):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.folder, server.asked = tmp_path / "published", []
        server.folder.mkdir()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        use_hub(monkeypatch, server.server_port)
        yield server
        server.shutdown()


async def test_a_hub_model_is_fetched_and_converted_once(client, hub, notes):
    tiny_llama.save(hub.folder, shards=2)
    facts = await client.describe("acme/tiny", Generation())
    assert (facts.vision, facts.tools, facts.quantization) == (False, False, "Q8_0")
    assert any("downloading model-1.safetensors" in note for note in notes)
    hub.asked.clear()
    notes.clear()
    assert await client.describe("acme/tiny", Generation()) == facts
    assert hub.asked == notes == []


async def test_a_gguf_on_the_hub_has_the_digest_of_its_bytes(client, hub, tmp_path):
    published = hub.folder / "tiny.gguf"
    template = "{% if tools %}{{ tools | tojson }}{% endif %}" + tiny_llama.TEMPLATE
    convert(tiny_llama.save(tmp_path / "tiny", template=template), published, lambda note: None)
    facts = await client.describe("acme/tiny/tiny.gguf", Generation())
    assert facts.digest == f"sha256:{hashlib.sha256(published.read_bytes()).hexdigest()}"
    assert facts.tools


async def test_another_architecture_is_refused_before_its_weights_are_fetched(client, hub):
    tiny_llama.save(hub.folder, model_type="gemma3")
    with pytest.raises(UsageError, match=r"'acme/tiny'.*'gemma3'"):
        await client.describe("acme/tiny", Generation())
    assert not any(path.endswith(".safetensors") for path in hub.asked)


async def test_an_unknown_hub_model_is_a_mistake(client, hub):
    with pytest.raises(UsageError, match="no such model"):
        await client.describe("acme/tinny", Generation())


async def test_a_model_not_yet_downloaded_says_that_it_needs_a_network(client):
    with pytest.raises(UsageError, match="not downloaded yet"):
        await client.describe("acme/tiny", Generation())


async def test_a_hub_that_refuses_connections_is_no_network(client, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_hub(monkeypatch, deaf.getsockname()[1])
        with pytest.raises(UsageError, match="cannot be reached"):
            await client.describe("acme/tiny/tiny.gguf", Generation())


async def test_cancelling_a_stalled_download_ends_it(client, monkeypatch):
    before = set(psutil.Process().children(recursive=True))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        use_hub(monkeypatch, silent.getsockname()[1])
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.describe, "acme/tiny", Generation())
            connection, _ = await anyio.to_thread.run_sync(silent.accept)
            tasks.cancel_scope.cancel()
        assert set(psutil.Process().children(recursive=True)) <= before
        connection.close()


async def test_two_runs_at_once_convert_once_and_new_weights_convert_again(client, tmp_path, notes):
    tiny_llama.save(tmp_path / "tiny")
    async with anyio.create_task_group() as runs:
        for _ in range(2):
            runs.start_soon(client.describe, "tiny", Generation())
    assert sum("converting" in note for note in notes) == 1
    before = await client.describe("tiny", Generation())
    tiny_llama.save(tmp_path / "tiny", tiny_llama.random_weights(seed=1))
    assert (await client.describe("tiny", Generation())).digest != before.digest


async def test_a_file_that_is_no_gguf_is_a_mistake(client, tmp_path):
    (tmp_path / "page.gguf").write_text("<html>Sign in</html>", encoding="utf-8")
    with pytest.raises(UsageError, match="not a whole GGUF"):
        await client.describe("page.gguf", Generation())


async def test_a_missing_extra_gives_the_install_command(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(UsageError, match=r"pip install.*\[local\]"):
        await client.describe("acme/tiny", Generation())


def test_a_quantization_names_its_file_in_a_repository(tmp_path, monkeypatch):
    files = [
        "m-UD-Q4_K_M.gguf",
        "m-Q4_K_M.gguf",
        "mmproj-F16.gguf",
        "F16/m-F16-00001-of-00002.gguf",
    ]
    listed = SimpleNamespace(siblings=[SimpleNamespace(rfilename=name) for name in files])
    monkeypatch.setattr(local_hub, "model_info", lambda *_, **__: listed)
    assert local_hub.with_file(locate("hf.co/acme/m:q4_k_m", tmp_path)) == OnHub("acme/m", files[1])
    assert local_hub.with_file(locate("acme/m:F16", tmp_path)) == OnHub("acme/m", files[3])
    with pytest.raises(UsageError, match=r"no GGUF file in Q4\. Its GGUF files are: F16/"):
        local_hub.with_file(locate("acme/m:Q4", tmp_path))


def test_a_tensor_type_that_only_llama_cpp_knows_is_no_damage(tmp_path):
    convert(tiny_llama.save(tmp_path / "tiny"), path := tmp_path / "tiny.gguf", lambda note: None)
    reader = gguf.GGUFReader(path, "r+")
    reader.tensors[0].field.parts[4][0] = 99
    reader.data.flush()
    assert _read_header(path)["general.architecture"] == "llama"


def test_a_name_is_a_path_first_and_a_hub_name_second(tmp_path):
    folder = tiny_llama.save(tmp_path / "models" / "tiny")
    assert locate("models/tiny", tmp_path) == OnDisk(folder)
    assert locate("models/tiny/model.safetensors", tmp_path) == OnDisk(folder)
    assert locate("acme/tiny", tmp_path) == OnHub("acme/tiny", None)
    assert locate("acme/tiny/q4/tiny.gguf", tmp_path) == OnHub("acme/tiny", "q4/tiny.gguf")


@pytest.mark.parametrize("name", ["a.gguf", "weights/a.gguf", "models/tinny", "./a/b", "qwen3:8b"])
def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path, name):
    (tmp_path / "models").mkdir()
    with pytest.raises(UsageError, match="there is no"):
        locate(name, tmp_path)


def test_any_part_of_a_split_gguf_names_them_all(tmp_path):
    parts = gguf_parts(tmp_path / "big-00002-of-00002.gguf")
    assert [part.name for part in parts] == ["big-00001-of-00002.gguf", "big-00002-of-00002.gguf"]


async def test_the_projector_beside_a_gguf_on_the_hub_is_fetched_once(client, hub, tmp_path):
    convert(tiny_llama.save(tmp_path / "tiny"), hub.folder / "tiny-Q8_0.gguf", lambda note: None)
    tiny_llama.write_projector(hub.folder / "mmproj-F16.gguf")
    assert (await client.describe("acme/tiny/tiny-Q8_0.gguf", Generation())).vision
    hub.asked.clear()
    assert (await client.describe("acme/tiny/tiny-Q8_0.gguf", Generation())).vision
    assert hub.asked == []


async def test_a_template_with_no_tools_is_named_before_the_download(hub, tmp_path):
    tiny_llama.save(hub.folder)
    notes = []
    await find_weights("acme/tiny", tmp_path, notes.append, needs_tools=True)
    assert "`chat_template`" in notes[0]
