"""`[vary]`, texts from files, contestants that are no model, and memory."""

import json

import pytest

from avbench_async.config.vary import short_names
from tests.support.project import model, questions
from tests.support.server import correct

SHOTS = [{"role": "user", "content": "One?"}, {"role": "assistant", "content": "Answer: 1"}]
RAG = """
import re, time
{kind} answer(text):
    number = int(re.search(r"question (\\d+)", text)[1])
    if number == 1:
        raise SystemExit("no index")
    if number == 2:
        return None
    if number == 3:
        time.sleep(0.4)
    return f"Answer: {{7000 + number}}"
"""


def by_name(results):
    return {each["name"]: each for each in results["models"]}


def test_vary_asks_each_combination_under_a_short_name(project, serve):
    server = serve()
    (project.folder / "careful.md").write_text("Check your work.\n")
    vary = {"system": ["", {"file": "careful.md"}], "temperature": [0, 0.5]}
    project.write(questions(2), endpoints={"a": server.endpoint()}, vary=vary)
    assert "[vary] makes 4 set-ups" in project.command("check", "bench.toml")
    models = by_name(project.run())
    assert list(models)[::3] == ["m_temp-0", "m_careful_temp-0.5"]
    assert models["m_careful_temp-0"]["varied"] == {
        "system": {"file": "careful.md"},
        "temperature": 0,
    }
    sent = {(len(a.messages), a.body["options"]["temperature"]) for a in server.asked}
    assert sent == {(1, 0), (1, 0.5), (2, 0), (2, 0.5)}
    assert len({asked.body["options"]["num_ctx"] for asked in server.asked}) == 1  # one load


def test_values_that_begin_alike_get_different_names():
    names = short_names("system", [f"You are a careful pilot. {end}" for end in "AB"] + ["Hi!"])
    assert len(set(names)) == 3
    assert names[2] == "hi"
    assert max(map(len, names)) <= 21


def test_examples_follow_the_system_prompt_and_an_edit_asks_again(project, serve):
    server = serve()
    shots = project.folder / "shots.jsonl"
    shots.write_text("\n".join(map(json.dumps, SHOTS)))
    settings = {"system": "Be brief.", "examples": {"file": "shots.jsonl"}}
    project.write(questions(1), endpoints={"a": server.endpoint()}, **settings).run()
    assert server.asked[0].messages[:3] == [{"role": "system", "content": "Be brief."}, *SHOTS]
    project.write(examples=SHOTS).run("--resume", "latest")
    assert len(server.asked) == 1
    project.write(examples=SHOTS * 2).run("--resume", "latest")
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"vary": {"thinks": [True, False]}}, "vary.thinks: unknown key. Did you mean 'think'?"),
        ({"vary": {"think": [True, "much"]}}, "vary.think[1]: should be true"),
        ({"vary": {"temperature": [0, 0.0, 1]}}, "two or more different values"),
        ({"vary": {"seed": list(range(65))}}, "65 set-ups, and the limit is 64"),
        ({"vary": {"system": ["", {"file": "no.md"}]}}, "the file 'no.md': no such file"),
        ({"vary": {"system": ["", "B"]}, "models": [model(system="A")]}, "m sets it too"),
        ({"vary": {"extra": [{}, {"seed": 1}]}}, "would overrule"),
        ({"prompt": {"file": "cases.json"}}, "put {content}"),
        ({"examples": SHOTS[:1]}, "pairs of turns"),
        ({"models": [{"function": "no.py:answer"}]}, "no such file"),
        ({"models": [{"function": "rag.py:answer", "system": "Hi"}]}, "no meaning beside"),
        ({"models": [{"answers": "no.csv"}]}, "no.csv: there is no such file"),
        ({"models": [{"answers": "cases.json"}]}, "needs a column `answer`"),
        ({"models": [model(timeout=5)]}, "the model's endpoint"),
    ],
)
def test_bad_input_is_refused_before_any_request(project, settings, words):
    project.write(questions(1), endpoints={"a": {"provider": "local"}}, **settings)
    assert words in " ".join(project.command("run", "bench.toml", exits=2).split())


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_function_that_fails_or_hangs_gives_errors(project, kind):
    (project.folder / "rag.py").write_text(RAG.format(kind=kind))
    rag = {"name": "rag", "function": "rag.py:answer", "timeout": 0.3}
    rows = project.write(questions(5), models=[rag]).run(exits=1)["results"]
    assert [row.get("error") for row in rows] == [
        None,
        "line 6: SystemExit: no index",
        "it returned NoneType, and not text",
        "it did not return within 0.3 s",
        None,
    ]
    (project.folder / "rag.py").write_text("answer = lambda text: 'Answer: 1'")
    assert by_name(project.run())["rag"]["score"] == 0  # no answer of the old code is kept


def test_a_file_of_answers_is_matched_by_id_or_question(project):
    (project.folder / "mine.csv").write_text("id,question,answer\na,One?,1\nb,Two?,2\nc,Three?,3\n")
    vendor = project.folder / "vendor.csv"
    vendor.write_text("Our answers\n\nID;Question;Answer\na;;1\n; two? ;Answer: 5\nz;;9\n")
    project.write(cases=["mine.csv"], models=[{"name": "vendor", "answers": "vendor.csv"}])
    figures = by_name(project.run(exits=1))["vendor"]
    assert (figures["score"], figures["errors"], figures["seconds_per_pass"]) == (0.5, 1, None)
    assert "no case matches 1 row: row 6 ('z')" in project.output
    vendor.write_text("id,answer\na,1\nb,2\nc,3\n")
    assert by_name(project.run())["vendor"]["score"] == 1
    vendor.write_text("id,answer\na,1\na,2\n")
    assert "an earlier row answers 'a' too" in project.command("check", "bench.toml", exits=2)


def test_memory_is_read_while_the_model_is_loaded(project, serve):
    def script(asked):
        sizes = {"size": 5_200_000_000, "size_vram": 3_900_000_000}
        server.loaded = [{"name": "m", **sizes}] if asked.model == "m" else []
        return correct(asked)

    server = serve(script, models=["m", "other"])
    project.write(
        questions(9), endpoints={"a": server.endpoint()}, models=[model(), model("other")]
    )
    found = [(each["memory_mb"], each["gpu_share"]) for each in project.run()["models"]]
    assert found == [(5200, 0.75), (None, None)]
    assert "5.2 GB, 25% on the CPU" in (project.runs()[-1] / "report.md").read_text()
