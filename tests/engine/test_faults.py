"""What each fault of a server costs: at most an error, and never a wrong answer."""

import threading
from email.utils import formatdate
from itertools import groupby
from time import sleep, time

import pytest

from tests.support.project import all_right, model, questions, until
from tests.support.server import Refuse, Say, correct

TRANSIENT = [
    *(Refuse(status) for status in (408, 429, 500, 502, 503)),
    *(Say("Answer: 1", fault=f) for f in ("drop", "unfinished", "error", "html", "silence")),
    Refuse(503, headers={"Retry-After": f"Fri, 25 Dec {10**20} 23:59:59 GMT"}),
    Say(raw=b""),
    Say(raw=b'{"message": 5}\ndata: [1, 2]\n'),
    *(Say("Answer: 1", finish=f) for f in ("abort", "cancelled", "insufficient_system_resource")),
    Say([" "] * 40, fault="unfinished"),
]
PERMANENT = [
    (Refuse(400, "bad request"), "refused"),
    (Say(finish="content_filter"), "refused"),
    (Say("Answer: 1", finish="PROHIBITED_CONTENT"), "refused"),
    (Refuse(404, "nothing here"), "denied"),
    (Refuse(302, headers={"Location": "/elsewhere"}), "refused"),
    (Refuse(500, 'option "top_k" must be of type integer'), "refused"),
    (Refuse(500, "[json.exception.parse_error.101] parse error at line 1"), "refused"),
    (Refuse(400, "the input length exceeds the context length"), "context"),
    (Refuse(400, "request (9 tokens) exceeds the available context size"), "context"),
]


def test_transient_faults_are_retried(project, serve, provider):
    def script(asked):
        return (
            TRANSIENT[asked.number]
            if asked.number is not None and asked.attempt == 1
            else correct(asked)
        )

    server = serve(script)
    project.write(questions(len(TRANSIENT)), endpoints={"a": server.endpoint(provider, timeout=1)})
    assert all_right(project.run(), len(TRANSIENT))


def test_permanent_faults_are_asked_once_and_never_scored(project, serve, provider):
    server = serve(
        lambda a: PERMANENT[a.number][0] if a.number in range(len(PERMANENT)) else correct(a)
    )
    project.write(questions(10), endpoints={"a": server.endpoint(provider)})
    results = project.run(exits=1)
    failed = [row for row in results["results"] if row["status"] == "error"]
    assert [row["cause"] for row in failed] == [cause for _, cause in PERMANENT]
    assert {row["score"] for row in failed} == {None}
    assert results["models"][0]["score"] == 1
    assert len(server.asked) == 10
    assert "/elsewhere" not in server.paths

    server.script = correct
    assert all_right(project.run(), 10)
    assert len(server.asked) == 10 + len(PERMANENT)


def test_only_the_models_own_endings_are_graded(project, serve, provider):
    endings = ["stop", "STOP", "end_turn", "length", "max_tokens", "cancelled", "a_new_reason"]
    server = serve(lambda asked: correct(asked, finish=endings[asked.number or 0]))
    endpoints = {"a": server.endpoint(provider, concurrency=1)}
    settings = {"retry": {"attempts": 1}, "generation": {"max_tokens": 10}}
    project.write(questions(len(endings)), endpoints=endpoints, **settings)
    rows = project.run(exits=1)["results"]
    assert [row["score"] for row in rows] == [1] * 5 + [None] * 2
    assert [row["truncated"] for row in rows[:5]] == [False] * 3 + [True] * 2
    assert "cancelled" in rows[5]["error"]


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_case_that_always_fails_is_one_error_and_no_outage(project, serve, concurrency):
    server = serve(lambda asked: Refuse(500) if asked.number == 2 else correct(asked))
    endpoints = {"a": server.endpoint(concurrency=concurrency)}
    project.write(questions(6), endpoints=endpoints, retry={"attempts": 3})
    summary = project.run(exits=1)["models"][0]
    assert (summary["answered"], summary["errors"]) == (5, 1)
    assert sum(asked.number == 2 for asked in server.asked) == 3
    assert "Trying it" not in project.output


def test_a_case_that_is_always_refused_as_busy_ends_too(project, serve):
    server = serve(lambda asked: Refuse(429) if asked.number == 2 else correct(asked))
    project.write(questions(12), endpoints={"a": server.endpoint()}, retry={"attempts": 2})
    assert project.run(exits=1)["models"][0]["errors"] == 1


