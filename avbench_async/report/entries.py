"""A case and its results as the page's script takes them, from report.html or from the viewer."""

from dataclasses import asdict, replace
from itertools import compress
from operator import attrgetter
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
_fields_of = attrgetter(*_CASE_FIELDS)


def describe_case(case: Case) -> dict[str, Any]:
    values = _fields_of(case)
    fields = dict(compress(zip(_CASE_FIELDS, values, strict=True), values))
    if case.messages:
        fields["messages"] = list(map(asdict, case.messages))
    # The page shows the context apart from the question.
    fields["question"] = (replace(case, context=None) if case.context else case).question
    return fields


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
