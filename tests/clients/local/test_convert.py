import gguf
import numpy as np
import pytest

from avbench_async.clients import Request
from avbench_async.clients.local.convert import convert
from avbench_async.config import Generation
from avbench_async.errors import UsageError
from tests.clients.local import tiny_llama

LLAMA_3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def converted(folder):
    target = folder.with_suffix(".gguf")
    convert(folder, target, lambda note: None)
    return target


@pytest.mark.anyio
@pytest.mark.parametrize("scaling", [None, {"type": "linear", "factor": 4.0}, LLAMA_3])
async def test_the_served_model_computes_what_the_original_does(client, tmp_path, scaling):
    weights = tiny_llama.random_weights()
    tiny_llama.save(tmp_path / "tiny", weights, rope_scaling=scaling)
    prompt = "Wind 270 at 15, runway 24."
    messages = [{"role": "user", "content": prompt}]
    reply = await client.chat(Request("tiny", messages, Generation(max_tokens=40)))
    assert len(reply.text) == 40
    scores = tiny_llama.logits(weights, f"{prompt}>{reply.text}", scaling)[len(prompt) : -1]
    chosen = scores[np.arange(40), list(reply.text.encode())]
    assert chosen == pytest.approx(scores.max(axis=1), abs=0.1)


@pytest.mark.parametrize(
    "form",
    [
        {"dtype": "F16"},
        {"dtype": "F32"},
        {"shards": 3},
        {"rope_theta": 1.0, "rope_parameters": {"rope_type": "default", "rope_theta": 100.0}},
    ],
)
def test_every_way_to_save_a_model_gives_the_same_file(tmp_path, form):
    plain, other = tiny_llama.save(tmp_path / "a"), tiny_llama.save(tmp_path / "b", **form)
    assert converted(plain).read_bytes() == converted(other).read_bytes()


def test_matrices_are_stored_in_8_bits(tmp_path):
    weights = tiny_llama.random_weights(width=64)
    tensors = gguf.GGUFReader(converted(tiny_llama.save(tmp_path / "tiny", weights))).tensors
    [stored] = [tensor for tensor in tensors if tensor.name == "blk.1.ffn_up.weight"]
    assert stored.tensor_type.name == "Q8_0"
    restored = gguf.dequantize(stored.data, stored.tensor_type)
    assert restored == pytest.approx(weights["model.layers.1.mlp.up_proj.weight"], abs=0.002)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model_type": "qwen3"}, "architecture is 'qwen3'"),
        ({"rope_scaling": {"rope_type": "yarn", "factor": 4.0}}, "'yarn'"),
        ({"rope_scaling": {"type": "dynamic", "factor": 2.0}}, "'dynamic'"),
        ({"hidden_act": "gelu"}, "hidden_act"),
        ({"attention_bias": True}, "attention_bias"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"vocab_size": 100}, "more tokens"),
        ({"dtype": "I32"}, "stored as I32"),
        ({"num_hidden_layers": 1}, "no tensor model.layers.1"),
    ],
)
def test_a_model_that_would_not_convert_faithfully_is_refused(tmp_path, change, reason):
    with pytest.raises(UsageError, match=f"{reason}.*Use a GGUF"):
        converted(tiny_llama.save(tmp_path / "tiny", **change))


@pytest.mark.parametrize(
    "change",
    [
        {"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"}},
        {"pre_tokenizer": None},
        {"pre_tokenizer": tiny_llama.BYTE_LEVEL | {"add_prefix_space": True}},
        {"normalizer": {"type": "Lowercase"}},
        {"added_tokens": [{"id": 256, "content": "<|end|>", "special": True, "rstrip": True}]},
    ],
)
def test_a_tokenizer_that_llama_cpp_would_not_match_is_refused(tmp_path, change):
    folder = tiny_llama.save(tmp_path / "tiny")
    tiny_llama.write_json(folder / "tokenizer.json", tiny_llama.tokenizer() | change)
    with pytest.raises(UsageError, match=r"its token.*Use a GGUF"):
        converted(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer_config.json"])
@pytest.mark.parametrize("kept", [0, 20, -10])
def test_a_file_cut_short_is_named_and_nothing_is_written(tmp_path, name, kept):
    folder = tiny_llama.save(tmp_path / "tiny")
    (folder / name).write_bytes((folder / name).read_bytes()[:kept])
    with pytest.raises(UsageError, match=name):
        converted(folder)
    assert list(tmp_path.iterdir()) == [folder]
