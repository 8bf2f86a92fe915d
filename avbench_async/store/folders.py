"""Finding, making and locking run folders: `results/<UTC stamp>-<name>/`."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from avbench_async.config import Filters
from avbench_async.errors import UsageError
from avbench_async.store.files import own_file
from avbench_async.store.journal import first_time
from avbench_async.store.plan import PLAN_FILE, read_plan

REPORT_FILES = ("results.json", "results.csv", "report.md", "report.html")
_LOCK_FILE = ".lock"
# `status` takes the lock for an instant to see whether a run is live.
_LOCK_WAIT_S = 0.5


def _slug(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name)[:50].strip(".-") or "run"


@contextmanager
def starting(results: Path) -> Iterator[None]:
    """Be the only command that is starting a run in `results`, which is made if need be."""
    try:
        results.mkdir(parents=True, exist_ok=True)
        lock = FileLock(results / _LOCK_FILE).acquire()
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UsageError(
            f"results: nothing can be made in {results} ({error.strerror}). Name another folder."
        ) from None
    with lock:
        yield


def new_folder(results: Path, name: str) -> Path:
    """Make a folder that no other run has, even one that starts in the same second."""
    stem = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{_slug(name)}"
    suffixes = count(2)
    folder = results / stem
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = results / f"{stem}-{next(suffixes)}"
        else:
            return folder


def run_folders(results: Path, name: str | None = None) -> list[Path]:
    """The run folders in `results`, newest first. With `name`, those that may have it."""
    ending = ".+" if name is None else rf"{re.escape(_slug(name))}(-\d+)?"
    folders = [
        plan.parent
        for plan in results.glob(f"*/{PLAN_FILE}")
        if re.fullmatch(rf"\d{{8}}T\d{{6}}Z-{ending}", plan.parent.name)
    ]
    return sorted(folders, key=lambda f: (f.name[:16], len(f.name), f.name), reverse=True)


def every_run(results: Path) -> list[Path]:
    """The run folders in `results`, oldest first, even those that a user has renamed."""
    folders = {
        plan.parent.resolve(): plan.parent for plan in sorted(results.glob(f"*/{PLAN_FILE}"))
    }
    return sorted(folders.values(), key=first_time)


def newest_run(
    results: Path, name: str | None = None, filters: Filters | None = None
) -> Path | None:
    """The run started last, among those with this name and these filters if they are given."""
    for folder in run_folders(results, name):
        plan = read_plan(folder)
        if name in (None, plan.name) and filters in (None, plan.filters):
            return folder
    return None


def remove_reports(folder: Path) -> None:
    for name in REPORT_FILES:
        with suppress(FileNotFoundError, PermissionError):  # Windows keeps a file that is open
            (folder / name).unlink()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the run's one writer. The lock dies with the process, however that ends."""
    lock = FileLock(own_file(folder, _LOCK_FILE), thread_local=False)
    try:
        lock.acquire(timeout=_LOCK_WAIT_S)
    except Timeout:
        raise in_use(folder) from None
    try:
        yield
    finally:
        lock.release()


def in_use(folder: Path) -> UsageError:
    return UsageError(
        f"{folder} is in use: another command is running it. Watch it with "
        f"`avbench status {folder}`, or start another run with --fresh."
    )


def is_live(folder: Path) -> bool:
    """Whether a command is running this run now. It works on a read-only disk."""
    try:
        with own_file(folder, _LOCK_FILE).open("rb") as file:
            if sys.platform == "win32":
                with FileLock(folder / _LOCK_FILE, timeout=0):
                    return False
            import fcntl

            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except (BlockingIOError, Timeout):
        return True
    return False
