"""Whatever a stream holds, it ends, costs at most its own case, and shows no key."""

import base64
import html
import json
from contextlib import suppress
from urllib.parse import quote

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avbench_async.clients import Request, ollama
from avbench_async.clients.openai_wire import OpenAIStream, wire_message
from avbench_async.clients.secrets import Secrets
from avbench_async.clients.stream import EnoughRead
from avbench_async.config import Generation
from avbench_async.engine.conversation import _own_message, record_of
from avbench_async.errors import RequestError
from tests.support.asking import ask
from tests.support.server import Refuse, Say, events

KEY = "Zq7+vX/9a8b7c6d5e4f3"
SECRETS = Secrets([KEY])
TOOLS = [{"name": "python", "parameters": {}}]
DEEP = json.loads("[" * 300 + "]" * 300)
ODD = st.sampled_from(
    [None, True, -1, 2**70, 1e308, float("nan"), "", "a", "\ud83d", KEY, [], [1], {}, DEEP]
)
ARGUMENTS = st.builds(lambda value: {"code": value, KEY: 1}, ODD)


def field(usual):
    return st.integers(0, 7).flatmap(lambda n: usual if n else ODD)


def table(**fields):
    return field(st.fixed_dictionaries({name: field(each) for name, each in fields.items()}))


TEXT, COUNT = st.sampled_from(["So", "\ud83d", KEY]), st.just(9)
FUNCTION = table(name=TEXT, arguments=ARGUMENTS | ARGUMENTS.map(json.dumps))
CALLS = st.lists(
    table(index=COUNT, id=TEXT, function=FUNCTION, extra_content=ARGUMENTS), max_size=2
)
DETAILS = st.lists(table(text=TEXT, signature=ODD), max_size=2)
DELTA = table(content=TEXT, reasoning=TEXT, reasoning_details=DETAILS, tool_calls=CALLS)
OPENAI_EVENT = table(
    choices=st.tuples(table(delta=DELTA, finish_reason=st.just("stop"))),
    usage=table(prompt_tokens=COUNT, completion_tokens=COUNT, total_tokens=COUNT),
    timings=table(prompt_ms=COUNT, predicted_ms=COUNT),
)
OLLAMA_EVENT = table(
    message=table(content=TEXT, thinking=TEXT, tool_calls=CALLS),
    done=st.just(True),
    **dict.fromkeys(
        ["eval_count", "eval_duration", "prompt_eval_duration", "load_duration"], COUNT
    ),
)


def check_storable(kind, lines, to_wire):
    stream = kind(SECRETS, Request("m", [], Generation(), tools=TOOLS))
    try:
        with suppress(EnoughRead):
            stream.feed(lines)
        reply = stream.reply(stops_loops=True)
    except RequestError as error:
        kept = error.message
    else:
        record, message = record_of(reply), _own_message(reply)
        kept = [record, message, to_wire(message)]
        assert orjson.loads(orjson.dumps(record)) == record
    assert KEY.encode() not in orjson.dumps({"results": [{"exchange": kept}]})


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(OPENAI_EVENT, OLLAMA_EVENT)
def test_whatever_a_client_accepts_can_be_journalled_and_sent_back(openai_event, ollama_event):
    check_storable(OpenAIStream, [b"data: " + json.dumps(openai_event).encode()], wire_message)
    check_storable(ollama._OllamaStream, [json.dumps(ollama_event).encode()], ollama._message)


@pytest.mark.parametrize(
    "spelt",
    [
        KEY.replace("+", "\\u002B"),
        json.dumps(json.dumps(KEY).replace("/", "\\/")),
        KEY.replace("/", "&#x2F;").replace("+", "&plus;"),
        html.escape("".join(f"&#{ord(each)};" for each in KEY)),
        KEY.replace("+", "%2b").replace("/", "%2f"),
        quote(quote(KEY, safe=""), safe=""),
        base64.b64encode(f"Bearer {KEY}".encode()).decode(),
    ],
)
def test_a_key_is_hidden_however_it_is_spelt(spelt):
    for shown in (SECRETS.out_of_answer(spelt), SECRETS.out_of_error(spelt)):
        assert "[key]" in shown and KEY[8:] not in shown


