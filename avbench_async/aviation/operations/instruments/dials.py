"""Read round dials from a picture."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from avbench_async.aviation.physics import compass, cos, sin
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, direction

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class _Dial:
    """A dial of radius 1 at (x, y). Angles are clockwise from the top."""

    axes: "Axes"
    x: float
    y: float

    def at(self, angle: float, radius: float) -> tuple[float, float]:
        return self.x + radius * sin(angle), self.y + radius * cos(angle)

    def face(
        self, title: str, ticks: int = 0, labels: Mapping[float, object] | None = None
    ) -> None:
        rim = [self.at(angle, 1) for angle in range(0, 361, 5)]
        self.axes.fill(*zip(*rim, strict=True), color="0.1")
        self.axes.text(self.x, self.y - 1.17, title, ha="center", size=10)
        gap = (float("nan"),) * 2
        angles = [360 * n / ticks for n in range(ticks)]
        marks = [point for a in angles for point in (self.at(a, 0.91), self.at(a, 1), gap)]
        self.axes.plot(*zip(*marks, strict=True), c="white", lw=1)
        for angle, label in (labels or {}).items():
            self.text(*self.at(angle, 0.76), label)

    def text(self, x: float, y: float, words: object, size: int = 10) -> None:
        self.axes.text(x, y, str(words), c="white", ha="center", va="center", size=size)

    def line(
        self, name: str, *points: tuple[float, float], width: float, colour: str = "w"
    ) -> None:
        self.axes.plot(*zip(*points, strict=True), c=colour, lw=width, gid=name)

    def needle(self, name: str, angle: float, length: float = 0.88, width: float = 2) -> None:
        self.line(name, self.at(0, 0), self.at(angle, length), width=width, colour="yellow")


def _blank(axes: "Axes", rows: int) -> None:
    axes.set(xlim=(-1.1, 5.7), ylim=(-1.3, 2.5 * rows - 1.4), aspect="equal")
    axes.set_axis_off()


class _Flight(NamedTuple):
    speed_kt: int
    altitude_ft: int
    heading: int
    bank: int  # positive to the right
    climb_fpm: int
    ball: int  # -1 left, 0 in the middle, 1 right


def _paint_attitude(dial: _Dial, flight: _Flight) -> None:
    dial.face("Attitude")
    # The horizon turns against the bank, and sinks as the nose rises.
    dip = flight.climb_fpm / 100
    for colour, first, last in (("#3b82c4", -90 - dip, 90 + dip), ("#7a4a21", 90 + dip, 270 - dip)):
        arc = [dial.at(first + (last - first) * n / 36 - flight.bank, 0.95) for n in range(37)]
        dial.axes.fill(*zip(*arc, strict=True), color=colour)
    ends = (dial.at(side * (90 + dip) - flight.bank, 0.95) for side in (-1, 1))
    dial.line("horizon", *ends, width=1.5)
    wings = ((-0.55, 0), (-0.15, 0), (0, -0.12), (0.15, 0), (0.55, 0))
    dial.line("aircraft", *((dial.x + x, dial.y + y) for x, y in wings), width=4, colour="orange")


def _paint_turn(dial: _Dial, flight: _Flight) -> None:
    dial.face("Turn and slip", labels={-45: "L", 0: "|", 45: "R"})
    dial.needle("turn", flight.bank, 0.62, 5)
    y = dial.y - 0.45
    dial.line("tube", (dial.x - 0.5, y), (dial.x + 0.5, y), width=17, colour="0.85")
    for x in (dial.x - 0.13, dial.x + 0.13):
        dial.line("mark", (x, y - 0.1), (x, y + 0.1), width=1, colour="black")
    dial.axes.plot(dial.x + 0.36 * flight.ball, y, "ko", markersize=13, gid="ball")


def _paint_panel(flight: _Flight, axes: "Axes") -> None:
    _blank(axes, 2)
    speed, attitude, altimeter, turn, heading, climb = (
        _Dial(axes, 2.3 * column, y) for y in (2.5, 0) for column in range(3)
    )
    speed.face("Airspeed (kt)", 40, {1.8 * kt: kt for kt in range(0, 200, 20)})
    speed.needle("airspeed", 1.8 * flight.speed_kt)
    _paint_attitude(attitude, flight)
    altimeter.face("Altimeter (ft)", 50, {36 * n: n for n in range(10)})
    altimeter.needle("hundreds", flight.altitude_ft * 0.36)
    altimeter.needle("thousands", flight.altitude_ft * 0.036, 0.48, 6)
    _paint_turn(turn, flight)
    cards: dict[float, object] = {
        degrees - flight.heading: degrees // 10 for degrees in range(0, 360, 30)
    }
    heading.face("Heading", 36, cards)
    heading.line("lubber", heading.at(0, 0.86), heading.at(0, 1.06), width=3, colour="orange")
    climb.face("Vertical speed (100 ft/min)", 0, {8 * n - 90: abs(n) for n in range(-20, 21, 5)})
    climb.needle("vertical speed", 0.08 * flight.climb_fpm - 90, 0.64)


@family("hard", tags=["knowledge"])
def six_pack(draw: Draw) -> Problem:
    """Read a panel of round dials, and name the manoeuvre."""
    flight = _Flight(
        draw.integer(70, 150, 5),
        draw.integer(1000, 8000, 1000) + draw.integer(100, 900, 100),
        draw.integer(10, 360, 10),
        draw.sign() * draw.integer(15, 30, 5),
        draw.sign() * draw.integer(500, 1000, 500),
        draw.integer(-1, 1),
    )
    balance = ("BALANCED", "SLIP", "SKID")[flight.ball * (1 if flight.bank > 0 else -1)]
    wrong_ft = {"read the next thousand": flight.altitude_ft + 1000}
    choices = {
        "Turn": (("LEFT", "RIGHT"), "RIGHT" if flight.bank > 0 else "LEFT"),
        "Vertical": (("CLIMB", "DESCENT"), "CLIMB" if flight.climb_fpm > 0 else "DESCENT"),
        "Balance": (("BALANCED", "SLIP", "SKID"), balance),
    }
    return Problem(
        "The picture shows the six flight instruments of an aeroplane below 10,000 ft. All of them "
        "work. Read its airspeed, altitude and heading, and say what it is doing.",
        "The altimeter's short hand gives thousands and its long hand hundreds. The ball lies "
        "towards the inside of the turn in a slip, and towards the outside in a skid.",
        [
            Value("Airspeed", flight.speed_kt, "kt", tolerance=3, unsafe="above"),
            Value(
                "Altitude",
                flight.altitude_ft,
                "ft",
                tolerance=40,
                decimals=-1,
                mistakes=wrong_ft,
                unsafe="above",
            ),
            direction("Heading", flight.heading, tolerance=5, mistakes={}),
        ],
        chart=partial(_paint_panel, flight),
        fields=[Field(name, "choice", right, options=o) for name, (o, right) in choices.items()],
        convention="An altimeter's short hand gives thousands of feet and its long hand hundreds. "
        "The heading is at the top of its card, in tens of degrees. The vertical speed needle is "
        "above its zero in a climb. In a slip the ball lies towards the inside of the turn, and in "
        "a skid towards the outside.",
    )


class _Indicator(NamedTuple):
    course: int
    flag: str
    dots: int  # positive if the needle is to the right

    @property
    def radial(self) -> int:
        if self.flag == "FROM":
            return self.course - 2 * self.dots
        return self.course + 180 + 2 * self.dots


def _paint_indicators(indicators: list[_Indicator], axes: "Axes") -> None:
    _blank(axes, 1)
    for n, indicator in enumerate(indicators):
        dial = _Dial(axes, 2.3 * n, 0)
        dial.face(f"VOR {n + 1}")
        dial.text(dial.x, 0.76, f"OBS {compass(indicator.course)}", 14)
        dial.text(dial.x, -0.76, indicator.flag, 14)
        dots = [dial.x + 0.17 * dot for dot in range(-5, 6) if dot]
        axes.plot(dots, [0] * len(dots), "wo", markersize=5)
        axes.plot(dial.x, 0, "wo", markersize=14, fillstyle="none")
        x = dial.x + 0.17 * indicator.dots
        dial.line("needle", (x, -0.52), (x, 0.52), width=2, colour="yellow")


@family("medium", tags=["knowledge"])
def vor_orientation(draw: Draw) -> Problem:
    """Find three radials from course deviation indicators."""
    indicators = [
        _Indicator(draw.integer(5, 360, 5), flag, draw.sign() * draw.integer(1, 4))
        for flag in draw.shuffled(("TO", "FROM", draw.pick(("TO", "FROM"))))
    ]
    values = []
    for n, each in enumerate(indicators, 1):
        mistakes = {
            "read the needle backwards": each._replace(dots=-each.dots).radial,
            "gave the course to the station": each.radial + 180,
        }
        values.append(direction(f"VOR {n}", each.radial, tolerance=1, mistakes=mistakes))
    return Problem(
        "The picture shows three course deviation indicators, each tuned to a different VOR. The "
        "ring is the centre, and each dot from it is 2°. Your heading is "
        f"{compass(draw.integer(10, 360, 10))}°. On which radial of each VOR are you?",
        "The heading does not matter. With FROM, a needle to the right puts you on a radial below "
        "the selected course. With TO, it puts you on one above the reciprocal of that course.",
        values,
        chart=partial(_paint_indicators, indicators),
        convention="A radial is the bearing from a VOR. The needle shows on which side the "
        "selected course would lie if you faced along it, whatever your heading. The flag says "
        "whether that course leads TO the station or FROM it.",
    )
