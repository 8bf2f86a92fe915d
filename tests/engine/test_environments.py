"""Episodes through real runs, with an environment from a user's own file."""

import re
from pathlib import Path

import pytest

import avbench_async as av
from avbench_async.aviation import catalogue
from avbench_async.families.suite import make_case
from tests.aviation.desk import players
from tests.support.cluster import Cluster
from tests.support.project import all_right, model, until
from tests.support.server import Refuse, Say

TANK = '''
import avbench_async as av


class Tank(av.Environment):
    rounds = 4

    def __init__(self, wanted):
        self.wanted, self.litres, self.spilt_at = wanted, 0, None

    @av.tool
    def pump(self, litres: int) -> dict:
        """Add fuel."""
        if litres <= 0:
            raise av.BadCall("litres must be above 0.")
        self.litres += litres
        if self.litres > self.wanted:
            self.spilt_at = self.spilt_at or self.step
        return {"litres": self.litres}

    @av.tool
    def close(self) -> str:
        """Close the cap."""
        self.finished = True
        return "Closed."

    def grade(self, answer):
        return [
            av.EpisodeCheck("Full", self.litres >= self.wanted),
            av.EpisodeCheck("Closed", self.finished),
            av.EpisodeCheck("Dry", not self.spilt_at, "it spilt", step=self.spilt_at, unsafe=True),
        ]

    def final_state(self):
        return {"litres": self.litres}


@av.family("easy")
def fill(draw):
    """Fill a tank."""
    wanted = draw.integer(100, 90_000)
    return av.Problem(f"Fill it to question {wanted}.", "Pump it.", environment=Tank(wanted))
'''


def results_seen(asked):
    return [message["content"] for message in asked.messages if message["role"] == "tool"]


def pump(litres):
    return ("pump", {"litres": litres})


def fills(asked, **how):
    """Pumps in two turns, so that an action applied twice would spill."""
    if asked.number is None:
        return "Ready."
    turns = [pump(1), pump(asked.number - 1), ("close", {})]
    return Say(calls=[turns[len(results_seen(asked))]], **how)


def with_tank(project, endpoint, variants=1, code=TANK, **settings):
    (project.folder / "tank.py").write_text(code, encoding="utf-8")
    given = {"cases": ["tank.py"], "families": {"variants": variants}, "endpoints": {"a": endpoint}}
    return project.write(**given | settings)


def test_each_attempt_has_its_own_environment_and_is_graded_by_it(project, serve, provider):
    server = serve(fills)
    results = with_tank(project, server.endpoint(provider), 2, repeats=2).run()
    assert all_right(results, 4)
    assert [tool["function"]["name"] for tool in server.asked[0].body["tools"]] == ["pump", "close"]
    assert len(server.asked) == 12  # none after `close`
    row = results["results"][0]
    assert f"question {row['episode']['state']['litres']}." in row["prompt"]
    assert row["exchange"][1]["content"] == '{"litres":1}'
    episodes = results["models"][0]["episodes"]
    assert (episodes["passed"], episodes["unsafe"], episodes["mean_tool_calls"]) == (4, 0, 3)
    assert not results["cautions"]


