"""An app's own results, leaderboards and halls, and its news of corrections."""

import pytest

from tablestream.api.store.v1.apps_pb2 import PostedAppEvents
from tablestream.api.v1 import scoring_pb2 as api
from tablestream.infra.auth.callers import Role
from tablestream.infra.eventlog.streams import FIELD
from tablestream.infra.redis import published
from tablestream.scoring.queries import results
from tablestream.scoring.storage import keys
from tablestream.scoring.storage.ledger import Ledger
from tablestream.scoring.storage.rebuild import rebuild
from tests.support.stack import eventually, refusal
from tests.unit.scoring.matches import finished, voyage

APPS = {"ann": "site", "bob": "site", "rex": "rival"}


def with_apps(report):
    for seat in report.match.seats:
        seat.app_id = APPS.get(seat.player_id, "")
    return report


def ask(desk, method, app="site", **fields):
    request = getattr(api, f"{method}Request")(**{"app_id": "site"} | fields)
    return getattr(desk.stub, method)(request, metadata=desk.stack.headers(Role.APP, app))


async def board(desk, **fields):
    found = await ask(desk, "GetLeaderboard", title="lanterns", **fields)
    return [(player.rank, player.player_id) for player in found.players]


@pytest.fixture
async def reports(scoring):
    played = [
        finished("zed ann"),
        finished("zed rex"),
        finished("zed rex", app_id="site"),
        finished("zed ann bob"),
        voyage("zed rex", 50),
        voyage("zed bob", 40),
    ]
    await scoring.record(*map(with_apps, played))
    return played


async def test_an_app_lists_the_results_of_its_users_and_its_matches(scoring, reports):
    await scoring.correct(reports[0], scores=[1, 2])
    first = await ask(scoring, "ListResults", page_size=3)
    rest = await ask(scoring, "ListResults", page_token=first.next_page_token)
    found = [(result.match_id, result.revision) for result in (*first.results, *rest.results)]
    assert found == [(reports[n].match.id, revision) for n, revision in ((5, 1), (3, 1), (2, 1), (0, 2))]
    assert (first.total_size, rest.next_page_token) == (4, "")
    assert (await ask(scoring, "ListResults", title="voyage")).total_size == 1


async def test_an_apps_users_and_teams_are_ranked_among_themselves(scoring, reports):
    assert await board(scoring) == await board(scoring, around_player_id="bob") == [(1, "ann"), (2, "bob")]
    assert (await refusal(board(scoring, around_player_id="rex"))).reason == "PLAYER_NOT_RANKED"
    assert [hall.total_size for hall in (await ask(scoring, "ListHalls", title="voyage")).halls] == [1]
    hall = await ask(scoring, "GetHallOfFame", title="voyage", seat_count=2)
    assert [(entry.rank, entry.score) for entry in hall.entries] == [(1, 40)]

    await scoring.record(*(with_apps(finished("bob ann")) for _ in range(3)))
    assert await board(scoring) == [(1, "bob"), (2, "ann")]

    await scoring.store.redis.xadd(published.bans(scoring.store), {"subject": "bob", "banned": 1})
    await rebuild(scoring.store)
    assert await board(scoring) == [(1, "ann")]
    assert not (await ask(scoring, "ListHalls", title="voyage")).halls


async def test_only_the_app_and_operators_get_its_lists(scoring, reports):
    methods = {
        "ListResults": {},
        "GetLeaderboard": {"title": "lanterns"},
        "ListHalls": {"title": "voyage"},
        "GetHallOfFame": {"title": "voyage", "seat_count": 2},
    }
    for method, fields in methods.items():
        assert (await refusal(ask(scoring, method, "rival", **fields))).reason == "ROLE_NOT_ALLOWED"
        assert (await refusal(scoring.call(method, app_id="site", **fields))).reason == "ROLE_NOT_ALLOWED"
        assert await scoring.call(method, Role.OPERATOR, app_id="site", **fields) == await ask(
            scoring, method, **fields
        )
    assert (await refusal(ask(scoring, "WatchResults", "rival").read())).reason == "ROLE_NOT_ALLOWED"


async def test_an_apps_stream_catches_up_without_reading_others_results_and_goes_on(scoring, reports, monkeypatch):
    await scoring.correct(reports[0], scores=[1, 2])
    await scoring.call("RecomputeRatings", Role.OPERATOR, title="lanterns", reason="After a correction")
    read, at = [], Ledger.at
    monkeypatch.setattr(Ledger, "at", lambda self, positions: read.extend(positions) or at(self, positions))
    monkeypatch.setattr(results, "BATCH", 2)
    stream, told = ask(scoring, "WatchResults", after_position=0), []

    async def read_to(position):
        while position not in told:
            response = await stream.read()
            told.extend(each.position for each in (*response.results, *response.recomputations))

    await read_to(8)
    assert read == told == [1, 3, 4, 6, 7, 8]
    await scoring.record(with_apps(finished("zed rex")), with_apps(finished("zed bob")))
    await read_to(10)
    assert told[6:] == [10]


async def test_an_index_that_the_release_wrote_to_gets_apps_lists_when_they_are_first_asked_for(scoring, reports):
    before, index, redis = await scoring.everything(), keys.index(scoring.store), scoring.store.redis
    await redis.zremrangebylex(index.lists, "[a ", "(a!")
    await redis.hdel(index.records, "apps")
    assert (await refusal(board(scoring))).reason == "INDEX_REBUILDING"

    async def rebuilt():
        return (await scoring.index.read()).covers_apps

    await eventually(rebuilt)
    assert await board(scoring) == [(1, "ann"), (2, "bob")]
    assert await redis.delete(keys.rebuild_lease(scoring.store))
    assert await scoring.everything() == before


async def test_a_result_that_the_release_records_later_is_noticed_even_after_more_results(scoring, reports):
    await scoring.store.redis.hincrby(keys.index(scoring.store).records, "apps", -1)
    await scoring.record(finished("zed rex"))
    assert (await refusal(board(scoring))).reason == "INDEX_REBUILDING"


async def test_a_correction_is_posted_once_to_each_app_and_a_rebuild_posts_nothing(scoring, reports):
    await scoring.record(plain := finished("zed yan"))
    await scoring.correct(plain, aborted=True)
    for report in (reports[3], reports[3], reports[2]):
        await scoring.correct(report, aborted=True, request_id="once")
    await rebuild(scoring.store)

    posted = await scoring.store.redis.xrange(keys.app_outbox(scoring.store))
    events = [event for _, fields in posted for event in PostedAppEvents.FromString(fields[FIELD]).events]
    assert [(event.app_id, event.player_id, event.seats, event.match_id) for event in events] == [
        ("site", "ann", [1], reports[3].match.id),
        ("site", "bob", [2], reports[3].match.id),
        ("rival", "rex", [1], reports[2].match.id),
        ("site", "", [], reports[2].match.id),
    ]
    assert {(event.type, event.revision) for event in events} == {("result.corrected", 2)}
