"""What goes to a server, and what is made of its reply."""

import base64
import json

import pytest
from PIL import Image

from tests.support.project import all_right, model, questions
from tests.support.server import Refuse, Say, correct

KEY = "sk-test-0123456789"


def only_row(project, server, provider="openai", exits=0):
    project.write(questions(1), endpoints={"a": server.endpoint(provider)})
    (row,) = project.run(exits=exits)["results"]
    return row


def test_every_setting_reaches_ollama(project, serve):
    server = serve()
    generation = {"temperature": 0.5, "seed": 3, "context": 4096, "extra": {"top_k": 7}}
    own = {"max_tokens": 50, "think": True, "extra": {"keep_alive": "1h"}}
    project.write(generation=generation, system="Be exact.", models=[model(generation=own)])
    only_row(project, server, "ollama")
    body = server.asked[0].body
    wanted = {"num_predict": 50, "temperature": 0.5, "seed": 3, "num_ctx": 4096, "top_k": 7}
    assert wanted.items() <= body["options"].items()
    assert (body["think"], body["keep_alive"], body["truncate"], body["shift"]) == (
        True,
        "1h",
        False,
        False,
    )
    assert body["messages"][0] == {"role": "system", "content": "Be exact."}


def test_every_setting_reaches_an_openai_server(project, serve):
    server = serve(kind="plain")
    project.write(generation={"seed": 3, "think": "high", "extra": {"top_p": 0.5}})
    only_row(project, server)
    wanted = {
        "max_tokens": 16384,
        "temperature": 0.6,
        "seed": 3,
        "top_p": 0.5,
        "reasoning_effort": "high",
    }
    assert wanted.items() <= server.asked[0].body.items()


