"""CPU time of the rule scorers. Run with `python -m tests.benchmarks.grading`."""

import time

from avbench_async.case import Case, Checks, ChoiceCheck, NumberCheck
from avbench_async.results.rules import RULES
from avbench_async.scoring.scorer import Answer

NUMBER = Checks(numbers=(NumberCheck(500123),))
EVERY_KIND = Checks(
    numbers=(NumberCheck(17, 1, "headwind", "kt"), NumberCheck(10, 1, "crosswind", "kt")),
    terms=("stall",),
    choice=ChoiceCheck(("GO", "NO-GO"), "GO"),
)
WORKING = "**Step 2.** The leg burns \\(2.5 \\times 12 = 30\\) gal, so 18 gal are left.\n\n" * 40
REPLIES = {
    "short": (NUMBER, "Answer: 500123"),
    "3 kB, answer line": (NUMBER, f"{WORKING}Answer: 500123"),
    "3 kB, closing sentence": (NUMBER, f"{WORKING}So the result is 500,123."),
    "3 kB, four checks": (EVERY_KIND, f"{WORKING}Headwind: 17 kt\nCrosswind: 10 kt\nDecision: GO"),
}
FILLERS = ["1", "1 ", "1, ", "1\n", "(", "[", "{", " ", "*", "\\", "\\frac{", "|1", "GO ", "a. "]


def cpu_s(rule, checks, reply, repeats):
    case = Case("q", "What is the result?", checks=checks)
    start = time.process_time()
    for _ in range(repeats):
        RULES[rule].score(Answer(case, reply))
    return (time.process_time() - start) / repeats


def main():
    for name, (checks, reply) in REPLIES.items():
        for rule in RULES:
            best = min(cpu_s(rule, checks, reply, 200) for _ in range(5))
            print(f"{name:24} {rule:10} {best * 1e6:8.1f} µs")
    for filler in FILLERS:
        reply = "x" + filler * (1_000_000 // len(filler)) + "x"
        times = [f"{rule} {cpu_s(rule, EVERY_KIND, reply, 1) * 1e3:6.0f} ms" for rule in RULES]
        print(f"1 MB of {filler!r:12}", *times, sep="  ")


if __name__ == "__main__":
    main()
