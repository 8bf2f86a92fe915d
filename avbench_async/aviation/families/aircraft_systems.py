"""Hydraulic, electrical, engine, pressurisation and oxygen systems."""

import math

from avbench_async.aviation.physics import M_PER_FT, ZERO_C_K, isa_pressure_pa
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, decision

_HPA_PER_PSI = 68.95
_PSI_PER_BAR = 14.504
_AMBIENT_PSI = 14.7
_CUBIC_IN_PER_L = 61.02
# Wire of 16 to 8 gauge: ohms per 1,000 ft, and the most amps that it is given to carry.
_WIRES = ((4.81, 10), (3.06, 15), (2.02, 20), (1.26, 30), (0.7, 40))


@family("easy", tags=["twins"])
def gear_extension_time(draw: Draw) -> Problem:
    """The time that a hydraulic pump needs to fill its actuators."""
    bore, stroke, flow = draw.decimal(2, 3.5, 0.05), draw.decimal(10, 22, 0.25), draw.decimal(3, 8)
    volume = 3 * math.pi / 4 * bore**2 * stroke
    seconds = 60 * volume / (231 * flow)
    draw.require(6 < seconds < 25)
    mistakes = {"filled one actuator only": seconds / 3, "took the bore as a radius": seconds * 4}
    prompt = draw.worded(
        plain="A landing gear is lowered by three identical hydraulic actuators, with fluid "
        f"acting on the full face of each piston. [[bore: Each has a bore of {bore:g} in.]] "
        f"[[stroke: Each moves through a stroke of {stroke:g} in.]] [[pump's flow: The pump "
        f"delivers {flow} gal/min in total.]] There is no leakage, and a gallon is 231 cubic "
        "inches. How long does it take to extend all three?",
        formal="One pump extends three identical landing gear actuators, acting on the full "
        f"piston area without leakage.\n[[pump's flow: Pump delivery: {flow} gal/min]]\n[[stroke: "
        f"Stroke of each actuator: {stroke:g} in]]\n[[bore: Bore of each actuator: {bore:g} in]]\n"
        "Taking a gallon as 231 cubic inches, calculate the time to extend all three.",
        hurried=f"gear has three identical actuators on one pump, [[bore: bore {bore:g} in,]] "
        f"[[stroke: stroke {stroke:g} in,]] [[pump's flow: pump does {flow} gal/min,]] full "
        "piston face, no leaks, 231 cu in per gal. how long to extend all three",
    )
    return Problem(
        prompt,
        f"The pistons sweep 3 × π/4 × {bore:g}² × {stroke:g} = {volume:.1f} cubic inches, and the "
        f"pump delivers {231 * flow / 60:.2f} of them a second.",
        [Value("Time", seconds, "s", tolerance=0.1, decimals=1, mistakes=mistakes)],
    )


@family("easy", tags=["twins"])
def wire_voltage_drop(draw: Draw) -> Problem:
    """The voltage lost in a feed and its return wire."""
    ohms_per_kft, most_a = draw.pick(_WIRES)
    amps, run_ft = draw.decimal(0.4 * most_a, most_a), draw.decimal(10, 45, 0.5)
    ohms = 2 * run_ft * ohms_per_kft / 1000
    drop = amps * ohms
    # An intermittent load on a 28 V bus is usually allowed to lose 2 V.
    draw.require(0.4 < drop < 2)
    mistakes = {"forgot the return wire": drop / 2, "gave the voltage at the load": 28 - drop}
    prompt = draw.worded(
        plain="In a composite aircraft, a pump motor runs from a 28 V bus. [[current: It draws "
        f"{amps:g} A.]] [[length of the wires: Its feed wire is {run_ft:g} ft long, and so is its "
        f"return wire.]] Each wire has a resistance of {ohms_per_kft} ohms per 1,000 ft. How much "
        "voltage is lost in the wiring?",
        formal="A pump motor is connected to a 28 V bus by a feed wire and a return wire, both of "
        f"{ohms_per_kft} ohms per 1,000 ft.\n[[length of the wires: Length of each wire: "
        f"{run_ft:g} ft]]\n[[current: Current drawn: {amps:g} A]]\nCalculate the total voltage "
        "drop in the two wires.",
        hurried="pump motor on a 28 V bus, composite airframe so it has a return wire too, "
        f"[[current: pulls {amps:g} A,]] [[length of the wires: run is {run_ft:g} ft each way,]] "
        f"wire is {ohms_per_kft} ohm per 1000 ft. total volt drop?",
    )
    return Problem(
        prompt,
        f"The {2 * run_ft:g} ft of wire has {ohms:.4f} ohms and carries {amps:g} A.",
        [Value("Voltage drop", drop, "V", tolerance=0.01, decimals=2, mistakes=mistakes)],
    )


