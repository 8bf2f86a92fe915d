"""Follow one flight through a long transcript."""

from dataclasses import dataclass, field, replace

from avbench_async.aviation.physics import compass
from avbench_async.aviation.radio import AIRLINES, spoken, squawk
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value

_CHARACTERS_PER_TOKEN = 3.6
_ITEMS = ("level", "heading", "speed", "squawk")
# Calls that name a value and do not assign it, each with the mistake of following it.
_DECOYS = {
    "expect": 'took "expect" as a clearance',
    "request": "took a request as a clearance",
    "disregard": 'missed "disregard"',
}


def _draw_value(draw: Draw, item: str) -> str:
    if item == "level":
        return str(draw.integer(110, 290, 10))
    if item == "heading":
        return compass(draw.integer(5, 355, 5))
    return str(draw.integer(220, 310, 5)) if item == "speed" else squawk(draw)


def _phrase(item: str, value: str) -> str:
    forms = {"level": "flight level {}", "speed": "speed {} knots"}
    return forms.get(item, item + " {}").format(spoken(value))


@dataclass
class _Flight:
    """A flight's clearance so far, and the last value of each item that it only heard of."""

    call_sign: str
    cleared: dict[str, str] = field(default_factory=dict)
    decoys: dict[str, dict[str, str]] = field(default_factory=dict)

    def exchange(self, draw: Draw, kind: str, item: str) -> str:
        """The lines of one exchange, after which the clearance is brought up to date."""
        value, slip = _draw_value(draw, item), _draw_value(draw, item)
        while value in (self.cleared.get(item), slip):
            value = _draw_value(draw, item)
        phrase, atc = _phrase(item, value), f"ATC: {self.call_sign},"
        order = self._order(item, value)
        if kind in _DECOYS:
            self.decoys[item] = {_DECOYS[kind]: value}
        else:
            if kind == "correct":
                order = f"{self._order(item, slip)}, correction, {order}"
            self.cleared[item] = value
        if kind == "expect":
            return f"{atc} expect {phrase} in ten miles.\nPilot: Roger, {self.call_sign}."
        if kind == "request":
            reply = draw.pick(("standby", "unable due traffic"))
            return f"Pilot: {self.call_sign}, request {phrase}.\n{atc} {reply}."
        if kind == "disregard":
            return f"{atc} {order}.\n{atc} disregard.\nPilot: Roger, {self.call_sign}."
        return f"{atc} {order}.\nPilot: {phrase.capitalize()}, {self.call_sign}."

    def _order(self, item: str, value: str) -> str:
        verbs = {"heading": "fly ", "speed": "maintain ", "squawk": ""}
        climb = item == "level" and value > self.cleared.get(item, "200")
        return verbs.get(item, "climb to " if climb else "descend to ") + _phrase(item, value)


def _draw_decoy(draw: Draw, item: str) -> str:
    return "disregard" if item == "squawk" else draw.pick(list(_DECOYS))


def _own_script(draw: Draw) -> list[tuple[str, str]]:
    """Give each item a clearance, then a decoy and a new clearance in either order.

    The items are interleaved.
    """
    kinds = {}
    for item in _ITEMS:
        later = draw.pick(("assign", "correct")), _draw_decoy(draw, item)
        kinds[item] = ["assign", *draw.shuffled(later)]
    return [(kinds[item].pop(0), item) for item in draw.shuffled(_ITEMS * 3)]


@family("hard", tags=["knowledge", "long"])
def clearance_state(draw: Draw) -> Problem:
    """Track one flight's clearance on a busy frequency, among similar call signs."""
    first, second, *airlines = draw.shuffled(AIRLINES)
    a, b, c = draw.integers(3, 1, 9)
    own = _Flight(f"{first} {spoken(f'{a}{b}{c}')}")
    numbers = [(first, f"{a}{c}{b}"), (first, f"{b}{a}{c}"), (second, f"{a}{b}{c}")]
    numbers += [(airline, str(draw.integer(101, 989))) for airline in airlines[:3]]
    others = [_Flight(f"{airline} {spoken(number)}") for airline, number in numbers]
    own_calls = [own.exchange(draw, kind, item) for kind, item in _own_script(draw)]
    room = draw.document_tokens * _CHARACTERS_PER_TOKEN - sum(map(len, own_calls))
    calls = []
    while room > 0:
        item = draw.pick(_ITEMS)
        kind = draw.pick(("assign", "assign", "assign", "correct", _draw_decoy(draw, item)))
        calls.append(draw.pick(others).exchange(draw, kind, item))
        room -= len(calls[-1])
    places = sorted(draw.integer(0, len(calls)) for _ in own_calls)
    for place, call in reversed(list(zip(places, own_calls, strict=True))):
        calls.insert(place, call)

    def value(name: str, item: str, unit: str) -> Value:
        mistakes = {method: int(wrong) for method, wrong in own.decoys[item].items()}
        return Value(name, int(own.cleared[item]), unit, mistakes=mistakes, unsafe="either")

    code = Field("Squawk", "code", own.cleared["squawk"], hint="four digits")
    question = draw.worded(
        "At the end of this transcript, what flight level, heading, speed and squawk is "
        f"{own.call_sign} assigned? Answer in digits.",
        "State, in digits, the flight level, heading, speed and squawk assigned to "
        f"{own.call_sign} at the close of the transcript.",
        f"lost track - whats {own.call_sign} cleared to now? level, heading, speed, squawk, in "
        "digits",
    )
    return Problem(
        "\n".join(calls) + f"\n\n{question}",
        "Each is the last one that this flight was given and read back. A request, a value to "
        "expect and a call that is disregarded assign nothing.",
        [
            value("Flight level", "level", "FL"),
            value("Heading", "heading", "deg"),
            value("Speed", "speed", "kt"),
        ],
        fields=[replace(code, unsafe="either", mistakes=own.decoys["squawk"])],
        convention='What follows "correction" replaces what came before it. "Disregard" withdraws '
        'the last call. "Expect" and "standby" are not clearances.',
    )