def test_a_case_that_brings_the_server_down_each_time_is_one_error(project, serve):
    down_for = [0]

    def script(asked):
        down_for[0] = 2 if asked.number == 1 else down_for[0] - 1
        return Refuse(502) if down_for[0] > 0 else correct(asked)

    endpoints = {"a": serve(script).endpoint(concurrency=1)}
    results = project.write(questions(4), endpoints=endpoints, retry={"attempts": 1}).run(exits=1)
    assert [row["case_id"] for row in results["results"] if row["status"] == "error"] == ["q1"]


@pytest.mark.parametrize(
    "header",
    [lambda: {"Retry-After": "1"}, lambda: {"Retry-After": formatdate(time() + 2.1, usegmt=True)}],
)
def test_retry_after_is_heeded(project, serve, header):
    server = serve(lambda a: Refuse(429, headers=header()) if a.attempt == 1 else correct(a))
    assert all_right(project.write(questions(1), endpoints={"a": server.endpoint()}).run(), 1)
    first, second = server.requests
    assert second.at - first.at >= 1


def test_timeout_counts_silence_and_not_a_slow_reply_or_our_queue(project, serve, provider):
    server = serve(lambda asked: Say(list(correct(asked).text), gap_s=0.1))
    endpoint = server.endpoint(provider, concurrency=1, timeout=1)
    assert all_right(project.write(questions(2), endpoints={"a": endpoint}).run(), 2)
    assert len(server.requests) == 2


def test_keep_alives_stretch_the_timeout_but_not_for_ever(project, serve, provider):
    server = serve(lambda a: Say(fault="idle") if a.number == 1 else correct(a, keep_alives=8))
    endpoints = {"a": server.endpoint(provider, timeout=0.5)}
    results = project.write(questions(2), endpoints=endpoints, retry={"attempts": 1}).run(exits=1)
    assert [row.get("cause") for row in results["results"]] == [None, "timeout"]


def test_an_outage_costs_no_attempt_and_holds_no_other_endpoint_up(project, serve):
    lost, well = (
        serve(lambda a: correct(a, after_s=0.02)),
        serve(lambda a: correct(a, after_s=0.03)),
    )
    project.write(
        questions(60),
        retry={"attempts": 1},
        endpoints={"a": lost.endpoint(), "b": well.endpoint()},
        models=[model(), model(name="m", endpoint="b") | {"name": "other"}],
    )
    process = project.spawn("run")
    until(lambda: len(lost.asked) >= 8)
    lost.stop()
    until(lambda: len(well.asked) == 60)
    lost.start()
    assert "no case loses an attempt" in project.finish(process)
    assert all_right(project.results(), 120)


@pytest.mark.parametrize(
    "refusal", [Refuse(502), Refuse(503), Refuse(404, "404 page not found", by_proxy=True)]
)
def test_a_proxy_that_has_lost_its_server_is_an_outage(project, serve, refusal):
    def script(asked):
        probes = len(server.requests) - len(server.asked)
        return refusal if len(server.requests) > 10 and probes < 5 else correct(asked)

    server = serve(script)
    project.write(questions(30), endpoints={"a": server.endpoint()}, retry={"attempts": 1})
    assert all_right(project.run(), 30)


def test_an_outage_that_lasts_leaves_errors_which_running_again_mends(project, serve):
    server = serve(lambda asked: Refuse(502) if len(server.requests) > 4 else correct(asked))
    project.write(questions(20), endpoints={"a": server.endpoint()}, retry={"outage": 0.5})
    summary = project.run(exits=1)["models"][0]
    assert (summary["answered"], summary["errors"], summary["score"]) == (4, 16, 1)
    server.script = correct
    assert all_right(project.run(), 20)


def test_a_model_that_cannot_load_is_set_aside(project, serve):
    dead = Refuse(500, "llama runner process has terminated: exit status 2")
    server = serve(lambda a: dead if a.model == "big" else correct(a), models=["big", "m"])
    project.write(questions(30), endpoints={"a": server.endpoint()}, models=[model("big"), model()])
    big, small = project.run(exits=1)["models"]
    assert (big["errors"], big["score"], small["answered"]) == (30, None, 30)
    assert sum(asked.model == "big" for asked in server.asked) <= 8
    assert "big is set aside" in project.output


