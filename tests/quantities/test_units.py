import pint
import pytest

from avbench_async.quantities.units import convert, find_unit, meanings

# Each row's spellings convert among themselves. pint's name for each is the oracle.
FAMILIES = [
    {"NM": "nautical_mile", "SM": "mile", "km": "km", "m": "m", "cm": "cm", "mm": "mm"}
    | {"feet": "ft", "FL": "100 ft", "inches": "inch", "yd": "yard"},
    {"s": "s", "mins": "min", "hrs": "hour", "days": "day"},
    {"calendar months": "month", "years": "year"},
    {"KIAS": "knot", "mph": "mph", "km/h": "km/hour", "fpm": "ft/min", "fps": "ft/s"}
    | {"mps": "m/s", "feet per minute": "ft/min", "NM/min": "nautical_mile/min"},
    {"lbs": "lb", "kg": "kg", "g": "g", "tonnes": "tonne", "oz": "oz", "slug": "slug"},
    {"US gal": "gallon", "imp gal": "imperial_gallon", "L": "L", "qt": "quart", "m³": "m**3"}
    | {"cu ft": "ft**3"},
    {"gph": "gallon/hour", "lph": "L/hour", "L/min": "L/min"},
    {"pph": "lb/hour", "kg/s": "kg/s"},
    {"m²": "m**2", "sq ft": "ft**2"},
    {"inHg": "inHg", "hPa": "hPa", "mb": "mbar", "Pa": "Pa", "kPa": "kPa", "MPa": "MPa"}
    | {"bar": "bar", "atm": "atm", "mmHg": "mmHg", "psi": "psi", "ksi": "ksi", "psf": "lbf/ft**2"},
    {"N": "N", "kN": "kN", "lbf": "lbf", "kgf": "kgf"},
    {"W": "W", "kW": "kW", "MW": "MW", "shp": "hp"},
    {"lb-in": "lbf*inch", "ft·lb": "lbf*ft", "Nm": "N*m", "kN-m": "kN*m", "kg-m": "kgf*m"}
    | {"kg-mm": "kgf*mm"},
    {"°": "degree", "rad": "radian"},
    {"C": "degC", "°F": "degF", "K": "kelvin", "°R": "degR"},
]


@pytest.fixture(scope="module")
def registry():
    registry = pint.UnitRegistry()
    registry.define("flight_level = 100 ft")
    return registry


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: next(iter(family)))
def test_conversions_agree_with_pint(registry, family):
    names = {ours: theirs.replace("100 ft", "flight_level") for ours, theirs in family.items()}
    for source in names:
        for target in names:
            wanted = registry.Quantity(37.5, names[source]).to(names[target]).magnitude
            assert find_unit(source).dimension == find_unit(target).dimension
            got = convert(37.5, find_unit(source), find_unit(target))
            assert got == pytest.approx(wanted, rel=1e-6), (source, target)


@pytest.mark.parametrize(
    ("spelling", "symbol"),
    [("nm", "NM"), ("NM", "NM"), ("Nm", "N-m"), ("KT", "kt"), ("mb", "hPa"), (" kgs ", "kg")],
)
def test_aviation_spellings_keep_their_aviation_meaning(spelling, symbol):
    assert find_unit(spelling).symbol == symbol


@pytest.mark.parametrize("spelling", ["", "furlongs", "kJ/kg", "ms", "ft/s/s", "/"])
def test_unknown_spellings_have_no_unit(spelling):
    assert find_unit(spelling) is None


def test_a_pound_is_a_mass_or_a_force():
    assert [unit.dimension for unit in meanings("lb")] == ["mass", "force"]