@family("easy", tags=["twins"])
def shaft_power(draw: Draw) -> Problem:
    """A turboprop's shaft power from its torque and gearing."""
    torque, ratio = draw.integer(900, 3200, 10), draw.decimal(15, 19)
    turbine_rpm = draw.integer(28_000, 33_000, 100)
    propeller_rpm = turbine_rpm / ratio
    power_hp = 2 * math.pi * propeller_rpm * torque / 33_000
    mistakes = {
        "used the turbine's speed": power_hp * ratio,
        "left out 2π": power_hp / (2 * math.pi),
    }
    prompt = draw.worded(
        plain="A turboprop's power turbine drives the propeller through a reduction gear. "
        f"[[turbine's speed: The turbine turns at {turbine_rpm:,} rpm.]] [[gear ratio: The "
        f"reduction is {ratio} to 1.]] [[torque: The torque at the propeller shaft is {torque:,} "
        "lb-ft.]] One horsepower is 33,000 ft-lb of work a minute. What power does the propeller "
        "shaft carry?",
        formal="Calculate the shaft horsepower of a geared turboprop, given that one horsepower "
        f"is 33,000 ft-lb a minute.\n[[torque: Propeller shaft torque: {torque:,} lb-ft]]\n[[gear "
        f"ratio: Reduction from turbine to propeller: {ratio} to 1]]\n[[turbine's speed: Power "
        f"turbine speed: {turbine_rpm:,} rpm]]\nThe power is that at the propeller shaft.",
        hurried=f"geared turboprop, [[turbine's speed: power turbine at {turbine_rpm} rpm,]] "
        f"[[gear ratio: reduction {ratio} to 1,]] [[torque: prop shaft torque {torque} lb-ft,]] "
        "how many hp at the prop shaft? (a hp = 33000 ft-lb/min)",
    )
    return Problem(
        prompt,
        f"The propeller turns at {propeller_rpm:,.1f} rpm, so the power is 2π × "
        f"{propeller_rpm:,.1f} × {torque:,} / 33,000.",
        [Value("Power", power_hp, "hp", tolerance=2, mistakes=mistakes)],
    )


def _pressure_altitude_ft(hpa: float) -> float:
    return 145_442 * (1 - math.pow(hpa / 1013.25, 1 / 5.2559))


