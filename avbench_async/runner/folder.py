"""The folder that a command writes: making it, locking it, and replacing it if it is lost."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import anyio

from avbench_async.errors import UsageError
from avbench_async.runner.spec import RunSpec
from avbench_async.store.folders import in_use, is_live, locked, new_folder, newest_run, starting
from avbench_async.store.journal import JOURNAL_FILE, JournalWriter, is_complete
from avbench_async.store.plan import Plan, case_lines, read_plan

_SYNC_EVERY_S = 1.0
# A plan that grows is saved again after this long, and after 50 times what its last saving took.
_LEAST_SAVE_GAP_S, _SAVE_GAP_FACTOR = 2.0, 50


def choose_folder(
    spec: RunSpec, *, fresh: bool, resume: str | os.PathLike[str] | None, reuse: bool = False
) -> Path | None:
    """Return the run to continue, or None for a new one."""
    name = spec.plan.name
    if fresh and resume:
        raise UsageError("--fresh starts a new run and --resume continues one. Give only one.")
    if reuse and (fresh or resume):
        raise UsageError("--reuse cannot go with --fresh or --resume. Give only one.")
    if not resume:
        newest = None if fresh else newest_run(spec.results, name, spec.plan.filters)
        if not newest or is_complete(newest):
            return None
        earlier = read_plan(newest)
        is_other_kind = (reuse and not earlier.reuse) or (earlier.settle and not spec.plan.settle)
        return None if is_other_kind else newest
    folder = newest_run(spec.results, name) if resume == "latest" else Path(resume)
    if folder is None:
        raise UsageError(f"--resume latest: {spec.results} has no run named {name!r} yet.")
    if not (folder / JOURNAL_FILE).is_file():
        raise UsageError(f"--resume: {folder} is not a run folder: it has no {JOURNAL_FILE}.")
    return folder


def narrowed_from(spec: RunSpec, earlier: Plan | None, folder: Path | None) -> int | None:
    """Return how many cases a continued run had, if today's flags keep fewer than that."""
    if not (earlier and folder):
        return None
    today, before = spec.plan, earlier.narrowed_from or 0
    has_filter = any(today.filters.model_dump().values())
    if (has_filter and today.filters != earlier.filters) or (earlier.settle and not today.settle):
        before = max(before, sum(1 for _ in case_lines(folder)))
    is_narrow = has_filter or not today.settle
    return before if is_narrow and before > spec.case_count else None


class RunFolder:
    """A `RunFolder` holds the lock and the journal. `save` writes the plan and the images."""

    def __init__(
        self,
        spec: RunSpec,
        path: Path | None,
        save: Callable[[], None],
        notify: Callable[[str], None],
    ) -> None:
        self.path = path
        self.journal: JournalWriter | None = None
        self._results, self._plan = spec.results, spec.plan
        self._save = save
        self._notify = notify
        self._held = ExitStack()
        self._save_at = 0.0

    def open(self) -> None:
        """Lock the folder, if there is one, and read its journal."""
        if self.path:
            self._held.enter_context(locked(self.path))
            self.journal = self._held.enter_context(JournalWriter(self.path))

    def create(self, *, is_fresh: bool) -> JournalWriter:
        """Start a run. Unless it `is_fresh`, refuse if another command has just started it."""
        with starting(self._results):
            rival = (
                None if is_fresh else newest_run(self._results, self._plan.name, self._plan.filters)
            )
            if rival and is_live(rival):
                raise in_use(rival)
            self.path = new_folder(self._results, self._plan.name)
            self.open()
            self._save()
        assert self.journal
        return self.journal

    def checked(self) -> Path:
        """Return the folder, or a new one if it or its journal was deleted, moved or replaced."""
        assert self.path and self.journal
        if not self.journal.is_in(self.path):
            lost = self.path
            with starting(self._results):
                self.path = new_folder(self._results, self._plan.name)
                self._held.enter_context(locked(self.path))
                self.journal.move_to(self.path)
                self._save()
            self._notify(
                f"{lost} or its journal was deleted, moved or replaced. Every answer is now in "
                f"{self.path}, and the run goes on there."
            )
        return self.path

    def save_if_due(self) -> None:
        if (began := time.monotonic()) >= self._save_at:
            self._save()
            cost_s = time.monotonic() - began
            self._save_at = began + max(_LEAST_SAVE_GAP_S, _SAVE_GAP_FACTOR * cost_s)

    async def watch(self) -> None:
        """Until cancelled, check the folder, save the plan and force the journal on to the disk."""
        assert self.journal
        while True:
            await anyio.sleep(_SYNC_EVERY_S)
            self.checked()
            self.journal.check_size()
            self.save_if_due()
            await anyio.to_thread.run_sync(self.journal.sync)

    def close(self) -> None:
        self._held.close()
