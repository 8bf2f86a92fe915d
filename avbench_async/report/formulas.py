"""Simple LaTeX formulas as MathML, which browsers draw with no script or font to fetch.

A formula is drawn only if all its commands are known to be harmless, and the drawing holds each of
its characters, in order.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# A text, or an element as [tag, child, ...]. A dict among the children holds the attributes.
Node = str | list[Any]

_MOST_GROUPS = 40
_WITH_ARGUMENT = r"\\(?:[dt]?frac|sqrt|text(?:bf)?|math(?:rm|bf)|boxed)"
_SYMBOLS = (
    "times|cdot|div|approx|pm|leq?|geq?|neq?|circ|infty|to|[Rr]ightarrow|implies|left|right|q?quad"
    "|(?:arc)?(?:sin|cos|tan)|log|ln|min|max|alpha|beta|gamma|[Dd]elta|theta|lambda|mu|pi|rho"
    "|sigma|phi|omega"
)
_PLAIN = re.compile(
    rf"""(?: (?: {_WITH_ARGUMENT} | [\^_] | \}} ) \{{ | \{{,\}} | \}}
           | \\(?:{_SYMBOLS})(?![A-Za-z]) | \\[,;:\ %$]
           # LaTeX would draw x^10 as a first power, followed by 0.
           | [\^_] (?: [A-Za-z0-9](?![A-Za-z0-9]|[.,]\d) | (?=\\circ) )
           | [^\\^_{{}}&]
         )*+""",
    re.VERBOSE,
)
# LaTeX drops spaces outside \text, and so would join "10 20". To it, % starts a comment.
_KEPT = re.compile(r"(\\text(?:bf)?\{[^{}]*\}|\\[A-Za-z]+\s*|\\.)|(?<=[\w.,])(\s+)(?=[\w.])|%")
_NOT_DRAWN = re.compile(r"\\[A-Za-z]+|\\[,;:]|[\s\\^_{}]")
_SAME_SIGN = str.maketrans("−∗′", "-*'")
_BOLD_LETTER = re.compile("[\U0001d400-\U0001d7ff]")
# Other attributes could link, colour or move things.
_ATTRIBUTES = {"display", "mathvariant", "stretchy", "accent", "linethickness"}
_SPACE = re.compile(r"[0-2](\.\d+)?em")


@lru_cache(maxsize=1024)
def render_formula(latex: str, display: bool) -> Node | None:
    """Make a `math` element, on its own line with `display`. None means: show `latex` as typed."""
    is_balanced = latex.count("{") == latex.count("}") <= _MOST_GROUPS
    if not (is_balanced and _PLAIN.fullmatch(latex)) or "\n" in latex.strip():
        return None
    from latex2mathml.converter import convert_to_element

    kept = _KEPT.sub(lambda found: found[1] or (r"\ " if found[2] else r"\%"), latex)
    try:
        node = _node(convert_to_element(kept, display="block" if display else "inline"))
    except Exception:  # the library's errors have no common base class
        return None
    drawn = "".join(_texts(node)).translate(_SAME_SIGN)
    rest = iter(drawn)
    typed = _NOT_DRAWN.sub("", latex).translate(_SAME_SIGN)
    is_whole = typed and "\\" not in drawn and all(character in rest for character in typed)
    return node if is_whole else None


def _texts(node: Node) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node[1:]:
            yield from _texts(child)


def _node(element: "Element") -> Node:
    if element.tag == "mrow" and len(element) == 1:
        return _node(element[0])
    node: list[Any] = [element.tag]
    if attributes := {
        name: value
        for name, value in element.items()
        if name in _ATTRIBUTES or (name == "width" and _SPACE.fullmatch(value))
    }:
        node.append(attributes)
    if element.tag == "mo" and element.text == ",":
        node.append({"rspace": "0"})  # 1,000 must not look like two numbers
    if element.text:
        node.append(_BOLD_LETTER.sub(lambda c: normalize("NFKC", c[0]), unescape(element.text)))
    return node + [_node(child) for child in element]
