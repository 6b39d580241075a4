"""Undo, chat, presence and forks."""

import asyncio
import gc
from random import Random

import pytest

from tablestream.api.v1 import control_pb2
from tablestream.engine.application.chat_delivery import _Listener
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.exports.files import untyped_export
from tablestream.engine.exports.verification import verify
from tablestream.rules.registry import title_ids
from tests.support.matches import SPECTATOR, EngineClient, kinds
from tests.support.stack import eventually, refusal


async def test_undo_takes_a_move_back_under_new_ids_and_the_log_only_grows(stack, lanterns):
    match = await lanterns.create(undo_allowed=True)
    start, stream = await match.get(0), match.watch(1, after_version=1, events_only=True)
    await match.act(0, start.decisions[0], 0)
    moved = await match.get(0)
    assert [seat.can_undo for seat in moved.seats] == [True, False, False]
    assert (await refusal(match.control(1, "undo"))).reason == "CANNOT_UNDO"

    assert await match.control(0, "undo") == 3

    undone = await match.on(await stack.replica("lanterns")).get(0)
    assert undone == await match.get(0)
    assert (undone.view, undone.decisions[0].options) == (start.view, start.decisions[0].options)
    told = await stream.until(lambda update: update.version == 3)
    assert (told.reset, told.HasField("view"), told.match_events[0].move_undone.to_version) == (True, True, 1)
    for old in (start.decisions[0], start.decisions[1], moved.decisions[0]):
        assert (await refusal(match.act(0, old))).reason == "STALE_DECISION"
    await match.act(0, undone.decisions[0], 1)
    await match.finish()
    export = await match.export()
    assert verify(lanterns.title, untyped_export(export)).moves == len(export.entries) - 2
    fork = await lanterns.create(fork={"match_id": match.id, "version": 4, "keep_seed": True})
    assert kinds((await fork.get()).events).count("goal_named") == 1


@pytest.mark.parametrize("then", ["another seat acts", "a card is drawn", "the turn passes", "the table forbids it"])
async def test_a_move_cant_be_undone_once(lanterns, then):
    match = await lanterns.create(undo_allowed=then != "the table forbids it")
    await match.step()
    if then == "the turn passes":
        await match.step()
    elif then != "the table forbids it":
        seat = 1 if then == "another seat acts" else 0
        await match.act(seat, (await match.get(seat)).decisions[-1])

    assert (await refusal(match.control(0, "undo"))).reason == "CANNOT_UNDO"


async def test_a_seats_preference_decides_its_windows_on_every_replica(stack, lanterns):
    match = await lanterns.create(5)
    for seat in range(5):
        await match.control(seat, "preferences", {"asking": "ASKING_NEVER" if seat else "ASKING_ALWAYS"})
    cold = match.on(await stack.replica("lanterns"))

    await cold.finish(Random(1))

    assert {a.seat for update in await match.history() for a in update.awaited if a.window} == {0}
    assert (await match.get()).seats[1].asking == control_pb2.ASKING_NEVER
    verify(lanterns.title, untyped_export(await match.export()))


async def said(stream):
    return (await stream.until(lambda notice: notice.HasField("chat"), "notices")).chat


async def test_players_words_reach_everybody_and_spectators_only_spectators(stack, lanterns):
    match = await lanterns.create()
    other = match.on(await stack.replica("lanterns"))
    await match.control(1, "chat", {"text": "before you came"})
    seat, gallery = other.watch(0, notices=True), other.watch(notices=True)
    assert [(await said(stream)).text for stream in (seat, gallery)] == ["before you came"] * 2

    await match.control(SPECTATOR, "chat", {"text": "bid the six!"})
    for _ in range(2):
        assert await match.control(2, "chat", {"text": "<b>héllo</b>"}, request_id="once") == 0
    await match.control(2, "chat", {"text": "bye"})

    assert [(await said(seat)).text for _ in range(2)] == ["<b>héllo</b>", "bye"]
    heard = [await said(gallery) for _ in range(3)]
    assert [(m.text, m.HasField("seat")) for m in heard] == [
        ("bid the six!", False),
        ("<b>héllo</b>", True),
        ("bye", True),
    ]
    assert (await said(other.watch(1, notices=True))).text == "before you came"
    assert (await refusal(match.control(2, "chat", {"text": "else"}, request_id="once"))).reason == "REQUEST_ID_REUSED"
    assert (await match.get()).version == 1


