"""All that a reader may know about a case: its prompt, names, units and options."""

from collections.abc import Callable
from dataclasses import dataclass

from avbench_async.scoring.extract.options import Options, index_options


@dataclass(slots=True)
class WantedNumber:
    name: str | None
    unit: str | None


@dataclass(slots=True)
class WantedField:
    name: str
    options: tuple[str, ...]
    read: Callable[[str, Options | None], list[str] | None]  # its kind's reader
    is_list: bool


@dataclass(slots=True)
class Asked:
    prompt: str
    numbers: list[WantedNumber]
    fields: list[WantedField]
    options: tuple[str, ...]  # of the case's one unnamed choice, if it has one
    choices: tuple[str, ...]  # the texts of the options A, B, C...
    terms: int  # how many are wanted

    @property
    def count(self) -> int:
        """How many things are wanted. The terms count as one."""
        return len(self.numbers) + len(self.fields) + bool(self.options) + bool(self.terms)

    def read_field(self, wanted: WantedField, value: str) -> list[str] | None:
        """Read the labels, or the one option, code or time, in `value`. None if it holds none."""
        choices = self.choices if wanted.name == "Answer" else ()
        options = index_options(wanted.options, self.prompt, choices) if wanted.options else None
        return wanted.read(value, options)
