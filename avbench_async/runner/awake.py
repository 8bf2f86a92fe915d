"""Keeping the computer awake while a run lasts."""

import threading
from contextlib import suppress

import anyio

_SHORT_RUN_S = 20.0  # no computer falls asleep so soon, so a short run does not pay for this


async def keep_awake() -> None:
    """Stop the computer from sleeping until this task is cancelled, if its system allows that."""
    await anyio.sleep(_SHORT_RUN_S)
    ended = threading.Event()
    threading.Thread(target=_hold, args=[ended], daemon=True).start()
    try:
        await anyio.sleep_forever()
    finally:
        ended.set()


def _hold(ended: threading.Event) -> None:
    from wakepy import keep

    with suppress(Exception), keep.running(on_fail="pass"):  # the run matters more than this
        ended.wait()
