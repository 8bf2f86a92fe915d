"""Find the option that a reply chooses. The firmest wins, and equally firm ones are a hedge."""

import re
from collections.abc import Iterable

from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.asked import Asked
from avbench_async.scoring.extract.format import read_format
from avbench_async.scoring.extract.found import (
    ANNOUNCED,
    ASIDE,
    NAMED,
    PLAIN,
    STATED,
    Labels,
    ReadingRule,
)
from avbench_async.scoring.extract.options import TICKS, Pick, index_options
from avbench_async.scoring.extract.statements import Statement

_FILLER = re.compile(
    r"(?:\W|\b(?:an?|the|option|choice|letter|class|it|this|that|is|s"
    r"|clearly|definitely|firm|clear|still|then|actually|to)\b)*+",
    re.I,
)
_CONCLUDES = re.compile(r"(?:\b(?:so|therefore|hence)\b|→).{0,20}$")
_COMPARED_WITH = re.compile(r"\b(?:\w+e(?:r|st) (?:to|from)|than) $")  # `X is nearest to Y`
_NOTHING = ReadingRule("", 0)


def chosen_option(asked: Asked, reply: str, last_first: Iterable[Statement]) -> Labels | None:
    """The options that the reply commits to, which should be one."""
    options = index_options(asked.options, asked.prompt, asked.choices)
    one_tick = options.lettered and len(TICKS.findall(reply)) == 1
    held: list[str] = []
    best, tentative = _NOTHING, False
    for statement in last_first:
        text = statement.text
        picks = [] if text.endswith("?") else options.picks(text)
        if statement.rejected or (not picks and statement.retracts()):
            break
        if picks and not held and (line := read_format(asked, [statement]).choice):
            return line  # The correction below it chose nothing else.
        for pick in reversed(picks[-50:]):
            rule = _rule(pick, statement, one_tick and len(picks) == 1)
            before = text[max(0, pick.start - 30) : pick.start]
            if rule is None:  # `The answer is not B`
                if _is_announced(before.rpartition("not")[0]) and best.firmness < NAMED:
                    return _labels([option for option in held if option not in pick.options], best)
                continue
            named = pick.options + options.contradiction(pick, text, statement, asked.prompt)
            if tentative or rule.firmness == best.firmness < NAMED:
                held = named + held
            elif rule.firmness > best.firmness:
                held = named
            else:
                continue
            best = rule if rule.firmness > best.firmness else best
            tentative = bool(cues.ALTERNATIVE_BEFORE.search(before))
        enough = PLAIN if statement.role == "correction" else ANNOUNCED
        if not tentative and best.firmness >= enough:
            break
    return _labels(held, best)


def _labels(held: list[str], rule: ReadingRule) -> Labels | None:
    options = list(dict.fromkeys(held))
    return Labels(options, " or ".join(options), *rule) if options else None


def _is_announced(before: str) -> bool:
    found = [*cues.ANSWER.finditer(before), *cues.DECISION.finditer(before)]
    return any(_FILLER.fullmatch(before, cue.end()) for cue in found if cue[0] != "answers:")


def _rule(pick: Pick, statement: Statement, may_be_ticked: bool) -> ReadingRule | None:
    """The first rule that fits the pick. None if it is ruled out."""
    text, spelled = statement.text, statement.text[pick.start : pick.end]
    before, after = text[max(0, pick.start - 80) : pick.start], text[pick.end : pick.end + 200]
    if cues.DENIED_BEFORE.search(before) or cues.DENIED_AFTER.match(after):
        return None
    if statement.role == "remark":
        return ReadingRule("in a remark", ASIDE)
    supposed = cues.SUPPOSED_AFTER.match(after)
    if supposed and ("otherwise" in after or " would " in before):
        return ReadingRule("supposed", ASIDE)
    if _is_announced(before) or cues.AFFIRMED_AFTER.match(after):
        return ReadingRule("announced", ANNOUNCED)
    if spelled in statement.boxed:
        return ReadingRule("boxed", ANNOUNCED)
    if supposed or cues.SUPPOSED_BEFORE.search(before.rpartition(" but ")[2]):
        return ReadingRule("supposed", ASIDE)
    if _COMPARED_WITH.search(before):
        return ReadingRule("circumstance", ASIDE)
    if may_be_ticked and TICKS.search(text):
        return ReadingRule("ticked", NAMED)
    if statement.role == "conclusion" or _CONCLUDES.search(before):
        return ReadingRule("conclusion", NAMED)
    if _FILLER.fullmatch(before) and not re.match(r"\)? [a-z]", after):
        short = not after.strip(" .!)") and len(spelled) < 7
        firm = short or spelled in statement.bold.split(" | ")
        return ReadingRule("alone", NAMED if firm else STATED)
    if spelled in statement.bold:
        return ReadingRule("bold", STATED)
    return ReadingRule("in a sentence", PLAIN)
