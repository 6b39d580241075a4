"""Challenges, rematch offers and slow tickets at the web table, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import OVER, PHONE, WebServer

pytestmark = pytest.mark.timeout(300)

NAME = "<b>Ana</b>"


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    server = WebServer(tmp_path_factory.mktemp("challenges"))
    try:
        server.start()
        yield server
    finally:
        server.process.stop(30)


def test_two_people_challenge_each_other_and_answer_in_the_lobby_and_after_the_match(visit):
    ana, bo = visit(), visit(PHONE)
    bo.open("queue/elgrande")
    bo.page.get_by_label("Your name").fill("Bo")
    bo.page.get_by_label("Clock").select_option("daily")
    expect(bo.page.get_by_label("Let bots fill in")).not_to_be_checked()
    bo.press("Join the queue")
    expect(bo.page.locator("main")).to_contain_text("You can close this page")
    expect(bo.open().page.locator(".rows")).to_contain_text("Looking for players")
    (ticket,) = bo.call("v1.MatchmakingService", "ListTickets", {})["tickets"]
    invitations = bo.page.locator(".invitations li")

    def challenge():
        ana.open(f"player/{ticket['playerIds'][0]}").press("Challenge", "link")
        ana.page.get_by_label("Your name").fill(NAME)
        ana.page.locator("select[name=clock]").select_option("by mail")
        ana.page.get_by_label("No chat").check()
        ana.press("Send the challenge")
        expect(invitations).to_contain_text(f"{NAME} challenges you to El Grande")
        expect(ana.page.locator(".rows")).to_contain_text("Invited")

    challenge()
    assert not bo.overflows()
    ana.press("Withdraw")
    ana.page.wait_for_selector(".welcome")
    expect(invitations).to_have_count(0)
    challenge()
    bo.press("Decline")
    expect(ana.page.locator("h1")).to_have_text("Bo declined the challenge")
    challenge()
    bo.press("Accept")
    for each in (ana, bo):
        each.page.wait_for_selector(".match")
    request = {"matchId": ana.match_id}
    match = ana.call("elgrande.v1.ElGrandeService", "GetMatch", request)["match"]
    assert (match["chatForbidden"], match["clock"]["window"]) == (True, "43200s")

    bo.call("elgrande.v1.ElGrandeService", "Act", {**request, "control": {"callOff": {}}})
    ana.page.wait_for_selector(OVER)
    accept = bo.page.get_by_role("button", name="Accept the rematch")
    ana.press("Rematch")
    expect(accept).to_be_visible()
    ana.press("Withdraw")
    ana.page.wait_for_selector(".welcome")
    expect(accept).to_have_count(0)
    ana.open(f"match/elgrande/{match['id']}").press("Rematch")
    bo.press("Decline")
    expect(ana.page.locator(".rows")).to_contain_text("Empty seat")
    bo.press("Rematch")
    expect(ana.open().page.locator(".invitations")).to_contain_text("Bo offers a rematch of El Grande")
    ana.press("Accept")
    for each in (ana, bo):
        each.page.wait_for_selector(".match .status:not(.over)")
    assert ana.match_id == bo.match_id != match["id"]
