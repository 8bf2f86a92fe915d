"""Noticing that a model has begun to repeat itself."""

import re

# Sound working may repeat a few lines, so a loop must be both this long and this frequent.
_LEAST_CHARACTERS = 600
_LEAST_REPEATS = 5
_ENDING = 48
_MOST_PERIODS_TRIED = 24
# A model that is sampled goes round the same sentences in a changing order.
_LONG_TAIL = 6000
_MOST_NEW_SHARE = 0.12
_SENTENCE_END = re.compile(r"[.!?]\s|\n")


def is_looping(text: str) -> bool:
    """Whether `text` ends in a loop. White space alone is none: a proxy may send it."""
    text = text.rstrip()
    return len(text) >= _LEAST_CHARACTERS and (_ends_in_repeats(text) or _says_nothing_new(text))


def _ends_in_repeats(text: str) -> bool:
    ending, start = text[-_ENDING:], len(text) - _ENDING
    found = start
    for _ in range(_MOST_PERIODS_TRIED):
        found = text.rfind(ending, 0, found + _ENDING - 1)
        period = start - found
        length = max(_LEAST_REPEATS * period, _LEAST_CHARACTERS)
        if found < 0 or length > len(text):
            return False
        if text[-length:-period] == text[period - length :]:
            return True
    return False


def _says_nothing_new(text: str) -> bool:
    if len(text) < _LONG_TAIL:
        return False
    sentences = {sentence.strip() for sentence in _SENTENCE_END.split(text[-_LONG_TAIL:])}
    return sum(map(len, sentences)) < _MOST_NEW_SHARE * _LONG_TAIL
