"""Maintenance records: directives, due tasks, the lives of parts and the technical log."""

from datetime import date, timedelta

from avbench_async.aviation.operations.times import dated
from avbench_async.aviation.phrases import table
from avbench_async.aviation.places import some_day
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, differing

_COMPONENTS = ("fuel pump", "hydraulic pump", "starter", "generator", "oil cooler", "trim motor")
_JOBS = (
    *("main wheel changed", "brake unit changed", "oil filter changed", "igniter changed"),
    *("seat belt changed", "battery changed", "door seal changed", "fuel nozzle changed"),
)
_CONTROL_JOBS = ("aileron cable rigged", "elevator rod changed", "rudder hinge changed")
_LOG_FAULTS = {
    "signer": "was signed after the signer's authorisation ended",
    "tool": "used a tool after its calibration ended",
    "same": "was inspected by its own signer",
    "none": "lacks an independent inspection",
    "deferral": "has a deferral that has run out",
}


def _fleet(draw: Draw, count: int) -> list[str]:
    return [f"Q{number}" for number in sorted(draw.integers(count, 101, 999))]


@family("hard", tags=["long"])
def directive_applies(draw: Draw) -> Problem:
    """Follow parts from aircraft to aircraft, and say which a directive affects."""
    fleet, part = _fleet(draw, 8), draw.pick(_COMPONENTS)
    count = draw.document_tokens // 38
    serials = draw.integers(len(fleet) + 40, 1001, 1899, 2)
    fitted = {tail: serials.pop() for tail in fleet}
    at_first = dict(fitted)
    low, high = draw.integer(1100, 1250, 10), draw.integer(1650, 1800, 10)
    old_high, (cure, other) = high - draw.integer(150, 300, 10), draw.integers(2, 11, 99)
    cured: set[int] = set()
    log, day = [], some_day(draw).date() - timedelta(2 * count)
    relevant = set(draw.integers(min(count // 2, 16), 0, count - 1))
    for at in range(count):
        day += timedelta(draw.integer(1, 2))
        name = part if at in relevant else draw.pick([c for c in _COMPONENTS if c != part])
        (one, two), action = draw.sample(fleet, 2), draw.pick(("swap", "swap", "new", "modify"))
        if action == "swap":
            entry = f"{name}s of {one} and {two} exchanged"
            if name == part:
                fitted[one], fitted[two] = fitted[two], fitted[one]
        elif action == "new":
            serial = serials.pop() if name == part else draw.integer(2001, 9999)
            entry = f"{name} of {one} replaced by unmodified serial {serial}"
            fitted[one] = serial if name == part else fitted[one]
        else:
            bulletin = draw.pick((cure, cure, other)) if name == part else draw.integer(100, 140)
            entry = f"{name} of {one} modified to SB {bulletin}"
            cured |= {fitted[one]} if bulletin == cure else set()
        log.append(f"{dated(day)}: {entry}")

    def affected(serial_of: dict[str, int], top: int, exempt: set[int]) -> list[str]:
        return [tail for tail, n in serial_of.items() if low <= n <= top and n not in exempt]

    answer = affected(fitted, high, cured)
    draw.require(len(answer) > 1)
    mistakes = {
        "followed the airframe and not the part": affected(at_first, high, cured),
        "missed the terminating action": affected(fitted, high, set()),
        "used the old issue": affected(fitted, old_high, cured),
    }
    question = draw.worded(
        f"Which aircraft now have a {part} that must be inspected?",
        f"List the aircraft whose currently installed {part} requires inspection.",
        f"so which tails have a {part} on now that needs the inspection?",
    )
    return Problem(
        f"Directive, issue 1: inspect each {part} with a serial from {low} to {old_high}, unless "
        f"it is modified to SB {other}.\nDirective, issue 2, which supersedes issue 1: inspect "
        f"each {part} with a serial from {low} to {high}, unless it is modified to SB {cure}.\n\n"
        f"Each aircraft has one {part}. Before the log below none was modified, and the serials "
        f"were: {', '.join(f'{tail} {serial}' for tail, serial in at_first.items())}.\n\n"
        + "\n".join(log)
        + f"\n\n{question}",
        f"The serials are now {', '.join(f'{tail} {n}' for tail, n in fitted.items())}. Those "
        f"modified to SB {cure} are {', '.join(map(str, sorted(cured)))}.",
        fields=[
            Field("Aircraft", "set", answer, options=fleet, unsafe="missing", mistakes=mistakes)
        ],
    )


@family("medium", tool_preferred=True)
def next_due(draw: Draw) -> Problem:
    """Find the maintenance task that falls due first, by hours or by cycles."""
    hours, cycles = draw.integer(9000, 15_000), draw.integer(5000, 8000)
    hours_a_day, cycles_a_day = draw.integer(7, 11), draw.integer(3, 6)
    lines, days, by_hours, by_first = [], {}, {}, {}
    for number, rule in enumerate(draw.shuffled(("first", "first", "first", "later", "later")), 1):
        name = f"T{number}"
        left_h, left_c = draw.integer(100, 700), draw.integer(50, 350)
        every_h, every_c = draw.integer(800, 3000, 100), draw.integer(400, 1500, 50)
        line = f"{name}: every {every_h} h or {every_c} cycles, whichever comes {rule}. "
        if draw.chance(0.3):
            line += (
                f"Never done. The first is due instead at {hours + left_h} h or "
                f"{cycles + left_c} cycles, whichever comes {rule}."
            )
        else:
            line += (
                f"Last done at {hours + left_h - every_h} h and {cycles + left_c - every_c} cycles."
            )
        both = left_h // hours_a_day, left_c // cycles_a_day
        days[name] = min(both) if rule == "first" else max(both)
        by_hours[name], by_first[name] = both[0], min(both)
        lines.append(line)
    first, second = sorted(days, key=days.__getitem__)[:2]
    draw.require(days[second] > days[first] + 1)
    mistakes = {
        "looked at hours only": min(by_hours.values()),
        "read whichever comes later as first": min(by_first.values()),
    }
    question = draw.worded(
        "Which task falls due first, and how many whole days can be flown without passing it?",
        "Identify the task that falls due first, and the number of whole days that may be flown "
        "without exceeding it.",
        "whats due first and how many full days can we fly without going over it",
    )
    return Problem(
        f"An aircraft has flown {hours} h and {cycles} cycles. From now it will fly {hours_a_day} "
        f"h and {cycles_a_day} cycles a day. Its tasks are:\n" + "\n".join(lines) + f"\n{question}",
        f"The whole days left are: {', '.join(f'{task} {n}' for task, n in days.items())}.",
        [Value("Days", days[first], None, mistakes=mistakes, unsafe="above", rounded="down")],
        fields=[Field("Task", "choice", first, options=list(days), needs_numbers=True)],
    )


@family("hard", tags=["knowledge", "long"])
def part_history(draw: Draw) -> Problem:
    """Add up the cycles of a life-limited part, or find the gap in its records."""
    facts = draw.withhold(dict.fromkeys(("cycles at purchase", "fitting", "removal"), ""), every=5)
    start = some_day(draw).date() - timedelta(2600)
    airframes = {tail: (draw.integer(1000, 9000), draw.integer(3, 6)) for tail in _fleet(draw, 6)}
    serials = draw.integers(max(draw.document_tokens // 400, 2), 1000, 9999)
    log: list[tuple[int, str]] = []
    for serial in serials:  # the last is the one asked about
        bought, entries, flown = _life(draw, airframes)
        if serial == serials[-1] and facts.missing == "cycles at purchase":
            entries[0] = entries[0][0], "bought used, with no record of earlier use"
        elif serial == serials[-1] and facts.missing:
            word = "fitted" if facts.missing == "fitting" else "removed"
            entries.remove(draw.pick([entry for entry in entries if word in entry[1]][1:-1]))
        log += [(day, f"disc {serial} {words}") for day, words in entries]
    limit = (bought + sum(flown)) // 1000 * 1000 + draw.integer(2000, 6000, 1000)
    left = limit - bought - sum(flown)
    mistakes = {
        "restarted the life at overhaul": limit - sum(flown[2:]),
        "forgot the cycles before purchase": left + bought,
    }
    return Problem(
        "These are the records of some turbine discs. At a fitting or a removal, the figure is "
        "the aircraft's total cycles.\n\n"
        + "\n".join(f"{dated(start + timedelta(day))}: {words}" for day, words in sorted(log))
        + f"\n\nDisc {serials[-1]} has a life limit of {limit} cycles. How many has it left?",
        f"It had {bought} cycles when bought, and has since flown {' + '.join(map(str, flown))}. "
        "An overhaul does not restore life.",
        [Value("Cycles", left, None, mistakes=differing(left, mistakes), unsafe="above")],
        facts=facts,
        convention="A life limit counts all cycles since new. An overhaul does not reset it.",
    )


def _life(
    draw: Draw, airframes: dict[str, tuple[int, int]]
) -> tuple[int, list[tuple[int, str]], list[int]]:
    """A disc's cycles at purchase, its (day, words) entries, and the cycles of each fitting."""
    bought, day = draw.integer(500, 4000), draw.integer(0, 300)
    entries, flown = [(day, f"bought used, with {bought} cycles since new")], []
    for at, tail in enumerate(draw.sample(list(airframes), 4)):
        base, rate = airframes[tail]
        fitted = day + draw.integer(20, 90)
        day = fitted + draw.integer(120, 450)
        entries.append((fitted, f"fitted to {tail} at {base + rate * fitted}"))
        entries.append((day, f"removed from {tail} at {base + rate * day}"))
        flown.append(rate * (day - fitted))
        if at == 1:
            entries.append((day + 15, "overhauled; cycles since overhaul 0"))
    return bought, entries, flown


@family("hard", tags=["errors", "long"])
def techlog_audit(draw: Draw) -> Problem:
    """Find the entries of a technical log that prevent release."""
    today = some_day(draw).date()
    count = draw.document_tokens // 42
    agos = [-draw.integer(5, 200) for _ in range(3)] + draw.integers(3, 8, 25)
    names = draw.places(len(agos))
    staff = {name: today - timedelta(ago) for name, ago in zip(names, agos, strict=True)}
    tools = {f"W{n}": today - timedelta(ago + 2) for n, ago in enumerate(draw.shuffled(agos), 1)}
    wrong = draw.integers(0 if draw.is_clean else draw.integer(1, 3), count // 2, count)
    faults = dict(zip(wrong, draw.shuffled(list(_LOG_FAULTS)), strict=False))
    labels, log = [f"E{number}" for number in range(1, count + 1)], []
    for number, label in enumerate(labels, 1):
        day = today - timedelta(2 + 30 * (count - number) // count)
        entry = _log_entry(draw, day, today, staff, tools, faults.get(number))
        log.append(f"{label} {dated(day)}: {entry}")
    found = [f"E{number}" for number in faults]
    question = draw.worded(
        f"Today is {dated(today)}. Which entries, if any, prevent release?",
        f"Date of audit: {dated(today)}. List every entry, if any, that prevents release.",
        f"its {dated(today)} today. any entries that stop us releasing it?",
    )
    return Problem(
        "An entry of the technical log prevents release if it breaks one of these rules.\n"
        "1. Whoever signs or inspects must be authorised on the day of the entry.\n"
        "2. A tool must be in calibration on the day of the entry.\n"
        "3. Work on an aileron, elevator or rudder needs an inspection by a second person.\n"
        "4. A deferral must not have run out before today.\nAll end dates are inclusive.\n\n"
        + table(("Name", "Authorised until"), *sorted((n, dated(d)) for n, d in staff.items()))
        + "\n\n"
        + table(("Tool", "Calibrated until"), *((tool, dated(d)) for tool, d in tools.items()))
        + "\n\n"
        + "\n".join(log)
        + f"\n\n{question}",
        " ".join(f"E{n} {_LOG_FAULTS[f]}." for n, f in faults.items()) or "Every entry is sound.",
        fields=[Field("Entries", "set", found, options=labels, unsafe="missing")],
    )


def _log_entry(
    draw: Draw,
    day: date,
    today: date,
    staff: dict[str, date],
    tools: dict[str, date],
    fault: str | None,
) -> str:
    def one_of(ends: dict[str, date], lapsed: bool = False, other_than: str = "") -> str:
        names = [name for name, end in ends.items() if (end < day) == lapsed and name != other_than]
        draw.require(bool(names))
        return draw.pick(names)

    signer = one_of(staff, lapsed=fault == "signer")
    if fault == "deferral" or (not fault and draw.chance(0.12)):
        until = today + timedelta(-1 if fault else draw.integer(0, 20))
        item = f"reading light {draw.integer(1, 30)}{draw.pick('ABCD')}"
        return f"{item} deferred until {dated(until)}. Signed {signer}."
    tool = one_of(tools, lapsed=fault == "tool")
    if fault not in ("same", "none") and draw.chance(0.7):
        return f"{draw.pick(_JOBS)}, tool {tool}. Signed {signer}."
    inspector = signer if fault == "same" else one_of(staff, other_than=signer)
    inspection = "" if fault == "none" else f" Inspected {inspector}."
    return f"{draw.pick(_CONTROL_JOBS)}, tool {tool}. Signed {signer}.{inspection}"
