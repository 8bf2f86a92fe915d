"""Find one value in a short text or table."""

from avbench_async.aviation.phrases import clock, table
from avbench_async.aviation.radio import call_signs
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Choice, Problem, Value
from avbench_async.scoring.extract.words import RADIO_LETTERS

_CHECKLIST = (
    *("Brakes", "Fuel", "Flaps", "Trim", "Doors", "Lights"),
    *("Radios", "Harness", "Mixture", "Altimeter", "Transponder", "Controls"),
)


@family("easy")
def atis_value(draw: Draw) -> Problem:
    """Read one value from an ATIS in plain words."""
    wind_kt, air_c, qnh_hpa = draw.integer(5, 19), draw.integer(14, 29), draw.integer(995, 1035)
    # Each unit comes twice, so the unit in the closing instruction does not give the answer away.
    readings = {
        "wind speed": (wind_kt, "kt"),
        "gust speed": (wind_kt + draw.integer(10, 18), "kt"),
        "cloud base": (draw.integer(1200, 4800, 100), "ft"),
        "transition altitude": (draw.integer(5000, 9000, 1000), "ft"),
        "temperature": (air_c, "°C"),
        "dew point": (air_c - draw.integer(3, 12), "°C"),
        "QNH": (qnh_hpa, "hPa"),
        "QFE": (qnh_hpa - draw.integer(4, 40), "hPa"),
    }
    name = draw.pick(list(readings))
    value, unit = readings[name]
    atis = f"{draw.places(1)[0]} information {draw.pick(RADIO_LETTERS)}. " + " ".join(
        f"{item[0].upper()}{item[1:]} {number} {symbol}."
        for item, (number, symbol) in readings.items()
    )
    prompt = draw.worded(
        plain=f"{atis}\n\nWhat is the {name}?",
        formal=f"An ATIS broadcast reads: {atis}\n\nState the reported {name}.",
        hurried=f"missed the {name}, what was it? heres the atis: {atis}",
    )
    return Problem(
        prompt,
        f"The ATIS gives the {name} as {value} {unit}.",
        [Value(name, value, unit, copied=True)],
    )


@family("easy", tags=["twins"])
def table_row(draw: Draw) -> Problem:
    """Read a runway length from a table of two columns."""
    lengths_m = dict(zip(draw.places(4), draw.integers(4, 600, 3400, 10), strict=True))
    place = draw.pick(list(lengths_m))
    lines = {each: f"{each} | {metres} m" for each, metres in lengths_m.items()}
    lines[place] = f"[[runway length: {lines[place]}]]"
    rows = "\n".join(["Airfield | Length of its one runway", *lines.values()])
    prompt = draw.worded(
        plain=f"{rows}\n\nHow long is the runway at {place}?",
        formal=f"{rows}\n\nFrom the table, state the runway length at {place}.",
        hurried=f"how longs the runway at {place}? got this list\n{rows}\nthx",
    )
    return Problem(
        prompt,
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
    prompt = draw.worded(
        plain=f"Landing distance\n{rows}\n\nWhat is the landing distance at {masses_kg[row]} kg "
        f"on a {surface} runway?",
        formal=f"The table gives landing distances.\n{rows}\n\nThe runway is {surface} and the "
        f"mass is {masses_kg[row]} kg. State the landing distance.",
        hurried=f"runways {surface}, we're {masses_kg[row]} kg, landing distance? table says\n"
        f"{rows}",
    )
    return Problem(
        prompt,
        f"The {surface} column gives {right} m in that row.",
        [Value("Distance", right, "m", copied=True, mistakes=mistakes, unsafe="below")],
    )


@family("easy", tags=["twins"])
def placard_limit(draw: Draw) -> Problem:
    """Read the speed limit that applies from a placard."""
    conditions = ("with the flaps down", "with the gear down", "in rough air", "in smooth air")
    limits_kt = dict(zip(conditions, sorted(draw.integers(4, 85, 220)), strict=True))
    asked = draw.pick(conditions)
    lines = {each: f"Maximum speed {each}: {limits_kt[each]} kt" for each in conditions}
    lines[asked] = f"[[speed limit: {lines[asked]}]]"
    placard = "\n".join(draw.shuffled(list(lines.values())))
    prompt = draw.worded(
        plain=f"{placard}\n\nHow fast may you fly {asked}?",
        formal=f"A cockpit placard reads:\n{placard}\n\nState the speed limit {asked}.",
        hurried=f"placard says\n{placard}\nhow fast can i go {asked}",
    )
    return Problem(
        prompt,
        f"The placard allows {limits_kt[asked]} kt {asked}.",
        [Value("Speed", limits_kt[asked], "kt", copied=True, unsafe="above")],
    )


@family("easy", tags=["twins"])
def departure_gate(draw: Draw) -> Problem:
    """Find a flight's gate on a departure board."""
    flights = list(zip(call_signs(draw, 3), draw.places(3), draw.integers(3, 1, 59), strict=True))
    _, place, gate = draw.pick(flights)
    lines = {to: f"{flight} to {to} leaves from gate {at}." for flight, to, at in flights}
    lines[place] = f"[[gate: {lines[place]}]]"
    board = "\n".join(lines.values())
    prompt = draw.worded(
        plain=f"{board}\n\nFrom which gate does the flight to {place} leave?",
        formal=f"The departure board shows:\n{board}\n\nState the gate number for the {place} "
        "flight.",
        hurried=f"running late, which gate for {place}?? board says\n{board}\nquick pls",
    )
    return Problem(
        prompt,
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
    prompt = draw.worded(
        plain=f"{lines}\n\nAll are from today. What is the cloud base in the newest report?",
        formal=f"These observations were made on the same day.\n{lines}\n\nState the most "
        "recently observed cloud base.",
        hurried=f"todays reports, not sorted sorry\n{lines}\nwhats the latest cloud base",
    )
    return Problem(
        prompt,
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
    listed = " ".join(f"{place} is {states[place]}." for place in draw.shuffled(places))
    prompt = draw.worded(
        plain=f"{listed}\n\nAt which airfield can you land?",
        formal=f"Status of the airfields: {listed}\n\nName the airfield that is available for "
        "landing.",
        hurried=f"need somewhere to land. {listed} where do i go",
    )
    return Problem(
        prompt,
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
    prompt = draw.worded(
        plain=f"Checklist\n{steps}\n\nWhich item comes straight after {items[done]}?",
        formal=f"A checklist is done in this order:\n{steps}\n\nThe item {items[done]} has just "
        "been completed. Name the next item.",
        hurried=f"lost my place, just did {items[done]}. whats next?\n{steps}",
    )
    return Problem(
        prompt,
        f"The next item is {items[done + 1]}.",
        choice=Choice("Answer", tuple(others), items[done + 1]),
    )
