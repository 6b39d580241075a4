"""Mutes, blocks and silences."""

from tablestream.infra.blocks import Blocks
from tests.integration.matchmaking.club import TITLE
from tests.integration.moderation.scene import Scene, heard
from tests.support.stack import refusal


async def test_a_mute_holds_on_open_streams_in_the_history_and_at_every_table_until_it_is_undone(scene):
    ada, bo = scene.ada, scene.bo
    await scene.say(bo, "early")
    stream, onlooker = await scene.listen(ada, await scene.club.stack.replica(TITLE)), await scene.listen(scene.cy)
    assert await heard(stream) == ["early"]

    await scene.site.MutePlayer(player_id=ada.id, target_id=bo.id)
    await scene.say(bo, "rude")
    await scene.say(ada, "calm")

    assert await heard(stream) == await heard(await scene.listen(ada)) == await scene.read(ada) == ["calm"]
    assert await heard(await scene.listen(scene.site, player_id=ada.id)) == ["calm"]
    assert await heard(onlooker, 3) == await scene.read(bo) == ["early", "rude", "calm"]
    await scene.new_match()
    await scene.say(bo, "elsewhere")
    assert await scene.read(scene.site, player_id=ada.id) == []
    await ada.UnmutePlayer(target_id=bo.id)
    assert await heard(await scene.listen(ada)) == ["elsewhere"]


async def test_a_block_hides_chat_too_and_is_undone_apart_from_a_mute(scene):
    ada, bo, cy, blocks = scene.ada, scene.bo, scene.cy, Blocks(await scene.club.store())
    await scene.say(bo, "rude")
    for _ in range(2):
        await ada.BlockPlayer(target_id=bo.id)
    await cy.MutePlayer(target_id=bo.id)
    assert await scene.read(ada) == []
    assert await blocks.between([ada.id, bo.id, cy.id]) == {frozenset((ada.id, bo.id))}
    assert await blocks.between([ada.id, cy.id]) == set()

    await ada.MutePlayer(target_id=bo.id)
    await ada.UnblockPlayer(target_id=bo.id)

    lists = await ada.ListMutes()
    assert ([each.target_id for each in lists.mutes], list(lists.blocks)) == ([bo.id], [])
    assert (await scene.read(ada), await blocks.between([ada.id, bo.id])) == ([], set())
    for each in (ada, cy):
        await each.UnmutePlayer(target_id=bo.id)
    assert await scene.club.keys("{moderation}:*") == []


async def test_nobody_else_can_find_out_whom_a_player_has_muted(scene):
    bo, cy, site = scene.bo, scene.cy, scene.site
    await cy.BlockPlayer(target_id=bo.id)
    await scene.say(bo, "hello")

    assert await heard(await scene.listen(site, player_id=cy.id)) == ["hello"]
    for prying in (site, bo):
        assert (await refusal(prying.ListMutes(player_id=cy.id))).reason == "NOT_YOUR_USER"
        assert (await refusal(scene.read(prying, player_id=cy.id))).reason == "NOT_YOUR_USER"
    assert cy.id not in str(await scene.data.export(bo.id))


async def test_mutes_have_limits(club):
    scene = await Scene.open(club, max_mutes=1)
    ada = scene.ada
    await ada.MutePlayer(target_id=scene.bo.id)

    full = await refusal(ada.MutePlayer(target_id=scene.cy.id))

    assert (full.reason, full.metadata["limit"]) == ("TOO_MANY_MUTES", "1")
    await ada.MutePlayer(target_id=scene.bo.id)
    await ada.BlockPlayer(target_id=scene.cy.id)
    assert (await refusal(ada.BlockPlayer(target_id="nobody"))).reason == "PLAYER_NOT_FOUND"
    for target_id in ("", ada.id, "a b"):
        assert (await refusal(ada.MutePlayer(target_id=target_id))).metadata["field"] == "target_id"


async def test_a_silenced_player_plays_but_cant_chat_and_an_app_cant_lift_an_operators_silence(scene):
    ada, site, operator = scene.ada, scene.site, scene.club.operator
    assert (await refusal(scene.host.SetSilence(player_id=ada.id, silenced=True))).reason == "NOT_YOUR_USER"
    await site.SetSilence(player_id=ada.id, silenced=True)

    assert (await refusal(scene.say(ada, "hi"))).reason == "SILENCED"
    assert (await refusal(scene.say(site, "hi", player_id=ada.id))).reason == "SILENCED"
    assert await scene.club.move(scene.match.id, ada)
    for each in (ada, scene.bo):
        await operator.SetSilence(player_id=each.id, silenced=True)
    first = await operator.ListSilences(page_size=1)
    second = await operator.ListSilences(page_size=1, page_token=first.next_page_token)
    assert [*first.player_ids, *second.player_ids, second.next_page_token] == [*sorted([ada.id, scene.bo.id]), ""]
    assert (await site.ListSilences()).player_ids == [ada.id]

    assert (await site.SetSilence(player_id=ada.id)).silenced
    assert not (await operator.SetSilence(player_id=ada.id)).silenced
    assert await scene.say(ada, "hi")
