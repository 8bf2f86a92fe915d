"""Find a field that has no answer line, or whose line was corrected."""

import re
from collections.abc import Iterable, Iterator

from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.asked import Asked, WantedField
from avbench_async.scoring.extract.format import read_format
from avbench_async.scoring.extract.found import ANNOUNCED, NAMED, STATED, Labels, ReadingRule
from avbench_async.scoring.extract.statements import Statement

_LINK = r"(?: ?[:=]| is|'s| are| was| should be):? "
_LAST_CLAUSE = re.compile(rf".*(?:{_LINK}(?:runway )?| at )")
_LOWER_CASE_WORD = re.compile(r"\b(?!(?:and|or|then|none)\b)[a-z]{2}")


def stated_field(asked: Asked, at: int, last_first: Iterable[Statement]) -> Labels | None:
    """The last value that follows the field's name or, if nothing else is asked, any answer."""
    wanted = asked.fields[at]
    named = re.compile(
        rf"\b{re.escape(wanted.name)}s?(?: [a-z]+)?(?:{_LINK})|^{re.escape(wanted.name)} ", re.I
    )
    unnamed: Labels | None = None
    for statement in last_first:
        if statement.retracts():
            break
        if line := read_format(asked, [statement]).fields[at]:
            return line
        if statement.role == "remark":
            continue
        for value, rule in _candidates(statement, named, asked.count == 1):
            if (items := _items(wanted, value.strip(" ."), asked)) is not None:
                labels = Labels(items, value.strip(" ."), *rule)
                if rule.name != "in a sentence" or statement.role == "correction":
                    return labels
                # Sentences that end on different values are a hedge, unless one concludes.
                if statement.role == "conclusion" and unnamed is None:
                    return labels
                unnamed = _beside(labels, unnamed, wanted)
                break
    return unnamed


def _candidates(
    statement: Statement, named: re.Pattern[str], is_only_check: bool
) -> Iterator[tuple[str, ReadingRule]]:
    """The parts of a statement that may be the value, firmest first."""
    text = statement.text
    if label := named.search(text):
        yield text[label.end() :], ReadingRule("named", NAMED)
    if not is_only_check:
        return
    if statement.boxed:
        yield statement.boxed, ReadingRule("boxed", ANNOUNCED)
    if cue := cues.ANSWER.search(text):
        yield text[cue.end() :], ReadingRule("announced", ANNOUNCED)
    opener = cues.CORRECTION_OPENERS.match(text)
    value = text[opener.end() if opener else 0 :]
    is_own_line = statement.starts_line and not (statement.listed or statement.following)
    if (opener or is_own_line) and not (
        _LOWER_CASE_WORD.search(value) or re.search(r":\W*$", value)
    ):
        yield value, ReadingRule("alone", STATED)
    if (clause := _LAST_CLAUSE.match(text)) and not cues.HYPOTHETICAL.search(text):
        yield text[clause.end() :], ReadingRule("in a sentence", STATED)


def _items(wanted: WantedField, value: str, asked: Asked) -> list[str] | None:
    """Labels and codes are capitals and digits, so `the answer is above` gives none."""
    items = asked.read_field(wanted, value) if value else None
    others = [item for item in items or () if item not in wanted.options]
    return None if any(map(_LOWER_CASE_WORD.search, others)) else items


def _beside(earlier: Labels, later: Labels | None, wanted: WantedField) -> Labels:
    if later is None or later.items == earlier.items:
        return earlier
    if wanted.is_list:
        return later
    text = f"{earlier.text} or {later.text}"
    return Labels(earlier.items + later.items, text, later.rule, STATED)
