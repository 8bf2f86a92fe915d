"""Writing a case file and loading it, for the tests of the loaders."""

import io
import json

import pytest
from PIL import Image

from avbench_async.aviation import SUITES
from avbench_async.config import CaseSource, Families
from avbench_async.errors import UsageError
from avbench_async.suites import load_cases
from avbench_async.suites.filters import select


def load_suite(sources, base, families, *, needs_checks, filters=None):
    suite = load_cases(sources, base, families, SUITES, needs_checks=needs_checks).suite
    return select(suite, filters) if filters else suite


def load(folder, files, *, needs_checks=True):
    """Load `files`, a dict of names and contents: text, bytes, JSON data, or None if written."""
    for name, content in files.items():
        if content is not None:
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return load_suite(list(files), folder, Families(variants=1), needs_checks=needs_checks)


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def mapped(folder, name, text, *, keeps_rows=False, answer_line=None, **mapping):
    """Write one file, and load it with a column mapping."""
    (folder / name).write_text(text, encoding="utf-8")
    options = {"needs_checks": True, "keeps_rows": keeps_rows, "answer_line": answer_line}
    return load_cases([CaseSource(file=name, **mapping)], folder, Families(), {}, **options)


def problems(folder, files, **options):
    with pytest.raises(UsageError) as caught:
        load(folder, files, **options)
    return caught.value.problems


def problem(folder, files, **options):
    """The one thing that is wrong with `files`."""
    (only,) = problems(folder, files, **options)
    return only


def case(**fields):
    return {"id": "c1", "prompt": "Why?", "checks": {"terms": ["lift"]}} | fields


def picture(kind="PNG", size=(64, 64), colour="navy"):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, kind)
    return file.getvalue()
