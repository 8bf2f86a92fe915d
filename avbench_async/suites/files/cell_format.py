"""A number as a spreadsheet shows it, under its cell's number format."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from avbench_async.suites.files.source import ShownNumber

_EXCEL_DIGITS = 15  # those beyond are noise from its formulas
_SECTION_GAP = re.compile(r';(?=(?:[^"]*"[^"]*")*[^"]*$)')
# Colours, conditions and currencies; and padding.
_UNSEEN = re.compile(r'("[^"]*")|\[[^\]]*\]|[_*].')
_WORDS = r'(?:"[^"]*"|\\.|[^"\\0#?.,/@])*'
_FORMAT = re.compile(
    rf"(?P<before>{_WORDS})(?:(?i:general)|(?P<whole>[#?0,]*[#?0]|(?=\.))"
    rf"(?:\.(?P<decimals>[0#?]*))?(?P<thousands>,*)(?P<exponent>[Ee][+-]0+)?)(?P<after>{_WORDS})"
)
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)  # room for any float, and halves go up


class _Format(NamedTuple):
    before: str
    after: str
    least_digits: int  # before the point
    decimals: str | None  # a placeholder for each; None if all are shown
    shift: int  # the power of ten by which the value is multiplied
    is_scientific: bool


def shown_number(value: float, style: str) -> float | ShownNumber:
    """Return the number as its cell shows it, or the number itself if it is shown plainly."""
    if isinstance(value, float):
        value = float(f"{value:.{_EXCEL_DIGITS}g}")
    if not (form := _parse(style)) or abs(value) == float("inf"):
        return value
    exact = shown = Decimal(repr(value)).scaleb(form.shift).normalize(_ROUNDING)
    if form.decimals is not None:
        place = (exact.adjusted() if form.is_scientific else 0) - len(form.decimals)
        shown = exact.quantize(Decimal(1).scaleb(place), context=_ROUNDING)
    whole, _, decimals = f"{abs(shown):f}".partition(".")
    if shown == exact:
        decimals = decimals.rstrip("0").ljust((form.decimals or "").count("0"), "0")
    digits = whole.zfill(form.least_digits) + (f".{decimals}" if decimals else "")
    text = f"{form.before}{'-' if shown < 0 else ''}{digits}{form.after}".strip()
    if shown == exact and text == repr(value):
        return value
    # A number in thousands or with an exponent hides more than its last digit suggests.
    hidden = Decimal(5).scaleb(int(shown.as_tuple().exponent) - 1) if shown != exact else 0
    return ShownNumber(text, value, float(hidden))


@lru_cache(maxsize=256)
def _parse(style: str) -> _Format | None:
    """Read a format's section for positive numbers. None for General, text and fractions."""
    section = _UNSEEN.sub(r"\1", _SECTION_GAP.split(style[:255])[0])
    if section.lower() == "general" or not (found := _FORMAT.fullmatch(section)):
        return None
    percent = "%" in re.sub(r'"[^"]*"|\\.', "", section)
    before, after = (re.sub(r'["\\$€£¥]', "", found[side]) for side in ("before", "after"))
    return _Format(
        before,
        after,
        (found["whole"] or "").count("0"),
        None if found["whole"] is None else found["decimals"] or "",
        2 * percent - 3 * len(found["thousands"] or ""),
        bool(found["exponent"]),
    )
