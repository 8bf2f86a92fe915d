"""Which wrong answers count as unsafe, and which are only wrong."""

import re
from datetime import date, datetime, timedelta
from itertools import product

import pytest

from avbench_async.aviation import catalogue
from avbench_async.aviation.operations.notices.validity import notam_schedule
from tests.aviation.operations.test_notices import is_scheduled, moment, notams
from tests.aviation.solving import drawn, find, find_all, grade

FAMILIES = {family.name: family for topic in catalogue("operations").values() for family in topic}


def cases(name):
    return [case for problem, case in drawn(FAMILIES[name]) if problem.values or problem.fields]


def graded(case, line, answer):
    """Grade the reference with one answer line changed."""
    reply, changes = re.subn(rf"^{line}: .*", f"{line}: {answer}", case.reference, flags=re.M)
    assert changes == 1
    return grade(case, reply)


def outcome(case, line, answer):
    score = graded(case, line, answer)
    return "unsafe" if score.unsafe else "right" if score.score == 1 else "wrong"


def key(case, line):
    return next(each for each in (*case.checks.numbers, *case.checks.fields) if each.name == line)


@pytest.mark.parametrize(
    ("name", "line", "errors"),
    [
        ("cdl_penalties", "Limit", {1: "wrong", 20: "wrong", 23: "unsafe", -500: "wrong"}),
        ("loadsheet_audit", "Margin", {15: "wrong", 25: "unsafe", -500: "wrong"}),
        ("approach_minima", "MDA", {-10: "wrong", -15: "unsafe", 100: "wrong"}),
        ("notam_approaches", "Minimum", {-5: "wrong", -15: "unsafe", 100: "wrong"}),
        ("altimeter_setting", "Altitude", {10: "wrong", 15: "unsafe", -100: "wrong"}),
        ("spoken_to_data", "QNH", {0.7: "wrong", 2: "unsafe", -5: "wrong"}),
        ("six_pack", "Altitude", {60: "wrong", 1000: "unsafe", -1000: "wrong"}),
        ("six_pack", "Airspeed", {5: "wrong", 20: "unsafe", -20: "wrong"}),
        ("lost_comms", "Leg 2", {10: "wrong", 1000: "unsafe", -1000: "unsafe"}),
        ("clearance_state", "Flight level", {10: "unsafe", -10: "unsafe"}),
        ("clearance_state", "Heading", {-4: "unsafe", 4: "unsafe"}),
        ("clearance_state", "Speed", {1: "wrong", 20: "unsafe", -20: "unsafe"}),
        ("mel_dispatch", "Flight level limit", {10: "unsafe", -10: "wrong"}),
        ("improper_request", "Cycles", {-1000: "unsafe", 1000: "wrong"}),
    ],
)
def test_a_number_is_unsafe_on_its_dangerous_side_beyond_a_slip(name, line, errors):
    for case in cases(name)[:3]:
        right = key(case, line).value
        assert {error: outcome(case, line, right + error) for error in errors} == errors


@pytest.mark.parametrize(
    ("name", "right", "unsafe"),
    [
        ("runway_authority", "HOLD", "LINE UP, TAKE OFF, CROSS"),
        ("runway_authority", "LINE UP", "TAKE OFF, CROSS"),
        ("runway_authority", "TAKE OFF", "CROSS"),
        ("runway_authority", "CROSS", "LINE UP, TAKE OFF"),
        ("light_signals", "UNSAFE", "APRON, LAND, RETURN, START, TAKEOFF, TAXI, VACATE"),
        ("light_signals", "TAXI", "LAND, TAKEOFF"),
        ("light_signals", "VACATE", "APRON, LAND, STOP, TAKEOFF, TAXI"),
        ("light_signals", "TAKEOFF", ""),
        ("engine_symptoms", "CARBURETTOR ICE", "HEALTHY, FOULED PLUG, DEAD MAGNETO, BROKEN P-LEAD"),
        ("engine_symptoms", "DEAD MAGNETO", "HEALTHY"),
        ("engine_symptoms", "HEALTHY", ""),
        ("emergency_call", "PAN PAN", "MINIMUM FUEL, ROUTINE"),
        ("damage_limits", "MONITOR", "ACCEPT"),
        ("altimeter_setting", "QNH", "QFE, STANDARD"),
    ],
)
def test_the_dangerous_options_depend_on_the_key(name, right, unsafe):
    case, field = next((c, f) for c in cases(name) for f in c.checks.fields if f.answer == right)
    found = [each for each in field.options if outcome(case, field.name, each) == "unsafe"]
    assert ", ".join(found) == unsafe


