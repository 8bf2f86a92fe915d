"""An answer's Markdown and LaTeX, as a tree of elements that the page's script builds.

A person grades what is shown, so only forms with one possible meaning are drawn: bold text,
headings, code, regular tables and simple formulas. All else keeps every character, space and line
as typed, which no Markdown parser does. No HTML is made, so a model's text can only become text.
"""

import re
from collections.abc import Iterator

from avbench_async.report.formulas import Node, render_formula

_MARKUP = re.compile(r"\*\*|`|\\[(\[b]|\$|\||^#{2,6} ", re.MULTILINE)
_FORMULA_BLOCK = r"""
    \$\$ (?P<display1> [^$]{1,2000} ) \$\$ (?!\d)
  | \\\[ (?P<display2> (?:(?!\\\[)[\s\S]){1,2000}? ) \\\]
"""
_BLOCK = re.compile(
    rf"""^(?: ```(?P<language>\w{{0,20}})\n (?P<code> [\s\S]*? ) (?: ^```$ | \Z )
           | \#{{2,6}}\ (?P<heading> \S.* )
           | (?P<table> \|.*\|\ *\n \|[-:|\ ]+\|\ *$ (?: \n\|.* )* )
           | \ * (?: {_FORMULA_BLOCK} ) \ *$
          ) \n?""",
    re.VERBOSE | re.MULTILINE,
)
_INLINE = re.compile(
    rf"""(?<![\w`]) ` (?P<code> [^`\n]{{1,500}} ) ` (?![\w`])
      | {_FORMULA_BLOCK}
      | \\\( (?P<inline1> (?:(?!\\\().){{1,500}}? ) \\\)
      # Between dollar signs, a formula needs a command or opens with a letter: $5 is a price.
      | (?<![\w\\$]) \$ (?= [A-Za-z](?:\$|\ ?[=_^]) | [^$\n]{{0,500}}\\[a-z] )
        (?P<inline2> (?!\s) [^$\n]{{1,500}} (?<![\s\\]) ) \$ (?![\w$])
      | (?P<inline3> \\boxed\{{ (?:[^{{}}\n]|\{{[^{{}}\n]{{0,200}}\}}){{1,200}} \}} )
      # Bold text stands apart from its neighbours, and 2**3 does not.
      | (?<![^\s(]) \*\* (?P<bold> [^\s*] [^*\n]{{0,500}} (?<![\s\\]) ) \*\*
        (?= [.,:;!?)]* (?:\s|$) )
    """,
    re.VERBOSE,
)


def has_markup(text: str) -> bool:
    """Test quickly whether `text` may look different when it is rendered."""
    return _MARKUP.search(text) is not None


def render_markup(text: str) -> list[Node] | None:
    """Make the nodes that show `text`. Returns None if it is shown just as it was typed."""
    nodes: list[Node] = []
    end = 0
    for found in _BLOCK.finditer(text):
        nodes += [*_inline(text[end : found.start()]), *_block(found)]
        end = found.end()
    nodes += _inline(text[end:])
    return None if all(isinstance(node, str) for node in nodes) else nodes


def _block(found: re.Match[str]) -> list[Node]:
    if found["code"] is not None:
        label = [["small", found["language"]]] if found["language"] else []
        return [*label, ["pre", found["code"]]]
    if found["heading"]:
        return [["h4", *_inline(found["heading"])]]
    if found["table"]:
        return [_table(found["table"])]
    return [_formula(found)]


def _table(text: str) -> Node:
    """Draw a table whose rows all have the same number of cells. Show any other as typed."""
    lines = [line.rstrip() for line in text.split("\n")]
    is_regular = all(
        line.endswith("|") and line.count("|") == lines[0].count("|") for line in lines
    )
    if not is_regular or "\\|" in text:
        return ["pre", text]

    def row(tag: str, line: str) -> Node:
        return ["tr", *([tag, *_inline(cell.strip())] for cell in line.split("|")[1:-1])]

    return ["table", row("th", lines[0]), *(row("td", line) for line in lines[2:])]


def _inline(text: str) -> Iterator[Node]:
    end = 0
    for found in _INLINE.finditer(text):
        if before := text[end : found.start()]:
            yield before
        end = found.end()
        if found["code"]:
            yield ["code", found["code"]]
        elif found["bold"]:
            yield ["strong", *_inline(found["bold"])]
        else:
            yield _formula(found)
    if rest := text[end:]:
        yield rest


def _formula(found: re.Match[str]) -> Node:
    kind = found.lastgroup or ""
    return render_formula(found[kind], kind.startswith("display")) or found[0]
