"""When a NOTAM is in force."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from avbench_async.aviation.notam import Kind, Notam, notam_numbers
from avbench_async.aviation.phrases import hhmm
from avbench_async.aviation.places import runway_ends, some_day, stations
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem

_Period = tuple[datetime, datetime]
_WEEKDAYS = {
    "DAILY": range(7),
    "MON-FRI": range(5),
    "MON WED FRI": (0, 2, 4),
    "TUE THU SAT": (1, 3, 5),
    "THU-SUN": range(3, 7),
}
_SUBJECTS = (
    *("TWY A CLSD", "TWY C EDGE LGT U/S", "ABN U/S", "STANDS 4 TO 9 CLSD", "WDI NOT LGTD"),
    *("AVGAS NOT AVBL", "CRANE ERECTED 1NM N OF ARP", "ATIS U/S", "APRON 2 WIP"),
)
# What becomes of a notice: each step is a kind of NOTAM, and how its period lies against now.
_HISTORIES: tuple[tuple[tuple[Kind, str], ...], ...] = (
    (("N", "current"),),
    (("N", "expired"),),
    (("N", "future"),),
    (("N", "estimate passed"),),
    (("N", "current"), ("R", "current")),
    (("N", "current"), ("R", "expired")),
    (("N", "estimate passed"), ("C", "")),
    (("N", "current"), ("R", "current"), ("C", "")),
    (("N", "current"), ("R", "current"), ("R", "estimate passed")),
)


def _draw_closures(draw: Draw, day: datetime, start_min: int) -> tuple[str, list[_Period]]:
    """An item D, and the periods that it gives in the weeks round `day`."""
    end_min = start_min + draw.integer(300, 450, 15)
    name, weekdays = draw.pick(list(_WEEKDAYS.items()))
    days = [day + timedelta(n) for n in range(-draw.integer(4, 9), draw.integer(5, 9))]
    schedule = f"{name} {hhmm(start_min)}-{hhmm(end_min)}"
    days = [each for each in days if each.weekday() in weekdays]
    # An exception to a period over midnight has two readings, so none is drawn.
    if end_min < 1440 and (tomorrow := day + timedelta(1)) in days[1:-1] and draw.chance(0.3):
        days.remove(tomorrow)
        schedule += f" EXC {tomorrow:%b %d}".upper()
    minutes = timedelta(minutes=start_min), timedelta(minutes=end_min)
    return schedule, [(each + minutes[0], each + minutes[1]) for each in days]


def _first_slot(closures: Iterable[_Period], earliest: datetime, length: timedelta) -> datetime:
    for start, end in sorted(closures):
        if start < earliest + length and end > earliest:
            earliest = end
    return earliest


def _blocked_starts(
    closures: Iterable[_Period], day: datetime, length: timedelta
) -> tuple[tuple[str, str], ...]:
    """List the spans of `day` in which a flight of this length would run into a closure."""
    minute = timedelta(minutes=1)
    spans = (
        (max(start - length + minute, day), min(end, day + timedelta(1)) - minute)
        for start, end in sorted(closures)
    )
    return tuple((f"{first:%H:%M}", f"{last:%H:%M}") for first, last in spans if first <= last)


@family("hard", tags=["knowledge"])
def notam_schedule(draw: Draw) -> Problem:
    """Find the first open slot on a runway, from items B, C and D of three NOTAMs."""
    day, (station,), runway = some_day(draw), stations(draw, 1), "/".join(runway_ends(draw))
    starts_min = (
        draw.integer(1260, 1380, 15),
        draw.integer(210, 330, 15),
        draw.integer(36, 48) * 15,
    )
    drawn = [_draw_closures(draw, day, start_min) for start_min in starts_min]
    notices = [
        Notam(number, station, periods[0][0], periods[-1][1], f"RWY {runway} CLSD", schedule)
        for number, (schedule, periods) in zip(
            notam_numbers(draw, 3, day.year), draw.shuffled(drawn), strict=True
        )
    ]
    closures = [period for _, periods in drawn for period in periods]
    ready = day + timedelta(days=1, minutes=draw.integer(10, 110, 10))
    length = timedelta(minutes=draw.pick((40, 50, 70, 100)))
    slot = _first_slot(closures, ready, length)
    draw.require(slot > ready)
    blocked = _blocked_starts(closures, day + timedelta(1), length)
    mistakes = {"ignored item D": f"{max(end for _, end in closures):%H:%M}"}
    question = draw.worded(
        "These ICAO NOTAMs are all that affect the runway. A calibration flight needs it open for "
        f"{length.seconds // 60} minutes without a break. The crew is ready from {ready:%H%M} UTC "
        f"on {ready:%A} {ready.day} {ready:%B %Y}. What is the earliest time at which it can "
        "start? It may start at the minute that a closure ends.",
        "No other ICAO NOTAM affects the runway. A calibration flight requires it for "
        f"{length.seconds // 60} uninterrupted minutes. Crew available from: {ready:%H%M} UTC, "
        f"{ready:%A} {ready.day} {ready:%B %Y}. Determine the earliest start time. A start at the "
        "minute that a closure ends is permitted.",
        "thats all the icao notams on the rwy. calibration flt needs it open "
        f"{length.seconds // 60} min straight, crew ready from {ready:%H%M} UTC {ready:%A} "
        f"{ready.day} {ready:%B %Y}. earliest they can start? ok to start the minute a closure "
        "ends",
    )
    return Problem(
        "\n\n".join(map(str, notices)) + f"\n\n{question}",
        "A period over midnight belongs to the day on which it starts. The first gap that is long "
        f"enough opens on {slot:%A} at {slot:%H%M}.",
        fields=[Field("Start", "time", f"{slot:%H:%M}", hazards=blocked, mistakes=mistakes)],
        convention="Items B and C of a NOTAM are its start and end, as YYMMDDhhmm in UTC. Between "
        "them it applies only on the days and at the times in item D. EXC means except. A period "
        "over midnight starts on the day that is named.",
    )


def _dated(draw: Draw, notice: Notam, timing: str, now: datetime) -> Notam:
    before, after = (timedelta(hours=draw.integer(2, 40)) for _ in range(2))
    if timing == "future":
        return replace(notice, start=now + after, end=now + after + timedelta(days=3))
    if timing == "current":
        return replace(notice, end=now + 5 * after, estimated=draw.chance(0.25))
    return replace(notice, end=now - before, estimated=timing == "estimate passed")


@family("medium", tags=["knowledge"])
def notam_chain(draw: Draw) -> Problem:
    """Say which NOTAMs are in force after others replace and cancel them."""
    now, (station,) = some_day(draw) + timedelta(hours=draw.integer(6, 20)), stations(draw, 1)
    histories = dict(zip(draw.sample(_SUBJECTS, 7), draw.sample(_HISTORIES, 7), strict=True))
    order = draw.shuffled([subject for subject, steps in histories.items() for _ in steps])
    numbers = notam_numbers(draw, len(order), now.year)
    notices: list[Notam] = []
    latest: dict[str, Notam] = {}
    for n, (subject, number) in enumerate(zip(order, numbers, strict=True)):
        kind, timing = histories[subject][order[:n].count(subject)]
        issued = now - timedelta(hours=20 * (len(order) - n) + 40, minutes=draw.integer(0, 55, 5))
        earlier = latest[subject].number if subject in latest else ""
        text = f"{subject} - NOTAM CNL" if kind == "C" else subject
        notice = Notam(number, station, issued, None, text, kind=kind, refers_to=earlier)
        latest[subject] = notice if kind == "C" else _dated(draw, notice, timing, now)
        notices.append(latest[subject])

    def running(among: Iterable[Notam], *, firm: bool = False) -> list[str]:
        return [
            each.number
            for each in among
            if each.end and each.start < now and (now < each.end or (each.estimated and not firm))
        ]

    mistakes = {
        "kept replaced and cancelled notices": running(notices),
        "took EST as a firm end": running(latest.values(), firm=True),
    }
    field = Field(
        "In force",
        "set",
        running(latest.values()),
        options=numbers,
        unsafe="missing",
        mistakes=mistakes,
        hint="whole NOTAM numbers separated by commas, or NONE",
    )
    question = draw.worded(
        f"These are all the NOTAMs for {station}, in no order. ICAO practice applies, not that of "
        f"the US. Which of the new and replacing NOTAMs are in force at {now:%H%M} UTC on "
        f"{now.day} {now:%B %Y}? Leave out any that has not started.",
        f"The above is the complete, unsorted set of NOTAMs for {station}. Applying ICAO "
        "practice, and not that of the US, list the new and replacing NOTAMs in force at "
        f"{now:%H%M} UTC on {now.day} {now:%B %Y}. Exclude any that has yet to start.",
        f"thats everything for {station}, unsorted. icao not US rules. which of the new/replacing "
        f"ones are live at {now:%H%M} UTC {now.day} {now:%B %Y}? skip any not started yet",
    )
    return Problem(
        "\n\n".join(map(str, draw.shuffled(notices))) + f"\n\n{question}",
        "A NOTAMR or a NOTAMC ends the notice that it names. One with EST stays in force until it "
        "is replaced or cancelled.",
        fields=[field],
        convention="Items B and C of a NOTAM are its start and end, as YYMMDDhhmm in UTC. NOTAMR "
        "replaces the notice that it names, and NOTAMC cancels it. An end marked EST is an "
        "estimate: the notice stays in force until it is replaced or cancelled.",
    )
