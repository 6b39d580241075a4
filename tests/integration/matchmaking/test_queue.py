"""Tickets, from the wish to the match."""

import asyncio
import random
from collections import Counter
from contextlib import suppress
from functools import partial

import grpc

from tablestream.api.v1.queue_pb2 import (
    TICKET_STATE_CANCELLED,
    TICKET_STATE_EXPIRED,
    TICKET_STATE_GATHERING,
    TICKET_STATE_SEATED,
    TICKET_STATE_WAITING,
)
from tablestream.api.v1.scoring_pb2 import BatchGetRatingsRequest, GetResultRequest
from tablestream.api.v1.scoring_pb2_grpc import ScoringServiceStub
from tablestream.matchmaking.queue.matcher import Matcher
from tests.integration.matchmaking.club import TITLE, cooperative_title
from tests.support.stack import eventually, refusal, refusal_in


async def state_of(player, ticket):
    return (await player.GetTicket(ticket_id=ticket.id)).ticket.state


async def seated_with(club, player, ticket, title=TITLE):
    match = (await club.match((await player.outcome(ticket)).match_id, title=title)).match
    return sorted(seat.player_id for seat in match.seats), match


async def test_tickets_meet_only_those_that_want_the_same_and_get_their_clock(club):
    await club.open("scoring")
    ada, bob, *others = await club.players(6)
    wish = {"rated": True, "clock_class": "fast", "options": {"rounds": "2"}}
    first = await ada.ticket(**wish)
    differences = [{"rated": False}, {"clock_class": "daily"}, {"options": {}}, {"seat_counts": [3]}]
    waiting = [await player.ticket(**wish | other) for player, other in zip(others, differences, strict=True)]
    await bob.ticket(**wish, seat_counts=[2, 4])
    players, match = await seated_with(club, ada, first)
    (fast,) = (each for each in (await club.anybody.ListClockClasses()).clock_classes if each.id == "fast")
    assert players == sorted([ada.id, bob.id])
    assert (match.rated, match.clock, match.options["rounds"]) == (True, fast.clock, "2")
    assert {await state_of(*each) for each in zip(others, waiting, strict=True)} == {TICKET_STATE_WAITING}


async def test_tables_form_from_scorings_ratings(club):
    await club.open("scoring", queue_window=0.01, queue_window_growth=0)
    ada, bob, cat, dan = await club.players(4)
    scoring, rng = ScoringServiceStub(club.anybody.channel), random.Random(1)

    async def scored(match_id):
        with suppress(grpc.aio.AioRpcError):
            return await scoring.GetResult(GetResultRequest(match_id=match_id), metadata=club.stack.headers())

    async def moved():
        table = await bob.join(await ada.table())
        await club.play_out(table.match_id, [ada, bob], rng)
        await eventually(partial(scored, table.match_id))
        rated = await scoring.BatchGetRatings(BatchGetRatingsRequest(title=TITLE, player_ids=[ada.id, cat.id]))
        return abs(rated.players[0].rating.mu - rated.players[1].rating.mu) > 1

    await eventually(moved)
    veteran, newcomer = await ada.ticket(), await cat.ticket()
    await dan.ticket()
    assert (await seated_with(club, cat, newcomer))[0] == sorted([cat.id, dan.id])
    assert await state_of(ada, veteran) == TICKET_STATE_WAITING


async def test_after_the_wait_ais_fill_a_table_for_those_who_allow_it_and_it_is_unrated(club):
    await club.open("scoring", queue_bot_wait_seconds=0.2)
    ada, bob = await club.players(2)
    purist = await bob.ticket(seat_counts=[3], rated=True)
    players, match = await seated_with(club, ada, await ada.ticket(seat_counts=[3], rated=True, allow_bots=True))
    assert (players, match.rated) == (["", "", ada.id], False)
    assert await state_of(bob, purist) == TICKET_STATE_WAITING


async def test_a_party_queues_once_its_friends_have_joined_and_sits_together(club):
    coop = cooperative_title()
    await club.open(coop)
    ada, bob, cat, dan = await club.players(4)
    party = await ada.ticket(coop, [3], party_size=2)
    await cat.ticket(coop, [3])
    assert party.state == TICKET_STATE_GATHERING
    assert (await refusal(cat.JoinParty(party_code=party.party_code))).reason == "ALREADY_QUEUED"
    for _ in range(2):
        assert (await bob.JoinParty(party_code=party.party_code)).ticket.player_ids == [ada.id, bob.id]
    assert (await refusal(dan.JoinParty(party_code=party.party_code))).reason == "TICKET_NOT_FOUND"
    assert (await seated_with(club, bob, party, coop))[0] == sorted([ada.id, bob.id, cat.id])


