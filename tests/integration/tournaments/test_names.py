"""Look-alikes in a field. Each `Cup` is one replica."""

import asyncio
from types import SimpleNamespace

import pytest

from tablestream.api.store.v1.matchmaking_pb2 import AccountOrigin
from tablestream.api.v1 import players_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.cli.tournament.lookup import TournamentHandle
from tablestream.errors import PlainError
from tablestream.infra.auth.callers import Caller, Role
from tablestream.matchmaking.accounts.accounts import Accounts
from tablestream.matchmaking.accounts.players import Players
from tablestream.tournaments.domain import name_index
from tests.integration.tournaments.test_work import Cup

CYRILLIC = "\u0410na"


@pytest.fixture
async def platform(stack):
    return (await stack.start("scoring")).running.platform


async def sign_up(platform, cup, player_id, name, **fields):
    await Accounts(platform, on_ban=None).create(player_id, AccountOrigin(role=players_pb2.ACCOUNT_ROLE_PLAYER), name)
    return (await cup.call("EnterTournament", Caller(Role.PLAYER, player_id), **fields)).entrant


def replica(platform, cup):
    other = Cup(platform)
    other.id = cup.id
    return other


async def name_of(cup, entrant_id):
    return (await cup.call("GetEntrant", entrant_id=entrant_id)).entrant.name


async def test_look_alikes_are_numbered_in_entrants_rounds_and_standings(platform):
    cup = await Cup(platform).create(1)
    await cup.call("AddEntrants", entrants=[{"name": name, "bot_level": "random"} for name in ("Ana", CYRILLIC)])
    assert (await sign_up(platform, cup, "p", "Ana\u200b")).name == "Ana\u200b (#4)"
    await cup.seat()
    names = ["Bot 0", "Ana (#2)", f"{CYRILLIC} (#3)", "Ana\u200b (#4)"]
    assert [await name_of(replica(platform, cup), number) for number in (1, 2, 3, 4)] == names
    assert {seat.name for seat in (await cup.call("GetRound")).tables[0].seats} == set(names)
    assert {line.name for line in (await cup.call("GetStandings")).standings} == set(names)


@pytest.mark.parametrize("fake", ["Bot 0 (#1)", "Bot 0 （＃１）", "Bot 0 (♯1)", "Bot 0 (\u200b#l)"])
async def test_a_name_that_imitates_a_number_gets_its_true_one(platform, fake):
    cup = await Cup(platform).create(1)
    assert (await sign_up(platform, cup, "p", fake)).name == f"{fake} (#2)"
    assert (await sign_up(platform, cup, "q", "Ben (1985)")).name == "Ben (1985)"


async def test_whoever_takes_a_look_alike_name_is_numbered_at_once_and_the_other_soon(platform, monkeypatch):
    cup, accounts = await Cup(platform).create(1), Accounts(platform, on_ban=None)
    await sign_up(platform, cup, "ana", "Ana")
    await sign_up(platform, cup, "eve", "Eve")
    other = replica(platform, cup)
    assert await name_of(other, 2) == "Ana"
    await accounts.rename("eve", CYRILLIC)
    assert [await name_of(cup, 3), await name_of(cup, 2)] == [f"{CYRILLIC} (#3)", "Ana (#2)"]
    monkeypatch.setattr(name_index, "FRESH_SECONDS", 0)
    assert await name_of(other, 2) == "Ana (#2)"
    await accounts.rename("eve", "Eve")
    assert await name_of(other, 2) == "Ana"


async def test_a_replica_reads_all_who_signed_up_once_and_then_a_bounded_number(platform, monkeypatch):
    cup = await Cup(platform).create(1, room=450)
    for number in range(450):
        await sign_up(platform, cup, f"p{number}", f"Player {number % 449}")
    asked, find = [], Players.find
    monkeypatch.setattr(Players, "find", lambda self, ids: (asked.extend(ids := list(ids)), find(self, ids))[1])
    monkeypatch.setattr(name_index, "FRESH_SECONDS", 1000)
    cold = replica(platform, cup)
    assert await asyncio.gather(*(name_of(cold, 2) for _ in range(3))) == ["Player 0 (#2)"] * 3
    assert len(asked) == 450 + 3
    asked.clear()
    monkeypatch.setattr(name_index, "FRESH_SECONDS", 0)
    assert await name_of(cold, 3) == "Player 1"
    assert len(asked) == 1 + 200


async def test_look_alike_teams_are_numbered_and_can_be_joined_as_they_are_shown(platform):
    cup = await Cup(platform).create(1, teams=True)
    await sign_up(platform, cup, "a", "Ana", team="Reds")
    await sign_up(platform, cup, "b", "Ben", team="R\u0435ds")
    assert (await sign_up(platform, cup, "c", "Cat", team="Reds (#2)")).team == "Reds (#2)"
    assert (await sign_up(platform, cup, "d", "Dan", team="Blues (#2)")).team == "Blues (#2) (#5)"
    standings = (await replica(platform, cup).call("GetStandings")).standings
    assert {line.name: list(line.entrant_ids) for line in standings} == {
        "Reds (#2)": [2, 4],
        "R\u0435ds (#3)": [3],
        "Blues (#2) (#5)": [5],
    }


async def test_stored_names_that_draw_nothing_are_shown_by_number(platform):
    cup = await Cup(platform).create(1, teams=True)
    await cup.log.change(lambda change: change.add(entered={"entrant_id": 2, "name": "\u3164", "team": "\u2800"}))
    entrant = (await replica(platform, cup).call("GetEntrant", entrant_id=2)).entrant
    assert (entrant.name, entrant.team) == ("Entrant (#2)", "Team (#2)")
    assert (await sign_up(platform, cup, "a", "Ana", team="Team (#2)")).team == "Team (#2)"


def look_up(who, *names):
    entrants = [pb.Entrant(id=number, name=name) for number, name in enumerate(names, 1)]
    return TournamentHandle.entrant(SimpleNamespace(entrants=lambda: entrants), who).id


def test_the_command_line_finds_a_look_alike_by_number_and_says_when_a_name_is_ambiguous():
    field = ("Ana (#1)", f"{CYRILLIC} (#2)", "Ana (#1) (#3)", "Ben", "Ben (#4) (#5)", "C# fan (#6)")
    typed = ("Ana (#1)", "Ana (#2)", "#2", "Ana (#1) (#3)", "ben", "Ben (#4)", "c# fan", "5")
    assert [look_up(who, *field) for who in typed] == [1, 2, 2, 3, 4, 4, 6, 5]
    with pytest.raises(PlainError, match="'Ana' could be #1 or #2"):
        look_up("Ana", *field)
    with pytest.raises(PlainError, match="No entrant is called"):
        look_up("Ben (#1)", *field)
