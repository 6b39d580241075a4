"""Two seasons of a small league in real Chromium. The organiser types no command, and members claim once."""

import csv
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tablestream.client import ApiError, Client
from tablestream.runtime.operator import operator_settings
from tests.support.browser import PHONE, WebServer, wait_until
from tests.third_title.install import installed

pytestmark = pytest.mark.timeout(600)

SERIES, TOURNAMENTS = "v1.SeriesService", "v1.TournamentService"
TOKEN = "async () => (await import('/session.js')).api.session.token"
ROSTER = "Name,Rating,E-mail\nAna,1800,a@example.org\n<b>Bo</b>,1700,b@example.org\nCy,1600,\nDi,1500,\nEd,1400,\n"


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    server = WebServer(tmp_path_factory.mktemp("series"))
    try:
        with installed():
            server.start()
            yield server
    finally:
        server.process.stop(30)


def play(client, match_id):
    match = client.match("lanterns", match_id)
    for _ in range(300):  # The table is seated a moment before its match starts.
        with suppress(ApiError):
            match.get()
            break
        time.sleep(0.1)
    match.play(lambda *_: 0)


def divisions(visitor):
    shown = visitor.page.locator(".division").all()
    return [division.locator("tbody bdi").all_text_contents() for division in shown]


def test_a_league_plays_two_seasons_with_promotion_and_relegation(visit, server, tmp_path):
    issued = {"role": "ACCOUNT_ROLE_ORGANISER", "displayName": "Games Club"}
    credential = server.as_operator("v1.MatchmakingService/IssueCredential", issued)["credential"]
    host = visit().open("series")
    host.press("New series or league", "link")
    label = host.page.get_by_label
    label("Organiser's credential").fill(credential)
    host.press("Sign in")
    label("Name", exact=True).fill("Lantern League")
    label("Repeats").select_option("weekday")
    label("Time zone").select_option("Europe/Berlin")
    host.page.get_by_role("radio", name="League Divisions").check()
    label("Players in a division").fill("2")
    label("Who may join").select_option("roster")
    label("Game", exact=True).select_option("lanterns")
    label("Rounds", exact=True).fill("2")
    label("Table size").fill("2")
    host.page.get_by_text("Points, tie-breaks and the game's options").click()
    label("Game option: rounds").select_option("1")
    host.press("Create")
    expect(host.page.get_by_text("The first Tuesday of each month at 19:00, Europe/Berlin time")).to_be_visible()
    which = {"seriesId": host.page.url.split("/")[-2]}

    (tmp_path / "roster.csv").write_text(ROSTER)
    host.page.locator("input[type=file]").set_input_files(tmp_path / "roster.csv")
    with host.page.expect_download() as download:
        host.page.get_by_role("button", name="Add 5").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert rows[0]["E-mail"] == "a@example.org"
    members = {row["name"]: visit(PHONE) for row in rows}

    def claim(row):
        (member := members[row["name"]]).page.goto(row["link"])
        expect(member.page.get_by_text("This link holds a place for you")).to_be_visible()
        assert row["code"] not in member.page.url
        member.press("Claim my place")
        expect(member.page.locator(".place")).to_contain_text(f"on, as {row['name']}.")

    def play_season(number):
        """Start a season, play all its matches at once, and return its divisions in their final order."""
        host.page.reload()
        host.press(f"Start season {number}")
        host.press("Start")
        # The last season has a second division too.
        season = host.page.locator(".panel", has=host.page.get_by_role("heading", name=f"Season {number}"))
        expect(season.get_by_role("link", name="Open division 2")).to_be_visible()
        seats = []
        for tournament in server.as_operator(f"{SERIES}/GetSeason", which)["tournaments"]:
            asked = {"tournamentId": tournament["id"]}
            wait_until(host.page, lambda asked=asked: tables_of(asked))
            seats += [(seat["name"], table["matchId"]) for table in tables_of(asked) for seat in table["seats"]]
        assert len(seats) == 8
        tokens = {name: members[name].page.evaluate(TOKEN) for name, _ in seats}
        with Client(operator_settings(server.data).address) as client, ThreadPoolExecutor(len(seats)) as pool:
            list(pool.map(lambda seat: play(client.with_token(tokens[seat[0]]), seat[1]), seats))
        wait_until(host.page, lambda: server.as_operator(f"{SERIES}/GetSeason", which).get("finished"))
        ana.page.reload()
        expect(ana.page.locator(".division .tag", has_text="Finished")).to_have_count(2)
        return divisions(ana)

    def tables_of(asked):
        playing = server.as_operator(f"{TOURNAMENTS}/GetTournament", asked)["tournament"].get("tableCount")
        return playing and server.as_operator(f"{TOURNAMENTS}/GetRound", asked)["tables"]

    ana = members["Ana"]
    for row in rows[:4]:
        claim(row)
    expect(ana.page.locator("#account")).to_have_text("Ana")
    ana.open("series").page.wait_for_selector(".rows")
    ana.page.goto(rows[0]["link"])
    expect(ana.page.locator(".place")).to_contain_text("on, as Ana.")
    (champion, relegated), (promoted, last) = first = play_season(1)
    assert [set(each) for each in first] == [{"Ana", "<b>Bo</b>"}, {"Cy", "Di"}]
    expect(ana.page.locator(".move")).to_have_text(["Down to 2", "Up to 1"])

    claim(rows[4])
    members[last].confirm("Leave", "Leave")
    expect(members[last].page.get_by_role("button", name="Join again")).to_be_visible()
    assert [set(each) for each in play_season(2)] == [{champion, promoted}, {relegated, "Ed"}]
    ana.press("Season 1", "link")
    expect(ana.page.locator(".move")).to_have_text(["Down to 2", "Up to 1", "Leaves"])
    assert not ana.overflows()
    assert not ana.barriers()

    host.press("Edit", "link")
    label("Repeats").select_option("")
    host.press("Save")
    expect(host.page.get_by_text("There is no schedule, so you start each season.")).to_be_visible()
    assert not host.barriers()
    host.press("End the series")
    host.press("End it")
    expect(host.page.locator(".title .tags")).to_contain_text("Ended")
