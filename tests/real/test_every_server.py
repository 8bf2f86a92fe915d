from contextlib import aclosing
from pathlib import Path

import anyio
import pytest
from PIL import Image

from avbench_async.clients import Request
from avbench_async.clients.providers import open_client
from avbench_async.config import Endpoint, Generation
from tests.real.bench import FRANCE
from tests.real.servers import CONTEXT

pytestmark = pytest.mark.real

BRIEF = "Answer in one short sentence."


def test_a_run_grades_a_whole_answer_and_skips_an_image(bench, target):
    Image.new("RGB", (32, 32), "blue").save(bench.folder / "chart.png")
    chart = FRANCE | {"id": "chart", "mode": "image", "image": "chart.png"}
    bench.write(target, [FRANCE, chart], max_tokens=64, system=BRIEF)
    bench.run()
    answered, skipped = bench.results["france"], bench.results["chart"]
    assert (answered["score"], answered["truncated"]) == (1, False), answered["answer"]
    assert answered["input_tokens"] > 10
    assert 0 < answered["timing"]["first_token_s"] <= answered["timing"]["latency_s"]
    assert (skipped["status"], skipped["score"]) == ("skipped", None)


def test_a_cut_off_reply_is_marked_under_a_cap_and_continued_without_one(target):
    client = open_client(Endpoint(**target.endpoint), Path(), print, {})
    messages = [{"role": "system", "content": BRIEF}, {"role": "user", "content": FRANCE["prompt"]}]

    async def ask(cap=None, **settings):
        generation = Generation(**target.generation, **settings)
        await client.describe(target.model, generation)
        return await client.chat(Request(target.model, messages, generation, cap=cap))

    async def three_replies():
        async with aclosing(client):
            return await ask(), await ask(max_tokens=3), await ask(cap=3)

    whole, capped, continued = anyio.run(three_replies)
    assert (capped.cut_by, capped.output_tokens) == ("max_tokens", 3)
    assert (continued.text, continued.truncated) == (whole.text, False)
    assert continued.output_tokens == whole.output_tokens  # nothing was written twice


def test_a_prompt_too_long_is_an_error_and_not_an_answer(bench, target):
    long = FRANCE | {"id": "long", "prompt": "Climb. " * CONTEXT + FRANCE["prompt"]}
    bench.write(target, [long, FRANCE])
    bench.run(status=1)
    refused = bench.results["long"]
    assert (refused["status"], refused["cause"], refused["score"]) == ("error", "context", None)
    assert "Paris" in bench.results["france"]["answer"]


def test_an_unknown_model_is_refused_at_the_start(bench, target):
    bench.write(target, [FRANCE], model={"model": "smoll"})
    bench.run(status=2)
    assert "smoll" in bench.output
    assert not list(bench.folder.glob("results/*"))


def test_tools_on_a_model_that_has_none_are_skipped(bench, target):
    bench.write(target, [FRANCE], model={"tools": ["python"]})
    bench.run()
    skipped = bench.results["france"]
    assert (skipped["status"], skipped["score"]) == ("skipped", None)


def test_a_real_judge_gives_a_structured_verdict(bench, target):
    judge = {"model": target.model, "endpoint": "real", "generation": {"max_tokens": 256}}
    bench.write(target, [FRANCE], max_tokens=7, scorers=["judge"], judge=judge)
    bench.run()
    rated = bench.results["france"]
    assert rated["score"] in [rating / 10 for rating in range(1, 11)]
    assert rated["reasons"]["judge"] and '"score"' not in rated["reasons"]["judge"]
