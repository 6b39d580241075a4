"""Whole matches, and what each method shows of them."""

import hashlib
from random import Random

import pytest

from tablestream.api.v1 import match_pb2
from tablestream.engine.exports.files import untyped_export
from tablestream.engine.exports.verification import verify
from tablestream.engine.storage.keys import Keys
from tablestream.engine.streaming.updates import Updates
from tablestream.infra.auth.callers import Role
from tablestream.infra.redis import published
from tablestream.rules.registry import title_ids
from tests.support.matches import SPECTATOR, EngineClient, Stream, kinds, player
from tests.support.stack import eventually, refusal


@pytest.mark.parametrize("title_id", [*title_ids(), "lanterns"])
async def test_a_match_read_back_from_the_log_is_the_one_that_was_watched_live(stack, title_id):
    await stack.start(title_id)
    match = await EngineClient(stack, title_id).create(3, clock={"allowance": "600s", "bank": "60s"})
    streams = {who: match.watch(who) for who in (1, SPECTATOR)}
    first = {who: await stream.next() for who, stream in streams.items()}

    last = await match.finish(Random(3))

    cold = match.on(await stack.replica(title_id))
    for who, stream in streams.items():
        live = [first[who], *await stream.rest()]
        assert [update.version for update in live] == list(range(1, last.version + 1))
        for update in live:
            update.ClearField("decisions")
        assert await cold.watch(who, after_version=0).rest() == live
        assert await cold.get(who, version=7) == live[6]
    assert verify(match.engine.title, untyped_export(await cold.export())).versions == last.version


@pytest.mark.parametrize("first", ["the end", "the unsealing"])
async def test_the_result_reaches_the_outbox_once_when_the_match_is_both_over_and_unsealed(stack, lanterns, first):
    match = await lanterns.create(sealed=True)
    store = await stack.store()
    outbox = published.outbox(store, store.partition_of(match.id))
    await match.step()
    if first == "the unsealing":
        await match.control(match.service, "unseal")
    assert await store.redis.xlen(outbox) == 0

    last = await match.finish()
    if first == "the end":
        assert await store.redis.xlen(outbox) == 0
        await match.control(match.service, "unseal")

    [(_, fields)] = await store.redis.xrange(outbox)
    finished = match_pb2.FinishedMatch.FromString(fields[b"e"])
    assert (finished.match, finished.result) == (match.info, last.result)
    assert last.result.end_reason == match_pb2.END_REASON_COMPLETED
    assert await store.redis.zrange(Keys(store, "lanterns").due[store.partition_of(match.id)], 0, -1) == [
        f"{match.id} compact".encode()
    ]


async def test_the_seed_is_promised_at_the_start_and_shown_only_at_the_end(lanterns):
    match = await lanterns.create(seed=None)
    assert not match.info.seed_chosen
    assert (await match.get(0)).seed == b""

    seed = (await match.finish()).seed

    assert hashlib.sha256(match.id.encode() + b"\0" + seed).digest() == match.info.seed_hash
    assert (await lanterns.create(seed="mine")).info.seed_chosen


async def test_creating_a_match_again_returns_it_and_another_of_that_id_is_refused(stack, lanterns):
    first = await lanterns.create(id="same", seed=None)
    await first.step()
    elsewhere = EngineClient(stack, "lanterns", (await stack.replica("lanterns")).channel)

    assert (await elsewhere.create(id="same", seed=None)).info == first.info
    assert (await refusal(lanterns.create(4, id="same"))).reason == "MATCH_EXISTS"
    assert (await first.get()).version == 2


@pytest.mark.parametrize(
    ("match", "rated"),
    [
        ({"seed": None}, True),
        ({"seed": "chosen"}, False),
        ({"seed": None, "bots": [1]}, False),
    ],
)
async def test_a_match_is_rated_only_if_it_is_fair(lanterns, match, rated):
    assert (await lanterns.create(rated=True, **match)).info.rated is rated


