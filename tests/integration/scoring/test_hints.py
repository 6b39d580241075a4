"""A hint, from the engine that gives it to the Hall of Fame."""

from tablestream.api.v1 import scoring_pb2 as api
from tablestream.scoring.storage.rebuild import rebuild
from tests.support.matches import EngineClient


async def test_a_team_that_took_a_hint_is_ranked_among_those_with_bots(desk):
    await desk.stack.start("scoring", "lotr")
    engine = EngineClient(desk.stack, "lotr")
    unaided, aided = await engine.create(2, seed=None), await engine.create(2, seed=None)
    seat, _ = await aided.asked()
    await aided.get(seat, hint=True)
    told = [[status.ranked_apart for status in (await match.get()).seats] for match in (unaided, aided)]
    assert told == [[False, False], [True, True]]
    for match in (unaided, aided):
        await match.finish()
    await desk.drained()

    async def teams(category):
        hall = await desk.call("GetHallOfFame", title="lotr", seat_count=2, category=category)
        return [(entry.match_id, [member.hinted for member in entry.team]) for entry in hall.entries]

    assert await teams(api.HALL_CATEGORY_STANDARD) == [(unaided.id, [False, False])]
    assert await teams(api.HALL_CATEGORY_WITH_BOTS) == [(aided.id, [seat == 0, seat == 1])]
    await rebuild(desk.store)
    assert await teams(api.HALL_CATEGORY_WITH_BOTS) == [(aided.id, [seat == 0, seat == 1])]
