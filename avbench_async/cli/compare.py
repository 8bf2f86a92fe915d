"""`avbench compare`."""

import json
import math
import sys
from dataclasses import asdict, replace
from pathlib import Path

import click

from avbench_async.cli import exits
from avbench_async.cli.flags import junit_option
from avbench_async.errors import UsageError

_FORMAT = 1
_STATUSES = {"passed": 0, "failed": exits.BELOW_GATE, "unsure": exits.MISSING_RESULTS}


@click.command()
@click.argument("folders", metavar="DIR DIR...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the comparison as JSON.")
@click.option(
    "--fail-if-worse",
    is_flag=True,
    help="Exit 3 if a model is clearly worse, overall or in a topic, and 1 if it cannot tell.",
)
@click.option(
    "--margin",
    type=click.FloatRange(0, 1),
    default=0.03,
    metavar="X",
    help="A fall above this that could be chance exits 1.  [default: 0.03]",
)
@junit_option
def compare(
    folders: tuple[Path, ...], as_json: bool, fail_if_worse: bool, margin: float, junit: Path | None
) -> None:
    """Compare runs on the cases that they share, and say what got better or worse.

    \b
    Example:
      avbench compare results/20261007T210421Z-overnight results/20261008T203000Z-overnight
    """
    from avbench_async.analysis.compare import compare_runs
    from avbench_async.cli.screen import Screen
    from avbench_async.report.comparison import junit_cases, notes, show_comparison
    from avbench_async.report.junit import write_junit

    if len(folders) < 2:
        raise UsageError("compare needs two or more run folders, the earliest first.")
    if math.isnan(margin):  # which passes click's range
        raise click.BadParameter("should be from 0 to 1.", param_hint="--margin")
    found = compare_runs(folders, margin)
    if not (found.shared_cases or (fail_if_worse and found.gate == "unsure")):
        raise UsageError(
            f"{', '.join(map(str, folders))}: these runs share no unchanged case. "
            "Compare runs of the same cases, with the same seed.",
            *notes(found),
        )
    if junit:
        write_junit(junit, "avbench compare", junit_cases(found))
    if as_json:
        worse = [c.test.a for c in found.changes if "failed" in map(c.gate, c.claims)]
        head = {"format": _FORMAT, "gate": found.gate, "worse": worse, "notes": [*notes(found)]}
        tested = [change for change in found.changes if change.claims[0].outcome != "reused"]
        click.echo(json.dumps(head | asdict(replace(found, changes=tested)), indent=2))
    else:
        show_comparison(Screen().console, found)
    if fail_if_worse:
        sys.exit(_STATUSES[found.gate])
