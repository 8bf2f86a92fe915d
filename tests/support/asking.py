"""Asking a scripted server through a client, with no run around it."""

from contextlib import aclosing
from pathlib import Path

import anyio

from avbench_async.clients import Request
from avbench_async.clients.providers import open_client
from avbench_async.config import Endpoint, Generation


def ask(server, name="m", generation=None, tools=(), times=1, provider="openai", **endpoint):
    """Describe the model and ask it a question. Returns what was learnt, and the last reply."""
    settings = Generation(**generation or {})
    client = open_client(Endpoint(**server.endpoint(provider) | endpoint), Path(), print, {})

    async def both():
        async with aclosing(client):
            info = await client.describe(name, settings)
            for _ in range(times):
                messages = [{"role": "user", "content": "question 1"}]
                reply = await client.chat(Request(name, messages, settings, tools=tools))
            return info, reply

    return anyio.run(both)
