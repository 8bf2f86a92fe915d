"""Tools that a model may call."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from avbench_async.clients import ToolCall
from avbench_async.errors import suggest
from avbench_async.text import well_formed

MAX_RESULT_CHARACTERS = 20_000


@dataclass(frozen=True)
class Tool:
    """`spec` has the name, description and parameters that the model sees."""

    spec: dict[str, Any]
    call: Callable[[dict[str, Any]], Awaitable[str]]
    version: str = ""  # changes when the code behind `call` does


@dataclass(frozen=True)
class Toolbox:
    """The tools of one model, and how many rounds of calls it gets for a case."""

    tools: Sequence[Tool]
    rounds: int

    @property
    def identity(self) -> str:
        """What shapes the model's answers, beyond the specs that it sees."""
        return " ".join([f"{self.rounds} rounds", *(t.version for t in self.tools if t.version)])

    async def run(self, call: ToolCall) -> str:
        """The result of `call`. A failure is a result too, which the model may learn from."""
        by_name = {tool.spec["name"]: tool for tool in self.tools}
        if call["name"] not in by_name:
            return (
                f"Error: there is no tool {call['name']!r}. {suggest(call['name'][:99], by_name)}"
            )
        if not isinstance(call["arguments"], dict):
            return "Error: the arguments must be a JSON object."
        try:
            result = await by_name[call["name"]].call(call["arguments"])
        except Exception as error:
            result = f"Error: {type(error).__name__}: {error}"
        if len(result) > MAX_RESULT_CHARACTERS:
            result = result[:MAX_RESULT_CHARACTERS] + "\n[the rest was cut]"
        return well_formed(result)


class PythonTool:
    """Confined Python. Its `tool` works while `opened` is entered."""

    def __init__(self, kind: Literal["monty", "bubblewrap"]) -> None:
        from avbench_async import sandbox

        sandbox.check_sandbox(kind)
        self._open = partial(sandbox.open_sandbox, kind)
        code = {"type": "string", "description": "The program. Print what you want to see."}
        spec = {
            "name": "python",
            "description": sandbox.tool_description(kind),
            "parameters": {"type": "object", "properties": {"code": code}, "required": ["code"]},
        }
        self.tool = Tool(spec, self._call)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with self._open() as self._sandbox:
            yield

    async def _call(self, arguments: dict[str, Any]) -> str:
        if not isinstance(arguments.get("code"), str):
            return "Error: give the program as text, in the argument `code`."
        return await self._sandbox.run(arguments["code"])
