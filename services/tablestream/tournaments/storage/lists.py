"""The lists of tournaments, newest first: rows in one sorted set, which follow from the logs."""

import re
from collections.abc import Iterator

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.infra.eventlog.indexed.lists import all_ids, count, ids_after, place_of
from tablestream.infra.eventlog.paging import cursor_in
from tablestream.infra.redis.store import Store
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.storage import keys

_CURSOR = re.compile(r"[0-9]{14}\.[A-Za-z0-9_-]{1,64}")
_MOST_ENTERED = 100


def rows(state: State, *, active: bool) -> Iterator[str]:
    """Yield every row that a tournament may have, after a + if it has it now and a - if not."""
    setup, sign = state.setup, "+" if active else "-"
    place = _place(setup)
    yield from (f"+indexed: {place}", f"{sign}organiser:{setup.organiser_id} {place}")
    for account_id in ("", *state.organisers):
        yield from _listed(setup, account_id, "+", sign)
    for player_id in state.by_player:
        yield f"{sign}player:{player_id} {place}"


def changed_rows(state: State, entry: TournamentEntry) -> Iterator[str]:
    """Yield the rows that an entry changes, given the state before it. An empty one only marks a step of the work."""
    if not state.version:
        (state := State()).apply(entry)
        yield from rows(state, active=True)
        return
    place, over = _place(state.setup), bool(state.over)
    for event in entry.events:
        kind = event.WhichOneof("kind")
        if kind in ("entered", "claimed", "merged"):
            place_id = event.merged.place_id or event.claimed.entrant_id
            if place_id and (former := state.entrants[place_id].holder) is not None:
                yield f"-player:{former.player_id} {place}"
            if (player_id := event.entered.holder.player_id or event.claimed.holder.player_id) and not over:
                yield f"+player:{player_id} {place}"
        elif kind == "organiser_changed":
            sign = "-" if event.organiser_changed.removed else "+"
            yield from _listed(state.setup, event.organiser_changed.organiser.id, sign, "-" if over else sign)
        # Each round writes them all again, since a replica of release 0.1.0 takes entries and lists no players.
        elif kind in ("ended", "round_called") or (kind == "table_replayed" and over):
            over = kind == "ended"
            yield from rows(state, active=not over)
        yield ""


async def page(
    store: Store, title: str, active_only: bool, size: int, token: str, organiser_id: str = ""
) -> tuple[list[str], str]:
    """Return the ids on a page, and the next page's token. With `organiser_id`, only those that they may direct."""
    name = _name("active" if active_only else "all", title, organiser_id)
    return await ids_after(store, keys.lists(store), name, size, cursor_in(token, _CURSOR))


def token_after(setup: Tournament) -> str:
    """Return the token of a page that starts after this tournament."""
    return _place(setup)


async def entered(store: Store, player_id: str) -> list[str]:
    """Return a player's newest unfinished tournaments. One that release 0.1.0 has ended may still be among them."""
    return (await ids_after(store, keys.lists(store), f"player:{player_id}", _MOST_ENTERED))[0]


async def organises_any(store: Store, account_id: str) -> bool:
    """Return whether an account may direct some unfinished tournament."""
    return bool((await page(store, "", True, 1, "", account_id))[0])


async def unindexed(store: Store) -> list[str]:
    """Return the tournaments that release 0.1.0 listed, which lack their players' and organisers' rows."""
    key = keys.lists(store)
    if await count(store, key, "all:") == await count(store, key, "indexed:"):
        return []
    indexed = set(await all_ids(store, key, "indexed:"))
    return [tournament_id for tournament_id in await all_ids(store, key, "all:") if tournament_id not in indexed]


async def every_id(store: Store) -> list[str]:
    """Return the ids of all tournaments, newest first."""
    ids = await all_ids(store, keys.lists(store), "all:")
    if await store.redis.exists(keys.relisting(store)):
        raise TournamentReason.TOURNAMENT_BUSY("The tournaments' lists are being rebuilt. Try again.")
    return ids


async def directed_by(store: Store, account_id: str) -> list[str]:
    """Return all the tournaments that an account may direct."""
    return await all_ids(store, keys.lists(store), _name("all", "", account_id))


async def count_active(store: Store, organiser_id: str) -> int:
    """Return how many unfinished tournaments an organiser has created."""
    return await count(store, keys.lists(store), f"organiser:{organiser_id}")


def _place(setup: Tournament) -> str:
    return place_of(setup.id, setup.create_time)


def _name(which: str, title: str, organiser_id: str) -> str:
    return f"{which}:{title}" + (organiser_id and f"@{organiser_id}")


def _listed(setup: Tournament, organiser_id: str, sign: str, active_sign: str) -> Iterator[str]:
    for title in ("", setup.title):
        yield f"{sign}{_name('all', title, organiser_id)} {_place(setup)}"
        yield f"{active_sign}{_name('active', title, organiser_id)} {_place(setup)}"
