"""What the page's list of cases can be filtered by."""

from avbench_async.results.result import Result, scorers_disagree

# By the name of a filter, the field of a case that it must equal.
FACET_FILTERS = {
    "topic": "category",
    "family": "family",
    "style": "mode",
    "difficulty": "difficulty",
    "wording": "wording",
}
# The label of each value of the filter `outcome`. Those that depend on other results are tested
# by script/filters.js in report.html, and by viewer/selection.py in the viewer.
OUTCOMES = {
    "review": "Worth a review",
    "passed": "Passed",
    "failed": "Failed",
    "unsafe": "Unsafe",
    "beat": "Passed, and the rival failed",
    "beaten": "Failed, and the rival passed",
    "won": "Scored above the rival",
    "lost": "Scored below the rival",
    "missed": "Missed by every model",
    "error": "Error",
    "ungraded": "Ungraded",
    "skipped": "Skipped",
    "spoiled": "Spoiled",
    "declined": "Declined",
    "truncated": "Truncated",
    "empty": "Empty",
    "prose": "Read from prose",
    "reviewed": "Reviewed",
    "judge": "The judge and the rules disagree",
    "disputed": "final and checklist disagree",
}


def outcomes_of(result: Result, judge_disagrees: bool) -> list[str]:
    """List the outcomes that a result has by itself."""
    if result["status"] != "answered":
        found: list[str] = [result["status"]]
    else:
        found = ["unsafe"] if result["unsafe"] else []
        found.append("passed" if result["passed"] else "failed")
        if "unrated" in result:
            found.append("ungraded")
    if (answer := result["answer"]) is None:
        return found
    if "spoiled" in result:
        found.append("spoiled")
    elif result.get("cause") != "room":
        if result["truncated"]:
            found.append("truncated")
        if not answer.strip() and not result.get("episode", {}).get("tool_calls"):
            found.append("empty")
    if "declined" in result:
        found.append("declined")
    if result["read_by"] == "prose":
        found.append("prose")
    if "review" in result:
        found.append("reviewed")
    if judge_disagrees:
        found.append("judge")
    if scorers_disagree(result):
        found.append("disputed")
    return found
