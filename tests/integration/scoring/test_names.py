"""Display names come from matchmaking when a result is read."""

import asyncio
import csv
import io
import socket

from tablestream.api.v1 import matchmaking_pb2_grpc, players_pb2
from tablestream.infra.auth.callers import Role
from tests.support.stack import HOST, bearer, eventually
from tests.unit.scoring.matches import finished, voyage


async def register(stub, *names):
    return [await stub.RegisterPlayer(players_pb2.RegisterPlayerRequest(display_name=name)) for name in names]


async def with_matchmaking(desk):
    port = desk.stack.place("matchmaking")
    matchmaking = await desk.stack.replica("matchmaking", port=port)
    await desk.stack.start("scoring", name_timeout_seconds=20)
    return matchmaking, matchmaking_pb2_grpc.MatchmakingServiceStub(matchmaking.channel)


async def names_in(desk, report):
    return [seat.display_name for seat in (await desk.result(report)).seats]


async def test_every_answer_carries_todays_names_and_none_is_stored(desk):
    _, stub = await with_matchmaking(desk)
    ann, lei = await register(stub, "Annabel", "李雷")
    ids, expected = [ann.player.id, lei.player.id, "stranger"], ["Annabel", "李雷", ""]
    report = finished(ids)
    await desk.record(report, voyage(ids, 9))
    stream = desk.call("WatchResults", Role.PLAYER, after_position=0)
    await stream.read()
    for people in (
        (await desk.result(report)).seats,
        (await stream.read()).results[0].seats,
        (await desk.call("ListResults", player_id=ids[0])).results[0].seats,
        (await desk.call("GetLeaderboard", title="lanterns")).players,
        (await desk.call("BatchGetRatings", title="lanterns", player_ids=ids)).players,
        (await desk.call("GetHallOfFame", title="voyage", seat_count=3)).entries[0].team,
    ):
        assert [person.display_name for person in people] == expected
    assert (await desk.call("GetPlayerStatistics", player_id=ids[1])).display_name == "李雷"
    assert "Annabel" not in repr(await desk.everything())
    await stub.RenamePlayer(players_pb2.RenamePlayerRequest(display_name="Nan"), metadata=bearer(ann.token))

    async def renamed():
        return (await names_in(desk, report))[0] == "Nan"

    await eventually(renamed)


async def test_answers_come_without_names_once_matchmaking_has_gone(desk):
    matchmaking, stub = await with_matchmaking(desk)
    report = finished([each.player.id for each in await register(stub, "Ann", "Bob")])
    await desk.record(report)
    assert await names_in(desk, report) == ["Ann", "Bob"]
    await matchmaking.stop()

    async def nameless():
        return await names_in(desk, report) == ["", ""]

    await eventually(nameless)


async def test_a_matchmaking_that_never_answers_doesnt_hold_up_a_result(desk):
    with socket.create_server((HOST, desk.stack.place("matchmaking"))):
        await desk.stack.start("scoring", name_timeout_seconds=0.05)
        report = finished("ann bob")
        await desk.record(report)
        assert await asyncio.gather(names_in(desk, report), names_in(desk, report)) == [["", ""]] * 2


async def test_a_name_is_neither_a_formula_nor_markup_on_the_command_line(desk):
    _, stub = await with_matchmaking(desk)
    ids = [each.player.id for each in await register(stub, "=1+1", "[/bold]")]
    await desk.record(finished(ids), voyage(ids, 9))
    board = csv.DictReader(io.StringIO(await desk.command("leaderboard", "lanterns", "--csv")))
    (team,) = csv.DictReader(io.StringIO(await desk.command("hall-of-fame", "voyage", "--csv")))
    assert ([row["name"] for row in board], team["team"]) == (["'=1+1", "[/bold]"], "'=1+1, [/bold]")
    assert "=1+1, [/bold]" in await desk.command("hall-of-fame", "voyage")
