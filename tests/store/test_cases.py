"""A list of cases that keeps most of them on disk."""

from avbench_async.store import cases
from tests.support.runs import questions


def test_cases_can_be_read_and_added_in_any_order(monkeypatch):
    monkeypatch.setattr(cases, "_MOST_HELD_BYTES", 1000)
    given, stored = questions(12), cases.CaseList()
    for place, case in enumerate(given):
        stored.append(case)
        assert stored[place // 2] == given[place // 2]
    assert list(stored) == given and stored[-1] == given[-1] and stored[5:9] == given[5:9]
    assert isinstance(list(stored.unparsed(12))[-1], bytes)
