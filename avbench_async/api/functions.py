"""The user's own functions: calling them, and offering them to a model as tools."""

import inspect
import json
import re
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import Any

import anyio
from pydantic import PydanticUserError, TypeAdapter

from avbench_async.engine.tools import Tool
from avbench_async.errors import UsageError


async def call(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """Await an async function, or run a sync one in a thread so that requests go on."""
    if inspect.iscoroutinefunction(function):
        await anyio.lowlevel.checkpoint()  # it may never yield by itself
        return await function(*arguments, **named)
    result = await anyio.to_thread.run_sync(partial(function, *arguments, **named))
    return await result if inspect.isawaitable(result) else result


def function_tool(function: Any) -> Tool:
    if not (inspect.isfunction(function) or inspect.ismethod(function)):
        raise UsageError(f'Agent: a tool is a function or "python", not {function!r:.60}.')
    try:
        checked: TypeAdapter[Any] = TypeAdapter(function)  # validating arguments calls it
        parameters = checked.json_schema()
    except PydanticUserError:
        raise UsageError(
            f"Agent: a model cannot write the arguments of {function.__name__}(). Annotate them "
            "with JSON types, such as str, float or list[int]."
        ) from None

    async def run(arguments: dict[str, Any]) -> str:
        result = await call(checked.validate_python, arguments)
        return result if isinstance(result, str) else json.dumps(result, default=str)

    spec = {
        "name": re.sub(r"[^A-Za-z0-9_-]", "", function.__name__),
        "description": inspect.getdoc(function) or "",
        "parameters": parameters,
    }
    return Tool(spec, run, _version(function))


def _version(function: Any) -> str:
    """A hash of the function's own code, so that editing a tool asks its agent again."""

    def parts(code: Any) -> list[object]:
        constants = [parts(c) if inspect.iscode(c) else _steady(c) for c in code.co_consts]
        return [code.co_code, code.co_names, constants]

    plain = inspect.unwrap(function)
    captured = inspect.getclosurevars(plain).nonlocals.values()
    values = [value for value in captured if isinstance(value, str | int | float)]
    return sha256(repr([parts(plain.__code__), values]).encode()).hexdigest()[:16]


def _steady(constant: object) -> object:
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
