"""Models that think: how they are sampled, switched off and given their thoughts back."""

import json

import pytest

from tests.support.asking import ask
from tests.support.project import model, questions
from tests.support.server import Refuse, Say, correct, events

CALL = {"index": 0, "id": "c", "function": {"name": "python", "arguments": '{"code": "1"}'}}


@pytest.mark.parametrize(
    ("generation", "sent"),
    [
        ({}, (0, 1, None)),
        ({"think": True}, (0.6, 0.95, 1)),
        ({"think": True, "temperature": 0}, (0, 1, None)),
        ({"think": True, "seed": 7, "extra": {"top_p": 0.5}}, (0.6, 0.5, 7)),
    ],
)
def test_only_a_model_that_thinks_is_sampled_unless_the_user_says(
    serve, provider, generation, sent
):
    ask(server := serve(), generation=generation, provider=provider)
    body = server.asked[0].body.get("options", server.asked[0].body)
    assert (body["temperature"], body["top_p"], body.get("seed")) == sent


def test_a_seed_of_ours_is_dropped_if_the_server_refuses_it(serve):
    server = serve(lambda a: Refuse(400, "Unknown: seed") if "seed" in a.body else "Yes.")
    assert ask(server, generation={"think": True})[1].dropped == ["seed"]


@pytest.mark.parametrize(("values", "sent"), [([True], True), (["high", "low"], "low")])
def test_off_is_the_lowest_level_that_ollama_lists(project, serve, values, sent):
    server = serve()
    server.routes = {"/api/show": {"thinking": {"values": values}}}
    project.write(questions(1), endpoints={"a": server.endpoint()})
    assert "cannot stop thinking" in project.command("check")
    body = server.trials[0].body
    assert (body["think"], body["options"]["temperature"]) == (sent, 0.6)


def test_a_refused_off_becomes_the_lowest_effort_that_is_taken(serve):
    def script(asked):
        effort = asked.body["reasoning_effort"]
        return "Yes." if effort == "low" else Refuse(400, f"reasoning_effort cannot be {effort!r}")

    server = serve(script, kind="plain")
    assert ask(server, times=2)[1].dropped == []
    assert [a.body["reasoning_effort"] for a in server.asked] == ["none", "minimal", "low", "low"]


def test_a_model_that_thinks_in_the_trial_is_named_and_sampled(project, serve):
    server = serve(lambda asked: correct(asked, thinking="Hm."))
    server.scripts_trials = True
    project.write(questions(1), endpoints={"a": server.endpoint()}).run()
    assert "thinks although think = false" in project.output
    body = server.asked[0].body
    assert (body["think"], body["options"]["temperature"]) == (False, 0.6)


def test_a_model_that_does_not_think_when_told_to_is_named(project, serve):
    project.write(questions(1), endpoints={"a": serve().endpoint()}, generation={"think": True})
    assert "did not think" in project.command("check")


def test_a_thought_goes_back_with_its_call_in_the_field_that_it_came_in(project, serve):
    block = {"type": "reasoning.text", "index": 0}
    deltas = [
        {"reasoning_content": "First ", "reasoning_details": [block | {"text": "First "}]},
        {"reasoning_content": "fuel.", "reasoning_details": [block | {"text": "fuel."}]},
        {"reasoning_details": [block | {"signature": "abc"}], "tool_calls": [CALL]},
    ]
    server = serve(lambda a: correct(a) if a.attempt > 1 else Say(raw=events(*deltas)))
    endpoints = {"a": server.endpoint("openai")}
    project.write(questions(1), endpoints=endpoints, models=[model(tools="python")])
    (row,) = project.run()["results"]
    turn = server.asked[1].messages[1]
    assert turn["reasoning_content"] == row["reasoning"] == "First fuel."
    assert turn["reasoning_details"] == [block | {"text": "First fuel.", "signature": "abc"}]
    assert "abc" not in json.dumps(row["exchange"])


def test_thinking_that_shows_only_in_the_total_is_counted(serve):
    usage = {"prompt_tokens": 20, "completion_tokens": 9, "total_tokens": 429}
    _, reply = ask(serve(lambda _: Say(raw=events({"content": "Yes."}, usage=usage))))
    assert (reply.output_tokens, reply.reasoning[:11]) == (409, "[400 tokens")


def test_llama_swaps_notes_on_loading_are_not_a_thought(serve):
    notes = ["━━━━━\n", "llama-swap loading model: m\n", *"....", "━━━━━\n", " \n"]
    deltas = [{"reasoning_content": note} for note in notes]
    _, reply = ask(serve(lambda _: Say(raw=events(*deltas, {"content": "Yes."}))))
    assert (reply.text, reply.reasoning, reply.load_s > 0) == ("Yes.", "", True)
