"""The feed, which hands out the cases of a run and takes their outcomes back."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

import anyio

from avbench_async.case import Case
from avbench_async.engine.jobs import JobSource
from avbench_async.engine.stored import StoredRecords
from avbench_async.results.reader import ResultReader
from avbench_async.runner.counts import Counts
from avbench_async.runner.live_scores import LiveScores
from avbench_async.runner.order import WholeSuite
from avbench_async.runner.reach import Reach
from avbench_async.runner.rounds import Rounds
from avbench_async.runner.session import Session
from avbench_async.store.plan import MAX_PLANNED_REQUESTS, Plan
from avbench_async.store.run import Outcome

if TYPE_CHECKING:
    from avbench_async.runner.stop_rule import StopRule

_CASES_BETWEEN_PAUSES = 256  # so that Ctrl-C is seen during a long catch-up


class CaseFeed:
    """A feed gives the same cases, in order, to all models that its stop rule still wants.

    A plain run's feed has no stop rule. A feed holds for one set of weights: after a change, make
    a new one with `open_feed`.
    """

    def __init__(
        self,
        session: Session,
        cases: WholeSuite | Rounds,
        stored: StoredRecords,
        earlier: Plan | None,
    ) -> None:
        self.cases = cases
        self.stored = stored
        self.repeats = session.spec.plan.repeats
        self.scores = LiveScores(ResultReader(session.plan(), stored.journal, session.reviews))
        self.counts = Counts(session, stored)  # as `catch_up` found them
        self.passed_over: Counter[JobSource] = Counter()  # the jobs of the finished cases
        self.rule: StopRule | None = None
        if isinstance(cases, Rounds):
            from avbench_async.runner import stop_rule  # it imports numpy

            self.rule = stop_rule.StopRule(session.spec.plan, cases)
        self._session = session
        self._made_for = session.changes, session.plan()
        self._names = [answers.name for answers in session.answers]
        self._reach = Reach(earlier if self.rule else None)
        self._is_finished = bytearray()  # by place, for the cases that `catch_up` saw
        self._next = 0  # the place of the next case to hand out

    @property
    def is_current(self) -> bool:
        """Whether all that was known of the models when this feed was made still holds."""
        return self._made_for == (self._session.changes, self._session.plan())

    @property
    def models(self) -> list[str]:
        """The names of the models that are still asked."""
        return self.rule.racing if self.rule else self._names

    @property
    def is_empty(self) -> bool:
        """Whether there is no case left to hand out."""
        return not (self.models and (self._next < len(self.cases) or self._can_draw))

    @property
    def unfinished(self) -> list[JobSource]:
        """The models and scorers that may have something left to be asked."""
        sources = self._session.sources
        if self.rule or self.cases.has_more:
            return [] if self.is_empty else sources
        return [source for source in sources if self.counts.missing[source]]

    @property
    def _can_draw(self) -> bool:
        return self.cases.has_more and not (self.rule and self.planned >= MAX_PLANNED_REQUESTS)

    async def catch_up(self) -> None:
        """Count what is stored, and pass over the cases that are finished for every model."""
        if self.stored.is_empty:
            if not self.rule:
                self.counts.add([self.cases[place] for place in range(len(self.cases))])
            return
        place = 0
        while not self.rule or place < self._reach.cases or (place == self._next and self.models):
            while place == len(self.cases) and self._can_draw:
                await self.cases.draw()
            if place == len(self.cases):
                return
            self._is_finished.append(self._look_up(place))
            if place == self._next and self._is_finished[place]:
                self._next += 1
            place += 1
            if place % _CASES_BETWEEN_PAUSES == 0:
                await anyio.lowlevel.checkpoint()

    def _look_up(self, place: int) -> bool:
        """Look a case up. If no model lacks anything, take its outcomes in, and return True."""
        case, models, journal = [self.cases[place]], self.models, self.stored.journal
        outcomes, is_finished = [], True
        for answers in self._session.answers:
            name, is_covered = answers.name, self._reach.covers(answers.name, place)
            if not (is_covered or name in models):
                continue
            found = [self.counts.look_up(answers, job) for job in answers.jobs(case)]
            missing = [job for _, jobs in found for job in jobs]
            if is_covered and all(journal.get(job.key) for job in missing):
                self._reach.note_asked(name, place, is_skip=bool(answers.model.skip_of(case[0])))
            if name in models:
                is_finished = is_finished and not missing
                outcomes += [(answers, outcome) for outcome, _ in found]
        for answers, outcome in outcomes if is_finished else ():
            self.passed_over[answers] += 1
            for scores in self._session.scorers:
                self.passed_over[scores] += scores.scorer in outcome.scores
            self.add(outcome)
        return is_finished

    async def take(self, room: int | None) -> list[Case]:
        """Hand out the next `room` cases, or with None all that are drawn. Empty at the end."""
        cases: list[Case] = []
        while not self.is_empty and (room is None or len(cases) < room):
            if self._next == len(self.cases):
                if cases and not self.rule:  # these can be asked while the rest are drawn
                    break
                await self.cases.draw()
                continue
            if self._next >= len(self._is_finished) or not self._is_finished[self._next]:
                cases.append(self.cases[self._next])
            self._next += 1
        return cases if self.models else []

    def add(self, outcome: Outcome) -> list[tuple[str, str | None]]:
        """Take in an outcome. Returns each model that leaves the race, and what to say of it."""
        if not (rule := self.rule):
            self.scores.sample(outcome)
            return []
        return [(n, rule.why_it_left(n)) for n in rule.add(outcome, self.scores.grade(outcome))]

    def _case_count(self, name: str) -> int:
        """Return how many of the first cases the plan gives a model now."""
        if not self.rule:
            return self._session.spec.case_count
        left_at = self.rule.left_at.get(name)
        least = self._reach.least_cases(name, is_racing=left_at is None)
        return max(self._next if left_at is None else left_at, min(least, len(self.cases)))

    @property
    def planned(self) -> int:
        """The number of results that are planned so far."""
        return sum(map(self._case_count, self._names)) * self.repeats

    def to_store(self, plan: Plan) -> tuple[Plan, Iterable[Case | bytes]]:
        """Return `plan` with how far this feed has come, and the cases that go with it."""
        counts = {name: self._case_count(name) for name in self._names}
        most = max(counts.values())
        today: dict[str, object] = {"has_more_cases": self._can_draw}
        if self.rule and isinstance(self.cases, Rounds):
            ends, played = self.cases.ends, self.rule.played
            kept = min(self._reach.last_round_end, most)
            today = {
                "models": [
                    m.model_copy(update={"case_count": counts[m.name]}) for m in plan.models
                ],
                "round_ends": [end for n, end in enumerate(ends) if n < played or end <= kept],
                "has_more_cases": self._can_draw or played < len(ends),
            }
        return plan.model_copy(update=today), self.cases.to_store(most)


async def open_feed(
    session: Session, stored: StoredRecords, previous: CaseFeed | None = None
) -> CaseFeed:
    """Return a feed that has caught up with `stored`, for the models as they are known now."""
    if previous and previous.is_current and previous.stored is stored:
        return previous
    cases: WholeSuite | Rounds
    if previous and not (previous.rule and previous.rule.played):  # played rounds cannot be asked
        cases = previous.cases
    elif session.spec.plan.settle:
        cases = Rounds(session.spec, session.images, session.notify)
    else:
        cases = WholeSuite(session.spec, session.images)
    earlier = previous.to_store(session.plan())[0] if previous else session.earlier_plan
    feed = CaseFeed(session, cases, stored, earlier)
    await feed.catch_up()
    return feed
