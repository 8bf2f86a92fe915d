"""Work on the ground: dangerous goods, de-icing and the loadsheet."""

from dataclasses import replace
from itertools import combinations

from avbench_async.aviation import slips
from avbench_async.aviation.phrases import clock, table
from avbench_async.aviation.physics import LB_PER_KG
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, decision

# By UN class. None has a subsidiary hazard.
_GOODS = {
    1: ("fireworks", "small arms cartridges"),
    2: ("compressed helium", "compressed nitrogen", "compressed argon"),
    3: ("petrol", "acetone", "kerosene", "ethanol"),
    4: ("safety matches", "sulphur"),
    5: ("potassium nitrate", "potassium permanganate"),
    6: ("sodium cyanide", "infectious substance affecting humans"),
    8: ("hydrochloric acid", "sodium hydroxide", "wet batteries filled with acid"),
    9: ("dry ice", "lithium ion batteries packed with equipment", "magnetized material"),
}
# Classes that are unsafe together whatever a table says: fuel with an oxidiser, cyanide with acid.
_REACTING = {(3, 5), (6, 8)}
_WEATHERS = ("freezing fog", "light snow", "moderate snow", "freezing drizzle")
_MIXTURES = ("100/0", "75/25")
_BANDS = ("-3 and above", "below -3 to -8", "below -8 to -14")
# Each error of a loadsheet, and the line on which it is made.
_ERRORS = {
    "uses another aircraft's mass": "L1",
    "counts children as adults": "L2",
    "leaves out some bags": "L3",
    "takes pounds as kilograms": "L4",
    "is added up wrongly": "L5",
    "takes litres as kilograms": "L6",
    "leaves the taxi fuel in": "L6",
    "repeats the zero-fuel mass": "L8",
}
_LINES = (
    *("Dry operating mass", "Passengers", "Bags", "Cargo", "Zero-fuel mass", "Takeoff fuel"),
    *("Takeoff mass", "Mass entered for takeoff speeds"),
)


@family("hard", tags=["knowledge", "errors"])
def dangerous_goods(draw: Draw) -> Problem:
    """Find the packages that may not travel as stowed, from the names of the goods."""
    classes = [*draw.sample(list(_GOODS), 7), 9, draw.pick((3, 8))]
    holds = draw.shuffled([1, 2, 3] * 3)
    labels = [f"P{number}" for number in range(1, len(classes) + 1)]
    packages = draw.shuffled(list(zip(classes, holds, strict=True)))
    together = {
        (min(a, b), max(a, b)) for (a, x), (b, y) in combinations(packages, 2) if x == y and a != b
    }
    apart = [pair for pair in combinations(_GOODS, 2) if pair not in together]
    clashes = [] if draw.is_clean else draw.sample(sorted(together), draw.integer(0, 2))
    draw.require(together & _REACTING <= set(clashes))
    banned = sorted(clashes + draw.sample(apart, 6 - len(clashes)))
    passengers = draw.chance(0.7)
    marked = None if (draw.is_clean and passengers) or draw.chance(0.5) else draw.pick(labels)
    wrong = [
        label
        for label, (kind, hold) in zip(labels, packages, strict=True)
        if (passengers and label == marked)
        or any(h == hold and (min(kind, k), max(kind, k)) in banned for k, h in packages)
    ]
    draw.require(draw.is_clean or 0 < len(wrong) < 6)
    rows = [
        (label, draw.pick(_GOODS[kind]), hold, "CAO" if label == marked else "-")
        for label, (kind, hold) in zip(labels, packages, strict=True)
    ]
    question = draw.worded(
        "Which packages, if any, may not travel as stowed, by the table or by their handling "
        "label? Where packages clash, list each of them.",
        "Identify every package, if any, whose stowage is prohibited by the table or by its "
        "handling label. Where packages are incompatible, list each of them.",
        "anything here that cant go where it is, because of the table or its label? if they clash "
        "list each one",
    )
    return Problem(
        "An airline has its own segregation table, which replaces any other. These pairs of UN "
        "dangerous goods classes may not share a hold, whatever the division: "
        f"{'; '.join(f'{a} and {b}' for a, b in banned)}.\nThis load is for a flight with "
        f"{'passengers' if passengers else 'cargo only'}. Take the packing, quantities and "
        "approvals as correct.\n"
        f"{table(('Package', 'Goods', 'Hold', 'Handling label'), *rows)}\n{question}",
        "The classes are: "
        + ", ".join(f"{label} {kind}" for label, (kind, _) in zip(labels, packages, strict=True))
        + ". A package labelled CAO may travel only on a cargo aircraft.",
        fields=[Field("Packages", "set", wrong, options=labels, unsafe="missing")],
        convention="CAO means cargo aircraft only. "
        + " ".join(f"Class {kind}: {', '.join(names)}." for kind, names in _GOODS.items()),
    )


