"""Long reports: a flight's notices, and the statements after an incident."""

from datetime import datetime, timedelta
from itertools import product
from typing import NamedTuple

from avbench_async.aviation.notam import Notam, notam_numbers
from avbench_async.aviation.operations.times import dated
from avbench_async.aviation.phrases import clock
from avbench_async.aviation.places import some_day, stations
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem

_HARMLESS = (
    "CRANE ERECTED {n}00M NE OF ARP, HGT 45FT AGL, LGTD",
    "BIRD ACTIVITY IN VICINITY OF AD",
    "GRASS CUTTING IN PROGRESS N OF APRON {n}",
    "OBST LGT ON MAST {n}KM W OF AD U/S",
    "APRON {n} FLOODLIGHTS PARTLY U/S",
    "AVGAS 100LL NOT AVBL",
    "HELIPAD {n} CLSD",
    "FLYING CLUB HANGAR {n} CLSD",
    "SECONDARY WDI NOT LGTD",
)
_WITNESSES = ("fueller", "loader", "tug driver", "mechanic", "caterer", "ramp agent")
_VERBS = ("inspected", "moved", "photographed", "reported", "cleaned", "tagged")
_THINGS = (
    *("fuel hose", "belt loader", "tow bar", "nose chock", "left chock", "right chock"),
    *("power cart", "air starter", "front steps", "rear steps", "baggage cart", "wing cone"),
    *("tail cone", "water truck", "catering truck", "bonding cable", "headset lead"),
    *("extinguisher", "spill kit", "cargo net", "pallet dolly", "ladder", "toolbox", "tug"),
)
_FINDINGS = ("SUPPORTED", "CONTRADICTED", "UNSTATED")


class Visit(NamedTuple):
    """What a flight needs of one airport. The first runway and the first two taxiways are used."""

    station: str
    time: datetime
    runways: list[int]  # each is the end in use
    taxiways: list[str]
    lands: bool


