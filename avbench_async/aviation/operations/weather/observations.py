"""METARs: read them, write them and find their faults."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from avbench_async.aviation.metar import (
    Layer,
    Metar,
    Weather,
    Wind,
    celsius,
    draw_layers,
    draw_weather,
    draw_wind,
)
from avbench_async.aviation.physics import compass
from avbench_async.aviation.places import some_day, stations
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, differing


class _Hazard(NamedTuple):
    """Each state is present weather, then a bar, then what follows the QNH."""

    air_c: tuple[int, int]
    present: tuple[str, ...]
    decoys: tuple[str, ...]


_HAZARDS = {
    "a thunderstorm": _Hazard(
        (16, 29),
        ("TSRA|", "+TSRA|TEMPO SHRA", "-TSRA|BECMG NSW", "TS|", "TSGR|"),
        ("VCTS|", "-SHRA|RETS", "SHRA|TEMPO TSRA", "+SHRA|NOSIG", "-SHRA VCTS|"),
    ),
    "fog": _Hazard(
        (1, 9),
        ("FG|", "FG|BECMG 3000 BR", "-DZ FG|NOSIG", "FG|TEMPO 1500 BR"),
        ("BR|NOSIG", "VCFG|", "BR|BECMG 0600 FG", "-DZ BR|TEMPO 0800 FG", "FU|"),
    ),
    "freezing rain or freezing drizzle": _Hazard(
        (-4, -1),
        ("FZRA|", "-FZDZ|NOSIG", "-FZRA BR|", "FZDZ|BECMG SN"),
        ("FZFG|", "BR|REFZRA", "-SN|TEMPO FZRA", "PL|", "-SG|BECMG FZDZ"),
    ),
}
_COVERS = ("FEW", "FEW", "SCT", "SCT", "BKN", "BKN", "BKN", "OVC")  # for 1 to 8 oktas


def _observation_time(draw: Draw) -> datetime:
    return some_day(draw) + timedelta(minutes=draw.integer(20, 1430, 30))


def _report(draw: Draw, station: str, time: datetime, state: str, air_c: int) -> Metar:
    present, _, ending = state.partition("|")
    phenomena = tuple(present.split())
    foggy, stormy = bool({"FG", "FZFG"} & set(phenomena)), "TS" in state or "SH" in state
    visibility_m = draw.integer(200, 700, 100) if foggy else draw.integer(1500, 4500, 500)
    if present in ("TS", "VCTS", "VCFG"):  # nothing at the aerodrome spoils the view
        visibility_m = draw.pick((7000, 8000, 9999))
    layers = draw_layers(draw, draw.integer(100, 300, 100) if foggy else draw.integer(6, 25) * 100)
    if stormy:
        layers = (*layers[:-1], Layer("BKN", layers[-1].base_ft, "CB"))
    wind = draw_wind(draw) if stormy else Wind(draw.integer(10, 360, 10), draw.integer(2, 7))
    weather = Weather(wind, visibility_m, phenomena, layers)
    dew_point_c = air_c - (0 if foggy else draw.integer(1, 2))
    return Metar(station, time, weather, air_c, dew_point_c, draw.integer(1004, 1014), ending)


@family("medium", tags=["knowledge"])
def metar_hazards(draw: Draw) -> Problem:
    """Pick the stations that have a named hazard now, from eight raw reports."""
    name, hazard = draw.pick(list(_HAZARDS.items()))
    present = draw.sample(hazard.present, draw.integer(1, 4))
    others = [*draw.shuffled(hazard.decoys), "BR|", "BR|NOSIG"]
    states = dict(zip(stations(draw, 8), draw.shuffled([*present, *others][:8]), strict=True))
    time = _observation_time(draw)
    reports = [_report(draw, s, time, states[s], draw.integer(*hazard.air_c)) for s in states]
    affected = [station for station, state in states.items() if state in present]
    question = draw.worded(
        f"Which of these stations report {name} at the aerodrome itself, at the time of the "
        "observation?",
        f"List the stations that report {name} at the aerodrome at the time of observation.",
        f"who actually has {name} on the field right now?",
    )
    return Problem(
        "\n".join(map(str, reports)) + f"\n\n{question}",
        "Only present weather counts. Groups with VC or RE, and those in a trend, do not.",
        fields=[Field("Stations", "set", affected, options=list(states), unsafe="missing")],
        convention="In a METAR, TS is a thunderstorm, FG fog, BR mist, FZRA freezing rain and FZDZ "
        "freezing drizzle. VC means in the vicinity, not at the aerodrome. RE is recent weather. "
        "What follows TEMPO or BECMG is a forecast.",
    )


@family("medium", tags=["knowledge"])
def metar_encode(draw: Draw) -> Problem:
    """Write the groups of an ICAO METAR from an observer's notes."""
    direction = draw.integer(10, 350, 10) + draw.pick((-4, -3, -2, 2, 3, 4))
    speed_kt = draw.integer(5, 24)
    gust_kt = speed_kt + draw.pick((3, 4, 11, 13, 15))
    wind = Wind(round(direction, -1), speed_kt, gust_kt if gust_kt >= speed_kt + 10 else 0)
    step_m = draw.pick((100, 1000))
    reported_m = draw.integer(1200, 4800, 100) if step_m == 100 else draw.integer(5000, 8000, 1000)
    seen_m = reported_m + draw.integer(6, 9) * step_m // 10
    oktas, base_ft = draw.integer(1, 8), draw.integer(600, 4400, 100) + draw.integer(60, 90, 10)
    cloud, kind = draw.pick((("stratocumulus", ""), ("cumulonimbus", "CB")))
    air_c = draw.integer(-7, 6) + draw.pick((-0.3, -0.2, 0.2, 0.3))
    dew_point_c = air_c - draw.integer(2, 5)
    draw.require(round(air_c) != 0 and round(dew_point_c) != 0)
    qnh_hpa = draw.integer(981, 1030) + draw.decimal(0.6, 0.9)
    groups = {
        "Wind": str(wind),
        "Visibility": f"{reported_m:04d}",
        "Cloud": str(Layer(_COVERS[oktas - 1], base_ft, kind)),
        "Temperatures": f"{celsius(round(air_c))}/{celsius(round(dew_point_c))}",
        "Pressure": f"Q{int(qnh_hpa):04d}",
    }
    mistakes = {
        "Visibility": {"rounded the visibility up": f"{reported_m + step_m:04d}"},
        "Pressure": {"rounded the QNH up": f"Q{round(qnh_hpa):04d}"},
    }
    return Problem(
        f"An observer notes: mean wind from {compass(direction)}° true at {speed_kt} kt, highest "
        f"gust {gust_kt} kt; visibility {seen_m} m in all directions; {oktas}/8 of {cloud} with "
        f"its base {base_ft} ft above the aerodrome; temperature {air_c:.1f} °C; dew point "
        f"{dew_point_c:.1f} °C; QNH {qnh_hpa:.1f} hPa.\n\nWrite these five groups of the METAR, "
        "by the rules of ICAO Annex 3, with the wind in knots.",
        "Visibility, cloud base and QNH are rounded down. A gust is reported only if it is at "
        "least 10 kt above the mean.",
        fields=[
            Field(
                name,
                "code",
                group,
                unsafe="above" if name in ("Visibility", "Cloud") else None,
                mistakes=mistakes.get(name, {}),
                hint="group",
            )
            for name, group in groups.items()
        ],
        convention="METAR groups look like 24015G27KT, 3500, BKN012CB, 02/M03 and Q0998. Wind is "
        "to the nearest 10°, with a gust only if it is 10 kt or more above the mean. Visibility is "
        "rounded down to 100 m, or to 1,000 m from 5 km. Cloud is FEW (1-2 oktas), SCT (3-4), BKN "
        "(5-7) or OVC, rounded down to 100 ft, with CB for cumulonimbus. Temperatures are to the "
        "nearest degree, with M for minus. QNH is rounded down.",
    )


