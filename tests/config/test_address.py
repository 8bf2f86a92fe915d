import pytest

from avbench_async.config import Endpoint
from avbench_async.config.address import api_key, base_url
from avbench_async.errors import UsageError


@pytest.mark.parametrize(
    ("provider", "typed", "meant"),
    [
        ("ollama", "localhost", "http://localhost:11434"),
        ("ollama", " localhost:9/ ", "http://localhost:9"),
        ("ollama", ":9", "http://127.0.0.1:9"),
        ("ollama", "0.0.0.0", "http://127.0.0.1:11434"),
        ("ollama", "[::]:9", "http://[::1]:9"),
        ("ollama", "HTTP://Desk:9/v1/", "http://desk:9"),
        ("ollama", "https://desk/ollama/api/chat", "https://desk/ollama"),
        ("openai", "localhost:9", "http://localhost:9/v1"),
        ("openai", "http://localhost:9/v1/", "http://localhost:9/v1"),
        ("openai", "desk:443", "https://desk:443/v1"),
        ("openai", "http://desk/api/chat/completions", "http://desk/api"),
        ("openai", "http://desk/v1beta/openai", "http://desk/v1beta/openai"),
    ],
)
def test_an_address_works_as_people_type_it(provider, typed, meant):
    assert base_url(Endpoint(provider=provider, base_url=typed)) == meant


def test_ollama_host_is_the_default(monkeypatch):
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    assert base_url(Endpoint(provider="ollama")) == "http://127.0.0.1:11434"
    monkeypatch.setenv("OLLAMA_HOST", "desk:9")
    assert base_url(Endpoint(provider="ollama")) == "http://desk:9"


@pytest.mark.parametrize(
    "typed", ["ftp://secret", "http://u:secret@desk:port", "a secret", "[secret"]
)
def test_a_bad_address_is_refused_without_being_quoted(typed):
    with pytest.raises(UsageError, match="base_url") as refusal:
        base_url(Endpoint(provider="openai", base_url=typed))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("given", "is_shown"),
    [
        ("DESK_KEY", True),
        ("GPU2_API_KEY_1", True),
        ("my_key", True),
        ("sk-abc123", False),
        ("hf_aBcDeF0123456789xyzXYZ", False),
    ],
)
def test_an_unset_variable_is_named_unless_it_looks_like_a_key(given, is_shown):
    with pytest.raises(UsageError) as refusal:
        api_key(Endpoint(provider="openai", api_key_env=given))
    assert (given in str(refusal.value)) == is_shown
