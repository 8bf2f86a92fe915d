"""A job, which is one request to make, and the source that carries such jobs out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from avbench_async.case import Case
from avbench_async.clients import Client
from avbench_async.engine.conversation import Conversation
from avbench_async.record import ModelInfo, Record
from avbench_async.store.journal import owner_of
from avbench_async.store.plan import PlannedModel


@dataclass(slots=True)
class Job:
    """A job asks one model for one answer, or asks one scorer to rate that answer."""

    key: str
    label: str  # the name of the model that answers
    case: Case
    repeat: int
    turn: int = 0  # which call of `Scheduler.add` brought its case
    number: int = 0  # its place among its model's jobs of that turn
    skip: Record | None = None  # its outcome, if the model is known not to take the case
    scores: dict[str, Record | None] | None = None  # by scorer, the ratings of its answer
    rated: "Job | None" = None  # for a scorer: the job whose answer it rates
    answer: Record | None = None  # for a scorer: that answer, once the job has been taken
    conversation: Conversation | None = None
    attempts: int = 1
    outages: int = 0  # how often a server went down while it held this job
    doubted: dict[str, Record] | None = None  # by replica, its empty reply or its refusal


class JobSource(ABC):
    """A job source makes and carries out the jobs of one model or of one scorer."""

    name: str
    scorer: str | None = None

    @property
    @abstractmethod
    def model(self) -> PlannedModel | None:
        """The model that is asked, or None if the user's own code does the jobs."""

    @property
    def owner(self) -> str:
        """The name by which the journal knows its records."""
        return owner_of(self.name, self.scorer)

    @abstractmethod
    def adopt(self, facts: ModelInfo) -> None:
        """Use what a server says of the model. Another digest gives other keys."""

    def keeps(self, record: Record, case: Case) -> bool:
        """Say whether a stored record still stands, so that its job need not be done again."""
        return record["status"] == "answered"

    @abstractmethod
    async def perform(self, job: Job, client: Client) -> Record:
        """Try `job` once. Raises `RequestError` if that fails."""
