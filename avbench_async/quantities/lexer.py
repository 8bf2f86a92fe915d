"""Read the numbers in plain text, each with its unit."""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite

from avbench_async.quantities.number_words import NUMBER_WORDS, SCALES, spoken_value
from avbench_async.quantities.units import meanings

Reading = tuple[float, str]

_DIGITS = r"""
    [1-9]\d{0,2}(?:(?:,\d{3}|,[ ]0\d\d|,\d\d,\d{3})++|(?:[ ']\d{3})++(?:,\d++)?)(?!\d)(?:\.\d++)?
  | (?P<european>[1-9]\d{0,2}(?:(?:\.\d{3})++,\d++|(?:\.\d{3}){2,}+)
      | (?<!\d,)(?:\d++,\d{1,3}|\d\d?,\d++)(?![,.]?\d))
  | \d++(?:\.\d++)? | \.\d++
"""
_NUMBER = re.compile(
    rf"""(?<![\w^.])(?=[-.\dMmNnIQZzOoTtFfSsEeHhPp]|[Aa]n?[ ])(?:
      (?:(?P<sign>(?<![)%°'"-])-|(?<![\w] \d)\b(?i:minus|negative)[ ])|(?i:plus[ ]or[ ]minus[ ]))?
      (?:
        (?P<spelled>\d(?P<gap>[- ])\d(?:(?P=gap)\d)++)(?![\d/]|[.,]\d)
      | (?P<clock>\d{{1,3}}:[0-5]\d(?::[0-5]\d)?)(?!\d)
      | (?:(?P<whole>\d++)(?:[ -]|[ ]and[ ]))?
        (?P<top>\d++(?:\.\d++)?)/(?P<bottom>\d++(?:\.\d++)?)(?!,\d)
      | 1:(?P<scale_of>[1-9]\d{{0,2}}(?:,\d{{3}})++|[1-9]\d{{2,9}}+)
      | 10\^\(?(?P<power>[-+]?\d++)\)?
      | (?P<digits>{_DIGITS})
        (?:[eE](?P<e>[-+]?\d++)|[ ]?[×x*·][ ]?10[ ]?\^\(?(?P<ten>[-+]?\d++)\)?|:1(?!\.?\d)
          |[ -]to[ -]1(?![.,]?\d|[ ]?[A-Za-z°%]))?
        (?:(?P<scale>k\b|[ ](?i:{"|".join(SCALES)})\b))?
      | (?P<words>(?i:{NUMBER_WORDS}))
      )
    | (?P<prefix>FL[ -]?|(?i:flight[ ]level[ ])|Q(?=[01]\d{{3}}\b)|M(?=\d?\.\d)|ISA(?=[-+]))
      (?P<prefixed>[-+]?(?:\d++(?:\.\d++)?|\.\d++))
    )""",
    re.X | re.A,
)
_UNIT_WORDS = re.compile(
    r"""[ -]?((?:[A-Za-z°%'"][\w°^·*/.'"-]*+(?:(?<=/)\([^()]*\))?[ ]?){1,5})"""
)
_WORD_END = re.compile(r"""(?<=[\w°%'")])(?=[ -]|\.(?!\w)|$)""")
# Words that are also units: `in` before a noun, and `W` for west after a bare angle.
_PREPOSITION = re.compile(r"in (?!aft|forward|fwd|from|behind|ahead|of|and|or|is|to|x )[a-z]")
_DATUM = re.compile(r" ?\(?(?i:(AGL|above ground)|(A?MSL|above (?:mean )?sea)|(true)|(mag))")
_DATUMS = ("AGL", "MSL", "true", "magnetic")
_LETTER_DATUMS = {"°T": "true", "°M": "magnetic"}
_BELOW_ZERO = re.compile(r" below (?:zero|freezing|sea level)")
# Directions that some conventions write with a minus sign and others without.
_EITHER_SIGN = re.compile(
    r" ?\(?(?:[WLS]\b|(?:to the |from the |of )?(?:west|left|south|below|colder|cooler"
    r"|lower|down|desc|forward|fwd|short|less|under|loss|decrease|early))"
)
_NAME_GOES_ON = re.compile(r"(?:st|nd|rd|th)\b|\.\d| CFR\b")
_AND_A_HALF = " and a half"
_MARGIN = re.compile(
    r",? ?\(?(?:±|\+/?-|plus or minus|give or take) ?(\d{1,12}(?:\.\d{1,12})?)( ?%)?\)?"
)
_SMALLER_PART = re.compile(
    r",? ?(?:and )?(\d\d?(?:\.\d{1,6})?(?![,.]?\d)|[a-z][a-z-]{2,11}(?= min| sec))"
)


