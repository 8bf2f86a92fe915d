"""The families of `basics` and `families` from which the suite `incomplete` is derived."""

from avbench_async.aviation import catalogue
from avbench_async.families.family import Family
from avbench_async.families.twins import Twins


def twin_families() -> list[Family]:
    """Return the twins of each family that marks the facts that it needs."""
    topics = (*catalogue("basics").values(), *catalogue("families").values())
    return [Twins.of(family) for topic in topics for family in topic if "twins" in family.tags]
