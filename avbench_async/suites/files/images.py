"""Finding a case's image, and making sure that a server sees it as the user does."""

import io
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from avbench_async.case import image_name
from avbench_async.errors import UsageError
from avbench_async.suites.files.source import quoted

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_IMAGE_BYTES = 50 * 2**20
MOST_PIXELS = 150_000_000
# Cameras write MPO, a JPEG with further pictures appended.
_EXTENSIONS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "WEBP": "webp", "GIF": "gif"}
_ORIENTATION_TAG = 274
_NEARLY_WHITE = 235


class Images:
    """The images of a suite. Each file is read once, however many cases show it."""

    def __init__(self) -> None:
        self.by_name: dict[str, Path | bytes] = {}
        self._names: dict[tuple[Path, str | bytes], str] = {}

    def add(self, cell: str | bytes, folder: Path) -> str:
        """Return the name of an image, given its content or its path.

        A path starts from `folder` or the folder above it.
        """
        if (folder, cell) not in self._names:
            label = repr(cell) if isinstance(cell, str) else "the picture"
            try:
                source = _find(cell, folder) if isinstance(cell, str) else cell
                stored = _read(source)
                content, extension = _as_seen(stored)
            except UsageError as error:
                raise UsageError(f"{label} {error}") from None
            except (OSError, ValueError) as error:
                raise UsageError(f"{label} cannot be opened ({error}).") from None
            name = self._names[folder, cell] = image_name(content, extension)
            self.by_name.setdefault(name, source if content is stored else content)
        return self._names[folder, cell]


def image_of(cell: object) -> object:
    """Take the path or the content out of a list of one image, or a Hugging Face Image."""
    if isinstance(cell, list):
        if len(given := list(filter(None, cell))) > 1:
            raise UsageError(f"image: {quoted(cell)} is several, and a case has one. Join them.")
        cell = given[0] if given else None
    if isinstance(cell, dict) and cell.keys() <= {"bytes", "path"}:
        return cell.get("bytes") or cell.get("path")
    return cell


def _find(written: str, folder: Path) -> Path:
    if "://" in written or written.startswith("data:"):
        raise UsageError("is not a file. Save the image beside the cases and give its path.")
    folder = folder.resolve()
    for parent in (folder, folder.parent):
        if (path := parent / written.replace("\\", "/")).is_file():
            return path
    raise UsageError(f"was not found in {folder} or the folder above it. Correct the path.")


def _read(source: Path | bytes) -> bytes:
    size = len(source) if isinstance(source, bytes) else source.stat().st_size
    if size > MOST_IMAGE_BYTES:
        raise UsageError(
            f"has {size / 2**20:,.0f} MB, and the limit is {MOST_IMAGE_BYTES // 2**20} MB. "
            "Scale it down."
        )
    return source if isinstance(source, bytes) else source.read_bytes()


def _as_seen(content: bytes) -> tuple[bytes, str]:
    """Return the image upright and opaque, with its extension. Most come back unchanged."""
    from PIL import Image

    too_large = UsageError(f"has more than the limit of {MOST_PIXELS:,} pixels. Scale it down.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content)) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            if image.format not in _EXTENSIONS:
                raise UsageError(f"is a {image.format} image. Save it as PNG, JPEG, WebP or GIF.")
            # The base class reads the tags that are at hand. A PNG's own method decodes it all.
            is_turned = Image.Image.getexif(image).get(_ORIENTATION_TAG) in range(2, 9)
            if is_turned or image.has_transparency_data:
                return _redrawn(image, is_turned) or (content, _EXTENSIONS[image.format])
            if image.format == "PNG":
                image.verify()  # checksums cover the whole file, at less cost than decoding it
            else:
                image.draft(None, (1, 1))
                image.load()
            return content, _EXTENSIONS[image.format]
    except UsageError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError, IndexError):
        raise UsageError(
            "is damaged, or not an image. Save it again as PNG, JPEG, WebP or GIF."
        ) from None


def _redrawn(image: "Image", is_turned: bool) -> tuple[bytes, str] | None:
    """Turn the pixels and fill in the background, since servers ignore the tag and the alpha.

    Returns None if the image is upright and every pixel is opaque.
    """
    from PIL import ImageOps

    extension = "jpeg" if _EXTENSIONS[image.format or ""] == "jpeg" else "png"
    ImageOps.exif_transpose(image, in_place=True)
    if image.has_transparency_data:
        image = image.convert("RGBA")
        if not is_turned and not any(image.getchannel("A").histogram()[:255]):
            return None
        on_white = _on_background(image, "white")
        is_blank = not any(on_white.convert("L").histogram()[:_NEARLY_WHITE])
        image = _on_background(image, "dimgray") if is_blank else on_white  # white lines
    file = io.BytesIO()
    image.save(file, extension, quality=95)
    return file.getvalue(), extension


def _on_background(image: "Image", colour: str) -> "Image":
    from PIL import Image

    background = Image.new("RGB", image.size, colour)
    background.paste(image, mask=image)
    return background
