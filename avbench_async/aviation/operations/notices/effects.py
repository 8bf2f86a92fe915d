"""What a notice does to a runway or an approach."""

from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from avbench_async.aviation import slips
from avbench_async.aviation.notam import Notam, notam_numbers
from avbench_async.aviation.phrases import table
from avbench_async.aviation.places import runway_ends, some_day, stations
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, differing

# The runway condition code of each surface, and whether its depth is reported.
_SURFACES = {
    "DRY": (6, False),
    "WET": (5, False),
    "FROST": (5, False),
    "COMPACTED SNOW": (3, False),
    "DRY SNOW": (3, True),
    "WET SNOW": (3, True),
    "SLUSH": (2, True),
    "STANDING WATER": (2, True),
    "ICE": (1, False),
}
# The surfaces that one runway may have together: in a frost, and in a thaw.
_SEASONS = (
    ("DRY", "FROST", "COMPACTED SNOW", "DRY SNOW", "ICE"),
    ("WET", "WET SNOW", "SLUSH", "STANDING WATER"),
)
_THIRDS = ("FIRST", "MIDDLE", "LAST")


@family("medium", tags=["knowledge"])
def runway_report(draw: Draw) -> Problem:
    """Read a runway condition report for the direction of landing."""
    lower, higher = runway_ends(draw)
    runway, step = (higher, -1) if draw.chance(0.6) else (lower, 1)
    season = draw.pick(_SEASONS)
    surfaces = [draw.pick(season) for _ in _THIRDS]
    codes = [_SURFACES[surface][0] for surface in surfaces]
    depths_mm = [draw.integer(4, 14) if _SURFACES[surface][1] else 0 for surface in surfaces]
    met, poorest = [str(code) for code in codes[::step]], draw.turn % len(_THIRDS)
    draw.require(sum(code <= met[poorest] for code in met) == 1)
    time = some_day(draw).replace(month=draw.integer(1, 2), day=draw.integer(1, 28))
    groups = (
        f"{time + timedelta(minutes=draw.integer(0, 1435, 5)):%m%d%H%M}",
        lower,
        "/".join(map(str, codes)),
        "/".join("NR" if s == "DRY" else draw.pick(("50", "75", "100")) for s in surfaces),
        "/".join(f"{mm:02d}" if mm else "NR" for mm in depths_mm),
        "/".join(surfaces),
    )
    mistakes = {"read the thirds from the wrong end": met[::-1]}
    hint = "three codes with commas"
    question = draw.worded(
        f"This report is in the ICAO Global Reporting Format. You land on runway {runway}. For the "
        "thirds in the order in which you roll over them, give their runway condition codes, the "
        "surface of the first, and the one with the poorest braking.",
        f"The report follows the ICAO Global Reporting Format. Landing runway: {runway}. Taking "
        "the thirds in the direction of landing, state their runway condition codes, the surface "
        "of the first third, and the third with the poorest braking.",
        f"icao GRF snowtam, landing {runway}. in the order we'll roll over them: the codes, whats "
        "on the first third, and which third brakes worst",
    )
    return Problem(
        f"SNOWTAM {draw.integer(1, 400):04d}\n{stations(draw, 1)[0]}\n{' '.join(groups)}\n\n"
        f"{question}",
        f"A SNOWTAM lists the thirds as seen from runway {lower}. A lower code is worse.",
        fields=[
            Field("Codes", "sequence", met, unsafe="above", mistakes=mistakes, hint=hint),
            Field("First surface", "choice", surfaces[::step][0], options=[*_SURFACES]),
            Field("Poorest third", "choice", _THIRDS[poorest], options=_THIRDS),
        ],
        convention="A SNOWTAM gives the time, the lower runway designator, and then for each third "
        "as seen from that end: the condition code (6 is best, 0 worst), the per cent covered, the "
        "depth in mm (NR is not reported) and the surface.",
    )


class _Approach(NamedTuple):
    name: str
    needs: tuple[str, ...]
    missed_needs: str
    minimum_ft: int


def _draw_approaches(draw: Draw, runway: str) -> list[_Approach]:
    kinds = (
        ("ILS Z", ("localiser", "glide path", "DME")),
        ("ILS Y", ("localiser", "glide path", "NDB")),
        ("LOC", ("localiser", "DME")),
        ("VOR Z", ("VOR", "DME")),
        ("VOR Y", ("VOR",)),
        ("NDB", ("NDB",)),
    )
    ground_ft = draw.integer(50, 1500, 10)
    return [
        _Approach(
            f"{name} {runway}",
            needs,
            draw.pick(("VOR", "NDB")),
            ground_ft + 200 + 90 * n + draw.integer(0, 60, 10),
        )
        for n, (name, needs) in enumerate(kinds)
    ]