async def test_a_typed_action_is_as_good_as_its_index(lanterns):
    match = await lanterns.create()
    seat, decision = await match.asked()

    await match.act(seat, decision, decision.options[1].action)

    assert (await match.get()).events[0].goal_named.goal == decision.options[1].action.name_goal.goal
    assert (decision.prompt_id, decision.options[1].label_id) == ("which_goal", "name_goal")


async def test_events_only_leaves_out_the_view_after_the_first_update(lanterns):
    match = await lanterns.create()
    stream = match.watch(0, events_only=True, narrate=True)
    assert (await stream.next()).view.own.hand

    await match.step()

    update = await stream.next()
    assert (update.HasField("view"), kinds(update.events), len(update.sentences)) == (False, ["goal_named"], 1)
    assert update.decisions[0].required


async def test_one_play_stream_serves_several_matches_and_outlives_refusals(lanterns):
    matches = [await lanterns.create(), await lanterns.create()]
    stream = Stream(call := lanterns.play(0))
    decisions = {}
    for match in matches:
        await call.write(lanterns.request("Play", watch={"match_id": match.id}))
        decisions[match.id] = (await stream.next()).decisions[0].id

    await call.write(b"\xff\xff\xff")
    await call.write(lanterns.request("Play"))
    await call.write(lanterns.request("Play", watch={"match_id": "nothing"}))
    act = {"match_id": matches[1].id, "decision_id": decisions[matches[1].id], "request_id": "r"}
    await call.write(lanterns.request("Play", act={**act, "option_index": 9}))
    reasons = [(await stream.next("acknowledgements")).error.reason for _ in range(3)]
    assert reasons == ["MALFORMED_REQUEST", "INVALID_FIELD", "OPTION_OUT_OF_RANGE"]
    assert (await stream.next("ended")).error.reason == "MATCH_NOT_FOUND"

    await call.write(lanterns.request("Play", act={**act, "option_index": 0}))
    response = await call.read()
    assert [(a.request_id, a.version) for a in response.acknowledgements] == [("r", 2)]
    assert [(u.match_id, u.version) for u in response.updates] == [(matches[1].id, 2)]

    await call.write(lanterns.request("Play", unwatch={"match_id": matches[1].id}))
    assert (await stream.next("ended")).match_id == matches[1].id
    await call.done_writing()
    await matches[1].step()
    last = await matches[0].finish()
    rest = await stream.rest()
    assert [(u.match_id, u.version) for u in rest] == [(matches[0].id, v) for v in range(2, last.version + 1)]


async def test_commands_in_one_message_are_each_counted_and_answered(stack):
    await stack.start("lanterns", call_burst=6, calls_per_second=0.001)  # Three go on what comes before the commands.
    engine = EngineClient(stack, "lanterns")
    matches = [await engine.create(seats=2, id=f"m{number}") for number in range(4)]
    decision = (await matches[0].get(0)).decisions[0].id
    acts = [
        {"match_id": match.id, "decision_id": decision, "option_index": index, "request_id": "r"}
        for match, index in zip(matches, (0, 99, 0, 0), strict=True)
    ]
    stream = Stream(engine.play(0))

    await stream.call.write(engine.request("Play", acts=[acts[3]] * 101))
    assert (await stream.next("acknowledgements")).error.metadata["field"] == "acts"
    await stream.call.write(engine.request("Play", act=acts[0], acts=acts[1:]))

    answers = [await stream.next("acknowledgements") for _ in acts]
    assert {answer.match_id: answer.error.reason or answer.version for answer in answers} == {
        "m0": 2,
        "m1": "OPTION_OUT_OF_RANGE",
        "m2": 2,
        "m3": "RATE_LIMITED",
    }
    assert [(await match.get(match.service)).version for match in matches] == [2, 1, 2, 1]


async def test_a_play_stream_follows_only_so_many_matches(stack):
    await stack.start("lanterns", max_watches=1)
    engine = EngineClient(stack, "lanterns")
    stream = Stream(engine.play(0))
    for match in (await engine.create(), await engine.create()):
        await stream.call.write(engine.request("Play", watch={"match_id": match.id}))

    error = (await stream.next("ended")).error
    assert (error.reason, error.metadata["limit"]) == ("TOO_MANY_WATCHES", "1")


