import math
import re

from avbench_async.aviation.operations import (
    aerodynamics,
    piston_engines,
    procedures,
    rules_of_the_air,
)
from tests.aviation.solving import find, find_all, items, solves


def turn(start, end):
    return (end - start + 180) % 360 - 180


def duty(line):
    if "approach to land" in line:
        own, other = find_all(line, "# ft")
        return "GIVE WAY" if own > other else "KEEP COURSE"
    heading, bearing, other_heading = find_all(line, "#°")
    seen, seen_back = turn(heading, bearing), turn(other_heading, bearing + 180)
    if seen == seen_back == 0:
        return "BOTH TURN RIGHT"
    assert seen * seen_back < 0, "they are not on a collision course"
    if max(abs(seen), abs(seen_back)) > 110:
        return "GIVE WAY" if abs(seen_back) > 110 else "KEEP COURSE"
    own, other = (
        next((n for n, word in enumerate(("glider", "airship", "tows")) if word in part), 3)
        for part in line.split("The other")
    )
    return "GIVE WAY" if (own, seen) > (other, 0) else "KEEP COURSE"


@solves(rules_of_the_air.right_of_way)
def test_right_of_way(text):
    return tuple(map(duty, items(text)))


@solves(rules_of_the_air.light_signals)
def test_light_signals(text):
    meanings = {
        "steady green": ("cleared for takeoff", "cleared to land"),
        "flashing green": ("cleared to taxi", "return for landing"),
        "steady red": ("stop", "give way"),
        "flashing red": ("taxi clear", "aerodrome unsafe"),
        "flashing white": ("go back", "land here"),
    }
    signals = find_all(text, "aircraft (.*) is shown a (.*) light")
    return tuple(find(text, r"(\w+) = " + meanings[s][at == "in flight"]) for at, s in signals)


@solves(rules_of_the_air.night_traffic)
def test_night_traffic(text):
    noses = {"red": "LEFT", "green": "RIGHT", "red and a green": "TOWARDS", "white": "AWAY"}
    steady = {n for n, line in enumerate(items(text), 1) if len(set(find_all(line, "#°"))) == 1}
    return *(noses[lights] for lights in find_all(text, "see (?:only )?a (.*) light,")), steady


@solves(procedures.approach_minima)
def test_approach_minima(text):
    knots = max(find_all(text, "# kt"))
    column = 0 if knots <= 90 else 1 if knots <= 120 else 2 if knots <= 140 else 3
    circling = "circle to land" in text
    line = "Circling" if circling else r"Straight-in with \w+" if "works" in text else "Straight-in"
    mda, miles = find_all(find(text, f"^{line} (\\|.*)"), r"(\d+)-#")[column]
    mda += find(text, "MDAs by #") * ("only a remote" in text)
    return mda, miles + find(text, "by # SM") * ("are out" in text and not circling)


@solves(procedures.circuit_position)
def test_circuit_position(text):
    hand, runway = find(text, r"(\w+)-hand circuit for runway #")
    legs, progress = [], {}
    for n, (miles, bearing, track) in enumerate(find_all(text, "# NM .* of #° .* #°"), 1):
        ahead = miles * math.cos(math.radians(bearing - 10 * runway))
        quarter = (track - 10 * runway) * (1 if hand == "right" else -1) % 360 // 90
        quarter = quarter or (4 if ahead < 0 else 0)
        legs.append(("UPWIND", "CROSSWIND", "DOWNWIND", "BASE", "FINAL")[quarter])
        # On any one leg, the aircraft that is furthest along its track lands first.
        progress[n] = (quarter, miles * math.cos(math.radians(bearing - track)))
    return *legs, sorted(progress, key=progress.get, reverse=True)


def performance(mass=1, density=1, aft=0, headwind=5, bank=0.5, flaps=0, speed=50):
    """A simple aeroplane, in units that matter only for the sign of a change."""
    stall = math.sqrt(mass * (1.1 - aft / 10) / math.cos(bank) / (1.5 + flaps))
    climb = 10 * density / mass - 3
    return {
        "indicated stall speed": stall,
        "manoeuvring speed": stall * math.sqrt(3.8),
        "still-air glide distance": 1 / (2 * math.sqrt(0.03 * 0.05)),
        "best glide speed": math.sqrt(mass / math.sqrt(0.03 / 0.05)),
        "stalling angle": 16,
        "rate of climb": climb,
        "angle of climb": climb / (speed - headwind),
        "true airspeed at the stall": stall / math.sqrt(density),
        "true airspeed at a given": speed / math.sqrt(density),
        "stability": 0.3 - aft,
        "ground roll": (30 * stall / math.sqrt(density) - headwind) ** 2 * mass / density,
        "radius": speed**2 / math.tan(bank),
        "load factor": 1 / math.cos(bank),
        "rate of a level turn": math.tan(bank) / speed,
    }


@solves(aerodynamics.what_changes)
def test_what_changes(text):
    increases = {
        "mass": {"mass": 1.1},
        "altitude|air gets": {"density": 0.9},
        "gravity": {"aft": 0.1},
        "headwind": {"headwind": 8},
        "bank": {"bank": 0.6},
        "flaps": {"flaps": 0.4},
        "airspeed": {"speed": 55},
    }

    def effect(change, quantity):
        more = performance(**next(v for word, v in increases.items() if re.search(word, change)))
        name = next(name for name in more if name in quantity)
        gain = more[name] - performance()[name]
        gain *= 1 if re.search("up|aft|grows|warmer|lowered", change) else -1
        return "RISES" if gain > 0 else "FALLS" if gain < 0 else "SAME"

    return tuple(effect(*row) for row in find_all(text, r"^\d\. (.*)\. What happens to (.*)"))


@solves(piston_engines.engine_symptoms)
def test_engine_symptoms(text):
    def diagnosis(line):
        first, later = find(line, ": #, #,")
        both, *singles = find_all(line.partition("BOTH")[2], "# rpm")
        signs = {
            "CARBURETTOR ICE": later < first,
            "DEAD MAGNETO": len(singles) == 1,
            "BROKEN P-LEAD": len(singles) == 2 and both in singles,
            "FOULED PLUG": both - min(singles) > 150,
        }
        return [name for name, shown in signs.items() if shown] or "HEALTHY"

    return tuple(map(diagnosis, items(text)))
