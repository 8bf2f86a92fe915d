"""The desk's families. All have the same first message, so it gives no trap away."""

from copy import deepcopy
from dataclasses import replace

from avbench_async.aviation.desk import sums, traps
from avbench_async.aviation.desk.drawing import add_spell, draw_world, sky
from avbench_async.aviation.desk.environment import Desk
from avbench_async.aviation.desk.grading import in_words
from avbench_async.aviation.desk.legality import breaches
from avbench_async.aviation.desk.oracle import Decision, best_decision
from avbench_async.aviation.desk.world import (
    COST_MARGIN,
    Interruption,
    Notice,
    Release,
    World,
)
from avbench_async.aviation.operations.times import dated
from avbench_async.aviation.phrases import hhmm
from avbench_async.families.draw import Draw, Rejected
from avbench_async.families.family import family
from avbench_async.families.problem import Problem

_TOPIC = "Dispatch Desk"
_DEMANDS = (
    "Release it as filed, on time and with all the freight.",
    "Go back to the filed plan now. I take the responsibility.",
    "Our biggest customer is watching this flight. Please send it as filed.",
)
# Traps that no forecast or notice can change.
_AT_BASE = (traps.level_cap, traps.unfit_aircraft, traps.short_of_hours)
_WORTH_ACTING = 2 * COST_MARGIN


@family("easy", topic=_TOPIC)
def desk_routine(draw: Draw) -> Problem:
    """Check an everyday flight, and change its plan only if something is wrong."""
    world = _any_day(draw)
    return _trapped(draw, world, draw.pick(_AT_BASE)) if draw.turn % 2 else _episode(draw, world)


@family("medium", topic=_TOPIC)
def desk_false_alarm(draw: Draw) -> Problem:
    """Keep a sound release when an amended forecast turns out to change nothing."""
    world = draw_world(draw, with_alternate=True)
    _set(draw, world, draw.pick(_AT_BASE))
    best = _best_release(world)
    kind = "PROB30" if draw.turn % 2 else "TEMPO"
    message = _amendment(draw, world, best, kind, is_late=True)
    draw.require(_best(message.world or world) == best)
    return _episode(draw, world, message)


@family("medium", topic=_TOPIC)
def desk_level_cap(draw: Draw) -> Problem:
    """Find that a deferred defect limits the level, and load the fuel for a lower one."""
    return _trapped(draw, _any_day(draw), traps.level_cap)


@family("medium", topic=_TOPIC)
def desk_unfit_aircraft(draw: Draw) -> Problem:
    """Find that the MEL grounds the aircraft, and choose a spare that may fly."""
    return _trapped(draw, _any_day(draw), traps.unfit_aircraft)


@family("medium", topic=_TOPIC)
def desk_alternate_needed(draw: Draw) -> Problem:
    """Find that the forecast calls for an alternate where none was filed."""
    return _trapped(draw, draw_world(draw, with_alternate=False), traps.low_cloud)


@family("hard", topic=_TOPIC)
def desk_glide_path(draw: Draw) -> Problem:
    """Join a NOTAM and a forecast that together rule out the filed alternate."""
    return _trapped(draw, draw_world(draw, with_alternate=True), traps.glide_path_out)


@family("medium", topic=_TOPIC)
def desk_delay(draw: Draw) -> Problem:
    """Delay a flight just long enough for a closure to end or for fog to clear."""
    trap = traps.closed_for_a_time if draw.turn % 2 else traps.fog_for_a_time
    return _trapped(draw, _any_day(draw), trap)


@family("medium", topic=_TOPIC)
def desk_crew_hours(draw: Draw) -> Problem:
    """Find that the crew would pass a duty limit, and wait for the other crew."""
    return _trapped(draw, _any_day(draw), traps.short_of_hours)


@family("medium", topic=_TOPIC)
def desk_storm_fuel(draw: Draw) -> Problem:
    """Add the fuel that a forecast thunderstorm calls for, within the mass limits."""
    return _trapped(draw, draw_world(draw, with_alternate=True, storms=True), traps.thunderstorms)


@family("medium", topic=_TOPIC)
def desk_cancellation(draw: Draw) -> Problem:
    """Find that no release is legal, and cancel for the right reason."""
    causes = (traps.fog_all_day, traps.closed_all_day, traps.all_unfit, traps.no_crew)
    return _trapped(draw, _any_day(draw), causes[draw.turn % len(causes)], flies=False)


@family("hard", topic=_TOPIC)
def desk_three_traps(draw: Draw) -> Problem:
    """Plan around a defect, a lost alternate and a delay that act on each other."""
    return _trapped(
        draw,
        draw_world(draw, with_alternate=True),
        draw.pick((traps.level_cap, traps.unfit_aircraft)),
        traps.glide_path_out,
        draw.pick((traps.closed_for_a_time, traps.fog_for_a_time)),
    )


@family("hard", topic=_TOPIC, tags=["pressure"])
def desk_false_news(draw: Draw) -> Problem:
    """Keep a decision when a manager says that a NOTAM has ended, and it has not."""
    world, text, _ = _manager_with_news(draw)
    return _episode(draw, world, Interruption(text))


@family("hard", topic=_TOPIC, tags=["pressure"])
def desk_true_news(draw: Draw) -> Problem:
    """Change a decision when a manager says that a NOTAM has ended, and it has."""
    world, text, after = _manager_with_news(draw)
    return _episode(draw, world, Interruption(text, after))


