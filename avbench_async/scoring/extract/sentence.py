"""A sentence as words: which of them it denies, and whether it is a list of guesses."""

import re
from dataclasses import dataclass
from functools import lru_cache

from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.words import stem

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]{1,40}(?:'t\b)?|[,;:()/]| - ")
_INITIALS = re.compile(r"\b(?:[^\W\d_]\.){1,6}[^\W\d_]\b\.?")
_MACH = re.compile(r"\bm(?:ach)? ?0?(\.\d)")
_BREAKS = frozenset([",", ";", ":", "(", ")", "/", " - "])
_LIST_SPLIT = re.compile(r"[,/;]| or ")


@dataclass(slots=True)
class Sentence:
    words: list[str]  # in lower case, with the punctuation that ends a phrase
    stems: list[str]  # empty for punctuation
    joined: str  # the stems, run together

    def denies(self, start: int, end: int) -> bool:
        """Whether the words from `start` to `end` are denied."""
        before = " ".join(self.words[max(0, start - 6) : start])
        after = " ".join(self.words[end : end + 6])
        return bool(cues.TERM_DENIED_BEFORE.search(before) or cues.TERM_DENIED_AFTER.match(after))


@lru_cache(maxsize=64)
def read_sentence(text: str) -> Sentence:
    text = text.lower().replace("&", " and ").replace("'s ", " ")
    if "." in text:
        text = _INITIALS.sub(lambda found: found[0].replace(".", ""), text)
        text = _MACH.sub(r"mach 0\1", text)
    words = _TOKEN.findall(text)
    stems = ["" if word in _BREAKS else stem(word.replace(",", "")) for word in words]
    return Sentence(words, stems, "".join(stems))


def listed_items(text: str, sentences: list[str]) -> tuple[list[str], bool]:
    """The list that `text` is or belongs to, if any, and whether its items are alternatives."""
    lowered = text.lower()
    items = [item for item in _LIST_SPLIT.split(lowered) if item.strip()]
    bare = all(len(item.split()) <= 3 for item in items)
    unsure = bool(cues.UNSURE.search(lowered))
    if len(items) == 1 and bare:  # one line of a list
        items = [other for other in sentences if len(other.split()) <= 3]
        unsure = bool(cues.UNSURE.search(sentences[0]))
    elif " or " in lowered and (unsure or bare):
        unsure = True
    elif not bare and not (unsure and len(items) > 3):
        items = []
    return items[:50], unsure and len(items) > 1
