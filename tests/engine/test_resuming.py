"""Stops and edits: nothing lost, nothing paid for twice, nothing stale."""

import json
import random
import signal
import sys

import pytest
from PIL import Image

from tests.support.project import all_right, model, questions, until
from tests.support.server import Refuse, Say, correct

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def stalling_after(server, count):
    server.script = lambda a: correct(a) if len(server.asked) <= count else Say(fault="silence")


@pytest.mark.parametrize(("cut", "tail"), [(0, b""), (1, b""), (30, b""), (30, b"\0" * 500)])
def test_after_a_kill_only_what_was_in_flight_is_asked_again(project, serve, cut, tail):
    server = serve()
    stalling_after(server, 10)
    process = project.write(questions(20), endpoints={"a": server.endpoint()}).spawn("run")
    until(lambda: len(server.asked) == 14)
    process.kill()
    process.wait()
    journal = project.runs()[0] / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[: -cut or None] + tail)

    server.script = correct
    results = project.run()
    assert all_right(results, 20)
    assert len(project.runs()) == 1
    assert len(server.asked) == 24 + (cut > 1)
    assert results["models"][0]["output_tokens"] == 200
    assert "Continuing" in project.output


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_partial_reports(project, serve, number):
    server = serve()
    stalling_after(server, 6)
    process = project.write(questions(20), endpoints={"a": server.endpoint()}).spawn("run")
    until(lambda: len(server.asked) == 10)
    assert "is running" in project.command("status")
    assert "6 of 20 answered" in project.output
    assert "in use" in project.command("run", exits=2)

    process.send_signal(number)
    project.finish(process, exits=130)
    results = project.results()
    assert (results["status"], results["models"][0]["answered"]) == ("partial", 6)
    assert "stopped and partial" in project.command("status")

    server.script = correct
    assert all_right(project.run(), 20)
    assert "is complete" in project.command("status", project.runs()[0])


@posix_only
def test_a_full_disk_stops_the_run_and_it_resumes(project, serve):
    import resource

    server = serve(lambda asked: "Working. " * 200 + f"\n{correct(asked).text}")
    project.write(questions(60), endpoints={"a": server.endpoint()})
    process = project.spawn(
        "run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
    )
    assert "the disk is full" in project.finish(process, exits=1)
    assert all_right(project.run(), 60)
    assert len(server.asked) <= 64


def test_a_finished_run_is_left_alone_and_its_answers_are_offered(project, serve):
    project.write(questions(3), endpoints={"a": serve().endpoint()}).run()
    assert "--reuse" not in project.output
    project.run()
    assert "`--reuse` would take 3 answers" in project.output
    assert len(project.runs()) == 2


def test_only_a_run_with_the_same_name_and_filters_is_continued(project, serve):
    server = serve(lambda _: Refuse(400))
    project.write(questions(4), endpoints={"a": server.endpoint()})
    counts = []
    for name, flags in [
        ("a", []),
        ("a", ["--limit", 2]),
        ("a-2", []),
        ("a", []),
        ("a", ["--fresh"]),
    ]:
        project.write(name=name).run(*flags, exits=1)
        counts.append(len(project.runs()))
    assert counts == [1, 2, 3, 3, 4]


EDITS = {
    "a prompt": (lambda cases: cases[0].update(prompt="Again, question 0."), {}, 1),
    "a check": (lambda cases: cases[0]["checks"]["numbers"][0].update(tolerance=2), {}, 0),
    "a topic": (lambda cases: cases[0].update(category="Weather"), {}, 0),
    "the order": (list.reverse, {}, 0),
    "a scorer": (None, {"scorers": ["checklist"], "pass_threshold": 0.5}, 0),
    "a default spelt out": (None, {"generation": {"temperature": 0, "max_tokens": 768}}, 0),
    "repeats": (None, {"repeats": 2}, 4),
    "a new model": (None, {"models": [model(), model("n")]}, 4),
    "the model under a label": (None, {"models": [model("n") | {"name": "m"}]}, 4),
    "the system prompt": (None, {"system": "Be brief."}, 4),
    "the wrapper": (None, {"prompt": "Now: {content}"}, 4),
    "the token cap": (None, {"generation": {"max_tokens": 99}}, 4),
    "thinking": (None, {"generation": {"think": True, "temperature": 0}}, 4),
    "the seed": (None, {"generation": {"seed": 5}}, 4),
    "the context": (None, {"generation": {"context": 4096}}, 4),
    "an extra": (None, {"generation": {"extra": {"top_k": 4}}}, 4),
    "tools": (None, {"models": [model(tools=["python"])]}, 4),
}


