import pytest

from avbench_async.clients.local import LocalClient
from avbench_async.config import Endpoint


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AVBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def notes():
    return []


@pytest.fixture
async def client(tmp_path, notes):
    endpoint = Endpoint(provider="local", concurrency=2, threads=1)
    local = LocalClient(endpoint, tmp_path, notes.append, {})
    yield local
    await local.aclose()
