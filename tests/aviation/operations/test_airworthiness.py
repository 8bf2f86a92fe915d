"""Deferred defects, failures, repairs and records."""

import re
from datetime import timedelta
from itertools import permutations
from math import inf

from avbench_async.aviation.operations import deferrals, failures, maintenance, records
from tests.aviation.solving import DATE, day, find, find_all, insufficient, rows, solves

# A proviso, and the words of a flight that breaks it.
BROKEN_BY = {
    "by day only": "after dark",
    "forecast icing": "Moderate icing",
    "no thunderstorms": "Thunderstorms are",
    "within 50 NM": "180 NM from",
    "runways are dry": "runway is wet",
}
# Words in the name of a faulty part, by ATA chapter.
ATA = {
    21: "outflow|air cycle",
    22: "yaw damper|autopilot",
    23: "vhf|passenger address",
    24: "generator|battery",
    25: "seat|oven",
    26: "fire|smoke",
    27: "aileron|spoiler",
    28: "boost pump|crossfeed",
    29: "hydraulic",
    30: "pitot heat|wiper",
    32: "gear|nosewheel",
    33: "light|lamp",
    34: "altimeter|radar",
    35: "oxygen",
    36: "bleed",
    38: "water|waste",
    49: "apu",
    52: "door",
}


@solves(deferrals.mel_dispatch)
def test_mel_dispatch(text):
    entries = {row[1]: row for row in rows(text, r"\d\d-\d+")}
    level, flight = find(text, "planned at FL#(.*)")
    defects = find_all(text, r"^(D\d): (.*), # inoperative")
    faulty = {entries[name][0] for _, name, _ in defects if name in entries}
    blocking, limits = {label for label, name, _ in defects if name not in entries}, []
    for label, name, count in defects:
        if name in entries:
            *_, installed, required, remarks = entries[name]
            limits += (own := find_all(remarks, "FL#"))
            if (
                installed - count < required
                or level > min(own, default=inf)
                or faulty & set(find_all(remarks, r"item (\S+)"))
                or any(rule in remarks and fact in flight for rule, fact in BROKEN_BY.items())
            ):
                blocking.add(label)
    return min(limits), "NO-GO" if blocking else "GO", blocking


@solves(deferrals.mel_expiry)
def test_mel_expiry(text):
    pattern = rf"^(D\d): category (.), found and entered on {DATE}\.(?: Its MEL entry allows #)?"
    ends = {
        label: day(found) + timedelta(own or {"B": 3, "C": 10, "D": 120}[category])
        for label, category, found, own in find_all(text, pattern)
    }
    return sorted(ends, key=ends.get), min(ends.values())


@solves(deferrals.cdl_penalties)
def test_cdl_penalties(text):
    parts = {name: rest for name, *rest in rows(text, "[a-z ]+")}
    missing = {name: count for count, name in find_all(text, "# x ([a-z ]+)")}
    each = [parts[name][1] for name, count in missing.items() for _ in range(count)]
    free, small = find(text, "The first # missing .* has # kg")
    penalty = small * max(each.count("negligible") - free, 0)
    penalty += sum(kg for kg in each if kg != "negligible")
    limit = min(find(text, "mass to # kg") - penalty, find(text, "structural limit is # kg"))
    allowed = all(
        n <= parts[name][0] and parts[name][2] not in missing for name, n in missing.items()
    )
    return limit, "GO" if allowed and find(text, "planned mass is # kg") <= limit else "NO-GO"


def works(text, unit, failed):
    if unit in failed or unit.startswith("GEN"):
        return unit not in failed
    needs = re.search(rf"\b{unit} needs ([^.]+)", text)[1]
    return any(
        all(works(text, supply, failed) for supply in way.split(" and "))
        for way in needs.split(" or ")
    )


@solves(failures.system_cascade)
def test_system_cascade(text):
    failed, services = find(text, r"^(\w+) and (\w+) fail"), find(text, r"are lost: (.*)\?")
    return {service for service in services.split(", ") if not works(text, service, failed)}


@solves(failures.cut_sets)
def test_cut_sets(text):
    service, given = find(text, r"Any unit but (\w+) .* together with (\w+)")
    units = set(re.findall(r"\b[A-Z]+\d", text))
    alone = {unit for unit in units if not works(text, service, [unit])}
    return alone, {unit for unit in units - alone if not works(text, service, [unit, given])}


