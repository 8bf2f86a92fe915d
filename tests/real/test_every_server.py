import pytest
from PIL import Image

from tests.real.bench import FRANCE, stories
from tests.real.servers import CONTEXT

pytestmark = pytest.mark.real


def test_a_run_grades_a_whole_answer_and_skips_an_image(bench, target):
    Image.new("RGB", (32, 32), "blue").save(bench.folder / "chart.png")
    chart = FRANCE | {"id": "chart", "mode": "image", "image": "chart.png"}
    bench.write(target, [FRANCE, chart], max_tokens=64, system="Answer in one short sentence.")
    bench.run()
    answered, skipped = bench.results["france"], bench.results["chart"]
    assert (answered["score"], answered["truncated"]) == (1, False), answered["answer"]
    assert answered["input_tokens"] > 10
    assert 0 < answered["timing"]["first_token_s"] <= answered["timing"]["latency_s"]
    assert (skipped["status"], skipped["score"]) == ("skipped", None)


def test_answers_cut_off_are_marked(bench, target):
    bench.write(target, stories(4), max_tokens=6)
    bench.run()
    rows = bench.results.values()
    assert [(row["truncated"], row["output_tokens"]) for row in rows] == [(True, 6)] * 4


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