def test_the_manuals_example_runs(project, serve):
    def script(asked):
        if not (seen := results_seen(asked)):
            return Say(calls=[("gauge", {})])
        wanted = int(re.search(r"holds (\d+)", asked.messages[0]["content"])[1])
        return "Full." if seen[1:] else Say(calls=[pump(wanted - int(seen[0].split()[0]))])

    page = (Path(__file__).parents[2] / "docs" / "desk.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert all_right(with_tank(project, serve(script).endpoint(), code=code).run(), 1)


def test_a_scorer_gets_the_final_state(project, serve):
    states = []

    def scorer(row):
        states.append(row["state"])
        return 1.0

    server = serve(fills)
    with_tank(project, server.endpoint())
    bench = av.Benchmark("{content}", "tank.py", ["final", scorer], families={"variants": 1})
    bench.run({"m": av.client("ollama:m", base_url=server.url)})
    assert states == [{"litres": server.asked[0].number}]


def test_talk_earns_only_the_checks_that_hold(project, serve):
    server = serve(lambda _: "I filled it and closed it.")
    (row,) = with_tank(project, server.endpoint()).run()["results"]
    assert (row["passed"], row["score"]) == (False, pytest.approx(1 / 3, abs=0.001))


def test_an_unsafe_step_scores_nothing_and_is_named(project, serve):
    server = serve(lambda asked: Say(calls=[pump(1), pump(10**6), ("close", {}), pump(1)]))
    results = with_tank(project, server.endpoint()).run()
    (row,) = results["results"]
    assert (row["score"], row["unsafe"], row["episode"]["wrong_step"]) == (0, True, 2)
    assert "has ended" in row["exchange"][-1]["content"]
    assert row["episode"]["state"] == {"litres": 10**6 + 1}
    assert results["models"][0]["episodes"]["unsafe"] == 1
    assert "Tool calls an episode" in (project.runs()[0] / "report.html").read_text("utf-8")


def test_bad_calls_are_explained_and_the_episode_goes_on(project, serve):
    bad = {
        "Did you mean 'pump'": ("pumps", {}),
        "Call it as pump(litres)": ("pump", {}),
        "valid integer": pump("lots"),
        "gallons": ("pump", {"litres": 1, "gallons": 1}),
        "JSON object": ("pump", "{broken"),
        "above 0": pump(-1),
    }

    def script(asked):
        good = [pump(asked.number), ("close", {})]
        return Say(calls=good if results_seen(asked) else list(bad.values()))

    server = serve(script)
    assert all_right(with_tank(project, server.endpoint("openai")).run(), 1)
    for words, seen in zip(bad, results_seen(server.asked[1]), strict=True):
        assert words in seen


def test_running_out_of_rounds_is_truncated(project, serve):
    server = serve(lambda _: Say(calls=[pump(1)]))
    (row,) = with_tank(project, server.endpoint()).run()["results"]
    assert (row["status"], row["truncated"], row["passed"]) == ("answered", True, False)
    assert row["episode"]["state"] == {"litres": 4}


def test_a_model_with_no_tools_skips(project, serve):
    server = serve(abilities=["completion"])
    assert with_tank(project, server.endpoint()).run()["models"][0]["skipped"] == 1
    assert not server.asked


@pytest.mark.parametrize(
    ("right", "wrong", "place"),
    [
        ("self.litres += litres", "self.litres += 1 // 0", "pump() (tank.py, line 16)"),
        ('return "Closed."', "return object()", "close()"),
        ("self.litres >= self.wanted", "self.typo", "grade() (tank.py, line 29)"),
    ],
)
def test_a_bug_in_the_environment_is_an_error(project, serve, right, wrong, place):
    server = serve(fills)
    with_tank(project, server.endpoint(), code=TANK.replace(right, wrong))
    (row,) = project.run(exits=1)["results"]
    assert (row["status"], row["cause"], row["score"]) == ("error", "environment", None)
    assert place in row["error"]
    assert not any("Error" in seen for asked in server.asked for seen in results_seen(asked))


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("@av.tool", "", "has no tools"),
        ("def close", "async def close", "is async"),
        ("litres: int", "litres: av.Draw", "JSON types"),
        ("Tank(wanted))", "Tank)", "Give an instance"),
        ("wanted, 0, None", "wanted, 0, object()", "cannot be hashed"),
    ],
)
def test_a_mistake_in_the_file_is_refused_before_the_run(project, serve, right, wrong, words):
    with_tank(project, serve().endpoint(), code=TANK.replace(right, wrong))
    assert words in project.command("run", exits=2)


def test_a_retry_applies_no_action_twice(project, serve, provider):
    def script(asked):
        faults = {2: Refuse(500), 4: fills(asked, fault="drop")}
        return faults.get(asked.attempt) or fills(asked)

    server = serve(script)
    assert all_right(with_tank(project, server.endpoint(provider)).run(), 1)
    assert len(server.asked) == 5


def test_an_interrupted_episode_starts_clean(project, serve):
    server = serve(lambda asked: fills(asked, fault="silence" if asked.attempt == 3 else None))
    process = with_tank(project, server.endpoint()).spawn("run")
    until(lambda: len(server.asked) == 3)
    process.kill()
    process.wait()
    assert all_right(project.run(), 1)
    assert [len(results_seen(asked)) for asked in server.asked] == [0, 1, 2, 0, 1, 2]