@dataclass(slots=True)
class Quantity:
    """A number at `start:end` of a text."""

    value: float
    unit: str  # as spelled; empty if there is none
    start: int
    end: int
    also: tuple[Reading, ...] = ()  # other fair readings: `7:30` may be minutes and seconds
    margin: float = 0.0  # from `± 2`
    datum: str = ""  # AGL, MSL, true or magnetic
    spoken: bool = False  # written in words


def read_quantities(text: str, *, suffixes: bool = True) -> list[Quantity]:
    """Every finite quantity in cleaned text. Digits inside a word, as in `V2`, are not one.

    Without `suffixes`, each ends with its number, and no unit or margin after it is read.
    """
    found: list[Quantity] = []
    at = 0
    while at < len(text) and (number := _NUMBER.search(text, at)):
        at = number.end()
        quantity = _quantity(number)
        if quantity is None or _is_identifier(text, number):
            continue
        if suffixes and at < len(text):
            _read_suffix(text, quantity)
            at = quantity.end
        if isfinite(quantity.value):
            found.append(quantity)
    return found


def _quantity(number: re.Match[str]) -> Quantity | None:
    start, end = number.span()
    sign = -1 if number["sign"] else 1
    if end - start > 120:
        return None
    if digits := number["digits"]:
        if number["european"]:
            digits = digits.replace(".", "").replace(",", ".")
        elif not digits.isdigit():
            decimal = "." if " " in digits and ", " not in digits else ""
            digits = digits.replace(",", decimal).replace(" ", "").replace("'", "")
        if digits.count(".") > 1:
            return None
        exponent = int(number["e"] or number["ten"] or 0)
        if scale := number["scale"]:
            exponent += SCALES.get(scale.strip().lower(), 3)
        return Quantity(
            sign * float(f"{digits}e{exponent}" if exponent else digits), "", start, end
        )
    if number["spelled"]:  # `7-6-0-0`
        return Quantity(sign * float(number["spelled"][::2]), "", start, end)
    if number["scale_of"]:  # A chart's scale, `1:500,000`, is a fraction or its denominator.
        value = float(number["scale_of"].replace(",", ""))
        return Quantity(value, "", start, end, ((1 / value, ""),))
    if number["words"]:
        return Quantity(sign * spoken_value(number["words"]), "", start, end, spoken=True)
    if number["clock"]:
        return _clock(number["clock"], sign, start, end)
    if number["prefix"]:
        unit = "FL" if number["prefix"][0] in "Ff" else ""
        return Quantity(float(number["prefixed"]), unit, start, end)
    if number["power"]:
        return Quantity(sign * float(f"1e{number['power']}"), "", start, end)
    if not (bottom := float(number["bottom"])):
        return None
    value = float(number["whole"] or 0) + float(number["top"]) / bottom
    return Quantity(sign * value, "", start, end)


def _clock(text: str, sign: int, start: int, end: int) -> Quantity:
    first, second, *third = map(int, text.split(":"))
    minutes = sign * (first * 60 + second + sum(third) / 60)
    also = [(minutes / 60, "h")]
    if not third:
        also += [(minutes, "s"), (first * 100 + second, "UTC")]
    return Quantity(minutes, "min", start, end, tuple(also))


