"""Rated matches that the matchmaking queue makes."""

import asyncio
from collections import defaultdict

from tablestream.api.v1.queue_pb2 import CreateTicketRequest
from tests.chaos.play import SHORT
from tests.chaos.registry import Part, finds, shows

_WISH = CreateTicketRequest(**SHORT, seat_counts=[2], clock_class="daily", rated=True)


async def _game(play, rng):
    tables = defaultdict(list)

    async def queue(player):
        ticket = (await player.matchmaking.CreateTicket(_WISH)).ticket
        match_id = play.records.tables[ticket.id] = (await player.wait_for_match(ticket)).id
        play.records.notes["queue"].append((match_id, player.player_id))
        tables[match_id].append(player)

    await asyncio.gather(*map(queue, rng.sample(play.players, 4)))
    await asyncio.gather(*(play.match(_WISH.title, match_id, seated, rng) for match_id, seated in tables.items()))


def _tickets_by_match(evidence):
    players = defaultdict(list)
    for match_id, player_id in evidence.records.notes["queue"]:
        players[match_id].append(player_id)
    return players


@finds("ticket-misplaced")
def _tickets(evidence, matches):
    for match_id, players in _tickets_by_match(evidence).items():
        if match := matches.get(match_id):
            if sorted(players) != sorted(seat.player_id for seat in match.info.seats):
                yield "ticket-misplaced", f"{match_id} doesn't seat just those whose tickets name it"
            if (match.info.title, match.info.rated, len(match.info.seats)) != (_WISH.title, True, *_WISH.seat_counts):
                yield "ticket-misplaced", f"{match_id} isn't what its tickets asked for"


@shows("ticket-misplaced")
def a_ticket_for_a_match_without_its_player(evidence):
    match_id, _ = evidence.records.notes["queue"][0]
    evidence.records.notes["queue"].append((match_id, "somebody else"))


@shows("ticket-misplaced")
def an_unrated_match_for_rated_tickets(evidence):
    match_id, _ = evidence.records.notes["queue"][0]
    evidence.logs[match_id][0][1].entry.match_events[0].match_created.match.rated = False


def _counts(evidence, matches):
    made = _tickets_by_match(evidence).keys() & matches.keys()
    return {"tickets": len(evidence.records.notes["queue"]), "matches": len(made)}


PART = Part(
    "queue",
    _counts,
    # Any two tickets meet at once, none expires during a fault, and a player's next ticket is never a double tap.
    settings={"queue_window": 1000, "ticket_idle_seconds": 3600, "double_tap_seconds": 0},
    game=_game,
)
