"""Scenes and keys that a professional could sign, and that give no answer away."""

import re
from collections import Counter
from datetime import date
from itertools import combinations

from avbench_async.aviation.operations import air_traffic, deferrals, ground, rules_of_the_air
from avbench_async.aviation.operations.mel import draw_mel
from avbench_async.aviation.operations.notices import effects
from avbench_async.aviation.operations.radio import calls, frequency
from avbench_async.aviation.operations.weather import en_route
from avbench_async.families.draw import Draw
from tests.aviation.solving import DATE, day, drawn, find, find_all, heard, items, rows

VITAL = (
    "engine generator|wheel brake|fire loop|VHF radio|air conditioning pack|pitot heater|"
    "transponder|fuel boost pump|outflow valve|passenger oxygen|igniter|inertial|hydraulic pump"
)


def most_common_share(values):
    counts = Counter(values)
    return max(counts.values()) / counts.total()


def test_an_mel_never_lets_vital_equipment_be_wholly_out_or_wait_long():
    for seed in range(20):
        items_by_name = draw_mel(Draw(str(seed), 0), 80)
        vital = [item for name, item in items_by_name.items() if re.search(VITAL, name)]
        assert len(vital) == VITAL.count("|") + 1
        assert all(item.required == item.installed - 1 > 0 for item in vital)
        assert all(i.category != "D" for i in vital if re.search("brake|fire|generator", i.name))


def test_an_mel_item_needs_only_an_item_of_its_own_chapter():
    needing = [item for item in draw_mel(Draw("1", 0), 80).values() if item.needs]
    assert len(needing) > 20
    assert all(item.needs[:2] == item.number[:2] and item.needs != item.number for item in needing)


def test_a_terrain_warning_comes_at_the_height_of_mountains():
    lines = [line for _, case in drawn(air_traffic.tcas_response) for line in items(case.prompt)]
    heights = [find(line, "level at # ft") for line in lines if "pull up" in line]
    assert heights
    assert max(heights) <= 12_000


def test_goods_that_react_are_never_passed_in_one_hold():
    reacting = ("petrol|acetone|kerosene|ethanol", "nitrate|permanganate"), ("cyanide", "acid")
    for problem, _ in drawn(ground.dangerous_goods, 100):
        passed = [r for r in rows(problem.prompt, r"P\d") if r[0] not in problem.fields[0].answer]
        for one, other in combinations(passed, 2):
            goods = f"{one[1]}, {other[1]}" if one[2] == other[2] else ""
            assert not any(re.search(a, goods) and re.search(b, goods) for a, b in reacting)


def test_a_runway_is_not_frozen_and_thawing_at_once():
    for problem, _ in drawn(effects.runway_report):
        text = problem.prompt
        assert not (re.search("FROST|DRY SNOW", text) and re.search("SLUSH|WATER", text))


def test_an_aeroplane_that_points_at_you_from_dead_ahead_is_on_a_collision_course():
    for problem, _ in drawn(rules_of_the_air.night_traffic):
        for number, line in enumerate(items(problem.prompt), 1):
            is_ahead = (
                min(abs((bearing + 180) % 360 - 180) for bearing in find_all(line, "#°")) < 10
            )
            if "a red and a green" in line:
                assert is_ahead == (str(number) in problem.fields[-1].answer)


def test_no_fixed_gap_from_today_finds_the_last_day_of_a_deferral():
    gaps = [
        date.fromisoformat(p.fields[1].answer) - day(find(p.prompt, f"Today is {DATE}"))
        for p, _ in drawn(deferrals.mel_expiry, 100)
    ]
    assert most_common_share(gaps) <= 0.35


def test_no_fixed_climb_finds_the_altitude_that_is_clear_of_the_reports():
    problems = [problem for problem, _ in drawn(en_route.pirep_band, 100)]
    climbs = [p.values[0].value - find(p.prompt, "from # ft up") for p in problems]
    assert most_common_share(climbs) <= 0.35


def test_the_assigned_heading_has_no_fixed_place_among_those_that_a_flight_hears():
    is_last = []
    for problem, _ in drawn(frequency.clearance_state, 8):
        text = heard(problem.prompt)
        own = find(text, "squawk is (.*) assigned")
        is_last.append(find_all(text, f"{own}, .*heading #")[-1] == problem.values[1].value)
    assert set(is_last) == {True, False}


def test_the_last_figure_of_an_atis_is_not_always_the_qnh():
    lasts = [find(p.prompt, r'(\w+)\."') for p, _ in drawn(calls.spoken_to_data)]
    assert {"metres", "feet"} < set(lasts)


def test_no_altitude_of_the_clearance_is_right_for_most_legs_after_a_radio_failure():
    problems = [problem for problem, _ in drawn(air_traffic.lost_comms, 100)]
    copied = [v.value in find(p.prompt, "Maintain #, expect #") for p in problems for v in p.values]
    assert 0.15 < sum(copied) / len(copied) < 0.35
