"""How far a settling run had come, so that carrying it on never shrinks its reports."""

from avbench_async.store.plan import Plan


class Reach:
    """`Reach` holds each model's number of cases in an earlier plan, as far as they still count.

    The race is played again from its first round in every session. Meanwhile, and if it now ends
    sooner, the plan keeps the cases that the journal has results for.
    """

    def __init__(self, earlier: Plan | None) -> None:
        models = earlier.models if earlier else []
        self._planned = {model.name: model.case_count or 0 for model in models}
        self.cases = max(self._planned.values(), default=0)
        self.last_round_end = earlier.round_ends[-1] if earlier and earlier.round_ends else 0
        self._unbroken: dict[str, int] = {}  # by model, its first cases that were all asked
        self._has_results: set[str] = set()

    def covers(self, model: str, place: int) -> bool:
        return place < self._planned.get(model, 0)

    def note_asked(self, model: str, place: int, *, is_skip: bool) -> None:
        """Note that the journal has something, if only an error, for each request of a case."""
        if self._unbroken.get(model, 0) == place:
            self._unbroken[model] = place + 1
        if not is_skip:
            self._has_results.add(model)

    def least_cases(self, model: str, *, is_racing: bool) -> int:
        """Return the fewest cases that the plan may now give a model.

        One that is no longer asked keeps only whole rounds, with no case that it was never asked.
        """
        planned = self._planned.get(model, 0) if model in self._has_results else 0
        return (
            planned
            if is_racing
            else min(planned, self._unbroken.get(model, 0), self.last_round_end)
        )
