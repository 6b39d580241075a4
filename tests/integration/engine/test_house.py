"""What an app may do for itself at a match."""

import pytest
from google.protobuf.json_format import ParseDict

from tablestream.api.v1 import engine_pb2, match_pb2
from tablestream.engine.domain import house
from tablestream.engine.exports.files import untyped_export
from tablestream.engine.exports.verification import verify
from tablestream.infra.auth.callers import Role
from tests.support.matches import SPECTATOR, MatchDriver, kinds, player
from tests.support.stack import refusal

CLOCK = {"allowance": "3600s"}
MINUTE = {"duration": {"seconds": 60}}
CONTROLS = {"pause": {}, "resume": {}, "extend": MINUTE, "end": {"abort": True}}
OWN, MIXED = ("site", "site", "site"), ("site", "rival", "")


@pytest.fixture
def site(stack):
    return stack.headers(Role.APP, "site")


async def create(engine, apps, name="m", fork=None, **info):
    seats = [{"player_id": player(seat), "app_id": app} for seat, app in enumerate(apps)]
    request = engine_pb2.CreateMatchRequest(fork=fork)
    ParseDict({"id": name, "seats": seats, "clock": CLOCK, **info}, request.match)
    return MatchDriver(engine, (await engine.method("CreateMatch")(request, metadata=engine.stack.headers())).match)


async def reason(call):
    return (await refusal(call)).reason


@pytest.mark.parametrize("rule", [{"forbidden": True}, {"delay": "3600s"}])
async def test_the_maker_reads_what_is_public_at_once_whatever_the_rule(stack, lanterns, site, rule):
    match = await create(lanterns, MIXED, app_id="site", spectating=rule)
    await match.step()
    seen = await match.get(site)
    assert seen == await match.get(match.service) == await match.watch(site).next()
    assert (seen.version, seen.view.HasField("own"), list(seen.decisions)) == (2, False, [])
    assert await reason(match.get(site, seat=1)) == "NOT_SEATED"
    assert await reason(match.get(site, player_id=player(1))) == "NOT_YOUR_USER"
    assert await reason(match.export(site)) == "MATCH_NOT_FINISHED"
    for who, fields in ((stack.headers(Role.APP, "rival"), {}), (site, {"player_id": SPECTATOR})):
        if "delay" in rule:
            assert (await match.get(who, **fields)).version == 1
        else:
            assert await reason(match.get(who, **fields)) == "SPECTATING_FORBIDDEN"


async def test_reading_for_a_user_makes_nobody_present(lanterns, site):
    match = await create(lanterns, OWN, app_id="site")
    await match.get(site, player_id=player(0))
    await match.watch(site).next()
    notice = await match.watch(1, notices=True).until(lambda notice: notice.presence.seats, "notices")
    assert notice.presence.seats == [1]


@pytest.mark.parametrize("maker", ["site", ""], ids=["its table", "the queue"])
async def test_an_app_runs_a_match_of_its_own_users_and_the_export_verifies(stack, lanterns, site, maker):
    match = await create(lanterns, OWN, app_id=maker, rated=True, spectating={"forbidden": True})
    await match.step()
    before = (await match.get(site)).awaited[0]
    await match.control(site, "extend", MINUTE, seat=before.seat)
    assert (await match.get(site)).awaited[0].deadline.seconds == before.deadline.seconds + 60
    await match.control(site, "pause")
    assert not (await match.get(0)).seats[0].can_resume
    assert await reason(match.control(0, "resume")) == "ROLE_NOT_ALLOWED"
    assert await reason(match.control(site, "resume", player_id=player(0))) == "ROLE_NOT_ALLOWED"
    await match.on(await stack.replica("lanterns")).control(site, "resume")
    await match.control(site, "end", {"abort": True})

    export = await match.export(site)
    assert export.result.end_reason == match_pb2.END_REASON_ABORTED
    assert [entry.actor.app_id for entry in export.entries] == ["", "", "site", "site", "site", "site"]
    assert (export.entries[2].actor.HasField("seat"), export.entries[2].actor.seat) == (True, before.seat)
    assert verify(lanterns.title, untyped_export(export)).versions == 6

    origin = {"match_id": match.id, "version": 2}
    await create(lanterns, OWN, "by-the-app", origin | {"requester_id": "site"}, app_id="site")
    fork = await create(lanterns, MIXED, "by-a-player", origin | {"requester_id": player(0)})
    assert not fork.info.app_id
    assert await reason(fork.control(site, "pause")) == "ROLE_NOT_ALLOWED"


@pytest.mark.parametrize(
    ("apps", "info"),
    [
        (MIXED, {}),
        (("", "", ""), {}),
        (OWN, {"app_id": "rival"}),
        (OWN, {"tournament_id": "cup"}),
        (MIXED, {"app_id": "site", "rated": True}),
    ],
    ids=["a mixed queue match", "strangers", "another app's", "a tournament's", "rated against outsiders"],
)
async def test_an_app_cant_control(lanterns, site, apps, info):
    match = await create(lanterns, apps, **info)
    for kind, body in CONTROLS.items():
        assert await reason(match.control(site, kind, body)) == "ROLE_NOT_ALLOWED"
    assert (await match.get()).version == 1


async def test_an_app_cant_keep_outsiders_waiting_or_make_them_leavers(stack, lanterns, site):
    match = await create(lanterns, MIXED, app_id="site")
    assert await reason(match.control(site, "extend", {"duration": {"seconds": 3601}})) == "INVALID_FIELD"
    assert await reason(match.control(site, "end", {"time_called": True})) == "ROLE_NOT_ALLOWED"
    for _ in range(house.MAX_SHARED_CONTROLS - 1):
        await match.control(site, "extend", MINUTE)
    await match.control(site, "pause")
    assert (await match.get(2)).seats[2].can_resume
    assert await reason(match.control(SPECTATOR, "resume")) == "NOT_SEATED"

    elsewhere = match.on(await stack.replica("lanterns"))
    await elsewhere.control(2, "resume")

    assert kinds((await match.get()).match_events) == ["match_resumed"]
    assert await reason(elsewhere.control(site, "pause")) == "TOO_MANY_CONTROLS"
    await match.control(site, "end", {"abort": True})
    assert verify(lanterns.title, untyped_export(await match.export(site)))


async def test_an_app_that_has_used_up_its_controls_can_still_resume_and_end(lanterns, site, monkeypatch):
    monkeypatch.setattr(house, "MAX_OWN_CONTROLS", 1)
    match = await create(lanterns, OWN, app_id="site")
    await match.control(site, "pause")
    assert await reason(match.control(site, "extend", MINUTE)) == "TOO_MANY_CONTROLS"
    await match.control(site, "resume")
    await match.control(site, "end")
    assert {seat.occupancy for seat in (await match.get(site)).seats} == {match_pb2.OCCUPANCY_RELIEVED}


async def test_an_operators_pause_binds_the_app_and_the_players(lanterns, site):
    match = await create(lanterns, MIXED, app_id="site")
    await match.control(site, "pause")
    await match.control(match.service, "resume")
    await match.control(match.service, "pause")
    for who, kind in ((site, "resume"), (site, "end"), (2, "resume")):
        assert await reason(match.control(who, kind)) == "ROLE_NOT_ALLOWED"
