import re
from datetime import timedelta
from itertools import permutations

from avbench_async.aviation.operations import crew, ground
from tests.aviation.solving import DATE, day, find, find_all, rows, solves

UN_CLASSES = {
    1: "fireworks|cartridges",
    2: "compressed",
    3: "petrol|acetone|kerosene|ethanol",
    4: "matches|sulphur",
    5: "nitrate|permanganate",
    6: "cyanide|infectious",
    8: "acid|hydroxide",
    9: "dry ice|lithium|magnetized",
}


def minutes(text, pattern):
    hours, rest = find(text, pattern)
    return 60 * hours + rest


def zulu(minute):
    return "{:02d}{:02d}Z".format(*divmod(minute % 1440, 60))


@solves(crew.duty_limit)
def test_duty_limit(text):
    home, away = find_all(text, r"\(UTC#\)")
    report = minutes(text, "at #:# local") - 60 * away
    at_home = divmod((report + 60 * home) % 1440, 60)
    bands = find_all(text, r"^(\d\d):(\d\d)-(\d\d):(\d\d) \| # h # min")
    (daily,) = (60 * band[4] + band[5] for band in bands if band[:2] <= at_home <= band[2:4])
    blocks = [int(block) for block in find(text, "block times of (.*?) min").split(", ")]
    daily -= find(text, "Subtract # min") * (len(blocks) - 2)
    daily -= max(minutes(text, "After # h # min") - 60 * find(text, "beyond # h"), 0)
    past = [60 * h + m for h, m in find_all(find(text, "were: (.*)"), "# h # min")]
    weekly = 60 * find(text, "at most # h") - sum(past[-6:])
    return "DAILY" if daily < weekly else "WEEKLY", zulu(report + min(daily, weekly) - blocks[-1])


@solves(crew.pilot_recency)
def test_pilot_recency(text):
    needed, days = find(text, "needs # landings on the type in the # days")
    kind, date = find(text, rf"Who may fly the (\w+) on the night of {DATE}")
    today, fit = day(date), set()
    for book in text.split("\n\n"):
        for pilot, medical in find_all(book, rf"^(P\d), last medical {DATE}"):
            age = 12 * (today.year - day(medical).year) + today.month - day(medical).month
            flights = find_all(book, rf"^{DATE} \| {kind} \| # \| #")
            recent = [f for f in flights if day(f[0]) >= today - timedelta(days)]
            by_day, by_night = (sum(flight[n] for flight in recent) for n in (1, 2))
            if by_day + by_night >= needed and by_night >= 2 and age <= find(text, "# more cal"):
                fit.add(pilot)
    return fit


@solves(ground.dangerous_goods)
def test_dangerous_goods(text):
    banned = [set(pair) for pair in find_all(text, "# and #")]
    load = [
        (label, next(n for n, words in UN_CLASSES.items() if re.search(words, goods)), hold, mark)
        for label, goods, hold, mark in rows(text, r"P\d")
    ]
    clashing = {a[0] for a, b in permutations(load, 2) if a[2] == b[2] and {a[1], b[1]} in banned}
    return clashing | {p[0] for p in load if p[3] == "CAO" and "with passengers" in text}


@solves(ground.holdover)
def test_holdover(text):
    air, mixture = find(text, "air is at # °C"), find(text, r"Type IV at (\d+/\d+)")

    def holds(band):
        limits = find_all(band, "#")
        return air >= limits[0] if "above" in band else limits[0] > air >= limits[1]

    (heading,) = rows(text, r"Air \(°C\)")
    (row,) = (r for r in rows(text, "(?:-3|below) [^|]*") if holds(r[0]) and r[1] == mixture)
    weathers = find(text, r"weather was (.*) until .* since then (.*?)\.")
    ends = minutes(text, "Step 2.*? ran from #:#") + min(row[heading.index(w)] for w in weathers)
    return "GO" if minutes(text, "would be at #:#") < ends else "NO-GO", zulu(ends)


@solves(ground.loadsheet_audit)
def test_loadsheet_audit(text):
    adult, child, bag = find(text, "adult # kg, child # kg, bag # kg")
    adults, children, bags, kg, lb = find(text, "# adults, # children, # bags, .* # kg and of # lb")
    before, litres, density, taxi = find(text, "slip: # kg .*, # L added at # kg/L.* is # kg")
    empty = find(text, find(text, r"loadsheet of (Q\d+)") + " # kg")
    loads = [empty, adults * adult + children * child, bags * bag, kg + lb * 0.45359237]
    fuel = before + litres * density - taxi
    true = [*loads, sum(loads), fuel, sum(loads) + fuel, sum(loads) + fuel]
    lines = zip(rows(text, r"L\d"), true, strict=True)
    wrong = [label for (label, _, written), right in lines if abs(written - right) > 10]
    return round(find(text, "takeoff mass: # kg") - true[-1]), wrong[:1]
