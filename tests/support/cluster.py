"""Real Dask processes, on loopback."""

import os
import socket
import subprocess
import sys

import psutil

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

    def worker(self, name, *more):
        flags = ["--name", name, "--nthreads", "4", "--no-nanny", *more]
        return self._start("worker", self.address, *flags, BOX_KEY=f"secret-of-{name}")

    def settings(self, endpoint, *workers):
        on_workers = endpoint | {"workers": list(workers), "api_key_env": "BOX_KEY"}
        return {"cluster": {"scheduler": self.address}, "endpoints": {"a": on_workers}}

    def cpu_s(self):
        return [sum(psutil.Process(each.pid).cpu_times()[:2]) for each in self.processes]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
