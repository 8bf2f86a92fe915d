"""A list of cases that keeps most of them on disk."""

from pathlib import Path

from avbench_async.case import CASE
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


def test_a_field_that_a_stored_line_leaves_out_keeps_its_meaning():
    """The sample has each case twice: without its defaults, and with them."""
    sample = Path(__file__).parent / "format_3" / "short_and_full_lines.jsonl"
    lines = sample.read_bytes().splitlines()
    read = [CASE.validate_json(line) for line in lines]
    assert read[::2] == read[1::2] and len(read) == 4
    assert [cases.case_line(case).strip() for case in read[1::2]] == lines[::2]
