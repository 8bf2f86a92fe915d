"""What a scorer says of one answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

ReadBy = Literal["format", "prose"]


class CheckOutcome(TypedDict):
    """One check. A plain dict, since it goes into results.json as it stands."""

    kind: str  # "number", "term", "choice", a kind of field, "plan" or "episode"
    passed: bool
    expected: str  # as a reader would write it, such as "headwind 17.3 ± 0.5 kt"
    found: str | None  # what was read from the answer
    rule: NotRequired[str]  # the name of the rule that read it
    reason: NotRequired[str]  # why it failed
    mistake: NotRequired[str]  # the named wrong method that gives the value found
    unsafe: NotRequired[bool]  # True if it failed on its dangerous side
    step: NotRequired[int]  # in an episode, the tool call at which it failed, from 1


@dataclass(slots=True)
class Score:
    """A judge or a user's function gives a `reason`. A rule gives the other fields."""

    score: float  # from 0 to 1
    reason: str = ""
    checks: Sequence[CheckOutcome] = ()
    read_by: ReadBy | None = None
    unsafe: bool = False  # whether any check failed on its dangerous side
    declined: bool = False  # whether the reply gives no answer and says so, where one was wanted
    invented: bool = False  # whether the reply answers a question that cannot be answered


def share_passed(outcomes: Sequence[CheckOutcome]) -> float:
    if len(outcomes) == 1:
        return 1.0 if outcomes[0]["passed"] else 0.0
    return sum([outcome["passed"] for outcome in outcomes]) / len(outcomes)
