"""Fictional location indicators, fixes, runways and dates."""

from datetime import datetime, timedelta
from string import ascii_uppercase

from avbench_async.families.draw import Draw

_CONSONANTS = "BDGKLMNPRSTVZ"
_VOWELS = "AEIOU"


def stations(draw: Draw, count: int) -> list[str]:
    """Different location indicators. They begin with Q, as no country's do."""
    return [
        "Q" + "".join(ascii_uppercase[number // 26**place % 26] for place in range(3))
        for number in draw.integers(count, 0, 26**3 - 1)
    ]


def fixes(draw: Draw, count: int) -> list[str]:
    """Different five-letter names of waypoints."""
    names: dict[str, None] = {}
    while len(names) < count:
        names["".join(draw.pick(_VOWELS if n % 2 else _CONSONANTS) for n in range(4)) + "X"] = None
    return list(names)


def runway_ends(draw: Draw) -> tuple[str, str]:
    """The two designators of a runway, the lower first."""
    number = draw.integer(1, 18)
    return f"{number:02d}", f"{number + 18}"


def some_day(draw: Draw) -> datetime:
    """The midnight that starts a day of 2031 to 2034, from 20 January to the end of November."""
    return datetime(draw.integer(2031, 2034), 1, 20) + timedelta(days=draw.integer(0, 313))
