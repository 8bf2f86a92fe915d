"""Finding, filing and classifying defects."""

from avbench_async.aviation.phrases import table
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, choice_for_each

# For each ATA chapter, reports whose symptom or place suggests another.
_REPORTS = {
    "21": (
        "Ears popping in descent. Cabin outflow valve sticking, replaced",
        "Whine near the wing root. Pack air cycle machine seized, replaced",
    ),
    "22": ("Rudder twitches in cruise. Yaw damper computer replaced", "Elevator hunts with "
           "A/P engaged. Autopilot pitch servo replaced"),
    "23": ("Hiss in the cockpit. VHF 2 transceiver replaced", "Cabin crew not heard in the "
           "galley. Passenger address amplifier replaced"),
    "24": ("Galley ovens and cabin lights dropped out. Generator control unit replaced",
           "APU slow to crank. Main aircraft battery weak, replaced"),
    "25": ("Capt cannot reach the rudder pedals. Pilot seat adjuster jammed, replaced",
           "Burning smell in the cabin. Galley oven replaced"),
    "26": ("False ENG 2 warning in climb. Engine fire detection loop chafed, replaced",
           "Chime from the aft toilet. Lavatory smoke detector replaced"),
    "27": ("A/P drops out in turns. Aileron control cable slack, tensioned",
           "Hyd fluid on the wing. Spoiler actuator leaking, replaced"),
    "28": ("ENG 1 low pressure light. Wing tank boost pump replaced",
           "Wing heavy in cruise. Fuel crossfeed valve stuck, replaced"),
    "29": ("Gear slow to retract. Engine-driven hydraulic pump weak, replaced",
           "Flaps and brakes sluggish. Main hydraulic reservoir cracked, replaced"),
    "30": ("Airspeed erratic in cloud. Pitot heat controller replaced",
           "Capt's view blurred in rain. Windshield wiper motor replaced"),
    "32": ("Hyd fluid in the wheel well. Main gear retraction actuator leaking, replaced",
           "Pulls left on taxi with pedals neutral. Nosewheel steering valve replaced"),
    "33": ("Breaker trips on gear extension. Landing light shorted, replaced",
           "Wing ice cannot be seen at night. Wing inspection lamp replaced"),
    "34": ("Autoland aborted. Radio altimeter transceiver replaced",
           "Storms not shown on the display. Weather radar antenna drive replaced"),
    "35": ("Mic muffled and mask leaks on test. Crew oxygen mask regulator replaced",
           "Low pressure message at the gate. Crew oxygen cylinder replaced"),
    "36": ("Pack 1 flow low, cabin warm. Engine bleed pressure regulating valve replaced",
           "ENG 2 will not start from ENG 1 air. Crossbleed valve replaced"),
    "38": ("Galley coffee maker runs dry. Potable water tank valve replaced",
           "Smell in the aft cabin. Toilet waste tank drain valve replaced"),
    "49": ("No ground power or air with engines off. APU fuel control unit replaced",
           "No air conditioning at the gate. APU starter motor replaced"),
    "52": ("Cabin slow to pressurise. Passenger door seal torn, replaced",
           "Loaders cannot close the hold. Cargo door latch replaced"),
}  # fmt: skip
_SERIES_PARTS = ("wire", "connector", "switch", "relay contact", "wire", "splice")
_DENT_CLASSES = ("ACCEPT", "MONITOR", "REPAIR")


@family("medium", tags=["knowledge"])
def ata_chapter(draw: Draw) -> Problem:
    """File defect reports under their ATA chapters."""
    chapters = draw.sample(list(_REPORTS), 5)
    reports = [f"Report {n}: {draw.pick(_REPORTS[c])}." for n, c in enumerate(chapters, 1)]
    request = draw.worded(
        "File each report under the ATA 100 chapter of the part that was at fault.",
        "Assign each defect report to the ATA 100 chapter of the faulty component.",
        "need ata 100 chapters for these, go by the part that was actually bad",
    )
    return Problem(
        f"{request}\n" + "\n".join(reports),
        "Each goes under the system of the faulty part, wherever the symptom was seen.",
        fields=[
            Field(f"Report {number}", "code", chapter, hint="two digits")
            for number, chapter in enumerate(chapters, 1)
        ],
        convention="ATA chapters: 21 air conditioning and pressurisation, 22 auto flight, 23 "
        "communications, 24 electrical power, 25 equipment and furnishings, 26 fire protection, "
        "27 flight controls, 28 fuel, 29 hydraulic power, 30 ice and rain protection, 32 landing "
        "gear, 33 lights, 34 navigation, 35 oxygen, 36 pneumatic, 38 water and waste, 49 APU, 52 "
        "doors.",
    )


