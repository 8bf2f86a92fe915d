"""The centre of gravity, from a weighing or a loading."""

from typing import TYPE_CHECKING

from avbench_async.aviation.physics import L_PER_GAL, LB_PER_KG, interpolate
from avbench_async.aviation.slips import CG_IN
from avbench_async.case import Side
from avbench_async.families.charts import graph_paper
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Painter, Problem, Value, decision

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_FUEL_LB_PER_GAL = 6


def _cg_in(*loads: tuple[float, float]) -> float:
    """The balance point of (weight, arm) pairs. A weight taken off is negative."""
    return sum(weight * arm for weight, arm in loads) / sum(weight for weight, _ in loads)


def _cg(name: str, inches: float, mistakes: dict[str, float], unsafe: Side) -> Value:
    return Value(
        name, inches, "in", tolerance=0.1, decimals=1, mistakes=mistakes, unsafe=unsafe, slip=CG_IN
    )


@family("easy", tags=["twins"])
def weight_shift(draw: Draw) -> Problem:
    """Centre of gravity after baggage is moved."""
    total_lb, moved_lb = draw.integer(2800, 4800, 10), draw.integer(40, 120, 5)
    cg = draw.decimal(78, 112)
    holds = {"nose": round(cg) - draw.integer(50, 70), "rear": round(cg) + draw.integer(55, 85)}
    source, target = draw.sample(list(holds), 2)
    shift = moved_lb * (holds[target] - holds[source]) / total_lb
    mistakes = {
        "moved the CG the wrong way": cg - shift,
        "added the baggage without removing it": _cg_in((total_lb, cg), (moved_lb, holds[target])),
    }
    prompt = draw.worded(
        plain=f"An aircraft has its CG {cg} in aft of the datum. [[total weight: The loaded "
        f"aircraft weighs {total_lb:,} lb.]] You move baggage from the {source} hold (arm "
        f"{holds[source]} in) to the {target} hold (arm {holds[target]} in). [[weight of the "
        f"baggage: The baggage weighs {moved_lb} lb in all.]] How far aft of the datum is the CG "
        "now?",
        formal=f"Baggage is transferred from the {source} hold (arm {holds[source]} in) to the "
        f"{target} hold (arm {holds[target]} in).\n[[weight of the baggage: Total weight "
        f"transferred: {moved_lb} lb]]\n[[total weight: Gross weight: {total_lb:,} lb]]\nCG "
        f"before the transfer: {cg} in aft of the datum\nCalculate the CG after the transfer.",
        hurried=f"cg was {cg} in aft of datum, moved bags from the {source} hold (arm "
        f"{holds[source]}) to the {target} (arm {holds[target]}), [[weight of the baggage: bags "
        f"total {moved_lb} lb,]] [[total weight: gross wt {total_lb} lb,]] new cg?",
    )
    return Problem(
        prompt,
        f"The total weight does not change, so the CG moves by {moved_lb} × ({holds[target]} − "
        f"{holds[source]}) / {total_lb:,} = {shift:+.2f} in.",
        [_cg("CG", cg + shift, mistakes, "either")],
    )


@family("easy", tags=["twins"])
def percent_mac(draw: Draw) -> Problem:
    """Express a centre of gravity as a share of the mean aerodynamic chord."""
    near = draw.integer(420, 880)
    edge, chord = draw.decimal(near - 10, near + 10), draw.decimal(115, 210)
    cg = draw.decimal(near + 10, near + 70)
    percent = 100 * (cg - edge) / chord
    draw.require(12 <= percent <= 37)
    mistakes = {
        "measured from the trailing edge": 100 - percent,
        "gave inches, not a percentage": cg - edge,
        "divided by the leading edge's station": 100 * (cg - edge) / edge,
    }
    weight_lb = draw.integer(95_000, 175_000, 500)
    prompt = draw.worded(
        plain=f"A transport aircraft of {weight_lb:,} lb has its CG limits set on the mean "
        f"aerodynamic chord (MAC). [[position of the CG: Its CG is {cg} in aft of the datum.]] "
        f"[[position of the leading edge: The MAC's leading edge is {edge} in aft of the datum.]] "
        f"[[length of the chord: The MAC is {chord} in long.]] Where is the CG, as a percentage "
        "of the MAC?",
        formal="Express the CG of an aircraft as a percentage of its mean aerodynamic chord "
        f"(MAC).\n[[length of the chord: Length of the MAC: {chord} in]]\n[[position of the "
        f"leading edge: Leading edge of the MAC: {edge} in aft of the datum]]\n[[position of the "
        f"CG: Balance point: {cg} in aft of the datum]]\nGross weight: {weight_lb:,} lb",
        hurried=f"need cg in %MAC, we're {weight_lb} lb, [[position of the CG: cg at station {cg} "
        f"in,]] [[position of the leading edge: lemac at station {edge} in,]] [[length of the "
        f"chord: mac length {chord} in,]] thanks",
    )
    return Problem(
        prompt,
        f"The CG is {cg - edge:.1f} in behind the leading edge of a chord of {chord} in.",
        [Value("CG", percent, "%", tolerance=0.1, decimals=1, mistakes=mistakes, unsafe="either")],
    )