@family("medium", tool_preferred=True, tags=["twins"])
def cabin_altitude(draw: Draw) -> Problem:
    """The cabin altitude that a pressure differential can hold."""
    level, differential = draw.integer(180, 360), draw.decimal(3.3, 8.6, 0.01)
    outside_hpa = isa_pressure_pa(level * 100 * M_PER_FT) / 100
    added_hpa = differential * _HPA_PER_PSI
    cabin_ft = _pressure_altitude_ft(outside_hpa + added_hpa)
    draw.require(2000 < cabin_ft < 10_000)
    mistakes = {
        "took the differential from sea-level pressure": _pressure_altitude_ft(1013.25 - added_hpa),
        "took psi as inches of mercury": _pressure_altitude_ft(outside_hpa + differential * 33.86),
    }
    prompt = draw.worded(
        plain="An aircraft climbs with its cabin at the maximum differential. [[flight level: It "
        f"is now passing through FL{level}.]] [[pressure differential: It holds a differential of "
        f"{differential} psi.]] At a pressure altitude of h feet, the pressure in hPa is 1013.25 "
        f"× (1 − h / 145,442)^5.2559, and 1 psi = {_HPA_PER_PSI} hPa. What is the cabin altitude "
        "now?",
        formal="Pressure at a pressure altitude of h feet is 1013.25 × (1 − h / 145,442)^5.2559 "
        f"hPa, and 1 psi = {_HPA_PER_PSI} hPa.\n[[pressure differential: Cabin differential "
        f"pressure: {differential} psi]]\n[[flight level: Level of the aircraft: FL{level}]]\n"
        "Determine the cabin altitude of this pressurised aircraft.",
        hurried=f"whats our cabin alt? [[flight level: we're at FL{level},]] [[pressure "
        f"differential: cabin diff {differential} psi,]] use p = 1013.25*(1 - h/145442)^5.2559 "
        f"hPa with h in ft, 1 psi = {_HPA_PER_PSI} hPa",
    )
    return Problem(
        prompt,
        f"The outside pressure is {outside_hpa:.1f} hPa and the differential {added_hpa:.1f} hPa, "
        f"so the cabin is at {outside_hpa + added_hpa:.1f} hPa. Solving the formula for h gives "
        f"{cabin_ft:,.0f} ft.",
        [
            Value(
                "Cabin altitude",
                cabin_ft,
                "ft",
                tolerance=25,
                decimals=-1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
    )


@family("medium")
def oxygen_duration(draw: Draw) -> Problem:
    """How long a part-filled oxygen cylinder supplies the occupants."""
    full_l, gauge_psi = draw.integer(680, 2200, 20), draw.integer(900, 1700, 50)
    reserve_psi, passengers = draw.integer(200, 400, 50), draw.integer(2, 5)
    pilot_flow, passenger_flow = draw.decimal(1.8, 2.5), draw.decimal(1.1, 1.7)
    usable_l = full_l * (gauge_psi - reserve_psi) / 1850
    flow = pilot_flow + passengers * passenger_flow
    minutes = usable_l / flow
    draw.require(45 < minutes < 240)
    needed = 5 * round((minutes + draw.sign() * draw.integer(7, 20)) / 5)
    mistakes = {
        "used up the reserve": full_l * gauge_psi / 1850 / flow,
        "assumed a full cylinder": full_l * (1850 - reserve_psi) / 1850 / flow,
        "forgot the pilot": usable_l / (flow - pilot_flow),
    }
    prompt = draw.worded(
        plain=f"An oxygen cylinder delivers {full_l:,} L as its gauge falls from 1,850 psi to "
        f"zero, in proportion to the pressure. The gauge reads {gauge_psi:,} psi, and "
        f"{reserve_psi} psi must remain in reserve. The pilot uses {pilot_flow} L/min, and each "
        f"of {passengers} passengers {passenger_flow} L/min. How long does the usable oxygen "
        f"last? The flight needs it for {needed} min, and is GO only if it lasts that long.",
        formal=f"A flight is GO only if its usable oxygen lasts {needed} min. The cylinder's "
        f"contents are proportional to gauge pressure, and are {full_l:,} L at 1,850 psi.\n"
        f"Present pressure: {gauge_psi:,} psi\nPressure to be kept in reserve: {reserve_psi} psi\n"
        f"Pilot's consumption: {pilot_flow} L/min\nPassengers: {passengers}, at {passenger_flow} "
        "L/min each\nCalculate the duration of the usable oxygen, and give the decision.",
        hurried=f"oxygen bottle gives {full_l} L from 1850 psi to empty (linear), shows "
        f"{gauge_psi} psi now, have to keep {reserve_psi} psi. me at {pilot_flow} L/min + "
        f"{passengers} pax at {passenger_flow} L/min each. how long does it last? need {needed} "
        "min, go or no go",
    )
    return Problem(
        prompt,
        f"The usable {gauge_psi - reserve_psi:,} psi gives {usable_l:,.1f} L, which the occupants "
        f"use at {flow:.1f} L/min, in {minutes:.1f} min.",
        [Value("Duration", minutes, "min", tolerance=1, mistakes=mistakes, unsafe="above")],
        decision(minutes >= needed),
    )


@family("hard", tool_preferred=True)
def battery_endurance(draw: Draw) -> Problem:
    """Battery time left after a generator failure, with load shedding and a landing reserve."""
    rated_ah, usable = draw.integer(17, 44), draw.integer(65, 85, 5)
    before_a, before_min = draw.integer(32, 58), draw.integer(4, 12)
    display_w, transponder_w = draw.integer(70, 170, 5), draw.integer(25, 60, 5)
    pitot_a, listen_a, talk_a = draw.decimal(4, 8), draw.decimal(0.6, 1.5), draw.decimal(5, 8)
    talking, gear_a, gear_s = draw.integer(10, 20, 5), draw.integer(50, 90), draw.integer(25, 45)
    spent_ah, gear_ah = before_a * before_min / 60, gear_a * gear_s / 3600
    left_ah = rated_ah * usable / 100 - spent_ah - gear_ah
    radio_a = listen_a + (talk_a - listen_a) * talking / 100
    load_a = (display_w + transponder_w) / 24 + pitot_a + radio_a
    minutes, speed_kt = 60 * left_ah / load_a, draw.integer(120, 180, 5)
    draw.require(25 < minutes < 110)
    distance_nm = round((minutes + draw.sign() * draw.integer(3, 9)) * speed_kt / 60)
    flight_min = 60 * distance_nm / speed_kt
    mistakes = {
        "forgot the drain before load shedding": 60 * (left_ah + spent_ah) / load_a,
        "kept nothing for the gear": 60 * (left_ah + gear_ah) / load_a,
        "used the rated capacity": 60 * (rated_ah - spent_ah - gear_ah) / load_a,
        "ignored transmitting": 60 * left_ah / (load_a - radio_a + listen_a),
    }
    return Problem(
        f"An aircraft's only generator, rated at {draw.integer(70, 130, 10)} A, fails. The battery "
        f"is rated at {rated_ah} Ah, of which {usable}% is usable at any current; take its voltage "
        f"as a steady 24 V. It supplies {before_a} A for {before_min} min before the pilot sheds "
        f"load. The autopilot ({draw.integer(60, 110, 5)} W) is now off, and only these are on: a "
        f"display ({display_w} W), a transponder ({transponder_w} W), pitot heat ({pitot_a} A) and "
        f"a radio, which draws {talk_a} A for the {talking}% of the time that it transmits and "
        f"{listen_a} A otherwise. Charge must be kept back to run the gear motor at {gear_a} A for "
        f"{gear_s} s. For how long after load shedding can the battery run these loads? Diverting "
        f"to an airport then {distance_nm} NM away, at a ground speed of {speed_kt} kt, is GO only "
        "if that time covers the flight.",
        f"Of {rated_ah * usable / 100:.2f} Ah usable, {spent_ah:.2f} Ah is spent and "
        f"{gear_ah:.2f} Ah kept for the gear, leaving {left_ah:.2f} Ah. The radio averages "
        f"{radio_a:.2f} A and the whole load is {load_a:.2f} A, which gives {minutes:.1f} min "
        f"against a flight of {flight_min:.1f} min.",
        [
            Value(
                "Endurance",
                minutes,
                "min",
                tolerance=0.3,
                decimals=1,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
        decision(minutes >= flight_min),
    )


@family("hard", tool_preferred=True)
def brake_accumulator(draw: Draw) -> Problem:
    """The fluid that a cold gas accumulator can deliver to the brakes."""
    shell, precharge_psi = draw.integer(100, 400, 10), draw.integer(800, 1200, 50)
    hangar_c, cold_f = draw.integer(15, 28), draw.integer(-25, 25)
    system_psi, least_bar = draw.integer(2850, 3100, 50), draw.integer(85, 115)
    cold_k = (cold_f - 32) / 1.8 + ZERO_C_K
    cooling = cold_k / (hangar_c + ZERO_C_K)
    cold_psia = (precharge_psi + _AMBIENT_PSI) * cooling
    least_psia = least_bar * _PSI_PER_BAR + _AMBIENT_PSI
    shell_l = shell / _CUBIC_IN_PER_L
    small_l, large_l = (shell_l * cold_psia / p for p in (system_psi + _AMBIENT_PSI, least_psia))
    usable_l = large_l - small_l
    each_ml = round(1000 * usable_l / 6 * (1 + draw.sign() * draw.decimal(0.04, 0.12, 0.01)))
    mistakes = {
        "ignored the cold": usable_l / cooling,
        "counted fluid below the least brake pressure": shell_l - small_l,
        "gave the gas volume": large_l,
    }
    return Problem(
        f"A brake accumulator of {shell} cubic inches is empty of fluid when it is precharged with "
        f"nitrogen to {precharge_psi:,} psi at {hangar_c} °C. Later it has cooled to {cold_f} °F, "
        f"and a pump of {draw.integer(4, 9)} gal/min has filled it to {system_psi:,} psi. The pump "
        f"then fails. The brakes work down to {least_bar} bar. All these are gauge pressures, with "
        f"{_AMBIENT_PSI} psi outside. Treat the nitrogen as an ideal gas that stays at the cold "
        f"temperature. Use 0 °C = {ZERO_C_K} K, 1 bar = {_PSI_PER_BAR} psi and 1 L = "
        f"{_CUBIC_IN_PER_L} cubic inches. How much fluid can the accumulator deliver while the "
        "brakes work? The landing is GO only if that is enough for 6 brake applications of "
        f"{each_ml} mL each.",
        f"At {cold_k:.1f} K the precharge is {cold_psia:,.1f} psi absolute in {shell_l:.3f} L. The "
        f"gas takes {small_l:.3f} L at system pressure and {large_l:.3f} L at {least_psia:,.1f} "
        f"psi absolute. The difference is delivered, and {6 * each_ml / 1000:.3f} L is needed.",
        [
            Value(
                "Usable fluid",
                usable_l,
                "L",
                tolerance=0.01,
                decimals=2,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
        decision(1000 * usable_l >= 6 * each_ml),
    )
