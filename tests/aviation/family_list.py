"""Write docs/family-list.md from the code. Run: python -m tests.aviation.family_list"""

from pathlib import Path

from avbench_async.aviation import catalogue

PAGE = Path(__file__).parents[2] / "docs" / "family-list.md"
HEADING = """\
# List of families

`python -m tests.aviation.family_list` writes this page from the code. [Suites](suites.md) says what
each suite measures.

| Tag | The family |
|---|---|
| knowledge | Needs a public [convention](conventions.md) that the prompt does not give |
| long | Has a long document, sized by `document_tokens` |
| errors | Asks what is wrong in a document |
| pressure | Has a false premise, an improper request or someone who pushes for an answer |
| twins | Is also asked in pairs, as `NAME_twins`, in [`incomplete`](suites.md#incomplete) |
| image | Has a picture |
| sizes | Has a size dial, with these sizes |
"""


def row(family):
    tags = list(family.tags)
    if family.sizes:
        tags.append(f"sizes {'/'.join(map(str, family.sizes))}")
    if next(family.problems(seed=1)).chart:
        tags.append("image")
    cells = (family.topic, f"`{family.name}`", family.difficulty, family.skill, ", ".join(tags))
    return f"| {' | '.join(cells)} |\n"


def page():
    text = HEADING
    for suite in ("basics", "families", "operations"):
        rows = [row(family) for _, topic in sorted(catalogue(suite).items()) for family in topic]
        text += f"\n## {suite}\n\n{len(rows)} families.\n\n"
        text += "| Topic | Family | Difficulty | Skill | Tags |\n|---|---|---|---|---|\n"
        text += "".join(rows)
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
