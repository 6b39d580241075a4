from datetime import datetime

import pytest

from tablestream.tournaments.rosters.columns import Choice
from tablestream.tournaments.rosters.roster import Row, read_file
from tests.unit.tournaments.workbooks import ods, ods_cell, xlsx, zipped

SIGNED = datetime.fromisoformat("2031-05-17 18:00")
SHEET = [
    [],
    [],
    [None, "Signed up", "Your name", "Rating", "Club"],
    [None, SIGNED, "Zoë", 25.125, 1860],
    [None, SIGNED, "Ivo", 1500, None, "paid"],
]
FAR_APART = '<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'


def repeated(text, rows, columns):
    return f'<table:table-row table:number-rows-repeated="{rows}">{ods_cell(text, columns)}</table:table-row>'


@pytest.mark.parametrize("write", [xlsx, ods])
def test_a_workbook_is_read_as_it_is_shown_with_its_own_row_and_column_numbers(write):
    roster = read_file(write({"Read me": [["Thanks for entering"]], "Blank": [], "Entries": SHEET}), Choice())
    assert roster.rows == [Row(4, "Zoë", 25.125, "1860"), Row(5, "Ivo", 1500)]
    assert (roster.columns.name, roster.ignored(), roster.records[0].cell(1)) == ([2], [1, 5], "2031-05-17 18:00:00")
    assert roster.notes == ["The sheet 'Entries' was read, and not 'Read me'."]


def test_a_hidden_sheet_is_passed_over_and_another_can_be_chosen():
    book = xlsx({name: [["Name"], [f"{name}'s"]] for name in ("Old", "May", "June")}, hidden=["Old"])
    assert [read_file(book, Choice(sheet=name)).rows[0].name for name in ("", "june")] == ["May's", "June's"]
    assert str(read_file(book, Choice(sheet="July")).problem).endswith("This workbook has 'May', 'June'.")


@pytest.mark.parametrize(
    "write",
    [
        lambda: xlsx({"Sheet": FAR_APART}),
        lambda: xlsx({"Sheet": FAR_APART.replace("XFD", "BZ")}),
        lambda: xlsx({"Sheet": " " * 65_000_000}),
        lambda: ods({"Sheet": repeated("x" * 10_000, 1000, 1000)}),
        lambda: ods({"Sheet": repeated("x", 6000, 100)}),
    ],
    ids=["corners", "gigabytes", "padding", "long cells", "many cells"],
)
def test_a_small_workbook_that_would_expand_hugely_is_refused(write):
    assert len(data := write()) < 100_000
    assert "too large to read" in str(read_file(data, Choice()).problem)


def test_a_huge_sheet_after_the_roster_does_no_harm():
    assert len(read_file(xlsx({"Entries": SHEET, "Scratch": FAR_APART}), Choice()).rows) == 2


@pytest.mark.parametrize("data", [xlsx({"Entries": SHEET})[:300], zipped({"word/document.xml": "<a/>"})])
def test_what_only_starts_like_a_workbook_is_refused(data):
    assert "damaged, or isn't a spreadsheet" in str(read_file(data, Choice()).problem)
