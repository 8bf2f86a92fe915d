"""Headings, wind, distances and fixes."""

import math

from avbench_async.aviation import physics
from avbench_async.aviation.phrases import east_west, side
from avbench_async.aviation.physics import FT_PER_NM, KM_PER_NM, bearing, compass, cos, sin
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, direction


@family("easy", tags=["twins"])
def compass_heading(draw: Draw) -> Problem:
    """From true course to compass heading."""
    course, correction = draw.integer(1, 360), draw.sign() * draw.integer(3, 14)
    variation, deviation = draw.sign() * draw.integer(3, 21), draw.sign() * draw.integer(1, 5)
    heading = course + correction - variation - deviation
    mistakes = {
        "applied variation the wrong way": heading + 2 * variation,
        "applied deviation the wrong way": heading + 2 * deviation,
        "corrected for wind the wrong way": heading - 2 * correction,
    }
    prompt = draw.worded(
        plain=f"You plan a leg. [[true course: The true course is {compass(course)}°.]] The wind "
        f"calls for a correction of {abs(correction)}° to the {side(correction)}. Variation is "
        f"{east_west(variation)} and compass deviation is {east_west(deviation)}. What compass "
        "heading do you steer?",
        formal=f"Determine the compass heading for this leg.\nVariation: {east_west(variation)}\n"
        f"Deviation: {east_west(deviation)}\n[[true course: True course: {compass(course)}°]]\n"
        f"Wind correction angle: {abs(correction)}° to the {side(correction)}",
        hurried=f"next leg, [[true course: true course {compass(course)},]] wind correction "
        f"{abs(correction)}° {side(correction)}, var {east_west(variation)}, dev "
        f"{east_west(deviation)}. what do i steer on the compass",
    )
    return Problem(
        prompt,
        f"The true heading is {compass(course + correction)}°. Subtracting east and adding west "
        f"gives {compass(heading + deviation)}° magnetic and {compass(heading)}° by the compass.",
        [direction("Heading", heading, tolerance=0.5, mistakes=mistakes)],
    )


@family("easy", tags=["twins"])
def one_in_sixty(draw: Draw) -> Problem:
    """Correct a track error by the 1-in-60 rule."""
    heading, off_nm = draw.integer(1, 360), draw.sign() * draw.integer(2, 9)
    flown_nm, left_nm = draw.integer(25, 90), draw.integer(30, 120)
    error, closing = 60 * off_nm / flown_nm, 60 * off_nm / left_nm
    draw.require(abs(error) <= 12 and abs(closing) <= 12)
    steer = heading - error - closing
    mistakes = {
        "only paralleled the track": heading - error,
        "turned by the closing angle alone": heading - closing,
        "turned the wrong way": heading + error + closing,
    }
    prompt = draw.worded(
        plain="You set out on track. [[heading: The whole way, you hold a heading of "
        f"{compass(heading)}°.]] After {flown_nm} NM of a leg of {flown_nm + left_nm} NM, you "
        f"take a fix. [[distance off track: At the fix you are {abs(off_nm)} NM {side(off_nm)} of "
        "track.]] By the 1-in-60 rule (1 NM off in 60 NM is 1°), what heading takes you straight "
        "to the end of the leg, if the drift stays the same?",
        formal=f"An aircraft began a leg of {flown_nm + left_nm} NM on track, and a fix after "
        f"{flown_nm} NM shows it off track.\n[[distance off track: Position at the fix: "
        f"{abs(off_nm)} NM {side(off_nm)} of track]]\n[[heading: Heading held throughout: "
        f"{compass(heading)}°]]\nAssuming constant drift, apply the 1-in-60 rule (1 NM in 60 NM "
        "is 1°) to find the heading direct to the end of the leg.",
        hurried=f"started on track but drifted off, {flown_nm} NM into a {flown_nm + left_nm} NM "
        f"leg, [[heading: held hdg {compass(heading)} the whole way,]] [[distance off track: now "
        f"{abs(off_nm)} NM {side(off_nm)} of track,]] new hdg straight to the end of the leg? use "
        "1 in 60 (1 NM in 60 = 1°), same drift",
    )
    return Problem(
        prompt,
        f"The track error is {abs(error):.1f}°, and the closing angle over the remaining "
        f"{left_nm} NM is {abs(closing):.1f}°. Turn {abs(error + closing):.1f}° {side(-off_nm)}.",
        [direction("Heading", steer, tolerance=1, mistakes=mistakes)],
    )


