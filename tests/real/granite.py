"""granite-4.0-350m as a GGUF file. It is a Llama with four scales and one stacked matrix."""

import json

import gguf

from avbench_async.clients.local import convert as product
from avbench_async.clients.local.architecture import Llama
from avbench_async.clients.local.checkpoint import Tensor, read_tensors
from avbench_async.clients.local.vocabulary import Vocabulary

HUB_NAME = "ibm-granite/granite-4.0-350m"
FILES = ["*.json", "*.jinja", "model.safetensors"]


def convert(folder, target):
    config = json.loads((folder / "config.json").read_bytes())
    shape = Llama.model_validate(config | {"rope": config})
    writer = gguf.GGUFWriter(target, "granite")
    shape.write(writer)
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])
    vocabulary(folder, shape.vocab_size).write(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape.num_hidden_layers)
    tensors = [
        Tensor(names.get_name(name, try_suffixes=[".weight"]), stored)
        for tensor in read_tensors(folder)
        for name, stored in unstacked(tensor)
    ]
    product._write_tensors(writer, tensors, shape.head_size)
    writer.close()


def unstacked(tensor):
    name, stored = tensor.name.replace("shared_mlp", "mlp"), tensor.stored
    if "input_linear" not in name:
        return [(name.replace("output_linear", "down_proj"), stored)]
    halves = {"gate_proj": stored[: len(stored) // 2], "up_proj": stored[len(stored) // 2 :]}
    return [(name.replace("input_linear", part), half) for part, half in halves.items()]


def vocabulary(folder, size):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = {each["id"]: each for each in tokenizer["added_tokens"]}
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    texts |= {number: each["content"] for number, each in added.items()}
    kinds = [gguf.TokenType.NORMAL] * size
    for number, each in added.items():
        kinds[number] = gguf.TokenType.CONTROL if each["special"] else gguf.TokenType.USER_DEFINED
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    return Vocabulary("dbrx", [texts[number] for number in range(size)], kinds, special)
