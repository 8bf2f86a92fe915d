"""report.html in a real browser."""

import pytest
from playwright.sync_api import expect

from avbench_async.case import Checks, NumberCheck
from avbench_async.report import browser
from avbench_async.store.images import write_images
from tests.engine.test_environments import pump, with_tank
from tests.report.nights import CHART, PNG, listed, picture
from tests.support.runs import (
    CHECKLIST,
    ERROR,
    FINAL,
    JUDGE,
    WRONG,
    knows,
    make_run,
    question,
    questions,
    right,
)
from tests.support.server import Say

EXCHANGE = [
    {
        "role": "assistant",
        "content": "Let me work it out.",
        "tool_calls": [{"id": "1", "name": "python", "arguments": {"code": "print(250 * 2)"}}],
    },
    {"role": "tool", "content": "500.0", "tool_name": "python"},
]


@pytest.fixture
def night(tmp_path):
    heading = Checks(numbers=(NumberCheck(value=108, mistakes={"ignored variation": 100}),))
    cases = [
        question(0, category="Weather", image=CHART, reference="500 ft", rubric="Reads it."),
        question(1, category="Weather", prompt="Cloud base?"),
        question(2, category="Navigation", checks=heading),
        question(3, category="Navigation"),
    ]
    first = {"answer": "Answer: 500", "reasoning": "Hmm.", "exchange": EXCHANGE, "latency_s": 4}
    replies = {
        "able": [first, "Answer: 501", "Answer: 100", "Answer: 503"],
        "a-name-as-long-as-" + "x" * 60: ["500?\nAnswer: 7", ERROR, WRONG, None],
    }
    scripts = {name: lambda c, _, own=own: own[int(c.id[1:])] for name, own in replies.items()}
    verdict = {"score": 0.9, "reason": "Clear and short."}
    make_run(tmp_path, cases, scripts, [FINAL, CHECKLIST, JUDGE], lambda *_: verdict)
    write_images(tmp_path, {CHART: PNG})
    return tmp_path


def test_the_filters_narrow_the_cases(visit, night):
    page = visit(night)
    expect(listed(page)).to_have_text(["c0", "c1", "c2", "c3"])
    for outcome, ids in {"error": ["c1"], "missed": ["c2"], "disputed": ["c0"]}.items():
        page.select_option("#filter-outcome", outcome)
        expect(listed(page)).to_have_text(ids)
    page.select_option("#filter-outcome", "failed")
    expect(listed(page)).to_have_text(["c0", "c2"])
    page.select_option("#filter-model", "able")
    expect(listed(page)).to_have_text(["c2"])
    page.select_option("#filter-outcome", "")
    page.select_option("#filter-topic", "Weather")
    expect(listed(page)).to_have_text(["c0", "c1"])
    page.fill("#filter-search", "CLOUD")
    expect(listed(page)).to_have_text(["c1"])
    expect(page.locator("#case-count")).to_contain_text("1 of 4 cases")


def test_a_case_shows_its_image_and_the_answers_side_by_side(visit, night):
    case = visit(night).locator(".case").first
    expect(case.locator("img")).to_have_js_property("naturalWidth", 900)
    for text in ("Sum 0?", "500 ft", "Reads it."):
        expect(case).to_contain_text(text)
    able, other = case.locator(".card").all()
    assert able.bounding_box()["y"] == other.bounding_box()["y"]
    expect(other).to_contain_text("Expected 500; read 7")
    expect(able.locator(".answer")).to_have_text("Answer: 500")
    able.get_by_text("Reasoning").click()
    able.get_by_text("Tool calls").click()
    for text in ("Hmm.", "Let me work it out.", "print(250 * 2)", "500.0", "Clear and short."):
        expect(able.get_by_text(text)).to_be_visible()


def test_the_heat_map_and_the_diagnosis_lead_to_their_answers(visit, night):
    page = visit(night)
    page.locator("#category tbody tr", has_text="Navigation").get_by_text("50%").click()
    expect(listed(page)).to_have_text(["c2", "c3"])
    expect(page.locator("#diagnosis")).to_contain_text("ignored variation in 1 of 1")
    page.get_by_role("link", name="ignored variation").click()
    expect(listed(page)).to_have_text(["c2"])
    expect(page.locator(".case")).to_contain_text("Known mistake: ignored variation")


@pytest.mark.parametrize("width", [340, 1400])
def test_the_page_fits_the_screen(visit, night, width):
    page = visit(night)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_markup_stays_text(visit, tmp_path):
    text = "\"'></script><!--<script><u>{{ 6 * 7 }}</u>&lt;"
    fields = dict.fromkeys(("id", "prompt", "category", "rubric", "reference", "difficulty"), text)
    cases = [question(0, **fields), question(1)]
    replies = {text: lambda case, _: ERROR | {"error": text} if case.id == "c1" else text}
    verdict = {"score": 1, "reason": text}
    page = visit(make_run(tmp_path, cases, replies, [JUDGE], lambda *_: verdict, name=text))
    for selector in (".answer", ".prompt", ".trouble samp", ".run b", ".card h3"):
        expect(page.locator(selector)).to_have_text(text)
    expect(page.locator("u")).to_have_count(0)


