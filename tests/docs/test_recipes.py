"""Each recipe runs as it is shown, and answers its question."""

import re

import pytest

from tests.docs.test_manual import text_of

RECIPES = text_of("recipes.md").split("\n## ")[1:]
# For each recipe: its flags, its exit status, and a list in results.json with a key that is filled.
EXPECTED = [
    (["--limit", 3], 0, "changes", "ci"),
    (["--limit", 3], 0, "changes", "ci"),
    ([], 3, "requirements", "ci"),
    (["--limit", 2], 0, "factors", "ci"),
    ([], 0, "changes", "ci"),
    (["--limit", 2], 0, "models", "memory_mb"),
]


@pytest.mark.parametrize(
    ("recipe", "expected"), list(zip(RECIPES, EXPECTED, strict=True)), ids=range(6)
)
def test_a_recipe_runs(project, serve, monkeypatch, recipe, expected):
    server = serve(lambda _: "Answer: 45 min", models=["gemma:q8", "gemma:q4", "gemma:q2", "tuned"])
    server.loaded = [{"name": name, "size": 10**9} for name in server.weights]
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    for name, text in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", recipe, re.DOTALL):
        (project.folder / name).write_text(text, encoding="utf-8")
    flags, status, table, key = expected
    rows = project.run(*flags, exits=status)[table]
    assert rows
    assert all(row[key] for row in rows)
