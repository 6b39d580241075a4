"""`DeletePlayer`."""

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest, ExportMatchResponse
from tablestream.api.store.v1.matchmaking_pb2 import AccountEvent
from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1 import match_pb2, queue_pb2, tournament_pb2
from tablestream.api.v1.engine_pb2 import ActResponse, ExportMatchRequest
from tablestream.backup.copying import Copier
from tablestream.backup.cut import take_backup
from tablestream.backup.primaries import connect_primaries
from tablestream.engine.storage.objects import MatchObjects
from tablestream.infra.archive import Archive
from tablestream.infra.config.settings import Settings
from tablestream.infra.eventlog.idempotency import digest
from tablestream.infra.redis.append_only import rewrite_append_only_files
from tablestream.matchmaking.accounts.account import ACCOUNT
from tablestream.matchmaking.accounts.accounts import Accounts
from tablestream.matchmaking.matches.launcher import Launcher
from tablestream.matchmaking.queue.ticket import TICKET
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.tables.table import TABLE
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.runtime.maintenance import rebuild_indexes
from tests.integration.backup.stores import contents
from tests.integration.matchmaking.club import OPEN, STARTED, STARTING, TITLE, Club, cooperative_title
from tests.integration.personal_data.traces import (
    among,
    in_archive,
    in_backup,
    in_redis,
    leave_traces,
    say,
    start_match,
    tournament,
)
from tests.support.stack import eventually, open_stack, refusal

GONE = "Deleted player"


async def erased(club, player_id):
    accounts = Journal(await club.store(), ACCOUNT)

    async def done():
        return (await accounts.get(player_id)).erased

    await eventually(done)


async def test_no_name_word_or_hash_is_left_in_redis_the_archive_or_a_later_backup(club, archive, tmp_path):
    await club.open("scoring")
    left = await leave_traces(club)
    ada, bob, match_id, store = left.ada, left.bob, left.table.match_id, await club.store()
    await eventually(lambda: list(archive.glob("matches/*/*/*")))
    hashes = [digest(ada.credential), (await Journal(store, TABLE).get(left.table.id)).plan.fingerprint]
    for entries in (await contents(club.stack, "{tournaments}:log:*")).values():
        hashes += filter(None, (TournamentEntry.FromString(fields[b"e"]).request_hash for _, fields in entries))
    assert len(hashes) == 5
    assert await in_redis(club.stack, [*left.words, *hashes]) == [*left.words, *hashes]
    assert in_archive(archive, [ada.id]) == [ada.id]
    export = await club.engine("ExportMatch", ExportMatchRequest(match_id=match_id), ExportMatchResponse, bob.token)
    ratings = await bob.GetPlayerStatistics(player_id=bob.id)

    deleted = (await ada.DeletePlayer(player_id=ada.id)).player
    assert (deleted.id, deleted.display_name, deleted.deleted) == (ada.id, GONE, True)
    assert await in_redis(club.stack, [*left.words, *hashes, "Hello", "Kept", "Rain"]) == ["Hello", "Kept", "Rain"]
    assert not await club.keys("{accounts}:devices:*") + await club.keys("{accounts}:sign-in:*")
    await erased(club, ada.id)
    await rebuild_indexes(Settings(**club.stack.settings))
    file = tmp_path / "later.backup"
    await take_backup(store, file, 10, MatchObjects(store, Archive(archive.as_uri())))
    assert (await in_redis(club.stack, left.words), in_archive(archive, left.words)) == ([], [])
    assert in_backup(file, [*left.words, "Hello"]) == ["Hello"]

    assert (await refusal(ada.RenamePlayer(display_name="Back"))).reason == "TOKEN_REVOKED"
    for credential in (ada.credential, left.device.credential):
        assert (await refusal(ada.RefreshToken(credential=credential))).reason == "CREDENTIAL_INVALID"
    assert (await refusal(club.operator.IssueCredential(account_id=ada.id))).reason == "PLAYER_DELETED"
    assert (await club.operator.DeletePlayer(player_id=ada.id)).player == deleted
    assert export == await club.engine(
        "ExportMatch", ExportMatchRequest(match_id=match_id), ExportMatchResponse, bob.token
    )
    assert ratings == await bob.GetPlayerStatistics(player_id=bob.id)

    async def renamed_in_results():
        return {seat.display_name for seat in (await bob.GetResult(match_id=match_id)).result.seats} == {GONE, "Bob"}

    await eventually(renamed_in_results)


async def test_another_replica_drops_its_copy_of_a_tournament_and_a_repeated_roster_stays_redacted(club):
    await club.open("scoring")
    left = await leave_traces(club)
    reader = left.bob.via(await club.stack.replica("matchmaking"))

    async def shown():
        return [
            [(each.name, each.club) for each in listed]
            for cup in (left.past, left.coming)
            for listed in (
                (await reader.ListEntrants(tournament_id=cup)).entrants,
                (await reader.GetStandings(tournament_id=cup)).standings,
            )
        ]

    assert ("Rostername", "Rosterclub") in (await shown())[0]
    await club.operator.DeletePlayer(player_id=left.ada.id)
    assert (await shown())[::2] == [[(GONE, ""), ("Cy", "Kept")], [(GONE, "")]]
    assert not [word for word in left.words if word in repr(await shown())]
    again = await left.organiser.AddEntrants(tournament_id=left.past, request_id="roster", **left.roster)
    assert [each.name for each in again.entrants] == [GONE, "Cy"]
    entrant = {"name": "Zanzibar", "player_id": left.ada.id}
    cup = await tournament(left.organiser)
    assert (await refusal(left.organiser.AddEntrants(tournament_id=cup, entrants=[entrant]))).reason == "INVALID_FIELD"


