import json
from collections import Counter
from itertools import combinations

import pytest
from typer.testing import CliRunner

from tablestream.cli.tournament import app, parsing
from tablestream.errors import PlainError
from tablestream.tournaments.rosters.columns import Choice
from tablestream.tournaments.rosters.roster import parse_roster
from tablestream.tournaments.rosters.text import BadRoster, decode_roster

ROSTER = 'name,rating,club\nZoë Müller,1612.5,Köln\n"Silva, João",1540,\nRenée,,Köln\n'
ENTRANTS = [("Zoë Müller", 1612.5, "Köln"), ("Silva, João", 1540, ""), ("Renée", None, "Köln")]


def read(data, encoding=None):
    text, _ = decode_roster(data if isinstance(data, bytes) else data.encode(), encoding)
    return [(row.name, row.rating, row.club) for row in parse_roster(text)]


@pytest.mark.parametrize(
    "data",
    [
        *(ROSTER.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        ROSTER.encode("mac_roman"),
        ROSTER.encode("utf-32"),
        *(f"Łódź Open\n{ROSTER}".encode(name) for name in ("utf-16-le", "utf-16-be")),
        f"{ROSTER}\x1a",
        f"BMW Open\n{ROSTER}",
        ROSTER.replace("\n", "\r\n"),
        ROSTER.replace("\n", "\r"),
        ROSTER.replace("ë", "e\u0308"),
        'Name;Rating;Club\nZoë Müller;1.612,5;Köln\nSilva, João;1 540;-\nRenée;n/a;"Köln"',
        "sep=\t\nCLUB\tPlayer name \tRating (Elo)\tPaid\nKöln\t Zoë  Müller\t1612.5\n\tSilva, João\t1,540\nKöln\tRenée",
        "Spring Cup, 2031\nName\n,,\n" + ROSTER.replace("\nRenée", "\n\n , ,\nname,rating,club\nRenée") + ",,\n",
        f"```csv\n{ROSTER}```\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(data):
    assert read(data) == ENTRANTS


def test_in_a_single_column_a_comma_is_part_of_the_name():
    assert [name for name, *_ in read('name\nSilva, João\n"Lee, Ann"\n\'=Bob\n')] == ["Silva, João", "Lee, Ann", "=Bob"]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Begoña Muñoz", "Íñigo Peña"]),
        ("cp1251", ["Ann", "Мария"]),
        ("cp1253", ["Ελένη Παπαδοπούλου", "Νίκος Γεωργίου"]),
        ("cp932", ["佐藤 さくら", "鈴木 太郎"]),
        ("cp949", ["김민준", "이서연"]),
        ("gb18030", ["王小明", "张伟", "李娜"]),
        ("big5", ["陳怡君", "林志明"]),
    ],
)
def test_a_legacy_encoding_is_recognised(encoding, names):
    assert [name for name, *_ in read("\r\n".join(["name", *names]).encode(encoding))] == names


def test_one_accent_at_the_end_of_a_long_roster_is_read():
    names = [*(f"Player {n}" for n in range(20_000)), "Renée"]
    assert [read("\n".join(["name", *names]).encode(name))[-1][0] for name in ("utf-8", "cp1252")] == ["Renée"] * 2


def test_an_encoding_that_is_not_recognised_can_be_named():
    assert read("name\nŁukasz Żółć\n".encode("cp1250"), "cp1250") == [("Łukasz Żółć", None, "")]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("utf-8", "Line 2 isn't utf-8"), ("klingon", "no encoding called"), ("hex", "no encoding")],
)
def test_a_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(BadRoster, match=message):
        read(ROSTER.encode("cp1252"), encoding)


