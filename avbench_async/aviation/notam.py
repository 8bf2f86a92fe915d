"""A NOTAM as data, and its text in the ICAO format without the Q line. All times are UTC."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from avbench_async.families.draw import Draw

Kind = Literal["N", "R", "C"]


@dataclass(frozen=True)
class Notam:
    """A new (N), replacing (R) or cancelling (C) notice. With no `end` it is permanent."""

    number: str  # such as "A0412/31"
    location: str
    start: datetime
    end: datetime | None
    text: str
    schedule: str = ""  # item D
    estimated: bool = False  # whether `end` is only an estimate
    kind: Kind = "N"
    refers_to: str = ""  # the number of the notice that it replaces or cancels

    def __str__(self) -> str:
        times = f"B) {self.start:%y%m%d%H%M}"
        if self.kind != "C":
            times += f" C) {self.end:%y%m%d%H%M}" if self.end else " C) PERM"
        lines = (
            f"{self.number} NOTAM{self.kind} {self.refers_to}".rstrip(),
            f"A) {self.location} {times}{' EST' if self.estimated else ''}",
            self.schedule and f"D) {self.schedule}",
            f"E) {self.text}",
        )
        return "\n".join(filter(None, lines))


def notam_numbers(draw: Draw, count: int, year: int) -> list[str]:
    """Rising numbers of series A."""
    serials = sorted(draw.integers(count, 100, 999 + 4 * count))
    return [f"A{serial:04d}/{year % 100:02d}" for serial in serials]
