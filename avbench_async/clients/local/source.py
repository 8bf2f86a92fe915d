"""What a model's name points to: a GGUF file or a safetensors folder, here or on Hugging Face."""

import re
from dataclasses import dataclass
from pathlib import Path

from avbench_async.errors import UsageError

FORMS = (
    "The `local` provider takes the path of a GGUF file or of a safetensors folder, "
    'or on Hugging Face "owner/repo/file.gguf", "owner/repo:Q4_K_M" or "owner/repo".'
)
_HUB_NAME = re.compile(
    r"(?:hf\.co/)?(?P<repo>\w[\w.-]*/\w[\w.-]*)"
    r"(?:/(?P<file>[^\\:]+\.(?i:gguf))|:(?P<quantization>\w[\w-]*))?"
)
_SPLIT = re.compile(r"(?P<stem>.*)-\d{5}-of-(?P<count>\d{5})\.gguf")


@dataclass(frozen=True)
class OnDisk:
    """A GGUF file, or a folder of safetensors."""

    path: Path

    @property
    def identity(self) -> str:
        return str(self.path)

    def files(self) -> list[Path]:
        """The files whose change makes this another model."""
        if not self.path.is_dir():
            return gguf_parts(self.path)
        kinds = {".json", ".jinja", ".safetensors"}
        return sorted(file for file in self.path.iterdir() if file.suffix in kinds)


@dataclass(frozen=True)
class OnHub:
    """A repository's GGUF file, by its name or its quantization, or else its safetensors."""

    repo: str
    file: str | None
    quantization: str | None = None

    @property
    def identity(self) -> str:
        if self.quantization:
            return f"{self.repo}:{self.quantization.upper()}"
        return f"{self.repo}/{self.file}" if self.file else self.repo

    def files(self) -> list[Path]:
        """None: a download stays as it was, so that a run neither drifts nor needs a network."""
        return []


Source = OnDisk | OnHub


def locate(model: str, base: Path) -> Source:
    """Read `model` as a path from `base` if its folder exists, and otherwise as a hub name."""
    path = (base / (Path(model).expanduser() if model.startswith("~/") else model)).absolute()
    if path.exists():
        return OnDisk(path.parent if path.suffix == ".safetensors" else path)
    name = _HUB_NAME.fullmatch(model)
    if name and not name["repo"].lower().endswith(".gguf") and not path.parent.is_dir():
        return OnHub(name["repo"], name["file"], name["quantization"])
    raise UsageError(f"there is no {path}. {FORMS}")


def gguf_parts(path: Path) -> list[Path]:
    """All the files, in order, of a GGUF that may be split as `name-00001-of-00003.gguf`."""
    if not (split := _SPLIT.fullmatch(path.name)):
        return [path]
    stem, count = split["stem"], split["count"]
    return [path.with_name(f"{stem}-{n:05}-of-{count}.gguf") for n in range(1, int(count) + 1)]
