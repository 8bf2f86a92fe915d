"""Families from a user's Python file. An error in one names the file and the line."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import orjson
from pydantic import ValidationError

from avbench_async.case import CASE, Case, Chart, Suite, Variants
from avbench_async.config import Families
from avbench_async.errors import UsageError
from avbench_async.families.family import Family
from avbench_async.families.suite import families_in, variants
from avbench_async.own_code import load_module, user_errors
from avbench_async.suites.files.checks import unfair_checks
from avbench_async.validation import explain


def load_families(path: Path) -> list[Family]:
    """Every family that the file defines."""
    if families := families_in(load_module(path), path.stem):
        return families
    raise UsageError('has no family. Put @avbench_async.family("easy") above a function.')


def draw_own(families: list[Family], name: str, settings: Families) -> Suite:
    """`settings.variants` cases of each family. Errors start with `name`, the file's."""
    sources: dict[str, Variants] = {
        family.name: partial(_checked_variants, family, name, settings) for family in families
    }
    drawn = [each for source in sources.values() for each in islice(source(), settings.variants)]
    charts = {case.image: chart for case, chart in drawn if case.image and chart}
    return Suite([case for case, _ in drawn], charts, sources)


def _checked_variants(
    family: Family, name: str, settings: Families
) -> Iterator[tuple[Case, Chart | None]]:
    code = family.generate.__code__
    guard = partial(
        user_errors, Path(code.co_filename), prefix=f"{name}: ", line=code.co_firstlineno
    )
    endless = variants(family, settings)
    while True:
        with guard():
            case, chart = next(endless)
            case = _validated(case)
        yield case, chart and guard()(chart)


def _validated(case: Case) -> Case:
    """`case` as it will be read back from the run folder."""
    try:
        stored = CASE.validate_json(orjson.dumps(case, option=orjson.OPT_SERIALIZE_NUMPY))
    except ValidationError as error:
        raise UsageError(*explain(error, Case)) from None
    if not case.checks:
        raise UsageError("the Problem has nothing to check. Give it `values` or a `choice`.")
    if problems := unfair_checks(case.checks):
        raise UsageError(*problems)
    return replace(stored, episode=case.episode)  # its environment is not stored
