"""What a bot's task does, against a real engine."""

import asyncio
from functools import partial

import pytest

from tablestream.ai import levels
from tablestream.client import Client, Match
from tablestream.infra.auth.callers import Role
from tablestream.workers import bots
from tests.support.matches import EngineClient, kinds


@pytest.fixture
async def match(stack):
    await stack.start("lanterns")
    return await EngineClient(stack, "lanterns").create(2, bots=[0])


@pytest.fixture
def task(stack, match):
    with Client(stack.address, token=stack.token(Role.BOT, match.id, generation=1)) as client:
        handle = client.match("lanterns", match.id)
        usual = {"carry_on": True, "salt": "", "effort": 1}
        yield lambda version, **given: asyncio.to_thread(bots.SeatPlayer().play, handle, version, **usual | given)


def thinking(monkeypatch, choose):
    monkeypatch.setattr(levels.RandomBot, "choose", lambda _, *given: choose(*given))


async def test_it_carries_on_while_its_seat_has_the_next_decision(match, task):
    await task(1)
    assert [kinds(update.events) for update in (await match.history())[1:]] == [
        ["goal_named"],
        ["stake_set"],
        ["bid_placed"],
    ]


async def test_a_late_or_doubled_task_does_nothing(match, task):
    for _ in range(2):
        await task(1, carry_on=False)
    assert (await match.get()).version == 2


@pytest.mark.parametrize("fault", [lambda *_: 1 / 0, lambda *_: "no action"])
async def test_a_bot_that_raises_or_errs_gets_the_default_move(match, task, monkeypatch, fault):
    thinking(monkeypatch, fault)
    await task(1, carry_on=False)
    assert (await match.get()).events[0].goal_named.goal == 1


async def test_a_bot_recalls_what_its_seat_was_shown_and_no_more(match, task, monkeypatch):
    recalled = []
    thinking(monkeypatch, lambda decisions, recall, _: recalled.append(recall()) or decisions[0].options[0])
    await task(1)
    drawn = [(event.seat, event.card is not None) for event in recalled[-1].events if hasattr(event, "card")]
    assert drawn == [(0, True)] * 3 + [(1, False)] * 3
    assert [len(knowledge.events) for knowledge in recalled] == [8, 9, 10]


async def test_while_others_wait_it_makes_one_move_and_returns_the_question_that_it_left(match, task, monkeypatch):
    monkeypatch.setattr(bots, "_SLICE_SECONDS", 0)
    assert await task(1, others_wait=lambda: True) == bots.Question(seat=0, asked_version=2)
    assert (await match.get()).version == 2


@pytest.mark.parametrize(("others_wait", "seconds"), [(False, 3), (True, 0.2)])
async def test_while_others_wait_it_thinks_briefly(match, task, monkeypatch, others_wait, seconds):
    limits = []
    monkeypatch.setattr(bots, "make_bot", lambda *_, **given: limits.append(given["seconds"]) or levels.RandomBot(None))
    await task(1, carry_on=False, others_wait=lambda: others_wait)
    assert limits == [seconds]


async def test_a_remembered_seat_costs_one_read_a_move_and_no_version_is_fetched_twice(stack, match, monkeypatch):
    get, reads, recalled = Match.get, [], []
    monkeypatch.setattr(
        Match, "get", lambda *at, **given: reads.append(given.get("history_after")) or get(*at, **given)
    )
    thinking(monkeypatch, lambda decisions, recall, _: recalled.append(recall()) or decisions[0].options[0])
    with Client(stack.address, token=stack.token(Role.BOT, match.id, generation=1)) as client:
        given = {"carry_on": True, "salt": "", "effort": 1, "seat": 0}
        play = partial(bots.SeatPlayer().play, client.match("lanterns", match.id), **given)
        await asyncio.to_thread(play, 1)
        asked = await match.play_until(lambda update: update.awaited[0].seat == 0)
        reads.clear()
        recalled.clear()

        await asyncio.to_thread(play, asked.awaited[0].since_version, carry_on=False)

    assert reads == [4]
    history = (await match.history())[: asked.version]
    assert len(recalled[0].events) == sum(len(update.events) for update in history)


def test_search_thinks_less_the_longer_its_task_has_waited():
    assert [bots.effort_after(seconds) for seconds in (-3, 0.25, 1.125, 2, 60)] == [1, 1, 0.5, 0, 0]
