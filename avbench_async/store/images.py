"""The images of a run folder, and charts.jsonl, which lists the charts that have been drawn.

A chart is drawn when a model first needs it. Until then its case has a name that starts with
`UNDRAWN`. A line of charts.jsonl is that name and the name of the image.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import orjson

from avbench_async.case import Case, image_name
from avbench_async.errors import UsageError
from avbench_async.store.files import own_file, replacing

IMAGES_FOLDER = "images"
_CHARTS_FILE = "charts.jsonl"


def image_path(folder: Path, name: str) -> Path:
    return folder / IMAGES_FOLDER / Path(name).name


def read_stored_image(folder: Path, name: str) -> bytes | None:
    """Return an image of a run. Returns None if it is missing, is a link or has been changed."""
    path = image_path(folder, name)
    if path.is_symlink() or path.parent.is_symlink() or not path.is_file():
        return None
    content = path.read_bytes()
    return content if image_name(content, name.rpartition(".")[2]) == name else None


def write_images(folder: Path, images: Mapping[str, Path | bytes]) -> None:
    """Copy the images in, so that a later edit changes no question."""
    for name, source in images.items():
        if read_stored_image(folder, name):
            continue
        content = source if isinstance(source, bytes) else source.read_bytes()
        if isinstance(source, Path) and image_name(content, name.rpartition(".")[2]) != name:
            raise UsageError(f"{source} changed after it was read. Run the command again.")
        _write_image(folder, name, content)


def write_chart(folder: Path, undrawn_name: str, png: bytes) -> str:
    """Store a chart, and return the name of its image."""
    name = image_name(png, "png")
    _write_image(folder, name, png)
    with own_file(folder, _CHARTS_FILE).open("ab") as file:
        # The newline comes first, so that a torn line does not spoil this one.
        file.write(b"\n" + orjson.dumps([undrawn_name, name]))
    return name


def read_chart_names(folder: Path) -> dict[str, str]:
    """Return the image name of each drawn chart, by its undrawn name."""
    names = {}
    with suppress(FileNotFoundError), own_file(folder, _CHARTS_FILE).open("rb") as file:
        for line in file:
            with suppress(ValueError, TypeError):  # an empty or torn line
                undrawn_name, name = orjson.loads(line)
                names[undrawn_name] = str(name)
    return names


def with_chart(case: Case, chart_names: Mapping[str, str]) -> Case:
    """Return `case` with the name of its image, if it has a chart that is drawn."""
    if case.image and (name := chart_names.get(case.image)):
        return replace(case, image=name)
    return case


def _write_image(folder: Path, name: str, content: bytes) -> None:
    path = image_path(folder, name)
    if path.parent.is_symlink():
        raise UsageError(f"{path.parent} is a link. Delete it, and the images are stored again.")
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        file.write(content)
