"""The columns of a file that are not read, and whether they may belong to its questions."""

from collections.abc import Iterable
from typing import Any, Literal

from avbench_async.suites.files.columns import ALIAS_WORDS, OPTION_WORDS
from avbench_async.suites.files.options import listed_letters
from avbench_async.suites.files.source import word_count

Holding = Literal["options", "running text", "labels"]

_LEAST_WORDS = 5


class IgnoredColumns:
    """What each ignored column holds. One that is empty throughout is left out."""

    def __init__(self) -> None:
        self.holdings: dict[str, Holding] = {}

    def note(self, keys: Iterable[str], cells: dict[str, Any]) -> None:
        for key in keys:
            if self.holdings.get(key, "labels") == "labels" and cells[key] not in (None, "", []):
                self.holdings[key] = _holding(key, cells[key])

    @property
    def may_be_options(self) -> bool:
        """Whether one holds options, or there are enough for each to hold one."""
        return len(self.holdings) > 1 or "options" in self.holdings.values()

    def take_for_options(self) -> None:
        """Count them all as options, because the file's references look like keys to options."""
        self.holdings = dict.fromkeys(self.holdings, "options")


def _holding(key: str, value: object) -> Holding:
    if ALIAS_WORDS.search(key) or key.endswith("answer_start"):
        return "labels"
    if isinstance(value, dict | list):
        members = value
        if isinstance(value, dict):
            members = [each for name, each in value.items() if not ALIAS_WORDS.search(str(name))]
        holdings = {_holding(key, member) for member in members}
        is_series = isinstance(value, list) or all(len(str(name)) == 1 for name in value)
        if "options" in holdings or (is_series and len(value) > 1):
            return "options"
        return "running text" if "running text" in holdings else "labels"
    if OPTION_WORDS.search(key) or (isinstance(value, str) and listed_letters(value)):
        return "options"
    is_text = isinstance(value, str) and word_count(value) >= _LEAST_WORDS
    return "running text" if is_text else "labels"
