"""All four reports, from one pass over the journal."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path

from filelock import FileLock

from avbench_async.analysis.summary import Summary, summarise
from avbench_async.analysis.tally import RunTally
from avbench_async.report.browser import Browser
from avbench_async.report.csv_file import CsvFile
from avbench_async.report.json_file import JsonFile
from avbench_async.report.markdown import render_markdown
from avbench_async.report.page import write_page
from avbench_async.report.viewer.index import INDEX_FILE, IndexWriter
from avbench_async.results.reviews import Reviews
from avbench_async.store.files import file_version, remove_drafts, replacing
from avbench_async.store.journal import JOURNAL_FILE
from avbench_async.store.run import StoredRun

# Grading takes time by the length of the answers. This much takes a second or two.
MOST_UNINDEXED_BYTES = 4_000_000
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
    before = [file_version(path) for path in watched]
    with (
        ExitStack() as until_replaced,
        StoredRun(folder) as run,
        # The last is replaced first. The CSV is the one that a spreadsheet may hold locked.
        replacing(folder / "results.csv") as csv_file,
        replacing(folder / "report.md") as markdown_file,
        replacing(folder / "report.html") as page_file,
        replacing(folder / "results.json") as json_file,
        ExitStack() as index_file,
    ):
        remove_drafts(folder)
        reviews = Reviews(run)
        reviews.save()
        results = JsonFile(json_file)
        table = CsvFile(csv_file, [scorer.name for scorer in run.plan.scorers])
        tally = RunTally(run)
        index = _start_index(run, tally, index_file)
        for batch in tally.add_all(run, reviews):
            results.add(batch)
            table.add([result for _, result in batch if result])
            if index:
                index.add(batch)
        run.close()  # its index of the journal is the largest thing in memory
        summary = summarise(run, tally, reviews)
        results.finish(summary)
        if index:
            index.finish(summary)
        markdown_file.write(render_markdown(summary).encode())
        browser = Browser(run, tally, results)
        write_page(page_file, summary, tally.index.groups, browser, reviews.known_marks)
        until_replaced.enter_context(FileLock(folder / _LOCK_FILE))
        if all(file_version(path) != old for path, old in zip(watched, before, strict=True)):
            raise _Outdated
    return summary


def _start_index(run: StoredRun, tally: RunTally, stack: ExitStack) -> IndexWriter | None:
    """Start the viewer's index, if the run is too large for the viewer to grade as it opens."""
    if run.size <= MOST_UNINDEXED_BYTES:
        return None
    file = stack.enter_context(replacing(run.folder / INDEX_FILE))
    return stack.enter_context(closing(IndexWriter(file, run, tally)))
