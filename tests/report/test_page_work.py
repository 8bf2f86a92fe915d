"""Working in report.html: its address, rendered answers, reviews and printing."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from avbench_async.case import CASE
from avbench_async.report import write_reports
from tests.report.nights import listed
from tests.support.runs import WRONG, knows, make_run, question, questions


def rivals(folder, count=6):
    cases = [
        question(n, family=f"f{n % 2}", difficulty="hard" if n else "easy") for n in range(count)
    ]
    return make_run(folder, cases, {"a": knows({0, 1, 2, 3}), "b": knows({0, 4})})


def test_a_pair_opens_its_wins_and_losses_side_by_side(visit, tmp_path):
    page = visit(rivals(tmp_path))
    page.locator("#pairs a[href*='outcome=won']").click()
    expect(listed(page)).to_have_text(["c1", "c2", "c3"])
    expect(page.locator(".case[open] .card h3")).to_have_text(["a", "b"])
    expect(page.locator("#case-count")).to_be_in_viewport()
    page.locator("#pairs a[href*='outcome=lost']").click()
    expect(listed(page)).to_have_text(["c4"])


def test_the_address_survives_a_reload_and_back(visit, tmp_path):
    page = visit(rivals(tmp_path))
    page.select_option("#filter-family", "f1")
    page.select_option("#filter-outcome", "missed")
    page.reload()
    expect(listed(page)).to_have_text(["c5"])
    page.go_back()
    expect(listed(page)).to_have_text(["c1", "c3", "c5"])
    expect(page.locator("#filter-outcome")).to_have_value("")
    page.get_by_role("link", name="Link to this case").click()
    page.reload()
    expect(listed(page)).to_have_text(["c1"])


def test_cells_and_weak_skills_lead_to_their_cases(visit, tmp_path):
    page = visit(rivals(tmp_path))
    page.locator("#difficulty tbody tr", has_text="easy").locator("a").first.click()
    expect(listed(page)).to_have_text(["c0"])
    page.get_by_role("link", name="f1 0% of 3").click()
    expect(listed(page)).to_have_text(["c1", "c3", "c5"])
    expect(page.locator(".mark").first).to_have_attribute("aria-label", "a: passed")


def test_show_more_keeps_the_keyboard_in_the_list(visit, tmp_path):
    page = visit(rivals(tmp_path, 30))
    page.locator("#more").press("Enter")
    expect(page.locator(".case > summary").nth(25)).to_be_focused()


def test_an_answer_is_rendered_with_nothing_fetched_and_its_value_marked(visit, tmp_path):
    answer = (
        "It\u00e2\u0080\u0099s \x7f **easy**: \\(\\frac{1000}{2}\\) <img src=x.png> ![a](y.png) "
        "[b](javascript:alert(1))\n\nAnswer: 500"
    )
    page = visit(make_run(tmp_path, questions(1), {"m": lambda *_: answer}))
    shown = page.locator(".answer")
    expect(shown.locator("strong")).to_have_text("easy")
    expect(shown.locator("mfrac")).to_have_count(1)
    expect(shown.locator("img, a")).to_have_count(0)
    expect(shown.locator("mark")).to_have_text("500")
    page.get_by_role("button", name="Raw text").click()
    expect(shown).to_contain_text("**easy**: \\(\\frac")


def test_the_value_that_was_read_is_marked_in_real_replies(visit, tmp_path):
    path = Path(__file__).parents[1] / "scoring" / "real_replies.jsonl"
    rows = [row for row in map(json.loads, path.read_text("utf-8").splitlines()) if row["passes"]]
    asked = (
        {"id": str(n), "prompt": r["prompt"], "checks": r["checks"]} for n, r in enumerate(rows)
    )
    cases = list(map(CASE.validate_python, asked))[:20]
    page = visit(make_run(tmp_path, cases, {"m": lambda case, _: rows[int(case.id)]["answer"]}))
    page.locator(".case:not([open]) > summary").evaluate_all("all => all.forEach(s => s.click())")
    expect(page.locator(".answer:has(mark.passed)")).to_have_count(len(cases))


def mark(page, case_id, label="Right"):
    page.evaluate(f"location.hash = '#cases?case={case_id}'")
    expect(listed(page)).to_have_text([case_id])
    page.get_by_role("button", name=label).click()


def save(page, folder):
    """Save the page's marks, put the file in the run folder, and rebuild the reports."""
    with page.expect_download() as download:
        page.click("#save-reviews")
    download.value.save_as(folder / download.value.suggested_filename)
    return {review.case_id: review for review in write_reports(folder).reviews}


