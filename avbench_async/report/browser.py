"""The data of the page's case browser: whole cases, as many as fit a budget."""

import random
from array import array
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import Any

import orjson

from avbench_async.analysis.tally import RunTally
from avbench_async.case import Case
from avbench_async.report.json_file import JsonFile
from avbench_async.report.markup import has_markup, render_markup
from avbench_async.store.reviews import answer_id
from avbench_async.store.run import StoredRun

MOST_RESULTS = 5_000
MOST_TEXT_BYTES = 10_000_000
MOST_RENDERED_BYTES = 5_000_000  # which limits the time spent on Markdown and LaTeX
MOST_IMAGE_BYTES = 8_000_000
LONGEST_TEXT = 20_000
_FEWEST_REPEATS = 3
_MEDIA_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}
_CASE_FIELDS = (
    *("id", "category", "mode", "family", "difficulty", "size"),
    *("context", "messages", "image", "reference", "rubric", "source", "wording"),
)


@dataclass(slots=True)
class Shown:
    """How much has been put in the page so far."""

    cases: int = 0
    results: int = 0
    text_bytes: int = 0
    rendered_bytes: int = 0
    unrendered: int = 0  # answers that came after the budget for rendering was used up
    images: dict[str, None] = field(default_factory=dict)  # their names, in order


class Browser:
    """Streams the JSON of the cases and of their images."""

    def __init__(self, run: StoredRun, tally: RunTally, results: JsonFile) -> None:
        self._run, self._tally, self._results = run, tally, results
        per_repeat = max(len(run.cases) * len(run.plan.models), 1)
        self._repeats = max(MOST_RESULTS // per_repeat, _FEWEST_REPEATS)

    def cases(self, shown: Shown) -> Iterator[bytes]:
        """The JSON of each case with its results. Each is added to `shown`."""
        with self._results.open_for_reading() as reader:
            for place, missed in self._by_priority():
                if shown.results >= MOST_RESULTS or shown.text_bytes >= MOST_TEXT_BYTES:
                    return
                case = self._run.cases[place]
                stored = self._some_repeats(self._results.read_case(reader, place))
                results = [self._encode_result(case, result, shown) for result in stored]
                shown.cases += 1
                shown.results += len(results)
                if case.image:
                    shown.images[case.image] = None
                question = orjson.Fragment(_encode(_describe(case), shown))
                yield orjson.dumps(
                    {"place": place, "missed": missed, "case": question, "results": results}
                )

    def _encode_result(self, case: Case, result: Any, shown: Shown) -> orjson.Fragment:
        if self._tally.judged and self._tally.judge_disagrees(result):
            result["judge_disagrees"] = True
        return _encode_result(case.at_repeat(result["repeat"]), case.question, result, shown)

    def images(self, names: Iterable[str]) -> Iterator[bytes]:
        """The JSON of a [name, data address] pair for each of `names` that fits the budget."""
        size = 0
        for name in names:
            kind = _MEDIA_TYPES.get(name.rpartition(".")[2].lower())
            content = self._run.image(name) if kind else None
            if content and size + len(content) <= MOST_IMAGE_BYTES:
                size += len(content)
                yield orjson.dumps(
                    [name, f"data:image/{kind};base64,{b64encode(content).decode()}"]
                )

    def _by_priority(self) -> Iterator[tuple[int, int]]:
        """Places, and whether all missed the case, taken in turn from each kind of case.

        A kind is a combination of marks, such as failed by some and with an error. So a rare
        kind is shown whole, and a common one by a sample that is the same each time.
        """
        missed = bytearray(len(self._tally.marks))
        for place in self._tally.missed_by_all():
            missed[place] = 1
        kinds: defaultdict[tuple[int, int], array[int]] = defaultdict(lambda: array("I"))
        for place, mark in enumerate(self._tally.marks):
            if self._results.has_results(place):
                kinds[mark, missed[place]].append(place)
        draw = random.Random(0)
        samples = [draw.sample(places, min(len(places), MOST_RESULTS)) for places in kinds.values()]
        for chosen in chain.from_iterable(zip_longest(*samples)):
            if chosen is not None:
                yield chosen, missed[chosen]

    def _some_repeats(self, results: Iterable[bytes]) -> Iterator[dict[str, Any]]:
        """Each model's first repeats, and a few later ones that are unusual."""
        later: Counter[str] = Counter()
        for result in map(orjson.loads, results):
            if result["repeat"] < self._repeats:
                yield result
            elif (
                result["status"] in ("error", "ungraded") or result["unsafe"] or "review" in result
            ):
                later[result["model"]] += 1
                if later[result["model"]] <= _FEWEST_REPEATS:
                    yield result


def _describe(case: Case) -> dict[str, Any]:
    fields = {name: value for name in _CASE_FIELDS if (value := getattr(case, name))}
    # The page shows the context apart from the question.
    return fields | {"question": (replace(case, context=None) if case.context else case).question}


def _encode_result(
    case: Case, shown_question: str, result: dict[str, Any], shown: Shown
) -> orjson.Fragment:
    if result["prompt"] == shown_question:
        del result["prompt"]
    rendered = b""
    if (answer := result["answer"]) is not None:
        result["answer_id"] = answer_id(case, answer)
        rendered = _render(_shortened(answer), shown)
    encoded = _encode(result, shown)
    return orjson.Fragment(b'%b,"rendered":%b}' % (encoded[:-1], rendered) if rendered else encoded)


def _render(answer: str, shown: Shown) -> bytes:
    if not has_markup(answer):
        return b""
    if shown.rendered_bytes >= MOST_RENDERED_BYTES:
        shown.unrendered += 1
        return b""
    rendered = orjson.dumps(tree) if (tree := render_markup(answer)) else b""
    shown.rendered_bytes += max(len(rendered), len(answer))
    return rendered


def _encode(value: dict[str, Any], shown: Shown) -> bytes:
    if len(encoded := orjson.dumps(value)) > LONGEST_TEXT:
        encoded = orjson.dumps(_shortened(orjson.loads(encoded)))
    shown.text_bytes += len(encoded)
    return encoded


def _shortened(value: Any) -> Any:
    """`value` with the middle taken out of each long text, since an answer commits at its end."""
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value]
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        half, cut = LONGEST_TEXT // 2, len(value) - LONGEST_TEXT
        return f"{value[:half]}\n[{cut:,} characters left out: see results.json]\n{value[-half:]}"
    return value
