"""Whether a crew may fly: duty limits and recent experience."""

from datetime import date, timedelta

from avbench_async.aviation.operations.duty import draw_scheme, duration
from avbench_async.aviation.operations.times import dated
from avbench_async.aviation.phrases import clock, table
from avbench_async.aviation.places import some_day
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Choice, Field, Problem

_TYPES = ("Kestrel", "Osprey", "Petrel")
_LAPSES = ("landings", "night", "medical")
Flight = tuple[date, str, int, int]  # the day, the type, and the landings by day and by night


@family("hard")
def duty_limit(draw: Draw) -> Problem:
    """Find the latest legal departure under an invented scheme of duty limits."""
    scheme = draw_scheme(draw)
    home_h, away_h = draw.integers(2, -6, 8)
    local = draw.integer(4 * 60, 22 * 60, 5)
    report = local - 60 * away_h
    home = report + 60 * home_h
    standby = draw.integer(120, 420, 15)
    blocks = [draw.integer(45, 85, 5) for _ in range(draw.integer(3, 4))]
    daily = scheme.longest(home, len(blocks), standby)
    weekly = daily + draw.sign() * draw.integer(10, 80, 5)
    past = [draw.integer(360, 600, 5) for _ in range(5)]
    past = draw.shuffled([*past, scheme.weekly - weekly - sum(past)])
    draw.require(all(180 <= minutes <= 660 for minutes in past))
    draw.require(min(daily, weekly) > 120 + sum(blocks) + 30 * len(blocks))
    wrong_limits = {
        "used local time in the table": scheme.longest(local, len(blocks), standby),
        "counted positioning as a sector": scheme.longest(home, len(blocks) + 1, standby),
        "ignored the standby": scheme.longest(home, len(blocks)),
    }
    draw.require(wrong_limits["used local time in the table"] != daily)
    start = report - blocks[-1]
    latest = clock(start + min(daily, weekly))
    wrongs = {name: clock(start + min(limit, weekly)) for name, limit in wrong_limits.items()}
    wrongs["missed the weekly total"] = clock(start + daily)
    mistakes = {name: time for name, time in wrongs.items() if time != latest}
    days = [duration(minutes) for minutes in (draw.integer(300, 600, 5), *past)]
    rule = "DAILY" if daily < weekly else "WEEKLY"
    base, station = draw.places(2)
    question = draw.worded(
        f"A crew is acclimatised to {base} (UTC{home_h:+d}). After {duration(standby)} of "
        f"standby, it reports today at {station} (UTC{away_h:+d}) at {clock(local)} local time. "
        "It positions on one 50 min flight, then operates sectors with block times of "
        f"{', '.join(map(str, blocks))} min. Its FDPs on the last 7 days, ending with yesterday, "
        f"were: {', '.join(days)}.\nThe last sector is delayed. What is its latest legal "
        "off-blocks time, and which rule sets it?",
        f"Crew acclimatised to: {base} (UTC{home_h:+d}). Standby directly before report: "
        f"{duration(standby)}. Report: today at {station} (UTC{away_h:+d}), {clock(local)} local "
        "time. Duty: one positioning flight of 50 min, then operating sectors with block times of "
        f"{', '.join(map(str, blocks))} min. FDPs on the last 7 days, ending with yesterday: "
        f"{', '.join(days)}.\nThe final sector is delayed. Determine its latest legal off-blocks "
        "time and the limiting rule.",
        f"crew acclimatised to {base} (UTC{home_h:+d}), did {duration(standby)} standby then "
        f"reported today at {station} (UTC{away_h:+d}) {clock(local)} local. one 50 min "
        f"positioning flt, then they operate sectors of {', '.join(map(str, blocks))} min block. "
        f"FDPs last 7 days up to and incl yesterday: {', '.join(days)}\nlast sector's running "
        "late, whats the latest it can go off blocks and which rule bites?",
    )
    return Problem(
        f"An airline has these duty limits.\n{scheme}\n\n{question}",
        f"Report is at {clock(report)} UTC, which is {clock(home)} at {base}. The daily rule "
        f"allows {duration(daily)} and the weekly rule {duration(weekly)}. The last sector must "
        f"start {blocks[-1]} min before the shorter ends.",
        choice=Choice("Rule", ("DAILY", "WEEKLY"), rule, needs_numbers=True),
        fields=[Field("Latest", "time", latest, unsafe="above", mistakes=mistakes)],
    )


@family("hard", tags=["long"])
def pilot_recency(draw: Draw) -> Problem:
    """Say from logbooks and medicals who may fly a night flight."""
    today, kind = some_day(draw).date(), draw.pick(_TYPES)
    days, landings, months = draw.integer(45, 80, 5), draw.integer(4, 6), draw.integer(7, 11)
    pilots = [f"P{number}" for number in range(1, 9)]
    lapses = draw.shuffled([*_LAPSES, None, None, *(draw.pick((*_LAPSES, None)) for _ in range(3))])
    books = []
    for pilot, lapse in zip(pilots, lapses, strict=True):
        month = today.year * 12 + today.month - 1 - months - (lapse == "medical")
        medical = date(month // 12, month % 12 + 1, draw.integer(1, 28))
        flights = _recent_flights(draw, today, kind, days, landings, lapse)
        while len(flights) < draw.document_tokens // 200:
            ago, other = draw.integer(1, 2 * days), draw.pick(_TYPES)
            if other != kind or ago > days + 1:
                by_day = draw.integer(0, 2)
                flights.append((today - timedelta(ago), other, by_day, draw.integer(not by_day, 1)))
        rows = [(dated(day), *rest) for day, *rest in sorted(flights)]
        books.append(f"{pilot}, last medical {dated(medical)}\n{table(*rows)}")
    found = dict(zip(pilots, lapses, strict=True))
    fit = [pilot for pilot, lapse in found.items() if not lapse]
    question = draw.worded(
        f"Who may fly the {kind} on the night of {dated(today)}?",
        f"List the pilots who are qualified to operate the {kind} on the night of {dated(today)}.",
        f"need someone for the {kind}, night of {dated(today)}. who's legal? all of them pls",
    )
    return Problem(
        f"To fly at night for this airline, a pilot needs {landings} landings on the type in the "
        f"{days} days before the flight, at least 2 of them at night. The pilot also needs a "
        f"valid medical. A medical lasts for the rest of its month and {months} more calendar "
        "months.\n\nLogbook lines are: date | type | day landings | night landings\n\n"
        + "\n\n".join(books)
        + f"\n\n{question}",
        " ".join(f"{pilot} fails the {lapse} rule." for pilot, lapse in found.items() if lapse),
        fields=[Field("Pilots", "set", fit, options=pilots, unsafe="extra")],
    )


def _recent_flights(
    draw: Draw, today: date, kind: str, days: int, landings: int, lapse: str | None
) -> list[Flight]:
    """Flights on the type that just meet the rule or just miss it. None is on the period's edge."""
    nights = 1 if lapse == "night" else 2
    total = landings - 1 if lapse == "landings" else landings + draw.integer(0, 1)
    agos = draw.shuffled([days - draw.integer(2, 5), *draw.integers(total - 1, 1, days - 6)])
    flights = [
        (today - timedelta(ago), kind, int(at >= nights), int(at < nights))
        for at, ago in enumerate(agos)
    ]
    return [*flights, (today - timedelta(days + draw.integer(2, 6)), kind, 0, 1)]
