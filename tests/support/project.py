"""A user's folder: a bench.toml, its cases and its results."""

import json
import subprocess
import sys
import time

from click.testing import CliRunner

from avbench_async.cli import main


def questions(count, **more):
    """Cases that `server.correct` answers rightly."""
    return [
        {
            "id": f"q{n}",
            "prompt": f"This is question {n}.",
            "checks": {"numbers": [{"value": 7000 + n}]},
            **more,
        }
        for n in range(count)
    ]


def model(name="m", endpoint="a", **more):
    return {"model": name, "endpoint": endpoint, **more}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


class Project:
    """`folder` must be the current folder."""

    def __init__(self, folder):
        self.folder = folder
        self.settings = {"name": "night", "cases": ["cases.json"], "models": [model()]}
        self.output = ""
        self.processes = []

    def write(self, cases=None, /, **settings):
        self.settings |= settings
        given = {key: value for key, value in self.settings.items() if value is not None}
        text = "".join(f"{key} = {toml(value)}\n" for key, value in given.items())
        (self.folder / "bench.toml").write_text(text, encoding="utf-8")
        if cases is not None:
            (self.folder / "cases.json").write_text(json.dumps(cases), encoding="utf-8")
        return self

    def command(self, *arguments, exits=0):
        """Run a command in this process, and return what it printed."""
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        self.output = result.output
        assert result.exit_code in (exits if isinstance(exits, tuple) else [exits]), self.output
        return self.output

    def run(self, *flags, exits=0):
        self.command("run", "bench.toml", *flags, exits=exits)
        return self.results()

    def spawn(self, *arguments, **how):
        """Start a command as a process of its own, which a test can signal or kill."""
        process = subprocess.Popen(
            [sys.executable, "-m", "avbench_async", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **how,
        )
        self.processes.append(process)
        return process

    def finish(self, process, exits=0):
        self.output = process.communicate(timeout=90)[0]
        assert process.returncode == exits, self.output
        assert "Traceback" not in self.output, self.output
        return self.output

    def runs(self):
        journals = (self.folder / "results").glob("*/journal.jsonl")
        return [path.parent for path in sorted(journals, key=lambda p: p.stat().st_mtime_ns)]

    def results(self):
        return json.loads((self.runs()[-1] / "results.json").read_bytes())

    def stored_text(self):
        """All that the runs have written, to search for what must not be there."""
        files = [path for run in self.runs() for path in run.iterdir() if path.is_file()]
        return "".join(path.read_text(encoding="utf-8") for path in files)


def all_right(results, count):
    rows = results["results"]
    assert results["status"] == "complete"
    assert len({(r["model"], r["case_id"], r["repeat"]) for r in rows}) == len(rows) == count
    return all(row["passed"] for row in rows)
