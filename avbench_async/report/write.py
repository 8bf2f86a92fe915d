"""All four reports, from one pass over the journal."""

from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from avbench_async.analysis.summary import Summary, summarise
from avbench_async.analysis.tally import RunTally
from avbench_async.report.browser import Browser
from avbench_async.report.csv_file import CsvFile
from avbench_async.report.json_file import JsonFile
from avbench_async.report.markdown import render_markdown
from avbench_async.report.page import write_page
from avbench_async.results.reviews import Reviews
from avbench_async.store.files import remove_drafts, replacing
from avbench_async.store.journal import JOURNAL_FILE
from avbench_async.store.run import StoredRun

_LOCK_FILE = ".reports.lock"


class _Outdated(Exception):
    """While these reports were being made, the run went on and another command wrote its own."""


def write_reports(folder: Path) -> Summary:
    """Grade the run in `folder` and write its reports there.

    No report is replaced until all have been written, so a failure leaves the old set. Reports
    of an earlier state of a live run never replace those of a later state.
    """
    while True:
        with suppress(_Outdated):
            return _write_once(folder)


def _write_once(folder: Path) -> Summary:
    watched = folder / JOURNAL_FILE, folder / "results.json"
    before = [_version(path) for path in watched]
    with (
        ExitStack() as until_replaced,
        StoredRun(folder) as run,
        # The last is replaced first. The CSV is the one that a spreadsheet may hold locked.
        replacing(folder / "results.csv") as csv_file,
        replacing(folder / "report.md") as markdown_file,
        replacing(folder / "report.html") as page_file,
        replacing(folder / "results.json") as json_file,
    ):
        remove_drafts(folder)
        reviews = Reviews(run)
        reviews.save_pins()
        results = JsonFile(json_file)
        table = CsvFile(csv_file, [scorer.name for scorer in run.plan.scorers])
        tally = _grade(run, reviews, results, table)
        run.close()  # its index of the journal is the largest thing in memory
        summary = summarise(run, tally, reviews)
        results.finish(summary)
        markdown_file.write(render_markdown(summary).encode())
        write_page(page_file, summary, Browser(run, tally, results))
        until_replaced.enter_context(FileLock(folder / _LOCK_FILE))
        if all(_version(path) != old for path, old in zip(watched, before, strict=True)):
            raise _Outdated
    return summary


def _version(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file does."""
    try:
        stat = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def _grade(run: StoredRun, reviews: Reviews, results: JsonFile, table: CsvFile) -> RunTally:
    tally = RunTally(run)
    for batch in tally.add_all(run, reviews):
        for place, result in batch:
            results.add(place, result)
        for _, result in batch:
            if result:
                table.add(result)
    return tally
