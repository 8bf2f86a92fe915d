"""The child process that downloads, converts and hashes a model.

As a process, it stops at once on Ctrl-C, and the run never loads its libraries or its memory.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path

import gguf
from filelock import FileLock, Timeout

from avbench_async.clients.local import cache
from avbench_async.clients.local.child import accept_job
from avbench_async.clients.local.convert import convert
from avbench_async.clients.local.hub import download, look_beside, with_file
from avbench_async.clients.local.source import FORMS, OnHub, Source, gguf_parts, locate
from avbench_async.clients.local.weights import has_tools
from avbench_async.errors import UsageError

Notify = Callable[[str], None]
_TYPE_PART = 4  # where a tensor's entry holds its type


def prepare(source: Source, notify: Notify, needs_tools: bool = False) -> cache.Weights:
    """Bring `source` into the cache, unless another run does so first."""
    lock = FileLock(cache.entry(source, ".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify("waiting for another run that is preparing it")
    with lock:
        if not (weights := cache.recall(source)):
            weights = _build(source, notify, needs_tools)
            cache.remember(source, weights)
        return weights


def _build(source: Source, notify: Notify, needs_tools: bool) -> cache.Weights:
    def check_template(template: str) -> None:
        if needs_tools and not has_tools(template):
            notify(
                "its chat template has no place for tools, so cases with tools will be skipped. "
                "To let it call them, name another template in `chat_template`."
            )

    source_stamp = cache.stamp(source.files())
    if isinstance(source, OnHub):
        named = with_file(source)
        projector = look_beside(named, check_template)
        path = download(named, notify, check_template)
    else:
        projector, path = None, source.path
    if path.is_dir():
        folder, path = path, cache.entry(source, ".gguf")
        convert(folder, path, notify)
    parts = gguf_parts(path)
    gguf_stamp = cache.stamp(parts)
    header = _read_header(parts[0])
    template = str(header.get("tokenizer.chat_template", ""))
    is_projector = header.get("general.architecture") == "clip"
    if not (template or is_projector):
        notify("it has no chat template, so it is asked in ChatML, which it may not know")
    context = header.get(f"{header.get('general.architecture')}.context_length")
    return cache.Weights(
        path=parts[0],
        digest=_digest(parts),
        tools=has_tools(template) or "tokenizer.chat_template.tool_use" in header,
        quantization=_quantization(header.get("general.file_type")),
        trained_context=context if isinstance(context, int) else None,
        source_stamp=source_stamp,
        gguf_stamp=gguf_stamp,
        is_projector=is_projector,
        projector=projector,
    )


class _HeaderReader(gguf.GGUFReader):
    """Checks only the tensors of the types that it knows, since llama.cpp has newer ones."""

    def _build_tensors(self, start_offs: int, fields: list[gguf.ReaderField]) -> None:
        known = set(gguf.GGMLQuantizationType)
        super()._build_tensors(start_offs, [f for f in fields if f.parts[_TYPE_PART][0] in known])


def _read_header(path: Path) -> dict[str, object]:
    """A GGUF file's metadata, without the long lists of its vocabulary."""
    try:
        fields = _HeaderReader(path).fields.values()
        return {field.name: field.contents() for field in fields if len(field.data) == 1}
    except (ValueError, IndexError, KeyError) as error:
        raise UsageError(f"{path} is not a whole GGUF file ({error}). {FORMS}") from error


def _quantization(file_type: object) -> str | None:
    names = (kind.name for kind in gguf.LlamaFileType if kind == file_type)
    return next((name.partition("_")[2] for name in names), None)


def _digest(parts: list[Path]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        with part.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return f"sha256:{digest.hexdigest()}"


def main() -> None:
    job, report = accept_job()
    try:
        source = locate(job["model"], Path(job["base"]))
        weights = prepare(source, lambda note: report(note=note), job["needs_tools"])
    except UsageError as error:
        report(error=str(error))
    except OSError as error:
        report(error=f"{error}. AVBENCH_CACHE and HF_HOME move the caches, if they are at fault.")
    else:
        report(weights=weights.model_dump(mode="json"))


if __name__ == "__main__":
    main()
