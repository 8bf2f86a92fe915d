"""Drop the remarks from the value of an answer line: `F6 (EMBD TS)`, `A12 - runway closed`.

A remark in capitals that names another label stays, since it may be a second answer.
"""

import re

from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.options import Options

_BRACKET = re.compile(
    rf"(?<=[^\s,;•]) ?[(\[](?!or\b|and\b|also\b|{cues.MAYBE}|\d\d?\) \w)([^()\[\]]*+)[)\]]"
)
_IN_WORDS = re.compile(rf"(?:{cues.REMARK_OPENER})[^•]*|,? only\b")
_DASH = re.compile(r" - |: ")
_PART_END = re.compile(r"([,;] | ?•)")
_LOWER_CASE = re.compile(r"[a-z]{2}")
_TOKEN = re.compile(r"\w+")


def without_remarks(value: str, options: Options | None) -> str:
    """Drop what stands in brackets, after a dash or a colon, or after a word such as `because`."""
    value = without_brackets(value, options)
    return _IN_WORDS.sub("", _without_dashes(value, options) if _DASH.search(value) else value)


def without_brackets(value: str, options: Options | None) -> str:
    """Drop each bracket that explains the label before it."""

    def unless_remark(bracket: re.Match[str]) -> str:
        label = value[max(0, bracket.start() - 40) : bracket.start()]
        return "" if _is_remark(bracket[1], label, options) else bracket[0]

    return _BRACKET.sub(unless_remark, value)


def _without_dashes(value: str, options: Options | None) -> str:
    """A remark after a dash runs on over commas, up to the next label or item of a list."""
    pieces = _PART_END.split(value)
    kept, explained, is_open = [], "", False
    for gap, part in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        label, *remark = _DASH.split(part, 1)
        explained = "" if "•" in gap else explained
        # In `F1 - replaces F2, F3`, the remark has a list of its own.
        if explained and ((is_open and not remark) or not _is_label(label, explained, options)):
            continue
        if remark and _is_remark(remark[0], label, options):
            explained, is_open = label, _names_another(remark[0], label, options)
            part = label
        kept.append(gap + part)
    return "".join(kept)


def _is_remark(text: str, label: str, options: Options | None) -> bool:
    if _LOWER_CASE.search(text):
        return True
    return not (re.match(r"(?:OR|AND|ALSO|NOT)\b", text) or _names_another(text, label, options))


def _names_another(text: str, label: str, options: Options | None) -> bool:
    """Whether `text` names an option or, with no options, has a word of the form of `label`."""
    own = _last_word(label)
    if options:
        named = (found[0] for found in options.pattern.finditer(text))
        return any(options.named(name) and not label.endswith(name) for name in named)
    return any(word != own and _form(word) == _form(own) for word in _TOKEN.findall(text))


def _is_label(text: str, like: str, options: Options | None) -> bool:
    text = text.strip(" .").removeprefix("and ")
    if options and options.named(text):
        return True
    return _form(text) == _form(like.strip())


def _last_word(text: str) -> str:
    return str((_TOKEN.findall(text[-40:]) or [""])[-1])


def _form(word: str) -> str:
    """`F6` and `K12` have one form, and `FL350` has another."""
    return re.sub(r"\d+", "0", re.sub("[A-Z]", "A", word))
