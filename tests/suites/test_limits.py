"""Small files that would take much time or memory are refused by the name of a limit."""

import pytest

from avbench_async.config.load import load_config
from avbench_async.errors import UsageError
from tests.suites.loading import problem

WIDE = [f"c{n}" for n in range(2001)]


@pytest.mark.parametrize(
    "files",
    [
        {"q.csv": ",".join(WIDE)},
        {"q.csv": "question,answer\n" + "Q?,1\n" * 101 + "Q?,1" + "," * 2000},
        {"q.json": [dict.fromkeys(WIDE, 1)]},
    ],
)
def test_too_many_columns_are_refused(tmp_path, files):
    assert "the limit is 2,000" in problem(tmp_path, files)


@pytest.mark.parametrize(
    "text", ["[" * 100_000, '[{"question": "Q?", "mine": ' + "[" * 800 + "]" * 800 + "}]"], ids=len
)
def test_deep_nesting_is_named(tmp_path, text):
    assert "nested too deeply" in problem(tmp_path, {"q.json": text})


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", ' "a" '])
def test_a_settings_key_of_many_parts_is_refused(tmp_path, form, part):
    (path := tmp_path / "bench.toml").write_text(form.format(".".join([part] * 33)))
    with pytest.raises(UsageError, match="limit of 32 parts"):
        load_config(path)
