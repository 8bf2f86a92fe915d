"""Which projector, among the GGUF files of one folder, belongs to a model."""

import re
from collections.abc import Iterable

_MARK = "mmproj"
# What differs between the files of one model: the precision, and the number of a part.
_VARIANT = re.compile(
    r"(?<![a-z0-9])(?:(?:ud-)?[it]?q\d(?:_[a-z0-9]{1,3})*|(?:b?f|fp)(?:16|32)|\d{5}-of-\d{5}"
    r"|(?:ud-)?(?:mx|nv)fp\d(?:_moe)?)(?![a-z0-9])"
)
_PREFERRED = ("f16", "bf16", "f32", "q8_0")


def is_projector(name: str) -> bool:
    return _MARK in name.lower()


def projector_of(model: str, beside: Iterable[str]) -> str | None:
    """The projector that bears the name of the file `model`, from the file names `beside` it.

    One with no name of its own, such as mmproj-F16.gguf, counts only beside a single model.
    """
    names = [name for name in beside if name.lower().endswith(".gguf")]
    models = {_stem(name) for name in names if not is_projector(name)}
    stems = {_stem(model), *(("", "model") if len(models) == 1 else ())}
    fitting = (name for name in names if is_projector(name) and _stem(name) in stems)
    return min(fitting, key=_rank, default=None)


def _stem(name: str) -> str:
    bare = _VARIANT.sub("", name.lower().removesuffix(".gguf")).replace(_MARK, "")
    return re.sub(r"[\W_]", "", bare)


def _rank(name: str) -> tuple[int, str]:
    variants = _VARIANT.findall(name.lower())
    return next((n for n, best in enumerate(_PREFERRED) if best in variants), len(_PREFERRED)), name
