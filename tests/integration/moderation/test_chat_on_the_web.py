"""Chat on the web table, in Chromium."""

import asyncio

from playwright.sync_api import expect

from tests.integration.gateway.conftest import gateway as gateway
from tests.integration.matchmaking.club import TITLE
from tests.support.browser import OVER, visiting


async def test_a_player_reports_mutes_blocks_removes_and_says_good_game(scene, gateway):
    loop, ada = asyncio.get_running_loop(), scene.ada
    scene.club.stack.settings["service_addresses"]["scoring"] = (await scene.club.stack.replica("scoring")).address

    def run(start, *arguments, **fields):
        async def call():
            return await start(*arguments, **fields)

        return asyncio.run_coroutine_threadsafe(call(), loop).result()

    def play(bo):
        page = bo.open().page
        lines, box = page.locator(".chat p"), page.get_by_label("Say something")

        def choose(text, label):
            lines.filter(has_text=text).get_by_role("button").click()
            if label == "Report":
                page.get_by_label("What is wrong with it?").fill("an insult")
            bo.press(label)

        def say(text):
            box.fill(text)
            bo.press("Send")

        page.evaluate("async (key) => (await import('/session.js')).api.signIn(key)", scene.bo.credential)
        bo.open(f"match/{TITLE}/{scene.match.id}")
        rude = run(scene.say, ada, "<b>rude</b>")
        say("oops")
        choose("rude", "Report")
        expect(page.locator("#toast")).to_contain_text("reported")
        (report,) = run(scene.site.ListReports).reports
        assert (report.message.text, report.reason) == ("<b>rude</b>", "an insult")

        for label, state in (("Mute", "muted"), ("Block", "blocked")):
            choose("rude", label)
            expect(page.locator(".muted span")).to_have_text(f"ada is {state}.")
            expect(lines).to_have_text(["Player 0 oops"])
            bo.press(f"Un{label.lower()}")
            expect(lines).to_have_text(["ada <b>rude</b>", "Player 0 oops"])
        choose("oops", "Remove")
        run(scene.site.RemoveChatMessage, **rude)
        expect(lines).to_have_count(0)

        run(scene.end)
        page.wait_for_selector(OVER)
        say("good game")
        expect(lines).to_have_text(["Player 0 good game"])
        run(scene.say, ada, "and you")
        expect(lines.last).to_have_text("ada and you")
        page.reload()
        expect(lines).to_have_count(2)
        expect(box).to_be_visible()

        bo.open(f"player/{ada.id}").press("Block")
        expect(page.get_by_role("button", name="Unblock")).to_be_visible()
        bo.open("player")
        expect(page.get_by_role("listitem").filter(has_text="ada is blocked.")).to_be_visible()
        bo.press("Unblock")
        expect(page.get_by_text("Muted and blocked")).to_be_hidden()

        run(scene.new_match, chat_forbidden=True)
        bo.open(f"match/{TITLE}/{scene.match.id}")
        expect(page.locator(".chat[hidden]")).to_have_count(1)

    await visiting(await gateway(), play)
