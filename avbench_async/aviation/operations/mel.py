"""An invented minimum equipment list (MEL), and the relief that it gives a flight."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from avbench_async.families.draw import Draw

# What a flight may meet, and the proviso that bars it.
CONDITIONS = {
    "night": "the flight is by day only",
    "icing": "there is no known or forecast icing",
    "storms": "no thunderstorms are forecast on the route",
    "water": "the route stays within 50 NM of land",
    "wet": "the runways are dry",
}
# Equipment, with its ATA chapter, under the limit that suits its loss.
_EQUIPMENT = {
    "level": "21 air conditioning pack, 21 outflow valve motor, 21 cabin pressure controller, "
    "21 pack flow valve, 22 yaw damper, 22 altitude hold channel, 28 fuel boost pump, "
    "35 passenger oxygen controller, 36 engine bleed valve, 36 bleed precooler, "
    "34 altitude alerter, 36 bleed leak detector, 22 Mach trim channel, 21 ram air door",
    "night": "33 landing light, 33 taxi light, 33 navigation light, 33 anti-collision beacon, "
    "33 instrument flood light, 33 wing inspection light, 33 cockpit dome light, "
    "33 strobe light, 33 runway turn-off light, 33 standby compass light",
    "icing": "30 wing anti-ice valve, 30 engine anti-ice valve, 30 pitot heater, "
    "30 ice detector, 30 windshield heater, 30 static port heater, 30 stall vane heater, "
    "30 temperature probe heater, 30 drain mast heater, 74 igniter",
    "storms": "34 weather radar, 34 radar tilt control, 34 windshear detector, "
    "23 static discharger, 34 lightning sensor, 22 autothrottle",
    "water": "23 HF radio, 25 life raft, 23 satellite telephone, 25 survival beacon, "
    "34 inertial reference unit, 28 fuel transfer pump, 24 standby inverter, 49 APU fuel pump",
    "wet": "32 anti-skid channel, 78 thrust reverser, 30 windshield wiper, 27 ground spoiler, "
    "32 autobrake channel, 32 wheel brake, 27 spoiler arming switch, 32 wheel speed sensor",
    "": "24 engine generator, 24 transformer rectifier, 24 battery charger, 23 VHF radio, "
    "26 cargo smoke detector, 26 engine fire loop, 28 fuel quantity gauge, 29 electric "
    "hydraulic pump, 29 hydraulic pressure gauge, 31 cockpit clock, 34 radio altimeter, "
    "34 DME receiver, 34 GNSS receiver, 34 transponder, 21 recirculation fan, 21 avionics fan, "
    "32 brake temperature sensor, 52 door warning switch, 73 fuel flow gauge, "
    "77 vibration monitor, 79 oil quantity gauge, 80 starter valve, 27 flap position sensor, "
    "22 flight director",
}
_CATALOGUE = [
    (*entry.split(" ", 1), limit)
    for limit, entries in _EQUIPMENT.items()
    for entry in entries.split(", ")
]
# Needed for airworthiness, and in no drawn list.
UNLISTED = ("elevator actuator", "engine fire extinguisher", "main gear downlock", "rudder servo")


@dataclass(frozen=True)
class Item:
    """One entry. Its provisos apply while any unit of it is inoperative."""

    number: str
    name: str
    installed: int
    required: int
    category: str
    barred: str | None = None  # a key of `CONDITIONS`
    highest_level: int | None = None
    needs: str | None = None  # the number of an item that must be fully operative

    def __str__(self) -> str:
        provisos = [
            *([CONDITIONS[self.barred]] if self.barred else []),
            *([f"the flight stays at or below FL{self.highest_level}"] * bool(self.highest_level)),
            *([f"item {self.needs} is fully operative"] if self.needs else []),
        ]
        remarks = f"Provided {' and '.join(provisos)}" if provisos else "-"
        cells = (self.number, self.name, self.category, self.installed, self.required, remarks)
        return " | ".join(map(str, cells))


def draw_mel(draw: Draw, count: int) -> dict[str, Item]:
    """Up to 80 items by name, in the order of their numbers."""
    items: list[Item] = []
    for chapter, name, limit in sorted(draw.sample(_CATALOGUE, count)):
        place = 1 + sum(item.number.startswith(chapter) for item in items)
        installed = draw.pick((2, 2, 2, 3, 4))
        items.append(
            Item(
                f"{chapter}-{place}",
                name,
                installed,
                required=installed - draw.pick((1, 1, 2)),
                category=draw.pick("BCCD"),
                barred=limit if limit in CONDITIONS else None,
                highest_level=draw.integer(230, 370, 10) if limit == "level" else None,
            )
        )
    for at, item in enumerate(items):
        other = items[(at + draw.pick((-3, -2, -1, 1, 2, 3))) % len(items)]
        if other is not item and draw.chance(0.5):
            items[at] = replace(item, needs=other.number)
    return {item.name: item for item in items}


def written(mel: Mapping[str, Item]) -> str:
    heading = "Item | Equipment | Category | Installed | Required | Remarks"
    return "\n".join([heading, *map(str, mel.values())])


def refusals(
    mel: Mapping[str, Item], defects: Mapping[str, int], level: int, conditions: Iterable[str]
) -> dict[str, str]:
    """For each defect with no relief, why. `defects` counts the inoperative units by name."""
    faulty = {mel[name].number for name in defects if name in mel}
    met = set(conditions)
    reasons = {}
    for name, inoperative in defects.items():
        if (item := mel.get(name)) is None:
            reasons[name] = "is not listed"
        elif item.installed - inoperative < item.required:
            reasons[name] = "has too few units left"
        elif item.needs in faulty:
            reasons[name] = "needs another item that is faulty"
        elif item.barred in met:
            reasons[name] = "is barred in today's conditions"
        elif item.highest_level and level > item.highest_level:
            reasons[name] = "is barred at the planned level"
    return reasons
