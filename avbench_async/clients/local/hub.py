"""Downloads from Hugging Face, into the cache that its other clients share."""

import io
import re
import sys
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import httpx
from huggingface_hub import errors, hf_hub_download, model_info, snapshot_download
from huggingface_hub.utils.tqdm import tqdm

from avbench_async.clients.local.checkpoint import SETTINGS_FILES, shard_names
from avbench_async.clients.local.convert import read_settings
from avbench_async.clients.local.projector import is_projector, projector_of
from avbench_async.clients.local.source import FORMS, OnHub, gguf_parts
from avbench_async.errors import UsageError

_LINE_EVERY_S = 5
_LOOK_S = 30
_MOST_LISTED = 30
# The hub's client raises RuntimeError for some failures of the network.
_FAULTS = (httpx.HTTPError, errors.EntryNotFoundError, errors.HFValidationError, RuntimeError)


def with_file(source: OnHub) -> OnHub:
    """`source`, with the name of the GGUF file that has its quantization."""
    if not source.quantization:
        return source
    try:
        info = model_info(source.repo, revision="main", timeout=_LOOK_S)
    except (*_FAULTS, errors.OfflineModeIsEnabled) as error:
        raise UsageError(_explain(error)) from error
    names = sorted(each.rfilename for each in info.siblings or ())
    models = [name for name in names if name.lower().endswith(".gguf") and not is_projector(name)]
    ending = rf"(?i)(^|[-._/]){re.escape(source.quantization)}(-\d{{5}}-of-\d{{5}})?\.gguf$"
    # The shortest name, so that Q4_K_M is not UD-Q4_K_M.
    if file := min((name for name in models if re.search(ending, name)), key=len, default=None):
        return OnHub(source.repo, file)
    raise UsageError(
        f"{source.repo} has no GGUF file in {source.quantization}. "
        f"Its GGUF files are: {', '.join(models[:_MOST_LISTED]) or 'none'}."
    )


def look_beside(source: OnHub, check_template: Callable[[str], None]) -> str | None:
    """The name of the projector beside a GGUF file. It also checks the model's chat template."""
    if not source.file or is_projector(PurePosixPath(source.file).name):
        return None
    try:
        info = model_info(source.repo, revision="main", timeout=_LOOK_S)
    except (*_FAULTS, errors.OfflineModeIsEnabled):
        return None  # `download` explains the fault, unless it finds the file in its cache
    if template := (info.gguf or {}).get("chat_template"):
        check_template(str(template))
    file = PurePosixPath(source.file)
    listed = [PurePosixPath(each.rfilename) for each in info.siblings or ()]
    name = projector_of(file.name, (each.name for each in listed if each.parent == file.parent))
    return f"{source.repo}/{file.with_name(name)}" if name else None


def download(
    source: OnHub, notify: Callable[[str], None], check_template: Callable[[str], None]
) -> Path:
    """The GGUF file or the safetensors folder that `source` names."""
    progress = None if sys.stderr.isatty() else _progress_lines(notify)
    try:
        if source.file:
            parts = [part.as_posix() for part in gguf_parts(Path(source.file))]
            paths = [hf_hub_download(source.repo, part, tqdm_class=progress) for part in parts]
            return Path(paths[0])
        quiet = _progress_lines(lambda _: None)
        folder = Path(
            snapshot_download(source.repo, allow_patterns=SETTINGS_FILES, tqdm_class=quiet)
        )
        _, vocabulary = read_settings(folder)  # A refusal comes before the large download.
        check_template(str(vocabulary.special.chat_template or ""))
        for shard in shard_names(folder):
            hf_hub_download(source.repo, shard, revision=folder.name, tqdm_class=progress)
        return folder
    except _FAULTS as error:
        raise UsageError(_explain(error)) from error


def _explain(error: BaseException) -> str:
    # With nothing cached, the hub's client wraps even a refusal as if the network were down.
    if isinstance(error.__cause__, errors.HfHubHTTPError):
        error = error.__cause__
    if isinstance(error, errors.GatedRepoError):
        return "it is gated. Accept its terms on Hugging Face, then put your token in HF_TOKEN."
    if isinstance(error, errors.HFValidationError):
        return f"that is no name on Hugging Face. {FORMS}"
    if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in {401, 403, 404}:
        return (
            f"Hugging Face has no such model or file, or will not give it to you "
            f"(HTTP {error.response.status_code}). Check the name; a private model needs "
            f"HF_TOKEN. {FORMS}"
        )
    cause = str(error.__cause__ or error).strip().partition("\n")[0]
    return (
        f"it is not downloaded yet, and Hugging Face cannot be reached ({cause}). "
        "Run once with a network and without HF_HUB_OFFLINE, or give the path of a GGUF file."
    )


def _progress_lines(notify: Callable[[str], None]) -> type[tqdm]:
    """A progress bar that sends a plain line every few seconds."""

    class Lines(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            plain = {"file": io.StringIO(), "disable": False, "mininterval": _LINE_EVERY_S}
            super().__init__(*args, **options | plain)  # type: ignore[no-untyped-call]

        def display(self, *_args: Any, **_options: Any) -> None:
            size = f" of {self.total / 1e6:,.0f}" if self.total else ""
            name = self.desc.rpartition("/")[2]
            notify(f"downloading {name}: {self.n / 1e6:,.0f}{size} MB")

    return Lines
