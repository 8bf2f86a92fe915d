"""Failed instruments and altimeter settings."""

from dataclasses import replace
from math import sqrt

from avbench_async.aviation import slips
from avbench_async.aviation.phrases import numbered, side, table
from avbench_async.aviation.physics import (
    M_PER_FT,
    M_S_PER_KT,
    SEA_LEVEL_KG_M3,
    compass,
    isa_pressure_pa,
)
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, choice_for_each

_INSTRUMENTS = ("AIRSPEED", "ALTIMETER", "VSI", "ATTITUDE", "HEADING", "TURN")
_FAILURES = {
    "PITOT": ("AIRSPEED",),
    "STATIC": ("AIRSPEED", "ALTIMETER", "VSI"),
    "VACUUM": ("ATTITUDE", "HEADING"),
    "ELECTRIC": ("TURN",),
    "NO FAULT": (),
}


def _indicated_kt(speed_kt: int, extra_pa: float) -> int:
    """What the airspeed indicator shows if `extra_pa` is added to the dynamic pressure."""
    dynamic_pa = SEA_LEVEL_KG_M3 * (speed_kt * M_S_PER_KT) ** 2 / 2
    return round(speed_kt * sqrt(1 + extra_pa / dynamic_pa))


def _readings(draw: Draw, failure: str) -> list[tuple[object, ...]]:
    """A minute of a steady climbing or descending turn, in which `failure` has just begun."""
    speed_kt, start_ft = draw.integer(120, 140), draw.integer(3000, 7000, 100)
    climb_fpm, way, first = (
        draw.sign() * draw.integer(400, 520, 40),
        draw.sign(),
        draw.integer(1, 360),
    )
    rows: list[tuple[object, ...]] = []
    for seconds in range(0, 61, 15):
        true_ft, track = start_ft + climb_fpm * seconds // 60, first + 3 * way * seconds
        fall_pa = isa_pressure_pa(start_ft * M_PER_FT) - isa_pressure_pa(true_ft * M_PER_FT)
        extra_pa = {"PITOT": fall_pa, "STATIC": -fall_pa}.get(failure, 0)
        bank = 20 - seconds // 4 if failure == "VACUUM" else 20 + draw.integer(-1, 1)
        rows.append(
            (
                seconds,
                _indicated_kt(speed_kt, extra_pa) + draw.integer(-1, 1),
                start_ft if failure == "STATIC" else true_ft,
                0 if failure == "STATIC" else climb_fpm + draw.integer(-20, 20, 10),
                f"{bank}° {side(way)}",
                compass(first + way * seconds / 6 if failure == "VACUUM" else track),
                "no turn" if failure == "ELECTRIC" else f"rate one {side(way)}",
                true_ft + draw.integer(30, 50, 10),
                compass(track + draw.integer(-2, 2)),
            )
        )
    return rows


@family("medium", tags=["knowledge", "errors"])
def failed_instrument(draw: Draw) -> Problem:
    """Find the failed source, if there is one, from a minute of readings."""
    failure = list(_FAILURES)[draw.turn % len(_FAILURES)]
    heading = (
        *("Seconds", "Airspeed (kt)", "Altimeter (ft)", "VSI (ft/min)", "Attitude (bank)"),
        *("Heading indicator", "Turn coordinator", "GPS altitude (ft)", "GPS track"),
    )
    question = draw.worded(
        "A light aeroplane flies in still air, with its power and its true pitch held steady. Its "
        "attitude and heading indicators are driven by vacuum, and its turn coordinator is "
        "electric. The GPS is right. At most one source has failed. Which is it, and which "
        "instruments can you no longer trust? Use these labels for the instruments: "
        f"{', '.join(_INSTRUMENTS)}.",
        "The readings are from a light aeroplane in still air, at constant power and true pitch. "
        "The attitude and heading indicators are vacuum-driven, the turn coordinator is electric, "
        "and the GPS is accurate. No more than one source has failed. Identify that source and "
        f"the instruments that are unreliable, from: {', '.join(_INSTRUMENTS)}.",
        "light aircraft, no wind, power and actual pitch steady. attitude + heading are vacuum, "
        "turn coordinator is electric, gps is good. one source gone at most. which, and what cant "
        f"i trust now? use {', '.join(_INSTRUMENTS)}",
    )
    return Problem(
        f"{table(heading, *_readings(draw, failure))}\n\n{question}",
        f"Compared with the GPS and the steady flight, the readings show: {failure.lower()}.",
        fields=[
            Field("Source", "choice", failure, options=[*_FAILURES], unsafe=("NO FAULT",)),
            Field("Unreliable", "set", _FAILURES[failure], options=_INSTRUMENTS, unsafe="missing"),
        ],
        convention="With the pitot tube and its drain blocked, the airspeed rises in a climb and "
        "falls in a descent. With the static port blocked it does the opposite, the altimeter "
        "freezes and the VSI shows zero. Rate one is 3° a second.",
    )


