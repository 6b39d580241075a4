import csv
import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablestream.cli.spreadsheet import csv_text, print_table, to_csv


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" \u200b=1", " \u200b'=1"),
        ("＝1", "'＝1"),
        ("a;=1", "a;'=1"),
        ('a,"=1', "a,\"'=1"),
        ("\t=1", "\ufffd=1"),
        ("a\r\n=1", "a\ufffd\ufffd=1"),
    ],
)
def test_text_that_could_start_a_formula_is_guarded(text, written):
    assert csv_text(text) == written


@pytest.mark.parametrize("text", ["Anne-Marie", "O'Neil, Jo", "李雷", "می\u200cخواهم", "a=b", ""])
def test_ordinary_names_come_back_unchanged(text):
    assert list(csv.reader(io.StringIO(to_csv(["name", "n"], [[text, 1]])))) == [["name", "n"], [text, "1"]]


def test_numbers_stay_numbers_and_headers_are_guarded_too():
    assert to_csv(["=a", "b", "c", "d"], [[-3, -0.125, True, None]]) == "'=a,b,c,d\n-3,-0.125,yes,\n"


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.text("=+-@＝a1 ,;\t\r\n\"'", max_size=6), min_size=2, max_size=2), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whichever_separator_the_file_is_opened_with(row, separator):
    cells = [cell for line in csv.reader(io.StringIO(to_csv(["a", "b"], [row])), delimiter=separator) for cell in line]
    assert not [cell for cell in cells if unicodedata.normalize("NFKC", cell).lstrip().startswith(tuple("=+-@"))]


def test_a_table_shows_markup_as_it_was_typed_and_no_terminal_commands():
    out = io.StringIO()
    print_table(["[b]name"], [["[red]x[/nope] :smile:"], ["\x1b[2J\u202eab"]], "[i]title", out)
    assert all(text in out.getvalue() for text in ("[b]name", "[red]x[/nope] :smile:", "[i]title", "\ufffd[2J\ufffdab"))


def test_a_terminal_that_lacks_a_script_still_gets_the_table():
    out = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    print_table(["name", "n"], [["李雷", 1.5]], file=out)
    out.seek(0)
    assert ["??", "|", "1.50"] in [line.strip("|\n").split() for line in out]
