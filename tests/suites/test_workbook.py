import io
import zipfile
from datetime import date, time, timedelta

import openpyxl
import pytest

from avbench_async.case import NumberCheck
from tests.suites.loading import load, problem

HEADER = ["Question", "Answer"]


def workbook(*sheets, style=None, hidden=(), merged=()):
    """A file with these sheets. `style` is the number format of the first sheet's cell B2."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for at, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{at}")
        sheet.sheet_state = "hidden" if at in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book["S0"].merge_cells(cells)
    if style:
        book["S0"]["B2"].number_format = style
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def edited(content, old, new):
    """A workbook with its XML as another program would have written it."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(file, "w") as after:
        parts = {name: before.read(name) for name in before.namelist()}
        assert any(old in part for part in parts.values())
        for name, part in parts.items():
            after.writestr(name, part.replace(old, new))
    return file.getvalue()


def test_a_sheet_reads_as_the_same_table_in_csv(tmp_path):
    rows = [["Quiz"], [], [None, "ID", " question", "Answer", "Added"]]
    rows += [
        [None, 1.0, "Mass?_x000D_\nIn lb. ", "1,250 lb", date(2026, 1, 2)],
        [],
        [None, 2, "Mach?", 0.785],
    ]
    text = 'id,question,answer\n1,"Mass?\nIn lb.","1,250 lb"\n2,Mach?,0.785\n'
    assert load(tmp_path, {"q.xlsx": workbook(rows)}) == load(tmp_path, {"q.csv": text})


@pytest.mark.parametrize(
    ("value", "style", "expected"),
    [
        (1.125, "0.000", NumberCheck(1.125, 0.0005)),
        (1250, "#,##0", NumberCheck(1250, 0.5)),
        (250 / 110 * 60, "0", NumberCheck(136, 0.5)),
        (2.5, "0", NumberCheck(3, 0.5)),
        (1.5, "0.00", NumberCheck(1.5, 0.005)),
        (1.5, "0.0#", NumberCheck(1.5)),
        (-1234.56, r"#,##0.0_);[Red]\(#,##0.0\)", NumberCheck(-1234.6, 0.05)),
        (12.34, '0 "kt"', NumberCheck(12, 0.5, unit="kt")),
        (12, r"General\ \k\t", NumberCheck(12, unit="kt")),
        (350, '"FL"000', NumberCheck(35_000, 50, unit="ft")),
        (19.999, "[$€-407] #,##0.00", NumberCheck(20, 0.005)),
        (12_345, '#,##0, "t"', NumberCheck(12, 0.5, unit="t")),
        (12_345, "0.0E+00", NumberCheck(12_000, 500)),
        (0.5, "# ?/?", NumberCheck(0.5)),
        (1.1 * 3, None, NumberCheck(3.3)),
        (0.07, "0%", NumberCheck(7, unit="%")),
        (0.4567, "0%", NumberCheck(46, 0.5, unit="%")),
        (7, '0"%"', NumberCheck(7, unit="%")),
        (90, "000", NumberCheck(90)),
        (time(1, 30), None, NumberCheck(90, unit="min")),
        (timedelta(hours=26, seconds=30), None, NumberCheck(1560.5, unit="min")),
    ],
)
def test_a_cell_means_what_its_author_sees(tmp_path, value, style, expected):
    (one,) = load(tmp_path, {"q.xlsx": workbook([HEADER, ["Q?", value]], style=style)}).cases
    assert one.checks.numbers == (expected,)


@pytest.mark.parametrize(
    ("value", "cause"),
    [(date(2026, 1, 2), "date 2026-01-02"), ("=1+1", "formula"), ("#DIV/0!", "#DIV/0!")],
)
def test_a_spoilt_reference_is_refused_with_any_scorer(tmp_path, value, cause):
    message = problem(tmp_path, {"q.xlsx": workbook([HEADER, ["Q?", value]])}, needs_checks=False)
    assert message.startswith("q.xlsx: row 2: reference: ") and cause in message


