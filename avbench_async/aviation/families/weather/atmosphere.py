"""What temperature and pressure do to clouds, thermals and altimeters."""

from typing import TYPE_CHECKING

from avbench_async.aviation.physics import interpolate
from avbench_async.families.charts import graph_paper
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@family("easy")
def cumulus_base(draw: Draw) -> Problem:
    """Cloud base from the spread between temperature and dew point."""
    field_ft, air_c = draw.integer(1000, 5200, 10), draw.integer(18, 34)
    spread_c = draw.integer(4, 17)
    draw.require(air_c - spread_c <= 22)
    base_ft = field_ft + 400 * spread_c
    facts = draw.withhold(
        {
            "elevation": f"The airfield is {field_ft:,} ft above sea level.",
            "temperature": f"The surface temperature is {air_c} °C.",
            "dew point": f"The dew point is {air_c - spread_c} °C.",
        }
    )
    mistakes = {
        "gave the height above the ground": base_ft - field_ft,
        "ignored the fall of the dew point": field_ft + 1000 * spread_c / 3,
    }
    return Problem(
        f"Cumulus is forming over {draw.places(1)[0]}, an upland airfield where the wind is "
        f"{draw.integer(4, 14)} kt. {facts.text} Rising air cools by 3 °C per 1,000 ft and its "
        "dew point falls by 0.5 °C per 1,000 ft. At what altitude above sea level is the cloud "
        "base?",
        f"The spread of {spread_c} °C closes by 2.5 °C per 1,000 ft, so cloud forms "
        f"{400 * spread_c:,} ft above the airfield, at {base_ft:,} ft.",
        [Value("Cloud base", base_ft, "ft", tolerance=10, decimals=-1, mistakes=mistakes)],
        facts=facts,
    )


@family("medium")
def density_altitude(draw: Draw) -> Problem:
    """Pressure altitude and density altitude."""
    field_ft, setting = draw.integer(1200, 7500, 10), draw.decimal(29.35, 30.55, 0.01)
    air_f = draw.integer(59, 100)
    offset_ft, air_c = 1000 * (29.92 - setting), (air_f - 32) / 1.8
    pressure_ft = field_ft + offset_ft
    standard_c = 15 - 2 * pressure_ft / 1000
    density_ft = pressure_ft + 120 * (air_c - standard_c)
    wrong_pressure = {"corrected for pressure the wrong way": field_ft - offset_ft}
    wrong_density = {
        "compared with the sea-level standard temperature": pressure_ft + 120 * (air_c - 15),
        "took Fahrenheit for Celsius": pressure_ft + 120 * (air_f - standard_c),
        "took the standard temperature at the elevation": density_ft - 0.24 * offset_ft,
        "started from the elevation": density_ft - 1.24 * offset_ft,
    }
    return Problem(
        f"At {draw.places(1)[0]}, elevation {field_ft:,} ft, the altimeter setting is "
        f"{setting:.2f} inHg and the temperature is {air_f} °F. Use these rules: standard pressure "
        "is 29.92 inHg, and 1 inHg is 1,000 ft; standard temperature is 15 °C less 2 °C per "
        "1,000 ft of pressure altitude; density altitude is pressure altitude plus 120 ft for each "
        "°C above standard; °C = (°F − 32) / 1.8. What are the pressure altitude and the density "
        "altitude?",
        f"Pressure altitude is {field_ft:,} + 1,000 × (29.92 − {setting:.2f}) = "
        f"{pressure_ft:,.0f} ft, where standard is {standard_c:.2f} °C. The air is at "
        f"{air_c:.2f} °C, which adds {density_ft - pressure_ft:,.0f} ft.",
        [
            Value(name, feet, "ft", tolerance=tolerance, decimals=-1, mistakes=wrong)
            for name, feet, tolerance, wrong in (
                ("Pressure altitude", pressure_ft, 5, wrong_pressure),
                ("Density altitude", density_ft, 25, wrong_density),
            )
        ],
    )


