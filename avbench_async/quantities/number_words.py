"""Numbers in words: `two thousand two hundred fifty`, `one and a half`, `two seven zero`."""

import re

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = (
    {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
    | {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}
    | {"niner": 9}
)
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8}
_PARTS |= {"tenth": 10, "sixteenth": 16}
_PARTS |= {f"{word}s": parts for word, parts in _PARTS.items()}
_FACTORS = {"twice": 2, "doubl": 2, "tripl": 3, "trebl": 3, "quadrupl": 4}
_FACTORS |= {f"{word}fold": value for word, value in _SMALL.items()}
_FACTOR = re.compile(rf"(?:it )?({'|'.join(_FACTORS)})(?:e[sd]?)?\.?", re.I)
SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9}  # as powers of ten

_SMALL_WORD = rf"(?:{'|'.join(_SMALL)})\b"
_SCALE_WORD = rf"(?:{'|'.join(SCALES)})\b"
# For a verbose pattern that ignores case. The look-ahead rejects most words at their first letters.
NUMBER_WORDS = rf"""
    (?=[zotfsenah][enwhoiilau ])(?:
      half[ ]an?\b | half\b | an(?=[ ]hour\b)(?<!miles[ ]an) | a(?=[ ]\w+[ ]and[ ]a[ ]half\b)
    | (?:a|one|three)[ -]quarters?[ ]of[ ]an?\b
    | (?:{_SMALL_WORD}|(?:a[ ]|(?<=every[ ])){_SCALE_WORD})
      (?:[ -](?:point[ ])?{_SMALL_WORD}
        |[ -]{_SCALE_WORD}(?:,?[ ](?:and[ ])?{_SMALL_WORD})?){{0,12}}+
      (?:(?:[ ]and[ ](?:a|one|two|three))?[ -](?:{"|".join(_PARTS)})\b)?
    )"""


def spoken_factor(text: str) -> int | None:
    """Read a text that is only a factor in words, such as `It doubles` or `fourfold`."""
    found = _FACTOR.fullmatch(text)
    return _FACTORS[found[1].lower()] if found else None


def spoken_value(text: str) -> float:
    """The value of text that `NUMBER_WORDS` matched."""
    words = re.findall("[a-z]+", text.lower())
    if words[0] == "half":
        return 0.5
    if len(words) == 1 and words[0] in ("a", "an"):
        return 1
    if "of" in words:
        del words[-2:]
    if words[-1] in _PARTS and len(words) > 1:
        return _whole(words[:-2]) + _SMALL.get(words[-2], 1) / _PARTS[words[-1]]
    if "point" not in words:
        return _whole(words)
    point = words.index("point")
    decimals = "".join(str(_SMALL[word]) for word in words[point:] if word in _SMALL)
    return float(f"{_whole(words[:point]):.0f}.{decimals}e{SCALES.get(words[-1], 0)}")


def _whole(words: list[str]) -> float:
    total = group = 0.0
    last = None
    for word in words:
        if word == "hundred":
            group = (group or 1) * 100
        elif word in SCALES:
            total, group = total + (group or 1) * 10 ** SCALES[word], 0
        elif word in _SMALL:
            # Digit by digit, as on the radio, unless this completes `twenty` or `two hundred`.
            value = _SMALL[word]
            adds = last is None or (last >= 20 and value < 10)
            group = group + value if adds else group * (10 if value < 10 else 100) + value
        last = _SMALL.get(word)
    return total + group
