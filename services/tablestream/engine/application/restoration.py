"""Sets the matches of a restored store going again."""

import asyncio
import math
import secrets
from collections.abc import Sequence

from tablestream.engine.application.live import LiveMatch
from tablestream.engine.domain.due_work import schedule
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.settings import EngineSettings
from tablestream.engine.storage import history
from tablestream.engine.storage.heartbeat import Heartbeat
from tablestream.engine.storage.keys import Keys
from tablestream.engine.storage.log import MatchLog
from tablestream.engine.storage.packing import PACKED
from tablestream.errors import PlainError
from tablestream.infra.config.settings import load
from tablestream.infra.ingress import IngressProbe
from tablestream.infra.load.lag import Lag
from tablestream.infra.redis.store import Store
from tablestream.rules.title import Title

_AT_ONCE = 64


async def resume_matches(store: Store, title: Title, match_ids: Sequence[str]) -> int:
    """Append `match_restored` to each of these matches that is running, and return how many those are.

    Call it only while no engine runs.
    """
    settings, keys = load(EngineSettings), Keys(store, title.id)
    encoding, log = Encoding(title), MatchLog(store, keys)
    # However short, the time since a partition's last heartbeat in the backup is an outage.
    strict = settings.model_copy(update={"outage_seconds": 0.001})
    clocks = []
    for partition in range(store.partitions):
        heartbeat = Heartbeat(store, keys, [partition], strict, IngressProbe(None), Lag(math.inf))
        await heartbeat.beat()
        # All entries bear the time of this beat, so that the next one accounts for all the time after them.
        clocks.append((heartbeat, heartbeat.now()))

    async def resume(match_id: str) -> bool:
        if PACKED in (await store.redis.xrevrange(keys.log(match_id), count=1))[0][1]:
            return False  # Compacted, and so over.
        entries = await log.read(match_id)
        state = await history.last_version(encoding, entries)
        if state.result is not None:
            return False
        live = LiveMatch(log, state, entries, history.Snapshots())
        heartbeat, now = clocks[live.partition]
        pending = PendingVersion(
            state, now, int(settings.bot_deadline_seconds * 1000), heartbeat.outage_since(live.partition, state.time_ms)
        )
        pending.emit(match_restored={})
        pending.state.epoch = pending.record["epoch"] = _new_epoch(state.epoch)
        pending.void_decisions()
        pending.finish()
        # With no lease, an AI seat's move is due as soon as an engine looks.
        if not await live.append([pending], [schedule(pending, 0, int(settings.retry_period_seconds * 1000))]):
            raise PlainError(f"Something else wrote to the match {match_id} during the restore.")
        return True

    resumed = 0
    for start in range(0, len(match_ids), _AT_ONCE):
        resumed += sum(await asyncio.gather(*map(resume, match_ids[start : start + _AT_ONCE])))
    return resumed


def _new_epoch(old: int) -> int:
    """Return a new epoch. It is random, since one backup can be restored twice."""
    while (epoch := secrets.randbits(32)) in (0, old):
        pass
    return epoch
