import pytest

from avbench_async.case import Case, Suite
from avbench_async.config import Filters
from avbench_async.errors import UsageError
from avbench_async.suites.filters import select

SUITE = Suite(
    [
        Case("a", "?", "Flight Planning", "text"),
        Case("b", "?", "Weather", "qa"),
        Case("c", "?", "Weather", "image", image="c.png"),
        Case("d", "?", "Weather", "text"),
    ],
    {"c.png": b"picture"},
)


def ids(suite, **filters):
    return [c.id for c in select(suite, Filters(**filters)).cases]


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({}, "abcd"),
        ({"modes": ["QA", "text"]}, "abd"),
        ({"categories": ["flight planning"]}, "a"),
        ({"modes": ["text"], "categories": ["WEATHER"]}, "d"),
        ({"categories": ["Weather"], "limit": 2}, "bc"),
        ({"limit": 9, "seed": 1}, "abcd"),
    ],
)
def test_filters_keep_the_order_of_the_suite(filters, kept):
    assert ids(SUITE, **filters) == list(kept)


def test_only_the_images_in_use_are_kept():
    assert select(SUITE, Filters(modes=["image"])).images == SUITE.images
    assert select(SUITE, Filters(modes=["text"])).images == {}


def test_a_sample_is_repeatable_and_outlasts_a_new_case():
    cases = [Case(f"c{n}", "?") for n in range(100)]
    sample = ids(Suite(cases), limit=10, seed=0)
    assert len(sample) == 10 and sample != ids(Suite(cases), limit=10, seed=1)
    grown = ids(Suite([Case("new", "?"), *cases]), limit=10, seed=0)
    assert len(set(sample) - set(grown)) <= 1


@pytest.mark.parametrize(
    ("filters", "listing"),
    [
        ({"categories": ["Wether"]}, "Did you mean 'Weather'.*Flight Planning, Weather"),
        ({"categories": ["Weather", "Law"]}, "'Law'.*Flight Planning, Weather"),
        ({"modes": ["video"]}, "image, qa, text"),
        ({"modes": ["qa"], "categories": ["Flight Planning"]}, "has: Weather"),
    ],
)
def test_a_filter_that_matches_nothing_lists_what_exists(filters, listing):
    with pytest.raises(UsageError, match=listing):
        select(SUITE, Filters(**filters))
