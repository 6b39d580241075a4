"""Chat after a match's end."""

from tests.integration.archive.matches import reaches
from tests.integration.matchmaking.club import TITLE
from tests.integration.moderation.scene import Scene, heard
from tests.support.stack import bearer, refusal


async def open_for_seconds(scene, stream):
    """Read a lingering stream up to the time at which the chat closes."""
    notice = await stream.until(lambda notice: notice.HasField("chat_close_time"), "notices")
    end_time = (await scene.match.get(scene.match.service)).result.end_time
    return (notice.chat_close_time.ToMilliseconds() - end_time.ToMilliseconds()) / 1000


async def test_good_game_reaches_a_watch_that_lingers_and_any_other_ends_with_the_result(scene):
    await scene.new_match(sealed=True)
    plain = await scene.listen(scene.bo)
    lingering = await scene.listen(scene.bo, await scene.club.stack.replica(TITLE), linger=True)
    await scene.end()
    assert (await plain.rest())[-1].HasField("result")
    assert await open_for_seconds(scene, lingering) == 900

    await scene.say(scene.ada, "good game")

    assert await heard(lingering) == await scene.read(scene.bo) == ["good game"]
    assert (await refusal(scene.say(scene.cy, "who won?"))).reason == "SPECTATING_FORBIDDEN"
    assert (await refusal(scene.match.watch(linger=True).next())).metadata["field"] == "linger"


async def test_chat_stays_open_for_a_slow_clocks_turn_even_once_the_match_is_archived(club):
    club.stack.settings |= {"retry_period_seconds": 0, "archive_after_seconds": 0, "poll_seconds": 0.02}
    scene = await Scene.open(club, archive_url=club.stack.folder.as_uri(), lease_seconds=0.5)
    await scene.new_match(clock={"allowance": "259200s"})
    early = await scene.listen(scene.bo, linger=True)
    await scene.end()
    await reaches(club.stack, "archive", scene.match)
    cold = await club.stack.replica(TITLE, archive_url=club.stack.folder.as_uri())
    late = await scene.listen(scene.cy, cold, linger=True)
    assert [await open_for_seconds(scene, stream) for stream in (early, late)] == [259_200] * 2

    await scene.say(scene.ada, "good game")

    assert await heard(early) == await heard(late) == ["good game"]


async def test_a_delayed_spectator_lingers_that_much_longer_and_so_gets_the_last_words(scene):
    await scene.new_match(spectating={"delay": "0.2s"})
    delayed = await scene.listen(scene.cy, linger=True)
    await scene.end()
    assert await open_for_seconds(scene, delayed) == 900.2

    await scene.say(scene.ada, "good game")

    assert await heard(delayed) == ["good game"]


async def test_a_lingering_watch_ends_when_the_chat_closes_or_if_there_is_none(club):
    scene = await Scene.open(club, chat_after_end_seconds=0.2)
    stream = await scene.listen(scene.bo, linger=True)
    await scene.end()
    await stream.rest()
    assert (await refusal(scene.say(scene.ada, "good game"))).reason == "MATCH_FINISHED"

    await scene.new_match(chat_forbidden=True, clock={"allowance": "259200s"})
    await scene.end()
    assert len(await scene.match.watch(bearer(scene.bo.token), notices=True, linger=True).rest()) == 1


async def test_a_ban_ends_the_watch_that_an_app_keeps_lingering_for_its_user(scene):
    await scene.end()
    stream = await scene.listen(scene.site, player_id=scene.ada.id, linger=True)
    await open_for_seconds(scene, stream)

    await scene.club.operator.SetBan(account_id=scene.ada.id, banned=True)

    assert (await refusal(stream.rest())).reason == "BANNED"
