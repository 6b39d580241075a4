import asyncio
import time
from unittest.mock import AsyncMock

import pytest

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.app_events_pb2 import AppEvent, WatchEventsRequest
from tablestream.api.v1.engine_pb2 import ActResponse
from tablestream.apps.feed.feeds import Feeds
from tablestream.apps.feed.relay import Relay
from tablestream.apps.settings import AppSettings
from tablestream.apps.storage import keys
from tablestream.client import AsyncClient
from tablestream.infra.redis import published
from tests.integration.matchmaking.club import TITLE
from tests.support.stack import eventually, refusal

DAY = 86_400


async def site(club, name="Site", users=("ada", "ben")):
    app = await club.account("APP", name)
    return app, *[await club.user(app, user) for user in users]


async def start(app, *users, seconds=DAY, **clock):
    clock = {"allowance": {"seconds": seconds}, **clock}
    return (await app.table(len(users), player_ids=[user.id for user in users], clock=clock)).match_id


async def control(club, match_id, token=None, seat=None, **kind):
    await club.engine("Act", ActRequest(match_id=match_id, control=kind, seat=seat), ActResponse, token)


async def awaited(club, match_id):
    return (await club.match(match_id)).update.awaited


async def test_a_match_is_told_from_its_start_to_its_result_and_each_turn_once(club):
    await club.open()
    app, *users = await site(club)
    match_id, turns, before = await start(app, *users), [], set()
    while waiting := await awaited(club, match_id):
        turns += [(users[each.seat].id, each.deadline) for each in waiting if each.seat not in before]
        before = {each.seat for each in waiting}
        await club.move(match_id, users[waiting[0].seat])
    ends = await app.told("match.finished", 2)
    events = await app.events()

    assert len(turns) > 4
    assert [(each.player_id, each.turn.deadline) for each in events if each.type == "turn.started"] == turns
    assert len(await app.events("turn.ended")) == len(turns)
    assert [(each.type, each.player_id, each.match.id) for each in events[:2]] == [
        ("match.started", user.id, match_id) for user in users
    ]
    assert events[-2:] == ends
    assert ends[0].result == (await club.match(match_id)).update.result
    assert {(each.app_id, each.title, each.match_id) for each in events} == {(app.id, TITLE, match_id)}
    assert [each.position for each in events] == sorted({each.position for each in events})


async def test_an_app_hears_only_of_its_own_users_however_they_were_seated(club):
    await club.open("scoring")
    (first, ada), (second, ben) = await site(club, users=["ada"]), await site(club, "Other", ["ben"])
    stranger = await club.player()
    tickets = [await each.ticket(seat_counts=[3]) for each in (ada, ben, stranger)]
    await club.play_out((await ada.outcome(tickets[0])).match_id, [ada, ben, stranger])
    for app, user in ((first, ada), (second, ben)):
        await app.told("match.finished")
        assert {each.player_id for each in await app.events()} == {user.id}
    for outsider in (ada, club.operator):
        assert (await refusal(outsider.ListEvents())).reason == "ROLE_NOT_ALLOWED"


async def test_a_table_with_no_apps_user_writes_nothing_for_apps(club):
    await club.open()
    ada, ben = await club.players(2)
    await club.play_out((await ben.join(await ada.table())).match_id, [ada, ben])
    assert await club.keys("*app*") == []


async def test_the_sdk_follows_the_feed_through_a_restart(club):
    replica = await club.open()
    app, *users = await site(club)
    first = await start(app, *users)
    async with AsyncClient(club.stack.address, credential=app.credential) as client:
        started = []
        async for response in client.apps.WatchEvents(WatchEventsRequest(after_position=0)):
            started += [each.match_id for each in response.events if each.type == "match.started"]
            if len(started) == 4:
                break
            if started and replica:
                replica = await replica.stop()
                second = await start(app.via(await club.open()), *users)
    assert started == [first, first, second, second]


async def test_a_stream_resumes_on_another_replica_with_no_gap_and_no_repeat(club):
    await club.open()
    other = await club.stack.replica("matchmaking")
    app, *users = await site(club)
    await start(app, *users)
    await app.told("turn.started")
    stream = app.WatchEvents()
    begin = await stream.read()
    assert (list(begin.events), begin.position) == ([], (await app.events())[-1].position)
    match_id = await start(app, *users)
    seen = list((await stream.read()).events)
    stream.cancel()
    await club.play_out(match_id, users)
    async for response in app.via(other).WatchEvents(after_position=seen[-1].position):
        seen += response.events
        if [each.type for each in seen].count("match.finished") == 2:
            break
    assert seen == [each for each in await app.events() if each.match_id == match_id]


async def test_events_wait_while_matchmaking_is_away_and_a_relay_that_dies_midway_repeats_none(club, monkeypatch):
    port = club.stack.place(TITLE)
    await club.stack.replica(TITLE, port=port)
    matchmaking = await club.stack.start("matchmaking")
    app, *users = await site(club)
    match_id = await start(app, *users)
    await matchmaking.stop()
    await club.play_out(match_id, users)
    append, deaths = Feeds.append, []

    async def dying(self, additions):
        await append(self, additions)
        if not deaths:
            deaths.append(additions)
            raise ConnectionError

    monkeypatch.setattr(Feeds, "append", dying)
    await club.stack.start("matchmaking")
    store = await club.store()

    async def relayed():
        return not any([await store.redis.xlen(key) for key in published.app_outboxes(store).values()])

    await eventually(relayed)
    app = app.via(await club.stack.replica("matchmaking"))
    told = [(each.type, each.version, each.player_id) for each in await app.events()]
    assert deaths
    assert len(told) == len(set(told))
    assert told[-1][0] == "match.finished"


