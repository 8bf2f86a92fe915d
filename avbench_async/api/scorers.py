"""The scorers that a `Benchmark` takes, besides the rules and plain functions."""

from collections.abc import Sequence
from typing import Any

from avbench_async.api.models import ModelClient
from avbench_async.config.schema import BUILT_IN_SCORERS
from avbench_async.errors import UsageError, require_extra, suggest
from avbench_async.results.rules import RULES


class LLMJudgeScorer:
    """`judge`, any client, rates each answer from 1 to 10. The score is that over 10.

    `sample` and `rubric` are the keys of `[judge]` in bench.toml.
    """

    def __init__(
        self, judge: Any, criteria: str, *, sample: float = 1.0, rubric: bool = False
    ) -> None:
        if not (isinstance(criteria, str) and criteria.strip()):
            raise UsageError("LLMJudgeScorer: criteria should say, in words, what is good.")
        if isinstance(judge, ModelClient) and (judge.system or judge.toolbox):
            raise UsageError("LLMJudgeScorer: a judge takes no system or tools. Use `criteria`.")
        self.judge = judge
        self.criteria = criteria
        self.sample = sample
        self.rubric = rubric


class DeepEvalScorer:
    """The mean of some DeepEval metrics. A row's `reference` is their `expected_output`."""

    def __init__(self, metrics: Sequence[Any]) -> None:
        if not (isinstance(metrics, Sequence) and metrics):
            raise UsageError("DeepEvalScorer needs a list of at least one metric.")
        require_extra("deepeval", "deepeval")
        self.metrics = list(metrics)

    def score(self, row: Any) -> tuple[float, str]:
        from avbench_async.scoring.deepeval import measure

        reference = getattr(row, "reference", None)
        expected = None if reference is None else str(reference)
        mean = measure(self.metrics, row.content, row.output, expected)
        return mean.score, mean.reason


def name_scorers(given: Any) -> dict[str, Any]:
    """A scorer or a list of them, by the names that they have in the results."""
    is_list = isinstance(given, list | tuple)
    named: dict[str, Any] = {}
    for scorer in given if is_list else [given]:
        name = _name(scorer, is_list)
        if name in named:
            raise UsageError(f"Benchmark: two scorers are called {name!r}. Remove or rename one.")
        named[name] = scorer
    if not named:
        raise UsageError("Benchmark: scorer should list at least one scorer.")
    return named


def _name(scorer: Any, is_listed: bool) -> str:
    if isinstance(scorer, str):
        if scorer not in RULES:
            raise UsageError(f"Benchmark: no scorer {scorer!r}. {suggest(scorer, RULES)}")
        return scorer
    if isinstance(scorer, LLMJudgeScorer):
        return "judge"
    if isinstance(scorer, DeepEvalScorer):
        return "deepeval"
    if not callable(getattr(scorer, "score", scorer)):
        raise UsageError("Benchmark: scorer should be a function, or have score(row).")
    own: str = getattr(scorer, "__name__", type(scorer).__name__)
    return own if is_listed and own.isidentifier() and own not in BUILT_IN_SCORERS else "custom"
