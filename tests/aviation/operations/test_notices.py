import re
from datetime import datetime, timedelta

from avbench_async.aviation.operations.notices import effects, validity
from tests.aviation.solving import find, find_all, solves

DAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]


def notams(text):
    """Each notice's heading, start, end and whole text."""
    for notice in re.findall(r"^A\d{4}/.*?(?=\n\n)", text, re.M | re.S):
        times = [datetime.strptime(t, "%y%m%d%H%M") for t in re.findall(r"\d{10}", notice)]
        yield notice.splitlines()[0].split(), times[0], times[-1], notice


def moment(text):
    time, date = re.search(r"(\d{4}) UTC on (?:\w+day )?(\d+ \w+ \d{4})", text).groups()
    return datetime.strptime(f"{date} {time}", "%d %B %Y %H%M")


def is_scheduled(notice, at):
    days, start, end, skipped = find(notice, r"D\) (.*) (\d{4})-(\d{4})(?: EXC (.*))?")
    time = 100 * at.hour + at.minute
    if end < start and time < end:
        at, time = at - timedelta(1), time + 2400
    if "-" in days:
        first, last = map(DAYS.index, days.split("-"))
        days = DAYS[first : last + 1]
    return (
        (days == "DAILY" or DAYS[at.weekday()] in days)
        and f"{at:%b %d}".upper() != skipped
        and start <= time < end + 2400 * (end < start)
    )


@solves(validity.notam_schedule)
def test_notam_schedule(text):
    notices, needed = list(notams(text)), timedelta(minutes=find(text, "for # minutes"))
    start = at = moment(text)
    while at < start + needed:
        closed = any(b <= at < c and is_scheduled(notice, at) for _, b, c, notice in notices)
        at += timedelta(minutes=5)
        start = at if closed else start
    return f"{start:%H%M}Z"


@solves(validity.notam_chain)
def test_notam_chain(text):
    now, ended = moment(text), find_all(text, r"NOTAM[RC] (\S+)")
    return {
        number
        for (number, kind, *_), start, end, notice in notams(text)
        if kind != "NOTAMC" and number not in ended and start < now
        if now < end or " EST" in notice
    }


@solves(effects.runway_report)
def test_runway_report(text):
    reported, codes, surfaces = find(text, r"^\d{8} # (\S+) \S+ \S+ (.*)")
    thirds = list(zip(codes.split("/"), surfaces.split("/"), strict=True))
    assert reported <= 18
    if find(text, "land on runway #") != reported:
        thirds.reverse()
    poorest = ("FIRST", "MIDDLE", "LAST")[thirds.index(min(thirds))]
    return [code for code, _ in thirds], thirds[0][1], poorest


@solves(effects.notam_approaches)
def test_notam_approaches(text):
    words = {"GP": "glide path", "LOC": "localiser"}
    current = [notice for _, start, end, notice in notams(text) if start < moment(text) < end]
    out = [
        words.get(aid, aid) for aid in find_all("\n".join(current), r"E\) (?:ILS RWY .. )?(\w+)")
    ]
    rows = find_all(text, r"^(P\d) \| [^|]+ \| (.*) \| # ft")
    minima = {label: feet for label, needs, feet in rows if not any(aid in needs for aid in out)}
    return min(minima.values()), set(minima)


@solves(effects.declared_distances)
def test_declared_distances(text):
    runway, length = find(text, "distances of runway #"), find(text, "is # m long")
    part, closed, named = find(text, "(FIRST|LAST) #M OF RWY #")
    assert (part == "FIRST") == (named == runway)
    near, far = ("west", "east") if runway < 18 else ("east", "west")
    stopway, clearway = find(text, far + r" \| \d+ m \| # m \| # m")
    run = length - closed
    return run, run + clearway, run + stopway, length - find(text, near + r" \| # m")
