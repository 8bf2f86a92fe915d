"""Read a reply: its answer lines first, and its prose for whatever they leave out."""

import re
from copy import copy
from itertools import tee

from avbench_async.scoring.extract.asked import Asked
from avbench_async.scoring.extract.format import may_have_lines, read_format, read_usual
from avbench_async.scoring.extract.found import NAMED, STATED, Found
from avbench_async.scoring.extract.options import index_options
from avbench_async.scoring.extract.prose.choices import chosen_option
from avbench_async.scoring.extract.prose.fields import stated_field
from avbench_async.scoring.extract.prose.numbers import committed_values
from avbench_async.scoring.extract.prose.terms import asserted_sentences
from avbench_async.scoring.extract.reply import further_questions
from avbench_async.scoring.extract.statements import statements

_ASKED_BOUND = re.compile(r"\b(?:more|less|greater) than (?=what|how)")


def extract(asked: Asked, reply: str) -> Found:
    """What `reply` gives for each check. Questions that it then asks itself are ignored."""
    if "\n" not in reply and (usual := read_usual(asked, reply)):
        return usual
    if "han " in reply and (bound := _ASKED_BOUND.search(asked.prompt[-4000:])):
        # Asked "more than what?", a reply of `more than 200 hp` does not deny 200 hp.
        reply = re.sub(rf"(?i)(?<!no )(?<!not )\b{bound[0]}", "", reply)
    for start, is_marked in further_questions(reply):
        found = _read(asked, reply[:start].rstrip())
        if _is_complete(asked, found, is_marked):
            return found
    return _read(asked, reply)


def _is_complete(asked: Asked, found: Found, is_marked: bool) -> bool:
    """A question with no mark such as `Question:` may be a step, so it needs a firmer answer."""
    values = [*found.numbers, *found.fields, *([found.choice] if asked.options else [])]
    if not values:
        return (found.sentences or [":"])[-1][-1:] not in ":!"
    least = STATED if is_marked else NAMED
    return all(value and (value.firmness >= least or value.rule == "alone") for value in values)


def _read(asked: Asked, reply: str) -> Found:
    if found := read_usual(asked, reply):
        return found
    if asked.options and "\n" in reply:
        reply = index_options(asked.options, asked.prompt, asked.choices).without_list(reply)
    # Each copy starts at the last statement, and no statement is made twice.
    (last_first,) = tee(statements(reply, asked.prompt), 1)
    has_lines = may_have_lines(asked, reply)
    if has_lines:
        found = read_format(asked, copy(last_first))
    else:
        found = Found([None] * len(asked.numbers), [])
    if None in found.numbers:
        found.read_by = "prose"
        unread = {at for at, claim in enumerate(found.numbers) if claim is None}
        claims = committed_values(asked, reply, copy(last_first), unread)
        found.numbers = [line or claim for line, claim in zip(found.numbers, claims, strict=True)]
        if has_lines and None in found.numbers:
            # A correction that gives no new value leaves the lines above it.
            lines = read_format(asked, copy(last_first), strict=False).numbers
            found.numbers = [new or line for new, line in zip(found.numbers, lines, strict=True)]
    for at, labels in enumerate(found.fields):
        if labels is None:
            found.read_by = "prose"
            found.fields[at] = stated_field(asked, at, copy(last_first))
    if asked.options and found.choice is None:
        found.read_by = "prose"
        found.choice = chosen_option(asked, reply, copy(last_first))
    if asked.terms and found.sentences is None:
        found.read_by = "prose" if asked.count == 1 else found.read_by
        found.sentences, found.terms_rule = asserted_sentences(asked, copy(last_first))
    return found
