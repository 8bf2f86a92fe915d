"""The viewer's page in a real browser."""

import threading

import pytest
from playwright.sync_api import expect

from avbench_async.report import write_reports
from avbench_async.report.filters import OUTCOMES
from tests.report.nights import ask, every_id, listed, varied_run
from tests.support import project as projects
from tests.support.runs import knows, make_run, questions
from tests.support.server import correct

expect.set_options(timeout=20_000)


@pytest.fixture
def watch(view, tab):
    """Starts the viewer on a folder, and opens its page."""

    def watch(folder, fragment=""):
        tab.own = view(folder)
        tab.goto(tab.own + fragment)
        return tab

    yield watch
    tab.goto(tab.own + "version")  # so that the page does not outlive its server


def test_the_file_and_the_viewer_list_the_same_cases(visit, view, tmp_path):
    page, address = visit(varied_run(tmp_path)), view(tmp_path)
    others = {}, {"model": "b"}, {"model": "a", "rival": "c"}
    chosen = [{"outcome": outcome, **more} for outcome in ("", *OUTCOMES) for more in others]
    chosen += [{"search": text} for text in ("C1", "ÜBUNG", "fair", "sum 4", "no byte", "sign")]
    chosen += [{"topic": "Fuel", "family": "f2"}, {"mistake": "wrong sign"}, {"model": "nobody"}]
    pages = page.evaluate("all => all.map(filters => source.list(filters))", chosen)
    for filters, in_file in zip(chosen, pages, strict=True):
        found = [
            (each["cases"], each["results"], [row["case"]["id"] for row in each["rows"]])
            for each in (in_file, ask(address, "cases", **filters))
        ]
        assert found[0] == found[1], filters


def test_a_phone_in_dark_mode_pages_searches_and_shows_images(watch, tab, tmp_path):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(color_scheme="dark")
    page = watch(varied_run(tmp_path), "#cases?open=c59")
    expect(page.locator(".case[open] img")).to_have_js_property("naturalWidth", 900)
    expect(page.locator(".case[open] > summary")).to_be_focused()
    expect(page.locator(".worst li")).to_have_count(4)
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for count in (51, 60):
        page.click("#more")
        expect(listed(page)).to_have_count(count)
    page.fill("#filter-search", "c4")
    expect(listed(page)).to_have_text(["c4", *(f"c4{n}" for n in range(10))])


def test_reviews_by_keyboard_and_in_two_tabs_are_saved_and_change_the_score(watch, tmp_path):
    first = watch(make_run(tmp_path, questions(4), {"m": knows({})}), "#cases?open=c1")
    second = first.context.new_page()
    second.goto(first.url)
    expect(first.locator(".case[open] > summary")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        first.keyboard.press(key)
    expect(first.get_by_role("button", name="Right")).to_have_attribute("aria-pressed", "true")
    expect(first.locator("#ranking li:not(.heading) .score")).to_have_text("25.0%")
    expect(first.locator("#review-bar")).to_contain_text("m 25.0%")
    first.keyboard.press("Tab")
    first.keyboard.press("Tab")
    first.keyboard.type("Fine.")
    first.keyboard.press("Enter")
    expect(second.locator(".overruled")).to_contain_text("Fine.")
    second.get_by_role("button", name="Right").click()
    second.locator(".case > summary").last.click()
    second.locator(".case").last.get_by_role("button", name="Right").click()
    expect(first.locator("#ranking li:not(.heading) .score")).to_have_text("50.0%")
    second.close()
    reviews = write_reports(tmp_path).reviews
    assert [(each.case_id, each.note) for each in reviews] == [("c1", "Fine."), ("c3", "")]

    first.route("**/reviews", lambda route: route.abort())
    first.get_by_role("button", name="Wrong").click()
    expect(first.locator(".review")).to_contain_text("Not saved. The viewer does not answer.")
    expect(first.get_by_role("button", name="Wrong")).to_have_attribute("aria-pressed", "false")
    first.noise.clear()


def test_a_live_race_is_followed_and_reviewed_while_it_runs(watch, project, serve):
    gate, asked = threading.Event(), []

    def script(request):
        asked.append(request)
        if len(asked) > 170:
            gate.wait(60)
        return correct(request) if request.model == "good" or len(asked) % 8 else "Answer: 1"

    server = serve(script, models=["good", "poor"])
    models = [projects.model("good"), projects.model("poor")]
    project.write(projects.questions(400), models=models, endpoints={"a": server.endpoint()})
    process = project.spawn("run", "bench.toml", "--settle")
    projects.until(lambda: len(asked) > 170)
    page = watch(project.runs()[0])
    expect(page.locator(".progress li")).to_contain_text(["in the race", "in the race"])
    expect(page.locator("#gaps polyline")).to_have_count(1)
    page.locator(".newest a").first.click()
    expect(listed(page)).to_have_count(1)
    page.get_by_role("button", name="Right").first.click()
    expect(page.locator("header")).to_contain_text("1 review")
    gate.set()
    project.finish(process)
    expect(page.locator("#live")).to_have_text("")
    results = project.results()
    expect(page.locator("h1")).to_contain_text(results["verdict"][:12])
    assert len(results["reviews"]) == 1 and len(every_id(page.own)) == results["cases"]
