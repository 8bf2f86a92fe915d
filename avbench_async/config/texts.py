"""Settings whose value may be read from a file: `system`, `prompt` and `examples`."""

from pathlib import Path
from typing import Annotated, Literal

import orjson
from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from avbench_async.config.base import Name, Settings

MOST_BYTES = 4 << 20


class Example(Settings, frozen=True):
    """One turn of the worked examples that come before each question."""

    role: Literal["user", "assistant"]
    content: Name


def read_text(path: Path) -> str:
    """Read a settings file. Raises `ValueError` with the reason, less the path, if that fails."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"larger than {MOST_BYTES >> 20} MB, so no settings file")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise ValueError("no such file") from None
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text. Save it again as UTF-8") from None


def _from_file(value: object, info: ValidationInfo) -> object:
    """Replace `{ file = ... }` by that file's text. The context is the folder of bench.toml."""
    if not isinstance(value, dict):
        return value
    if list(value) != ["file"] or not isinstance(name := value["file"], str):
        raise ValueError('should be written out, or name a file as { file = "NAME" }')
    try:
        path = (info.context or Path()) / Path(name.replace("\\", "/")).expanduser()
        text = read_text(path).strip()
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"the file {name!r}: {error}. Paths start beside bench.toml") from None
    if not text:
        raise ValueError(f"the file {name!r} is empty. Write it, or remove this key")
    return text


def _turns_from_file(value: object, info: ValidationInfo) -> object:
    if not isinstance(value, dict | str):
        return value
    text = str(_from_file({"file": value} if isinstance(value, str) else value, info))
    try:
        if text.startswith("["):
            return orjson.loads(text)
        return [orjson.loads(line) for line in text.split("\n") if line.strip()]
    except ValueError:
        raise ValueError(
            'its file should be a JSON list of {"role": ..., "content": ...}, or have one a line'
        ) from None


def _alternating(turns: list[Example]) -> list[Example]:
    if [turn.role for turn in turns] != ["user", "assistant"] * (len(turns) // 2):
        raise ValueError("should be pairs of turns: a user's, and then an assistant's")
    return turns


def _holds_content(wrapper: str) -> str:
    if "{content}" not in wrapper:
        raise ValueError("put {content} where each case's prompt goes")
    return wrapper


Text = Annotated[str, BeforeValidator(_from_file)]
Wrapper = Annotated[Text, AfterValidator(_holds_content)]
Examples = Annotated[list[Example], BeforeValidator(_turns_from_file), AfterValidator(_alternating)]