async def test_a_team_keeps_its_members_but_not_a_name_that_a_deleted_player_gave_it(club):
    await club.open()
    players, organiser = await club.players(5), await club.account("ORGANISER")
    cup = await tournament(organiser, cooperative_title(), "DUPLICATE")
    for player, team in zip(players, ("Zanzibar", "ZANZIBAR", "Team 1", "Kept", "Kept"), strict=True):
        await player.EnterTournament(tournament_id=cup, team=team)
    for player in (players[0], players[4]):
        await player.DeletePlayer(player_id=player.id)
        await erased(club, player.id)
    entrants = (await organiser.ListEntrants(tournament_id=cup)).entrants
    assert [each.team for each in entrants] == ["Team 2", "Team 2", "Team 1", "Kept", "Kept"]
    assert not await in_redis(club.stack, ["Zanzibar"])


async def test_a_backup_that_is_running_copies_the_rewritten_logs_again(club):
    await club.open("scoring")
    left, latest = await leave_traces(club), {}
    async with connect_primaries(await club.store()) as primaries:
        copiers = {primary: Copier(primary) for primary in primaries.values()}

        async def copied():
            for primary, copier in copiers.items():
                async for names in primary.names():
                    async for pieces in copier.copy(
                        [name for name in set(names) if b":events:" in name or b":log:" in name]
                    ):
                        for piece in pieces:
                            latest[piece.key] = ([] if piece.replaces else latest[piece.key]) + piece.entries
            return among(latest, left.words)

        assert set(await copied()) == {*left.words} - {"Chatword"}
        await left.ada.DeletePlayer(player_id=left.ada.id)
        assert not await copied()


async def test_nobody_waits_for_a_deleted_player(club):
    replica = await club.open("scoring")
    (ada, bob, cy), organiser = await club.players(3), await club.account("ORGANISER")
    running, waiting, ticket = await start_match(ada, bob), await ada.table(3), await ada.ticket()
    await bob.join(waiting)
    cup = await tournament(organiser)
    for player in (ada, cy):
        await player.EnterTournament(tournament_id=cup, club="Cork")
    await organiser.DirectTournament(tournament_id=cup, act={"start_round": {"round": 1}})

    async def launched():
        return await Launcher(replica.running.platform).running(cy.id)

    [round_one] = await eventually(launched)
    stream = ada.WatchMyMatches()
    await stream.read()

    await club.operator.DeletePlayer(player_id=ada.id)

    async def ends():
        while True:
            await stream.read()

    assert (await refusal(ends())).reason == "TOKEN_REVOKED"
    occupancies = [seat.occupancy for seat in (await club.match(running.match_id)).update.seats]
    assert occupancies == [match_pb2.OCCUPANCY_RESIGNED, match_pb2.OCCUPANCY_PLAYER]
    table = await bob.read(waiting)
    assert (table.state, table.host_id, [seat.player_id for seat in table.seats]) == (OPEN, bob.id, ["", bob.id, ""])
    assert (await Journal(await club.store(), TICKET).get(ticket.id)).state == queue_pb2.TICKET_STATE_CANCELLED
    entrant = (await cy.GetEntrant(tournament_id=cup, player_id=ada.id)).entrant
    assert entrant.status == tournament_pb2.ENTRANT_STATUS_WITHDRAWN
    request = ActRequest(match_id=round_one.id, control={"claim_walkover": {}})
    await club.engine("Act", request, ActResponse, cy.token)

    async def scored():
        return (await cy.GetRound(tournament_id=cup, round=1)).tables[0].finished

    await eventually(scored)
    standings = (await cy.GetStandings(tournament_id=cup)).standings
    assert [(each.name, each.club, each.wins) for each in standings] == [("Player 2", "Cork", 1), (GONE, "", 0)]


async def test_only_the_player_their_app_or_an_operator_deletes_and_only_players(club):
    await club.open()
    app, rival, ada = await club.account("APP"), await club.account("APP"), await club.player()
    user = await club.user(app, "u1")
    before = await club.dump()
    for caller, target, reason in (
        (ada, "", "INVALID_FIELD"),
        (ada, user.id, "NOT_YOUR_USER"),
        (rival, user.id, "NOT_YOUR_USER"),
        (app, ada.id, "NOT_YOUR_USER"),
        (app, app.id, "NOT_YOUR_USER"),
        (club.operator, app.id, "ACCOUNT_NOT_FOUND"),
        (club.operator, "p_nobody", "ACCOUNT_NOT_FOUND"),
    ):
        assert (await refusal(caller.DeletePlayer(player_id=target))).reason == reason
    assert await club.dump() == before