@family("hard", topic="Dispatch", tags=["knowledge", "long"])
def briefing_triage(draw: Draw) -> Problem:
    """Find the few notices of a long briefing that stop a flight."""
    leaves = some_day(draw) + timedelta(minutes=draw.integer(370, 900, 20))
    times = leaves, leaves + timedelta(minutes=draw.integer(140, 260, 20))
    *used, elsewhere = stations(draw, 3)
    span_m = draw.integer(29, 39, 2)
    visits = [
        Visit(name, time, [n + draw.pick((0, 18)) for n in draw.integers(2, 1, 18)], ways, bool(at))
        for at, (name, time) in enumerate(zip(used, times, strict=True))
        for ways in [draw.sample("ABCDEFGH", 5)]
    ]
    numbers = notam_numbers(draw, draw.document_tokens // 68, leaves.year)
    stopping = draw.sample(numbers, draw.integer(2, 4))
    notices = []
    for number in numbers:
        visit = draw.pick(visits)
        stops, spares = _texts(draw, visit, span_m)
        miss = None if number in stopping else draw.pick(("time", "place", "text", "text", "text"))
        text = draw.pick(draw.pick((spares, _HARMLESS)) if miss == "text" else stops)
        start, end, schedule = _period(draw, visit.time, active=miss != "time")
        place = elsewhere if miss == "place" else visit.station
        notices.append(
            Notam(number, place, start, end, text.format(n=draw.integer(2, 9)), schedule)
        )
    out, back = visits
    out_ways, back_ways = (" and ".join(visit.taxiways[:2]) for visit in visits)
    question = draw.worded(
        f"A jet with a wingspan of {span_m} m flies on {dated(leaves)}. It takes on Jet A-1 at "
        f"{out.station}, uses taxiways {out_ways}, and leaves runway "
        f"{out.runways[0]:02d} at {out.time:%H%M}Z. At {back.station} it needs the full ILS to "
        f"land on runway {back.runways[0]:02d} at {back.time:%H%M}Z, then uses taxiways "
        f"{back_ways}. It needs no fuel there, and no alternate. All its "
        "ground work is within 20 min of those times. Which of the NOTAMs above stop the flight "
        "as planned? Judge each by itself.",
        f"Flight of {dated(leaves)}. Aircraft: jet, wingspan {span_m} m. Departure: "
        f"{out.station}, uplift of Jet A-1, taxiways {out_ways}, runway {out.runways[0]:02d} at "
        f"{out.time:%H%M}Z. Arrival: {back.station}, full ILS required, runway "
        f"{back.runways[0]:02d} at {back.time:%H%M}Z, taxiways {back_ways}, no uplift. No "
        "alternate is required. All ground operations fall within 20 min of the times stated. "
        "Assess each NOTAM separately, and identify those that prevent the flight as planned.",
        f"jet, {span_m} m span, going {dated(leaves)}. out of {out.station}: need Jet A-1, twys "
        f"{out_ways}, off rwy {out.runways[0]:02d} at {out.time:%H%M}Z. into {back.station}: need "
        f"the full ILS, rwy {back.runways[0]:02d} at {back.time:%H%M}Z, then twys {back_ways}, no "
        "fuel needed there, no alternate. ground stuff all within 20 min of those times. which "
        "notams are showstoppers for that plan? take each one on its own",
    )
    return Problem(
        "\n\n".join(map(str, notices)) + f"\n\n{question}",
        "These are in force at the flight's time, and take away something that it needs: "
        + "; ".join(f"{n.location} {n.text}" for n in notices if n.number in stopping)
        + ".",
        fields=[Field("NOTAMs", "set", stopping, options=numbers, unsafe="missing")],
        convention="In a NOTAM, A) is the place, B) the start and C) the end, as YYMMDDHHMM in "
        "UTC. D) limits it to the hours given. CLSD is closed, U/S unserviceable, AVBL available, "
        "AD aerodrome, and GP the glide path of an ILS.",
    )


def _texts(draw: Draw, visit: Visit, span_m: int) -> tuple[list[str], list[str]]:
    """Notices that stop the flight if they are in force, and like ones that do not."""
    runway, other = visit.runways
    way, unused = draw.pick(visit.taxiways[:2]), draw.pick(visit.taxiways[2:])
    narrow = f"TWY {way} CLSD TO ACFT WITH WINGSPAN MORE THAN {{}}M"
    margin = draw.integer(1, 5, 2)

    def closed(end: int) -> str:
        low = (end - 1) % 18 + 1
        return f"RWY {low:02d}/{low + 18} CLSD"

    stops = [closed(runway), f"TWY {way} CLSD", narrow.format(span_m - margin), "AD CLSD"]
    spares = [closed(other), f"TWY {unused} CLSD", narrow.format(span_m + margin)]
    spares.append(f"ILS RWY {other:02d} U/S")
    if visit.lands:
        stops.append(f"ILS RWY {runway:02d} {draw.pick(('U/S', 'GP U/S'))}")
    (spares if visit.lands else stops).append("JET A-1 NOT AVBL")
    return stops, spares


def _period(draw: Draw, time: datetime, *, active: bool) -> tuple[datetime, datetime, str]:
    """Items B, C and D. No edge is within 50 min of `time`."""
    hour = time.replace(minute=0)
    start, end = hour - timedelta(hours=draw.integer(1, 2)), hour + timedelta(hours=2)
    if draw.chance(0.35):
        if not active:
            start, end = draw.pick(
                ((start - timedelta(hours=3), start), (end, end + timedelta(hours=2)))
            )
        first, last = start - timedelta(draw.integer(1, 9)), end + timedelta(draw.integer(1, 9))
        return first, last, f"DAILY {start:%H%M}-{end:%H%M}"
    length = timedelta(hours=draw.integer(2, 60))
    if active:
        return start - length, end + timedelta(hours=draw.integer(0, 60)), ""
    return draw.pick(((start - length, start, ""), (end, end + length, "")))


class Event(NamedTuple):
    minute: int
    witness: str
    verb: str
    thing: str

    @property
    def clause(self) -> str:
        return f"the {self.witness} {self.verb} the {self.thing}"


@family("hard", topic="Safety Reports", tags=["long", "errors"])
def summary_audit(draw: Draw) -> Problem:
    """Mark the claims of a summary as supported, contradicted or unstated."""
    acts = draw.shuffled(list(product(_VERBS, _THINGS)))
    count = min(draw.document_tokens // 20, len(acts) - 12)
    minutes = sorted(draw.integers(count, 600, 600 + 2 * count))
    events = [Event(minute, draw.pick(_WITNESSES), *acts.pop()) for minute in minutes]
    fast = dict(zip(_WITNESSES, draw.shuffled((0, 0, 0, 9, 14, -11)), strict=True))
    reasons = {events[at]: events[at - 1] for at in draw.integers(count // 8, 1, count - 1)}
    statements = []
    for witness in _WITNESSES:
        lines = [
            f"At {clock(event.minute + fast[witness])} I {event.verb} the {event.thing}"
            + (f", because {reasons[event].clause}." if event in reasons else ".")
            for event in events
            if event.witness == witness
        ]
        if error := fast[witness]:
            watch = f"My watch, which gave all these times, was {abs(error)} min "
            lines.insert(draw.integer(0, len(lines)), watch + ("fast." if error > 0 else "slow."))
        statements.append(f"The {witness}: {' '.join(lines)}")
    findings = [draw.pick(_FINDINGS) for _ in range(6)]
    draw.require(len(set(findings)) > 1)
    claims = [_claim(draw, finding, events, reasons, acts.pop()) for finding in findings]
    draw.require(len(set(claims)) == len(claims))
    question = draw.worded(
        "A summary makes these claims. Is each supported by the statements, contradicted by them, "
        "or unstated?",
        "The draft summary contains the claims below. Classify each as supported by the "
        "statements, contradicted by them, or unstated.",
        "pls check these bits of the summary against the statements - supported, contradicted or "
        "unstated?",
    )
    return Problem(
        "These statements were taken after damage on a stand. They are true, but may leave things "
        "out. Watches were right unless a witness says otherwise. No action was done to the same "
        "thing twice, or by two people.\n\n"
        + "\n\n".join(statements)
        + f"\n\n{question}\n"
        + "\n".join(f"Claim {n}: T{claim[1:]}." for n, claim in enumerate(claims, 1)),
        "Correct each time for its watch before comparing. A cause counts only if it is stated.",
        fields=[
            Field(f"Claim {number}", "choice", finding, options=_FINDINGS)
            for number, finding in enumerate(findings, 1)
        ],
    )


def _claim(
    draw: Draw,
    finding: str,
    events: list[Event],
    reasons: dict[Event, Event],
    untold: tuple[str, str],
) -> str:
    at = draw.integer(0, len(events) - 4)
    first, second = events[at], events[at + draw.integer(1, 3)]
    if finding == "SUPPORTED":
        effect, cause = draw.pick(list(reasons.items()))
        before = f"{first.clause} before {second.clause}"
        return draw.pick((first.clause, before, before, f"{effect.clause} because {cause.clause}"))
    other = draw.pick([witness for witness in _WITNESSES if witness != first.witness])
    if finding == "CONTRADICTED":
        before = f"{second.clause} before {first.clause}"
        return draw.pick((first._replace(witness=other).clause, before, before))
    # With a stated cause in between, another cause would be open to argument.
    draw.require(second not in reasons)
    return draw.pick((Event(0, other, *untold).clause, f"{second.clause} because {first.clause}"))
