"""The shape of a Llama model, from config.json to GGUF's metadata."""

import math
from pathlib import Path
from typing import Literal

import gguf
import numpy as np
from numpy.typing import NDArray
from pydantic import AliasChoices, BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

from avbench_async.clients.local.checkpoint import read_json, unconvertible


class Rope(BaseModel, frozen=True):
    """The rotary position embedding."""

    rope_type: Literal["default", "linear", "llama3"] = Field(
        "default", validation_alias=AliasChoices("rope_type", "type")
    )
    rope_theta: PositiveFloat = 10_000.0
    factor: PositiveFloat = 1.0
    low_freq_factor: float = 1.0
    high_freq_factor: float = 4.0
    original_max_position_embeddings: PositiveInt = 8192

    def slowdowns(self, head_size: int) -> NDArray[np.float32]:
        """What Llama 3 divides each frequency by: 1 for short waves, `factor` for long ones."""
        frequencies = self.rope_theta ** -(np.arange(0, head_size, 2) / head_size)
        turns = self.original_max_position_embeddings * frequencies / math.tau
        speeds = np.interp(
            turns, [self.low_freq_factor, self.high_freq_factor], [1 / self.factor, 1]
        )
        return np.asarray(1 / speeds, dtype=np.float32)


class Llama(BaseModel, frozen=True):
    """The keys of config.json that decide what the model computes."""

    vocab_size: PositiveInt
    hidden_size: PositiveInt
    intermediate_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    num_key_value_heads: PositiveInt | None = None
    head_dim: PositiveInt | None = None
    max_position_embeddings: PositiveInt = 2048
    rms_norm_eps: float = 1e-6
    rope: Rope
    # These are here to refuse any other value.
    hidden_act: Literal["silu"] = "silu"
    attention_bias: Literal[False] = False
    mlp_bias: Literal[False] = False
    rope_interleaved: Literal[False] = False
    quantization_config: None = None

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    def write(self, writer: gguf.GGUFWriter) -> None:
        writer.add_vocab_size(self.vocab_size)
        writer.add_embedding_length(self.hidden_size)
        writer.add_feed_forward_length(self.intermediate_size)
        writer.add_block_count(self.num_hidden_layers)
        writer.add_head_count(self.num_attention_heads)
        writer.add_head_count_kv(self.num_key_value_heads or self.num_attention_heads)
        writer.add_key_length(self.head_size)
        writer.add_value_length(self.head_size)
        writer.add_context_length(self.max_position_embeddings)
        writer.add_layer_norm_rms_eps(self.rms_norm_eps)
        writer.add_rope_dimension_count(self.head_size)
        writer.add_rope_freq_base(self.rope.rope_theta)
        if self.rope.rope_type == "linear":
            writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
            writer.add_rope_scaling_factor(self.rope.factor)


def read_architecture(folder: Path) -> Llama:
    config = read_json(folder / "config.json")
    if config.get("model_type") != "llama":
        raise unconvertible(f"its architecture is {config.get('model_type')!r}, not 'llama'")
    # transformers 5 gathers under `rope_parameters` what version 4 kept in two keys.
    rope = config | (config.get("rope_parameters") or config.get("rope_scaling") or {})
    try:
        return Llama.model_validate(config | {"rope": rope})
    except ValidationError as error:
        problem = error.errors()[0]
        found = "missing" if problem["type"] == "missing" else repr(problem["input"])
        raise unconvertible(f"{problem['loc'][-1]} in its config.json is {found}") from error
