"""Bad input gets the fitting status and reason, and changes nothing."""

import jwt
import pytest
from grpc import StatusCode as Code

from tablestream.api.store.v1.match_log_pb2 import MatchRecord
from tablestream.engine.storage.keys import Keys
from tablestream.infra.auth.callers import Role
from tests.support.matches import SPECTATOR, EngineClient, Stream, player
from tests.support.stack import bearer, refusal


async def test_bad_commands_are_refused_and_change_nothing(stack, lanterns):
    match = await lanterns.create()
    _, answered = await match.asked()
    await match.step()
    seat, decision = await match.asked()
    before = await match.get(seat)
    claims = {"sub": player(seat), "role": "player", "gen": 0, "exp": 2**33}
    forged, unsigned = jwt.encode(claims, "k" * 32), jwt.encode(claims, None, "none")
    expired = stack.token(Role.PLAYER, player(seat), seconds=-5)

    def act(who=seat, **changes):
        fields = {"match_id": match.id, "decision_id": decision.id, "option_index": 0} | changes
        return lanterns.call("Act", who, **fields)

    def raw(data):
        return lanterns.method("Act")(data, metadata=lanterns.headers(seat))

    cases = [
        (lambda: act(()), Code.UNAUTHENTICATED, "TOKEN_MISSING"),
        (lambda: act(bearer(forged)), Code.UNAUTHENTICATED, "TOKEN_INVALID"),
        (lambda: act(bearer(unsigned)), Code.UNAUTHENTICATED, "TOKEN_INVALID"),
        (lambda: act(bearer("x" * 3000)), Code.UNAUTHENTICATED, "TOKEN_INVALID"),
        (lambda: act((("authorization", "Basic abc"),)), Code.UNAUTHENTICATED, "TOKEN_INVALID"),
        (lambda: act(bearer(expired)), Code.UNAUTHENTICATED, "TOKEN_EXPIRED"),
        (lambda: act(seat + 1), Code.PERMISSION_DENIED, "NOT_YOUR_DECISION"),
        (lambda: act(SPECTATOR), Code.PERMISSION_DENIED, "NOT_SEATED"),
        (lambda: act(match.service), Code.PERMISSION_DENIED, "NOT_SEATED"),
        (lambda: act(decision_id=answered.id), Code.ABORTED, "STALE_DECISION"),
        (lambda: act(decision_id=f"2-{seat}r-00000000"), Code.ABORTED, "STALE_DECISION"),
        (lambda: act(decision_id=f"99-{seat}r-00000000"), Code.ABORTED, "STALE_DECISION"),
        (lambda: act(decision_id="2-77r-00000000"), Code.PERMISSION_DENIED, "NOT_YOUR_DECISION"),
        (lambda: act(decision_id=""), Code.INVALID_ARGUMENT, "INVALID_FIELD"),
        (lambda: act(option_index=3), Code.INVALID_ARGUMENT, "OPTION_OUT_OF_RANGE"),
        (lambda: act(option_index=-1), Code.INVALID_ARGUMENT, "OPTION_OUT_OF_RANGE"),
        (lambda: act(option_index=None), Code.INVALID_ARGUMENT, "INVALID_FIELD"),
        (lambda: act(option_index=None, action={}), Code.INVALID_ARGUMENT, "ILLEGAL_ACTION"),
        (lambda: act(option_index=None, action={"set_stake": {"points": 9}}), Code.INVALID_ARGUMENT, "ILLEGAL_ACTION"),
        (lambda: act(option_index=None, action={"name_goal": {"goal": 7}}), Code.INVALID_ARGUMENT, "ILLEGAL_ACTION"),
        (lambda: act(option_index=None, control={}), Code.INVALID_ARGUMENT, "INVALID_FIELD"),
        (lambda: act(option_index=None, control={"preferences": {}}), Code.INVALID_ARGUMENT, "INVALID_FIELD"),
        (lambda: act(match_id="unknown"), Code.NOT_FOUND, "MATCH_NOT_FOUND"),
        (lambda: act(match_id="{a} b\n"), Code.INVALID_ARGUMENT, "INVALID_FIELD"),
        (lambda: act(request_id="r" * 129), Code.INVALID_ARGUMENT, "INVALID_FIELD"),
        (lambda: act(request_id="r" * 100_000), Code.RESOURCE_EXHAUSTED, "MESSAGE_TOO_LARGE"),
        (lambda: raw(b"\x0a\xff"), Code.INVALID_ARGUMENT, "MALFORMED_REQUEST"),
        (lambda: match.get(version=3), Code.OUT_OF_RANGE, "VERSION_NOT_FOUND"),
        (lambda: match.get(version=-1), Code.INVALID_ARGUMENT, "INVALID_FIELD"),
        (lambda: match.watch(after_version=-1).next(), Code.INVALID_ARGUMENT, "INVALID_FIELD"),
        (lambda: match.export(), Code.FAILED_PRECONDITION, "MATCH_NOT_FINISHED"),
    ]
    refusals = [await refusal(call()) for call, _, _ in cases]

    assert [(error.code, error.reason) for error in refusals] == [(code, reason) for _, code, reason in cases]
    assert await match.get(seat) == before