async def test_an_app_queues_a_party_of_its_own_users(club):
    await club.open("scoring")
    app = await club.account("APP")
    one, two = await club.user(app, "u1"), await club.user(app, "u2")
    assert (await refusal(app.ticket(player_id=one.id, party_player_ids=[one.id]))).reason == "INVALID_FIELD"
    _, match = await seated_with(club, two, await app.ticket(player_id=one.id, party_player_ids=[two.id]))
    assert ({seat.app_id for seat in match.seats}, match.rated) == ({app.id}, False)


async def test_a_bad_ticket_is_refused_and_nothing_is_stored(club):
    await club.open("scoring")
    ada, bob = await club.players(2)
    before = await club.dump()
    for fields, cause in [
        ({"title": "chess"}, "UNKNOWN_TITLE"),
        ({"seat_counts": [2, 9]}, "INVALID_SETUP"),
        ({"seat_counts": [], "options": {"rounds": "9"}}, "INVALID_SETUP"),
        ({"clock_class": "warp"}, "clock_class"),
        ({"party_size": 3}, "seat_counts"),
        ({"party_size": -1}, "party_size"),
        ({"party_size": 2, "rated": True}, "CANNOT_BE_RATED"),
        ({"title": cooperative_title(), "rated": True}, "CANNOT_BE_RATED"),
        ({"party_player_ids": [bob.id]}, "NOT_YOUR_USER"),
    ]:
        refused = await refusal(ada.ticket(**fields))
        assert refused.metadata.get("field", refused.reason) == cause
    assert await club.dump() == before


async def test_a_player_has_one_ticket_which_is_nobody_elses_business(club):
    await club.open("scoring")
    ada, bob = await club.players(2)
    taps = await asyncio.gather(*(ada.ticket(seat_counts=[]) for _ in range(5)))
    (ticket_id,) = {ticket.id for ticket in taps}
    assert taps[0].seat_counts == [2, 3, 4, 5]
    assert (await refusal(ada.ticket(rated=True))).metadata == {"ticket_id": ticket_id}
    for call in (bob.GetTicket, bob.CancelTicket):
        assert (await refusal(call(ticket_id=ticket_id))).reason == "TICKET_NOT_FOUND"


async def test_a_cancelled_ticket_ends_its_stream_and_a_repeat_doesnt_revive_it(club):
    await club.open("scoring")
    ada = await club.player()
    ticket = await ada.ticket(request_id="r")
    watching = asyncio.create_task(ada.outcome(ticket))
    for _ in range(2):
        assert (await ada.CancelTicket(ticket_id=ticket.id)).ticket.state == TICKET_STATE_CANCELLED
    assert (await watching).state == (await ada.ticket(request_id="r")).state == TICKET_STATE_CANCELLED
    assert (await refusal(ada.ticket(request_id="r", rated=True))).reason == "REQUEST_ID_REUSED"
    assert (await ada.ticket()).state == TICKET_STATE_WAITING


async def test_a_late_second_tap_gets_the_seated_ticket_until_its_match_is_over(club):
    await club.open("scoring", double_tap_seconds=3600, queue_bot_wait_seconds=0)
    ada = await club.player()
    seated = await ada.outcome(await ada.ticket(allow_bots=True))
    assert await ada.ticket(allow_bots=True) == seated
    assert (await refusal(ada.CancelTicket(ticket_id=seated.id))).metadata == {"table_id": seated.table_id}
    await club.abort(seated.match_id)
    second = await ada.outcome(await ada.ticket(allow_bots=True))
    assert second.match_id not in ("", seated.match_id)
    assert (await ada.ticket(clock_class="daily")).state == TICKET_STATE_WAITING


async def test_a_ticket_expires_when_its_client_has_gone_and_is_then_forgotten(club):
    await club.open("scoring", ticket_idle_seconds=4, ticket_kept_seconds=4)
    ada, bob = await club.players(2)
    watched = await ada.ticket(seat_counts=[4])
    stream = ada.WatchTicket(ticket_id=watched.id)
    await stream.read()
    left = await bob.ticket(seat_counts=[4])

    async def gone():
        return not await club.keys(f"*ticket:index:of:{bob.id}")

    async def forgotten():
        return not await club.keys("{lobby}:*")

    await eventually(gone)
    assert (await state_of(bob, left), await state_of(ada, watched)) == (TICKET_STATE_EXPIRED, TICKET_STATE_WAITING)
    stream.cancel()
    await eventually(forgotten)


