"""The lists of series, newest first: rows in one sorted set, which follow from the logs."""

from tablestream.api.v1.series_pb2 import Series
from tablestream.infra.eventlog.indexed.lists import all_ids, count, ids_after, place_of
from tablestream.infra.eventlog.paging import cursor_in, token_for
from tablestream.infra.redis.store import Store
from tablestream.tournaments.series.storage import keys


def rows(plan: Series, before: Series | None = None) -> list[str]:
    """Return every row that a series may have, or had with the plan `before`: after a + if it has it now, else a -."""
    place, sign = place_of(plan.id, plan.create_time), "-" if plan.ended else "+"
    signs = {each.id: "-" for each in (before or plan).organisers[1:]} | {each.id: sign for each in plan.organisers[1:]}
    shared = [f"{held}co-organiser:{account_id} {place}" for account_id, held in signs.items()]
    return [f"+all {place}", f"{sign}active {place}", f"{sign}organiser:{plan.organisers[0].id} {place}", *shared]


async def page(store: Store, active_only: bool, size: int, token: str) -> tuple[list[str], str]:
    """Return the ids on a page, and the next page's token."""
    name = "active" if active_only else "all"
    after = cursor_in(token, scope := f"series {name}")
    ids, last = await ids_after(store, keys.lists(store), name, size, after)
    return ids, last and token_for(last, scope)


async def every_id(store: Store) -> list[str]:
    """Return the ids of all series, newest first."""
    return await all_ids(store, keys.lists(store), "all")


async def count_active(store: Store, organiser_id: str) -> int:
    """Return how many of an organiser's series haven't ended."""
    return await count(store, keys.lists(store), f"organiser:{organiser_id}")


async def co_organises_any(store: Store, account_id: str) -> bool:
    """Return whether an account is a co-organiser of some series that hasn't ended."""
    return await count(store, keys.lists(store), f"co-organiser:{account_id}") > 0


async def drop_orphans(store: Store) -> None:
    """Remove the rows of series that have no log."""
    async for row, _ in store.redis.zscan_iter(keys.lists(store)):
        if not await store.redis.exists(keys.log(store, row.decode().rpartition(".")[2])):
            await store.redis.zrem(keys.lists(store), row)
