"""Installed as a user would, outside the checkout, the package runs `core` from any folder."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.real
CHECKOUT = Path(__file__).parents[2]
SMALLEST_PEER_MB = 343


def wheel(folder):
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, CHECKOUT]
    subprocess.run(command, check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_base_install_runs_core(source, project, serve, tmp_path_factory):
    home = tmp_path_factory.mktemp("installed")
    venv.create(home / "env", with_pip=True)
    scripts = home / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([scripts / "pip", "install", "-q", source(home)], check=True)
    files = [path for path in (home / "env").rglob("*") if path.is_file() and not path.is_symlink()]
    assert sum(path.stat().st_size for path in files) < SMALLEST_PEER_MB * 10**6

    server = serve()
    subprocess.run(
        [scripts / "avbench", "run", "--model", "m", "--base-url", server.url], check=True
    )
    assert project.results()["models"][0]["answered"] == 40
    assert any("images" in request.messages[-1] for request in server.requests)

    command = [scripts / "avbench", "run", "--provider", "local", "--model", "some/model"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 2
    assert 'pip install ".[local]"' in refused.stderr
