"""TAFs and their amendments."""

from dataclasses import replace
from datetime import datetime, timedelta

from avbench_async.aviation.metar import (
    Change,
    Taf,
    Weather,
    draw_layers,
    draw_phenomena,
    draw_weather,
    draw_wind,
)
from avbench_async.aviation.places import some_day, stations
from avbench_async.case import Side
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, differing

_HOUR = timedelta(hours=1)
_ELEMENTS: tuple[tuple[str, str, Side], ...] = (
    ("Mean wind", "kt", "below"),
    ("Visibility", "m", "above"),
    ("Ceiling", "ft", "above"),
)


def _poor_weather(draw: Draw) -> Weather:
    return draw_weather(draw, visibility_m=draw.integer(2000, 5000, 500))


def _gradual_change(draw: Draw) -> Weather:
    visibility_m = draw.integer(2000, 5000, 500)
    return draw.pick(
        (
            Weather(wind=draw_wind(draw)),
            Weather(visibility_m=visibility_m, phenomena=draw_phenomena(draw, visibility_m)),
            Weather(layers=draw_layers(draw, draw.integer(400, 2500, 100))),
        )
    )


def _draw_taf(draw: Draw, station: str, issued: datetime, day_start: datetime) -> Taf:
    """A forecast to 24 hours after `day_start`. Nothing changes from hour 17 to hour 20."""
    changes = []
    for hour in (draw.integer(9, 11), draw.integer(13, 15), draw.integer(20, 21)):
        at = day_start + hour * _HOUR
        if draw.chance(0.35):
            changes.append(Change("FM", at, None, _poor_weather(draw)))
        else:
            changes.append(Change("BECMG", at, at + 2 * _HOUR, _gradual_change(draw)))
    showers = Weather(None, draw.integer(1000, 1800, 100), ("+RA",), draw_layers(draw, 300))
    changes.insert(2, Change("TEMPO", day_start + 17 * _HOUR, day_start + 20 * _HOUR, showers))
    start, end = max(day_start, issued.replace(minute=0)), day_start + 24 * _HOUR
    return Taf(station, issued, start, end, _poor_weather(draw), (*changes,), issued > day_start)


def _elements(weather: Weather) -> tuple[int, int, int]:
    assert weather.wind and weather.visibility_m and weather.ceiling_ft
    return weather.wind.speed_kt, weather.visibility_m, weather.ceiling_ft


@family("hard", tags=["knowledge"])
def taf_in_force(draw: Draw) -> Problem:
    """Find the current TAF among amendments, and what prevails in it at a time."""
    day = some_day(draw)
    day_start = (day.replace(day=1) if draw.chance(0.5) else day) - 6 * _HOUR
    station, other = stations(draw, 2)
    minutes = (-60, draw.integer(70, 290, 5), draw.integer(365, 440, 5))
    issues = [day_start + timedelta(minutes=m) for m in minutes]
    *_, replaced, current = tafs = [_draw_taf(draw, station, at, day_start) for at in issues]
    elsewhere = _draw_taf(draw, other, current.issued + timedelta(minutes=15), day_start)
    tafs.append(replace(elsewhere, weather=None, changes=()) if draw.chance(0.4) else elsewhere)
    now, arrival = day_start + 8 * _HOUR, day_start + timedelta(minutes=draw.integer(1040, 1180, 5))
    weather = current.prevailing(arrival)
    errors = {
        "used a replaced TAF": _elements(replaced.prevailing(arrival)),
        "took the TEMPO group as prevailing": _elements(
            weather.changed_by(current.changes[2].weather)
        ),
    }
    values = []
    for n, (name, unit, unsafe) in enumerate(_ELEMENTS):
        right = _elements(weather)[n]
        mistakes = differing(right, {method: wrong[n] for method, wrong in errors.items()})
        values.append(Value(name, right, unit, copied=True, mistakes=mistakes, unsafe=unsafe))
    question = draw.worded(
        f"It is {now:%H%M} UTC on {now.day} {now:%B}. These ICAO forecasts are in no order. When "
        f"was the current TAF for {station} issued? What mean wind speed, visibility and ceiling "
        f"does it give as prevailing at {arrival:%H%M} UTC today?",
        f"Current time: {now:%H%M} UTC on {now.day} {now:%B}. The ICAO forecasts above are "
        f"unsorted. State the issue time of the current TAF for {station}, and the prevailing "
        f"mean wind speed, visibility and ceiling that it forecasts for {arrival:%H%M} UTC today.",
        f"its {now:%H%M} UTC {now.day} {now:%B}, icao tafs above in no order. whens the current "
        f"one for {station} from, and what mean wind / vis / ceiling has it got prevailing at "
        f"{arrival:%H%M} UTC today?",
    )
    return Problem(
        "\n\n".join(map(str, draw.shuffled(tafs))) + f"\n\n{question}",
        f"The newest TAF for {station} replaces the others. Its FM and BECMG groups give "
        f"{weather} at that time. A TEMPO group does not prevail.",
        values,
        fields=[Field("Issued", "time", f"{current.issued:%H:%M}")],
        convention="A TAF's first time is its day, hour and minute of issue, and a later TAF for a "
        "station replaces an earlier one. FM replaces every element. BECMG replaces only those "
        "that it gives. TEMPO does not prevail. The ceiling is the lowest BKN or OVC layer, coded "
        "in hundreds of feet.",
    )
