import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import avbench_async as av

NAME = "it's; DROP TABLE prompts"
WRITER = """
import sys, avbench_async as av
rows = [{"content": "This is question 0.", "reference": 7000}]
results = av.Benchmark("Q: {content}", rows).run({"m": av.client("ollama:m", base_url=sys.argv[1])})
print(flush=True)
input()
for _ in range(25):
    with av.PromptCatalog(sys.argv[2]) as catalog:
        results.to_catalog(catalog, prompt_name=sys.argv[3])
"""


def test_two_processes_never_store_the_same_version(serve, tmp_path):
    command = [sys.executable, "-c", WRITER, serve().url, tmp_path / "c.db", NAME]
    writers = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        for _ in range(2)
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
    for writer in writers:
        writer.communicate()
        assert writer.returncode == 0
    with av.PromptCatalog(tmp_path / "c.db") as catalog:
        assert [stored.version for stored in catalog.retrieve_all(NAME, "m")] == list(
            range(50, 0, -1)
        )
        last = catalog.retrieve_last(NAME, "m")
        assert (last.prompt, last.metrics) == ("Q: {content}", {"score": 1, "pass_rate": 1})
        assert catalog.retrieve_last(NAME, "other") is None


@pytest.mark.parametrize(
    ("statement", "named"),
    [("PRAGMA user_version = 2", "Upgrade"), ("CREATE TABLE prompts (text)", "no such column")],
)
def test_a_database_that_is_not_ours_to_write_is_left_alone(tmp_path, statement, named):
    path = tmp_path / "c.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)
    before = path.read_bytes()
    with pytest.raises(av.UsageError, match=named):
        av.PromptCatalog(path)
    assert path.read_bytes() == before
