"""Runs on real Dask processes, on loopback."""

import os
import socket
import subprocess
import sys

import pytest
from PIL import Image

from tests.support.project import all_right, questions, until
from tests.support.server import correct

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """Its processes run in a folder of their own, and each worker has its own key."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.address = f"tcp://127.0.0.1:{self.port}"

    def _start(self, *arguments, **environment):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=os.environ | environment, **quiet)
        )
        return self.processes[-1]

    def scheduler(self):
        return self._start("scheduler", "--port", str(self.port))

    def worker(self, name):
        flags = ["--name", name, "--nthreads", "4", "--no-nanny"]
        return self._start("worker", self.address, *flags, BOX_KEY=f"secret-of-{name}")

    def settings(self, server, *workers):
        endpoint = server.endpoint(workers=list(workers), api_key_env="BOX_KEY", concurrency=2)
        return {"cluster": {"scheduler": self.address}, "endpoints": {"a": endpoint}}


@pytest.fixture
def cluster(tmp_path_factory):
    made = Cluster(tmp_path_factory.mktemp("boxes"))
    yield made
    for process in made.processes:
        process.kill()
        process.wait()


def served_by(server, name):
    return sum(
        asked.headers["Authorization"] == f"Bearer secret-of-{name}" for asked in server.asked
    )


def test_workers_may_join_late_and_die_and_the_run_may_be_killed(project, serve, cluster):
    pause_s = [0.5]
    server = serve(lambda asked: correct(asked, after_s=pause_s[0]))
    Image.new("RGB", (8, 8)).save("chart.png")
    project.write(
        questions(300, image="chart.png", mode="image"), **cluster.settings(server, "one", "two")
    )
    cluster.scheduler()
    first = cluster.worker("one")
    process = project.spawn("run", "--wait")
    until(lambda: served_by(server, "one") >= 2)
    cluster.worker("two")
    until(lambda: served_by(server, "two") >= 2)
    first.kill()
    until(lambda: served_by(server, "two") >= 14)
    process.kill()
    process.wait()

    pause_s[0] = 0
    project.finish(project.spawn("run"))
    assert all_right(project.results(), 300)
    assert len(server.asked) <= 306
    assert server.peak <= 4
    assert all(asked.messages[0]["images"] for asked in server.asked)
    assert "secret-of" not in project.stored_text() + project.output


def test_a_run_outlives_dasks_scheduler(project, serve, cluster):
    server = serve(lambda asked: correct(asked, after_s=0.05))
    project.write(questions(40), **cluster.settings(server, "one"))
    old = [cluster.scheduler(), cluster.worker("one")]
    process = project.spawn("run", "--wait")
    until(lambda: len(server.asked) >= 6)
    for each in old:
        each.kill()
        each.wait()
    cluster.scheduler()
    cluster.worker("one")
    project.finish(process)
    assert all_right(project.results(), 40)


def test_a_cluster_that_is_down_is_named(project, serve, cluster):
    project.write(questions(1), **cluster.settings(serve(), "one"))
    assert cluster.address in project.finish(project.spawn("run"), exits=2)
