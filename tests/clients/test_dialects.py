"""Imitations, on loopback, of the servers in docs/servers.md."""

import json
import ssl
import tomllib
from pathlib import Path
from typing import get_args

import pytest
import trustme
from PIL import Image

from avbench_async.clients.detection import dialect_by_address
from avbench_async.clients.dialects import DIALECTS
from avbench_async.config.models import DialectName
from avbench_async.errors import RequestError, UsageError
from tests.support.asking import ask
from tests.support.project import all_right, model, questions
from tests.support.server import Refuse, Say, correct

NO_TEMPLATE_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
NO_EFFORT = {"reasoning_effort": "none"}
SGLANG_TAGS = {"models": [{"name": "m", "digest": "0", "details": {"format": "sglang"}}]}


def listing(*names, **more):
    return {"/v1/models": {"data": [{"id": name, **more} for name in names]}}


def imitate(serve, routes=None, script=correct, models=("m",)):
    server = serve(script, models, kind="plain")
    server.routes = routes or {}
    return server


def test_every_dialect_can_be_named_and_is_in_the_docs():
    page = (Path(__file__).parents[2] / "docs" / "servers.md").read_text(encoding="utf-8")
    assert set(get_args(DialectName)) == set(DIALECTS)
    assert [name for name in DIALECTS if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    ("dialect", "routes", "fields"),
    [
        ("generic", {}, NO_TEMPLATE_THINKING | NO_EFFORT),
        ("vllm", listing("m", owned_by="vllm"), NO_TEMPLATE_THINKING | {"top_k": -1}),
        ("sglang", {"/api/tags": SGLANG_TAGS}, NO_TEMPLATE_THINKING | {"repetition_penalty": 1}),
        ("llama-swap", listing("m", owned_by="llama-swap"), {"repeat_penalty": 1}),
        ("unsloth", listing("m", owned_by="unsloth-studio"), NO_TEMPLATE_THINKING),
        ("llama-router", {"/props": {"role": "router"}}, NO_TEMPLATE_THINKING | {"min_p": 0}),
        ("llama-server", {"/props": {"total_slots": 1}}, NO_TEMPLATE_THINKING | {"top_k": 0}),
        ("lm-studio", {"/api/v1/models": {"models": [{"key": "m"}]}}, NO_EFFORT),
    ],
)
def test_a_server_is_detected_and_gets_its_own_switches(serve, dialect, routes, fields):
    server = imitate(serve, routes)
    info, _ = ask(server)
    assert info.dialect == dialect
    assert server.asked[0].body.items() >= (fields | {"presence_penalty": 0}).items()


@pytest.mark.parametrize(
    ("address", "dialect"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://api.anthropic.com/v1", "anthropic"),
        ("https://generativelanguage.googleapis.com/v1beta/openai", "gemini"),
        ("https://api.mistral.ai/v1", "mistral"),
        ("https://api.groq.com/openai/v1", "groq"),
        ("https://openrouter.ai/api/v1", "openrouter"),
        ("https://mine.openai.azure.com/openai/v1", "azure"),
        ("https://api.openai.com.example/v1", None),
    ],
)
def test_a_hosted_api_is_known_by_the_text_of_its_address(address, dialect):
    assert dialect_by_address(address) == dialect


@pytest.mark.parametrize(
    ("dialect", "fields", "headers"),
    [
        ("openai", {"max_completion_tokens": 768, "seed": 3} | NO_EFFORT, {}),
        ("anthropic", {"thinking": {"type": "disabled"}}, {"X-Api-Key": "sk-test-key"}),
        ("gemini", NO_EFFORT, {}),
        ("mistral", {"random_seed": 3, "top_p": 1}, {}),
        ("groq", NO_EFFORT, {}),
        ("openrouter", {"reasoning": {"effort": "none"}}, {}),
        ("azure", NO_EFFORT, {"Api-Key": "sk-test-key"}),
        ("mlx-lm", NO_TEMPLATE_THINKING | {"top_k": 0}, {}),
        ("litellm", NO_TEMPLATE_THINKING | NO_EFFORT, {}),
    ],
)
def test_a_named_dialect_overrides_detection(serve, monkeypatch, dialect, fields, headers):
    monkeypatch.setenv("TEST_KEY", "sk-test-key")
    server = imitate(serve, listing("m", owned_by="vllm"))
    ask(server, generation={"seed": 3}, dialect=dialect, api_key_env="TEST_KEY")
    assert server.asked[0].body.items() >= fields.items()
    assert server.asked[0].headers.items() >= headers.items()


def refusing(field, words, only=None):
    def script(asked):
        is_refused = field in asked.body and only in (None, asked.model)
        return Refuse(400, words) if is_refused else correct(asked)

    return script


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("top_p", "`temperature` and `top_p` cannot both be specified."),
        ("chat_template_kwargs", "chat_template is not supported for this tokenizer."),
        ("temperature", "'temperature' does not support 0 with this model."),
    ],
)
def test_a_refused_default_is_dropped_and_recorded(serve, field, words):
    _, reply = ask(imitate(serve, script=refusing(field, words)))
    assert (reply.text, reply.dropped) == ("Answer: 7001", [field])


