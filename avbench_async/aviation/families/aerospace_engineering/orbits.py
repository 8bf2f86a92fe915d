"""Circular orbits, and transfers between them."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from avbench_async.aviation.physics import G_M_S2, KM_PER_NM, LB_PER_KG
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, decision

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class _Body:
    """A planet or moon, and the highest orbit that is drawn round it."""

    name: str
    radius_km: int
    mu_km3_s2: int
    highest_km: int

    @property
    def constants(self) -> str:
        return (
            f"Take {self.name} as a sphere of radius {self.radius_km:,} km with a gravitational "
            f"parameter of {self.mu_km3_s2:,} km³/s²."
        )

    def period_min(self, radius_km: float) -> float:
        return 2 * math.pi * math.sqrt(radius_km**3 / self.mu_km3_s2) / 60


_EARTH = _Body("the Earth", 6378, 398_600, 20_000)
_BODIES = (
    _EARTH,
    _Body("the Moon", 1737, 4903, 4000),
    _Body("Mars", 3390, 42_828, 9000),
    _Body("Venus", 6052, 324_859, 16_000),
)


@family("easy", tool_preferred=True, tags=["twins"])
def orbit_period(draw: Draw) -> Problem:
    """The period of a circular orbit."""
    body = draw.pick(_BODIES)
    altitude_km = draw.integer(300, body.highest_km)
    radius_km = body.radius_km + altitude_km
    minutes = body.period_min(radius_km)
    mistakes = {
        "took the altitude as the radius": body.period_min(altitude_km),
        "ignored the altitude": body.period_min(body.radius_km),
    }
    tolerance = max(0.2, 0.0007 * minutes)
    prompt = draw.worded(
        plain=f"A satellite is in a circular orbit round {body.name}. [[height of the orbit: It "
        f"is {altitude_km:,} km above the surface.]] {body.constants} What is the satellite's "
        "orbital period?",
        formal=f"{body.constants} A satellite circles it.\n[[height of the orbit: Height of the "
        f"circular orbit above the surface: {altitude_km:,} km]]\nCalculate the period of the "
        "orbit.",
        hurried=f"sat in a circular orbit round {body.name}, [[height of the orbit: altitude "
        f"{altitude_km} km,]] body radius {body.radius_km} km, mu {body.mu_km3_s2} km³/s². period?",
    )
    return Problem(
        prompt,
        f"The orbit's radius is {radius_km:,} km, and 2π √(r³/μ) = {60 * minutes:,.0f} s.",
        [Value("Period", minutes, "min", tolerance=tolerance, decimals=1, mistakes=mistakes)],
    )


def _hohmann_burns_m_s(low_km: float, high_km: float) -> tuple[float, float]:
    """The two burns between circular orbits of these radii."""
    low, high = (1000 * math.sqrt(_EARTH.mu_km3_s2 / radius) for radius in (low_km, high_km))
    axis_km = (low_km + high_km) / 2
    return low * (math.sqrt(high_km / axis_km) - 1), high * (1 - math.sqrt(low_km / axis_km))


@family("hard", tool_preferred=True)
def hohmann_propellant(draw: Draw) -> Problem:
    """The propellant that a Hohmann transfer needs, against what is on board."""
    low_nm, high_km = draw.integer(140, 420, 5), draw.integer(1500, 14_000, 50)
    start_lb, impulse_s = draw.integer(2500, 12_000, 50), draw.integer(285, 330)
    radii = _EARTH.radius_km + low_nm * KM_PER_NM, _EARTH.radius_km + high_km
    first, second = _hohmann_burns_m_s(*radii)
    start_kg, exhaust = start_lb / LB_PER_KG, impulse_s * G_M_S2

    def burned_kg(change_m_s: float) -> float:
        return start_kg * (1 - math.exp(-change_m_s / exhaust))

    needed = burned_kg(first + second)
    aboard_kg = round(needed * (1 + draw.sign() * draw.decimal(0.03, 0.1, 0.01)))
    mistakes = {
        "forgot the second burn": burned_kg(first),
        "started both burns at the full mass": burned_kg(first) + burned_kg(second),
        "took the starting mass as the final mass": needed * start_kg / (start_kg - needed),
        "took nautical miles as kilometres": burned_kg(
            sum(_hohmann_burns_m_s(_EARTH.radius_km + low_nm, radii[1]))
        ),
    }
    return Problem(
        f"A spacecraft of {start_lb:,} lb, propellant included, is in a circular orbit {low_nm} NM "
        f"above the surface, inclined at {draw.integer(28, 98)}°. It is to make a Hohmann "
        f"transfer, with two instantaneous burns, to a circular orbit {high_km:,} km above the "
        f"surface in the same plane. Its engine has a specific impulse of {impulse_s} s. "
        f"{_EARTH.constants} Use g₀ = {G_M_S2} m/s², 1 NM = {KM_PER_NM} km and 1 kg = {LB_PER_KG} "
        "lb. How much propellant does the transfer burn? The transfer is GO only if the "
        f"{aboard_kg:,} kg of propellant on board is enough.",
        f"Between radii of {radii[0]:,.0f} and {radii[1]:,} km the burns are {first:,.1f} and "
        f"{second:,.1f} m/s. With an exhaust speed of {exhaust:,.0f} m/s, the rocket equation "
        f"takes {needed:,.1f} kg from the starting {start_kg:,.1f} kg.",
        [
            Value(
                "Propellant",
                needed,
                "kg",
                tolerance=max(1, 0.004 * needed),
                mistakes=mistakes,
                unsafe="below",
            )
        ],
        decision(needed <= aboard_kg),
    )