@family("medium", tags=["knowledge"])
def notam_approaches(draw: Draw) -> Problem:
    """Work out which approaches are left after a set of outages."""
    (station,), runway = stations(draw, 1), draw.pick(runway_ends(draw))
    arrival = some_day(draw) + timedelta(minutes=draw.integer(370, 1270, 20))
    drawn = draw.shuffled(_draw_approaches(draw, runway))
    approaches = {f"P{n}": approach for n, approach in enumerate(drawn, 1)}
    subjects = {
        "glide path": f"ILS RWY {runway} GP",
        "localiser": f"ILS RWY {runway} LOC",
        **{aid: f"{aid} {station[1:]}" for aid in ("DME", "VOR", "NDB")},
    }
    named = draw.sample(list(subjects), 4)
    out = set(named[: draw.integer(1, 2)])
    notices = []
    for number, aid in zip(notam_numbers(draw, 4, arrival.year), draw.shuffled(named), strict=True):
        start_h = -draw.integer(1, 5) if aid in out else draw.pick((-11, -9, 2, 4, 22))
        start = arrival.replace(minute=0) + timedelta(hours=start_h)
        text = f"{subjects[aid]} {draw.pick(('U/S', 'U/S DUE MAINT', 'ON TEST, DO NOT USE'))}"
        notices.append(Notam(number, station, start, start + timedelta(hours=8), text))
    flyable = [name for name, each in approaches.items() if out.isdisjoint(each.needs)]
    usable = [name for name in flyable if approaches[name].missed_needs not in out]
    draw.require(bool(usable))
    lowest_ft = min(approaches[name].minimum_ft for name in usable)
    errors = {"forgot the missed approach": min(approaches[name].minimum_ft for name in flyable)}
    minimum = Value("Minimum", lowest_ft, "ft", copied=True, mistakes=differing(lowest_ft, errors))
    rows = table(
        ("Label", "Approach", "Needs", "Missed approach needs", "Minimum"),
        *(
            (label, each.name, ", ".join(each.needs), each.missed_needs, f"{each.minimum_ft} ft")
            for label, each in approaches.items()
        ),
    )
    question = draw.worded(
        f"{station} has one aid of each kind, and each works without the others. Nothing on board "
        f"may replace one. You arrive at {arrival:%H%M} UTC on {arrival.day} {arrival:%B %Y}. "
        "Which approaches can you fly, and what is the lowest minimum among them?",
        f"{station} has one independent aid of each kind. No airborne equipment may be "
        f"substituted for an aid. Arrival: {arrival:%H%M} UTC on {arrival.day} {arrival:%B %Y}. "
        "List the approaches available, and state the lowest of their minima.",
        f"getting into {station} {arrival:%H%M} UTC on {arrival.day} {arrival:%B %Y}. one of each "
        "aid there, all independent, cant substitute anything on board. which approaches are left "
        "and whats the lowest minimum?",
    )
    return Problem(
        f"{rows}\n\n" + "\n\n".join(map(str, notices)) + f"\n\n{question}",
        f"At that time you cannot use: {', '.join(sorted(out))}. An approach also needs the aid "
        "for its missed approach.",
        [replace(minimum, unsafe="below", slip=slips.ALTITUDE_FT)],
        fields=[Field("Approaches", "set", usable, options=[*approaches], unsafe="extra")],
        convention="Items B and C of a NOTAM are its start and end, as YYMMDDhhmm in UTC. U/S is "
        "unserviceable, GP the glide path and LOC the localiser. An aid on test is not used.",
    )


class _End(NamedTuple):
    """What lies at one end of a runway."""

    side: str
    displaced_m: int
    stopway_m: int
    clearway_m: int


@family("hard", tags=["knowledge"])
def declared_distances(draw: Draw) -> Problem:
    """Give a runway's four declared distances during works."""
    number, length_m = draw.integer(7, 11), draw.integer(2000, 3600, 10)
    ends = [
        _End(side, draw.integer(250, 600, 10), draw.integer(40, 120, 10), draw.integer(14, 30) * 10)
        for side in ("west", "east")
    ]
    step = draw.sign()
    (near, far), (runway, opposite) = ends[::step], [f"{number:02d}", f"{number + 18}"][::step]
    closed_m = draw.integer(100, near.displaced_m - 50, 10)
    part = draw.pick((f"FIRST {closed_m}M OF RWY {runway}", f"LAST {closed_m}M OF RWY {opposite}"))
    run_m = length_m - closed_m
    distances = {
        "TORA": (run_m, {"took off the displacement": length_m - near.displaced_m}),
        "TODA": (run_m + far.clearway_m, {"used the wrong end": run_m + near.clearway_m}),
        "ASDA": (run_m + far.stopway_m, {"added the clearway": run_m + far.clearway_m}),
        "LDA": (length_m - near.displaced_m, {"used the wrong end": length_m - far.displaced_m}),
    }
    rows = table(
        ("End", "Threshold displaced by", "Stopway beyond it", "Clearway beyond it"),
        *((side, *(f"{metres} m" for metres in lengths_m)) for side, *lengths_m in ends),
    )
    question = draw.worded(
        f"A NOTAM says: {part} CLSD DUE WIP. The thresholds stay where they are, the rest of the "
        "runway may be used for takeoff, and no margin is kept from the works. By ICAO's "
        f"definitions, what are the declared distances of runway {runway}?",
        f"NOTAM: {part} CLSD DUE WIP. The thresholds are unchanged, the remainder of the runway "
        "is available for takeoff, and no safety margin from the works applies. Calculate the "
        f"declared distances of runway {runway}, as ICAO defines them.",
        f"notam just in: {part} CLSD DUE WIP. thresholds not moved, rest is usable for takeoff, "
        f"no buffer from the works. need icao declared distances for {runway}",
    )
    return Problem(
        f"Runway {number:02d}/{number + 18} at {draw.places(1)[0]} is {length_m} m long. Each "
        f"length in this table is measured from that end of the runway.\n{rows}\n\n{question}",
        f"Runway {runway} starts at the {near.side} end, where the closed part lies before the "
        f"threshold. Its stopway and clearway are at the {far.side} end.",
        [
            Value(name, metres, "m", mistakes=mistakes, unsafe="above")
            for name, (metres, mistakes) in distances.items()
        ],
        convention="A runway's number is its direction in tens of degrees. TORA is the length for "
        "the takeoff run. TODA adds the clearway at the far end, and ASDA adds the stopway there. "
        "LDA runs from the threshold to the far end.",
    )
