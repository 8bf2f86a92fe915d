"""The `deepeval` scorer: the mean of some of DeepEval's metrics. Imported only when chosen."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

from avbench_async.errors import UsageError, require_extra, suggest
from avbench_async.scoring.score import Score
from avbench_async.scoring.scorer import Answer, AskJudge, checked_score, no_score

require_extra("deepeval", "deepeval")
# DeepEval reads these as it loads. A run contacts only its endpoints.
os.environ.setdefault("DEEPEVAL_TELEMETRY_OPT_OUT", "1")
os.environ.setdefault("DEEPEVAL_DISABLE_DOTENV", "1")

from deepeval import metrics as library  # noqa: E402
from deepeval.models import DeepEvalBaseLLM  # noqa: E402
from deepeval.test_case import LLMTestCase, SingleTurnParams  # noqa: E402

_GIVEN = (SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT, SingleTurnParams.EXPECTED_OUTPUT)


def measure(metrics: Sequence[Any], question: str, answer: str, reference: str | None) -> Score:
    """Apply metrics that have models of their own. This blocks."""
    if not answer.strip():
        return Score(0.0, "The answer is empty.")
    test_case = LLMTestCase(input=question, actual_output=answer, expected_output=reference)
    for metric in metrics:
        quiet = "_show_indicator" in signature(metric.measure).parameters
        metric.measure(test_case, **({"_show_indicator": False} if quiet else {}))
    return _mean(metrics)


def _mean(measured: Sequence[Any]) -> Score:
    """One score from metrics that have each just measured the same answer."""
    scores = [checked_score(metric.score).score for metric in measured]
    reasons = [f"{type(m).__name__}: {m.reason}" for m in measured if getattr(m, "reason", None)]
    return checked_score((sum(scores) / len(scores), "\n".join(reasons)))


@dataclass(frozen=True)
class NamedMetrics:
    """A `Scorer` for metrics named in bench.toml. Their model is the run's judge."""

    names: Sequence[str]
    criteria: str

    def __post_init__(self) -> None:
        known = [name for name in dir(library) if name == "GEval" or name.endswith("Metric")]
        for name in self.names:
            if name not in known:
                raise UsageError(f"deepeval.metrics: no metric {name!r}. {suggest(name, known)}")
            self._check_usable(name)

    def _check_usable(self, name: str) -> None:
        try:
            declared = getattr(self._metric(name, None), "_required_params", None)
            needed = set(declared) if isinstance(declared, list) else set()
        except (TypeError, ValueError):
            needed = {"arguments"}
        if not needed <= set(_GIVEN):
            raise UsageError(
                f"deepeval.metrics: {name} needs more than a question, an answer and a reference. "
                "Choose another, or set it up in Python, with DeepEvalScorer."
            )

    @property
    def method(self) -> str:
        return f"DeepEval {', '.join(self.names)}: {self.criteria}"

    def _metric(self, name: str, ask: AskJudge | None, *, has_reference: bool = True) -> Any:
        kind = getattr(library, name)
        if name == "GEval":
            # Given its steps, it does not spend a request on inventing them for each answer.
            shown = list(_GIVEN if has_reference else _GIVEN[:2])
            return kind(name, shown, evaluation_steps=[self.criteria], model=_Judge(ask))
        return kind(model=_Judge(ask)) if "model" in signature(kind).parameters else kind()

    async def score(self, answer: Answer) -> Score:
        case, ask = answer.case, answer.ask_judge
        # A metric keeps its last score, so answers that are rated at once cannot share one.
        measured = [self._metric(n, ask, has_reference=bool(case.reference)) for n in self.names]
        test_case = LLMTestCase(
            input=case.question, actual_output=answer.text, expected_output=case.reference
        )
        try:
            for metric in measured:
                await metric.a_measure(test_case, _show_indicator=False)
        except Exception as error:
            raise no_score(error) from None
        return _mean(measured)


class _Judge(DeepEvalBaseLLM):  # type: ignore[no-untyped-call]
    """The run's judge, in the shape that DeepEval calls."""

    def __init__(self, ask: AskJudge | None) -> None:
        self._ask = ask
        super().__init__("judge")

    def load_model(self) -> "_Judge":
        return self

    def get_model_name(self) -> str:
        return "judge"

    def generate(self, prompt: str, schema: Any = None) -> str:
        raise TypeError("the judge answers only in async mode")

    async def a_generate(self, prompt: str, schema: Any = None) -> str:
        assert self._ask  # a metric without one is only inspected
        shape = schema.model_json_schema() if schema else None
        return (await self._ask([{"role": "user", "content": prompt}], shape)).text
