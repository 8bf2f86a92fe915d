"""A server's set-up is fitted to the run, or named, before it can decide a score."""

import json
import tomllib

import pytest
from PIL import Image

from tests.support.project import all_right, model, questions
from tests.support.server import Refuse, Say, correct

AS_TEXT = '<tool_call>\n{"name": "python", "arguments": {"code": "1"}}\n</tool_call>'
WITH_PYTHON = [model(tools="python")]


def trying(project, serve, script, provider="ollama", **settings):
    server = serve(script)
    server.scripts_trials = True
    project.write(questions(2), endpoints={"a": server.endpoint(provider)}, **settings)
    return server


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (Say(""), "was empty"),
        (Say(["G"] * 31, fault="unfinished"), "was a loop"),
        (Say("One,\u0120two."), "wrong tokenizer"),
        (Say(AS_TEXT), "--tool-call-parser"),
        (Refuse(500, "error parsing tool call: raw='{'"), "even a simple tool call"),
    ],
)
def test_a_broken_set_up_stops_the_run_before_any_case(project, serve, reply, named):
    server = trying(project, serve, lambda _: reply, models=WITH_PYTHON)
    assert named in project.command("run", exits=2)
    assert not server.asked


def test_the_tools_of_the_desk_are_tried(project, serve):
    def script(asked):
        return Refuse(400, "tools need --jinja") if "tools" in asked.body else "One."

    trying(project, serve, script, cases=["desk"], families={"variants": 1})
    assert "a parser for this model's tool calls" in project.command("check", exits=2)


@pytest.mark.parametrize(
    ("trial", "outcome"),
    [(Say(calls=[("python", {})]), ("answered", 0)), (Say("One."), ("error", None))],
)
def test_a_call_left_as_text_is_the_models_fault_only_if_its_calls_can_be_parsed(
    project, serve, trial, outcome
):
    trying(project, serve, lambda a: trial if a.number is None else AS_TEXT, models=WITH_PYTHON)
    rows = project.run(exits=(0, 1))["results"]
    assert {(row["status"], row["score"]) for row in rows} == {outcome}


@pytest.mark.parametrize(("modelfile", "is_named"), [("", True), ("\nRENDERER qwen3.5", False)])
def test_a_missing_chat_template_is_named(project, serve, modelfile, is_named):
    server = trying(project, serve, correct)
    server.routes = {"/api/show": {"template": "{{ .Prompt }}", "modelfile": modelfile}}
    assert ("no chat template" in project.command("check")) == is_named


@pytest.mark.parametrize(
    ("holds", "settings", "context"),
    [
        (131_072, {}, 19_456),
        (131_072, {"system": "Fly. " * 3000}, 25_600),
        (131_072, {"generation": {"max_tokens": 99}}, 4096),
        (131_072, {"generation": {"context": 999}}, 999),
        (8192, {}, 8192),
    ],
)
def test_ollama_gets_one_context_that_fits_the_run(project, serve, holds, settings, context):
    server = trying(project, serve, correct, **settings)
    about = {"general.architecture": "llama", "llama.context_length": holds}
    server.routes = {"/api/show": {"model_info": about}}
    project.run()
    assert {a.body["options"]["num_ctx"] for a in server.trials + server.asked} == {context}


def test_slots_that_fill_one_cache_together_are_given_less_load(project, serve):
    def script(asked):
        is_full = server.busy > 2
        return (
            Refuse(500, "Context size has been exceeded.")
            if is_full
            else correct(asked, after_s=0.02)
        )

    server = serve(script, kind="llama.cpp")
    project.write(questions(8), endpoints={"a": server.endpoint("openai")}, retry={"attempts": 1})
    assert all_right(project.run(), 8)


def test_a_history_that_the_server_drops_is_an_error(project, serve):
    def script(asked):
        code = f"print('{asked.attempt} ' * 1000)"
        return Say(calls=[("python", {"code": code})], read=min(900 * asked.attempt, 1800))

    server = serve(script, kind="llama.cpp")
    project.write(questions(1), endpoints={"a": server.endpoint("openai")}, models=WITH_PYTHON)
    (row,) = project.run(exits=1)["results"]
    assert (row["cause"], len(server.asked)) == ("context", 3)


@pytest.mark.parametrize(("image_tokens", "status"), [(0, "skipped"), (64, "answered")])
def test_images_that_add_no_tokens_are_skips(project, serve, image_tokens, status):
    def script(asked):
        has_image = "image_url" in json.dumps(asked.messages)
        return correct(asked, read=(9 if asked.number is None else 30) + image_tokens * has_image)

    Image.new("RGB", (9, 9)).save("chart.png")
    server = serve(script, kind="plain")
    project.write(questions(3, image="chart.png"), endpoints={"a": server.endpoint("openai")})
    assert {row["status"] for row in project.run()["results"]} == {status}
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("sizes", "suites"),
    [
        (["360M", "1.7B"], ["basics"]),
        (["1.7B", "8.0B"], ["basics", "families", "operations"]),
        (["", "27B"], ["families", "operations"]),
    ],
)
def test_init_lists_each_model_once_with_suites_that_fit(
    project, serve, monkeypatch, sizes, suites
):
    server, converted = serve(), "2" * 64
    tags = [{"name": n, "details": {"parameter_size": s}} for n, s in zip("mn", sizes, strict=True)]
    copies = [{"name": name, "digest": converted} for name in ("m", f"llamacpp:{converted}")]
    server.routes = {"/api/tags": {"models": copies + tags}}
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    project.command("init")
    written = tomllib.loads((project.folder / "bench.toml").read_text(encoding="utf-8"))
    assert [each["model"] for each in written["models"]] == ["m", "n"]
    assert (written["cases"], written["generation"]) == (suites, {})


def test_only_the_answers_that_a_change_of_cap_affects_are_asked_again(project, serve):
    """Question 0 is short, and question 1 needs more than 768 tokens."""

    def script(asked):
        if asked.number == 1 and len(asked.messages) == 1:
            return Say("So. ", finish="length", written=768)
        return correct(asked)

    server = serve(script)
    project.write(questions(2), endpoints={"a": server.endpoint()})
    capped = "--max-tokens", "768"
    for flags, asked, passed in [
        (capped, [0, 1], 1),
        (("--resume", "latest"), [1, 1], 2),
        (("--resume", "latest", *capped), [1], 1),
    ]:
        server.requests.clear()
        rows = project.run(*flags)["results"]
        assert sorted(each.number for each in server.asked) == asked
        assert sum(row["passed"] for row in rows) == passed
