"""Read a plan as an answer writes it: lines of the form `label: value`."""

import re
from collections import Counter
from collections.abc import Collection

_LINE = re.compile(r"[\W_]*+(?:\d+[.)] [\W_]*+)?(\w[\w ]{0,60}?)[*_`\s]*+:(.*)")
_WORD = re.compile(r"[A-Z0-9]+")
_BRACKET = re.compile(r"\((?!OR\b)[^()]*+\)?|(?<=\w )\[[^\[\]]*+\]")
_NEXT_SENTENCE = re.compile(r"(?<![\s:]\d)\. .*")
_AFTER_DASH = re.compile(r"(?: [-–—]|:) ([A-Z0-9]++)[^,;]*+")
_NUMBER = re.compile(r"[\W_]*+[A-Z]* ?(\d+(?:[,:]\d+)*)(?:\.0+)?(?!\.?\d)")


class IncompletePlan(Exception):
    """The answer is not a whole plan in the form asked for. It is wrong, but not unsafe."""


def require_whole(condition: bool, fault: str) -> None:
    """Raise `IncompletePlan` unless `condition` holds."""
    if not condition:
        raise IncompletePlan(fault)


class WrittenPlan:
    """The labelled lines of a reply. Of several lines with one label, the last counts."""

    def __init__(self, text: str) -> None:
        lines = filter(None, map(_LINE.match, text.upper().split("\n")))
        self._lines = {line[1]: line[2] for line in lines}

    def number(self, label: str) -> int:
        """Read the whole number that starts a line, such as `FL350`, `2,400 kg` or `09:35Z`."""
        if not (found := _NUMBER.match(self._line(label))) or len(found[1]) > 12:
            raise IncompletePlan(f"the line {label!r} has no whole number")
        return int(re.sub("[,:]", "", found[1]))

    def names(self, label: str, known: Collection[str], joiner: str = "") -> list[str]:
        """Read the names on a line, in order. Each must be one of `known`, and stand once.

        A remark after a name is dropped, and so are `and`, `then` and `joiner` between names.
        """
        line = _NEXT_SENTENCE.sub(" ", _BRACKET.sub(" ", self._line(label)))
        line = _AFTER_DASH.sub(lambda part: part[0] if part[1] in known else " ", line)
        names = [word for word in _WORD.findall(line) if word not in ("AND", "THEN", joiner)]
        if names == ["NONE"]:
            return []
        if not names or any(name not in known for name in names):
            raise IncompletePlan(f"the line {label!r} is not a list of the problem's names")
        name, times = Counter(names).most_common(1)[0]
        require_whole(times == 1, f"{name} is listed {times} times")
        return names

    def _line(self, label: str) -> str:
        if (line := self._lines.get(label.upper())) is None:
            raise IncompletePlan(f"there is no line {label!r}")
        return str(line)
