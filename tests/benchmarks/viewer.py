"""What the viewer costs on 200,000 results: python -m tests.benchmarks.viewer [FOLDER]

The run is made in FOLDER if it is not there yet, which takes a few minutes. docs/viewer.md has
the current figures. It needs `chromium` on PATH.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.benchmarks.harness import AVBENCH
from tests.report.nights import ask
from tests.support.runs import FINAL, make_run, question

MODELS, CASES = 5, 40_000
SCENE = "The aircraft leaves the field with fuel for the route, the alternate and a reserve. " * 6
WORKING = "First work out the fuel for each leg, then add the reserve to the total. " * 8
FILTERS = (
    {},
    {"outcome": "failed", "model": "m2", "topic": "Topic 3"},
    {"outcome": "won"},
    {"outcome": "review"},
    {"search": "answer: 31999"},
    {"search": "reserve"},
)


def make(folder):
    draw = random.Random(0)
    cases = [
        question(n, prompt=f"{SCENE}Sum {n}?", category=f"Topic {n % 8}", family=f"f{n % 80}")
        for n in range(CASES)
    ]

    def model(share):
        def reply(case, _):
            value = case.checks.numbers[0].value + 7 * (draw.random() > share)
            return {"answer": f"{WORKING}\nAnswer: {value:.0f}", "latency_s": draw.random()}

        return reply

    make_run(folder, cases, {f"m{n}": model(0.8 - n / 20) for n in range(MODELS)}, [FINAL])


def measure(folder, page):
    command = [*AVBENCH, "view", folder, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        viewer, peak_mb = psutil.Process(process.pid), 0

        @contextmanager
        def timed(label):
            nonlocal peak_mb
            began, used = time.perf_counter(), sum(viewer.cpu_times()[:2])
            yield
            wall_s, cpu_s = time.perf_counter() - began, sum(viewer.cpu_times()[:2]) - used
            peak_mb = max(peak_mb, _peak_mb(viewer))
            print(f"{label}: {wall_s:.2f} s, {cpu_s:.2f} s of the viewer's CPU", flush=True)

        try:
            with timed("From the command to the verdict and the first case"):
                address = process.stdout.readline().split()[-1]
                page.goto(address)
                expect(page.locator(".case[open] .answer")).to_have_count(MODELS)
            for filters in FILTERS:
                with timed(f"Filter {filters}"):
                    ask(address, "cases", **filters)
            version = ask(address, "version")
            with timed("Grading the rest, in the background"):
                while ask(address, "version") == version:
                    time.sleep(0.5)
            with timed("From a review to the new scores"):
                page.get_by_role("button", name="Wrong").first.click()
                expect(page.locator("header")).to_contain_text("1 review")
            print(f"Peak memory: {peak_mb:.0f} MB")
        finally:
            process.kill()
            (folder / "reviews.csv").unlink(missing_ok=True)


def _peak_mb(process):
    status = Path(f"/proc/{process.pid}/status")
    if not status.exists():
        return process.memory_info().rss / 2**20
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 2**10


def main(folder):
    if not folder.exists():
        make(folder)
        subprocess.run([*AVBENCH, "report", folder], check=True, stdout=subprocess.DEVNULL)
    expect.set_options(timeout=300_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        measure(folder, browser.new_page())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(scratch) / "run")
