"""Approach minima and the aerodrome circuit."""

from bisect import bisect_right
from dataclasses import replace
from math import hypot

from avbench_async.aviation import slips
from avbench_async.aviation.phrases import numbered, table
from avbench_async.aviation.physics import bearing, compass
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, choice_for_each, differing

_CATEGORY_FLOORS_KT = (91, 121, 141)  # of B, C and D


def _category(speed_kt: int) -> int:
    return bisect_right(_CATEGORY_FLOORS_KT, speed_kt)


def _draw_minima(draw: Draw, fix: str) -> dict[str, list[tuple[int, float]]]:
    """For each line of the plate and each category, a height in feet and a visibility in SM."""
    names = (f"Straight-in with {fix}", "Straight-in", "Circling")
    least_sm = draw.decimal(0.5, 1.5, 0.25)
    return {
        name: [
            (300 + 140 * row + 60 * column + draw.integer(0, 40, 20), least_sm + (row + column) / 4)
            for column in range(4)
        ]
        for row, name in enumerate(names)
    }


@family("hard", tags=["knowledge"])
def approach_minima(draw: Draw) -> Problem:
    """Select the minima that apply from an approach plate with notes."""
    fix, ground_ft = draw.places(1)[0][:5].upper(), draw.integer(200, 2400, 20)
    minima = _draw_minima(draw, fix)
    reference_kt = draw.pick(_CATEGORY_FLOORS_KT) + draw.pick((-6, -4, -2, 1, 3, 5))
    flown_kt = reference_kt + draw.pick((-8, -6, 7, 9, 12))
    category = _category(max(reference_kt, flown_kt))
    circling, has_dme, remote, unlit = (draw.chance(share) for share in (0.35, 0.5, 0.5, 0.5))
    line = list(minima)[2 if circling else 0 if has_dme else 1]
    raise_ft, raise_sm = draw.integer(40, 120, 20), draw.pick((0.25, 0.5))
    height_ft, visibility_sm = minima[line][category]
    added_ft = ground_ft + remote * raise_ft
    mda_ft = height_ft + added_ft
    errors = {
        "gave the height": mda_ft - ground_ft,
        "missed the altimeter note": height_ft + ground_ft,
        "used a lower category": minima[line][_category(min(reference_kt, flown_kt))][0] + added_ft,
    }
    mda = Value("MDA", mda_ft, "ft", copied=True, mistakes=differing(mda_ft, errors))
    visibility_sm += raise_sm if unlit and not circling else 0
    rows = table(
        ("Category", *"ABCD"),
        *(
            (name, *(f"{ground_ft + ft}-{sm:g} ({ft})" for ft, sm in cells))
            for name, cells in minima.items()
        ),
    )
    intention = "circle to land" if circling else "land straight in"
    lights = "out" if unlit else "on"
    question = draw.worded(
        f"Your Vref at maximum landing weight is {reference_kt} kt. Today you fly the approach at "
        f"{flown_kt} kt, and {intention}. Your DME "
        f"{'works' if has_dme else 'has failed'}, and nothing may replace it. You have "
        f"{'only a remote' if remote else 'the local'} altimeter setting. The approach lights are "
        f"{lights}. Following the FAA's guidance on approach categories, what "
        "are the lowest MDA and visibility that you should use? Give the visibility as a decimal.",
        f"Vref at maximum landing weight: {reference_kt} kt. Approach speed today: {flown_kt} kt. "
        f"Intention: {intention}. DME: {'serviceable' if has_dme else 'unserviceable'}, no "
        f"substitute permitted. Altimeter setting: {'remote only' if remote else 'local'}. "
        f"Approach lights: {lights}. Applying FAA guidance on approach categories, determine the "
        "lowest MDA and visibility to be used. Express the visibility as a decimal.",
        f"vref at max landing wt {reference_kt} kt, flying it at {flown_kt} kt today, going to "
        f"{intention}. DME {'ok' if has_dme else 'dead'} (no substitutes), "
        f"{'remote altimeter only' if remote else 'got the local altimeter'}, approach lights "
        f"{lights}. going by faa guidance on categories whats my lowest MDA and vis? vis as a "
        "decimal",
    )
    return Problem(
        f"VOR approach, minima in feet and statute miles\n{rows}\nNote 1: DME is required to "
        f"identify {fix}.\nNote 2: Without the local altimeter setting, raise all MDAs by "
        f"{raise_ft} ft.\nNote 3: With the approach lights out, raise straight-in visibilities "
        f"by {raise_sm} SM.\n\n{question}",
        f"The higher of the two speeds gives category {'ABCD'[category]}. Take the line "
        f'"{line}", and apply the notes.',
        [
            replace(mda, unsafe="below", slip=slips.ALTITUDE_FT),
            Value("Visibility", visibility_sm, "SM", decimals=2, copied=True, unsafe="below"),
        ],
        convention="Category A is below 91 kt, B below 121, C below 141 and D below 166. Use that "
        "of Vref at maximum landing weight, or a higher one if you fly faster. A plate gives the "
        "MDA, the visibility, and in brackets the height.",
    )


