"""Before `--reuse` trusts a server that gives no digest, it asks a sample of the answers again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import anyio

from avbench_async.engine.answers import Answers
from avbench_async.engine.jobs import Job, JobSource
from avbench_async.engine.replicas import Replica
from avbench_async.errors import RequestError
from avbench_async.record import Record
from avbench_async.results.result import Grader
from avbench_async.runner.order import fair_order
from avbench_async.runner.reuse import has_no_digest
from avbench_async.runner.session import Session
from avbench_async.store.plan import PlannedScorer
from avbench_async.store.run import Outcome

# Batching changes a few greedy answers, in both directions. So a first sample agrees with at most
# one changed grade. With a few more, a larger one agrees if the changes are few and cancel out.
_FIRST_SAMPLE, _FULL_SAMPLE = 28, 100
_MOST_CHANGED_SHARE, _MOST_NET_SHARE = 0.12, 0.04
_SAME_GRADE = 0.15  # a judge may move by a point in ten

_Sample = list[tuple[Job, Record]]


async def spot_check(session: Session, replicas: Sequence[Replica]) -> None:
    """Let each model with no digest reuse from one earlier run, if it still answers as it did."""
    earlier = session.earlier_runs
    sources = list(filter(has_no_digest, session.sources if earlier.folders else ()))
    for source in sources:  # in case the time runs out first
        earlier.trust(source, None)
    for source in sources:
        samples = {folder: _sample(session, source, folder) for folder in earlier.folders}
        folder = max(samples, key=lambda each: len(samples[each]))
        replica = next((r for r in replicas if r.serves(source) and not r.down), None)
        if not (samples[folder] and replica):
            continue
        changes = await _changes(source, replica, samples[folder][:_FIRST_SAMPLE])
        agrees = sum(map(bool, changes)) <= len(changes) // _FIRST_SAMPLE
        if not agrees and sum(map(bool, changes)) <= _MOST_CHANGED_SHARE * len(samples[folder]) / 2:
            changes += await _changes(source, replica, samples[folder][_FIRST_SAMPLE:])
            agrees = _cancel_out(changes)
        earlier.trust(source, folder if agrees else None)
        session.notify(
            f"{source.name}: nothing tells its weights apart, so {len(changes)} of its answers in "
            f"{folder.name} were asked again, and {sum(map(bool, changes))} changed. "
            + ("That run's answers are reused." if agrees else "None is reused.")
        )


def _cancel_out(changes: list[int]) -> bool:
    changed, net = sum(map(bool, changes)), abs(sum(changes))
    return changed <= _MOST_CHANGED_SHARE * len(changes) and net <= _MOST_NET_SHARE * len(changes)


def _sample(session: Session, source: JobSource, folder: Path) -> _Sample:
    """Return jobs of `source` with their records in `folder`. Those with checks come first."""
    cases = sorted(fair_order(session.spec.suite.cases), key=lambda case: not case.checks)
    earlier = session.earlier_runs

    def stored() -> Iterator[tuple[Job, Record]]:
        scorers = [each for each in session.scorers if each is source]
        for case in cases:
            for answers in session.answers if scorers else [source]:
                assert isinstance(answers, Answers)
                job: Job | None = next(answers.jobs([case]))
                assert job
                record = None if job.skip else earlier.find_in(folder, answers, job)
                if scorers and record and (job := scorers[0].job_for(job, record)):
                    job.answer, record = record, earlier.find_in(folder, source, job)
                if job and record:
                    yield job, record

    return list(islice(stored(), _FULL_SAMPLE))


async def _changes(source: JobSource, replica: Replica, sample: _Sample) -> list[int]:
    """Ask `sample` again. Returns 1 for each higher grade, 0 for the same, and -1 for any other."""
    pending, changes = iter(sample), []

    async def work() -> None:
        for job, old in pending:
            change = -1
            with suppress(RequestError):
                change = _change(source, job, old, await source.perform(job, replica.client))
            changes.append(change)

    async with anyio.create_task_group() as workers:
        for _ in range(replica.concurrency):
            workers.start_soon(work)
    return changes


def _change(source: JobSource, job: Job, old: Record, new: Record) -> int:
    before, now = _grade(source, job, old), _grade(source, job, new)
    if before is None or now is None:  # no rule can grade it, so only the same words agree
        return -(old["answer"] != new["answer"])
    return (now > before + _SAME_GRADE) - (now < before - _SAME_GRADE)


def _grade(source: JobSource, job: Job, record: Record) -> float | None:
    if source.scorer:
        return record["score"]
    assert source.model
    grader = Grader([PlannedScorer(name="final")], pass_threshold=1.0)
    result = grader.result(Outcome(source.model, job.case, job.repeat, record, {}))
    return result["score"] if result else None
