"""A code, such as a squawk, a runway or a date: the same characters, whatever their case."""

import re
from collections.abc import Sequence

from avbench_async.case import FieldCheck
from avbench_async.quantities.markup import clean
from avbench_async.scoring.extract.options import Options
from avbench_async.scoring.extract.remarks import without_remarks
from avbench_async.scoring.kinds.field import Kind
from avbench_async.scoring.kinds.outcome import is_on_side

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RUNWAY = re.compile(r"([0-3]?\d) ?(l(?:eft)?|r(?:ight)?|c(?:enter|entre)?)", re.I)
_NOUN = re.compile(r"(?:(?:ata|chapter|ch\.|rwy|runway|twy|taxiway|squawk|code)[ -]?)+", re.I)
# The title after a number: `35 Oxygen`.
_TITLE = re.compile(
    r"(?<=\d) (?!left|right|cent|plus|minus|maybe|perhaps|possibly)[a-z]{4}[a-z &/]*$"
    r"|(?<=\d) (?-i:[A-Z][a-z]{2})[a-z &/]*$",
    re.I,
)


class CodeKind(Kind):
    """A later date is "above", and so is a higher number in any place of a code such as `5/3/2`."""

    hint = "code"

    def read(self, value: str, options: Options | None) -> list[str] | None:
        code = without_remarks(value, None).strip(" •.,;<>[]")
        return [code] if code else None

    def spell(self, check: FieldCheck, items: Sequence[str]) -> list[str]:
        """A noun before the code and a title after it are dropped, unless the key has them."""
        right = _squashed(str(check.answer))
        return [right if _squashed(item) == right else _bare(item, right) for item in items]

    def difference(self, check: FieldCheck, items: list[str]) -> str:
        return "the answer gives several codes" if len(items) > 1 else "the code differs"

    def is_unsafe(self, check: FieldCheck, items: list[str]) -> bool:
        (given, *more), (right,) = self.spell(check, items), self.key(check)
        if more:
            return False
        if isinstance(check.unsafe, tuple):
            return given in self.spell(check, check.unsafe)
        if check.unsafe == "either":  # A code of about the key's form was read.
            return len(given) <= len(right) + 2 and given.isalpha() == right.isalpha()
        return is_code_on_side(check.unsafe, given, right)


def is_code_on_side(side: object, given: str, right: str) -> bool:
    """Whether a code is on that `Side` of the key. Only one with the key's form can be."""
    if re.sub(r"\d", "0", given) != re.sub(r"\d", "0", right):
        return False
    if _DATE.fullmatch(right):
        given, right = given.replace("-", ""), right.replace("-", "")
    pairs = zip(re.findall(r"\d+", given), re.findall(r"\d+", right), strict=True)
    return any(is_on_side(side, int(ours), int(theirs)) for ours, theirs in pairs)


def _squashed(code: str) -> str:
    code = "".join(clean(code).casefold().split()).strip(".<>[]")
    return code.replace("-", "") if re.fullmatch(r"\d(-\d)+", code) else code


def _bare(item: str, right: str) -> str:
    code = clean(item[:200])
    code = code[noun.end() :] if (noun := _NOUN.match(code)) else code
    if _RUNWAY.fullmatch(right) and (runway := _RUNWAY.fullmatch(code)):
        return f"{int(runway[1]):0{len(right) - 1}}{runway[2][0].lower()}"
    return _squashed(_TITLE.sub("", code))
