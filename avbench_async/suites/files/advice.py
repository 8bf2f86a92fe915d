"""What to say of a file that cannot be read without a column mapping."""

import json
from itertools import islice
from typing import Any

from avbench_async.config import CaseSource
from avbench_async.suites.files.guess import guess_mapping, leaves
from avbench_async.suites.files.nested import lists_of_objects

ROWS_IN_PYTHON = "Benchmark data"  # in place of a file's name
_MOST_LISTED = 30
_GUESSED = ("content", "context", "choices", "reference")


def mapping_advice(source: CaseSource, rows: list[dict[str, Any]]) -> str:
    """List the columns of a file's first `rows`, with their mapping if the rows bear one out."""
    given = source.model_dump(exclude_none=True, exclude={"file", *_GUESSED})
    names, guess = list(leaves(rows[0])), guess_mapping(rows)
    if not guess and not source.rows and (nested := _nested_guess(rows[0])):
        names, guess = nested
    listed = f"Its columns are {', '.join(map(repr, names[:_MOST_LISTED]))}."
    if guess and given | guess != _as_written(source):
        entry = as_entry(source, **(given | guess))
        return f"{listed} Say which is which: check this guess, and put it in `cases`.\n{entry}"
    return (
        f"{listed} Say in `cases` which is which: give the file as a table with `content` and "
        "`reference`, and with `choices` if it has options."
    )


def rows_advice(source: CaseSource, document: dict[str, Any]) -> str | None:
    """Say where in `document` the questions may be. None if it has no list of objects."""
    if nested := _nested_guess(document):
        entry = as_entry(source, **nested[1])
        return f"Say where its questions are: check this guess, and put it in `cases`.\n{entry}"
    if not (lists := dict(islice(lists_of_objects(document), 3))):
        return None
    shapes = [
        f"{path!r} (with {', '.join(map(repr, list(leaves(rows[0]))[:_MOST_LISTED]))})"
        for path, rows in lists.items()
    ]
    return (
        f"Its lists are {'; '.join(shapes)}. In `cases`, give the list of questions as `rows`, "
        "and their keys as `content` and `reference`."
    )


def as_entry(source: CaseSource, **keys: object) -> str:
    """Write an indented entry of `cases`, in TOML, or the argument that does the same in Python."""
    if source.file == ROWS_IN_PYTHON:
        return f"  In Python, give Benchmark: columns={keys}"
    pairs = {"file": source.file, **keys}.items()
    written = (f"{key} = {json.dumps(_single(value), ensure_ascii=False)}" for key, value in pairs)
    return f"  {{ {', '.join(written)} }}"


def _nested_guess(cells: dict[str, Any]) -> tuple[list[str], dict[str, Any]] | None:
    """Return the columns and the mapping of the one list in `cells` that holds questions."""
    guesses = [
        (list(leaves(rows[0])), {"rows": path, **guess})
        for path, rows in islice(lists_of_objects(cells), _MOST_LISTED)
        if (guess := guess_mapping(rows))
    ]
    # A list inside a question, such as its answers, sees that question's keys too.
    paths = [f"{guess['rows']}." for _, guess in guesses]
    return guesses[0] if guesses and all(path.startswith(paths[0]) for path in paths) else None


def _as_written(source: CaseSource) -> dict[str, object]:
    return source.model_dump(exclude_none=True, exclude={"file"})


def _single(value: object) -> object:
    return value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
