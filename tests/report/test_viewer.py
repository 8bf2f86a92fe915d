"""The viewer's server, asked over loopback."""

import json
import re
import signal
import socket
from urllib.parse import urlsplit

import anyio
import pytest

from avbench_async.analysis.summary import summarise_run
from avbench_async.report import write, write_reports
from avbench_async.report.viewer import server
from avbench_async.report.viewer.index import INDEX_FILE
from avbench_async.report.viewer.watch import WatchedHistory, WatchedRun, _open_stored
from avbench_async.store.folders import locked
from avbench_async.store.run import StoredRun
from tests.report.nights import CHART, PNG, ask, every_id, fetch, varied_run
from tests.support.project import until
from tests.support.runs import ERROR, WRONG, knows, make_run, question, questions, right


def review(address, case_id, score, model="a", origin=None, **changes):
    """Mark a model's first answer to a case as the page does. Returns the status and the body."""
    result = next(r for r in ask(address, "case", id=case_id)["results"] if r["model"] == model)
    mark = {key: result.get(key) for key in ("model", "case_id", "repeat", "answer_id")}
    body = json.dumps(mark | {"score": score, "reviewer": "", "note": ""} | changes).encode()
    origin = f"http://{urlsplit(address).netloc}" if origin is None else origin
    return fetch(f"{address}reviews", body, **({"Origin": origin} if origin else {}))[::2]


def page(address):
    return fetch(address)[2].decode()


def headline(address):
    return re.search("<h1>(.*)</h1>", page(address))[1]


@pytest.fixture
def graded_once(monkeypatch):
    """The viewer grades a run when it opens, and never again."""
    monkeypatch.setattr(WatchedRun, "_rest", lambda *_: anyio.sleep_forever())


def test_each_count_of_the_summary_leads_to_that_many_results(view, tmp_path):
    address, summary = view(varied_run(tmp_path)), write_reports(tmp_path)
    for model in summary.models:
        counts = {
            "error": model.errors,
            **{k: getattr(model, k) for k in ("spoiled", "truncated", "empty", "declined")},
            "disputed": model.disagreements,
        }
        for outcome, count in counts.items():
            assert ask(address, "cases", model=model.name, outcome=outcome)["results"] == count
        [mistake] = model.mistakes
        found = ask(address, "cases", model=model.name, mistake=mistake.name)
        assert found["results"] == mistake.count > 0
        assert ask(address, "cases", model=model.name, topic="Fuel")["results"] == 40
    for pair in summary.comparisons:
        both = {"model": pair.a, "rival": pair.b}
        found = [ask(address, "cases", **both, outcome=each)["cases"] for each in ("", "won")]
        assert found == [pair.cases, pair.wins]
    assert ask(address, "cases", outcome="missed")["cases"] == summary.missed_by_all > 0
    assert every_id(address) == [f"c{n}" for n in range(60)]
    assert fetch(f"{address}image?name={CHART}")[2] == PNG


def test_a_long_answer_is_served_whole(view, tmp_path):
    answer = "Working. " * 5000
    address = view(make_run(tmp_path, questions(1), {"m": lambda *_: answer}))
    assert ask(address, "case", id="c0")["results"][0]["answer"] == answer
    assert ask(address, "case", id="c1") is None


def test_the_verdict_follows_each_review_without_grading_again(view, tmp_path, graded_once):
    address = view(make_run(tmp_path, questions(14), {"a": knows({}), "b": knows({})}))
    assert "Use a" not in headline(address)
    for n in range(14):
        assert review(address, f"c{n}", 1, note=f"Read {n}.")[0] == 200
    assert review(address, "c3", None)[0] == 200
    assert "Use a" in headline(address) and every_id(address, outcome="missed") == ["c3"]
    assert every_id(address, search="READ 12") == ["c12"]
    assert ask(address, "cases", outcome="passed")["results"] == 13
    write_reports(tmp_path)
    report = (tmp_path / "report.html").read_text("utf-8")
    served, written = (
        text.partition("<body>")[2].partition("</header>")[0] for text in (page(address), report)
    )
    assert served == written and "92.9%" in served


