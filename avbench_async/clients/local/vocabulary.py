"""A byte-level BPE tokenizer, as GGUF stores it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf

from avbench_async.clients.local.checkpoint import read_json, unconvertible

_LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}
_GPT_2_WORDS = _BYTES | {"use_regex": True}
# GGUF holds only the name of one of llama.cpp's own ways to split text before merging. With the
# wrong one a model still talks, but reads numbers differently, so the match must be exact.
_SPLITTERS: dict[str, list[dict[str, Any]]] = {
    "gpt-2": [_GPT_2_WORDS],
    "smollm": [{"type": "Digits", "individual_digits": True}, _GPT_2_WORDS],
    "llama-bpe": [
        {
            "type": "Split",
            "pattern": {"Regex": _LLAMA_3_WORDS},
            "behavior": "Isolated",
            "invert": False,
        },
        _BYTES,
    ],
}


@dataclass(frozen=True)
class Vocabulary:
    splitter: str
    tokens: list[str]
    kinds: list[gguf.TokenType]
    special: gguf.SpecialVocab  # merges, special tokens and the chat template

    def write(self, writer: gguf.GGUFWriter) -> None:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self.splitter)
        writer.add_token_list(self.tokens)
        writer.add_token_types(self.kinds)
        self.special.add_to_gguf(writer, quiet=True)


def read_vocabulary(folder: Path, size: int) -> Vocabulary:
    """The folder's tokenizer, padded to the `size` of the model's embedding."""
    tokenizer = read_json(folder / "tokenizer.json")
    splitter = _splitter(tokenizer)
    known = {
        number: (token, gguf.TokenType.NORMAL)
        for token, number in tokenizer["model"]["vocab"].items()
    }
    for added in tokenizer.get("added_tokens", []):
        if added.get("lstrip") or added.get("rstrip") or added.get("single_word"):
            raise unconvertible(f"its token {added['content']!r} depends on the spaces round it")
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        known[added["id"]] = (added["content"], kind)
    if max(known) >= size:
        raise unconvertible(f"its tokenizer has more tokens than its vocab_size of {size:,}")
    rows = [known.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(size)]
    read_json(folder / "tokenizer_config.json")  # gguf's reader would not name a broken file
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    # As in transformers, a chat starts with the token only if its template says so.
    if special.chat_template:
        special.add_special_token |= {"bos": False, "eos": False}
    return Vocabulary(splitter, [token for token, _ in rows], [kind for _, kind in rows], special)


def _splitter(tokenizer: dict[str, Any]) -> str:
    model, splitting = tokenizer["model"], tokenizer.get("pre_tokenizer") or {}
    steps = [
        {key: value for key, value in step.items() if key != "trim_offsets"}
        for step in splitting.get("pretokenizers", [splitting])
    ]
    name = next((name for name, known in _SPLITTERS.items() if steps == known), None)
    if (
        name is None
        or model.get("type") != "BPE"
        or tokenizer.get("normalizer")
        or bool(model.get("ignore_merges")) != (name == "llama-bpe")
    ):
        raise unconvertible("its tokenizer is not of SmolLM's, Llama 3's or GPT-2's kind")
    return name
