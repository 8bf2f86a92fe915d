"""The checks that a short `reference` stands for: a number with its unit, a choice or a term."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isfinite
from string import ascii_uppercase as LETTERS

from avbench_async.case import Checks, ChoiceCheck, FieldCheck, NumberCheck
from avbench_async.errors import UsageError
from avbench_async.quantities.cell import CellValue, read_quantity
from avbench_async.quantities.numerals import Notation, UnclearNumber, plain_typing
from avbench_async.quantities.units import find_unit
from avbench_async.suites.files.answer_key import choice_checks
from avbench_async.suites.files.columns import plain
from avbench_async.suites.files.options import listed_letters
from avbench_async.suites.files.reference_text import (
    NotCheckable,
    asserted_terms,
    final_part,
    is_sentence_with_number,
    value_part,
    without_assertion,
)
from avbench_async.suites.files.source import (
    ShownNumber,
    as_text,
    parse_cell,
    quoted,
    word_count,
)
from avbench_async.suites.files.tolerance import (
    PLUS_MINUS,
    absolute_tolerance,
    implied_tolerance,
    notation_of,
    read_tolerance,
    same_unit,
)

MOST_TERM_WORDS = 6
_MOST_TERM_CHARACTERS = 80
_EITHER_OR = {
    plain(answer): ChoiceCheck(options, answer)
    for options in [("GO", "NO-GO"), ("Yes", "No"), ("True", "False")]
    for answer in options
}
_PLACEHOLDER = re.compile(
    r"[\W_]*|tb[dc]|todo|#?n/a|nan|-?inf|null|#[a-z/0]+[!?]|=.+", re.IGNORECASE
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_EXCEL_DATE = re.compile(rf"\d\d?-{_MONTH}|{_MONTH}-\d\d", re.IGNORECASE)
_LETTER = re.compile(r"(?:option )?\(?([A-Z])(?:\)|[).] (?P<wording>.+))?", re.IGNORECASE)
_LETTERS = re.compile(r"[A-Z](?:(?: ?[,;&/+] ?(?:and )?| and | )[A-Z])+", re.IGNORECASE)
_USUAL_LETTERS = LETTERS[:8]  # these are options even where the question lists none
_DIRECTION = re.compile(r"\b(?:heading|course|track|bearing|radial|direction)", re.IGNORECASE)
_RUNWAY = re.compile(r"[0-3]?\d[LRC]")
_PAIR = re.compile(r"(\d{1,5})/(\d{1,5})")
_ASKS_PAIR = re.compile(r"\b(?:runway|rwy|wind|dew ?point|metar|grade|octane)\b", re.IGNORECASE)
_ASKS_ORDER = re.compile(r"\b(?:in (?:\w+ ){0,2}(?:order|sequence)(?! to)|rank)\b", re.IGNORECASE)
_FORMULA = re.compile(r"\\[A-Za-z]|[_^]\{|\$.+\$|\w\^\w")
# Nearly a number: (9.5), 9.5-, 12..5, or 1,25O with a letter for a digit.
_GARBLED = re.compile(r"\([\d.,]+\)|[\d.,]+-|[\d.,]*[.,]{2}[\d.,]*|-?\d[\d.,]*[Ol][\d.,Ol]*")
_ANSWER_LABEL = re.compile(r"^(?:answer:|the answer is) ", re.IGNORECASE)
_WRAPPED = re.compile(r'(?:["“`]|\*\*)([^"“”`*]+)(?:["”`]|\*\*)')
_LIST_GAP = re.compile(r"[,;] (?:and )?| (?:and|&) |(?<=[a-z]{2})[,;](?=[A-Za-z]{2})")
# One phrase, though it has an "or": "at or above", "15 or less".
_EITHER_WAY = re.compile(r"\d|\bor (?:above|below|more|less|before|after|higher|lower|greater)\b")
_ASKS_YES_OR_NO = re.compile(
    r"(?:^|[.,:] )(?:is|are|was|can|may|do|does|did|will|would|should|must|has) [^.]*\?"
    r"|\by/n\b|\byes\b",
    re.IGNORECASE,
)
# Stricter than the above: the last sentence itself asks, and it offers nothing to choose from.
_IS_YES_OR_NO = re.compile(
    r"(?:^|[.:] )(?:is|are|was|were|can|may|do|does|did|will|would|should|must|has|have) "
    r"(?:(?!\b(?:or|how|what|which)\b|\. ).){1,300}$|\b(?:true or false|yes or no)\b",
    re.IGNORECASE,
)
_TRUTH_VALUES = {"T": True, "t": True, "1": True, "F": False, "f": False, "0": False}
# Three decimals are left out, since the point may then group thousands.
_PLAIN_NUMBER = re.compile(r"(-?\d{1,15}(?:\.\d\d?)?)(?: ([A-Za-z/]+))?", re.ASCII)
_SAVED_LIST = re.compile(r"""\[\s*["'].*["']\s*\]""", re.DOTALL)  # as a table holds a list of texts


@dataclass(frozen=True, slots=True)
class Expectation:
    """The cells of a row that say what its answer must be."""

    reference: object
    tolerance: object
    unit: str | None
    prompt: str

    @classmethod
    def of(cls, reference: object, tolerance: object, unit: object, prompt: str) -> "Expectation":
        if isinstance(reference, str) and _SAVED_LIST.fullmatch(reference):
            with suppress(UsageError):
                reference = parse_cell(reference)
        if isinstance(reference, list):
            distinct = list({repr(each): each for each in reference}.values())
            reference = distinct[0] if len(distinct) == 1 else distinct
        spelling = plain_typing(unit) if isinstance(unit, str) and not _is_blank(unit) else None
        margin = None if _is_blank(tolerance) else tolerance
        return cls(reference, margin, spelling, prompt)

    def checks(self, notation: Notation) -> Checks:
        """Raises `NotCheckable`, or `UsageError` for what is an error with any scorer."""
        try:
            margin = read_tolerance(self.tolerance, notation)
        except UnclearNumber as error:
            raise UsageError(f"tolerance: {error}") from None
        try:
            return self._checks(margin, notation_of(self.reference, notation))
        except UnclearNumber as error:
            raise NotCheckable(f"reference: {error}") from None

    def _checks(self, margin: CellValue | None, notation: Notation) -> Checks:
        if number := _plain_number(self.reference):
            return self._number(number, margin or self._rounding(as_text(self.reference), number))
        if isinstance(self.reference, list):
            return self._any_of([_typed(one) for one in self.reference], margin, notation)
        text = _typed(final_part(as_text(self.reference)))
        if terms := asserted_terms(text):
            return Checks(terms=terms)
        text = _typed(without_assertion(text))
        if checks := self._decision(text) or self._letter(text) or self._letters(text):
            return checks
        if self._is_designator(text):
            return Checks(terms=(text,))
        value = value_part(text)
        if _is_short(value) and (quantity := read_quantity(_usable(value), notation, self.unit)):
            return self._number(quantity, margin or self._rounding(value, quantity))
        if checks := self._number_with_margin(_usable(text), margin, notation):
            return checks
        return self._terms(text, margin)

    def _any_of(self, texts: list[str], margin: CellValue | None, notation: Notation) -> Checks:
        """Read a list of right answers. Spellings of one number are that number."""
        texts = [_usable(text) for text in list(filter(_is_short, texts)) or texts]
        numbers = [read_quantity(text, notation, self.unit) for text in texts]
        first = numbers[0] if numbers else None
        if first and all(each and each.value == first.value for each in numbers):
            return self._number(first, margin or self._rounding(texts[0], first))
        return self._letters(", ".join(texts)) or Checks(terms=(tuple(texts),))

    def _rounding(self, text: str, number: CellValue) -> CellValue:
        """Return the tolerance of the key `text`, for a row that gives none."""
        shown = self.reference
        if isinstance(shown, ShownNumber) and shown.hidden and not text.upper().startswith("FL"):
            return CellValue(shown.hidden)
        return CellValue(implied_tolerance(text, number.value))

    def _is_designator(self, text: str) -> bool:
        """Whether `text` is a runway such as 27L, or a pair such as the wind 270/15."""
        if _RUNWAY.fullmatch(text):
            return bool(re.search("runway|rwy", self.prompt, re.IGNORECASE))
        if not (pair := _PAIR.fullmatch(text)) or _is_simple_fraction(int(pair[1]), int(pair[2])):
            return False
        return text[0] == "0" or pair[2][0] == "0" or bool(_ASKS_PAIR.search(self.prompt))

    def _terms(self, text: str, margin: CellValue | None) -> Checks:
        if _FORMULA.search(text):
            raise NotCheckable(
                f"reference: {quoted(text)} is a formula, which can be written in many ways. "
                "Give its value as a number."
            )
        meant_as_number = (
            _GARBLED.fullmatch(text) or _has_measure(text) or (margin and margin.value)
        )
        if (meant_as_number and re.search(r"\d", text)) or is_sentence_with_number(text):
            raise NotCheckable(
                f"reference: {quoted(text)} is not one number. Write it like '1250 lb', with any "
                "range as a tolerance; several values need `checks` in a JSON case."
            )
        if " or " in text and not _EITHER_WAY.search(text):  # "CG or center of gravity"
            return Checks(terms=(tuple(re.split(r",? or |, ", text)),))
        items = tuple(filter(None, _LIST_GAP.split(text)))  # "lift, drag and weight", in any order
        if len(items) > 1 and all(item[0].isalpha() and len(item) > 1 for item in items):
            return Checks(terms=items)
        return Checks(terms=(text,))

    def _number_with_margin(
        self, text: str, margin: CellValue | None, notation: Notation
    ) -> Checks | None:
        """Read "120 ± 2 kt" and "120 kt ± 2%"."""
        parts = [read_quantity(part, notation) for part in PLUS_MINUS.split(text)]
        if margin or len(parts) != 2 or not (parts[0] and parts[1]):
            return None
        unit = parts[0].unit or (None if parts[1].unit == "%" else parts[1].unit)
        return self._number(CellValue(parts[0].value, unit), parts[1])

    def _decision(self, text: str) -> Checks | None:
        if text in ("Y", "N", "y", "n") and _ASKS_YES_OR_NO.search(self.prompt):  # else N is north
            text = "Yes" if text in "Yy" else "No"
        choice = _EITHER_OR.get(text.casefold().replace(" ", "").replace("-", ""))
        return Checks(choice=choice) if choice else None

    def _letter(self, text: str) -> Checks | None:
        if not (letter := _LETTER.fullmatch(text)):
            return None
        answer = letter[1].upper()
        if not listed_letters(self.prompt) and (letter["wording"] or answer not in _USUAL_LETTERS):
            return None  # such as "C. Lindbergh", or N for north
        return self._lettered([answer])

    def _letters(self, text: str) -> Checks | None:
        """Read "A, C" and, where the question lists those options, "AC"."""
        if _LETTERS.fullmatch(text):
            letters = re.findall(r"\b[A-Z]\b", text.upper())
            is_usual = "/" not in text and set(letters) <= set(_USUAL_LETTERS)  # not A/C
            return self._lettered(letters) if is_usual or listed_letters(self.prompt) else None
        is_run = len(text) > 1 and text.isupper() and text not in self.prompt
        if is_run and list(text) == sorted(set(text) & set(listed_letters(self.prompt))):
            return self._lettered(list(text))
        return None

    def _lettered(self, right: list[str]) -> Checks:
        positions = {LETTERS.index(letter) for letter in right}
        options = listed_letters(self.prompt) or LETTERS[: max(3, *positions) + 1]
        if max(positions) >= len(options):
            raise NotCheckable(
                f"reference: {max(right)!r} is not among the question's options, "
                f"{', '.join(options)}. Correct one of them."
            )
        if len(right) > 1 and _ASKS_ORDER.search(self.prompt):
            return Checks(fields=(FieldCheck("Answer", "sequence", tuple(right), tuple(options)),))
        return choice_checks(options, list(positions))

    def _number(self, quantity: CellValue, margin: CellValue | None) -> Checks:
        unit = quantity.unit or self.unit
        if self.unit and not same_unit(unit, self.unit):
            raise NotCheckable(
                f"reference: is in {unit!r}, and the unit column says {self.unit!r}. Keep one."
            )
        if not isfinite(quantity.value):
            raise NotCheckable("reference: is too large a number. Correct it.")
        tolerance = absolute_tolerance(margin, quantity.value, unit) if margin else 0.0
        wraps = same_unit(unit, "deg") and tolerance < 180 and _DIRECTION.search(self.prompt)
        number = NumberCheck(quantity.value, tolerance, unit=unit, modulo=360.0 if wraps else None)
        return Checks((number,), (quantity.remark,) if quantity.remark else ())


def with_truth_values(expectations: list[Expectation]) -> list[Expectation]:
    """Read a file's keys as true and false if all are T or F, or all 1 or 0 to yes-no questions."""
    if not all(as_text(each.reference) in _TRUTH_VALUES for each in expectations):
        return expectations
    keys = {as_text(each.reference).upper() for each in expectations}
    are_letters = "T" in keys and not any(listed_letters(each.prompt) for each in expectations)
    if are_letters or all(_IS_YES_OR_NO.search(str(each.prompt)) for each in expectations):
        return [replace(e, reference=_TRUTH_VALUES[as_text(e.reference)]) for e in expectations]
    return expectations


def _plain_number(cell: object) -> CellValue | None:
    """Read a number cell, or a text such as "120 kt" that can mean nothing else."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return CellValue(float(str(cell)))
    found = isinstance(cell, str) and _PLAIN_NUMBER.fullmatch(cell)
    if found and (not found[2] or (find_unit(found[2]) and found[2].upper() != "FL")):
        return CellValue(float(found[1]), found[2])
    return None


def _is_blank(cell: object) -> bool:
    return cell is None or cell != cell or str(cell).strip().lower() in ("", "-", "–", "—", "n/a")


def _typed(cell: object) -> str:
    """A reference without the label, quotes and full stop that a right answer need not repeat."""
    text = _ANSWER_LABEL.sub("", plain_typing(as_text(cell))).removesuffix(".")
    return wrapped[1] if (wrapped := _WRAPPED.fullmatch(text)) else text


def _usable(text: str) -> str:
    if _PLACEHOLDER.fullmatch(text):
        raise NotCheckable(f"reference: {quoted(text)} is no answer. Give the number or term.")
    if _EXCEL_DATE.fullmatch(text):
        raise NotCheckable(
            f"reference: {text!r} looks like a date that Excel made of an entry such as 1/2. "
            "Format the cell as Text and type it again."
        )
    if not _is_short(text):
        raise NotCheckable(
            f"reference: {quoted(text)} is prose, which a right answer would not repeat word for "
            f"word. Give a number, or a term of up to {MOST_TERM_WORDS} words."
        )
    return text


def _is_short(text: str) -> bool:
    return len(text) <= _MOST_TERM_CHARACTERS and word_count(text) <= MOST_TERM_WORDS


def _is_simple_fraction(top: int, bottom: int) -> bool:
    return 0 < top < bottom and bottom in (2, 3, 4, 5, 8, 10, 16, 32, 64)


def _has_measure(text: str) -> bool:
    """Say whether `text` ends in a number and its unit, or starts with one before more digits."""
    last = re.fullmatch(r"\W?\d.*[\d ]([^\d ]{2,}|[°%])", text)
    first = re.match(r"\W?\d[\d.,]* ?([^\W\d]{2,})\b.*\d", text)
    return any(found and find_unit(found[1]) for found in (last, first))
