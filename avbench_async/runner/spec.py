"""From settings and cases to a plan, with the live objects that carrying it out needs."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from avbench_async.aviation import SUITES
from avbench_async.case import Suite
from avbench_async.clients import Client
from avbench_async.config import CaseSource, Config, Filters, Judge, Model
from avbench_async.config.vary import SetUp
from avbench_async.engine.tools import PythonTool, Toolbox
from avbench_async.errors import UsageError
from avbench_async.own_code import code_digest
from avbench_async.results.rules import RULES
from avbench_async.runner.contestants import Contestants, open_contestants
from avbench_async.runner.questions import limits_of, required_only, settle_of, with_counts
from avbench_async.scoring.function import FunctionScorer, load_function, with_columns
from avbench_async.scoring.judge import JudgeScorer
from avbench_async.scoring.scorer import AsyncScorer
from avbench_async.store.plan import Plan, PlannedModel, PlannedScorer, refuse_oversize
from avbench_async.suites import LoadedCases, load_cases
from avbench_async.suites.builder import LoadedFile
from avbench_async.suites.files.order import with_rotation
from avbench_async.suites.filters import select
from avbench_async.suites.load import locate
from avbench_async.text import well_formed
from avbench_async.version import VERSION

_FIRST_VARIANTS = 4  # enough to hold every size of a family with a size dial


@dataclass(frozen=True)
class Overrides:
    """The live objects that a Python program adds to its settings."""

    clients: Mapping[str, Client] = field(default_factory=dict)  # in place of these endpoints
    tools: Mapping[str, Toolbox] = field(default_factory=dict)  # by model label
    scorers: Mapping[str, AsyncScorer] = field(default_factory=dict)  # by name in `Config.scorers`
    in_order: bool = False  # ask the cases, and score the models, in the order given
    contestants: Contestants = field(default_factory=Contestants)


@dataclass(frozen=True)
class RunSpec:
    """A run that is ready to start. Nothing has been contacted or written yet."""

    config: Config
    origin: str  # where the settings came from, for messages
    base: Path  # the folder that relative paths start from
    plan: Plan
    suite: Suite
    toolboxes: Mapping[str, Toolbox]  # by model label
    scorers_by_name: Mapping[str, AsyncScorer]  # by scorer name
    python: PythonTool | None
    overrides: Overrides
    files: Sequence[LoadedFile]  # what each entry of `cases` gave
    later_variants: range = range(0)  # of each family; they are not in `suite`, and not drawn yet

    @property
    def case_count(self) -> int:
        """The number of cases in a plain run."""
        return len(self.suite.cases) + len(self.later_variants) * len(self.suite.families)

    @property
    def results(self) -> Path:
        return self.base / Path(self.config.results).expanduser()


def spec_from_config(
    config: Config, origin: str, base: Path, filters: Filters, *, draws_all: bool = False
) -> RunSpec:
    """Load the cases and plan a run. Unless it `draws_all`, only the first variants are drawn."""
    variants = config.families.variants
    # Two of the filters have to see every case in order to choose, and so has a file of answers.
    sees_all = filters.modes or filters.limit or any(model.answers for model in config.models)
    drawn = variants if draws_all or sees_all else min(variants, _FIRST_VARIANTS)

    def before_drawing(count: int) -> None:
        if not (filters.modes or filters.categories):
            _refuse_oversize(min(count, filters.limit or count), config, origin)

    files = {name: _scorer_file(name, base) for name in config.scorers if ".py:" in name}
    loaded = load_cases(
        config.cases,
        base,
        config.families.model_copy(update={"variants": drawn}),
        SUITES,
        needs_checks=all(name in RULES for name in config.scorers),
        keeps_rows=bool(files),
        answer_line=config.answer_line,
        before_drawing=before_drawing,
    )
    scorers = {
        name: FunctionScorer(function, loaded.rows, digest)
        for name, (function, digest) in files.items()
    }
    overrides = Overrides(scorers=scorers, contestants=open_contestants(config, base, loaded))
    suite = select(loaded.suite, filters)
    if files:
        suite = replace(suite, cases=[with_columns(case, loaded.rows) for case in suite.cases])
    spec = plan_run(config, origin, base, replace(loaded, suite=suite), filters, overrides)
    spec = replace(spec, later_variants=range(drawn, variants))
    _refuse_oversize(spec.case_count, config, origin)
    if spec.plan.settle or spec.plan.baseline:
        spec = replace(spec, plan=with_counts(spec.plan, spec.suite, len(spec.later_variants)))
    return spec


def _scorer_file(name: str, base: Path) -> tuple[object, str]:
    """The function that `file.py:function` names, and a hash of its code."""
    file, _, function = name.rpartition(":")
    try:
        path = locate(file, base)
        return load_function(path, function), f"{name} {code_digest(path)}"
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None


def _refuse_oversize(cases: int, config: Config, origin: str) -> None:
    refuse_oversize(cases * len(config.models) * config.repeats, origin)


def plan_run(
    config: Config,
    origin: str,
    base: Path,
    loaded: LoadedCases,
    filters: Filters,
    overrides: Overrides,
) -> RunSpec:
    suite = loaded.suite
    if config.rotate_choices:
        suite = replace(suite, cases=with_rotation(suite.cases))
    _refuse_oversize(len(suite.cases), config, origin)
    has_rule = any(name in RULES or name in overrides.scorers for name in config.scorers)
    if not has_rule and any(case.episode for case in suite.cases):
        raise UsageError(f'{origin}: a judge cannot rate an episode. Add "final" to `scorers`.')
    python = PythonTool(config.python.sandbox) if any(m.tools for m in config.models) else None
    toolboxes = _toolboxes(config, python, overrides.tools)
    scorers = {
        name: overrides.scorers.get(name) or _judge_scorer(name, config)
        for name in config.scorers
        if name not in RULES
    }
    plan = Plan(
        name=config.name,
        models=[
            _planned_model(m, config, toolboxes.get(m.label))
            if m.is_served
            else _planned_contestant(m, config, overrides.contestants)
            for m in config.models
        ],
        scorers=[
            _planned_scorer(name, config, scorers.get(name), name in overrides.scorers)
            for name in config.scorers
        ],
        repeats=config.repeats,
        pass_threshold=config.pass_threshold,
        measure=config.measure,
        filters=filters,
        sources=[well_formed(CaseSource.of(source).file) for source in config.cases],
        families=config.families if suite.families else None,
        settle=settle_of(config),
        baseline=config.baseline,
        limits=limits_of(config, suite.cases, origin),
        versions={"avbench_async": VERSION, "python": platform.python_version()},
    )
    if plan.asks_required_only:
        suite = required_only(suite, plan.limits)
    files = loaded.files
    return RunSpec(config, origin, base, plan, suite, toolboxes, scorers, python, overrides, files)


def _toolboxes(
    config: Config, python: PythonTool | None, overrides: Mapping[str, Toolbox]
) -> dict[str, Toolbox]:
    toolboxes = dict(overrides)
    for model in config.models:
        if python and model.tools:
            own = overrides.get(model.label, Toolbox([], config.python.rounds))
            toolboxes[model.label] = Toolbox([*own.tools, python.tool], own.rounds)
    return toolboxes


def _judge_scorer(name: str, config: Config) -> AsyncScorer:
    assert config.judge  # checked by `validate`
    if name == "judge":
        return JudgeScorer(config.judge.criteria, config.judge.rubric)
    from avbench_async.scoring.deepeval import NamedMetrics

    return NamedMetrics(config.deepeval.metrics, config.judge.criteria)


def _provider(user: Model | Judge, config: Config) -> str:
    endpoint = config.endpoints.get(user.endpoint[0])
    return endpoint.provider if endpoint else "python"


def _planned_model(model: Model, config: Config, toolbox: Toolbox | None) -> PlannedModel:
    return PlannedModel(
        name=model.label,
        model=model.model,
        provider=_provider(model, config),
        endpoints=model.endpoint,
        generation=config.generation.under(model.generation),
        system=(config.system if model.system is None else model.system) or None,
        prompt=model.prompt or config.prompt,
        tools=[tool.spec for tool in toolbox.tools] if toolbox else [],
        scaffold=toolbox.identity if toolbox else None,
        vision=model.vision,
        examples=config.examples if model.examples is None else model.examples,
        varied=model.varied if isinstance(model, SetUp) else {},
        varied_from=model.varied_from if isinstance(model, SetUp) else None,
    )


def _planned_contestant(model: Model, config: Config, contestants: Contestants) -> PlannedModel:
    return PlannedModel(
        name=model.label,
        model=model.model,
        provider="function" if model.function else "answers",
        endpoints=model.endpoint,
        prompt=(model.prompt or config.prompt) if model.function else "{content}",
        scaffold=contestants.code.get(model.label),
        facts=contestants.clients[model.endpoint[0]].facts,
    )


def _planned_scorer(
    name: str, config: Config, scorer: AsyncScorer | None, is_own: bool
) -> PlannedScorer:
    method, pass_mark = scorer.method if scorer else None, config.pass_thresholds.get(name)
    if scorer is None or is_own:
        return PlannedScorer(name=name, method=method, pass_mark=pass_mark, sees_columns=is_own)
    assert config.judge
    judge = PlannedModel(
        name="judge",
        model=config.judge.model,
        provider=_provider(config.judge, config),
        endpoints=config.judge.endpoint,
        # Its own settings only: a run at temperature 1 should not be judged at it.
        generation=config.judge.generation,
    )
    return PlannedScorer(
        name=name,
        method=method,
        judge=judge,
        pass_mark=pass_mark,
        sample=config.judge.sample,
        sees_rubric=config.judge.rubric and name == "judge",
    )
