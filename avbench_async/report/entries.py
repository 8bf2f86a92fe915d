"""A case and its results as the page's script takes them, from report.html or from the viewer."""

from dataclasses import replace
from typing import Any

from avbench_async.case import Case
from avbench_async.report.filters import outcomes_of
from avbench_async.results.result import Result
from avbench_async.store.reviews import answer_id

_MEDIA_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}
_CASE_FIELDS = (
    *("id", "category", "mode", "family", "difficulty", "wording", "size"),
    *("context", "messages", "image", "reference", "rubric", "source"),
)


def describe_case(case: Case) -> dict[str, Any]:
    fields = {name: value for name in _CASE_FIELDS if (value := getattr(case, name))}
    # The page shows the context apart from the question.
    return fields | {"question": (replace(case, context=None) if case.context else case).question}


def describe_result(case: Case, result: Result, judge_disagrees: bool) -> dict[str, Any]:
    described: dict[str, Any] = {**result, "outcomes": outcomes_of(result, judge_disagrees)}
    if result["prompt"] == case.question:
        del described["prompt"]
    if result["answer"] is not None:
        described["answer_id"] = answer_id(case.at_repeat(result["repeat"]), result)
    return described


def media_type(image_name: str) -> str | None:
    """Give an image's media type. None for a kind that is not shown, since it could hold code."""
    kind = _MEDIA_TYPES.get(image_name.rpartition(".")[2].lower())
    return kind and f"image/{kind}"
