"""An answer or a score is reused only if what produced it is known to be the same."""

import json
from random import Random

import pytest

import avbench_async as av
from tests.support.project import model, questions
from tests.support.server import Refuse, Say, correct

WRONG = "Answer: 1"


def upgrade(server, version="0.25.0"):
    server.routes["/api/version"] = {"version": version}
    server.script = lambda _: WRONG


def score_of(results):
    return results["models"][0]["score"]


def with_one_error(project, serve, **settings):
    server = serve(lambda a: Refuse(400) if a.number == 0 else correct(a), models="mn")
    project.write(questions(6), endpoints={"a": server.endpoint()}, **settings).run(exits=1)
    return server


@pytest.mark.parametrize("flags", [[], ["--reuse"]])
def test_answers_from_another_version_of_the_server_are_asked_again(project, serve, flags):
    server = with_one_error(project, serve)
    upgrade(server)
    assert "6 requests to ask" in project.command("check", *flags)
    assert score_of(project.run(*flags)) == 0 and len(server.asked) == 12
    assert score_of(project.run("--resume", "latest")) == 0 and len(server.asked) == 12


def test_answers_from_before_an_upgrade_stay_void_until_they_are_asked_again(project, serve):
    server = with_one_error(project, serve)
    upgrade(server)
    server.script = lambda _: Say(fault="silence")
    assert project.run("--for", "1.5s", exits=1)["results"] == []


def test_an_upgrade_is_seen_by_a_model_that_was_taken_out_and_put_back(project, serve):
    server = with_one_error(project, serve)
    project.write(models=[model("n")]).run(exits=1)
    upgrade(server)
    assert score_of(project.write(models=[model()]).run()) == 0


def test_an_upgrade_in_the_middle_of_a_run_is_treated_as_new_weights(project, serve):
    def script(asked):
        if len(server.asked) == 6:
            upgrade(server)
        return correct(asked)

    server = serve(script)
    results = project.write(questions(12), endpoints={"a": server.endpoint()}).run()
    assert (score_of(results), results["models"][0]["answered"]) == (0, 12)
    assert "is on Ollama 0.25.0 now" in project.output


def test_a_server_that_says_less_of_a_model_than_before_has_not_changed(project, serve):
    def script(asked):
        server.routes["/props"] = {"total_slots": 1} if server.asked[1:] else props
        return correct(asked)

    server = serve(script, kind="llama.cpp")
    props = server.routes["/props"] = {"total_slots": 1, "modalities": {"vision": True}}
    project.write(questions(6), endpoints={"a": server.endpoint("openai")}).run()
    assert len(server.asked) == 6


def test_a_replica_that_is_down_is_no_change_of_version(project, serve):
    one, two = (serve(lambda a: Refuse(400) if a.number == 0 else correct(a)) for _ in range(2))
    two.routes["/api/version"] = {"version": "0.25.0"}
    endpoints = {"a": one.endpoint(), "b": two.endpoint()}
    project.write(questions(6), endpoints=endpoints, models=[model(endpoint=["a", "b"])])
    project.run(exits=1)
    two.stop()
    one.script = correct
    assert "1 request to ask, 5 reused" in project.command("run", "--wait")


def test_an_answer_that_is_in_flight_when_the_weights_change_is_not_kept(project, serve):
    """The old weights give it, and it comes after the outage in which the change is seen."""

    def script(asked):
        if asked is server.asked[0]:
            return Say(WRONG, after_s=1.5)
        if asked is server.asked[1]:
            server.weights["m"] = "digest-2"
            return Refuse(503, headers={"Retry-After": "31"})
        return correct(asked)

    server = serve(script)
    endpoints = {"a": server.endpoint(concurrency=2)}
    project.write(questions(4), endpoints=endpoints, retry={"outage": 0.3})
    assert score_of(project.run()) == 1
    journal = (project.runs()[0] / "journal.jsonl").read_text()
    assert "other weights" in project.output and WRONG + '"' not in journal


def test_errors_are_not_reused(project, serve):
    server = with_one_error(project, serve)
    server.script = correct
    project.write(name="other").run("--reuse")
    journal = (project.runs()[-1] / "journal.jsonl").read_text()
    assert len(server.asked) == 7 and '"error"' not in journal


