"""What `Benchmark` takes besides rows and one scorer, and what AIMU's programs count on."""

import ast
import json
import time

import pandas as pd
import pytest

import avbench_async as av
from tests.support.server import correct

ROWS = [{"content": f"This is question {n}.", "reference": 7000 + n} for n in range(6)]


def client(server, name="m", **more):
    return av.client(f"ollama:{name}", base_url=server.url, **more)


class Chatter:
    def __init__(self, reply, pause_s=0):
        self.messages, self.calls, self._reply, self._pause_s = [], [], reply, pause_s

    def reset(self):
        self.messages = []

    def chat(self, text, generate_kwargs=None):
        time.sleep(self._pause_s)
        self.calls.append((text, generate_kwargs))
        return self._reply


def test_rows_and_clients_come_in_order():
    seen = []

    def note(row):
        seen.append((row.output, row.content))
        return 1

    slow, quick = Chatter("slow", 0.02), Chatter("quick")
    av.Benchmark("{content}", ROWS, note).run({"slow": slow, "quick": quick})
    texts = [row["content"] for row in ROWS]
    assert [text for text, _ in quick.calls] == texts
    assert seen == [(reply, text) for reply in ("slow", "quick") for text in texts]


def test_generate_kwargs_reach_both_kinds_of_client_and_enter_the_key(serve, tmp_path):
    server, own = serve(), Chatter("1")
    clients = {"own": own, "m": client(server, temperature=1, max_tokens=9)}
    for temperature in (0.2, 0.2, 0.4):
        settings = {"temperature": temperature, "top_k": 5}
        av.Benchmark("{content}", ROWS[:1], generate_kwargs=settings).run(clients, tmp_path)
    assert [settings["temperature"] for _, settings in own.calls] == [0.2, 0.2, 0.4]
    sent = [asked.body["options"] for asked in server.asked]
    assert [(s["temperature"], s["top_k"], s["num_predict"]) for s in sent] == [
        (0.2, 5, 9),
        (0.4, 5, 9),
    ]


def test_data_is_a_path_and_a_scorer_sees_its_columns(serve, tmp_path):
    path = tmp_path / "quiz.csv"
    path.write_text("question,answer,Other,weight\nIs it question 1?,7001,5,0.25\n")
    clients = {"m": client(serve())}
    by_path = av.Benchmark("{content}", path, lambda row: float(row.weight))
    mapped = av.Benchmark("{content}", path, columns={"reference": "Other"})
    assert [bench.run(clients).models[0]["score"] for bench in (by_path, mapped)] == [0.25, 0]


def test_the_columns_that_an_error_suggests_make_rows_readable():
    rows = [{"Frage": "Which?", "options": ["Vx", "Vy", "Va"], "answer": 1}]
    with pytest.raises(av.UsageError) as caught:
        av.Benchmark("{content}", rows)
    columns = ast.literal_eval(str(caught.value).rpartition("columns=")[2])
    bench = av.Benchmark("{content}", rows, columns=columns | {"first_index": 0})
    assert bench.run({"own": Chatter("Answer: B")}).models[0]["score"] == 1


def test_a_suite_is_asked_until_it_is_settled(serve, tmp_path):
    (tmp_path / "long.json").write_text(
        json.dumps([{"content": f"Is it question {n}?", "reference": 7000 + n} for n in range(300)])
    )
    server = serve(lambda asked: correct(asked) if asked.model == "m" else "1", models="mn")
    clients = {name: client(server, name) for name in "nm"}
    bench = av.Benchmark("{content}", str(tmp_path / "long.json"))
    results = bench.run(clients, settle={"margin": 0.05}, time_limit="5m")
    settled = results.settled
    assert (settled["outcome"], list(settled["models"]), settled["margin"]) == ("best", ["m"], 0.05)
    assert len(server.asked) < 600 and "m" in results.verdict


def test_data_is_a_suites_name():
    bench = av.Benchmark("{content}", "core")
    assert len(bench.run({"own": Chatter("1")}).rows) == 40


def test_a_time_limit_ends_the_run_with_what_it_has(serve):
    server = serve(lambda asked: correct(asked, after_s=3600))
    results = av.Benchmark("{content}", ROWS).run({"m": client(server)}, time_limit=1)
    assert not results.complete


def test_each_scorer_of_a_list_has_its_own_pass_mark(serve):
    def half(row):
        return 0.5

    clients = {"m": client(serve())}
    for marks, rate in (({}, 0), ({"half": 0.5}, 1)):
        bench = av.Benchmark("{content}", ROWS, [half, "final"], pass_thresholds=marks)
        results = bench.run(clients)
        assert results.rows[0]["scores"] == {"half": 0.5, "final": 1}
        assert results.models[0]["pass_rate"] == rate


def test_a_judge_that_passes_everything_gets_a_caution(serve):
    def script(asked):
        if asked.model == "j":
            return '{"reason": "Fine.", "score": 10}'
        return correct(asked) if asked.number % 2 else "Answer: 1"

    server = serve(script, models="mj")
    server.weights["j"] = "digest-2"
    judge = av.LLMJudgeScorer(client(server, "j"), "Correct.")
    results = av.Benchmark("{content}", ROWS, [judge, "final"]).run({"m": client(server)})
    assert [caution["kind"] for caution in results.cautions] == ["judge"]


def test_a_judge_may_take_only_what_the_rules_cannot_and_see_the_rubric(serve):
    server = serve(lambda a: "8" if a.model == "j" else correct(a), models="mj")
    judge = av.LLMJudgeScorer(client(server, "j"), "Correct.", sample=0, rubric=True)
    rows = [*ROWS, {"content": "Explain lift.", "rubric": "Names the angle of attack."}]
    results = av.Benchmark("{content}", rows, ["final", judge]).run({"m": client(server)})
    (judged,) = [asked for asked in server.requests if asked.model == "j"]
    assert "angle of attack" in judged.messages[-1]["content"]
    assert [row["score"] for row in results.rows] == [1] * 6 + [0.8]


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ({"data": pd.DataFrame({"text": ["Hello"]})}, {}, "content"),
        ({"data": "cor"}, {}, "Did you mean 'core'"),
        ({"data": {"content": "Hello"}}, {}, "list of dicts"),
        ({"scorer": []}, {}, "at least one"),
        ({"scorer": ["final", "final"]}, {}, "two scorers"),
        ({"pass_thresholds": {"finale": 1}}, {}, "Did you mean 'final'"),
        ({"generate_kwargs": {"temperature": "hot"}}, {}, "temperature"),
        ({"generate_kwargs": {"stream": False}}, {}, "stream"),
        ({}, {"settle": {"margin": 2}}, "margin"),
        ({}, {"time_limit": "soon"}, "time_limit"),
    ],
)
def test_a_wrong_argument_is_a_value_error(serve, arguments, options, words):
    server = serve()
    with pytest.raises(ValueError, match=words):
        bench = av.Benchmark(**{"prompt": "{content}", "data": ROWS} | arguments)
        bench.run({"m": client(server)}, **options)
    assert not server.paths


def test_a_catalog_takes_aimus_name_for_its_path(tmp_path):
    av.PromptCatalog(db_path=tmp_path / "c.db").close()
    assert (tmp_path / "c.db").exists()
    with pytest.raises(av.UsageError, match="one path"):
        av.PromptCatalog()
