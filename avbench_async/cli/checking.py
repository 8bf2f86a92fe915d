"""The work of `check`. It is apart from the command so that `--help` need not import it."""

from functools import partial

import anyio

from avbench_async.aviation import SUITES
from avbench_async.cli.options import RunOptions
from avbench_async.cli.screen import Screen
from avbench_async.engine.answers import first_messages
from avbench_async.errors import ungrouped
from avbench_async.runner.preview import preview
from avbench_async.suites.describe import describe_file
from avbench_async.text import counted


def check_and_preview(options: RunOptions) -> None:
    screen = Screen()
    spec, folder = options.resolve(draws_all=True)
    first = spec.plan.models[0]
    for file in spec.files:
        screen.say(f"{file.name}: {counted(len(file.cases), 'case')}")
        if file.name not in SUITES:
            for line in describe_file(file, partial(first_messages, first)):
                screen.say(line)
    with ungrouped():
        found = anyio.run(partial(preview, spec, folder, screen.say, reuse=options.reuse))
    cases = spec.suite.cases
    screen.say(f"{spec.origin}: {counted(len(cases), 'case')}; every endpoint and model answers.")
    if vary := spec.config.vary:
        varied = [model.varied_from for model in spec.plan.models if model.varied_from]
        factors = [counted(len(set(varied)), "model")]
        factors += [f"{len(values)} of {key}" for key, values in vary.items()]
        screen.say(f"[vary] makes {counted(len(varied), 'set-up')}: {' times '.join(factors)}.")
    for source in found.sources:
        model = None if source.scorer else source.model
        skipped = spec.plan.repeats * sum(bool(model and model.cannot_take(c)) for c in cases)
        skips = f", {skipped:,} skipped (the model takes no images or no tools)" if skipped else ""
        screen.say(f"  {source.name}: {found.counts.in_words([source])}{skips}")
    action = f"continue {folder}" if folder else "start a new run"
    words = [
        f"`run` would {action}: {found.counts.in_words(found.sources)}.",
        found.estimate,
        spec.plan.settle and "Settling may take fewer requests, or many more: --for limits it.",
        found.reuse_hint.strip(),
    ]
    screen.say(" ".join(word for word in words if word))
