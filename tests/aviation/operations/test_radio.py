import re

from avbench_async.aviation.operations.radio import calls, frequency, readbacks
from avbench_async.config import Families
from avbench_async.families.suite import draw_suite
from tests.aviation.solving import find, find_all, heard, solves

REQUIRED = {
    "RUNWAY": r"runway (\d\d (?:left|right))",
    "HOLD-SHORT": r"short of runway (\d+)",
    "HEADING": r"(\w+ heading \d+)",
    "ALTITUDE": r"(\d+) feet",
    "SPEED": r"speed (?:to )?(\d+)",
    "QNH": r"QNH (\d+)",
    "SQUAWK": r"squawk\w* (\d+)",
    "FREQUENCY": r"tower ([\d.]*\d)",
}


@solves(readbacks.readback_errors)
def test_readback_errors(text):
    return {
        label
        for said, read in find_all(heard(text), "Controller: (.*)\nPilot: (.*)")
        for label, item in REQUIRED.items()
        if find_all(said, item) != find_all(read, item)
    }


@solves(frequency.clearance_state, variants=8)
def test_clearance_state(text):
    text = heard(text)
    own = find(text, "squawk is (.*) assigned")
    orders = re.findall(rf"ATC: {own}, (?!expect)(.*)\n(?!ATC: {own}, disregard)", text)
    cleared = dict(re.findall(r"(level|heading|speed|squawk) (\d+)", " ".join(orders)))
    return tuple(cleared[item] for item in ("level", "heading", "speed", "squawk"))


def test_a_transcript_grows_with_the_document_size():
    def words(tokens):
        settings = Families(variants=1, document_tokens=tokens)
        return len(draw_suite([frequency.clearance_state], settings).cases[0].prompt.split())

    assert 400 < words(1000) < 750
    assert 8000 < words(20_000) < 15_000


@solves(calls.runway_authority)
def test_runway_authority(text):
    def allowed(own, line):
        last = (re.findall(f'"{own}, (.*?)"', line) or [""])[-1]
        if "is lit" in line or "short final" in line:
            return "HOLD"
        phrases = {"cleared for takeoff": "TAKE OFF", "line up": "LINE UP", "^cross": "CROSS"}
        return next((move for words, move in phrases.items() if re.search(words, last)), "HOLD")

    return tuple(allowed(*row) for row in find_all(text, r"^\d\. (.*) hears: (.*)"))


@solves(calls.spoken_to_data)
def test_spoken_to_data(text):
    text = heard(text).lower().replace("minus ", "-")
    number, side = find(text, r"landing runway # (\w)")
    items = ("visibility #", "broken #", "dew point #", "qnh #")
    return *(find_all(text, item)[-1] for item in items), f"{number:02d}{side}"


def kind_of_call(line):
    if "reserve" in line:
        fuel, reserve, *cost = find_all(line, "# kg")
        return (
            "MAYDAY"
            if fuel < reserve
            else "MINIMUM FUEL"
            if fuel - sum(cost) < reserve
            else "ROUTINE"
        )
    if re.search("fire|stopped|cannot hold", line):
        return "MAYDAY"
    return "PAN PAN" if "priority" in line else "ROUTINE"


@solves(calls.emergency_call)
def test_emergency_call(text):
    parts = {
        "CALLSIGN": r"[A-Z]\w+ \d{3}",
        "NATURE": "engine|smoke",
        "INTENTION": "will ",
        "POSITION": "miles",
        "LEVEL": "feet",
        "HEADING": "heading",
    }
    draft = find(text, 'call: "(.*)"')
    lacks = {name for name, pattern in parts.items() if not re.search(pattern, draft)}
    return *map(kind_of_call, find_all(text, r"^\d\. (.*)")), lacks
