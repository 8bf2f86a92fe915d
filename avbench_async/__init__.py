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
        client,
        run,
        run_async,
    )

__all__ = [
    "Agent",
    "Benchmark",
    "BenchmarkResults",
    "DeepEvalScorer",
    "LLMJudgeScorer",
    "PromptCatalog",
    "UsageError",
    "__version__",
    "client",
    "run",
    "run_async",
]


def __getattr__(name: str) -> object:
    # The API loads on first use, so that `avbench --help` does not pay for it.
    if name in __all__:
        return getattr(import_module("avbench_async.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