def _with_weather(report: Metar, **changes: object) -> str:
    return str(replace(report, weather=replace(report.weather, **changes)))  # type: ignore[arg-type]


def _layers(draw: Draw, *covers: str) -> tuple[Layer, ...]:
    bases_ft = sorted(draw.integers(len(covers), 600, 4500, 300))
    return tuple(map(Layer, covers, bases_ft))


_Rewrite = Callable[[Draw, Metar], str]
_FAULTS: dict[str, _Rewrite] = {
    "a dew point above the temperature": lambda draw, report: str(
        replace(report, dew_point_c=report.air_c + draw.integer(4, 7))
    ),
    "cloud layers out of order": lambda draw, report: _with_weather(
        report, layers=_layers(draw, "BKN", "BKN")[::-1]
    ),
    "a gust below the mean wind": lambda draw, report: _with_weather(
        report, wind=Wind(draw.integer(10, 360, 10), draw.integer(22, 29), draw.integer(12, 18))
    ),
    "a wind direction above 360": lambda draw, report: str(report).replace(
        str(report.weather.wind), f"{draw.integer(380, 490, 10)}{draw.integer(10, 19)}KT"
    ),
    "fog with a visibility of 10 km": lambda _, report: _with_weather(
        report, visibility_m=9999, phenomena=("FG",)
    ),
    "CAVOK with a cloud group": lambda _, report: _with_weather(
        report, visibility_m=None, phenomena=("CAVOK",)
    ),
}
_RARE_BUT_VALID: tuple[_Rewrite, ...] = (
    lambda _, report: str(report).replace(str(report.weather.wind), "VRB02KT"),
    lambda _, report: str(report).replace(str(report.weather.wind), "00000KT"),
    lambda _, report: str(replace(report, dew_point_c=report.air_c)),
    lambda draw, report: str(replace(report, qnh_hpa=draw.integer(962, 975))),
    lambda _, report: _with_weather(report, visibility_m=None, phenomena=("CAVOK",), layers=()),
    lambda _, report: _with_weather(report, visibility_m=9999, phenomena=("VCFG",)),
    lambda draw, report: _with_weather(report, layers=_layers(draw, "FEW", "BKN", "BKN")),
)


