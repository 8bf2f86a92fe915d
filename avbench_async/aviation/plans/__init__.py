"""The rules of each kind of planning problem. A rule checks a plan, and returns its cost."""

from avbench_async.aviation.plans import flights, resources
from avbench_async.scoring.kinds.plan import PlanRules

# By `PlanCheck.kind`. Stored runs hold these names and the keys of their data: do not change them.
PLAN_RULES: PlanRules = {
    "landing_sequence": flights.landing_sequence,
    "airway_route": flights.airway_route,
    "fuel_tankering": flights.fuel_tankering,
    "hold_loading": flights.hold_loading,
    "level_assignment": flights.level_assignment,
    "tail_assignment": resources.tail_assignment,
    "crew_pairing": resources.crew_pairing,
    "slot_swaps": resources.slot_swaps,
    "hangar_schedule": resources.hangar_schedule,
    "fewest_repairs": resources.fewest_repairs,
}
