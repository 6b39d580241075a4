"""`GetMatch` with `as_text`."""

from tests.support.matches import SPECTATOR, EngineClient


async def text_of(match, who, **fields):
    return (await match.engine.call("GetMatch", who, match_id=match.id, as_text=True, **fields)).text


async def test_the_text_is_of_the_version_asked_for_and_has_only_the_callers_secrets(stack):
    await stack.start("lotr")
    match = await EngineClient(stack, "lotr").create(2)
    first, sams, public = [await text_of(match, who) for who in (0, 1, SPECTATOR)]
    assert "Frodo: {0} (you)\nSam: {1}\n" in first
    assert "You are Frodo" in first
    assert "You are Sam" in sams
    assert "Frodo: {0}\nSam: {1}\n" in public
    assert "You" not in public

    await match.play_until(lambda update: update.view.in_scenario)

    assert (await text_of(match, 0)).startswith("MORIA")
    assert await text_of(match, 0, version=1) == first
    assert not (await match.engine.call("GetMatch", 0, match_id=match.id)).text


async def test_a_delayed_spectators_text_is_delayed(lanterns):
    match = await lanterns.create(spectating={"delay": "3600s"})
    start = await text_of(match, SPECTATOR)
    await match.step()
    assert await text_of(match, SPECTATOR) == start != await text_of(match, match.service)


async def test_a_title_with_no_narrow_text_has_its_wide_one_wrapped(lanterns):
    lines = (await text_of(await lanterns.create(), 1)).split("\n")
    assert lines[0] == "Round 1. Goal: not named. Stake: 0."
    assert any(line.startswith("{1} (you): score 0") for line in lines)
    assert lines[-1].startswith("Your hand: ")