def test_the_answers_most_worth_a_review_come_first(view, tmp_path):
    prose = "So the sum is 7."
    replies = {
        "a": ["Answer: 500", "Answer: 501", prose, prose, "Answer: 504", "Answer: 505"],
        "b": ["Answer: 500", WRONG, WRONG, "Answer: 503", "Answer: 504", WRONG],
        "c": [WRONG] * 6,
    }
    scripts = {name: lambda c, _, own=own: own[int(c.id[1:])] for name, own in replies.items()}
    address = view(make_run(tmp_path, questions(6), scripts))
    assert every_id(address, outcome="review") == ["c3", "c2", "c1", "c5"]
    review(address, "c2", 0)
    assert every_id(address, outcome="review") == ["c3", "c1", "c5"]


def test_a_review_of_a_replaced_answer_or_a_bad_one_is_refused(view, tmp_path):
    address = view(make_run(tmp_path, questions(1), {"a": right}))
    assert review(address, "c0", 0, answer_id="a0123")[0] == 409
    assert review(address, "c0", 7) == (400, b"score: Input should be less than or equal to 1.")
    assert not (tmp_path / "reviews.csv").exists()


def test_a_file_from_report_html_counts_as_soon_as_it_is_in_the_folder(view, tmp_path):
    address = view(make_run(tmp_path, questions(2), {"a": right}))
    assert every_id(address, outcome="failed") == []
    (tmp_path / "reviews (1).csv").write_text("model,case_id,score\na,c1,wrong\n")
    assert every_id(address, outcome="failed") == ["c1"]


def test_only_the_token_the_own_host_and_the_own_page_are_served(view, tmp_path):
    address = view(make_run(tmp_path, questions(1), {"a": right}))
    parts = urlsplit(address)
    root = f"http://{parts.netloc}/"
    assert parts.hostname == "127.0.0.1" and len(parts.path) > 30
    for refused in (root, f"{root}cases", f"{address[:-2]}/", f"{root}%C3%A9/"):
        assert fetch(refused)[0] == 403
    assert fetch(address, Host=f"127.0.0.1.example:{parts.port}")[0] == 403
    for origin in ("", "null", "http://other.example", "http://127.0.0.1:1"):
        assert review(address, "c0", 0, origin=origin)[0] == 403
    assert not (tmp_path / "reviews.csv").exists()
    status, headers, _ = fetch(address[:-1], Host=f"localhost:{parts.port}")
    policy = headers["Content-Security-Policy"]
    assert status == 200 and headers["X-Content-Type-Options"] == "nosniff"
    assert re.match(r"default-src 'none';.* script-src 'sha256-[^' ]+';.*ancestors 'none'", policy)


def test_no_file_is_served_but_the_images_of_a_run(view, tmp_path):
    results = tmp_path / "results"
    results.mkdir()
    make_run(tmp_path / "outside", questions(1), {"a": right})
    run = make_run(results / "run", [question(0, image=CHART)], {"a": right})
    (tmp_path / CHART).write_bytes(PNG)
    (run / "images").mkdir()
    (run / "images" / CHART).symlink_to(tmp_path / CHART)
    (run / "report.html").write_text("<script>planted</script>")
    address = view(results)
    for path in ("run/plan.jsonl", "..%2Foutside/", f"run/image?name={CHART}"):
        assert fetch(address + path)[0] == 404
    assert fetch(f"{address}run/image?name=../../../{CHART}")[0] == 404
    assert "planted" not in page(f"{address}run/report.html")


def test_a_folder_lists_its_runs_before_their_history_is_known(view, tmp_path, monkeypatch):
    monkeypatch.setattr(WatchedHistory, "_read", lambda *_: anyio.sleep_forever())
    monkeypatch.setattr(server, "_LONGEST_WAIT_S", 0)
    make_run(tmp_path / "night", questions(2), {"a": right})
    assert re.search('href="./night/".*will follow', page(view(tmp_path)), re.DOTALL)