@pytest.mark.parametrize("what", EDITS)
def test_an_edit_costs_only_what_it_changed(project, serve, what):
    edit, settings, cost = EDITS[what]
    server, cases = serve(models=["m", "n"]), questions(4)
    project.write(cases, endpoints={"a": server.endpoint()}).run()
    if edit:
        edit(cases)
    project.write(cases, **settings).run("--resume", "latest")
    assert len(server.asked) == 4 + cost


def test_a_changed_image_is_a_changed_question(project, serve):
    server = serve()
    project.write(questions(1, image="chart.png", mode="image"), endpoints={"a": server.endpoint()})
    for colour, flags in [
        ("red", []),
        ("red", ["--resume", "latest"]),
        ("blue", ["--resume", "latest"]),
    ]:
        Image.new("RGB", (8, 8), colour).save("chart.png")
        project.run(*flags)
    first, second = (asked.messages[0]["images"] for asked in server.asked)
    assert first != second


def test_saying_that_a_model_can_see_asks_what_its_server_once_refused(project, serve):
    def script(asked):
        is_image = "image_url" in str(asked.messages)
        return Refuse(500, "image input is not supported") if is_image else "1"

    server = serve(script, kind="plain")
    project.write(cases=["core"], endpoints={"a": server.endpoint("openai")})
    skipped = project.run()["models"][0]["skipped"]
    server.script = lambda _: "1"
    resumed = project.write(models=[model(vision=True)]).run("--resume", "latest")
    assert resumed["models"][0]["answered"] == 40
    assert len(server.requests) == 40 + skipped > 40


def test_with_nothing_to_ask_no_server_or_key_is_needed(project, serve, monkeypatch):
    server, cases = serve(abilities=["completion"]), questions(3)
    Image.new("RGB", (8, 8)).save("chart.png")
    cases[2] |= {"image": "chart.png", "mode": "image"}
    monkeypatch.setenv("DESK_KEY", "a-long-secret")
    project.write(cases, endpoints={"a": server.endpoint(api_key_env="DESK_KEY")}).run()
    server.stop()
    monkeypatch.delenv("DESK_KEY")
    cases[0]["checks"]["numbers"][0]["value"] = 1
    summary = project.write(cases).run("--resume", "latest")["models"][0]
    assert (summary["score"], summary["skipped"]) == (0.5, 1)


def telling_its_weights(server):
    return lambda asked: Say(f"{server.weights['m']}\n{correct(asked).text}")


def weights_in(results):
    return {row["answer"].split()[0] for row in results["results"]}


def test_weights_that_change_between_sittings_are_not_mixed(project, serve):
    server = serve()
    server.script = lambda a: Refuse(400) if a.number == 0 else telling_its_weights(server)(a)
    project.write(questions(5), endpoints={"a": server.endpoint()}).run(exits=1)
    server.weights["m"], server.script = "digest-2", telling_its_weights(server)
    assert weights_in(project.run()) == {"digest-2"}
    assert "other weights" in project.output


def test_weights_that_change_during_a_sitting_are_not_mixed_even_when_changed_back(project, serve):
    def script(asked):
        if len(server.asked) == 6:
            server.weights["m"] = "digest-2"
        return telling_its_weights(server)(asked)

    server, cases = serve(script), questions(12)
    assert weights_in(project.write(cases, endpoints={"a": server.endpoint()}).run()) == {
        "digest-2"
    }
    server.weights["m"] = "digest-1"
    results = project.write(questions(13)).run("--resume", "latest")
    assert weights_in(results) == {"digest-1"}


