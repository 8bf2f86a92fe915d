"""Thrust, range and structural loads."""

import math
from typing import TYPE_CHECKING

from avbench_async.aviation.physics import G_M_S2, M_PER_FT
from avbench_async.families.charts import graph_paper
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, decision

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_KPA_PER_PSI = 6.895
_GAS_CONSTANT = 8314.5  # J/(kmol K)


@family("easy", tags=["twins"])
def jet_thrust(draw: Draw) -> Problem:
    """A turbojet's net thrust from the momentum that it adds to the air."""
    flow, exhaust, speed = draw.integer(20, 110), draw.integer(520, 760, 5), draw.integer(160, 270)
    thrust_kn = flow * (exhaust - speed) / 1000
    mistakes = {
        "forgot the ram drag": flow * exhaust / 1000,
        "added the flight speed": flow * (exhaust + speed) / 1000,
    }
    prompt = draw.worded(
        plain=f"A turbojet is in cruising flight. [[airspeed: The true airspeed is {speed} m/s.]] "
        f"[[mass flow: The engine takes in {flow} kg of air a second.]] [[exhaust speed: The "
        f"exhaust leaves at {exhaust} m/s relative to the engine.]] The nozzle expands the "
        "exhaust to the outside pressure, and the fuel's mass is negligible. What is the net "
        "thrust?",
        formal="Calculate the net thrust of a turbojet in cruise, with a fully expanded nozzle.\n"
        f"[[mass flow: Air mass flow: {flow} kg/s]]\n[[exhaust speed: Jet velocity relative to "
        f"the engine: {exhaust} m/s]]\n[[airspeed: Flight velocity: {speed} m/s]]\nNeglect the "
        "mass of the fuel.",
        hurried=f"turbojet in cruise, [[airspeed: tas {speed} m/s,]] [[mass flow: airflow {flow} "
        f"kg/s,]] [[exhaust speed: exhaust {exhaust} m/s rel to engine,]] fully expanded, ignore "
        "fuel mass. net thrust?",
    )
    return Problem(
        prompt,
        f"Net thrust is mass flow times the speed added: {flow} × ({exhaust} − {speed}) N.",
        [Value("Thrust", thrust_kn, "kN", tolerance=0.1, decimals=1, mistakes=mistakes)],
    )


