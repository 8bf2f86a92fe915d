import re
from decimal import ROUND_HALF_UP, Decimal

from matplotlib.path import Path
from metar.Metar import Metar

from avbench_async.aviation.operations.weather import en_route, forecasts, observations
from tests.aviation.solving import find, find_all, solves


@solves(observations.metar_hazards)
def test_metar_hazards(text):
    def has_it(_, descriptor, precipitation, obscuration, __):
        if "a thunderstorm" in text:
            return descriptor == "TS"
        if "report fog" in text:
            return obscuration == "FG"
        return descriptor == "FZ" and precipitation in ("RA", "DZ")

    reports = map(Metar, find_all(text, "^(METAR .*)"))
    return {r.station_id for r in reports if any(w[0] != "VC" and has_it(*w) for w in r.weather)}


@solves(observations.metar_encode)
def test_metar_encode(text):
    direction, mean, gust, metres = find(text, r"from #° true at # kt, highest gust # kt; \w+ # m")
    oktas, cloud, base = find(text, r"#/8 of (\w+) with its base #")
    wind = f"{(direction + 5) // 10:02d}0{mean:02d}{f'G{gust}' * (gust - mean >= 10)}KT"
    cover = "FEW" if oktas < 3 else "SCT" if oktas < 5 else "BKN" if oktas < 8 else "OVC"
    degrees = [Decimal(c).quantize(1, ROUND_HALF_UP) for c in find_all(text, "# °C")]
    return (
        wind,
        metres - metres % (100 if metres < 5000 else 1000),
        f"{cover}{base // 100:03d}{'CB' * (cloud == 'cumulonimbus')}",
        "/".join(f"{'M' * (c < 0)}{abs(c):02}" for c in degrees),
        f"Q{int(find(text, 'QNH #')):04d}",
    )


def is_impossible(line):
    direction, mean, gust = find(line, r" (\d{3}|VRB)(\d\d)(?:G(\d\d))?KT")
    bases = find_all(line, r"(?:FEW|SCT|BKN|OVC)(\d{3})")
    air, dew_point = find(line, r" (\d\d)/(\d\d) ")
    return (
        (direction != "VRB" and direction > 360)
        or (gust or 99) <= mean
        or bases != sorted(bases)
        or dew_point > air
        or ("CAVOK" in line and bases)
        or re.search(r" [1-9]\d{3} FG", line)
    )


@solves(observations.metar_audit)
def test_metar_audit(text):
    return {line.split()[1] for line in find_all(text, "^(METAR .*)") if is_impossible(line)}


@solves(observations.us_remarks)
def test_us_remarks(text):
    report = Metar(text.splitlines()[0], month=1, year=2031)
    assert abs(report.press.value("MB") - report.press_sea_level.value("MB")) < 1
    return (
        report.wind_speed_peak.value("KT"),
        report.press_sea_level.value("MB"),
        report.dewpt.value("C"),
        f"{report.peak_wind_time:%H%M}Z",
    )


@solves(forecasts.taf_in_force)
def test_taf_in_force(text):
    today, station, hour = find(text, r"UTC on # .* current TAF for (\w+) .* at (\d\d)\d\d UTC")
    (issued, taf), *others = re.findall(rf"{station} {today:02d}(\d{{4}})Z(.*?)\n\n", text, re.S)
    assert not others
    elements = {}
    for line in taf.splitlines():
        change = find_all(line, r"(?:FM\d\d|BECMG \d{4}/\d\d)(\d\d)")
        if "TEMPO" not in line and not (change and change[0] > hour):
            patterns = (r"(\d\d)(?:G\d\d)?KT", r" (\d{4}) ", r"(?:BKN|OVC)(\d{3})")
            elements |= {
                n: found[0] for n, p in enumerate(patterns) if (found := find_all(line, p))
            }
    return elements[0], elements[1], 100 * elements[2], f"{issued}Z"


@solves(en_route.sigmet_route)
def test_sigmet_route(text):
    cancel_at, cancelled = find(text, r"VALID \d\d(\d{4}).*\n.*CNL SIGMET #")
    rows = find_all(text, r"^(F\d) \| #° N \| #° E \| FL# \| #:#")
    meeting = set()
    for number, start, end, body in find_all(
        text, r"# VALID \d\d(\d{4})/\d\d(\d{4}).*\n(.* WI .*)"
    ):
        corners = find_all(body, r"N(\d\d)(\d\d) E(\d{3})(\d\d)")
        area = Path([(n + nm / 60, e + em / 60) for n, nm, e, em in corners])
        base, top = find(body, r"FL(?:(\d+)/)?(\d+)")
        meeting |= {
            flight
            for flight, north, east, level, hour, minute in rows
            if area.contains_point((north, east))
            and (base or 0) <= level <= top
            and start <= 100 * hour + minute <= (cancel_at if number == cancelled else end)
        }
    return meeting


@solves(en_route.pirep_band)
def test_pirep_band(text):
    hour, minute = find(text, r"It is (\d\d)(\d\d) UTC")
    reports = find_all(text, r"^(R\d).*(\d{3})/TM (\d\d)(\d\d).* (?:MOD|SEV).* (\d+)-(\d+)")
    layers = {
        name: range(100 * base, 100 * top + 1)
        for name, miles, h, m, base, top in reports
        if miles <= 40 and 60 * (hour - h) + minute - m < 60
    }
    floor = find(text, "from # ft up")
    clear = (ft for ft in range(floor, 30000, 1000) if all(ft not in r for r in layers.values()))
    return next(clear), set(layers)
