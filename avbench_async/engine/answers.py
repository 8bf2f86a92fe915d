"""The jobs that ask one model for its answers."""

from collections.abc import Iterator, Sequence
from itertools import product

from avbench_async.case import Case
from avbench_async.clients import Client, Message, Request
from avbench_async.engine.conversation import Conversation, record_of
from avbench_async.engine.images import RunImages, is_undrawn
from avbench_async.engine.jobs import Job, JobSource
from avbench_async.engine.tools import Toolbox
from avbench_async.record import ModelInfo, Record
from avbench_async.store.keys import AnswerKeys, stands
from avbench_async.store.plan import PlannedModel


class Answers(JobSource):
    """`Answers` makes and carries out the jobs that ask one model."""

    def __init__(
        self,
        model: PlannedModel,
        repeats: int,
        toolbox: Toolbox | None,
        images: RunImages,
        places: Sequence[str],
    ) -> None:
        """`places` are the model's endpoints, as a skip's `refused_by` names them."""
        self.name = model.name
        self._model = model
        self._keys = AnswerKeys(model)
        self.repeats = repeats
        self._toolbox = toolbox
        self._images = images
        self._places = places

    @property
    def model(self) -> PlannedModel:
        return self._model

    def adopt(self, facts: ModelInfo) -> None:
        self._model = self._model.model_copy(update={"facts": facts})
        self._keys = AnswerKeys(self._model)

    def jobs(self, cases: Sequence[Case], turn: int = 0) -> Iterator[Job]:
        """Make the jobs for `cases`, one at a time. Every case comes once before any repeats."""
        for number, (repeat, case) in enumerate(product(range(self.repeats), cases)):
            if skip := self._model.skip_of(case):
                yield Job("", self.name, case.at_repeat(repeat), repeat, turn, number, skip)
            else:
                case = (self._images.named(case) if case.image else case).at_repeat(repeat)
                yield Job(self._keys(case, repeat), self.name, case, repeat, turn, number)

    def keeps(self, record: Record, case: Case) -> bool:
        """Say whether a record stands. A skip does if all of the model's endpoints refused it."""
        if record["status"] != "skipped":
            return record["status"] == "answered" and stands(record, self._model)
        if case.image and self._model.vision:
            return False
        return "refused_by" not in record or set(record["refused_by"]).issuperset(self._places)

    async def perform(self, job: Job, client: Client) -> Record:
        if job.case.image and is_undrawn(job.case):
            job.case = await self._images.drawn(job.case)
            job.key = self._keys(job.case, job.repeat)
        case = job.case
        if job.conversation is None:
            request = self._request(job)
            if self._toolbox is None and case.episode is None:
                return record_of(await client.chat(request))
            job.conversation = Conversation(request, self._toolbox, case)
        return await job.conversation.finish(client)

    def _request(self, job: Job) -> Request:
        model = self._model
        messages = first_messages(model, job.case)
        if job.case.image:
            messages[-1]["image"] = self._images.read(job.case.image)
        return Request(
            model.model, messages, model.generation, job.repeat, model.tools, case_id=job.case.id
        )


def first_messages(model: PlannedModel, case: Case) -> list[Message]:
    """Return the messages that `model` is sent for `case`, without the image."""
    messages: list[Message] = [{"role": "user", "content": model.question(case)}]
    if case.messages:
        messages[:0] = [{"role": t.role, "content": t.content} for t in case.messages]
    if model.examples:
        at = int(messages[0]["role"] == "system")
        messages[at:at] = [{"role": t.role, "content": t.content} for t in model.examples]
    if model.system and messages[0]["role"] == "system":  # many templates allow only one
        messages[0]["content"] = f"{model.system}\n\n{messages[0]['content']}"
    elif model.system:
        messages.insert(0, {"role": "system", "content": model.system})
    return messages
