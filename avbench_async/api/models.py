"""`client` and `Agent`: the models that a `Benchmark` compares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from avbench_async.api.functions import function_tool
from avbench_async.config import Endpoint, Generation
from avbench_async.config.load import extra_problems, parse, validate
from avbench_async.config.providers import PROVIDERS
from avbench_async.config.schema import Python
from avbench_async.engine.tools import Toolbox
from avbench_async.errors import UsageError


@dataclass(frozen=True, repr=False)
class ModelClient:
    """A model and how to reach it. It holds no connection, so any number of runs may share it."""

    model: str
    endpoint: Endpoint
    generation: Generation
    system: str | None = None
    toolbox: Toolbox | None = None
    has_python: bool = False

    def __repr__(self) -> str:  # without the address, which may hold a key
        return f"<client {self.endpoint.provider}:{self.model}>"


def client(
    spec: str,
    *,
    base_url: str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    api_key_env: str | None = None,
    system: str | None = None,
    **generation: Any,
) -> ModelClient:
    """A model named as `"ollama:qwen3.5:9b"`, `"openai:NAME"` or `"local:PATH_OR_HUB_NAME"`.

    The arguments are those of an endpoint in bench.toml, and of its `[generation]` table.
    """
    provider, _, model = spec.partition(":")
    if provider not in PROVIDERS or not model:
        *first, last = (f"{name}:" for name in PROVIDERS)
        raise UsageError(f"client({spec!r}): write {', '.join(first)} or {last} before the model.")
    given = {
        "provider": provider,
        "base_url": base_url,
        "concurrency": concurrency,
        "timeout": timeout,
        "api_key_env": api_key_env,
    }
    settings = {
        "endpoints": {provider: {key: value for key, value in given.items() if value is not None}},
        "models": [{"model": model, "endpoint": provider}],
        "generation": generation,
        "system": system,
    }
    config = validate(settings, f"client({spec!r})")
    return ModelClient(model, config.endpoints[provider], config.generation, system)


def with_settings(generation: Generation, generate_kwargs: dict[str, Any] | None) -> Generation:
    """`generation`, overridden by `generate_kwargs`. Keys that it does not have go into `extra`."""
    if not generate_kwargs:
        return generation
    table = {k: v for k, v in generate_kwargs.items() if k in Generation.model_fields}
    others = {k: v for k, v in generate_kwargs.items() if k not in table}
    origin = "Benchmark generate_kwargs"
    given = parse(Generation, table, origin).under(parse(Generation, {"extra": others}, origin))
    if problems := [f"{origin}: {line}" for line in extra_problems("generation", given)]:
        raise UsageError(*problems)
    return generation.under(given)


class Agent:
    """A model that may call tools before it answers.

    A tool is a function, sync or async, whose docstring and annotations the model sees, or
    `"python"` for confined Python. The functions themselves are not confined.
    """

    def __init__(
        self,
        client: ModelClient,
        tools: Sequence[Callable[..., Any] | Literal["python"]] = (),
        *,
        system: str | None = None,
        rounds: int = Python().rounds,
    ) -> None:
        if not isinstance(client, ModelClient):
            raise UsageError(
                "Agent needs a model from avbench_async.client(). For a client of another library, "
                "pass that library's own agent to Benchmark.run()."
            )
        if isinstance(tools, str) or not isinstance(tools, Sequence):
            raise UsageError('Agent: tools should be a list, such as [my_function, "python"].')
        if rounds < 1:
            raise UsageError("Agent: rounds should be 1 or more.")
        functions = [function_tool(tool) for tool in tools if tool != "python"]
        names = [tool.spec["name"] for tool in functions] + ["python"] * ("python" in tools)
        if len(set(names)) < len(names):
            raise UsageError(f"Agent: two tools share a name: {', '.join(names)}. Rename one.")
        self._client = replace(
            client,
            system=client.system if system is None else system,
            toolbox=Toolbox(functions, rounds) if tools else None,
            has_python="python" in tools,
        )

    def as_model_client(self) -> ModelClient:
        """This agent as one more client for `Benchmark.run`."""
        return self._client
