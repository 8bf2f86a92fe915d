"""Read a list of labels, such as `C → A, B and D`."""

import re

from avbench_async.scoring.extract.options import Options
from avbench_async.scoring.extract.remarks import without_remarks

_NONE = re.compile(
    r"\W*(?:none|nil|no(?= \w+s\b))\b(?!.*\b(?:except|but|or)\b|, (?-i:[A-Z\d]))|\[ ?\]", re.I
)
_SEPARATOR = re.compile(r"(?:[,;•&→]|[-=]?>| - |\b(?:and|then|followed by)\b|\s)*+", re.I)
_SEPARATORS = re.compile(r"[,;•&→]|[-=]?>| \+ |\b(?:and|then|followed by|first)\b")
_RANK = re.compile(r"(?:^|(?<= ))\(?\d{1,2}[.)] (?=\S)")
# What follows the label in `F6 EMBD TS`.
_IN_CAPITALS = re.compile(r"(?: (?!(?:NOT|NO|OR|OK)\b)[A-Z]{2}[A-Z\d/]*+)++")
_MOST_LABELS = 500


def read_list(value: str, options: Options | None) -> list[str] | None:
    """Read the labels in `value`, in order. Empty for `NONE`, and None if it holds nothing."""
    if _NONE.match(value) and not (options and options.named(value)):
        return []
    if options and (listed := _only_options(value, options)):
        return listed
    labels: list[str] = []
    for part in _SEPARATORS.split(_RANK.sub(", ", without_remarks(value, options)), _MOST_LABELS):
        if part := part.strip(" .?()[]<>'\"#"):
            labels += _split_part(part, options)
    return labels or None


def _only_options(value: str, options: Options) -> list[str]:
    """The options in `value`, if it holds nothing else. Their texts may hold commas."""
    listed: list[str] = []
    at = 0
    for found in options.pattern.finditer(value):
        gap = re.sub(r"[().:\[\]]|\b(?:the|options?)\b", "", value[at : found.start()], flags=re.I)
        option = options.named(found[0])
        if option is None or not _SEPARATOR.fullmatch(gap):
            return []
        if listed[-1:] != [option] or not options.lettered:  # `A) Aileron` is one option
            listed.append(option)
        at = found.end()
    return [] if value[at:].strip(" .)],") else listed


def _split_part(part: str, options: Options | None) -> list[str]:
    """Split what no comma divides: `A12 A40`, `C-A-B`, or `AC` where the options are letters."""
    if options and (listed := _only_options(part, options)):
        return listed
    if options and part.isupper() and all(map(options.named, part)):
        return [options.named(letter) or letter for letter in part]
    named = list(options.pattern.finditer(part)) if options else []
    if len(named) == 1 and not named[0].start() and _IN_CAPITALS.fullmatch(part, named[0].end()):
        return [named[0][0]]
    for pieces in (part.split(), part.split("/"), part.split("-")):
        shapes = {re.sub(r"\d+", "0", re.sub("[A-Z]", "A", piece)) for piece in pieces}
        # `2-4` and `A12-A40` may be ranges, and `09/27` is one runway.
        is_chain = len(pieces[0]) == 1 and (part[0].isalpha() or len(pieces) > 2)
        divides = " " in part or ("/" in part and part[0].isalpha()) or is_chain
        if len(pieces) > 1 and len(shapes) == 1 and divides:
            return pieces
    return [part]
