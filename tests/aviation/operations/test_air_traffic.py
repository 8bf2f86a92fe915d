import re
from datetime import datetime, timedelta
from itertools import pairwise

from matplotlib.colors import to_hex

from avbench_async.aviation.operations import aerodromes, air_traffic, flight_plans
from tests.aviation.solving import find, find_all, items, solves


@solves(air_traffic.lost_comms)
def test_lost_comms(text):
    unless_amended = "you asked for" if "Cleared as requested" in text else "You filed"
    sources = ('your clearance: "Cleared via', "Expect further clearance via", unless_amended)
    route = next(found[0] for s in sources if (found := find_all(text, s + r" ([A-Z ]+)"))).split()
    altitude, expected, at = find(text, r"Maintain #, expect # at (\w+)")
    altitudes = []
    for start, end in pairwise(route):
        altitude = max(altitude, expected) if start == at else altitude
        altitudes.append(max(altitude, find(text, rf"{start}-{end} \| #")))
    return *altitudes, route


@solves(air_traffic.tcas_response)
def test_tcas_response(text):
    def action(line):
        if "pull up" in line:
            return "CLIMB"
        advisories = find_all(line, 'TCAS says "(Climb|Descend|Level)')
        return (advisories or find_all(line, r'ATC says "(\w+)') or ["Level"])[-1].upper()

    return tuple(map(action, items(text)))


def route_as_described(text):
    first, second = find(text, r"direct to (\w+), (\w+) and")
    cruise = "N{:04d}F{}".format(*find(text, "at # kt TAS and FL#"))
    if "starts under VFR" in text:
        return "Z", f"N0220A045 DCT {first}/{cruise} IFR DCT {second} DCT"
    if "and VFR" in text:
        return "Y", f"{cruise} DCT {first} DCT {second}/N0220A045 VFR DCT"
    return "I", f"{cruise} DCT {first} DCT {second} DCT"


@solves(flight_plans.flight_plan_audit)
def test_flight_plan_audit(text):
    rules, route = route_as_described(text)
    mass = find(text, "takeoff mass is #")
    origin, local, zone = find(text, r"blocks at (\w+) at (\S+) local time \(UTC#")
    minutes, destination, alternate = find(text, r"# minutes .* to (\w+)\. The alternate is (\w+)")
    day = datetime.strptime(find(text, r"flies on (.*?)\."), "%d %B %Y")
    right = {
        7: find(text, r"identification is (\w+)"),
        8: rules + ("G" if "general aviation" in text else "N"),
        9: "ZZZZ/" + ("L" if mass <= 7000 else "M" if mass < 136_000 else "H"),
        10: "SDW/S",
        13: f"{origin}{datetime.strptime(local, '%H:%M') - timedelta(hours=zone):%H%M}",
        15: route,
        16: f"{destination}{minutes // 60:02d}{minutes % 60:02d} {alternate}",
        18: f"DOF/{day:%y%m%d} TYP/{find(text, 'aeroplane is a ([A-Z]+)')}",
    }
    return {item for item, entry in find_all(text, "^Item #: (.*)") if entry != right[item]}


@solves(flight_plans.flight_plan_route)
def test_flight_plan_route(text):
    route = text.splitlines()[1]
    so_far = [route[: route.index(end)] for end in find_all(text, r"from \w+ to (\w+)")]
    level_unit, level = find_all(so_far[0], r"\d([FAS])(\d+)")[-1]
    speed_unit, speed = find_all(so_far[1], r"([NKM])(\d+)[FAS]")[-1]
    return (
        10 * level / 0.3048 if level_unit == "S" else 100 * level,
        speed / {"N": 1, "K": 1.852}[speed_unit],
        re.findall("[IV]FR", "IFR " + so_far[2])[-1],
    )


@solves(aerodromes.taxi_route, variants=8)
def test_taxi_route(text, axes):
    at = {label.get_text(): label.get_position() for label in axes.texts}
    runways = sorted((y, name[4:]) for name, (_, y) in at.items() if name.startswith("RWY"))

    def stop(line):
        route = find(line, r"via ((?:\w(?:, |\.))+)").rstrip("., ").split(", ")
        crossings = find_all(line, r"[Cc]ross runway (\w+)")
        for (y, runway), link in zip(runways, route[1::2], strict=True):
            if runway not in crossings:
                near = (
                    n for n, p in at.items() if 0 < p[0] - at[link][0] < 0.5 and 0 < y - p[1] < 1
                )
                return next(filter(str.isdigit, near))
        return None

    return tuple(map(stop, items(text)))


@solves(aerodromes.signs_and_markings, variants=8)
def test_signs_and_markings(_, axes):
    signs = [label for label in axes.texts if label.get_bbox_patch()]
    black = [s for s in signs if to_hex(s.get_bbox_patch().get_facecolor()) == "#000000"]
    nearest = min(line.get_ydata()[0] for line in axes.lines)
    styles = [line.get_linestyle() for line in axes.lines if line.get_ydata()[0] == nearest]
    return *(s.get_text() for s in black), *("STOP" if s == "-" else "CONTINUE" for s in styles)