@family("easy", tags=["twins"])
def dme_ground_distance(draw: Draw) -> Problem:
    """From DME slant range to distance over the ground."""
    altitude_ft, station_ft = draw.integer(14000, 35000, 500), draw.integer(1500, 6500, 10)
    slant_nm = draw.decimal(4, 12)
    draw.require(slant_nm * FT_PER_NM > 1.2 * altitude_ft)
    height_nm = (altitude_ft - station_ft) / FT_PER_NM
    ground_nm = math.sqrt(slant_nm**2 - height_nm**2)
    mistakes = {
        "ignored the station's elevation": math.sqrt(slant_nm**2 - (altitude_ft / FT_PER_NM) ** 2),
        "added the squares": math.hypot(slant_nm, height_nm),
        "took slant range for ground distance": slant_nm,
    }
    speed_kt, radial = draw.integer(280, 380, 5), compass(draw.integer(1, 360))
    prompt = draw.worded(
        plain=f"An aircraft is inbound at {speed_kt} kt on the {radial} radial of a VOR/DME in "
        f"the mountains. [[aircraft's altitude: The aircraft is at {altitude_ft:,} ft MSL.]] "
        f"[[station's elevation: The station stands at {station_ft:,} ft MSL.]] [[DME reading: "
        f"The DME reads {slant_nm} NM.]] What is its horizontal distance from the station? Use 1 "
        f"NM = {FT_PER_NM:,} ft and a flat earth.",
        formal=f"An aircraft tracks the {radial} radial towards a mountain-top VOR/DME at "
        f"{speed_kt} kt.\n[[DME reading: DME indication: {slant_nm} NM]]\n[[station's elevation: "
        f"Elevation of the station: {station_ft:,} ft MSL]]\n[[aircraft's altitude: Altitude of "
        f"the aircraft: {altitude_ft:,} ft MSL]]\nTaking the earth as flat and 1 NM as "
        f"{FT_PER_NM:,} ft, calculate the ground distance to the station.",
        hurried=f"inbound on the {radial} radial at {speed_kt} kt, station is up a mountain, "
        f"[[DME reading: dme shows {slant_nm} NM,]] [[aircraft's altitude: we're at {altitude_ft} "
        f"ft msl,]] [[station's elevation: station elev {station_ft} ft,]] whats the actual "
        f"distance over the ground? flat earth, 1 NM = {FT_PER_NM} ft",
    )
    return Problem(
        prompt,
        f"The aircraft is {height_nm:.3f} NM above the station, so the horizontal distance is "
        f"√({slant_nm}² − {height_nm:.3f}²) = {ground_nm:.3f} NM.",
        [Value("Distance", ground_nm, "NM", tolerance=0.02, decimals=2, mistakes=mistakes)],
    )


@family("medium", tool_preferred=True, tags=["twins"])
def wind_triangle(draw: Draw) -> Problem:
    """Heading and ground speed from course, airspeed and wind."""
    course, tas_kt = draw.integer(1, 360), draw.integer(90, 190)
    wind_from, wind_kt = draw.integer(10, 360, 10), draw.integer(15, 45)
    correction, speed_kt = physics.wind_triangle(course, tas_kt, wind_from, wind_kt)
    headwind_kt, crosswind_kt = physics.wind_components(course, wind_from, wind_kt)
    wrong_heading = {"corrected for wind the wrong way": course - correction}
    wrong_speed = {
        "reversed the wind": speed_kt + 2 * headwind_kt,
        "ignored the speed lost to crabbing": tas_kt - headwind_kt,
    }
    prompt = draw.worded(
        plain="You plan a leg on a windy day. [[true course: You want to make good a true course "
        f"of {compass(course)}°.]] [[airspeed: You fly at {tas_kt} kt TAS.]] [[wind: The wind is "
        f"from {compass(wind_from)}° true at {wind_kt} kt.]] Solve the wind triangle exactly, "
        "with no rule of thumb, for the true heading and the ground speed.",
        formal=f"A leg is flown in a strong wind.\n[[wind: Wind: from {compass(wind_from)}° true "
        f"at {wind_kt} kt]]\n[[airspeed: True airspeed: {tas_kt} kt]]\n[[true course: Required "
        f"true course: {compass(course)}°]]\nBy an exact solution of the triangle of velocities, "
        "determine the true heading and the ground speed.",
        hurried=f"windy today, [[true course: true course {compass(course)},]] [[airspeed: tas "
        f"{tas_kt} kt,]] [[wind: wind from {compass(wind_from)} true at {wind_kt} kt,]] true hdg "
        "and gs? exact pls not rule of thumb",
    )
    return Problem(
        prompt,
        f"The crosswind is {abs(crosswind_kt):.1f} kt from the {side(crosswind_kt)}, so head "
        f"{abs(correction):.1f}° {side(correction)} of course. The ground speed is {tas_kt} × cos "
        f"{abs(correction):.1f}° with {abs(headwind_kt):.1f} kt of wind "
        f"{'taken off' if headwind_kt > 0 else 'added'}: {speed_kt:.1f} kt.",
        [
            direction("True heading", course + correction, tolerance=1, mistakes=wrong_heading),
            Value("Ground speed", speed_kt, "kt", tolerance=1, mistakes=wrong_speed),
        ],
    )


