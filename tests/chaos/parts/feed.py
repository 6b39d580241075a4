"""An app's users play, and the app follows its feed."""

import asyncio

from tablestream.api.v1 import players_pb2
from tablestream.api.v1.app_events_pb2 import WatchEventsRequest
from tests.chaos.registry import Part, finds, shows

_TABLE = {"title": "lotr", "seat_count": 2}


async def _game(play, rng):
    request = players_pb2.IssueCredentialRequest(role=players_pb2.ACCOUNT_ROLE_APP, display_name="Site")
    app = play.operator.with_credential((await play.operator.matchmaking.IssueCredential(request)).credential)
    users = [app.as_user(name, name) for name in ("Ada", "Ben")]
    match_id, heard = await play.open_table(_TABLE, users), []
    play.records.notes["feed"].append((match_id, heard))

    async def follow():
        async for news in app.apps.WatchEvents(WatchEventsRequest(after_position=0)):
            heard.extend((each.position, each.version, each.type, *each.seats) for each in news.events)
            if [kind for _, _, kind, _ in heard].count("match.finished") == len(users):
                return

    await asyncio.gather(follow(), play.play_out(_TABLE["title"], match_id, users, rng))


def _in_log(match):
    """Yield the starts and ends, of the match and of each turn, that its log records."""
    asked = [False] * len(match.info.seats)
    yield from ((1, "match.started", seat) for seat in range(len(asked)))
    for record in match.records:
        for each in record.seats:
            if asked[each.seat] != bool(each.asked_version):
                asked[each.seat] = bool(each.asked_version)
                yield record.entry.version, "turn.started" if each.asked_version else "turn.ended", each.seat
    yield from ((len(match.records), "match.finished", seat) for seat in range(len(asked)))


@finds("feed-differs")
def _feeds(evidence, matches):
    for match_id, heard in evidence.records.notes["feed"]:
        positions = [position for position, *_ in heard]
        told = [each[1:] for each in heard if each[2] not in ("turn.changed", "turn.deadline_near")]
        if positions != sorted(set(positions)) or (match_id in matches and told != list(_in_log(matches[match_id]))):
            yield "feed-differs", f"the feed doesn't tell of {match_id} just what its log has, in order"


@shows("feed-differs")
def an_event_that_was_lost(evidence):
    del evidence.records.notes["feed"][0][1][2]


@shows("feed-differs")
def an_event_that_was_relayed_twice(evidence):
    heard = evidence.records.notes["feed"][0][1]
    heard.append((heard[-1][0] + 1, *heard[-1][1:]))


def _counts(evidence, matches):
    feeds = evidence.records.notes["feed"]
    return {"matches": len(feeds), "events": sum(len(heard) for _, heard in feeds)}


PART = Part("feed", _counts, game=_game)