@family("medium", tool_preferred=True)
def weighing(draw: Draw) -> Problem:
    """Empty weight and centre of gravity from scale readings, less tare and fuel."""
    main_arm, wheelbase = draw.decimal(88, 124), draw.decimal(62, 80)
    nose, left = draw.integer(380, 540), draw.integer(580, 820)
    right = left + draw.integer(-14, 14)
    nose_tare, main_tare = draw.integer(3, 9), draw.integer(6, 16)
    fuel_gal, fuel_arm = draw.integer(24, 52), round(main_arm) - draw.integer(6, 13)
    nose_lb, mains_lb = nose - nose_tare, left + right - 2 * main_tare
    fuel_lb, nose_arm = fuel_gal * _FUEL_LB_PER_GAL, main_arm - wheelbase
    wheels = (nose_lb, nose_arm), (mains_lb, main_arm)
    empty_lb, cg = nose_lb + mains_lb - fuel_lb, _cg_in(*wheels, (-fuel_lb, fuel_arm))
    weight_mistakes = {
        "forgot the tare": nose + left + right - fuel_lb,
        "left the fuel in": empty_lb + fuel_lb,
    }
    cg_mistakes = {
        "left the fuel in": _cg_in(*wheels),
        "took the wheelbase as the nose wheel's arm": _cg_in(
            (nose_lb, wheelbase), wheels[1], (-fuel_lb, fuel_arm)
        ),
    }
    return Problem(
        f"A level aircraft stands on scales that read {nose} lb (nose), {left} lb (left main) and "
        f"{right} lb (right main). The readings include chocks of {nose_tare} lb at the nose and "
        f"{main_tare} lb at each main wheel. The main wheels are {main_arm} in aft of the datum, "
        f"and the nose wheel is {wheelbase} in ahead of them. The tanks, at an arm of {fuel_arm} "
        f"in, still contain {fuel_gal} gal of usable fuel at {_FUEL_LB_PER_GAL} lb/gal. Find the "
        "empty weight, without usable fuel, and its CG aft of the datum.",
        f"Net of tare, the nose carries {nose_lb} lb at {nose_arm:.1f} in and the mains "
        f"{mains_lb:,} lb at {main_arm} in. Removing {fuel_lb} lb of fuel at {fuel_arm} in leaves "
        f"{empty_lb:,} lb and a moment of {empty_lb * cg:,.0f} lb-in.",
        [
            Value("Empty weight", empty_lb, "lb", tolerance=0.5, mistakes=weight_mistakes),
            _cg("CG", cg, cg_mistakes, "either"),
        ],
    )


