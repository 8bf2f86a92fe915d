"""A field is an answer line that is not a number. `Kind` is what each kind of field defines."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from avbench_async.case import FieldAnswer, FieldCheck
from avbench_async.scoring.extract.found import STATED, Labels
from avbench_async.scoring.extract.options import Options
from avbench_async.scoring.kinds.outcome import CUT_OFF, outcome_of
from avbench_async.scoring.score import CheckOutcome


class Kind(ABC):
    """One kind of field: how it is asked for, read and compared, and when it is dangerous."""

    hint = ""  # between the angle brackets of a family's instruction. Empty: the options
    is_list = False  # whether the key is a tuple of labels, and not one text

    @abstractmethod
    def read(self, value: str, options: Options | None) -> list[str] | None:
        """Read the items in the text after the line's label. None if it holds none."""

    @abstractmethod
    def spell(self, check: FieldCheck, items: Sequence[str]) -> list[str]:
        """Put the items in the form in which two spellings of one answer are equal."""

    @abstractmethod
    def difference(self, check: FieldCheck, items: list[str]) -> str:
        """Say why `items` are not the key."""

    @abstractmethod
    def is_unsafe(self, check: FieldCheck, items: list[str]) -> bool:
        """Whether the wrong answer `items` is dangerous. What could not be read never is."""

    def write(self, answer: FieldAnswer) -> str:
        """Write a key as a right reply would."""
        return describe_answer(answer)

    def fault(self, check: FieldCheck) -> str | None:
        """Say what a user must mend in a check of this kind, starting with the name of its key."""
        return None

    def key(self, check: FieldCheck) -> list[str]:
        """Spell the right answer."""
        return self.spell(check, items_of(check.answer))

    def grade(self, check: FieldCheck, found: Labels | None, cut_off: bool) -> CheckOutcome:
        """Compare what was `found` with the key."""
        expected = describe_answer(check.answer)
        expected = f"{check.name} {expected}" if check.name not in ("", "Answer") else expected
        if cut_off and (found is None or found.firmness < STATED):
            return outcome_of(check.kind, expected, found, CUT_OFF)
        if found is None:
            reason = f"nothing is given for {check.name}" if check.name else "no option is chosen"
            return outcome_of(check.kind, expected, None, reason)
        given = self.spell(check, found.items)
        if given == self.key(check):
            return outcome_of(check.kind, expected, found, "")
        outcome = outcome_of(check.kind, expected, found, self.difference(check, found.items))
        for method, wrong in (check.mistakes or {}).items():
            if given == self.spell(check, items_of(wrong)):
                outcome["mistake"] = method
                break
        if (check.unsafe or check.hazards) and self.is_unsafe(check, found.items):
            outcome["unsafe"] = True
        return outcome


def items_of(answer: FieldAnswer) -> tuple[str, ...]:
    """Give a key as a tuple, whether it is one text or several."""
    return (answer,) if isinstance(answer, str) else answer


def describe_answer(answer: FieldAnswer) -> str:
    """Write a key for a report, such as `K2, K5`."""
    return answer if isinstance(answer, str) else ", ".join(answer) or "NONE"