@family("medium", tool_preferred=True, tags=["twins"])
def breguet_range(draw: Draw) -> Problem:
    """A jet's cruise range by the Breguet equation."""
    speed_kt, lift_to_drag = draw.integer(420, 490), draw.decimal(14, 19.5)
    consumption, start_lb = draw.decimal(0.52, 0.72, 0.01), draw.integer(120_000, 480_000, 1000)
    fuel_lb = int(round(start_lb * draw.decimal(0.16, 0.38, 0.01), -2))
    reserve_lb = int(round(start_lb * draw.decimal(0.025, 0.045, 0.001), -2))
    end_lb, factor_nm = start_lb - fuel_lb + reserve_lb, speed_kt * lift_to_drag / consumption
    range_nm = factor_nm * math.log(start_lb / end_lb)
    mistakes = {
        "burned the reserve": factor_nm * math.log(start_lb / (start_lb - fuel_lb)),
        "used the base-10 logarithm": factor_nm * math.log10(start_lb / end_lb),
        "held the weight constant": factor_nm * (1 - end_lb / start_lb),
    }
    prompt = draw.worded(
        plain=f"A jet starts a cruise-climb at {start_lb:,} lb, including {fuel_lb:,} lb of fuel, "
        f"and must end it with {reserve_lb:,} lb of fuel left. Its speed, lift-to-drag ratio and "
        f"specific fuel consumption stay constant. [[airspeed: Its true airspeed is {speed_kt} "
        f"kt.]] [[lift-to-drag ratio: Its lift-to-drag ratio is {lift_to_drag}.]] [[fuel "
        f"consumption: It burns {consumption} lb of fuel an hour per lbf of thrust.]] By the "
        "Breguet equation, how far can it cruise in still air?",
        formal="Apply the Breguet equation to find the still-air range of a jet in a cruise-climb "
        "at constant speed, lift-to-drag ratio and specific fuel consumption.\n[[fuel "
        f"consumption: Specific fuel consumption: {consumption} lb/h per lbf]]\n[[lift-to-drag "
        f"ratio: Lift-to-drag ratio: {lift_to_drag}]]\n[[airspeed: True airspeed: {speed_kt} "
        f"kt]]\nInitial weight: {start_lb:,} lb, of which {fuel_lb:,} lb is fuel\nFuel to remain "
        f"at the end: {reserve_lb:,} lb",
        hurried=f"breguet range for a jet, cruise climb, no wind, [[airspeed: tas {speed_kt} "
        f"kt,]] [[lift-to-drag ratio: L/D {lift_to_drag},]] [[fuel consumption: tsfc "
        f"{consumption} lb/h per lbf,]] all constant. starts at {start_lb} lb incl {fuel_lb} lb "
        f"fuel, has to keep {reserve_lb} lb of that. how far",
    )
    return Problem(
        prompt,
        f"The cruise ends at {end_lb:,} lb. The range is ({speed_kt} / {consumption}) × "
        f"{lift_to_drag} × ln({start_lb:,} / {end_lb:,}).",
        [
            Value(
                "Range",
                range_nm,
                "NM",
                tolerance=0.003 * range_nm,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
    )


@family("medium")
def vn_diagram(draw: Draw) -> Problem:
    """Read the manoeuvring speed from a V-n diagram and scale it to a lighter weight."""
    corner_kt = draw.integer(80, 205)
    upper, lower = draw.pick(((3.8, -1.5), (4.4, -1.8), (6, -3)))
    stall_kt = corner_kt / math.sqrt(upper)
    draw.require(38 < stall_kt < 100)
    inverted_kt, dive_kt = 1.25 * stall_kt, 5 * round(corner_kt * draw.decimal(1.4, 1.6) / 5)
    lower_corner_kt = inverted_kt * math.sqrt(-lower)
    # An aircraft that stalls faster is heavier, as real types are.
    gross_lb = 50 * round(stall_kt**2 * draw.decimal(0.65, 1.05, 0.01) / 50)
    light_lb = int(round(gross_lb * draw.decimal(0.7, 0.88, 0.01), -1))

    def paint(axes: "Axes") -> None:
        x = ("Equivalent airspeed (kt)", 0, max(240, dive_kt + 10), 20, 5)
        y = ("Load factor (g)", -4, 7, 1, 0.5)
        graph_paper(axes, f"V-n diagram at {gross_lb:,} lb", x, y)
        shares = [step / 40 for step in range(41)]
        top = [(corner_kt * share, upper * share**2) for share in shares]
        bottom = [(lower_corner_kt * share, lower * share**2) for share in reversed(shares)]
        outline = [*top, (dive_kt, upper), (dive_kt, lower), *bottom]
        axes.plot(*zip(*outline, strict=True), linewidth=2.5)

    scale = math.sqrt(light_lb / gross_lb)
    mistakes = {
        "did not correct for weight": corner_kt,
        "scaled by weight, not its square root": corner_kt * scale**2,
        "read the negative corner": lower_corner_kt * scale,
        "raised the speed for a lighter aircraft": corner_kt / scale,
    }
    return Problem(
        "The V-n diagram is drawn for the weight in its title. Take the manoeuvring speed as the "
        "speed at which the wing stalls just as it reaches the positive limit load factor. That "
        "limit and the maximum lift coefficient are the same at every weight. What is the "
        f"manoeuvring speed at {light_lb:,} lb?",
        f"The stall curve meets the limit of {upper} g at {corner_kt} kt. Stall speeds scale "
        f"with the square root of weight: √({light_lb:,} / {gross_lb:,}) = {scale:.3f}.",
        [
            Value(
                "Manoeuvring speed",
                corner_kt * scale,
                "kt",
                tolerance=2,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
        chart=paint,
    )


@family("hard", tool_preferred=True)
def spar_stress(draw: Draw) -> Problem:
    """Bending stress at the root of a box spar, against the material's strength."""
    mass_kg, wing_kg = draw.integer(750, 1400, 10), draw.integer(95, 170, 5)
    span_ft, load = draw.integer(28, 38), draw.pick((3.8, 4.4))
    width, depth, wall = draw.integer(70, 110, 5), draw.integer(150, 220, 5), draw.integer(5, 9)
    half_lift_n = 1.5 * load * G_M_S2 * (mass_kg - wing_kg) / 2
    moment_nm = half_lift_n * span_ft * M_PER_FT / 4
    solid_mm4 = width * depth**3 / 12
    box_mm4 = solid_mm4 - (width - 2 * wall) * (depth - 2 * wall) ** 3 / 12
    stress, strength_ksi = 1000 * moment_nm * depth / 2 / box_mm4, draw.integer(42, 76)
    strength = strength_ksi * _KPA_PER_PSI
    draw.require(0.02 < abs(stress / strength - 1) < 0.15)
    mistakes = {
        "forgot the factor of safety": stress / 1.5,
        "ignored the wing's own weight": stress * mass_kg / (mass_kg - wing_kg),
        "put the load at the tip": 2 * stress,
        "took the spar as solid": stress * box_mm4 / solid_mm4,
    }
    return Problem(
        f"An aircraft of {mass_kg:,} kg, including {wing_kg} kg of wing, has a span of {span_ft} "
        f"ft and cruises at {draw.integer(105, 150)} kt. Its limit load factor is {load}, and "
        "ultimate load is 1.5 times limit load. The wing makes all the lift. Both the lift and "
        "the wing's mass are spread evenly along the whole span, and each half is a cantilever "
        f"from the centreline. One spar takes all the bending: a hollow rectangle {width} mm wide "
        f"and {depth} mm deep outside, with all walls {wall} mm thick. Use g = {G_M_S2} m/s², "
        f"1 ft = {M_PER_FT} m and 1 ksi = {_KPA_PER_PSI} MPa. By elastic beam theory, what is the "
        "greatest bending stress at ultimate load? The design is GO only if that is at most "
        f"{strength_ksi} ksi.",
        f"Less its own inertia load, each half carries {half_lift_n:,.0f} N at a quarter of the "
        f"span: {moment_nm:,.0f} N·m at the root. With I = {box_mm4:,.0f} mm⁴ and y = "
        f"{depth / 2:g} mm, My/I = {stress:.0f} MPa, against {strength:.0f} MPa allowed.",
        [Value("Stress", stress, "MPa", tolerance=2, mistakes=mistakes, unsafe="below")],
        decision(stress <= strength),
    )


@family("hard", tool_preferred=True)
def nozzle_thrust(draw: Draw) -> Problem:
    """A rocket's thrust from isentropic flow through a choked nozzle."""
    chamber_psi, chamber_k = draw.integer(500, 1500, 10), draw.integer(2900, 3600, 10)
    gamma, molar_mass = draw.decimal(1.18, 1.26, 0.01), draw.decimal(19, 25)
    throat_mm, mach = draw.integer(70, 240), draw.decimal(3, 4)
    outside_kpa = draw.integer(5, 95)
    gas, chamber_pa = _GAS_CONSTANT / molar_mass, 1000 * chamber_psi * _KPA_PER_PSI
    cooling = 1 + (gamma - 1) / 2 * mach**2
    exit_k, exit_pa = chamber_k / cooling, chamber_pa / math.pow(cooling, gamma / (gamma - 1))
    # Much below the outside pressure, a real nozzle's flow separates from the wall.
    draw.require(exit_pa > 0.5 * 1000 * outside_kpa)
    choking = math.pow(2 / (gamma + 1), (gamma + 1) / (2 * (gamma - 1)))
    throat_m2 = math.pi / 4 * (throat_mm / 1000) ** 2
    flow = chamber_pa * throat_m2 * math.sqrt(gamma / (gas * chamber_k)) * choking
    speed = mach * math.sqrt(gamma * gas * exit_k)
    exit_m2 = flow * gas * exit_k / (exit_pa * speed)
    momentum_kn, pressure_kn = flow * speed / 1000, (exit_pa / 1000 - outside_kpa) * exit_m2
    total = momentum_kn + pressure_kn
    mistakes = {
        "left out the pressure thrust": momentum_kn,
        "gave the thrust in a vacuum": total + outside_kpa * exit_m2,
        "used the chamber's speed of sound": momentum_kn * math.sqrt(cooling) + pressure_kn,
    }
    return Problem(
        f"A rocket engine burns for {draw.integer(90, 320, 5)} s with stagnation conditions of "
        f"{chamber_psi:,} psi absolute and {chamber_k:,} K in its chamber. The exhaust is an ideal "
        f"gas of molar mass {molar_mass} kg/kmol, with a ratio of specific heats of {gamma}. The "
        f"throat is {throat_mm} mm in diameter, and the flow is one-dimensional and isentropic up "
        f"to the exit, where it reaches Mach {mach}. The outside pressure is {outside_kpa} kPa. "
        f"Use a universal gas constant of {_GAS_CONSTANT:,} J/(kmol K) and 1 psi = {_KPA_PER_PSI} "
        "kPa. What is the thrust?",
        f"The choked throat passes {flow:.2f} kg/s. At the exit the gas is at {exit_k:,.0f} K and "
        f"{exit_pa / 1000:.1f} kPa, and moves at {speed:,.0f} m/s through {exit_m2:.4f} m². The "
        f"momentum gives {momentum_kn:.1f} kN and the pressure difference {pressure_kn:+.1f} kN.",
        [Value("Thrust", total, "kN", tolerance=0.004 * total, decimals=1, mistakes=mistakes)],
    )
