"""Run folders made with the real store, and no server."""

import json

from avbench_async.case import Case, Checks, NumberCheck
from avbench_async.store.journal import JournalWriter
from avbench_async.store.keys import AnswerKeys, ScoreKeys
from avbench_async.store.plan import Plan, PlannedModel, PlannedScorer, write_plan

FINAL, CHECKLIST = PlannedScorer(name="final"), PlannedScorer(name="checklist")
JUDGE = PlannedScorer(name="judge", method="rate from 1 to 10")
WRONG = "Answer: 1"
ERROR = {"status": "error", "cause": "timeout", "error": "no byte for 600 s"}


def question(number, **fields):
    checks = Checks(numbers=(NumberCheck(value=number + 500),))
    return Case(**{"id": f"c{number}", "prompt": f"Sum {number}?", "checks": checks} | fields)


def questions(count):
    return [question(number) for number in range(count)]


def right(case, repeat=0):
    return f"Answer: {case.checks.numbers[0].value:.0f}"


def knows(numbers, otherwise=WRONG):
    """A model that is right on the cases with these numbers."""
    return lambda case, repeat: right(case) if int(case.id[1:]) in numbers else otherwise


def model(name, **fields):
    return PlannedModel(name=name, model=name, provider="ollama", endpoints=["desk"], **fields)


def make_run(folder, cases, replies, scorers=(FINAL, CHECKLIST), judge=None, models=None, **plan):
    """Store what `replies[name](case, repeat)` gives: an answer, a record, or None for unasked.

    `judge(case, answer)` gives a verdict's record or None.
    """
    folder.mkdir(exist_ok=True)
    models = models or [model(name) for name in replies]
    plan = Plan(**{"name": "trial", "models": models, "scorers": list(scorers)} | plan)
    write_plan(folder, plan, cases)
    judged = {scorer.name: ScoreKeys(scorer) for scorer in scorers if scorer.method}
    with JournalWriter(folder) as journal:
        journal.mark("start")
        for asked in models:
            keys = AnswerKeys(asked)
            for case, repeat in ((c, r) for c in cases for r in range(plan.repeats)):
                reply = replies[asked.name](case, repeat)
                if reply is None:
                    continue
                key = keys(case, repeat)
                record = _record({"answer": reply} if isinstance(reply, str) else reply, key)
                journal.append(record)
                for name, verdict_keys in judged.items():
                    if "answer" in record and (verdict := judge(case, record["answer"])):
                        verdict_key = verdict_keys(case, key, record)
                        journal.append(_record(verdict | {"scorer": name}, verdict_key))
        journal.mark("stop")
    return folder


def _record(fields, key):
    return {"status": "answered", "key": key} | fields


def results_json(folder):
    return json.loads((folder / "results.json").read_bytes())
