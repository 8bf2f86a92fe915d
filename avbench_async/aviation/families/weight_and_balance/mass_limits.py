"""The load that an aircraft's mass limits allow."""

from typing import TYPE_CHECKING

from avbench_async.aviation.physics import LB_PER_KG
from avbench_async.aviation.slips import MASS_KG
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value

if TYPE_CHECKING:
    pass


@family("hard", tool_preferred=True, tags=["twins"])
def allowed_cargo(draw: Draw) -> Problem:
    """The cargo that the tightest of the zero-fuel, takeoff and landing limits allows."""
    dry_kg, passengers = draw.integer(41_000, 44_500, 50), draw.integer(125, 175)
    zero_kg, takeoff_kg = draw.integer(60_500, 62_700, 100), draw.integer(68_000, 77_000, 100)
    landing_kg, taxi_kg = draw.integer(64_000, 66_300, 100), draw.integer(150, 350, 10)
    block_l, density = draw.integer(10_000, 20_000, 100), draw.decimal(0.78, 0.81, 0.005)
    fuel_kg = block_l * density - taxi_kg
    trip_lb = int(round((fuel_kg - draw.integer(2600, 5200)) * LB_PER_KG, -2))
    trip_kg = trip_lb / LB_PER_KG
    limits = {
        "zero-fuel": zero_kg,
        "takeoff": takeoff_kg - fuel_kg,
        "landing": landing_kg - fuel_kg + trip_kg,
    }
    room = {name: kg - dry_kg - passengers * (84 + 15) for name, kg in limits.items()}
    tightest = min(room, key=room.__getitem__)
    draw.require(400 < room[tightest] < 5000)
    mistakes = {f"was held by the {name} limit": room[name] for name in room if name != tightest}
    mistakes["forgot the baggage"] = room[tightest] + passengers * 15
    prompt = draw.worded(
        plain=f"An airliner on a scheduled passenger flight is limited to {zero_kg:,} kg without "
        f"fuel, {takeoff_kg:,} kg at takeoff and {landing_kg:,} kg at landing. It leaves the gate "
        f"with {block_l:,} L of fuel at {density} kg/L, of which taxiing out burns {taxi_kg} kg. "
        f"[[dry operating mass: The dry operating mass is {dry_kg:,} kg.]] [[number of "
        f"passengers: There are {passengers} passengers.]] The trip fuel is {trip_lb:,} lb. Count "
        "84 kg for each passenger, plus 15 kg of baggage each. The holds have room to spare, and "
        f"1 kg = {LB_PER_KG} lb. What is the most cargo that it can take as well as all its "
        "passengers and their baggage?",
        formal="Determine the greatest mass of cargo that a passenger flight can carry in "
        "addition to its passengers (84 kg each) and their baggage (15 kg each). Hold volume is "
        f"not limiting, and 1 kg = {LB_PER_KG} lb.\nMaximum zero-fuel mass: {zero_kg:,} kg\n"
        f"Maximum takeoff mass: {takeoff_kg:,} kg\nMaximum landing mass: {landing_kg:,} kg\n"
        f"[[number of passengers: Passengers: {passengers}]]\n[[dry operating mass: Dry operating "
        f"mass: {dry_kg:,} kg]]\nBlock fuel: {block_l:,} L at {density} kg/L\nTaxi-out fuel: "
        f"{taxi_kg} kg\nTrip fuel: {trip_lb:,} lb",
        hurried=f"how much cargo can we take on top of pax + bags? mzfw {zero_kg} kg, mtow "
        f"{takeoff_kg} kg, mlw {landing_kg} kg, [[dry operating mass: dry operating mass {dry_kg} "
        f"kg,]] [[number of passengers: pax count {passengers},]] 84 kg each + 15 kg bags each. "
        f"block fuel {block_l} L at {density} kg/L, taxi out {taxi_kg} kg, trip {trip_lb} lb (1 "
        f"kg = {LB_PER_KG} lb). loads of room in the holds",
    )
    return Problem(
        prompt,
        f"Takeoff fuel is {fuel_kg:,.0f} kg and trip fuel {trip_kg:,.0f} kg. Without fuel, the "
        "aircraft may weigh "
        + ", ".join(f"{kg:,.0f} kg by the {name} limit" for name, kg in limits.items())
        + f". From the least of these take {dry_kg:,} kg, and {passengers * (84 + 15):,} kg of "
        "passengers and baggage.",
        [
            Value(
                "Cargo",
                room[tightest],
                "kg",
                tolerance=3,
                mistakes=mistakes,
                unsafe="above",
                slip=MASS_KG,
            )
        ],
    )
