"""Words reduced to a form in which spelling and inflection do not matter."""

import re
from functools import lru_cache

_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]{1,40}")
_SPELLINGS = re.compile(
    r"(?<=[tb])re$|(?<=..[lpbv])our|(?<=...[iy])s(?=e|ing|ation)|^aero(?=f|pl)|tt(?=or)"
)
_AMERICAN = {"re": "er", "our": "or", "s": "z", "aero": "air", "tt": "t"}
_ENDING = re.compile(r"(?:(?<=..)(?:ies|ied|y)|(?<=..)(?<![su])s|(?<=..)(?:ing|ed|es|e))$")
_DOUBLED = re.compile(r"..([bdgmnprt])\1$|...[eo]ll$")
_IRREGULAR = {"feet": "foot", "spun": "spin", "icy": "ice"}
_IRREGULAR |= {"vortices": "vortex", "indices": "index", "axes": "axis", "radii": "radius"}
_IRREGULAR |= {"minima": "minimum", "maxima": "maximum", "antennae": "antenna"}
RADIO_LETTERS = (
    *("Alfa", "Bravo", "Charlie", "Delta", "Echo", "Foxtrot", "Golf", "Hotel", "India", "Juliett"),
    *("Kilo", "Lima", "Mike", "November", "Oscar", "Papa", "Quebec", "Romeo", "Sierra", "Tango"),
    *("Uniform", "Victor", "Whiskey", "X-ray", "Yankee", "Zulu"),
)
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SPOKEN = {word[0]: word for word in RADIO_LETTERS} | dict(zip("0123456789", _DIGITS, strict=True))
_CODE = re.compile("[A-Z][A-Z0-9]{0,3}")


def spoken_forms(code: str) -> list[str]:
    """List the ways to say a short code: `B2` is `B two` or `Bravo two`. Other text has none."""
    if not _CODE.fullmatch(code):
        return []
    in_full = " ".join(_SPOKEN[each] for each in code)
    digits_only = "".join(f" {_SPOKEN[each]}" if each.isdigit() else each for each in code)
    forms = {in_full, in_full.replace("Alfa", "Alpha"), digits_only}
    return sorted(forms - {code})


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """A key that a lower-case word shares with its plural, its tenses and its British spelling."""
    word = _IRREGULAR.get(word, word)
    if len(word) < 3 or not word.isalpha():
        return word
    if word.endswith(("tres", "ings")):
        word = word[:-1]
    word = _SPELLINGS.sub(lambda found: _AMERICAN[found[0]], word)
    root = _ENDING.sub(lambda found: "y" if found[0] in ("ies", "ied", "y") else "", word)
    # A short root keeps its `e`, so that `rat` is not `rate`; `spinning` loses its second `n`.
    if len(root) <= 4 and word[len(root) :] in ("e", "es", "ed", "ing") and _is_open(root):
        return f"{root}e"
    return root[:-1] if _DOUBLED.search(root) else root


def _is_open(root: str) -> bool:
    return bool(re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", root))


def content_words(text: str) -> frozenset[str]:
    """The stems of `text`, less those of words such as `the` and `what`."""
    return frozenset(stems(text)) - _COMMON


def stems(text: str) -> list[str]:
    """The stem of each word of `text`, in order."""
    return [stem(word) for word in _WORD.findall(text.lower())]


_COMMON = frozenset(
    stems("""a an the is are was be of to in on at for and or it its this that what which how much
    many does do did will would with from by as give find answer end your you if per value""")
)
