"""Call signs, and numbers and letters as they are spoken on the radio."""

from string import ascii_uppercase

from avbench_async.families.draw import Draw
from avbench_async.scoring.extract.words import RADIO_LETTERS

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "niner")
AIRLINES = ("Brightwing", "Calder", "Fenair", "Larkline", "Northvale", "Skerry", "Tessair")
_WORDS = {
    **dict(zip("0123456789", DIGITS, strict=True)),
    **dict(zip(ascii_uppercase, RADIO_LETTERS, strict=True)),
    ".": "decimal",
}


def spoken(characters: object) -> str:
    """Digits and capital letters, one word for each."""
    return " ".join(_WORDS[character] for character in str(characters))


def spoken_hundreds(number: int) -> str:
    """An altitude, a cloud height or a visibility, as in "one two thousand five hundred"."""
    thousands, hundreds = divmod(number // 100, 10)
    parts = ((thousands, "thousand"), (hundreds, "hundred"))
    return " ".join(f"{spoken(count)} {word}" for count, word in parts if count)


def squawk(draw: Draw) -> str:
    """A transponder code that has no special meaning."""
    return f"{draw.integer(0, 6)}{draw.integer(1, 7)}{draw.integer(1, 7)}{draw.integer(0, 7)}"


def call_signs(draw: Draw, count: int, *, in_words: bool = False) -> list[str]:
    """Call signs of different fictional airlines, such as "Fenair 482". At most seven."""
    numbers = [spoken(n) if in_words else n for n in draw.integers(count, 101, 989)]
    return [f"{name} {n}" for name, n in zip(draw.sample(AIRLINES, count), numbers, strict=True)]
