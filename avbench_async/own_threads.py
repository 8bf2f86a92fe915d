"""The threads that run users' sync code. Code that is stuck in one holds nothing else up."""

import asyncio
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import cache, partial, wraps
from queue import SimpleQueue
from typing import Any

_NO_MAIN_THREAD = (
    "it sets a signal handler, which Python allows only in the main thread. Start the run with "
    "`avbench run`, or with `await run_async(...)` in the main thread"
)


class _NeedsMainThread(BaseException):
    """This stops code that sets a signal handler in a thread. `except Exception` lets it pass."""


class _Worker(threading.Thread):
    """A worker is a daemon, since at its exit Python waits for anyio's and executors' threads."""

    def __init__(self) -> None:
        super().__init__(name="avbench own code", daemon=True)
        self.tasks: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while True:
            self._do(*self.tasks.get())

    def _do(self, work: Callable[[], Any], future: Future[Any]) -> None:
        try:
            finish = partial(future.set_result, work())
        except StopIteration as error:  # a future cannot carry this one
            finish = partial(future.set_exception, RuntimeError(repr(error)))
        except BaseException as error:
            finish = partial(future.set_exception, error)
        _idle.append(self)
        finish()


_idle: list[_Worker] = []


async def run_own_code(work: Callable[[], Any]) -> Any:
    """Run `work` in a thread, which is left to itself if this is cancelled.

    Python lets only the main thread set a signal handler, and code that catches the error gives a
    false result. So such code is stopped, and run again in the main thread.
    """
    _watch_signal_handlers()
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    worker = _idle.pop() if _idle else _Worker()
    worker.tasks.put((partial(copy_context().run, work), future))
    try:
        return await asyncio.wrap_future(future)
    except _NeedsMainThread:
        if threading.current_thread() is not threading.main_thread():
            raise RuntimeError(_NO_MAIN_THREAD) from None
    return work()


@cache
def _watch_signal_handlers() -> None:
    set_handler = signal.signal

    @wraps(set_handler)
    def watched(*arguments: Any, **named: Any) -> Any:
        if isinstance(threading.current_thread(), _Worker):
            raise _NeedsMainThread
        return set_handler(*arguments, **named)

    signal.signal = watched
