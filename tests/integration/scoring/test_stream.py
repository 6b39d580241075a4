import asyncio

from grpc import StatusCode as Code

from tablestream.api.v1.scoring_pb2 import WatchResultsRequest
from tablestream.infra.auth.callers import Role
from tablestream.scoring.storage import feed
from tablestream.scoring.storage.rebuild import rebuild
from tests.integration.scoring.desk import Desk
from tests.support.stack import open_stack, refusal
from tests.unit.scoring.matches import finished, titles, voyage


async def watch(desk, **fields):
    stream = desk.call("WatchResults", Role.APP, **fields)
    return stream, (await stream.read()).position


async def take(stream, count):
    results = []
    while len(results) < count:
        results += (await stream.read()).results
    return results


async def test_a_stream_starts_now_and_carries_results_and_corrections(scoring):
    old, new = finished("ann bob"), finished("bob ann")
    await scoring.record(old)
    stream, start = await watch(scoring)
    await scoring.record(new)
    corrected = await scoring.correct(old, scores=[1, 2])
    assert (start, await take(stream, 2)) == (1, [await scoring.result(new), corrected])


async def test_a_stream_cut_anywhere_resumes_on_another_replica_with_no_gap_or_repeat(scoring, monkeypatch):
    monkeypatch.setattr(feed, "_KEPT", 3)
    scoring.use(await scoring.stack.replica("scoring"))
    await scoring.record(*(finished("ann bob") for _ in range(6)))
    streams = [(await watch(scoring, after_position=cut))[0] for cut in range(7)]
    await scoring.record(finished("ann bob"), finished("ann bob"))
    for cut, stream in enumerate(streams):
        assert [result.position for result in await take(stream, 8 - cut)] == list(range(cut + 1, 9))


async def test_a_stream_can_be_narrowed_to_a_title_or_a_tournament(scoring):
    by_title, _ = await watch(scoring, title="voyage")
    by_tournament, _ = await watch(scoring, tournament_id="cup")
    await scoring.record(
        *(
            finished("a b"),
            voyage("a b", 1),
            finished("a b", tournament_id="cup2"),
            finished("a b", tournament_id="cup"),
        ),
        voyage("a b", 1, tournament_id="cup"),
    )
    assert [result.position for result in await take(by_title, 2)] == [2, 5]
    assert [result.position for result in await take(by_tournament, 2)] == [4, 5]


async def test_a_narrow_stream_tells_how_far_it_has_come(scoring):
    await scoring.record(*(voyage("a b", 1) for _ in range(200)))
    stream, _ = await watch(scoring, after_position=0, title="lanterns")
    progress = await stream.read()
    assert (progress.results, progress.position) == ([], 200)


async def test_a_position_that_the_ledger_lacks_is_refused_at_the_start_and_after_a_restore(scoring):
    await scoring.record(finished("a b"))
    ahead = await refusal(watch(scoring, after_position=2))
    stream, _ = await watch(scoring)
    await scoring.record(finished("a b"))
    await take(stream, 1)
    await scoring.store.redis.delete(scoring.ledger.key)
    await rebuild(scoring.store)
    assert (ahead.code, ahead.reason, ahead.metadata) == (Code.OUT_OF_RANGE, "POSITION_AHEAD", {"position": "1"})
    assert (await refusal(stream.read())).metadata == {"position": "0"}


async def test_a_stream_that_nobody_reads_holds_nobody_up_and_loses_nothing(scoring):
    stalled, _ = await watch(scoring)
    lively, _ = await watch(scoring)
    reports = [voyage("a b", 1) for _ in range(300)]
    for report in reports:
        report.result.outcome = "x" * 15_000  # Enough in all to fill the connection's buffers.
    await scoring.post(*reports)
    assert [result.position for result in await take(lively, 300)] == list(range(1, 301))
    assert [result.position for result in await take(stalled, 300)] == list(range(1, 301))


async def test_two_hundred_streams_share_one_reader_of_the_ledger(private_redis, tmp_path):
    with titles():
        async with open_stack(private_redis.url, tmp_path) as stack:
            await stack.start("scoring")
            desk = Desk(stack, await stack.store())
            streams = [(await watch(desk))[0] for _ in range(200)]
            # Only the ledger's commands count, since background jobs poll other streams at any moment.
            async with desk.store.redis.monitor() as monitor:
                await desk.record(finished("ann bob"))
                received = await asyncio.gather(*(take(stream, 1) for stream in streams))
                await desk.store.redis.echo("over")
                on_ledger = set()
                while (command := (await monitor.next_command())["command"]) != "ECHO over":
                    if desk.ledger.key in command.split():
                        on_ledger.add(command.split()[0].upper())
            assert [results[0].position for results in received] == [1] * 200
            assert ("XADD" in on_ledger, "XRANGE" in on_ledger) == (True, False)
            before = (await desk.store.redis.info("clients"))["connected_clients"]
            headers = stack.headers(Role.APP)
            await desk.store.redis.client_pause(500)  # So that the openings overlap.
            await asyncio.gather(
                *(desk.stub.WatchResults(WatchResultsRequest(), metadata=headers).read() for _ in range(200))
            )
            # The few more are for the service's background jobs, which the pause makes overlap too.
            assert (await desk.store.redis.info("clients"))["connected_clients"] <= before + 10
