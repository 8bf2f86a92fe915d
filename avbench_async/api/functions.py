"""The user's own functions: calling them, and offering them to a model as tools."""

import inspect
import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import anyio
from pydantic import PydanticUserError, TypeAdapter

from avbench_async.clients.fingerprint import fingerprint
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
    if not callable(function) or inspect.isclass(function):
        raise UsageError(f'Agent: a tool is a function or "python", not {function!r:.60}.')
    named = function.func if isinstance(function, partial) else function
    name = getattr(named, "__name__", type(named).__name__)
    try:
        parameters = _open_parameters(function)
        checked = _checker(parameters)
        schema = checked.json_schema()
    except (PydanticUserError, NameError, ValueError):
        raise UsageError(
            f"Agent: a model cannot write the arguments of {name}(). Annotate them with JSON "
            "types, such as str, float or list[int]."
        ) from None

    async def run(arguments: dict[str, Any]) -> str:
        given = checked.validate_python(arguments)
        ordered = [given.pop(p.name) for p in parameters if p.kind is p.POSITIONAL_ONLY]
        result = await call(function, *ordered, **given)
        return result if isinstance(result, str) else json.dumps(result, default=str)

    spec = {
        "name": re.sub(r"[^A-Za-z0-9_-]", "", name),
        "description": inspect.getdoc(named) or "",
        "parameters": schema,
    }
    return Tool(spec, run, fingerprint(function))


def _open_parameters(function: Any) -> list[inspect.Parameter]:
    """Those that a model can fill by name."""
    bound = function.keywords if isinstance(function, partial) else {}
    every = inspect.signature(function, eval_str=True).parameters.values()
    return [p for p in every if p.kind is not p.VAR_POSITIONAL and p.name not in bound]


def _checker(parameters: list[inspect.Parameter]) -> TypeAdapter[Any]:
    """Turns a model's arguments into a dict of the types that `parameters` are annotated with."""

    collect: Any = lambda **given: given  # noqa: E731 (pydantic calls it with what it has checked)
    by_name = [p.replace(kind=max(p.kind, p.KEYWORD_ONLY)) for p in parameters]
    collect.__signature__ = inspect.Signature(by_name)
    collect.__annotations__ = {p.name: p.annotation for p in by_name if p.annotation is not p.empty}
    return TypeAdapter(collect)
