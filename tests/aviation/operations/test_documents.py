"""Briefings, statements and manuals."""

import re
from datetime import datetime, timedelta

from avbench_async.aviation.operations import briefings, manuals
from tests.aviation.solving import DATE, day, find, find_all, insufficient, solves


def is_in_force(notice, at):
    start, end = (datetime.strptime(t, "%y%m%d%H%M") for t in re.findall(r"\d{10}", notice))
    hours = re.search(r"DAILY (\d{4})-(\d{4})", notice)
    if hours and (hours[1] <= f"{at:%H%M}") + (f"{at:%H%M}" < hours[2]) < 1 + (hours[1] < hours[2]):
        return False
    return start <= at < end


@solves(briefings.briefing_triage)
def test_briefing_triage(text):
    span, date = find(text, f"wingspan of # m flies on {DATE}")
    out = find(text, r"A-1 at (\w+), uses taxiways (.) and (.), and leaves runway # at (\w+)")
    runway, time, *ways = find(text, r"land on runway # at (\w+), then uses taxiways (.) and (.)")
    needs = {
        out[0]: (out[3], out[4], out[1:3], "JET A-1 NOT AVBL"),
        find(text, r"At (\w+) it needs"): (runway, time, ways, f"ILS RWY {runway:02d} (GP )?U/S"),
    }

    def stops(notice):
        if not (need := needs.get(find(notice, r"A\) (\w+)"))):
            return False
        runway, time, ways, service = need
        words = find(notice, r"E\) (.*)")
        closed = re.fullmatch(r"TWY (.) CLSD(?: TO .* MORE THAN (\d+)M)?", words)
        matters = re.fullmatch(f"AD CLSD|{service}|RWY (../)?{runway:02d}(/..)? CLSD", words) or (
            closed and closed[1] in ways and span > int(closed[2] or 0)
        )
        at = datetime.strptime(f"{date} {time}", "%d %b %Y %H%MZ")
        in_force = {is_in_force(notice, at + timedelta(minutes=m)) for m in (-20, 0, 20)}
        assert len(in_force) == 1, "the answer must not depend on the minute of the ground work"
        return matters and in_force.pop()

    return {
        notice.split()[0] for notice in text.split("\n\n") if "NOTAMN" in notice and stops(notice)
    }


@solves(briefings.summary_audit)
def test_summary_audit(text):
    times, causes = {}, {}
    for witness, words in find_all(text, r"^The ([a-z ]+): (.*)"):
        watch = sum(m if way == "fast" else -m for m, way in find_all(words, r"was # min (\w+)"))
        for hour, minute, act, cause in find_all(words, r"At #:# I ([^.,]+)(?:, because ([^.]+))?"):
            times[f"the {witness} {act}"] = 60 * hour + minute - watch
            causes[f"the {witness} {act}"] = cause

    def finding(claim):
        first, link, second = [*re.split(" (before|because) ", claim), None, None][:3]
        if link == "before":
            return "SUPPORTED" if times[first] < times[second] else "CONTRADICTED"
        if link == "because":
            assert causes[first] in (None, second)
            return "SUPPORTED" if causes[first] else "UNSTATED"
        act = find(claim, r"( \w+ed the .*)")
        if claim in times:
            return "SUPPORTED"
        return "CONTRADICTED" if any(told.endswith(act) for told in times) else "UNSTATED"

    return tuple(finding(claim.lower()) for claim in find_all(text, r"^Claim \d: (The .*)\."))


@solves(manuals.manual_lookup)
def test_manual_lookup(text):
    today, model, serial = find(text, rf"Today is {DATE}\. The aircraft is a (.*?), serial #")
    subject = find(text, r"What is its maximum (.*)\?")
    heads = find_all(text, rf"Maximum {subject}, {model}\. Serials below #: see (S\d+).* (S\d+)")
    if not heads:
        return insufficient("section on the subject")
    ((split, below, others),) = heads
    section = below if serial < split else others
    for start, end, value in find_all(
        text, f"{DATE} to {DATE}: every limit in {section} becomes #"
    ):
        if day(start) <= day(today) <= day(end):
            return value
    if f"\n{section}. " not in text:
        return insufficient("section referred to")
    modification, with_it, without = find(text, rf"^{section}\. With (M\d+): # \w+\. Without: #")
    if f"{modification} fitted" in text:
        return with_it
    return without if f"{modification} not fitted" in text else insufficient("modification status")


@solves(manuals.revision_changes)
def test_revision_changes(text):
    def meaning(words):
        place = find(words, r"(?:^At|when at) (\w+)")
        words = re.sub(r"^At \w+, |, when at \w+", "", words).lower()
        words = re.sub(r"([\d.]+) h\b", lambda m: f"{60 * float(m[1]):.0f} min", words)
        words = re.sub(r"([\d.]+) t\b", lambda m: f"{1000 * float(m[1]):.0f} kg", words)
        return place, words.replace("no less than", "at least").replace("no more than", "at most")

    old, new = (dict(find_all(issue, r"^(S\d+)\. (.*)")) for issue in text.split("\nIssue 2\n"))
    assert old.keys() == new.keys()
    return {section for section in old if meaning(old[section]) != meaning(new[section])}


@solves(manuals.checklist_branch)
def test_checklist_branch(text):
    steps, starts = dict(find_all(text, "^K# (.*)")), dict(find_all(text, r"^(ENG .*)\nK#"))
    alert, engine = find(text, r"The alert is (ENG # .*?)\.")
    gauges = find(text, f"^Engine {engine}: (.*)")
    step, done = starts[alert], []
    while steps[step] != "End":
        if not steps[step].startswith("If "):
            done.append(f"K{step}")
            step += 1
            continue
        gauge, side, limit, target = find(steps[step], "If (.*) is (above|below) #.*go to (.*)")
        reading = find(gauges, f"{gauge} #")
        if reading > limit if side == "above" else reading < limit:
            step = starts.get(target.removeprefix("checklist ")) or int(target[1:])
        else:
            step += 1
    return done
