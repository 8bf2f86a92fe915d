"""What a user asks for: bench.toml, or AvBench's flags and model matrix."""

from avbench_async.config.schema import (
    Config,
    DeepEval,
    Endpoint,
    Families,
    Filters,
    Generation,
    Judge,
    Model,
    Retry,
)

__all__ = [
    "Config",
    "DeepEval",
    "Endpoint",
    "Families",
    "Filters",
    "Generation",
    "Judge",
    "Model",
    "Retry",
]