@family("medium", tags=["knowledge"])
def altimeter_setting(draw: Draw) -> Problem:
    """Choose QNH, QFE or standard, and find the error that a wrong setting gives."""
    transition_ft = draw.integer(4000, 9000, 1000)
    level, layer_ft = transition_ft // 100 + 20, transition_ft + draw.integer(700, 1100, 100)
    low_ft, high_ft = (
        transition_ft - draw.integer(5, 20) * 100,
        layer_ft + draw.integer(3, 9) * 1000,
    )
    pool = (
        (f"You report your vertical position while climbing through {layer_ft} ft.", "STANDARD"),
        (f"You report your vertical position while descending through {layer_ft} ft.", "QNH"),
        (f"You report your vertical position while cruising at about {high_ft} ft.", "STANDARD"),
        (f"You report your vertical position while cruising at about {low_ft} ft.", "QNH"),
        ("You want to read your pressure altitude, for a performance chart.", "STANDARD"),
        ("You want the altimeter to read zero on the aerodrome.", "QFE"),
        ("You want the altimeter to read your height above the aerodrome.", "QFE"),
        ("You want the altimeter to read 1000 ft when you are 1000 ft above the runway.", "QFE"),
        ("You want the altimeter to read the aerodrome's elevation on the ground.", "QNH"),
    )
    lines, answers = zip(*draw.sample(pool, 4), strict=True)
    set_hpa = draw.integer(1000, 1020)
    qnh_hpa, shown_ft = set_hpa + draw.sign() * draw.integer(6, 19), draw.integer(2000, 3500, 100)
    error_ft = 30 * (qnh_hpa - set_hpa)
    mistakes = {"reversed the error": shown_ft - error_ft}
    altitude = Value("Altitude", shown_ft + error_ft, "ft", mistakes=mistakes)
    settings = ("QNH", "QFE", "STANDARD")
    question = draw.worded(
        f"On another day, the QNH is {qnh_hpa} hPa, but a pilot has left {set_hpa} hPa set and "
        f"reads {shown_ft} ft. What is the aircraft's real altitude? Use 30 ft per hPa, and "
        "ignore temperature.",
        f"Separately, an altimeter set to {set_hpa} hPa indicates {shown_ft} ft when the QNH is "
        f"{qnh_hpa} hPa. Calculate the actual altitude, at 30 ft per hPa and with no temperature "
        "correction.",
        f"also, different day: qnh {qnh_hpa} but still had {set_hpa} hPa set, showing {shown_ft} "
        "ft. what altitude was that really? 30 ft per hPa, ignore temp",
    )
    return Problem(
        f"The transition altitude is {transition_ft} ft and the transition level is "
        f"FL{level:03d}. Under ICAO procedures, which altimeter setting does each of these "
        f"need?\n{numbered(lines)}\n\n{question}",
        "In the transition layer, a climb is reported in flight levels and a descent in altitudes. "
        f"The aircraft is {abs(error_ft)} ft {'higher' if error_ft > 0 else 'lower'} than it "
        "reads.",
        [replace(altitude, unsafe="above", slip=slips.ALTITUDE_FT)],
        fields=choice_for_each("Setting", settings, answers, unsafe=settings),
        convention="QNH gives altitude, QFE height above the aerodrome, and the standard setting "
        "flight levels. Altitudes are used up to the transition altitude, and flight levels from "
        "the transition level. Between them, a climb uses flight levels and a descent altitudes. "
        "An altimeter that is set too high reads too high.",
    )
