"""Puts the scoring service together."""

import asyncio
from contextlib import suppress
from typing import Any

from tablestream.api.v1 import scoring_pb2
from tablestream.infra.config.settings import load
from tablestream.infra.platform import Platform, Service
from tablestream.scoring.ingest.outboxes import Outboxes
from tablestream.scoring.ingest.recorder import Recorder
from tablestream.scoring.ingest.set_aside import SetAside
from tablestream.scoring.metrics import probe_scoring
from tablestream.scoring.queries.hall_of_fame import HallOfFame
from tablestream.scoring.queries.leaderboards import Leaderboards
from tablestream.scoring.queries.names import Names
from tablestream.scoring.queries.results import Results
from tablestream.scoring.servicer import ScoringServicer
from tablestream.scoring.settings import ScoringSettings
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.app_lists import AppLists
from tablestream.scoring.storage.bans import BanSync
from tablestream.scoring.storage.epochs import Epochs
from tablestream.scoring.storage.feed import Feed
from tablestream.scoring.storage.index import Index
from tablestream.scoring.storage.pages import Lists

_BAN_POLL_SECONDS = 2
"""A ban is normally heard of at once. But a rebuilt index that is swapped in may lack the latest."""


def build(platform: Platform, overrides: dict[str, Any]) -> Service:
    """Return the service, with its background jobs."""
    settings, store = load(ScoringSettings, **overrides), platform.store
    probe_scoring(platform.metrics, store)
    index = Index(store, keys.index(store))
    lists, feed, recorder = Lists(store, index.keys.lists), Feed(store), Recorder(index)
    names = Names(platform.peers, settings.name_timeout_seconds)
    results, set_aside = Results(index, lists, feed, names, Epochs(store)), SetAside(store, recorder)
    app_lists = AppLists(store, index)
    servicer = ScoringServicer(
        index,
        recorder,
        results,
        Leaderboards(index, lists, names),
        HallOfFame(lists, results),
        set_aside,
        app_lists,
        platform.settings.max_page_size,
    )

    async def recover() -> None:
        await index.catch_up()
        await set_aside.retry_all()

    heard = asyncio.Event()
    platform.revocations.listeners.append(lambda _: heard.set())

    async def follow_bans() -> None:
        while True:
            heard.clear()
            await BanSync(store, index).catch_up()
            with suppress(TimeoutError):
                async with asyncio.timeout(_BAN_POLL_SECONDS):
                    await heard.wait()

    jobs = (
        Outboxes(store, settings, recorder, set_aside).follow,
        feed.follow,
        recover,
        follow_bans,
        app_lists.rebuild_when_wanted,
    )
    return Service({scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"]: servicer}, jobs)
