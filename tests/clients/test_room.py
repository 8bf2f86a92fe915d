"""Room to answer: a cut-off reply goes on, a loop is stopped, and a thought is closed."""

from random import Random

import pytest

from avbench_async.clients.loops import is_looping
from avbench_async.errors import RequestError
from tests.support.asking import ask
from tests.support.server import Refuse, Say

LARGE = {"/v1/models": {"data": [{"id": "m", "max_model_len": 65536}]}}


def cap(asked):
    return asked.body.get("max_tokens") or asked.body["options"]["num_predict"]


def caps(server):
    return list(map(cap, server.asked))


def working(count, seed=0):
    random = Random(seed)
    return [f"step {random.randrange(10**6)}. " for _ in range(count)]


def cut(text="", **how):
    """A reply that uses up whatever cap it is given."""
    return lambda asked: Say(text, finish="length", **{"written": cap(asked)} | how)


def in_turn(*replies):
    def script(asked):
        reply = replies[asked.attempt - 1]
        return reply(asked) if callable(reply) else reply

    return script


def test_a_cut_answer_goes_on_from_where_it_stopped(serve, provider):
    server = serve(in_turn(cut("So 70"), Say("01.", written=5)))
    _, reply = ask(server, provider=provider)
    assert (reply.text, reply.truncated, reply.extended) == ("So 7001.", False, True)
    assert (reply.input_tokens, reply.output_tokens) == (200, 773)
    assert server.asked[1].messages[-1] == {"role": "assistant", "content": "So 70"}


@pytest.mark.parametrize(
    "second", [Refuse(400, "No prefill."), Say(""), Say("That is correct!", read=973)]
)
def test_an_answer_that_the_server_will_not_continue_is_asked_again(serve, second):
    server = serve(in_turn(cut("So 70"), second, "So 7001."))
    assert ask(server, provider="ollama")[1].text == "So 7001."
    assert len(server.asked[2].messages) == 1


def test_a_server_that_cannot_continue_writes_only_one_answer_twice(serve):
    server = serve(in_turn(cut("So"), "Yes.", "Yes."), kind="plain")
    assert ask(server, times=2)[1].text == "Yes."
    assert caps(server) == [768, 16384, 16384]


def test_a_refused_cap_of_ours_is_halved_and_remembered(serve):
    def script(asked):
        return Refuse(400, "max_tokens is too large") if cap(asked) > 5000 else "Yes."

    server = serve(script, kind="plain")
    ask(server, generation={"think": True}, times=2)
    assert caps(server) == [16384, 8192, 4096, 4096]


def test_the_users_cap_is_obeyed(serve, provider):
    server = serve(cut("So", thinking="Hm."))
    _, reply = ask(server, generation={"max_tokens": 900, "think": True}, provider=provider)
    assert (caps(server), reply.cut_by, reply.extended) == ([900], "max_tokens", False)


def test_a_server_that_ignores_the_cap_costs_only_the_room(serve):
    server = serve(lambda _: Say(working(9000), fault="unfinished"), kind="plain")
    _, reply = ask(server, generation={"max_tokens": 100})
    assert (reply.cut_by, reply.spoiled) == ("max_tokens", None)
    assert reply.output_tokens < 9000


def test_an_answer_that_outlasts_the_room_is_blamed_on_the_room(serve):
    server = serve(cut("So"), kind="plain")
    server.routes = LARGE
    _, reply = ask(server)
    assert (caps(server), reply.cut_by, reply.spoiled) == ([768, 16384], "room", None)


def test_a_context_that_the_model_filled_spoils_its_answer(serve):
    server = serve(in_turn(cut("So "), cut("then", read=968)), kind="llama.cpp")
    _, reply = ask(server)
    assert (caps(server), reply.spoiled, reply.cut_by) == ([768, 1080], "context", None)


def test_a_context_that_the_prompt_filled_is_an_error(serve):
    with pytest.raises(RequestError, match="left only 548 of 2048"):
        ask(serve(cut("So", read=1500, written=548), kind="llama.cpp"))


@pytest.mark.parametrize(
    ("kind", "provider", "closed"),
    [
        ("ollama", "ollama", {"thinking": "Hm.\n", "content": ""}),
        ("llama.cpp", "openai", {"reasoning": "Hm.\n", "content": "\n"}),
    ],
)
def test_a_thought_is_closed_after_its_budget(serve, kind, provider, closed):
    server = serve(in_turn(cut(thinking="Hm."), "Answer: 1"), kind=kind)
    _, reply = ask(server, generation={"think": True, "think_tokens": 50}, provider=provider)
    assert (reply.text, reply.reasoning, reply.forced) == ("Answer: 1", "Hm.", True)
    assert (caps(server)[0], server.asked[1].messages[-1]) == (50, {"role": "assistant"} | closed)


