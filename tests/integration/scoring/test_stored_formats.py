"""Every later release must open this ledger. Never regenerate it: add another beside it."""

from pathlib import Path

from tablestream.infra.auth.callers import Role
from tablestream.infra.eventlog.streams import FIELD
from tablestream.scoring.storage.rebuild import rebuild

LEDGER = Path(__file__).with_name("ledger_format_1.hex")


async def test_a_ledger_of_the_first_format_gives_the_same_standings_as_ever(scoring):
    for position, line in enumerate(LEDGER.read_text("ascii").split(), 1):
        await scoring.store.redis.xadd(scoring.ledger.key, {FIELD: bytes.fromhex(line)}, f"{position}-0")
    assert await rebuild(scoring.store) == 5
    board = (await scoring.call("GetLeaderboard", title="lanterns")).players
    history = (await scoring.call("ListResults", player_id="ann")).results
    hall = await scoring.call("GetHallOfFame", title="voyage", seat_count=2, options={"difficulty": "very hard"})
    correction = {"scores": [70, 70], "won": True, "outcome": "arrived", "reason": "Miscounted"}
    repeat = await scoring.call("CorrectResult", Role.OPERATOR, match_id="team", request_id="r", **correction)
    assert [(player.player_id, player.rating.value) for player in board] == [
        ("ann", 4.24),
        ("bob", 2.41),
        ("cy", -3.52),
    ]
    assert [(result.match_id, result.revision, result.places, result.winners) for result in history] == [
        ("stopped", 1, [1, 2], []),
        ("team", 2, [1, 1], [0, 1]),
        ("left", 1, [3, 1, 2], [1]),
        ("tie", 1, [1, 1, 3], [0, 1]),
    ]
    assert [(entry.score, entry.won) for entry in hall.entries] == [(70, True)]
    assert repeat.result.position == 5