@pytest.mark.parametrize(
    ("kind", "provider", "generation", "named"),
    [
        ("ollama", "ollama", {"think": True}, "cannot think"),
        ("ollama", "ollama", {"context": 9000}, "holds 8192"),
        ("ollama", "ollama", {"extra": {"repetition_penalty": 2}}, "'repeat_penalty'"),
        ("plain", "openai", {"context": 1024}, "cannot be sent"),
        ("llama.cpp", "openai", {"context": 4096}, "has 2048 tokens"),
        ("plain", "ollama", {}, "not as Ollama does"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(
    project, serve, kind, provider, generation, named
):
    server = serve(kind=kind, abilities=["completion"])
    project.write(questions(1), endpoints={"a": server.endpoint(provider)}, generation=generation)
    assert named in project.command("run", exits=2)
    assert not server.requests


def test_a_strict_server_gets_the_request_in_its_own_words(project, serve):
    def script(asked):
        if "chat_template_kwargs" in asked.body:
            return Refuse(400, "Unknown parameter: 'chat_template_kwargs'.")
        if "max_tokens" in asked.body:
            return Refuse(400, "Unsupported parameter. Use 'max_completion_tokens' instead.")
        return correct(asked)

    server = serve(script, kind="plain")
    assert all_right(
        project.write(questions(9), endpoints={"a": server.endpoint("openai")}).run(), 9
    )
    assert server.asked[-1].body["max_completion_tokens"] == 768


def with_a_chart(project):
    Image.new("RGB", (9, 9), "blue").save("chart.jpg")
    return project.write(questions(1, mode="image", image="chart.jpg"))


def test_an_image_is_sent_whole(project, serve, provider):
    server = serve()
    with_a_chart(project).write(endpoints={"a": server.endpoint(provider)}).run()
    encoded = base64.b64encode((project.folder / "chart.jpg").read_bytes()).decode()
    assert ("data:image/jpeg;base64," if provider == "openai" else "") + encoded in json.dumps(
        server.asked[0].body
    )


@pytest.mark.parametrize("kind", ["ollama", "llama.cpp", "plain"])
def test_an_image_case_is_skipped_for_a_model_that_cannot_see(project, serve, kind):
    server = serve(
        lambda _: Refuse(500, "image input is not supported"), kind=kind, abilities=["completion"]
    )
    results = with_a_chart(project).write(endpoints={"a": server.endpoint("openai")}).run()
    assert [(row["status"], row["score"]) for row in results["results"]] == [("skipped", None)]
    assert len(server.requests) == (kind == "plain")


def test_the_user_may_say_that_a_model_cannot_see(project, serve):
    server = serve(kind="plain")
    with_a_chart(project).write(
        endpoints={"a": server.endpoint("openai")}, models=[model(vision=False)]
    )
    assert project.run()["models"][0]["skipped"] == 1


def test_reasoning_is_kept_apart_and_a_cut_is_marked(project, serve, provider):
    server = serve(lambda _: Say("So the", thinking="Answer: 7000", finish="length"))
    project.write(generation={"max_tokens": 10})
    row = only_row(project, server, provider)
    assert (row["answer"], row["reasoning"], row["truncated"]) == ("So the", "Answer: 7000", True)
    assert row["scores"] == {"final": 0, "checklist": 0}


def test_half_characters_are_joined_or_replaced(project, serve, provider):
    server = serve(lambda _: Say(["\ud83d", "\ude80 ", "\ud83d"]))
    assert only_row(project, server, provider)["answer"] == "\U0001f680 \ufffd"


def test_a_model_that_ollama_stops_for_looping_is_truncated_and_not_retried(
    project, serve, provider
):
    server = serve(lambda _: Say(["So", *[" no"] * 31], fault="unfinished"))
    row = only_row(project, server, provider)
    assert (row["status"], row["truncated"], len(server.requests)) == ("answered", True, 1)


def test_a_server_that_does_not_stream_is_understood(project, serve):
    whole = {"choices": [{"message": {"content": "Answer: 7000"}, "finish_reason": "stop"}]}
    assert only_row(project, serve(lambda _: Say(raw=json.dumps(whole).encode())))["passed"]


def test_an_answer_from_another_model_is_an_error(project, serve):
    server = serve(lambda asked: correct(asked, as_model="other"), ["m", "other"])
    project.write(retry={"attempts": 1})
    assert "'other'" in only_row(project, server, exits=1)["error"]


def test_a_dated_name_is_the_same_model(project, serve):
    assert only_row(project, serve(lambda asked: correct(asked, as_model="m-2026-01-31")))["passed"]


def test_a_prompt_that_fills_ollamas_context_is_an_error(project, serve):
    project.write(questions(1), generation={"context": 200}, endpoints={"a": serve().endpoint()})
    assert "cut the prompt to fit 200" in project.command("run", "bench.toml", exits=2)


def test_extra_template_arguments_join_the_thinking_switch(project, serve):
    server = serve(kind="plain")
    project.write(generation={"think": True, "extra": {"chat_template_kwargs": {"terse": 1}}})
    only_row(project, server)
    assert server.asked[0].body["chat_template_kwargs"] == {"enable_thinking": True, "terse": 1}


def test_a_prompt_that_ollamas_v1_cut_is_an_error(project, serve):
    def script(asked):
        server.loaded = [{"name": "m", "context_length": 200}]  # after the trial
        return correct(asked)

    server = serve(script)
    assert only_row(project, server, exits=1)["cause"] == "context"


def test_a_key_is_sent_and_never_shown_even_when_echoed(project, serve, provider, monkeypatch):
    def script(asked):
        echo = asked.headers["Authorization"]
        return [Refuse(400, echo), Say(echo, thinking=echo), Say(raw=f"<{echo}".encode())][
            asked.number or 0
        ]

    server = serve(script)
    server.key = KEY
    monkeypatch.setenv("DESK_KEY", f"{KEY}\n")
    endpoint = server.endpoint(provider, api_key_env="DESK_KEY")
    project.write(questions(3), endpoints={"a": endpoint}, retry={"attempts": 1}).run(exits=1)
    assert "Bearer [key]" in project.stored_text()
    assert KEY not in project.stored_text() + project.output


def test_a_wrong_key_is_named_before_any_question(project, serve, provider):
    server = serve()
    server.key = KEY
    project.write(questions(1), endpoints={"a": server.endpoint(provider)})
    assert "refuses the key" in project.command("run", exits=2)


def test_a_key_in_the_address_is_sent_and_never_shown(project, serve):
    server = serve(lambda asked: Refuse(400, f"{asked.query} {asked.headers} pw-{KEY}"))
    address = f"http://me:pw-{KEY}@127.0.0.1:{server.port}/v1?token=q-{KEY}"
    project.write(questions(1), endpoints={"a": {"provider": "openai", "base_url": address}})
    project.run(exits=1)
    asked = server.asked[0]
    login = asked.headers["Authorization"].removeprefix("Basic ")
    assert (asked.query, base64.b64decode(login).decode()) == (
        {"token": f"q-{KEY}"},
        f"me:pw-{KEY}",
    )
    shown = project.stored_text() + project.output
    server.stop()
    shown += project.command("run", exits=2)
    assert KEY not in shown
    assert login not in shown


def test_a_key_given_as_the_user_is_masked_even_with_its_slashes_escaped(project, serve):
    server = serve(lambda _: Say(raw=b'{"user": "xyzzy\\/plugh-42'))
    address = f"http://xyzzy%2Fplugh-42:x@127.0.0.1:{server.port}"
    endpoints = {"a": {"provider": "ollama", "base_url": address}}
    project.write(questions(1), endpoints=endpoints, retry={"outage": 0}).run(exits=1)
    assert "[key]" in project.stored_text()
    assert "plugh" not in project.stored_text() + project.output


def test_a_short_key_is_masked_in_errors_and_a_long_one_in_tool_calls_too(
    project, serve, monkeypatch
):
    def script(asked):
        echo = asked.headers["Authorization"]
        return Say(calls=[("python", {"code": echo})]) if KEY in echo else Refuse(400, echo)

    endpoints = {"a": serve(script).endpoint(api_key_env="DESK_KEY")}
    project.write(
        questions(1), endpoints=endpoints, models=[model(tools="python")], python={"rounds": 1}
    )
    for key, exits in [(KEY, 0), ("xyzzy", 1)]:
        monkeypatch.setenv("DESK_KEY", key)
        project.run(exits=exits)
        assert key not in project.stored_text() + project.output


@pytest.mark.parametrize(
    "routes", [{"/props": Refuse(502)}, {"/api/tags": Refuse(401)}, {"/v1/models": Refuse(404)}]
)
def test_a_gateway_need_serve_only_chat(project, serve, routes):
    server = serve(kind="plain")
    server.routes = routes
    assert only_row(project, server)["passed"]


@pytest.mark.parametrize(
    ("listing", "named"),
    [
        (Refuse(404), "does not serve"),
        ({"data": []}, "has no model"),
        ({"data": ["m"]}, "unknown form"),
    ],
)
def test_an_address_that_serves_no_such_model_is_refused(project, serve, listing, named):
    server = serve(lambda _: Refuse(404), kind="plain")
    server.routes = {"/v1/models": listing}
    project.write(questions(1), endpoints={"a": server.endpoint("openai")})
    assert named in project.command("check", exits=2)