async def test_a_banned_player_isnt_seated(club):
    await club.open("scoring")
    ada, bob, cat = await club.players(3)
    await ada.ticket()
    await club.operator.SetBan(account_id=ada.id, banned=True)
    ticket = await bob.ticket()
    await cat.ticket()
    assert (await seated_with(club, bob, ticket))[0] == sorted([bob.id, cat.id])


async def test_a_ticket_cancelled_just_after_it_was_paired_opens_no_table(club, monkeypatch):
    seat, paired, cancelled = Matcher._seat, asyncio.Event(), asyncio.Event()

    async def seat_late(self, group):
        paired.set()
        await cancelled.wait()
        return await seat(self, group)

    monkeypatch.setattr(Matcher, "_seat", seat_late)
    await club.open("scoring")
    ada, bob, cat = await club.players(3)
    staying, leaving = await ada.ticket(), await bob.ticket()
    await paired.wait()
    await bob.CancelTicket(ticket_id=leaving.id)
    cancelled.set()
    await cat.ticket()
    assert (await seated_with(club, ada, staying))[0] == sorted([ada.id, cat.id])
    assert len(await club.keys("{lobby}:table:events:*")) == 1


async def test_two_matchmakers_killed_amid_double_taps_and_cancellations_leave_nothing_half_made(club):
    stack, rng = club.stack, random.Random(4)
    stack.settings |= {"sweep_seconds": 0.01, "queue_bot_wait_seconds": 1}
    stack.settings |= {"double_tap_seconds": 3600, "ticket_idle_seconds": 3600}
    await stack.replica(TITLE, port=stack.place(TITLE))
    await stack.replica("scoring", port=stack.place("scoring"))
    replicas = await asyncio.gather(stack.process("matchmaking", port=stack.port), stack.process("matchmaking"))
    players, tickets, cancelled = await club.players(90), {}, set()

    async def persist(player, call):
        while True:
            try:
                return await call(player.via(rng.choice(replicas)))
            except grpc.aio.AioRpcError as error:
                if (refused := refusal_in(error)).reason and refused.code is not grpc.StatusCode.UNAVAILABLE:
                    return refused
                await asyncio.sleep(0.02)

    async def queue(player):
        wish = {"seat_counts": rng.choice([[2], [3], [2, 3, 4]]), "allow_bots": True}
        hopeless = players.index(player) % 30 == 0  # So that some cancellations win, however slow the machine is.
        wish = {"seat_counts": [5]} if hopeless else wish
        await asyncio.sleep(rng.random() * 0.3)
        taps = [persist(player, lambda p, tap=tap: p.ticket(request_id=tap, **wish)) for tap in "ab"]
        first, second = await asyncio.gather(*taps)
        assert first.id == second.id
        tickets[player.id] = first
        if hopeless or rng.random() < 0.4:
            await asyncio.sleep(rng.random() * 0.03)
            answer = await persist(player, lambda p: p.CancelTicket(ticket_id=first.id))
            if getattr(answer, "reason", None) != "TICKET_SEATED":
                assert answer.ticket.state == TICKET_STATE_CANCELLED
                cancelled.add(player.id)

    for wave in range(3):
        if wave:
            replicas[(wave - 1) % 2] = await stack.process("matchmaking")
        queueing = asyncio.gather(*map(queue, players[wave * 30 : wave * 30 + 30]))
        enough = wave * 30 + rng.randint(5, 20)
        await eventually(lambda enough=enough, queueing=queueing: len(tickets) >= enough or queueing.done())
        replicas[wave % 2].kill()
        await queueing

    outcomes = [await player.via(replicas[1]).outcome(tickets[player.id]) for player in players]
    seated = {each.player_ids[0]: each.match_id for each in outcomes if each.state == TICKET_STATE_SEATED}
    matches = [(await club.match(match_id)).match for match_id in await club.engine_matches()]
    seats = Counter((seat.player_id, match.id) for match in matches for seat in match.seats if seat.player_id)
    assert seats == Counter(seated.items())
    assert cancelled == {player.id for player in players} - set(seated)
    assert len(cancelled) >= 3
    assert len(matches) == len(await club.keys("{lobby}:table:events:*")) == len(set(seated.values())) > 10
    assert len(await club.keys("{lobby}:ticket:events:*")) == len(players)
    assert await club.keys("{lobby}:ticket:index:unseated") == []