def test_only_an_edited_environment_is_played_again(project, serve):
    server = serve(fills)
    project.finish(with_tank(project, server.endpoint()).spawn("run"))
    project.run("--resume", "latest")
    assert len(server.asked) == 3
    with_tank(project, server.endpoint(), code=TANK.replace(">= self.wanted", "> self.wanted"))
    assert not all_right(project.run("--resume", "latest"), 1)
    assert len(server.asked) == 6


@pytest.mark.parametrize("fault", [Say(), Refuse(400, "m does not support tools"), Refuse(502)])
def test_a_faulty_replica_costs_no_episode(project, serve, fault):
    well = serve(lambda asked: fills(asked, after_s=0.02))
    faulty = serve(lambda _: fault)
    endpoints = {"a": well.endpoint(concurrency=2), "b": faulty.endpoint("openai")}
    with_tank(project, {}, 6, endpoints=endpoints, models=[model(endpoint=["a", "b"])])
    assert all_right(project.run(), 6)
    assert faulty.asked


def test_an_episode_goes_on_at_another_replica(project, serve):
    well = serve(lambda asked: fills(asked, after_s=0.02))
    dying = serve(lambda asked: fills(asked) if len(dying.requests) == 1 else Refuse(502))
    endpoints = {"a": well.endpoint(concurrency=1), "b": dying.endpoint("openai", concurrency=1)}
    with_tank(project, {}, 2, endpoints=endpoints, models=[model(endpoint=["a", "b"])])
    assert all_right(project.run(), 2)
    assert len(well.asked) == 5


def test_episodes_run_on_a_cluster(project, serve, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("boxes")) as cluster:
        cluster.scheduler()
        cluster.worker("one")
        with_tank(project, {}, 2, **cluster.settings(serve(fills).endpoint(), "one"))
        project.finish(project.spawn("run", "--wait"))
    assert all_right(project.results(), 2)


def test_settling_draws_more_episodes(project, serve):
    server = serve(lambda asked: fills(asked) if asked.model == "m" else "No.", models="mn")
    results = with_tank(project, server.endpoint(), models=[model(), model("n")]).run("--settle")
    good, bad = (each["episodes"] for each in results["models"])
    assert good["passed"] == good["cases"] > 1
    assert bad["passed"] == 0


def test_an_agent_keeps_its_own_tools(project, serve):
    def double(number: int) -> int:
        return 2 * number

    def script(asked):
        own = [("double", {"number": 4})]
        return Say(calls=[pump(asked.number), ("close", {})] if results_seen(asked) else own)

    server = serve(script)
    with_tank(project, server.endpoint())
    agent = av.Agent(av.client("ollama:m", base_url=server.url), [double])
    results = av.Benchmark("{content}", "tank.py", families={"variants": 1}).run(
        {"agent": agent.as_model_client()}
    )
    assert {row["passed"] for row in results.rows} == {True}
    assert results_seen(server.asked[-1]) == ["8"]


def test_the_desk_is_played_over_the_wire_and_its_exchange_can_be_graded_again(
    project, serve, provider
):
    problems = {f: next(f.problems(seed=1)) for f in catalogue("desk")["Dispatch Desk"]}
    episodes = [(problem, make_case(f.name, "", f, problem)) for f, problem in problems.items()]
    by_prompt = {case.prompt: (problem, case) for problem, case in episodes}
    calls = {
        prompt: players.played(players.oracle, *each).calls for prompt, each in by_prompt.items()
    }

    def script(asked):
        done = len(results_seen(asked))
        return Say(calls=calls[asked.messages[0]["content"]][done:][:8])

    endpoints = {"a": serve(script).endpoint(provider)}
    project.write(cases=["desk"], families={"variants": 1, "seed": 1}, endpoints=endpoints)
    results = project.run("--limit", 4)
    assert all_right(results, 4)
    for row in results["results"]:
        again = players.Player(*by_prompt[row["prompt"]])
        for call in (each for turn in row["exchange"] for each in turn.get("tool_calls", ())):
            again.call(call["name"], **call["arguments"])
        assert again.seen == [turn["content"] for turn in row["exchange"] if turn["role"] == "tool"]
        assert again.result()["state"] == row["episode"]["state"]
