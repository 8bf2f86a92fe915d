"""What a prompt asks for, and the figures that it gives."""

import re
from dataclasses import dataclass
from functools import lru_cache

from avbench_async.quantities.lexer import Quantity, read_quantities
from avbench_async.quantities.markup import clean
from avbench_async.quantities.measure import datum_of
from avbench_async.quantities.units import meanings
from avbench_async.scoring.extract.words import content_words, stem

_MEASURES = {
    "how far": "distance",
    "how long": "time duration",
    "how fast": "speed",
    "how high": "altitude height",
    "how heavy": "weight",
    "weigh": "weight",
}
_QUESTION = re.compile(
    r"\?|\b(?:what|how|which|find|give|compute|calculate|determine|state|estimate|convert)\b", re.I
)


@dataclass(frozen=True, slots=True)
class Question:
    words: frozenset[str]
    datum: str
    given: frozenset[tuple[float, str]]

    def gives(self, quantity: Quantity) -> bool:
        """Whether the quantity only repeats one from the prompt."""
        value, unit = _identity(quantity)
        return (value, unit or "any") in self.given or (value, "") in self.given

    def asks_about(self, word: str) -> bool:
        """Whether `word` is in the question itself."""
        return stem(word) in self.words


@lru_cache(maxsize=256)
def read_question(prompt: str) -> Question:
    """Needed only for a reply without a plain answer line."""
    text = clean(prompt[-4000:])
    sentences = re.split(r"(?<=[.?!])\s+|\n", text)
    asked = " ".join([s for s in sentences if _QUESTION.search(s)] or sentences[-1:])
    given = set(map(_identity, read_quantities(text)))
    given |= {(value, "any") for value, unit in given if unit != "words"}
    asked += "".join(f" {noun}" for how, noun in _MEASURES.items() if how in asked.lower())
    words = [word for word in content_words(asked) if word.isalpha() and not meanings(word)]
    return Question(frozenset(words), datum_of(asked), frozenset(given))


def _identity(quantity: Quantity) -> tuple[float, str]:
    units = meanings(quantity.unit)
    return quantity.value, "words" if quantity.spoken else units[0].symbol if units else ""
