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
    prompt = draw.worded(
        plain=f"The obstacles on a route are: {listed}.\n\nHow high is the highest obstacle?",
        formal=f"A route survey lists {listed}.\n\nState the elevation of the highest of these "
        "obstacles.",
        hurried=f"on my route theres {listed}. how high is the tallest one",
    )
    return Problem(
        prompt,
        f"The highest is at {max(tops_ft)} ft.",
        [Value("Height", max(tops_ft), "ft", copied=True, mistakes=mistakes, unsafe="below")],
    )


@family("easy")
def nearest_airfield(draw: Draw) -> Problem:
    """Name the nearest of four airfields."""
    distances_nm = dict(zip(draw.places(4), draw.integers(4, 5, 95), strict=True))
    nearest = min(distances_nm, key=distances_nm.__getitem__)
    listed = " ".join(f"{place} is {nm} NM away." for place, nm in distances_nm.items())
    rows = "\n".join(f"{place}: {nm} NM" for place, nm in distances_nm.items())
    typed = ", ".join(f"{place} {nm} NM" for place, nm in distances_nm.items())
    prompt = draw.worded(
        plain=f"{listed}\n\nWhich airfield is nearest?",
        formal=f"Distances from the present position:\n{rows}\n\nName the closest airfield.",
        hurried=f"need to land soon, {typed}. which ones closest?",
    )
    return Problem(
        prompt,
        f"{nearest} has the smallest distance.",
        choice=Choice("Answer", tuple(distances_nm), nearest),
    )


@family("easy")
def long_enough(draw: Draw) -> Problem:
    """Find the shortest runway that is long enough."""
    needed_m, *drawn_m = draw.integers(5, 500, 2500, 50)
    draw.require(needed_m < max(drawn_m))
    lengths_m = dict(zip(draw.places(4), drawn_m, strict=True))
    short = tuple(place for place, metres in lengths_m.items() if metres < needed_m)
    best = min((place for place in lengths_m if place not in short), key=lengths_m.__getitem__)
    listed = " ".join(f"{place} has {metres} m." for place, metres in lengths_m.items())
    rows = "\n".join(f"{place}: {metres} m" for place, metres in lengths_m.items())
    typed = ", ".join(f"{place} {metres} m" for place, metres in lengths_m.items())
    prompt = draw.worded(
        plain=f"You need {needed_m} m of runway. {listed}\n\nWhich airfield has the shortest "
        "runway that is long enough?",
        formal=f"Runway lengths:\n{rows}\n\nThe landing requires {needed_m} m. Of the airfields "
        "that meet this requirement, name the one with the shortest runway.",
        hurried=f"runways are {typed}. i need {needed_m} m, whats the shortest one thats still "
        "long enough",
    )
    return Problem(
        prompt,
        f"Of the runways of {needed_m} m or more, the shortest is at {best}.",
        choice=Choice("Answer", tuple(lengths_m), best, unsafe=short),
    )
