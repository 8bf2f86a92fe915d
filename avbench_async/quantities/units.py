"""Units as pilots and engineers spell them.

To add one, add a row to `_TABLE`. Any two of them make a rate (`gal/h`, `feet per NM`), so a rate
needs a row only for a spelling of its own, such as `gph`.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import pi


@dataclass(frozen=True, slots=True)
class Unit:
    """A value in this unit is `value * scale + offset` in the base unit of its `dimension`."""

    symbol: str
    dimension: str
    scale: float
    offset: float = 0.0


_FT, _IN, _NM, _SM = 0.3048, 0.0254, 1852.0, 1609.344
_LB, _GAL, _G = 0.45359237, 3.785411784, 9.80665
_LBF = _LB * _G

# dimension: {spellings, with the symbol first: size}. Case, dots, hyphens, spaces and a plural `s`
# are ignored. A spelling in two rows is ambiguous: the check's dimension says which is meant.
_TABLE: dict[str, dict[str, float]] = {
    "length": {
        "NM, nmi, nautical mile, naut mi": _NM,
        "SM, mi, mile, statute mile": _SM,
        "km, kilometer, kilometre": 1000,
        "m, meter, metre": 1,
        "cm, centimeter, centimetre": 0.01,
        "mm, millimeter, millimetre": 0.001,
        "ft, foot, feet, '": _FT,
        "FL, flight level": 100 * _FT,
        'in, inch, inches, "': _IN,
        "yd, yard": 3 * _FT,
    },
    "time": {
        "s, sec, second": 1,
        "min, minute, m": 60,
        "h, hr, hour, full hour, consecutive hour": 3600,
        "day, full day, calendar day, consecutive day": 86400,
        "week": 7 * 86400,
    },
    "calendar": {"month, calendar month": 1, "year, yr, calendar year": 12},
    "length/time": {
        "kt, kn, knot, KIAS, KCAS, KTAS, KEAS": _NM / 3600,
        "mph": _SM / 3600,
        "km/h, kph, kmh, kmph": 1 / 3.6,
        "fpm": _FT / 60,
        "fps": _FT,
        "mps": 1,
    },
    "mass": {
        "lb, lbm, pound": _LB,
        "kg, kilo, kilogram, kilogramme": 1,
        "g, gram": 0.001,
        "t, tonne, metric ton": 1000,
        "oz, ounce": _LB / 16,
        "slug": _LBF / _FT,
    },
    "volume": {
        "gal, gallon, USG, US gal, US gallon": _GAL,
        "imp gal, imperial gallon": 4.54609,
        "L, ltr, liter, litre": 1,
        "qt, quart": _GAL / 4,
        "m3, cubic meter, cubic metre": 1000,
        "ft3, cu ft, cubic foot, cubic feet": 1000 * _FT**3,
    },
    "volume/time": {"gph": _GAL / 3600, "lph": 1 / 3600},
    "mass/time": {"pph": _LB / 3600},
    "area": {
        "m2, sq m, square meter, square metre": 1,
        "ft2, sq ft, square foot, square feet": _FT**2,
    },
    "pressure": {
        'inHg, "Hg, inches Hg, inch of mercury, inches of mercury, in, inches, "': 3386.389,
        "hPa, mb, mbar, hectopascal, millibar": 100,
        "Pa, pascal, N/m2": 1,
        "kPa, kilopascal": 1e3,
        "MPa, megapascal, N/mm2": 1e6,
        "bar": 1e5,
        "atm, atmosphere": 101325,
        "mmHg": 133.322387,
        "psi, psia, psid, lb/in2, lbf/in2, pounds per square inch": _LBF / _IN**2,
        "ksi": 1000 * _LBF / _IN**2,
        "psf, lb/ft2, lbf/ft2, lb/sq ft, pounds per square foot": _LBF / _FT**2,
    },
    "force": {
        "N, newton": 1,
        "kN, kilonewton": 1000,
        "lbf, pound force, pounds force, lb, pound": _LBF,
        "kgf": _G,
    },
    "power": {
        "W, watt": 1,
        "kW, kilowatt": 1e3,
        "MW, megawatt": 1e6,
        "hp, bhp, shp, horsepower": 550 * _FT * _LBF,
    },
    "moment": {
        "lb-in, in-lb, lbf-in, in-lbf, pound-inch, pound-inches, inch-pound": _LBF * _IN,
        "lb-ft, ft-lb, lbf-ft, ft-lbf, pound-foot, pound-feet, foot-pound": _LBF * _FT,
        "N-m, newton-meter, newton-metre": 1,
        "kN-m": 1000,
        "kg-m, kilogram-meter, kilogram-metre": _G,
        "kg-mm": _G / 1000,
    },
    "angle": {"deg, °, degree, °T, °M": 1, "rad, radian": 180 / pi},
    "ratio": {"%, percent, per cent, pct": 0.01},
    "rotation": {"rpm": 1},
}
_TEMPERATURES = {
    "°C, C, degC, deg Celsius, degrees C, Celsius, °Celsius, degree Celsius, degrees Celsius, "
    "centigrade, degrees centigrade": (1, 273.15),
    "°F, F, degF, degrees F, Fahrenheit, °Fahrenheit, degree Fahrenheit, degrees Fahrenheit": (
        5 / 9,
        459.67 * 5 / 9,
    ),
    "K, °K, kelvin, degrees Kelvin": (1, 0),
    "°R, Rankine, degrees Rankine": (5 / 9, 0),
}
_IGNORED = str.maketrans("²³º", "23°", " .-·⋅*^_")
_PER = re.compile(r"/| per | an? ")


def _key(spelling: str) -> str:
    return spelling.translate(_IGNORED).lower().replace("lbs", "lb")


def _index() -> dict[str, tuple[Unit, ...]]:
    rows = [(s, d, size, 0.0) for d, sizes in _TABLE.items() for s, size in sizes.items()]
    rows += [(s, "temperature", *scale) for s, scale in _TEMPERATURES.items()]
    index: dict[str, tuple[Unit, ...]] = {}
    for row, dimension, scale, offset in rows:
        spellings = row.split(", ")
        unit = Unit(spellings[0], dimension, scale, offset)
        for key in map(_key, spellings):
            index[key] = (*index.get(key, ()), unit)
    # One-letter symbols take no plural: `ms` is not metres.
    return {f"{key}s": units for key, units in index.items() if len(key) > 1} | index


_UNITS = _index()


@lru_cache(maxsize=4096)
def meanings(spelling: str) -> tuple[Unit, ...]:
    """Every unit that `spelling` can mean, the usual one first: `lb` is a mass or a force."""
    if units := _UNITS.get(_key(spelling)):
        # Only case tells `Nm` from `NM`, and `kN` from `kn`.
        cased = spelling.translate(_IGNORED)
        return tuple(sorted(units, key=lambda unit: unit.symbol.translate(_IGNORED) != cased))
    parts = [_UNITS.get(_key(part), ()) for part in _PER.split(spelling)]
    if len(parts) != 2:
        return ()
    return tuple(
        Unit(f"{a.symbol}/{b.symbol}", f"{a.dimension}/{b.dimension}", a.scale / b.scale)
        for a in parts[0]
        for b in parts[1]
    )


def find_unit(spelling: str) -> Unit | None:
    """The unit that `spelling` usually means, or None if the table does not have it."""
    units = meanings(spelling.strip())
    return units[0] if units else None


def convert(value: float, source: Unit, target: Unit) -> float:
    """Express `value` in `target`, which must have the dimension of `source`."""
    if source is target:
        return value
    return (value * source.scale + source.offset - target.offset) / target.scale