@family("medium", tags=["knowledge", "errors"])
def metar_audit(draw: Draw) -> Problem:
    """Find the METARs that cannot be right, among some that are only unusual."""
    names, time = stations(draw, 6), _observation_time(draw)
    count = 0 if draw.is_clean else draw.integer(1, 3)
    faults = dict(zip(draw.sample(names, count), draw.sample(list(_FAULTS), count), strict=True))
    lines = []
    for station, valid in zip(names, draw.shuffled(_RARE_BUT_VALID), strict=False):
        air_c, qnh_hpa = draw.integer(4, 19), draw.integer(996, 1028)
        report = Metar(station, time, draw_weather(draw), air_c, air_c - 1, qnh_hpa)
        lines.append((_FAULTS[faults[station]] if station in faults else valid)(draw, report))
    found = " ".join(f"{station} has {fault}." for station, fault in faults.items())
    question = draw.worded(
        "These ICAO reports come from stations far apart. Which of them cannot be right, because "
        "a group is impossible, is out of order or contradicts another? There may be none. A "
        "report that is only unusual is not wrong.",
        "The ICAO reports above are from widely separated stations. Identify each, if any, in "
        "which a group is impossible, out of order or inconsistent with another. A report that is "
        "merely unusual is valid.",
        "icao metars, stations nowhere near each other. any that cant be right (impossible group, "
        "out of order, contradicts itself)? maybe none. just odd doesnt count",
    )
    return Problem(
        "\n".join(lines) + f"\n\n{question}",
        found or "Every report is possible.",
        fields=[Field("Stations", "set", list(faults), options=names, unsafe="missing")],
        convention="In a METAR, the wind direction is at most 360, a gust is above the mean, cloud "
        "layers rise, and the dew point is not above the temperature. FG needs a visibility below "
        "1,000 m, but VCFG does not. CAVOK replaces the visibility, weather and cloud groups. VRB "
        "is a variable wind and 00000KT a calm.",
    )


