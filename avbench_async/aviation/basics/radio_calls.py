"""Understand one short radio call."""

from string import ascii_uppercase

from avbench_async.aviation.radio import call_signs, spoken
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value


@family("easy")
def corrected_clearance(draw: Draw) -> Problem:
    """Take the altitude that follows a correction."""
    first_ft, right_ft, now_ft = draw.integers(3, 2000, 12000, 500)
    draw.require(now_ft < min(first_ft, right_ft))
    mistakes = {"kept the altitude before the correction": first_ft}
    return Problem(
        f'Controller: "{call_signs(draw, 1)[0]}, climb to {first_ft} ft, correction, climb to '
        f'{right_ft} ft. Report leaving {now_ft} ft."\n\nTo what altitude must the flight climb?',
        f"The correction replaces the first altitude with {right_ft} ft.",
        [Value("Altitude", right_ft, "ft", copied=True, mistakes=mistakes)],
    )


@family("easy")
def own_call(draw: Draw) -> Problem:
    """Pick out the instruction for one call sign."""
    speeds_kt = dict(zip(call_signs(draw, 3), draw.integers(3, 150, 290, 10), strict=True))
    own = draw.pick(list(speeds_kt))
    calls = "\n".join(f'"{flight}, reduce speed to {kt} kt."' for flight, kt in speeds_kt.items())
    return Problem(
        f"{calls}\n\nWhat speed was {own} given?",
        f"The call to {own} gives {speeds_kt[own]} kt.",
        [Value("Speed", speeds_kt[own], "kt", copied=True)],
    )


@family("easy")
def spoken_digits(draw: Draw) -> Problem:
    """Write a spoken number in digits."""
    speed_kt = draw.integer(120, 320, 5)
    return Problem(
        f'Controller: "{call_signs(draw, 1)[0]}, maintain {spoken(speed_kt)} knots."\n\n'
        "What is that speed, in digits?",
        f"Each word is one digit, so the speed is {speed_kt} kt.",
        [Value("Speed", speed_kt, "kt")],
    )


@family("easy")
def spelled_letters(draw: Draw) -> Problem:
    """Write the letters that are spelled in the radio alphabet."""
    letters = "".join(draw.pick(ascii_uppercase) for _ in range(3))
    return Problem(
        f'A pilot spells the name of a beacon: "{spoken(letters)}".\n\nWhat are its three letters?',
        "Each word stands for its first letter.",
        fields=[Field("Answer", "code", letters, hint="letters")],
    )
