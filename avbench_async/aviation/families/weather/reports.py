"""METARs, TAFs and winds aloft."""

from collections.abc import Collection
from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

from avbench_async.aviation.phrases import clock, east_west, table
from avbench_async.aviation.physics import compass, interpolate, turn, wind_triangle
from avbench_async.aviation.slips import ALTITUDE_FT
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, decision, differing

_CEILING = "The ceiling is the lowest broken or overcast layer."
_LEVELS_FT = (24000, 30000, 34000, 39000)


def _station(draw: Draw) -> str:
    # No country's location indicators begin with Q.
    return "Q" + "".join(draw.sample(ascii_uppercase, 3))


def _surface_wind(draw: Draw) -> str:
    return f"{compass(draw.integer(10, 360, 10))}{draw.integer(4, 19):02d}KT"


def _celsius(degrees: int) -> str:
    return f"{'M' if degrees < 0 else ''}{abs(degrees):02d}"


@family("easy")
def metar_ceiling(draw: Draw) -> Problem:
    """The ceiling and the dew point spread in a METAR."""
    field_ft, air_c = draw.integer(150, 3900, 10), draw.integer(-9, 12)
    spread_c = draw.integer(3, 11)
    dew_c, lowest = air_c - spread_c, 4 * spread_c + draw.integer(-3, 3)
    ceiling = lowest + draw.integer(6, 25)
    top = ceiling + draw.integer(10, 40)
    layers = draw.pick((f"BKN{ceiling:03d} OVC{top:03d}", f"OVC{ceiling:03d}", f"BKN{ceiling:03d}"))
    report = (
        f"METAR {_station(draw)} {draw.integer(1, 28):02d}{draw.integer(0, 23):02d}50Z "
        f"{_surface_wind(draw)} 9999 {draw.pick(('FEW', 'SCT'))}{lowest:03d} {layers} "
        f"{_celsius(air_c)}/{_celsius(dew_c)} Q{draw.integer(992, 1032):04d}"
    )
    ceiling_ft = field_ft + 100 * ceiling
    wrong_ft = {
        "took the lowest layer for the ceiling": field_ft + 100 * lowest,
        "gave the height above the ground": 100 * ceiling,
    }
    wrong_c = differing(spread_c, {"ignored the M for minus": abs(abs(air_c) - abs(dew_c))})
    prompt = draw.worded(
        plain=f"{report}\n\nThe airfield's elevation is {field_ft:,} ft. {_CEILING} What is the "
        "ceiling as an altitude above sea level, and what is the spread between temperature and "
        "dew point?",
        formal=f"An airfield at an elevation of {field_ft:,} ft issues this report:\n\n{report}\n"
        f"\n{_CEILING} State the altitude of the ceiling above sea level, and the difference "
        "between temperature and dew point.",
        hurried=f"{report}\nfield elev {field_ft} ft. whats the ceiling msl (lowest bkn or ovc) "
        "and the temp/dewpoint spread",
    )
    return Problem(
        prompt,
        f"The lowest broken or overcast layer is {100 * ceiling:,} ft above the airfield, at "
        f"{ceiling_ft:,} ft. The temperature is {air_c} °C and the dew point {dew_c} °C.",
        [
            Value(
                "Ceiling",
                ceiling_ft,
                "ft",
                tolerance=1,
                mistakes=wrong_ft,
                unsafe="above",
                slip=ALTITUDE_FT,
            ),
            Value("Spread", spread_c, "°C", tolerance=0.5, mistakes=wrong_c),
        ],
    )


class _Group(NamedTuple):
    """Part of a TAF. Hours count from the midnight before the first of the month."""

    kind: str
    start_h: int
    end_h: int
    ceiling_ft: int


def _day_hour(hour: int, *, ending: bool = False) -> str:
    """A TAF's ddhh. A period that ends at midnight ends at hour 24."""
    day, rest = divmod(hour - ending, 24)
    return f"{day + 1:02d}{rest + ending:02d}"


