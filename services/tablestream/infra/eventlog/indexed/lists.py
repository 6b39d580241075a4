"""Lists of logs, newest first: rows of `LIST AGE.ID` in one sorted set, which is read in lexical order."""

from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.infra.redis.store import Store

_BATCH = 1000
_END_OF_TIME = 10**14 - 1


def place_of(log_id: str, created: Timestamp) -> str:
    """Return the `AGE.ID` of a log's rows."""
    return f"{_END_OF_TIME - created.ToMilliseconds():014d}.{log_id}"


async def count(store: Store, key: str, name: str) -> int:
    """Return a list's length."""
    return int(await store.redis.zlexcount(key, f"({name} ", f"({name}!"))


async def ids_after(store: Store, key: str, name: str, size: int, after: str = "") -> tuple[list[str], str]:
    """Return the ids that follow a place, and the last one's place if more follow."""
    found = await store.redis.zrangebylex(key, f"({name} {after}", f"({name}!", 0, size + 1)
    places = [row.decode().rpartition(" ")[2] for row in found]
    return [place.partition(".")[2] for place in places[:size]], places[size - 1] if len(places) > size else ""


async def all_ids(store: Store, key: str, name: str) -> list[str]:
    """Return a whole list."""
    ids, after = await ids_after(store, key, name, _BATCH)
    while after:
        more, after = await ids_after(store, key, name, _BATCH, after)
        ids += more
    return ids