def knowing(share, flipped=0.0):
    """A model that is right on this share of the questions, but for a few that are flipped."""

    def script(asked):
        is_right = Random(asked.number).random() < share
        is_flipped = Random(f"flip {asked.number}").random() < flipped
        return correct(asked) if is_right != is_flipped else WRONG

    return script


@pytest.mark.parametrize(
    ("later", "asked", "reused"),
    [
        (knowing(0.6), 28, 150),
        (knowing(0.6, flipped=0.06), 100, 150),
        (knowing(0.52), 250, 0),
        (knowing(0.1), 178, 0),
        (lambda _: Refuse(400), 178, 0),
    ],
    ids=["same", "noise", "slip", "fall", "errors"],
)
def test_without_a_digest_a_sample_must_agree(project, serve, later, asked, reused):
    server = serve(knowing(0.6), kind="plain")
    project.write(questions(150), endpoints={"a": server.endpoint("openai")}).run()
    server.script = later
    server.requests.clear()
    results = project.run("--reuse", exits=(0, 1))
    assert (len(server.asked), results["models"][0]["reused"]) == (asked, reused)
    assert "were asked again" in project.output


def test_an_older_run_cannot_lend_what_a_checked_one_lacks(project, serve):
    server = serve(kind="llama.cpp")
    project.write(questions(8), endpoints={"a": server.endpoint("openai")}).run()
    server.script = lambda _: WRONG
    project.write(questions(16)[4:]).run()
    results = project.write(questions(16)).run("--reuse")
    assert (score_of(results), results["models"][0]["reused"]) == (0, 12)


@pytest.mark.parametrize("rating", [9, 2])
def test_a_judge_with_no_digest_must_agree_too(project, serve, rating):
    judge = serve(lambda _: json.dumps({"reason": "", "score": 8}), ["j"], kind="plain")
    endpoints = {"a": serve().endpoint(), "j": judge.endpoint("openai")}
    settings = {"scorers": ["judge"], "judge": {"model": "j", "endpoint": "j"}}
    before = score_of(project.write(questions(4), endpoints=endpoints, **settings).run())
    judge.script = lambda _: json.dumps({"reason": "", "score": rating})
    after = score_of(project.run("--reuse"))
    assert after == before if rating == 9 else after < 0.3


class Service:
    def __init__(self):
        self.messages, self.asked, self.reply = [], 0, lambda text: WRONG

    def reset(self):
        self.messages.clear()

    def chat(self, text):
        self.asked += 1
        return self.reply(text)


def test_an_own_client_resumes_an_unfinished_run_and_is_asked_again_after_a_finished_one(tmp_path):
    rows = [{"content": f"Question {n}?", "reference": "42"} for n in range(4)]
    bench, service = av.Benchmark("{content}", rows), Service()
    service.reply = lambda text: None if "3" in text else WRONG
    with pytest.warns(UserWarning, match="errors"):
        bench.run({"rag": service}, folder=tmp_path)
    service.reply = lambda text: "Answer: 42"
    assert (bench.run({"rag": service}, tmp_path).models[0]["score"], service.asked) == (0.25, 5)
    assert (bench.run({"rag": service}, tmp_path).models[0]["score"], service.asked) == (1, 9)


def test_a_score_is_made_again_for_the_rows_whose_columns_changed(project, serve):
    (project.folder / "s.py").write_text(
        "def short(row):\n"
        "    print(row.id, file=open('seen.txt', 'a'), flush=True)\n"
        "    return len(row.output) <= int(row.most) and row.category != 'Other'\n"
    )
    project.write(cases=["q.csv"], scorers=["s.py:short"], endpoints={"a": serve().endpoint()})
    scores = []
    for last, flags in [("99,A", []), ("3,A", ["--resume", "latest"]), ("99,Other", ["--reuse"])]:
        rows = f"id,question,answer,most,topic\nq0,question 0,7,99,A\nq1,question 1,7,{last}\n"
        (project.folder / "q.csv").write_text(rows)
        scores.append(score_of(project.run(*flags)))
    assert scores == [1, 0.5, 0.5]
    assert sorted((project.folder / "seen.txt").read_text().split()) == ["q0", "q1", "q1", "q1"]
