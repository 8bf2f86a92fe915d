import socket
from contextlib import suppress

import psutil
import pytest

from tests.real.bench import FRANCE, stories
from tests.real.servers import has_ended, wait_until

pytestmark = pytest.mark.real


def server_processes(bench):
    """The run's embedded server: its tether, then itself."""
    with suppress(psutil.NoSuchProcess):
        children = psutil.Process(bench.process.pid).children(recursive=True)
        return [child for child in children if "local.serve" in " ".join(child.cmdline())]
    return []


def test_a_downloaded_model_needs_no_network(bench, on_local, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(bench.folder / "emptied"))
        bench.write(on_local, [FRANCE])
        bench.run()
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
    assert "Paris" in bench.results["france"]["answer"]


@pytest.mark.parametrize("answers", [0, 1], ids=["while loading", "while generating"])
def test_the_server_is_gone_after_the_run_is_killed(bench, on_local, answers):
    bench.write(on_local, stories(40))
    bench.start()
    bench.wait_for_answers(answers)
    bench.wait_for(lambda: len(server_processes(bench)) >= 2)
    processes = server_processes(bench)
    bench.process.kill()
    wait_until(lambda: all(map(has_ended, processes)), timeout_s=10)


def test_a_server_killed_in_mid_run_is_replaced(bench, on_local):
    bench.write(on_local, stories(8))
    bench.start()
    bench.wait_for_answers(1)
    server_processes(bench)[-1].kill()
    bench.finish()
    assert [row["output_tokens"] for row in bench.results.values()] == [12] * 8
