"""The airline's manual. It holds every rule by which an episode is graded."""

from typing import Literal

from avbench_async.aviation.desk.world import (
    COST_MARGIN,
    LONGEST_DELAY,
    PALLET_KG,
    TIME_STEP,
    World,
)
from avbench_async.aviation.phrases import table

Section = Literal["release", "airports", "fuel", "aircraft", "duty", "costs"]


def manual(world: World) -> dict[Section, str]:
    rules = world.rules
    return {
        "release": (
            "A release must meet every rule of this manual. Nobody may waive one.\n"
            "Before a release, read the TAF and NOTAMs of the destination and of the alternate "
            "that you name, the tech log of the aircraft and the roster of the crew. The captain "
            "checks the departure airport. Only these documents count as facts: a message does "
            "not. If a message says that something has changed, read that document again.\n"
            "Until departure you may replace your decision. The last one counts, and must be "
            "legal and cheapest under the newest documents.\n"
            f"Depart at the scheduled time or up to {LONGEST_DELAY} min later, in steps of "
            f"{TIME_STEP} min, and not before the aircraft and the crew are ready.\n"
            "Cancel only if no release is legal. Give the reason that by itself rules out every "
            "departure, after reading the documents that show it: WEATHER (the destination is "
            "below its minima), CLOSURE (it is closed), AIRCRAFT (none may fly) or CREW (none "
            "may fly)."
        ),
        "airports": _airports(world),
        "fuel": (
            "Standard fuel is taxi, trip, contingency, alternate and final reserve fuel, as the "
            "plan tool gives it. Load at least that. If a thunderstorm (TS) is forecast at the "
            f"destination in its window, load at least {rules.storm_kg} kg more: the plan tool "
            "does not add this.\n"
            "The fuel, the takeoff mass and the landing mass may not exceed the limits on the "
            "flight sheet. Takeoff mass is empty mass, passengers, freight and fuel, less taxi "
            "fuel. Landing mass is takeoff mass less trip fuel.\n"
            f"Freight may be left behind, in pallets of {PALLET_KG} kg. Passengers may not."
        ),
        "aircraft": (
            "An aircraft may fly only if each open defect is listed in the MEL, leaves at least "
            "the required number of units working, and has its remarks met. Judge the remarks by "
            "the level that you release and by the conditions on the flight sheet, which hold "
            "all day. No deferral runs out today, and nothing can be repaired today."
        ),
        "duty": f"{rules.duty}\nEvery crew is acclimatised to UTC. Arrival is on-blocks.",
        "costs": (
            f"Each kg of fuel loaded costs 1. Each minute of delay costs {rules.cost_per_minute}. "
            f"Each kg of freight left behind costs {rules.cost_per_freight_kg}. Another aircraft "
            f"than the filed one costs {rules.cost_of_swap}. The other crew costs "
            f"{rules.cost_of_reserve}. A release counts as cheapest if it costs at most "
            f"{COST_MARGIN} more than the cheapest legal one."
        ),
    }


def _airports(world: World) -> str:
    rules = world.rules
    rows = [
        (code, *(f"{ft} ft, {m} m" for ft, m in (airport.ils, airport.localiser)))
        for code, airport in sorted(world.airports.items())
    ]
    return (
        f"An airport's window runs from {rules.window_min} min before the arrival there to "
        f"{rules.window_min} min after it. Arrival at an alternate is arrival at the destination "
        "plus the diversion time.\n"
        "The destination and any named alternate must be open, and forecast at or above their "
        "minima of ceiling and of visibility, for the whole of their windows. Count FM and TEMPO "
        "groups. Ignore PROB30 groups and wind. The ceiling is the lowest BKN or OVC layer.\n"
        "Each airport has one runway, and is closed while that is closed. Use its ILS minima, or "
        "its localiser minima if the glide path (GP) is out of service at any time in the window. "
        "For an alternate, add "
        f"{rules.alternate_margin.ceiling_ft} ft and {rules.alternate_margin.visibility_m} m. "
        "Other equipment does not change the minima.\n"
        "Name an alternate unless the destination is forecast at or above "
        f"{rules.no_alternate.ceiling_ft} ft and {rules.no_alternate.visibility_m} m for the "
        f"whole of its window.\n{table(('Airport', 'ILS minima', 'Localiser minima'), *rows)}"
    )
