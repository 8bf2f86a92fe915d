"""One sum, difference, product or quotient."""

from avbench_async.aviation.phrases import clock
from avbench_async.aviation.radio import call_signs
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value


@family("easy")
def total_load(draw: Draw) -> Problem:
    """Add two masses."""
    bags_kg, mail_kg = draw.integer(20, 490, 5), draw.integer(10, 300, 5)
    total_kg = bags_kg + mail_kg
    return Problem(
        f"A flight to {draw.places(1)[0]} carries {bags_kg} kg of bags and {mail_kg} kg of mail. "
        "What is the total load?",
        f"{bags_kg} + {mail_kg} = {total_kg}.",
        [Value("Load", total_kg, "kg", unsafe="below")],
    )


@family("easy")
def fuel_left(draw: Draw) -> Problem:
    """Subtract the fuel used."""
    start_l = draw.integer(80, 400, 5)
    used_l = draw.integer(15, start_l - 20, 5)
    mistakes = {"added the fuel used": start_l + used_l}
    return Problem(
        f"You leave {draw.places(1)[0]} with {start_l} L of fuel and use {used_l} L. How much "
        "fuel is left?",
        f"{start_l} - {used_l} = {start_l - used_l}.",
        [Value("Fuel", start_l - used_l, "L", mistakes=mistakes, unsafe="above")],
    )


@family("easy")
def trip_fuel(draw: Draw) -> Problem:
    """Multiply a fuel flow by a time."""
    flow_lph, hours = draw.integer(18, 95), draw.integer(2, 6)
    mistakes = {"added the two numbers": flow_lph + hours}
    return Problem(
        f"The flight to {draw.places(1)[0]} takes {hours} hours. The engine uses {flow_lph} L of "
        "fuel each hour. How much fuel does the flight use?",
        f"{hours} × {flow_lph} = {hours * flow_lph}.",
        [Value("Fuel", hours * flow_lph, "L", mistakes=mistakes, unsafe="below")],
    )


@family("easy")
def descent_time(draw: Draw) -> Problem:
    """Divide a height by a rate of descent."""
    rate_fpm, minutes = draw.integer(300, 2000, 100), draw.integer(2, 15)
    return Problem(
        f"{call_signs(draw, 1)[0]} must descend {rate_fpm * minutes} ft, at {rate_fpm} ft each "
        "minute. How many minutes does that take?",
        f"{rate_fpm * minutes} / {rate_fpm} = {minutes}.",
        [Value("Time", minutes, "min")],
    )


@family("easy")
def ground_speed(draw: Draw) -> Problem:
    """Add a tailwind or subtract a headwind."""
    airspeed_kt, tailwind_kt = draw.integer(80, 300, 5), draw.sign() * draw.integer(5, 45)
    speed_kt = airspeed_kt + tailwind_kt
    mistakes = {"reversed the wind": airspeed_kt - tailwind_kt}
    return Problem(
        f"You fly to {draw.places(1)[0]} at a true airspeed of {airspeed_kt} kt, with a "
        f"{'tailwind' if tailwind_kt > 0 else 'headwind'} of {abs(tailwind_kt)} kt. What is your "
        "ground speed?",
        f"{airspeed_kt} {'+' if tailwind_kt > 0 else '-'} {abs(tailwind_kt)} = {speed_kt}.",
        [Value("Ground speed", speed_kt, "kt", mistakes=mistakes)],
    )


@family("easy")
def arrival_time(draw: Draw) -> Problem:
    """Add minutes to a time of day."""
    takeoff, minutes = draw.integer(300, 1300, 5), draw.integer(10, 55, 5)
    return Problem(
        f"You take off at {clock(takeoff)} UTC and fly to {draw.places(1)[0]} in {minutes} "
        "minutes. At what time do you land?",
        f"Add {minutes} minutes to the time of takeoff.",
        fields=[Field("Answer", "time", clock(takeoff + minutes), hint="HH:MM")],
    )
