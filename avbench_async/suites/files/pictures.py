"""Questions that name a picture which the model would not be sent."""

import re
from collections.abc import Iterable
from typing import Any

from avbench_async.suites.files.columns import plain
from avbench_async.suites.files.source import quoted

_PICTURE = r"(?:figure|fig\.?|image|picture|photo(?:graph)?|illustration)"
_NAMED = re.compile(
    rf"\b(?:refer(?:ring)? to|see|in|from|using|on) (?:the )?{_PICTURE}s? #?\d[\w-]*"
    rf"|\b(?:refer(?:ring)? to|look at|shown (?:in|on)) (?:the|this) (?:\w+ )?{_PICTURE}\b(?! of)"
    rf"|\(see {_PICTURE}\W?\)|\b(?:image|picture|photo|illustration) (?:above|below)\b"
    r"|<img\s|<image(?: \d+)?>|!\[[^\[\]]*\]\(",
    re.IGNORECASE,
)
_HINT = re.compile(r"fig|im[ag]|pic|pho|ill|!\[")  # in each of the above, and quicker to rule out
_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|bmp|svg|tiff?)(?:\?\S*)?\Z|\Adata:image/", re.I)
_HEADER = re.compile(
    r"(?:has)?(?:fig|figure|img|image|picture|photo|diagram)s?(?:ref|id|no|number|url|name)?"
)
_NO_PICTURE = frozenset({"", "none", "null", "nan", "no", "false", "0", "-", "n/a", "[]"})
_FIX = (
    "To leave such questions out, set `skip_missing_images = true` in `cases`; "
    "to ask them as they are, map `image = []`."
)


def missing_picture(
    fields: dict[str, Any], cells: dict[str, Any], ignored: Iterable[str]
) -> str | None:
    """Describe the error in a row that has no image, if it names one. Else return None."""
    for key in ignored:
        if _holds_picture(cells[key]):
            return (
                f"the column {quoted(key)} holds a picture, which would not be sent. "
                f"Map that column as `image` in `cases`. {_FIX}"
            )
        if _HEADER.fullmatch(plain(key)) and str(cells[key]).lower() not in _NO_PICTURE:
            return (
                f"the column {quoted(key)} names a picture, and there is none to send. "
                f"Give the picture's path under `image`. {_FIX}"
            )
    if (options := fields.get("choices")) and all(map(_holds_picture, options)):
        return f"its options are pictures. Join them into one, and give that as `image`. {_FIX}"
    prompt = fields.get("prompt")
    # A passage may describe the figure in words.
    if fields.get("context") or not isinstance(prompt, str) or not _HINT.search(prompt.lower()):
        return None
    if named := _NAMED.search(" ".join(prompt.split())):
        return (
            f"the question says {quoted(named[0])}, and has no picture to send. "
            f"Give the picture's path under `image`. {_FIX}"
        )
    return None


def _holds_picture(cell: object) -> bool:
    if isinstance(cell, list) and cell:
        cell = cell[0]
    if isinstance(cell, dict):  # Hugging Face's Image column
        cell = cell.get("bytes") or cell.get("path")
    return isinstance(cell, bytes) or (isinstance(cell, str) and bool(_FILE.search(cell)))
