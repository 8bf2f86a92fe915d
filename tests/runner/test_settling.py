"""`run --settle` and `run --for`, against models that are right with a set chance."""

import json
import signal
import time
from collections import Counter
from itertools import groupby
from random import Random
from types import SimpleNamespace

import pytest

import avbench_async as av
from avbench_async.engine import progress
from avbench_async.runner import window
from avbench_async.store import cases
from tests.support.project import model, questions, until
from tests.support.server import Refuse, Say, correct

FAMILY = """

@av.family("easy")
def skill_{n}(draw):
    "Skill {n}."
    number = draw.integer(10_000, 99_999) * 10 + {n}
    return av.Problem(f"This is question {{number}}.", "", [av.Value("N", 7000 + number, None)])
"""


def players(serve, chances, kind="plain", **how):
    """`chances` has each model's chance, or a function from the question's number to it."""

    def script(asked):
        chance = chances[asked.model]
        chance = chance(asked.number) if callable(chance) else chance
        is_right = Random(f"{asked.model}{asked.number}").random() < chance
        return correct(asked, **how) if is_right else Say("Answer: 1", **how)

    return serve(script, chances, kind=kind)


def race(project, server, fixed=None, concurrency=4, **settings):
    (project.folder / "mine.py").write_text(
        "import avbench_async as av" + "".join(FAMILY.format(n=n) for n in range(10))
    )
    defaults = {"cases": ["cases.json" if fixed else "mine.py"], "settle": {}}
    return project.write(
        fixed,
        endpoints={"a": server.endpoint("openai", concurrency=concurrency)},
        models=[model(name) for name in server.weights],
        **defaults | settings,
    )


def by_name(results):
    return {each["name"]: each for each in results["models"]}


@pytest.mark.parametrize("kind", ["plain", "ollama"])  # the second is asked in batches
def test_the_weakest_is_dropped_first_and_the_best_wins(project, serve, kind):
    server = players(serve, {"fair": 0.6, "good": 0.8, "poor": 0.05}, kind)
    results = race(project, server).run()
    models = by_name(results)
    assert (results["settled"]["outcome"], results["settled"]["models"]) == ("best", ["good"])
    assert results["verdict"].startswith("Use good") and results["status"] == "complete"
    assert [models[name]["rank"] for name in ("good", "fair", "poor")] == [1, 2, 3]
    assert models["poor"]["cases"] < models["fair"]["cases"] == models["good"]["cases"]
    assert models["poor"]["ci"][0] <= 0.05 <= models["poor"]["ci"][1]
    assert "poor leaves the race" in project.output and "poor: its score rests on" in project.output
    families = Counter(row["case_id"].split("-")[0] for row in results["results"])
    assert len(set(families.values())) == 1
    stored = (project.runs()[0] / "results.json").read_bytes()
    project.command("report", project.runs()[0])
    assert (project.runs()[0] / "results.json").read_bytes() == stored


def test_a_lead_from_one_skill_is_not_claimed_for_other_skills(project, serve):
    server = players(serve, {"a": lambda n: n % 10 < 7, "b": lambda n: n % 10 < 5})
    results = race(project, server).run()
    [pair] = results["comparisons"]
    assert pair["on_suite"]["separated"] and not pair["separated"]
    assert "on other skills too is not known" in results["verdict"]


def test_equal_models_are_level(project, serve):
    results = race(project, players(serve, {"a": 0.7, "b": 0.7}), settle={"margin": 0.2}).run()
    assert results["settled"]["outcome"] == "level"
    assert "within 20 points of each other" in results["verdict"]


def test_a_ranking_goes_on_for_the_lower_places(project, serve):
    server = players(serve, {"top": 1, "low": 0.1, "middle": 0.35})
    settled = race(project, server, settle={"goal": "ranking"}).run()["settled"]
    assert settled["places"] == [["top"], ["middle"], ["low"]] and settled["dropped"] == ["top"]


def test_a_large_file_is_sampled_and_a_small_one_runs_out(project, serve):
    server = players(serve, {"a": 0.9, "b": 0.5})
    assert race(project, server, questions(3000)).run()["settled"]["models"] == ["a"]
    assert len(server.asked) < 600 and max(asked.number for asked in server.asked) > 2000
    results = race(project, server, questions(8)).run()
    assert (results["settled"]["outcome"], results["status"]) == ("open", "complete")
    assert "The cases have run out" in results["verdict"] and len(results["results"]) == 16


