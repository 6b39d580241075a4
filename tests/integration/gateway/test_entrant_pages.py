"""An entrant's way through an event in real Chromium: from their claim link to their second table."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tablestream.infra.auth.callers import Role
from tests.support.browser import OVER, PHONE, Visitor, visiting
from tests.third_title.install import installed

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def third_title():
    with installed():
        yield


class Event:
    """A tournament of two, as its organiser runs it."""

    def __init__(self, url, headers, **setup):
        self._url, self._headers, self.id = url, headers, ""
        form = {"stages": [{"kind": "STAGE_KIND_SWISS", "tableSize": 2, "rounds": 2}], "options": {"rounds": "1"}}
        tournament = {"name": "Spring Cup", "title": "lanterns", "format": form, "manualRounds": True, **setup}
        self.id = self.call("CreateTournament", tournament=tournament)["tournament"]["id"]

    def call(self, method, **request):
        url = f"{self._url}/tablestream.api.v1.TournamentService/{method}"
        request |= {"tournamentId": self.id} if self.id else {}
        answer = httpx.post(url, json=request, headers=self._headers, timeout=60, trust_env=False)
        assert answer.is_success, answer.text
        return answer.json()

    def act(self, **act):
        return self.call("DirectTournament", act=act)


def notice(visitor, kind):
    return visitor.page.locator(f"#notices .{kind}")


@pytest.mark.timeout(600)
async def test_an_entrant_claims_a_place_hears_the_organiser_and_is_taken_to_their_next_table(stack, gateway):
    await stack.start("matchmaking", "scoring", "lanterns")
    headers = dict(stack.headers(Role.ORGANISER))

    def story(bob):
        ann = Visitor(bob.context.browser, bob.url, PHONE)
        ann.context.clock.install()
        rules = {"entryRequirements": {"approvalRequired": True}, "checkInRequired": True}
        cup = Event(bob.url, headers, description=MARKUP, **rules)
        roster = cup.call("AddEntrants", entrants=[{"name": "Ann Lee"}, {"name": "Bob Roy"}])["entrants"]

        # A newcomer follows their link. Bob signs up before he finds his.
        ann.open(f"tournament/{cup.id}/{roster[0]['claimCode']}")
        expect(ann.page.locator(".briefing")).to_contain_text(MARKUP)
        assert ann.page.url.endswith(cup.id)
        ann.page.reload()
        ann.press("Claim my place")
        expect(ann.page.locator("#account")).to_have_text("Ann Lee")
        bob.open(f"tournament/{cup.id}")
        expect(bob.page.locator(".needs")).to_have_text("The organiser approves each entry.")
        bob.press("Enter")
        expect(bob.page.locator(".own-place")).to_contain_text("yet to approve")
        bob.open(f"tournament/{cup.id}/WRONG").press("Claim my place")
        expect(bob.page.locator(".problem")).to_contain_text("code")
        bob.open(f"tournament/{cup.id}/{roster[1]['claimCode']}")
        expect(bob.page.locator(".problem")).to_have_count(0)
        bob.press("Claim my place")
        expect(bob.page.locator(".own-place")).to_contain_text("You are entered as Bob Roy")
        bob.press("Check in")

        # Seven tabs, which is one more than a browser has connections, all hear.
        ann.open("leaderboard")
        notice(ann, "check-in").get_by_role("button", name="Check in").click()
        tabs = [ann.context.new_page() for _ in range(6)]
        for tab in tabs:
            tab.goto(f"{ann.url}/#/tournaments")
        cup.act(announce={"text": MARKUP})
        for tab in (*tabs, ann.page):
            expect(tab.locator("#notices .words")).to_have_text(MARKUP)
        expect(ann.page).to_have_title(re.compile(r"^\(!\) Announcement · Leaderboard"))
        ann.press("Got it")
        for tab in tabs:
            expect(tab.locator("#notices .notice")).to_have_count(0)
            tab.close()

        expect(bob.page.get_by_role("button", name="Check in")).to_have_count(0)
        ann.open("new/lanterns").page.wait_for_selector("select[name=pace]", state="attached")
        bob.open("series/new").page.wait_for_selector(".page.organise form")
        cup.act(startRound={"round": 1})
        for each in (ann, bob):
            expect(notice(each, "urgent")).to_contain_text("Your table is ready")
            assert "Taking you there" not in notice(each, "urgent").inner_text(), "a form would be lost"
            each.press("Go to your table", "link")
            each.page.wait_for_selector(".match")
        ann.press("Call the organiser")
        about = ann.page.get_by_label("What is it about?")
        about.fill("The lights")
        refusal = {"code": "resource_exhausted", "message": "Too many calls."}
        ann.page.route("**/CallOrganiser", lambda route: route.fulfill(status=429, json=refusal), times=1)
        ann.press("Call")
        expect(ann.page.locator("dialog .problem")).to_have_text("Too many calls.")
        expect(about).to_have_value("The lights")
        ann.press("Call")
        expect(ann.page.locator(".calling")).to_be_visible()
        (call,) = cup.call("GetTournamentOverview")["calls"]
        assert (call["name"], call["text"]) == ("Ann Lee", "The lights")
        cup.act(pause={}, reason="Fire drill")
        expect(notice(ann, "pause")).to_contain_text("Fire drill")
        assert (ann.barriers(), ann.overflows()) == ([], False)
        cup.act(answerCall={"callId": call["id"]})
        cup.act(resume={})
        expect(ann.page.locator(".calling, #notices .notice")).to_have_count(0)

        # Another tournament's table is offered, but nobody is taken out of a match.
        other = Event(bob.url, headers, name="Side event")
        for each in (ann, bob):
            each.call("v1.TournamentService", "EnterTournament", {"tournamentId": other.id})
        other.act(startRound={"round": 1})
        expect(notice(ann, "urgent")).to_contain_text("Side event")
        assert "Taking you there" not in notice(ann, "urgent").inner_text()
        other.act(cancel={})
        expect(notice(ann, "end")).to_contain_text("cancelled")

        for each in (ann, bob):
            each.start_playing()
        expect(ann.page.locator(OVER)).to_be_visible()
        bob.open(f"tournament/{cup.id}")
        expect(bob.page.locator(".heading")).to_contain_text("After round 1")
        cup.act(penalise={"entrantId": 2, "points": 1.5})
        expect(bob.page.locator(".grid .own")).to_contain_text("Penalty 1.5")
        assert bob.barriers() == []
        bob.open("account")
        cup.act(startRound={"round": 2})
        expect(notice(ann, "urgent")).to_contain_text("Taking you there")
        ann.context.clock.fast_forward(10_000)
        expect(ann.page).to_have_url(re.compile("-r2-t1$"))
        ann.page.wait_for_selector(".match[data-playing=true]")

        # Her phone is lost. On another device the new code takes the place over, and the phone hears no more.
        cup.act(announce={"text": "Last round"})
        expect(notice(ann, "announcement")).to_be_visible()
        code = cup.act(reissueCode={"entrantId": 1})["entrant"]["claimCode"]
        laptop = Visitor(bob.context.browser, bob.url).open(f"tournament/{cup.id}/{code}")
        laptop.press("Claim my place")
        expect(notice(laptop, "announcement")).to_contain_text("Last round")
        expect(notice(ann, "announcement")).to_have_count(0)
        laptop.press("Show earlier ones")
        expect(laptop.page.locator(".announcements .words")).to_have_text(["Last round", MARKUP])
        laptop.page.evaluate("async () => (await import('/session.js')).forget()")
        expect(notice(laptop, "announcement")).to_have_count(0)

        # A league's tables all open at once, and on a slow clock nobody is hurried.
        heats = {"kind": "STAGE_KIND_HEATS", "tableSize": 2, "rounds": 2, "simultaneous": True}
        league = Event(bob.url, headers, name="League", format={"stages": [heats], "clock": {"allowance": "86400s"}})
        cup.act(cancel={})
        bob.open(f"tournament/{league.id}").press("Enter")
        league.call("AddEntrants", entrants=[{"name": f"Bot {n}", "botLevel": "random"} for n in range(3)])
        expect(bob.page.locator(".grid tbody tr")).to_have_count(4)
        league.act(startRound={"round": 1})
        expect(bob.page.locator("#notices .table:not(.urgent)")).to_contain_text("2 tables are ready for you")
        expect(bob.page.locator(".own-place a.primary")).to_have_count(2)
        bob.page.locator(".own-place a.primary").first.click()
        bob.page.wait_for_selector(".match")
        (table,) = [each for each in league.call("GetTournamentOverview")["tables"] if each["matchId"] == bob.match_id]
        assert (table["unknown"], [seat.get("connected") for seat in table["seats"]]) == (False, [None, None])
        assert ann.problems + laptop.problems == []

    await visiting(await gateway(), story)
