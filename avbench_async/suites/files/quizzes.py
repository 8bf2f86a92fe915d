"""Quizzes in plain text: Aiken files are read, and other formats are refused by name."""

import re
from collections.abc import Iterator
from string import ascii_uppercase as LETTERS

from avbench_async.errors import UsageError
from avbench_async.suites.files.source import Row

_ANSWER = re.compile(
    r"^[ \t]*(?:correct )?answer[ \t]*:[ \t]*(\S.*)$", re.IGNORECASE | re.MULTILINE
)
_OPTION = re.compile(r"\(?([A-Za-z])[.)]\s+(\S.*)")
_AIKEN = re.compile(
    r"^[ \t]*\(?[B-Z][.)][ \t].*\n\s*(?:correct )?answer[ \t]*:[ \t]*[A-Z]\b",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBER = re.compile(r"\A(?:Question |Q)?\d+[.):] +")
_ANKI_LINES = re.compile(r"(?:#(?:separator|html|tags|columns|deck|notetype|\w+ column):.*\n)+")
_GIFT = re.compile(r"^::.+::|\{\s*(?:[=~#][^{}]*|T|F|TRUE|FALSE)\}", re.MULTILINE)
_AS_TABLE = "Put its questions in a table with the columns `question` and `answer`."
_FROM_MOODLE = "Export it from Moodle in the Aiken format, as a .txt file."
_FROM_ANKI = "In Anki, export 'Notes in Plain Text' with 'Include HTML' off."
# What to do with a kind of file that is not read, by its suffix.
OTHER_FORMATS = {
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "Save it as .xlsx or as 'CSV UTF-8'."),
    **dict.fromkeys([".apkg", ".colpkg"], _FROM_ANKI),
    **dict.fromkeys([".gift", ".xml"], _FROM_MOODLE),
    **dict.fromkeys([".doc", ".docx", ".odt", ".rtf", ".pdf", ".html", ".htm"], _AS_TABLE),
    **dict.fromkeys([".yaml", ".yml", ".toml"], "Convert it to JSON."),
    **dict.fromkeys([".zip", ".gz"], "Unpack it first."),
    ".arrow": "Save it as Parquet, with `Dataset.to_parquet`.",
}
NO_HEADER_HINT = (
    "If it has no header, as flashcards from Anki or Quizlet have none, name its columns in a "
    "first row or as `header` in `cases`: `question`, `answer`, and `A`, `B` and so on for options."
)
NOT_A_TABLE = (
    "is not a table. A quiz in plain text is read in the Aiken format: each question, then a line "
    "for each option from `A)` on, then a line such as `ANSWER: B`. "
    "Or put its questions in a table with the columns `question` and `answer`."
)


def is_aiken(text: str) -> bool:
    """Say whether the text has lettered options with an `ANSWER:` line after them."""
    return bool(_AIKEN.search(text))


def aiken_rows(text: str) -> Iterator[Row]:
    """Yield a row for each question: its lines, then a line for each option, then `ANSWER: B`."""
    block: list[str] = []
    start = 0
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if answer := _ANSWER.match(line):
            yield f"line {start or number}", _aiken_row(block, answer[1])
            block, start = [], 0
        elif line:
            block.append(line)
            start = start or number
    if block:
        yield f"line {start}", "this question has no line `ANSWER: B` after its options. Add one."


def _aiken_row(lines: list[str], key: str) -> dict[str, object] | str:
    options = list(map(_OPTION.fullmatch, lines))
    letters = "".join(option[1].upper() if option else " " for option in options)
    first = letters.find("AB")
    if first < 1 or not LETTERS.startswith(letters[first:]):
        return (
            "an Aiken question needs its text, then one line for each option, from `A)` on, "
            "and then a line such as `ANSWER: B`. Correct it."
        )
    if re.match(r"(?i)explanation|feedback|points?:|ref\w*:", lines[0]):
        return "an Aiken file has nothing between `ANSWER:` and the next question. Remove this."
    question = _NUMBER.sub("", "\n".join(lines[:first]))
    choices = {option[1].upper(): option[2] for option in options[first:] if option}
    return {"question": question, "choices": choices, "answer": key}


def refuse_gift(text: str) -> None:
    if _GIFT.search(text):
        raise UsageError(f"is a quiz in Moodle's GIFT format, which is not read. {_FROM_MOODLE}")


def without_anki_lines(text: str) -> str:
    """Blank the lines such as `#separator:tab` that Anki puts above its cards."""
    if not (lines := _ANKI_LINES.match(text)):
        return text
    if "#html:true" in lines[0]:
        raise UsageError(f"holds Anki flashcards with HTML in them. {_FROM_ANKI}")
    return "\n" * lines[0].count("\n") + text[lines.end() :]
