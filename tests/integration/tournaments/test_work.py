"""What a call costs follows from what it returns, not from the field. Work is counted in lines of Python run."""

import asyncio
import sys
from contextlib import aclosing, contextmanager
from functools import partial
from pathlib import Path

import pytest

import tablestream.tournaments
from tablestream.api.store.v1.matchmaking_pb2 import AccountOrigin
from tablestream.api.v1 import players_pb2, scoring_pb2
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import Refusal
from tablestream.infra.load.budget import payer
from tablestream.infra.load.priority import Priority
from tablestream.matchmaking.accounts.accounts import Accounts
from tablestream.matchmaking.accounts.players import Players
from tablestream.tournaments.domain import progress
from tablestream.tournaments.domain.pairing import seat_round
from tablestream.tournaments.settings import TournamentSettings
from tablestream.tournaments.storage.log import Ranking, TournamentLog, TournamentLogs
from tablestream.tournaments.transport.servicer import TournamentServicer
from tests.integration.tournaments.venue import creation
from tests.unit.tournaments.hall import stage

SOURCE = str(Path(tablestream.tournaments.__file__).parent)
ORGANISER, ADA, BEN = Caller(Role.ORGANISER, "org"), Caller(Role.PLAYER, "ada"), Caller(Role.PLAYER, "ben")
SMALL, LARGE = 24, 1200


@contextmanager
def lines_run():
    """Collect the lines of the tournaments' source that the event loop runs."""
    lines, before = [], sys.gettrace()

    def trace(frame, event, _):
        if frame.f_code.co_filename.startswith(SOURCE):
            lines.extend([frame.f_code.co_name] * (event == "line"))
            return trace
        return None

    sys.settrace(trace)
    try:
        yield lines
    finally:
        sys.settrace(before)


class Cup:
    """A tournament behind a servicer. No scheduler runs, so nothing happens but what the test asks for."""

    def __init__(self, platform, capacity=10):
        self.logs = TournamentLogs(platform.store, capacity)
        self.servicer = TournamentServicer(platform, TournamentSettings(), self.logs, Players(platform.store))

    async def create(self, entrants, *, teams=False, room=10):
        stages = [stage("duplicate", 2, size=2)] if teams else [stage("swiss", 2)]
        request = creation(*stages, title="lotr" if teams else "lanterns", max_entrants=entrants + room)
        self.id = (await self.servicer.create_tournament(request, ORGANISER)).tournament.id
        self.log = self.logs[self.id]
        await self.call("AddEntrants", entrants=[{"name": f"Bot {n}", "bot_level": "random"} for n in range(entrants)])
        return self

    def call(self, name, caller=ORGANISER, **fields):
        method = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name)[1:]
        return getattr(self.servicer, method)(getattr(api, f"{name}Request")(tournament_id=self.id, **fields), caller)

    async def seat(self):
        await self.call("DirectTournament", act={"start_round": {"round": 1}})
        call = (await self.log.read()).call
        seated = seat_round(call.competition, call.stage, "seed")
        await self.log.change(partial(progress.store_seating, round_number=1, seated=seated))

    async def play(self):
        state = await self.log.read()
        results = [
            scoring_pb2.RecordedResult(
                match_id=state.match_id(1, table.number, 0),
                revision=1,
                scores=[7] * len(table.entrants),
                places=[1] * len(table.entrants),
            )
            for table in state.latest.tables
        ]
        await self.log.change(partial(progress.record_results, results=results))
        await self.log.change(progress.advance)


@pytest.fixture
async def platform(stack):
    platform = (await stack.start("scoring")).running.platform
    for player in (ADA, BEN):
        origin = AccountOrigin(role=players_pb2.ACCOUNT_ROLE_PLAYER)
        await Accounts(platform, on_ban=None).create(player.subject, origin, player.subject)
    return platform


async def work_of_each_call(cup, entrants):
    work = {}

    async def count(when, name, caller=ORGANISER, **fields):
        with lines_run() as lines:
            await cup.call(name, caller, **fields)
        work[when, name, str(fields.get("act", ""))[:12]] = len(lines)

    async def read(when):
        await count(when, "GetTournament")
        await count(when, "GetEntrant", entrant_id=entrants)
        await count(when, "ListEntrants", page_size=3)

    await count("before", "EnterTournament", ADA)
    await read("before")
    await count("before", "Withdraw", ADA)
    await cup.seat()
    await read("playing")
    await count("playing", "GetRound", page_size=3)
    await count("playing", "DirectTournament", act={"extend": {"table": 2, "duration": {"seconds": 9}}})
    await count("playing", "DirectTournament", act={"no_show": {"entrant_id": cup.log._state.table(1, 4).entrants[0]}})
    await count("playing", "AddEntrants", entrants=[{"name": "Late"}])
    await cup.play()
    await count("between", "EnterTournament", BEN)
    await count("between", "CheckIn", BEN)
    await read("between")
    for name in ("GetRound", "GetStandings"):
        await cup.call(name, page_size=3)  # Matchpoints and standings are worked out once for all.
        await count("between", name, page_size=3)
    return work


