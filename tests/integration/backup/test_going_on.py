"""After a restore, play goes on from the backup."""

import asyncio
import random

from tablestream.api.v1 import scoring_pb2, scoring_pb2_grpc
from tablestream.client import AsyncClient
from tablestream.engine.exports.files import untyped_export
from tablestream.engine.exports.verification import verify
from tablestream.infra.auth.callers import Role
from tablestream.rules import Asking
from tests.integration.backup.stores import back_up, bring_back, contents, sibling
from tests.integration.matchmaking.club import Club, Visitor
from tests.integration.tournaments.venue import Venue
from tests.support.matches import EngineClient, kinds
from tests.support.stack import eventually, refusal


async def test_a_running_match_gets_one_entry_and_is_played_to_an_end_that_verifies(stack, target, file, third_title):
    await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create()
    await match.step()
    saved = await match.get(0)
    await back_up(stack, file)
    await bring_back(target, file)
    match = match.on(await target.start("lanterns"))
    restored = await match.get(0)
    assert (restored.version, restored.view) == (saved.version + 1, saved.view)
    assert kinds(restored.match_events) == ["match_restored"]
    assert restored.reset
    assert restored.epoch
    await match.finish(random.Random(1))
    assert verify(third_title, untyped_export(await match.export())).moves > 1


async def test_a_seats_preferences_and_auto_answers_come_back(stack, target, file):
    await stack.start("lotr")
    match = await EngineClient(stack, "lotr").create(2, clock={"allowance": "86400s"}, options={"rules": "strict"})
    await match.control(1, "preferences", {"asking": "ASKING_ALWAYS", "auto_answers": {"only_option": False}})
    saved = await match.play_until(lambda update: update.HasField("auto_answered_seat"))
    await back_up(stack, file)
    await bring_back(target, file)
    match = match.on(await target.start("lotr"))

    restored = await match.get()
    assert (restored.view, restored.HasField("auto_answered_seat")) == (saved.view, False)
    assert [(seat.asking_setting, seat.auto_answers) for seat in restored.seats] == [
        (Asking.WHEN_IT_MATTERS, ["only_option"]),
        (Asking.ALWAYS, []),
    ]
    await match.finish()
    export = await match.export()
    assert {entry.actor.seat for entry in export.entries[restored.version :] if entry.actor.automatic} == {0}
    assert verify(match.engine.title, untyped_export(export)).versions == len(export.entries)


async def test_decision_ids_from_before_a_restore_or_from_another_restore_are_void(stack, target, file):
    await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create()
    await back_up(stack, file)
    asked = [await match.asked()]
    await match.step()
    asked.append(await match.asked())
    other = await sibling(stack)
    await bring_back(other, file)
    asked.append(await match.on(await other.start("lanterns")).asked())
    await bring_back(target, file)
    match = match.on(await target.start("lanterns"))
    assert [(await refusal(match.act(*old))).reason for old in asked] == ["STALE_DECISION"] * 3
    assert await match.step() == 3


async def test_a_client_that_had_seen_later_versions_gets_a_reset_however_far_the_match_has_got(stack, target, file):
    await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create()
    await back_up(stack, file)
    await bring_back(target, file)
    match = match.on(await target.start("lanterns"))
    await match.step()
    latest = await match.step()
    for seen in range(2, latest + 2):
        for epoch in ({}, {"epoch": 0}):
            update = await match.watch(0, after_version=seen, **epoch).next()
            assert (update.version, update.reset, update.HasField("view")) == (latest, True, True)
    since = await match.watch(0, after_version=2, epoch=update.epoch).next()
    assert (since.version, since.reset) == (3, False)


async def test_the_time_since_the_backup_costs_no_player_their_clock(stack, target, file):
    await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create(clock={"allowance": "60s", "bank": "30s"})
    before = await match.get()
    taken = await back_up(stack, file)
    await asyncio.sleep(1.5)
    await bring_back(target, file)
    after = await match.on(await target.start("lanterns")).get()

    left_then = before.awaited[0].deadline.ToMilliseconds() - taken.time_ms
    left_now = after.awaited[0].deadline.ToMilliseconds() - after.time.ToMilliseconds()
    assert left_then - 50 <= left_now <= 90_000


async def test_ai_seats_play_on(stack, target, file):
    await stack.start("lanterns")
    match = await EngineClient(stack, "lanterns").create(2, bots=(0, 1), options={"rounds": "1"})
    await back_up(stack, file)
    await bring_back(target, file)
    match = match.on(await target.start("lanterns"))
    target.worker("--queue", "bots")
    updates = await match.watch(after_version=0).rest()
    assert updates[-1].HasField("result")
    assert not any("timed_out" in kinds(update.match_events) for update in updates)