async def test_an_apps_user_starts_afresh_after_a_deletion_unless_banned(club):
    await club.open()
    app, bob = await club.account("APP"), await club.player()
    ids = []
    for _ in range(3):
        user = await club.user(app, "u1")
        assert (await club.user(app, "u1")).id == user.id not in ids
        ids.append(user.id)
        table = await start_match(user, bob)
        await user.DeletePlayer(player_id=user.id)
    assert (await refusal(app.RenamePlayer(player_id=user.id, display_name="Back"))).reason == "PLAYER_DELETED"
    assert (await refusal(say(club, table.match_id, app, "Boo", player_id=user.id))).reason == "PLAYER_DELETED"
    assert [event.player_id for event in await app.told("player.deleted", 3)] == ids
    user = await club.user(app, "u1")
    await club.operator.SetBan(account_id=user.id, banned=True)
    await app.DeletePlayer(player_id=user.id)
    assert (await refusal(club.user(app, "u1"))).reason == "BANNED"
    assert (await refusal(app.SetBan(account_id=user.id))).reason == "BANNED_BY_OPERATOR"
    await club.operator.SetBan(account_id=user.id)
    latest = await club.user(app, "u1")
    assert latest.id not in [*ids, user.id]
    await app.SetBan(account_id=user.id, banned=True)
    assert (await club.user(app, "u1")).id == latest.id


async def test_a_deletion_that_stopped_after_its_first_write_is_finished_once_the_services_are_back(club):
    scoring = await club.stack.replica("scoring")
    replica = await club.open()
    ada, bob = await club.player("Zanzibar"), await club.player()
    table = await start_match(ada, bob, display_name="Tablename")
    await say(club, table.match_id, ada, "Chatword")
    await replica.stop()
    await Accounts(scoring.running.platform, on_ban=None).delete(ada.id, 0)
    assert await in_redis(club.stack, ["Zanzibar", "Tablename", "Chatword"]) == ["Tablename", "Chatword"]
    await rebuild_indexes(Settings(**club.stack.settings))
    await club.stack.replica("matchmaking")

    async def words_gone():
        return not await in_redis(club.stack, ["Tablename", "Chatword"])

    await eventually(words_gone)
    assert not (await Journal(await club.store(), ACCOUNT).get(ada.id)).erased, "The engine is still away."
    await club.stack.start(TITLE)
    await erased(club, ada.id)
    assert (await club.match(table.match_id)).update.seats[0].occupancy == match_pb2.OCCUPANCY_RESIGNED


async def test_a_writer_that_read_the_account_before_its_deletion_cant_put_the_name_back(club):
    await club.open()
    for renames in (*range(7), 300):
        ada, accounts = await club.player(), Journal(await club.store(), ACCOUNT)
        stale = await accounts.append(await accounts.get(ada.id), [AccountEvent(renamed="Ada") for _ in range(renames)])
        await ada.DeletePlayer(player_id=ada.id)
        assert await accounts.append(stale, [AccountEvent(renamed="Back")]) is None
        assert len(await accounts.events(ada.id)) < 15


async def test_redis_rewrites_its_own_files_after_a_deletion(tmp_path):
    def in_files():
        try:
            return any(
                b"Zanzibar" in path.read_bytes() for path in (tmp_path / "redis").rglob("*aof*") if path.is_file()
            )
        except FileNotFoundError:
            return True

    with EmbeddedRedis(tmp_path / "redis") as redis:
        async with open_stack(redis.url, tmp_path) as stack:
            await stack.start("matchmaking", erasure_check_seconds=0.1, rewrite_after_deletion_seconds=0.1)
            ada = await Club(stack).player("Zanzibar")
            assert in_files()
            await ada.DeletePlayer(player_id=ada.id)
            await eventually(lambda: not in_files())


async def test_every_node_with_an_append_only_file_rewrites_it(club):
    store = await club.store()
    targets = [{"target_nodes": node} for node in store.redis.get_nodes()] if store.clustered else [{}]

    async def states():
        return [await store.redis.info("persistence", **target) for target in targets]

    before = await states()
    await eventually(lambda: rewrite_append_only_files(store))
    rewritten = [new["aof_rewrites"] > old["aof_rewrites"] for old, new in zip(before, await states(), strict=True)]
    assert rewritten == [bool(old["aof_enabled"]) for old in before]


async def test_a_match_that_starts_only_after_the_deletion_doesnt_wait_for_the_player_either(club):
    club.stack.settings["start_retry_seconds"] = 0.1
    port = club.stack.place(TITLE)
    await club.stack.start("matchmaking")
    ada, bob = await club.players(2)
    table = await start_match(ada, bob)
    assert table.state == STARTING

    await ada.DeletePlayer(player_id=ada.id)
    await erased(club, ada.id)
    await club.stack.replica(TITLE, port=port)

    seats = (await club.match((await bob.until(table, STARTED)).match_id)).update.seats
    assert [seat.occupancy for seat in seats] == [match_pb2.OCCUPANCY_RESIGNED, match_pb2.OCCUPANCY_PLAYER]