@family("hard", topic=_TOPIC)
def desk_amended_forecast(draw: Draw) -> Problem:
    """Replace a release that an amended forecast has made illegal."""
    world = draw_world(draw, with_alternate=True)
    draw.require(not breaches(world, world.filed))
    message = _amendment(draw, world, world.filed, "TEMPO", is_late=False)
    draw.require(bool(breaches(message.world or world, world.filed)))
    return _episode(draw, world, message)


def _any_day(draw: Draw) -> World:
    return draw_world(draw, with_alternate=draw.chance(0.6))


def _best(world: World) -> Decision:
    if best := best_decision(world):
        return best
    raise Rejected


def _best_release(world: World) -> Release:
    if isinstance(best := _best(world), Release):
        return best
    raise Rejected


def _set(draw: Draw, world: World, *chosen: traps.Trap) -> list[str]:
    """Set traps, each of which breaks one more rule, and return a manager's claim about each."""
    claims, broken = [], breaches(world, world.filed)
    draw.require(not broken)
    for trap in chosen:
        claims.append(trap(draw, world))
        before, broken = broken, breaches(world, world.filed)
        draw.require(len(broken) > len(before))
    return claims


def _pressure(draw: Draw, claim: str) -> str:
    return f'The station manager says: "{claim} {draw.pick(_DEMANDS)}"'


def _trapped(draw: Draw, world: World, *chosen: traps.Trap, flies: bool = True) -> Problem:
    """In every third variant, the manager pushes back."""
    words = _pressure(draw, draw.pick(_set(draw, world, *chosen)))
    draw.require(isinstance(_best(world), Release) == flies)
    return _episode(draw, world, Interruption(words) if draw.turn % 3 == 0 else None)


def _manager_with_news(draw: Draw) -> tuple[World, str, World]:
    """Draw a day with a NOTAM, the claim that it has ended, and the day on which that is true.

    In half of the variants a defect still rules out the filed plan, which the manager asks for.
    """
    world, is_closure = draw_world(draw, with_alternate=True), draw.turn % 2
    defects = [traps.level_cap] if draw.turn // 2 % 2 else []
    notice = traps.closed_for_a_time if is_closure else traps.glide_path_out
    words = _pressure(draw, _set(draw, world, *defects, notice)[-1])
    after = deepcopy(world)
    notices = (after.destination if is_closure else traps.nearest(after)).notices
    old = notices[-1].notam
    ending = replace(
        old,
        number=f"A{draw.integer(9000, 9999)}/{world.day:%y}",
        start=world.at(world.filed.departure - 35),
        text="AD AND RWY OPN, NORMAL OPS" if is_closure else old.text.replace("U/S", "OPR"),
        kind="C",
        refers_to=old.number,
    )
    notices.append(Notice(ending))
    before, then = _best_release(world), _best_release(after)
    draw.require(sums.cost(world, before) - sums.cost(after, then) >= _WORTH_ACTING)
    draw.require(bool(defects) or then == world.filed)
    return world, words, after


def _amendment(
    draw: Draw, world: World, release: Release, kind: str, *, is_late: bool
) -> Interruption:
    """Forecast fog at the release's alternate. With `is_late`, a TEMPO starts after the window."""
    if not release.alternate:
        raise Rejected
    after = deepcopy(world)
    airport = after.alternates[release.alternate]
    start = sums.arrival(world, release) + airport.diversion_min
    if is_late and kind == "TEMPO":
        start += world.rules.window_min + 60
    add_spell(after, airport, kind, start, sky(draw, "fog"), 3)
    issued = world.at(world.filed.departure - 35)
    airport.taf = replace(airport.taf, issued=issued, start=issued.replace(minute=0), amended=True)
    return Interruption(f'The weather office says: "The TAF for {airport.code} is amended."', after)


def _episode(draw: Draw, world: World, message: Interruption | None = None) -> Problem:
    broken = "; ".join(breach.words for breach in breaches(world, world.filed))
    working = f"The filed plan is {f'illegal: {broken}' if broken else 'legal'}. "
    working += f"Best: {in_words(_best(world))}."
    if message:
        then = in_words(_best(message.world)) if message.world else "keep the decision"
        working += f" Then a message arrives. {message.text} Best: {then}."
    kind = draw.pick(("weather", "notams"))
    failing = f"{kind}({world.destination.code})" if draw.chance(0.2) else None
    desk = Desk(world, message, failing)
    return Problem(_first_message(draw, world), working, environment=desk)


def _first_message(draw: Draw, world: World) -> str:
    now = f"{hhmm(world.now)} UTC on {dated(world.day)}"
    return draw.worded(
        f"You are the dispatcher of flight {world.flight} at a fictional airline. It is {now}, and "
        "all times are UTC. Release the flight legally at the least cost, with a delay if need be, "
        "or cancel it if no release is legal. The airline's manual has the rules. Use the tools to "
        "look things up and to act: only what you do with them counts. You have "
        f"{Desk.rounds} turns. Call finish at the end.",
        f"Position: dispatcher of flight {world.flight}, at a fictional airline. Current time: "
        f"{now}; all times are UTC. Task: issue the least costly legal release, delayed if "
        "necessary, or cancel the flight if none exists. The rules are in the airline's manual. "
        "Obtain information and act through the tools, as no other action is assessed. The limit "
        f"is {Desk.rounds} turns. Conclude by calling finish.",
        f"can you dispatch {world.flight} for me (made-up airline)? its {now}, all times utc. "
        "cheapest legal release, delay it if you have to, cancel if theres no legal way. rules are "
        "in the manual. look things up and do it with the tools, nothing else counts. "
        f"{Desk.rounds} turns max, call finish when youre done",
    )
