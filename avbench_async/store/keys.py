"""Keys: hashes of all that a model or a scorer sees.

An answer is found only under the key of today's question, settings and weights, so a stale one
cannot be used. Limits, addresses and checks are left out, so that editing them costs nothing.
What goes into a key is part of the stored format: after a change here, no stored answer is found.
"""

from hashlib import blake2b

import orjson

from avbench_async.case import Case
from avbench_async.config.models import FIRST_CAP, THINKING_TEMPERATURE
from avbench_async.record import Record
from avbench_async.store.plan import PlannedModel, PlannedScorer


def _hash(*parts: object) -> str:
    return blake2b(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS), digest_size=16).hexdigest()


def _identity(model: PlannedModel) -> str:
    given = model.generation
    # Unset, these two hash as the defaults of formats 1 and 2. `stands` tells the two apart.
    cap, temperature = given.max_tokens or FIRST_CAP, float(given.temperature or 0)
    settings = (cap, given.think, temperature, given.seed, given.context)
    seen = (model.system, model.tools, model.scaffold)
    omitted = [sorted(given.omit)] if given.omit else []
    later = [*omitted, *([given.think_tokens] if given.think_tokens else [])]
    if model.examples:
        later.append({"examples": [(turn.role, turn.content) for turn in model.examples]})
    return _hash(model.name, model.model, model.facts.digest, settings, given.extra, seen, *later)


def stands(record: Record, model: PlannedModel) -> bool:
    """Whether an answer that is stored under today's key is one that `model` would give today."""
    given = model.generation
    if given.max_tokens is None:
        # A user's own client has its own cap, and would cut the answer off again.
        if "truncated" in record and _was_capped(record) and model.provider != "python":
            return False
    elif "extended" in record:
        return False
    wanted = THINKING_TEMPERATURE if given.temperature is None else given.temperature
    if record.get("temperature", wanted) != wanted:
        return False
    # Format 1, which recorded no endpoint, left the server's penalties on.
    return "endpoint" in record or not model.facts.penalties


def _was_capped(record: Record) -> bool:
    """Whether `max_tokens` cut the answer off. Formats 1 and 2 did not record what did."""
    if "cut_by" in record or "spoiled" in record:
        return record.get("cut_by") == "max_tokens"
    ran_out_of_rounds = "tool_calls" in (record.get("exchange") or [{}])[-1]
    return record["truncated"] and not ran_out_of_rounds


class AnswerKeys:
    """The keys of one model's answers."""

    def __init__(self, model: PlannedModel) -> None:
        self._model = model
        self._identity = _identity(model)

    def __call__(self, case: Case, repeat: int) -> str:
        asked = case.id, self._model.question(case), case.image, repeat
        if case.episode:
            return _hash(self._identity, *asked, *case.messages, case.episode.version)
        return _hash(self._identity, *asked, *case.messages)


class ScoreKeys:
    """The keys of one scorer's scores."""

    def __init__(self, scorer: PlannedScorer) -> None:
        self._identity = _hash(scorer.method, scorer.judge and _identity(scorer.judge))
        self._scorer = scorer

    def __call__(self, case: Case, answer_key: str, answer: Record) -> str:
        seen: list[object] = [case.rubric] if self._scorer.sees_rubric and case.rubric else []
        if self._scorer.sees_columns:
            state = answer["episode"]["state"] if "episode" in answer else None
            seen = [case.category, case.rubric, case.columns, state]
        asked = answer_key, answer["answer"], case.question, case.reference
        return _hash(self._identity, *asked, *seen)
