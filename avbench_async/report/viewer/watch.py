"""Keeping the snapshot of a run, and the history, up to date while somebody looks at them."""

import secrets
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from zipfile import BadZipFile

import anyio
from anyio.abc import TaskGroup
from anyio.to_thread import run_sync

from avbench_async.analysis.history import History, read_history
from avbench_async.analysis.summary import summarise
from avbench_async.analysis.tally import RunTally
from avbench_async.errors import UsageError
from avbench_async.report.viewer.index import INDEX_FILE, Index, IndexWriter
from avbench_async.report.viewer.snapshot import Snapshot
from avbench_async.results.reviews import Reviews
from avbench_async.store.files import file_version, own_file
from avbench_async.store.folders import is_live
from avbench_async.store.journal import JOURNAL_FILE
from avbench_async.store.plan import PLAN_FILE
from avbench_async.store.reviews import review_files
from avbench_async.store.run import StoredRun

# After grading a run, the viewer rests this many times as long. So it takes a fifth of one core
# at most, and only while a page is open.
_REST = 4
_SHORTEST_REST_S = 1.0


def run_version(folder: Path) -> list[object]:
    """Give a value that changes whenever the results of a run may have."""
    paths = folder / PLAN_FILE, folder / JOURNAL_FILE
    return [*map(file_version, paths), _reviews_version(folder)]


def _reviews_version(folder: Path) -> list[object]:
    return [file_version(path) for path in review_files(folder)]


class WatchedRun:
    """One run folder. It is only read, and none of the run's locks is held."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.is_live = False
        self.problem: str | None = None  # why the run could not be read the last time
        self.graded_share = 0.0  # of the reading that is under way
        self.read_at = self.asked_at = time.time()
        self.version = ""  # changes whenever the page would
        self.scope = anyio.CancelScope()  # cancel it to stop watching
        self._snapshot: Snapshot | None = None
        self._reviews_version: list[object] | None = None
        self._asked, self._tried = anyio.Event(), anyio.Event()

    async def wait_until_read(self) -> None:
        await self._tried.wait()

    def look(self) -> Snapshot | None:
        """Return the latest snapshot, if there is one yet. Use it before the next `await`."""
        self.asked_at = time.time()
        self._asked.set()
        if self._snapshot and (now := _reviews_version(self.folder)) != self._reviews_version:
            self._snapshot.follow_reviews()
            self._reviews_version = now
            self._note_change()
        return self._snapshot

    async def watch(self) -> None:
        """Read the run now, and again whenever it has changed and a page has asked."""
        with self.scope, ExitStack() as on_exit:
            on_exit.callback(self._replace, None)
            seen = None
            while True:
                began, rest_s = time.monotonic(), _SHORTEST_REST_S
                if (now := (is_live(self.folder), run_version(self.folder))) != seen:
                    seen, self.is_live = now, now[0]
                    await self._read()
                    rest_s = max(rest_s, _REST * (time.monotonic() - began))
                await self._rest(rest_s)
                await self._asked.wait()
                self._asked = anyio.Event()

    async def _rest(self, seconds: float) -> None:
        """Wait, but stop early if the run starts or ends."""
        with anyio.move_on_after(seconds):
            while is_live(self.folder) == self.is_live:  # noqa: ASYNC110
                await anyio.sleep(_SHORTEST_REST_S)

    async def _read(self) -> None:
        try:
            if not self._snapshot and (stored := await run_sync(_open_stored, self.folder)):
                self._replace(stored)
                await anyio.sleep(3 * _SHORTEST_REST_S)  # so that the page opens first
            began = time.time()
            self._replace(await self._grade())
            self.read_at, self.problem = began, None
        except (UsageError, OSError) as error:
            self.problem = str(error)
            self._note_change()

    async def _grade(self) -> Snapshot:
        """Grade the run as `report` does. Requests are answered between the batches."""
        with ExitStack() as on_failure:
            run = on_failure.enter_context(await run_sync(StoredRun, self.folder))
            file = on_failure.enter_context(tempfile.TemporaryFile())
            tally, reviews = await run_sync(RunTally, run), await run_sync(Reviews, run)
            with closing(IndexWriter(file, run, tally)) as writer:
                for batch in tally.add_all(run, reviews):
                    writer.add(batch)
                    self.graded_share = batch[-1][0] / len(run.cases)
                    await anyio.lowlevel.checkpoint()
                summary = await run_sync(summarise, run, tally, reviews)
                writer.finish(summary)
            snapshot = Snapshot(run, Index(file), summary, tally)
            on_failure.pop_all()
        return snapshot

    def _replace(self, snapshot: Snapshot | None) -> None:
        if self._snapshot:
            self._snapshot.close()
        self._snapshot, self._reviews_version = snapshot, None
        self._note_change()

    def _note_change(self) -> None:
        self.version = secrets.token_hex(8)
        self._tried.set()


class WatchedHistory:
    """The history of a folder of runs, which takes as long to work out as grading them all."""

    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._versions: object = None  # of the runs in the latest history, or in the one under way
        self._history: History | None = None
        self._done: anyio.Event | None = None

    async def latest(self, folders: list[Path], wait_s: float) -> History | None:
        """Return the history. If a new one takes over `wait_s`, return the one before it."""
        versions = [(folder, run_version(folder)) for folder in folders]
        if not self._done or (self._done.is_set() and versions != self._versions):
            self._versions, self._done = versions, anyio.Event()
            self._tasks.start_soon(self._read, folders, self._done)
        with anyio.move_on_after(wait_s):
            await self._done.wait()
        return self._history

    async def _read(self, folders: list[Path], done: anyio.Event) -> None:
        self._history = await run_sync(read_history, folders, abandon_on_cancel=True)
        done.set()


def _open_stored(folder: Path) -> Snapshot | None:
    """Open the index that the reports left, if it is sound and of the run as it is now."""
    with suppress(OSError, BadZipFile, ValueError, LookupError), ExitStack() as on_failure:
        index = Index(on_failure.enter_context(own_file(folder, INDEX_FILE).open("rb")))
        run = on_failure.enter_context(StoredRun(folder))
        if summary := index.summary_of(run):
            snapshot = Snapshot(run, index, summary, None)
            on_failure.pop_all()
            return snapshot
    return None
