"""From a model's name to weights that are ready to load."""

import sys
from collections.abc import Callable
from pathlib import Path

import anyio

from avbench_async.clients.local.cache import Weights, recall
from avbench_async.clients.local.child import Child
from avbench_async.clients.local.source import locate
from avbench_async.errors import UsageError, require_extra


async def find_weights(model: str, base: Path, notify: Callable[[str], None]) -> Weights:
    """Download, convert and hash what the cache lacks. Raises `UsageError` if that fails."""
    require_extra("local", "xllamacpp", "gguf", "huggingface_hub")
    try:
        cached = await anyio.to_thread.run_sync(lambda: recall(locate(model, base)))
        return cached or await _prepare(model, base, notify)
    except (UsageError, OSError) as error:
        raise UsageError(f"model {model!r}: {error}") from error


async def _prepare(model: str, base: Path, notify: Callable[[str], None]) -> Weights:
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    child = Child("prepare", {"model": model, "base": str(base)}, on_terminal=on_terminal)
    try:
        while report := await child.receive():
            if "weights" in report:
                return Weights.model_validate(report["weights"])
            if "mistake" in report:
                raise UsageError(report["mistake"])
            notify(f"{model}: {report['note']}")
        raise UsageError(f"it could not be prepared: {child.last_words()[-1]}")
    finally:
        await child.stop()