@pytest.mark.parametrize(
    ("data", "encoding", "warned"),
    [
        (ROSTER.encode("cp1252"), None, True),
        (ROSTER.encode("cp1252"), "cp1252", False),
        (ROSTER.encode(), None, False),
        (ROSTER.encode("utf-16"), None, False),
        (b"name\nAnn\n", None, False),
    ],
)
def test_the_organiser_is_told_when_the_encoding_is_a_guess(tmp_path, capsys, data, encoding, warned):
    (tmp_path / "roster.csv").write_bytes(data)
    parsing.read_roster(tmp_path / "roster.csv", Choice(encoding=encoding))
    assert ("If names look wrong, give --encoding" in capsys.readouterr().err) == warned


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("name\nAnn\n\nBob\nANN\n", "Line 5: 'ANN' is on line 2 too"),
        ("name;rating\nAnn;1.500\nBob;980\n", "Line 2: the rating '1.500' could be 1.5 or 1500"),
        ("name,rating\nAnn,1500\nBob,good\n", "Line 3: the rating 'good' isn't a number"),
        ("name,rating\nAnn,inf\n", "Line 2: the rating 'inf'"),
        ("name,club\nAnn,Cork\nSilva, João,Porto\n", "Line 3 has more cells"),
        ("name,club\nAnn,Cork\n,Porto\n", "Line 3: the name must not be empty"),
        ('name,club\n"Ann,Cork\nBob,Porto\n', "Line 2 opens a double quote"),
        ("Cup\nname,club,Name\nAnn,Cork,Lee\n", "Line 2: both 'name' and 'Name'"),
        ("name,rating\nAnn,1\nTotal,1\n", "Line 3 looks like a row of totals"),
        ("name\nAnn\x1b[31m\n", "Line 2: the name must not contain control characters"),
        ("name\nAnn\0\n", "Line 2: the name must not contain control characters"),
        ("name\n" + "a" * 65, "Line 2: the name must be at most 64"),
        ("name\nZoë\n".encode() + "Renée\n".encode("cp1252"), "Line 3 isn't UTF-8"),
        (b"\xef\xbb\xbfname\n" + "Renée\n".encode("cp1252"), "Line 2 isn't UTF-8"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "Line 1 isn't UTF-8"),
        ("Ann,1\nBob,2\n", "header with a `name` column"),
        ("name\n", "nobody below the header on line 1"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line(data, message):
    with pytest.raises(BadRoster) as raised:
        read(data)
    assert message in str(raised.value)


def plan(tmp_path, names, *flags):
    (tmp_path / "roster.csv").write_text("\n".join(["name", *names]))
    return CliRunner().invoke(app, ["plan", str(tmp_path / "roster.csv"), *flags], catch_exceptions=False).stdout


def test_plan_prints_rounds_of_tables_of_names_as_json(tmp_path):
    names, flags = [f"P{n}" for n in range(16)], ["--table-size", "4", "--rounds", "5", "--seed", "7", "--json"]
    printed = json.loads(plan(tmp_path, names, *flags))
    pairs = Counter(pair for tables in printed["rounds"] for table in tables for pair in combinations(sorted(table), 2))
    assert (list(printed), pairs) == (["rounds"], Counter(combinations(sorted(names), 2)))
    assert json.loads(plan(tmp_path, names, *flags)) == printed


def test_plans_sheet_tells_of_byes_and_repeats_and_its_csv_holds_no_formula(tmp_path):
    names, flags = ["=1+1", "B", "C", "D"], ["--table-size", "3", "--min-table-size", "3", "--rounds", "2"]
    sheet = plan(tmp_path, names, *flags)
    assert (sheet.count("Bye: "), "1 meeting between people who have met before." in sheet) == (2, True)
    assert plan(tmp_path, names, *flags, "--csv").count(",'=1+1\n") == 2


def test_a_length_of_time_needs_its_unit():
    assert [parsing.duration("--x", typed).seconds for typed in ("90s", "1h30m", "1.5 hours", "2d", "0")] == [
        90,
        5400,
        5400,
        172_800,
        0,
    ]
    for typed in ("90", "5ms", "-1m", ""):
        with pytest.raises(PlainError, match="with a unit"):
            parsing.duration("--x", typed)
