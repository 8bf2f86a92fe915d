"""Lists of labels: a set in any order, and a sequence in its own order."""

import re
from collections.abc import Sequence

from avbench_async.case import FieldCheck
from avbench_async.quantities.markup import clean
from avbench_async.scoring.extract.lists import read_list
from avbench_async.scoring.extract.options import Options, key_of
from avbench_async.scoring.kinds.code import is_code_on_side
from avbench_async.scoring.kinds.field import Kind, items_of

_NOUN = re.compile(r"^[A-Za-z]{2,}\.? #?(?=[A-Z]?\d|[A-Z]$)")  # the `Leg` of `Leg 2`
_YEAR = re.compile(r"(?<=[A-Z]\d{4})/\d\d$")  # of a notice, such as `A0306/31`
_ONE_LABEL = re.compile(r"[A-Z]{0,3}\d{0,6}[A-Z]?")


class _ListKind(Kind):
    is_list = True

    def read(self, value: str, options: Options | None) -> list[str] | None:
        return read_list(value, options)

    def spell(self, check: FieldCheck, items: Sequence[str]) -> list[str]:
        """`2` names the option `Leg 2`, and `A0306` names `A0306/31`, if no other is so named."""
        known = check.options or items_of(check.answer)
        own = check.options or ()
        keys = [key_of(i if i in own else _NOUN.sub("", i)) for i in map(clean, items)]
        whole = [key_of(label if own else _NOUN.sub("", label)) for label in known]
        short = [key_of(_YEAR.sub("", _NOUN.sub("", label))) for label in known]
        if short == whole or len(set(short)) < len(known):
            return keys
        named = dict(zip(short, whole, strict=True))
        return [named.get(key, key) for key in keys]

    def difference(self, check: FieldCheck, items: list[str]) -> str:
        key = items_of(check.answer)
        given, right = _ListKind.spell(self, check, items), _ListKind.spell(self, check, key)
        missing = [label for label, spelled in zip(key, right, strict=True) if spelled not in given]
        extra = [label for label, spelled in zip(items, given, strict=True) if spelled not in right]
        parts = [
            f"{word}: {', '.join(labels)[:100]}"
            for word, labels in (("missing", missing), ("extra", extra))
            if labels
        ]
        return "; ".join(parts) or "the order differs"

    def is_unsafe(self, check: FieldCheck, items: list[str]) -> bool:
        """A label is not counted as missing beside an item that could not be read: it may be it."""
        spelled, right = _ListKind.spell(self, check, items), self.key(check)
        known = {*right, *self.spell(check, check.options or ())}
        read = [
            key
            for key, item in zip(spelled, items, strict=True)
            if key in known or _ONE_LABEL.fullmatch(item)
        ]
        is_whole, extra = len(read) == len(items), set(read) - set(right)
        if isinstance(check.unsafe, tuple):
            return not extra.isdisjoint(self.spell(check, check.unsafe))
        if check.unsafe == "missing":
            return is_whole and not set(right) <= set(read)
        if check.unsafe in ("extra", "either"):
            return bool(extra) or (is_whole and check.unsafe == "either")
        return is_code_on_side(check.unsafe, "/".join(spelled), "/".join(right))


class SetKind(_ListKind):
    """The same labels in any order. `NONE` is the empty set."""

    hint = "labels separated by commas, or NONE"

    def spell(self, check: FieldCheck, items: Sequence[str]) -> list[str]:
        return sorted(set(super().spell(check, items)))


class SequenceKind(_ListKind):
    """The same labels in the same order. A sequence of numbers has sides, as a code has."""

    hint = "labels in order, separated by commas"

    def spell(self, check: FieldCheck, items: Sequence[str]) -> list[str]:
        """`CAB` is the three labels C, A and B."""
        is_letters = len(check.answer) > 1 and all(len(label) == 1 for label in check.answer)
        is_run = is_letters and len(items) == 1 and items[0].isalpha()
        if is_run and sorted(items[0].lower()) == sorted(map(str.lower, check.answer)):
            return list(items[0].lower())
        return super().spell(check, items)
