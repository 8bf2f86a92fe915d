import pytest

from avbench_async.clients.local.convert import convert
from tests.clients.local import tiny_llama
from tests.real.bench import stories

pytestmark = pytest.mark.real


@pytest.fixture
def other_gguf(tmp_path):
    """Weights whose answers are easy to tell from SmolLM2's: they hold no spaces."""
    gguf = tmp_path / "letters.gguf"
    convert(tiny_llama.save(tmp_path / "letters"), gguf, print)
    return gguf


def authors(bench):
    return {"smol" if " " in row["answer"] else "other" for row in bench.results.values()}


@pytest.mark.parametrize("api", ["on_ollama", "on_ollama_v1"])
def test_a_kill_and_restart_in_mid_run_loses_nothing(bench, ollama, api, request):
    bench.write(request.getfixturevalue(api), stories(10), retry={"attempts": 1})
    bench.start()
    bench.wait_for_answers(2)
    ollama.kill()
    try:
        bench.wait_for(lambda: "Trying it for" in bench.output)
        assert len(bench.answers) < 10
    finally:
        ollama.start()
    bench.finish()
    assert [row["output_tokens"] for row in bench.results.values()] == [12] * 10
    assert len(bench.answers) == 10


def test_weights_replaced_between_sittings_are_asked_again(
    bench, ollama, on_ollama, gguf, other_gguf
):
    ollama.create("daily", gguf)
    bench.write(on_ollama, stories(2), model={"model": "daily"})
    bench.run()
    assert authors(bench) == {"smol"}
    ollama.create("daily", other_gguf)
    bench.write(on_ollama, stories(3), model={"model": "daily"})
    bench.run("--resume", "latest")
    assert authors(bench) == {"other"} and len(bench.results) == 3


def test_weights_replaced_in_mid_run_are_never_mixed(bench, ollama, on_ollama, gguf, other_gguf):
    ollama.create("nightly", gguf)
    bench.write(on_ollama, stories(30), model={"model": "nightly"})
    bench.start()
    bench.wait_for_answers(1)
    ollama.create("nightly", other_gguf)
    bench.finish()
    assert " " in bench.answers[0]["answer"]
    assert authors(bench) == {"other"} and len(bench.results) == 30