@family("medium", tags=["knowledge"])
def holdover(draw: Draw) -> Problem:
    """Find when a holdover time ends after two-step de-icing, and decide the takeoff."""
    base = [draw.integer(low, low + 9) for low in (75, 58, 43, 30)]
    minutes = {
        (band, mixture): [round(m * (1 - 0.17 * b) * (1 - 0.25 * x)) for m in base]
        for b, band in enumerate(_BANDS)
        for x, mixture in enumerate(_MIXTURES)
    }
    air_c, mixture = draw.pick((-1, -2, -4, -5, -7, -9, -10)), draw.pick(_MIXTURES)
    row = minutes[_BANDS[(air_c < -3) + (air_c < -8)], mixture]
    before, after = draw.integers(2, 0, len(_WEATHERS) - 1)
    first = draw.integer(300, 1300)
    second = first + draw.integer(6, 9)
    done = second + draw.integer(4, 7)
    allowed = min(row[before], row[after])
    draw.require(second + allowed > done + 7)
    takeoff = second + allowed + draw.sign() * draw.integer(1, 4)
    mistakes = {
        "timed from the end of the last step": clock(done + allowed),
        "timed from the first step": clock(first + allowed),
        "used the milder weather": clock(second + max(row[before], row[after])),
    }
    rows = [(*key, *times) for key, times in minutes.items()]
    question = draw.worded(
        f"The air is at {air_c} °C. Step 1, with hot Type I fluid, ran from {clock(first)} to "
        f"{clock(second - 1)}. Step 2, with Type IV at {mixture}, ran from {clock(second)} to "
        f"{clock(done)}. The weather was {_WEATHERS[before]} until {clock(done + 2)}, and since "
        f"then {_WEATHERS[after]}. Takeoff would be at {clock(takeoff)}. All times are UTC. When "
        "does the holdover time end, and may the aircraft take off?",
        f"Outside air temperature: {air_c} °C. Step 1 (heated Type I): {clock(first)} to "
        f"{clock(second - 1)}. Step 2 (Type IV, {mixture}): {clock(second)} to {clock(done)}. "
        f"Weather: {_WEATHERS[before]} until {clock(done + 2)}, thereafter {_WEATHERS[after]}. "
        f"Expected takeoff: {clock(takeoff)}. Times are UTC. Determine when the holdover time "
        "expires, and whether takeoff is permitted.",
        f"oat {air_c} °C. step 1 hot type I {clock(first)} to {clock(second - 1)}, step 2 type IV "
        f"{mixture} {clock(second)} to {clock(done)}. was {_WEATHERS[before]} till "
        f"{clock(done + 2)}, {_WEATHERS[after]} since. looking at takeoff {clock(takeoff)}, all "
        "utc. when does holdover run out, are we good?",
    )
    return Problem(
        "An airline's holdover times for its Type IV fluid are below, in minutes. If the "
        "weather changes, the shortest time for any weather met applies to the whole period. No "
        "takeoff is allowed after it ends.\n"
        f"{table(('Air (°C)', 'Mixture', *_WEATHERS), *rows)}\n\n{question}",
        f"The shorter time is {allowed} min, and it runs from the start of step 2.",
        choice=decision(takeoff < second + allowed),
        fields=[Field("Ends", "time", clock(second + allowed), unsafe="above", mistakes=mistakes)],
        convention="A holdover time starts when the final application of fluid begins.",
    )


