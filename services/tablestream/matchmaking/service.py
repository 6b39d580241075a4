"""Puts matchmaking together."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import Any

from tablestream.api.v1 import matchmaking_pb2
from tablestream.infra.config.settings import load
from tablestream.infra.look_alikes import prototypes
from tablestream.infra.platform import Job, Platform, Service
from tablestream.infra.rpc.handlers import JoinedServicer
from tablestream.matchmaking.accounts.accounts import Accounts
from tablestream.matchmaking.accounts.devices import Devices
from tablestream.matchmaking.accounts.erasure import Eraser, Erasure
from tablestream.matchmaking.accounts.export import Export, Section
from tablestream.matchmaking.accounts.players import Players
from tablestream.matchmaking.accounts.rights import PersonalDataMethods
from tablestream.matchmaking.accounts.servicer import AccountMethods, SignInMethods
from tablestream.matchmaking.accounts.settings import AccountSettings
from tablestream.matchmaking.limits import Limits
from tablestream.matchmaking.matches.launcher import Launcher
from tablestream.matchmaking.matches.servicer import MyMatchesMethods
from tablestream.matchmaking.queue.matcher import Matcher
from tablestream.matchmaking.queue.metrics import QueueMetrics
from tablestream.matchmaking.queue.personal_data import export_tickets
from tablestream.matchmaking.queue.servicer import QueueMethods
from tablestream.matchmaking.queue.tickets import Tickets
from tablestream.matchmaking.settings import MatchmakingSettings
from tablestream.matchmaking.storage.news import News
from tablestream.matchmaking.tables.followed_invitations import FollowedInvitations
from tablestream.matchmaking.tables.lobby import Lobby
from tablestream.matchmaking.tables.personal_data import PlayersTables
from tablestream.matchmaking.tables.servicer import TableMethods
from tablestream.matchmaking.tables.tables import Tables

SERVICE = matchmaking_pb2.DESCRIPTOR.services_by_name["MatchmakingService"]


def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> Job:
    @wraps(work)
    async def repeat() -> None:
        while True:
            await work()
            await asyncio.sleep(seconds)

    return repeat


def build(platform: Platform, overrides: dict[str, Any], beside: Callable[[Players, Launcher], Service]) -> Service:
    """Return `MatchmakingService` and its jobs, with the service that `beside` builds on its players and launcher."""
    settings, store = load(MatchmakingSettings, **overrides), platform.store
    prototypes()  # Read now, so that no call waits for it.
    account_settings = load(AccountSettings, **overrides)
    devices = Devices(store, account_settings)
    limits, news, players = Limits(platform, settings), News(store), Players(store)
    launcher = Launcher(platform, settings.match_check_seconds)
    tables = Tables(store, settings, launcher)
    lobby = Lobby(tables, players, news, platform.settings.max_page_size)
    tickets = Tickets(platform, settings, tables, news, limits)

    async def unseat(account_id: str) -> None:
        await tickets.remove(account_id)
        await tables.remove(account_id)

    accounts, neighbours = Accounts(platform, on_ban=unseat), beside(players, launcher)
    erasers: list[Eraser] = [
        devices.erase,
        unseat,
        PlayersTables(store).erase,
        launcher.resign_everywhere,
    ]
    erasure = Erasure(store, account_settings, accounts, [*erasers, *(each.erase for each in neighbours.personal_data)])
    sections: list[Section] = [PlayersTables(store).export, partial(export_tickets, tickets.journal)]
    export = Export(platform, devices, sections, neighbours.personal_data)
    matcher = Matcher(settings, tickets, tables, platform.revocations)
    matcher.on_seated = QueueMetrics(platform.metrics, tickets).seated
    my_matches = MyMatchesMethods(platform, launcher, players, news)
    my_matches.follow_invitations = partial(FollowedInvitations, platform, players, news)
    servicer = JoinedServicer(
        AccountMethods(settings, platform.tokens, accounts, devices, players, limits),
        SignInMethods(settings, account_settings, platform.tokens, devices, players, limits),
        PersonalDataMethods(account_settings, erasure, export, players, limits),
        TableMethods(settings, tables, lobby, players, limits),
        QueueMethods(tickets, players, limits),
        my_matches,
    )
    sweeps = [
        _every(settings.sweep_seconds, work) for work in (accounts.sweep, erasure.sweep, launcher.sweep, matcher.sweep)
    ]
    jobs = [news.follow, news.doubt, lobby.relay, my_matches.retire_finished, tables.keep_sweeping, *sweeps]
    return Service({SERVICE: servicer}, jobs) | neighbours
