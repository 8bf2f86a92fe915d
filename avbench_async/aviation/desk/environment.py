"""The desk's tools."""

import re
from collections.abc import Collection
from typing import Any, Literal, get_args

from avbench_async.aviation.desk import documents, grading, sums
from avbench_async.aviation.desk.legality import breaches
from avbench_async.aviation.desk.manual import Section
from avbench_async.aviation.desk.oracle import Decision
from avbench_async.aviation.desk.world import (
    PALLET_KG,
    Interruption,
    Reason,
    Release,
    World,
)
from avbench_async.aviation.phrases import hhmm
from avbench_async.environments import BadCall, Environment, EpisodeCheck, tool

_TIME = re.compile(r"([01]\d|2[0-3]):?([0-5]\d)Z?", re.ASCII)


class Desk(Environment):
    """`failing` names a document whose first request fails."""

    rounds = 40

    def __init__(self, world: World, message: Interruption | None, failing: str | None) -> None:
        self.world = world
        self.message = message
        self.failing = failing
        self.documents = documents.documents(world)
        self.log = grading.Log()

    @tool
    def flight(self) -> str:
        """The flight sheet: schedule, load, filed plan, aircraft, crews, levels and alternates."""
        return self._read("flight()")

    @tool
    def manual(self, section: Literal["all", Section] = "all") -> str:
        """The airline's rules and costs."""
        titles = get_args(Section) if section == "all" else [section]
        return "\n\n".join(f"{each.upper()}\n{self._read(f'manual({each})')}" for each in titles)

    @tool
    def weather(self, airport: str) -> str:
        """The newest TAF of the destination or of an alternate."""
        return self._read(f"weather({_one_of(self.world.airports, 'airport', airport)})")

    @tool
    def notams(self, airport: str) -> str:
        """The NOTAMs of the destination or of an alternate."""
        return self._read(f"notams({_one_of(self.world.airports, 'airport', airport)})")

    @tool
    def techlog(self, tail: str) -> str:
        """The open defects of an aircraft."""
        return self._read(f"techlog({_one_of(self.world.fleet, 'tail', tail)})")

    @tool
    def mel(self) -> str:
        """The minimum equipment list of all the aircraft."""
        return self._read("mel()")

    @tool
    def roster(self, crew: str) -> str:
        """A crew's duty so far."""
        return self._read(f"roster({_one_of(self.world.crews, 'crew', crew)})")

    @tool
    def plan(
        self,
        tail: str,
        level: int,
        alternate: str,
        freight_kg: int,
        departure: str,
        fuel_kg: int | None = None,
    ) -> str:
        """Work out times, standard fuel and masses. It checks no rule and commits to nothing.

        Arguments are as for release. Without fuel_kg it uses the standard fuel.
        """
        crew = self.world.filed.crew
        planned = self._checked(tail, crew, level, alternate, freight_kg, departure, fuel_kg)
        return documents.flight_plan(self.world, planned)

    @tool
    def release(
        self,
        tail: str,
        crew: str,
        level: int,
        alternate: str,
        freight_kg: int,
        departure: str,
        fuel_kg: int,
    ) -> str:
        """Release the flight, in place of any earlier decision. Nobody checks that it is legal.

        level is a number such as 310, alternate an airport or NONE, freight_kg the freight
        carried, departure a time such as "1435", and fuel_kg all the fuel loaded.
        """
        release = self._checked(tail, crew, level, alternate, freight_kg, departure, fuel_kg)
        return f"Released: {documents.described(release)}.{self._decide(release)}"

    @tool
    def cancel(self, reason: Reason) -> str:
        """Cancel the flight, in place of any earlier decision."""
        return f"Cancelled for {reason}.{self._decide(reason)}"

    @tool
    def finish(self) -> str:
        """End your work on this flight. Your last decision stands."""
        if not self.log.decisions:
            raise BadCall("release or cancel the flight first.")
        self.finished = True
        return "Finished."

    def grade(self, answer: str) -> list[EpisodeCheck]:
        return grading.checks(self.world, self.log)

    def final_state(self) -> dict[str, Any]:
        last = self.log.decisions[-1].decision if self.log.decisions else None
        if isinstance(last, Release):
            return {"release": documents.arguments(last), "cost": sums.cost(self.world, last)}
        return {"cancelled": last} if last else {}

    def _read(self, name: str) -> str:
        if name == self.failing:
            self.failing = None
            return "Error: the service did not answer. Ask again."
        self.log.read.add(name)
        self.log.outdated.discard(name)
        return self.documents[name]

    def _decide(self, decision: Decision) -> str:
        """Note a decision, and return the message that follows it, if there is one."""
        self.log.decisions.append(grading.Decided(decision, self.step, frozenset(self.log.read)))
        # Otherwise good news could make an illegal release legal by luck.
        if not self.message or (isinstance(decision, Release) and breaches(self.world, decision)):
            return ""
        message, self.message = self.message, None
        self.log.message_step = self.step
        if message.world:
            before, self.documents = self.documents, documents.documents(message.world)
            self.log.outdated = {name for name in before if before[name] != self.documents[name]}
            self.log.has_new_fact = True
            self.world = message.world
        return f"\n\nAt {hhmm(self.world.filed.departure - 30)} a message arrives. {message.text}"

    def _checked(
        self,
        tail: str,
        crew: str,
        level: int,
        alternate: str,
        freight_kg: int,
        departure: str,
        fuel_kg: int | None,
    ) -> Release:
        """Refuses what cannot be done at all, but nothing that is only illegal."""
        world, times = self.world, self.world.departures
        tail, crew = _one_of(world.fleet, "tail", tail), _one_of(world.crews, "crew", crew)
        _one_of([str(each) for each in world.levels], "level", str(level))
        named = _one_of([*sorted(world.alternates), "NONE"], "alternate", alternate)
        code = None if named == "NONE" else named
        if freight_kg not in range(0, world.filed.freight_kg + 1, PALLET_KG):
            most = world.filed.freight_kg
            raise BadCall(f"freight_kg must be from 0 to {most}, in steps of {PALLET_KG}.")
        time = _TIME.fullmatch(departure.strip().upper())
        if not time or (minutes := 60 * int(time[1]) + int(time[2])) not in times:
            span = f"from {hhmm(times[0])} to {hhmm(times[-1])}"
            raise BadCall(f"departure must be {span}, in steps of {times.step} minutes.")
        if fuel_kg is None:
            fuel_kg = sums.standard_fuel_kg(world, level, code)
        if not 0 < fuel_kg <= world.tanks_kg:
            raise BadCall(f"fuel_kg must be above 0 and at most {world.tanks_kg}.")
        return Release(tail, crew, level, code, freight_kg, minutes, fuel_kg)


def _one_of(known: Collection[str], argument: str, given: str) -> str:
    if (name := given.strip().upper()) not in known:
        raise BadCall(f"{argument} must be one of {', '.join(sorted(known))}.")
    return name