async def test_a_bad_match_is_refused_with_its_cause_and_not_made(lanterns):
    cases = [
        ({"seats": 9}, "2 to 5"),
        ({"options": {"colour": "red"}}, "no option 'colour'"),
        ({"options": {"rounds": "many"}}, "not 'many'"),
        ({"clock": {"allowance": "0.001s"}}, "clock.allowance"),
        ({"clock": {"allowance": "-5s"}}, "clock.allowance"),
        ({"clock": {"bank": "5s"}}, "needs a `clock.allowance`"),
        ({"clock": {"max_strikes": -1}}, "max_strikes"),
        ({"bot_pace": "61s"}, "bot_pace"),
        ({"title": "other"}, "match.title"),
    ]
    for fields, cause in cases:
        error = await refusal(lanterns.create(id="m", **fields))
        assert (error.code, cause in str(error)) == (Code.INVALID_ARGUMENT, True), str(error)
    assert (await refusal(lanterns.call("GetMatch", 0, match_id="m"))).reason == "MATCH_NOT_FOUND"


ACCOUNTS = {Role.PLAYER, Role.APP, Role.ORGANISER, Role.OPERATOR, Role.SERVICE}
METHODS = {
    "CreateMatch": {Role.SERVICE},
    "GetMatch": ACCOUNTS | {Role.BOT},
    "Act": ACCOUNTS | {Role.BOT, Role.TIMEKEEPER},
    "Watch": ACCOUNTS,
    "Play": ACCOUNTS | {Role.BOT},
    "ExportMatch": ACCOUNTS,
    "GetCatalogue": ACCOUNTS | {Role.ANONYMOUS},
}


async def test_each_method_admits_only_its_roles(stack, lanterns):
    async def admitted(name, role):
        headers = () if role is Role.ANONYMOUS else stack.headers(role)
        call = lanterns.method(name)(iter([]) if name == "Play" else b"", metadata=headers)
        return await call.code() not in (Code.UNAUTHENTICATED, Code.PERMISSION_DENIED)

    methods = lanterns.title.wire.service.methods_by_name
    assert {name: {role for role in Role if await admitted(name, role)} for name in methods} == METHODS


async def test_each_control_admits_only_its_roles(stack, lanterns):
    players, services = {Role.PLAYER}, {Role.SERVICE, Role.OPERATOR}
    expected = dict.fromkeys(("pause", "resume", "extend", "end", "unseal"), services)
    expected |= dict.fromkeys(
        ("reclaim", "preferences", "undo", "chat", "call_off", "claim_walkover", "take_over"), players
    )
    expected |= {"resign": players | services, "expire": services | {Role.TIMEKEEPER}}

    async def admitted(kind, role):
        match = await lanterns.create(2, bots=[1])
        subject = match.id if role in (Role.BOT, Role.TIMEKEEPER) else player(0)
        headers = stack.headers(role, subject, generation=1, seat=1)
        call = lanterns.call("Act", headers, match_id=match.id, control={kind: {}})
        return await call.code() != Code.PERMISSION_DENIED

    fields = lanterns.request("Act").control.DESCRIPTOR.fields_by_name
    roles = set(Role) - {Role.ANONYMOUS}
    assert {kind: {role for role in roles if await admitted(kind, role)} for kind in fields} == expected


async def test_a_workers_token_is_good_for_one_seat_of_one_match(stack, lanterns):
    match, other = await lanterns.create(bots=[0]), await lanterns.create(bots=[0])
    bot = stack.headers(Role.BOT, match.id, seat=0, generation=1)

    assert (await match.get(bot)).seat == 0
    assert (await refusal(match.get(bot, seat=1))).reason == "NOT_SEATED"
    assert (await refusal(other.get(bot))).reason == "NOT_SEATED"
    timekeeper = stack.headers(Role.TIMEKEEPER, match.id)
    assert (await refusal(other.control(timekeeper, "expire"))).reason == "ROLE_NOT_ALLOWED"


@pytest.mark.parametrize("newer", ["format", "rules", "event"])
async def test_a_match_stored_by_a_newer_release_is_refused_clearly(stack, lanterns, newer):
    match = await lanterns.create()
    store = await stack.store()
    record = MatchRecord(format_version=1 + (newer == "format"), entry={"version": 2})
    record.entry.rules_version = 1 + (newer == "rules")
    record.entry.events.extend([b"\xfa\x07\x00"] * (newer == "event"))
    await store.redis.xadd(Keys(store, "lanterns").log(match.id), {"t": "tag", "e": record.SerializeToString()}, "2-0")

    error = await refusal(match.get())

    assert (error.code, error.reason) == (Code.FAILED_PRECONDITION, "FORMAT_TOO_NEW")
    assert "Upgrade" in str(error)


async def test_a_ban_ends_what_an_app_watches_for_that_user(stack):
    platform = (await stack.start("lanterns")).running.platform
    engine, app = EngineClient(stack, "lanterns"), stack.headers(Role.APP, "app")
    seats = [{"player_id": user, "app_id": "app"} for user in ("rogue", "honest")]
    await engine.call("CreateMatch", stack.headers(), match={"id": "m", "seats": seats})
    stream = Stream(engine.play(app))
    for user in ("rogue", "honest"):
        await stream.call.write(engine.request("Play", watch={"match_id": "m", "player_id": user}))
        await stream.next()

    await platform.revocations.set_banned("rogue", True)

    ended = await stream.next("ended")
    assert (ended.player_id, ended.error.reason) == ("rogue", "BANNED")
    await engine.call("Act", app, match_id="m", player_id="honest", control={"resign": {}})
    assert (await stream.next()).seat == 1
