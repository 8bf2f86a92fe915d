"""Compare clearances with their readbacks."""

from collections.abc import Callable
from typing import NamedTuple

from avbench_async.aviation.physics import compass
from avbench_async.aviation.radio import call_signs, spoken, spoken_hundreds, squawk
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem


class _Item(NamedTuple):
    """One part of a clearance, with a right and a wrong readback. An empty one is left out."""

    said: str
    right: str
    wrong: str


def _swapped(draw: Draw, digits: str) -> str:
    """`digits` with the last two changed over."""
    draw.require(digits[-1] != digits[-2])
    return digits[:-2] + digits[-1] + digits[-2]


def _runway(draw: Draw, said: str, read: str) -> _Item:
    number, (side, other) = spoken(draw.integer(19, 36)), draw.shuffled(("left", "right"))
    right = f"runway {number} {side}"
    return _Item(said.format(right), read.format(right), read.format(f"runway {number} {other}"))


def _hold_short(draw: Draw) -> _Item:
    runway = f"runway {spoken(f'{draw.integer(1, 18):02d}')}"
    wrong = draw.pick(("", "", f"crossing {runway}"))
    return _Item(f"hold short of {runway}", f"holding short of {runway}", wrong)


def _qnh(draw: Draw) -> _Item:
    hpa = draw.integer(1001, 1029)
    right = f"QNH {spoken(hpa)}"
    return _Item(
        right, right, draw.pick(("", f"QNH {spoken(hpa - 10)}", f"QNH {spoken(hpa + 10)}"))
    )


def _squawk(draw: Draw) -> _Item:
    code = squawk(draw)
    wrong = f"squawking {spoken(_swapped(draw, code))}"
    return _Item(f"squawk {spoken(code)}", f"squawking {spoken(code)}", wrong)


def _altitude(draw: Draw, verb: str) -> _Item:
    feet = draw.integer(2500, 7000, 500)
    right, wrong = (f"{spoken_hundreds(ft)} feet" for ft in (feet, feet + draw.sign() * 1000))
    return _Item(f"{verb} to {right}", f"{verb}ing to {right}", f"{verb}ing to {wrong}")


def _heading(draw: Draw) -> _Item:
    degrees, (side, other) = draw.integer(10, 360, 10), draw.shuffled(("left", "right"))
    right, off = (spoken(compass(d)) for d in (degrees, degrees + draw.pick((-100, -10, 10, 100))))
    wrong = draw.pick((f"{side} heading {off}", f"{other} heading {right}"))
    return _Item(f"turn {side} heading {right}", f"{side} heading {right}", wrong)


def _speed(draw: Draw) -> _Item:
    right, wrong = (f"{spoken(kt)} knots" for kt in draw.integers(2, 160, 220, 10))
    return _Item(f"reduce speed to {right}", f"speed {right}", f"speed {wrong}")


def _frequency(draw: Draw) -> _Item:
    mhz = f"{draw.integer(118, 120)}.{draw.integer(1, 9)}{draw.pick(('25', '75'))}"
    wrong = f"{mhz[:4]}{(int(mhz[4]) + draw.integer(1, 8)) % 10}{mhz[5:]}"
    return _Item(f"contact tower {spoken(mhz)}", f"tower {spoken(mhz)}", f"tower {spoken(wrong)}")


def _wind(draw: Draw) -> _Item:
    direction, knots = spoken(draw.integer(190, 360, 10)), spoken(draw.integer(4, 18))
    return _Item(f"wind {direction} degrees {knots} knots", "", "")


def _taxi(draw: Draw) -> dict[str, _Item]:
    return {
        "RUNWAY": _runway(draw, "taxi to holding point {}", "holding point {}"),
        "HOLD-SHORT": _hold_short(draw),
        "QNH": _qnh(draw),
        "SQUAWK": _squawk(draw),
    }


def _takeoff(draw: Draw) -> dict[str, _Item]:
    heading = _heading(draw)
    return {
        "HEADING": _Item(*(f"when airborne {words}" for words in heading)),
        "ALTITUDE": _altitude(draw, "climb"),
        "WIND": _wind(draw),
        "RUNWAY": _runway(draw, "{} cleared for takeoff", "cleared for takeoff {}"),
    }


def _approach(draw: Draw) -> dict[str, _Item]:
    return {
        "HEADING": _heading(draw),
        "ALTITUDE": _altitude(draw, "descend"),
        "QNH": _qnh(draw),
        "SPEED": _speed(draw),
        "FREQUENCY": _frequency(draw),
    }


_CLEARANCES: tuple[Callable[[Draw], dict[str, _Item]], ...] = (_taxi, _takeoff, _approach)
_LABELS = (
    *("RUNWAY", "HOLD-SHORT", "HEADING", "ALTITUDE", "SPEED"),
    *("QNH", "SQUAWK", "FREQUENCY", "WIND"),
)


@family("medium", tags=["knowledge", "errors"])
def readback_errors(draw: Draw) -> Problem:
    """Compare three clearances with their readbacks."""
    counts = (
        [0, 0, 0] if draw.is_clean else draw.shuffled((draw.integer(0, 1), 1, draw.integer(0, 2)))
    )
    exchanges, fields = [], []
    for n, flight in enumerate(call_signs(draw, 3, in_words=True)):
        items = _CLEARANCES[n](draw)
        faults = draw.sample([label for label in items if label != "WIND"], counts[n])
        read = [item.wrong if label in faults else item.right for label, item in items.items()]
        exchanges.append(
            f"Exchange {n + 1}\nController: {flight}, {', '.join(i.said for i in items.values())}."
            f"\nPilot: {', '.join(filter(None, draw.shuffled(read)))}, {flight}."
        )
        fields.append(Field(f"Readback {n + 1}", "set", faults, options=_LABELS, unsafe="missing"))
    return Problem(
        "\n\n".join(exchanges) + "\n\nICAO rules apply. For each readback, list the items that "
        "the controller must correct or ask for, because they are wrong, or are required and "
        f"missing. There may be none. Use these labels: {', '.join(_LABELS)}. HEADING includes the "
        "direction of the turn. HOLD-SHORT is all that concerns a runway on the taxi route.",
        "The order and the wording may change, and the wind need not be read back. Every other "
        "item must come back with the same value.",
        fields=fields,
        convention="A pilot must read back the runway, any instruction to hold short, headings, "
        "levels, speeds, the QNH, the squawk and a new frequency, in any order. The wind need not "
        "be read back.",
    )
