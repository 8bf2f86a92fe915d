"""The images of a run. A chart is drawn when a model first needs it, and only once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import anyio
import orjson

from avbench_async.case import UNDRAWN, Case, Chart, image_name
from avbench_async.clients import Image
from avbench_async.clients.images import read_image
from avbench_async.errors import RequestError, UsageError
from avbench_async.store.images import (
    image_path,
    read_chart_names,
    read_stored_image,
    with_chart,
    write_chart,
    write_images,
)
from avbench_async.store.plan import case_lines


class RunImages:
    """`RunImages` names, draws and stores the images of a run's cases."""

    def __init__(
        self, sources: Mapping[str, Path | bytes | Chart], folder: Callable[[], Path]
    ) -> None:
        """`folder` gives the run folder. It is called only once the run has one."""
        self._files = {name: each for name, each in sources.items() if not callable(each)}
        self._charts = {name: each for name, each in sources.items() if callable(each)}
        self._folder = folder
        self._earlier: Sequence[Path] = ()
        self._names: dict[str, str] = {}  # the name of each drawn chart, by its undrawn name
        self._found: dict[str, Path | bytes] = {}  # a drawn chart, or the run folder that has it
        self._saved_in: Path | None = None
        self._saved: set[str] = set()  # the undrawn names of the charts that are in that folder
        self._drawing = anyio.Lock()
        self.read = lru_cache(maxsize=8)(self._read)

    def with_charts(self, drawn: Iterable[tuple[Case, Chart | None]]) -> list[Case]:
        """Keep the charts of newly drawn cases, and return those cases."""
        cases = []
        for case, chart in drawn:
            cases.append(case)
            if case.image and chart:
                self._charts[case.image] = chart
        return cases

    def forget(self, case: Case) -> None:
        """Free the chart of a finished case, if no model needed it drawn."""
        if case.image and case.image not in self._names:
            self._charts.pop(case.image, None)

    def learn_from(self, folders: Sequence[Path]) -> None:
        """Name the charts that these runs drew, since their answers are found by those names."""
        self._earlier = folders
        for folder in folders:
            for undrawn_name, name in read_chart_names(folder).items():
                if undrawn_name not in self._names and read_stored_image(folder, name):
                    self._names[undrawn_name], self._found[undrawn_name] = name, folder

    @cached_property
    def _drawn_before(self) -> set[str]:
        """The ids of the cases that had a picture in an earlier run."""
        ids = set()
        for folder in self._earlier:
            drawn = read_chart_names(folder)
            with suppress(UsageError, ValueError, LookupError):  # its plan is missing or damaged
                for case in (orjson.loads(x) for x in case_lines(folder) if b'"image":"' in x):
                    image = case["image"] or UNDRAWN
                    if not drawn.get(image, image).startswith(UNDRAWN):
                        ids.add(case["id"])
        return ids

    def named(self, case: Case) -> Case:
        """Return `case` with the name of its image, if it has a chart that was ever drawn."""
        # Other code gives a chart another undrawn name, and may yet draw the same picture.
        name = case.image
        if name in self._charts and name not in self._names and case.id in self._drawn_before:
            self._found[name] = png = self._charts[name]()
            self._names[name] = image_name(png, "png")
        return with_chart(case, self._names)

    def save(self) -> None:
        """Put into the run folder each image that it lacks, but for those not drawn yet."""
        if (folder := self._folder()) != self._saved_in:
            write_images(folder, self._files)
            self._saved_in, self._saved = folder, set()
        for undrawn_name in (self._names.keys() & self._charts.keys()) - self._saved:
            self._save_chart(folder, undrawn_name)

    def _save_chart(self, folder: Path, undrawn_name: str) -> None:
        found = self._found.pop(undrawn_name, None)
        png = (
            read_stored_image(found, self._names[undrawn_name])
            if isinstance(found, Path)
            else found
        )
        if not (png and found == folder):
            write_chart(folder, undrawn_name, png or self._charts[undrawn_name]())
        self._saved.add(undrawn_name)

    async def drawn(self, case: Case) -> Case:
        """Return `case` with its chart drawn and stored. Raises `RequestError` if that fails."""
        assert case.image
        async with self._drawing:  # matplotlib is not made for threads
            if case.image not in self._names:
                if not (chart := self._charts.get(case.image)):
                    raise RequestError("chart", "the case is no longer needed")
                try:
                    png = await anyio.to_thread.run_sync(chart)
                except UsageError as error:
                    raise RequestError("chart", str(error)) from None
                self._names[case.image] = write_chart(self._folder(), case.image, png)
                self._saved.add(case.image)
        return with_chart(case, self._names)

    def _read(self, name: str) -> Image:
        self.save()  # the image may be one that an earlier run drew
        return read_image(image_path(self._folder(), name))


def is_undrawn(case: Case) -> bool:
    return bool(case.image and case.image.startswith(UNDRAWN))