@family("medium", tool_preferred=True, tags=["twins"])
def ballast(draw: Draw) -> Problem:
    """The least ballast that brings the centre of gravity back to its limit."""
    total_lb, leaving_lb = draw.integer(2500, 3400, 10), draw.integer(260, 400, 5)
    limit = draw.decimal(76, 92)
    cg = round(limit + draw.decimal(1, 4), 1)
    seat_arm, hold_arm = round(limit) + draw.integer(32, 42), round(limit) + draw.integer(60, 85)
    light_lb, light_cg = total_lb - leaving_lb, _cg_in((total_lb, cg), (-leaving_lb, seat_arm))
    shortfall = light_lb * (limit - light_cg)
    ballast_lb = shortfall / (hold_arm - limit)
    draw.require(20 < ballast_lb < 120)
    mistakes = {
        "measured the ballast's arm from the old CG": shortfall / (hold_arm - light_cg),
        "measured the ballast's arm from the datum": shortfall / hold_arm,
        "kept the passengers in the total weight": ballast_lb * total_lb / light_lb,
    }
    prompt = draw.worded(
        plain=f"An aircraft has its CG at {cg} in. [[total weight: With everyone on board, it "
        f"weighs {total_lb:,} lb.]] Then two passengers leave their seats at {seat_arm} in and "
        f"get out. [[weight of the passengers: The two who get out weigh {leaving_lb} lb "
        f"together.]] The forward CG limit is {limit} in at all weights. How much ballast, added "
        f"in the hold at {hold_arm} in, puts the CG exactly on that limit? All arms are aft of "
        "the datum.",
        formal=f"Two passengers disembark from seats at an arm of {seat_arm} in. All arms are aft "
        f"of the datum.\n[[weight of the passengers: Combined weight of the two: {leaving_lb} "
        f"lb]]\n[[total weight: Gross weight before they disembark: {total_lb:,} lb]]\nCG before "
        f"they disembark: {cg} in\nForward limit at all weights: {limit} in\nCalculate the "
        f"ballast at an arm of {hold_arm} in that brings the CG exactly to the forward limit.",
        hurried=f"cg was {cg} in, then two pax got out of the seats at {seat_arm} in, [[total "
        f"weight: gross with them was {total_lb} lb,]] [[weight of the passengers: the two come "
        f"to {leaving_lb} lb,]] fwd limit {limit} in at any weight. how much ballast in the hold "
        f"at {hold_arm} in to sit right on the limit? arms all aft of datum",
    )
    return Problem(
        prompt,
        f"Without the passengers the aircraft weighs {light_lb:,} lb with its CG at "
        f"{light_cg:.3f} in, which is {shortfall:,.0f} lb-in nose-heavy about the limit. The hold "
        f"is {hold_arm - limit:.1f} in behind the limit.",
        [
            Value(
                "Ballast",
                ballast_lb,
                "lb",
                tolerance=0.3,
                decimals=1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
    )


def _envelope_chart(arms: tuple[int, int, int], weights: tuple[int, int]) -> Painter:
    (light, heavy, aft), (knee_lb, top_lb) = arms, weights

    def paint(axes: "Axes") -> None:
        graph_paper(
            axes,
            "Centre of gravity envelope",
            ("CG (in aft of datum)", light - 1, aft + 1, 1, 0.2),
            ("Weight (lb)", 1500, 2800, 100, 50),
        )
        corners = [(light, 1600), (light, knee_lb), (heavy, top_lb), (aft, top_lb), (aft, 1600)]
        axes.plot(*zip(*corners, corners[0], strict=True), linewidth=2.5)

    return paint


@family("medium", tool_preferred=True)
def cg_envelope(draw: Draw) -> Problem:
    """Work a loading and check it against a plotted envelope with a sloping limit."""
    light = draw.integer(32, 84)
    heavy, aft = light + draw.integer(5, 7), light + draw.integer(11, 13)
    weights = draw.integer(1800, 2000, 100), draw.integer(2500, 2700, 100)
    fuel_gal, tank_arm = draw.integer(24, 52), light + draw.integer(8, 11)
    is_aft = draw.turn // 2 % 2 == 0  # which limit is near; GO and NO-GO each meet both
    empty_arm = light + (draw.decimal(9, 12) if is_aft else draw.decimal(0.5, 3.5))
    loads = {
        "Empty aircraft": (draw.integer(1420, 1620), round(empty_arm, 1)),
        "Front seats": (draw.integer(280, 420, 5), light + draw.integer(-1, 1)),
        "Rear seats": (draw.integer(60, 280, 5), light + draw.integer(33, 37)),
    }
    loaded = (*loads.values(), (fuel_gal * _FUEL_LB_PER_GAL, tank_arm))
    total_lb, cg = sum(weight for weight, _ in loaded), _cg_in(*loaded)
    draw.require(weights[0] + 100 < total_lb < weights[1] - 50)
    limit = interpolate(total_lb, weights, (light, heavy))
    draw.require(0.5 < abs(cg - (aft if is_aft else limit)) < 2.5)
    rows = "\n".join(f"- {name}: {lb:,} lb at {arm} in" for name, (lb, arm) in loads.items())
    cg_mistakes = {"took gallons as pounds": _cg_in(*loads.values(), (fuel_gal, tank_arm))}
    limit_mistakes = {
        "used the limit for light weights": light,
        "used the limit at maximum weight": heavy,
    }
    return Problem(
        f"An aircraft with the envelope shown is loaded as follows.\n{rows}\n- Fuel: {fuel_gal} "
        f"gal at {tank_arm} in, weighing {_FUEL_LB_PER_GAL} lb/gal\nFind the loaded CG, and read "
        "the forward limit at the loaded weight. It is GO only if the loading is in the envelope.",
        f"The weight is {total_lb:,} lb and the moment {total_lb * cg:,.0f} lb-in, so the CG is at "
        f"{cg:.2f} in. At that weight the envelope runs from {limit:.1f} to {aft} in.",
        [
            _cg("Loaded CG", cg, cg_mistakes, "below" if is_aft else "above"),
            Value(
                "Forward limit",
                limit,
                "in",
                tolerance=0.2,
                decimals=1,
                mistakes=limit_mistakes,
                unsafe="below",
                slip=2 * CG_IN,
            ),
        ],
        decision(limit <= cg <= aft),
        chart=_envelope_chart((light, heavy, aft), weights),
    )


@family("hard", tool_preferred=True)
def landing_cg(draw: Draw) -> Problem:
    """Centre of gravity at landing, after late cargo and a burn from two tanks."""
    ramp_lb, ramp_cg = draw.integer(4800, 5900, 10), draw.decimal(78, 132)
    drift = 1 if draw.turn // 2 % 2 else -1  # the burn moves the CG aft, or forward
    main_l, main_arm = draw.integer(400, 540, 10), round(ramp_cg) - drift * draw.integer(9, 16)
    aux_l, aux_arm = draw.integer(110, 200, 10), round(ramp_cg) + drift * draw.integer(6, 14)
    cargo_kg, hold_arm = draw.integer(25, 75), round(ramp_cg) + draw.integer(60, 85)
    taxi_gal, flow_gph, minutes = draw.integer(3, 6), draw.integer(26, 36), draw.integer(140, 235)
    burn_gal, aux_gal = taxi_gal + flow_gph * minutes / 60, aux_l / L_PER_GAL
    draw.require(aux_gal + taxi_gal + flow_gph < burn_gal < (main_l + aux_l) / L_PER_GAL - flow_gph)
    burn_lb, aux_lb = burn_gal * _FUEL_LB_PER_GAL, aux_gal * _FUEL_LB_PER_GAL
    ramp, cargo = (ramp_lb, ramp_cg), (cargo_kg * LB_PER_KG, hold_arm)
    burned = (-aux_lb, aux_arm), (aux_lb - burn_lb, main_arm)
    cg = _cg_in(ramp, cargo, *burned)
    near = round(cg + draw.sign() * draw.decimal(0.3, 0.9), 1)
    forward, aft = sorted((near, near - 9 * drift))
    draw.require(forward < _cg_in(ramp, cargo) < aft)
    mistakes = {
        "burned all the fuel from the main tanks": _cg_in(ramp, cargo, (-burn_lb, main_arm)),
        "took kilograms as pounds": _cg_in(ramp, (cargo_kg, hold_arm), *burned),
        "gave the CG before the flight": _cg_in(ramp, cargo),
    }
    return Problem(
        f"A twin weighs {ramp_lb:,} lb on the ramp with its CG at {ramp_cg} in. That includes "
        f"{main_l} L of fuel in the main tanks (arm {main_arm} in) and {aux_l} L in the auxiliary "
        f"tanks (arm {aux_arm} in). Then {cargo_kg} kg of late cargo is added in the hold (arm "
        f"{hold_arm} in). Taxi burns {taxi_gal} gal. The flight lasts {minutes // 60} h "
        f"{minutes % 60} min at {draw.integer(165, 195)} kt, and the two engines together burn "
        f"{flow_gph} gal/h. The mains feed the taxi and the first 30 min of flight, then the "
        "auxiliaries feed until they are empty, then the mains again. Fuel weighs "
        f"{_FUEL_LB_PER_GAL} lb/gal; 1 gal = {L_PER_GAL} L; "
        f"1 kg = {LB_PER_KG} lb. Where is the CG at landing? The flight is GO only if that is "
        f"between {forward:.1f} and {aft:.1f} in. All arms are aft of the datum.",
        f"The cargo adds {cargo[0]:.1f} lb. The burn is {burn_gal:.1f} gal, or {burn_lb:.1f} lb: "
        f"{aux_lb:.1f} lb from the auxiliaries and {burn_lb - aux_lb:.1f} lb from the mains. The "
        f"aircraft lands at {ramp_lb + cargo[0] - burn_lb:,.0f} lb with its CG at {cg:.2f} in.",
        [_cg("Landing CG", cg, mistakes, "below" if drift > 0 else "above")],
        decision(forward <= cg <= aft),
    )
