"""Find the families of a suite, and draw its cases."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from hashlib import sha256
from importlib import import_module
from itertools import islice
from pathlib import Path
from pkgutil import walk_packages
from types import ModuleType

from avbench_async.case import UNDRAWN, Case, Chart, Checks, Suite, Variants, image_name
from avbench_async.config import Families
from avbench_async.environments.episode import episode_of
from avbench_async.families import wording
from avbench_async.families.charts import render
from avbench_async.families.family import Family
from avbench_async.families.problem import Problem

_SMALL_WORDS = ("and", "of", "the")


def families_by_topic(package_name: str) -> dict[str, list[Family]]:
    """Import a package, and return each topic's families in the order in which they are written."""
    package = import_module(package_name)
    prefix = f"{package.__name__}."
    found: dict[str, list[Family]] = {}
    for module in walk_packages(package.__path__, prefix):
        folder = module.name.removeprefix(prefix).partition(".")[0]
        for family in families_in(import_module(module.name), folder):
            found.setdefault(family.topic or "", []).append(family)
    return found


def families_in(module: ModuleType, name: str) -> list[Family]:
    """The families that `module` defines. Those with no topic take it from `name`."""
    topic = " ".join(word if word in _SMALL_WORDS else word.title() for word in name.split("_"))
    return [
        replace(member, topic=member.topic or topic)
        for member in vars(module).values()
        if isinstance(member, Family) and member.generate.__module__ == module.__name__
    ]


def draw_suite(families: Iterable[Family], settings: Families) -> Suite:
    """`settings.variants` cases of each family. Their charts are not drawn yet."""
    sources: dict[str, Variants] = {f.name: partial(variants, f, settings) for f in families}
    drawn = [each for source in sources.values() for each in islice(source(), settings.variants)]
    charts = {case.image: chart for case, chart in drawn if case.image and chart}
    return Suite([case for case, _ in drawn], charts, sources)


def variants(family: Family, settings: Families) -> Iterator[tuple[Case, Chart | None]]:
    """The cases of `family`, without end. The same arguments give the same cases."""
    for variant, problem in enumerate(family.problems(settings.seed, settings.document_tokens)):
        if problem.convention and settings.print_conventions:
            problem = replace(problem, prompt=f"{problem.convention}\n\n{problem.prompt}")
        case_id = f"{family.name}-s{settings.seed}-v{variant + 1}"
        case = make_case(case_id, family.topic or "General", family, problem)
        if family.sizes:
            case = replace(case, size=family.size_of(variant))
        if problem.chart:
            yield replace(case, image=_undrawn_name(family, case)), partial(render, problem.chart)
        else:
            yield case, None


def _undrawn_name(family: Family, case: Case) -> str:
    """A name that changes with the problem and with the code that draws it."""
    code = (
        _file_digest(family.generate.__code__.co_filename),
        _file_digest(render.__code__.co_filename),
    )
    return UNDRAWN + sha256(repr((code, case)).encode()).hexdigest()[:32]


def _file_digest(path: str) -> str:
    return _digest_at(path, Path(path).stat().st_mtime_ns)


@cache
def _digest_at(path: str, modified_ns: int) -> str:
    return sha256(Path(path).read_bytes()).hexdigest()


def with_charts(suite: Suite) -> Suite:
    """`suite` with all of its charts drawn. They are slow, so filter it first."""
    cases, images = list(suite.cases), dict(suite.images)
    for at, case in enumerate(cases):
        if case.image and callable(chart := suite.images[case.image]):
            png = chart()
            name = image_name(png, "png")
            del images[case.image]
            cases[at], images[name] = replace(case, image=name), png
    return replace(suite, cases=cases, images=images)


def make_case(case_id: str, topic: str, family: Family, problem: Problem) -> Case:
    environment = problem.environment
    instruction = "" if environment else f"\n\n{wording.instruction(problem)}"
    return Case(
        id=case_id,
        prompt=problem.prompt + instruction,
        category=topic,
        mode="image" if problem.chart else "text",
        checks=Checks(episode=True) if environment else wording.checks(problem),
        reference=problem.working if environment else wording.reference(problem),
        rubric=family.skill,
        tool_preferred=family.tool_preferred,
        family=family.name,
        difficulty=family.difficulty,
        messages=tuple(problem.messages),
        wording=problem.wording,
        twin=problem.twin,
        episode=episode_of(environment) if environment else None,
    )
