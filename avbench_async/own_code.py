"""Users' own Python code: loading a file, calling a function, and saying where either failed."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

import anyio

from avbench_async.errors import UsageError
from avbench_async.own_threads import run_own_code
from avbench_async.text import well_formed


def load_module(path: Path) -> ModuleType:
    """Run the Python file at `path`. It may import the files beside it."""
    if not path.is_file():
        raise UsageError(f"there is no such file ({path}).")
    module = ModuleType(f"{path.stem}_{sha256(bytes(path)).hexdigest()[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that it hides no installed module
    with user_errors(path):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def code_digest(path: Path) -> str:
    """A hash that changes when this file, or another Python file in its folder, is edited."""
    files = sorted(file for file in path.parent.glob("*.py") if file.is_file())
    return sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:16]


@contextmanager
def user_errors(path: Path, *, prefix: str = "", line: int | None = None) -> Iterator[None]:
    """Raise any error as a `UsageError` with the line of `path` that caused it, or else `line`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        line = failed_line(error, str(path)) or line
        words = error.msg if isinstance(error, SyntaxError) and line else error
        kind = "" if isinstance(error, UsageError) else f"{type(error).__name__}: "
        place = f"line {line}: " if line else ""
        raise UsageError(well_formed(f"{prefix}{place}{kind}{words}")) from None


def failed_line(error: BaseException, file: str) -> int | None:
    """The last line of `file` that was running when `error` was raised."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return error.lineno
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return lines[-1] if lines else None


async def call(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """Await an async function, or run a sync one in a thread so that requests go on.

    If this is cancelled, the thread is left to itself, so code that is stuck holds nothing up.
    """
    work = partial(function, *arguments, **named)
    if inspect.iscoroutinefunction(function):
        await anyio.lowlevel.checkpoint()  # it may never yield by itself
        return await work()
    result = await run_own_code(work)
    return await result if inspect.isawaitable(result) else result