def test_a_model_that_is_down_behind_a_gateway_goes_last(project, serve):
    def script(asked):
        others_done = sum(a.model == "m" for a in server.asked) >= 10
        return correct(asked) if asked.model == "m" or others_done else Refuse(502)

    server = serve(script, models=["late", "m"], kind="plain")
    endpoints = {"a": server.endpoint("openai")}
    project.write(questions(10), endpoints=endpoints, models=[model("late"), model()])
    assert all_right(project.run(), 20)


def test_wait_runs_what_is_up_and_then_what_comes_up(project, serve):
    late, early = serve(abilities=["completion"]), serve()
    late.stop()
    project.write(
        cases=["core"],
        endpoints={"a": late.endpoint(), "b": early.endpoint()},
        models=[model(), model(endpoint="b") | {"name": "early"}],
    )
    assert str(late.port) in project.command("run", exits=2)
    assert not early.requests
    assert not project.runs()

    starter = threading.Thread(
        target=lambda: (until(lambda: len(early.requests) == 40), late.start())
    )
    starter.start()
    first, second = project.run("--wait")["models"]
    starter.join()
    assert first["skipped"] == 40 - first["answered"] > 0
    assert second["answered"] == 40


def test_a_stream_without_end_is_abandoned(project, serve, provider):
    server = serve(lambda a: Say("x" * 500_000, fault="endless") if a.number else correct(a))
    results = project.write(questions(3), endpoints={"a": server.endpoint(provider)}).run(exits=1)
    assert [row.get("cause") for row in results["results"]] == [None, "oversize", "oversize"]
    assert len(server.asked) == 3


def test_a_case_that_crashes_a_server_which_restarts_is_one_error(project, serve):
    restarts = []

    def crash():
        server.stop()
        sleep(0.6)
        server.start()

    def script(asked):
        if asked.number != 1:
            return correct(asked)
        restarts.append(threading.Thread(target=crash))
        restarts[-1].start()
        return Say(fault="silence")

    server = serve(script)
    summary = project.write(questions(4), endpoints={"a": server.endpoint()}).run(exits=1)[
        "models"
    ][0]
    restarts[-1].join()
    assert (summary["answered"], summary["errors"]) == (3, 1)


@pytest.mark.parametrize("status", [401, 404])
def test_a_replica_that_refuses_everything_does_not_eat_the_queue(project, serve, status):
    well, gone = serve(lambda asked: correct(asked, after_s=0.05)), serve(lambda _: Refuse(status))
    endpoints = {"a": well.endpoint(), "b": gone.endpoint()}
    project.write(questions(40), endpoints=endpoints, models=[model(endpoint=["a", "b"])])
    assert all_right(project.run(), 40)
    assert project.write(models=[model(endpoint="b")]).run(exits=1)["models"][0]["errors"] == 40
    assert len(gone.asked) <= 12


def test_a_replica_that_passes_the_probe_and_breaks_every_answer_costs_no_case(project, serve):
    well = serve(lambda asked: correct(asked, after_s=0.1))
    broken = serve(lambda asked: Say("Ans", fault=None if asked.number is None else "error"))
    endpoints = {"a": well.endpoint(), "b": broken.endpoint()}
    models = [model(endpoint=["a", "b"])]
    project.write(questions(60), endpoints=endpoints, models=models, retry={"attempts": 2})
    assert all_right(project.run(), 60)


def test_after_an_outage_the_same_model_goes_on(project, serve):
    def script(asked):
        probes = len(server.requests) - len(server.asked)
        return Refuse(502) if len(server.asked) > 5 and probes < 5 else correct(asked)

    server = serve(script, models="mn")
    endpoints = {"a": server.endpoint(concurrency=1)}
    project.write(questions(10), endpoints=endpoints, models=[model(), model("n")])
    assert all_right(project.run(), 20)
    assert [name for name, _ in groupby(asked.model for asked in server.asked)] == ["m", "n"]


def test_a_long_retry_after_is_an_outage_with_its_limit(project, serve):
    server = serve(lambda _: Refuse(429, headers={"Retry-After": "3000"}))
    project.write(questions(2), endpoints={"a": server.endpoint()}, retry={"outage": 0.5})
    assert project.run(exits=1)["models"][0]["errors"] == 2
    assert "Trying it" in project.output
