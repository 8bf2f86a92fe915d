"""Real model servers that belong to the tests: each on a free port, with files of its own."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

CONTEXT = 512
HUB_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELFILE = '''FROM "{gguf}"
TEMPLATE """{{{{ range $i, $m := .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}{{{{ if gt (len (slice $.Messages $i)) 1 }}}}<|im_end|>
{{{{ else if ne .Role "assistant" }}}}<|im_end|>
<|im_start|>assistant
{{{{ end }}}}{{{{ end }}}}"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
PARAMETER num_ctx {context}
'''


def unavailable(reason):
    """CI must have everything. A user's machine need not."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def find_binary(name, variable):
    return shutil.which(os.environ.get(variable) or name) or unavailable(
        f"{name} is not installed: put it on PATH, name it in {variable}, or source .ci/servers"
    )


def wait_until(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, f"still waiting after {timeout_s} s"
        time.sleep(0.02)


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill_tree(process):
    """Kill a `Popen` and all that it started, as a power cut would."""
    if process.poll() is None:
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Server:
    """Runs `command` with `env`, both of which a subclass sets, for the length of a `with`."""

    def __init__(self, folder, health_path):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = folder
        self._health_url = self.url + health_path

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log)
        try:
            wait_until(self._is_ready)
        except BaseException:
            self.kill()
            raise

    def kill(self):
        kill_tree(self._process)

    def _is_ready(self):
        assert self._process.poll() is None, (self.folder / "log").read_text(encoding="utf-8")
        with suppress(OSError), build_opener(ProxyHandler({})).open(self._health_url, timeout=5):
            return True
        return False


def environment_without(prefix):
    return {name: value for name, value in os.environ.items() if not name.startswith(prefix)}


class Ollama(Server):
    def __init__(self, binary, folder):
        super().__init__(folder, "/api/version")
        self.command = [binary, "serve"]
        self.env = environment_without("OLLAMA_") | {
            "OLLAMA_HOST": f"127.0.0.1:{self.port}",
            "OLLAMA_MODELS": str(folder / "models"),
            "OLLAMA_NO_CLOUD": "1",
            "HOME": str(folder),
            "USERPROFILE": str(folder),
        }

    def create(self, tag, gguf):
        self.create_from(tag, MODELFILE.format(gguf=gguf, context=CONTEXT))

    def create_from(self, tag, text):
        modelfile = self.folder / "Modelfile"
        modelfile.write_text(text, encoding="utf-8")
        command = [self.command[0], "create", tag, "-f", modelfile]
        done = subprocess.run(command, env=self.env, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr


class LlamaServer(Server):
    def __init__(self, binary, folder, gguf):
        super().__init__(folder, "/health")
        self.env = environment_without("LLAMA_")
        self.command = [
            *(binary, "--model", gguf, "--alias", "smol", "--threads", "1"),
            *("--host", "127.0.0.1", "--port", str(self.port)),
            *("--parallel", "2", "--ctx-size", str(2 * CONTEXT)),
        ]


class LlamaRouter(Server):
    """llama-server as a router over `ggufs`, by name. It holds one at a time."""

    def __init__(self, binary, folder, ggufs):
        super().__init__(folder, "/health")
        (folder / "models").mkdir()
        for name, gguf in ggufs.items():
            (folder / "models" / f"{name}.gguf").symlink_to(gguf)
        self.env = environment_without("LLAMA_") | {
            "LLAMA_CACHE": str(folder / "cache"),
            "HF_HUB_CACHE": str(folder / "cache"),
        }
        self.command = [
            *(binary, "--models-dir", folder / "models", "--models-max", "1", "--threads", "1"),
            *("--host", "127.0.0.1", "--port", str(self.port)),
            *("--parallel", "2", "--ctx-size", str(2 * CONTEXT)),
        ]
