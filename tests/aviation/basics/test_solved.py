import re
from datetime import datetime, timedelta
from itertools import islice

import pytest

from avbench_async.aviation import catalogue
from avbench_async.aviation.basics import arithmetic, comparing, radio_calls, reading
from tests.aviation.solving import find, find_all, heard, solves


@pytest.mark.parametrize("topic", catalogue("basics"))
def test_prompts_are_short_and_seldom_repeat(topic):
    for family in catalogue("basics")[topic]:
        prompts = [problem.prompt for problem in islice(family.problems(seed=1), 200)]
        assert len(set(prompts)) >= 195, family.name
        assert max(len(prompt.split()) for prompt in prompts) <= 60


@solves(reading.atis_value)
def test_atis_value(text):
    return find(text.lower(), find(text, r"What is the (.*)\?").lower() + " #")


@solves(reading.table_row)
def test_table_row(text):
    return find(text, find(text, r"runway at (\w+)") + r" \| #")


@solves(reading.table_cell)
def test_table_cell(text):
    mass, surface = find(text, r"at # kg on a (\w+)")
    return find(text, rf"^{mass} kg \| # m \| # m")[surface == "wet"]


@solves(reading.placard_limit)
def test_placard_limit(text):
    return find(text, find(text, r"you fly (.*)\?") + ": #")


@solves(reading.departure_gate)
def test_departure_gate(text):
    return find(text, find(text, r"the flight to (\w+)") + " leaves from gate #")


@solves(reading.latest_report)
def test_latest_report(text):
    return max(find_all(text, "at #:#: cloud base #"))[2]


@solves(reading.open_airfield)
def test_open_airfield(text):
    return find(text, r"(\w+) is open")


@solves(reading.checklist_next)
def test_checklist_next(text):
    return find(text, find(text, r"after (\w+)") + r"\n\d\. (\w+)")


@solves(radio_calls.corrected_clearance)
def test_corrected_clearance(text):
    return find_all(text, "[Cc]limb to #")[-1]


@solves(radio_calls.own_call)
def test_own_call(text):
    return find(text, find(text, "was (.*) given") + ", reduce speed to #")


@solves(radio_calls.spoken_digits)
def test_spoken_digits(text):
    return find(heard(text), "maintain # knots")


@solves(radio_calls.spelled_letters)
def test_spelled_letters(text):
    return "".join(re.findall("[A-Z]", find(text, 'beacon: "(.*)"')))


@solves(comparing.highest_obstacle)
def test_highest_obstacle(text):
    return max(find_all(text, "at # ft"))


@solves(comparing.nearest_airfield)
def test_nearest_airfield(text):
    return min(find_all(text, r"(\w+) is # NM"), key=lambda row: row[1])[0]


@solves(comparing.long_enough)
def test_long_enough(text):
    runways = find_all(text, r"(\w+) has # m")
    return min((m, name) for name, m in runways if m >= find(text, "need #"))[1]


@solves(arithmetic.total_load)
def test_total_load(text):
    return sum(find_all(text, "# kg"))


@solves(arithmetic.fuel_left)
def test_fuel_left(text):
    return find(text, "with # L") - find(text, "use # L")


@solves(arithmetic.trip_fuel)
def test_trip_fuel(text):
    return find(text, "# hours") * find(text, "uses # L")


@solves(arithmetic.descent_time)
def test_descent_time(text):
    return find(text, "descend #") / find(text, "at # ft")


@solves(arithmetic.ground_speed)
def test_ground_speed(text):
    airspeed, kind, wind = find(text, r"is # kt\. The (\w+) is #")
    return airspeed + wind if kind == "tailwind" else airspeed - wind


@solves(arithmetic.arrival_time)
def test_arrival_time(text):
    takeoff = datetime.strptime(find(text, r"at (\S+) UTC"), "%H:%M")
    return f"{takeoff + timedelta(minutes=find(text, '# minutes')):%H:%M}"
