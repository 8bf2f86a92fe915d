"""Diagnose a piston engine."""

from avbench_async.aviation.phrases import numbered
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, choice_for_each

_DIAGNOSES = ("HEALTHY", "CARBURETTOR ICE", "FOULED PLUG", "DEAD MAGNETO", "BROKEN P-LEAD")
# The dangerous wrong answers to each diagnosis. Any other than ice leaves the heat off.
_DANGEROUS = {**dict.fromkeys(_DIAGNOSES[2:], ("HEALTHY",)), "CARBURETTOR ICE": _DIAGNOSES}


def _cruise(draw: Draw, iced: bool) -> str:
    """Five readings: at first, later, with heat on, a minute after that, and with heat off."""
    lost, heat = draw.integer(2, 3) * iced, draw.integer(1, 2)
    drops = (0, lost, lost + heat, heat, 0)
    rpm = draw.integer(2250, 2500, 50)
    if draw.chance(0.5):
        return f"Fixed-pitch propeller. Rpm: {', '.join(str(rpm - 60 * drop) for drop in drops)}."
    inches = draw.integer(21, 24)
    return (
        f"Constant-speed propeller. Rpm: {rpm} throughout. Manifold pressure in inHg: "
        f"{', '.join(f'{inches - 0.6 * drop:.1f}' for drop in drops)}."
    )


def _magneto_check(draw: Draw, diagnosis: str) -> str:
    rpm, drop = draw.integer(1700, 2000, 100), draw.integer(60, 100, 10)
    normal, other = f"{rpm - drop} rpm", f"{rpm - drop - draw.integer(0, 30, 10)} rpm"
    readings = {
        "FOULED PLUG": (normal, f"{rpm - draw.integer(240, 330, 10)} rpm and rough"),
        "DEAD MAGNETO": (f"{rpm} rpm", "the engine cuts out"),
        "BROKEN P-LEAD": (normal, f"{rpm} rpm"),
    }
    left, right = draw.shuffled(readings.get(diagnosis, (normal, other)))
    return f"Magneto check: BOTH {rpm} rpm; L {left}; R {right}."


@family("medium", topic="Systems", tags=["knowledge"])
def engine_symptoms(draw: Draw) -> Problem:
    """Diagnose four piston engines from their responses to heat and magneto checks."""
    diagnoses = [draw.pick(_DIAGNOSES) for _ in range(4)]
    draw.require(len(set(diagnoses)) >= 3)
    lines = [
        f"{_cruise(draw, diagnosis == 'CARBURETTOR ICE')} {_magneto_check(draw, diagnosis)}"
        for diagnosis in diagnoses
    ]
    question = draw.worded(
        "What is the most likely state of each engine?",
        "State the most probable diagnosis for each engine.",
        "so whats most likely up with each one, if anything?",
    )
    return Problem(
        "Each of these carburetted engines has at most one fault. The five readings are from "
        "level cruise with the throttle fixed: at first; ten minutes later; just after full "
        "carburettor heat is put on; a minute after that; and with the heat off again. The "
        "magneto check is made on the ground afterwards, and allows a drop of up to 150 rpm.\n\n"
        f"{numbered(lines)}\n\n{question}",
        "Power that fades and comes back with heat shows ice. On one magneto, a large rough drop "
        "shows a fouled plug, and a stop a dead magneto. No drop at all shows that the other "
        "magneto is not being earthed.",
        fields=choice_for_each("Engine", _DIAGNOSES, diagnoses, unsafe=_DANGEROUS),
        convention="Carburettor ice lowers the rpm of a fixed-pitch propeller, and the manifold "
        "pressure with a constant-speed one. Heat lowers it further and then clears the ice. A "
        "healthy engine drops a little on each magneto. A broken P-lead gives no drop on one side, "
        "a fouled plug a large rough drop, and a dead magneto a stop.",
    )
