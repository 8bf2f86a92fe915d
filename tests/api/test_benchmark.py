import asyncio
import functools
import json
import math
import threading
from collections import deque
from types import SimpleNamespace

import pandas as pd
import pytest

import avbench_async as av
from tests.support.project import questions
from tests.support.server import Refuse, Say, correct

ROWS = [{"content": f"Is {{this}} question {n}?", "reference": 7000 + n} for n in range(4)]


def client(server, name="m", **more):
    return av.client(f"ollama:{name}", base_url=server.url, **more)


def test_metrics_keep_the_order_given_and_export(serve, tmp_path):
    server = serve(lambda a: correct(a) if a.model == "m" or a.number == 0 else "1", models="mn")
    bench = av.Benchmark("Q: {content} {other}", pd.DataFrame(ROWS, index=[5, 5, 3, 1]))
    results = bench.run({"=z": client(server, "n"), "a": client(server)})
    assert results.metrics.to_dict("index") == {
        "=z": {"score": 0.25, "pass_rate": 0.25},
        "a": {"score": 1, "pass_rate": 1},
    }
    assert list(results.metrics.index) == ["=z", "a"]
    assert results.rows[0]["prompt"] == "Q: Is {this} question 0? {other}"
    assert (len(results.rows), results.comparisons[0]["separated"], results.folder) == (
        8,
        False,
        None,
    )
    results.to_csv(tmp_path / "r.csv")
    results.to_json(tmp_path / "r.json")
    assert (tmp_path / "r.csv").read_text() == "model,score,pass_rate\n'=z,0.25,0.25\na,1.0,1.0\n"
    assert json.loads((tmp_path / "r.json").read_text()) == results.metrics.to_dict("index")


def test_it_runs_inside_an_event_loop_and_can_be_awaited(serve):
    bench, clients = av.Benchmark("{content}", ROWS), {"m": client(serve())}

    async def notebook():
        return bench.run(clients), await bench.run_async(clients)

    assert [results.models[0]["score"] for results in asyncio.run(notebook())] == [1, 1]


def test_clients_of_one_server_share_its_limit(serve):
    server = serve(lambda asked: correct(asked, after_s=0.05))
    clients = {"cold": client(server, concurrency=2), "warm": client(server, temperature=1)}
    av.Benchmark("{content}", ROWS).run(clients)
    assert server.peak == 2
    assert {asked.body["options"]["temperature"] for asked in server.asked} == {0, 1}


def test_errors_warn_and_a_folder_resumes(serve, tmp_path):
    server = serve(lambda asked: Refuse(400))
    bench, clients = av.Benchmark("{content}", ROWS), {"m": client(server)}
    with pytest.warns(UserWarning, match="errors"):
        results = bench.run(clients, tmp_path / "run")
    assert (results.errors, results.complete) == ({"m": 4}, False)
    assert math.isnan(results.metrics.loc["m", "score"])
    server.script = correct
    for _ in range(2):
        assert bench.run(clients, tmp_path / "run").complete
    assert len(server.asked) == 8
    assert (tmp_path / "run" / "report.html").exists()


class Halver:
    def score(self, row):
        return row.weight / 2, "Halved."


async def exact(row):
    return row["output"] == f"Answer: {row.reference}" and "question" in row.content


@pytest.mark.parametrize(
    ("scorer", "score"),
    [(Halver(), 0.5), (exact, 1), (lambda row: 0.25, 0.25), (lambda row: 1 + 2e-16, 1)],
)
def test_a_scorer_is_an_object_or_a_function(serve, scorer, score):
    rows = [row | {"weight": 1} for row in ROWS]
    results = av.Benchmark("{content}", rows, scorer, pass_threshold=0.5).run(
        {"m": client(serve())}
    )
    assert results.metrics.loc["m"].tolist() == [score, score >= 0.5]


def test_a_scorer_that_fails_leaves_rows_ungraded_and_keeps_the_answers(serve, tmp_path):
    def moody(row):
        return [lambda: 1, lambda: 1 / 0, lambda: 7, lambda: math.nan][row.reference - 7000]()

    server = serve()
    with pytest.warns(UserWarning, match="ungraded"):
        results = av.Benchmark("{content}", ROWS, moody).run({"m": client(server)}, tmp_path)
    assert [row["score"] for row in results.rows] == [1, None, None, None]
    assert "ZeroDivisionError" in json.dumps(results.rows[1])
    server.stop()
    mended = av.Benchmark("{content}", ROWS, lambda row: 0.5).run({"m": client(server)}, tmp_path)
    assert [row["score"] for row in mended.rows] == [0.5] * 4


