"""A cell that holds one value: `1,250 lb`, `-9 °C`, `1:30`, `10k`, `FL350`, `-\\frac{1}{2}`.

The lexer that reads answers reads the value, so a reference and an answer that are written alike
are equal. A cell is held to more: it has nothing else in it, and its file says what `1,250` means.
"""

import re
from dataclasses import dataclass
from math import isfinite

from avbench_async.quantities.lexer import Quantity, read_quantities
from avbench_async.quantities.markup import BOX, clean
from avbench_async.quantities.numerals import NUMERAL, Notation, UnclearNumber, is_bare
from avbench_async.quantities.units import find_unit

_LEAD_IN = re.compile(
    r"(?:[a-z]\w* ?= ?)?(?:about|approx(?:imately|\.)?|ca\.|mach|m(?= ?\d?\.\d)|[~=€£'])? ?",
    re.IGNORECASE,
)
_ABOUT_AFTER = re.compile(r",? \(?(?:approx(?:imately|\.)?|rounded|mach)\)?$", re.IGNORECASE)
_RESTATED = re.compile(r"([^()]+) \([~=]? ?-?\d[\d.,]* ?([^()\d]+)\)")  # 1,250 lb (567 kg)
# The lexer finds a number in these, but as references they are names: 4.2.1, 1-2-3, 9:1, Q1013.
_NAME = re.compile(
    r"\d+(?:\.\d+)+\.(?:\d\d?|\d{4,})$|\d[- ]\d[- ]\d(?![\d/])|\d+:1\b|(?:Q|M|ISA)\W?\d"
)
_NUMERAL = re.compile(rf"(?:{NUMERAL})(?![\d:/])")
_CLOCK = re.compile(r"-?\d+:\d\d(?![:\d])")
# Words, or a compound such as kJ/(kg·K) or m/s2; never a second value.
_UNKNOWN_UNIT = re.compile(r" [^\W\d](?:[^\d,;]|(?<=[a-z^])\d)*")
_COARSE_UNITS = {find_unit(unit) for unit in ("lb", "ft", "fpm", "rpm", "lb-in")}
# A right answer may leave these out, since the question sets them.
_DATUM = re.compile(r"\(?(?:agl|a?msl|true|mag(?:netic)?|mac|[ict]as|qnh)\)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class CellValue:
    """A value, and any words after its unit: the "tailwind" of "10 kt tailwind"."""

    value: float
    unit: str | None = None
    remark: str | None = None


def read_quantity(
    text: str, notation: Notation, column_unit: str | None = None
) -> CellValue | None:
    """The one value in `text`, or None if it holds something else, such as 100LL or 4.2.1."""
    text = " ".join(clean(text).replace(BOX, "").split())
    text = _ABOUT_AFTER.sub("", _LEAD_IN.sub("", text, count=1))
    if (restated := _RESTATED.fullmatch(text)) and find_unit(restated[2]):
        text = restated[1]
    if _NAME.match(text):
        return None
    if numeral := _NUMERAL.match(text):
        text = _with_plain_digits(numeral[0], text[numeral.end() :], notation)
    found = read_quantities(re.sub("^fl", "FL", text, flags=re.IGNORECASE), suffixes=False)
    if not found or found[0].start:
        return None
    number, rest = found[0], text[found[0].end :]
    if number.unit == "FL":
        feet = (
            CellValue(number.value) if column_unit == "FL" else CellValue(number.value * 100, "ft")
        )
        return None if rest else feet
    if number.spoken:  # `four forces` is a term
        return None if rest else CellValue(number.value)
    whole = read_quantities(text)[0]
    if whole.unit == "min" and whole.also:
        return _duration(whole, text, column_unit) if whole.end == len(text) else None
    return None if number.unit else _with_unit(number.value, rest)


def _with_plain_digits(numeral: str, rest: str, notation: Notation) -> str:
    """The cell with its numeral as Python writes it, whichever decimal mark the file uses."""
    shape = _with_unit(0, rest)
    if numeral.isdecimal() or not (shape or re.match(r"k\b| ?[x×*] ?10\^", rest)):
        return numeral + rest
    coarse = bool(shape and find_unit(shape.unit or "") in _COARSE_UNITS)
    value = notation.value(numeral, bare=is_bare(rest), coarse=coarse)
    if not isfinite(value):
        raise UnclearNumber(f"{numeral!r} is too large a number. Correct it.")
    return f"{value!r}{rest}"


def _duration(minutes: Quantity, text: str, column_unit: str | None) -> CellValue:
    if clock := _CLOCK.match(text):
        unit = text[clock.end() :].strip() or column_unit
        if find_unit(unit or "h") != find_unit("h"):
            raise UnclearNumber(
                f"{text!r} is ambiguous in {unit}: it may be hours and minutes, "
                "or minutes and seconds. Write it as one number, or as h:mm:ss."
            )
    wanted = find_unit(column_unit or "min")
    if column_unit and wanted and wanted.dimension == "time":
        return CellValue(minutes.value * 60 / wanted.scale, column_unit)
    return CellValue(minutes.value, "min")


def _with_unit(value: float, rest: str) -> CellValue | None:
    words = rest.split()
    if not words:
        return CellValue(value)
    for count in range(len(words), 0, -1):
        unit, remark = " ".join(words[:count]), " ".join(words[count:])
        if find_unit(unit) and (unit[0].isalpha() or unit[0] in "°%'\""):
            if re.search(r"\d", remark):
                return None
            return CellValue(
                value, unit, remark if remark and not _DATUM.fullmatch(remark) else None
            )
    return CellValue(value, rest.strip()) if _UNKNOWN_UNIT.fullmatch(rest) else None
