"""The line that closes a table's question. It asks for an answer that rules can read."""

import re
from collections.abc import Container
from dataclasses import replace

from avbench_async.case import Case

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
                cases[at] = replace(case, omits_answer_line=True)
        elif answer_line and at in keyed and case.checks and not _ASKS_FOR_ONE.search(case.prompt):
            cases[at] = replace(case, prompt=case.prompt.rstrip() + ANSWER_LINE)
