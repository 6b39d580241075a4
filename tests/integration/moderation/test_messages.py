"""Reading chat without a stream, and removing from it."""

import gc
from contextlib import aclosing

from tablestream.cli.terminal.display import Display
from tablestream.cli.terminal.screen import Screen
from tablestream.client import AsyncClient
from tablestream.engine.application.chat_delivery import _Listener
from tests.integration.matchmaking.club import TITLE
from tests.integration.moderation.scene import heard
from tests.support.stack import refusal


async def test_a_list_shows_each_reader_what_their_stream_would(scene):
    await scene.say(scene.ada, "hello")
    await scene.say(scene.cy, "bid the six")
    assert await scene.read(scene.bo) == await scene.read(scene.site, player_id=scene.ada.id) == ["hello"]
    assert await scene.read(scene.cy) == await scene.read(scene.host) == ["hello", "bid the six"]

    await scene.new_match(spectating={"delay": "3600s"})
    await scene.say(scene.ada, "my plan")
    await scene.say(scene.cy, "dull")
    assert await scene.read(scene.cy) == await scene.read(scene.site) == ["dull"]
    assert await scene.read(scene.bo) == ["my plan"]

    for closed in ({"sealed": True}, {"spectating": {"forbidden": True}}):
        await scene.new_match(**closed)
        await scene.say(scene.ada, "between us")
        assert await scene.read(scene.bo) == ["between us"]
        assert (await refusal(scene.read(scene.cy))).reason == "SPECTATING_FORBIDDEN"
    assert (await refusal(scene.bo.ListChatMessages(title=TITLE, match_id="none"))).reason == "MATCH_NOT_FOUND"


async def test_a_message_is_removed_by_its_author_their_app_the_matchs_app_or_an_operator(scene):
    ada, bo, site = scene.ada, scene.bo, scene.site
    for remover, fields in ((ada, {}), (site, {}), (site, {"player_id": ada.id}), (scene.host, {})):
        await remover.RemoveChatMessage(**await scene.say(ada, "oops"), **fields)
        assert await scene.read(bo) == []

    message = await scene.say(bo, "mine")
    for remover, fields in ((ada, {}), (scene.cy, {}), (site, {}), (site, {"player_id": ada.id})):
        assert (await refusal(remover.RemoveChatMessage(**message, **fields))).reason == "NOT_YOUR_MESSAGE"
    for _ in range(2):
        await scene.club.operator.RemoveChatMessage(**message)
    assert await scene.read(bo) == []
    assert (await refusal(bo.RemoveChatMessage(**scene.where, message_id="none"))).reason == "MESSAGE_NOT_FOUND"


async def test_a_match_of_only_an_apps_users_is_that_apps_to_moderate(scene):
    seats = [{"player_id": scene.ada.id, "app_id": scene.site.id}] * 2
    await scene.new_match(app_id="", seats=seats, spectating={"delay": "3600s"})
    await scene.say(scene.ada, "hello")

    await scene.site.RemoveChatMessage(**await scene.say(scene.cy, "heckle"))

    assert await scene.read(scene.site) == ["hello"]


async def test_streams_learn_of_a_removal_even_after_a_break_and_a_repeat_doesnt_bring_it_back(scene):
    ada, bo = scene.ada, scene.bo
    stream = await scene.listen(bo, await scene.club.stack.replica(TITLE))
    message = await scene.say(ada, "oops", request_id="once")
    assert await heard(stream) == ["oops"]

    await ada.RemoveChatMessage(**message)

    assert await scene.say(ada, "oops", request_id="once") is None
    await scene.say(ada, "next")
    assert await heard(stream, 2) == await heard(await scene.listen(bo), 2) == [message["message_id"], "next"]


async def test_the_sdk_passes_a_removal_on_and_the_terminal_tells_of_it(scene, capsys):
    message = await scene.say(scene.ada, "oops")
    async with AsyncClient(scene.club.stack.address, token=scene.bo.token) as client:
        match = client.match(TITLE, scene.match.id)
        display = Display(Screen(), match.title, await match.get(), ["Ada", "Bo"], playing=False)
        async with aclosing(match.updates_and_notices(after=1)) as notices:
            async for notice in notices:
                display.notice(notice, "")
                if notice.removed_chat_id:
                    break
                if notice.HasField("chat"):
                    await scene.ada.RemoveChatMessage(**message)

    assert "[chat] Ada: oops\n[chat] A message from Ada was removed.\n" in capsys.readouterr().out


async def test_one_who_couldnt_see_a_message_yet_gets_neither_it_nor_its_removal(scene):
    await scene.new_match(spectating={"delay": "3600s"})
    seated, delayed = await scene.listen(scene.bo), await scene.listen(scene.cy)
    plan, aside = await scene.say(scene.ada, "my plan"), await scene.say(scene.cy, "aside")
    assert (await heard(seated), await heard(delayed)) == (["my plan"], ["aside"])

    for message in (plan, aside):
        await scene.host.RemoveChatMessage(**message)
    await scene.say(scene.ada, "next")

    assert await heard(seated, 2) == [plan["message_id"], "next"]
    assert await heard(delayed) == await heard(await scene.listen(scene.cy)) == [aside["message_id"]]
    held = [each.held for each in gc.get_objects() if type(each) is _Listener and each.match_id == scene.match.id]
    assert any(held)
    assert not any(plan["message_id"] in each for each in held)


async def test_a_match_can_have_no_chat(scene):
    await scene.new_match(chat_forbidden=True)
    for who in (scene.ada, scene.cy):
        assert (await refusal(scene.say(who, "hello"))).reason == "CHAT_FORBIDDEN"


async def test_an_invisible_watch_leaves_its_seat_absent(scene):
    unseen = await scene.listen(scene.site, player_id=scene.ada.id, invisible=True)
    stream = await scene.listen(scene.bo)
    for each in (stream, unseen):
        assert (await each.until(lambda notice: 1 in notice.presence.seats, "notices")).presence.seats == [1]
