"""The tolerance of a key that states none: a reply that rounds to the key is right."""

import re
from math import floor, isfinite, log10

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