def test_a_formula_gives_its_stored_value(tmp_path):
    content = workbook([[*HEADER, "Mine"], ["Q?", "=1+1", "=2+2"]])
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        empty = b"<v />" if b"<v />" in archive.read("xl/worksheets/sheet1.xml") else b"<v></v>"
    content = edited(content, b"1+1</f>" + empty, b"1+1</f><v>2</v>")
    assert load(tmp_path, {"q.xlsx": content}).cases[0].checks.numbers == (NumberCheck(2),)


def test_a_wrong_stated_size_loses_no_rows(tmp_path):
    content = edited(workbook([HEADER, ["A?", 1], ["B?", 2]]), b"A1:B3", b"A1:A1")
    assert len(load(tmp_path, {"q.xlsx": content}).cases) == 2


def test_every_visible_sheet_with_a_header_is_read(tmp_path):
    sheets = [["Topic", "Unit"], ["Fuel", "gal"]], *([HEADER, [q, 1]] for q in ["A?", "B?", "C?"])
    suite = load(tmp_path, {"q.xlsx": workbook(*sheets, hidden=[2])})
    assert [c.prompt for c in suite.cases] == ["A?", "C?"]


def test_a_merged_cell_counts_for_each_question_beside_it(tmp_path):
    rows = [["Quiz"], [*HEADER, "Topic"], ["A?", 1, "Fuel"], ["B?", 2], [], ["C?", 3]]
    suite = load(tmp_path, {"q.xlsx": workbook(rows, merged=["A1:C1", "C3:C5"])})
    assert [c.category for c in suite.cases] == ["Fuel", "Fuel", "General"]


def test_a_mistake_names_its_sheet(tmp_path):
    content = workbook([HEADER, ["A?", 1]], [HEADER, ["B?"]])
    assert "sheet 'S1', row 2" in problem(tmp_path, {"q.xlsx": content})


def test_what_is_no_workbook_is_refused(tmp_path):
    assert "Excel workbook" in problem(tmp_path, {"q.xlsx": "content,reference\nA?,1"})
    assert "no header" in problem(tmp_path, {"q.xlsx": workbook([["A?", 1]])})


def test_a_workbook_that_unpacks_out_of_all_proportion_is_not_opened(tmp_path):
    with zipfile.ZipFile(tmp_path / "q.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 60 * 2**20)
    assert "unpacks to 60 MB" in problem(tmp_path, {"q.xlsx": None})


def test_options_are_sent_as_their_cells_show_them(tmp_path):
    content = workbook([["Question", "A", "B", "Answer"], ["Q?", 2 / 3, 1, "A"]], style="0.00")
    assert load(tmp_path, {"q.xlsx": content}).cases[0].choices == ("0.67", "1")


def test_a_header_may_hold_an_instruction(tmp_path):
    header = ["Question - max 120 characters", "Answer 1 (max 75)", "Answer 2 (max 75)"]
    rows = [[*header, "Correct answer(s) - choose at least one"], ["Which?", "Vx", "Vy", 2]]
    (one,) = load(tmp_path, {"q.xlsx": workbook(rows)}).cases
    assert (one.choices, one.reference) == (("Vx", "Vy"), "Vy")


def test_sheets_that_each_count_from_1_load_together(tmp_path):
    content = workbook(*([["id", *HEADER], [1, question, 2]] for question in ["A?", "B?"]))
    assert [c.id for c in load(tmp_path, {"q.xlsx": content}).cases] == ["1", "q.xlsx/S1:1"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b'<row r="2000000000"><c><v>1</v></c></row>', "1,048,576 rows"),
        (b'<row r="3"><c r="XFD3"><v>1</v></c></row>', "limit is 2,000"),
        (b'<row r="1048576"><c r="XFD1048576" s="0"/></row>', None),
    ],
)
def test_a_far_cell_is_refused_unless_it_is_empty(tmp_path, row, cause):
    files = {
        "q.xlsx": edited(workbook([HEADER, ["A?", 1]]), b"</sheetData>", row + b"</sheetData>")
    }
    assert cause in problem(tmp_path, files) if cause else len(load(tmp_path, files).cases) == 1
