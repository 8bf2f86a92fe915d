"""Contestants that are not a server's model: a user's function, and a file of answers."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from time import perf_counter
from typing import Any

import anyio

from avbench_async import own_code
from avbench_async.clients.chat import Reply, Request
from avbench_async.clients.reasoning import split_reasoning
from avbench_async.config import Generation
from avbench_async.errors import RequestError
from avbench_async.record import ModelInfo
from avbench_async.text import well_formed

_LONGEST_ERROR = 400


class NoServer:
    """This `Client` has no server: it is a contestant, or stands in for a scorer's judge."""

    swaps_models = False
    concurrency = 1
    facts = ModelInfo(vision=False, tools=False)

    async def describe(self, model: str, generation: Generation) -> ModelInfo:
        return self.facts

    async def chat(self, request: Request) -> Reply:
        raise NotImplementedError

    async def aclose(self) -> None:
        """Do nothing, since it holds no connection."""


class AnswerFile(NoServer):
    """This contestant looks each answer up by the id of its case."""

    def __init__(self, answers: Mapping[str, str], digest: str) -> None:
        self._answers = answers
        self.facts = ModelInfo(digest=digest, vision=True, tools=False)

    async def chat(self, request: Request) -> Reply:
        await anyio.lowlevel.checkpoint()
        if request.case_id not in self._answers:
            raise RequestError("no_row", f"{request.model} has no row for {request.case_id}")
        return Reply(*split_reasoning(self._answers[request.case_id]))


class Function(NoServer):
    """This contestant calls a function with the text of each question."""

    def __init__(
        self, function: Callable[[str], Any], file: Path, timeout_s: float, concurrency: int
    ) -> None:
        self._function, self._file = function, file
        self._timeout_s = timeout_s
        self.concurrency = concurrency
        # It gets an event loop of its own, so that async code that blocks stops no other model.
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closed = asyncio.Event()

    async def chat(self, request: Request) -> Reply:
        text = "\n\n".join(message["content"] for message in request.messages)
        began = perf_counter()
        with anyio.move_on_after(self._timeout_s):
            said = await asyncio.wrap_future(
                asyncio.run_coroutine_threadsafe(self._call(text), self._running_loop())
            )
            return Reply(*split_reasoning(said), latency_s=perf_counter() - began)
        raise RequestError("function", f"it did not return within {self._timeout_s:g} s")

    def _running_loop(self) -> asyncio.AbstractEventLoop:
        if not self._loop:
            self._loop = asyncio.new_event_loop()
            threading.Thread(target=self._serve, args=[self._loop], daemon=True).start()
        return self._loop

    def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(self._closed.wait())

    async def aclose(self) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(self._closed.set)

    async def _call(self, text: str) -> str:
        try:
            said = await own_code.call(self._function, text)
        except (Exception, SystemExit) as error:
            line = own_code.failed_line(error, str(self._file))
            words = f"{f'line {line}: ' if line else ''}{type(error).__name__}: {error}"
            raise RequestError("function", well_formed(words)[:_LONGEST_ERROR]) from None
        if not isinstance(said, str):
            raise RequestError("function", f"it returned {type(said).__name__}, and not text")
        return well_formed(said)
