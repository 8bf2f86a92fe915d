"""What keeps the viewer private: who may ask it, and what a browser may do with a reply."""

import re
from secrets import compare_digest

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

# Another site can point a name of its own at 127.0.0.1. A tunnel may change the port.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # an address holds the token
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guard(token: str) -> Middleware:
    """Make the check of every request.

    The token is the first part of each path. It is no cookie, which every port would be sent.
    """

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            raise web.HTTPForbidden(text="The viewer answers only to 127.0.0.1 and localhost.")
        given = request.raw_path.partition("?")[0].removeprefix("/").partition("/")[0]
        if not (given.isascii() and compare_digest(given, token)):
            raise web.HTTPForbidden(text="Open the whole address that `avbench view` printed.")
        is_write = request.method not in ("GET", "HEAD")
        if is_write and request.headers.get("Origin") != f"http://{host}":
            raise web.HTTPForbidden(text="Only the viewer's own page can save a review.")
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Content-Security-Policy", "default-src 'none'")
