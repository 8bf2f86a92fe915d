"""The line that closes a table's question. It asks for an answer that rules can read."""

import re
from collections.abc import Container

from avbench_async.case import Case
from avbench_async.suites.files.fields import fill_in

# It is the same for every key, so it hints at none. It has no placeholder for a model to copy.
ANSWER_LINE = '\n\nEnd with a line that starts with "Answer:" and gives your result.'
_ASKS_FOR_ONE = re.compile(r"""["'“`]\**(?:final )?answer:|\banswer:\s*(?:<|\Z)""", re.IGNORECASE)


def close_questions(cases: list[Case], keyed: Container[int], answer_line: bool) -> None:
    """Give `cases` their closing line, or with `answer_line` false take it from their options.

    Of the cases without options, only those at the indexes `keyed` get it. The others come with
    their own checks and their own instructions, or are left to a judge.
    """
    for at, case in enumerate(cases):
        if case.choices:
            if not answer_line:
                fill_in(case, "omits_answer_line", True)
        elif answer_line and at in keyed and case.checks and not _asks_for_one(case.prompt):
            fill_in(case, "prompt", case.prompt.rstrip() + ANSWER_LINE)


def _asks_for_one(prompt: str) -> bool:
    return "answer:" in prompt.lower() and bool(_ASKS_FOR_ONE.search(prompt))