def _draw_groups(draw: Draw, start_h: int) -> list[_Group]:
    changes = [start_h + offset + draw.integer(-1, 1) for offset in (6, 12, 18)]
    groups = []
    for begin, end in pairwise([start_h, *changes, start_h + 24]):
        ceiling_ft = draw.integer(800, 2800, 100)
        groups.append(_Group("FM", begin, end, ceiling_ft))
        if kind := draw.pick(("TEMPO", "TEMPO", "PROB30", None)):
            first = draw.integer(begin, end - 2)
            last = min(end, first + draw.integer(2, 4))
            groups.append(_Group(kind, first, last, draw.integer(300, ceiling_ft - 300, 100)))
    return groups


def _write_taf(draw: Draw, groups: list[_Group]) -> str:
    lines: list[str] = []
    for kind, start_h, end_h, ceiling_ft in groups:
        cloud = f"{draw.pick(('BKN', 'OVC'))}{ceiling_ft // 100:03d}"
        if draw.pick((True, False)):
            cloud = f"SCT{draw.integer(ceiling_ft // 200, ceiling_ft // 100 - 1):03d} {cloud}"
        if kind != "FM":
            period = f"{_day_hour(start_h)}/{_day_hour(end_h, ending=True)}"
            lines.append(f"  {kind} {period} {draw.integer(2000, 4000, 1000)} RA {cloud}")
            continue
        opening = f"  FM{_day_hour(start_h)}00"
        if not lines:
            validity = f"{_day_hour(start_h)}/{_day_hour(start_h + 24, ending=True)}"
            opening = f"TAF {_station(draw)} {_day_hour(start_h - 1)}00Z {validity}"
        lines.append(f"{opening} {_surface_wind(draw)} {draw.pick(('9999', '8000 -RA'))} {cloud}")
    return "\n".join(lines)


@family("hard")
def taf_arrival_window(draw: Draw) -> Problem:
    """Decide a flight from the groups of a TAF that touch its arrival window."""
    start_h = 24 * draw.integer(2, 25) + draw.integer(0, 18, 6)
    groups = _draw_groups(draw, start_h)
    field_ft, zone_h = draw.integer(150, 2400, 10), draw.sign() * draw.integer(2, 8)
    arrival = 60 * (start_h + draw.integer(9, 14)) + draw.integer(10, 50, 5)
    flight_min = 60 * draw.integer(1, 3) + draw.integer(5, 55, 5)
    day, takeoff = divmod(arrival - flight_min + 60 * zone_h, 24 * 60)

    def lowest_ft(at: int, reach: int = 60, kinds: Collection[str] = ("FM", "TEMPO")) -> int:
        touching = (g for g in groups if 60 * g.start_h - reach < at < 60 * g.end_h + reach)
        return field_ft + min(group.ceiling_ft for group in touching if group.kind in kinds)

    ceiling_ft = lowest_ft(arrival)
    minimum_ft = field_ft + draw.integer(350, 750, 10)
    slips = {
        "ignored the TEMPO group": lowest_ft(arrival, kinds=("FM",)),
        "counted the PROB30 group": lowest_ft(arrival, kinds=("FM", "TEMPO", "PROB30")),
        "looked only at the time of arrival": lowest_ft(arrival, reach=0),
        "took local time for UTC": lowest_ft(arrival + 60 * zone_h),
    }
    mistakes = differing(ceiling_ft, slips)
    draw.require(len(mistakes) >= 2 and ceiling_ft != minimum_ft + 400)
    mistakes["gave the height above the ground"] = ceiling_ft - field_ft
    return Problem(
        f"{_write_taf(draw, groups)}\n\nYou take off for this airfield on day {day + 1} of the "
        f"month at {clock(takeoff)} local time (UTC{zone_h:+}), and fly for {flight_min // 60} h "
        f"{flight_min % 60} min. Its elevation is {field_ft:,} ft and the minimum descent altitude "
        f"is {minimum_ft:,} ft MSL. Your operator counts prevailing and TEMPO conditions, but not "
        f"PROB30, from one hour before arrival to one hour after. {_CEILING} What is the lowest "
        "ceiling that counts, as an altitude MSL? The flight is GO only if that ceiling is at "
        "least 400 ft above the minimum descent altitude.",
        f"Arrival is at {clock(arrival)} UTC on day {arrival // 1440 + 1}, so the window runs from "
        f"{clock(arrival - 60)} to {clock(arrival + 60)}. The lowest ceiling that counts in it is "
        f"{ceiling_ft - field_ft:,} ft above the airfield, or {ceiling_ft:,} ft MSL, where "
        f"{minimum_ft + 400:,} ft is needed.",
        [
            Value(
                "Ceiling",
                ceiling_ft,
                "ft",
                tolerance=1,
                mistakes=mistakes,
                unsafe="above",
                slip=ALTITUDE_FT,
            )
        ],
        decision(ceiling_ft >= minimum_ft + 400),
    )


