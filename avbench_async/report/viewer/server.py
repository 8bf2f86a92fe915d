"""The viewer's routes. No route takes a path: a run is found by its name, an image by its hash."""

import errno
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import anyio
import orjson
from aiohttp import web
from anyio.abc import TaskGroup
from anyio.to_thread import run_sync
from pydantic import BaseModel, Field, ValidationError

from avbench_async.errors import UsageError
from avbench_async.report.entries import media_type
from avbench_async.report.viewer.guard import add_headers, guard
from avbench_async.report.viewer.pages import Page, folder_page, run_page, waiting_page
from avbench_async.report.viewer.snapshot import Snapshot
from avbench_async.report.viewer.watch import WatchedHistory, WatchedRun
from avbench_async.results.reviews import WITHDRAWN
from avbench_async.store.folders import every_run
from avbench_async.store.plan import PLAN_FILE, read_plan
from avbench_async.store.review_table import ReviewRow
from avbench_async.store.reviews import append_row
from avbench_async.text import well_formed

_HOST = "127.0.0.1"
_LONGEST_WAIT_S = 4  # for a run to be read, before a page says how far that has got
_IDLE_S = 10  # after which a run is closed, when another is opened


class _Mark(BaseModel, frozen=True, extra="forbid"):
    """A review, as the page sends it. With no score, it takes back the earlier ones."""

    model: str
    case_id: str
    repeat: int
    answer_id: Annotated[str, Field(min_length=1)]
    score: Annotated[float, Field(ge=0, le=1)] | None
    reviewer: Annotated[str, Field(max_length=200)]
    note: Annotated[str, Field(max_length=5000)]


@asynccontextmanager
async def serving(folder: Path, port: int) -> AsyncIterator[str]:
    """Serve a run, or a folder of runs, until the block ends. Yields the address to open."""
    if is_one_run := (folder / PLAN_FILE).exists():
        read_plan(folder)
    elif not every_run(folder):
        raise UsageError(f"{folder} holds no run. Name a run folder, or a folder of runs.")
    token, tasks = secrets.token_urlsafe(24), anyio.create_task_group()
    app = web.Application(middlewares=[guard(token)])
    app.on_response_prepare.append(add_headers)
    app.add_routes(_Viewer(folder, is_one_run, tasks).routes(f"/{token}"))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)
    await runner.setup()
    try:
        await _listen(runner, port)
        async with tasks:
            yield f"http://{_HOST}:{runner.addresses[0][1]}/{token}/"
            tasks.cancel_scope.cancel()
    finally:
        with anyio.CancelScope(shield=True):
            await runner.cleanup()


async def _listen(runner: web.AppRunner, port: int) -> None:
    try:
        await web.TCPSite(runner, _HOST, port).start()
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "is not allowed"
        raise UsageError(f"Port {port} {why}. Give another --port, or 0 for a free one.") from None


