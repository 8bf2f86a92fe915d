"""What temperature and pressure do to clouds, thermals and altimeters."""

from typing import TYPE_CHECKING

from avbench_async.aviation.physics import interpolate
from avbench_async.aviation.slips import ALTITUDE_FT
from avbench_async.families.charts import graph_paper
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@family("easy", tags=["twins"])
def cumulus_base(draw: Draw) -> Problem:
    """Cloud base from the spread between temperature and dew point."""
    field_ft, air_c = draw.integer(1000, 5200, 10), draw.integer(18, 34)
    dew_c = draw.integer(1, 22)
    spread_c = air_c - dew_c
    draw.require(4 <= spread_c <= 17)
    base_ft = field_ft + 400 * spread_c
    mistakes = {
        "gave the height above the ground": base_ft - field_ft,
        "ignored the fall of the dew point": field_ft + 1000 * spread_c / 3,
    }
    place, wind_kt = draw.places(1)[0], draw.integer(4, 14)
    prompt = draw.worded(
        plain=f"Cumulus is forming over {place}, an upland airfield where the wind is {wind_kt} "
        f"kt. [[elevation: The airfield is {field_ft:,} ft above sea level.]] [[temperature: The "
        f"surface temperature is {air_c} °C.]] [[dew point: The dew point is {dew_c} °C.]] Rising "
        "air cools by 3 °C per 1,000 ft and its dew point falls by 0.5 °C per 1,000 ft. At what "
        "altitude above sea level is the cloud base?",
        formal="In rising air, temperature falls by 3 °C and dew point by 0.5 °C per 1,000 ft. "
        f"The mountain airfield of {place} reports:\nWind: {wind_kt} kt\n[[dew point: Dew point: "
        f"{dew_c} °C]]\n[[temperature: Temperature: {air_c} °C]]\n[[elevation: Elevation: "
        f"{field_ft:,} ft]]\nDetermine the altitude of the cumulus base above sea level.",
        hurried=f"cu popping over {place} up in the hills, wind {wind_kt} kt, [[temperature: temp "
        f"{air_c} °C,]] [[dew point: dewpoint {dew_c} °C,]] [[elevation: field elev {field_ft} "
        "ft,]] cloudbase msl? use 3 °C per 1000 ft for temp and 0.5 for dewpoint",
    )
    return Problem(
        prompt,
        f"The spread of {spread_c} °C closes by 2.5 °C per 1,000 ft, so cloud forms "
        f"{400 * spread_c:,} ft above the airfield, at {base_ft:,} ft.",
        [
            Value(
                "Cloud base",
                base_ft,
                "ft",
                tolerance=10,
                decimals=-1,
                mistakes=mistakes,
                unsafe="above",
                slip=2 * ALTITUDE_FT,
            )
        ],
    )


@family("medium", tags=["twins"])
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
    place = draw.places(1)[0]
    prompt = draw.worded(
        plain=f"You are at {place}, a mountain airfield. [[elevation: It has elevation "
        f"{field_ft:,} ft.]] The altimeter setting is {setting:.2f} inHg and the temperature is "
        f"{air_f} °F. Use these rules: standard pressure is 29.92 inHg, and 1 inHg is 1,000 ft; "
        "standard temperature is 15 °C less 2 °C per 1,000 ft of pressure altitude; density "
        "altitude is pressure altitude plus 120 ft for each °C above standard; °C = (°F − 32) / "
        "1.8. What are the pressure altitude and the density altitude?",
        formal="Determine the pressure altitude and the density altitude of the mountain airfield "
        f"of {place}.\nTemperature: {air_f} °F\nAltimeter setting: {setting:.2f} inHg\n"
        f"[[elevation: Elevation: {field_ft:,} ft]]\nTake 1,000 ft per 1 inHg from a standard of "
        "29.92 inHg, and a standard temperature of 15 °C less 2 °C per 1,000 ft of pressure "
        "altitude. Density altitude exceeds pressure altitude by 120 ft per °C above standard, "
        "and °C = (°F − 32) / 1.8.",
        hurried=f"PA and DA for {place} pls, mountain strip, [[elevation: elev {field_ft} ft,]] "
        f"altimeter {setting:.2f} inHg, {air_f} °F. use 29.92 std and 1 inHg = 1000 ft, isa 15 °C "
        "minus 2 per 1000 ft of PA, DA = PA + 120 ft per °C over isa, C = (F-32)/1.8",
    )
    return Problem(
        prompt,
        f"Pressure altitude is {field_ft:,} + 1,000 × (29.92 − {setting:.2f}) = "
        f"{pressure_ft:,.0f} ft, where standard is {standard_c:.2f} °C. The air is at "
        f"{air_c:.2f} °C, which adds {density_ft - pressure_ft:,.0f} ft.",
        [
            Value(
                name, feet, "ft", tolerance=tolerance, decimals=-1, mistakes=wrong, unsafe="below"
            )
            for name, feet, tolerance, wrong in (
                ("Pressure altitude", pressure_ft, 5, wrong_pressure),
                ("Density altitude", density_ft, 25, wrong_density),
            )
        ],
    )


@family("medium", tool_preferred=True, tags=["twins"])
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
    place = draw.places(1)[0]
    formula = (
        "The size of the altimeter's temperature error is H × (15 − T) / (273 + T − 0.00099 × A) "
        "ft, where A is the published altitude, H is its height above the airfield, and T is the "
        "reported temperature plus 0.00198 °C per foot of elevation."
    )
    prompt = draw.worded(
        plain=f"An approach to {place}, elevation {field_ft:,} ft, is flown in very cold air. "
        f"[[published altitude: It crosses its one fix at a published altitude of {fix_ft:,} "
        f"ft.]] [[temperature: The airfield reports {air_c} °C.]] The airfield's altimeter "
        f"setting is in use. {formula} What should the altimeter read for the aircraft to be "
        "truly at the published altitude?",
        formal=f"{formula} An approach to {place} is flown in severe cold, on the local altimeter "
        f"setting.\n[[temperature: Reported temperature: {air_c} °C]]\nElevation: {field_ft:,} "
        f"ft\n[[published altitude: Published altitude at the fix: {fix_ft:,} ft]]\nCalculate the "
        "indicated altitude at which the true altitude is the published one.",
        hurried=f"freezing at {place}, elev {field_ft} ft, local altimeter set, [[temperature: "
        f"theyre reporting {air_c} °C,]] [[published altitude: fix is published at {fix_ft} ft,]] "
        "what do i fly on the altimeter to really be at the published altitude? from our manual: "
        f"{formula}",
    )
    return Problem(
        prompt,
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
                slip=2 * ALTITUDE_FT,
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
