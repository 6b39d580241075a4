"""Has Redis rewrite its append-only file, which until then holds all that was ever written and deleted."""

from typing import Any

import structlog
from redis.exceptions import ResponseError

from tablestream.infra.redis.store import Store

_log = structlog.get_logger()


async def rewrite_append_only_files(store: Store) -> bool:
    """Start a rewrite on every node that has such a file. Return False if one is busy with an earlier rewrite."""
    redis, started = store.redis, True
    targets: list[dict[str, Any]] = [{"target_nodes": node} for node in redis.get_nodes()] if store.clustered else [{}]
    for target in targets:
        state = await redis.execute_command("INFO", "persistence", **target)
        if state.get("aof_rewrite_in_progress"):
            started = False
        elif state.get("aof_enabled"):
            try:
                await redis.execute_command("BGREWRITEAOF", **target)
            except ResponseError as error:
                _log.warning("Redis's own files may still hold deleted players' data", cause=str(error)[:200])
    return started
