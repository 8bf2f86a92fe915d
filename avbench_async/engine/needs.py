"""What a run will ask of each model, so that its context can be chosen once."""

from collections.abc import Sequence
from heapq import nlargest

from avbench_async.case import Case
from avbench_async.clients import Needs
from avbench_async.clients.context import estimate_tokens
from avbench_async.clients.room import FORCED_CAP, ROOM
from avbench_async.store.plan import Plan, PlannedModel

_LEAST_CONTEXT = 4096
_STEP = 1024
# A later variant of a family may be longer than those that have been drawn.
_SPARE_SHARE = 0.25
_CASES_MEASURED = 20
_EPISODE_TOKENS = 8192
_IMAGE_TOKENS = 2048
_TOOL_TOKENS = 4096  # for the calls of a case, and their results
_RATED_TOKENS = 4096  # for the answer and the reference that a judge is shown


def prompt_tokens(case: Case) -> int:
    """About how many tokens the prompt of `case` has. For an episode, at its last turn."""
    if case.episode:
        return _EPISODE_TOKENS
    return estimate_tokens(case.question + "".join(turn.content for turn in case.messages))


def longest_prompt(cases: Sequence[Case]) -> int:
    """About how many tokens the longest prompt has."""
    return max(map(prompt_tokens, nlargest(_CASES_MEASURED, cases, key=_length)), default=0)


def find_needs(plan: Plan, cases: Sequence[Case]) -> dict[str, Needs]:
    """The needs of each model by its name on the server. Labels of one model share them."""
    longest = longest_prompt(cases)
    has_episodes = any(case.episode for case in cases)
    has_images = any(case.image for case in cases)
    prompt = longest + _IMAGE_TOKENS * has_images
    wanted = [
        (
            model,
            Needs(_context(model, prompt), bool(model.tools or has_episodes), bool(model.vision)),
        )
        for model in plan.models
    ]
    judges = [scorer.judge for scorer in plan.scorers if scorer.judge]
    wanted += [(judge, Needs(_context(judge, longest + _RATED_TOKENS))) for judge in judges]
    found: dict[str, Needs] = {}
    for model, needs in wanted:
        other = found.get(model.model, needs)
        found[model.model] = Needs(
            max(needs.context, other.context),
            needs.has_tools or other.has_tools,
            needs.is_said_to_see or other.is_said_to_see,
        )
    return found


def _length(case: Case) -> int:
    if case.episode:
        return 4 * _EPISODE_TOKENS
    turns = sum([len(turn.content) for turn in case.messages]) if case.messages else 0
    return len(case.prompt) + len(case.context or "") + turns


def _context(model: PlannedModel, prompt: int) -> int:
    prompt += estimate_tokens(f"{model.system or ''}{model.prompt}")
    prompt += sum(estimate_tokens(turn.content) for turn in model.examples)
    prompt += _TOOL_TOKENS * bool(model.tools)
    tokens = prompt * (1 + _SPARE_SHARE) + (model.generation.max_tokens or ROOM + FORCED_CAP)
    return max(_LEAST_CONTEXT, (int(tokens) // _STEP + 2) * _STEP)
