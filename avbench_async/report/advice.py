"""What each cause of a missing, spoiled or cut-off result means, and how to fix it."""

from dataclasses import dataclass

from avbench_async.analysis.incidents import IncidentKind
from avbench_async.analysis.model_summary import ModelSummary
from avbench_async.config import Generation
from avbench_async.store.plan import Plan

# By `errors.Cause`: what happened, and the fix.
ADVICE = {
    "unreachable": (
        "the server could not be reached",
        "Start the server or correct base_url, then run again.",
    ),
    "busy": (
        "the server asked for less load",
        "Lower the endpoint's concurrency, then run again.",
    ),
    "timeout": (
        "the server fell silent",
        "Raise the endpoint's timeout or lower its concurrency, then run again.",
    ),
    "server": (
        "the server failed or broke off its reply",
        "Look in the server's log, then run again.",
    ),
    "model": (
        "the model is missing or could not load",
        "Pull the model or free memory for it, then run again.",
    ),
    "context": (
        "the prompt does not fit the context",
        "Raise generation.context or the server's context size, or shorten the prompt.",
    ),
    "denied": (
        "the server refused the key or the address",
        "Check api_key_env and base_url, then run again.",
    ),
    "refused": (
        "the server refused the request",
        "Correct the case or the setting that its message names, then run again.",
    ),
    "unsupported": (
        "the model cannot take images or tools",
        "Models are compared on the cases that both answered. If this one should have taken them, "
        "check its vision and tools settings and its server's.",
    ),
    "oversize": (
        "the reply passed the size limit",
        "Check that the server obeys max_tokens, then run again.",
    ),
    "verdict": (
        "the scorer gave no score that could be read",
        "Run again. If it stays, raise the judge's max_tokens, change the judge or fix the scorer.",
    ),
    "rounds": (
        "the model was still calling tools after its last round",
        "Raise python.rounds, or the Agent's rounds.",
    ),
    "episode": (
        "the episode ran out of rounds or tokens, and is graded as it stands",
        "If the model was not going round in a loop, raise generation.max_tokens.",
    ),
    "environment": (
        "the case's environment raised an error",
        "Correct the environment's code, then run again.",
    ),
    "function": (
        "its function raised an error, returned no text or ran out of time",
        "Correct the function, or raise its `timeout`, then run again.",
    ),
    "no_row": (
        "its file of answers has no row for the case",
        "Add the rows, then run again. `avbench cases` writes the ids and the questions.",
    ),
    "chart": (
        "the case's chart could not be drawn",
        "Correct the family's code, then run again.",
    ),
    "tool": (
        "the sandbox or the machine failed during a tool call",
        "Check the machine's free memory and its limit on open files, then run again.",
    ),
    "unparsed": (
        "the server left a tool call as text",
        "Start the server with its tool-call parser (llama-server --jinja, or --tool-call-parser "
        "for vLLM and SGLang), then run again.",
    ),
    "room": (
        "the answer used all the room there is, and has no score",
        "Set a higher generation.max_tokens or a larger context, or set think_tokens.",
    ),
    "pending": (
        "the run has not got that far",
        "Run again: it asks only for what is missing.",
    ),
}
_UNKNOWN = ("the cause was not recorded", "Run again.")

_SPOILED = {
    "loop": ("the model went round in a loop", "Try a higher temperature, or another model."),
    "tool_call": (
        "the model wrote a tool call that could not be parsed",
        "Try it without tools, or try another model.",
    ),
    "context": (
        "the model's own output filled its context",
        "Raise generation.context or the server's context size.",
    ),
}


@dataclass(frozen=True, slots=True)
class Problem:
    """An incident with its explanation, as results.json holds it."""

    kind: IncidentKind
    cause: str
    count: int
    description: str
    fix: str
    example: str | None


def explain(model: ModelSummary, plan: Plan) -> list[Problem]:
    """Explain a model's incidents. Empty answers are left out, because they get a caution."""
    generation = next(each.generation for each in plan.models if each.name == model.name)
    problems = []
    for incident in model.problems:
        kind, cause, example = incident.kind, incident.cause, incident.example
        description, fix = (_SPOILED if kind == "spoiled" else ADVICE).get(cause, _UNKNOWN)
        if kind == "spoiled":
            description += ", and its answer is graded as it stands"
        elif cause == "truncated":
            description = "the answer was cut off, and is graded as it stands"
            fix = truncation_fix(generation)
        elif kind == "skipped":
            description, example = example or description, None
        elif kind in ("ungraded", "unrated") and cause not in ("verdict", "pending"):
            description = f"for the judge, {description}"
        if kind != "empty":
            problems.append(Problem(kind, cause, incident.count, description, fix, example))
    return problems


def truncation_fix(generation: Generation) -> str:
    above = f" above {generation.max_tokens}" if generation.max_tokens else ""
    return f"Raise generation.max_tokens{above}{', or set think = false' * bool(generation.think)}."
