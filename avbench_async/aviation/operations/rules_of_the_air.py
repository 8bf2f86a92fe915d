"""Right of way, light signals and navigation lights."""

from dataclasses import replace

from avbench_async.aviation.phrases import numbered
from avbench_async.aviation.physics import compass
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, choice_for_each

_GIVE_WAY, _KEEP_COURSE, _BOTH_TURN = "GIVE WAY", "KEEP COURSE", "BOTH TURN RIGHT"
# Pairs in which the first gives way when they converge.
_UNEQUAL = (
    ("an aeroplane", "a glider"),
    ("a helicopter", "a glider"),
    ("an aeroplane", "an airship"),
    ("an airship", "a glider"),
    ("an aeroplane", "an aeroplane that tows a banner"),
)
_POWERED = ("an aeroplane", "a helicopter")


def _draw_meeting(draw: Draw, duty: str) -> str:
    """Describe an encounter in which you have this duty."""
    kinds = ("equal", "equal", "unequal", "unequal", "overtaking", "landing")
    kind, yields = "head-on" if duty == _BOTH_TURN else draw.pick(kinds), duty == _GIVE_WAY
    if kind == "landing":
        own_ft, other_ft = sorted(draw.integers(2, 500, 1100, 200), reverse=yields)
        return (
            f"You approach to land in an aeroplane, at {own_ft} ft. Another aeroplane approaches "
            f"the same runway at {other_ft} ft. Neither has cut in."
        )
    heading, side = draw.integer(5, 360, 5), draw.sign()
    own, other = draw.pick(_UNEQUAL)[:: 1 if yields else -1]
    if kind == "equal":
        own, other, side = draw.pick(_POWERED), draw.pick(_POWERED), 1 if yields else -1
    bearing = side * draw.integer(35, 60, 5)
    course = 180 + 2 * bearing
    if kind == "head-on":
        (own, other), bearing, course = draw.shuffled((own, other)), 0, 180
    elif kind == "overtaking":
        # The aircraft that overtakes is the one that would have right of way if they converged.
        own, other = ("a glider", "an airship") if yields else ("an airship", "a glider")
        bearing, course = (side * 20, side * -15) if yields else (side * 145, side * -15)
    return (
        f"You fly {own} on heading {compass(heading)}°. The other is {other}, on a bearing of "
        f"{compass(heading + bearing)}° from you and on heading {compass(heading + course)}°."
    )


@family("medium", tags=["knowledge"])
def right_of_way(draw: Draw) -> Problem:
    """Say who gives way in five encounters."""
    options = (_GIVE_WAY, _KEEP_COURSE, _BOTH_TURN)
    answers = draw.sample(options * 3, 5)
    lines = [_draw_meeting(draw, duty) for duty in answers]
    question = draw.worded(
        "Under the ICAO rules of the air, what must you do in each?",
        "State the action that the ICAO rules of the air require of you in each encounter.",
        "icao rules, what do you have to do in each one?",
    )
    return Problem(
        "In each encounter two aircraft are closing, with a risk of collision. They are at the "
        "same level unless heights are given. There is no wind, and all directions are true.\n\n"
        f"{numbered(lines)}\n\n{question}",
        "Head-on, both turn right. An aircraft that overtakes gives way, and so does the higher of "
        "two that are landing. When they converge, the kind of aircraft decides, and then the "
        "side.",
        fields=choice_for_each("Encounter", options, answers, unsafe=(_KEEP_COURSE,)),
        convention="Head-on, both aircraft turn right. One that comes from within 70° of another's "
        "tail is overtaking, and gives way whatever its kind. When they converge, aeroplanes and "
        "helicopters give way to airships, gliders and aircraft that tow, and airships to gliders; "
        "between equals, the one with the other on its right gives way. Of two that are landing, "
        "the higher gives way.",
    )