def test_a_mark_survives_a_reload_and_its_saved_file_changes_the_score(visit, tmp_path):
    page = visit(make_run(tmp_path, questions(3), {"m": knows({})}))
    page.get_by_role("button", name="Right").click()
    page.get_by_placeholder("Note").fill('=1+1, "fine"')
    page.reload()
    page.fill("#reviewer", "Ana")
    assert save(page, tmp_path)["c0"].note == '=1+1, "fine"'
    assert "\"'=1+1" in (tmp_path / "reviews.csv").read_text("utf-8")
    page.reload()
    expect(page.locator(".overruled")).to_contain_text("Reviewed by Ana")
    expect(page.locator("#review-bar")).to_be_hidden()
    mark(page, "c1")
    page.fill("#reviewer", "Bo")
    mark(page, "c2")
    mark(page, "c0", "Undo")
    names = {case_id: review.reviewer for case_id, review in save(page, tmp_path).items()}
    assert names == {"c1": "Ana", "c2": "Bo"}


def test_two_tabs_only_ever_add_to_the_reviews_in_the_folder(visit, tmp_path):
    make_run(tmp_path, questions(7), {"m": knows({})})
    (tmp_path / "reviews.csv").write_text("model,case_id,score\nm,c5,0,5\nm,c6,right\n")
    first = visit(tmp_path)
    second = first.context.new_page()
    second.goto(first.url)
    for page, case_id in (first, "c0"), (second, "c0"), (first, "c1"), (first, "c2"):
        mark(page, case_id)
    assert sorted(save(first, tmp_path)) == ["c0", "c1", "c2", "c6"]
    first.reload()
    mark(first, "c3")
    mark(second, "c4")
    expect(second.locator("#review-count")).to_contain_text("5 reviews")
    assert sorted(save(second, tmp_path)) == ["c0", "c1", "c2", "c3", "c4", "c6"]
    lines = (tmp_path / "reviews.csv").read_text("utf-8").splitlines()
    assert len(lines) == 8 and lines[1].startswith("m,c5,0,")

    # A row that is deleted, and a mark whose answer is replaced, do not come back.
    (tmp_path / "reviews.csv").write_text("\n".join(lines[:3] + lines[4:]), "utf-8")
    make_run(tmp_path, questions(7), {"m": lambda case, _: WRONG + "1" * (case.id == "c1")})
    write_reports(tmp_path)
    first.reload()
    expect(first.locator("#review-bar")).to_be_hidden()
    mark(first, "c5")
    assert sorted(save(second, tmp_path)) == ["c2", "c3", "c4", "c5", "c6"]
    assert (tmp_path / "reviews.csv").read_text("utf-8").count("m,c1,") == 1


def test_the_first_screen_has_plain_words_and_prints_on_one_page(visit, tmp_path):
    cases = [question(n, family=f"family_{n % 30}", prompt="Long. " * 200) for n in range(90)]
    page = visit(make_run(tmp_path, cases, {f"m{n}": knows(range(10 * n)) for n in range(1, 9)}))
    seen = page.locator("header").inner_text() + page.locator("#ranking").inner_text()
    assert not re.search("Holm|cluster|adjusted", seen)
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
    expect(page.locator(".worst li")).to_have_count(4)


def test_the_dots_of_many_models_do_not_overlap_and_the_chart_enlarges(visit, tmp_path):
    replies = {f"m{n}": lambda *_: {"answer": "Answer: 500", "latency_s": 1} for n in range(60)}
    page = visit(make_run(tmp_path, questions(1), replies))
    dots = page.locator(".point").evaluate_all("all => all.map(g => g.getAttribute('transform'))")
    assert len(set(dots)) == 60
    page.locator(".scatter .zoom").first.click()
    expect(page.locator("#zoom svg")).to_be_visible()
