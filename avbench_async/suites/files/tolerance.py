"""How far off a number may be: as its row says, or else by the rounding of its key."""

import re
from math import floor, isfinite, log10

from avbench_async.quantities.cell import CellValue, read_quantity
from avbench_async.quantities.numerals import Notation, UnclearNumber, plain_typing
from avbench_async.quantities.units import find_unit
from avbench_async.suites.files.reference_text import NotCheckable
from avbench_async.suites.files.source import ShownNumber, SpoiltCell, quoted

PLUS_MINUS = re.compile(r"\s*(?:±|\+/?-)\s*")
_POINT_NOTATION = Notation((), semicolons=False)
_LEAST_DIGITS = 3  # a shorter key, such as 7 or 0.78, is exact
_UNROUNDED_DIGITS = 10  # a key with decimals and so many digits came straight from a formula
_NUMERAL = re.compile(r"\d(?:[.,' ]?\d)*")
_FRACTION = re.compile(r"\d ?/ ?\d|frac")


def implied_tolerance(text: str, value: float) -> float:
    """Return half of the last place of the key `text`, which was read as `value`; or else 0.

    A fraction with no short decimal form, and a formula's unrounded result, get three figures.
    """
    numeral, size = _NUMERAL.search(text), abs(value)
    if not (numeral and size and isfinite(size)):
        return 0.0
    digits = re.sub(r"\D", "", numeral[0]).lstrip("0")
    if _FRACTION.search(text):
        return 0.0 if round(size, 6) == size else _half_place(size, _LEAST_DIGITS)
    # In "1 h 30 min" the first numeral is not the value.
    if len(digits) < _LEAST_DIGITS or not f"{size:.14e}".replace(".", "").startswith(digits[:12]):
        return 0.0
    is_unrounded = len(digits) >= _UNROUNDED_DIGITS and round(size, 3) != size
    return _half_place(size, _LEAST_DIGITS if is_unrounded else len(digits))


def _half_place(size: float, figures: int) -> float:
    return float(f"5e{floor(log10(size)) - figures}")


def notation_of(cell: object, of_file: Notation) -> Notation:
    return _POINT_NOTATION if isinstance(cell, ShownNumber) else of_file


def same_unit(one: str | None, other: str | None) -> bool:
    if one is None or other is None:
        return one == other
    return (find_unit(one) or one.casefold()) == (find_unit(other) or other.casefold())


def read_tolerance(cell: object, notation: Notation) -> CellValue | None:
    if cell is None:
        return None
    if isinstance(cell, SpoiltCell):
        raise UnclearNumber(cell.problem)
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        margin: CellValue | None = CellValue(float(str(cell)))
    else:
        text = PLUS_MINUS.sub("", plain_typing(str(cell)), count=1)
        margin = read_quantity(text, notation_of(cell, notation))
    if margin is None or margin.remark or not isfinite(margin.value):
        raise UnclearNumber(f"{quoted(cell)} is not a number. Write it like 5, 0.5 or 2%.")
    if margin.value < 0:
        raise UnclearNumber(f"{quoted(cell)} is negative, so no answer could pass. Use 0 or more.")
    return margin


def absolute_tolerance(margin: CellValue, value: float, unit: str | None) -> float:
    """Return a tolerance in the unit of the `value` that it belongs to."""
    if margin.unit == "%":
        share = float(f"{abs(value) * margin.value / 100:.12g}")
        if same_unit(unit, "%") and margin.value:
            raise NotCheckable(
                f"tolerance: {margin.value:g}% of a percentage is ambiguous. Write "
                f"{margin.value:g} for percentage points, or {share:g} for that share of the value."
            )
        return share
    # "± 2°" serves a temperature as well as an angle.
    if margin.unit not in (None, "°") and not same_unit(margin.unit, unit):
        raise NotCheckable(
            f"tolerance: is in {margin.unit!r}, and the reference is not. Give both in one unit."
        )
    return margin.value
