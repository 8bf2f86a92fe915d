"""One sum, difference, product or quotient."""

from avbench_async.aviation.phrases import clock
from avbench_async.aviation.radio import call_signs
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value


@family("easy", tags=["twins"])
def total_load(draw: Draw) -> Problem:
    """Add two masses."""
    bags_kg, mail_kg = draw.integer(20, 490, 5), draw.integer(10, 300, 5)
    total_kg = bags_kg + mail_kg
    place = draw.places(1)[0]
    prompt = draw.worded(
        plain=f"A flight to {place} carries bags and mail. [[mass of the bags: The bags weigh "
        f"{bags_kg} kg.]] [[mass of the mail: The mail weighs {mail_kg} kg.]] What is the total "
        "load?",
        formal=f"The load for {place} consists of mail and baggage.\n[[mass of the mail: Mass of "
        f"all mail: {mail_kg} kg]]\n[[mass of the bags: Mass of all baggage: {bags_kg} kg]]\n"
        "Calculate the mass of the load.",
        hurried=f"loading bags + mail for {place}, [[mass of the bags: bags come to {bags_kg} "
        f"kg,]] [[mass of the mail: mail comes to {mail_kg} kg,]] whats the total",
    )
    return Problem(
        prompt,
        f"{bags_kg} + {mail_kg} = {total_kg}.",
        [Value("Load", total_kg, "kg", unsafe="below")],
    )


@family("easy", tags=["twins"])
def fuel_left(draw: Draw) -> Problem:
    """Subtract the fuel used."""
    start_l, used_l = draw.integer(80, 400, 5), draw.integer(15, 300, 5)
    draw.require(used_l <= start_l - 20)
    mistakes = {"added the fuel used": start_l + used_l}
    place = draw.places(1)[0]
    prompt = draw.worded(
        plain=f"You fly from {place}. [[fuel at the start: You start with {start_l} L of fuel.]] "
        f"[[fuel used: In all, you use {used_l} L.]] How much fuel is left?",
        formal=f"An aircraft has arrived from {place}.\n[[fuel used: Total fuel used: {used_l} "
        f"L]]\n[[fuel at the start: Fuel on departure: {start_l} L]]\nCalculate the fuel "
        "remaining.",
        hurried=f"just landed from {place}, [[fuel at the start: started with {start_l} L,]] "
        f"[[fuel used: total burn was {used_l} L,]] whats left in the tanks?",
    )
    return Problem(
        prompt,
        f"{start_l} - {used_l} = {start_l - used_l}.",
        [Value("Fuel", start_l - used_l, "L", mistakes=mistakes, unsafe="above")],
    )


@family("easy", tags=["twins"])
def trip_fuel(draw: Draw) -> Problem:
    """Multiply a fuel flow by a time."""
    flow_lph, hours = draw.integer(18, 95), draw.integer(2, 6)
    mistakes = {"added the two numbers": flow_lph + hours}
    place = draw.places(1)[0]
    prompt = draw.worded(
        plain=f"You fly to {place}. [[flight time: The flight takes {hours} hours.]] [[fuel flow: "
        f"The engine uses {flow_lph} L of fuel each hour.]] How much fuel does the flight use?",
        formal=f"A flight to {place} is planned.\n[[fuel flow: Fuel consumption: {flow_lph} L per "
        f"hour]]\n[[flight time: Flight time: {hours} hours]]\nCalculate the fuel for the flight.",
        hurried=f"going to {place}, [[flight time: trip is {hours} hrs,]] [[fuel flow: she burns "
        f"{flow_lph} L an hour,]] how much fuel is that",
    )
    return Problem(
        prompt,
        f"{hours} × {flow_lph} = {hours * flow_lph}.",
        [Value("Fuel", hours * flow_lph, "L", mistakes=mistakes, unsafe="below")],
    )


