"""A run keeps the computer awake, and no longer than it lasts."""

from contextlib import contextmanager

import wakepy

from avbench_async.runner import awake
from tests.support.project import questions, until
from tests.support.server import correct


def test_the_computer_is_kept_awake_while_a_run_asks(project, serve, monkeypatch):
    events = []

    @contextmanager
    def running(**_):
        events.append("held")
        yield
        events.append("released")

    def answer(asked):
        if asked.number is not None:
            until(lambda: events)
            events.append("asked")
        return correct(asked)

    monkeypatch.setattr(awake, "_SHORT_RUN_S", 0)
    monkeypatch.setattr(wakepy.keep, "running", running)
    project.write(questions(1), endpoints={"a": serve(answer).endpoint()}).run()
    until(lambda: "released" in events)
    assert events == ["held", "asked", "released"]
