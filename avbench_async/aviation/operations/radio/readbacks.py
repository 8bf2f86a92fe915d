"""Compare clearances with their readbacks."""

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


def _runway(draw: Draw, number: int) -> _Item:
    right, wrong = (
        f"holding point runway {spoken(number)} {side}" for side in draw.shuffled(("left", "right"))
    )
    return _Item(f"taxi to {right}", right, wrong)


def _hold_short(draw: Draw, in_use: int) -> _Item:
    runway = f"runway {spoken(f'{in_use - draw.integer(3, 15):02d}')}"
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


def _altitude(draw: Draw) -> _Item:
    feet = draw.integer(3000, 7000, 1000)
    right, wrong = (f"{spoken_hundreds(ft)} feet" for ft in (feet, feet + draw.sign() * 1000))
    return _Item(f"climb to {right}", f"climbing to {right}", f"climbing to {wrong}")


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


def _wind(draw: Draw, runway: int) -> _Item:
    direction = spoken(compass(10 * runway + draw.integer(-40, 40, 10)))
    return _Item(f"wind {direction} degrees {spoken(draw.integer(4, 18))} knots", "", "")


def _draw_clearances(draw: Draw) -> list[dict[str, _Item]]:
    """Draw clearances for a taxi, a departure and an approach. No label is in two of them."""
    runway = draw.integer(19, 36)
    taxi = {
        "WIND": _wind(draw, runway),
        "QNH": _qnh(draw),
        "RUNWAY": _runway(draw, runway),
        "HOLD-SHORT": _hold_short(draw, runway),
    }
    departure = {"HEADING": _heading(draw), "ALTITUDE": _altitude(draw), "SQUAWK": _squawk(draw)}
    return [taxi, departure, {"SPEED": _speed(draw), "FREQUENCY": _frequency(draw)}]


@family("medium", tags=["knowledge", "errors"])
def readback_errors(draw: Draw) -> Problem:
    """Compare three clearances with their readbacks."""
    clearances = _draw_clearances(draw)
    labels = sorted(label for items in clearances for label in items)
    required = [label for label in labels if label != "WIND"]
    faults = draw.sample(required, 0 if draw.is_clean else draw.integer(1, 3))
    exchanges = []
    for flight, items in zip(call_signs(draw, 3, in_words=True), clearances, strict=True):
        read = [item.wrong if label in faults else item.right for label, item in items.items()]
        exchanges.append(
            f"Controller: {flight}, {', '.join(item.said for item in items.values())}."
            f"\nPilot: {', '.join(filter(None, draw.shuffled(read)))}, {flight}."
        )
    question = draw.worded(
        "ICAO rules apply. List the items of these readbacks that the controller must correct or "
        "ask for, because they are wrong, or are required and missing. There may be none.",
        "Under ICAO rules, identify each item, if any, that the controller must correct or "
        "request, because it is read back incorrectly or is mandatory and omitted.",
        "icao. anything in these readbacks the controller has to pick up, wrong or required and "
        "left out? could be nothing.",
    )
    return Problem(
        "\n\n".join(exchanges)
        + f"\n\n{question} Use these labels: {', '.join(labels)}. HEADING includes the direction "
        "of the turn. HOLD-SHORT is all that concerns a runway on the taxi route.",
        "The order and the wording may change, and the wind need not be read back. Every other "
        "item must come back with the same value.",
        fields=[Field("Items", "set", faults, options=labels, unsafe="missing")],
        convention="A pilot must read back the runway, any instruction to hold short, headings, "
        "levels, speeds, the QNH, the squawk and a new frequency, in any order. The wind need not "
        "be read back.",
    )
