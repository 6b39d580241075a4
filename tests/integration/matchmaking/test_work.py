"""Callers pay for the work that they cause in an engine."""

import pytest

from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.load.budget import CpuBudget
from tablestream.infra.load.priority import Priority
from tablestream.matchmaking.accounts.accounts import Accounts
from tablestream.matchmaking.matches import servicer as matches
from tablestream.matchmaking.storage.journal import Journal
from tablestream.matchmaking.tables import servicer as tables
from tests.support.stack import refusal


class Bill(CpuBudget):
    """A budget that adds up what is spent, and never runs out."""

    seconds = 0

    def spend(self, seconds):
        self.seconds += seconds


def share_of(replica, player):
    share = replica.running.platform.admission.share_of(Caller(Role.PLAYER, player.id))
    share.budget = Bill(1)
    return share


async def test_a_fork_waits_with_the_bulk_and_its_host_pays_for_it_before_it_starts(club, monkeypatch):
    monkeypatch.setattr(tables, "FORK_SECONDS", 1000)
    replica, ada = await club.open(), await club.player()
    share = share_of(replica, ada)
    await ada.table()
    assert share.budget.seconds < 100
    assert Priority.BULK not in share.lanes
    await ada.table(fork={"match_id": "m_some", "version": 2})
    assert share.budget.seconds > 999
    assert Priority.BULK in share.lanes


async def test_a_player_pays_for_each_match_that_their_stream_asks_an_engine_about(club, monkeypatch):
    monkeypatch.setattr(matches, "ASKING_SECONDS", 1000)
    replica, ada = await club.open(), await club.player()
    for _ in range(11):
        await ada.table(bot_count=1)
    share, stream = share_of(replica, ada), ada.WatchMyMatches()
    assert len((await stream.read()).matches) == 11
    assert share.budget.seconds == pytest.approx(11_000, abs=100)
    stream.cancel()


async def test_a_stored_revocation_is_acknowledged_however_often_its_account_changes_meanwhile(club, monkeypatch):
    replica, ada = await club.open(sweep_seconds=60), await club.player()
    platform, append, names = replica.running.platform, Journal.append, iter(range(1000))
    accounts = Accounts(platform, on_ban=None)

    async def overtaken(journal, before, events, caps=None):
        if events and events[0].announced:
            await append(journal, await accounts.get(ada.id), [type(events[0])(renamed=f"Ada {next(names)}")])
        return await append(journal, before, events, caps)

    monkeypatch.setattr(Journal, "append", overtaken)
    rotated = await club.anybody.RotateCredential(credential=ada.credential)
    assert (await club.anybody.RefreshToken(credential=rotated.credential)).account.id == ada.id
    assert (await refusal(ada.RenamePlayer(display_name="Eve"))).reason == "TOKEN_REVOKED"
