"""The child process that downloads, converts and hashes a model.

As a process, it stops at once on Ctrl-C, and the run never loads its libraries or its memory.
"""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

import gguf
from filelock import FileLock, Timeout

from avbench_async.clients.local import cache
from avbench_async.clients.local.child import accept_job
from avbench_async.clients.local.convert import convert
from avbench_async.clients.local.hub import download
from avbench_async.clients.local.source import FORMS, OnHub, Source, gguf_parts, locate
from avbench_async.errors import UsageError

Notify = Callable[[str], None]


def prepare(source: Source, notify: Notify) -> cache.Weights:
    """Bring `source` into the cache, unless another run does so first."""
    lock = FileLock(cache.entry(source, ".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify("waiting for another run that is preparing it")
    with lock:
        if not (weights := cache.recall(source)):
            weights = _build(source, notify)
            cache.remember(source, weights)
        return weights


def _build(source: Source, notify: Notify) -> cache.Weights:
    source_stamp = cache.stamp(source.files())
    path = download(source, notify) if isinstance(source, OnHub) else source.path
    if path.is_dir():
        folder, path = path, cache.entry(source, ".gguf")
        convert(folder, path, notify)
    parts = gguf_parts(path)
    gguf_stamp = cache.stamp(parts)
    header = _read_header(parts[0])
    template = str(header.get("tokenizer.chat_template", ""))
    if not template:
        notify("it has no chat template, so it is asked in ChatML, which it may not know")
    context = header.get(f"{header.get('general.architecture')}.context_length")
    return cache.Weights(
        path=parts[0],
        digest=_digest(parts),
        tools=bool(re.search(r"\btools\b", template))
        or "tokenizer.chat_template.tool_use" in header,
        quantization=_quantization(header.get("general.file_type")),
        trained_context=context if isinstance(context, int) else None,
        source_stamp=source_stamp,
        gguf_stamp=gguf_stamp,
    )


def _read_header(path: Path) -> dict[str, object]:
    """A GGUF file's metadata, without the long lists of its vocabulary."""
    try:
        fields = gguf.GGUFReader(path).fields.values()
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
        weights = prepare(locate(job["model"], Path(job["base"])), lambda note: report(note=note))
    except UsageError as error:
        report(mistake=str(error))
    except OSError as error:
        report(mistake=f"{error}. AVBENCH_CACHE and HF_HOME move the caches, if they are at fault.")
    else:
        report(weights=weights.model_dump(mode="json"))


if __name__ == "__main__":
    main()