@family("hard")
def fault_isolation(draw: Draw) -> Problem:
    """Find each part of a circuit whose failure fits the meter readings."""
    trunk, feed = draw.integer(2, 4), draw.integer(3, 5)
    # Part `at` leads from point `at` to the next. The pump is part `trunk + feed`.
    kinds = ["circuit breaker", *(draw.pick(_SERIES_PARTS) for _ in range(trunk + feed - 1))]
    kinds += ["pump motor", "wire", "earth strap"]
    labels = [f"P{n}" for n in draw.integers(len(kinds) + 1, 1, 30)]
    points = ["the bus", *(f"T{n}" for n in draw.integers(len(kinds) - 1, 1, 30)), "the airframe"]
    wiring = [
        f"{labels[at]}, {kind}: {points[at]} to {points[at + 1]}" for at, kind in enumerate(kinds)
    ]
    wiring.append(f"{labels[-1]}, lamp: {points[trunk]} to the airframe")
    broken, probes = draw.integer(0, len(kinds) - 1), draw.integers(4, 1, len(kinds) - 1)

    def seen(fault: int) -> list[bool]:
        """Whether the lamp's point and each probe are live."""
        return [point <= fault for point in (trunk, *probes)]

    fits = [labels[at] for at in range(len(kinds)) if seen(at) == seen(broken)]
    blamed = labels[draw.integer(0, len(kinds) - 1)]
    draw.require(len(fits) <= 3 and trunk not in probes)
    readings = ", ".join(f"{points[point]} {28 * (point <= broken)} V" for point in probes)
    lamp = "lit" if trunk <= broken else "out"
    mistakes = {"replaced the part named in the message": [blamed]}
    question = draw.worded(
        "All switches and contacts are commanded closed. Exactly one part has failed, as an open "
        f"circuit. The pump does not run, and the lamp is {lamp}. The maintenance computer "
        f"suggests {blamed}. With everything connected, a voltmeter to the airframe reads: "
        f"{readings}.\nList every part that could be the failed one.",
        "Conditions: all switches and contacts commanded closed; exactly one part failed, open "
        f"circuit. Symptoms: pump inoperative, lamp {lamp}. Maintenance computer suggestion: "
        f"{blamed}. Voltages to the airframe, with all parts connected: {readings}.\nIdentify "
        "every part whose failure is consistent with these findings.",
        "switches/contacts all commanded closed, exactly one part has gone open circuit. pump "
        f"dead, lamp {lamp}. maint computer says {blamed}. meter to airframe, everything still "
        f"connected: {readings}\nwhat could it be? give me all the possibles",
    )
    return Problem(
        "A 28 V DC bus feeds a pump and a lamp, with the airframe as the return. Each part joins "
        "two points:\n" + "\n".join(draw.shuffled(wiring)) + f"\n\n{question}",
        "With no current in the pump's line, each point before the break reads 28 V and each "
        "point after it 0 V. The break lies between the last live point and the first dead one.",
        fields=[Field("Parts", "set", fits, options=labels, unsafe="missing", mistakes=mistakes)],
    )


@family("medium")
def damage_limits(draw: Draw) -> Problem:
    """Classify dents against the limits of a repair manual."""
    border = draw.integer(2000, 3000, 100)
    accept = draw.integers(2, 12, 20, 2)  # depths are in tenths of a millimetre
    repair = [depth + draw.integer(6, 10, 2) for depth in accept]
    ratio, fastener, gap = (
        draw.integer(15, 25, 5),
        draw.integer(15, 25, 5),
        draw.integer(60, 120, 10),
    )
    centres = sorted(draw.integers(6, 1000, 4000, 10))
    dents = [
        (c, draw.integer(30, 90, 2), draw.integer(3, 25, 2), draw.integer(9, 61, 2))
        for c in centres
    ]
    classes, near_matters = [], False
    for centre, width, depth, clear in dents:
        gaps = [abs(centre - c) - (width + w) // 2 for c, w, _, _ in dents if c != centre]
        draw.require(min(gaps) > 0 and gap not in gaps and centre != border)
        zone = int(centre > border)
        if depth > repair[zone] or 10 * width < ratio * depth or clear < fastener:
            classes.append("REPAIR")
        else:
            classes.append("MONITOR" if depth > accept[zone] or min(gaps) < gap else "ACCEPT")
            near_matters |= depth <= accept[zone] and min(gaps) < gap
    draw.require(near_matters and len(set(classes)) == len(_DENT_CLASSES))
    found = draw.shuffled(list(zip(dents, classes, strict=True)))
    milder = {kind: _DENT_CLASSES[:at] for at, kind in enumerate(_DENT_CLASSES)}
    rows = [(n, c, w, d / 10, clear) for n, ((c, w, d, clear), _) in enumerate(found, 1)]
    question = draw.worded(
        "These round dents lie along one line. All figures are in mm. Classify each.",
        "The inspection found these circular dents on a single line. Dimensions are in mm. Assign "
        "a class to each.",
        "found these, all round and in one line, sizes in mm. which class is each?",
    )
    return Problem(
        f"A repair manual puts a dent in zone A if its centre is before station {border} mm, "
        f"and otherwise in zone B.\nREPAIR: deeper than {repair[0] / 10} mm in zone A or "
        f"{repair[1] / 10} mm in zone B; or narrower than {ratio} times its depth; or less than "
        f"{fastener} mm from a fastener.\nMONITOR, if not REPAIR: deeper than {accept[0] / 10} "
        f"mm in zone A or {accept[1] / 10} mm in zone B; or its edge is less than {gap} mm from "
        f"the edge of any other dent.\nACCEPT: all others.\n\n{question}\n"
        + table(("Dent", "Station of centre", "Width", "Depth", "To fastener"), *rows),
        "Check each dent's zone, depth, width and fastener, then the gap to the nearest edge.",
        fields=choice_for_each("Dent", _DENT_CLASSES, [kind for _, kind in found], unsafe=milder),
    )
