"""`tablestream leaderboard` and `tablestream hall-of-fame`."""

import csv
import io
import json

import pytest

from tablestream.errors import PlainError
from tests.unit.scoring.matches import AI, finished, voyage


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if any(c.isalnum() for c in line)]


@pytest.fixture
async def teams(scoring):
    hard = {"difficulty": "very hard"}
    await scoring.record(
        voyage("ann bob", 30), voyage("cy di", 70, won=True), voyage(["ann", AI, "cy"], 12, options=hard)
    )
    return scoring


async def test_a_leaderboard_is_shown_as_a_table_with_ids_for_missing_names(scoring):
    assert await scoring.command("leaderboard", "lanterns") == "Nobody has a rating in lanterns yet.\n"
    await scoring.record(finished("robot ann"))
    assert lines(await scoring.command("leaderboard", "lanterns")) == [
        "lanterns: 2 players",
        "Rank Player Rating Matches Note",
        "1 robot 3.44 1 provisional, bot",
        "2 ann -1.83 1 provisional",
    ]


async def test_csv_and_json_hold_every_page_and_a_table_says_what_it_leaves_out(desk):
    await desk.stack.start("scoring", max_page_size=7)
    await desk.record(*(finished([f"p{number}x{seat}" for seat in range(5)]) for number in range(6)))
    everybody = [p.player_id for p in await desk.pages("GetLeaderboard", "players", title="lanterns")]
    rows = list(csv.DictReader(io.StringIO(await desk.command("leaderboard", "lanterns", "--csv"))))
    board = json.loads(await desk.command("leaderboard", "lanterns", "--json"))
    near = json.loads(await desk.command("leaderboard", "lanterns", "--json", "--around", everybody[9], "--limit", "3"))
    table = lines(await desk.command("leaderboard", "lanterns"))
    assert [row["player_id"] for row in rows] == [player["player_id"] for player in board["players"]] == everybody
    assert float(rows[-1]["rating"]) == board["players"][-1]["rating"]["value"] < 0
    assert [player["player_id"] for player in near["players"]] == everybody[8:11]
    assert (table[0], len(table)) == ("lanterns: 20 of 30 players", 22)


async def test_the_hall_of_fame_is_shown_as_a_table_for_each_list(teams):
    assert lines(await teams.command("hall-of-fame", "voyage")) == [
        "2 players, difficulty=easy: 2 matches",
        "Rank Team Score Outcome Date",
        "1 cy, di 70 arrived 2027-01-15",
        "2 ann, bob 30 sunk 2027-01-15",
        "3 players, difficulty=very hard, with bots: 1 match",
        "Rank Team Score Outcome Date",
        "1 ann, AI (random), cy 12 sunk 2027-01-15",
    ]


async def test_the_hall_of_fame_can_be_narrowed_and_exported(teams):
    for flags, scores in [
        ((), [70, 30, 12]),
        (("--limit", "1"), [70, 12]),
        (("--players", "3"), [12]),
        (("--players", "4"), []),
        (("--option", "difficulty=easy"), [70, 30]),
        (("--category", "with-bots"), [12]),
    ]:
        rows = csv.DictReader(io.StringIO(await teams.command("hall-of-fame", "voyage", "--csv", *flags)))
        halls = json.loads(await teams.command("hall-of-fame", "voyage", "--json", *flags))["halls"]
        assert [int(row["score"]) for row in rows] == [e["score"] for h in halls for e in h["entries"]] == scores


async def test_a_mistake_gets_one_plain_sentence(teams):
    for words, cause in [
        (("leaderboard", "chess"), "no title 'chess'"),
        (("leaderboard", "voyage"), "has a Hall of Fame"),
        (("leaderboard", "lanterns", "--csv", "--json"), "either --csv or --json"),
        (("leaderboard", "lanterns", "--around", "nobody"), "isn't on this leaderboard"),
        (("leaderboard", "\udcff"), "isn't printable"),
        (("hall-of-fame", "lanterns"), "has a leaderboard"),
        (("hall-of-fame", "voyage", "--players", "9"), "seats 2 to 5"),
        (("hall-of-fame", "voyage", "--option", "dificulty=easy"), "no option 'dificulty'"),
    ]:
        with pytest.raises(PlainError, match=cause):
            await teams.command(*words)
