"""The order in which AI seats' tasks leave the backlog, on a real broker. The test takes them in a worker's place."""

import base64
import json

import pytest

from tablestream.infra import seat_queue, tasks
from tablestream.infra.config.settings import Settings
from tablestream.infra.seat_queue import SeatQueue, SeatTask
from tests.support.ports import free_port


def task(match_id, *accounts, people=False, **fields):
    usual = {"title_id": "lanterns", "token": "a token", "asked_version": 1, "carry_on": True, "salt": "", "seat": 0}
    return SeatTask(**usual | fields, match_id=match_id, accounts=accounts, people=people)


@pytest.fixture
def settings(stack):
    return Settings(**stack.settings)


@pytest.fixture
def broker(settings):
    with tasks.broker_client(settings) as client:
        yield client


@pytest.fixture
def queue(settings):
    """One task is in Celery's queue already, so whatever is added has to wait."""
    with tasks.celery_app(settings) as celery:
        queue = SeatQueue(settings, celery)
        queue.add(task("first", "nobody"))
        yield queue
        queue.close()


@pytest.fixture
def take(settings, broker, queue):
    def take():
        message = broker.rpop(tasks.broker_prefix(settings) + tasks.BOT_QUEUE)
        queue.advance()
        return message and json.loads(base64.b64decode(json.loads(message)["body"]))[1]

    return take


def order(take):
    return [taken["match_id"] for taken in iter(take, None)][1:]


def test_a_table_with_people_goes_before_older_tables_of_ai_seats(queue, take):
    for each in (task("ai1", "eve"), task("ai2", "eve"), task("ann", "ann", people=True)):
        queue.add(each)
    assert order(take) == ["ann", "ai1", "ai2"]


@pytest.mark.parametrize("people", [False, True])
def test_accounts_take_turns_and_each_ones_oldest_task_goes_first(queue, take, people):
    for name in ("eve3", "eve2", "eve1", "ann2", "ann1", "ben1"):
        queue.add(task(name, name[:3], people=people))
    assert order(take) == ["eve3", "ann2", "ben1", "eve2", "ann1", "eve1"]


def test_sitting_with_a_flooder_costs_a_player_no_turn(queue, take):
    for number in range(3):
        queue.add(task(f"eve{number}", "eve", people=True))
    queue.add(task("both", "eve", "ann", people=True))
    assert order(take) == ["eve0", "both", "eve1", "eve2"]


@pytest.mark.parametrize("lost", ["round:ai", "lane:ai:eve", "tasks"])
def test_a_seat_is_served_when_it_is_sent_again_though_the_broker_has_evicted_a_key(
    settings, broker, queue, take, lost
):
    queue.add(task("eve1", "eve"))
    assert broker.delete(f"{tasks.broker_prefix(settings)}seats:{lost}")
    take()
    for _ in range(2):
        queue.add(task("eve1", "eve"))
    assert take()["match_id"] == "eve1"


def test_tables_of_ai_seats_get_every_eighth_turn(queue, take):
    for number in range(20):
        queue.add(task(f"people{number}", f"player{number}", people=True))
        queue.add(task(f"ai{number}", "eve"))
    assert [place for place, name in enumerate(order(take)[:20], 1) if name.startswith("ai")] == [8, 16]


def test_a_seat_waits_once_and_in_its_first_place_with_its_newest_question_and_token(queue, take):
    queue.add(task("again", "eve"))
    queue.add(task("other", "eve"))
    for version, token in ((2, "old"), (2, "new"), (1, "late")):
        assert queue.add(task("again", "eve", asked_version=version, token=token)) == 2
    _, again, other = iter(take, None)
    assert (again["asked_version"], again["token"], other["match_id"]) == (2, "new", "other")


def test_a_full_backlog_has_room_only_for_an_accounts_first_few_and_then_for_none(queue, monkeypatch):
    monkeypatch.setattr(seat_queue, "MAX_BACKLOG", 10)
    sizes = [[queue.add(task(f"{name}{n}", name)) for n in range(12)][-1] for name in ("eve", "ann", "ben", "cy")]
    assert sizes == [10, 18, 20, 20]
    assert queue.is_delayed("lanterns", "cy0")


def test_a_match_is_delayed_only_if_its_task_had_to_wait(queue):
    queue.add(task("second", "eve"))
    assert [queue.is_delayed("lanterns", name) for name in ("first", "second")] == [False, True]


def test_people_wait_until_a_worker_has_begun_their_task(queue, take):
    queue.add(task("ai", "eve"))
    assert not queue.people_wait()
    queue.add(task("ann", "ann", people=True))
    for _ in range(3):
        take()
        assert queue.people_wait()
    queue.begun(task("ann", "ann", people=True))
    assert not queue.people_wait()


def test_without_a_broker_nobody_seems_to_wait(stack):
    settings = Settings(**stack.settings | {"broker_url": f"redis://127.0.0.1:{free_port()}"})
    assert not SeatQueue(settings, tasks.celery_app(settings)).people_wait()


def test_an_empty_backlog_leaves_no_key_for_good(settings, broker, queue, take):
    for name in ("ann", "ben", "eve"):
        queue.add(task(name, name, people=name != "eve"))
    assert len(order(take)) == 3
    assert [key for key in broker.keys(f"{tasks.broker_prefix(settings)}seats:*") if broker.ttl(key) == -1] == []
