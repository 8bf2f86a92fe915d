"""What is worth saying before a run starts."""

from collections.abc import Iterator, Sequence

from avbench_async.case import Case
from avbench_async.config.models import FIRST_CAP
from avbench_async.config.providers import PROVIDERS
from avbench_async.engine.needs import longest_prompt, prompt_tokens
from avbench_async.engine.stored import StoredRecords
from avbench_async.errors import UsageError
from avbench_async.runner.counts import Counts
from avbench_async.runner.feed import CaseFeed
from avbench_async.runner.session import Session
from avbench_async.runner.spec import RunSpec
from avbench_async.store.folders import newest_run
from avbench_async.store.journal import Journal
from avbench_async.store.plan import PlannedModel
from avbench_async.suites.describe import file_notices
from avbench_async.text import counted


def about_settings(spec: RunSpec, narrowed_from: int | None) -> Iterator[str]:
    if narrowed_from:
        yield (
            f"This run has {narrowed_from:,} cases, and these flags keep {spec.case_count:,}. "
            "The reports will cover only those. The other answers are kept."
        )
    if spec.config.judge and not any(scorer.judge for scorer in spec.plan.scorers):
        yield f'{spec.origin}: [judge] is not used. To use it, add "judge" to `scorers`.'
    if spec.config.settle and not spec.plan.settle:
        yield "Settling needs two or more models, or [[require]]. So each case is asked once."
    if spec.config.rotate_choices and spec.plan.repeats == 1:
        yield "rotate_choices moves the options from repeat to repeat. Set `repeats` above 1."
    if unseen := [c for c in spec.suite.cases if c.image and spec.plan.only_blind_judges(c)]:
        yield (
            f"The judge sees no image, so it cannot rate {counted(len(unseen), 'case')} with an "
            f"image and no reference, such as {unseen[0].id}. Their answers are kept, and left out "
            "of the scores. Give each a reference."
        )
    for file in spec.files:
        yield from file_notices(file)
    yield from spec.overrides.contestants.notices


def changed_model(name: str, how: str, *, is_finished: bool) -> str:
    if is_finished:
        return f"{name} {how}. It has finished, so the run keeps its answers; see --reuse."
    return f"{name} {how}, so its answers are not reused."


def what_is_asked(session: Session, feed: CaseFeed) -> str:
    """Say how many requests a session will make, as far as that is known at its start."""
    if feed.rule:
        asks = (
            "0 requests to ask" if feed.is_empty else "asking in rounds until the result is settled"
        )
        return f"{asks}, {feed.counts.kept.total():,} reused"
    if feed.cases.has_more:
        return f"up to {feed.planned:,} answers to ask for, 0 reused"
    return feed.counts.in_words(session.sources)


def reuse_hint(session: Session) -> str:
    """Tell a new run of the answers that `--reuse` would take from the latest run of its name."""
    spec = session.spec
    try:
        latest = None if session.reuses else newest_run(spec.results, spec.plan.name)
    except UsageError:  # a run that cannot be read is no reason not to start another
        return ""
    if not latest:
        return ""
    with Journal(latest) as journal:
        counts = Counts(session, StoredRecords(journal)).add(spec.suite.cases)
    kept = sum(counts.kept[answers] for answers in session.answers)
    is_all = not (spec.suite.families and (spec.later_variants or spec.plan.settle))
    answers = f"{'' if is_all else 'at least '}{counted(kept, 'answer')}"
    return f" `--reuse` would take {answers} from {latest.name}." if kept else ""


def warn_of_models(session: Session) -> list[str]:
    """Say what may go wrong with a model, and return a line for each that would do nothing."""
    models, cases = [answers.model for answers in session.answers], session.spec.suite.cases
    for line in small_contexts(models, cases):
        session.notify(line)
    return [
        f"{model.name} would skip every case: {model.cannot_take(cases[0])}. Remove it, "
        "or correct its `vision` or `tools` setting or its server's."
        for model in models
        if all(model.cannot_take(case) for case in cases)
    ]


def small_contexts(models: Sequence[PlannedModel], cases: Sequence[Case]) -> Iterator[str]:
    """Yield a line for each model whose context may be too small for a prompt and its answer."""
    tokens: list[int] = []
    for model in models:
        given, provider = model.generation, PROVIDERS.get(model.provider)
        if not (size := given.context or model.facts.context):
            continue
        # Few answers use all of a large max_tokens.
        answer = given.max_tokens or FIRST_CAP
        room = size - min(answer, size // 4)
        if not tokens and longest_prompt(cases) > room:
            tokens = list(map(prompt_tokens, cases))
        pairs = zip(tokens, cases, strict=False)
        if long := [n for n, case in pairs if n > room and not model.cannot_take(case)]:
            needed = 1 << (max(long) + answer).bit_length()
            fix = f"Set the server's context to {needed}"
            if provider and provider.sets_context:
                fix = "Remove generation.context" if given.context else "Use another model"
            yield (
                f"{model.name} has a context of {size:,} tokens, which may be too small for "
                f"{counted(len(long), 'case')}. Such a case is an error, never a wrong answer. "
                f"{fix}, or for long documents lower families.document_tokens."
            )
