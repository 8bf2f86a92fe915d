"""What the harness costs. On an idle POSIX machine: python -m tests.benchmarks.harness [NAME...]

docs/speed.md has the current figures. `llama URL` needs a llama-server with `--alias m -np 4`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from tests.support.cluster import Cluster
from tests.support.project import Project, model, questions

HERE = Path(__file__).resolve().parent
AVBENCH = [sys.executable, "-m", "avbench_async"]
BARE = [sys.executable, HERE / "bare.py"]
# A child's peak memory starts from its parent's, so a small process does the measuring.
METER = (
    "import os, subprocess, sys; child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "_, status, use = os.wait4(child.pid, 0); print(use.ru_utime + use.ru_stime, use.ru_maxrss);"
    "sys.exit(os.waitstatus_to_exitcode(status))"
)


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    megabytes: float


def cost(*command, may_be_partial=False):
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", METER, *map(str, command)], stdout=subprocess.PIPE)
    assert done.returncode <= may_be_partial, command
    cpu_s, peak = done.stdout.split()
    megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(float(cpu_s), time.perf_counter() - began, megabytes)


@contextmanager
def server(tokens=1, mean_delay_s=0):
    command = [sys.executable, HERE / "server.py", str(tokens), str(mean_delay_s)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


def endpoint(url, concurrency, **more):
    return {"provider": "openai", "base_url": url, "concurrency": concurrency, **more}


def run(url, count, concurrency=64, **settings):
    Project(Path()).write(
        questions(count), **{"endpoints": {"a": endpoint(url, concurrency)}} | settings
    )
    return cost(*AVBENCH, "run", "--fresh")


def cpu_ms_a_case(few, many, *measures):
    """For each measure, the slope between two sizes, from the best of five alternating rounds."""
    rounds = [[each(n).cpu_s for each in measures for n in (few, many)] for _ in range(5)]
    best = [min(column) for column in zip(*rounds, strict=True)]
    return [(b - a) * 1000 / (many - few) for a, b in zip(best[::2], best[1::2], strict=True)]


def beside_bare(label, few, many, *, tokens=1, concurrency=64):
    body = json.dumps({"max_tokens": 768, "stream": tokens > 1})
    with server(tokens) as url:
        ours, bare = cpu_ms_a_case(
            few,
            many,
            lambda count: run(url, count, concurrency),
            lambda count: cost(*BARE, url, count, concurrency, body),
        )
    print(f"{label}: {ours:.2f} ms of CPU a case, {ours / bare:.2f} times the bare {bare:.2f} ms")


def cpu():
    beside_bare("short replies", 2000, 12_000)
    beside_bare("768 tokens", 64, 400, tokens=768)
    beside_bare("1,000 in flight", 2000, 12_000, concurrency=1000)


def start():
    with server() as url:
        one = min(run(url, 1) for _ in range(5))
    help_s = min(cost(*AVBENCH, "--help").wall_s for _ in range(5))
    print(f"one case: {one.cpu_s:.2f} s of CPU, {one.megabytes:.0f} MB; --help: {help_s:.2f} s")


def busy():
    for limits, delay_s, count in (((32, 64), 0.25, 2400), ((1000,), 2, 10_000)):
        with ExitStack() as stack:
            urls = {limit: stack.enter_context(server(mean_delay_s=delay_s)) for limit in limits}
            endpoints = {str(limit): endpoint(url, limit) for limit, url in urls.items()}
            models = [model(endpoint=name) | {"name": name} for name in endpoints]
            run("", count, endpoints=endpoints, models=models)
            for limit, url in urls.items():
                print(f"{limit} slots: {json.load(urlopen(f'{url}/busy')):.1%} busy")


def race(url, concurrency, *flags, **settings):
    """Two names for one model, with a margin so small that the race cannot end soon."""
    models = [model() | {"name": name} for name in "ab"]
    endpoints = {"a": endpoint(url, concurrency)}
    Project(Path()).write(endpoints=endpoints, models=models, settle={"margin": 1e-5}, **settings)
    found = cost(*AVBENCH, "run", "--fresh", *flags, may_be_partial=True)
    return found, sum(each["answered"] for each in Project(Path.cwd()).results()["models"])


def settling():
    with server(mean_delay_s=0.25) as url:
        race(url, 32, "--for", "40s", cases=["basics"])
        print(f"settling on 32 slots: {json.load(urlopen(f'{url}/busy')):.1%} busy")


def night():
    with server() as url:
        found, answers = race(url, 64, "--for", "300s", "--mode", "text", cases=["families"])
    print(f"--for 300s, {answers:,} answers: {found.wall_s:.0f} s, {found.megabytes:.0f} MB")


def history():
    with server() as url:
        run(url, 2500, models=[model() | {"name": name} for name in "ab"], results="months")
    [first] = Path("months").glob("2*")
    for number in range(49):
        shutil.copytree(first, f"{first}-{number + 2}")
    print(
        f"history of 50 runs of 5,000 results: {cost(*AVBENCH, 'history', 'months').wall_s:.1f} s"
    )


def lifecycle(url, count, repeats):
    costs = {"run": run(url, count, repeats=repeats)}
    costs["resume"] = cost(*AVBENCH, "run", "--resume", "latest")
    costs["report"] = cost(*AVBENCH, "report", Project(Path.cwd()).runs()[-1])
    figures = (f"{name} {c.wall_s:.1f} s, {c.megabytes:.0f} MB" for name, c in costs.items())
    print(f"{count:,} cases x {repeats}: {'; '.join(figures)}")


def growth():
    with server() as url:
        for count in (3000, 30_000, 10_000, 100_000):
            lifecycle(url, count, 1)


def million():
    with server() as url:
        lifecycle(url, 10_000, 100)


def cluster():
    with server() as url, Cluster(Path()) as dask:
        dask.scheduler()
        dask.worker("one")
        Project(Path()).write(questions(1), **dask.settings(endpoint(url, 4), "one"))
        cost(*AVBENCH, "run", "--wait")
        settings = dask.settings(endpoint(url, 4), "one")
        spent = []
        for count in (200, 2200):
            before = dask.cpu_s()
            own = run(url, count, **settings).cpu_s
            spent.append(
                [own, *(now - then for now, then in zip(dask.cpu_s(), before, strict=True))]
            )
    for name, few, many in zip(("avbench", "Dask's scheduler", "the worker"), *spent, strict=True):
        print(f"{name}: {(many - few) / 2:.1f} ms of CPU a request")


def llama(url):
    sampling = {"top_p": 1, "top_k": 0, "min_p": 0, "repeat_penalty": 1, "ignore_eos": True}
    body = json.dumps({"stream": True, "temperature": 0, "max_tokens": 48, **sampling})
    generation = {"max_tokens": 48, "extra": {"ignore_eos": True}}
    for _ in range(2):
        bare_s = cost(*BARE, url, 64, 4, body).wall_s
        ours_s = run(url, 64, 4, generation=generation).wall_s
        print(f"{ours_s:.1f} s against the bare {bare_s:.1f} s, {ours_s / bare_s - 1:+.1%}")


if __name__ == "__main__":
    measures = {
        each.__name__: each
        for each in (cpu, start, busy, settling, night, history, growth, million, cluster)
    }
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        if sys.argv[1:2] == ["llama"]:
            llama(sys.argv[2])
        else:
            for name in sys.argv[1:] or measures:
                measures[name]()
