"""The jobs that ask one scorer for its scores."""

from typing import Any

from avbench_async.clients import Client, Message, Reply, Request
from avbench_async.clients.chat import combined
from avbench_async.engine.conversation import record_of
from avbench_async.engine.jobs import Job, JobSource
from avbench_async.errors import RequestError
from avbench_async.record import ModelInfo, Record
from avbench_async.scoring.scorer import Answer, AsyncScorer
from avbench_async.store.keys import ScoreKeys
from avbench_async.store.plan import PlannedModel, PlannedScorer


class Scores(JobSource):
    """`Scores` makes and carries out the jobs of one scorer whose scores are journalled."""

    scorer: str

    def __init__(self, planned: PlannedScorer, scorer_object: AsyncScorer) -> None:
        self.name = f"{planned.name} (scoring)"
        self.scorer = planned.name
        self.planned = planned
        self._keys = ScoreKeys(planned)
        self._scorer = scorer_object
        self._takes_schemas = True

    @property
    def model(self) -> PlannedModel | None:
        return self.planned.judge

    def adopt(self, facts: ModelInfo) -> None:
        if self.planned.judge:
            judge = self.planned.judge.model_copy(update={"facts": facts})
            self.planned = self.planned.model_copy(update={"judge": judge})
            self._keys = ScoreKeys(self.planned)

    def job_for(self, asked: Job, record: Record) -> Job | None:
        """Make the job that rates the outcome of `asked`. Returns None if it is not to be rated."""
        if record["status"] != "answered" or not self.planned.takes(asked.case):
            return None
        if self.planned.score_unasked(record["answer"]):
            return None
        key = self._keys(asked.case, asked.key, record)
        return Job(key, asked.label, asked.case, asked.repeat, asked.turn, rated=asked)

    async def perform(self, job: Job, client: Client) -> Record:
        turns: list[Reply] = []

        async def ask(messages: list[Message], schema: dict[str, Any] | None) -> Reply:
            turns.append(reply := await self._ask_judge(client, messages, schema))
            return reply

        given = job.answer
        assert given  # the backlog reads it as the job is taken
        state = given["episode"]["state"] if "episode" in given else None
        score = await self._scorer.score(
            Answer(job.case, given["answer"], given.get("truncated", False), ask, state)
        )
        record: Record = record_of(combined(turns)) if turns else {"status": "answered"}
        record["score"], record["reason"] = score.score, score.reason
        return record

    async def _ask_judge(
        self, client: Client, messages: list[Message], schema: dict[str, Any] | None
    ) -> Reply:
        """Ask for structured output, until the server has refused that and answered without."""
        judge = self.planned.judge
        assert judge  # only a scorer that was planned with a judge asks one
        if schema and self._takes_schemas:
            try:
                return await client.chat(
                    Request(judge.model, messages, judge.generation, schema=schema)
                )
            except RequestError as error:
                if error.cause != "refused":
                    raise
        reply = await client.chat(Request(judge.model, messages, judge.generation))
        if schema:
            self._takes_schemas = False
        return reply
