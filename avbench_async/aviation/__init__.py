"""The built-in suites. `SUITES` is the one table of them, which callers hand to the loader."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from avbench_async.case import Suite
from avbench_async.suites.load import BuiltIns, FixedSuite

if TYPE_CHECKING:
    from avbench_async.families.family import Family

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the case files inside the package, and a checkout holds them beside it.
_CASES = (_PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent) / "cases"


@cache
def catalogue(suite: str = "families") -> dict[str, list["Family"]]:
    """Import the drawn suite in the folder `suite`, and return the families of each topic."""
    from avbench_async.families.suite import families_by_topic

    return families_by_topic(f"{__name__}.{suite}")


def _families(suite: str) -> list["Family"]:
    return [family for topic in catalogue(suite).values() for family in topic]


def _knowledge() -> Suite:
    from avbench_async.aviation.knowledge import knowledge_suite

    return knowledge_suite()


def _incomplete() -> list["Family"]:
    from avbench_async.aviation.incomplete.sources import twin_families

    return twin_families()


SUITES: BuiltIns = {
    "core": _CASES / "core.json",
    "knowledge": FixedSuite(_knowledge),
    "families": partial(_families, "families"),
    "basics": partial(_families, "basics"),
    "operations": partial(_families, "operations"),
    "incomplete": _incomplete,
    "desk": partial(_families, "desk"),
}
