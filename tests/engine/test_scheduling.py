from collections import Counter
from itertools import accumulate, groupby

from hypothesis import given, settings
from hypothesis import strategies as st

from avbench_async.case import Case
from avbench_async.runner.order import fair_order
from tests.support.project import all_right, model, questions, until
from tests.support.server import Refuse, correct


def slowly(seconds):
    return lambda asked: correct(asked, after_s=seconds)


def test_each_endpoint_is_held_to_its_own_ceiling(project, serve):
    one, two = serve(slowly(0.1), models=["m", "n"], kind="plain"), serve(slowly(0.1))
    project.write(
        questions(12),
        endpoints={"a": one.endpoint("openai", concurrency=6), "b": two.endpoint(concurrency=2)},
        models=[model(), model("n"), model(endpoint="b") | {"name": "other"}],
    )
    assert all_right(project.run(), 36)
    assert (one.peak, two.peak) == (6, 2)
    assert two.asked[0].at < one.asked[-1].at


def test_more_than_a_hundred_requests_can_be_in_flight(project, serve):
    server = serve(slowly(1.5))
    project.write(questions(150), endpoints={"a": server.endpoint(concurrency=150)})
    assert all_right(project.run(), 150)
    assert server.peak > 100


def test_one_ollama_finishes_a_model_before_the_next(project, serve):
    beside = []

    def script(asked):
        others = {a.model for a in server.asked[-server.busy :]}
        beside.append(len(others))
        return correct(asked, after_s=0.01 * (asked.number % 4))

    server = serve(script, models="xyz")
    project.write(
        questions(15),
        endpoints={"a": server.endpoint(), "b": server.endpoint()},
        models=[model("x"), model("y"), model("x") | {"name": "again"}, model("z", "b")],
    )
    assert all_right(project.run(), 60)
    assert [name for name, _ in groupby(asked.model for asked in server.asked)] == list("xyz")
    assert max(beside) == 1


def test_models_that_share_a_server_go_through_a_race_side_by_side(project, serve):
    """So little is asked after a decision: the first model does not run ahead of the second."""
    server = serve(lambda a: correct(a) if a.model == "x" else "Answer: 1", "xy", kind="plain")
    endpoints = {"a": server.endpoint("openai", concurrency=2)}
    project.write(questions(200), endpoints=endpoints, models=[*map(model, "xy")], settle={}).run()
    leads = accumulate(1 if asked.model == "x" else -1 for asked in server.asked)
    assert max(map(abs, leads)) <= 3


def test_the_limit_falls_to_what_a_server_takes_and_climbs_again(project, serve):
    later = []

    def script(asked):
        if len(server.requests) > 80:
            later.append(server.busy)
        elif server.busy > 2:
            return Refuse(429)
        return correct(asked, after_s=0.04)

    server = serve(script)
    project.write(
        questions(200), endpoints={"a": server.endpoint(concurrency=12)}, retry={"attempts": 2}
    )
    assert all_right(project.run(), 200)
    assert len(server.asked) <= 230
    assert max(later) >= 10


def test_replicas_share_a_queue_and_cover_for_one_that_dies(project, serve):
    fast, slow, dying = serve(slowly(0.02)), serve(slowly(0.4)), serve(slowly(0.02))
    endpoints = {"a": fast.endpoint(), "b": slow.endpoint(), "c": dying.endpoint()}
    project.write(questions(300), endpoints=endpoints, models=[model(endpoint=list("abc"))])
    process = project.spawn("run")
    until(lambda: len(dying.asked) >= 10)
    dying.stop()
    project.finish(process)
    assert all_right(project.results(), 300)
    assert len(fast.asked) > 2 * len(slow.asked) > 0


def test_replicas_with_different_weights_are_refused(project, serve):
    one, two = serve(), serve()
    two.weights["m"] = "digest-2"
    endpoints = {"a": one.endpoint(), "b": two.endpoint()}
    project.write(questions(2), endpoints=endpoints, models=[model(endpoint=["a", "b"])])
    assert "different weights" in project.command("run", exits=2)


def test_every_case_is_asked_once_before_any_repeat(project, serve):
    server = serve()
    project.write(
        questions(5),
        repeats=3,
        generation={"seed": 10},
        endpoints={"a": server.endpoint(concurrency=1)},
    )
    assert all_right(project.run(), 15)
    assert [asked.body["options"]["seed"] for asked in server.asked] == [10] * 5 + [11] * 5 + [
        12
    ] * 5


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=6))
def test_any_first_part_of_the_order_is_a_fair_sample(sizes):
    cases = [
        Case(f"{t}-{n}", "?", f"topic {t}") for t, size in enumerate(sizes) for n in range(size)
    ]
    ordered = fair_order(cases)
    assert sorted(ordered, key=cases.index) == cases
    assert ordered == fair_order(cases[::-1])
    seen = Counter()
    for count, case in enumerate(ordered, 1):
        seen[case.category] += 1
        for topic, size in enumerate(sizes):
            assert abs(seen[f"topic {topic}"] - count * size / len(cases)) <= 0.5 + len(sizes) / 2


def test_each_family_comes_once_before_any_comes_twice():
    cases = [Case(f"{f}-{n}", "?", family=f) for f in "abcde" for n in range(4)]
    assert {case.family for case in fair_order(cases)[:5]} == set("abcde")