def test_an_agent_calls_the_users_functions(serve, tmp_path):
    def add(a: int, b: int = 7000) -> int:
        """Add two numbers."""
        return a + b

    async def fail() -> str:
        raise KeyError("no such airport")

    def script(asked):
        seen = [message["content"] for message in asked.messages if message["role"] == "tool"]
        if seen or "tools" not in asked.body:
            return f"Answer: {seen[0] if seen else 1}"
        return Say(calls=[("add", {"a": str(asked.number)}), ("fail", {}), ("add", {"a": "x"})])

    server = serve(script)
    model, bench = client(server), av.Benchmark("{content}", ROWS)
    clients = {"plain": model, "agent": av.Agent(model, tools=[add, fail]).as_model_client()}
    results = bench.run(clients, tmp_path)
    assert results.metrics["score"].tolist() == [0, 1]
    last = server.asked[-1]
    assert last.body["tools"][0]["function"]["description"] == "Add two numbers."
    assert "no such airport" in last.messages[-2]["content"]
    assert "valid integer" in last.messages[-1]["content"]

    def add(a: int, b: int = 7000) -> int:
        """Add two numbers."""
        return a - b

    clients["agent"] = av.Agent(model, tools=[add, fail]).as_model_client()
    assert bench.run(clients, tmp_path).metrics["score"].tolist() == [0, 0]


def plus(n: int, /, base: int = 7000, *ignored) -> int:
    return n + base


class Plus:
    async def __call__(self, n: "int"):
        return n + 7000


@pytest.mark.parametrize(
    ("tool", "name", "open_to_the_model"),
    [
        (plus, "plus", {"n", "base"}),
        (functools.cache(plus), "plus", {"n", "base"}),
        (functools.partial(plus, base=7000), "plus", {"n"}),
        (Plus(), "Plus", {"n"}),
    ],
)
def test_any_callable_is_a_tool(serve, tool, name, open_to_the_model):
    def script(asked):
        last = asked.messages[-1]
        return (
            last["content"] if last["role"] == "tool" else Say(calls=[(name, {"n": asked.number})])
        )

    server = serve(script)
    agent = av.Agent(client(server), [tool]).as_model_client()
    assert av.Benchmark("{content}", ROWS).run({"agent": agent}).models[0]["score"] == 1
    offered = server.asked[0].body["tools"][0]["function"]
    assert set(offered["parameters"]["properties"]) == open_to_the_model


class Chatter:
    def __init__(self, reply):
        self.messages = [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Hi"},
        ]
        self.reply, self.seen, self.busy = reply, [], threading.Lock()

    def reset(self):
        self.messages = []

    def chat(self, text):
        assert self.busy.acquire(blocking=False)
        try:
            self.seen.append([message["role"] for message in self.messages])
            self.messages.append({"role": "user", "content": text})
            return self.reply(text)
        finally:
            self.busy.release()


def test_any_chat_object_is_reset_for_each_row_and_restored_even_on_failure():
    chatter = Chatter(lambda text: 1 / 0 if "3" in text else "Answer: 7000")
    before = list(chatter.messages)
    with pytest.warns(UserWarning, match="errors"):
        results = av.Benchmark("{content}", ROWS).run({"one": chatter, "two": chatter})
    assert chatter.seen == [["system"]] * 8
    assert chatter.messages == before
    assert results.errors == {"one": 1, "two": 1}


class CopyingChatter(Chatter):
    messages = property(
        lambda self: self.kind(self.history), lambda self, new: setattr(self, "history", list(new))
    )

    def chat(self, text):
        return f"Answer: {7000 + len(self.history)}"


@pytest.mark.parametrize("kind", [list, tuple, deque])
def test_a_chat_object_may_show_a_copy_of_its_messages(kind):
    chatter = CopyingChatter(None)
    chatter.kind, before = kind, list(chatter.history)
    results = av.Benchmark("{content}", ROWS).run({"one": chatter})
    assert {row["answer"] for row in results.rows} == {"Answer: 7001"}
    assert chatter.history == before


def test_an_async_chat_object_keeps_a_system_message_that_its_reset_forgets():
    class Forgetful:
        def __init__(self):
            self.system_message, self.history = "7000", ["earlier"]

        @property
        def messages(self):
            return self.history

        async def reset(self):
            self.system_message = None
            self.history.clear()

        async def chat(self, text):
            self.history.append(text)
            return f"Answer: {self.system_message * len(self.history)}"

    chatter = Forgetful()
    results = av.Benchmark("{content}", ROWS).run({"one": chatter})
    assert {row["answer"] for row in results.rows} == {"Answer: 7000"}
    assert (chatter.system_message, chatter.messages) == ("7000", ["earlier"])