def test_a_key_is_hidden_as_the_user_of_a_login_and_in_what_a_server_lists(serve):
    server = serve(lambda _: "You are ghp0123456789.")
    server.routes = {"/api/version": {"version": "ghp0123456789"}}
    address = server.url.replace("//", "//ghp0123456789:x-oauth-basic@")
    info, reply = ask(server, provider="ollama", base_url=address)
    assert (info.server, reply.text) == ("Ollama [key]", "You are [key].")


def test_of_very_many_tool_calls_only_the_first_are_kept(serve):
    calls = [{"index": n, "function": {"name": "python"}} for n in range(5000)]
    server = serve(lambda _: Say(raw=events({"tool_calls": calls})))
    assert len(ask(server, generation={"max_tokens": 99_999}, tools=TOOLS)[1].tool_calls) == 16


def test_events_with_no_text_do_not_keep_a_request_alive(serve, provider):
    server = serve(lambda _: Say(["So", *[""] * 10_000], gap_s=0.005))
    with pytest.raises(RequestError, match="silent"):
        ask(server, provider=provider, timeout=0.05)


def test_a_reply_ends_at_its_last_event_though_the_connection_stays_open(serve, provider):
    _, reply = ask(serve(lambda _: Say("Yes.", fault="stays open")), provider=provider)
    assert (reply.text, reply.output_tokens) == ("Yes.", 10)


@pytest.mark.parametrize(
    "delta", [{"refusal": "I cannot."}, {"content": [{"type": "refusal", "refusal": "I cannot."}]}]
)
def test_a_refusal_keeps_its_words(serve, delta):
    assert ask(serve(lambda _: Say(raw=events(delta))))[1].text == "I cannot."


def test_a_filtered_reply_keeps_its_words_in_the_error(serve):
    with pytest.raises(RequestError, match=r"content filter.*I cannot"):
        ask(serve(lambda _: Say("I cannot.", finish="refusal")))


@pytest.mark.parametrize(
    ("reply", "spoiled"),
    [
        (Refuse(500, "prediction aborted, token repeat limit reached"), "loop"),
        (Refuse(500, "XML syntax error on line 2: unexpected EOF"), "tool_call"),
        (Refuse(400, "Failed to call a function. (tool_use_failed)"), "tool_call"),
        (Say("So", finish="MALFORMED_FUNCTION_CALL"), "tool_call"),
    ],
)
def test_what_the_model_spoils_is_an_answer(serve, reply, spoiled):
    assert ask(serve(lambda _: reply), tools=TOOLS)[1].spoiled == spoiled


def test_without_tools_a_complaint_of_json_is_the_servers_fault(serve):
    with pytest.raises(RequestError, match="failed to parse JSON"):
        ask(serve(lambda _: Refuse(500, "failed to parse JSON")))


def test_time_in_the_servers_queue_is_not_latency(serve):
    end = {"done": True, "prompt_eval_duration": 10**6, "eval_duration": 2 * 10**6}
    server = serve(lambda _: Say(raw=json.dumps(end).encode(), after_s=0.05))
    _, reply = ask(server, provider="ollama")
    assert (reply.first_token_s, reply.latency_s, reply.queue_s > 0.04) == (0.001, 0.003, True)


def test_openrouter_keeps_to_one_provider_and_gives_its_words(serve):
    raw = {"error": {"message": "Provider returned error", "metadata": {"raw": "No top_p."}}}

    def script(asked):
        if "top_p" in asked.body:
            return Refuse(400, body=raw)
        return Say(raw=events({"content": "Yes."}, provider="Host"))

    _, reply = ask(server := serve(script), dialect="openrouter", times=2)
    assert (reply.provider, reply.dropped) == ("Host", ["top_p"])
    assert [a.body.get("provider") for a in server.asked] == [None, None, {"order": ["Host"]}]