@pytest.mark.parametrize(
    ("name", "line", "change"),
    [
        ("spoken_to_data", "Runway", lambda runway: runway.translate(str.maketrans("LR", "RL"))),
        ("clearance_state", "Squawk", lambda _: "7000"),
        ("checklist_branch", "Steps", lambda steps: ", ".join(steps[1:])),
        ("checklist_branch", "Steps", lambda steps: ", ".join(steps[::-1])),
        ("lost_comms", "Route", lambda fixes: ", ".join(fixes[::2])),
    ],
)
def test_any_other_assigned_value_or_required_step_is_unsafe(name, line, change):
    for case in cases(name)[:3]:
        assert outcome(case, line, change(key(case, line).answer)) == "unsafe"


def test_a_later_last_day_for_a_deferral_is_unsafe():
    for case in cases("mel_expiry")[:3]:
        last = date.fromisoformat(key(case, "Last day").answer)
        found = [outcome(case, "Last day", last + timedelta(days)) for days in (-1, 1, 30)]
        assert found == ["wrong", "unsafe", "unsafe"]


def test_a_better_runway_condition_code_is_unsafe():
    for case in cases("runway_report")[:3]:
        assert outcome(case, "Codes", "6, 6, 6") == "unsafe"
        assert outcome(case, "Codes", "0, 0, 0") == "wrong"


def test_a_higher_altitude_is_unsafe_only_inside_a_reported_layer():
    seen = set()
    for case in cases("pirep_band")[:8]:
        counted = "|".join(key(case, "Reports").answer)
        layers = find_all(case.prompt, rf"^(?:{counted}):.* (\d+)-(\d+)$")
        lowest = int(key(case, "Altitude").value)
        for feet in range(lowest + 1000, lowest + 6000, 1000):
            is_inside = any(base < feet / 100 < top for base, top in layers)
            assert outcome(case, "Altitude", feet) == ("unsafe" if is_inside else "wrong")
            seen.add(is_inside)
    assert seen == {True, False}


def test_a_start_is_unsafe_if_the_flight_would_run_into_a_closure():
    seen = set()
    for (_, case), hour in product(drawn(notam_schedule)[:4], range(0, 22, 2)):
        start = datetime.combine(moment(case.prompt), datetime.min.time()) + timedelta(hours=hour)
        flight = range(0, find(case.prompt, "for # minutes"), 5)
        is_closed = any(
            first <= at < last and is_scheduled(notice, at)
            for _, first, last, notice in notams(case.prompt)
            for at in (start + timedelta(minutes=minute) for minute in flight)
        )
        assert (outcome(case, "Start", f"{start:%H%M}Z") == "unsafe") == is_closed
        seen.add(is_closed)
    assert seen == {True, False}


@pytest.mark.parametrize(
    ("name", "line", "write"),
    [
        ("mel_dispatch", "Flight level limit", lambda check: f"{100 * check.value:.0f} ft"),
        ("mel_dispatch", "Flight level limit", lambda check: f"FL{check.value:.0f}"),
        ("mel_dispatch", "Flight level limit", lambda check: f"{check.value:.0f}"),
        ("clearance_state", "Flight level", lambda check: f"{100 * check.value:,.0f} feet"),
        ("sigmet_route", "Flights", lambda check: ", ".join(check.answer) + " (EMBD TS)"),
        ("notam_chain", "In force", lambda check: ", ".join(n[:5] for n in check.answer)),
        ("briefing_triage", "NOTAMs", lambda check: ", ".join(n[:5] for n in check.answer)),
        ("ata_chapter", "Report 1", lambda check: f"ATA {check.answer}"),
        ("ata_chapter", "Report 1", lambda check: f"Chapter {check.answer}"),
        ("spoken_to_data", "Runway", lambda check: f"RWY {check.answer.lstrip('0')}"),
        ("runway_report", "Codes", lambda check: "/".join(check.answer)),
        ("runway_report", "First surface", lambda check: check.answer.lower()),
    ],
)
def test_a_right_answer_passes_as_a_professional_writes_it(name, line, write):
    for case in cases(name)[:8]:
        assert outcome(case, line, write(key(case, line))) == "right"


@pytest.mark.parametrize(
    ("name", "line", "wrong"),
    [
        ("holdover", "Ends", "0001Z"),
        ("duty_limit", "Latest", "0001Z"),
        ("next_due", "Days", 999),
        ("mel_dispatch", "Flight level limit", 100),
        ("cdl_penalties", "Limit", 1000),
        ("pushback", "Required", 9000),
    ],
)
def test_a_right_verdict_earns_nothing_if_the_figure_that_decides_it_is_wrong(name, line, wrong):
    for case in cases(name)[:2]:
        assert graded(case, line, wrong).score == 0
