"""The tool loop, over both protocols."""

import errno

import pytest

import avbench_async as av
from tests.support.project import all_right, model, questions
from tests.support.server import Refuse, Say, correct


def results_seen(asked):
    return [message["content"] for message in asked.messages if message["role"] == "tool"]


def with_python(project, server, provider, **settings):
    endpoints = {"a": server.endpoint(provider)}
    return project.write(
        questions(1), endpoints=endpoints, models=[model(tools="python")], **settings
    )


def test_no_tool_is_offered_unless_asked_for(project, serve, provider):
    server = serve()
    project.write(
        questions(1, tool_preferred=True), endpoints={"a": server.endpoint(provider)}
    ).run()
    assert "tools" not in server.asked[0].body
    project.run("--enable-python")
    assert server.asked[1].body["tools"][0]["function"]["name"] == "python"


def test_the_model_answers_from_the_tools_result_and_the_exchange_is_kept(project, serve, provider):
    def script(asked):
        if seen := results_seen(asked):
            return f"Answer: {seen[0]}"
        return Say("I will compute.", calls=[("python", {"code": "print(70 * 100)"})])

    results = with_python(project, serve(script), provider).run()
    assert all_right(results, 1)
    assert results["models"][0]["output_tokens"] == 20
    call, result = results["results"][0]["exchange"]
    assert call["tool_calls"][0]["arguments"] == {"code": "print(70 * 100)"}
    assert result["content"].strip() == "7000"
    assert "print(70 * 100)" in (project.runs()[0] / "report.html").read_text(encoding="utf-8")


def test_every_failure_of_a_tool_goes_back_to_the_model(project, serve):
    calls = [
        ("python", {"code": "1 / 0"}),
        ("pyton", {}),
        ("python", {"x": 1}),
        ("python", "{broken"),
    ]
    server = serve(lambda asked: correct(asked) if results_seen(asked) else Say(calls=calls))
    assert all_right(with_python(project, server, "openai").run(), 1)
    expected = ["ZeroDivisionError", "Did you mean 'python'", "`code`", "JSON object"]
    for words, seen in zip(expected, results_seen(server.asked[1]), strict=True):
        assert words in seen
    assert [m["tool_call_id"] for m in server.asked[1].messages[2:]] == ["id0", "id1", "id2", "id3"]


def test_rounds_are_capped(project, serve, provider):
    server = serve(lambda _: Say(calls=[("python", {"code": "1"})]))
    (row,) = with_python(project, server, provider, python={"rounds": 2}).run()["results"]
    assert (row["status"], row["truncated"], len(server.asked)) == ("answered", True, 3)
    assert "last tool call" in results_seen(server.asked[-1])[-1]
    assert "Raise python.rounds" in project.output


def test_a_failed_turn_is_retried_without_running_the_tool_again(project, serve):
    replies = [Say(calls=[("python", {"code": "1"})]), Refuse(500), "Answer: 7000"]
    server = serve(lambda asked: replies[asked.attempt - 1])
    assert all_right(with_python(project, server, "ollama").run(), 1)
    assert server.asked[1].messages == server.asked[2].messages


def test_a_model_without_tools_is_skipped(project, serve):
    server = serve(abilities=["completion"])
    assert with_python(project, server, "ollama").run()["models"][0]["skipped"] == 1
    assert not server.requests


def wrapped(error):
    outer = RuntimeError("the lookup failed")
    outer.__cause__ = error
    return outer


def run_agent(serve, *errors):
    """One case with a tool that raises each of `errors` in turn, and then works."""
    left = list(errors)

    def look_up() -> int:
        if left:
            raise left.pop(0)
        return 7000

    def script(asked):
        seen = results_seen(asked)
        return f"Answer: {seen[0]}" if seen else Say(calls=[("look_up", {})])

    server = serve(script)
    agent = av.Agent(av.client("ollama:m", base_url=server.url), [look_up])
    cases = [{"content": case["prompt"], "checks": case["checks"]} for case in questions(1)]
    (row,) = av.Benchmark("{content}", cases).run({"agent": agent.as_model_client()}).rows
    return row, [seen for asked in server.asked for seen in results_seen(asked)]


TOO_MANY_FILES = OSError(errno.EMFILE, "Too many open files")


@pytest.mark.parametrize(
    "error", [TOO_MANY_FILES, wrapped(TOO_MANY_FILES), MemoryError(), ConnectionResetError()]
)
def test_a_tool_is_run_again_after_a_fault_of_the_machine(serve, error):
    row, seen = run_agent(serve, error)
    assert (row["passed"], seen) == (True, ["7000"])


def test_a_fault_of_the_machine_that_lasts_is_an_error(serve):
    with pytest.warns(UserWarning, match="leave out"):
        row, seen = run_agent(serve, *[TOO_MANY_FILES] * 9)
    assert (row["status"], row["cause"], row["score"], seen) == ("error", "tool", None, [])


@pytest.mark.parametrize("error", [FileNotFoundError(errno.ENOENT, "No such file"), KeyError("x")])
def test_an_error_that_the_model_may_have_caused_is_shown_to_it(serve, error):
    row, (seen,) = run_agent(serve, error)
    assert (row["status"], row["passed"]) == ("answered", False)
    assert type(error).__name__ in seen


def test_the_same_call_made_again_and_again_is_a_loop(project, serve):
    server = serve(lambda asked: Say(calls=[("python", {"code": str(asked.attempt % 2)})]))
    with_python(project, server, "ollama", python={"rounds": 40}).run()
    assert len(server.asked) == 8
    assert '"spoiled":"loop"' in project.stored_text()


@pytest.mark.parametrize(
    ("beside", "closing", "passed"),
    [
        ("Answer: 7000", "", True),
        ("Answer: 7000", "The tool agrees.", True),
        ("Answer: 7000", "I slipped. It is 7.", False),
        ("Answer: 7", "So it is 7000.", True),
        ("Let me check 7000.", "Done.", False),
    ],
)
def test_an_answer_beside_a_call_stands_unless_a_later_turn_gives_another(
    project, serve, beside, closing, passed
):
    server = serve(lambda a: closing if a.attempt > 1 else Say(beside, calls=[("nothing", {})]))
    assert all_right(with_python(project, server, "ollama").run(), 1) == passed
