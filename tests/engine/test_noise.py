"""A server that goes bad is an outage, and a model that spoils its answers is a bad model."""

import pytest

from tests.support.project import all_right, questions
from tests.support.server import Say, correct


def going_bad(serve, lasts):
    """After 8 answers every reply is empty, a trial's too, until `lasts` trials have been sent."""

    def script(asked):
        is_bad = len(server.asked) > 8 and len(server.trials) <= lasts
        return "" if is_bad else correct(asked)

    server = serve(script)
    server.scripts_trials = True
    return server


def test_answers_from_a_server_that_went_bad_are_asked_again_when_it_is_well(project, serve):
    server = going_bad(serve, lasts=3)
    assert all_right(project.write(questions(30), endpoints={"a": server.endpoint()}).run(), 30)
    assert "spoiled or empty, a trial too" in project.output


def test_a_server_that_stays_bad_gives_errors_and_no_low_score(project, serve):
    server = going_bad(serve, lasts=99)
    project.write(questions(30), endpoints={"a": server.endpoint()}, retry={"outage": 0.5})
    summary = project.run(exits=1)["models"][0]
    assert summary["score"] == 1 and summary["errors"] == 30 - summary["answered"] >= 22


@pytest.mark.parametrize("late_s", [0.1, 0.4])  # before the trial, and during it
def test_a_sound_answer_that_comes_late_does_not_clear_the_bad_ones(project, serve, late_s):
    def script(asked):
        if len(server.asked) <= 1:
            return correct(asked, after_s=late_s)
        return Say("", after_s=0.07 if asked.number is not None else 0.3)

    server = serve(script)
    server.scripts_trials = True
    endpoints = {"a": server.endpoint(concurrency=2)}
    project.write(questions(30), endpoints=endpoints, retry={"outage": 0.1})
    summary = project.run(exits=1)["models"][0]
    assert (summary["score"], summary["answered"]) == (1, 1)


def test_a_server_that_goes_bad_at_the_last_answer_is_tried_too(project, serve):
    server = going_bad(serve, lasts=2)
    project.write(questions(9), endpoints={"a": server.endpoint(concurrency=1)})
    assert all_right(project.run(), 9)


def test_a_model_that_passes_the_trial_pays_for_its_empty_answers(project, serve):
    server = serve(lambda _: "")
    results = project.write(questions(40), endpoints={"a": server.endpoint(concurrency=1)}).run()
    assert (results["models"][0]["score"], len(server.asked)) == (0, 40)
    assert len(server.trials) == 1 + len([3, 6, 12, 24, 40])


def test_empty_answers_that_are_not_in_a_row_bring_no_trial(project, serve):
    server = serve(lambda asked: "" if len(server.asked) % 3 else correct(asked))
    project.write(questions(12), endpoints={"a": server.endpoint(concurrency=1)}).run()
    assert len(server.trials) == 1
