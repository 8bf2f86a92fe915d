"""An invented minimum equipment list (MEL), and the relief that it gives a flight."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from avbench_async.aviation.operations.equipment import EQUIPMENT
from avbench_async.families.draw import Draw

# What a flight may meet, and the proviso that bars it.
CONDITIONS = {
    "night": "the flight is by day only",
    "icing": "there is no known or forecast icing",
    "storms": "no thunderstorms are forecast on the route",
    "water": "the route stays within 50 NM of land",
    "wet": "the runways are dry",
}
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
    """Draw up to 80 items, by name and in the order of their numbers.

    About half of them need another item of their own ATA chapter, where the list has one.
    """
    chapters: dict[int, list[Item]] = {}
    for piece, limit in sorted(draw.sample(EQUIPMENT, count)):
        chapter = chapters.setdefault(piece.chapter, [])
        chapter.append(
            Item(
                f"{piece.chapter}-{len(chapter) + 1}",
                piece.name,
                piece.installed,
                required=draw.integer(piece.least_required, piece.installed - 1),
                category=draw.pick(piece.categories),
                barred=limit if limit in CONDITIONS else None,
                highest_level=draw.integer(230, 370, 10) if limit == "level" else None,
            )
        )
    items = []
    for chapter in chapters.values():
        for item in chapter:
            others = [other.number for other in chapter if other is not item]
            has_need = others and draw.chance(0.5)
            items.append(replace(item, needs=draw.pick(others)) if has_need else item)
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
