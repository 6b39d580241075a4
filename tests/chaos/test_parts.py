"""The campaign's schedule, flags and relays."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.chaos.__main__ import read_plan
from tests.chaos.plan import Plan
from tests.chaos.relays import Relay
from tests.chaos.schedule import repertoire, schedule
from tests.support.stack import eventually


def test_a_seed_decides_the_schedule():
    assert schedule(Plan(seed=5)) == schedule(Plan(seed=5)) != schedule(Plan(seed=6))


@pytest.mark.parametrize("redis", ["cluster", "single"])
def test_a_full_campaign_does_every_fault_that_there_is(redis):
    faults = schedule(Plan(redis=redis))
    assert len(faults) == 60
    assert {(fault.target, fault.kind) for fault in faults} == set(repertoire(Plan(redis=redis)))


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--matches 0", "from 1 to"),
        ("--entrants 4", "multiple of 3"),
        ("--only redis:strand", "no such fault"),
        ("--only caller:flood --without overload", "no such fault"),
        ("--without chess", "invalid choice"),
    ],
)
def test_a_bad_flag_is_named(flags, complaint, capsys):
    with pytest.raises(SystemExit):
        read_plan(["--redis", "single", *flags.split()])
    assert complaint in capsys.readouterr().err


async def test_a_cut_link_delivers_requests_loses_answers_and_sends_newcomers_elsewhere():
    heard = []

    async def serve(name):
        async def answer(reader, writer):
            while line := await reader.readline():
                writer.write(name)
                heard.append((name, line))
            writer.close()

        server = await asyncio.start_server(answer, "127.0.0.1", 0)
        exits.callback(server.close)
        return server.sockets[0].getsockname()[1]

    async def connect():
        reader, writer = await asyncio.open_connection(*relay.address.split(":"))
        exits.callback(writer.close)
        writer.write(b"hello\n")
        return await reader.read(1), reader, writer

    async with AsyncExitStack() as exits:
        relay = await Relay(await serve(b"a"), await serve(b"b")).listen(exits)
        name, reader, writer = await connect()
        assert (name, (await connect())[0]) == (b"a", b"b")

        relay.links[0].cut()
        writer.write(b"move\n")
        await eventually(lambda: (b"a", b"move\n") in heard)
        assert [(await connect())[0] for _ in range(2)] == [b"b", b"b"]

        relay.links[0].mend()
        assert await reader.read() == b""
        assert (await connect())[0] == b"a"
