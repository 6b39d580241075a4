"""Slow tickets, several tickets for one player, and blocks in the queue."""

import asyncio

from tablestream.api.v1.queue_pb2 import TICKET_STATE_CANCELLED, TICKET_STATE_EXPIRED, TICKET_STATE_SEATED
from tests.integration.matchmaking.club import TITLE, cooperative_title
from tests.integration.matchmaking.test_invitations import reason


async def waiting(player):
    return [ticket.id for ticket in (await player.ListTickets()).tickets]


async def test_a_daily_ticket_outlasts_a_live_one_unwatched_and_its_player_finds_it_again(club):
    await club.open("scoring", ticket_idle_seconds=0.5)
    app, bob = await club.account("APP"), await club.player()
    ada = await club.user(app, "ada")
    daily, live = await ada.ticket(clock_class="daily"), await ada.ticket()
    (ended,) = await app.told("ticket.ended")
    assert (ended.player_id, ended.title) == (ada.id, TITLE)
    assert (ended.ticket.id, ended.ticket.state) == (live.id, TICKET_STATE_EXPIRED)
    assert (list((await app.ListTickets(player_id=ada.id)).tickets), await waiting(bob)) == ([daily], [])
    assert (await bob.outcome(await bob.ticket(clock_class="daily"))).match_id == (await ada.outcome(daily)).match_id
    assert await waiting(ada) == []


async def test_a_live_match_ends_a_players_other_live_tickets_and_a_slow_match_ends_none(club):
    coop = cooperative_title()
    await club.open("scoring", coop)
    ada, bob = await club.players(2)
    slow, other_slow = await ada.ticket(clock_class="daily"), await ada.ticket(coop, clock_class="daily")
    live, other_live = await ada.ticket(), await ada.ticket(coop, party_size=2)
    assert await ada.ticket() == live
    await bob.ticket(clock_class="daily")
    assert (await ada.outcome(slow)).match_id
    assert await waiting(ada) == [other_slow.id, live.id, other_live.id]
    await bob.ticket()
    assert (await ada.outcome(live)).match_id
    assert ((await ada.outcome(other_live)).state, await waiting(ada)) == (TICKET_STATE_CANCELLED, [other_slow.id])


async def test_replicas_that_could_seat_both_of_a_players_live_tickets_seat_one(club):
    coop = cooperative_title()
    await club.open("scoring", coop, sweep_seconds=1)
    await club.stack.replica("matchmaking")
    players = await club.players(4)
    both = [await asyncio.gather(player.ticket(seat_counts=[3]), player.ticket(coop, [3])) for player in players[:2]]
    await asyncio.gather(players[2].ticket(seat_counts=[3]), players[3].ticket(coop, [3]))
    for player, tickets in zip(players, both, strict=False):
        states = {(await player.outcome(ticket)).state for ticket in tickets}
        assert states == {TICKET_STATE_SEATED, TICKET_STATE_CANCELLED}


async def test_racing_requests_get_a_player_no_more_tickets_than_they_may_have(club):
    coop = cooperative_title()
    await club.open("scoring", max_tickets_per_player=3)
    ada = await club.player()
    wishes = [(title, clock) for title in (TITLE, coop) for clock in ("fast", "relaxed", "daily")]
    await asyncio.gather(*(ada.ticket(title, clock_class=clock) for title, clock in wishes), return_exceptions=True)
    held = {(each.title, each.clock_class == "daily") for each in (await ada.ListTickets()).tickets}
    assert len(held) == len(await waiting(ada)) == 3
    title, clock = next((title, clock) for title, clock in wishes if (title, clock == "daily") not in held)
    assert await reason(ada.ticket(title, clock_class=clock)) == "TOO_MANY_TICKETS"


async def test_the_queue_seats_each_of_a_blocked_pair_with_others(club):
    await club.open("scoring")
    ada, bob, cat, dan = await club.players(4)
    await bob.BlockPlayer(target_id=ada.id)
    first, second = await ada.ticket(), await bob.ticket()
    assert (await cat.outcome(await cat.ticket())).match_id == (await ada.outcome(first)).match_id
    assert await waiting(bob) == [second.id]
    assert (await dan.outcome(await dan.ticket())).match_id == (await bob.outcome(second)).match_id


async def test_a_block_holds_within_a_party_and_against_one(club):
    await club.open("scoring")
    ada, bob, cat, dan, eve = await club.players(5)
    await bob.BlockPlayer(target_id=cat.id)
    party = await bob.ticket(seat_counts=[3], party_size=2)
    assert await reason(cat.JoinParty(party_code=party.party_code)) == "JOIN_REFUSED"
    await ada.JoinParty(party_code=party.party_code)
    kept_out = await cat.ticket(seat_counts=[3])
    assert (await dan.outcome(await dan.ticket(seat_counts=[3]))).match_id == (await ada.outcome(party)).match_id
    await cat.CancelTicket(ticket_id=kept_out.id)
    party = await cat.ticket(seat_counts=[3], party_size=2)
    await eve.JoinParty(party_code=party.party_code)
    await eve.BlockPlayer(target_id=cat.id)
    await (await club.player()).ticket(seat_counts=[3])
    assert (await eve.outcome(party)).state == TICKET_STATE_CANCELLED


async def test_a_ban_cancels_a_players_tickets(club):
    await club.open("scoring")
    app = await club.account("APP")
    user = await club.user(app, "user")
    ticket = await user.ticket(clock_class="daily")
    await club.operator.SetBan(account_id=user.id, banned=True)
    (ended,) = await app.told("ticket.ended")
    assert (ended.ticket.id, ended.ticket.state) == (ticket.id, TICKET_STATE_CANCELLED)