async def test_a_deadline_is_warned_of_once_though_two_replicas_relay(club):
    await club.open(deadline_warning_share=0.9999)
    await club.stack.replica("matchmaking", deadline_warning_share=0.9999)
    app, *users = await site(club)
    match_id = await start(app, *users, seconds=1000)
    turn, warning = (await app.told("turn.started"))[0], (await app.told("turn.deadline_near"))[0]
    assert (warning.player_id, warning.turn) == (turn.player_id, turn.turn)
    assert warning.time.ToMilliseconds() == turn.turn.deadline.ToMilliseconds() - 999_900
    await control(club, match_id, pause={})
    await app.told("match.paused", 2)
    assert [each for each in await app.events("turn.deadline_near") if each.player_id == turn.player_id] == [warning]


async def test_a_timeout_a_take_over_and_a_reclaim_are_told(club):
    await club.open()
    app, *users = await site(club)
    match_id = await start(app, *users, seconds=1, max_strikes=1)
    turn = (await app.told("turn.started"))[0]

    async def expired():
        try:
            await control(club, match_id, expire={})
        except Exception as error:
            assert "NOT_DUE" in str(error.trailing_metadata())
            return False
        return True

    await eventually(expired)
    (taken,) = (each for each in await app.told("seat.taken_over") if each.player_id == turn.player_id)
    assert taken.occupancy == match_pb2.OCCUPANCY_TIMED_OUT
    await control(club, match_id, users[turn.seats[0]].token, reclaim={})
    await app.told("seat.reclaimed")
    events = await app.events("turn.started", "turn.timed_out", "seat.taken_over")
    told = [each.type for each in events if each.player_id == turn.player_id]
    assert told[:3] == ["turn.started", "turn.timed_out", "seat.taken_over"]


async def test_a_turn_that_is_answered_or_paused_leaves_no_warning_and_more_time_is_told(club):
    await club.open()
    app, *users = await site(club)
    match_id = await start(app, *users)
    turn = (await app.told("turn.started"))[0]
    assert await club.keys("{apps}:warnings*")
    await control(club, match_id, seat=turn.seats[0], extend={"duration": {"seconds": 60}})
    (moved,) = await app.told("turn.changed")
    assert moved.turn.deadline.seconds == turn.turn.deadline.seconds + 60
    await control(club, match_id, pause={})
    await app.told("match.paused", 2)
    assert await club.keys("{apps}:warnings*") == []
    await control(club, match_id, resume={})
    resumed = await app.told("match.resumed", 2)
    assert turn.player_id in {
        each.player_id for each in await app.events("turn.started") if each.version == resumed[0].version
    }
    await club.play_out(match_id, users)
    await app.told("match.finished", 2)
    assert await club.keys("{apps}:warnings*") == []
    assert await app.events("turn.deadline_near") == []


@pytest.mark.parametrize("limit", [{"max_app_events": 10}, {"app_events_kept_seconds": 0.1}])
async def test_a_reader_who_has_missed_trimmed_events_is_told_so(club, limit):
    await club.open(**limit)
    app, *users = await site(club)
    match_id = await start(app, *users)
    first = (await app.told("match.started"))[0]
    await asyncio.sleep(0.2)
    await club.play_out(match_id, users)

    async def trimmed():
        return (await app.ListEvents()).events[0].version > 1

    await eventually(trimmed)
    assert (await refusal(app.ListEvents(after_position=first.position))).reason == "POSITION_EXPIRED"
    assert (await refusal(app.WatchEvents(after_position=first.position).read())).reason == "POSITION_EXPIRED"


@pytest.mark.parametrize("position", [-1, 2**63 - 1])
async def test_a_position_that_was_never_given_is_refused(club, position):
    await club.open()
    (app,) = await site(club, users=())
    assert (await refusal(app.ListEvents(after_position=position))).metadata == {"field": "after_position"}


async def test_a_tournaments_rounds_byes_and_end_reach_the_entrants_app(club):
    await club.open("scoring")
    app, *users = await site(club, users=["ada", "ben", "cy"])
    form = {"stages": [{"kind": "STAGE_KIND_SWISS", "rounds": 1, "table_size": 2}]}
    made = await club.operator.CreateTournament(tournament={"name": "Cup", "title": TITLE, "format": form})
    cup = {"tournament_id": made.tournament.id}
    for user in users:
        await app.EnterTournament(**cup, player_id=user.id)
    await club.operator.DirectTournament(**cup, act={"start_round": {"round": 1}})
    *seated, bye = await app.told("tournament.round_started", 3)
    started = await app.told("match.started", 2)
    assert [(each.player_id, each.match_id, each.seats) for each in seated] == [
        (each.player_id, each.match_id, each.seats) for each in started
    ]
    assert [(each.round.number, each.round.table) for each in (*seated, bye)] == [(1, 1), (1, 1), (1, 0)]
    await club.play_out(seated[0].match_id, users)
    assert {each.player_id for each in await app.told("tournament.finished", 3)} == {user.id for user in users}
    assert {each.tournament_id for each in await app.events()} == {made.tournament.id}


async def test_warnings_go_by_the_clock_of_redis_and_not_by_the_replicas(stack, monkeypatch):
    store, feeds, now = await stack.store(), AsyncMock(), int(time.time())
    for seat, due in (("due", now - 60), ("later", now + DAY // 2)):
        warning = AppEvent(app_id="app", time={"seconds": due}, turn={"deadline": {"seconds": now + DAY}})
        await store.redis.hset(keys.warnings(store), seat, warning.SerializeToString())
        await store.redis.zadd(keys.warnings_due(store), {seat: due * 1000})
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: now + 2 * DAY)
        await Relay(store, AppSettings(), feeds)._warn()
    assert [(each.seat, each.app_id) for each in feeds.append.await_args.args[0]] == [("due", "app")]
