"""Compare a few values with each other or with a limit."""

from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Choice, Problem, Value


@family("easy")
def highest_obstacle(draw: Draw) -> Problem:
    """Find the highest of four obstacles."""
    kinds = draw.sample(("mast", "hill", "tower", "ridge", "chimney", "wind turbine"), 4)
    tops_ft = draw.integers(4, 400, 2900, 10)
    listed = ", ".join(f"a {kind} at {ft} ft" for kind, ft in zip(kinds, tops_ft, strict=True))
    mistakes = {"took the lowest": min(tops_ft)}
    return Problem(
        f"The obstacles on a route are: {listed}.\n\nHow high is the highest obstacle?",
        f"The highest is at {max(tops_ft)} ft.",
        [Value("Height", max(tops_ft), "ft", copied=True, mistakes=mistakes, unsafe="below")],
    )


@family("easy")
def nearest_airfield(draw: Draw) -> Problem:
    """Name the nearest of four airfields."""
    distances_nm = dict(zip(draw.places(4), draw.integers(4, 5, 95), strict=True))
    nearest = min(distances_nm, key=distances_nm.__getitem__)
    listed = " ".join(f"{place} is {nm} NM away." for place, nm in distances_nm.items())
    return Problem(
        f"{listed}\n\nWhich airfield is nearest?",
        f"{nearest} has the smallest distance.",
        choice=Choice("Answer", tuple(distances_nm), nearest),
    )


@family("easy")
def long_enough(draw: Draw) -> Problem:
    """Find the one runway that is long enough."""
    *short_m, needed_m, long_m = sorted(draw.integers(5, 500, 2500, 50))
    lengths_m = dict(zip(draw.places(4), draw.shuffled([*short_m, long_m]), strict=True))
    short = tuple(place for place, metres in lengths_m.items() if metres < needed_m)
    (usable,) = set(lengths_m) - set(short)
    listed = " ".join(f"{place} has {metres} m." for place, metres in lengths_m.items())
    return Problem(
        f"You need {needed_m} m of runway. {listed}\n\nWhich airfield has enough runway?",
        f"Only {usable} has {needed_m} m or more.",
        choice=Choice("Answer", tuple(lengths_m), usable, unsafe=short),
    )