def test_a_killed_run_ends_as_an_undisturbed_one_with_other_batches(project, serve):
    calm = race(project, players(serve, {"a": 0.8, "b": 0.65}, "ollama"), concurrency=16).run()
    server = players(serve, {"a": 0.8, "b": 0.65}, after_s=0.002)
    process = race(project, server, concurrency=2).spawn("run", "--fresh")
    until(lambda: len(server.asked) > 90)
    process.kill()
    process.wait()
    assert "In the race: a, b." in project.command("status")
    again = project.run()
    assert (again["settled"], len(again["results"])) == (calm["settled"], len(calm["results"]))
    repeated = Counter((asked.model, asked.number) for asked in server.asked)
    assert repeated.total() - len(repeated) <= 2


def test_a_settled_run_needs_no_server_and_takes_a_new_model(project, serve):
    chances = {"a": 0.6, "b": 0.2}
    server = players(serve, chances)
    first = race(project, server).run()
    server.stop()
    assert project.run("--resume", "latest")["settled"] == first["settled"]
    server.start()
    chances["c"], server.weights["c"] = 1, "digest-1"
    assert race(project, server).run("--resume", "latest")["settled"]["models"] == ["c"]
    distinct = {(asked.model, asked.number) for asked in server.asked}
    assert len(server.asked) - len(distinct) <= 4  # those in flight when it was first decided


def test_a_model_that_only_fails_does_not_lose_or_keep_the_run_going(project, serve):
    server = serve(
        lambda a: Refuse(400) if a.model == "broken" else correct(a), ["a", "broken"], kind="plain"
    )
    results = race(project, server).run(exits=1)
    assert results["settled"]["outcome"] == "open" and by_name(results)["broken"]["score"] is None
    assert "too many results have no score" in results["verdict"] and len(server.asked) < 600


def test_new_weights_start_the_race_again(project, serve):
    def script(asked):
        if len(server.asked) == 200:
            server.weights["b"] = "digest-2"
        is_right = asked.number % 3 or (asked.model == "b" and server.weights["b"] == "digest-2")
        return correct(asked) if is_right else "Answer: 1"

    server = serve(script, ["a", "b"])
    race(project, server).write(endpoints={"a": server.endpoint(concurrency=2)})
    results = project.run()
    assert results["settled"]["models"] == ["b"] and by_name(results)["b"]["score"] == 1


def test_a_judge_and_repeats_can_settle(project, serve):
    def script(asked):
        if asked.model == "j":
            return json.dumps({"reason": "", "score": 9 if "Yes" in str(asked.messages[1]) else 2})
        return "Yes" if asked.model == "a" else "No"

    judge = {"model": "j", "endpoint": "a"}
    race(project, serve(script, "abj"), scorers=["judge"], judge=judge, repeats=2)
    results = project.write(models=[model("a"), model("b")]).run()
    assert (results["settled"]["models"], results["status"]) == (["a"], "complete")


def test_a_race_does_not_shrink_in_silence_without_its_flag(project, serve):
    race(project, players(serve, {"a": 0.9, "b": 0.5}), families={"variants": 1}).run()
    del project.settings["settle"]
    assert project.write().run("--resume", "latest")["cautions"][0]["kind"] == "narrowed"
    assert project.run("--resume", "latest", "--settle")["cautions"] == []


def test_one_model_is_run_plainly(project, serve):
    results = race(project, serve()).run()
    assert results["settled"] is None and "two or more models" in project.output


@pytest.mark.parametrize("kind", ["plain", "ollama"])
@pytest.mark.parametrize("settle", [False, True])
def test_a_time_limit_leaves_all_models_on_the_same_cases(
    project, serve, monkeypatch, settle, kind
):
    """Each request takes 10 s by the run's clock, so the machine's speed plays no part."""
    server, began = players(serve, {"a": 0.7, "b": 0.7, "c": 0.7}, kind), time.time()

    def now():
        return began + 10 * len(server.asked)

    for module in (window, progress):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=now, monotonic=now))
    race(project, server, questions(2000))
    if not settle:
        del project.settings["settle"]
    results = project.write().run("--for", "1h", exits=1)
    asked = [{a.number for a in server.asked if a.model == name} for name in "abc"]
    assert asked[0] == asked[1] == asked[2] and 330 <= len(server.asked) <= 360
    assert {each["answered"] for each in results["models"]} == {len(asked[0])}
    loads = len(list(groupby(a.model for a in server.asked)))
    assert kind == "plain" or loads <= (27 if settle else 12)
    assert results["status"] == "partial" and "The time is up." in project.output


