"""Which columns of one file hold which field: as its mapping says, or else by their usual names."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from avbench_async.config import CaseSource
from avbench_async.suites.files.columns import Keys, field_of, match_columns, misspelt_field, plain
from avbench_async.suites.files.options import OptionColumns, marks_right_options
from avbench_async.suites.files.source import as_text, refuse_wide

_SETTINGS = {
    "file",
    "rows",
    "header",
    "first_index",
    "reference_is",
    "shuffle",
    "skip_missing_images",
}


@dataclass(frozen=True, slots=True)
class Columns:
    """How the rows that have one set of keys are read."""

    keys: Keys
    ignored: tuple[str, ...]
    problems: tuple[str, ...]

    def fields(self, cells: dict[str, Any]) -> dict[str, Any]:
        """A row's cells by field. Several columns of text become paragraphs."""
        fields: dict[str, Any] = {}
        for name, keys in self.keys.items():
            if len(keys) == 1:
                fields[name] = cells[keys[0]]
            elif name == "choices":
                fields[name] = OptionColumns({key: cells[key] for key in keys})
            else:
                fields[name] = paragraphs([cells[key] for key in keys])
        return fields


class ColumnMapping:
    """The mapping of one entry of `cases`, which may be empty."""

    def __init__(self, source: CaseSource) -> None:
        self.source = source
        given = source.model_dump(exclude_none=True, exclude=_SETTINGS)
        self.names: dict[str, list[str]] = {
            "prompt" if field == "content" else field: names for field, names in given.items()
        }
        # With both of these named, no column is found by its usual name.
        self.is_whole = "prompt" in self.names and "reference" in self.names
        self.is_empty = source == CaseSource(file=source.file)
        self._fields = {plain(name): field for field, names in self.names.items() for name in names}
        self._parents = parents_of(name for names in self.names.values() for name in names)
        self._known: dict[Hashable, Columns] = {}

    def field_of(self, header: Hashable, *, or_misspelt: bool = False) -> str | None:
        """The field that a table's column stands for."""
        if (field := self._fields.get(plain(header))) or self.is_whole:
            return field
        field = field_of(header) or (field_of(misspelt_field(header)) if or_misspelt else None)
        return None if field in self.names else field

    def flat(self, cells: dict[str, Any]) -> dict[str, Any]:
        """`cells` with a key for each name with dots in the mapping."""
        return flatten(cells, self._parents) if self._parents else cells

    def columns(self, cells: dict[str, Any], *, strict: bool) -> Columns:
        """How to read `cells`. `strict` makes an unknown key an error."""
        keys = tuple(cells)
        usual = self._columns(keys, strict, None)
        if "choices" in usual.keys:
            return self._with_filled_key(usual, cells, strict)
        if "choices" in self.names or self.is_whole:
            return usual
        for key in keys:
            if isinstance(cells[key], list | dict) and plain(key) == "answers":
                other = self._columns(keys, strict, key)
                if _are_options(cells, key, other.keys.get("reference", ())):
                    return other
        return usual

    def _with_filled_key(self, usual: Columns, cells: dict[str, Any], strict: bool) -> Columns:
        """Take the key from a column such as `label` where the row's `answer` is empty."""
        (key,) = usual.keys.get("reference", ("",))
        if not key or cells[key] not in (None, "", []) or "reference" in self.names:
            return usual
        other = self._columns(tuple(name for name in cells if name != key), strict, None)
        return other if "reference" in other.keys else usual

    def _columns(self, keys: tuple[str, ...], strict: bool, options: str | None) -> Columns:
        if (keys, strict, options) not in self._known:
            refuse_wide(len(keys), "a row")
            chosen = {field: find_keys(names, keys) for field, names in self.names.items()}
            problems: list[str] = []
            if not self.is_whole:
                chosen |= {"choices": (options,)} if options else {}
                chosen, problems = match_columns(keys, chosen, strict=strict)
            used = {key for each in chosen.values() for key in each}
            self._known[keys, strict, options] = Columns(
                {field: each for field, each in chosen.items() if each},
                tuple(key for key in keys if key not in used),
                tuple(problems),
            )
        return self._known[keys, strict, options]


def _are_options(cells: dict[str, Any], answers: str, reference: tuple[str, ...]) -> bool:
    """Say whether the list `answers` holds options, and not spellings of the right answer."""
    if marks_right_options(cells[answers]):
        return True
    if not reference or plain(reference[0]) in ("answer", "solution"):
        return False
    is_listed = isinstance(key := cells[reference[0]], str) and key in list(cells[answers])
    return not is_listed or bool(re.search("correct|right|key|label", plain(reference[0])))


def find_keys(names: Iterable[str], keys: Iterable[str]) -> tuple[str, ...]:
    """The keys that `names` mean. Letter case and spacing count only where two keys are alike."""
    spellings = {plain(key): key for key in keys} | {key: key for key in keys}
    found = (spellings.get(name) or spellings.get(plain(name)) for name in names)
    return tuple(filter(None, found))


def parents_of(names: Iterable[str]) -> dict[str, bool]:
    """Each start of a name with dots, and whether the step after it is a position in a list."""
    return {
        plain(".".join(steps[:at])): steps[at].isdecimal()
        for steps in (name.split(".") for name in names)
        for at in range(1, len(steps))
    }


def flatten(cells: dict[str, Any], parents: dict[str, bool]) -> dict[str, Any]:
    """`cells`, with each object or list that is one of `parents` replaced by its members."""
    flat: dict[str, Any] = {}
    for key, value in cells.items():
        if plain(key) in parents and isinstance(value, dict | list):
            members = _members(value, by_position=parents[plain(key)])
            flat |= flatten({f"{key}.{name}": each for name, each in members.items()}, parents)
        else:
            flat[key] = value
    return flat


def _members(value: dict[str, Any] | list[Any], *, by_position: bool) -> dict[Any, Any]:
    if isinstance(value, dict):
        return value
    if by_position:
        return dict(enumerate(value))
    objects = [each for each in value if isinstance(each, dict)]
    names = dict.fromkeys(name for each in objects for name in each)
    return {name: [each.get(name) for each in objects] for name in names}


def paragraphs(parts: list[Any]) -> object:
    """The texts in `parts` as one, or `parts` as it is if it holds anything else."""
    if not all(isinstance(part, str | int | float | None) for part in parts):
        return parts
    return "\n\n".join(as_text(part) for part in parts if part not in (None, ""))
