"""The Python API. Only what the top-level package exports is public."""

from avbench_async.api.benchmark import Benchmark
from avbench_async.api.catalog import PromptCatalog
from avbench_async.api.models import Agent, client
from avbench_async.api.questions import cases, grade
from avbench_async.api.results import BenchmarkResults
from avbench_async.api.running import run, run_async
from avbench_async.api.scorers import DeepEvalScorer, LLMJudgeScorer

__all__ = [
    "Agent",
    "Benchmark",
    "BenchmarkResults",
    "DeepEvalScorer",
    "LLMJudgeScorer",
    "PromptCatalog",
    "cases",
    "client",
    "grade",
    "run",
    "run_async",
]
