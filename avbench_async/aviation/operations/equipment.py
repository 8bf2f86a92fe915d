"""The equipment of a twin-engined airliner, and the most relief that an MEL could give each piece.

The figures are invented. They keep a drawn list from allowing what no operator would, such as a
flight with no generator, or a brake that waits 120 days.
"""

from typing import NamedTuple


class Equipment(NamedTuple):
    chapter: int  # its ATA chapter
    name: str
    installed: int
    least_required: int
    categories: str  # the repair categories that it may be given


# Each piece stands under the limit that suits its loss: a highest level, a key of
# `mel.CONDITIONS`, or none.
_BY_LIMIT = {
    "level": (
        (21, "air conditioning pack", 2, 1, "BC"),
        (21, "outflow valve motor", 3, 2, "BC"),
        (21, "cabin pressure controller", 2, 1, "BC"),
        (21, "pack flow valve", 2, 1, "BC"),
        (21, "pack temperature controller", 2, 1, "C"),
        (21, "ram air door", 2, 1, "C"),
        (22, "yaw damper", 2, 1, "BC"),
        (22, "altitude hold channel", 2, 1, "BC"),
        (22, "Mach trim channel", 2, 1, "BC"),
        (28, "fuel boost pump", 4, 3, "BC"),
        (35, "passenger oxygen controller", 2, 1, "B"),
        (36, "engine bleed valve", 2, 1, "BC"),
        (36, "bleed precooler", 2, 1, "BC"),
        (36, "bleed leak detector", 4, 3, "BC"),
    ),
    "night": (
        (33, "landing light", 4, 0, "BC"),
        (33, "taxi light", 2, 0, "C"),
        (33, "navigation light", 4, 0, "C"),
        (33, "anti-collision beacon", 2, 1, "BC"),
        (33, "instrument flood light", 3, 1, "C"),
        (33, "wing inspection light", 2, 0, "C"),
        (33, "cockpit dome light", 2, 0, "C"),
        (33, "strobe light", 3, 0, "C"),
        (33, "runway turn-off light", 2, 0, "CD"),
        (33, "standby compass light", 1, 0, "C"),
    ),
    "icing": (
        (30, "wing anti-ice valve", 2, 0, "BC"),
        (30, "engine anti-ice valve", 2, 1, "BC"),
        (30, "pitot heater", 3, 2, "B"),
        (30, "ice detector", 2, 0, "C"),
        (30, "windshield heater", 2, 1, "BC"),
        (30, "static port heater", 4, 3, "BC"),
        (30, "stall vane heater", 2, 1, "BC"),
        (30, "temperature probe heater", 2, 1, "C"),
        (30, "drain mast heater", 2, 0, "CD"),
        (74, "igniter", 4, 3, "BC"),
    ),
    "storms": (
        (34, "weather radar", 2, 0, "BC"),
        (34, "radar tilt control", 2, 0, "C"),
        (34, "windshear detector", 2, 0, "C"),
        (23, "static discharger", 12, 10, "C"),
        (34, "lightning sensor", 1, 0, "CD"),
        (22, "autothrottle", 1, 0, "C"),
    ),
    "water": (
        (23, "HF radio", 2, 0, "CD"),
        (25, "life raft", 4, 0, "CD"),
        (23, "satellite telephone", 2, 0, "CD"),
        (25, "survival beacon", 2, 0, "CD"),
        (34, "inertial reference unit", 3, 2, "BC"),
        (28, "fuel transfer pump", 2, 1, "C"),
        (24, "standby inverter", 2, 1, "B"),
        (49, "APU fuel pump", 1, 0, "C"),
    ),
    "wet": (
        (32, "anti-skid channel", 4, 3, "BC"),
        (78, "thrust reverser", 2, 1, "C"),
        (30, "windshield wiper", 2, 0, "C"),
        (27, "ground spoiler", 4, 2, "C"),
        (32, "autobrake channel", 2, 0, "C"),
        (32, "wheel brake", 4, 3, "BC"),
        (27, "spoiler arming switch", 2, 1, "C"),
        (32, "wheel speed sensor", 4, 3, "BC"),
    ),
    "": (
        (24, "engine generator", 2, 1, "B"),
        (24, "transformer rectifier", 3, 2, "B"),
        (24, "battery charger", 2, 1, "B"),
        (23, "VHF radio", 3, 2, "CD"),
        (26, "cargo smoke detector", 4, 3, "C"),
        (26, "engine fire loop", 4, 3, "BC"),
        (28, "fuel quantity gauge", 3, 2, "BC"),
        (29, "electric hydraulic pump", 3, 2, "BC"),
        (29, "hydraulic pressure gauge", 3, 2, "C"),
        (31, "cockpit clock", 2, 1, "C"),
        (34, "radio altimeter", 2, 1, "BC"),
        (34, "DME receiver", 2, 1, "CD"),
        (34, "GNSS receiver", 2, 1, "CD"),
        (34, "transponder", 2, 1, "CD"),
        (21, "recirculation fan", 2, 0, "C"),
        (21, "avionics fan", 2, 1, "BC"),
        (32, "brake temperature sensor", 4, 0, "CD"),
        (52, "door warning switch", 6, 4, "C"),
        (73, "fuel flow gauge", 2, 1, "BC"),
        (77, "vibration monitor", 2, 1, "C"),
        (79, "oil quantity gauge", 2, 1, "BC"),
        (80, "starter valve", 2, 1, "C"),
        (27, "flap position sensor", 4, 3, "BC"),
        (22, "flight director", 2, 0, "C"),
    ),
}
# Each piece with its limit.
EQUIPMENT = [(Equipment(*row), limit) for limit, rows in _BY_LIMIT.items() for row in rows]