def test_a_deadline_that_passes_while_the_computer_sleeps_ends_the_run(project, serve, monkeypatch):
    server = serve(lambda _: Say(fault="silence"))
    woken = SimpleNamespace(
        time=lambda: time.time() + 7200 * bool(server.asked), monotonic=time.monotonic
    )
    monkeypatch.setattr(window, "time", woken)
    project.write(questions(3), endpoints={"a": server.endpoint()})
    assert project.run("--for", "1h", exits=1)["models"][0]["pending"] == 3


def test_a_model_with_many_slots_of_its_own_fills_them(project, serve):
    big = serve(lambda asked: correct(asked, after_s=0.5), ["a"], kind="plain")
    small = serve(lambda _: "Answer: 1", "bcd", kind="plain")
    race(project, small).write(
        endpoints={"x": big.endpoint("openai", concurrency=40), "a": small.endpoint("openai")},
        models=[model("a", "x"), *map(model, "bcd")],
    )
    assert project.run("--for", "1h")["settled"]["models"] == ["a"] and big.peak == 40


def refusing_the_first(serve, chances):
    """A server that always refuses the first request that it got, as `server.refusal` says."""
    server = players(serve, chances)
    answer, server.refusal = server.script, Refuse(400)

    def script(asked):
        first = server.asked[0]
        is_first = (asked.model, asked.number) == (first.model, first.number)
        return server.refusal if is_first else answer(asked)

    server.script = script
    return server


def test_a_settled_run_with_a_lasting_error_is_not_carried_on(project, serve):
    chances = {"a": 0.9, "b": 0.3}
    race(project, refusing_the_first(serve, chances))
    assert project.run()["settled"]["models"] == ["a"]
    chances["a"] = 0
    assert project.run()["settled"]["models"] == ["b"] and len(project.runs()) == 2


def test_carrying_a_race_on_never_shrinks_its_reports(project, serve):
    chances = {"a": 0.55, "b": 0.35}
    server = refusing_the_first(serve, chances)
    first = race(project, server).run()
    server.refusal = Say(fault="silence")
    again = project.run("--resume", "latest", "--for", "2s")
    assert len(again["results"]) >= len(first["results"])
    assert again["settled"]["models"] == ["a"]
    server.refusal, chances["c"], server.weights["c"] = Refuse(400), 1, "digest-1"
    for _ in range(2):
        later = by_name(race(project, server).run("--resume", "latest"))
        assert later["c"]["rank"] == 1 and later["c"]["cases"] < later["a"]["cases"]
        assert all(later[each["name"]]["cases"] == each["cases"] for each in first["models"])


def test_a_model_that_is_added_with_a_digest_joins_the_race(project, serve):
    chances = {"a": 0.6, "b": 0.2}
    server = players(serve, chances, "ollama")
    race(project, server).write(endpoints={"a": server.endpoint()}).run()
    chances["c"], server.weights["c"] = 1, "digest-3"
    race(project, server).write(endpoints={"a": server.endpoint()})
    assert project.run("--resume", "latest")["settled"]["models"] == ["c"]


def test_reviews_count_in_the_race_and_outlive_an_interrupted_reuse(project, serve):
    """By its reviews `a` is always right. Without them it is level with `b` for a long time."""
    server = players(serve, {"a": 0.5, "b": 0.5})
    rows = race(project, server, questions(240), settle=None).run()["results"]
    wrong = [row["case_id"] for row in rows if row["model"] == "a" and not row["passed"]]
    reviews = "".join(f"a,{case_id},right\n" for case_id in wrong)
    (project.runs()[0] / "reviews.csv").write_text(f"model,case_id,score\n{reviews}")
    answer, server.weights["c"] = server.script, "digest-1"
    server.script = lambda asked: Say(fault="silence") if asked.model == "c" else answer(asked)
    race(project, server, questions(240)).run("--reuse", "--for", "1.5s", exits=1)
    server.script = lambda asked: "Answer: 1" if asked.model == "c" else answer(asked)
    results = project.run("--reuse")
    a = by_name(results)["a"]
    assert (results["settled"]["models"], a["score"]) == (["a"], 1) and a["cases"] < 240
    assert len(project.runs()) == 2 and not results["unused_reviews"]


