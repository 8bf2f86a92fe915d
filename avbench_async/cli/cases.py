"""`avbench cases`."""

from pathlib import Path

import click

from avbench_async.errors import UsageError
from avbench_async.text import counted, printable


@click.command()
@click.argument("suite")
@click.option(
    "--variants",
    type=click.IntRange(1, 1000),
    default=4,
    metavar="N",
    show_default=True,
    help="Cases to draw from each family.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    default=1,
    metavar="S",
    show_default=True,
    help="Another seed draws other cases.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False),
    help="The JSON file to write.",
)
def cases(suite: str, variants: int, seed: int, out: Path) -> None:
    """Write a suite as JSON, with its images beside it.

    SUITE is a built-in suite, such as core or operations, or any case file that `run` reads.

    \b
    Example:
      avbench cases families --variants 4 --seed 1 --out drawn.json
    """
    from avbench_async.aviation import SUITES
    from avbench_async.config import Families
    from avbench_async.suites import export_suite, load_cases

    if out.exists() and Path(suite).exists() and out.samefile(suite):
        raise UsageError(f"--out: {out} is the file being read. Name another.")
    settings = Families(variants=variants, seed=seed)
    drawn = load_cases(
        [suite], Path(), settings, SUITES, needs_checks=False, answer_line=True
    ).suite
    export_suite(drawn, out)
    images = counted(len(drawn.images), "image")
    click.echo(printable(f"Wrote {counted(len(drawn.cases), 'case')} and {images} to {out}."))
