"""The verdict, which every report gives in the same words."""

import html
import io

import pytest
from rich.console import Console

from avbench_async.config import Generation
from avbench_async.report import write_reports
from avbench_async.report.terminal import show_summary
from tests.support.runs import ERROR, knows, make_run, model, questions, results_json, right


def on_terminal(summary, **options):
    console = Console(file=io.StringIO(), width=80, **options)
    show_summary(console, summary)
    return console.file.getvalue()


def every_report(folder):
    terminal = " ".join(on_terminal(write_reports(folder)).split())
    page = html.unescape((folder / "report.html").read_text("utf-8"))
    return terminal, (folder / "report.md").read_text("utf-8"), page[page.index("<body>") :]


@pytest.mark.parametrize(
    ("known", "sentences"),
    [
        ({"a": 28}, ["a scored 70.0% on 40 results", "(95% interval 54.6 to 81.9%)."]),
        ({"a": 8, "b": 28}, ["Use b: it is clearly better than a", "b leads a by 50.0 points"]),
        ({"a": 28, "b": 24}, ["Cannot separate a and b", "about 39 more cases"]),
        ({"a": 28, "b": 24, "c": 8}, ["Cannot separate a and b", "Clearly worse: c."]),
        ({"a": 0, "b": 0}, ["Cannot separate a and b", "by 0.0 points on 40 cases"]),
    ],
)
def test_all_reports_give_the_same_verdict(tmp_path, known, sentences):
    make_run(tmp_path, questions(40), {name: knows(range(n)) for name, n in known.items()})
    for report in (*every_report(tmp_path), results_json(tmp_path)["verdict"]):
        assert all(sentence in report for sentence in sentences)
        assert "Partial" not in report


def test_a_partial_run_is_marked_with_the_cause_and_the_fix(tmp_path):
    make_run(tmp_path, questions(4), {"up": right, "down": lambda *_: ERROR})
    for report in every_report(tmp_path):
        assert "Partial run. The scores leave out 4 errors, of 8 planned results" in report
        assert "4 errors for down: the server fell silent." in report
        assert "Raise the endpoint's timeout" in report
        assert "no byte for 600 s" in report
        assert "Not ranked, because no result has a score: down." in report
        assert "not flight guidance" in report


def test_an_order_that_differs_from_the_scores_is_explained(tmp_path):
    replies = {"shirker": knows(range(6), otherwise=ERROR), "plain": knows(range(8))}
    for report in every_report(make_run(tmp_path, questions(10), replies)):
        assert "On the 6 cases all answered: plain 100.0%, shirker 100.0%." in report


def test_a_cap_that_the_user_set_is_part_of_the_headline(tmp_path):
    models = [model(name, generation=Generation(max_tokens=300)) for name in "ab"]
    write_reports(make_run(tmp_path, questions(20), {"a": right, "b": knows(())}, models=models))
    assert "Use a: it is clearly better than b, within 300 tokens." in every_report(tmp_path)[0]


def test_a_name_cannot_reverse_the_figures_after_it(tmp_path):
    terminal, _, page = every_report(make_run(tmp_path, questions(1), {"a\u202eb": right}))
    assert r"a\u202eb scored" in terminal
    assert r"a\u202eb scored" in page


def test_long_names_cost_the_terminal_table_no_figure(tmp_path):
    name = "hf.co/unsloth/Qwen3-30B-A3B-Instruct-2507-GGUF:UD-Q4_K_XL"
    text = on_terminal(write_reports(make_run(tmp_path, questions(40), {name: knows(range(28))})))
    assert max(map(len, text.splitlines())) <= 80
    assert any(line.split()[-2:] == ["70.0%", "40/40"] for line in text.splitlines())
    assert "…" not in text


def test_names_and_messages_reach_the_terminal_as_text(tmp_path):
    name = "[red]a[/b] :smile: \x1b[2J"
    replies = {name: lambda *_: ERROR | {"error": "\x1b]0;title\x07\x9b1m"}}
    text = on_terminal(write_reports(make_run(tmp_path, questions(1), replies)))
    assert r"[red]a[/b] :smile: \x1b[2J" in text
    assert not set(text) & set("\x1b\x07\x9b")
