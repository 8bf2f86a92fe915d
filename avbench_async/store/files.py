"""The files of a run folder: finding one safely, and replacing one as a whole."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from avbench_async.errors import UsageError


def own_file(folder: Path, name: str) -> Path:
    """Return the path of a run's file. Raises `UsageError` if it is a link or no plain file.

    A run folder may come from elsewhere, and a link in it could lead to a private file.
    """
    path = folder / name
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise UsageError(f"{path} is a link or not a plain file. Put the file itself there.")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and move the result over it only if the block ends well.

    A reader, or a power cut, then sees the old file or the new one.
    """
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb", buffering=1 << 16) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def file_version(path: Path) -> tuple[int, int, int] | None:
    """Give a value that changes whenever the file does."""
    try:
        stat = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def remove_drafts(folder: Path) -> None:
    """Delete the half-written files that a killed command left in `folder`."""
    for draft in folder.glob(".*.part"):
        process = draft.suffixes[-2].lstrip(".") if len(draft.suffixes) > 1 else ""
        if process.isdecimal() and not _is_running(int(process)):
            with suppress(OSError):  # Windows keeps a file that is still open
                draft.unlink()


def _is_running(process: int) -> bool:
    if sys.platform == "win32":  # where the signal 0 would end it
        return False
    try:
        os.kill(process, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        pass
    return True