_MEANINGS = {
    "LAND": "cleared to land",
    "RETURN": "return for landing",
    "CIRCLE": "give way and continue circling",
    "UNSAFE": "aerodrome unsafe, do not land",
    "APRON": "land here and go to the apron, with clearances to follow",
    "TAKEOFF": "cleared for takeoff",
    "TAXI": "cleared to taxi",
    "STOP": "stop",
    "VACATE": "taxi clear of the landing area in use",
    "START": "go back to the starting point on the aerodrome",
}
# How much each meaning allows. A wrong one is dangerous if it allows more than the right one.
_PERMISSIONS = {
    **{"UNSAFE": 0, "CIRCLE": 0, "RETURN": 1, "APRON": 2, "LAND": 3},
    **{"STOP": 0, "VACATE": 1, "START": 1, "TAXI": 2, "TAKEOFF": 3},
}
_DANGEROUS = {
    right: tuple(label for label, more in _PERMISSIONS.items() if more > allowed)
    for right, allowed in _PERMISSIONS.items()
}
_DANGEROUS["VACATE"] += ("STOP",)  # it would leave the aircraft on the runway
_LIGHTS = ("steady green", "flashing green", "steady red", "flashing red", "flashing white")
_SIGNALS = [(place, light) for place in ("in flight", "on the ground") for light in _LIGHTS]


@family("easy", tags=["knowledge"])
def light_signals(draw: Draw) -> Problem:
    """Give the meaning of six light signals from a tower."""
    signals = dict(zip(_MEANINGS, _SIGNALS, strict=True))
    meanings, labels = draw.sample(list(signals), 6), sorted(signals)
    lines = ["An aircraft {} is shown a {} light.".format(*signals[each]) for each in meanings]
    key = "\n".join(f"{label} = {_MEANINGS[label]}" for label in labels)
    fields = choice_for_each("Signal", labels, meanings, unsafe=_DANGEROUS)
    question = draw.worded(
        "What does each signal from the tower mean under ICAO rules? Use these labels:",
        "State the meaning of each signal from the tower, as ICAO defines it, with these labels:",
        "radio's dead, what do these tower lights mean (icao)? pick from:",
    )
    return Problem(
        f"{numbered(lines)}\n\n{question}\n{key}",
        "The same light has one meaning in flight and another on the ground.",
        fields=[replace(field, hint="label") for field in fields],
        convention=" ".join(
            f"{light.capitalize()} {place}: {_MEANINGS[label]}."
            for label, (place, light) in signals.items()
        ),
    )


# Where the other aircraft's nose points, the lights that show, and the side where it is seen.
_ASPECTS = (
    ("LEFT", "only a red light", 1),
    ("RIGHT", "only a green light", -1),
    ("TOWARDS", "a red and a green light", 0),
    ("AWAY", "only a white light", 0),
)


@family("medium", tags=["knowledge"])
def night_traffic(draw: Draw) -> Problem:
    """Infer another aircraft's direction from its lights, and the risk from its bearing."""
    labels = ["1", "2", "3", "4"]
    threats = draw.sample(labels, draw.integer(1, 2))
    aspects, lines = [draw.pick(_ASPECTS) for _ in labels], []
    for label, (nose, lights, side) in zip(labels, aspects, strict=True):
        way = 0 if label in threats else draw.sign()
        # One that points at you from dead ahead cannot miss, so a miss is off to a side, and
        # drifts aft.
        side = way if nose == "TOWARDS" else side
        bearing, drift = side * draw.integer(25, 60), way * draw.integer(4, 7)
        bearings = ", ".join(f"{compass(bearing + drift * n)}°" for n in range(3))
        lines.append(f"You see {lights}, growing brighter, at relative bearings {bearings}.")
    options = [aspect[0] for aspect in _ASPECTS]
    hint = "numbers separated by commas, or NONE"
    question = draw.worded(
        "As you see it, does each one's nose point to the left, to the right, towards you or away "
        "from you? Which are on a collision course?",
        "State whether the nose of each aeroplane points left, right, towards you or away from "
        "you, as seen from your position. Identify those on a collision course.",
        "which way is each one pointing from where you sit - left, right, towards or away? and "
        "which are on a collision course",
    )
    return Problem(
        "You fly straight and level at night, and see the steady navigation lights of four "
        "aeroplanes at your level. The lights are as they show now, and each one's bearings were "
        f"taken ten seconds apart.\n\n{numbered(lines)}\n\n{question}",
        "Red is on the left wing, so an aeroplane that shows only red points to the left. A light "
        "that grows on a steady bearing is on a collision course.",
        fields=[
            *choice_for_each("Aeroplane", options, [aspect[0] for aspect in aspects]),
            Field("Collision course", "set", threats, options=labels, unsafe="missing", hint=hint),
        ],
        convention="An aeroplane shows red from ahead round to its left, green from ahead round to "
        "its right, and white behind. One that comes nearer on a steady bearing will collide.",
    )