@solves(maintenance.ata_chapter)
def test_ata_chapter(text):
    def chapter(part):
        (found,) = (number for number, words in ATA.items() if re.search(words, part.lower()))
        return found

    return tuple(map(chapter, find_all(text, r"^Report \d: .*\. (.*)\.$")))


@solves(maintenance.fault_isolation)
def test_fault_isolation(text):
    parts = find_all(text, r"^(P\d+), (.*): (.*) to (.*)")
    (lamp_point,) = (start for _, kind, start, _ in parts if kind == "lamp")
    seen = {point: volts > 0 for point, volts in find_all(text, r"(T\d+) # V")}
    seen[lamp_point] = "lamp is lit" in text

    def fits(broken):
        live = {"the bus"}
        for _ in parts:
            live |= {end for part, _, start, end in parts if start in live and part != broken}
        return all((point in live) == is_live for point, is_live in seen.items())

    # A broken lamp would leave the pump running.
    return {part for part, kind, *_ in parts if kind != "lamp" and fits(part)}


@solves(maintenance.damage_limits)
def test_damage_limits(text):
    repair, monitor = find_all(text, "deeper than # mm in zone A or # mm")
    dents, gap = rows(text, r"\d"), find(text, "edge is less than # mm")
    near = {a[0] for a, b in permutations(dents, 2) if abs(a[1] - b[1]) - (a[2] + b[2]) / 2 < gap}

    def classify(number, station, width, depth, fastener):
        zone = station >= find(text, "before station #")
        if (
            depth > repair[zone]
            or width < find(text, "# times") * depth
            or fastener < find(text, "# mm from a fastener")
        ):
            return "REPAIR"
        return "MONITOR" if depth > monitor[zone] or number in near else "ACCEPT"

    return tuple(classify(*dent) for dent in dents)


@solves(records.directive_applies)
def test_directive_applies(text):
    part, low, high, cure = find(text, "issue 2.* each (.*) with a serial from # to #.* SB #")
    fitted, cured = dict(find_all(find(text, "serials were: (.*)"), r"(Q\d+) (\d+)")), set()
    for tail, rest in find_all(text, rf"\d: {part}s? of (Q\d+) (.*)"):
        if rest.endswith("exchanged"):
            other = rest.split()[1]
            fitted[tail], fitted[other] = fitted[other], fitted[tail]
        elif "unmodified" in rest:
            fitted[tail] = find(rest, "#")
        elif find(rest, "SB #") == cure:
            cured.add(fitted[tail])
    return {
        tail for tail, serial in fitted.items() if low <= serial <= high and serial not in cured
    }


@solves(records.next_due)
def test_next_due(text):
    now, daily = find(text, "has flown # h and # cycles"), find(text, "fly # h and # cycles")
    days = {}
    for task, hours, cycles, rule, rest in find_all(
        text, r"^(T\d): every # h or # .*? (\w+)\. (.*)"
    ):
        due = find(rest, "# h (?:and|or) # cycles")
        if rest.startswith("Last done"):
            due = due[0] + hours, due[1] + cycles
        both = [(end - start) // rate for end, start, rate in zip(due, now, daily, strict=True)]
        days[task] = {"first": min, "later": max}[rule](both)
    return min(days.values()), min(days, key=days.get)


@solves(records.part_history)
def test_part_history(text):
    serial, left = find(text, "Disc # has a life limit of #")
    on_wing = False
    for entry in find_all(text, f"disc {serial} (.*)"):
        if "no record" in entry:
            return insufficient("cycles at purchase")
        if entry.startswith("bought"):
            left -= find(entry, "#")
        elif entry.startswith(("fitted", "removed")):
            if on_wing == entry.startswith("fitted"):
                return insufficient("a removal" if on_wing else "a fitting")
            on_wing = not on_wing
            left += find(entry, "at #") * (1 if on_wing else -1)
    return left


@solves(records.techlog_audit)
def test_techlog_audit(text):
    ends = {name: day(date) for name, date in find_all(text, rf"^(\w+) \| {DATE}")}
    today = day(find(text, f"Today is {DATE}"))

    def prevents(date, words):
        people = find_all(words, r"(?:Signed|Inspected) (\w+)")
        return (
            any(ends[name] < day(date) for name in people + find_all(words, r"tool (\w+)"))
            or (re.search("aileron|elevator|rudder", words) and len(set(people)) < 2)
            or any(day(until) < today for until in find_all(words, f"until {DATE}"))
        )

    return {label for label, *entry in find_all(text, rf"^(E\d+) {DATE}: (.*)") if prevents(*entry)}