def _is_identifier(text: str, number: re.Match[str]) -> bool:
    """Whether the digits are part of a name: `C-172`, `x^-1`, `2nd`, `1.2.3`, `14 CFR`."""
    start, end = number.span()
    if start > 1 and text[start - 1] == "-":
        before = text[start - 2]
        if before == "^" or (before.isupper() and not text.endswith(("°C-", "NM-"), 0, start)):
            return True
    return end < len(text) and bool(_NAME_GOES_ON.match(text, end))


def _read_suffix(text: str, quantity: Quantity) -> None:
    """Extend a number over its margin, its unit and any word that gives it a sign or a datum."""
    _read_margin(text, quantity)
    unit, end = _unit_at(text, quantity.end)
    if unit:
        quantity.unit, quantity.end = quantity.unit or unit, end
        if not quantity.also:
            _read_duration(text, quantity)
        _read_margin(text, quantity)
    end = quantity.end
    if datum := _DATUM.match(text, end):
        quantity.datum = _DATUMS[(datum.lastindex or 1) - 1]
    elif _BELOW_ZERO.match(text, end):
        quantity.value = -abs(quantity.value)
    elif quantity.value > 0 and _EITHER_SIGN.match(text, end):
        quantity.also += ((-quantity.value, quantity.unit),)
    elif unit in _LETTER_DATUMS:
        quantity.datum = _LETTER_DATUMS[unit]


def _read_margin(text: str, quantity: Quantity) -> None:
    if margin := _MARGIN.match(text, quantity.end):
        share = margin[2] and quantity.unit != "%"
        quantity.margin = float(margin[1]) * (abs(quantity.value) / 100 if share else 1)
        quantity.end = _unit_at(text, margin.end())[1] if quantity.unit else margin.end()


def _read_duration(text: str, quantity: Quantity) -> None:
    """Add the smaller parts of `1 h 30 min`, `1h30` or `2 minutes and 15 seconds`."""
    size = first = _seconds(quantity.unit)
    seconds = abs(quantity.value) * size
    if size and text.startswith(_AND_A_HALF, quantity.end):
        quantity.value += 0.5
        quantity.end += len(_AND_A_HALF)
        return
    while size > 1 and (part := _SMALLER_PART.match(text, quantity.end)):
        unit, end = _unit_at(text, part.end())
        smaller = _seconds(unit) if unit or part[0][0] == "," or "and" in part[0] else size / 60
        count = float(part[1]) if part[1][0].isdigit() else spoken_value(part[1])
        if not (0 < smaller < size and count < 60) or seconds % size:
            break
        seconds += count * smaller
        size, quantity.end = smaller, end
    if size != first:
        quantity.value, quantity.unit = seconds / 60, "min"
        quantity.also = ((seconds / 3600, "h"), (seconds, "s"))


@lru_cache(maxsize=256)
def _seconds(spelling: str) -> float:
    return next((unit.scale for unit in meanings(spelling) if unit.dimension == "time"), 0)


def _unit_at(text: str, at: int) -> tuple[str, int]:
    words = _UNIT_WORDS.match(text, at, at + 48)
    unit = _longest_unit(words[1]) if words else ""
    return (unit, words.start(1) + len(unit)) if words and unit else ("", at)


@lru_cache(maxsize=4096)
def _longest_unit(words: str) -> str:
    """The longest opening of `words` that is a known unit, or else a compound such as `kJ/kg`."""
    if _PREPOSITION.match(words):
        return ""
    ends = [end.start() for end in _WORD_END.finditer(words)]
    for end in reversed(ends):
        if meanings(words[:end]):
            return words[:end]
    if ends and "/" in (first := words[: ends[0]]) and not first.partition("/")[2][:1].isdigit():
        return first
    glued = re.match(r"°|[A-Za-z]+(?=[\d/*])", words)  # `6°W`, `1h30`
    return glued[0] if glued and meanings(glued[0]) else ""