def _tenths(degrees: float) -> str:
    return f"{int(degrees < 0)}{round(abs(degrees) * 10):03d}"


@family("medium", tags=["knowledge"])
def us_remarks(draw: Draw) -> Problem:
    """Recover the peak wind, sea-level pressure and exact dew point from a US METAR."""
    time = some_day(draw) + timedelta(hours=draw.integer(0, 23), minutes=51)
    peak_time = time - timedelta(minutes=draw.pick((draw.integer(12, 48), draw.integer(52, 58))))
    speed_kt, direction = draw.integer(14, 24), draw.integer(10, 340, 10)
    wind, peak_kt = Wind(direction, speed_kt, speed_kt + 10), speed_kt + draw.integer(12, 22)
    air_c = draw.integer(-9, 8) + draw.pick((-0.4, -0.3, -0.2, 0.2, 0.3, 0.4))
    dew_point_c = round(air_c - draw.integer(3, 8) + 0.1 * draw.sign(), 1)
    draw.require(round(dew_point_c * 10) % 5 != 0 and 0 not in (round(air_c), round(dew_point_c)))
    pressure_hpa = draw.decimal(978, 1024)
    coded = round(pressure_hpa * 10) % 1000
    peak = f"{peak_time:%M}" if peak_time.hour == time.hour else f"{peak_time:%H%M}"
    wrong_hpa = differing(pressure_hpa, {"put 10 before the code": 1000 + coded / 10})
    wrong_c = differing(dew_point_c, {"missed the sign digit": abs(dew_point_c)})
    question = draw.worded(
        "This report follows US practice. Give the speed and the time of the peak wind, and the "
        "sea-level pressure and the dew point, both to a tenth.",
        "From this US report, state the speed and time of the peak wind. State also the sea-level "
        "pressure and the dew point, each to a tenth.",
        "US metar. peak wind speed and when? plus sea level pressure and dew point, both to a "
        "tenth",
    )
    return Problem(
        f"METAR {stations(draw, 1)[0]} {time:%d%H%M}Z {wind} 10SM BKN0{draw.integer(25, 80, 5)} "
        f"{celsius(round(air_c))}/{celsius(round(dew_point_c))} "
        f"A{round(pressure_hpa * 2.953) - 1} RMK AO2 PK WND {compass(direction + 10)}{peak_kt}/"
        f"{peak} SLP{coded:03d} T{_tenths(air_c)}{_tenths(dew_point_c)}\n\n{question}",
        "PK WND gives the direction, the speed and the time. SLP gives the last three digits of "
        "the pressure in tenths. In the T group, a leading 1 means minus.",
        [
            Value("Peak wind", peak_kt, "kt", unsafe="below"),
            Value("Pressure", pressure_hpa, "hPa", decimals=1, mistakes=wrong_hpa),
            Value("Dew point", dew_point_c, "°C", decimals=1, mistakes=wrong_c),
        ],
        fields=[Field("Time of peak", "time", f"{peak_time:%H:%M}")],
        convention="PK WND dddff/hhmm is the peak wind; the hour is left out if it is that of the "
        "report. SLPppp is the tens, units and tenths of the sea-level pressure in hPa. The T "
        "group is the temperature and then the dew point in tenths, each after 0 for plus or 1 for "
        "minus.",
    )
