"""What a seat or a spectator can't learn, and when."""

import asyncio
from random import Random

import grpc
import pytest

from tablestream.infra.auth.callers import Role
from tablestream.rules.registry import title_ids
from tests.support.matches import SPECTATOR, EngineClient, Stream
from tests.support.stack import refusal, refusal_in

_OF_THE_MATCH = {"match_id", "id", "time", "create_time", "deadline", "take_over_time", "seed_hash"}


def content(message):
    """The message without its times and its match's own name. Decision ids stay."""
    for field, value in message.ListFields():
        if field.name in _OF_THE_MATCH and message.DESCRIPTOR.name != "Decision":
            message.ClearField(field.name)
        elif field.message_type is not None and not field.message_type.GetOptions().map_entry:
            for item in value if field.is_repeated else [value]:
                content(item)
    return message


async def answer(call):
    try:
        return await call
    except grpc.aio.AioRpcError as error:
        told = refusal_in(error)
        return told.code, told.reason, str(told), told.metadata


async def all_that_is_told(match, who, ids):
    version = (await match.get(who)).version
    told = [content(await match.engine.call("GetMatch", who, match_id=match.id, history_after_version=0, narrate=True))]
    told += [content(await match.get(who, version=past)) for past in range(1, version + 1)]
    watch, play = match.watch(who, after_version=0), Stream(match.engine.play(who))
    await play.call.write(match.engine.request("Play", watch={"match_id": match.id, "after_version": 0}))
    told += [content(await stream.next()) for stream in (watch, play) for _ in range(version)]
    told += [await answer(match.export(who)), await answer(match.get(who, seat=1))]
    return told + [await answer(match.act(who, name, index)) for name in ids for index in (0, 99)]


@pytest.mark.parametrize("title_id", [*title_ids(), "lanterns"])
async def test_matches_that_differ_only_in_secrets_tell_a_seat_the_same_from_every_method(stack, title_id):
    await stack.start(title_id)
    engine = EngineClient(stack, title_id)
    origin = await engine.create(3)
    simultaneous = not engine.title.traits.cooperative
    at = await origin.to_secret_choice() if simultaneous else await origin.get()
    await origin.control(origin.service, "end", {"abort": True})
    fork = {"match_id": origin.id, "version": at.version}
    twins = [await engine.create(3, seed=None, fork=fork) for _ in range(2)]
    ids = [decision.id for twin in twins for decision in (await twin.get(1)).decisions]
    for choice, twin in enumerate(twins if simultaneous else []):
        await twin.act(1, (await twin.get(1)).decisions[0], choice)
    ids += [decision.id for twin in twins for decision in (await twin.get(1)).decisions]

    for who in (0, SPECTATOR):
        assert await all_that_is_told(twins[0], who, ids) == await all_that_is_told(twins[1], who, ids)

    for twin in twins:
        await twin.control(twin.service, "end", {"abort": True})
    exports = [await twin.export() for twin in twins]
    assert exports[0].entries[0].events != exports[1].entries[0].events


async def test_forbidden_spectating_binds_every_way_to_read(stack, lanterns):
    match = await lanterns.create(spectating={"forbidden": True})
    await match.finish()

    for who in (SPECTATOR, stack.headers(Role.ORGANISER), stack.headers(Role.APP)):
        play = Stream(lanterns.play(who))
        await play.call.write(lanterns.request("Play", watch={"match_id": match.id}))
        reads = [match.get(who), match.get(who, version=1), match.watch(who).next(), match.export(who)]
        reasons = [(await refusal(read)).reason for read in reads] + [(await play.next("ended")).error.reason]
        assert reasons == ["SPECTATING_FORBIDDEN"] * 5
    fork = {"match_id": match.id, "version": 1, "requester_id": SPECTATOR}
    assert (await refusal(lanterns.create(fork=fork))).reason == "SPECTATING_FORBIDDEN"
    assert (await match.export(0)).seed


async def test_a_delay_binds_every_way_to_read(lanterns):
    match = await lanterns.create(spectating={"delay": "3600s"})
    await match.control(0, "chat", {"text": "my plan"})
    await match.finish()
    stream = match.watch(after_version=5, notices=True)

    assert [(await match.get()).version, len(await match.history()), (await stream.next()).version] == [1, 1, 1]
    assert (await stream.next("notices")).WhichOneof("kind") == "presence"
    assert (await refusal(match.get(version=2))).reason == "VERSION_NOT_FOUND"
    assert (await refusal(match.export())).reason == "MATCH_NOT_FINISHED"
    assert (await match.export(0)).seed


async def test_a_delayed_spectator_gets_every_version_but_none_early(lanterns):
    match = await lanterns.create(spectating={"delay": "0.5s"})
    stream = match.watch(after_version=0)
    await stream.next()
    playing = asyncio.create_task(match.finish(Random(1)))
    versions = []

    while (update := await stream.next()) is not None:
        versions.append(update.version)
        arrived = type(update.time)()
        arrived.GetCurrentTime()
        assert arrived.ToMilliseconds() >= update.time.ToMilliseconds() + 500

    assert versions == list(range(2, (await playing).version + 1))
    assert (await match.export()).seed


async def test_a_sealed_match_gives_nobody_its_seed_export_or_fork_until_it_is_unsealed(lanterns):
    match = await lanterns.create(sealed=True)
    last = await match.finish()
    fork = {"match_id": match.id, "version": 1, "requester_id": "player0"}

    assert last.seed == (await match.get(0)).seed == b""
    for attempt in (match.export(0), match.export(match.service), lanterns.create(fork=fork)):
        assert (await refusal(attempt)).reason == "MATCH_SEALED"
    assert (await refusal(match.get())).reason == "SPECTATING_FORBIDDEN"

    await match.control(match.service, "unseal")

    assert (await match.get()).seed == (await match.export()).seed != b""
