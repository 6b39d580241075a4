"""Who may call what, and what bad requests get."""

import grpc
from grpc import StatusCode as Code

from tablestream.infra.auth.callers import Role
from tests.integration.scoring.desk import SERVICE
from tests.support.stack import refusal, refusal_in
from tests.unit.scoring.matches import finished

ACCOUNTS = {Role.PLAYER, Role.APP, Role.ORGANISER, Role.OPERATOR, Role.SERVICE}
PUBLIC = {None, *ACCOUNTS}
ALLOWED = {
    "GetResult": PUBLIC,
    "ListResults": PUBLIC,
    "WatchResults": ACCOUNTS,
    "CorrectResult": {Role.SERVICE, Role.OPERATOR},
    "AnnulResults": {Role.OPERATOR},
    "RecomputeRatings": {Role.OPERATOR},
    "ListRepeatedWins": {Role.OPERATOR},
    "BatchGetRatings": PUBLIC,
    "GetLeaderboard": PUBLIC,
    "GetRatingCurve": PUBLIC,
    "GetPlayerStatistics": PUBLIC,
    "ListHalls": PUBLIC,
    "GetHallOfFame": PUBLIC,
    "ListSetAsideEntries": {Role.OPERATOR},
    "RetrySetAsideEntry": {Role.OPERATOR},
    "DeleteSetAsideEntry": {Role.OPERATOR},
}


def answer(desk, method, role, **fields):
    call = desk.call(method, role, **fields)
    return call.read() if method == "WatchResults" else call


async def test_each_method_admits_its_roles_and_no_others(scoring):
    admitted = {method.name: set() for method in SERVICE.methods}
    for method, roles in admitted.items():
        for role in (None, *ACCOUNTS, Role.BOT, Role.TIMEKEEPER):
            try:
                await answer(scoring, method, role)
            except grpc.aio.AioRpcError as error:
                if refusal_in(error).reason == ("ROLE_NOT_ALLOWED" if role else "TOKEN_MISSING"):
                    continue
                assert error.code() == Code.INVALID_ARGUMENT
            roles.add(role)
    assert admitted == ALLOWED


async def test_a_bad_request_gets_its_reason_and_changes_nothing(scoring):
    await scoring.record(finished("ann bob", id="m"))
    before, rivals, team = await scoring.everything(), {"title": "lanterns"}, {"title": "voyage", "seat_count": 2}
    for method, fields, expected in [
        ("GetResult", {"match_id": "{m}"}, "match_id"),
        ("GetResult", {"match_id": "m", "revision": -1}, "revision"),
        ("GetResult", {"match_id": "m", "revision": 2}, "RESULT_NOT_FOUND"),
        ("ListResults", {}, "player_id"),
        ("ListResults", {"player_id": "ann", "tournament_id": "cup"}, "player_id"),
        ("ListResults", {"player_id": "ann lanterns"}, "player_id"),
        ("ListResults", {"tournament_id": "cup", **rivals}, "title"),
        ("ListResults", {"player_id": "ann", "page_size": -1}, "page_size"),
        *(("ListResults", {"player_id": "ann", "page_token": t}, "page_token") for t in ("a", "é", "=", "A" * 9000)),
        ("WatchResults", {"after_position": -1}, "after_position"),
        ("WatchResults", {"title": "chess"}, "UNKNOWN_TITLE"),
        ("WatchResults", {"tournament_id": "a b"}, "tournament_id"),
        ("BatchGetRatings", {"player_ids": ["x" * 64] * 1001, **rivals}, "player_ids"),
        ("BatchGetRatings", {"player_ids": [""], **rivals}, "player_ids"),
        ("GetLeaderboard", {"title": "chess"}, "UNKNOWN_TITLE"),
        ("GetLeaderboard", {"title": "voyage"}, "NO_LEADERBOARD"),
        ("GetLeaderboard", {"skip": -1, **rivals}, "skip"),
        ("GetLeaderboard", {"around_player_id": "a b", **rivals}, "around_player_id"),
        ("GetRatingCurve", rivals, "player_id"),
        ("GetPlayerStatistics", {"player_id": "x" * 70_000}, "MESSAGE_TOO_LARGE"),
        ("ListHalls", rivals, "NO_HALL_OF_FAME"),
        ("GetHallOfFame", {"title": "voyage"}, "INVALID_SETUP"),
        ("GetHallOfFame", {"options": {"difficulty": "silly"}, **team}, "INVALID_SETUP"),
        ("GetHallOfFame", {"category": 9, **team}, "category"),
        ("RetrySetAsideEntry", {"id": "0-1-0"}, "SET_ASIDE_ENTRY_NOT_FOUND"),
    ]:
        refused = await refusal(answer(scoring, method, Role.OPERATOR, **fields))
        assert refused.metadata.get("field", refused.reason) == expected, (method, fields)
    assert await scoring.everything() == before