# Places round a circuit, in the order flown: the leg, the quarter turns made since takeoff, and the
# distances in NM along the runway's direction and towards the side of the circuit.
_PLACES = (
    ("UPWIND", 0, 0.8, 0.0),
    ("UPWIND", 0, 1.6, 0.0),
    ("CROSSWIND", 1, 2.0, 0.4),
    ("CROSSWIND", 1, 2.0, 1.2),
    ("DOWNWIND", 2, 1.0, 1.6),
    ("DOWNWIND", 2, -1.0, 1.6),
    ("BASE", 3, -2.2, 1.2),
    ("BASE", 3, -2.2, 0.4),
    ("FINAL", 4, -1.8, 0.0),
    ("FINAL", 4, -0.9, 0.0),
)


@family("medium", tags=["knowledge"])
def circuit_position(draw: Draw) -> Problem:
    """Name each aircraft's leg of the circuit, and the order of landing."""
    number, side, scale = draw.integer(1, 36), draw.sign(), draw.decimal(0.8, 1.3)
    chosen = draw.integers(4, 0, len(_PLACES) - 1)
    lines = [
        f"{scale * hypot(along, across):.1f} NM from the middle of the runway, on a bearing of "
        f"{compass(10 * number + bearing(side * across, along))}° from it, tracking "
        f"{compass(10 * number + 90 * side * turns)}°."
        for _, turns, along, across in (_PLACES[place] for place in chosen)
    ]
    order = [str(chosen.index(place) + 1) for place in sorted(chosen, reverse=True)]
    legs = list(dict.fromkeys(place[0] for place in _PLACES))
    question = draw.worded(
        "On which leg is each? UPWIND is the climb straight ahead after takeoff. If none "
        "overtakes or cuts in, in what order do they land?",
        "State the leg that each aircraft is flying, where UPWIND is the climb straight ahead "
        "after takeoff. Give the landing order, assuming that no aircraft overtakes or cuts in.",
        "whos on which leg (UPWIND = climbing straight out after takeoff) and whats the landing "
        "order if nobody overtakes or cuts in",
    )
    return Problem(
        f"Four aircraft fly the same {'right' if side > 0 else 'left'}-hand circuit for runway "
        f"{number:02d}. All directions are magnetic.\n\n{numbered(lines)}\n\n{question}",
        f"The runway points to {compass(10 * number)}°, and each leg is a quarter turn to the "
        f"{'right' if side > 0 else 'left'} from the one before.",
        fields=[
            *choice_for_each("Aircraft", legs, [_PLACES[place][0] for place in chosen]),
            Field("Order", "sequence", order, hint="aircraft numbers separated by commas"),
        ],
        convention="A runway's number is its direction in tens of degrees. The legs of a circuit "
        "are upwind, crosswind, downwind, base and final. In a left-hand circuit each turn is to "
        "the left.",
    )
