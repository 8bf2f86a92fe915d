"""Compare language models on aviation questions. Only the names exported here are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from avbench_async.errors import UsageError
from avbench_async.version import VERSION as __version__

if TYPE_CHECKING:
    from avbench_async.api import (
        Agent,
        Benchmark,
        BenchmarkResults,
        DeepEvalScorer,
        LLMJudgeScorer,
        PromptCatalog,
        cases,
        client,
        grade,
        run,
        run_async,
    )
    from avbench_async.environments import BadCall, Environment, EpisodeCheck, tool
    from avbench_async.families.draw import Draw
    from avbench_async.families.family import family
    from avbench_async.families.problem import Choice, Field, Problem, Value

__all__ = [
    "Agent",
    "BadCall",
    "Benchmark",
    "BenchmarkResults",
    "Choice",
    "DeepEvalScorer",
    "Draw",
    "Environment",
    "EpisodeCheck",
    "Field",
    "LLMJudgeScorer",
    "Problem",
    "PromptCatalog",
    "UsageError",
    "Value",
    "__version__",
    "cases",
    "client",
    "family",
    "grade",
    "run",
    "run_async",
    "tool",
]
# The module of each name that is not in `api`.
_MODULES = {
    **dict.fromkeys(("BadCall", "Environment", "EpisodeCheck", "tool"), "environments"),
    "Draw": "families.draw",
    "family": "families.family",
    **dict.fromkeys(("Choice", "Field", "Problem", "Value"), "families.problem"),
}


def __getattr__(name: str) -> object:
    # The API loads on first use, so that `avbench --help` does not pay for it.
    if name in __all__:
        return getattr(import_module(f"avbench_async.{_MODULES.get(name, 'api')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
