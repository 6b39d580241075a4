"""The lists of tournaments, newest first: rows in one sorted set, which follow from the logs."""

import re

from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.infra.eventlog.paging import cursor_in
from tablestream.infra.redis.store import Store
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.storage import keys

_CURSOR = re.compile(r"[0-9]{14}\.[A-Za-z0-9_-]{1,64}")
_BATCH = 1000
_END_OF_TIME = 10**14 - 1


def rows(setup: Tournament, *, active: bool) -> list[str]:
    """Return every row that a tournament may have, after a + if it has it now and a - if not."""
    place = f"{_END_OF_TIME - setup.create_time.ToMilliseconds():014d}.{setup.id}"
    always = ["all:", f"all:{setup.title}"]
    while_active = ["active:", f"active:{setup.title}", f"organiser:{setup.organiser_id}"]
    sign = "+" if active else "-"
    return [f"+{name} {place}" for name in always] + [f"{sign}{name} {place}" for name in while_active]


async def page(store: Store, title: str, active_only: bool, size: int, token: str) -> tuple[list[str], str]:
    """Return the ids on a page, and the next page's token."""
    name = f"{'active' if active_only else 'all'}:{title}"
    found = await store.redis.zrangebylex(
        keys.lists(store), f"({name} {cursor_in(token, _CURSOR)}", f"({name}!", 0, size + 1
    )
    places = [row.decode().rpartition(" ")[2] for row in found]
    return [place.partition(".")[2] for place in places[:size]], places[size - 1] if len(places) > size else ""


async def every_id(store: Store) -> list[str]:
    """Return the ids of all tournaments, newest first."""
    ids, token = await page(store, "", False, _BATCH, "")
    while token:
        more, token = await page(store, "", False, _BATCH, token)
        ids += more
    if await store.redis.exists(keys.relisting(store)):
        raise TournamentReason.TOURNAMENT_BUSY("The tournaments' lists are being rebuilt. Try again.")
    return ids


async def count_active(store: Store, organiser_id: str) -> int:
    """Return how many unfinished tournaments an organiser has."""
    return int(
        await store.redis.zlexcount(keys.lists(store), f"(organiser:{organiser_id} ", f"(organiser:{organiser_id}!")
    )
