"""A quantity from a reply, expressed in the unit that was asked for."""

import re
from functools import lru_cache
from math import isfinite

from avbench_async.quantities.lexer import Quantity
from avbench_async.quantities.units import Unit, convert, find_unit, meanings

_DATUM = re.compile(r"\b(AGL|MSL|true(?! air)|magnetic)\b", re.I)
_DATUM_AFTER_UNIT = re.compile(r" \(?(?:AGL|A?MSL|true|magnetic)\)?$", re.I)


def values(quantity: Quantity, unit: str | None) -> list[float]:
    """Each fair reading of the quantity, in `unit`. Empty if it does not convert."""
    if quantity.unit == unit and not quantity.also:
        return [quantity.value]
    found = []
    for value, spelling in ((quantity.value, quantity.unit), *quantity.also):
        if not unit and find_unit(spelling) == find_unit("%"):
            found += [value / 100, value]
        elif not (spelling and unit):
            found.append(value)
        elif (route := _route(spelling, unit)) is not None:
            found.append(convert(value, *route) if route else value)
    return list(filter(isfinite, found))


def fits(quantity: Quantity, unit: str | None) -> bool:
    """Whether the quantity has no unit, or one that measures what `unit` does."""
    return not (quantity.unit and unit) or _route(quantity.unit, unit) is not None


def in_unit(quantity: Quantity, unit: str | None) -> bool:
    """Whether the quantity is written in `unit`, however that is spelled."""
    route = _route(quantity.unit, unit) if quantity.unit and unit else None
    return bool(route and route[0] == route[1])


def within(value: float, target: float, tolerance: float, modulo: float | None = None) -> bool:
    """Whether `value` is close enough. The edge counts, whatever binary rounding does to it."""
    gap = abs(value - target)
    if modulo:
        gap = min(gap % modulo, -gap % modulo)
    return gap <= tolerance + 1e-12 * abs(target)


@lru_cache(maxsize=1024)
def datum_of(text: str) -> str:
    """AGL, MSL, true or magnetic, if `text` has exactly one of them."""
    found = {word.upper() if len(word) == 3 else word.lower() for word in _DATUM.findall(text)}
    return found.pop() if len(found) == 1 else ""


@lru_cache(maxsize=1024)
def _route(spelling: str, wanted: str) -> tuple[Unit, Unit] | tuple[()] | None:
    """The units to convert between; `()` to compare bare numbers; None if they do not convert."""
    sources, targets = meanings(spelling), meanings(_DATUM_AFTER_UNIT.sub("", wanted))
    if not targets:
        return ()
    for target in targets:
        for source in sources:
            if source.dimension == target.dimension:
                return source, target
    # `9 degrees` takes the scale of the question.
    unscaled = sources and sources[0].symbol == "deg" and targets[0].dimension == "temperature"
    return () if unscaled else None