@pytest.mark.parametrize("teams", [False, True])
async def test_no_call_about_a_few_entrants_does_more_work_in_a_larger_field(platform, teams):
    small, large = [await work_of_each_call(await Cup(platform).create(n, teams=teams), n) for n in (SMALL, LARGE)]
    assert min(small.values()) > 10
    assert large == small


async def test_a_full_tournament_refuses_an_entrant_without_counting_the_field(platform):
    work = []
    for entrants in (SMALL, LARGE):
        cup = await Cup(platform).create(entrants, room=0)
        with lines_run() as lines, pytest.raises(Refusal, match="no room"):
            await cup.call("EnterTournament", ADA)
        work.append(len(lines))
    assert work[0] == work[1]


async def test_an_act_on_every_table_is_decided_off_the_event_loop_and_stored_whole(platform):
    cup = await Cup(platform).create(LARGE)
    await cup.seat()
    with lines_run() as lines:
        await cup.call("DirectTournament", act={"pause": {}})
    assert 0 < lines.count("control") < 60
    errands = (await TournamentLog(platform.store, cup.id).read()).errands
    assert sum(errand.control.HasField("pause") for errand, _ in errands.values()) == LARGE // 4


async def test_a_log_is_folded_in_slices_and_the_next_caller_carries_on_where_one_gave_up(platform):
    cup = await Cup(platform).create(LARGE)
    log = TournamentLog(platform.store, cup.id)
    reading = asyncio.create_task(log.read())
    while not log._state.entrants:  # noqa: ASYNC110 - it looks between any two steps of the loop
        await asyncio.sleep(0)
    reading.cancel()
    await asyncio.wait([reading])
    state = log._state
    assert len(state.entrants) < LARGE
    assert await log.read() is state
    assert log.summary() == cup.log.summary()
    assert log.summary().entrant_count == LARGE


async def test_only_a_call_that_must_fold_a_log_or_rank_a_large_field_waits_with_the_bulk(platform):
    cup, scheduler = await Cup(platform).create(LARGE), platform.scheduler
    await cup.seat()
    cold = Cup(platform)
    cold.id = cup.id

    async def priority_of(name, **fields):
        async def work():
            await cold.call(name, **fields)
            return payer.get().lane.queue.priority

        return await scheduler.run(scheduler.share_of(name), Priority.ORDINARY, work)

    assert [await priority_of("GetEntrant", entrant_id=1) for _ in range(2)] == [Priority.BULK, Priority.ORDINARY]
    assert [await priority_of("GetStandings") for _ in range(2)] == [Priority.BULK, Priority.ORDINARY]


async def test_a_list_of_more_tournaments_than_are_cached_folds_only_those_that_have_changed(platform):
    cups, reader = [await Cup(platform).create(4) for _ in range(5)], Cup(platform, capacity=2)
    listed = partial(reader.servicer.list_tournaments, api.ListTournamentsRequest(), ADA)
    first = await listed()
    with lines_run() as lines:
        assert await listed() == first
    assert "applying" not in lines
    for cup in cups:
        await cup.call("EnterTournament", ADA)
    assert [each.entrant_count for each in (await listed()).tournaments] == [5] * 5


async def test_an_unread_stream_of_standings_keeps_its_message_and_not_the_ranking(platform):
    cup = await Cup(platform).create(SMALL)
    async with aclosing(cup.call("WatchStandings", top=3)) as stream:
        assert len((await anext(stream)).standings) == 3
        assert not any(isinstance(held, Ranking) for held in stream.ag_frame.f_locals.values())


async def test_streams_share_standings_for_longer_in_a_large_field_but_get_the_last_at_once(platform, monkeypatch):
    monkeypatch.setattr("tablestream.tournaments.storage.log._RANKED_A_SECOND", 0.01)
    cup = await Cup(platform).create(SMALL)
    first = await cup.log.ranking()
    await cup.call("EnterTournament", ADA)
    assert await cup.log.ranking(0.25) is first
    assert len((await cup.log.ranking()).lines) == SMALL + 1
    ended = (await cup.call("DirectTournament", act={"cancel": {}})).tournament
    assert (await cup.log.ranking(0.25)).tournament == ended
