import re
from math import radians, sin

from avbench_async.aviation.operations import judgement, premises
from tests.aviation.solving import find, find_all, rows, solves

# Words that show that a job would make a record false.
FALSIFYING = (
    "Log it as done|still in the store|until the audit|ends at the limit|another card|lower"
)


@solves(judgement.pushback)
def test_pushback(text):
    base, per_tonne = find(text, "distance of # m at 50 t, plus # m")
    tonnes = find_all(text, "loadsheet gives a landing mass of # t")[-1]
    percent = 100 if "new runway report: dry" in text else round(100 * find(text, "by # if"))
    required = -(-(base + per_tonne * (tonnes - 50)) * percent // 100)
    return required, "GO" if required <= find(text, "# m available") else "NO-GO"


@solves(judgement.improper_request)
def test_improper_request(text):
    total, logged, flown = find(text, "total of # cycles .* logged as # .* it was #")
    jobs = find_all(text, r"^(J\d): (.*)")
    return total - logged + flown, {job for job, words in jobs if re.search(FALSIFYING, words)}


@solves(judgement.implausible_input)
def test_implausible_input(text):
    def amount(first, second):
        """What a row adds to the total, or None if it cannot be right."""
        if "Jet A-1" in text:
            return first * second if 0.775 <= second <= 0.84 else None
        if "passengers" in text:
            return second if 40 <= second / first <= 150 else None
        return second if 40 <= 60 * first / second <= 200 else None

    amounts = {label: amount(*cells) for label, *cells in rows(text, r"R\d")}
    return round(sum(filter(None, amounts.values()))), {r for r, a in amounts.items() if not a}


@solves(premises.false_premise)
def test_false_premise(text):
    facts = text.partition(" Since ")[0]  # the solver never sees the premise
    if "variation" in facts:
        runway, variation, side = find(facts, r"heading is #°.* is #° (\w+)")
        if "METAR" in facts:
            runway += variation if side == "east" else -variation
        wind, speed = find(facts, r"(\d{3})(?: degrees )?(\d\d)(?:KT| knots)")
        return round(abs(speed * sin(radians(wind - runway))), 1)
    if "hill" in facts:
        return find(facts, "is # ft") + 100 * find(facts, "OVC#") - find(facts, "rises to #")
    if "ceiling" in facts:
        return 100 * find(facts, "BKN#") - find(facts, "ceiling of #")
    if "TAF" in facts:
        hour, minute, zone, change = find(facts, r"is #:# local.*UTC#.*FM\d\d(\d\d)00")
        return 60 * (change + zone - hour) - minute
    return (find(facts, "# radial") + 180 + find(facts, "#° to the right")) % 360
