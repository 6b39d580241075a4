"""Every state and index follows from the streams."""

import asyncio
import json
from pathlib import Path

import pytest

from tablestream.api.store.v1.matchmaking_pb2 import StoredTable, TableEvent
from tablestream.infra.errors import Refusal
from tablestream.matchmaking.queue.ticket import TICKET
from tablestream.matchmaking.rebuild import rebuild
from tablestream.matchmaking.storage import keys
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.tables.table import TABLE, seated_ids
from tests.integration.matchmaking.club import FINISHED
from tests.support.stack import eventually, refusal

QUIET = {"sweep_seconds": 0.05, "ticket_idle_seconds": 3600, "start_retry_seconds": 600}


async def busy_evening(club):
    """Leave something of every kind, in every state."""
    ada, bob, cat, dan, eve = await club.players(5)
    await club.user(await club.account("APP"), "u1")
    await club.operator.SetBan(account_id=eve.id, banned=True)
    await club.anybody.RotateCredential(credential=(await club.player()).credential, request_id="r")
    await bob.join(await ada.table(4, display_name="Friday"))
    await ada.table(invite_only=True, fork={"export": b"x", "version": 1})
    await ada.CloseTable(table_id=(await ada.table()).id)
    await refusal(ada.table(bot_count=1, fork={"match_id": "none", "version": 1}))
    over = await bob.join(await ada.table())
    await club.abort(over.match_id)
    await ada.until(over, FINISHED)
    await ada.Rematch(table_id=over.id)
    await cat.ticket()
    await dan.outcome(await dan.ticket())
    await cat.ticket(seat_counts=[3], party_size=2)
    await ada.CancelTicket(ticket_id=(await ada.ticket()).id)
    await bob.ticket(seat_counts=[5])

    async def settled():
        return len(await club.keys("{lobby}:match:events:*")) == 1

    await eventually(settled)


def without_leases(dump):
    """Signs of life and leases put off what is due. They are no events, so only the ids can be compared."""
    return {key: sorted(dict(value)) if key.endswith(":due") else value for key, value in dump.items()}


async def test_a_rebuild_recreates_lost_indexes_identically_and_removes_false_entries(club):
    server = await club.open("scoring", **QUIET)
    await busy_evening(club)
    await server.stop()
    store, before = await club.store(), await club.dump()
    assert await rebuild(store) == {"accounts": 8, "tables": 7, "tickets": 5, "running matches": 1}
    assert await club.dump() == before
    derived = [key for key in before if ":events:" not in key and ":upload:" not in key]
    assert len(derived) > 20
    for key in derived:
        await store.redis.delete(key)
    await store.redis.zadd(store.key("lobby", "table", "index", "open"), {"t_ghost": 1})
    await store.redis.hset(store.key("lobby", "table", "states"), "t_phantom", b"junk")
    await rebuild(store)
    assert without_leases(await club.dump()) == without_leases(before)


async def test_a_rebuild_beside_live_calls_loses_none_of_them(club):
    await club.open(**QUIET)
    host, *others = await club.players(5)
    table, store = await host.table(5), await club.store()

    async def come_and_go(player):
        for _ in range(8):
            await player.join(table)
            await player.LeaveTable(table_id=table.id)
        await player.join(table)

    traffic = asyncio.gather(*map(come_and_go, others[:3]))
    while not traffic.done():
        await rebuild(store)
    await traffic
    live = await club.dump()
    await rebuild(store)
    assert await club.dump() == live
    assert {seat.player_id for seat in (await host.read(table)).seats} == {"", host.id, *(p.id for p in others[:3])}


async def test_a_newer_format_is_refused_clearly(club):
    await club.open()
    ada, store = await club.player(), await club.store()
    table = await ada.table()
    newer = StoredTable(stamp={"format_version": 2, "id": table.id})
    await store.redis.hset(store.key("lobby", "table", "states"), table.id, newer.SerializeToString())
    assert (await refusal(ada.read(table))).reason == "FORMAT_TOO_NEW"
    event = TableEvent(stamp={"format_version": 2})
    await store.redis.xadd(store.key("lobby", "table", "events", table.id), {"e": event.SerializeToString()})
    with pytest.raises(Refusal, match="format version 2"):
        await rebuild(store)


async def test_streams_of_format_1_still_open(club):
    """The fixture is never made again: every later release must read it."""
    kept, store = json.loads(Path(__file__).with_name("format_1.json").read_text("utf-8")), await club.store()
    for name, events in kept["streams"].items():
        for version, event in enumerate(events, 1):
            key = f"{club.stack.settings['key_prefix']}:{name}"
            await store.redis.xadd(key, {"e": bytes.fromhex(event)}, id=f"{version}-0")
    assert await rebuild(store) == {"accounts": 9, "tables": 7, "tickets": 5, "running matches": 1}
    tables, tickets = Journal(store, TABLE), Journal(store, TICKET)
    (friday,) = await tables.get_many(await tables.ids(keys.open_tables()))
    assert (friday.plan.display_name, len(friday.seats), len(seated_ids(friday.seats))) == ("Friday", 4, 2)
    (waiting,) = await tickets.get_many(await tickets.ids(keys.WAITING))
    assert (waiting.wish.seat_counts, waiting.rating) == ([5], 25)
    await club.open()
    assert (await club.anybody.RefreshToken(credential=kept["credential"])).account.display_name == "Zoë"
