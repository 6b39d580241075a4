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
from tablestream.infra.telemetry.metrics import Metrics
from tablestream.rules.registry import title_ids
from tablestream.runtime.embedded.data_folder import DataFolder
from tablestream.runtime.embedded.redis_server import EmbeddedRedis
from tablestream.runtime.operator import archive_url_for, is_running, operator_settings

T = TypeVar("T")


@contextmanager
def store_settings(data: Path | None, *, running_too: bool) -> Iterator[Settings]:
    """Find the Redis and the archive that `tablestream up --data` would use, starting the folder's Redis if need be.

    Without `running_too`, the folder may be new.
    """
    if running_too and data is not None and not (data.expanduser() / "tablestream.format").is_file():
        raise PlainError(f"{data} is no data folder of `tablestream up`.")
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
                found = {"archive_url": archive_url_for(folder.path, settings)}
                if settings.redis_url is None:
                    found["redis_url"] = stack.enter_context(EmbeddedRedis(folder.path / "redis")).url
                settings = load(Settings, **found)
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


async def archive_finished(store: Store, settings: Settings) -> int:
    """Archive the matches that are old enough, or with no archive compact them. Return how many there were."""
    from tablestream.engine.application.archiver import Archiver
    from tablestream.engine.settings import EngineSettings
    from tablestream.engine.storage.keys import Keys
    from tablestream.engine.storage.log import MatchLog
    from tablestream.infra.archive import Archive

    await store.check_layout()
    archive, engine, count = Archive.of(settings), load(EngineSettings), 0
    for title_id in title_ids():
        log = MatchLog(store, Keys(store, title_id), archive=archive)
        archiver = Archiver(log, title_id, engine, settings, Metrics())
        if archive is not None:
            count += await archiver.archive_all()
        else:
            early = engine.retry_period_seconds - settings.archive_after_seconds
            count += await archiver.compact_due(range(store.partitions), early)
    return count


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