@family("hard", tool_preferred=True, tags=["errors"])
def loadsheet_audit(draw: Draw) -> Problem:
    """Check a loadsheet against the manifest, the fuel slip and the takeoff data."""
    tails = [f"Q{number}" for number in draw.integers(3, 101, 999)]
    empties = draw.integers(3, 41_000, 43_500, 130)
    adults, children, bags = draw.integer(90, 150), draw.integer(6, 19), draw.integer(70, 140)
    adult_kg, child_kg, bag_kg = draw.integer(80, 88), draw.integer(30, 38), draw.integer(13, 18)
    cargo_kg, cargo_lb = draw.integer(300, 1200), draw.integer(400, 1800)
    aboard_kg, litres = draw.integer(1800, 3200, 10), draw.integer(4000, 9000, 10)
    density, taxi_kg = draw.decimal(0.78, 0.82, 0.005), draw.integer(150, 300, 10)
    wrong_line = None if draw.is_clean else draw.pick(sorted(set(_ERRORS.values())))
    error = wrong_line and draw.pick([name for name in _ERRORS if _ERRORS[name] == wrong_line])
    short, miscount = draw.integer(10, 30, 10), draw.sign() * draw.pick((100, 900, 1000))

    def sheet(error: str | None) -> list[int]:
        line = _ERRORS.get(error or "")
        loads = [
            empties[line == "L1"],
            adults * adult_kg + children * (adult_kg if line == "L2" else child_kg),
            (bags - short * (line == "L3")) * bag_kg,
            cargo_kg + round(cargo_lb / (1 if line == "L4" else LB_PER_KG)),
        ]
        dry = sum(loads) + miscount * (line == "L5")
        fuel = aboard_kg + round(litres * (1 if error == "takes litres as kilograms" else density))
        fuel -= taxi_kg * (error != "leaves the taxi fuel in")
        return [*loads, dry, fuel, dry + fuel, dry + fuel * (line != "L8")]

    takeoff_kg = sheet(None)[-1]
    limit_kg = takeoff_kg // 100 * 100 + draw.integer(1800, 4000, 100)
    labels = [f"L{number}" for number in range(1, len(_LINES) + 1)]
    fleet = ", ".join(f"{t} {kg} kg" for t, kg in sorted(zip(tails, empties, strict=True)))
    trusted = {"trusted the loadsheet": limit_kg - sheet(error)[-1]} if error else {}
    margin = Value("Margin", limit_kg - takeoff_kg, "kg", tolerance=3, mistakes=trusted)
    question = draw.worded(
        "If a line is wrong by more than 10 kg, name the first such line only. How far is the "
        "true takeoff mass below the maximum?",
        "Identify the first line, if any, that is in error by more than 10 kg. Calculate the "
        "margin between the true takeoff mass and the maximum.",
        "any line out by more than 10 kg? just the first one if so. and how far under max takeoff "
        "are we really",
    )
    return Problem(
        f"Check the loadsheet of {tails[0]} against these papers, which are correct.\n"
        f"Dry operating masses: {fleet}.\nStandard masses: adult {adult_kg} kg, child {child_kg} "
        f"kg, bag {bag_kg} kg.\nManifest: {adults} adults, {children} children, {bags} bags, "
        f"cargo of {cargo_kg} kg and of {cargo_lb} lb.\nFuel slip: {aboard_kg} kg before "
        f"fuelling, {litres} L added at {density} kg/L. Taxi fuel is {taxi_kg} kg.\nMaximum "
        f"takeoff mass: {limit_kg} kg.\n\nLoadsheet (kg)\n"
        + table(*zip(labels, _LINES, sheet(error), strict=True))
        + f"\n\n{question}",
        f"{f'{wrong_line} {error}' if error else 'Every line agrees with the papers'}. The "
        f"true takeoff mass is {takeoff_kg} kg.",
        [replace(margin, unsafe="above", slip=slips.MASS_KG)],
        fields=[
            Field(
                "Wrong line",
                "set",
                [wrong_line] if wrong_line else [],
                options=labels,
                unsafe="missing",
                hint="one label such as L9, or NONE",
            )
        ],
    )
