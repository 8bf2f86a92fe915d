"""JSON and JSONL files, decoded a case at a time so that a large file is never held as objects."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from avbench_async.errors import UsageError
from avbench_async.suites.files.advice import rows_advice
from avbench_async.suites.files.mapping import ColumnMapping
from avbench_async.suites.files.source import TOO_DEEP, Row, Source, not_a_case, quoted, read_text

_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r",\s*")
_LINE = re.compile(r"^.*$", re.MULTILINE)
_TWO_LINES = re.compile(r"\s*+\{.*\}[ \t]*+\n\s*+\{")
_SHAPE = 'Write a list of cases or {"cases": [...]}; a file with a case a line ends in .jsonl.'


def read_json(path: Path, mapping: ColumnMapping) -> Source:
    """Read a list of cases, or an object with one under "cases" or under the mapping's `rows`."""
    text = read_text(path)
    rows = _line_rows(text) if _TWO_LINES.match(text) else _document_rows(text, mapping)
    return Source(path.parent, rows, is_json=True)


def read_jsonl(path: Path, mapping: ColumnMapping) -> Source:
    """Read a table with one object a line."""
    text = read_text(path)
    is_list = re.match(r"\s*\[\s*\{", text)
    return Source(path.parent, _document_rows(text, mapping) if is_list else _line_rows(text))


class _Reader:
    """A position in JSON text."""

    def __init__(self) -> None:
        self._decoder = json.JSONDecoder(object_pairs_hook=self._object)
        self._repeated: list[str] = []
        self._at: int = 0
        self.start("")

    def start(self, text: str) -> None:
        self._text = text
        self._move(0)

    def peek(self) -> str:
        return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> None:
        if self.peek() != mark:
            expected = repr(mark) if mark else "nothing more"
            raise json.JSONDecodeError(f"Expecting {expected}", self._text, self._at)
        self._move(self._at + 1)

    def value(self) -> Any:
        self._repeated.clear()
        value, end = self._decoder.raw_decode(self._text, self._at)
        self._move(end)
        return value

    def case(self) -> dict[str, Any] | str:
        """The next value as the cells of a row, or why it is not one."""
        value = self.value()
        if not isinstance(value, dict):
            return not_a_case(value)
        if self._repeated:
            return f"the key {quoted(self._repeated[0])} is given twice. Keep one."
        return value

    def members(self, opening: str, closing: str) -> Iterator[int]:
        """Step through a list or an object, counting from 1. The caller reads each member."""
        self.take(opening)
        count = 0
        while True:
            if count and (comma := _COMMA.match(self._text, self._at)):
                self._at = comma.end()
            elif self.peek() == closing:
                break
            elif count:
                self.take(",")  # raises
            count += 1
            yield count
        self.take(closing)

    def _move(self, at: int) -> None:
        space = _SPACE.match(self._text, at)
        self._at = space.end() if space else at

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            self._repeated.append(Counter(key for key, _ in pairs).most_common(1)[0][0])
        return members


def _document_rows(text: str, mapping: ColumnMapping) -> Iterator[Row]:
    reader = _Reader()
    reader.start(text)
    try:
        if reader.peek() == "{" and mapping.source.rows:
            yield "its object", reader.case()
        elif reader.peek() == "{":
            yield from _rows_under_cases(reader, mapping)
        elif reader.peek():
            yield from _listed_rows(reader)
        reader.take("")
    except UsageError:
        raise
    except json.JSONDecodeError as error:
        raise UsageError(f"line {error.lineno}: {_syntax_problem(error)}") from None
    except ValueError:
        raise UsageError("holds a number with thousands of digits. Shorten it.") from None


def _listed_rows(reader: _Reader) -> Iterator[Row]:
    for number in reader.members("[", "]"):
        yield f"case {number}", reader.case()


def _rows_under_cases(reader: _Reader, mapping: ColumnMapping) -> Iterator[Row]:
    others, has_cases = {}, False
    for _ in reader.members("{", "}"):
        key = str(reader.value())
        reader.take(":")
        if key.strip().casefold() != "cases":
            others[key] = reader.value()
        elif has_cases:
            raise UsageError('has the key "cases" twice. Join the two lists.')
        else:
            has_cases = True
            yield from _listed_rows(reader)
    if has_cases:
        return
    if others and all(isinstance(one, dict) and _asks(one, mapping) for one in others.values()):
        yield from ((f"case {quoted(key)}", one) for key, one in others.items())
    else:
        advice = rows_advice(mapping.source, others) or _SHAPE
        raise UsageError(f'has no key "cases", only {quoted(list(others))}. {advice}')


def _asks(row: dict[str, Any], mapping: ColumnMapping) -> bool:
    return any(mapping.field_of(key) == "prompt" for key in row)


def _line_rows(text: str) -> Iterator[Row]:
    reader = _Reader()
    for number, line in enumerate(_LINE.finditer(text), 1):
        reader.start(line[0])
        if not reader.peek():
            continue
        try:
            cells = reader.case()
            reader.take("")
        except json.JSONDecodeError as error:
            cells = f"{_syntax_problem(error)} A .jsonl file has one whole case on each line."
        except RecursionError:
            cells = TOO_DEEP
        except ValueError:
            cells = "holds a number with thousands of digits. Shorten it."
        yield f"line {number}", cells


def _syntax_problem(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 20]
    if not after or error.msg.startswith("Unterminated"):
        fix = "It ends too early: close every quote and bracket."
    elif after[0] in ",]}" and "," in (before[-1:], after[0]):
        fix = "Remove the stray comma."
    elif after.startswith(("//", "/*", "#")):
        fix = "JSON has no comments."
    elif after[0] in "'“”‘’":
        fix = 'Use straight double quotes (").'
    elif "escape" in error.msg:
        fix = "Write a backslash twice, or use / in a path."
    elif "control character" in error.msg:
        fix = r"Close the quote, or write a line break as \n and a tab as \t."
    else:
        fix = f"Check the quotes, commas and brackets before {quoted(after)}."
    return f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at')}). {fix}"