async def test_one_player_can_hold_several_seats_and_an_app_can_act_for_its_user(stack, lanterns):
    seats = [{"player_id": player(0)}, {"player_id": player(0)}, {"player_id": "user", "app_id": "app"}]
    request = lanterns.request("CreateMatch", match={"id": "m", "seats": seats})
    await lanterns.method("CreateMatch")(request, metadata=stack.headers())
    app, rival = stack.headers(Role.APP, "app"), stack.headers(Role.APP, "rival")

    def get(who, **fields):
        return lanterns.call("GetMatch", who, match_id="m", **fields)

    assert [(await get(0)).update.seat, (await get(0, seat=1)).update.seat] == [0, 1]
    assert (await get(app, player_id="user")).update.seat == 2
    assert not (await get(app)).update.HasField("seat")
    assert (await refusal(get(0, seat=2))).reason == "NOT_SEATED"
    assert (await refusal(get(rival, player_id="user"))).reason == "NOT_YOUR_USER"
    assert (await refusal(get(app, player_id=player(0)))).reason == "NOT_YOUR_USER"
    assert (await refusal(get(0, player_id="user"))).reason == "NOT_YOUR_USER"
    resign = {"match_id": "m", "control": {"resign": {}}}
    assert (await refusal(lanterns.call("Act", 0, **resign))).metadata["field"] == "seat"
    assert (await lanterns.call("Act", app, player_id="user", **resign)).version == 2


async def test_a_match_that_left_the_cache_goes_on_from_its_log(stack):
    await stack.start("lanterns", cached_matches=1)
    engine = EngineClient(stack, "lanterns")
    first, second = await engine.create(), await engine.create()
    stream = first.watch()
    await stream.next()

    versions = [await match.step() for _ in range(4) for match in (first, second, await engine.create())]

    assert versions == [2, 2, 2, 3, 3, 2, 4, 4, 2, 5, 5, 2]
    assert [(await stream.next()).version for _ in range(4)] == [2, 3, 4, 5]


async def test_a_compacted_match_has_the_same_export_and_history(stack):
    await stack.start("lanterns", retry_period_seconds=3600)
    match = await EngineClient(stack, "lanterns").create(id="m")
    await match.finish(Random(2))
    before = await match.export(), await match.watch(0, after_version=0).rest()
    store = await stack.store()
    keys = Keys(store, "lanterns")
    due = keys.due[store.partition_of("m")]

    assert await store.redis.zadd(due, {"m compact": 1}, xx=True, ch=True) == 1

    async def compacted():
        return await store.redis.xlen(keys.log("m")) == 1

    await eventually(compacted)
    for copy in (match, match.on(await stack.replica("lanterns"))):
        assert (await copy.export(), await copy.watch(0, after_version=0).rest()) == before
        assert (await copy.engine.create(id="m")).info == match.info
    assert await store.redis.zcard(due) == 0


async def test_the_catalogue_needs_no_token(lanterns):
    assert list((await lanterns.call("GetCatalogue", ())).catalogue.prices) == [0, 1, 2]


async def test_an_update_is_built_once_however_many_spectators_there_are(stack, lanterns, monkeypatch):
    match = await lanterns.create()
    crowd = [match.watch(f"spectator{number}") for number in range(30)]
    for stream in crowd:
        await stream.next()
    seat, decision = await match.asked()
    built, build = [], Updates.build
    monkeypatch.setattr(Updates, "build", lambda self, shape: built.append(shape.viewer) or build(self, shape))

    await match.act(seat, decision)

    assert [(await stream.next()).version for stream in crowd] == [2] * 30
    assert built == [None]
    last = await match.finish()
    for stream in crowd:
        assert [update.version for update in await stream.rest()] == list(range(3, last.version + 1))