def test_reviews_that_are_made_during_a_race_count_before_it_ends(project, serve):
    """The rules fail every answer of `a`, and a reviewer passes each."""
    server = players(serve, {"a": 0, "b": 0.8})
    answer, rows = server.script, []

    def review_and_answer(asked):
        if asked.model == "a" and project.runs():
            rows.append(f"a,q{asked.number},right\n")
            (project.runs()[0] / "reviews.csv").write_text(f"model,case_id,score\n{''.join(rows)}")
        return answer(asked)

    server.script = review_and_answer
    results = race(project, server, questions(600)).run()
    assert (results["settled"]["models"], results["settled"]["is_finished"]) == (["a"], True)
    assert by_name(results)["a"]["score"] == 1 and len(set(rows)) == len(rows)


def test_cases_beyond_those_held_in_memory_are_asked_and_reported_alike(
    project, serve, monkeypatch
):
    race(project, players(serve, {"a": 0.8, "b": 0.5}))
    held = project.run()
    monkeypatch.setattr(cases, "_MOST_HELD_BYTES", 2000)
    on_disk = project.run()
    assert on_disk["settled"] == held["settled"] and on_disk["cases"] == held["cases"] > 20
    assert [r["prompt"] for r in on_disk["results"]] == [r["prompt"] for r in held["results"]]


def test_later_variants_are_drawn_while_the_first_are_asked(project, serve):
    server = players(serve, {"a": 1})
    race(project, server, settle=None, families={"variants": 7})
    rows = project.run()["results"]
    assert "up to 70 answers" in project.output and len(server.asked) == 70
    expected = [f"skill_{n}-s1-v{variant}" for n in range(10) for variant in range(1, 8)]
    assert [row["case_id"] for row in rows] == expected
    assert "0 requests to ask, 70 reused" in project.command("run", "--resume", "latest")


def test_one_slow_answer_does_not_leave_the_servers_idle(project, serve):
    server = serve(models="ab", kind="plain")
    server.script = lambda a: Say(fault="silence") if len(server.asked) == 1 else correct(a)
    process = race(project, server).spawn("run")
    until(lambda: len(server.asked) > 300)
    process.terminate()
    project.finish(process, exits=130)
    assert sum(each["answered"] for each in project.results()["models"]) > 290


def test_a_request_in_flight_does_not_hold_a_run_past_its_time(project, serve):
    server = serve(lambda _: Say(fault="silence"))
    project.write(questions(3), endpoints={"a": server.endpoint()})
    assert project.run("--for", "1.5s", exits=1)["models"][0]["pending"] == 3
    server.script = correct
    assert project.run("--for", "1h30m")["status"] == "complete" and len(project.runs()) == 1


@pytest.mark.parametrize("typed", ["8", "soon", "0s", "-5m"])
def test_a_time_needs_its_unit(project, typed):
    assert "like 8h" in project.command("run", f"--for={typed}", exits=2)


def test_a_hangup_stops_a_race_with_reports(project, serve):
    server = players(serve, {"a": 0.7, "b": 0.7}, after_s=0.01)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the command would ignore it too
    process = race(project, server).spawn("run")
    until(lambda: len(server.asked) > 130)
    process.send_signal(signal.SIGHUP)
    project.finish(process, exits=130)
    assert "Settling would take about" in project.results()["verdict"]


def test_python_programs_can_settle(project, serve):
    race(project, players(serve, {"a": 0.9, "b": 0.3}))
    del project.settings["settle"]
    project.write()
    results = av.run(settle=True, time_limit=3600)
    assert results.settled["models"] == ["a"] and results.verdict.startswith("Use a")


def test_the_race_is_run_on_the_chosen_measure(project, serve):
    """The two have the same score, and only `whole` ever passes."""

    def script(asked):
        is_right = asked.model == "whole" and asked.number % 2
        return (
            f"Fuel: {50 if is_right or asked.model == 'half' else 1}\nTime: {7 if is_right else 1}"
        )

    numbers = [{"name": "Fuel", "value": 50}, {"name": "Time", "value": 7}]
    cases = [case | {"checks": {"numbers": numbers}} for case in questions(400)]
    results = race(project, serve(script, ["half", "whole"]), cases, measure="pass_rate").run()
    assert results["recommended"] == "whole" and results["cases"] <= 80
