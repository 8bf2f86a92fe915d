"""All four reports, from one pass over the journal."""

from pathlib import Path

from avbench_async.report.browser import Browser
from avbench_async.report.csv_file import CsvFile
from avbench_async.report.json_file import JsonFile
from avbench_async.report.markdown import render_markdown
from avbench_async.report.page import write_page
from avbench_async.report.results import Grader
from avbench_async.report.summary import Summary, summarise
from avbench_async.report.tally import RunTally
from avbench_async.store.files import replacing
from avbench_async.store.run import StoredRun


def write_reports(folder: Path) -> Summary:
    """Grade the run in `folder` and write its reports there.

    No report is replaced until all have been written, so a failure leaves the old set.
    """
    with (
        StoredRun(folder) as run,
        # The last is replaced first. The CSV is the one that a spreadsheet may hold locked.
        replacing(folder / "results.csv") as csv_file,
        replacing(folder / "report.md") as markdown_file,
        replacing(folder / "report.html") as page_file,
        replacing(folder / "results.json") as json_file,
    ):
        results = JsonFile(json_file)
        table = CsvFile(csv_file, [scorer.name for scorer in run.plan.scorers])
        tally = _grade(run, results, table)
        run.close()  # its index of the journal is the largest thing in memory
        summary = summarise(run, tally)
        results.finish(summary)
        markdown_file.write(render_markdown(summary).encode())
        write_page(page_file, summary, Browser(run, tally, results))
    return summary


def _grade(run: StoredRun, results: JsonFile, table: CsvFile) -> RunTally:
    grader = Grader(run.plan.scorers, run.plan.pass_threshold)
    tally, repeats = RunTally(run), range(run.plan.repeats)
    for place, case in enumerate(run.cases):
        for model_tally in tally.models:
            for repeat in repeats:
                outcome = run.outcome(model_tally.model, case, repeat)
                result = grader.result(outcome)
                model_tally.add(place, outcome, result)
                if result:
                    results.add(result)
                    table.add(result)
        results.end_case()
    return tally
