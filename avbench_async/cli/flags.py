"""The flags that `run` and `check` share."""

from collections.abc import Callable
from pathlib import Path

import click

_PATH = click.Path(path_type=Path)
_RUN_OPTIONS = [
    click.argument("bench", required=False, type=_PATH),
    click.option("--fresh", is_flag=True, help="Start a new run, even if the last is unfinished."),
    click.option(
        "--resume",
        metavar="DIR|latest",
        help="Bring this run up to date, asking only what is missing or changed.",
    ),
    click.option(
        "--reuse", is_flag=True, help="Start a new run, and ask only what no earlier run holds."
    ),
    click.option("--settle", is_flag=True, help="Ask in rounds until the best model is known."),
    click.option("--mode", "modes", multiple=True, help="Only text, image or qa cases."),
    click.option("--category", "categories", multiple=True, help="Only this topic."),
    click.option(
        "--limit", type=click.IntRange(1, 2**31 - 1), metavar="N", help="At most N cases."
    ),
    click.option(
        "--seed", type=int, metavar="S", help="Draw other problems; with --limit, pick a sample."
    ),
    click.option("--cases", multiple=True, metavar="FILE", help="A case file, or a suite's name."),
    click.option(
        "--max-tokens",
        type=click.IntRange(1, 2**31 - 1),
        metavar="N",
        help="Cut every model's answers off at N tokens. 768 is AvBench's protocol.",
    ),
    click.option("--enable-python", is_flag=True, help="Offer every model confined Python."),
    click.option(
        "--config", "matrix", type=_PATH, help="An AvBench models.json, in place of BENCH."
    ),
    click.option("--model", "models", multiple=True, help="A model to ask, in place of BENCH."),
    click.option(
        "--provider",
        metavar="NAME",
        help="What serves --model, such as openai or local.  [default: ollama]",
    ),
    click.option("--base-url", metavar="URL", help="Where --model is served."),
    click.option("--api-key-env", metavar="NAME", help="The variable with that server's key."),
]
junit_option = click.option(
    "--junit",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="Write a JUnit test case for each model and claim.",
)


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_RUN_OPTIONS):
        command = option(command)
    return command
