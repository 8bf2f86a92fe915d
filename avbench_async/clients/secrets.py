"""Keeping keys out of files and off the screen, whatever a server echoes."""

import re
from base64 import b64encode
from collections.abc import Iterable
from html.entities import html5

# A shorter key may be a placeholder such as "ollama" or "EMPTY", which an answer may well contain.
_SHORTEST_IN_ANSWERS = 7
_MASK = "[key]"


class Secrets:
    """Some keys, found however an address, JSON or HTML escapes them, and in base64."""

    def __init__(self, keys: Iterable[str | None]) -> None:
        given = sorted({key for key in keys if key}, key=len, reverse=True)
        long = [key for key in given if len(key) >= _SHORTEST_IN_ANSWERS]
        short = given[len(long) :]
        self._plain = [*long, *(form for key in long for form in _in_base64(key))]
        self._escaped = "|".join(map(_any_spelling, long))
        self._in_errors = "|".join(
            [
                *map(_any_spelling, self._plain),
                *(rf"(?<!\w){_any_spelling(k)}(?!\w)" for k in short),
            ]
        )

    def out_of_answer(self, text: str) -> str:
        if not self._plain:
            return text
        for form in self._plain:
            text = text.replace(form, _MASK)
        if "\\" in text or "%" in text or "&" in text:
            text = re.sub(self._escaped, _MASK, text)
        return text

    def out_of_error(self, text: str) -> str:
        return re.sub(self._in_errors, _MASK, text, flags=re.I) if self._in_errors else text


def _any_spelling(key: str) -> str:
    return "".join(map(_spellings, key))


def _spellings(character: str) -> str:
    """A pattern for one character. A gateway may escape an escape again."""
    code = ord(character)
    percent = "".join(f"%(?:25){{0,3}}{byte:02x}" for byte in character.encode(errors="replace"))
    entities = [f"#0{{0,4}}{code};", f"#x0{{0,4}}{code:x};"]
    forms = [re.escape(character)]
    if not character.isalnum():
        entities += [name for name, value in html5.items() if value == character]
        forms = [rf"\\{{0,8}}{forms[0]}", *([r"\+"] if character == " " else [])]
    escapes = [percent, rf"\\{{1,8}}(?:u00|u|x)0{{0,2}}{code:x}"]
    escapes.append(f"&(?:amp;){{0,3}}(?:{'|'.join(entities)})")
    return f"(?:(?i:{'|'.join(escapes)})|{'|'.join(forms)})"


def _in_base64(key: str) -> list[str]:
    """The base64 of `key` at each of three offsets, less the ends that its neighbours change."""
    data = key.encode(errors="replace")
    return [b64encode(data[at : at + (len(data) - at) // 3 * 3]).decode() for at in range(3)]
