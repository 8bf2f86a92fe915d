"""Signed quantities, times and tables as a prompt writes them."""

from collections.abc import Iterable


def east_west(degrees: float) -> str:
    """Variation or deviation; east is positive."""
    return f"{abs(degrees):g}° {'east' if degrees > 0 else 'west'}"


def side(offset: float) -> str:
    return "right" if offset > 0 else "left"


def wind_along(tailwind_kt: float) -> str:
    return f"a {'tailwind' if tailwind_kt > 0 else 'headwind'} of {abs(tailwind_kt):g} kt"


def clock(minutes: float) -> str:
    """Minutes after a midnight, as hh:mm."""
    hours, rest = divmod(round(minutes), 60)
    return f"{hours % 24:02d}:{rest:02d}"


def hhmm(minutes: float) -> str:
    """As `clock`, without the colon."""
    return clock(minutes).replace(":", "")


def table(*rows: Iterable[object]) -> str:
    """Rows of cells divided by bars, the first being the heading."""
    return "\n".join(" | ".join(map(str, row)) for row in rows)


def numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
