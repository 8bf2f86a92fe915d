import json

import pytest

from avbench_async.errors import UsageError
from avbench_async.families.suite import with_charts
from avbench_async.suites import export_suite
from tests.suites.loading import case, load


@pytest.mark.parametrize("source", ["core", "families"])
def test_an_exported_suite_loads_back_and_exports_to_the_same_bytes(tmp_path, source):
    suite = with_charts(load(tmp_path, {source: None}))
    export_suite(suite, tmp_path / "one/s.json")
    again = load(tmp_path, {"one/s.json": None})
    assert again.cases == suite.cases and again.images.keys() == suite.images.keys()
    export_suite(suite, tmp_path / "two/s.json")
    assert (tmp_path / "one/s.json").read_bytes() == (tmp_path / "two/s.json").read_bytes()


def test_empty_fields_are_left_out(tmp_path):
    export_suite(load(tmp_path, {"c.json": [case()]}), tmp_path / "out.json")
    written = json.loads((tmp_path / "out.json").read_bytes())
    assert written == {"cases": [case(category="General", mode="text")]}


@pytest.mark.parametrize("out", ["out.csv", "c.json/out.json", "."])
def test_a_place_that_will_not_do_is_named(tmp_path, out):
    suite = load(tmp_path, {"c.json": [case()]})
    with pytest.raises(UsageError, match=r"\.json"):
        export_suite(suite, tmp_path / out)
