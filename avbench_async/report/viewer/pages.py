"""The viewer's pages, each with its content security policy."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from avbench_async.analysis.history import History
from avbench_async.errors import UsageError
from avbench_async.report.history import render_history
from avbench_async.report.page import describe_run, page_policy, render_page, security_policy
from avbench_async.report.status import time_left
from avbench_async.report.templating import join_files, template
from avbench_async.report.viewer.snapshot import Snapshot
from avbench_async.report.viewer.watch import WatchedRun
from avbench_async.store.folders import is_live
from avbench_async.store.journal import is_complete
from avbench_async.store.plan import read_plan
from avbench_async.text import well_formed

_NEWEST = 6
# The reload waits while a link has the keyboard.
_RELOAD = """function reload() {
  if (document.activeElement.href) setTimeout(reload, 2000);
  else location.reload();
}
setTimeout(reload, %d);"""


@dataclass(frozen=True, slots=True)
class Page:
    html: str
    policy: str


def run_page(watched: WatchedRun, snapshot: Snapshot, *, is_in_folder: bool) -> Page:
    summary, live = snapshot.summary, None
    if watched.is_live:
        live = {
            "time_left": time_left(summary),
            "newest": snapshot.newest(_NEWEST),
            "read_at": time.strftime("%H:%M:%S", time.localtime(watched.read_at)),
        }
    chunks = render_page(
        "server",
        summary,
        describe_run(summary, snapshot.index.facets) | {"version": watched.version},
        live=live,
        is_in_folder=is_in_folder,
        problem=watched.problem,
        has_old_scores=snapshot.has_old_scores,
    )
    return Page("".join(chunks), page_policy("server"))


def waiting_page(watched: WatchedRun) -> Page:
    """Make the page that stands in for a run until it has been read."""
    pause_ms = 2000 if watched.problem else 200  # otherwise the server holds each request back
    return _waiting(pause_ms, name=well_formed(watched.folder.name), watched=watched, listed=())


def folder_page(folders: Sequence[Path], history: History | None) -> Page:
    """Make the list of these runs, which come oldest first, with their history if it is known."""
    listed = [(well_formed(folder.name), _describe(folder)) for folder in reversed(folders)]
    if not history:
        return _waiting(2000, name="Model history", watched=None, listed=listed)
    html = render_history(history, {name for name, _ in listed}, listed)
    return Page(html, security_policy(join_files(["page.css"])))


def _waiting(pause_ms: int, **values: object) -> Page:
    style, script = join_files(["page.css"]), _RELOAD % pause_ms
    html = template("waiting.html").render(style=style, script=script, **values)
    return Page(html, security_policy(style, script))


def _describe(folder: Path) -> str:
    try:
        models = ", ".join(model.name for model in read_plan(folder).models)
    except (UsageError, OSError):
        return "cannot be read"
    state = "running" if is_live(folder) else "complete" if is_complete(folder) else "partial"
    return f"{state}: {models}"