def test_a_folder_of_runs_lists_each_and_says_which_cannot_be_read(view, tmp_path):
    make_run(tmp_path / "down", questions(2), {"a": lambda *_: ERROR})
    address = view(tmp_path)
    assert 'href="./down/"' in page(address) and "Leaderboard" not in page(address)
    make_run(tmp_path / "up #2", questions(2), {"a": right})
    (make_run(tmp_path / "torn", questions(2), {"a": right}) / "plan.jsonl").write_text("{")
    assert 'href="./up%20%232/"' in page(address) and "Leaderboard" in page(address)
    assert every_id(f"{address}up%20%232/") == ["c0", "c1"]
    assert "plan.jsonl is damaged" in page(f"{address}torn/")
    assert fetch(f"{address}torn/cases")[0] == 503


@pytest.fixture
def indexed(tmp_path, monkeypatch):
    """A run whose reports have left an index."""
    monkeypatch.setattr(write, "MOST_UNINDEXED_BYTES", 0)
    write_reports(varied_run(tmp_path, 30))
    return tmp_path


def test_a_large_run_opens_from_its_index_before_it_is_graded(view, indexed, monkeypatch):
    graded = view(varied_run(indexed / "twin", 30))
    expected = ask(graded, "cases", search="übung"), headline(graded)
    monkeypatch.setattr(WatchedRun, "_grade", lambda _: anyio.sleep_forever())
    address = view(indexed)
    assert (ask(address, "cases", search="übung"), headline(address)) == expected
    assert review(address, "c7", 1)[0] == 200 and every_id(address, outcome="reviewed") == ["c7"]
    assert "The scores will take them in" in page(address)


def test_an_index_holds_the_whole_summary_and_is_ignored_when_stale_or_damaged(indexed):
    stored = _open_stored(indexed)
    with StoredRun(indexed) as run:
        assert stored.summary == summarise_run(run)
    stored.close()
    sound = (indexed / INDEX_FILE).read_bytes()
    (indexed / INDEX_FILE).write_bytes(sound[:-100])
    assert _open_stored(indexed) is None
    (indexed / INDEX_FILE).write_bytes(sound)
    varied_run(indexed, 30)
    assert _open_stored(indexed) is None


def test_a_run_that_takes_long_to_grade_shows_how_far_that_has_got(view, tmp_path, monkeypatch):
    monkeypatch.setattr(WatchedRun, "_grade", lambda _: anyio.sleep_forever())
    monkeypatch.setattr(server, "_LONGEST_WAIT_S", 0)
    assert "<progress" in page(view(make_run(tmp_path, questions(1), {"a": right})))


def test_a_live_run_shows_its_progress_and_drops_it_when_it_ends(view, tmp_path):
    def answer_first(count):
        make_run(tmp_path, questions(9), {"a": knows(range(count), otherwise=None)})

    answer_first(2)
    address = view(tmp_path)
    assert "<progress" not in page(address)
    with locked(tmp_path):
        until(lambda: '<progress value="2" max="9"' in page(address))
        answer_first(5)
        until(lambda: '<progress value="5" max="9"' in page(address))
    until(lambda: "<progress" not in page(address))


def test_a_run_that_is_deleted_is_shown_as_it_was(view, tmp_path):
    address = view(make_run(tmp_path, questions(2), {"a": right}))
    assert every_id(address) == ["c0", "c1"]
    (tmp_path / "plan.jsonl").unlink()
    until(lambda: "cannot be read now" in page(address))
    assert every_id(address) == ["c0", "c1"]


def test_the_command_says_why_it_cannot_start(project):
    assert "results holds no run" in project.command("view", exits=2)
    make_run(project.folder / "run", questions(1), {"a": right})
    assert "holds no run" in project.command("view", "run/plan.jsonl", exits=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in project.command("view", "run", "--port", port, exits=2)


def test_the_command_finds_a_run_by_its_name_and_stops_on_ctrl_c(project):
    (project.folder / "results").mkdir()
    make_run(project.folder / "results" / "night", questions(1), {"a": right})
    process = project.spawn("view", "night", "--no-open")
    assert every_id(process.stdout.readline().split()[-1]) == ["c0"]
    process.send_signal(signal.SIGINT)
    project.finish(process)
