"""Chat's share of a player's export and deletion."""

from tablestream.api.v1.engine_pb2 import ChatMessage
from tablestream.api.v1.moderation_pb2 import PlayerChatData
from tablestream.infra.redis import published
from tablestream.moderation.personal_data import ChatData
from tablestream.moderation.storage import keys
from tablestream.moderation.storage.reports import Reports
from tablestream.moderation.storage.speakers import Speakers
from tests.integration.backup.stores import back_up, bring_back, sibling
from tests.integration.matchmaking.club import TITLE
from tests.integration.moderation.scene import heard
from tests.support.stack import refusal


async def texts(scene, player):
    return sorted(each.message.text for each in (await scene.data.export(player.id)).messages)


async def stored_words(club):
    redis = (await club.store()).redis
    readers = {b"list": lambda key: redis.lrange(key, 0, -1), b"hash": redis.hgetall, b"stream": redis.xrange}
    return repr([await read(key) for key in await club.keys() if (read := readers.get(await redis.type(key)))])


async def store_as_the_release_did(scene, player, text):
    store, message = await scene.club.store(), ChatMessage(id="0" * 24, player_id=player.id, text=text)
    await store.redis.rpush(published.chat(store, TITLE, "old", spectators=True), message.SerializeToString())


async def test_all_that_a_player_has_said_is_exported_and_then_erased_and_others_words_stay(scene):
    ada, bo = scene.ada, scene.bo
    await store_as_the_release_did(scene, bo, "SECRET of old")
    stream = await scene.listen(ada)
    own, others = await scene.say(bo, "SECRET seated"), await scene.say(ada, "kept")
    against = (await ada.ReportChatMessage(**own, reason="kept reason")).report
    made = (await bo.ReportChatMessage(**others, reason="SECRET reason")).report
    await bo.MutePlayer(target_id=ada.id)
    await bo.BlockPlayer(target_id=scene.cy.id)
    await scene.new_match(seats=[{"player_id": ada.id}, {"player_id": scene.cy.id}])
    await scene.say(bo, "SECRET watching")
    await scene.club.operator.SetSilence(player_id=bo.id, silenced=True)

    data = await scene.data.export(bo.id)
    assert [each.message.text for each in data.messages] == ["SECRET of old", "SECRET seated", "SECRET watching"]
    assert (data.mutes[0].target_id, data.blocks[0].target_id) == (ada.id, scene.cy.id)
    assert (data.reports, data.silenced, data.messages[2].match_id) == ([made], True, scene.match.id)

    await bo.DeletePlayer(player_id=bo.id)

    assert "SECRET" not in await stored_words(scene.club)
    assert await heard(stream, 3) == ["SECRET seated", "kept", own["message_id"]]
    made.reason = against.message.text = ""
    assert await scene.data.export(bo.id) == PlayerChatData(reports=[made])
    assert ((await scene.data.export(ada.id)).reports, await texts(scene, ada)) == ([against], ["kept"])


async def test_what_was_on_its_way_during_a_deletion_isnt_stored(scene, monkeypatch):
    add, message = Reports.add, await scene.say(scene.bo, "SECRET")

    async def add_late(*arguments):
        await scene.data.erase(scene.bo.id)
        await add(*arguments)

    monkeypatch.setattr(Reports, "add", add_late)

    assert (await refusal(scene.ada.ReportChatMessage(**message))).reason == "MESSAGE_NOT_FOUND"
    # The account isn't refused here, as for a call that was let in just before.
    assert (await refusal(scene.say(scene.bo, "SECRET too"))).reason == "PLAYER_DELETED"
    assert (await refusal(scene.bo.MutePlayer(target_id=scene.ada.id))).reason == "PLAYER_DELETED"
    assert "SECRET" not in await stored_words(scene.club)


async def test_one_search_of_redis_serves_every_export_and_the_next_catches_up_with_a_deletion(scene, monkeypatch):
    searches, search, store = [], Speakers._search_all, await scene.club.store()
    monkeypatch.setattr(Speakers, "_search_all", lambda self: searches.append(1) or search(self))
    assert await texts(scene, scene.bo) == []
    await scene.say(scene.bo, "SECRET")
    assert await texts(scene, scene.bo) == ["SECRET"]
    await store_as_the_release_did(scene, scene.bo, "SECRET with no entry")
    await scene.data.erase(scene.bo.id)
    assert len(searches) == 1

    await store.redis.delete(keys.indexed(store))
    await texts(scene, scene.ada)

    assert "SECRET" not in await stored_words(scene.club)


async def test_a_restore_brings_back_chat_mutes_silences_and_reports(scene):
    stack, bo = scene.club.stack, scene.bo
    await scene.say(bo, "hello")
    await bo.ReportChatMessage(**await scene.say(scene.ada, "rude"))
    await bo.BlockPlayer(target_id=scene.ada.id)
    await scene.club.operator.SetSilence(player_id=bo.id, silenced=True)
    before = await scene.data.export(bo.id)
    await back_up(stack, stack.folder / "saved")

    await bring_back(restored := await sibling(stack), stack.folder / "saved")

    assert await ChatData(await restored.store()).export(bo.id) == before