def test_a_model_that_still_thinks_at_the_end_of_its_room_is_told_to_answer(serve):
    server = serve(in_turn(cut(thinking="Hm."), "Answer: 1"), kind="plain")
    _, reply = ask(server, generation={"think": True})
    told = server.asked[1]
    assert (reply.text, reply.truncated, caps(server)) == ("Answer: 1", False, [16384, 1024])
    assert [m["role"] for m in told.messages] == ["user", "assistant", "user"]
    assert told.body["reasoning_effort"] == "none"


def test_a_thought_that_never_closes_is_no_answer(serve):
    server = serve(lambda asked: cut(thinking="Answer: 7001")(asked))
    server.routes = {"/api/show": {"capabilities": ["completion", "thinking"]}}
    _, reply = ask(server, generation={"think": True}, provider="ollama")
    assert (reply.text, reply.cut_by, caps(server)) == ("", "room", [16384, 1024, 1024])


def test_a_cut_thought_with_no_opening_tag_is_known_from_an_earlier_one(serve):
    server = serve(in_turn("Hm.</think>Yes.", cut("So the answer is 7001, but")), kind="plain")
    _, reply = ask(server, generation={"max_tokens": 9}, times=2)
    assert (reply.text, reply.reasoning) == ("", "So the answer is 7001, but")


def test_a_continued_reply_that_closes_a_thought_was_all_reasoning_so_far(serve):
    _, reply = ask(serve(in_turn(cut("It is 3, or"), " 4.</think>Answer: 4")), provider="ollama")
    assert (reply.text, reply.reasoning.split()) == ("Answer: 4", ["It", "is", "3,", "or", "4."])


def test_a_thought_that_had_its_whole_room_is_not_started_again(serve):
    server = serve(in_turn(cut(thinking="Hm.", read=1), "Answer: 1"))
    _, reply = ask(server, generation={"think": True}, provider="ollama")
    assert reply.forced and sum(caps(server)) < 8192


def test_a_loop_is_stopped_while_it_streams_and_gets_no_more_room(serve, provider):
    server = serve(lambda _: Say(["So. ", "Check the wind again. "], fault="endless"))
    _, reply = ask(server, provider=provider)
    assert (reply.spoiled, reply.cut_by, len(server.asked)) == ("loop", None, 1)


SENTENCES = [f"Wait, maybe the {word} is wrong. " for word in ("fuel", "wind", "time", "mass")]


@pytest.mark.parametrize(
    "ending",
    [
        "0" * 700,
        "The wind is from the west. " * 30 + "The wi",
        "".join(working(100, seed=1)) * 6,
        ("| 0 " * 40 + "|\nNext row.\n") * 6,
        "".join(Random(1).choices(SENTENCES, k=250)),
    ],
)
def test_a_loop_is_found(ending):
    assert is_looping("".join(working(20)) + ending)


@pytest.mark.parametrize(
    "text",
    [
        "".join(working(2000)),
        "".join(working(100)) * 3,
        "Check the wind again. " * 8,
        "0" * 700 + "".join(working(9)),
        "".join(f"Item {n}: no restriction applies to this flight.\n" for n in range(300)),
        "So" + " " * 9000,
    ],
)
def test_long_working_is_no_loop(text):
    assert not is_looping(text)


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        ("Mass of all baggage: 315 kg\n\n", "Answer: 315 kg\n\n"),
        ("its three letters are:\n\nS - \nK - \n", "I - \nN - \nY - \nT - \nA - \nY - \nE - \n"),
    ],
)
def test_the_loops_of_smollm2_135m_are_found_once_they_have_gone_on(start, repeated):
    assert not is_looping(start + repeated * 3)
    assert is_looping(start + repeated * 40)


def test_smollm3_answers_once_its_thought_is_closed(serve):
    thought = "\nOkay, let's see. I need to figure out how much fuel is left after using"
    answer = "Fuel remaining = 335 L - 105 L = 230 L  \n\nAnswer: 230 L"
    server = serve(in_turn(cut(thinking=thought), answer), kind="llama.cpp")
    _, reply = ask(server, generation={"think": True, "think_tokens": 20, "max_tokens": 90})
    assert (reply.text, reply.reasoning, caps(server)) == (answer, thought, [20, 70])
