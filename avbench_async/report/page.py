"""report.html: one file, with its style, script and images inside, that fetches nothing."""

from typing import BinaryIO

from avbench_async.report.browser import Browser
from avbench_async.report.markdown import render_markdown
from avbench_async.report.summary import Summary


def write_page(file: BinaryIO, summary: Summary, browser: Browser) -> None:
    file.write(f"<!doctype html><meta charset=utf-8><pre>{render_markdown(summary)}</pre>".encode())
