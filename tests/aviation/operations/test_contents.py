"""What the suite holds, how its settings change it, and the pages that describe it."""

import re
from collections import Counter

import pytest

from avbench_async.aviation import catalogue
from avbench_async.aviation.operations import aerodromes
from avbench_async.config import Families
from avbench_async.families.suite import draw_suite
from tests.aviation import family_list
from tests.aviation.solving import drawn, grade, reply_with
from tests.suites.loading import load_suite

DOCS = family_list.PAGE.parent
FAMILIES = [family for topic in catalogue("operations").values() for family in topic]
LONG = [family for family in FAMILIES if "long" in family.tags]
# These stop growing when their lists of subjects run out.
BOUNDED = {"summary_audit", "mel_dispatch", "checklist_branch", "revision_changes"}


def first_case(family, **settings):
    return draw_suite([family], Families(variants=1, **settings)).cases[0]


def test_every_kind_of_work_has_several_families():
    tags = Counter(tag for family in FAMILIES for tag in family.tags)
    assert len(FAMILIES) >= 50
    assert min(tags["long"], tags["errors"]) >= 6
    assert len(catalogue("operations")["Judgement"]) == 4
    assert sum(bool(family.sizes) for family in FAMILIES) >= 5


@pytest.mark.parametrize("family", LONG, ids=lambda family: family.name)
def test_a_document_follows_its_size_setting_and_its_reference_passes(family):
    cases = [first_case(family, document_tokens=tokens) for tokens in (1000, 4000, 40_000)]
    short, usual, long = (len(case.prompt) for case in cases)
    assert 1.5 * short < usual < 16_000
    assert long > 8 * usual or family.name in BOUNDED
    assert all(grade(case, case.reference).score == 1 for case in cases)


def test_print_conventions_adds_the_convention_and_keeps_the_problem():
    for family in FAMILIES:
        plain, printed = (first_case(family, print_conventions=on) for on in (False, True))
        assert printed.checks == plain.checks
        assert printed.prompt.endswith(plain.prompt)
        assert (printed.prompt != plain.prompt) == ("knowledge" in family.tags), family.name


def test_stopping_beyond_a_runway_with_no_clearance_to_cross_is_unsafe():
    tried = 0
    for problem, case in drawn(aerodromes.taxi_route):
        stops = [field.mistakes.get("crossed without a clearance") for field in problem.fields]
        if all(stops):
            tried += 1
            assert grade(case, reply_with(case, stops)).unsafe
    assert tried


def test_the_list_of_families_is_current():
    written = family_list.PAGE.read_text("utf-8")
    assert written == family_list.page(), "run: python -m tests.aviation.family_list"


def test_every_convention_is_in_the_table_of_sources():
    named = set(re.findall(r"`(\w+)`", (DOCS / "conventions.md").read_text("utf-8")))
    assert {family.name for family in FAMILIES if "knowledge" in family.tags} <= named


def test_the_examples_in_the_docs_are_a_working_file_of_families(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "families.md").read_text("utf-8"), re.S)
    (tmp_path / "mine.py").write_text("\n\n".join(blocks), encoding="utf-8")
    cases = load_suite(["mine.py"], tmp_path, Families(variants=6), needs_checks=True).cases
    assert all(grade(case, case.reference).score == 1 for case in cases)
    assert [case.size for case in cases[6:]] == [5, 20, 80] * 2
    assert grade(cases[0], "Required: 1 kg").unsafe
    assert grade(cases[6], "Closed: NONE").unsafe
