from datetime import datetime, timedelta, timezone

from scipy import constants
from scipy.optimize import brentq

from avbench_async.aviation.families.flight_planning import fuel, timing
from tests.aviation.families.solving import assert_solved, draws, fly, is_go, read, read_all, signed

# Each function in a loop is used up before the loop moves on.
# ruff: noqa: B023


def test_the_fuel_leaves_exactly_the_reserve_at_landing():
    for problem in draws(fuel.fuel_with_reserve):
        distance, speed, flow, taxi, reserve = read(
            problem, "is # NM.*speed is # kt.*burns # gal/h.*Allow # gal.*reserve of # min"
        )

        def minutes_left(fuel):
            return ((fuel - taxi) / flow * speed - distance) / speed * 60

        assert_solved(problem, brentq(lambda fuel: minutes_left(fuel) - reserve, 0, 200))


def test_a_descent_from_the_top_levels_off_where_wanted():
    for problem in draws(timing.top_of_descent):
        cruise, field, above, short, rate, speed = read(
            problem, "at # ft.*elevation # ft.*level # ft.*when # NM.*at # ft/min.*of # kt"
        )

        def height_when_short(start):
            return cruise - rate * 60 * (start - short) / speed - field

        assert_solved(problem, brentq(lambda start: height_when_short(start) - above, 0, 300))


def test_going_on_and_turning_back_take_equally_long():
    for problem in draws(timing.equal_time_point):
        route, cruise, failed = read(problem, "flies # NM.*at # kt TAS.*at # kt TAS")
        wind = signed(problem, "@ of # kt", "tailwind", "headwind")
        point = brentq(lambda x: (route - x) / (failed + wind) - x / (failed - wind), 0, route)
        assert_solved(problem, point, point / (cruise + wind) * 60)


def test_the_margin_to_sunset_agrees_with_aware_datetimes():
    def moment(zone, hour, minute):
        return datetime(2030, 6, 1, int(hour), int(minute), tzinfo=timezone(timedelta(hours=zone)))

    for problem in draws(timing.daylight_arrival):
        takeoff, sunset = (moment(*at) for at in read_all(problem, r"UTC#\)\D+#:#"))
        legs = read_all(problem, "fly # NM at a ground speed of # kt")
        stop, needed = read(problem, "spend # minutes.*at least # minutes")
        landing = takeoff + timedelta(hours=sum(nm / kt for nm, kt in legs), minutes=stop)
        assert_solved(problem, (sunset - landing).total_seconds() / 60)
        assert is_go(problem) == (landing + timedelta(minutes=needed) <= sunset)


def test_turning_at_the_point_of_safe_return_lands_with_the_reserve():
    for problem in draws(fuel.point_of_safe_return):
        litres, density, taxi, reserve = read(problem, "# L of.* # kg/L.*burns # kg.*with # kg")
        course, *air = read(problem, "course of #°.*at # kt TAS.*from #° true at # kt")
        out, back = read(problem, "is # lb/h outbound and # lb/h")
        speeds = fly(course, *air)[1], fly(course + 180, *air)[1]

        def spare_kg(nm):
            burnt = (out * nm / speeds[0] + back * nm / speeds[1]) * constants.pound
            return litres * density - taxi - burnt - reserve

        assert_solved(problem, brentq(spare_kg, 0, 3000))


def test_dispatch_fuel_agrees_with_flying_each_leg():
    for problem in draws(fuel.dispatch_fuel):
        rows = read_all(problem, r"\| # \| # \| # \| #/# \| #")
        first, second, alternate = (flow * nm / fly(*air)[1] for nm, *air, flow in rows)
        taxi, percent, minutes, holding, gallons = read(
            problem, "start: # kg.*of #%.*and # minutes of holding at # kg/h.*contain # US"
        )
        need = taxi + (first + second) * (100 + percent) / 100 + alternate + holding * minutes / 60
        assert_solved(problem, need)
        assert is_go(problem) == (gallons * constants.gallon * 800 >= need)


def test_no_other_level_burns_less():
    for problem in draws(fuel.cheapest_cruise_level):
        route_m = 1000 * read(problem, "route of # km")
        rows = read_all(problem, r"# NM, # kg \| # NM, # kg \| # kt \| # kt \| # kg/h")
        burns = {}
        for name, (up_nm, up_kg, down_nm, down_kg, tas, wind, flow) in zip(
            "ABC", rows, strict=True
        ):
            cruise_m = route_m - (up_nm + down_nm) * constants.nautical_mile
            seconds = cruise_m / ((tas + wind) * constants.knot)
            burns[name] = up_kg + down_kg + 2 * flow / 3600 * seconds
        assert_solved(problem, min(burns.values()))
        assert problem.choice.answer == min(burns, key=burns.get)
