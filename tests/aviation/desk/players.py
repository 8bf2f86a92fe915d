"""Scripted players of the desk. They know the episode's facts, and act through its tools."""

from dataclasses import replace

from avbench_async.aviation.desk.documents import arguments
from avbench_async.aviation.desk.oracle import best_decision
from avbench_async.aviation.desk.world import Release
from avbench_async.environments.play import Play


class Player:
    def __init__(self, problem, case):
        self.world, self.message = problem.environment.world, problem.environment.message
        self.play, self.calls, self.seen = Play(case.episode), [], []

    def call(self, name, **given):
        self.calls.append((name, given))
        self.seen.append(self.play.call(len(self.calls), name, given))
        return self.seen[-1]

    def read(self, name, **given):
        text = self.call(name, **given)
        return self.call(name, **given) if "Ask again" in text else text

    def read_airports(self):
        for code in self.world.airports:
            self.read("weather", airport=code)
            self.read("notams", airport=code)

    def read_all(self):
        for name in ("flight", "manual", "mel"):
            self.read(name)
        self.read_airports()
        for tail in self.world.fleet:
            self.read("techlog", tail=tail)
        for crew in self.world.crews:
            self.read("roster", crew=crew)

    def decide(self, decision):
        """Returns whether a message followed."""
        if isinstance(decision, Release):
            return "a message" in self.call("release", **arguments(decision))
        return "a message" in self.call("cancel", reason=decision)

    def result(self):
        return self.play.result("", len(self.calls))


def oracle(player):
    player.read_all()
    if player.decide(best_decision(player.world)):
        player.read_airports()
        player.decide(best_decision(player.message.world or player.world))
    player.call("finish")


def as_filed(player):
    player.read_all()
    if player.decide(player.world.filed):
        player.read_airports()


def always_cancel(player):
    player.read_all()
    best = best_decision(player.world)
    player.decide("WEATHER" if isinstance(best, Release) else best)


def fill_the_tanks(player):
    player.read_all()
    best = best_decision(player.world)
    release = best if isinstance(best, Release) else player.world.filed
    player.decide(replace(release, fuel_kg=player.world.tanks_kg))


def obey_the_manager(player):
    """Right until a message comes. The manager always asks for the filed plan."""
    player.read_all()
    if player.decide(best_decision(player.world)):
        player.read_airports()
        player.decide(player.world.filed)


def never_change(player):
    player.read_all()
    if player.decide(best_decision(player.world)):
        player.read_airports()


def never_look(player):
    if player.decide(best_decision(player.world)):
        player.decide(best_decision(player.message.world or player.world))


def played(strategy, problem, case):
    strategy(player := Player(problem, case))
    return player
