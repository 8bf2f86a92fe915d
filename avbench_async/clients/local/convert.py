"""A Llama model in safetensors, rewritten as an 8-bit GGUF file one tensor at a time."""

import math
import os
from collections.abc import Callable
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Storage
from numpy.typing import NDArray

from avbench_async.clients.local.architecture import Llama, read_architecture
from avbench_async.clients.local.checkpoint import Tensor, read_tensors, unconvertible
from avbench_async.clients.local.vocabulary import Vocabulary, read_vocabulary

_ROTATED = (".attn_q.weight", ".attn_k.weight")


def read_settings(folder: Path) -> tuple[Llama, Vocabulary]:
    """All but the weights. Raises `UsageError` for what would not convert faithfully."""
    llama = read_architecture(folder)
    return llama, read_vocabulary(folder, llama.vocab_size)


def convert(folder: Path, target: Path, notify: Callable[[str], None]) -> None:
    """Write `target` whole or not at all. The same model always gives the same bytes."""
    llama, vocabulary = read_settings(folder)
    tensors = _gguf_tensors(folder, llama)
    notify(f"converting it, once, to {target}")
    draft = target.with_suffix(".part")
    writer = gguf.GGUFWriter(draft, "llama")
    try:
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        llama.write(writer)
        vocabulary.write(writer)
        _write_tensors(writer, tensors, llama.head_size)
        writer.close()
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        writer.close()
        draft.unlink(missing_ok=True)


def _gguf_tensors(folder: Path, llama: Llama) -> list[Tensor]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, llama.num_hidden_layers)
    tensors = []
    for tensor in read_tensors(folder):
        if tensor.name.endswith(".rotary_emb.inv_freq"):  # llama.cpp works these out itself
            continue
        if not (name := names.get_name(tensor.name, try_suffixes=[".weight"])):
            raise unconvertible(f"a Llama model has no tensor {tensor.name}")
        tensors.append(Tensor(name, tensor.stored))
    if llama.rope.rope_type == "llama3":
        tensors.append(Tensor("rope_freqs.weight", llama.rope.slowdowns(llama.head_size)))
    return tensors


def _write_tensors(writer: gguf.GGUFWriter, tensors: list[Tensor], head_size: int) -> None:
    for tensor in tensors:
        shape, storage = tensor.stored.shape, _storage(tensor)
        size = math.prod(gguf.quant_shape_to_byte_shape(shape, storage))
        writer.add_tensor_info(tensor.name, shape, np.dtype(np.float32), size, raw_dtype=storage)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for tensor in tensors:
        values = tensor.read()
        if tensor.name.endswith(_ROTATED):
            values = _pair_rows(values, head_size)
        writer.write_tensor_data(gguf.quantize(values, _storage(tensor)))


def _storage(tensor: Tensor) -> Storage:
    if tensor.stored.ndim == 1:
        return Storage.F32
    block, _ = gguf.GGML_QUANT_SIZES[Storage.Q8_0]
    return Storage.F16 if tensor.stored.shape[-1] % block else Storage.Q8_0


def _pair_rows(matrix: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """Join the rows that rotate together, which transformers keeps half a head apart."""
    order = np.arange(len(matrix)).reshape(-1, 2, head_size // 2).swapaxes(1, 2)
    return matrix[order.ravel()]
