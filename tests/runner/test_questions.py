"""A baseline, requirements, the goal "enough" and factors, from the command to the verdict."""

from random import Random

import pytest

from tests.support.project import model, questions
from tests.support.server import Refuse, correct

WRONG = "Answer: 1"


def in_topics(count):
    """Make cases in two topics. The odd ones are in Weather, where an answer too low is unsafe."""
    cases = questions(count)
    for number, case in enumerate(cases):
        case["category"] = "Weather" if number % 2 else "Fuel"
        if number % 2:
            case["checks"]["numbers"][0]["unsafe"] = "below"
    return cases


def bench(project, server, cases, **settings):
    models = list(map(model, server.weights))
    endpoints, retry = {"a": server.endpoint(concurrency=8)}, {"attempts": 1}
    return project.write(
        in_topics(cases), endpoints=endpoints, models=models, retry=retry, **settings
    )


def quantised(serve, fault):
    """Serve three copies of a model. `fault` is what the smallest does on half of the cases."""
    sizes = {"q8": 8 * 10**9, "q4": 4 * 10**9, "q2": 2 * 10**9}

    def script(asked):
        return fault if asked.model == "q2" and (asked.number or 3) % 4 < 2 else correct(asked)

    server = serve(script, models=list(sizes))
    server.loaded = [{"name": name, "size": size} for name, size in sizes.items()]
    return server


@pytest.mark.parametrize("baseline", ["q8", None])
def test_the_smallest_that_is_enough_is_recommended(project, serve, baseline):
    server = quantised(serve, WRONG)
    settle = {"goal": "enough", "prefer": "memory", "margin": 0.2}
    results = bench(project, server, 400, baseline=baseline, settle=settle).run()
    assert (results["recommended"], results["settled"]["outcome"]) == ("q4", "enough")
    assert results["verdict"].startswith("Use q4: it is at most 20 points behind")
    assert "Ruled out: q2." in results["verdict"]
    assert "q4 <b>(recommended)</b>" in (project.runs()[-1] / "report.html").read_text()
    assert (asked := len(server.asked)) < 600
    assert project.run("--resume", "latest")["verdict"] == results["verdict"]
    assert len(server.asked) == asked


def test_errors_of_the_smallest_do_not_hand_the_choice_to_the_next(project, serve):
    settle = {"goal": "enough", "prefer": "memory", "margin": 0.2}
    server = quantised(serve, Refuse(400))
    results = bench(project, server, 400, baseline="q8", settle=settle).run(exits=1)
    assert (results["recommended"], results["settled"]["outcome"]) == (None, "open")
    assert "too many results have no score. " in results["verdict"]
    assert "q4 will do." in results["verdict"]


def test_a_model_that_lost_a_topic_is_named_and_not_recommended(project, serve):
    def script(asked):
        number = asked.number or 0
        fails = number % 2 == 0 if asked.model == "base" else number % 2 and number < 30
        return WRONG if fails else correct(asked)

    results = bench(project, serve(script, models=["base", "tuned"]), 120, baseline="base").run()
    outcomes = {each["category"]: each["outcome"] for each in results["changes"]}
    assert outcomes == {None: "better", "Fuel": "better", "Weather": "worse"}
    assert results["changes"][-1]["difference"] == -0.25
    assert results["recommended"] is None
    assert "but it is clearly worse than base in Weather." in results["verdict"]


@pytest.mark.parametrize(
    ("fault", "limit", "outcome", "status"),
    [
        (None, {"pass_rate": 0.8, "unsafe": 0.2}, "met", 0),
        (WRONG, {"pass_rate": 0.8}, "missed", 3),
        (WRONG, {"unsafe": 0.2}, "missed", 3),
        (Refuse(400), {"pass_rate": 0.8}, "open", 1),
        ("I do not know.", {"unsafe": 0.2}, "open", 1),
    ],
)
@pytest.mark.parametrize("flags", [[], ["--settle"]])
def test_a_requirement_sets_the_exit_status(project, serve, fault, limit, outcome, status, flags):
    server = serve(
        lambda asked: fault if fault and (asked.number or 0) % 4 == 1 else correct(asked)
    )
    bench(project, server, 160, require=[{"category": "weather", **limit}])
    results = project.run(*flags, "--junit", "junit.xml", exits=status)
    assert {each["outcome"] for each in results["requirements"]} == {outcome}
    assert results["recommended"] == ("m" if outcome == "met" else None)
    assert {asked.number % 2 for asked in server.asked} == ({1} if flags else {0, 1})
    assert ("<failure" in (project.folder / "junit.xml").read_text()) == (status == 3)


def test_the_best_model_is_the_best_of_those_that_meet_the_requirement(project, serve):
    def script(asked):
        fails = {"bold": [1], "safe": [0, 2, 4], "poor": [0, 2, 4, 6, 8]}[asked.model]
        return WRONG if (asked.number or 3) % 10 in fails else correct(asked)

    server = serve(script, models=["bold", "safe", "poor"])
    bench(project, server, 600, require=[{"unsafe": 0.08}], settle={"goal": "best"})
    results = project.run()
    assert results["verdict"].startswith("Use safe: it is clearly better than poor")
    assert "The requirement is missed by bold." in results["verdict"]


def test_each_factor_has_its_effect_over_all_models_and_for_each(project, serve):
    def script(asked):
        is_helped = asked.model == "a" and len(asked.messages) == 2
        return correct(asked) if is_helped or Random(asked.number).random() < 0.4 else WRONG

    vary = {"system": ["", "Check."], "seed": [1, 2]}
    results = bench(project, serve(script, models=["a", "b"]), 30, vary=vary).run()
    effects = {(f["name"], f["model"]): f for f in results["factors"]}
    assert [key for key, f in effects.items() if f["separated"]] == [
        ("system", None),
        ("system", "a"),
    ]
    gain = 1 - results["models"][0]["score"]
    assert effects["system", "a"]["difference"] == pytest.approx(gain)
    assert effects["system", None]["difference"] == pytest.approx(gain / 2)
    assert results["verdict"].startswith("Of the settings, check adds")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"baseline": "mm"}, "no model is called 'mm'. Did you mean 'm'?"),
        ({"baseline": "m"}, "no other model"),
        ({"require": [{"category": "Wether", "pass_rate": 0.9}]}, "Did you mean 'Weather'?"),
        ({"require": [{"category": "Fuel", "unsafe": 0.1}]}, "which wrong answers are unsafe"),
        ({"require": [{"pass_rate": 95}]}, "such as 0.95"),
        ({"require": [{"unsafe": 0}]}, "use 0.001"),
        ({"require": [{"category": "Fuel"}]}, "give it a `pass_rate` or an `unsafe` limit"),
        ({"settle": {"prefer": "time"}}, 'Set goal = "enough"'),
        ({"settle": {"goal": "enough", "prefer": "memory"}}, 'set prefer = "listed"'),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(project, settings, words):
    project.write(in_topics(2), endpoints={"a": {"provider": "local"}}, **settings)
    assert words in " ".join(project.command("run", "bench.toml", exits=2).split())
