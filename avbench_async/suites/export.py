"""Writing a suite as a case file that loads back unchanged."""

from pathlib import Path
from typing import Any

import orjson

from avbench_async.case import CASE, Case, Suite
from avbench_async.errors import UsageError
from avbench_async.families.suite import with_charts
from avbench_async.store.files import replacing
from avbench_async.suites.load import TABLE_SUFFIXES


def export_suite(suite: Suite, out: Path) -> None:
    """Write `{"cases": [...]}` to `out`, and the images to a folder beside it."""
    if out.is_dir() or out.suffix.lower() in TABLE_SUFFIXES:
        raise UsageError(f"{out}: cases are written as one JSON file. Name one that ends in .json.")
    if played := next((case for case in suite.cases if case.episode), None):
        raise UsageError(f"{played.id} is an episode with tools, which a case file cannot hold.")
    suite = with_charts(suite)
    folder = f"{out.stem}-images"
    document = {"cases": [_written(case, folder) for case in suite.cases]}
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        for name, image in suite.images.items():
            assert not callable(image)
            content = image if isinstance(image, bytes) else image.read_bytes()
            (out.parent / folder).mkdir(exist_ok=True)
            (out.parent / folder / name).write_bytes(content)
        with replacing(out) as file:
            file.write(orjson.dumps(document, option=orjson.OPT_INDENT_2) + b"\n")
    except OSError as error:
        raise UsageError(f"{out} cannot be written ({error}). Choose another place.") from None


def _written(case: Case, folder: str) -> dict[str, Any]:
    fields = CASE.dump_python(case, exclude_none=True)
    fields["checks"] = {key: check for key, check in fields["checks"].items() if check}
    if case.image:
        fields["image"] = f"{folder}/{case.image}"
    return {key: value for key, value in fields.items() if value}
