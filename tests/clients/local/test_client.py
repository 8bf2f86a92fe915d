import contextlib
import subprocess
import sys

import aiohttp
import anyio
import psutil
import pytest

from avbench_async.clients import Request
from avbench_async.clients.local import LocalClient, tether
from avbench_async.config import Endpoint, Generation
from avbench_async.errors import RequestError
from tests.clients.local import tiny_llama

pytestmark = pytest.mark.anyio


def ask(model, prompt="Say the altitude.", **settings):
    generation = Generation(**{"max_tokens": 8} | settings)
    return Request(model, [{"role": "user", "content": prompt}], generation)


def servers():
    """Each server's processes: its tether, then itself."""
    found = psutil.Process().children(recursive=True)
    live = [child for child in found if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in live if child.cmdline()[-1].endswith("local.serve")]


async def test_one_server_is_kept_guarded_restarted_and_stopped(client, tmp_path, capfd):
    tiny_llama.save(tmp_path / "tiny")
    first, second = await client.chat(ask("tiny")), await client.chat(ask("tiny"))
    assert first.load_s > 0 and second.load_s == 0

    server = servers()[-1]
    [address] = [held.laddr for held in server.net_connections() if held.status == "LISTEN"]
    assert address.ip == "127.0.0.1"
    url = f"http://127.0.0.1:{address.port}/v1/chat/completions"
    async with aiohttp.ClientSession() as session, session.post(url, json={}) as response:
        assert response.status == 401

    server.kill()
    psutil.wait_procs([server], timeout=10)
    try:
        again = await client.chat(ask("tiny"))
    except RequestError as error:  # if its death has not been noticed yet
        assert error.transient
        again = await client.chat(ask("tiny"))
    assert again.text == first.text

    await client.aclose()
    assert servers() == []
    assert capfd.readouterr() == ("", "")


async def test_a_frozen_server_is_replaced(tmp_path):
    tiny_llama.save(tmp_path / "tiny")
    client = LocalClient(Endpoint(provider="local", timeout=1, threads=1), tmp_path, print, {})
    async with contextlib.aclosing(client):
        first = await client.chat(ask("tiny"))
        servers()[-1].suspend()
        with pytest.raises(RequestError, match="silent"):
            await client.chat(ask("tiny"))
        assert (await client.chat(ask("tiny"))).text == first.text


async def test_another_context_waits_for_the_answers_under_way(client, tmp_path):
    tiny_llama.save(tmp_path / "tiny")
    replies = []

    async def long_answer():
        replies.append(await client.chat(ask("tiny", max_tokens=1000)))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(long_answer)
        await anyio.sleep(0.1)
        with pytest.raises(RequestError) as refusal:
            await client.chat(ask("tiny", "x" * 300, context=256))
    assert refusal.value.cause == "context"
    assert [reply.output_tokens for reply in replies] == [1000]
    assert sum(bool(process.net_connections()) for process in servers()) == 1


async def test_a_model_that_cannot_load_gives_the_servers_reason(client, tmp_path):
    weights = tiny_llama.random_weights()
    del weights["model.norm.weight"]
    tiny_llama.save(tmp_path / "tiny")
    tiny_llama.write_shard(tmp_path / "tiny" / "model.safetensors", weights, "F32")
    with pytest.raises(RequestError, match=r"output_norm\.weight") as failure:
        await client.chat(ask("tiny"))
    assert failure.value.cause == "model"
    assert servers() == []


def test_a_child_busy_in_native_code_dies_with_its_parent():
    busy = "import os; print(os.getpid(), flush=True); 9 ** 9 ** 9"
    start = "import subprocess, sys; subprocess.Popen(sys.argv[1:], stdin=-1).wait()"
    command = [sys.executable, "-c", start, sys.executable, tether.__file__]
    with subprocess.Popen([*command, sys.executable, "-c", busy], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        _, alive = psutil.wait_procs([child], timeout=10)
    for process in alive:
        process.kill()
    assert not alive
