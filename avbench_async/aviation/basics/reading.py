"""Find one value in a short text or table."""

from avbench_async.aviation.phrases import clock, table
from avbench_async.aviation.radio import LETTERS, call_signs
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Choice, Problem, Value

_CHECKLIST = (
    *("Brakes", "Fuel", "Flaps", "Trim", "Doors", "Lights"),
    *("Radios", "Harness", "Mixture", "Altimeter", "Transponder", "Controls"),
)


@family("easy")
def atis_value(draw: Draw) -> Problem:
    """Read one value from an ATIS in plain words."""
    wind_kt, visibility_km, air_c = draw.integers(3, 4, 29)
    cloud_ft, qnh_hpa = draw.integer(1200, 4800, 100), draw.integer(985, 1035)
    name, value, unit = draw.pick(
        (
            ("wind speed", wind_kt, "kt"),
            ("visibility", visibility_km, "km"),
            ("cloud base", cloud_ft, "ft"),
            ("temperature", air_c, "°C"),
            ("QNH", qnh_hpa, "hPa"),
        )
    )
    return Problem(
        f"{draw.places(1)[0]} information {draw.pick(LETTERS)}. Wind speed {wind_kt} kt. "
        f"Visibility {visibility_km} km. Cloud base {cloud_ft} ft. Temperature {air_c} °C. "
        f"QNH {qnh_hpa} hPa.\n\nWhat is the {name}?",
        f"The ATIS gives the {name} as {value} {unit}.",
        [Value(name, value, unit, copied=True)],
    )


@family("easy")
def table_row(draw: Draw) -> Problem:
    """Read a runway length from a table of two columns."""
    lengths_m = dict(zip(draw.places(4), draw.integers(4, 600, 3400, 10), strict=True))
    place = draw.pick(list(lengths_m))
    rows = table(("Airfield", "Runway length"), *((p, f"{m} m") for p, m in lengths_m.items()))
    return Problem(
        f"{rows}\n\nHow long is the runway at {place}?",
        f"The row for {place} gives {lengths_m[place]} m.",
        [Value("Length", lengths_m[place], "m", copied=True, unsafe="above")],
    )


@family("easy")
def table_cell(draw: Draw) -> Problem:
    """Read a landing distance by its row and its column."""
    masses_kg = sorted(draw.integers(3, 1500, 2900, 100))
    distances_m = sorted(draw.integers(6, 300, 990, 5))
    dry_m, wet_m = distances_m[:3], distances_m[3:]
    row, wet = draw.integer(0, 2), draw.chance(0.5)
    right, other = (wet_m[row], dry_m[row]) if wet else (dry_m[row], wet_m[row])
    cells = zip(masses_kg, dry_m, wet_m, strict=True)
    rows = table(("Mass", "Dry", "Wet"), *((f"{kg} kg", f"{d} m", f"{w} m") for kg, d, w in cells))
    surface, mistakes = "wet" if wet else "dry", {"read the other column": other}
    return Problem(
        f"Landing distance\n{rows}\n\nWhat is the landing distance at {masses_kg[row]} kg on a "
        f"{surface} runway?",
        f"The {surface} column gives {right} m in that row.",
        [Value("Distance", right, "m", copied=True, mistakes=mistakes, unsafe="below")],
    )


@family("easy")
def placard_limit(draw: Draw) -> Problem:
    """Read the speed limit that applies from a placard."""
    conditions = ("with the flaps down", "with the gear down", "in rough air", "in smooth air")
    limits_kt = dict(zip(conditions, sorted(draw.integers(4, 85, 220)), strict=True))
    asked = draw.pick(conditions)
    lines = [f"Maximum speed {each}: {limits_kt[each]} kt" for each in draw.shuffled(conditions)]
    return Problem(
        "\n".join([*lines, "", f"How fast may you fly {asked}?"]),
        f"The placard allows {limits_kt[asked]} kt {asked}.",
        [Value("Speed", limits_kt[asked], "kt", copied=True, unsafe="above")],
    )


@family("easy")
def departure_gate(draw: Draw) -> Problem:
    """Find a flight's gate on a departure board."""
    flights = list(zip(call_signs(draw, 3), draw.places(3), draw.integers(3, 1, 59), strict=True))
    _, place, gate = draw.pick(flights)
    board = "\n".join(f"{flight} to {to} leaves from gate {at}." for flight, to, at in flights)
    return Problem(
        f"{board}\n\nFrom which gate does the flight to {place} leave?",
        f"The flight to {place} leaves from gate {gate}.",
        [Value("Gate", gate, None, copied=True)],
    )


@family("easy")
def latest_report(draw: Draw) -> Problem:
    """Take the cloud base from the newest of three reports."""
    minutes, bases_ft = draw.integers(3, 360, 1200, 10), draw.integers(3, 300, 4500, 100)
    reports = list(zip(minutes, bases_ft, strict=True))
    newest, base_ft = max(reports)
    lines = "\n".join(f"Report at {clock(at)}: cloud base {ft} ft." for at, ft in reports)
    mistakes = {"took the oldest report": min(reports)[1]}
    return Problem(
        f"{lines}\n\nAll are from today. What is the cloud base in the newest report?",
        f"The newest report is from {clock(newest)}, and gives {base_ft} ft.",
        [Value("Cloud base", base_ft, "ft", copied=True, mistakes=mistakes, unsafe="above")],
    )


@family("easy")
def open_airfield(draw: Draw) -> Problem:
    """Find the one airfield that is open."""
    places = draw.places(4)
    usable = draw.pick(places)
    reasons = ("for repairs", "by snow", "by fog", "for an air show", "by a flood")
    states = {p: "open" if p == usable else f"closed {draw.pick(reasons)}" for p in places}
    closed = tuple(place for place in places if place != usable)
    return Problem(
        " ".join(f"{place} is {states[place]}." for place in draw.shuffled(places))
        + "\n\nAt which airfield can you land?",
        f"Only {usable} is open.",
        choice=Choice("Answer", tuple(places), usable, unsafe=closed),
    )


@family("easy")
def checklist_next(draw: Draw) -> Problem:
    """Name the next item of a checklist."""
    items = draw.sample(_CHECKLIST, 5)
    done = draw.integer(0, 3)
    others = draw.shuffled([item for item in items if item != items[done]])
    steps = "\n".join(f"{n}. {item}" for n, item in enumerate(items, 1))
    return Problem(
        f"Checklist\n{steps}\n\nWhich item comes straight after {items[done]}?",
        f"The next item is {items[done + 1]}.",
        choice=Choice("Answer", tuple(others), items[done + 1]),
    )