async def test_chat_has_limits(stack):
    await stack.start("lanterns", chat_burst=2, chat_per_second=0.01)
    match = await EngineClient(stack, "lanterns").create()
    for text in ("", " ", "x" * 501, "a\x1b[2Jb", "two\nlines"):
        assert (await refusal(match.control(0, "chat", {"text": text}))).metadata["field"] == "control.chat.text"

    for _ in range(2):
        await match.control(0, "chat", {"text": "hi"})

    assert (await refusal(match.control(0, "chat", {"text": "hi"}))).reason == "RATE_LIMITED"


async def test_presence_follows_reconnects_and_a_replica_that_dies(stack, lanterns):
    match = await lanterns.create()
    doomed = await stack.process("engine", "--title", "lanterns")
    gallery = match.watch(notices=True)

    async def present(*seats):
        await gallery.until(lambda notice: tuple(notice.presence.seats) == seats, "notices")

    await present()
    old = match.watch(0)
    await present(0)
    new = match.on(doomed).watch(0)
    await new.next()
    old.call.cancel()
    far = match.on(doomed).watch(2)
    await present(0, 2)
    near = match.watch(1)
    await present(0, 1, 2)
    doomed.kill()
    await present(1)

    assert (await match.watch(notices=True).next("notices")).presence.seats == [1]
    for stream in (near, far):
        stream.call.cancel()


@pytest.mark.parametrize("title_id", title_ids())
async def test_a_fork_goes_on_from_any_version_with_the_old_seed_or_a_new_one(stack, title_id):
    await stack.start(title_id)
    engine = EngineClient(stack, title_id)
    origin = await engine.create(2, seed=None, rated=True)
    await origin.play_until(lambda update: update.version == 15, Random(1))
    last = await origin.finish()
    upload = (await origin.export()).SerializeToString()

    same = await engine.create(2, seed=None, fork={"export": upload, "version": 15, "keep_seed": True})
    fresh = await engine.create(2, seed=None, rated=True, fork={"match_id": origin.id, "version": 15})

    for fork in (same, fresh):
        assert (await fork.get(1)).view == (await origin.get(1, version=15)).view
    assert (same.info.seed_chosen, same.info.fork.keeps_seed) == (True, True)
    assert (fresh.info.seed_chosen, fresh.info.rated, fresh.info.fork.match_id) == (False, False, origin.id)
    assert (await same.finish()).view == last.view
    assert (await fresh.finish()).seed != last.seed
    for fork in (same, fresh):
        verify(engine.title, untyped_export(await fork.export()))


async def test_a_bad_fork_is_refused(lanterns):
    origin = await lanterns.create()
    assert (await refusal(lanterns.create(fork={"match_id": origin.id, "version": 1}))).reason == "MATCH_NOT_FINISHED"
    last = await origin.finish()
    export = await origin.export()
    export.entries[1].events[0].goal_named.goal = 2
    nested = await lanterns.create(fork={"match_id": origin.id, "version": 1})
    await nested.finish()

    cases = [
        ({"match_id": origin.id, "version": 0}, "fork.version"),
        ({"match_id": origin.id, "version": last.version}, "fork.version"),
        ({"version": 1}, "fork.match_id"),
        ({"export": export.SerializeToString(), "version": 1}, "Version 2 is wrong"),
        ({"export": (await nested.export()).SerializeToString(), "version": 1}, "can't be verified"),
        ({"export": b"\xff" * 20, "version": 1}, "binary protobuf"),
        ({"export": bytes(1 << 20) + b"\0", "version": 1}, "1048576 bytes"),
    ]
    for fork, cause in cases:
        assert cause in str(await refusal(lanterns.create(fork=fork)))
    assert "3 seats" in str(await refusal(lanterns.create(2, fork={"match_id": origin.id, "version": 1})))


@pytest.mark.parametrize("title_id", title_ids())
async def test_a_hint_names_an_option_and_is_refused_where_the_match_counts(stack, title_id):
    await stack.start(title_id)
    engine = EngineClient(stack, title_id)
    match, in_tournament = await engine.create(), await engine.create(tournament_id="cup")
    seat, _ = await match.asked()

    def ask(target, who):
        return engine.call("GetMatch", who, match_id=target.id, hint=True)

    hint = (await ask(match, seat)).hint
    assert not (await ask(match, SPECTATOR)).HasField("hint")
    assert await match.act(seat, hint.decision_id, hint.option_index) == 3
    assert (await refusal(ask(in_tournament, seat))).reason == "HINT_NOT_ALLOWED"
    if (rated := await engine.create(seed=None, rated=True)).info.rated:
        assert (await refusal(ask(rated, seat))).reason == "HINT_NOT_ALLOWED"


