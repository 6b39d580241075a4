"""Puts the scoring service together."""

from typing import Any

from tablestream.api.v1 import scoring_pb2
from tablestream.infra.platform import Platform, Service
from tablestream.infra.settings import load
from tablestream.scoring import keys
from tablestream.scoring.epochs import Epochs
from tablestream.scoring.feed import Feed
from tablestream.scoring.hall_of_fame import HallOfFame
from tablestream.scoring.index import Index
from tablestream.scoring.leaderboards import Leaderboards
from tablestream.scoring.metrics import probe_scoring
from tablestream.scoring.names import Names
from tablestream.scoring.outboxes import Outboxes
from tablestream.scoring.pages import Lists
from tablestream.scoring.recorder import Recorder
from tablestream.scoring.results import Results
from tablestream.scoring.servicer import ScoringServicer
from tablestream.scoring.set_aside import SetAside
from tablestream.scoring.settings import ScoringSettings


def build(platform: Platform, overrides: dict[str, Any]) -> Service:
    """Return the service, with its background jobs."""
    settings, store = load(ScoringSettings, **overrides), platform.store
    probe_scoring(platform.metrics, store)
    index = Index(store, keys.index(store))
    lists, feed, recorder = Lists(store, index.keys.lists), Feed(store), Recorder(index)
    names = Names(platform.peers, settings.name_timeout_seconds)
    results, set_aside = Results(index, lists, feed, names, Epochs(store)), SetAside(store, recorder)
    servicer = ScoringServicer(
        recorder,
        results,
        Leaderboards(index, lists, names),
        HallOfFame(lists, results),
        set_aside,
        platform.settings.max_page_size,
    )

    async def recover() -> None:
        await index.catch_up()
        await set_aside.retry_all()

    jobs = (Outboxes(store, settings, recorder, set_aside).follow, feed.follow, recover)
    return Service({scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"]: servicer}, jobs)