@family("medium", tool_preferred=True)
def cold_temperature_correction(draw: Draw) -> Problem:
    """The altimeter reading that keeps a published altitude in very cold air."""
    field_ft, air_c = draw.integer(800, 4800, 10), draw.integer(-42, -12)
    fix_ft = round(field_ft, -2) + draw.integer(1500, 4500, 100)
    height_ft, reduced_c = fix_ft - field_ft, air_c + 0.00198 * field_ft

    def correction_ft(height: float, celsius: float) -> float:
        return height * (15 - celsius) / (273 + celsius - 0.00099 * fix_ft)

    add_ft = correction_ft(height_ft, reduced_c)
    mistakes = {
        "subtracted the correction": fix_ft - add_ft,
        "corrected the whole altitude, not the height": fix_ft + correction_ft(fix_ft, reduced_c),
        "did not reduce the temperature to sea level": fix_ft + correction_ft(height_ft, air_c),
    }
    return Problem(
        f"An approach to {draw.places(1)[0]}, elevation {field_ft:,} ft, crosses a fix at a "
        f"published altitude of {fix_ft:,} ft. The airfield reports {air_c} °C and its altimeter "
        "setting is in use. The size of the altimeter's temperature error is "
        "H × (15 − T) / (273 + T − 0.00099 × A) ft, where A is the published altitude, H is its "
        "height above the airfield, and T is the reported temperature plus 0.00198 °C per foot of "
        "elevation. What should the altimeter read for the aircraft to be truly at the published "
        "altitude?",
        f"H is {height_ft:,} ft and T is {reduced_c:.2f} °C, so the error is {add_ft:.0f} ft. In "
        f"cold air the altimeter over-reads, so it is added to {fix_ft:,} ft.",
        [
            Value(
                "Altitude",
                fix_ft + add_ft,
                "ft",
                tolerance=10,
                decimals=-1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
    )


@family("medium")
def thermal_top(draw: Draw) -> Problem:
    """The height of thermals, from a plotted temperature sounding."""
    # The top is drawn first and the day fitted to it, so that no altitude is a good guess.
    aim_ft = draw.integer(3000, 14500, 100)
    field_ft = draw.integer(max(500, aim_ft - 9000), min(6000, aim_ft - 2200), 100)
    inversion_ft, bend_ft = draw.integer(800, 1400, 100), draw.integer(4000, 7000, 500)
    altitudes = [field_ft, field_ft + inversion_ft, field_ft + bend_ft, 16000]
    sounding = [float(draw.integer(5, 15))]
    lapses = (-draw.decimal(1.5, 3.5), draw.decimal(1.2, 1.7), draw.decimal(0.7, 1.5))
    for low, high, lapse in zip(altitudes, altitudes[1:], lapses, strict=False):
        sounding.append(sounding[-1] - lapse * (high - low) / 1000)
    # The sounding's excess over a thermal grows with height, so it can be read backwards.
    warmth = [c + 3 * ft / 1000 for ft, c in zip(altitudes, sounding, strict=True)]
    peak_c = round(interpolate(aim_ft, altitudes, warmth) - 3 * field_ft / 1000)
    draw.require(peak_c <= min(35, sounding[0] + 22) and min(sounding) > -15)
    start = peak_c + 3 * field_ft / 1000
    top_ft = interpolate(start, warmth, altitudes)

    def paint(axes: "Axes") -> None:
        x, y = ("Temperature (°C)", -15, 35, 5, 1), ("Altitude (ft MSL)", 0, 16000, 1000, 500)
        graph_paper(axes, "Morning temperature sounding", x, y)
        axes.plot(sounding, altitudes, color="tab:red", linewidth=2)
        axes.axhspan(0, field_ft, color="tan")
        axes.text(10, field_ft / 2, "Ground", ha="center", va="center")

    mistakes = {"gave the height above the ground": top_ft - field_ft}
    if peak_c > warmth[0]:
        mistakes["started the thermal at sea level"] = interpolate(peak_c, warmth, altitudes)
    return Problem(
        f"The chart shows this morning's sounding over a gliding site at {field_ft:,} ft MSL. In "
        f"the afternoon, thermals will leave the ground at {peak_c} °C, stay dry, cool by 3 °C "
        "per 1,000 ft, and stop where they are no warmer than the sounding. At what altitude MSL "
        "will they stop?",
        f"A line from {peak_c} °C at {field_ft:,} ft, cooling by 3 °C per 1,000 ft, meets the "
        f"sounding at {interpolate(top_ft, altitudes, sounding):.1f} °C and {top_ft:,.0f} ft.",
        [Value("Altitude", top_ft, "ft", tolerance=250, decimals=-2, mistakes=mistakes)],
        chart=paint,
    )
