"""An empty reply or a refusal counts only after the model's other replicas have tried the case."""

from collections.abc import Callable, Iterator, Sequence

from avbench_async.engine.backlog import Backlog, failure_record
from avbench_async.engine.jobs import Job
from avbench_async.engine.lane import Lane, Wakeup
from avbench_async.engine.trust import Trust
from avbench_async.errors import RequestError
from avbench_async.record import Record

# The failures that may come from how one server is set up. "verdict" is a judge's useless reply.
_REFUSALS = frozenset({"refused", "unsupported", "context", "denied", "oversize", "verdict"})
# Where replicas fail in different ways, an error is kept, since it is asked again.
_PREFERRED = ("error", "skipped", "answered")


class SecondTries:
    """`SecondTries` compares the replicas of one backlog that has more than one."""

    def __init__(
        self, backlog: Backlog, lanes: Sequence[Lane], wakeup: Wakeup, notify: Callable[[str], None]
    ) -> None:
        self._backlog = backlog
        self._lanes = lanes
        self._wakeup = wakeup
        self._notify = notify
        self._trust = {lane.replica.name: lane.trust.setdefault(backlog, Trust()) for lane in lanes}

    def check_able(self, lane: Lane, job: Job) -> None:
        """Refuse a case that needs images or tools, if this replica says that it takes none."""
        model, info = self._backlog.source.model, lane.replica.info.get(self._backlog.name)
        if not model or not info or self._backlog.source.scorer:
            return
        if (info.vision, info.tools) == (model.facts.vision, model.facts.tools):
            return
        if reason := model.model_copy(update={"facts": info}).cannot_take(job.case):
            raise RequestError("unsupported", reason)

    def accepts(self, lane: Lane, job: Job, record: Record) -> bool:
        """Say whether `record` counts now. If not, the job keeps it, and must be put back."""
        name = lane.replica.name
        if _is_doubtful(record):
            self._trust[name].failures += 1
            job.doubted = {**(job.doubted or {}), name: record}
            job.conversation = None
            job.attempts += 1
            return False
        if record["status"] == "answered":
            self._count_answer(name, job)
        return True

    def _count_answer(self, name: str, job: Job) -> None:
        if self._trust[name].is_faulty:
            self._notify(f"{name} answers for {self._backlog.name} again.")
            self._wakeup.wake()
        self._trust[name].count_answer()
        for other, trust in self._trust.items():
            if trust.rest:
                trust.rest -= 1
                if not trust.rest:
                    self._wakeup.wake()
            if job.doubted and other in job.doubted and trust.count_disproof():
                self._notify(
                    f"{other} is parked for {self._backlog.name}: it fails cases that {name} "
                    f"answers ({_fault(job.doubted[other])}). Check that server."
                )

    def finished(self) -> Iterator[tuple[Job, Record]]:
        """Take each doubted job that no other replica will try, with the record that counts."""
        while job := self._backlog.take_doubted(self._has_no_other_try):
            assert job.doubted
            job.attempts -= 1
            yield job, self._most_credible(job.doubted)

    def _has_no_other_try(self, failed: frozenset[str]) -> bool:
        """A replica in an outage is waited for, unless one that failed is known to be well."""
        is_credible = any(self._trust[name].is_well for name in failed)
        return not any(
            self._backlog in lane.backlogs and not (lane.outage and is_credible)
            for lane in self._lanes
            if lane.replica.name not in failed
        )

    def _most_credible(self, records: dict[str, Record]) -> Record:
        def rank(name: str) -> tuple[bool, bool, int]:
            trust = self._trust[name]
            return trust.is_faulty, not trust.is_well, _PREFERRED.index(records[name]["status"])

        record = records[name := min(records, key=rank)]
        if self._trust[name].is_faulty:
            words = f"only {name} was left, and it fails cases that others answer: {_fault(record)}"
            return failure_record(RequestError("server", words)) | {"endpoint": name}
        if record["status"] == "skipped":
            record["refused_by"] = [at for r in records.values() for at in r.get("refused_by", ())]
        return record


def _is_doubtful(record: Record) -> bool:
    if record["status"] != "answered":
        return record["cause"] in _REFUSALS
    if "score" in record or record["answer"].strip():
        return False
    if "episode" in record and record["episode"]["tool_calls"]:  # its actions are its answer
        return False
    # A model that used up its tokens or its rounds has shown that the server works.
    return not (record.get("truncated") and ("reasoning" in record or "exchange" in record))


def _fault(record: Record) -> str:
    return record.get("error", "an empty reply")
