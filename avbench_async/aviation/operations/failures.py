"""What is lost when parts of an aircraft's systems fail."""

from collections.abc import Collection
from typing import NamedTuple

from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem

_GENERATORS = ("GEN1", "GEN2", "GEN3")
_SERVICES = ("FLAPS", "BRAKES", "STEERING", "SPOILERS", "TRIM", "GEAR", "REVERSERS", "RUDDER")


class Needs(NamedTuple):
    """The supplies of a unit: it needs all of them, or any one."""

    every: bool
    supplies: list[str]


def _architecture(draw: Draw) -> dict[str, Needs]:
    """Each unit comes after its supplies."""
    units = {name: Needs(True, []) for name in _GENERATORS}

    def some(kind: str, count: int) -> list[str]:
        return draw.sample([name for name in units if name.startswith(kind)], count)

    for number, generator in enumerate((*_GENERATORS, draw.pick(_GENERATORS)), 1):
        units[f"AC{number}"] = Needs(False, sorted({generator, *some("GEN", draw.integer(0, 1))}))
    for number in (1, 2, 3):
        units[f"TR{number}"] = Needs(True, some("AC", 1))
    for number in (1, 2, 3):
        units[f"DC{number}"] = Needs(False, some("TR", draw.integer(1, 2)))
    for number in (1, 2, 3, 4):
        units[f"PUMP{number}"] = Needs(True, some("AC", 1) + some("DC", 1))
    for number in (1, 2, 3):
        units[f"HYD{number}"] = Needs(False, some("PUMP", draw.integer(1, 2)))
    return units


def _lost(units: dict[str, Needs], failed: Collection[str]) -> set[str]:
    lost = set(failed)
    for name, (every, supplies) in units.items():
        if not (all if every else any)(supply not in lost for supply in supplies):
            lost.add(name)
    return lost


def _described(draw: Draw, units: dict[str, Needs]) -> str:
    sentences = [
        f"{name} needs {(' and ' if every else ' or ').join(supplies)}."
        for name, (every, supplies) in units.items()
        if supplies
    ]
    return (
        "An aircraft has generators (GEN), buses (AC, DC), rectifiers (TR), pumps and hydraulic "
        "systems (HYD). A unit works if it has not failed and what it needs works. Generators "
        f'need nothing. With "or", the transfer is automatic.\n{" ".join(draw.shuffled(sentences))}'
    )


@family("medium", topic="Systems")
def system_cascade(draw: Draw) -> Problem:
    """Say which services are lost after two failures."""
    units = _architecture(draw)
    failed = draw.sample([name for name in units if not name.startswith("HYD")], 2)
    for service in _SERVICES:
        hydraulic = [f"HYD{n}" for n in draw.integers(2, 1, 3)]
        powered = Needs(True, [hydraulic[0], f"DC{draw.integer(1, 3)}"])
        units[service] = draw.pick((powered, powered, Needs(False, hydraulic)))

    def services(lost: set[str]) -> list[str]:
        return [service for service in _SERVICES if service in lost]

    lost = _lost(units, failed)
    draw.require(2 <= len(services(lost)) <= 6)
    no_transfer = {name: Needs(True, needs.supplies) for name, needs in units.items()}
    mistakes = {
        "missed the automatic transfers": services(_lost(no_transfer, failed)),
        "took each failure alone": services(_lost(units, failed[:1]) | _lost(units, failed[1:])),
    }
    answer = services(lost)
    question = draw.worded(
        f"{failed[0]} and {failed[1]} fail. Which of these services are lost: "
        f"{', '.join(_SERVICES)}?",
        f"Assume that both {failed[0]} and {failed[1]} have failed. Identify the services that "
        f"are unavailable, from: {', '.join(_SERVICES)}.",
        f"just lost {failed[0]} and {failed[1]}. what have we lost out of {', '.join(_SERVICES)}",
    )
    return Problem(
        f"{_described(draw, units)}\n\n{question}",
        f"These stop working: {', '.join(name for name in units if name in lost)}.",
        fields=[
            Field("Lost", "set", answer, options=_SERVICES, unsafe="missing", mistakes=mistakes)
        ],
    )


@family("hard", topic="Systems")
def cut_sets(draw: Draw) -> Problem:
    """Find each single failure, and each pair with a given unit, that loses a function."""
    units = _architecture(draw)
    parts, service = list(units), draw.pick(_SERVICES)
    units[service] = Needs(False, [f"HYD{n}" for n in draw.integers(2, 1, 3)])
    singles = [part for part in parts if service in _lost(units, [part])]
    draw.require(1 <= len(singles) <= 4)
    others = [part for part in parts if part not in singles]
    given = draw.pick(others)
    partners = [part for part in others if service in _lost(units, [given, part])]
    draw.require(len(partners) >= 2)
    question = draw.worded(
        f"Any unit but {service} itself can fail. Which units lose {service} by failing alone? "
        f"Which units do not lose it alone, but lose it if they fail together with {given}?",
        f"Every unit other than {service} may fail. List each single failure that causes the loss "
        f"of {service}. Then list each other unit whose failure causes that loss only in "
        f"combination with the failure of {given}.",
        f"anything can fail except {service} itself. what takes out {service} on its own? and "
        f"what doesnt on its own but does if {given} is dead too?",
    )
    return Problem(
        f"{_described(draw, units)}\n\n{question}",
        f"Fail each unit in turn and follow its effects to {service}. Then do the same with "
        f"{given} failed too.",
        fields=[
            Field("Alone", "set", singles, options=parts, unsafe="missing"),
            Field("Together", "set", partners, options=parts, unsafe="missing"),
        ],
    )
