import cmath
import math
from statistics import mean

from avbench_async.aviation.operations.instruments import dials, pressure
from tests.aviation.solving import find, find_all, items, solves


def ends(axes, name):
    """The two ends of each line with this name, as north + east * 1j."""
    found = [line.get_xydata() for line in axes.lines if line.get_gid() == name]
    return [[complex(y, x) for x, y in (points[0], points[-1])] for points in found]


def angle(start, end):
    return math.degrees(cmath.phase(end - start)) % 360


def labels_round(axes, centre):
    """The angle of each number on a dial."""
    places = {label: complex(*label.get_position()[::-1]) for label in axes.texts}
    return {
        int(label.get_text()): angle(centre, place)
        for label, place in places.items()
        if abs(place - centre) < 1 and label.get_text().isdigit()
    }


def reading(axes, name):
    ((centre, tip),) = ends(axes, name)
    labels = labels_round(axes, centre)
    return angle(centre, tip) * max(labels) / labels[max(labels)]


@solves(dials.six_pack, variants=8)
def test_six_pack(_, axes):
    altitude = 1000 * int(reading(axes, "thousands")) + 100 * reading(axes, "hundreds")
    ((lubber, _),) = ends(axes, "lubber")
    ((left, right),) = ends(axes, "horizon")
    ((pivot, turn),), ((ball, _),) = ends(axes, "turn"), ends(axes, "ball")
    ((hub, climb),) = ends(axes, "vertical speed")
    assert (right.real > left.real) == (turn.imag > pivot.imag)
    inwards = round((ball.imag - pivot.imag) * (turn.imag - pivot.imag), 6)
    return (
        round(reading(axes, "airspeed")),
        round(altitude),
        round(360 - labels_round(axes, lubber - 0.86)[0]),
        "RIGHT" if right.real > left.real else "LEFT",
        "CLIMB" if climb.real > hub.real else "DESCENT",
        "SLIP" if inwards > 0 else "SKID" if inwards else "BALANCED",
    )


@solves(dials.vor_orientation, variants=8)
def test_vor_orientation(_, axes):
    def radial(course, flag, needle):
        """Search for the place from which the course line lies that far to the right."""
        dots = (needle[0].imag - course.get_position()[0]) / 0.17
        selected = cmath.rect(1, math.radians(find(course.get_text(), "#")))
        places = {n: cmath.rect(1, math.radians(n)) / selected for n in range(360)}
        flagged = [n for n, place in places.items() if (place.real < 0) == (flag == "TO")]
        return min(flagged, key=lambda n: abs(places[n].imag + math.sin(math.radians(2 * dots))))

    courses = [label for label in axes.texts if label.get_text().startswith("OBS")]
    flags = [label.get_text() for label in axes.texts if label.get_text() in ("TO", "FROM")]
    return tuple(map(radial, courses, flags, ends(axes, "needle")))


@solves(pressure.failed_instrument)
def test_failed_instrument(text):
    first, last = (line.split(" | ") for line in find_all(text, r"^((?:0|60) \|.*)"))
    change = {n: int(last[n]) - int(first[n]) for n in (1, 2, 5, 7, 8)}
    turned = abs((change[5] - change[8] + 180) % 360 - 180)
    doubts = {
        "AIRSPEED": abs(change[1]) > 10,
        "ALTIMETER": abs(change[2] - change[7]) > 100,
        "VSI": abs(mean((int(first[3]), int(last[3]))) - change[7]) > 100,
        "ATTITUDE": find(last[4], "#") < 15,
        "HEADING": turned > 20,
        "TURN": last[6] == "no turn",
    }
    sources = {"VSI": "STATIC", "AIRSPEED": "PITOT", "HEADING": "VACUUM", "TURN": "ELECTRIC"}
    source = next((source for name, source in sources.items() if doubts[name]), "NO FAULT")
    if doubts["AIRSPEED"]:
        assert (change[1] * change[7] > 0) == (source == "PITOT")
    return source, {name for name, doubt in doubts.items() if doubt}


@solves(pressure.altimeter_setting)
def test_altimeter_setting(text):
    altitude, level = find(text, "altitude is # ft .* FL#")

    def setting(line):
        if "You want" in line:
            if "pressure altitude" in line:
                return "STANDARD"
            return "QNH" if "elevation" in line else "QFE"
        change_at = 100 * level if "descending" in line else altitude
        return "STANDARD" if find(line, "# ft") > change_at else "QNH"

    qnh, left, shown = find(text, "QNH is # hPa, .* left # hPa set and reads #")
    return shown - 30 * (left - qnh), *map(setting, items(text))