def test_a_large_run_shows_whole_cases_keeps_the_rare_ones_and_says_so(
    visit, tmp_path, monkeypatch
):
    monkeypatch.setattr(browser, "MOST_RESULTS", 60)
    replies = {"a": knows(range(398)), "b": lambda c, _: ERROR if c.id == "c399" else WRONG}
    page = visit(make_run(tmp_path, questions(400), replies))
    expect(page.locator("#left-out")).to_contain_text("60 of 800 results, from 30 cases")
    expect(page.locator("#left-out a")).to_have_attribute("href", "results.csv")
    expect(listed(page)).to_have_count(25)
    page.click("#more")
    assert listed(page).all_inner_texts()[28:] == ["c398", "c399"]
    listed(page).last.click()
    expect(page.locator(".case").last.locator(".result")).to_have_count(2)


def test_of_many_repeats_the_first_and_the_failed_are_shown(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(browser, "MOST_RESULTS", 4)
    replies = {"m": lambda case, repeat: ERROR if repeat == 40 else right(case)}
    page = visit(make_run(tmp_path, questions(1), replies, repeats=50))
    expect(page.locator(".result")).to_contain_text([f"repeat {n}" for n in (1, 2, 3, 4, 41)])
    expect(page.locator("#left-out")).to_contain_text("5 of 50 results")


def test_long_answers_keep_their_ends_and_the_page_its_size(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(browser, "MOST_TEXT_BYTES", 50_000)
    replies = {"m": lambda case, _: "Working. " * 5000 + "\nThe end."}
    page = visit(make_run(tmp_path, questions(8), replies))
    expect(page.locator(".answer")).to_contain_text("characters left out")
    expect(page.locator(".answer")).to_contain_text("The end.")
    expect(page.locator("#left-out")).to_contain_text("3 of 8 results")


def test_an_image_that_is_not_embedded_is_named(visit, tmp_path):
    page = visit(make_run(tmp_path, [question(0, image="gone.png")], {"m": right}))
    expect(page.locator(".case")).to_contain_text("images/gone.png")


def test_a_sample_gives_the_command_and_holds_each_of_its_images(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(browser, "MOST_RESULTS", 10)
    monkeypatch.setattr(browser, "MOST_IMAGE_BYTES", 2 * len(PNG))
    charts = dict(map(picture, range(30)))
    cases = [question(n, image=name, category="Charts") for n, name in enumerate(charts)]
    make_run(tmp_path, [*cases, *questions(60)[30:]], {"m": right})
    write_images(tmp_path, charts)
    page, command = visit(tmp_path, "#cases?topic=Charts"), f"avbench view {tmp_path.name}"
    expect(page.locator("#case-count")).to_contain_text(f"The whole list: {command}")
    held = listed(page).all_inner_texts()
    page.locator(".case:not([open]) > summary").evaluate_all("all => all.forEach(s => s.click())")
    expect(page.locator(".case img")).to_have_count(len(held))
    assert 2 <= len(held) < 10
    absent = next(case.id for case in cases if case.id not in held)
    page.goto(page.url.partition("#")[0] + f"#cases?case={absent}")
    expect(page.locator("#case-notice")).to_contain_text(f"Open it with: {command}")


def test_a_link_opens_its_case_when_the_filter_no_longer_fits(visit, tmp_path):
    make_run(tmp_path, questions(3), {"m": lambda case, _: ERROR if case.id == "c0" else WRONG})
    page = visit(tmp_path, "#cases?outcome=error&open=c1")
    expect(page.locator(".case[open] > summary > b")).to_have_text(["c1"])
    expect(page.locator("#case-notice")).to_contain_text("c1 does not fit these filters now")
    page.goto(page.url.replace("c1", "c9"))
    expect(page.locator("#case-notice")).to_contain_text("no result for a case c9")
    expect(page.locator(".case[open]")).to_have_count(0)


def test_the_timeline_marks_the_step_that_went_wrong(project, serve, visit):
    server = serve(lambda _: Say(calls=[pump(1), pump(10**6), ("close", {})]))
    # In a process of its own, since the browser holds this one's event loop.
    project.finish(with_tank(project, server.endpoint()).spawn("run", "bench.toml"))
    (row,) = project.results()["results"]
    page = visit(project.runs()[0])
    page.get_by_role("link", name=row["case_id"]).first.click()
    expect(page.locator(".step > b:first-child")).to_have_text(["pump", "pump", "close"])
    expect(page.locator(".step .reply").first).to_have_text('{"litres":1}')
    wrong = page.locator(".step.wrong")
    expect(wrong).to_have_attribute("data-step", "2")
    expect(wrong).to_contain_text("it spilt")
