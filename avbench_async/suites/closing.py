"""The line that closes a table's question. It asks for an answer that rules can read."""

import re
from collections.abc import Container

from avbench_async.case import Case
from avbench_async.suites.files.fields import fill_in

# The lines hint at no key, and have no placeholder such as <letter>, which small models copy.
_ASKING = 'End with a line that starts with "Answer:" and gives'
ANSWER_LINE = f"\n\n{_ASKING} your result."
_LETTER_LINE = f"{_ASKING} the letter of your choice."
_LETTERS_LINE = f"{_ASKING} the letters of your choices."
_ASKS_FOR_ONE = re.compile(r"""["'“`]\**(?:final )?answer:|\banswer:\s*(?:<|\Z)""", re.IGNORECASE)


def close_questions(cases: list[Case], keyed: Container[int], answer_line: bool) -> None:
    """Give `cases` their closing line, or with `answer_line` false take it from their options.

    Of the cases without options, only those at the indexes `keyed` get it. The others come with
    their own checks and their own instructions, or are left to a judge.
    """
    for at, case in enumerate(cases):
        if case.choices:
            line = case.closing or (_LETTER_LINE if case.checks.choice else _LETTERS_LINE)
            fill_in(case, "closing", line if answer_line else "")
        elif answer_line and at in keyed and case.checks and not _asks_for_one(case.prompt):
            fill_in(case, "prompt", case.prompt.rstrip() + ANSWER_LINE)


def _asks_for_one(prompt: str) -> bool:
    return "answer:" in prompt.lower() and bool(_ASKS_FOR_ONE.search(prompt))
