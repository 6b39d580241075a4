"""Works on a store directly, with or without its services: for backups, restores and rebuilds."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from redis.exceptions import RedisClusterException, RedisError

from tablestream.errors import PlainError
from tablestream.infra.config.settings import Settings, load
from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.redis.failures import refusal_for
from tablestream.infra.redis.store import Store
from tablestream.infra.telemetry.logs import configure_logging
from tablestream.runtime.embedded.data_folder import DataFolder
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.runtime.operator import is_running, operator_settings

T = TypeVar("T")


@contextmanager
def store_settings(data: Path | None, *, running_too: bool) -> Iterator[Settings]:
    """Find the Redis that `tablestream up --data` would use, starting the folder's own if need be."""
    settings = load(Settings)
    configure_logging(settings)
    with ExitStack() as stack:
        if data is not None:
            try:
                folder = stack.enter_context(DataFolder(data))
            except PlainError:
                if not (running_too and is_running(data.expanduser())):
                    raise
                settings = operator_settings(data)
            else:
                if settings.redis_url is None:
                    settings = load(Settings, redis_url=stack.enter_context(EmbeddedRedis(folder.path / "redis")).url)
        yield settings


def run_on_store(settings: Settings, work: Callable[[Store], Awaitable[T]], failure: str) -> T:
    """Connect, and do the work. If Redis fails, `failure` starts the message."""

    async def run() -> T:
        store = await Store.connect(settings, checked=False)
        try:
            return await work(store)
        except (RedisError, RedisClusterException) as error:
            raise PlainError(f"{failure}. Redis failed: {str(error)[:200].rstrip('.')}.") from None
        except Refusal as error:
            if error.reason != CommonReason.OUTCOME_UNKNOWN.name:
                raise
            raise PlainError(f"{failure}. Redis's replicas didn't confirm it in time.") from None
        finally:
            await store.close()

    return asyncio.run(run())


async def rebuild_indexes(settings: Settings) -> dict[str, int]:
    """Have every service recreate its indexes from its logs. Return how many there are of each kind of thing."""
    from tablestream.matchmaking.rebuild import rebuild as rebuild_matchmaking
    from tablestream.scoring.storage.rebuild import rebuild as rebuild_scoring
    from tablestream.tournaments.service import rebuild as rebuild_tournaments

    store = await Store.connect(settings)
    try:
        counts = await rebuild_matchmaking(store) | {"results": await rebuild_scoring(store)}
        await rebuild_tournaments(store)
    except Exception as error:
        raise PlainError(f"The rebuild stopped, and can safely be run again. {refusal_for(error)}") from None
    finally:
        await store.close()
    return counts
