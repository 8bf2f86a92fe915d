"""Keeping keys out of files and off the screen, whatever a server echoes."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

# A shorter key may be a placeholder such as "ollama" or "EMPTY", which an answer may well contain.
_SHORTEST_IN_ANSWERS = 7
_MASK = "[key]"


class Secrets:
    """Some keys, each as it stands and as an address or JSON spells it."""

    def __init__(self, keys: Iterable[str | None]) -> None:
        forms = {f for k in keys if k for f in (k, quote(k), quote(k, safe=""), quote_plus(k))}
        forms |= {form.replace("/", r"\/") for form in forms}
        longest_first = sorted(forms, key=len, reverse=True)
        self._long = [form for form in longest_first if len(form) >= _SHORTEST_IN_ANSWERS]
        self._short = longest_first[len(self._long) :]

    def out_of_answer(self, text: str) -> str:
        for form in self._long:
            text = text.replace(form, _MASK)
        return text

    def out_of_error(self, text: str) -> str:
        text = self.out_of_answer(text)
        for form in self._short:
            text = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", _MASK, text)
        return text
