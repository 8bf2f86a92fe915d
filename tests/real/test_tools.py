"""A real model calls a tool and uses its result."""

from pathlib import Path

import anyio
import pytest

import avbench_async as av
from avbench_async.clients.local.weights import find_weights
from tests.real import granite

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
TEMPLATE = Path(__file__).parents[2] / "docs" / "tools.jinja"


def get_elevation(airport: str) -> str:
    """Get the elevation of an airport."""
    return "The elevation is 4827 feet."


def elevations(model, *airports):
    agent = av.Agent(model, [get_elevation], rounds=2).as_model_client()
    rows = [
        {"content": f"Call get_elevation for the airport {name}.", "reference": 4827}
        for name in airports
    ]
    return av.Benchmark("{content}", rows).run({"agent": agent}).rows


def test_granite_calls_a_tool_at_the_defaults(tmp_path, monkeypatch):
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(granite.HUB_NAME, allow_patterns=granite.FILES)
    except Exception as error:  # its client has no one class for a refusal or a lost connection
        pytest.skip(f"Hugging Face does not give {granite.HUB_NAME}: {error}")
    monkeypatch.setenv("AVBENCH_CACHE", str(tmp_path / "cache"))
    granite.convert(Path(folder), tmp_path / "granite.gguf")
    (row,) = elevations(av.client(f"local:{tmp_path / 'granite.gguf'}"), "Kelso")
    assert row["exchange"][0]["tool_calls"][0]["arguments"] == {"airport": "Kelso"}
    assert row["passed"], row["answer"]


def test_a_chat_template_lets_a_model_call_a_tool():
    try:
        anyio.run(find_weights, MODEL, Path(__file__).parent, print)
    except av.UsageError as error:
        pytest.skip(f"Hugging Face does not give {MODEL}: {error}")
    model = av.client(f"local:{MODEL}", concurrency=1, chat_template=str(TEMPLATE), max_tokens=60)
    # So small a model does not always call, but only the tool knows the number.
    rows = elevations(model, "Redmoor", "Ashby", "Kelso")
    assert any("4827" in (row["answer"] or "").replace(",", "") for row in rows)
