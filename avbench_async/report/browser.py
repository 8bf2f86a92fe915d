"""The cases that report.html holds: whole ones, as many as fit a budget."""

import random
from array import array
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import orjson

from avbench_async.analysis.tally import RunTally
from avbench_async.case import Case
from avbench_async.report.entries import describe_case, describe_result, media_type
from avbench_async.report.json_file import JsonFile
from avbench_async.report.markup import has_markup, render_markup
from avbench_async.results.result import Result
from avbench_async.store.run import StoredRun

MOST_RESULTS = 5_000
MOST_TEXT_BYTES = 10_000_000
MOST_RENDERED_BYTES = 5_000_000  # which limits the time spent on Markdown and LaTeX
MOST_IMAGE_BYTES = 8_000_000
LONGEST_TEXT = 20_000
_FEWEST_REPEATS = 3


@dataclass(slots=True)
class Shown:
    """How much has been put in the page so far."""

    cases: int = 0
    results: int = 0
    text_bytes: int = 0
    rendered_bytes: int = 0
    unrendered: int = 0  # answers that came after the budget for rendering was used up
    image_bytes: int = 0


class Browser:
    """Streams the JSON of the cases, and then that of their images."""

    def __init__(self, run: StoredRun, tally: RunTally, results: JsonFile) -> None:
        self._run, self._tally, self._results = run, tally, results
        per_repeat = max(len(run.cases) * len(run.plan.models), 1)
        self._repeats = max(MOST_RESULTS // per_repeat, _FEWEST_REPEATS)
        self._is_sample = per_repeat > MOST_RESULTS
        self._images: dict[str, bytes] = {}
        self.shown = Shown()

    def cases(self) -> Iterator[bytes]:
        """Yield the JSON of each case with its results, and count it in `shown`."""
        shown = self.shown
        with self._results.open_for_reading() as reader:
            for place, missed in self._by_priority():
                if shown.results >= MOST_RESULTS or shown.text_bytes >= MOST_TEXT_BYTES:
                    return
                case = self._run.cases[place]
                # A sample is better made of cases that can be seen whole.
                if case.image and not self._has_room_for(case.image) and self._is_sample:
                    continue
                results = self._results.read_case(reader, place)
                if self._run.plan.repeats > self._repeats:
                    results = self._some_repeats(results)
                yield self._encode(case, results, {"place": place, "missed": missed})

    def images(self) -> Iterator[bytes]:
        """Yield the JSON of a [name, data address] pair for each image that had room."""
        for name, content in self._images.items():
            address = f"data:{media_type(name)};base64,{b64encode(content).decode()}"
            yield orjson.dumps([name, address])

    def _has_room_for(self, image: str) -> bool:
        """Keep an image for the page, unless the budget for images is used up."""
        if image in self._images:
            return True
        if self.shown.image_bytes > MOST_IMAGE_BYTES:
            return False
        content = self._run.image(image) if media_type(image) else None
        if content and len(content) <= MOST_IMAGE_BYTES:
            self._images[image] = content
            self.shown.image_bytes += len(content)
        return True

    def _by_priority(self) -> Iterator[tuple[int, int]]:
        """Yield places, and whether all missed the case, in turn from each kind of case.

        A kind is a combination of marks, such as failed by some and with an error. So a rare
        kind is shown whole, and a common one by a sample that is the same each time.
        """
        missed = bytearray(len(self._tally.marks))
        for place in self._tally.missed_by_all():
            missed[place] = 1
        kinds: defaultdict[tuple[int, int], array[int]] = defaultdict(lambda: array("I"))
        for place in self._results.places():
            kinds[self._tally.marks[place], missed[place]].append(place)
        draw = random.Random(0)
        samples = [draw.sample(places, min(len(places), MOST_RESULTS)) for places in kinds.values()]
        for chosen in chain.from_iterable(zip_longest(*samples)):
            if chosen is not None:
                yield chosen, missed[chosen]

    def _some_repeats(self, results: Iterable[Result]) -> Iterator[Result]:
        """Yield each model's first repeats, and a few later ones that are unusual."""
        later: Counter[str] = Counter()
        for result in results:
            if result["repeat"] < self._repeats:
                yield result
            elif (
                result["status"] in ("error", "ungraded") or result["unsafe"] or "review" in result
            ):
                later[result["model"]] += 1
                if later[result["model"]] <= _FEWEST_REPEATS:
                    yield result

    def _encode(self, case: Case, results: Iterable[Result], entry: dict[str, Any]) -> bytes:
        """Add a case and its results to `entry`, count them as shown, and return the JSON."""
        shown, rendered_bytes = self.shown, 0
        entry["case"], entry["results"] = describe_case(case), []
        for result in results:
            described = describe_result(case, result, self._tally.judge_disagrees(result))
            if result["answer"] and (rendered := self._render(result["answer"])):
                described["rendered"] = orjson.Fragment(rendered)
                rendered_bytes += len(rendered)
            entry["results"].append(described)
        if len(encoded := orjson.dumps(entry)) > LONGEST_TEXT:
            encoded = orjson.dumps(_shortened(entry))
        shown.cases += 1
        shown.results += len(entry["results"])
        shown.text_bytes += len(encoded) - rendered_bytes
        return encoded

    def _render(self, answer: str) -> bytes:
        if not has_markup(answer := _without_middle(answer)):
            return b""
        if self.shown.rendered_bytes >= MOST_RENDERED_BYTES:
            self.shown.unrendered += 1
            return b""
        rendered = orjson.dumps(tree) if (tree := render_markup(answer)) else b""
        self.shown.rendered_bytes += max(len(rendered), len(answer))
        return rendered


def _shortened(value: Any) -> Any:
    """Shorten each long text in `value`."""
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value]
    return _without_middle(value) if isinstance(value, str) else value


def _without_middle(text: str) -> str:
    """Take the middle out of a long text, since an answer commits at its end."""
    if len(text) <= LONGEST_TEXT:
        return text
    half, cut = LONGEST_TEXT // 2, len(text) - LONGEST_TEXT
    return f"{text[:half]}\n[{cut:,} characters left out: avbench view shows them]\n{text[-half:]}"