@posix_only
def test_a_partial_report_does_not_mix_weights_either(project, serve):
    server = serve()
    stalling_after(server, 6)
    process = project.write(questions(20), endpoints={"a": server.endpoint()}).spawn("run")
    until(lambda: len(server.asked) == 10)
    server.weights["m"] = "digest-2"
    process.terminate()
    assert "other weights" in project.finish(process, exits=130)
    assert project.results()["results"] == []


def test_check_and_run_agree_on_a_finished_model_whose_weights_changed(project, serve):
    server = serve()
    project.write(questions(3), endpoints={"a": server.endpoint()}).run()
    server.weights["m"] = "digest-2"
    assert "see --reuse" in project.command("check", "--resume", "latest")
    assert "0 requests to ask, 3 reused" in project.output
    assert "0 requests to ask, 3 reused" in project.command("run", "--resume", "latest")
    assert [caution["kind"] for caution in project.results()["cautions"]] == ["weights"]


def test_reports_of_an_earlier_plan_do_not_outlive_a_killed_resume(project, serve):
    server = serve()
    project.write(questions(2), endpoints={"a": server.endpoint()}).run()
    stalling_after(server, 0)
    process = project.write(system="Changed.").spawn("run", "--resume", "latest")
    until(lambda: len(server.asked) == 4)
    process.kill()
    process.wait()
    assert not (project.runs()[0] / "report.html").exists()
    server.script = correct
    assert all_right(project.run(), 2)
    assert len(project.runs()) == 1


@pytest.mark.parametrize("seed", range(3))
def test_kills_faults_and_edits_end_where_an_undisturbed_run_does(project, serve, seed):
    draw, luck = random.Random(seed), random.Random(seed)
    faults = [
        Refuse(429),
        Refuse(500),
        Refuse(400),
        *(Say("7", fault=f) for f in ("drop", "error")),
    ]

    def faithful(asked):
        """An answer that shows all that it was given."""
        seen = [server.weights[asked.model], asked.messages, asked.body["options"]]
        return Say(f"{json.dumps(seen)}\n{correct(asked).text}", after_s=0.01)

    def faulty(asked):
        return luck.choice(faults) if luck.random() < 0.1 else faithful(asked)

    server, cases = serve(faulty, models=["m", "n"]), questions(24)
    project.write(cases, endpoints={"a": server.endpoint()}, repeats=2)
    edits = [
        lambda: draw.choice(cases).update(rubric="Edited."),
        lambda: draw.choice(cases)["checks"]["numbers"][0].update(value=1),
        lambda: cases.pop(draw.randrange(len(cases))),
        lambda: project.settings.update(generation={"temperature": draw.choice([0, 0.5])}),
        lambda: project.settings.update(models=[model(n) for n in draw.sample("mn", 2)]),
    ]
    for step in range(4):
        process, goal = project.spawn("run"), len(server.asked) + draw.randint(1, 15)
        until(lambda: len(server.asked) >= goal or process.poll() is not None)  # noqa: B023
        process.kill()
        process.wait()
        journal = project.runs()[-1] / "journal.jsonl"
        journal.write_bytes(journal.read_bytes()[: -draw.randint(1, 60)])
        draw.choice(cases)["prompt"] += f" Edit {step}."
        draw.choice(edits)()
        server.weights["m"] = draw.choice([server.weights["m"]] * 3 + [f"digest-{step + 2}"])
        project.write(cases)

    def essence(results):
        keys = ("model", "case_id", "repeat", "status", "prompt", "answer", "score")
        return [[row[key] for key in keys] for row in results["results"]]

    server.script = faithful
    disturbed = essence(project.run())
    assert len(project.runs()) == 1
    assert disturbed == essence(project.run("--fresh"))
