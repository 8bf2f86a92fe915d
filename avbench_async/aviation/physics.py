"""The constants, atmosphere, wind and interpolation that the topics share. Angles are degrees."""

import math
from bisect import bisect_right
from collections.abc import Sequence

G_M_S2 = 9.80665
R_AIR = 287.053  # J/(kg K)
GAMMA_AIR = 1.4
ZERO_C_K = 273.15
SEA_LEVEL_K = 288.15
SEA_LEVEL_PA = 101_325.0
SEA_LEVEL_KG_M3 = 1.225
LAPSE_K_M = 0.0065
TROPOPAUSE_M = 11_000.0

# The rounded forms that prompts quote.
M_PER_FT = 0.3048
FT_PER_NM = 6076
KM_PER_NM = 1.852
SM_PER_NM = 1.151
M_S_PER_KT = 0.5144
LB_PER_KG = 2.2046
L_PER_GAL = 3.785


def sin(degrees: float) -> float:
    return math.sin(math.radians(degrees))


def cos(degrees: float) -> float:
    return math.cos(math.radians(degrees))


def tan(degrees: float) -> float:
    return math.tan(math.radians(degrees))


def bearing(east: float, north: float) -> float:
    """The direction of a vector, clockwise from north."""
    return math.degrees(math.atan2(east, north)) % 360


def turn(start: float, end: float) -> float:
    """The short turn from one direction to another; positive is to the right."""
    return (end - start + 180) % 360 - 180


def compass(degrees: float) -> str:
    """A direction as pilots write it, from 001 to 360."""
    return f"{round(degrees) % 360 or 360:03d}"


def isa_temperature_k(altitude_m: float) -> float:
    """Standard temperature at a geopotential altitude of up to 20 km."""
    return SEA_LEVEL_K - LAPSE_K_M * min(altitude_m, TROPOPAUSE_M)


def isa_pressure_pa(altitude_m: float) -> float:
    """Standard pressure at a geopotential altitude of up to 20 km."""
    kelvin = isa_temperature_k(altitude_m)
    below = math.pow(kelvin / SEA_LEVEL_K, G_M_S2 / (LAPSE_K_M * R_AIR))
    above = math.exp(-G_M_S2 * max(altitude_m - TROPOPAUSE_M, 0) / (R_AIR * kelvin))
    return SEA_LEVEL_PA * below * above


def isa_density_kg_m3(altitude_m: float) -> float:
    return isa_pressure_pa(altitude_m) / (R_AIR * isa_temperature_k(altitude_m))


def speed_of_sound_m_s(kelvin: float) -> float:
    return math.sqrt(GAMMA_AIR * R_AIR * kelvin)


def wind_components(course: float, wind_from: float, speed: float) -> tuple[float, float]:
    """The headwind, and the crosswind from the right."""
    return speed * cos(wind_from - course), speed * sin(wind_from - course)


def wind_triangle(course: float, tas: float, wind_from: float, speed: float) -> tuple[float, float]:
    """The wind correction angle (positive to the right) and the ground speed along `course`."""
    headwind, crosswind = wind_components(course, wind_from, speed)
    correction = math.degrees(math.asin(crosswind / tas))
    return correction, tas * cos(correction) - headwind


def interpolate(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Read a table with ascending `xs` linearly. It is never extrapolated."""
    if not xs[0] <= x <= xs[-1]:
        raise ValueError(f"{x} is outside the table, which runs from {xs[0]} to {xs[-1]}")
    upper = min(bisect_right(xs, x), len(xs) - 1)
    share = (x - xs[upper - 1]) / (xs[upper] - xs[upper - 1])
    return ys[upper - 1] + share * (ys[upper] - ys[upper - 1])
