"""Batch sizes over a simulated night on one server that swaps models."""

from collections import Counter
from types import SimpleNamespace

import pytest

from avbench_async.engine import progress
from avbench_async.runner import window

NIGHT_S = 8 * 3600


class Model(SimpleNamespace):
    __hash__ = object.__hash__


@pytest.mark.parametrize("is_settling", [False, True])
@pytest.mark.parametrize(("answer_s", "load_s"), [(0.5, 5), (3, 20), (10, 30)])
def test_a_night_is_filled_and_little_of_it_is_loading(monkeypatch, is_settling, answer_s, load_s):
    clock = SimpleNamespace(now=0.0, time=lambda: clock.now, monotonic=lambda: clock.now)
    monkeypatch.setattr(window, "time", clock)
    monkeypatch.setattr(progress, "time", clock)
    models = {Model(name=name, model=name, scorer=None): progress.Progress() for name in "abcd"}
    client = SimpleNamespace(swaps_models=True)
    server = SimpleNamespace(sources=list(models), concurrency=4, client=client, ollama="a")
    feed = SimpleNamespace(
        rule=is_settling,
        repeats=1,
        models="abcd",
        planned=0,
        counts=SimpleNamespace(kept=Counter()),
        scores=SimpleNamespace(grading_s=0.0001),
    )
    sizes = window.Window(feed, SimpleNamespace(progress=models), [server], NIGHT_S)
    loading_s = 0
    while cases := sizes.room():
        assert sizes.refill_mark == 0
        for place, each in enumerate(models.values()):
            wait_s = load_s if place or not feed.planned else 0  # one model is still loaded
            each.set_busy(True)
            for number in range(cases):
                each.add({"status": "answered", "load_s": 0 if number else wait_s})
            clock.now, loading_s = clock.now + cases * answer_s + wait_s, loading_s + wait_s
            each.set_busy(False)
        feed.planned += cases * len(models)
    assert 0.96 * NIGHT_S < clock.now < NIGHT_S
    assert loading_s < 0.05 * NIGHT_S
