"""The manual's commands, settings and programs run as they are shown."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel

from avbench_async.cli import main
from avbench_async.config import schema
from avbench_async.config.load import load_config
from tests.support.project import questions

TOP = Path(__file__).parents[2]
PAGES = {path.name: path for path in (TOP / "README.md", *sorted((TOP / "docs").glob("*.md")))}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


@pytest.fixture
def ollama(serve, monkeypatch):
    def script(asked):
        return '{"reason": "Fine.", "score": 8}' if "format" in asked.body else "Answer: 45 NM"

    server = serve(script, models=["gemma4:latest", "qwen3.5:9b"])
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    return server


@pytest.mark.parametrize("page", ["README.md", "commands.md", "migrating.md"])
def test_commands_run(project, ollama, page):
    """The models are small, so that `init` chooses the suite that is quickest to draw."""
    small = {"digest": "digest-1", "details": {"parameter_size": "1B"}}
    ollama.routes["/api/tags"] = {"models": [{"name": name, **small} for name in ollama.weights]}
    for matrix in blocks(page, "json"):
        (project.folder / "models.json").write_text(matrix, encoding="utf-8")
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("avbench "):
            project.command(*shlex.split(line)[1:])
    assert project.results()["status"] == "complete"


def test_the_tutorial_ends_in_a_decision(project, ollama):
    """One model gives the key of the tutorial's own questions, and no other answer."""
    ollama.script = lambda a: "Answer: 45 NM" if a.model == "gemma4:latest" else "Answer: 1"
    [init, check, run, status] = (shlex.split(block)[1:] for block in blocks("tutorial.md", "sh"))
    project.command(*init)
    header, first, *rest = blocks("tutorial.md", "csv")[0].splitlines()
    rows = [f"Leg {number}. {first}" for number in range(60)]
    (project.folder / "quiz.csv").write_text("\n".join([header, *rows, *rest]))
    bench = project.folder / "bench.toml"
    bench.write_text(re.sub(r"(?m)^cases = .*", 'cases = ["quiz.csv"]', bench.read_text()))
    assert "quiz.csv: 61 cases" in project.command(*check)
    assert "Use gemma4:latest" in project.command(*run)
    assert "is complete" in project.command(*status)


SETTINGS = [
    pytest.param(block, id=f"{page}-{number}")
    for page in PAGES
    for number, block in enumerate(blocks(page, "toml"))
    if "[[models]]" in block
]


@pytest.mark.parametrize("block", SETTINGS)
def test_settings_load_and_those_for_an_ollama_run(project, ollama, block):
    path = project.folder / "bench.toml"
    path.write_text(block.replace("http://localhost:11434", ollama.url), encoding="utf-8")
    endpoints = load_config(path).endpoints.values()
    if all(each.provider == "ollama" and not each.workers for each in endpoints):
        assert project.run("--limit", 2)["status"] == "complete"


def test_the_committed_bench_loads_with_its_comments_switched_on(tmp_path):
    text = (TOP / "bench.toml").read_text(encoding="utf-8")
    (tmp_path / "b.toml").write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", text), encoding="utf-8")
    providers = {each.provider for each in load_config(tmp_path / "b.toml").endpoints.values()}
    assert providers == {"local", "ollama", "openai"}


def test_programs_run(project, ollama, capsys):
    exec("\n".join(blocks("python.md", "python")), {})
    printed = capsys.readouterr().out
    assert re.search(r"gemma +0.5 +0.5", printed)
    assert re.search(r"False\n0 of \d\d passed\n1\n$", printed)


def test_every_key_and_flag_is_in_the_manual():
    tables = [
        kind
        for kind in vars(schema).values()
        if isinstance(kind, type) and issubclass(kind, BaseModel)
    ]
    keys = {key for table in tables if table is not schema.Filters for key in table.model_fields}
    flags = {
        p.opts[0] for c in main.commands.values() for p in c.params if p.opts[0].startswith("--")
    }
    manual = "".join(map(text_of, PAGES))
    assert not {key for key in keys if not re.search(rf"[`\[\n ]{key}[`\]. ]", manual)}
    assert not {flag for flag in flags if flag not in text_of("commands.md")}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


@pytest.mark.skipif(sys.platform == "win32", reason="the recipe is for a POSIX shell")
def test_the_nightly_job_fails_when_a_model_falls(project, serve):
    server = serve()
    project.write(questions(8), endpoints={"a": server.endpoint()}).run()
    shutil.copytree(project.runs()[0], project.folder / "accepted")
    project.runs()[0].rename(project.folder / "results" / "20200101T000000Z-night")
    server.script = lambda _: "Answer: 1"
    alias = f'avbench() {{ {shlex.quote(sys.executable)} -m avbench_async "$@"; }}\n'
    job = ["sh", "-c", alias + blocks("history.md", "sh")[-1]]
    assert subprocess.run(job, cwd=project.folder, capture_output=True, check=False).returncode == 3
    assert "<failure" in (project.folder / "gate.xml").read_text("utf-8")
    assert 'failures="0" errors="0"' in (project.folder / "run.xml").read_text("utf-8")