@family("medium", tool_preferred=True, tags=["twins"])
def fix_to_fix(draw: Draw) -> Problem:
    """Course and distance between two radial and distance fixes."""
    here, here_nm = draw.integer(1, 360), draw.integer(12, 60)
    there, there_nm = draw.integer(1, 360), draw.integer(12, 60)
    draw.require(30 <= abs(physics.turn(here, there)) <= 150)
    east = there_nm * sin(there) - here_nm * sin(here)
    north = there_nm * cos(there) - here_nm * cos(here)
    course, distance_nm = bearing(east, north), math.hypot(east, north)
    wrong_course = {"took radials as bearings to the station": course + 180}
    wrong_nm = {
        "assumed a right angle at the station": math.hypot(here_nm, there_nm),
        "flew by way of the station": here_nm + there_nm,
    }
    place = draw.places(1)[0]
    prompt = draw.worded(
        plain=f"You are cleared direct to a fix of the {place} VOR. [[present position: You are "
        f"on the {compass(here)} radial at {here_nm} NM.]] [[position of the fix: The fix is on "
        f"the {compass(there)} radial at {there_nm} NM.]] Distances are horizontal. With a flat "
        "earth and the same variation everywhere, what are the magnetic course and the distance "
        "to the fix?",
        formal=f"Positions are given as radial and horizontal distance from the {place} VOR.\n"
        f"[[position of the fix: Fix: radial {compass(there)}, {there_nm} NM]]\n[[present "
        f"position: Aircraft: radial {compass(here)}, {here_nm} NM]]\nAssuming a flat earth and "
        "uniform variation, calculate the magnetic course and the distance from the aircraft "
        "direct to the fix.",
        hurried=f"cleared direct to a fix off {place} vor, [[present position: we're on the "
        f"{compass(here)} radial at {here_nm} NM,]] [[position of the fix: fix is the "
        f"{compass(there)} radial at {there_nm} NM,]] mag course and distance? ground distances, "
        "flat earth, same variation all over",
    )
    return Problem(
        prompt,
        f"Resolving both positions along magnetic north and east, the fix is {abs(north):.2f} NM "
        f"{'north' if north > 0 else 'south'} and {abs(east):.2f} NM "
        f"{'east' if east > 0 else 'west'} of you: {distance_nm:.2f} NM on {course:.1f}°.",
        [
            direction("Course", course, tolerance=1, mistakes=wrong_course),
            Value("Distance", distance_nm, "NM", tolerance=0.2, decimals=1, mistakes=wrong_nm),
        ],
    )


def _sphere_route(lat1: float, lon1: float, lat2: float, lon2: float) -> tuple[float, float]:
    """The great circle's length in nautical miles, and its initial true course."""
    east = cos(lat2) * sin(lon2 - lon1)
    north = cos(lat1) * sin(lat2) - sin(lat1) * cos(lat2) * cos(lon2 - lon1)
    up = sin(lat1) * sin(lat2) + cos(lat1) * cos(lat2) * cos(lon2 - lon1)
    return 60 * math.degrees(math.atan2(math.hypot(east, north), up)), bearing(east, north)


def _position(lat: float, lon: float) -> str:
    def angle(degrees: float, width: int, letters: str) -> str:
        whole, minutes = divmod(round(abs(degrees) * 60), 60)
        return f"{whole:0{width}d}°{minutes:02d}'{letters[degrees < 0]}"

    return f"{angle(lat, 2, 'NS')} {angle(lon, 3, 'EW')}"


