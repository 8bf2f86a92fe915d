"""An image in a format that every server decodes, and noticing a server that drops it."""

import io
from base64 import b64encode
from pathlib import Path

from avbench_async.clients.chat import Client, Image, Reply, Request, one_token
from avbench_async.errors import RequestError

_FEWEST_IMAGE_TOKENS = 4


def read_image(path: Path) -> Image:
    """A PNG or JPEG file as it is. A WebP or GIF becomes a PNG of its first frame."""
    content, kind = path.read_bytes(), path.suffix.removeprefix(".")
    if kind not in ("png", "jpeg"):
        content, kind = _as_png(content), "png"
    return {"media_type": f"image/{kind}", "base64": b64encode(content).decode()}


def _as_png(content: bytes) -> bytes:
    from PIL import Image as Pillow

    png = io.BytesIO()
    with Pillow.open(io.BytesIO(content)) as image:
        image.save(png, "PNG")
    return png.getvalue()


async def drops_images(client: Client, request: Request, reply: Reply) -> bool:
    """Whether the image of `request` adds no tokens to a prompt, as the server counts them."""
    if not reply.input_tokens:
        return False
    probe = one_token(request.model, request.generation)
    try:
        bare = (await client.chat(probe)).input_tokens
        if not bare or bare >= reply.input_tokens:  # the counts are not real ones
            return False
        probe.messages[0]["image"] = next(m["image"] for m in request.messages if "image" in m)
        with_image = (await client.chat(probe)).input_tokens
    except RequestError as error:
        if error.transient:
            raise
        return False
    return with_image is not None and with_image - bare < _FEWEST_IMAGE_TOKENS