async def test_a_seats_first_hint_is_told_once_and_outlasts_an_undo_into_the_result(stack, lanterns):
    match = await lanterns.create(undo_allowed=True, clock={"allowance": "600s"})
    elsewhere = match.on(await stack.replica("lanterns"))
    seat, decision = await match.asked()
    before = await match.get(seat)
    await match.get((seat + 1) % 3, hint=True)
    assert (await match.get(seat)).version == before.version

    await asyncio.gather(*(replica.get(seat, hint=True) for replica in (match, elsewhere) * 2))
    after = await match.get(seat)
    assert (after.version, kinds(after.match_events)) == (before.version + 1, ["first_hint_taken"])
    assert (after.decisions, after.awaited) == (before.decisions, before.awaited)

    await match.act(seat, decision)
    await match.control(seat, "undo")
    result = (await elsewhere.finish()).result
    assert [ending.hinted for ending in result.endings] == [number == seat for number in range(3)]
    assert verify(lanterns.title, untyped_export(await match.export())).moves > 0


async def test_an_upload_leaves_none_of_its_bytes_in_the_engines_memory(lanterns):
    origin = await lanterns.create()
    await origin.finish()
    export = untyped_export(await origin.export())
    padding = b"\xfa\x7f\x07padding"  # An unknown field, which could as well have a megabyte.
    export.entries[0].events[0] += padding
    export.entries[0].agenda[0] += padding

    await lanterns.create(fork={"export": export.SerializeToString(), "version": 1})

    memories = [each for each in gc.get_objects() if type(each) is Encoding]
    keys = [gc.get_referents(memory) for each in memories for memory in (each.read_event, each.read_frame)]
    assert keys
    assert not [key for kept in keys for key in kept if isinstance(key, tuple) and "padding" in repr(key)]


async def test_chat_closes_for_delayed_spectators_that_much_later(stack):
    await stack.start("lanterns", chat_after_end_seconds=0)
    lanterns = EngineClient(stack, "lanterns")
    far_behind = await lanterns.create(spectating={"delay": "3600s"})
    close_behind = await lanterns.create(spectating={"delay": "0.1s"})
    for match in (far_behind, close_behind):
        await match.control(match.service, "end", {"abort": True})
    await close_behind.watch().rest()

    await far_behind.control(SPECTATOR, "chat", {"text": "Who will win?"})
    assert (await refusal(close_behind.control(SPECTATOR, "chat", {"text": "Hello?"}))).reason == "MATCH_FINISHED"


async def test_chat_that_waits_for_a_delayed_spectator_is_dropped_when_they_leave(lanterns):
    match = await lanterns.create(spectating={"delay": "4321s"})
    await match.control(0, "chat", {"text": "my plan"})
    stream = match.watch(notices=True)
    await stream.next()

    def listeners():
        gc.collect()
        return [each for each in gc.get_objects() if type(each) is _Listener and each.point.delay_ms == 4_321_000]

    assert listeners()
    stream.call.cancel()
    await eventually(lambda: not listeners())


async def test_a_commands_versions_are_stored_together_once_and_read_alike_on_every_replica(stack):
    await stack.start("elgrande")
    match = await EngineClient(stack, "elgrande").create(2, clock={"allowance": "86400s"})
    other = match.on(await stack.replica("elgrande"))
    streams = [other.watch(seat, after_version=1) for seat in range(2)]
    for seat in range(2):
        await match.control(seat, "preferences", {"auto_answers": {"full_intake": True}})
    for _ in range(2):
        bid = await match.step()
    seat, offer = await other.asked()
    assert (offer.prompt_id, (await other.get()).version) == ("which_action_card", bid + 1)

    inside = {"place_caballero": {"area": "AREA_CASTILLO"}}
    request = {"match_id": match.id, "decision_id": offer.id, "request_id": "whole"}
    actions = [offer.options[-1].action, inside, inside, {"stop_placing": {}}]
    answers = await asyncio.gather(
        *(each.engine.call("Act", seat, actions=actions, **request) for each in (match, other, match))
    )

    assert [answer.version for answer in answers] == [bid + 5] * 3
    assert await match.get(seat) == await other.get(seat)
    told = [await streams[seat].next() for _ in range(bid + 4)][-5:]
    assert [update.HasField("auto_answered_seat") for update in told] == [True, False, False, False, False]
    assert [bool(update.awaited) for update in told] == [True, False, False, False, True]
    await match.control(match.service, "end", {"abort": True})
    assert verify(match.engine.title, untyped_export(await other.export())).moves == 7
