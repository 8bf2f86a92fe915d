"""The yardstick, which only asks and appends: bare.py URL CASES CONCURRENCY [BODY_JSON].

With `"stream": true` in the body it joins the stream's tokens; otherwise it reads one object.
"""

import asyncio
import sys
from pathlib import Path

import aiohttp
import orjson


async def streamed_text(response):
    tokens, rest = [], b""
    async for data in response.content.iter_any():
        *lines, rest = (rest + data).split(b"\n")
        for line in lines:
            if line.startswith(b"data: {") and (choices := orjson.loads(line[6:])["choices"]):
                tokens.append(choices[0]["delta"].get("content") or "")
    return "".join(tokens)


async def ask_all(url, numbers, settings, session, log):
    for number in numbers:
        messages = [{"role": "user", "content": f"This is question {number}."}]
        body = orjson.dumps({"model": "m", "messages": messages, **settings})
        async with session.post(f"{url}/v1/chat/completions", data=body) as response:
            if settings.get("stream"):
                text = await streamed_text(response)
            else:
                text = orjson.loads(await response.read())["choices"][0]["message"]["content"]
        log.write(orjson.dumps([number, text], option=orjson.OPT_APPEND_NEWLINE))


async def main(log, url, count, concurrency, settings="{}"):
    numbers, settings = iter(range(int(count))), orjson.loads(settings)
    # llama-server, which takes `repeat_penalty`, drops a connection after each stream.
    connector = aiohttp.TCPConnector(limit=0, force_close="repeat_penalty" in settings)
    async with aiohttp.ClientSession(connector=connector) as session, asyncio.TaskGroup() as tasks:
        for _ in range(int(concurrency)):
            tasks.create_task(ask_all(url, numbers, settings, session, log))


if __name__ == "__main__":
    with Path("bare.jsonl").open("wb", buffering=0) as file:
        asyncio.run(main(file, *sys.argv[1:]))