@family("hard", tool_preferred=True)
def great_circle(draw: Draw) -> Problem:
    """Great-circle distance and initial magnetic course, across any meridian or the equator."""
    origin, destination = draw.places(2)
    lat1, lat2 = (draw.integer(-50 * 60, 62 * 60) / 60 for _ in range(2))
    lon1 = draw.integer(-179 * 60, 179 * 60) / 60
    span = draw.sign() * draw.integer(25 * 60, 110 * 60) / 60
    lon2 = physics.turn(0, lon1 + span)
    variation, far_variation = (draw.sign() * draw.integer(3, 19) for _ in range(2))
    distance_nm, course = _sphere_route(lat1, lon1, lat2, lon2)
    draw.require(distance_nm < 6500 and variation != -far_variation)
    east, north = 60 * span * cos((lat1 + lat2) / 2), 60 * (lat2 - lat1)
    wrong_nm = {
        "treated the earth as flat": math.hypot(east, north),
        "gave statute miles": distance_nm * physics.SM_PER_NM,
    }
    wrong_course = {
        "applied variation the wrong way": course + variation,
        "left the course true": course,
        "used the destination's variation": course - far_variation,
        "gave the mid-latitude rhumb line": bearing(east, north) - variation,
    }
    return Problem(
        f"{origin} is at {_position(lat1, lon1)}, where variation is {east_west(variation)}. "
        f"{destination} is at {_position(lat2, lon2)}, where variation is "
        f"{east_west(far_variation)}. A jet flies the shortest route from {origin} to "
        f"{destination} at {draw.integer(450, 495, 5)} kt TAS. Take the earth as a sphere on "
        "which one degree of arc is 60 NM, and ignore altitude. What are the distance and the "
        "initial magnetic course?",
        f"The longitudes differ by {abs(span):.3f}°. The spherical law of cosines gives an arc of "
        f"{distance_nm / 60:.3f}°, or {distance_nm:.1f} NM. The initial course is {course:.1f}° "
        f"true, and with the variation at {origin}, {(course - variation) % 360:.1f}° magnetic.",
        [
            Value("Distance", distance_nm, "NM", tolerance=4, mistakes=wrong_nm),
            direction("Magnetic course", course - variation, tolerance=1, mistakes=wrong_course),
        ],
    )


def _wind(heading: float, tas_kt: float, track: float, speed_kt: float) -> tuple[float, float]:
    """The direction that the wind blows from, and its speed."""
    east = tas_kt * sin(heading) - speed_kt * sin(track)
    north = tas_kt * cos(heading) - speed_kt * cos(track)
    return bearing(east, north), math.hypot(east, north)


@family("hard", tool_preferred=True)
def wind_in_flight(draw: Draw) -> Problem:
    """Find the wind from a compass heading, a track and a timed distance."""
    heading, tas_kt = draw.integer(1, 360), draw.integer(120, 220)
    variation, deviation = draw.sign() * draw.integer(4, 18), draw.sign() * draw.integer(1, 4)
    track, minutes = heading + draw.sign() * draw.integer(4, 14), draw.integer(12, 28)
    km = round((tas_kt + draw.integer(-40, 40)) * KM_PER_NM * minutes / 60)
    speed_kt = km / KM_PER_NM * 60 / minutes
    wind_from, wind_kt = _wind(heading, tas_kt, track, speed_kt)
    draw.require(20 <= wind_kt <= 60)
    indicated_kt = round(tas_kt / draw.decimal(1.1, 1.2, 0.01))
    slips = {
        "left the heading magnetic": _wind(heading - variation, tas_kt, track, speed_kt),
        "used indicated airspeed": _wind(heading, indicated_kt, track, speed_kt),
    }
    wrong_from = {name: wind[0] for name, wind in slips.items()}
    wrong_from["gave the direction that the wind blows to"] = wind_from + 180
    wrong_kt = {name: wind[1] for name, wind in slips.items()}
    return Problem(
        f"You hold a compass heading of {compass(heading - variation - deviation)}°, with "
        f"deviation {east_west(deviation)} and variation {east_west(variation)}, at "
        f"{indicated_kt} kt indicated and {tas_kt} kt true airspeed. In {minutes} minutes you "
        f"cover {km} km along a true track of {compass(track)}° (1 NM = {KM_PER_NM} km). From "
        "what true direction is the wind blowing, and how fast?",
        f"The true heading is {compass(heading)}° and the ground speed {speed_kt:.1f} kt. The "
        f"ground vector less the air vector is {wind_kt:.1f} kt, blowing from {wind_from:.1f}°.",
        [
            direction("Wind direction", wind_from, tolerance=2, mistakes=wrong_from),
            Value("Wind speed", wind_kt, "kt", tolerance=1, mistakes=wrong_kt),
        ],
    )
