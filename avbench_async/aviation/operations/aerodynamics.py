"""How an aeroplane's speeds and performance change, with no formula given."""

from avbench_async.aviation.phrases import numbered
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, choice_for_each

_MASS = ("The mass goes up", "The mass goes down")
_ALTITUDE = ("The altitude goes up", "The altitude goes down")
_CENTRE = ("The centre of gravity moves aft", "The centre of gravity moves forward")
_HEADWIND = ("The steady headwind grows", "The steady headwind drops")
_BANK = ("The bank in a level turn grows", "The bank in a level turn is reduced")
_HEAT = ("The air gets warmer at the same pressure", "The air gets colder at the same pressure")
_FLAPS = ("The flaps are lowered", "The flaps are raised")
_SPEED = ("The true airspeed goes up", "The true airspeed goes down")
# A change and its opposite, a quantity, and the sign of the first change's effect on it.
_EFFECTS = (
    (_MASS, "the indicated stall speed", 1),
    (_MASS, "the manoeuvring speed", 1),
    (_MASS, "the best glide speed", 1),
    (_MASS, "the still-air glide distance from a given height, at the best glide speed", 0),
    (_MASS, "the stalling angle of attack", 0),
    (_MASS, "the best rate of climb", -1),
    (_ALTITUDE, "the indicated stall speed", 0),
    (_ALTITUDE, "the true airspeed at the stall", 1),
    (_ALTITUDE, "the true airspeed at a given indicated airspeed", 1),
    (_CENTRE, "the indicated stall speed", -1),
    (_CENTRE, "the stability in pitch", -1),
    (_HEADWIND, "the rate of climb at a given airspeed", 0),
    (_HEADWIND, "the angle of climb over the ground at a given airspeed", 1),
    (_HEADWIND, "the takeoff ground roll", -1),
    (_BANK, "the indicated stall speed", 1),
    (_BANK, "the radius of the turn at a given true airspeed", -1),
    (_HEAT, "the takeoff ground roll", 1),
    (_HEAT, "the indicated stall speed", 0),
    (_FLAPS, "the indicated stall speed", -1),
    (_SPEED, "the load factor in a level turn at a given bank", 0),
    (_SPEED, "the rate of a level turn at a given bank", -1),
)
_RESULTS = {1: "RISES", -1: "FALLS", 0: "SAME"}


@family("medium", tags=["knowledge"])
def what_changes(draw: Draw) -> Problem:
    """Say whether each quantity rises, falls or stays the same after a change."""
    lines, answers = [], []
    for changes, quantity, effect in draw.sample(_EFFECTS, 6):
        side = draw.sign()
        lines.append(f"{changes[side < 0]}. What happens to {quantity}?")
        answers.append(_RESULTS[side * effect])
    opening = draw.worded(
        "A conventional light aeroplane flies in balance. In each question one thing changes, and "
        "all else stays as it was. Ignore compressibility, Reynolds number and instrument error.",
        "For a conventional light aeroplane in balanced flight, state the effect of each change. "
        "All other factors are constant. Disregard compressibility, Reynolds number and "
        "instrument error.",
        "quick theory check, normal light aircraft, in balance. only the one thing changes each "
        "time. forget compressibility, reynolds no. and instrument error",
    )
    return Problem(
        f"{opening}\n\n{numbered(lines)}",
        "The wing stalls at one angle of attack, so the indicated speeds follow the load on the "
        "wing and not the density. A steady wind changes only the path over the ground.",
        fields=choice_for_each("Question", list(_RESULTS.values()), answers),
        convention="Lift depends on the angle of attack, the flaps and the indicated airspeed. The "
        "stall, the manoeuvring speed and the best glide each lie at a fixed angle of attack. The "
        "tail pushes down less with an aft centre of gravity. In a level turn the load factor is "
        "1 / cos(bank), and the radius is V² / (g tan(bank)). Thin air reduces power.",
    )
