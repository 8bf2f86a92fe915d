"""pydantic-monty: an interpreter for most of Python that has no way to reach the system."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

from avbench_async.errors import UsageError
from avbench_async.sandbox.limits import PRINTED_BYTES, WORKERS, Execution, out_of_time

if TYPE_CHECKING:
    from pydantic_monty import AsyncMonty

DESCRIPTION = (
    "You can import math, statistics, decimal, datetime, itertools, functools, collections, "
    "json and re. There is no numpy, scipy, sympy or fractions, and no yield, del or @property."
)

_MEMORY_BYTES = 128 << 20
# The interpreter stops itself on time; one that does not is killed this much later.
_GRACE_S = 2.0
# The interpreter's `timedelta` takes only whole numbers, and a flight time is seldom one.
_TIMEDELTA_CALL = re.compile(r"(?<![\w.])(?:\w+\.)?timedelta\(")
_TIMEDELTA = """
from datetime import timedelta as _whole_timedelta
def _timedelta(days=0, seconds=0, microseconds=0, milliseconds=0, minutes=0, hours=0, weeks=0):
    seconds += (((weeks * 7 + days) * 24 + hours) * 60 + minutes) * 60
    microseconds += (seconds * 1000 + milliseconds) * 1000
    return _whole_timedelta(microseconds=round(microseconds))
"""


def check() -> None:
    try:
        from pydantic_monty import Monty, MontyError
    except ImportError as error:
        raise _broken(error) from error
    try:
        with Monty() as pool, pool.checkout() as session:
            session.feed_run("pass")
    except (MontyError, OSError, RuntimeError) as error:
        raise _broken(error) from error


def _broken(error: Exception) -> UsageError:
    return UsageError(
        f"The Python tool's interpreter does not start: {error}. "
        "Run: pip install --force-reinstall pydantic-monty"
    )


@asynccontextmanager
async def start(time_s: float) -> AsyncIterator[Callable[[str], Awaitable[Execution]]]:
    from pydantic_monty import AsyncMonty

    async with AsyncMonty(
        min_processes=0, max_processes=WORKERS, request_timeout=time_s + _GRACE_S
    ) as pool:
        yield partial(_execute, pool, time_s)


async def _execute(pool: "AsyncMonty", time_s: float, code: str) -> Execution:
    import pydantic_monty as monty

    printed = monty.CollectString(PRINTED_BYTES)
    try:
        async with pool.checkout(
            limits={"max_feed_duration_secs": time_s, "max_memory": _MEMORY_BYTES},
            os_policy={"sleep": "zero"},  # Sleep would not count towards the time limit.
        ) as session:
            code, calls = _TIMEDELTA_CALL.subn("_timedelta(", code)
            if calls:
                await session.feed_run(_TIMEDELTA)
            # Ending in a statement, the code hands no object of its making to this process.
            await session.feed_run(f"{code}\npass", print_callback=printed)
    except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
        if isinstance(error.exception(), TimeoutError):
            return Execution(printed.output, out_of_time(time_s), "time")
        return Execution(printed.output, error.display())
    except monty.MontyCrashedError as error:
        if error.timed_out:
            return Execution(printed.output, out_of_time(time_s), "time")
        is_killed = "SIGKILL" in str(error) or "SIGTERM" in str(error)
        failure = f"The interpreter crashed: {error}"
        return Execution(printed.output, failure, "kill" if is_killed else "crash")
    except monty.MontyError as error:
        return Execution(printed.output, str(error), "crash")
    return Execution(printed.output)