class _Viewer:
    """Answers the requests for one run, or for each run in a folder."""

    def __init__(self, folder: Path, is_one_run: bool, tasks: TaskGroup) -> None:
        self._folder, self._is_one_run, self._tasks = folder, is_one_run, tasks
        self._watched: dict[str, WatchedRun] = {}
        self._history = WatchedHistory(tasks)

    def routes(self, root: str) -> list[web.RouteDef]:
        run = root if self._is_one_run else root + "/{run:[^/]+}"
        return [
            web.get(root, self._add_slash),
            *([] if self._is_one_run else [web.get(f"{root}/", self._list_runs)]),
            web.get(f"{run}/", self._page),
            web.get(f"{run}/report.html", self._page),
            web.get(f"{run}/version", self._version),
            web.get(f"{run}/cases", self._cases),
            web.get(f"{run}/case", self._case),
            web.get(f"{run}/worst", self._worst),
            web.get(f"{run}/image", self._image),
            web.post(f"{run}/reviews", self._review),
        ]

    def _run(self, request: web.Request) -> WatchedRun:
        name = request.match_info.get("run", "")
        if name not in self._watched:
            listed = [] if self._is_one_run else every_run(self._folder)
            folders = {well_formed(folder.name): folder for folder in listed} or {"": self._folder}
            if name not in folders:
                raise web.HTTPNotFound(text="This folder has no such run.")
            for other, watched in list(self._watched.items()):
                if time.time() - watched.asked_at > _IDLE_S:
                    self._watched.pop(other).scope.cancel()
            self._watched[name] = WatchedRun(folders[name])
            self._tasks.start_soon(self._watched[name].watch)
        return self._watched[name]

    async def _snapshot(self, request: web.Request) -> Snapshot:
        watched = self._run(request)
        await watched.wait_until_read()
        if not (snapshot := watched.look()):
            raise web.HTTPServiceUnavailable(text=watched.problem)
        return snapshot

    async def _add_slash(self, request: web.Request) -> web.Response:
        raise web.HTTPFound(f"{request.path}/")

    async def _list_runs(self, _: web.Request) -> web.Response:
        folders = every_run(self._folder)
        return _html(folder_page(folders, await self._history.latest(folders, _LONGEST_WAIT_S / 4)))

    async def _page(self, request: web.Request) -> web.Response:
        watched = self._run(request)
        with anyio.move_on_after(_LONGEST_WAIT_S):
            await watched.wait_until_read()
        if snapshot := watched.look():
            return _html(run_page(watched, snapshot, is_in_folder=not self._is_one_run))
        return _html(waiting_page(watched))

    async def _version(self, request: web.Request) -> web.Response:
        await self._snapshot(request)
        return _json(self._run(request).version)

    async def _cases(self, request: web.Request) -> web.Response:
        filters = dict(request.query)
        after = filters.pop("after", "")
        is_order = after.isdecimal() and len(after) < 16
        snapshot = await self._snapshot(request)
        return _json(snapshot.page_of_cases(filters, int(after) if is_order else -1))

    async def _case(self, request: web.Request) -> web.Response:
        return _json((await self._snapshot(request)).entry(request.query.get("id", "")))

    async def _worst(self, request: web.Request) -> web.Response:
        return _json((await self._snapshot(request)).worst())

    async def _image(self, request: web.Request) -> web.Response:
        name = request.query.get("name", "")
        kind, snapshot = media_type(name), await self._snapshot(request)
        if not (kind and (content := snapshot.run.image(name))):
            raise web.HTTPNotFound(text="The run has no such image.")
        return web.Response(body=content, content_type=kind)

    async def _review(self, request: web.Request) -> web.Response:
        try:
            mark = _Mark.model_validate_json(await request.read())
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "review"
            raise web.HTTPBadRequest(text=f"{where}: {first['msg']}.") from None
        results = (await self._snapshot(request)).results(mark.case_id)
        wanted = mark.model, mark.repeat, mark.answer_id
        if wanted not in [(r["model"], r["repeat"], r.get("answer_id")) for r in results]:
            raise web.HTTPConflict(text="This answer has been replaced. Reload the page.")
        row = ReviewRow(
            **mark.model_dump(exclude={"repeat", "score"}),
            repeat=str(mark.repeat),
            score=WITHDRAWN if mark.score is None else f"{mark.score:g}",
            marked_at=datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        )
        try:
            await run_sync(append_row, self._run(request).folder, row)
        except (UsageError, OSError) as error:
            raise web.HTTPInsufficientStorage(text=well_formed(str(error))) from None
        return _json(None)


def _html(page: Page) -> web.Response:
    headers = {"Content-Security-Policy": f"{page.policy}; frame-ancestors 'none'"}
    return web.Response(text=page.html, content_type="text/html", headers=headers)


def _json(value: object) -> web.Response:
    return web.Response(body=orjson.dumps(value), content_type="application/json")