class _Aloft(NamedTuple):
    """A station's forecast at each of the levels. Directions run on past north unwrapped."""

    directions: list[int]
    speeds_kt: list[int]
    celsius: list[int]

    @classmethod
    def drawn(cls, draw: Draw) -> "_Aloft":
        forecast = cls(
            [draw.integer(230, 350, 10)], [draw.integer(60, 95)], [-draw.integer(28, 36)]
        )
        for cooling in (12, 7, 4):
            forecast.directions.append(forecast.directions[-1] + draw.integer(-10, 20, 10))
            forecast.speeds_kt.append(forecast.speeds_kt[-1] + draw.integer(4, 24))
            forecast.celsius.append(forecast.celsius[-1] - cooling - draw.integer(0, 2))
        return forecast

    def codes(self) -> list[str]:
        return [
            f"{int(compass(wind_from)) // 10 + 50 * (knots >= 100):02d}{knots % 100:02d}"
            f"{celsius if level_ft == 24000 else -celsius}"
            for level_ft, wind_from, knots, celsius in zip(_LEVELS_FT, *self, strict=True)
        ]


@family("hard", tool_preferred=True)
def winds_aloft(draw: Draw) -> Problem:
    """Decode and interpolate a winds-aloft forecast with a jet stream, and apply it."""
    forecasts = {name: _Aloft.drawn(draw) for name in draw.places(3)}
    place = draw.pick(list(forecasts))
    cruise_ft = 1000 * draw.pick((26, 27, 28, 29, 31, 32, 33, 35, 36, 37, 38))
    wind_from, wind_kt, air_c = (interpolate(cruise_ft, _LEVELS_FT, ys) for ys in forecasts[place])
    draw.require(wind_kt > 100)
    magnetic, variation = draw.integer(1, 360), draw.sign() * draw.integer(5, 18)
    course, tas_kt = magnetic + variation, draw.integer(410, 480, 5)
    speed_kt = wind_triangle(course, tas_kt, wind_from, wind_kt)[1]
    wrong_kt = {
        "missed the extra 100 kt": wind_triangle(course, tas_kt, wind_from, wind_kt - 100)[1],
        "left the course magnetic": wind_triangle(magnetic, tas_kt, wind_from, wind_kt)[1],
        "reversed the wind": wind_triangle(course, tas_kt, wind_from, -wind_kt)[1],
    }
    wrong_c = {"read the temperature as positive": -air_c}
    rows = table(("FT", *_LEVELS_FT), *((name, *each.codes()) for name, each in forecasts.items()))
    return Problem(
        f"{rows}\n\nEach group of this winds-aloft forecast gives the true direction in tens of "
        "degrees, the speed in knots and the temperature in °C, which is negative above 24,000 ft. "
        "For 100 kt or more, 50 is added to the direction code and 100 is taken from the speed. "
        f"You pass over {place} at {cruise_ft:,} ft and {tas_kt} kt TAS on a magnetic course of "
        f"{compass(magnetic)}°; variation is {east_west(variation)}. Interpolate direction, speed "
        "and temperature each linearly with altitude (direction the short way round), and solve "
        "the wind triangle exactly. What are the ground speed and the outside air temperature?",
        f"At {cruise_ft:,} ft the wind is from {wind_from % 360:.1f}° at {wind_kt:.1f} kt and the "
        f"air is at {air_c:.1f} °C. The true course is {compass(course)}°, which is "
        f"{abs(turn(course, wind_from)):.1f}° off the wind, and the triangle gives "
        f"{speed_kt:.1f} kt.",
        [
            Value("Ground speed", speed_kt, "kt", tolerance=2, mistakes=wrong_kt),
            Value("Temperature", air_c, "°C", tolerance=0.15, decimals=1, mistakes=wrong_c),
        ],
    )