def test_a_default_is_dropped_only_for_the_model_that_refuses_it(project, serve):
    server = imitate(serve, script=refusing("top_p", "No top_p.", "m"), models="mn")
    server.scripts_trials = True
    endpoints = {"a": server.endpoint("openai")}
    project.write(questions(2), endpoints=endpoints, models=[model("m"), model("n")])
    assert all_right(project.run(), 4)
    assert {(a.model, "top_p" in a.body) for a in server.asked} == {("m", False), ("n", True)}


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_refused_setting_of_the_users_stops_the_start(project, serve, command):
    server = imitate(serve, script=refusing("temperature", "Unsupported: temperature."))
    server.scripts_trials = True
    endpoints = {"a": server.endpoint("openai")}
    project.write(questions(2), endpoints=endpoints, generation={"temperature": 0.2})
    assert "generation.temperature" in project.command(command, "bench.toml", exits=2)
    assert not server.asked


def test_fields_are_left_out_and_headers_added(serve, monkeypatch):
    monkeypatch.setenv("TEST_TOKEN", "hidden-token")
    server = imitate(serve, script=lambda asked: f"You sent {asked.headers['X-Token']}")
    headers = {"headers": {"X-Team": "ops"}, "headers_env": {"X-Token": "TEST_TOKEN"}}
    _, reply = ask(server, generation={"omit": ["top_p", "think"]}, **headers)
    (asked,) = server.asked
    assert not {"top_p", "reasoning_effort", "chat_template_kwargs"} & asked.body.keys()
    assert (asked.headers["X-Team"], reply.text) == ("ops", "You sent [key]")


def test_requests_go_through_the_named_proxy(serve):
    behind, proxy = imitate(serve), imitate(serve)
    ask(behind, proxy=proxy.url)
    assert (len(behind.paths), len(proxy.asked)) == (0, 1)


def test_a_private_certificate_is_trusted_only_with_ca_file(project, serve):
    authority, server = trustme.CA(), imitate(serve)
    authority.cert_pem.write_to_path("company-ca.pem")
    server.stop()
    server.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(server.tls)
    server.start()
    project.write(questions(2), endpoints={"a": server.endpoint("openai")})
    assert "set ca_file" in project.command("run", "bench.toml", exits=2)
    assert not server.paths
    trusting = server.endpoint("openai", ca_file="company-ca.pem")
    project.write(questions(2), endpoints={"a": trusting})
    assert all_right(project.run(), 2)


def test_a_missing_certificate_file_is_refused(serve):
    with pytest.raises(UsageError, match="ca_file"):
        ask(imitate(serve), ca_file="absent.pem")


@pytest.mark.parametrize(
    ("routes", "answered"),
    [
        (listing("m", "n"), "Some-8B-Q4_K_M.gguf"),
        (listing("m", "n", root="/models/one"), "n"),
        (listing("models/m"), "m"),
    ],
)
def test_a_reply_under_an_alias_is_taken(serve, routes, answered):
    _, reply = ask(imitate(serve, routes, lambda asked: correct(asked, as_model=answered)))
    assert reply.text == "Answer: 7001"


def test_a_reply_from_another_listed_model_is_an_error(serve):
    with pytest.raises(RequestError, match="answered with the model 'n'"):
        ask(imitate(serve, listing("m", "n"), lambda asked: correct(asked, as_model="n")))


def test_a_name_that_is_not_listed_needs_unlisted(serve):
    server = imitate(serve)
    with pytest.raises(UsageError, match="`unlisted`"):
        ask(server, "hidden")
    assert ask(server, "hidden", unlisted=["hidden"])[1].text == "Answer: 7001"


def test_content_in_typed_parts_is_split_into_answer_and_reasoning(serve):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]},
        {"type": "text", "text": "Yes."},
    ]
    event = {"choices": [{"delta": {"content": parts}, "finish_reason": "stop"}]}
    raw = f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n".encode()
    _, reply = ask(imitate(serve, script=lambda asked: Say(raw=raw)))
    assert (reply.text, reply.reasoning) == ("Yes.", "Hmm.")


def test_gpt_oss_thinks_a_little_and_gets_python_under_another_name(serve):
    server = imitate(
        serve, listing("gpt-oss"), lambda a: Say(calls=[("run_python", {"code": "1"})])
    )
    _, reply = ask(server, "gpt-oss", tools=[{"name": "python", "parameters": {}}])
    body = server.asked[0].body
    assert (body["reasoning_effort"], body["tools"][0]["function"]["name"]) == ("low", "run_python")
    assert reply.tool_calls[0]["name"] == "python"


def test_a_webp_is_sent_as_a_png(project, serve):
    Image.new("RGB", (8, 8), "red").save(project.folder / "a.webp")
    server = serve()
    project.write(questions(1, image="a.webp"), endpoints={"a": server.endpoint("openai")}).run()
    assert "data:image/png;base64,iVBOR" in json.dumps(server.asked[0].messages)


def test_init_leaves_out_cloud_models_and_its_file_passes_check(project, serve, monkeypatch):
    server = serve()
    tags = [{"name": "big:cloud", "remote_host": "cloud.invalid"}, {"name": "m"}, {"name": "n"}]
    server.routes = {"/api/tags": {"models": tags}}
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    assert "big:cloud" in project.command("init")
    written = tomllib.loads((project.folder / "bench.toml").read_text(encoding="utf-8"))
    assert [each["model"] for each in written["models"]] == ["m", "n"]
    project.command("check", "bench.toml")