def test_a_chat_object_can_judge(serve):
    scorer = av.LLMJudgeScorer(Chatter(lambda text: "9" if "Concise." in text else "1"), "Concise.")
    assert av.Benchmark("{content}", ROWS, scorer).run({"m": client(serve())}).models[0][
        "score"
    ] == pytest.approx(0.9)


@pytest.fixture
def aimu(serve):
    """A server, and a real AIMU client of it."""
    from aimu.models.providers.openai_compat import VLLMOpenAIClient, VLLMOpenAIModel

    def script(asked):
        message = {"role": "assistant", "content": correct(asked).text}
        whole = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        return Say(raw=json.dumps(whole).encode(), after_s=0.02)

    server = serve(script)
    model = VLLMOpenAIClient(
        VLLMOpenAIModel.LLAMA_3_1_8B, base_url=f"{server.url}/v1", system_message="Be brief."
    )
    return server, model


def test_an_aimu_agents_settings_stay_its_own_and_editing_them_asks_it_again(aimu, tmp_path):
    from aimu.agents import Agent
    from aimu.tools import tool

    @tool
    def echo(text: str) -> str:
        """Say it again."""
        return text

    def asked_with(**settings):
        """The last client always fails, so the run is never finished and is carried on."""
        server.requests.clear()
        clients = {"agent": Agent(model, **settings).as_model_client(), "plain": model}
        broken = SimpleNamespace(chat=lambda text: None, reset=list, messages=[])
        with pytest.warns(UserWarning, match="errors"):
            av.Benchmark("{content}", ROWS[:1]).run(clients | {"broken": broken}, tmp_path)
        return [asked.messages[0]["content"] for asked in server.asked]

    server, model = aimu
    assert asked_with(system_message="Plan.") == ["Plan.", "Be brief."]
    assert asked_with(system_message="Plan.") == []
    assert asked_with(system_message="Check.") == ["Check."]
    assert asked_with(system_message="Check.", tools=[echo]) == ["Check."]
    assert model.system_message == "Be brief."


def test_real_aimu_clients_and_agents_work(aimu, tmp_path):
    from aimu.agents import Agent

    server, model = aimu
    model.chat("Hello.")
    before = list(model.messages)
    clients = {"plain": model, "agent": Agent(model).as_model_client()}
    results = av.Benchmark("{content}", ROWS).run(clients, tmp_path)
    assert results.metrics["score"].tolist() == [1, 1]
    assert [[m["role"] for m in asked.messages] for asked in server.asked] == [
        ["system", "user"]
    ] * 8
    assert (model.messages, model.system_message, server.peak) == (before, "Be brief.", 1)


def test_real_deepeval_metrics_get_the_reference(serve):
    from deepeval.metrics import ExactMatchMetric

    rows = [row | {"reference": "Answer: 7001"} for row in ROWS]
    results = av.Benchmark("{content}", rows, av.DeepEvalScorer([ExactMatchMetric()])).run(
        {"m": client(serve())}
    )
    assert [row["score"] for row in results.rows] == [0, 1, 0, 0]


def test_a_bench_file_runs_from_python(project, serve):
    server = serve()
    project.write(questions(3), endpoints={"a": server.endpoint()})
    results = av.run("bench.toml")
    assert (results.folder.resolve(), len(results.rows)) == (project.runs()[0], 3)
    assert av.run(resume="latest").complete
    assert len(server.asked) == 3


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        (lambda: av.client("qwen3.5:9b"), "ollama:"),
        (lambda: av.client("ollama:m", temprature=1), "'temperature'"),
        (lambda: av.Benchmark("Hi", ROWS), "{content}"),
        (lambda: av.Benchmark("{content}", ROWS, pass_threshold=7), "pass_threshold"),
        (lambda: av.Benchmark("{content}", [{"text": "Hi"}], exact), "content"),
        (lambda: av.Benchmark("{content}", "quiz.csv"), "no such file"),
        (lambda: av.Benchmark("{content}", ROWS, 5), "score(row)"),
        (lambda: av.Benchmark("{content}", ROWS).run({}), "at least one"),
        (lambda: av.Benchmark("{content}", ROWS).run({"m": "ollama:m"}), "client()"),
        (lambda: av.Agent(av.client("ollama:m"), tools=["shell"]), "a function"),
        (lambda: av.Agent(av.client("ollama:m"), tools=plus), "a list"),
        (lambda: av.DeepEvalScorer(object()), "a list"),
    ],
)
def test_a_mistake_is_a_usage_error(mistake, named):
    with pytest.raises(av.UsageError) as refusal:
        mistake()
    assert named in str(refusal.value)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr("avbench_async.errors.find_spec", lambda _: None)
    with pytest.raises(av.UsageError, match=r'pip install "\.\[deepeval\]"'):
        av.DeepEvalScorer([object()])
