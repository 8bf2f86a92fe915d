import pytest

from avbench_async.config.load import load_config
from avbench_async.errors import UsageError

GOOD = """
[endpoints.desk]
provider = "ollama"

[[models]]
model = "m"
endpoint = "desk"
"""


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "night.toml").write_bytes(text.encode(encoding))
    return load_config(tmp_path / "night.toml")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert load(tmp_path, GOOD.replace("\n", "\r\n"), "utf-8-sig") == load(tmp_path, GOOD)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("repeets = 2" + GOOD, "repeets: unknown key. Did you mean 'repeats'?"),
        (
            GOOD + "generation = { max_token = 5 }",
            "models[0].generation.max_token: unknown key. Did you mean 'max_tokens'?",
        ),
        (GOOD + "repeats = 2", "above the first table"),
        (GOOD + "temperature = 1", "[generation]"),
        ('repeats = "2"' + GOOD, "repeats: should be a valid integer, not '2'."),
        ("pass_threshold = 70" + GOOD, "pass_threshold: should be less than or equal to 1"),
        ('prompt = "Hi"' + GOOD, "prompt: put {content}"),
        ('scorers = ["finale"]' + GOOD, "'final'"),
        ('scorers = ["judge"]' + GOOD, "needs a [judge] table"),
        ("generation = { temperature = nan }" + GOOD, "generation.temperature"),
        ("generation = { extra = { seed = 1 } }" + GOOD, "Set it in generation.seed"),
        (GOOD.replace('= "desk"', '= "dsk"'), "no endpoint 'dsk'. Did you mean 'desk'?"),
        (GOOD.replace("[[models]]", "[models]"), "models: should be a valid list"),
        (GOOD + GOOD[GOOD.index("[[") :], "two are called 'm'"),
        (GOOD.replace('"ollama"', '"ollama"\nworkers = ["w"]'), "needs a [cluster] table"),
        (GOOD.replace('"ollama"', '"local"\nbase_url = "x"'), "base_url: has no meaning"),
        (r'cases = ["C:\Users\me.csv"]' + GOOD, "Windows path"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ('generation = { think = "hgh" }' + GOOD, '"high"'),
        ("generation = { extra = { a = 100000000000000000000 } }" + GOOD, "cannot be sent"),
        ('results = "~no-such-user/x"' + GOOD, "path of a folder"),
        ("", "models: is missing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_file_and_fix(tmp_path, text, named):
    with pytest.raises(UsageError, match=r"night\.toml") as refusal:
        load(tmp_path, text)
    assert named in str(refusal.value)


def test_all_mistakes_come_together_and_no_key_is_quoted(tmp_path):
    text = "repeats = 0" + GOOD.replace('"ollama"', '"olama"\napi_key = "sk-secret"')
    with pytest.raises(UsageError) as refusal:
        load(tmp_path, text)
    assert len(refusal.value.problems) == 3
    assert "sk-secret" not in str(refusal.value)


def test_text_that_is_not_utf8_is_named_as_such(tmp_path):
    with pytest.raises(UsageError, match="not UTF-8"):
        load(tmp_path, GOOD, "utf-16")