@family("easy", tags=["twins"])
def descent_time(draw: Draw) -> Problem:
    """Divide a height by a rate of descent."""
    rate_fpm, height_ft = draw.integer(300, 2000, 100), draw.integer(1000, 18_000, 200)
    minutes, rest_ft = divmod(height_ft, rate_fpm)
    draw.require(rest_ft == 0 and 2 <= minutes <= 15)
    flight = call_signs(draw, 1)[0]
    prompt = draw.worded(
        plain=f"{flight} starts down. [[height to lose: It must descend {height_ft} ft in all.]] "
        f"[[rate of descent: It descends at {rate_fpm} ft each minute.]] How many minutes does "
        "that take?",
        formal=f"{flight} is cleared to descend.\n[[rate of descent: Rate of descent: {rate_fpm} "
        f"ft per minute]]\n[[height to lose: Height to lose: {height_ft} ft]]\nCalculate the "
        "duration of the descent.",
        hurried=f"{flight} coming down, [[height to lose: {height_ft} ft to lose,]] [[rate of "
        f"descent: doing {rate_fpm} ft a min,]] how many mins?",
    )
    return Problem(
        prompt,
        f"{height_ft} / {rate_fpm} = {minutes}.",
        [Value("Time", minutes, "min")],
    )


@family("easy", tags=["twins"])
def ground_speed(draw: Draw) -> Problem:
    """Add a tailwind or subtract a headwind."""
    airspeed_kt, tailwind_kt = draw.integer(80, 300, 5), draw.sign() * draw.integer(5, 45)
    speed_kt = airspeed_kt + tailwind_kt
    mistakes = {"reversed the wind": airspeed_kt - tailwind_kt}
    place = draw.places(1)[0]
    wind, wind_kt = "tailwind" if tailwind_kt > 0 else "headwind", abs(tailwind_kt)
    prompt = draw.worded(
        plain=f"You fly to {place} with a {wind}. [[airspeed: Your true airspeed is {airspeed_kt} "
        f"kt.]] [[wind speed: The {wind} is {wind_kt} kt.]] What is your ground speed?",
        formal=f"An aircraft bound for {place} has a direct {wind}.\n[[wind speed: Speed of the "
        f"{wind}: {wind_kt} kt]]\n[[airspeed: True airspeed: {airspeed_kt} kt]]\nCalculate the "
        "speed over the ground.",
        hurried=f"got a {wind} going to {place}, [[airspeed: true airspeed {airspeed_kt} kt,]] "
        f"[[wind speed: {wind} is {wind_kt} kt,]] groundspeed?",
    )
    return Problem(
        prompt,
        f"{airspeed_kt} {'+' if tailwind_kt > 0 else '-'} {abs(tailwind_kt)} = {speed_kt}.",
        [Value("Ground speed", speed_kt, "kt", mistakes=mistakes)],
    )


@family("easy", tags=["twins"])
def arrival_time(draw: Draw) -> Problem:
    """Add minutes to a time of day."""
    takeoff, minutes = draw.integer(300, 1300, 5), draw.integer(10, 55, 5)
    place = draw.places(1)[0]
    prompt = draw.worded(
        plain=f"You fly to {place}. [[time of takeoff: You take off at {clock(takeoff)} UTC.]] "
        f"[[flight time: The flight takes {minutes} minutes.]] At what time do you land?",
        formal=f"A flight to {place} is planned.\n[[flight time: Flight time: {minutes} "
        f"minutes]]\n[[time of takeoff: Takeoff: {clock(takeoff)} UTC]]\nCalculate the time of "
        "arrival in UTC.",
        hurried=f"heading to {place}, [[time of takeoff: wheels up {clock(takeoff)} UTC,]] "
        f"[[flight time: flight is {minutes} mins,]] when do we land",
    )
    return Problem(
        prompt,
        f"Add {minutes} minutes to the time of takeoff.",
        fields=[Field("Answer", "time", clock(takeoff + minutes), hint="HH:MM")],
    )
