"""JUnit XML, which CI systems read: a test case for each model and claim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from avbench_async.analysis.summary import Summary
from avbench_async.report import wording
from avbench_async.report.questions import demand
from avbench_async.store.files import replacing
from avbench_async.text import printable

# An outcome that is `unsure` makes the command exit 1. A claim that is `open` fails nothing.
JunitOutcome = Literal["passed", "failed", "unsure", "open"]
_TAGS = {"passed": "system-out", "failed": "failure", "unsure": "error", "open": "skipped"}
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class JunitCase:
    model: str
    claim: str
    outcome: JunitOutcome
    message: str


def write_junit(path: Path, name: str, cases: Sequence[JunitCase]) -> None:
    tags = [_TAGS[case.outcome] for case in cases]
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    totals = {"tests": str(len(cases))} | {key: str(tags.count(t)) for key, t in counts.items()}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=_clean(name))
    for case, tag in zip(cases, tags, strict=True):
        names = {"classname": _clean(case.model), "name": _clean(f"{case.model}: {case.claim}")}
        detail = ElementTree.SubElement(ElementTree.SubElement(suite, "testcase", names), tag)
        detail.text = _clean(case.message)
        if case.outcome != "passed":
            detail.set("message", detail.text)
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def _clean(text: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(text))


def run_cases(
    summary: Summary, fail_under: float | None, below: list[str], *, is_done: bool
) -> Iterator[JunitCase]:
    """Make the test cases of a run. Only those that set its exit status can fail."""
    leader = summary.ranked[0].name
    pairs = {p.rival_of(leader): p for p in summary.comparisons if leader in (p.a, p.b)}
    yield from _question_cases(summary)
    for model in summary.ranked:
        scored = f"{model.name} scored {wording.cell(model, wording.notes(model))}."
        yield JunitCase(model.name, "has its results", "passed" if is_done else "unsure", scored)
        if fail_under is not None:
            outcome: JunitOutcome = "failed" if model.name in below else "passed"
            yield JunitCase(model.name, f"scores {fail_under:g} or more", outcome, scored)
        if pair := pairs.get(model.name):
            outcome = "passed" if pair.winner or pair.on_suite.level else "open"
            claim = f"is compared with {leader}"
            yield JunitCase(model.name, claim, outcome, wording.outcome_of(pair))


def _question_cases(summary: Summary) -> Iterator[JunitCase]:
    """Make a test case of each requirement. They fail nothing once some model meets them all."""
    is_met = "met" in summary.meets.values()
    for each in summary.requirements:
        failure: JunitOutcome = "failed" if each.outcome == "missed" else "unsure"
        outcome: JunitOutcome = "passed" if each.outcome == "met" else "open" if is_met else failure
        figures = f"{each.outcome}: {wording.percent(each.rate)} ({wording.span(each.ci)})"
        yield JunitCase(each.model, f"must {demand(each)}", outcome, figures)
