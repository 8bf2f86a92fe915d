"""Which stored answers still stand."""

import pytest

from avbench_async.config import Generation
from avbench_async.record import ModelInfo
from avbench_async.store.keys import stands
from avbench_async.store.plan import PlannedModel


def planned(penalties=None, **settings):
    facts, generation = ModelInfo(penalties=penalties or {}), Generation(**settings)
    return PlannedModel(
        name="m", model="m", provider="ollama", endpoints=["a"], generation=generation, facts=facts
    )


@pytest.mark.parametrize(
    ("record", "at_the_defaults", "as_in_avbench"),
    [
        ({}, True, True),
        ({"truncated": True}, False, True),
        ({"truncated": True, "exchange": [{"tool_calls": []}]}, True, True),
        ({"truncated": True, "cut_by": "max_tokens"}, False, True),
        ({"truncated": True, "spoiled": "loop"}, True, True),
        ({"truncated": True, "cut_by": "room", "extended": True}, True, False),
        ({"extended": True}, True, False),
        ({"temperature": 0.6}, True, False),
        ({"temperature": 0.0}, False, True),
    ],
)
def test_settings_that_share_a_key_keep_only_their_own_answers(
    record, at_the_defaults, as_in_avbench
):
    record = record | {"status": "answered", "endpoint": "a"}
    assert stands(record, planned()) == at_the_defaults
    assert stands(record, planned(max_tokens=768, temperature=0)) == as_in_avbench


def test_an_answer_of_format_1_is_asked_again_only_if_the_server_had_penalties_on():
    old, penalised = {"status": "answered"}, planned({"presence_penalty": 1.5})
    assert stands(old, planned()) and not stands(old, penalised)
    assert stands(old | {"endpoint": "a"}, penalised)
