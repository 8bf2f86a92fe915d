"""A second checker of releases. It shares no code with the desk, and reads only the tools' text."""

import re
from datetime import datetime, timedelta
from functools import cache
from math import ceil

from tests.aviation.solving import DATE, day, find, find_all, rows

_BARS = {
    "by day only": "night: yes",
    "no known or forecast icing": "icing forecast: yes",
    "no thunderstorms": "on the route: yes",
    "within 50 NM of land": "from land: yes",
    "runways are dry": "wet runways: yes",
}


def minutes(time):
    hours, rest = divmod(int(time), 100)
    return 60 * hours + rest


class Checker:
    """`ask(tool, **arguments)` gives a tool's text. Times are minutes after today's midnight."""

    def __init__(self, prompt, ask):
        self.ask, self.sheet, self.manual = ask, ask("flight"), ask("manual")
        self.today = datetime.combine(day(find(prompt, DATE)), datetime.min.time())
        self.destination = find(self.sheet, r" to (Q\w+),")
        self.window = find(self.manual, "runs from # min before")
        self.fleet = {tail: row for tail, *row in rows(self.sheet, r"Q-\w+")}
        self.levels = {level: row for level, *row in rows(self.sheet, r"\d+")}
        self.alternates = {code: row for code, *row in rows(self.sheet, r"Q[A-Z]{3}")}
        self.crews = find(self.sheet, r"Crews: (\w+) and (\w+)")
        self.scheduled = minutes(find(self.sheet, "scheduled to depart at #"))
        # Most releases share an airport and an arrival, or an aircraft and a level.
        self.forecast, self.at_airport = cache(self.forecast), cache(self.at_airport)
        self.may_fly = cache(self.may_fly)

    def broken(self, tail, crew, level, alternate, freight_kg, departure, fuel_kg):
        """The names of the rules that a release breaks."""
        leaves = minutes(departure)
        block_min, trip_kg = self.levels[level]
        arrives, (empty_kg, ready) = leaves + block_min, self.fleet[tail]
        roster = self.ask("roster", crew=crew)
        found = set(self.at_airport(self.destination, arrives, (0, 0)))
        forecast = self.forecast(self.destination, arrives)
        if alternate == "NONE":
            diversion_kg = 0
            if is_below(forecast, find(self.manual, "forecast at or above # ft and # m")):
                found.add("alternate")
        else:
            diversion_min, diversion_kg = self.alternates[alternate]
            margin = find(self.manual, "For an alternate, add # ft and # m")
            found |= self.at_airport(alternate, arrives + diversion_min, margin)
        planned = {"tail": tail, "level": level, "freight_kg": 0, "departure": departure}
        sums = self.ask("plan", alternate="NONE", **planned)
        taxi_kg, spare_kg, reserve_kg = find(sums, r"taxi #, .* contingency #, .* reserve #")
        assert spare_kg in {ceil(trip_kg * percent / 100) for percent in range(3, 9)}
        least_kg = taxi_kg + trip_kg + spare_kg + diversion_kg + reserve_kg
        if any(" TS" in weather for weather in forecast):
            least_kg += find(self.manual, "load at least # kg more")
        takeoff_kg = empty_kg + find(self.sheet, "bags # kg") + freight_kg + fuel_kg - taxi_kg
        most_takeoff_kg, most_landing_kg = find(self.sheet, "takeoff mass # kg, landing mass #")
        others = {
            "ready": leaves < max(minutes(ready), minutes(find(roster, "depart at #"))),
            "MEL": not self.may_fly(tail, level),
            "duty": arrives > self.duty_ends(roster),
            "fuel": fuel_kg < least_kg,
            "mass": takeoff_kg > most_takeoff_kg or takeoff_kg - trip_kg > most_landing_kg,
        }
        return found | {rule for rule in others if others[rule]}

    def cost(self, tail, crew, level, alternate, freight_kg, departure, fuel_kg):
        pattern = "delay costs #. .* behind costs #. .* one costs #. The other crew costs #"
        prices = find(self.manual, pattern)
        amounts = (
            minutes(departure) - self.scheduled,
            find(self.sheet, "booked # kg") - freight_kg,
            f"tail {tail}," not in self.sheet,
            f"crew {crew}," not in self.sheet,
        )
        return fuel_kg + sum(price * n for price, n in zip(prices, amounts, strict=True))

    def may_fly(self, tail, level):
        listed = {name: (item, *rest) for item, name, _, *rest in rows(self.ask("mel"), r"\d+-\d+")}
        defects = dict(find_all(self.ask("techlog", tail=tail), r"^- (.*): # inoperative"))
        if not defects.keys() <= listed.keys():
            return False
        faulty = {listed[name][0] for name in defects}
        for name, count in defects.items():
            _, installed, required, remarks = listed[name]
            if (
                installed - count < required
                or faulty & set(re.findall(r"item (\S+) is", remarks))
                or any(level > highest for highest in find_all(remarks, "FL#"))
                or any(words in remarks and met in self.sheet for words, met in _BARS.items())
            ):
                return False
        return True

    def duty_ends(self, roster):
        report = find(roster, "Report time #")
        standby, week = (60 * h + m for h, m in find_all(roster, ": # h # min"))
        bands = find_all(self.manual, r"^(\d\d):00-\S+ \| # h # min")
        daily = [60 * h + m for start, h, m in bands if start <= report // 100][-1]
        daily -= find(self.manual, "Subtract # min") * max(find(roster, "last: #") - 2, 0)
        daily -= max(standby - 60 * find(self.manual, "standby beyond # h"), 0)
        return minutes(report) + min(daily, 60 * find(self.manual, "total at most # h") - week)

    def at_airport(self, code, arrives, margin):
        notices = " ".join(self.notices(code, arrives))
        ils, localiser = rows(self.manual, code)[0][1:]
        minima = find(localiser if "GP U/S" in notices else ils, "# ft, # m")
        found = {"closure"} if re.search(r"(AD|RWY \S+) CLSD", notices) else set()
        if is_below(self.forecast(code, arrives), map(sum, zip(minima, margin, strict=True))):
            found.add("minima")
        return found

    def notices(self, code, arrives):
        text = self.ask("notams", airport=code)
        first, last = (
            f"{self.today + timedelta(minutes=arrives + side * self.window):%y%m%d%H%M}"
            for side in (-1, 1)
        )
        pattern = r"(\S+) NOTAMN\nA\) \w+ B\) (\d+) C\) (\d+)\nE\) (.*)"
        return [
            words
            for number, start, end, words in re.findall(pattern, text)
            if f"NOTAMC {number}" not in text and start <= last and first <= end
        ]

    def forecast(self, code, arrives):
        """The groups that count at any minute of the window."""
        opening, *changes = self.ask("weather", airport=code).split("\n  ")
        found = set()
        for minute in range(arrives - self.window, arrives + self.window + 1):
            prevailing = opening.split("/", 1)[1][4:]
            for change in changes:
                if change.startswith("FM") and self.time_of(change[2:8]) <= minute:
                    prevailing = change[8:]
                if change.startswith("TEMPO"):
                    start, end = (self.time_of(f"{each}00") for each in change[6:15].split("/"))
                    found |= {change[15:]} if start <= minute < end else set()
            found.add(prevailing)
        return found

    def time_of(self, ddhhmm):
        return minutes(ddhhmm[2:]) + 24 * 60 * (int(ddhhmm[:2]) != self.today.day)


def is_below(forecast, minima):
    ceiling_ft, visibility_m = minima
    text = "".join(forecast)
    is_low = 100 * min(find_all(text, r"(?:BKN|OVC)(\d{3})")) < ceiling_ft
    return is_low or min(find_all(text, r" (\d{4}) ")) < visibility_m
