"""Weather as data, and its text in an ICAO METAR or TAF. All times are UTC."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from avbench_async.aviation.physics import compass
from avbench_async.families.draw import Draw


class Wind(NamedTuple):
    """`direction` is where the wind comes from, in degrees true."""

    direction: int
    speed_kt: int
    gust_kt: int = 0

    def __str__(self) -> str:
        gust = f"G{self.gust_kt:02d}" if self.gust_kt else ""
        return f"{compass(self.direction)}{self.speed_kt:02d}{gust}KT"


class Layer(NamedTuple):
    """A cloud layer. `cover` is FEW, SCT, BKN or OVC; `kind` is CB, TCU or empty."""

    cover: str
    base_ft: int
    kind: str = ""

    def __str__(self) -> str:
        return f"{self.cover}{self.base_ft // 100:03d}{self.kind}"


@dataclass(frozen=True)
class Weather:
    """The elements of a report or a forecast. A change group leaves out those that stay."""

    wind: Wind | None = None
    visibility_m: int | None = None  # 9999 stands for 10 km or more
    phenomena: tuple[str, ...] = ()  # such as "-RA" and "BR"
    layers: tuple[Layer, ...] = ()

    @property
    def ceiling_ft(self) -> int | None:
        """The base of the lowest broken or overcast layer."""
        bases_ft = [layer.base_ft for layer in self.layers if layer.cover in ("BKN", "OVC")]
        return min(bases_ft, default=None)

    def changed_by(self, change: "Weather") -> "Weather":
        """This weather during a TEMPO group, or after a BECMG group."""
        phenomena = () if change.phenomena == ("NSW",) else change.phenomena or self.phenomena
        return Weather(
            change.wind or self.wind,
            change.visibility_m or self.visibility_m,
            phenomena,
            change.layers or self.layers,
        )

    def __str__(self) -> str:
        visibility = self.visibility_m and f"{self.visibility_m:04d}"
        groups = (self.wind, visibility, *self.phenomena, *self.layers)
        return " ".join(str(group) for group in groups if group)


@dataclass(frozen=True)
class Metar:
    station: str
    time: datetime
    weather: Weather
    air_c: int
    dew_point_c: int
    qnh_hpa: int
    ending: str = ""  # recent weather and the trend, such as "RETS NOSIG"

    def __str__(self) -> str:
        return (
            f"METAR {self.station} {self.time:%d%H%M}Z {self.weather} {celsius(self.air_c)}/"
            f"{celsius(self.dew_point_c)} Q{self.qnh_hpa:04d} {self.ending}"
        ).rstrip()


class Change(NamedTuple):
    """A TAF's change group. `kind` is FM, which has no `end`, or BECMG, TEMPO or PROB30."""

    kind: str
    start: datetime
    end: datetime | None
    weather: Weather

    def __str__(self) -> str:
        if self.end is None:
            return f"FM{self.start:%d%H%M} {self.weather}"
        return f"{self.kind} {period(self.start, self.end)} {self.weather}"


@dataclass(frozen=True)
class Taf:
    """A forecast, with its `changes` in order of time. One with no `weather` is a cancellation."""

    station: str
    issued: datetime
    start: datetime
    end: datetime
    weather: Weather | None
    changes: tuple[Change, ...] = ()
    amended: bool = False

    def prevailing(self, at: datetime) -> Weather:
        """The weather that the FM groups, and the BECMG groups that have ended, give for `at`."""
        weather = self.weather or Weather()
        for change in self.changes:
            if change.kind == "FM" and change.start <= at:
                weather = change.weather
            elif change.kind == "BECMG" and change.end and change.end <= at:
                weather = weather.changed_by(change.weather)
        return weather

    def __str__(self) -> str:
        opening = (
            f"TAF {'AMD ' if self.amended else ''}{self.station} {self.issued:%d%H%M}Z "
            f"{period(self.start, self.end)} {self.weather or 'CNL'}"
        )
        return "\n  ".join([opening, *map(str, self.changes)])


def celsius(degrees: int) -> str:
    return f"{'M' if degrees < 0 else ''}{abs(degrees):02d}"


def period(start: datetime, end: datetime) -> str:
    """A TAF's ddhh/ddhh. A period that ends at midnight ends at hour 24."""
    last_hour = end - timedelta(hours=1)
    return f"{start:%d%H}/{last_hour:%d}{last_hour.hour + 1:02d}"


def draw_wind(draw: Draw) -> Wind:
    """One wind in four has a gust. ICAO reports one only if it is 10 kt above the mean."""
    speed_kt = draw.integer(4, 22)
    gust_kt = speed_kt + draw.integer(10, 16) if draw.chance(0.25) else 0
    return Wind(draw.integer(10, 360, 10), speed_kt, gust_kt)


def draw_layers(draw: Draw, ceiling_ft: int) -> tuple[Layer, ...]:
    """A ceiling, often with a thinner layer below it."""
    ceiling = Layer(draw.pick(("BKN", "OVC")), ceiling_ft)
    if ceiling_ft < 400 or draw.chance(0.4):
        return (ceiling,)
    return Layer(draw.pick(("FEW", "SCT")), draw.integer(200, ceiling_ft - 200, 100)), ceiling


def draw_weather(
    draw: Draw, *, visibility_m: int | None = None, ceiling_ft: int | None = None
) -> Weather:
    """Weather whose elements agree with each other. Those that are not given are drawn."""
    visibility_m = visibility_m or draw.pick((*range(1500, 5000, 500), 6000, 7000, 8000, 9999))
    layers = draw_layers(draw, ceiling_ft or draw.integer(400, 4500, 100))
    return Weather(draw_wind(draw), visibility_m, draw_phenomena(draw, visibility_m), layers)


def draw_phenomena(draw: Draw, visibility_m: int) -> tuple[str, ...]:
    """A cause of this visibility."""
    if visibility_m < 1000:
        return ("FG",)
    if visibility_m <= 5000:
        return draw.pick((("BR",), ("RA",), ("-DZ", "BR"), ("-RA", "BR")))
    return ("-RA",) if visibility_m < 9999 else ()
