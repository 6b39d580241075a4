"""Finishes matches, and sees where they are."""

from tablestream.engine.storage.keys import Keys
from tests.integration.backup.stores import connected
from tests.support.matches import EngineClient
from tests.support.stack import eventually

TITLE = "lanterns"


async def finished(stack, replica, **info):
    match = await EngineClient(stack, TITLE, replica.channel).create(**info)
    await match.finish()
    return match


async def place_of(stack, match):
    async with connected(stack) as store:
        (last,) = await store.redis.xrevrange(Keys(store, match.engine.title.id).log(match.id), count=1)
    return {b"0": "log", b"1": "compacted", b"2": "archive"}[last[0][-1:]]


async def reaches(stack, place, *matches):
    async def is_there():
        return {await place_of(stack, match) for match in matches} == {place}

    await eventually(is_there)


async def archived(stack, count=1):
    """Return matches that have moved, with their exports. No engine is left running."""
    replica = await stack.replica(TITLE)
    matches = [await finished(stack, replica) for _ in range(count)]
    exports = [await match.export() for match in matches]
    await reaches(stack, "archive", *matches)
    await replica.stop()
    return list(zip(matches, exports, strict=True))


def object_of(folder, match):
    (path,) = folder.glob(f"matches/*/*/{match.id}.*")
    return path
