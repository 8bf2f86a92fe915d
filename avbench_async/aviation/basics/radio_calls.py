"""Understand one short radio call."""

from string import ascii_uppercase

from avbench_async.aviation.radio import call_signs, spoken
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value


@family("easy")
def corrected_clearance(draw: Draw) -> Problem:
    """Take the cleared altitude from a call in which the altitude or the speed is corrected."""
    first_ft, right_ft, tops_ft = draw.integers(3, 3000, 12000, 500)
    now_ft = draw.integer(1500, min(first_ft, right_ft, tops_ft) - 500, 500)
    first_kt, right_kt = draw.integers(2, 180, 250, 10)
    if draw.chance(2 / 3):
        climb = f"Climb to {first_ft} ft, correction, climb to {right_ft} ft."
        mistakes = {"kept the altitude before the correction": first_ft}
    else:
        climb = f"Climb to {right_ft} ft. Speed {first_kt} kt, correction, speed {right_kt} kt."
        mistakes = {"gave the cloud tops": tops_ft}
    parts = (climb, f"Report leaving {now_ft} ft.", f"Cloud tops are at {tops_ft} ft.")
    call = f'"{call_signs(draw, 1)[0]}. {" ".join(draw.shuffled(parts))}"'
    prompt = draw.worded(
        plain=f"Controller: {call}\n\nTo what altitude must the flight climb?",
        formal=f"Air traffic control transmits: {call}\n\nState the cleared altitude.",
        hurried=f"atc just said {call} so what altitude are we climbing to??",
    )
    return Problem(
        prompt,
        f"The last altitude that the flight is told to climb to is {right_ft} ft.",
        [
            Value(
                "Altitude", right_ft, "ft", copied=True, mistakes=mistakes, unsafe="either", slip=0
            )
        ],
    )


@family("easy")
def own_call(draw: Draw) -> Problem:
    """Pick out the instruction for one call sign."""
    speeds_kt = dict(zip(call_signs(draw, 3), draw.integers(3, 150, 290, 10), strict=True))
    own = draw.pick(list(speeds_kt))
    calls = "\n".join(f'"{flight}, reduce speed to {kt} kt."' for flight, kt in speeds_kt.items())
    prompt = draw.worded(
        plain=f"{calls}\n\nWhat speed was {own} given?",
        formal=f"These calls are heard on the frequency:\n{calls}\n\nState the speed assigned to "
        f"{own}.",
        hurried=f"we're {own}, heard this\n{calls}\nwhich speed was for us",
    )
    return Problem(
        prompt,
        f"The call to {own} gives {speeds_kt[own]} kt.",
        [Value("Speed", speeds_kt[own], "kt", copied=True, unsafe="either", slip=0)],
    )


@family("easy")
def spoken_digits(draw: Draw) -> Problem:
    """Write a spoken number in digits."""
    speed_kt = draw.integer(120, 320, 5)
    call = f'"{call_signs(draw, 1)[0]}, maintain {spoken(speed_kt)} knots."'
    prompt = draw.worded(
        plain=f"Controller: {call}\n\nWhat is that speed, in digits?",
        formal=f"Air traffic control transmits: {call}\n\nWrite the assigned speed in figures.",
        hurried=f"atc said {call} whats that speed as a number",
    )
    return Problem(
        prompt,
        f"Each word is one digit, so the speed is {speed_kt} kt.",
        [Value("Speed", speed_kt, "kt")],
    )


@family("easy")
def spelled_letters(draw: Draw) -> Problem:
    """Write the letters that are spelled in the radio alphabet."""
    letters = "".join(draw.pick(ascii_uppercase) for _ in range(3))
    prompt = draw.worded(
        plain=f'A pilot spells the name of a beacon: "{spoken(letters)}".\n\nWhat are its three '
        "letters?",
        formal=f'The identifier of a beacon is transmitted as "{spoken(letters)}".\n\nWrite the '
        "identifier in letters.",
        hurried=f'guy on the radio spelled the beacon "{spoken(letters)}", which letters is that',
    )
    return Problem(
        prompt,
        "Each word stands for its first letter.",
        fields=[Field("Answer", "code", letters, hint="letters")],
    )