async def test_finished_matches_stay_as_they_were_and_an_unscored_one_is_scored_once(stack, target, file):
    await stack.start("lanterns", retry_period_seconds=0)
    engine = EngineClient(stack, "lanterns")
    compacted, sealed = await engine.create(), await engine.create(sealed=True)
    for match in (compacted, sealed):
        await match.finish()

    async def is_compacted():
        return [len(log) for log in (await contents(stack, f"*:log:{compacted.id}")).values()] == [1]

    await eventually(is_compacted)
    await back_up(stack, file)
    assert await bring_back(target, file) == (0, 2, 0, 0)
    assert await contents(target, "*:log:*") == await contents(stack, "*:log:*")
    scoring = scoring_pb2_grpc.ScoringServiceStub((await target.start("scoring", "matchmaking")).channel)
    engine = EngineClient(target, "lanterns", (await target.replica("lanterns")).channel)
    await engine.call("Act", target.headers(), match_id=sealed.id, control={"unseal": {}})
    request, found = scoring_pb2.WatchResultsRequest(after_position=0), []
    async for response in scoring.WatchResults(request, metadata=target.headers(), timeout=60):
        if len(found := found + [result.match_id for result in response.results]) >= 2:
            break
    assert sorted(found) == sorted([compacted.id, sealed.id])


async def test_a_reader_of_results_is_told_which_of_them_a_restore_has_undone(stack, target, file):
    async def record_until(stack, position):
        """Return the stream's response at that position, and a way to resume."""
        scoring = scoring_pb2_grpc.ScoringServiceStub(stack.channel())

        def watch(**fields):
            return scoring.WatchResults(scoring_pb2.WatchResultsRequest(**fields), metadata=stack.headers(), timeout=60)

        stream = watch()
        while (response := await stream.read()).position < position:
            match = await EngineClient(stack, "lanterns").create()
            await match.control(match.service, "end", {"abort": True})
        stream.cancel()
        return response, watch

    await stack.start("lanterns", "scoring", "matchmaking")
    await record_until(stack, 1)
    await back_up(stack, file)
    seen, _ = await record_until(stack, 2)
    await bring_back(target, file)
    await target.start("lanterns", "scoring", "matchmaking")
    latest, watch = await record_until(target, 3)

    told = await refusal(watch(after_position=2, epoch=seen.epoch).read())
    assert (told.reason, told.metadata["position"]) == ("POSITION_AHEAD", "1")
    assert (await watch(after_position=1, epoch=seen.epoch).read()).epoch == latest.epoch != seen.epoch
    assert (await watch(after_position=2, epoch=latest.epoch).read()).position == 2
    assert (await refusal(watch(after_position=1, epoch=latest.epoch ^ 1).read())).metadata["position"] == "0"


async def test_accounts_bans_and_revocations_are_those_of_the_backup(stack, target, file):
    club = Club(stack)
    await club.open()
    kept, banned, revoked = await club.players(3)
    await club.operator.SetBan(account_id=banned.id, banned=True)
    await club.operator.RevokeCredential(account_id=revoked.id)
    table = await kept.table()
    await back_up(stack, file)
    late = await club.player()
    lost = await late.table(bot_count=1)
    await bring_back(target, file)
    replica = await target.start("matchmaking", "lanterns")

    anybody = Visitor(replica.channel)
    assert (await anybody.RefreshToken(credential=kept.credential)).account.id == kept.id
    assert await kept.via(replica).read(table) == table
    assert (await refusal(banned.via(replica).table())).reason == "BANNED"
    assert (await refusal(revoked.via(replica).table())).reason == "TOKEN_REVOKED"
    for gone in (revoked, late):
        assert (await refusal(anybody.RefreshToken(credential=gone.credential))).reason == "CREDENTIAL_INVALID"
    assert (await refusal(late.via(replica).table())).code.name == "NOT_FOUND"
    watch = EngineClient(target, "lanterns").call("Watch", kept.id, match_id=lost.match_id, after_version=1)
    assert (await refusal(watch.read())).reason == "MATCH_NOT_FOUND"


async def test_a_tournament_round_gets_its_time_back(stack, target, file, monkeypatch):
    async def venue_of(stack, tournament_id=""):
        await stack.start("matchmaking", "scoring", "lanterns")
        public = await stack.exits.enter_async_context(AsyncClient(stack.address))
        return Venue(stack, public, public.with_token(stack.token(Role.ORGANISER, "host")), tournament_id, "lanterns")

    venue = await venue_of(stack)
    await venue.create({"kind": "STAGE_KIND_SWISS", "rounds": 1, "table_size": 2}, form={"round_time_limit": "600s"})
    await venue.sign_up(2)
    await venue.act(start_round={"round": 1})
    (before,) = await venue.tables(1)
    await eventually(lambda: contents(stack, "{tournaments}:outages:lanterns"))
    await back_up(stack, file)
    await asyncio.sleep(2)
    await bring_back(target, file)
    monkeypatch.setattr("tablestream.tournaments.scheduler.outages.OUTAGE_SECONDS", 2)
    venue = await venue_of(target, venue.id)
    await venue.act(extend={"duration": "1s"})  # Otherwise the round is next looked at when its old limit comes.
    await venue.tables(1, lambda now: now[0].deadline.ToMilliseconds() >= before.deadline.ToMilliseconds() + 3000)
