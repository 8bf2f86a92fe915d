"""What is kept of a model and of each request to it."""

from typing import Annotated, Any, Literal, Required

from pydantic import BaseModel, Field
from typing_extensions import TypedDict  # pydantic cannot check Python 3.11's own

# How a model spoiled its answer: it repeated itself, it wrote a tool call that the server could
# not parse, or its own output filled the context.
Spoiled = Literal["loop", "tool_call", "context"]
# What cut an answer off: the user's `max_tokens`, the room that we give when that is not set, or
# the limit on rounds of tool calls.
CutBy = Literal["max_tokens", "room", "rounds"]
Score = Annotated[float, Field(ge=0, le=1)]


class ModelInfo(BaseModel, frozen=True):
    """What a server says of a model. `None` means that it does not say."""

    digest: str | None = None
    vision: bool | None = None
    tools: bool | None = None
    server: str | None = None  # such as "Ollama 0.24.0"
    quantization: str | None = None
    context: int | None = None  # the tokens that one request may use, prompt and answer together
    architecture: str | None = None
    always_thinks: bool = False  # it is known to be unable to stop, so "off" is its lowest level
    think_levels: list[bool | str] = []  # the values of `think` that the server lists for it
    has_template: bool | None = None  # whether it has a chat template
    dialect: str | None = None  # the row of `clients.dialects.DIALECTS` that it is asked by
    # The settings in each request, under the server's names, without the seed and `extra`.
    sent: dict[str, Any] = {}
    # The penalties that the server applies unless a request turns them off, by name.
    penalties: dict[str, float] = {}
    # What else tells its weights apart, such as a projector. Unlike `digest`, it is in no key.
    files: str | None = None


def is_other_server(known: str | None, now: str | None, *, all_answer: bool = True) -> bool:
    """Say whether a version of the server that gave a model's answers has been replaced.

    The versions of several replicas are joined by " + ". Unless `all_answer`, one that is missing
    may only be down.
    """
    if not (known and now) or known == now:
        return False
    before, today = set(known.split(" + ")), set(now.split(" + "))
    return not before <= today if all_answer else before.isdisjoint(today)


class EpisodeResult(TypedDict):
    """How an episode ended, as its environment graded it."""

    score: Score
    unsafe: bool
    checks: list[Any]  # each a `scoring.score.CheckOutcome`
    tool_calls: int
    wrong_step: int | None  # the first tool call at which a check failed, from 1
    state: dict[str, Any]  # the environment's final state


class Record(TypedDict, total=False):
    """The outcome of asking a model, or of asking a scorer about an answer.

    A plain dict, since a run writes and reads up to a million. Keys with nothing to say are
    left out. A key that is not named here is not read back.
    """

    status: Required[Literal["answered", "error", "skipped"]]
    key: str
    model: str  # the label of the model that was asked, or whose answer was scored
    case: str
    repeat: int  # from 0
    at: float  # Unix time of writing
    attempts: int  # only if more than one
    endpoint: str  # the replica that replied. Format 1 did not record it
    address: str  # the replica's host and port, with no login, path or query
    refused_by: list[str]  # for a skip: each endpoint that refused the case, with its address
    reused_from: str  # the run folder in which it was first asked, if `--reuse` copied it

    asked_at: float  # its `at` in that folder
    answer: str
    reasoning: str
    truncated: bool  # it did not end by itself
    spoiled: Spoiled  # such an answer is in the score, graded as it stands
    # Only with `truncated`, and never with `spoiled`. With "room" the answer is outside the score.
    # Formats 1 and 2 lack it, and were cut by the plan's `max_tokens` or by the rounds.
    cut_by: CutBy
    extended: bool  # a turn got more than the first 768 tokens, and may have used them
    forced: bool  # we closed its thought, and made it answer
    temperature: float  # only for a model that thinks
    provider: str  # the host to which OpenRouter passed the request
    # With tools: the messages between the question and the answer, as `clients.Message`.
    exchange: list[dict[str, Any]]
    episode: EpisodeResult
    dropped: list[str]  # the default settings that the server refused, and that were left out

    input_tokens: int
    output_tokens: int
    latency_s: float  # of the attempt that succeeded, with `load_s` taken off
    first_token_s: float  # likewise
    generation_s: float  # the time spent on the output tokens
    load_s: float
    # Only if the server gave its own times. `latency_s` and `first_token_s` then leave this out.
    queue_s: float
    memory_mb: int  # what the server said that the loaded model took, in millions of bytes
    gpu_share: float  # the share of that on the GPU

    cause: str  # an `errors.Cause`, for an error or a skip
    error: str

    scorer: str  # marks a score of an answer, which has the next two keys
    score: Score
    reason: str
