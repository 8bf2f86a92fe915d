"""An invented scheme of crew duty limits. Times are in minutes."""

from dataclasses import dataclass

from avbench_async.aviation.phrases import clock, table
from avbench_async.families.draw import Draw

DAY = 24 * 60
_BANDS = (0, 5 * 60, 8 * 60, 13 * 60, 17 * 60, 21 * 60)  # when each band of report times starts


def duration(minutes: int) -> str:
    return f"{minutes // 60} h {minutes % 60:02d} min"


@dataclass(frozen=True)
class Scheme:
    """`str` gives its rules as a manual words them."""

    basic: tuple[int, ...]  # the longest flight duty period, for each band
    per_sector: int
    free_standby: int
    weekly: int

    def longest(self, home_report: int, sectors: int, standby: int = 0) -> int:
        """The longest flight duty period that starts at `home_report`, in home-base time."""
        band = sum(start <= home_report % DAY for start in _BANDS) - 1
        cuts = self.per_sector * max(sectors - 2, 0) + max(standby - self.free_standby, 0)
        return self.basic[band] - cuts

    def __str__(self) -> str:
        rows = [
            (f"{clock(start)}-{clock(end - 1)}", duration(limit))
            for start, end, limit in zip(_BANDS, (*_BANDS[1:], DAY), self.basic, strict=True)
        ]
        return (
            "A flight duty period (FDP) runs from report to on-blocks after the last sector. "
            "Positioning as a passenger after report is part of the FDP but is not a sector.\n"
            "DAILY rule: the longest FDP depends on the report time, in the time of the place to "
            f"which the crew is acclimatised.\n{table(('Report', 'Longest FDP'), *rows)}\n"
            f"Subtract {self.per_sector} min for each sector after the second. Also subtract any "
            f"standby beyond {self.free_standby // 60} h that comes directly before report.\n"
            f"WEEKLY rule: today's FDP and those of the 6 days before may total at most "
            f"{self.weekly // 60} h. Standby does not count."
        )


def draw_scheme(draw: Draw) -> Scheme:
    best = draw.integer(12 * 60, 14 * 60, 15)
    cuts = ((135, 180), (45, 75), (0, 0), (15, 40), (80, 105), (110, 130))
    return Scheme(
        basic=tuple(best - draw.integer(low, high, 5) for low, high in cuts),
        per_sector=draw.pick((20, 25, 35, 40, 45)),
        free_standby=60 * draw.integer(3, 5),
        weekly=60 * draw.integer(48, 58),
    )
